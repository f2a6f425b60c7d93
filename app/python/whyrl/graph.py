"""Traces a PyTorch function, and writes it as ONNX with its description and its recording."""

from __future__ import annotations

import importlib
import io
import json
import os
import tempfile
import warnings
from collections.abc import Callable, Iterator
from contextlib import contextmanager, redirect_stdout
from pathlib import Path
from typing import TYPE_CHECKING, Any

from .common import File, Refusal, encoded, write

if TYPE_CHECKING:
    from torch import Tensor
    from torch.nn import Module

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
        warnings.filterwarnings("ignore", "torch.tensor results are registered as constants")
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
