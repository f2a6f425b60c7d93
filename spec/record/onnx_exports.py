"""Exports three small models as users do, with recordings, for spec/app/models.spec.ts.

Needs pytorch-cpu, stable-baselines3, onnx and onnxscript. Run it from the repository's root.
"""

import json
from pathlib import Path

import onnx
import torch
from stable_baselines3 import PPO
from torch import Tensor, nn

FOLDER = Path("spec/fixtures/onnx")


def record(name: str, kind: str, inputs: dict[str, Tensor], outputs: Tensor) -> None:
    rows = {role: x.flatten(1) if x.dim() > 1 else x for role, x in inputs.items()}
    recording = {
        "version": 1,
        "output": kind,
        "inputs": {role: x.tolist() for role, x in rows.items()},
        "outputs": outputs.reshape(len(outputs), -1).tolist(),
    }
    text = json.dumps(recording, separators=(",", ":"))
    (FOLDER / f"{name}.recorded.json").write_text(text + "\n")


class Usual(nn.Module):
    """The export in Stable-Baselines3's manual: an action, a value and a log-probability."""

    def __init__(self, policy: nn.Module) -> None:
        super().__init__()
        self.policy = policy

    def forward(self, observation: Tensor) -> tuple[Tensor, Tensor, Tensor]:
        return self.policy(observation, deterministic=True)


class Reward(nn.Module):
    def __init__(self) -> None:
        super().__init__()
        self.layers = nn.Sequential(nn.Linear(11, 6), nn.LayerNorm(6), nn.GELU(), nn.Linear(6, 1))

    def forward(self, state: Tensor, action: Tensor, after: Tensor, done: Tensor) -> Tensor:
        parts = [state, nn.functional.one_hot(action, 2).float(), after, done.float()[:, None]]
        return self.layers(torch.cat(parts, 1)).squeeze(-1)


class Duelling(nn.Module):
    """Q-values for the planes of the emergency world."""

    def __init__(self) -> None:
        super().__init__()
        self.features = nn.Sequential(nn.Conv2d(5, 4, 4, 2), nn.SiLU(), nn.MaxPool2d(2, 1))
        self.head = nn.Linear(16, 10)

    def forward(self, planes: Tensor) -> Tensor:
        value, advantages = self.head(self.features(planes).flatten(1)).split([1, 9], 1)
        return value + advantages - advantages.mean(1, keepdim=True)


policy = PPO("MlpPolicy", "CartPole-v1", policy_kwargs={"net_arch": [6]}, seed=0).policy
nn.init.normal_(policy.action_net.weight)
states = torch.randint(-16, 16, (8, 4)) / 8
torch.onnx.export(Usual(policy), states[:1], FOLDER / "ppo.onnx", dynamo=False, opset_version=17)
logits = policy.get_distribution(states).distribution.logits
record("ppo", "logits", {"state": states}, logits)

reward = Reward().eval()
steps = {
    "state": states,
    "action": torch.arange(8) % 2,
    "nextState": states.flip(0),
    "done": torch.arange(8) % 3 == 0,
}
names = ["obs", "act", "next_obs", "done"]
torch.onnx.export(
    reward,
    tuple(steps.values()),
    FOLDER / "reward.onnx",
    dynamo=False,
    opset_version=11,
    input_names=names,
    dynamic_axes={name: {0: "batch"} for name in names},
)
record("reward", "reward", steps, reward(*steps.values()))

duelling = Duelling().eval()
planes = torch.randint(0, 2, (3, 5, 8, 8))
torch.onnx.export(duelling, (planes.float(),), FOLDER / "duelling.onnx", verbose=False)
record("duelling", "values", {"state": planes}, duelling(planes.float()))
# This exporter notes the path and the line that each node came from.
model = onnx.load(FOLDER / "duelling.onnx", load_external_data=False)
for part in [model.graph, *model.graph.node, *model.graph.value_info, *model.graph.initializer]:
    part.ClearField("metadata_props")
onnx.save(model, FOLDER / "duelling.onnx")
