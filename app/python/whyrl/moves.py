"""States as a tree of moves, and what each move does to an environment."""

from __future__ import annotations

import copy
import random
import struct
from collections.abc import Container, Iterable
from typing import TYPE_CHECKING, Any, NamedTuple

from .common import Refusal
from .info import Info, InfoReader
from .spaces import Mask
from .world import World, layers_of, reset, scalar

if TYPE_CHECKING:
    from .world import Env

# The kinds of move, as in protocol.ts: a reset with a seed, an action, a cell to put the agent on,
# and a new seed for the environment's random generators.
START, ACT, PLACE, RESEED = range(4)
# Where an environment keeps its last observation for a reward function, so that snapshots hold it.
LAST_SEEN = "_whyrl_observation"
REWARD_AND_ENDING = struct.Struct("<d??6x").pack


class Node:
    """A state, as the move that led to it from its parent. A start has no parent."""

    __slots__ = ("parent", "kind", "value", "depth", "run")

    def __init__(self, parent: Node | None, kind: int, value: Any) -> None:  # noqa: ANN401
        self.parent, self.kind, self.value = parent, kind, value
        self.depth: int = parent.depth + 1 if parent else 0
        # At the tip of a branch: the steps that it has taken from snapshots.
        self.run = 0

    def since(self, known: Container[Node | None] = ()) -> tuple[Node | None, list[Node]]:
        """The nearest known state on the way here, if there is one, and the moves after it."""
        node: Node | None = self
        moves = []
        while node and node not in known:
            moves.append(node)
            node = node.parent
        return node, moves[::-1]


class Outcome(NamedTuple):
    # The reward, the two flags and the observation, as they go on the wire.
    row: bytes
    ended: bool
    info: Info
    mask: Mask | None


class Player:
    """Makes moves in any instance of a world's environment."""

    def __init__(self, world: World, reader: InfoReader | None = None) -> None:
        import numpy as np

        self.world, self.reader, self.sent = world, reader, world.space.sent
        self.asked = reader.asked if reader else {}
        self.array, self.float64 = np.asarray, np.dtype("<f8")
        self.is_nested, self.size = bool(world.leaves[0].keys), len(world.columns)

    def move(self, env: Env, node: Node) -> object:
        """Makes a move at no more cost than the environment's own. Gives the raw observation."""
        if node.kind == ACT:
            seen = env.step(self.sent(node.value))[0]
        elif node.kind == START:
            seen = reset(env, node.value)[0]
        elif node.kind == PLACE:
            seen = vars(env.unwrapped)["s"] = node.value
        else:
            reseed(env, node.value)
            return None
        if self.asked:
            vars(env)[LAST_SEEN] = copy.deepcopy(seen)
        return seen

    def outcome(self, env: Env, node: Node) -> Outcome:
        """Resets or acts, and reads all that whyrl wants of it."""
        if node.kind != START:
            return self.read(env, node, env.step(self.sent(node.value)))
        seen, info = reset(env, node.value)
        return self.read(env, node, (seen, 0.0, False, False, info))

    def read(self, env: Env, node: Node, result: tuple[Any, ...]) -> Outcome:
        seen, reward, terminated, truncated, info = result
        reward = reward if isinstance(reward, float) else scalar(reward)
        read = {}
        if (info or self.asked) and self.reader and node.kind == ACT:
            read = self.reader.read(info or {}, self.asked and self.arguments(env, node, result))
        if self.asked:
            vars(env)[LAST_SEEN] = copy.deepcopy(seen)
        may_mask = not terminated and (info or self.world.has_mask_method)
        mask = self.world.mask(env, info) if may_mask else None
        flat = self.array(self.world.numbers(seen) if self.is_nested else seen)
        if flat.size != self.size:
            raise Refusal(f"an observation has {flat.size} numbers, but its space has {self.size}")
        row = REWARD_AND_ENDING(reward, terminated, truncated) + flat.astype(self.float64).tobytes()
        return Outcome(row, bool(terminated or truncated), read, mask)

    def arguments(self, env: Env, node: Node, result: tuple[Any, ...]) -> Info:
        """All that a reward function may ask for."""
        seen, reward, terminated, truncated, info = result
        action = self.sent(node.value)
        return {
            "obs": vars(env)[LAST_SEEN],
            "action": int(action) if isinstance(node.value, int) else action,
            "next_obs": seen,
            "reward": scalar(reward),
            "terminated": bool(terminated),
            "truncated": bool(truncated),
            "done": bool(terminated or truncated),
            "info": info or {},
        }

    def play(self, env: Env, moves: Iterable[Node]) -> Outcome:
        """The outcome of the last of some moves."""
        *earlier, last = moves
        for node in earlier:
            self.move(env, node)
        return self.outcome(env, last)

    def replay(self, env: Env, node: Node) -> Outcome:
        return self.play(env, node.since()[1])


def reseed(env: Env, seed: int) -> None:
    """Reseeds each random generator that the environment or a wrapper holds as an attribute."""
    from numpy.random import Generator, RandomState

    for i, value in enumerate(v for layer in layers_of(env) for v in vars(layer).values()):
        if isinstance(value, Generator):
            value.bit_generator.state = type(value.bit_generator)([seed, i]).state
        elif isinstance(value, RandomState | random.Random):
            value.seed(seed + (i << 21))
