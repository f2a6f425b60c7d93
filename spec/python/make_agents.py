"""Exports each kind of agent for agents.check.ts, and notes what it does in its own library."""

import json
import sys
from pathlib import Path
from typing import Any

import gymnasium as gym
import numpy as np
import probes
import reward_nets
import torch
import whyrl
from stable_baselines3 import A2C, DDPG, DQN, PPO, SAC, TD3, HerReplayBuffer
from stable_baselines3.common.base_class import BaseAlgorithm
from stable_baselines3.common.vec_env import DummyVecEnv, VecEnv, VecFrameStack, VecNormalize
from torch import Tensor, nn

SEEDS = [int(seed) for seed in sys.argv[1:]]
DRAWS = 4000
SMALL = {"net_arch": [32, 32]}
CNN = {"features_extractor_kwargs": {"features_dim": 16}}
SDE = {"use_sde": True}
HER = {"replay_buffer_class": HerReplayBuffer}


def stack(env: VecEnv) -> VecEnv:
    return VecFrameStack(env, 3)


def normalise(env: VecEnv) -> VecEnv:
    keys = ["speed"] if isinstance(env.observation_space, gym.spaces.Dict) else None
    return VecNormalize(env, norm_reward=False, clip_obs=1.5, norm_obs_keys=keys)


# By name: the algorithm, the environment, its wrappers from the inside out, and further settings.
AGENTS: dict[str, tuple[Any, ...]] = {
    "sac-pendulum": (SAC, "Pendulum-v1", [], {"steps": 400}),
    "ppo-hopper": (PPO, "Hopper-v5", [normalise], {"steps": 2048, "n_steps": 512}),
    "sac": (SAC, "", [normalise], {}),
    "td3": (TD3, "", [], {}),
    "ddpg": (DDPG, "", [normalise], {}),
    "a2c": (A2C, "", [], {}),
    "sac-sde": (SAC, "", [], SDE),
    "ppo-sde": (PPO, "", [], SDE | {"policy_kwargs": {"use_expln": True, "log_std_init": -2}}),
    "ppo-squashed": (PPO, "", [], SDE | {"policy_kwargs": {"squash_output": True}}),
    "her": (SAC, "sees=goal", [], HER),
    "heads": (PPO, "does=heads", [normalise], {}),
    "bits": (A2C, "does=bits", [], {}),
    "dict": (
        PPO,
        "sees=mixed",
        [normalise],
        {"policy_kwargs": {"features_extractor_kwargs": {"cnn_output_dim": 8}}},
    ),
    "flattened": (PPO, "sees=nested", [normalise], {}),
    "stacked": (DQN, "CartPole-v1", [stack], {}),
    "stacked-image": (PPO, "sees=image", [stack], {"policy_kwargs": CNN}),
    "stacked-then-normalised": (TD3, "", [stack, normalise], {}),
    "normalised-then-stacked": (PPO, "", [normalise, stack], {}),
    "dict-normalised-then-stacked": (PPO, "sees=boxes", [normalise, stack], {}),
}
DYNAMO = ("sac", "bits", "dict-normalised-then-stacked")


def trained(kind: type[BaseAlgorithm], env: VecEnv, settings: dict[str, Any]) -> BaseAlgorithm:
    space = env.observation_space
    policy = "MultiInput" if space.shape is None else "Cnn" if len(space.shape) == 3 else "Mlp"
    quick = {"n_steps": 64} if kind in (PPO, A2C) else {"buffer_size": 200, "batch_size": 32}
    settings = {**quick, **settings, "policy_kwargs": SMALL | settings.get("policy_kwargs", {})}
    steps = settings.pop("steps", 128)
    agent = kind(f"{policy}Policy", env, seed=0, **settings).learn(steps)
    # A young policy hardly depends on its input.
    if kind in (PPO, A2C) and steps == 128:
        agent.policy.action_net.weight.data *= 30
    return agent


def first_observation(env: VecEnv, seed: int) -> Any:  # noqa: ANN401
    env.seed(seed)
    return env.reset()


def earned(agent: BaseAlgorithm, env: VecEnv, seed: int) -> float:
    seen, total, done = first_observation(env, seed), 0.0, False
    while not done:
        seen, (reward,), (done,), _ = env.step(agent.predict(seen, deterministic=True)[0])
        total += float(reward)
    return total


def drawn(agent: BaseAlgorithm, env: VecEnv) -> list[list[float]]:
    """Many actions in the first state."""
    seen = first_observation(env, SEEDS[0])
    if agent.use_sde:
        agent.policy.reset_noise(DRAWS)
    return agent.predict(np.repeat(seen, DRAWS, 0))[0].tolist()


def densities(agent: SAC, env: VecEnv) -> dict[str, Any]:
    """Some actions in the first state, with SAC's log-probability of each, scaled to -1 to 1."""
    seen = torch.tensor(first_observation(env, SEEDS[0])).repeat(20, 1)
    scaled, logs = (x.detach().numpy() for x in agent.actor.action_log_prob(seen))
    return {"actions": agent.policy.unscale_action(scaled).tolist(), "logs": logs.tolist()}


facts = {}
for name, (kind, source, wrappers, settings) in AGENTS.items():
    source = source if "-v" in source else f"probes:Probe-v0,{source}".rstrip(",")
    inner = whyrl.World(source).env
    inner = gym.wrappers.FlattenObservation(inner) if name == "flattened" else inner
    env, statistics = DummyVecEnv([lambda inner=inner: inner]), "none"
    for wrap in wrappers:
        env = wrap(env)
    agent = trained(kind, env, settings)
    agent.save(name)
    if scaler := agent.get_vec_normalize_env():
        scaler.training = False
        scaler.save(statistics := f"{name}.pkl")
    source += ",frame_stack=3" * (stack in wrappers)
    exporter = "dynamo" if name in DYNAMO else "torchscript"
    whyrl.export_agent(name, source, f"{name}.onnx", vec_normalize=statistics, exporter=exporter)
    fact = facts[name] = {"env": source, "returns": [earned(agent, env, seed) for seed in SEEDS]}
    if source in ("probes:Probe-v0", "probes:Probe-v0,does=heads", "probes:Probe-v0,does=bits"):
        fact["state"] = whyrl.World(source).env.reset(seed=SEEDS[0])[0].tolist()
        fact |= {"draws": drawn(agent, env)} | (densities(agent, env) if name == "sac" else {})
    if name in ("sac-pendulum", "ppo-hopper", "heads", "dict-normalised-then-stacked"):
        files = {"log": f"{name}.csv", "episodes": f"{name}.jsonl"}
        whyrl.record_episodes(name, source, count=1, vec_normalize=statistics, **files)

# Stable-Baselines3's own advice on exporting SAC leaves the actions from -1 to 1.
actor = SAC.load("sac-pendulum").actor
torch.onnx.export(actor, (torch.zeros(1, 3), True), "actor.onnx", dynamo=False)
whyrl.record_outputs("sac-pendulum", "Pendulum-v1", "actor.onnx", vec_normalize="none")

MASKED = "probes:Probe-v0,does=discrete,masked=true"
unaware = PPO("MlpPolicy", whyrl.World(MASKED).env, seed=0)
unaware.policy.action_net.weight.data *= 30
whyrl.export_agent(unaware, MASKED, "masked.onnx")
whyrl.record_episodes(unaware, MASKED, log="drawn.jsonl", count=5, deterministic=False)
whyrl.record_episodes(unaware, MASKED, log="masked.jsonl", count=1, seed=SEEDS[0])


class Effort(nn.Module):
    """Pays by a Dict's key, and by an action in any coding."""

    def forward(self, state: dict[str, Tensor], action: Tensor) -> Tensor:
        return state["grid"][:, 1, 0] - (action.float() * (1 + torch.arange(action.shape[1]))).sum(
            1
        )


for name, does, one_hot in [("real", "box", 0), ("indices", "heads", 0), ("one-hot", "heads", 1)]:
    source, inputs = f"probes:Probe-v0,sees=boxes,does={does}", ["state", "action"]
    whyrl.export_module(
        Effort(), source, f"{name}.onnx", output="reward", inputs=inputs, one_hot=one_hot
    )
net = reward_nets.Basic(probes.OBSERVATIONS["vector"], probes.ACTIONS["box"])
whyrl.export_module(net, "probes:Probe-v0", "imitation.onnx", output="reward")


def refusal(agent: object, env: str, **options: object) -> str:
    try:
        whyrl.export_agent(agent, env, "no.onnx", **options)
    except whyrl.Refusal as error:
        return str(error)
    return "it was accepted"


refusals = {
    "unsaid": refusal("td3", "probes:Probe-v0"),
    "unstacked": refusal("stacked", "CartPole-v1", vec_normalize="none"),
    "bounds": refusal("sac-pendulum", "MountainCarContinuous-v0", vec_normalize="none"),
    "zeros": refusal(
        "normalised-then-stacked",
        "probes:Resting-v0,frame_stack=3",
        vec_normalize="normalised-then-stacked.pkl",
    ),
    "indices": refusal("a2c", "probes:Probe-v0,sees=mixed,frame_stack=2"),
    "shifted": refusal(PPO("MlpPolicy", probes.Probe("shifted")), "probes:Probe-v0,sees=shifted"),
}
Path("made.json").write_text(json.dumps({"facts": facts, "refusals": refusals}))
