"""Makes the models for faithful.check.ts, and notes what their own libraries make of them."""

import json
from collections.abc import Callable
from pathlib import Path

import envs
import gymnasium as gym
import numpy as np
import reward_nets
import torch
import whyrl
from stable_baselines3 import DQN, PPO
from stable_baselines3.common.distributions import Distribution
from stable_baselines3.common.evaluation import evaluate_policy
from stable_baselines3.common.policies import ActorCriticPolicy
from stable_baselines3.dqn.policies import DQNPolicy, QNetwork
from torch import Tensor


class Masked(ActorCriticPolicy):
    def _get_action_dist_from_latent(self, latent: Tensor) -> Distribution:
        banned = torch.stack([latent[:, 0] > 0, latent[:, 0] <= 0], 1)
        logits = self.action_net(latent).masked_fill(banned, -torch.inf)
        return self.action_dist.proba_distribution(logits)


class Leaning(QNetwork):
    def forward(self, obs: Tensor) -> Tensor:
        return super().forward(obs) + obs[:, 2:3] * torch.tensor([-50.0, 50.0])


class Biased(DQNPolicy):
    def make_q_net(self) -> QNetwork:
        return Leaning(**self._update_features_extractor(self.net_args))


class Shielded(ActorCriticPolicy):
    """Differs only near the track's end, where no sampled episode goes."""

    def _predict(self, obs: Tensor, deterministic: bool = False) -> Tensor:
        return torch.where(obs[:, 0] > 2.3, 0, super()._predict(obs, deterministic))


class Branching(ActorCriticPolicy):
    def get_distribution(self, obs: Tensor) -> Distribution:
        return super().get_distribution(1000 * obs if obs[0, 2] > 0 else obs)


torch.manual_seed(0)
truth, refusals = {}, {}


def refusal(name: str, work: Callable[..., None], *given: object, **options: object) -> None:
    try:
        work(*given, **options)
    except whyrl.Refusal as error:
        refusals[name] = str(error)


states = np.random.default_rng(0).normal(0, 0.1, (50, 4)).astype(np.float32)
for name, agent in {
    "masked": PPO(Masked, "CartPole-v1"),
    "biased": DQN(Biased, "CartPole-v1", buffer_size=1),
}.items():
    agent.save(name)
    for exporter in ("torchscript", "dynamo"):
        whyrl.export_agent(name, "CartPole-v1", f"{name}-{exporter}.onnx", exporter=exporter)
        outputs = agent.predict(states, deterministic=True)[0][:, None].tolist()
        inputs = {"state": states.tolist()}
        truth[f"{name}-{exporter}"] = {"output": "action", "inputs": inputs, "outputs": outputs}
for kind in (Shielded, Branching):
    refusal(kind.__name__, whyrl.export_agent, PPO(kind, "CartPole-v1"), "CartPole-v1", "no.onnx")

pictures = envs.Picture.observation_space
for name, source, space, view in [
    ("picture", "envs:Picture-v0", pictures, lambda x: x),
    (
        "planes",
        "envs:Picture-v0",
        gym.spaces.Box(0, 255, (3, 36, 44), np.uint8),
        lambda x: np.moveaxis(x, 3, 1),
    ),
    ("taxi", "Taxi-v3", gym.spaces.Discrete(500), lambda x: x),
]:
    env = gym.make(source)
    net = reward_nets.Basic(space, env.action_space)
    seen = np.array([env.reset(seed=seed)[0] for seed in range(5)])
    actions, dones = np.array([0, 1, 1, 0]), np.array([True, False, True, False])
    rewards = net.predict(view(seen[:-1]), actions, view(seen[1:]), dones)
    rows = seen.reshape(5, -1).tolist()
    inputs = dict(state=rows[:-1], action=actions.tolist(), nextState=rows[1:], done=dones.tolist())
    for exporter in ("torchscript", "dynamo")[: 1 + (name == "taxi")]:
        options = dict(inputs=["state", "action", "next_state", "done"], one_hot=True)
        options = dict(options if name == "picture" else {}, output="reward", exporter=exporter)
        whyrl.export_module(net, source, f"{name}-{exporter}.onnx", **options)
        outputs = rewards[:, None].tolist()
        truth[f"{name}-{exporter}"] = {"output": "reward", "inputs": inputs, "outputs": outputs}
net = reward_nets.Normalized(space, env.action_space)
refusal("Normalized", whyrl.export_module, net, "Taxi-v3", "no.onnx", output="reward")

one = PPO("MlpPolicy", "envs:FromOne-v0")
one.policy.action_net.bias.data[1] = 50
earned = evaluate_policy(one, one.get_env(), 1)[0]
whyrl.export_agent(one, "envs:FromOne-v0", "one.onnx")
whyrl.record_episodes(one, "envs:FromOne-v0", log="one.jsonl", episodes="ones.jsonl", count=1)
refusal("object", whyrl.export_agent, one, gym.make("FromOne-v0"), "no.onnx")
refusal("outputs", whyrl.record_outputs, one, "envs:FromOne-v0", "one.onnx", force=True)

live = gym.make("Normalised-v0")
agent = PPO("MlpPolicy", live, n_steps=64, n_epochs=1).learn(64)
for name, env in {
    "fresh": "envs:Normalised-v0",
    "fresh object": gym.make("Normalised-v0"),
    "frozen fresh": "envs:Normalised-v0,frozen=true",
    "drifting": "envs:Normalised-v0,mean=2",
    "unwrapped": "envs:Unbounded-v0",
}.items():
    refusal(name, whyrl.record_episodes, agent, env, log="no.csv")
refusal("live", whyrl.export_agent, agent, live, "no.onnx")
whyrl.record_episodes(agent, live, log="live.csv", count=1)
whyrl.export_agent(agent, "envs:Normalised-v0,mean=2,frozen=true", "frozen.onnx")

Path("made.json").write_text(json.dumps({"truth": truth, "refusals": refusals, "earned": earned}))
