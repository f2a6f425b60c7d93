"""Rewards and tests of success for the audit's checks."""

import itertools
import time
from typing import Any

import gymnasium as gym
import numpy as np
from gymnasium.spaces import Discrete

Step = tuple[Any, float, bool, bool, dict[str, Any]]


class Corridor(gym.Env):
    """The goal lies `length` steps on, and a step back leads to the start. Cell 1 pays a bonus.

    `says` is when info has is_success: always, only if `true`, or `never`.
    """

    action_space = Discrete(2)
    action_names = ["back", "on"]

    def __init__(self, says: str = "always", length: int = 4, bonus: float = 1) -> None:
        self.says, self.length, self.bonus = says, length, bonus
        self.observation_space = Discrete(length + 1)

    def reset(self, *, seed: int | None = None, options: object = None) -> tuple[int, dict]:
        super().reset(seed=seed)
        self.cell = self.laps = 0
        return self.cell, {}

    def step(self, action: int) -> Step:
        self.cell = self.cell + 1 if action else 0
        self.laps += self.cell == 1
        won = self.cell == self.length
        parts = {
            "reward_goal": 5.0 * won,
            "reward_bonus": np.float32(self.bonus * (self.cell == 1)),
        }
        reward = float(sum(parts.values()))
        info = parts | {"goal_reward": 5.0 * won, "true_reward": float(won), "laps": self.laps}
        info |= {"home": np.bool_(won), "place": "goal" if won else "hall", "broken": np.nan}
        info |= {"seconds": time.time(), "reward_seconds": time.perf_counter() % 1e-6}
        if self.says == "always":
            info["is_success"] = np.float32(won)
        elif self.says != "never" and won:
            info["is_success"] = np.bool_(won)
        return self.cell, reward, won, False, info


class Lasting(gym.Wrapper):
    """Says only at the end that to last is success, against MountainCar's own idea."""

    def step(self, action: int) -> Step:
        seen, reward, terminated, truncated, info = self.env.step(action)
        said = {"is_success": truncated} if terminated or truncated else {}
        return seen, reward, terminated, truncated, info | said


class Paid(gym.Wrapper):
    """Adds a function of the observations before and after a step to its reward."""

    def __init__(self, name: str, bonus: Any) -> None:  # noqa: ANN401
        super().__init__(gym.make(name))
        self.bonus = bonus

    def reset(self, **options: Any) -> tuple[Any, dict]:  # noqa: ANN401
        self.seen, info = self.env.reset(**options)
        return self.seen, info

    def step(self, action: int) -> Step:
        before, (self.seen, reward, *rest) = self.seen, self.env.step(action)
        return self.seen, reward + self.bonus(before, self.seen), *rest


def is_aboard(index: int) -> bool:
    return index // 4 % 5 == 4


def by_place(x: int, u: int, y: int) -> float:
    return 100 * x + 10 * u + y


def by_name(info: dict, *, done: bool, next_state: int, reward: float, scale: int = 2) -> float:
    return scale * reward + 10 * info["laps"] + 100 * next_state + 1000 * done


def of_arrival(obs: int) -> np.ndarray:
    return np.array([obs])


def of_change(prev_obs: int, obs: int) -> int:
    return obs - prev_obs


def scribbles(obs: np.ndarray, action: int, next_obs: np.ndarray) -> float:
    next_obs -= obs
    return next_obs[0]


def greedy(obs: int, action: int, next_obs: int, weather: str) -> float:
    return 0


def divides(obs: int, action: int) -> float:
    return 1 / action


def forgets(obs: int) -> None:
    pass


CALLS = itertools.count()


def drifts(obs: int) -> int:
    return next(CALLS)


gym.register("Corridor-v0", Corridor, max_episode_steps=40)
gym.register("Lasting-v0", lambda: Lasting(gym.make("MountainCar-v0")), max_episode_steps=200)
gym.register(
    "Speeding-v0",
    lambda: Paid("MountainCar-v0", lambda _, seen: 100 * abs(float(seen[1]))),
    max_episode_steps=200,
)
gym.register(
    "Tipped-v0",
    lambda: Paid("Taxi-v3", lambda a, b: 10 * (is_aboard(b) and not is_aboard(a))),
    max_episode_steps=200,
)
