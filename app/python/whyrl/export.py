"""Writes a model as ONNX, and its original's outputs beside it for the parity check."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from typing import TYPE_CHECKING, Any

from .common import File, Refusal, check_writable, encoded, one_line, write
from .graph import evaluating, onnx_files, save_onnx
from .models import RECURRENT, Agent, ImitationReward, recording
from .observations import assembled, parts_of
from .spaces import Action
from .world import World, normalises, sample

if TYPE_CHECKING:
    from stable_baselines3.common.base_class import BaseAlgorithm
    from stable_baselines3.common.vec_env import VecNormalize
    from torch import Tensor
    from torch.nn import Module

    from .world import Env


ROLES = {"state": "state", "action": "action", "next_state": "nextState", "done": "done"}
SCORES, GAUSSIANS = ("logits", "values", "probabilities"), ("gaussian", "squashedGaussian")
OUTPUTS = (*SCORES, *GAUSSIANS, "action", "scaledAction", "reward")


def description_of(world: World, about: str | None) -> dict[str, str | None]:
    """Only its world's name tells whyrl to send actions from 0."""
    if world.renumbered and not world.source:
        raise Refusal("env's actions do not start at 0, as the model's do; give env as an id")
    return {"about": about, "world": world.source}


def tensor_of(world: World, rows: Sequence[list[float]]) -> Tensor:
    import torch

    return torch.tensor(rows, dtype=torch.float32).reshape(-1, *world.shape)


def actions_of(world: World, actions: Sequence[Action], one_hot: bool) -> Tensor:
    """Real numbers or indices in the space's own shape, or else each head one-hot."""
    import torch

    space = world.space
    if space.kind == "box" and one_hot:
        raise Refusal("--one-hot does not apply to continuous actions")
    rows = torch.tensor(actions, dtype=torch.int64 if space.counts else torch.float32)
    if not one_hot:
        return rows.reshape(-1, *space.shape)
    heads = zip(space.counts, rows.reshape(len(rows), -1).T, strict=True)
    return torch.cat([torch.eye(count)[chosen] for count, chosen in heads], 1)


def width_of(output: str, world: World) -> int:
    """How many numbers an output has for one state."""
    space = world.space
    if output in ("reward", "action"):
        return 1 if output == "reward" else space.width
    if (output in SCORES) == (space.kind == "box"):
        raise Refusal(f"--output {output} does not suit the actions {world.env.action_space}")
    return 2 * space.size if output in GAUSSIANS else space.size


def ways_to_call(module: Module, world: World, inputs: Sequence[str]) -> list[Callable[..., Any]]:
    """A module may take a Dict or a Tuple as one flat tensor, or as dicts and tuples of tensors."""

    def nested(name: str, batch: Tensor) -> object:
        is_state = name.endswith("state")
        return assembled(world.env.observation_space, parts_of(world, batch)) if is_state else batch

    if not world.leaves[0].keys:
        return [module]
    return [module, lambda *batches: module(*map(nested, inputs, batches))]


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
    found.refuse_overrides()
    recorded = found.recorded(found.output)
    examples = {"state": tensor_of(found.world, recorded["inputs"]["state"]).to(found.model.device)}
    described = description_of(found.world, about)
    save_onnx(found.policy, found.forward, examples, recorded, out, exporter, described)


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
    if output != "action":
        found.refuse_overrides()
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
    world = reward_net.observations.world if reward_net else World(env)
    width, steps = width_of(output, world), sample(world, None)
    tensors = {
        "state": tensor_of(world, [world.numbers(step.state) for step in steps]),
        "action": actions_of(world, [step.action for step in steps], one_hot),
        "next_state": tensor_of(world, [world.numbers(step.next_state) for step in steps]),
        "done": torch.tensor([float(step.done) for step in steps]),
    }
    device = next(module.parameters(), tensors["done"]).device
    examples = {ROLES[name]: tensors[name].to(device) for name in inputs}

    forwards = [reward_net.forward] if reward_net else ways_to_call(module, world, inputs)
    for forward in forwards:
        try:
            with evaluating(module), torch.no_grad():
                given = forward(*(tensor.clone() for tensor in examples.values()))
            break
        except Exception as error:
            fault = error
    else:
        shapes = ", ".join(f"{name} {list(tensors[name].shape)}" for name in inputs)
        advice = (
            "export an ensemble's members singly" if reward_net else "see --inputs and --one-hot"
        )
        raise Refusal(
            f"{type(module).__name__} fails on {shapes}; {advice}: {one_line(fault)}"
        ) from fault
    if reward_net:
        given = torch.tensor(reward_net.predict(steps))
    shape = list(given.shape) if isinstance(given, torch.Tensor) else f"a {type(given).__name__}"
    if shape != [len(steps), width] and (shape, width) != ([len(steps)], 1):
        raise Refusal(f"the module gives {shape}, not {output} of shape {[len(steps), width]}")

    def column(name: str) -> list[Any]:
        values = [getattr(step, name) for step in steps]
        return [world.numbers(value) for value in values] if name.endswith("state") else values

    columns, rows = {ROLES[name]: column(name) for name in inputs}, given.reshape(-1, width)
    recorded = recording(world, output, inputs=columns, outputs=rows.tolist())
    save_onnx(module, forward, examples, recorded, out, exporter, description_of(world, about))
