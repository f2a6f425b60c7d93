"""Branches by saving and restoring an environment's attributes, and MuJoCo's state among them."""

from __future__ import annotations

import copy
import sys
import tracemalloc
from collections import OrderedDict
from typing import Any

from .moves import Node, Outcome, Player
from .world import layers_of

# Snapshots share these types and attributes. If one is mutated, the trial finds it out.
PLAIN = {int, float, bool, str, bytes, type(None)}
FIXED = {"spec", "_cached_spec", "_saved_kwargs", "_ezpickle_kwargs", "metadata", "mujoco_renderer"}
FIXED |= {"action_space", "observation_space", "observation_structure"}
TABLES = {"P", "desc", "initial_state_distrib", "init_qpos", "init_qvel"}
# On the way to a branch, a snapshot is kept of one step in so many.
STRIDE = 8
SNAPSHOT_BYTES = 200_000_000
# MuJoCo leaves these as they were before its last integration, so no state gives them back.
# Ant and Humanoid read them at the start of the next step.
DERIVED = "xpos xquat xmat xipos geom_xpos site_xpos site_xmat subtree_com cvel sensordata".split()

Attributes = list[dict[str, Any]]


class Physics:
    """The state of a MuJoCo simulation, with its solver's warm start."""

    def __init__(self, model: Any, data: Any) -> None:  # noqa: ANN401
        import numpy as np

        self.mujoco, self.model, self.data = sys.modules["mujoco"], model, data
        self.parts = int(self.mujoco.mjtState.mjSTATE_INTEGRATION)
        self.blank = np.empty(self.mujoco.mj_stateSize(model, self.parts))
        self.derived = [view for name in DERIVED if (view := getattr(data, name)).size]

    @property
    def state(self) -> list[Any]:
        state = self.blank.copy()
        self.mujoco.mj_getState(self.model, self.data, state, self.parts)
        return [state, *(view.copy() for view in self.derived)]

    @state.setter
    def state(self, saved: list[Any]) -> None:
        self.mujoco.mj_setState(self.model, self.data, saved[0], self.parts)
        for view, values in zip(self.derived, saved[1:], strict=True):
            view[...] = values


class Snapshots:
    """Every snapshot is taken from one environment, and restored into it."""

    def __init__(self, player: Player) -> None:
        import numpy as np

        self.player, self.env = player, player.world.make()
        self.layers = layers_of(self.env)
        self.at: Node | None = None
        self.saved: OrderedDict[Node, tuple[Attributes, Attributes, list[Any]]] = OrderedDict()
        self.most = 50_000
        self.generator = np.random.Generator
        self.plain = PLAIN | {np.bool_, np.float32, np.float64, np.int32, np.int64}
        self.fixed = FIXED | (TABLES if player.world.classic else set())
        by_type = {type(value).__name__: value for value in vars(self.layers[-1]).values()}
        native = [by_type[name] for name in ("MjModel", "MjData") if name in by_type]
        self.physics = [Physics(*native)] if len(native) == 2 else []
        self.shared = {id(thing): thing for thing in (*self.layers, *native * len(self.physics))}
        # What a snapshot adds to a step, in steps.
        self.cost = 0.25 if self.physics else 3

    def copied(self, parts: Attributes, holders: list[Any]) -> Attributes:
        if not any(parts):
            return parts
        # One memo for all, so that attributes which were one object stay one.
        memo = self.shared | {id(thing): thing for thing, _, _ in holders}
        return [{k: copy.deepcopy(v, memo) for k, v in part.items()} for part in parts]

    def save(self, node: Node) -> None:
        """Copies attributes. `deepcopy(env)` is ten times slower, and resets some environments."""
        if node in self.saved:
            return self.saved.move_to_end(node)
        whole = [vars(layer).copy() for layer in self.layers]
        parts: Attributes = [{} for _ in whole]
        # What is restored in place: the attribute, the holder of its `state`, and that state.
        holders: list[Any] = [(physics, physics, physics.state) for physics in self.physics]
        plain = self.plain
        for part, attributes in zip(parts, whole, strict=True):
            for key, value in attributes.items():
                if type(value) in plain or key in self.fixed or id(value) in self.shared:
                    continue
                if type(value) is self.generator:
                    holders.append((value, value.bit_generator, value.bit_generator.state))
                elif type(value) is not tuple or not plain.issuperset(map(type, value)):
                    part[key] = value
        self.saved[node] = whole, self.copied(parts, holders), holders
        if len(self.saved) > self.most:
            self.saved.popitem(last=False)

    def restore(self, node: Node) -> None:
        whole, parts, holders = self.saved[node]
        for layer, a, b in zip(self.layers, whole, self.copied(parts, holders), strict=True):
            layer.__dict__ = a | b
        for _, holder, state in holders:
            holder.state = state

    def outcome(self, parent: Node, node: Node) -> Outcome | None:
        """None if the branch is better off replayed into an environment of its own."""
        run, parent.run = parent.run + 1, 0
        if run >= max(STRIDE, node.depth / self.cost):
            return None
        if parent is not self.at:
            nearest, moves = parent.since(self.saved)
            if not nearest:
                # An episode may be left only once, as when a second policy plays the same start.
                self.player.move(self.env, moves[0])
                self.save(moves[0])
                self.at = moves[0]
                return None
            self.restore(nearest)
            for move in moves:
                self.player.move(self.env, move)
                if move.depth % STRIDE == 0:
                    self.save(move)
        self.save(parent)
        self.at, node.run = node, run
        return self.player.outcome(self.env, node)

    def settle(self) -> None:
        """After the trial: finds how many snapshots fit."""
        self.saved.clear()
        if self.at:
            tracemalloc.start()
            self.save(self.at)
            self.most = max(2, SNAPSHOT_BYTES // tracemalloc.get_traced_memory()[0])
            tracemalloc.stop()

    def close(self) -> None:
        self.env.close()
