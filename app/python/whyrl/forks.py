"""Branches by forking the process, where native code holds the state, as in Box2D.

A few environments wait a little before the place where an episode is being left, and follow that
place forward. A fork has a copy of each, and uses up one for each branch. So the episode is
replayed once for each waiting environment, however many branches there are.
"""

from __future__ import annotations

import os
import signal
from contextlib import suppress
from typing import TYPE_CHECKING

from .common import Refusal, one_line
from .moves import Node, Outcome, Player

if TYPE_CHECKING:
    from .world import Env

# A branch that is nearer than this to its seed is replayed.
LEAST_DEPTH = 40
# The environments wait so far behind, since a branch may start from another branch.
LAG = 8
# A fork costs as much as 200 steps of LunarLander. So each has more environments than the last.
MORE_WAITING, MOST_WAITING = 2, 24
# Earlier forks stay for a while, since their branches may go on.
MOST_FORKS = 4


def can_fork() -> bool:
    """Only on Linux, and with no other thread, which might hold a lock that the fork needs."""
    return os.path.isdir("/proc/self/task") and len(os.listdir("/proc/self/task")) == 1


class Fork:
    """A copy of this process, which makes moves in its own copies of some environments."""

    def __init__(self, player: Player, envs: list[Env], at: Node) -> None:
        from multiprocessing import Pipe

        self.at, self.unused = at, len(envs)
        # The environment that stands at the end of each branch.
        self.tips: dict[Node, int] = {}
        self.line, other_end = Pipe()
        self.pid = os.fork()
        if self.pid:
            other_end.close()
            return
        try:
            self.line.close()
            while True:
                index, moves = other_end.recv()
                other_end.send(player.play(envs[index], (Node(None, *move) for move in moves)))
        except Exception as error:
            other_end.send(one_line(error))
        finally:
            os._exit(0)

    def play(self, index: int, moves: list[Node]) -> Outcome:
        answer: Outcome | str = "the environment crashed in a branch"
        with suppress(EOFError, OSError):
            self.line.send((index, [(node.kind, node.value) for node in moves]))
            answer = self.line.recv()
        if isinstance(answer, str):
            raise Refusal(answer)
        self.tips[moves[-1]] = index
        return answer

    def close(self) -> None:
        self.line.close()
        os.kill(self.pid, signal.SIGKILL)
        os.waitpid(self.pid, 0)


class Forks:
    def __init__(self, player: Player) -> None:
        self.player, self.least_depth = player, 0
        self.envs: list[Env] = []
        # Where the next fork's environments should wait, and where each one that is in use does.
        self.anchor: Node | None = None
        self.places: list[Node | None] = []
        self.forks: list[Fork] = []

    def outcome(self, parent: Node, node: Node) -> Outcome | None:
        """None if the branch is better off replayed into an environment of its own."""
        for fork in self.forks:
            if parent in fork.tips:
                return fork.play(fork.tips.pop(parent), [node])
        if node.depth < self.least_depth or not can_fork():
            return None
        anchor, moves = parent.since({self.anchor})
        self.anchor = moves[-LAG] if len(moves) >= LAG else anchor or moves[0]
        if not anchor:
            # This may be a lone branch, which would gain nothing.
            self.places = []
            return None
        if not (self.places and self.forks[-1].unused):
            self.fork_at(self.anchor)
        fork = self.forks[-1]
        fork.unused -= 1
        return fork.play(fork.unused, node.since({fork.at})[1])

    def fork_at(self, anchor: Node) -> None:
        places = (self.places + [None] * MORE_WAITING)[:MOST_WAITING]
        self.envs += (self.player.world.make() for _ in places[len(self.envs) :])
        for env, place in zip(self.envs, places, strict=False):
            for move in anchor.since({place})[1]:
                self.player.move(env, move)
        self.places = [anchor for _ in places]
        if len(self.forks) == MOST_FORKS:
            self.forks.pop(0).close()
        self.forks.append(Fork(self.player, self.envs[: len(places)], anchor))

    def settle(self) -> None:
        """After the trial, which forks at any depth."""
        self.least_depth, self.places = LEAST_DEPTH, []
        while self.forks:
            self.forks.pop().close()

    def close(self) -> None:
        self.settle()
        for env in self.envs:
            env.close()
