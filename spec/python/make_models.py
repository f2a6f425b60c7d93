"""Makes the models for export.check.ts in one process, since imports are slow."""

import io
import json
import zipfile
from contextlib import redirect_stderr
from pathlib import Path

import numpy as np
import onnxruntime
import torch
import whyrl
from stable_baselines3 import A2C, DQN, PPO, SAC
from stable_baselines3.common.env_util import make_vec_env
from stable_baselines3.common.vec_env import VecNormalize
from torch import Tensor, nn


class Reward(nn.Module):
    def __init__(self) -> None:
        super().__init__()
        self.net = nn.Sequential(nn.Linear(11, 16), nn.Dropout(), nn.Tanh(), nn.Linear(16, 1))

    def forward(self, state: Tensor, action: Tensor, after: Tensor, done: Tensor) -> Tensor:
        return self.net(torch.cat([state, action, after, done[:, None]], 1))


class Indexed(nn.Module):
    """Takes the action as an index, and ignores its last input."""

    def __init__(self) -> None:
        super().__init__()
        self.state, self.action = nn.Linear(4, 8), nn.Embedding(2, 8)

    def forward(self, state: Tensor, action: Tensor, done: Tensor) -> Tensor:
        return (self.state(state) * self.action(action)).sum(1)


class Leaving(Indexed):
    """Pays for the state that a step leaves."""

    def forward(self, state: Tensor, action: Tensor) -> Tensor:
        return self.state(state).sum(1)


class Usual(nn.Module):
    """The wrapper of Stable-Baselines3's own advice on exporting."""

    def __init__(self, policy: nn.Module) -> None:
        super().__init__()
        self.policy = policy

    def forward(self, observation: Tensor) -> tuple[Tensor, Tensor, Tensor]:
        return self.policy(observation, deterministic=True)


def command(line: str) -> list[object]:
    with redirect_stderr(io.StringIO()) as complaint:
        return [whyrl.main(line.split()), complaint.getvalue()]


def must(line: str) -> None:
    code, complaint = command(line)
    assert code == 0, f"{line}: {complaint}"


def runtime_outputs(name: str) -> list[list[float]]:
    session = onnxruntime.InferenceSession(f"{name}.onnx")
    recorded = json.loads(Path(f"{name}.recorded.json").read_text())["inputs"]
    feeds = {}
    for entry in session.get_inputs():
        rows = np.array(recorded.get(entry.name, recorded.get("state")))
        if entry.name == "action" and len(entry.shape) == 2:
            rows = np.eye(entry.shape[1])[rows]
        kind = np.int64 if "int64" in entry.type else np.float32
        feeds[entry.name] = rows.reshape(-1, *entry.shape[1:]).astype(kind)
    found = session.run(None, feeds)[0]
    return found.reshape(len(found), -1).tolist()


def saved(name: str, agent: PPO | A2C | DQN) -> PPO | A2C | DQN:
    agent.learn(256)
    # A young policy is all but uniform, and a wrong input would hardly move it.
    if not isinstance(agent, DQN):
        agent.policy.action_net.weight.data *= 30
    agent.save(name)
    return agent


quick = {"n_steps": 128, "n_epochs": 1, "seed": 0}
scaled, scaled_too = (VecNormalize(make_vec_env("CartPole-v1"), clip_obs=1.5) for _ in range(2))
ppo = saved("ppo", PPO("MlpPolicy", "CartPole-v1", **quick))
live = saved("normalised", PPO("MlpPolicy", scaled, **quick))
saved("dqn", DQN("MlpPolicy", "CartPole-v1", buffer_size=500, seed=0))
saved("dqn-normalised", DQN("MlpPolicy", scaled_too, buffer_size=500, seed=0))
saved("lake", A2C("MlpPolicy", "FrozenLake-v1", seed=0))
small = {"features_extractor_kwargs": {"features_dim": 32}}
saved("cnn", PPO("CnnPolicy", "envs:Picture-v0", policy_kwargs=small, **quick))
scaled.save("scaled.pkl")
scaled_too.save("scaled-too.pkl")

AGENTS = {
    "ppo": "--env CartPole-v1",
    "dqn": "--env CartPole-v1 --vec-normalize none",
    "normalised": "--env CartPole-v1 --vec-normalize scaled.pkl",
    "cnn": "--env envs:Picture-v0",
    "lake": "--env FrozenLake-v1",
}
reward = Reward()
for exporter in whyrl.EXPORTERS:
    for name, options in AGENTS.items():
        must(f"export {name}.zip {options} --exporter {exporter} --out {name}-{exporter}.onnx")
    shared = {"output": "reward", "exporter": exporter}
    whyrl.export_module(
        reward,
        "CartPole-v1",
        f"reward-{exporter}.onnx",
        inputs=list(whyrl.ROLES),
        one_hot=True,
        **shared,
    )
    inputs = ["state", "action", "done"]
    whyrl.export_module(Indexed(), "CartPole-v1", f"index-{exporter}.onnx", inputs=inputs, **shared)
    leaving = f"leaving-{exporter}.onnx"
    whyrl.export_module(Leaving(), "CartPole-v1", leaving, inputs=inputs[:2], **shared)
assert all(part.training for part in reward.modules()), "exporting changed the module's mode"
must("export dqn-normalised --env CartPole-v1 --vec-normalize scaled-too.pkl --out dqn-scaled.onnx")
whyrl.export_agent(live, "CartPole-v1", "live.onnx")
Path("mine.py").write_text(
    "from torch import nn\n"
    "make = lambda: nn.Sequential(nn.Linear(6, 3), nn.Softmax(1))\n"
    "memory = nn.GRU(4, 2)\n"
    "right = lambda seen: 1\n"
)
must("export mine:make --env Acrobot-v1 --output probabilities --out acrobot.onnx")
runtime = {path.stem: runtime_outputs(path.stem) for path in Path().glob("*.onnx")}

for name, agent in (("usual", ppo), ("forgetful", live)):
    torch.onnx.export(Usual(agent.policy), torch.zeros(1, 4), f"{name}.onnx", dynamo=False)
must("outputs ppo.zip --env CartPole-v1 --onnx usual.onnx")
must("outputs normalised.zip --env CartPole-v1 --vec-normalize scaled.pkl --onnx forgetful.onnx")
must(
    "record dqn.zip --env CartPole-v1 --vec-normalize none --count 5 --log a.csv --episodes a.jsonl"
)
must("record mine:right --env envs:Buffer-v0,action_names=down+up --count 3 --log buffer.jsonl")

SAC("MlpPolicy", "Pendulum-v1", buffer_size=1).save("sac")
with zipfile.ZipFile("lstm.zip", "w") as archive:
    policy_class = {"__module__": "sb3_contrib.common.recurrent.policies"}
    archive.writestr("data", json.dumps({"policy_class": policy_class, "n_steps": 1}))
torch.save(reward.state_dict(), "weights.pt")
Path("kept.recorded.json").write_text("mine")
refusals = {line: command(line) for line in json.loads(Path("refused.json").read_text())}
Path("made.json").write_text(json.dumps({"runtime": runtime, "refusals": refusals}))
