"""Gives the outcome of a move in any state, in the fastest way that a trial finds faithful."""

from __future__ import annotations

import random
from collections import OrderedDict
from collections.abc import Callable
from contextlib import suppress
from itertools import zip_longest
from typing import TYPE_CHECKING

from .common import FailedCheck, Refusal
from .forks import Forks, can_fork
from .moves import ACT, RESEED, START, Node, Outcome, Player
from .snapshots import Snapshots

if TYPE_CHECKING:
    from .world import Env

# Up to this many parallel episodes keep an environment each, and need no snapshots.
LIVE = 128
# One step in so many is spent on checking answers against a replay from the seed. An episode that
# goes straight on has fewer ways to go wrong. At first it is every second step, for short runs.
CHECK_BRANCHES, CHECK_STRAIGHT = 20, 100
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
        # The trial needs no spot checks.
        self.chance: Callable[[], float] = lambda: 1

    def outcomes(self, nodes: list[Node]) -> list[Outcome]:
        player, found = self.player, dict[Node, Outcome]()
        going = [(node, env) for node in nodes if (env := self.live.pop(node.parent, None))]
        actions = [player.sent(node.value) for node, _ in going]
        # A loop of its own: with our code between them, each step of Hopper cost 15 µs more.
        results = [env.step(action) for (_, env), action in zip(going, actions, strict=True)]
        for (node, env), result in zip(going, results, strict=True):
            found[node] = self.keep(env, node, player.read(env, node, result))
            self.check(node, found[node], CHECK_STRAIGHT)
        for node in nodes:
            if node not in found:
                found[node] = self.branch(node)
                self.check(node, found[node], CHECK_BRANCHES if node.parent else CHECK_STRAIGHT)
        return [found[node] for node in nodes]

    def branch(self, node: Node) -> Outcome:
        if self.copies and node.parent and (copied := self.copies.outcome(node.parent, node)):
            return copied
        if len(self.live) >= self.most_live:
            self.spare.append(self.live.popitem(last=False)[1])
        env = self.spare.pop() if self.spare else self.player.world.make()
        return self.keep(env, node, self.player.replay(env, node))

    def keep(self, env: Env, node: Node, outcome: Outcome) -> Outcome:
        if outcome.ended or node in self.live:
            self.spare.append(env)
        else:
            self.live[node] = env
        return outcome

    def check(self, node: Node, outcome: Outcome, every: int) -> None:
        """State may hide where random play never went, so some answers are replayed as well."""
        self.steps += 1
        # By chance: saving up for a replay would afford only the shortest paths of a mixed batch.
        odds = (node.depth + 1) * (every if self.steps > EAGER_STEPS else 1)
        if self.chance() * odds < 1 and self.player.replay(self.player.world.env, node) != outcome:
            raise FailedCheck(
                "a branch differs from a replay of the same seed and actions; "
                + (f"add ,branching=replay to --env, and {SEEDED}" if self.copies else SEEDED)
            )

    def is_faithful(self, truth: list[Episode]) -> bool:
        """Whether known episodes come out the same when interleaved, and in random order."""
        known = {node: outcome for steps in truth for node, outcome in steps.items()}
        for level in zip_longest(*truth):
            nodes = [node for node in level if node]
            if self.outcomes(nodes) != [known[node] for node in nodes]:
                return False
        rng, steps = random.Random(0), [(node.parent, node) for node in known if node.parent]
        # A snapshot has more ways to go wrong than a replay, and costs less to try.
        for parent, node in rng.choices(steps, k=60 if isinstance(self.copies, Snapshots) else 6):
            others = [self.player.world.space.sample(rng, known[parent].mask) for _ in range(3)]
            if self.outcomes([*(Node(parent, ACT, a) for a in others), node])[-1] != known[node]:
                return False
        if self.copies:
            self.copies.settle()
        self.spare += self.live.values()
        self.live.clear()
        self.steps, self.chance = 0, random.Random(0).random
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
