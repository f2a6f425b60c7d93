"""Exports small agents with the inputs and outputs of Unity ML-Agents, for spec/nn/onnx.spec.ts.

Needs torch and onnx. Run it from the repository's root.
"""

import json
from pathlib import Path

import torch
from torch import Tensor, nn


class Actor(nn.Module):
    def __init__(self, branches: int, continuous: bool) -> None:
        super().__init__()
        self.heads = nn.ModuleList(nn.Linear(4, 2, bias=False) for _ in range(branches))
        self.mean = nn.Linear(4, 1) if continuous else None
        self.version = nn.Parameter(torch.tensor([3.0]), requires_grad=False)
        self.memory = nn.Parameter(torch.tensor([0.0]), requires_grad=False)
        self.sizes = nn.Parameter(torch.full((1, branches), 2.0), requires_grad=False)

    def named(self, observation: Tensor, masks: Tensor) -> dict[str, Tensor]:
        probabilities = [
            (head(observation) * mask - 1e8 * (1 - mask)).softmax(1)
            for head, mask in zip(self.heads, masks.split(2, 1), strict=True)
        ]
        return {
            "version_number": self.version,
            "memory_size": self.memory,
            **({"continuous_actions": self.mean(observation)} if self.mean else {}),
            "discrete_actions": torch.cat([p.multinomial(1) for p in probabilities], 1),
            "discrete_action_output_shape": self.sizes,
            "deterministic_discrete_actions": torch.cat(
                [p.argmax(1, keepdim=True) for p in probabilities], 1
            ),
        }

    def forward(self, observation: Tensor, masks: Tensor) -> tuple[Tensor, ...]:
        return tuple(self.named(observation, masks).values())


torch.manual_seed(0)
for name, branches in {"discrete": 1, "branches": 2, "hybrid": 1}.items():
    actor, path = Actor(branches, name == "hybrid"), f"spec/fixtures/onnx/unity-{name}"
    states, masks = torch.randn(8, 4).round(), torch.ones(8, 2 * branches)
    outputs = actor.named(states, masks)
    torch.onnx.export(
        actor,
        (states[:1], masks[:1]),
        f"{path}.onnx",
        dynamo=False,
        opset_version=9,
        input_names=["obs_0", "action_masks"],
        output_names=list(outputs),
        dynamic_axes={key: {0: "batch"} for key in ("obs_0", "action_masks", "discrete_actions")},
    )
    if name == "discrete":
        best = outputs["deterministic_discrete_actions"].tolist()
        recording = dict(
            version=1, output="action", inputs={"state": states.tolist()}, outputs=best
        )
        Path(f"{path}.recorded.json").write_text(json.dumps(recording))
