"""Writes a model as ONNX, and its original's outputs beside it for the parity check."""

from __future__ import annotations

import importlib
import io
import json
import os
import tempfile
import warnings
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager, redirect_stdout
from pathlib import Path
from typing import TYPE_CHECKING, Any

from .common import File, Refusal, check_writable, encoded, one_line, write
from .models import RECURRENT, Agent, ImitationReward
from .spaces import numbers
from .world import World, normalises, sample

if TYPE_CHECKING:
    from stable_baselines3.common.base_class import BaseAlgorithm
    from stable_baselines3.common.vec_env import VecNormalize
    from torch import Tensor
    from torch.nn import Module

    from .world import Env


ROLES = {"state": "state", "action": "action", "next_state": "nextState", "done": "done"}
OUTPUTS = ("logits", "values", "probabilities", "action", "reward")
EXPORTERS = ("torchscript", "dynamo")


def onnx_files(out: File) -> tuple[Path, Path]:
    if Path(out).suffix.lower() != ".onnx":
        raise Refusal(f"{out} must end in .onnx")
    return Path(out), Path(out).with_suffix(".recorded.json")


@contextmanager
def evaluating(module: Module) -> Iterator[None]:
    """Switches off dropout and the like, and then leaves each part in the mode that it had."""
    from torch.distributions import Distribution

    modes = [(part, part.training) for part in module.modules()]
    module.eval()
    # A distribution's checks of its arguments branch on values, which no exporter can trace.
    validates = Distribution._validate_args
    Distribution.set_default_validate_args(False)
    try:
        yield
    finally:
        Distribution.set_default_validate_args(validates)
        for part, training in modes:
            part.training = training


def check_trace(graph: Module, inputs: tuple[Tensor, ...], outputs: list[list[float]]) -> None:
    """Tracing keeps only the branches that Python took, and makes NumPy's results constants."""
    import torch

    with torch.no_grad(), warnings.catch_warnings():
        warnings.simplefilter("ignore")
        traced = torch.jit.trace(graph, (inputs,), check_trace=False)  # type: ignore[no-untyped-call]
        for i, row in enumerate(outputs):
            found = traced(tuple(tensor[i : i + 1].clone() for tensor in inputs)).cpu().flatten()
            if not torch.allclose(found.float(), torch.tensor(row).float(), rtol=1e-3, atol=1e-3):
                raise Refusal(
                    f"the traced graph does not give what {type(graph.module).__name__} gives; "
                    "it must not draw at random, mix rows, or use `if`, item() or NumPy on inputs"
                )


def save_onnx(
    module: Module,
    forward: Callable[..., Tensor],
    examples: dict[str, Tensor],
    recorded: dict[str, Any],
    out: File,
    exporter: str,
    described: dict[str, str | None],
) -> None:
    """Writes the graph of `forward` with its description inside, and the recorded outputs."""
    import onnx
    import torch

    class Graph(torch.nn.Module):
        def __init__(self) -> None:
            super().__init__()
            self.module = module

        def forward(self, inputs: tuple[Tensor, ...]) -> Tensor:
            return forward(*inputs)

    if exporter not in EXPORTERS:
        raise Refusal(f"the exporter is one of {', '.join(EXPORTERS)}")
    output, names = recorded["output"], list(examples)
    # "action" may be an input's name, but never when it is the output's.
    options: dict[str, Any] = {"input_names": names, "output_names": [output]}
    if exporter == "dynamo":
        importlib.import_module("onnxscript")
        batch = {0: torch.export.Dim("batch")}
        options |= dict(dynamo=True, opset_version=18, dynamic_shapes=((batch,) * len(names),))
    else:
        axes = {name: {0: "batch"} for name in [*names, output]}
        options |= dict(dynamo=False, opset_version=17, dynamic_axes=axes)
    with tempfile.TemporaryDirectory() as folder, warnings.catch_warnings():
        for noise in (DeprecationWarning, FutureWarning):
            warnings.simplefilter("ignore", noise)
        path = os.path.join(folder, "model.onnx")
        with evaluating(module), redirect_stdout(io.StringIO()):
            traced, inputs = Graph().eval(), tuple(examples.values())
            if exporter == "torchscript":
                check_trace(traced, inputs, recorded["outputs"])
            torch.onnx.export(traced, (inputs,), path, **options)
        model = onnx.load(path)

    # An ignored input is named too: a lone `state` would mean the state that a step reaches.
    description = {"version": 1, "output": output, "inputs": {role: role for role in names}}
    description |= {key: text for key, text in described.items() if text}
    model.metadata_props.add(key="whyrl", value=json.dumps(description))
    graph, beside = onnx_files(out)
    write({beside: encoded(recorded).encode(), graph: model.SerializeToString()})


def description_of(world: World, about: str | None) -> dict[str, str | None]:
    """Only its world's name tells whyrl to send actions from 0."""
    if world.renumbered and not world.source:
        raise Refusal("env's actions do not start at 0, as the model's do; give env as an id")
    return {"about": about, "world": world.source}


def batch_of(world: World, observations: Sequence[object]) -> Tensor:
    import torch

    rows = [numbers(observation) for observation in observations]
    return torch.tensor(rows, dtype=torch.float32).reshape(-1, *world.shape)


def export_agent(
    agent: File | BaseAlgorithm,
    env: str | Env,
    out: File,
    *,
    vec_normalize: File | VecNormalize | None = None,
    exporter: str = "torchscript",
    about: str | None = None,
    force: bool = False,
) -> None:
    """Exports a Stable-Baselines3 agent as a function of raw observations."""
    check_writable(onnx_files(out), force)
    found = Agent(agent, env, vec_normalize)
    if not found.world.source and normalises(found.world.env):
        raise Refusal(
            "an export would lose NormalizeObservation; register a function that applies it with "
            "the obs_rms of training and update_running_mean = False, and give env as that id"
        )
    recorded = found.recorded("values" if found.is_dqn else "logits")
    examples = {"state": batch_of(found.world, recorded["inputs"]["state"]).to(found.model.device)}
    described = description_of(found.world, about)
    save_onnx(found.model.policy, found.forward, examples, recorded, out, exporter, described)


def record_outputs(
    agent: File | BaseAlgorithm,
    env: str | Env,
    onnx: File,
    *,
    output: str = "action",
    vec_normalize: File | VecNormalize | None = None,
    force: bool = False,
) -> None:
    """Records an agent's outputs beside an ONNX file that was made in another way."""
    graph, beside = onnx_files(onnx)
    if not graph.is_file():
        raise Refusal(f"there is no file {graph}")
    check_writable([beside], force)
    found = Agent(agent, env, vec_normalize)
    if found.world.renumbered and "first_action=0" not in str(env):
        raise Refusal(
            "Stable-Baselines3 sends actions from 0, whatever their space's start, and your file "
            "does not say so; add ,first_action=0 to --env, here and in every command"
        )
    write({beside: encoded(found.recorded(output)).encode()})


def export_module(
    module: Module,
    env: str | Env,
    out: File,
    *,
    output: str,
    inputs: Sequence[str] = ("state",),
    one_hot: bool = False,
    exporter: str = "torchscript",
    about: str | None = None,
    force: bool = False,
) -> None:
    """Exports a policy or a reward. `inputs` names the arguments of its `forward`, in order."""
    import torch

    check_writable(onnx_files(out), force)
    if output not in OUTPUTS:
        raise Refusal(f"--output must say what the module gives: {', '.join(OUTPUTS)}")
    allowed = list(ROLES) if output == "reward" else ["state"]
    if not inputs or len(set(inputs) & set(allowed)) < len(inputs):
        raise Refusal(f"the inputs must be among {', '.join(allowed)}, each once")
    if not isinstance(module, torch.nn.Module):
        raise Refusal(f"a torch.nn.Module is needed, not a {type(module).__name__}")
    if any(isinstance(m, torch.nn.RNNBase | torch.nn.RNNCellBase) for m in module.modules()):
        raise Refusal(RECURRENT)

    # A RewardNet is known by its methods, so that imitation need not be imported.
    is_imitation = all(hasattr(module, name) for name in ("preprocess", "predict_processed"))
    reward_net = ImitationReward(module, env) if is_imitation else None
    if reward_net:
        inputs, one_hot = list(ROLES), False
    world = reward_net.spaces.world if reward_net else World(env)
    steps = sample(world, None)
    actions = torch.tensor([step.action for step in steps])
    tensors = {
        "state": batch_of(world, [step.state for step in steps]),
        "action": torch.eye(world.choices)[actions] if one_hot else actions,
        "next_state": batch_of(world, [step.next_state for step in steps]),
        "done": torch.tensor([float(step.done) for step in steps]),
    }
    device = next(module.parameters(), actions).device
    examples = {ROLES[name]: tensors[name].to(device) for name in inputs}
    forward: Callable[..., Tensor] = reward_net.forward if reward_net else module
    try:
        with evaluating(module), torch.no_grad():
            given = forward(*(tensor.clone() for tensor in examples.values()))
    except Exception as error:
        shapes = ", ".join(f"{name} {list(tensors[name].shape)}" for name in inputs)
        advice = (
            "export an ensemble's members singly" if reward_net else "see --inputs and --one-hot"
        )
        raise Refusal(
            f"{type(module).__name__} fails on {shapes}; {advice}: {one_line(error)}"
        ) from error
    if reward_net:
        given = torch.tensor(reward_net.predict(steps))
    width = 1 if output in ("action", "reward") else world.choices
    shape = list(given.shape) if isinstance(given, torch.Tensor) else f"a {type(given).__name__}"
    if shape != [len(steps), width] and (shape, width) != ([len(steps)], 1):
        raise Refusal(f"the module gives {shape}, not {output} of shape {[len(steps), width]}")

    def column(name: str) -> list[Any]:
        values = [getattr(step, name) for step in steps]
        return [numbers(value) for value in values] if name.endswith("state") else values

    columns, rows = {ROLES[name]: column(name) for name in inputs}, given.reshape(-1, width)
    recorded = {"version": 1, "output": output, "inputs": columns, "outputs": rows.tolist()}
    save_onnx(module, forward, examples, recorded, out, exporter, description_of(world, about))
