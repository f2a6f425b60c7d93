"""Gymnasium's spaces as whyrl sees them: flat observations, and actions that count from 0."""

from __future__ import annotations

import math
import random
from collections.abc import Iterator
from itertools import accumulate
from typing import TYPE_CHECKING, Any, NamedTuple

from .common import Refusal

if TYPE_CHECKING:
    from numpy.typing import NDArray

    Array = NDArray[Any]

# An index, or a number for each dimension of a box or each head.
Action = int | tuple[float, ...]
# For each discrete action, or each option of each head in turn: whether it can be taken.
Mask = tuple[bool, ...]
# Some environments write "no bound" as the largest float32.
UNBOUNDED = 1e30


class Leaf(NamedTuple):
    """One array of an observation, and its place among the observation's numbers."""

    keys: tuple[str | int, ...]
    name: str
    space: Any
    shape: tuple[int, ...]
    start: int
    size: int

    def within(self, observation: Any) -> Any:  # noqa: ANN401
        for key in self.keys:
            observation = observation[key]
        return observation


def leaves_of(whole: object) -> list[Leaf]:
    """Depth first, in Gymnasium's order. A Discrete leaf is its index, in shape (1,)."""
    from gymnasium import spaces

    def walk(space: object, keys: tuple[str | int, ...]) -> Iterator[tuple[Any, Any]]:
        if isinstance(space, spaces.Dict | spaces.Tuple):
            for key in space.spaces if isinstance(space, spaces.Dict) else range(len(space)):
                yield from walk(space[key], (*keys, key))  # type: ignore[index]
        elif isinstance(space, spaces.Space) and space.shape is not None:
            yield keys, space
        else:
            raise Refusal(
                f"{type(space).__name__} observations are not supported, since their size varies; "
                "leave them out with a gymnasium.ObservationWrapper"
            )

    leaves, start, stem = [], 0, () if isinstance(whole, spaces.Dict) else ("obs",)
    for keys, space in walk(whole, ()):
        shape = tuple(map(int, space.shape)) or (1,)
        name = "_".join(map(str, (*stem, *keys)))
        leaves.append(Leaf(keys, name, space, shape, start, math.prod(shape)))
        start += leaves[-1].size
    if not start:
        raise Refusal("its observations hold no numbers")
    return leaves


def shape_of(space: object) -> tuple[int, ...]:
    """The shape of a raw observation. A Dict or a Tuple is one flat vector."""
    last = leaves_of(space)[-1]
    return (last.start + last.size,) if last.keys else last.shape


def numbers(array: object) -> list[float]:
    """A new flat list, which an environment that reuses its buffer cannot change."""
    import numpy as np

    given = np.asarray(array)
    found: list[float] = (given + 0 if given.dtype == bool else given).ravel().tolist()
    return found


class Actions:
    """A Discrete, Box, MultiDiscrete or MultiBinary space of actions."""

    def __init__(self, space: Any) -> None:  # noqa: ANN401
        import numpy as np
        from gymnasium import spaces

        self.low: list[float] = []
        self.high: list[float] = []
        self.counts: list[int] = []
        self.start: Any = getattr(space, "start", np.int8(0))
        if isinstance(space, spaces.Box):
            self.kind, self.low, self.high = "box", numbers(space.low), numbers(space.high)
            if not all(abs(bound) < UNBOUNDED for bound in self.low + self.high):
                raise Refusal(
                    f"its actions are unbounded ({space}); give its action_space finite bounds, "
                    "and leave out any ClipAction wrapper, since whyrl keeps within them"
                )
        elif isinstance(space, spaces.Discrete):
            self.kind, self.counts = "discrete", [int(space.n)]
        elif isinstance(space, spaces.MultiDiscrete | spaces.MultiBinary):
            counts = np.broadcast_to(getattr(space, "nvec", 2), space.shape)
            self.kind, self.counts = "multi-discrete", counts.ravel().tolist()
        else:
            raise Refusal(
                f"{type(space).__name__} actions are not supported; use a gymnasium.ActionWrapper "
                "whose space is Discrete, Box or MultiDiscrete"
            )
        self.array, self.shape, self.dtype = np.array, space.shape, space.dtype
        self.rounds = self.kind == "box" and self.dtype.kind != "f"
        # The length of an encoded action or a mask, and of an action itself.
        self.size, self.width = len(self.low) or sum(self.counts), len(self.low or self.counts)

    def sent(self, action: Action) -> Any:  # noqa: ANN401
        """An action as `step` takes it: a NumPy integer, or the space's dtype and shape."""
        if isinstance(action, int):
            return self.start + action
        found = self.array([round(x) for x in action] if self.rounds else action, self.dtype)
        found = found if len(self.shape) == 1 else found.reshape(self.shape)
        return found + self.start if self.counts else found

    def read(self, output: object) -> Action:
        """What a policy gave, as an action. As in Stable-Baselines3, a box clips it."""
        given = numbers(output)
        if len(given) == self.width and all(isinstance(x, int | float) for x in given):
            if self.low and all(map(math.isfinite, given)):
                return tuple(map(min, map(max, given, self.low), self.high))
            if self.counts and all(x in range(n) for x, n in zip(given, self.counts, strict=True)):
                return int(given[0]) if self.kind == "discrete" else tuple(map(int, given))
        wanted = {
            "discrete": f"an index below {self.size}",
            "box": f"finite numbers in shape {self.shape}",
            "multi-discrete": f"indices below {self.counts}",
        }
        raise Refusal(f"the policy gave {output}, not {wanted[self.kind]}")

    def options(self, mask: Mask | None) -> list[list[int]]:
        """What each head may choose."""
        heads = zip(self.counts, accumulate(self.counts, initial=0), strict=False)
        found = [[i for i in range(n) if not mask or mask[first + i]] for n, first in heads]
        if not all(found):
            raise Refusal("an action mask allows no action, in a state where the episode goes on")
        return found

    def allows(self, action: Action, mask: Mask | None) -> bool:
        chosen = (action,) if isinstance(action, int) else action
        return not mask or all(
            x in head for x, head in zip(chosen, self.options(mask), strict=True)
        )

    def sample(self, rng: random.Random, mask: Mask | None = None) -> Action:
        if self.low:
            return tuple(map(rng.uniform, self.low, self.high))
        chosen = tuple(map(rng.choice, self.options(mask)))
        return chosen[0] if self.kind == "discrete" else chosen

    def mask(self, given: Any) -> Mask:  # noqa: ANN401
        """From one flat array, as sb3-contrib has it, or one for each head, as Gymnasium does."""
        is_nested = isinstance(given, tuple | list) and given and hasattr(given[0], "__len__")
        flat = [x for head in given for x in numbers(head)] if is_nested else numbers(given)
        if len(flat) != self.size:
            raise Refusal(f"an action mask has {len(flat)} entries, not {self.size}")
        return tuple(map(bool, flat))
