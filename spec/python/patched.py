"""Plays episodes under exported wrappers, with Gymnasium alone, and prints what each step paid."""

import json
import sys
from typing import Any

import gymnasium as gym
import numpy as np

# What a user would give to a wrapper of our own CartPole, or of a model's reward.
GIVEN = {
    "features": lambda obs, _: {"angle": obs[2], "outcome": "fell"},
    "base_reward": lambda obs, action, next_obs: float(obs[0]) * action - float(next_obs[1]),
}


def rewards_in(case: dict[str, Any]) -> list[float]:
    module: dict[str, Any] = {}
    exec(case["source"], module)
    env = gym.make(case["id"], disable_env_checker=True, **case["arguments"])
    env = module["PatchedReward"](env, **{name: GIVEN[name] for name in case["given"]})
    space, paid = env.action_space, []
    for seed, actions in case["episodes"]:
        env.reset(seed=seed)
        for action in actions:
            sent = np.array(action, space.dtype).reshape(space.shape)
            paid.append(env.step((sent + space.start if hasattr(space, "start") else sent)[()])[1])
    assert all(type(reward) is float for reward in paid)
    return paid


print(json.dumps(rewards_in(json.load(sys.stdin))))
