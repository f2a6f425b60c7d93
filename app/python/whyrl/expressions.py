"""What whyrl reads from a step, as Python source, for exported patches, rules and guardrails.

Each expression is over the variables of a wrapper's `step`. See app/export/python.ts.
"""

from __future__ import annotations

from collections.abc import Sequence
from itertools import product

from .info import InfoReader, function_named, roles_of
from .spaces import Actions, numbers
from .world import World

# Copies, as in `caller`.
ARGUMENTS = {
    "obs": "self.last_obs",
    "next_obs": "deepcopy(obs)",
    "reward": "float(reward)",
    "terminated": "bool(terminated)",
    "truncated": "bool(truncated)",
    "done": "bool(terminated or truncated)",
    "info": "dict(info)",
}


def source_of(key: str | int) -> str:
    if isinstance(key, int):
        return str(key)
    return f'"{key}"' if key.isidentifier() else repr(str(key))


def entry(name: str, keys: Sequence[str | int]) -> str:
    return name + "".join(f"[{source_of(key)}]" for key in keys)


def entries(name: str, shape: Sequence[int]) -> list[str]:
    """Each number of an array, in the order of `numbers`."""
    return [entry(name, index) for index in product(*map(range, shape))]


def observed(world: World) -> dict[str, str]:
    """The features of an observation. For a Discrete one, they are those of `World.table`."""
    if not world.states:
        cells = (x for y in world.leaves for x in entries(entry("obs", y.keys), y.space.shape))
        return {name: f"float({x})" for name, x in zip(world.columns, cells, strict=True)}
    rows = list(world.states.values())
    if len(rows[0]) == 1:
        return dict.fromkeys(rows[0], 'f"s{int(obs)}"')

    def digit(name: str) -> str:
        """A classic environment's index has a digit for each feature."""
        column = [row[name] for row in rows]
        values = list(dict.fromkeys(column))
        stride = column.index(values[1]) if values[1:] else len(rows)
        place = "int(obs)" + f" // {stride}" * (stride > 1)
        place += f" % {len(values)}" * (stride * len(values) < len(rows))
        is_named = isinstance(values[0], str)
        return f"[{', '.join(map(source_of, values))}][{place}]" if is_named else place

    return {name: digit(name) for name in rows[0]}


def state_key(world: World, is_masked: bool) -> str:
    """What stays equal in a step that is `unchanged`."""
    parts = [entry("obs", leaf.keys) for leaf in world.leaves]
    key = " + ".join(f"np.ravel({part}).tolist()" for part in parts)
    if not is_masked:
        return key
    mask = 'info.get("action_mask", [0])'
    if world.has_mask_method:
        is_method = callable(world.env.get_wrapper_attr("action_masks"))
        mask = 'self.get_wrapper_attr("action_masks")' + "()" * is_method
    return f"{key} + np.hstack({mask}).tolist()"


def sent(space: Actions) -> str:
    """As `Actions.sent`: whyrl's `action`, an index or a list, in the form that `step` takes."""
    if space.kind == "discrete":
        return "action" + f" + {space.start}" * bool(space.start)
    source = f'np.array({"np.round(action)" if space.rounds else "action"}, "{space.dtype}")'
    source += f".reshape({space.shape})" * (len(space.shape) != 1)
    is_shifted = bool(space.counts and space.start.any())
    return source + f' + np.array({space.start.tolist()}, "{space.dtype}")' * is_shifted


def call_of(world: World, name: str) -> str:
    """A call of the function `py:MODULE:NAME`, which the wrapper imports as `base_reward`."""
    action = "int(action)" if world.space.kind == "discrete" else "deepcopy(action)"
    given, (placed, by_name) = ARGUMENTS | {"action": action}, roles_of(function_named(name))
    arguments = [given[role] for role in placed] + [f"{k}={given[role]}" for k, role in by_name]
    return f"base_reward({', '.join(arguments)})"


def expressions_for(
    world: World, reader: InfoReader, is_masked: bool, names: list[str]
) -> dict[str, object] | None:
    """Each of `names` is a feature, `term:KEY` or a reward. Stacked frames are whyrl's own."""
    if world.frames > 1:
        return None
    own, space = observed(world), world.space

    def expression(name: str) -> str:
        if name in own:
            return own[name]
        if name.startswith("py:"):
            return f"number({call_of(world, name)})"
        kind, key = name[:5], name[5:]
        if kind == "info:":
            return f"number({entry('info', [key])})"
        value = f"info.get({source_of(key)})"
        if kind == "term:":
            return f"number({value}, missing=0)" if reader.names_term(key) else "0"
        return f"number({value})" if reader.ask_feature(name, key) == "number" else value

    actions = entries("action", space.shape)
    starts = numbers(space.start) * (1 if len(numbers(space.start)) > 1 else len(actions))
    return {
        "named": [expression(name) for name in names],
        "actions": [
            f"float({x})" if space.kind == "box" else x + f" - {start}" * (start != 0)
            for x, start in zip(actions, starts, strict=True)
        ],
        "sent": sent(space),
        "key": state_key(world, is_masked),
    }
