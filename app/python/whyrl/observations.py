"""Takes a raw observation to a model of Stable-Baselines3, as the wrappers of training did.

Each step is here twice: with the libraries' own code, for `predict`, and in tensors, for the graph.
The parity check holds the second to the first.
"""

from __future__ import annotations

import math
from collections.abc import Mapping
from typing import TYPE_CHECKING, Any

from .common import Refusal
from .frames import is_image, stack_axis
from .spaces import UNBOUNDED, Actions, Leaf, leaves_of, numbers
from .world import World

if TYPE_CHECKING:
    from torch import Tensor

    from .world import Env

# An observation's arrays or tensors, by their keys. A plain observation has the one key ().
Parts = dict[tuple[str | int, ...], Any]


def parts_of(world: World, states: Tensor) -> Parts:
    """Cuts a batch of whyrl's flat observations into their leaves, each in its own shape."""
    if not world.leaves[0].keys:
        return {(): states}
    return {
        leaf.keys: states[:, leaf.start : leaf.start + leaf.size].reshape(-1, *leaf.shape)
        for leaf in world.leaves
    }


def assembled(space: Any, parts: Parts, keys: tuple[str | int, ...] = ()) -> Any:  # noqa: ANN401
    """Parts as the dicts and tuples that a space describes."""
    if keys in parts:
        return parts[keys]
    if isinstance(space, Mapping) or isinstance(space.spaces, Mapping):
        return {key: assembled(space[key], parts, (*keys, key)) for key in space}
    return tuple(assembled(part, parts, (*keys, i)) for i, part in enumerate(space))


def counts_of(leaf: Leaf) -> list[int]:
    """How many values each number of a Discrete or MultiDiscrete leaf has. Others have none."""
    is_indices = hasattr(leaf.space, "start")
    return Actions(leaf.space).counts if is_indices else []


class Observations:
    """An environment, and the way from its observations to those that a model was trained on."""

    def __init__(self, model: Any, env: str | Env, scaler: Any = None) -> None:  # noqa: ANN401
        from gymnasium.spaces import Box, flatten_space

        self.world = world = World(env)
        world.count_actions_from_zero()
        self.trained, self.scaler, raw = (
            model.observation_space,
            scaler,
            world.env.observation_space,
        )
        self.leaves = leaves_of(self.trained)
        # Stable-Baselines3 takes no Tuple and no nested Dict, so they are trained on flattened.
        is_vector = isinstance(self.trained, Box) and len(self.trained.shape) == 1
        self.flattens = is_vector and raw.shape != self.trained.shape and world.frames == 1
        self.given = {
            x.keys: x.space for x in leaves_of(flatten_space(raw) if self.flattens else raw)
        }
        self.transposed = {
            leaf.keys
            for leaf in self.leaves
            if (box := self.given.get(leaf.keys)) and is_image(box) and box.shape != leaf.shape
        }
        running = scaler.obs_rms if scaler else {}
        is_keyed = isinstance(running, dict)
        self.running: Parts = {(k,): running[k] for k in running} if is_keyed else {(): running}
        self.check_spaces(model.action_space)
        self.normalised_first = self.check_statistics()

    def fits(self, leaf: Leaf) -> bool:
        import numpy as np
        from gymnasium.spaces import Box

        given, trained = self.given.get(leaf.keys), leaf.space
        if not (isinstance(given, Box) and isinstance(trained, Box)):
            return bool(given == trained)
        if trained.shape != (
            given.shape[2:] + given.shape[:2] if leaf.keys in self.transposed else given.shape
        ):
            return False
        # Versions of Gymnasium write "no bound" as infinity or as the largest float.
        ends = np.clip(
            [[box.low.flat, box.high.flat] for box in (given, trained)], -UNBOUNDED, UNBOUNDED
        )
        # VecFrameStack states its bounds in another order than its numbers.
        ends = np.sort(ends) if self.world.frames > 1 else ends
        return (is_image(given) and leaf.keys in self.running) or np.allclose(*ends)

    def check_spaces(self, actions: object) -> None:
        import numpy as np

        env, ours, theirs = self.world.env, self.world.space, Actions(actions)
        advice = "register it with the wrappers and arguments of training"
        same_heads = (ours.kind, ours.counts, ours.size) == (
            theirs.kind,
            theirs.counts,
            theirs.size,
        )
        if not (same_heads and np.allclose(ours.low + ours.high, theirs.low + theirs.high)):
            raise Refusal(
                f"the model was trained on the actions {actions}, but the environment has "
                f"{env.action_space}; {advice}"
            )
        if len(self.given) == len(self.leaves) and all(map(self.fits, self.leaves)):
            return
        frames = sum(leaf.size for leaf in self.leaves) / math.prod(self.world.shape)
        if frames > 1 and frames.is_integer() and self.world.frames == 1:
            advice = f"for VecFrameStack, add ,frame_stack={frames:.0f} to --env, or else {advice}"
        raise Refusal(
            f"the model was trained on {self.trained}, but the environment has "
            f"{env.observation_space}; {advice}"
        )

    def check_statistics(self) -> bool:
        """Whether they are of single frames, as when VecNormalize was inside VecFrameStack."""
        shapes = {leaf.keys: leaf.space.shape for leaf in self.leaves}
        if all(shapes.get(keys) == rms.mean.shape for keys, rms in self.running.items()):
            return False
        if self.world.frames > 1:
            frame = leaves_of(vars(self.world.env)["env"].observation_space)
            shapes = {leaf.keys: leaf.shape for leaf in frame if leaf.keys not in self.transposed}
            if all(shapes.get(keys) == rms.mean.shape for keys, rms in self.running.items()):
                return True
        raise Refusal("the VecNormalize statistics are of another environment")

    def for_library(self, observation: object) -> Any:  # noqa: ANN401
        """One observation, as `predict` takes it."""
        import numpy as np
        from gymnasium.spaces import flatten

        raw = self.world.env.observation_space
        observation = flatten(raw, observation) if self.flattens else observation
        parts = {leaf.keys: np.asarray(leaf.within(observation)) for leaf in self.leaves}
        for leaf in self.leaves:
            indices = (
                zip(numbers(parts[leaf.keys]), counts_of(leaf), strict=False)
                if counts_of(leaf)
                else ()
            )
            if any(index not in range(count) for index, count in indices):
                raise Refusal(
                    f"Stable-Baselines3 ignores the start of {leaf.space}, and so cannot take the "
                    f"observation {parts[leaf.keys]}; train under a wrapper that counts from 0"
                )
        if self.normalised_first:
            parts = self.normalised_frames(parts)
        parts |= {keys: parts[keys].transpose(2, 0, 1) for keys in self.transposed}
        return assembled(self.trained, parts if self.normalised_first else self.normalised(parts))

    def normalised(self, parts: Parts) -> Parts:
        """By VecNormalize itself."""
        if not self.scaler:
            return parts
        whole = self.scaler.normalize_obs(assembled(self.trained, parts))
        return {leaf.keys: leaf.within(whole) for leaf in self.leaves}

    def normalised_frames(self, parts: Parts) -> Parts:
        """Each frame apart. Padding came after normalising, so leading zeros stay zeros."""
        import numpy as np

        count, axes = self.world.frames, {keys: stack_axis(self.given[keys]) for keys in parts}
        pieces = {keys: np.split(part, count, axes[keys]) for keys, part in parts.items()}
        frames = [{keys: pieces[keys][i] for keys in parts} for i in range(count)]
        is_real = [any(part.any() for part in frame.values()) for frame in frames]
        if not is_real[-1]:
            raise Refusal(
                "an observation of all zeros cannot be told from VecFrameStack's padding, which "
                "was not normalised; train with VecNormalize outside VecFrameStack"
            )
        first = is_real.index(True)
        frames[first:] = map(self.normalised, frames[first:])
        return {keys: np.concatenate([one[keys] for one in frames], axes[keys]) for keys in parts}

    def for_graph(self, states: Tensor) -> Any:  # noqa: ANN401
        """The same for a batch. The library itself scales images and codes indices."""
        parts = parts_of(self.world, states)
        if self.flattens:
            parts = {(): flattened(self.world.leaves, parts)}
        if self.normalised_first:
            parts = self.standardised_frames(parts)
        parts |= {keys: parts[keys].permute(0, 3, 1, 2) for keys in self.transposed}
        # A Discrete index has an axis in whyrl, and none in the library.
        parts |= {leaf.keys: parts[leaf.keys][:, 0] for leaf in self.leaves if not leaf.space.shape}
        return assembled(self.trained, parts if self.normalised_first else self.standardised(parts))

    def standardised(self, parts: Parts) -> Parts:
        """VecNormalize's formula."""
        import torch

        found = dict(parts)
        for keys, rms in self.running.items():
            mean, deviation = (
                torch.tensor(values, dtype=torch.float32, device=parts[keys].device)
                for values in (rms.mean, (rms.var + self.scaler.epsilon) ** 0.5)
            )
            limit = self.scaler.clip_obs
            found[keys] = ((parts[keys] - mean) / deviation).clamp(-limit, limit)
        return found

    def standardised_frames(self, parts: Parts) -> Parts:
        """As `normalised_frames`, with no branch on a value."""
        import torch

        count = self.world.frames
        axes = {keys: -1 if stack_axis(self.given[keys]) else 1 for keys in parts}
        frames: list[Parts] = []
        total: Any = 0
        for i in range(count):
            sizes = {keys: self.given[keys].shape[min(axes[keys], 0)] // count for keys in parts}
            frame = {k: part.narrow(axes[k], i * sizes[k], sizes[k]) for k, part in parts.items()}
            total = total + sum(part.abs().flatten(1).sum(1) for part in frame.values())
            is_real = total.sign() if i < count - 1 else torch.ones_like(total)
            found = self.standardised(frame).items()
            frames.append({k: x * is_real.reshape(-1, *[1] * (x.dim() - 1)) for k, x in found})
        return {keys: torch.cat([one[keys] for one in frames], axes[keys]) for keys in parts}


def flattened(leaves: list[Leaf], parts: Parts) -> Tensor:
    """Gymnasium's `flatten` for a batch: the leaves side by side, with each index one-hot."""
    import torch

    columns = []
    for leaf in leaves:
        part, counts = parts[leaf.keys].flatten(1), counts_of(leaf)
        if not counts:
            columns.append(part)
        for i, count in enumerate(counts):
            values = numbers(leaf.space.start)[i] + torch.arange(count, device=part.device)
            columns.append((part[:, i : i + 1] == values.float()).float())
    return torch.cat(columns, 1)
