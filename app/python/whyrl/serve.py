"""Serves an environment to whyrl, which may branch an episode at any step.

A state is named by its path: a seed, a space, and a character for each move since the reset. A move
is an action, a cell to put the agent on, or a new seed for the environment's random generators.
"""

from __future__ import annotations

import copy
import json
import os
import random
import time
import tracemalloc
from collections import OrderedDict
from collections.abc import Iterator
from contextlib import suppress
from itertools import count
from typing import TYPE_CHECKING, Any

from .common import FailedCheck, Refusal, encoded, one_line
from .info import Info, InfoReader
from .spaces import Action, Mask
from .world import MOST_COLUMNS, World, layers_of, reset, scalar

if TYPE_CHECKING:
    from .world import Env


Route = tuple[Any, ...]
PLACE, RESEED = 0x10000, 0x20000
# Snapshots share these types and attributes. If one is mutated, `is_faithful` finds it out.
PLAIN = {int, float, bool, str, bytes, type(None)}
FIXED = {"spec", "_cached_spec", "_saved_kwargs", "action_space", "observation_space"}
TABLES = {"P", "desc", "initial_state_distrib"}
# Up to this many parallel episodes keep an environment each, and need no snapshots.
LIVE = 128
# A step from a snapshot costs about so many plain ones. So a branch that has gone on for that share
# of its path, and for STRIDE steps, is replayed into an environment of its own.
COPY_COST = 3
# On the way to a branch, a snapshot is kept of one step in so many.
STRIDE = 8
COPY_BYTES = 200_000_000
# One step in this many is spent on checking answers against a replay from the seed. For the
# first EAGER_STEPS it is every second step, so that short runs are checked too.
CHECK_EVERY = 20
EAGER_STEPS = 5000
# The rough cost of a request. If a branch is cheaper, whyrl prefetches steps.
TRIP_SECONDS = 3e-4

# Where an environment keeps its last observation for a reward function, so that snapshots hold it.
LAST_SEEN = "_whyrl_observation"

Outcome = tuple[list[float], float, bool, bool, Info, Mask | None]
Copy = tuple[list[dict[str, Any]], list[dict[str, Any]], list[tuple[Any, Any]]]


class Simulator:
    """Gives the outcome of any path's last move, from a snapshot or by replay."""

    def __init__(self, world: World, reader: InfoReader, copies: bool, live: int) -> None:
        from numpy import bool_, float32, float64, int32, int64
        from numpy.random import Generator, RandomState

        self.world, self.most_live, self.most_copies = world, live, 50_000
        self.reader = reader
        self.generator, self.others = Generator, (RandomState, random.Random)
        self.live: OrderedDict[Route, Env] = OrderedDict()
        self.spare: list[Env] = []
        self.copies: OrderedDict[Route, Copy] = OrderedDict()
        # For the end of each branch, the steps that it has taken from snapshots since it forked.
        self.runs: dict[Route, int] = {}
        self.plain = PLAIN | {bool_, float32, float64, int32, int64}
        self.fixed = FIXED | (TABLES if world.classic else set())
        # Every snapshot is taken from this environment, and restored into it.
        self.scratch = world.make() if copies else None
        self.layers = layers_of(self.scratch) if self.scratch else []
        self.at: Route = ()
        self.steps = 0
        self.sampler = random.Random(0)
        self.quick = False

    def remember(self, env: Env, seen: object) -> None:
        if self.reader.asked:
            vars(env)[LAST_SEEN] = copy.copy(seen)

    def act(self, env: Env, action: Action) -> Outcome:
        seen, reward, terminated, truncated, info = env.step(self.world.space.sent(action))
        reward, terminated, truncated = scalar(reward), bool(terminated), bool(truncated)
        step: Info = {}
        if self.reader.asked:
            step |= dict(obs=vars(env)[LAST_SEEN], next_obs=seen, reward=reward)
            sent = self.world.space.sent(action)
            step |= dict(action=int(sent) if isinstance(action, int) else sent)
            step |= dict(terminated=terminated, truncated=truncated, done=terminated or truncated)
            step |= dict(info=info or {})
            self.remember(env, seen)
        mask = None if terminated else self.world.mask(env, info)
        read = self.reader.read(info or {}, step)
        return self.world.numbers(seen), reward, terminated, truncated, read, mask

    def move(self, env: Env, mark: str | Action) -> Outcome | None:
        if not isinstance(mark, str):
            return self.act(env, mark)
        code = ord(mark)
        if code < RESEED:
            vars(env.unwrapped)["s"] = code - PLACE
            self.remember(env, code - PLACE)
            return None
        for i, value in enumerate(v for layer in layers_of(env) for v in vars(layer).values()):
            if isinstance(value, self.generator):
                value.bit_generator.state = type(value.bit_generator)([code, i]).state
            elif isinstance(value, self.others):
                value.seed(code + (i << 21))
        return None

    def replay(self, env: Env, path: Route) -> Outcome | None:
        seed, *moves = path
        seen, info = reset(env, seed)
        self.remember(env, seen)
        mask = self.world.mask(env, info)
        outcome: Outcome | None = self.world.numbers(seen), 0.0, False, False, {}, mask
        for mark in moves:
            outcome = self.move(env, mark)
        return outcome

    def copied(self, parts: list[dict[str, Any]], rngs: list[Any]) -> list[dict[str, Any]]:
        if not any(parts):
            return parts
        kept = {id(thing): thing for thing in (*self.layers, *(rng for rng, _ in rngs))}
        return [{k: copy.deepcopy(v, kept) for k, v in part.items()} for part in parts]

    def save(self, path: Route) -> None:
        """Copies attributes. `deepcopy(env)` is ten times slower, and resets some environments."""
        if path in self.copies:
            return
        whole = [vars(layer).copy() for layer in self.layers]
        parts: list[dict[str, Any]] = [{} for _ in whole]
        rngs = []
        for part, attributes, inner in zip(parts, whole, [*self.layers[1:], None], strict=True):
            for key, value in attributes.items():
                kind = type(value)
                if kind in self.plain or key in self.fixed or value is inner:
                    continue
                if kind is self.generator:
                    rngs.append((value, value.bit_generator.state))
                elif kind is not tuple or not self.plain.issuperset(map(type, value)):
                    part[key] = value
        self.copies[path] = whole, self.copied(parts, rngs), rngs
        if len(self.copies) > self.most_copies:
            self.copies.popitem(last=False)

    def branch(self, env: Env, path: Route) -> None:
        """Brings the scratch environment to the end of a path, from the nearest copy on the way."""
        end = len(path)
        if path != self.at:
            while end > 1 and path[:end] not in self.copies:
                end -= 1
            if path[:end] in self.copies:
                whole, parts, rngs = self.copies[path[:end]]
                for layer, a, b in zip(self.layers, whole, self.copied(parts, rngs), strict=True):
                    layer.__dict__ = a | b
                for generator, state in rngs:
                    generator.bit_generator.state = state
            else:
                self.replay(env, path[:end])
        for i in range(end, len(path)):
            if i % STRIDE == 0:
                self.save(path[:i])
            self.move(env, path[i])
        self.save(path)

    def outcome(self, path: Route) -> Outcome | None:
        env = self.live.pop(path[:-1], None)
        run = self.runs.pop(path[:-1], 0) + 1
        if env:
            outcome = self.move(env, path[-1])
        elif self.scratch and len(path) > 1 and run < max(STRIDE, len(path) / COPY_COST):
            if len(self.runs) > self.most_copies:
                self.runs.clear()
            self.runs[path] = run
            self.branch(self.scratch, path[:-1])
            self.at = path
            return self.move(self.scratch, path[-1])
        else:
            if len(self.live) >= self.most_live:
                self.spare.append(self.live.popitem(last=False)[1])
            env = self.spare.pop() if self.spare else self.world.make()
            outcome = self.replay(env, path)
        if path in self.live or (outcome and (outcome[2] or outcome[3])):
            self.spare.append(env)
        else:
            self.live[path] = env
        return outcome

    def checked(self, path: Route) -> Outcome | None:
        """State may hide where random play never went, so some answers are replayed as well."""
        outcome = self.outcome(path)
        self.steps += 1
        # By chance: saving up for a replay would afford only the shortest paths of a mixed batch.
        odds = len(path) * (1 if self.steps <= EAGER_STEPS else CHECK_EVERY)
        if self.sampler.random() * odds < 1 and self.replay(self.world.env, path) != outcome:
            raise FailedCheck(
                "a branch differs from a replay of the same seed and actions; "
                + (f"add ,branching=replay to --env, and {SEEDED}" if self.scratch else SEEDED)
            )
        return outcome

    def answers(self, paths: list[Route]) -> Iterator[Outcome | None]:
        """Prefetching may ask for steps after an episode's end. Those get None."""
        ended = set()
        for path in paths:
            outcome = None if path[:-1] in ended else self.checked(path)
            if not outcome or outcome[2] or outcome[3]:
                ended.add(path)
            yield outcome

    def is_faithful(self, truth: list[dict[Route, Outcome | None]]) -> bool:
        """Whether known episodes come out the same when interleaved, and in random order."""
        known = {path: outcome for steps in truth for path, outcome in steps.items()}
        if any(self.outcome(path) != known[path] for path in sorted(known, key=len)):
            return False
        paths = [path for path in known if len(path) > 1]
        for path in random.Random(0).choices(paths, k=100):
            before = known[path[:-1]]
            self.outcome((*path[:-1], self.world.space.sample(self.sampler, before and before[5])))
            if self.outcome(path) != known[path]:
                return False
        if self.scratch:
            began = time.process_time()
            for _ in range(20):
                encoded(self.outcome(path))
            self.quick = (time.process_time() - began) / 20 < TRIP_SECONDS
            self.copies.clear()
            tracemalloc.start()
            self.save(self.at)
            self.most_copies = max(1, COPY_BYTES // tracemalloc.get_traced_memory()[0])
            tracemalloc.stop()
        return True

    def close(self) -> None:
        for env in (self.scratch, *self.spare, *self.live.values()):
            if env:
                env.close()


SEEDED = (
    "all randomness must come from self.np_random, which super().reset(seed=seed) seeds, "
    "and reset must clear all that an episode changed"
)


def choose_simulator(world: World, reader: InfoReader) -> tuple[Simulator, bool]:
    """The fastest way to branch that is correct, and whether the transitions are stochastic."""
    if world.branching not in (None, "replay"):
        raise Refusal("branching can only be set to replay")
    plain, rng = Simulator(world, reader, False, 1), random.Random(0)
    truth: list[dict[Route, Outcome | None]] = []
    for seed in count():
        env = world.make()
        path: Route = (seed,)
        steps = {path: plain.replay(env, path)}
        while len(steps) <= 200 and not any((steps[path] or ())[2:4]):
            last = steps[path]
            path += (world.space.sample(rng, last and last[5]),)
            steps[path] = plain.move(env, path[-1])
        env.close()
        encoded(list(steps.values()))
        truth.append(steps)
        if seed >= 2 and sum(map(len, truth)) >= 400:
            break

    def depends_on_seed(steps: dict[Route, Outcome | None]) -> bool:
        start, *paths = steps
        plain.replay(world.env, (*start, chr(RESEED)))
        return any(plain.move(world.env, path[-1]) != steps[path] for path in paths)

    # The last resort, a single instance, also works when state is in a class or a global.
    for copies, live in [(True, LIVE), (False, LIVE), (False, 1)][bool(world.branching) :]:
        stochastic = any(map(depends_on_seed, truth))
        simulator = Simulator(world, reader, copies, live)
        # Copying may fail in any way. What the environment itself raises, a replay raises again.
        with suppress(*([Exception] if copies else [])):
            if simulator.is_faithful(truth):
                return simulator, stochastic
    raise FailedCheck(f"the same seed and actions gave another episode; {SEEDED}")


def serve(source: str) -> None:
    """Describes the environment, and then answers each line: paths, or a name to read as well."""
    # Redirect stdin and stdout, so that the environment's own I/O cannot corrupt the protocol.
    requests, replies = open(os.dup(0), encoding="utf8"), open(os.dup(1), "w", encoding="utf8")
    os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
    os.dup2(2, 1)

    def say(answer: object) -> None:
        replies.write(f"\nwhyrl {encoded(answer)}\n")
        replies.flush()

    try:
        world = World(source)
        horizon = world.needs_horizon()
        reader = InfoReader(world)
        simulator, stochastic = choose_simulator(world, reader)
        is_lake = world.classic == "FrozenLakeEnv" and world.same_view
        about = dict(actions=world.actions, horizon=horizon, shape=world.shape, lucky=stochastic)
        about |= dict(classic=world.classic, states=world.states, quick=simulator.quick)
        about |= dict(names=world.columns if len(world.columns) <= MOST_COLUMNS else None)
        about |= dict(map=[b"".join(row).decode() for row in world.inner.desc] if is_lake else None)
        about |= dict(hasSuccess=reader.has_success, kind=world.space.kind)
        about |= dict(low=world.space.low, high=world.space.high, counts=world.space.counts)
        first = simulator.replay(world.env, (0,))
        about |= dict(
            masked=bool(first and first[5]) or "action_mask" in reader.seen and world.heeds_mask
        )
        about |= dict(parts=[dict(name=x.name, shape=x.shape) for x in world.leaves if x.keys])
        say(about | {"branching": "copy" if simulator.scratch else "replay"})
        paths: list[Route] = []
        for request in map(json.loads, requests):
            if isinstance(request, str):
                kind = reader.ask(request)
                simulator.close()
                # What is read may hang on state that the first trial could not see.
                try:
                    simulator, _ = choose_simulator(world, reader)
                except FailedCheck:
                    raise FailedCheck(f"{request} varies for the same seed and actions") from None
                say({"kind": kind})
                continue
            # [i, move] goes on from path i, counting through the last request and then this one.
            earlier = len(paths)
            for first_path, *moves in request:
                tail = tuple(tuple(move) if isinstance(move, list) else move for move in moves)
                paths.append(
                    (*paths[-1 - first_path], *tail) if first_path < 0 else (first_path, *tail)
                )
            paths = paths[earlier:]
            say(list(simulator.answers(paths)))
        simulator.close()
        world.env.close()
    except Exception as error:
        say({"error": one_line(error), "failedCheck": isinstance(error, FailedCheck)})
