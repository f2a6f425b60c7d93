"""Small environments for the checks, most of them awkward in one way."""

import itertools
import os
import sys
from typing import Any

import gymnasium as gym
import numpy as np
from gymnasium.spaces import Box, Dict, Discrete

Reset = tuple[Any, dict[str, Any]]
Step = tuple[Any, float, bool, bool, dict[str, Any]]


class Walk(gym.Env):
    """A walk on a line, which pays its place. Each subclass must behave just as this does."""

    action_space = Discrete(2)
    observation_space = Box(-100, 100, (1,))
    place = 0

    def reset(self, *, seed: int | None = None, options: object = None) -> Reset:
        super().reset(seed=seed)
        self.place = int(self.np_random.integers(-2, 3))
        return self.observe(), {}

    def step(self, action: int) -> Step:
        self.place += 2 * action - 1
        return self.observe(), float(self.place), abs(self.place) >= 5, False, {}

    def observe(self) -> np.ndarray:
        return np.array([self.place], dtype=np.float32)


class Noisy(Walk):
    def observe(self) -> np.ndarray:
        print("whyrl [null]", end="")
        os.write(1, b"\nwhyrl [null]\n")
        sys.stdin.readline()
        return super().observe()


class Buffer(Walk):
    def __init__(self) -> None:
        self.buffer = np.zeros(1, dtype=np.float32)

    def observe(self) -> np.ndarray:
        self.buffer[0] = self.place
        return self.buffer


class Shifted(Walk):
    action_space = Discrete(2, start=5)

    def step(self, action: int) -> Step:
        return super().step(action - 5)


class FromOne(Walk):
    """Pays the action that it is sent, which must be a NumPy integer."""

    action_space = Discrete(3, start=1)

    def step(self, action: np.int64) -> Step:
        return self.observe(), float(action.item()), False, False, {}


class Unbounded(Walk):
    observation_space = Box(-np.inf, np.inf, (1,))


def normalised(mean: float | None = None, frozen: bool = False) -> gym.Env:
    env = gym.wrappers.NormalizeObservation(Unbounded())
    env.update_running_mean = not frozen
    if mean is not None:
        env.obs_rms.mean += mean
    return gym.wrappers.RecordEpisodeStatistics(env)


class Boxed(Walk):
    def step(self, action: int) -> Step:
        seen, reward, *rest = super().step(action)
        return seen, np.array([reward]), *rest


class Closure(Walk):
    """Copies share the function, and so the place."""

    def __init__(self) -> None:
        kept = [0]
        self.cell = lambda: kept

    place = property(lambda self: self.cell()[0], lambda self, x: self.cell().__setitem__(0, x))


class Uncopyable(Walk):
    def __init__(self) -> None:
        self.handle = (x for x in ())


class Global(Walk):
    """All instances share one place."""

    kept = [0]
    place = property(lambda self: self.kept[0], lambda self, x: self.kept.__setitem__(0, x))


class Unseeded(Walk):
    def observe(self) -> np.ndarray:
        return super().observe() + np.random.random()


class Remembers(Walk):
    """Reset does not clear all."""

    episodes = 0

    def reset(self, *, seed: int | None = None, options: object = None) -> Reset:
        self.episodes += 1
        return super().reset(seed=seed)

    def observe(self) -> np.ndarray:
        return super().observe() + self.episodes


class Late(Walk):
    """Its hidden state shows only later than the trial looks."""

    calls = itertools.count()

    def step(self, action: int) -> Step:
        seen, reward, *rest = super().step(action)
        return seen, reward + max(0, next(self.calls) - 5000), *rest


class Deep(Walk):
    """Unseeded only after one sequence of actions, which random play does not take."""

    def reset(self, *, seed: int | None = None, options: object = None) -> Reset:
        self.actions = ""
        return super().reset(seed=seed)

    def step(self, action: int) -> Step:
        self.actions += str(action)
        seen, reward, *rest = super().step(action)
        return seen, reward + (self.actions == "01" * 6) * np.random.random(), *rest


class Raises(Walk):
    def step(self, action: int) -> Step:
        raise RuntimeError("the pump\nis dry")


class Infinite(Walk):
    def observe(self) -> np.ndarray:
        return super().observe() + np.inf


class Bare(Walk):
    def reset(self, *, seed: int | None = None, options: object = None) -> Reset:
        return super().reset(seed=seed)[0]


class Mapped(Walk):
    action_names = {0: "down", 1: "up"}


class Keyed(Walk):
    observation_space = Dict({"place": Walk.observation_space})


class Picture(Walk):
    """Height, width and channels all differ, so that no wrong order of axes can pass."""

    observation_space = Box(0, 255, (36, 44, 3), np.uint8)

    def observe(self) -> np.ndarray:
        return self.np_random.integers(0, 256, (36, 44, 3), dtype=np.uint8)


for kind in [Walk, *Walk.__subclasses__()]:
    gym.register(f"{kind.__name__}-v0", kind, max_episode_steps=12)
gym.register("Endless-v0", Walk)
gym.register("Normalised-v0", normalised, max_episode_steps=12)
gym.register("Rescaled-v0", lambda: gym.wrappers.NormalizeReward(Walk()), max_episode_steps=12)
