"""Serves an environment to whyrl, which may branch an episode at any step. See protocol.ts."""

from __future__ import annotations

import gc
import json
import os
import struct
from collections.abc import Iterator
from typing import Any

from .branching import choose_simulator, is_stochastic, random_episodes
from .common import FailedCheck, encoded, one_line
from .expressions import expressions_for
from .forks import Forks
from .info import InfoReader
from .moves import ACT, START, Node, Player
from .render import Camera
from .snapshots import Snapshots
from .world import MOST_COLUMNS, World

# A message is a mark, two lengths, so many bytes of rows, and so many of JSON.
MESSAGE_MARK, MESSAGE_HEAD = b"\nwhyrl\0\n", struct.Struct("<8sII")
# Each move makes a state. The last so many have a number, by which later moves start from them.
NUMBERED = 1 << 18


class Line:
    def __init__(self) -> None:
        # Redirect stdin and stdout, so that the environment's own I/O cannot corrupt the protocol.
        self.requests, self.replies = open(os.dup(0), "rb"), open(os.dup(1), "wb")
        os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
        os.dup2(2, 1)

    def __iter__(self) -> Iterator[tuple[Any, bytes]]:
        while head := self.requests.read(MESSAGE_HEAD.size):
            _, row_bytes, text_bytes = MESSAGE_HEAD.unpack(head)
            rows = self.requests.read(row_bytes)
            yield json.loads(self.requests.read(text_bytes)) if text_bytes else None, rows

    def say(self, answer: object, rows: bytes = b"") -> None:
        text = b"" if answer is None else encoded(answer).encode()
        self.replies.write(MESSAGE_HEAD.pack(MESSAGE_MARK, len(rows), len(text)) + rows + text)
        self.replies.flush()


class Server:
    def __init__(self, source: str) -> None:
        self.world = World(source)
        self.horizon = self.world.needs_horizon()
        self.reader = InfoReader(self.world)
        self.player = Player(self.world, self.reader)
        self.try_out()
        self.nodes: list[Node | None] = [None] * NUMBERED
        self.count = 0
        self.moves_in = struct.Struct(f"<IB?2x{self.world.space.width}d").iter_unpack
        # The libraries' objects are here to stay, and collections need not visit them again.
        gc.freeze()
        gc.set_threshold(20_000)

    def try_out(self) -> None:
        truth = random_episodes(self.player)
        met_mask = any(outcome.mask for steps in truth for outcome in steps.values())
        self.is_masked = met_mask or self.world.expects_mask
        self.is_stochastic = any(is_stochastic(self.player, steps) for steps in truth)
        self.simulator = choose_simulator(self.player, truth)

    def description(self) -> dict[str, object]:
        world, space = self.world, self.world.space
        is_lake = world.classic == "FrozenLakeEnv" and world.same_view
        ways: dict[type, str] = {Snapshots: "copy", Forks: "fork"}
        return {
            "actions": world.actions,
            "kind": space.kind,
            "low": space.low,
            "high": space.high,
            "counts": space.counts,
            "masked": self.is_masked,
            "horizon": self.horizon,
            "shape": world.shape,
            "names": world.columns if len(world.columns) <= MOST_COLUMNS else None,
            "parts": [
                dict(
                    name=leaf.name if leaf.size > 1 else world.columns[leaf.start], shape=leaf.shape
                )
                for leaf in world.leaves
                if leaf.keys
            ],
            "branching": ways.get(type(self.simulator.copies), "replay"),
            "lucky": self.is_stochastic,
            "hasSuccess": self.reader.has_success,
            "renders": "rgb_array" in world.env.metadata.get("render_modes", ()),
            "classic": world.classic,
            "states": world.states,
            "map": [b"".join(row).decode() for row in world.inner.desc] if is_lake else None,
        }

    def read(self, name: str) -> object:
        kind = self.reader.ask(name)
        self.simulator.close()
        # What is read may hang on state that the first trial could not see.
        try:
            self.try_out()
        except FailedCheck:
            raise FailedCheck(f"{name} varies for the same seed and actions") from None
        return kind

    def answer(self, asked: str | list[str]) -> object:
        if isinstance(asked, str):
            return {"kind": self.read(asked)}
        return expressions_for(self.world, self.reader, self.is_masked, asked)

    def outcomes(self, moves: bytes) -> tuple[object, bytes]:
        """Of each move that is wanted: its info and mask, and its row."""
        nodes, wanted = self.nodes, []
        is_list = self.world.space.kind != "discrete"
        for move in self.moves_in(moves):
            parent, kind, is_wanted = move[:3]
            value = move[3:] if is_list and kind == ACT else int(move[3])
            node = nodes[self.count] = Node(None if kind == START else nodes[parent], kind, value)
            self.count = (self.count + 1) % NUMBERED
            if is_wanted:
                wanted.append(node)
        rows, _, infos, masks = zip(*self.simulator.outcomes(wanted), strict=True)
        return [infos, masks] if any(infos) or any(masks) else None, b"".join(rows)


def serve(source: str) -> None:
    """The first request says whether this process plays steps, or renders frames."""
    line = Line()
    # whyrl starts a Python for each of its threads, and only a lone thread can be forked.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    try:
        if next(iter(line))[0] == "frames":
            camera = Camera(source)
            line.say(None)
            for state, _ in line:
                line.say(camera.frame(**state))
            return camera.player.world.env.close()
        server = Server(source)
        line.say(server.description())
        for asked, rows in line:
            if rows:
                line.say(*server.outcomes(rows))
            else:
                line.say(server.answer(asked))
        server.simulator.close()
        server.world.env.close()
    except Exception as error:
        line.say({"error": one_line(error), "failedCheck": isinstance(error, FailedCheck)})
