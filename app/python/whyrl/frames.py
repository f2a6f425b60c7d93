"""`frame_stack=N`: what Stable-Baselines3's VecFrameStack does, for one environment.

Gymnasium's FrameStackObservation differs: it adds an axis, and pads with the first frame.
"""

from __future__ import annotations

from collections.abc import Sequence
from functools import cache
from typing import Any

from .common import Refusal
from .spaces import leaves_of

MOST_FRAMES = 64


def is_image(space: Any) -> bool:  # noqa: ANN401
    """By Stable-Baselines3's test."""
    is_bytes = len(space.shape) == 3 and space.dtype == "uint8"
    return bool(is_bytes and (space.low == 0).all() and (space.high == 255).all())


def stack_axis(space: Any) -> int:  # noqa: ANN401
    """The last axis, or the first of an image whose channels come first."""
    return 0 if is_image(space) and space.shape[0] == min(space.shape) else -1


def stacked_names(space: object, names: Sequence[str], count: int) -> list[str]:
    """From one frame's names. `angle` is the newest, and `angle_lag_1` the one before."""
    import numpy as np

    stacked: list[str] = []
    lags = [f"_lag_{lag}" if lag else "" for lag in reversed(range(count))]
    for leaf in leaves_of(space):
        own = np.array(names[leaf.start : leaf.start + leaf.size], object).reshape(leaf.shape)
        stacked += np.concatenate([own + lag for lag in lags], stack_axis(leaf.space)).flat
    return stacked


@cache
def frame_stack() -> type[Any]:
    """The wrapper's class, which can be defined only once Gymnasium is imported."""
    import gymnasium as gym
    import numpy as np
    from gymnasium.spaces import Box, Dict

    class FrameStack(gym.Wrapper[Any, Any, Any, Any]):
        """Joins the last few observations, oldest first. Zeros stand before an episode's start."""

        def __init__(self, env: gym.Env[Any, Any], count: int) -> None:
            super().__init__(env)
            whole = env.observation_space
            boxes: Any = whole.spaces if isinstance(whole, Dict) else {None: whole}
            if not all(isinstance(box, Box) and box.shape for box in boxes.values()):
                raise Refusal(f"frame_stack needs a Box or a Dict of them, not {whole}")
            self.axes = {key: stack_axis(box) for key, box in boxes.items()}
            blank = {key: np.zeros(box.shape, box.dtype) for key, box in boxes.items()}
            self.frames = self.padding = (blank,) * count
            low, high = (
                self.joined([{key: getattr(box, end) for key, box in boxes.items()}] * count)
                for end in ("low", "high")
            )
            stacked = [(key, Box(low[key], high[key], dtype=boxes[key].dtype)) for key in boxes]
            self.observation_space = stacked[0][1] if None in boxes else Dict(stacked)

        def joined(self, frames: Sequence[dict[Any, Any]]) -> dict[Any, Any]:
            axes = self.axes.items()
            return {key: np.concatenate([one[key] for one in frames], axis) for key, axis in axes}

        def pushed(self, seen: Any) -> Any:  # noqa: ANN401
            parts = {None: seen} if None in self.axes else seen
            frame = {key: np.array(parts[key], like.dtype) for key, like in self.padding[0].items()}
            self.frames = (*self.frames[1:], frame)
            stacked = self.joined(self.frames)
            return stacked.get(None, stacked)

        def reset(self, **options: Any) -> Any:  # noqa: ANN401
            seen, info = self.env.reset(**options)
            self.frames = self.padding
            return self.pushed(seen), info

        def step(self, action: object) -> Any:  # noqa: ANN401
            seen, *rest = self.env.step(action)
            return self.pushed(seen), *rest

    return FrameStack
