"""What whyrl reads from a step beside its reward: success, the reward's parts, and other rewards.

Nothing else of `info` is sent, since it may hold times, which no replay would give again.
"""

from __future__ import annotations

import copy
import inspect
import math
import random
import re
from collections.abc import Callable
from itertools import combinations, count, islice
from typing import Any

from .common import Refusal, named, one_line
from .world import Step, World, episode

Info = dict[str, Any]

SUCCESS = "is_success"
TERM = re.compile(r"reward_.+|.+_reward")
# Such keys hold a whole reward, or a sum over steps.
WHOLE = re.compile(
    r"(^|_)(total|sum|mean|cumulative|episod\w+|true|hidden|proxy|original|raw)(_|$)"
)
SURVEYED_STEPS = 1000

# What a reward function can be given, and the usual names for it. The first three go by position.
PARAMETERS = {
    "obs": "obs|observation|state|s",
    "action": "action|act|a",
    "next_obs": "(next|new)_(obs|observation|state|s)|(obs|observation|state|s)_?(next|prime|2)",
    "prev_obs": "(prev|previous|last|old)_(obs|observation|state)",
    "reward": "((env|original)_)?(reward|rew)|r",
    "terminated": "terminated",
    "truncated": "truncated",
    "done": "done",
    "info": "info",
}


def number_in(value: Any) -> float | None:  # noqa: ANN401
    """A finite number or a boolean, also as the only entry of an array."""
    try:
        found = value if isinstance(value, float) or not hasattr(value, "item") else value.item()
        return float(found) if math.isfinite(found) else None
    except (TypeError, ValueError, RuntimeError, OverflowError):
        return None


def lacks(key: str, info: Info) -> Refusal:
    keys = ", ".join(map(str, list(info)[:20]))
    return Refusal(
        f"a step's info has no {key}; {f'its keys are {keys}' if keys else 'it is empty'}"
    )


def survey(world: World) -> list[Step]:
    """Some random episodes."""
    rng, steps = random.Random(0), list[Step]()
    for seed in count(1):
        played = episode(world, lambda _: world.space.sample(rng, world.allowed), seed)
        steps += islice(played, SURVEYED_STEPS)
        if len(steps) >= SURVEYED_STEPS / 10:
            break
    return steps


def roles_of(function: Callable[..., object]) -> tuple[list[str], list[tuple[str, str]]]:
    """What a function's parameters ask for: those that go by position, and those by name."""
    places, roles = list(PARAMETERS)[:3], dict[inspect.Parameter, str]()
    for i, parameter in enumerate(inspect.signature(function).parameters.values()):
        role = next((k for k, v in PARAMETERS.items() if re.fullmatch(v, parameter.name)), None)
        if parameter.kind is parameter.VAR_POSITIONAL:
            roles |= {parameter.replace(name=place): place for place in places[i:]}
        elif role or (
            parameter.default is parameter.empty and parameter.kind != parameter.VAR_KEYWORD
        ):
            role = role or (places[i] if i < len(places) else None)
            if not role or role in roles.values():
                usual = ", ".join(name for name in PARAMETERS if name != "prev_obs")
                raise Refusal(f"its parameter {parameter.name} must be one of {usual}, each once")
            roles[parameter] = role
    taken = set(roles.values())
    # As in a wrapper's `step`, the observation is then the one that the step returns.
    is_next = "prev_obs" in taken or not taken & {"action", "next_obs"}
    sources = {"prev_obs": "obs", "obs": "next_obs" if is_next else "obs"}
    wanted = [(p, sources.get(role, role)) for p, role in roles.items()]
    is_placed = any(p.kind in (p.POSITIONAL_ONLY, p.VAR_POSITIONAL) for p in roles)
    placed = [role for p, role in wanted if is_placed and p.kind != p.KEYWORD_ONLY]
    return placed, [(p.name, role) for p, role in wanted[len(placed) :]]


def caller(function: Callable[..., object]) -> Callable[[Info], object]:
    """Gives a function what its parameters ask for, by their names or else by their places."""
    placed, by_name = roles_of(function)
    # Copies, so that a function that writes to its arguments changes no episode.
    return lambda step: function(
        *(copy.copy(step[role]) for role in placed),
        **{name: copy.copy(step[role]) for name, role in by_name},
    )


class InfoReader:
    """Reads what is always wanted, and what whyrl has asked for by name."""

    def __init__(self, world: World) -> None:
        steps = survey(world)
        self.seen = {k: v for step in steps for k, v in step.info.items() if v is not None}
        self.has_success = number_in(self.seen.get(SUCCESS)) is not None
        self.asked: dict[str, Callable[[Info], object]] = {}
        self.is_term: dict[object, bool] = {}
        terms = [key for key in self.seen if self.names_term(key)]

        def amounts(key: str, among: list[Step]) -> list[float]:
            return [number_in(step.info.get(key)) or 0 for step in among]

        again = survey(world) if terms else []
        columns = {k: amounts(k, steps) for k in terms if amounts(k, steps) == amounts(k, again)}

        def add_up(keys: tuple[str, ...]) -> bool:
            return all(
                math.isclose(
                    sum(columns[key][t] for key in keys), step.reward, abs_tol=1e-5, rel_tol=1e-5
                )
                for t, step in enumerate(steps)
            )

        # A part may have two names, as in MuJoCo's Ant. Two keys may go, if the rest then add up.
        keys = sorted(columns, key=lambda key: not key.startswith("reward_"))
        subsets = (s for n in (0, 1, 2) if n < len(keys) for s in combinations(keys, len(keys) - n))
        kept = next(filter(add_up, subsets), keys)
        self.is_term |= {key: key in kept for key in terms}

    def names_term(self, key: object) -> bool:
        if key not in self.is_term:
            self.is_term[key] = bool(TERM.fullmatch(str(key))) and not WHOLE.search(str(key))
        return self.is_term[key]

    def ask(self, name: str) -> str | list[str]:
        """Reads `info:KEY`, `py:MODULE:NAME` or `info.KEY` in later steps. Gives its kind."""
        key = name[len("info:") :]
        if name.startswith("info."):
            return self.ask_feature(name, key)

        def from_info(step: Info) -> object:
            if key not in step["info"]:
                raise lacks(key, step["info"])
            return step["info"][key]

        try:
            score = from_info if name.startswith("info:") else caller(function_named(name))
        except Exception as error:
            raise Refusal(f"{name}: {one_line(error)}") from error

        def checked(step: Info) -> float:
            try:
                value = score(step)
            except Exception as error:
                raise Refusal(f"{name}: {one_line(error)}") from error
            if (found := number_in(value)) is None:
                raise Refusal(f"{name} gave {value!r:.60}, which is no finite number")
            return found

        self.asked[name] = checked
        return "number"

    def ask_feature(self, name: str, key: str) -> str | list[str]:
        import numpy as np

        if key not in self.seen:
            raise lacks(key, self.seen)
        kind = np.asarray(self.seen[key]).dtype.kind
        if kind != "U" and number_in(self.seen[key]) is None:
            raise Refusal(f"{name} is no number, boolean or text")

        def value_of(step: Info) -> object:
            value = step["info"].get(key)
            if value is None or kind not in "bU":
                return number_in(value)
            return str(value) if kind == "U" else str(bool(value)).lower()

        self.asked[name] = value_of
        return {"b": ["false", "true"], "U": [str(self.seen[key])]}.get(kind) or "number"

    def read(self, info: Info, step: Info) -> Info:
        """`step` holds a value for each of a reward function's parameters."""
        found = {name: value_of(step) for name, value_of in self.asked.items()}
        for key, value in info.items():
            if (key == SUCCESS or self.names_term(key)) and (x := number_in(value)) is not None:
                found[key if key == SUCCESS else f"term:{key}"] = x
        return found


def function_named(name: str) -> Callable[..., object]:
    function: object = named(name.removeprefix("py:"))
    if callable(function) and not inspect.isclass(function):
        return function
    raise Refusal("it must name a function, as in py:rewards:bonus for bonus in rewards.py")
