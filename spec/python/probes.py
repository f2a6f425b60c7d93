"""An environment for each pair of spaces, whose return shows any action that is changed."""

from typing import Any

import gymnasium as gym
import numpy as np
from gymnasium.spaces import Box, Dict, Discrete, MultiBinary, MultiDiscrete, Tuple


def vector(*shape: int) -> Box:
    return Box(1, np.arange(2, 2 + np.prod(shape), dtype=np.float32).reshape(shape))


IMAGE = Box(0, 255, (36, 44, 2), np.uint8)
INDICES = dict(gear=Discrete(3), dials=MultiDiscrete([2, 3]), lamps=MultiBinary(2))
OBSERVATIONS = {
    "vector": vector(3),
    "image": IMAGE,
    "boxes": Dict([("speed", vector(1)), ("grid", vector(2, 3))]),
    "mixed": Dict(speed=vector(2), camera=IMAGE, **INDICES),
    "nested": Tuple([Discrete(3, start=2), Dict(speed=vector(2), **INDICES)]),
    "goal": Dict(observation=vector(3), achieved_goal=vector(1), desired_goal=vector(1)),
    "shifted": Discrete(5, start=1),
}
ACTIONS = {
    "discrete": Discrete(4),
    "box": Box(np.float32([-1, 0, -0.25]), np.float32([3, 0.5, 0.25])),
    "heads": MultiDiscrete([3, 2, 4], start=[1, 0, 0]),
    "bits": MultiBinary(3),
}


class Probe(gym.Env):
    """Observes at random, and pays a sum of the action's numbers with random weights."""

    def __init__(self, sees: str = "vector", does: str = "box", masked: bool = False) -> None:
        self.observation_space, self.action_space = OBSERVATIONS[sees], ACTIONS[does]
        self.masked = masked

    def observe(self) -> tuple[Any, dict[str, Any]]:
        self.observation_space.seed(int(self.np_random.integers(2**31)))
        self.allowed = self.np_random.permutation([1, 1, 0, 0]).astype(np.int8)
        return self.observation_space.sample(), {"action_mask": self.allowed} if self.masked else {}

    def reset(self, *, seed: int | None = None, options: object = None) -> tuple[Any, ...]:
        super().reset(seed=seed)
        return self.observe()

    def step(self, action: np.ndarray) -> tuple[Any, ...]:
        assert not self.masked or self.allowed[action], "the action is masked"
        reward = float(np.sum(action * self.np_random.uniform(1, 2, np.shape(action))))
        seen, info = self.observe()
        return seen, reward, False, False, info

    def compute_reward(self, achieved: np.ndarray, desired: np.ndarray, info: object) -> np.ndarray:
        return -np.abs(achieved - desired).sum(-1)


class Resting(Probe):
    """Its observations are all zeros, as padding is."""

    def observe(self) -> tuple[Any, dict[str, Any]]:
        return np.zeros(3, np.float32), {}


for kind in (Probe, Resting):
    gym.register(f"{kind.__name__}-v0", kind, max_episode_steps=8)
