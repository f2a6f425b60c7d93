"""Gives the outcome of a move in any state, in the fastest way that a trial finds faithful."""

from __future__ import annotations

import random
from collections import OrderedDict
from contextlib import suppress
from typing import TYPE_CHECKING

from .common import FailedCheck, Refusal
from .forks import Forks, can_fork
from .moves import ACT, RESEED, START, Node, Outcome, Player
from .snapshots import Snapshots

if TYPE_CHECKING:
    from .world import Env

# Up to this many parallel episodes keep an environment each, and need no snapshots.
LIVE = 128
# One step in this many is spent on checking answers against a replay from the seed. For the
# first EAGER_STEPS it is every second step, so that short runs are checked too.
CHECK_EVERY = 32
EAGER_STEPS = 2000
SEEDED = (
    "all randomness must come from self.np_random, which super().reset(seed=seed) seeds, "
    "and reset must clear all that an episode changed"
)

Episode = dict[Node, Outcome]


class Simulator:
    """An episode that goes straight on keeps its environment. A branch is copied, or replayed."""

    def __init__(self, player: Player, copies: Snapshots | Forks | None, most_live: int) -> None:
        self.player, self.copies, self.most_live = player, copies, most_live
        self.live: OrderedDict[Node | None, Env] = OrderedDict()
        self.spare: list[Env] = []
        self.steps = 0
        self.chance = random.Random(0).random

    def outcome(self, node: Node) -> Outcome:
        if env := self.live.pop(node.parent, None):
            outcome = self.player.outcome(env, node)
        elif self.copies and node.parent and (copied := self.copies.outcome(node.parent, node)):
            return copied
        else:
            if len(self.live) >= self.most_live:
                self.spare.append(self.live.popitem(last=False)[1])
            env = self.spare.pop() if self.spare else self.player.world.make()
            outcome = self.player.replay(env, node)
        if outcome.ended or node in self.live:
            self.spare.append(env)
        else:
            self.live[node] = env
        return outcome

    def checked(self, node: Node) -> Outcome:
        """State may hide where random play never went, so some answers are replayed as well."""
        outcome = self.outcome(node)
        self.steps += 1
        # By chance: saving up for a replay would afford only the shortest paths of a mixed batch.
        odds = (node.depth + 1) * (1 if self.steps <= EAGER_STEPS else CHECK_EVERY)
        if self.chance() * odds < 1 and self.player.replay(self.player.world.env, node) != outcome:
            raise FailedCheck(
                "a branch differs from a replay of the same seed and actions; "
                + (f"add ,branching=replay to --env, and {SEEDED}" if self.copies else SEEDED)
            )
        return outcome

    def is_faithful(self, truth: list[Episode]) -> bool:
        """Whether known episodes come out the same when interleaved, and in random order."""
        known = {node: outcome for steps in truth for node, outcome in steps.items()}
        if any(self.outcome(node) != known[node] for node in sorted(known, key=lambda n: n.depth)):
            return False
        rng, steps = random.Random(0), [(node.parent, node) for node in known if node.parent]
        # A snapshot has more ways to go wrong than a replay, and costs less to try.
        for parent, node in rng.choices(steps, k=100 if isinstance(self.copies, Snapshots) else 8):
            for _ in range(2):
                other = self.player.world.space.sample(rng, known[parent].mask)
                self.outcome(Node(parent, ACT, other))
            if self.outcome(node) != known[node]:
                return False
        if self.copies:
            self.copies.settle()
        self.spare += self.live.values()
        self.live.clear()
        return True

    def close(self) -> None:
        for part in (self.copies, *self.spare, *self.live.values()):
            if part:
                part.close()


def random_episodes(player: Player) -> list[Episode]:
    """About 400 steps, played straight through, each episode in a new environment."""
    rng, episodes = random.Random(0), list[Episode]()
    while len(episodes) < 3 or sum(map(len, episodes)) < 400:
        env, node = player.world.make(), Node(None, START, len(episodes))
        steps = {node: player.outcome(env, node)}
        while len(steps) <= 200 and not steps[node].ended:
            node = Node(node, ACT, player.world.space.sample(rng, steps[node].mask))
            steps[node] = player.outcome(env, node)
        env.close()
        episodes.append(steps)
    return episodes


def is_stochastic(player: Player, steps: Episode) -> bool:
    """Whether the same actions lead elsewhere once the generators have new seeds."""
    env, (start, *moves) = player.world.env, steps
    player.move(env, start)
    player.move(env, Node(start, RESEED, 0x20000))
    return any(player.outcome(env, node) != steps[node] for node in moves)


def choose_simulator(player: Player, truth: list[Episode]) -> Simulator:
    if player.world.branching not in (None, "replay"):
        raise Refusal("branching can only be set to replay")
    kinds: list[type[Snapshots | Forks]] = [Snapshots, Forks] if can_fork() else [Snapshots]
    for kind in [] if player.world.branching else kinds:
        simulator = Simulator(player, kind(player), LIVE)
        # Copying may fail in any way. What the environment itself raises, a replay raises again.
        with suppress(Exception):
            if simulator.is_faithful(truth):
                return simulator
        with suppress(Exception):
            simulator.close()
    # The last resort, a single instance, also works when state is in a class or a global.
    for most_live in (LIVE, 1):
        if (simulator := Simulator(player, None, most_live)).is_faithful(truth):
            return simulator
    raise FailedCheck(f"the same seed and actions gave another episode; {SEEDED}")
