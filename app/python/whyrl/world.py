"""Makes a Gymnasium environment from its id, names its parts, and plays episodes in it."""

from __future__ import annotations

import ast
import inspect
import math
import random
import re
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from copy import deepcopy
from functools import partial
from itertools import islice
from typing import TYPE_CHECKING, Any, NamedTuple

from .common import FailedCheck, Refusal, imported, one_line
from .frames import MOST_FRAMES, frame_stack, stacked_names
from .spaces import Action, Actions, Mask, leaves_of, numbers, shape_of

if TYPE_CHECKING:
    from gymnasium import Env as GymEnv

    Env = GymEnv[Any, Any]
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
    "PendulumEnv": ("torque", "cos,sin,spin"),
    "Continuous_MountainCarEnv": ("force", "position,velocity"),
    "HopperEnv": (
        "thigh,leg,foot",
        "height,torso_angle,thigh_angle,leg_angle,foot_angle,"
        "x_velocity,z_velocity,torso_spin,thigh_spin,leg_spin,foot_spin",
    ),
    "FrozenLakeEnv": ("left,down,right,up", ""),
    "CliffWalkingEnv": ("up,right,down,left", ""),
    "TaxiEnv": ("south,north,east,west,pick up,drop off", ""),
    "BlackjackEnv": ("stick,hit", "sum,dealer,usable_ace"),
}
# These are registered with no time limit. They get Taxi's.
UNLIMITED, USUAL_HORIZON = ("CliffWalkingEnv", "BlackjackEnv"), 200
# These keep one Box2D world, whose order of contacts then depends on earlier episodes. Each reset
# gets a new one, as in LunarLander, so that every episode is that of a new environment.
KEEP_THEIR_WORLD = ("BipedalWalker", "CarRacing")
MOST_STATES = 100_000
MOST_COLUMNS = 256


class Constants(ast.NodeTransformer):
    """Reads JSON's words and `inf` at any depth of a literal. `false` must not be true."""

    WORDS = dict(true=True, false=False, none=None, null=None, inf=math.inf, nan=math.nan)
    WORDS["infinity"] = math.inf

    def visit_Name(self, node: ast.Name) -> ast.AST:
        word = node.id.lower()
        return ast.Constant(self.WORDS[word]) if word in self.WORDS else node


def literal(text: str) -> object:
    """A value as Python or JSON writes it, or else the text itself."""
    with suppress(ValueError, SyntaxError, TypeError):
        return ast.literal_eval(Constants().visit(ast.parse(text.strip(), mode="eval")))
    return text


class World:
    """An environment, and what its parts are called."""

    def __init__(self, given: str | Env, **keywords: object) -> None:
        import gymnasium as gym

        self.source = f"gym:{given.removeprefix('gym:')}" if isinstance(given, str) else None
        self.id, *pairs = re.split(r",\s*(?=\w+=)", (self.source or "").removeprefix("gym:"))
        texts = dict(pair.split("=", 1) for pair in pairs)
        if len(texts) < len(pairs):
            raise Refusal("a keyword argument of the environment is given twice")
        self.branching, stated = texts.pop("branching", None), texts.pop("first_action", None)
        if stated not in (None, "0"):
            raise Refusal("first_action can only be set to 0")
        is_mask_stated = "action_mask" in texts
        heeds_mask = literal(texts.pop("action_mask", "true"))
        if not isinstance(heeds_mask, bool):
            raise Refusal(f"action_mask must be true or false, not {heeds_mask}")
        frames = texts.pop("frame_stack", "1")
        if not (frames.isdecimal() and 1 <= int(frames) <= MOST_FRAMES):
            raise Refusal(f"frame_stack must be from 1 to {MOST_FRAMES}, not {frames}")
        self.frames = int(frames)
        named = {key: texts.pop(key, "") for key in ("action_names", "observation_names")}
        self.keywords: dict[str, Any] = {key: literal(text) for key, text in texts.items()}
        self.keywords |= keywords
        self.env = env = self.make() if isinstance(given, str) else given
        if not isinstance(env, gym.Env):
            raise Refusal("env must be a Gymnasium id or one environment, not a vector of them")
        self.inner: Any = env.unwrapped
        self.space = space = Actions(env.action_space)
        self.choices, self.renumbered = space.size, bool(stated and space.start.any())
        if self.renumbered:
            space.start = space.start * 0
        self.heeds_mask = heeds_mask and space.kind != "box"
        self.expects_mask = self.heeds_mask and is_mask_stated
        self.has_mask_method = self.heeds_mask and env.has_wrapper_attr("action_masks")
        self.allowed: Mask | None = None
        self.check_statistics()
        self.shape, self.leaves = shape_of(env.observation_space), leaves_of(env.observation_space)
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
        size = space.size if space.kind == "discrete" else space.width
        self.actions = names("action_names", actions * same_actions, size, "action")
        frame = layers_of(env)[self.frames > 1].observation_space
        size = math.prod(shape_of(frame))
        if not (frame is self.inner.observation_space and len(columns) == size and all(columns)):
            columns = [
                leaf.name if leaf.keys and leaf.size == 1 else f"{leaf.name}_{i}"
                for leaf in leaves_of(frame)
                for i in range(leaf.size)
            ]
        self.columns = names("observation_names", list(dict.fromkeys(columns)), size, "obs")
        if self.frames > 1:
            self.columns = stacked_names(frame, self.columns, self.frames)
        self.states = self.table()

    def make(self) -> Env:
        import gymnasium as gym

        try:
            module, _, name = self.id.rpartition(":")
            if module:
                imported(module.removesuffix(".py"))
            env = gym.make(name, **{"disable_env_checker": True, **self.keywords})
            is_limited = env.spec and env.spec.max_episode_steps
            if not is_limited and type(env.unwrapped).__name__ in UNLIMITED:
                env = gym.wrappers.TimeLimit(env, USUAL_HORIZON)
            return frame_stack()(env, self.frames) if self.frames > 1 else env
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
        """Stable-Baselines3 ignores a discrete space's start, so its agents know these actions."""
        if self.space.start.any():
            self.space.start, self.renumbered = self.space.start * 0, True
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

    def mask(self, env: Env, info: dict[str, Any] | None) -> Mask | None:
        """The action mask of the state that `env` has just reached, if it has one."""
        if self.has_mask_method:
            given = env.get_wrapper_attr("action_masks")
            return self.space.mask(given() if callable(given) else given)
        given = info.get("action_mask") if info and self.heeds_mask else None
        return None if given is None else self.space.mask(given)

    def numbers(self, observation: object) -> list[float]:
        return [x for leaf in self.leaves for x in numbers(leaf.within(observation))]

    def features(self, observation: Any) -> dict[str, Any]:  # noqa: ANN401
        if self.states:
            return self.states[int(observation)]
        if len(self.columns) > MOST_COLUMNS:
            raise Refusal("single pixels make no columns of a log; give record_episodes `features`")
        return dict(zip(self.columns, self.numbers(observation), strict=True))

    def needs_horizon(self) -> int:
        if self.horizon:
            return self.horizon
        raise Refusal(f"it has no time limit; state one, as in {self.id},max_episode_steps=200")


def layers_of(env: Env) -> list[Env]:
    """The wrappers, and the environment inside them."""
    return [env] if env is env.unwrapped else [env, *layers_of(vars(env)["env"])]


def normalises(env: Env) -> bool:
    return any("obs_rms" in vars(layer) for layer in layers_of(env)[:-1])


def scalar(reward: Any) -> float:  # noqa: ANN401
    return float(reward.item() if hasattr(reward, "item") else reward)


def reset(env: Env, seed: int) -> tuple[Any, dict[str, Any]]:
    inner: Any = env.unwrapped
    if any(kind.__name__ in KEEP_THEIR_WORLD for kind in type(inner).__mro__):
        inner._destroy()
        inner.world = type(inner.world)(gravity=tuple(inner.world.gravity))
    answer = env.reset(seed=seed)
    if not (isinstance(answer, tuple) and len(answer) == 2 and isinstance(answer[1], dict)):
        raise Refusal("reset must return (observation, info), as Gymnasium asks")
    return answer


class Step(NamedTuple):
    state: Any
    action: Action
    next_state: Any
    reward: float
    terminated: bool
    truncated: bool
    info: dict[str, Any]

    @property
    def done(self) -> bool:
        return self.terminated or self.truncated


def episode(world: World, policy: Policy, seed: int) -> Iterator[Step]:
    """One episode, with observations copied. The policy finds its mask in `world.allowed`."""
    seen, info = reset(world.env, seed)
    while True:
        state, world.allowed = deepcopy(seen), world.mask(world.env, info)
        action = world.space.read(policy(seen))
        if not world.space.allows(action, world.allowed):
            raise Refusal(
                f"the policy gave {action}, which the action mask forbids; "
                "to ignore the mask, add ,action_mask=false to --env"
            )
        seen, reward, done, truncated, info = world.env.step(world.space.sent(action))
        after = deepcopy(seen), scalar(reward), bool(done), bool(truncated), dict(info or {})
        yield Step(state, action, *after)
        if done or truncated:
            return


def sample(world: World, policy: Policy | None) -> list[Step]:
    """Steps to compare outputs on: of the policy and of random play, with some endings."""
    rng = random.Random(0)

    def choose(seen: object, follows: bool) -> Action:
        if policy and follows:
            action = world.space.read(policy(seen))
            if world.space.allows(action, world.allowed):
                return action
        return world.space.sample(rng, world.allowed)

    steps: list[Step] = []
    for seed in range(8):
        whole = list(islice(episode(world, partial(choose, follows=seed % 2 == 1), seed), 200))
        some = 8 if len(world.columns) <= MOST_COLUMNS else 2
        steps += whole[:: -max(1, len(whole) // some)][:some]
    return steps
