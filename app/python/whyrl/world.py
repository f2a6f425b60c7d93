"""Makes a Gymnasium environment from its id, names its parts, and plays episodes in it."""

from __future__ import annotations

import ast
import inspect
import math
import random
import re
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from itertools import islice
from typing import TYPE_CHECKING, Any, NamedTuple

from .common import FailedCheck, Refusal, imported, one_line

if TYPE_CHECKING:
    from gymnasium import Env as GymEnv
    from numpy.typing import NDArray

    Env = GymEnv[Any, Any]
    Array = NDArray[Any]
    Policy = Callable[[Any], Any]


# By class: the names of the actions, and of the observation's numbers.
CLASSIC = {
    "CartPoleEnv": ("push left,push right", "position,velocity,angle,spin"),
    "AcrobotEnv": ("clockwise,rest,anticlockwise", "cos_1,sin_1,cos_2,sin_2,spin_1,spin_2"),
    "MountainCarEnv": ("push left,coast,push right", "position,velocity"),
    "LunarLander": (
        "coast,left engine,main engine,right engine",
        "x,y,x_velocity,y_velocity,angle,spin,left_leg,right_leg",
    ),
    "FrozenLakeEnv": ("left,down,right,up", ""),
    "CliffWalkingEnv": ("up,right,down,left", ""),
    "TaxiEnv": ("south,north,east,west,pick up,drop off", ""),
    "BlackjackEnv": ("stick,hit", "sum,dealer,usable_ace"),
}
# These are registered with no time limit. They get Taxi's.
UNLIMITED, USUAL_HORIZON = ("CliffWalkingEnv", "BlackjackEnv"), 200
MOST_STATES = 100_000
MOST_COLUMNS = 256


def literal(text: str) -> object:
    """A value as Python writes it, or else the text itself. `false` must not be true."""
    with suppress(ValueError, SyntaxError):
        word = {"true": "True", "false": "False", "none": "None", "null": "None"}.get(text.lower())
        return ast.literal_eval(word or text)
    return text


class World:
    """An environment with discrete actions, and what its parts are called."""

    def __init__(self, given: str | Env) -> None:
        import gymnasium as gym
        import numpy as np

        self.source = f"gym:{given.removeprefix('gym:')}" if isinstance(given, str) else None
        self.id, *pairs = re.split(r",\s*(?=\w+=)", (self.source or "").removeprefix("gym:"))
        texts = dict(pair.split("=", 1) for pair in pairs)
        if len(texts) < len(pairs):
            raise Refusal("a keyword argument of the environment is given twice")
        self.branching, stated = texts.pop("branching", None), texts.pop("first_action", None)
        if stated not in (None, "0"):
            raise Refusal("first_action can only be set to 0")
        named = {key: texts.pop(key, "") for key in ("action_names", "observation_names")}
        self.keywords: dict[str, Any] = {key: literal(text) for key, text in texts.items()}
        self.env = env = self.make() if isinstance(given, str) else given
        if not isinstance(env, gym.Env):
            raise Refusal("env must be a Gymnasium id or one environment, not a vector of them")
        self.inner: Any = env.unwrapped
        start, self.choices = discrete(env.action_space)
        # Gymnasium's spaces and Stable-Baselines3 both give actions as NumPy integers.
        self.first_action = np.int64(0 if stated else start)
        self.renumbered = self.first_action != start
        self.check_statistics()
        self.shape = shape_of(env.observation_space)
        self.horizon = env.spec and env.spec.max_episode_steps
        for key, parameter in inspect.signature(type(self.inner)).parameters.items():
            if isinstance(parameter.default, bool) and isinstance(self.keywords.get(key), str):
                raise Refusal(f"{key} must be true or false, not {self.keywords[key]}")

        kind = type(self.inner)
        self.classic = kind.__name__ if kind.__module__.startswith("gymnasium.envs.") else ""
        # A wrapper that changes a space may have changed what its numbers mean.
        self.same_view = env.observation_space is self.inner.observation_space
        same_actions = env.action_space is self.inner.action_space

        def names(key: str, known: Sequence[str], size: int, stem: str) -> list[str]:
            own = env.get_wrapper_attr(key) if env.has_wrapper_attr(key) else []
            found = [str(name) for name in (named[key].split("+") if named[key] else own)]
            if isinstance(own, dict | set) or (found and not len(found) == len(set(found)) == size):
                raise Refusal(f"{key} must be a list of {size} different names, not {own or found}")
            usual = [f"{stem}_{i}" for i in range(size)]
            return found or (list(known) if len(known) == size and all(known) else usual)

        actions, columns = (text.split(",") for text in CLASSIC.get(self.classic, ("", "")))
        actions = getattr(self.inner, "get_action_meanings", lambda: actions)()
        self.actions = names("action_names", actions * same_actions, self.choices, "action")
        size = math.prod(self.shape)
        self.columns = names("observation_names", columns * self.same_view, size, "obs")
        self.states = self.table()

    def make(self) -> Env:
        import gymnasium as gym

        try:
            module, _, name = self.id.rpartition(":")
            if module:
                imported(module.removesuffix(".py"))
            env = gym.make(name, **{"disable_env_checker": True, **self.keywords})
            is_limited = env.spec and env.spec.max_episode_steps
            if is_limited or type(env.unwrapped).__name__ not in UNLIMITED:
                return env
            return gym.wrappers.TimeLimit(env, USUAL_HORIZON)
        except Exception as error:
            raise Refusal(f"cannot make {self.id}: {one_line(error)}") from error

    def check_statistics(self) -> None:
        """A normalising wrapper's statistics are in no agent's file, so a new one starts afresh."""
        for layer in layers_of(self.env)[:-1]:
            for key in sorted(vars(layer).keys() & {"obs_rms", "return_rms"}):
                running = vars(layer)[key]
                is_fresh = not running.mean.any() and (running.var == 1).all()
                is_updated = getattr(layer, "update_running_mean", True)
                if is_fresh or (is_updated and self.source):
                    raise FailedCheck(
                        f"{type(layer).__name__} does not keep the statistics of training; "
                        f"register a function that sets its {key} to those and its "
                        "update_running_mean to False"
                        + (", or that leaves the wrapper out" if key == "return_rms" else "")
                    )

    def count_actions_from_zero(self) -> None:
        """Stable-Baselines3 ignores a Discrete space's start, so its agents know these actions."""
        if self.first_action:
            self.first_action, self.renumbered = self.first_action * 0, True
            self.source = self.source and f"{self.source},first_action=0"

    def table(self) -> dict[int, dict[str, int | str]] | None:
        """The features of each value of a Discrete observation, which is a category."""
        import gymnasium as gym

        space = self.env.observation_space
        if not isinstance(space, gym.spaces.Discrete):
            return None
        first, size = int(space.start), int(space.n)
        if size > MOST_STATES:
            raise Refusal(f"{space} has more than {MOST_STATES:,} states; observe their parts")
        classic = self.classic * self.same_view
        name = "state" if self.columns == ["obs_0"] else self.columns[0]

        def features(index: int) -> dict[str, int | str]:
            if classic in ("FrozenLakeEnv", "CliffWalkingEnv"):
                width = self.inner.ncol if classic == "FrozenLakeEnv" else self.inner.shape[1]
                return {"row": index // width, "column": index % width}
            if classic == "TaxiEnv":
                places = ["red", "green", "yellow", "blue", "taxi"]
                row, column, at, to = self.inner.decode(index)
                return dict(row=row, column=column, passenger=places[at], destination=places[to])
            return {name: f"s{index}"}

        return {i: features(i) for i in range(first, first + size)}

    def features(self, observation: Array) -> dict[str, Any]:
        if self.states:
            return self.states[int(observation)]
        if len(self.columns) > MOST_COLUMNS:
            raise Refusal("single pixels make no columns of a log; give record_episodes `features`")
        return dict(zip(self.columns, numbers(observation), strict=True))

    def needs_horizon(self) -> int:
        if self.horizon:
            return self.horizon
        raise Refusal(f"it has no time limit; state one, as in {self.id},max_episode_steps=200")


def layers_of(env: Env) -> list[Env]:
    """The wrappers, and the environment inside them."""
    return [env] if env is env.unwrapped else [env, *layers_of(vars(env)["env"])]


def normalises(env: Env) -> bool:
    return any("obs_rms" in vars(layer) for layer in layers_of(env)[:-1])


def discrete(space: object) -> tuple[int, int]:
    """The first action, and how many there are."""
    import gymnasium as gym

    if isinstance(space, gym.spaces.Discrete):
        return int(space.start), int(space.n)
    kind = "continuous actions" if isinstance(space, gym.spaces.Box) else "compound actions"
    raise Refusal(
        f"{kind} ({type(space).__name__}) are not supported; train on a few fixed actions, "
        "through a gymnasium.ActionWrapper whose space is Discrete"
    )


def shape_of(space: object) -> tuple[int, ...]:
    """The shape of a raw observation. A Discrete one is its index, in shape (1,)."""
    from gymnasium import spaces

    if isinstance(space, spaces.Tuple) and all(isinstance(s, spaces.Discrete) for s in space):
        return (len(space),)
    if isinstance(space, spaces.Space) and space.shape is not None:
        return tuple(int(size) for size in space.shape) or (1,)
    raise Refusal(
        f"{type(space).__name__} observations are not supported; wrap the environment in "
        "gymnasium.wrappers.FlattenObservation, and train on that"
    )


def numbers(observation: object) -> list[float]:
    """A new flat list, which an environment that reuses its buffer cannot change."""
    import numpy as np

    array = np.asarray(observation)
    found: list[float] = (array + 0 if array.dtype == bool else array).ravel().tolist()
    return found


def scalar(reward: Any) -> float:  # noqa: ANN401
    return float(reward.item() if hasattr(reward, "item") else reward)


def first_observation(env: Env, seed: int) -> object:
    answer = env.reset(seed=seed)
    if not (isinstance(answer, tuple) and isinstance(answer[-1], dict)):
        raise Refusal("reset must return (observation, info), as Gymnasium asks")
    return answer[0]


class Step(NamedTuple):
    state: Array
    action: int
    next_state: Array
    reward: float
    terminated: bool
    truncated: bool

    @property
    def done(self) -> bool:
        return self.terminated or self.truncated


def episode(world: World, policy: Policy, seed: int) -> Iterator[Step]:
    """One episode, with observations copied. The policy gives an action's index."""
    import numpy as np

    seen = first_observation(world.env, seed)
    while True:
        state, action = np.array(seen), np.asarray(policy(seen))
        if action.size != 1 or action.item() not in range(world.choices):
            raise Refusal(f"the policy gave {action}, not an index below {world.choices}")
        index = int(action.item())
        seen, reward, done, truncated, _ = world.env.step(index + world.first_action)
        yield Step(state, index, np.array(seen), scalar(reward), bool(done), bool(truncated))
        if done or truncated:
            return


def sample(world: World, policy: Policy | None) -> list[Step]:
    """Steps to compare outputs on: of the policy and of random play, with some endings."""
    rng = random.Random(0)
    policies: list[Policy] = [lambda _: rng.randrange(world.choices), *([policy] if policy else [])]
    steps: list[Step] = []
    for seed in range(8):
        whole = list(islice(episode(world, policies[seed % len(policies)], seed), 200))
        some = 8 if len(world.columns) <= MOST_COLUMNS else 2
        steps += whole[:: -max(1, len(whole) // some)][:some]
    return steps
