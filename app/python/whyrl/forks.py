"""Branches by forking the process, where native code holds the state, as in Box2D.

One replay then serves many branches: an environment waits a little before the place where an
episode is being left, and follows that place forward. Each branch is played in a fork's copy of it.
"""

from __future__ import annotations

import os
import signal
from collections import OrderedDict
from contextlib import suppress
from typing import TYPE_CHECKING

from .common import Refusal, one_line
from .moves import Node, Outcome, Player

if TYPE_CHECKING:
    from .world import Env

# A fork costs about as much as a replay of so many steps of LunarLander.
FORK_STEPS = 80
# The waiting environment stays so far behind, since a branch may start from another branch.
LAG = 8
MOST_FORKS = 64


def can_fork() -> bool:
    """Only on Linux, and with no other thread, which might hold a lock that the fork needs."""
    return os.path.isdir("/proc/self/task") and len(os.listdir("/proc/self/task")) == 1


class Fork:
    """A copy of this process, which makes moves in its own copy of an environment."""

    def __init__(self, player: Player, env: Env) -> None:
        from multiprocessing import Pipe

        self.line, other_end = Pipe()
        self.pid = os.fork()
        if self.pid:
            other_end.close()
            return
        try:
            self.line.close()
            while True:
                other_end.send(player.play(env, (Node(None, *move) for move in other_end.recv())))
        except Exception as error:
            other_end.send(one_line(error))
        finally:
            os._exit(0)

    def play(self, moves: list[Node]) -> Outcome:
        answer: Outcome | str = "the environment crashed in a branch"
        with suppress(EOFError, OSError):
            self.line.send([(node.kind, node.value) for node in moves])
            answer = self.line.recv()
        if isinstance(answer, str):
            raise Refusal(answer)
        return answer

    def close(self) -> None:
        self.line.close()
        os.kill(self.pid, signal.SIGKILL)
        os.waitpid(self.pid, 0)


class Forks:
    def __init__(self, player: Player) -> None:
        self.player, self.env = player, player.world.make()
        # Where the environment is, and where it should wait for the next branch.
        self.at: Node | None = None
        self.anchor: Node | None = None
        self.tips: OrderedDict[Node, Fork] = OrderedDict()
        self.least_depth = 0

    def outcome(self, parent: Node, node: Node) -> Outcome | None:
        """None if the branch is better off replayed into an environment of its own."""
        fork, moves = self.tips.pop(parent, None), [node]
        if not fork:
            if node.depth < self.least_depth or not can_fork():
                return None
            anchor, moves = parent.since({self.anchor})
            self.anchor = moves[:-LAG].pop() if len(moves) > LAG else anchor or moves[0]
            # A lone branch would gain nothing.
            if not anchor:
                return None
            for move in self.anchor.since({self.at})[1]:
                self.player.move(self.env, move)
            self.at = self.anchor
            fork, moves = Fork(self.player, self.env), node.since({self.at})[1]
        if node in self.tips:
            self.tips.pop(node).close()
        self.tips[node] = fork
        if len(self.tips) > MOST_FORKS:
            self.tips.popitem(last=False)[1].close()
        return fork.play(moves)

    def settle(self) -> None:
        """After the trial, which forks at any depth."""
        self.least_depth = FORK_STEPS
        while self.tips:
            self.tips.popitem()[1].close()

    def close(self) -> None:
        self.settle()
        self.env.close()
