"""Writes a policy's episodes as a log or an episode file."""

from __future__ import annotations

import csv
import io
import json
import re
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any

from .common import File, Refusal, check_writable, imported, write
from .models import Agent
from .spaces import Action
from .world import World, episode

if TYPE_CHECKING:
    from stable_baselines3.common.base_class import BaseAlgorithm
    from stable_baselines3.common.vec_env import VecNormalize

    from .world import Env, Policy


def record_episodes(
    policy: File | BaseAlgorithm | Policy,
    env: str | Env,
    *,
    log: File | None = None,
    episodes: File | None = None,
    count: int = 100,
    seed: int = 0,
    deterministic: bool = True,
    features: Callable[[Any], dict[str, Any]] | None = None,
    vec_normalize: File | VecNormalize | None = None,
    force: bool = False,
) -> None:
    """Plays an agent, or a function from an observation to an action. Indices count from 0."""
    paths = [Path(path) for path in (log, episodes) if path]
    if not paths or len({path.resolve() for path in paths}) < len(paths):
        raise Refusal("name a file for --log, another for --episodes, or both")
    if log and Path(log).suffix not in (".csv", ".jsonl"):
        raise Refusal(f"{log} must end in .csv or .jsonl")
    if count < 1 or not 0 <= seed < 2**31:
        raise Refusal("the count must be at least 1, and the seed from 0 to 2147483647")
    check_writable(paths, force)
    if callable(policy):
        if vec_normalize not in (None, "none") or not deterministic:
            raise Refusal("--vec-normalize and --sample apply to an agent, not to a function")
        world, choose = World(env), policy
    else:
        agent = Agent(policy, env, vec_normalize)
        world, choose = agent.world, lambda seen: agent.act(seen, deterministic)
        if not deterministic:
            imported("stable_baselines3.common.utils").set_random_seed(seed)
    if world.source:
        world.needs_horizon()

    rows, starts = [], []
    for i in range(count):
        actions = []
        for step in episode(world, choose, seed + i):
            actions.append(step.action)
            if log:
                seen = (features or world.features)(step.state)
                after = action_columns(world, step.action) | {"reward": step.reward}
                after |= dict(terminated=step.terminated, truncated=step.truncated)
                rows.append({"episode": i, **seen, **after})
                if len(rows[-1]) < 1 + len(seen) + len(after):
                    raise Refusal(f"no feature may be called episode, {', '.join(after)}")
        start = {"seed": seed + i} | ({"firstAction": 0} if world.renumbered else {})
        starts.append({"start": start, "actions": actions})
    files = {Path(episodes): json_lines(starts)} if episodes else {}
    if log:
        files[Path(log)] = csv_lines(rows) if Path(log).suffix == ".csv" else json_lines(rows)
    write(files)


def action_columns(world: World, action: Action) -> dict[str, Any]:
    """A discrete action's name, or a column for each dimension or head."""
    if isinstance(action, int):
        return {"action": world.actions[action]}
    names = [f"action.{name.removeprefix('action_')}" for name in world.actions]
    return dict(zip(names if len(names) > 1 else ["action"], action, strict=True))


def json_lines(rows: Sequence[dict[str, Any]]) -> bytes:
    return "".join(json.dumps(row, default=lambda x: x.tolist()) + "\n" for row in rows).encode()


def csv_lines(rows: Sequence[dict[str, Any]]) -> bytes:
    names = list(dict.fromkeys(name for row in rows for name in row))
    for word in {*names, *(x for row in rows for x in row.values() if isinstance(x, str))}:
        if re.match(r"\s*[-+=@]", word) and not re.fullmatch(r"[-+][\d.]+", word):
            raise Refusal(f'a spreadsheet would run "{word}" as a formula; write a .jsonl log')
    text = io.StringIO()
    writer = csv.DictWriter(text, names, lineterminator="\n")
    writer.writeheader()
    for row in rows:
        writer.writerow({k: json.dumps(x) if type(x) is bool else x for k, x in row.items()})
    return text.getvalue().encode()
