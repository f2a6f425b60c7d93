"""Environments with other spaces than Walk's. Each checks what it is sent."""

from typing import Any

import gymnasium as gym
import numpy as np
from envs import Reset, Step, Walk
from gymnasium.spaces import Box, Dict, Discrete, MultiBinary, MultiDiscrete, Text, Tuple


class Echo(gym.Env):
    """Observes the action that it was sent."""

    def __init__(self, space: gym.Space) -> None:
        self.action_space = space
        self.observation_space = Box(-9, 9, (np.size(space.sample()),), np.float64)

    def reset(self, *, seed: int | None = None, options: object = None) -> Reset:
        return np.zeros(self.observation_space.shape), {}

    def step(self, action: np.ndarray) -> Step:
        space = self.action_space
        assert (action.dtype, action.shape) == (space.dtype, space.shape) and action in space
        return action.ravel().astype(np.float64), 0.0, False, False, {}


for name, space in dict(
    Square=Box(-1, np.array([[1, 2], [3, 4]], np.float32)),
    Scalar=Box(-1, 1, (), np.float64),
    Whole=Box(-3, 3, (2,), np.int32),
    Heads=MultiDiscrete([2, 3], start=[5, -1]),
    Switches=MultiBinary(3),
    Free=Box(-np.inf, 1, (2,)),
    Stuck=Box(np.zeros(2), np.array([1.0, 0.0])),
    Pair=Tuple([Discrete(2), Discrete(2)]),
).items():
    gym.register(f"{name}-v0", lambda space=space: Echo(space), max_episode_steps=12)


class Fenced(Walk):
    """May not go up twice running, which its observation does not show."""

    def reset(self, *, seed: int | None = None, options: object = None) -> Reset:
        self.last = 0
        return super().reset(seed=seed)

    def step(self, action: int) -> Step:
        if action and self.last:
            raise RuntimeError("a masked action")
        self.last = action
        return super().step(action)

    def action_masks(self) -> list[bool]:
        return [True, not self.last]


class Late(gym.Env[Any, Any]):
    """Has a mask only after 25 steps up in a row."""

    action_space, observation_space = Discrete(2), Box(0, 25, (1,))

    def reset(self, *, seed: int | None = None, options: object = None) -> Reset:
        self.run = 0
        return np.zeros(1), {}

    def step(self, action: int) -> Step:
        self.run = self.run + 1 if action else 0
        info = {"action_mask": [1, 0]} if self.run == 25 else {}
        return np.array([self.run]), 0.0, False, False, info


gym.register("Late-v0", Late, max_episode_steps=30)


class Nested(Walk):
    observation_space = Dict(
        [
            ("robot", Dict(speed=Box(-9, 9, ()), joints=Box(-9, 9, (1, 2)))),
            ("goal", Tuple([Discrete(3, start=1), MultiBinary(2)])),
        ]
    )

    def observe(self) -> dict[str, Any]:
        robot = dict(joints=np.array([[5, 6]]), speed=np.float32(self.place))
        return dict(goal=(3, np.array([True, False])), robot=robot)


class Worded(Walk):
    observation_space = Dict(mission=Text(9))


class Ragged(Walk):
    def observe(self) -> np.ndarray:
        return np.zeros(2)


class Arguments(Walk):
    def __init__(self, **given: object) -> None:
        assert given == dict(f=np.inf, g=dict(k=False, m=[-np.inf, None]), word="infinite"), given


class Painted(Walk):
    """Its frames are red by the place. Painting one moves it, so going on from there misleads."""

    metadata = {"render_modes": ["rgb_array"], "render_fps": 1}

    def __init__(self, render_mode: str | None = None, fails: bool = False) -> None:
        self.render_mode, self.fails = render_mode, fails

    def render(self) -> np.ndarray:
        if self.fails:
            raise RuntimeError("no display")
        self.place += 1
        return np.full((400, 600, 3), [99 + self.place, 1, 2], np.uint8)


for kind in (Fenced, Nested, Worded, Ragged, Arguments, Painted):
    gym.register(f"{kind.__name__}-v0", kind, max_episode_steps=12)
