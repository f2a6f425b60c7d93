"""Takes agents, rewards and Gymnasium environments from Python to whyrl. See docs/python.md.

The file stands alone, so it can be copied. Each library is imported where it is first needed:
serving an environment takes Gymnasium and nothing else.
"""

from __future__ import annotations

import argparse
import ast
import copy
import csv
import importlib
import inspect
import io
import json
import math
import os
import random
import re
import runpy
import sys
import tempfile
import time
import traceback
import tracemalloc
import warnings
import zipfile
from collections import OrderedDict
from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack, contextmanager, redirect_stdout, suppress
from itertools import count as count_up
from itertools import islice
from pathlib import Path
from typing import TYPE_CHECKING, Any, NamedTuple

if TYPE_CHECKING:
    from gymnasium import Env as GymEnv
    from numpy.typing import NDArray
    from stable_baselines3.common.base_class import BaseAlgorithm
    from stable_baselines3.common.vec_env import VecNormalize
    from torch import Tensor
    from torch.nn import Module

    Env = GymEnv[Any, Any]
    Array = NDArray[Any]
    File = str | os.PathLike[str]
    Policy = Callable[[Any], Any]


class Refusal(ValueError):
    """Bad input. The message is one line, meant for a person."""


class FailedCheck(Refusal):
    """An environment whose episodes do not follow from the seed and the actions."""


# Environments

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
MOST_STATES = 100_000
MOST_COLUMNS = 256


def imported(name: str) -> Any:  # noqa: ANN401
    """A module, which may be in the current folder."""
    if os.getcwd() not in sys.path:
        sys.path.insert(0, os.getcwd())
    return importlib.import_module(name)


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
            return gym.make(name, **{"disable_env_checker": True, **self.keywords})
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
        """The features of each value of a Discrete observation, whose index is no magnitude."""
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


def amount(reward: Any) -> float:  # noqa: ANN401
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
        yield Step(state, index, np.array(seen), amount(reward), bool(done), bool(truncated))
        if done or truncated:
            return


def sample(world: World, policy: Policy | None) -> list[Step]:
    """Steps to compare outputs on: of the policy and of random play, with some endings."""
    luck = random.Random(0)
    players: list[Policy] = [lambda _: luck.randrange(world.choices), *([policy] if policy else [])]
    steps: list[Step] = []
    for seed in range(8):
        whole = list(islice(episode(world, players[seed % len(players)], seed), 200))
        some = 8 if len(world.columns) <= MOST_COLUMNS else 2
        steps += whole[:: -max(1, len(whole) // some)][:some]
    return steps


# Stable-Baselines3


class Spaces:
    """How an environment's observations reach a model that Stable-Baselines3's code runs."""

    def __init__(self, model: Any, env: str | Env, normalised: bool = False) -> None:  # noqa: ANN401
        import numpy as np
        from gymnasium.spaces import Box

        choices, trained = discrete(model.action_space)[1], model.observation_space
        shape_of(trained)
        self.world, self.shape = World(env), trained.shape
        self.world.count_actions_from_zero()
        space: Any = self.world.env.observation_space
        is_image = isinstance(space, Box) and len(space.shape) == 3 and space.dtype == np.uint8
        self.transposes = is_image and space.shape != trained.shape
        if self.transposes:
            low, high = (np.moveaxis(bound, 2, 0) for bound in (space.low, space.high))
            space = Box(low, high, dtype=np.uint8)
        fits = space == trained
        if isinstance(space, Box) and isinstance(trained, Box) and space.shape == trained.shape:
            # Versions of Gymnasium write "no bound" as infinity or as the largest float.
            ends = [np.clip([box.low, box.high], -1e30, 1e30) for box in (space, trained)]
            fits = (is_image and normalised) or np.allclose(ends[0], ends[1])
        if not fits or choices != self.world.choices:
            raise Refusal(
                f"the model was trained on {trained} with {choices} actions, but the environment "
                f"has {self.world.env.observation_space} with {self.world.choices}; "
                "register it with the wrappers and arguments of training"
            )

    def array(self, observation: object) -> Array:
        """One observation, as the library's `predict` takes it."""
        import numpy as np

        seen = np.asarray(observation)
        return seen.transpose(2, 0, 1) if self.transposes else seen

    def tensor(self, states: Tensor) -> Tensor:
        """The same for a batch in the exported graph, where a Discrete index has an axis."""
        states = states.permute(0, 3, 1, 2) if self.transposes else states
        return states if self.shape else states[:, 0]


class Agent:
    """A PPO, A2C or DQN agent, with all that stood between it and the environment in training."""

    def __init__(
        self, given: File | BaseAlgorithm, env: str | Env, vec_normalize: File | VecNormalize | None
    ) -> None:
        import numpy as np
        import torch
        from gymnasium.wrappers import NormalizeObservation

        self.model: Any = load_agent(given) if isinstance(given, str | os.PathLike) else given
        for kind in type(self.model.policy).__mro__:
            refuse_unknown(vars(self.model), kind.__module__)
        self.is_dqn = hasattr(self.model, "q_net")
        self.scaler = self.find_scaler(vec_normalize)
        self.spaces = Spaces(self.model, env, bool(self.scaler))
        self.world, training = self.spaces.world, self.model.get_env()
        if training and any(training.env_is_wrapped(NormalizeObservation)):
            if not normalises(self.world.env):
                raise Refusal("the agent was trained under NormalizeObservation, which env lacks")
        if self.scaler:
            running = self.scaler.obs_rms
            if running.mean.shape != self.spaces.shape:
                raise Refusal("the VecNormalize statistics are of another environment")
            self.mean, self.deviation = (
                torch.tensor(values, dtype=torch.float32, device=self.model.device)
                for values in (running.mean, np.sqrt(running.var + self.scaler.epsilon))
            )

    def find_scaler(self, given: File | VecNormalize | None) -> Any:  # noqa: ANN401
        """VecNormalize is not in an agent's file, and without it the agent is another one."""
        import pickle

        from stable_baselines3.common.vec_env import VecNormalize

        model = self.model
        # Training leaves a raw observation in the file: DQN always, the others under VecNormalize.
        maybe = model._last_original_obs is not None
        scaler = model.get_vec_normalize_env() if given is None else given
        if scaler is None and maybe:
            raise Refusal(
                "a DQN's file does not show whether it was trained under VecNormalize; give the "
                "statistics with --vec-normalize FILE, or say --vec-normalize none"
                if self.is_dqn
                else "the agent was trained under VecNormalize; give the file that env.save(...) "
                "wrote with --vec-normalize FILE, or `none` if only rewards were normalised"
            )
        if scaler is None or scaler == "none":
            return None
        if model.num_timesteps > 0 and not maybe:
            raise Refusal("the agent was not trained under VecNormalize; drop --vec-normalize")
        if isinstance(scaler, str | os.PathLike):
            content = Path(scaler).read_bytes()
            with suppress(pickle.UnpicklingError, EOFError):
                scaler = pickle.loads(content)
        if not isinstance(scaler, VecNormalize):
            raise Refusal(f"{given} is not what VecNormalize's save(...) writes")
        return scaler if scaler.norm_obs else None

    def observed(self, observation: object) -> Array:
        seen = self.spaces.array(observation)
        return self.scaler.normalize_obs(seen) if self.scaler else seen

    def act(self, observation: object, deterministic: bool = True) -> int:
        action, _ = self.model.predict(self.observed(observation), deterministic=deterministic)
        return int(action.item())

    def scores(self, batch: Tensor) -> Tensor:
        """The Q-values, or the logits of the action distribution, that `predict` chooses by."""
        policy = self.model.policy
        scores: Tensor = (
            policy.q_net(batch)
            if self.is_dqn
            else policy.get_distribution(batch).distribution.logits
        )
        # A masked action may have minus infinity, which JSON cannot hold.
        return scores.clamp(min=-1e30)

    def refuse_overrides(self, batch: Tensor) -> None:
        """Code between scores and action may act only in rare states, unseen by parity."""
        policy = self.model.policy
        last = policy.q_net if self.is_dqn else policy.get_distribution(batch)
        for owner in (self.model, policy, last):
            for name in ("predict", "_predict", "obs_to_tensor", "get_actions", "mode", "sample"):
                method = getattr(owner, name, None)
                if callable(method) and not method.__module__.startswith("stable_baselines3."):
                    raise Refusal(
                        f"{type(owner).__name__} overrides {name}, which an export cannot follow; "
                        "`whyrl python record` logs what the agent does"
                    )

    def recorded(self, output: str) -> dict[str, Any]:
        """What the library gives for some observations."""
        import torch

        if output not in ("action", *(["values"] if self.is_dqn else ["logits", "probabilities"])):
            raise Refusal(f"a {type(self.model).__name__} agent gives no {output}")

        def row(state: Array) -> list[float]:
            if output == "action":
                return [self.act(state)]
            batch, _ = self.model.policy.obs_to_tensor(self.observed(state))
            self.refuse_overrides(batch)
            scores = self.scores(batch)[0]
            return (scores.softmax(0) if output == "probabilities" else scores).tolist()

        states = [step.state for step in sample(self.world, self.act)]
        with torch.no_grad():
            outputs = [row(state) for state in states]
        inputs = {"state": [numbers(state) for state in states]}
        return {"version": 1, "output": output, "inputs": inputs, "outputs": outputs}

    def forward(self, states: Tensor) -> Tensor:
        """From raw observations to scores. The library itself scales images and codes indices."""
        batch = self.spaces.tensor(states)
        if self.scaler:
            limit = self.scaler.clip_obs
            batch = ((batch - self.mean) / self.deviation).clamp(-limit, limit)
        return self.scores(batch)


class ImitationReward:
    """A RewardNet of the imitation library, whose `forward` expects `preprocess` to have run."""

    def __init__(self, net: Any, env: str | Env) -> None:  # noqa: ANN401
        self.net, self.spaces = net, Spaces(net, env)

    def predict(self, steps: Sequence[Step]) -> Array:
        import numpy as np

        array = self.spaces.array
        rows = [(array(s.state), s.action, array(s.next_state), s.done) for s in steps]
        batch = [np.array(column) for column in zip(*rows, strict=True)]
        rewards: Array = self.net.predict(*batch)
        # A copy is asked, since normalising wrappers update their statistics here.
        processed = copy.deepcopy(self.net).predict_processed(*batch)
        if not np.allclose(processed, rewards, rtol=1e-4, atol=1e-4):
            raise Refusal(
                f"{type(self.net).__name__} pays agents its predict_processed, which an export "
                "cannot follow; export the network inside it, `.base`, for the reward before that"
            )
        return rewards

    def forward(self, state: Tensor, action: Tensor, next_state: Tensor, done: Tensor) -> Tensor:
        state, next_state = self.spaces.tensor(state), self.spaces.tensor(next_state)
        rewards: Tensor = self.net(*self.net.preprocess(state, action, next_state, done))
        return rewards


def refuse_unknown(attributes: dict[str, Any], policy_module: str) -> None:
    if "_last_lstm_states" in attributes or "recurrent" in policy_module:
        raise Refusal(RECURRENT)
    if re.search(r"\.(sac|td3|tqc|crossq)\.", policy_module):
        raise Refusal("continuous actions are not supported; train on Discrete ones")
    is_known = "n_steps" in attributes or "exploration_fraction" in attributes
    if not is_known or policy_module.startswith("sb3_contrib"):
        raise Refusal("it is no PPO, A2C or DQN agent; give its network to whyrl.export_module")


RECURRENT = (
    "recurrent policies and rewards are not supported, since a state does not hold their memory; "
    "train without it on gymnasium.wrappers.FrameStackObservation"
)


def load_agent(given: File) -> BaseAlgorithm:
    """Loads what `save` wrote. That unpickles, so it runs whatever the file's maker wished."""
    path = next((p for p in (Path(given), Path(f"{given}.zip")) if p.is_file()), Path(given))
    try:
        with zipfile.ZipFile(path) as archive:
            data = json.loads(archive.read("data"))
        refuse_unknown(data, data["policy_class"].get("__module__", ""))
    except (zipfile.BadZipFile, KeyError, json.JSONDecodeError):
        raise Refusal(
            f"{path} is not a Stable-Baselines3 agent; for PyTorch weights, write a function that "
            "builds the module and loads them, and name it as MODULE:FUNCTION"
        ) from None
    sb3 = imported("stable_baselines3")
    kind = "DQN" if "exploration_fraction" in data else "PPO" if "clip_range" in data else "A2C"
    # Schedules are pickled code, which often fails under another Python. Acting needs none.
    unused = {"learning_rate": 0.0, "lr_schedule": None, "exploration_schedule": None}
    unused |= {"clip_range": 0.1, "clip_range_vf": None, "buffer_size": 1}
    agent: BaseAlgorithm = getattr(sb3, kind).load(path, device="cpu", custom_objects=unused)
    return agent


# Exporting and recording

ROLES = {"state": "state", "action": "action", "next_state": "nextState", "done": "done"}
OUTPUTS = ("logits", "values", "probabilities", "action", "reward")
EXPORTERS = ("torchscript", "dynamo")


def claim(paths: Sequence[Path], force: bool) -> None:
    """Refuses before any work is done, so that nothing is half written."""
    for path in paths:
        if path.is_dir() or not path.parent.is_dir():
            raise Refusal(f"cannot write {path}: it is a folder, or its folder is missing")
        if os.path.lexists(path) and not force:
            raise Refusal(f"{path} exists; --force (force=True) replaces it")


def write(files: dict[Path, bytes]) -> None:
    """Replaces no file until all are written. One that was private stays so."""
    with ExitStack() as stack:
        drafts = {}
        for path, content in files.items():
            folder = stack.enter_context(tempfile.TemporaryDirectory(dir=path.parent))
            draft = drafts[path] = Path(folder, "new")
            draft.write_bytes(content)
            if path.exists():
                draft.chmod(draft.stat().st_mode & path.stat().st_mode)
        for path, draft in drafts.items():
            os.replace(draft, path)


def onnx_files(out: File) -> tuple[Path, Path]:
    if Path(out).suffix.lower() != ".onnx":
        raise Refusal(f"{out} must end in .onnx")
    return Path(out), Path(out).with_suffix(".recorded.json")


def encoded(value: object) -> str:
    try:
        return json.dumps(value, allow_nan=False, separators=(",", ":"))
    except ValueError:
        raise Refusal("an observation, a reward or an output is not a finite number") from None


@contextmanager
def evaluating(module: Module) -> Iterator[None]:
    """Switches off dropout and the like, and then leaves each part in the mode that it had."""
    from torch.distributions import Distribution

    modes = [(part, part.training) for part in module.modules()]
    module.eval()
    # A distribution's checks of its arguments branch on values, which no exporter can trace.
    validates = Distribution._validate_args
    Distribution.set_default_validate_args(False)
    try:
        yield
    finally:
        Distribution.set_default_validate_args(validates)
        for part, training in modes:
            part.training = training


def check_trace(graph: Module, inputs: tuple[Tensor, ...], outputs: list[list[float]]) -> None:
    """Tracing keeps only the branches that Python took, and makes NumPy's results constants."""
    import torch

    with torch.no_grad(), warnings.catch_warnings():
        warnings.simplefilter("ignore")
        traced = torch.jit.trace(graph, (inputs,), check_trace=False)  # type: ignore[no-untyped-call]
        for i, row in enumerate(outputs):
            found = traced(tuple(tensor[i : i + 1].clone() for tensor in inputs)).cpu().flatten()
            if not torch.allclose(found.float(), torch.tensor(row).float(), rtol=1e-3, atol=1e-3):
                raise Refusal(
                    f"the traced graph does not give what {type(graph.module).__name__} gives; "
                    "it must not draw at random, mix rows, or use `if`, item() or NumPy on inputs"
                )


def save_onnx(
    module: Module,
    forward: Callable[..., Tensor],
    examples: dict[str, Tensor],
    recorded: dict[str, Any],
    out: File,
    exporter: str,
    described: dict[str, str | None],
) -> None:
    """Writes the graph of `forward` with its description inside, and the recorded outputs."""
    import onnx
    import torch

    class Graph(torch.nn.Module):
        def __init__(self) -> None:
            super().__init__()
            self.module = module

        def forward(self, inputs: tuple[Tensor, ...]) -> Tensor:
            return forward(*inputs)

    if exporter not in EXPORTERS:
        raise Refusal(f"the exporter is one of {', '.join(EXPORTERS)}")
    output, names = recorded["output"], list(examples)
    # "action" may be an input's name, but never when it is the output's.
    options: dict[str, Any] = {"input_names": names, "output_names": [output]}
    if exporter == "dynamo":
        importlib.import_module("onnxscript")
        batch = {0: torch.export.Dim("batch")}
        options |= dict(dynamo=True, opset_version=18, dynamic_shapes=((batch,) * len(names),))
    else:
        axes = {name: {0: "batch"} for name in [*names, output]}
        options |= dict(dynamo=False, opset_version=17, dynamic_axes=axes)
    with tempfile.TemporaryDirectory() as folder, warnings.catch_warnings():
        for noise in (DeprecationWarning, FutureWarning):
            warnings.simplefilter("ignore", noise)
        path = os.path.join(folder, "model.onnx")
        with evaluating(module), redirect_stdout(io.StringIO()):
            traced, inputs = Graph().eval(), tuple(examples.values())
            if exporter == "torchscript":
                check_trace(traced, inputs, recorded["outputs"])
            torch.onnx.export(traced, (inputs,), path, **options)
        model = onnx.load(path)

    # An ignored input is named too: a lone `state` would mean the state that a step reaches.
    description = {"version": 1, "output": output, "inputs": {role: role for role in names}}
    description |= {key: text for key, text in described.items() if text}
    model.metadata_props.add(key="whyrl", value=json.dumps(description))
    graph, beside = onnx_files(out)
    write({beside: encoded(recorded).encode(), graph: model.SerializeToString()})


def description_of(world: World, about: str | None) -> dict[str, str | None]:
    """Only its world's name tells whyrl to send actions from 0."""
    if world.renumbered and not world.source:
        raise Refusal("env's actions do not start at 0, as the model's do; give env as an id")
    return {"about": about, "world": world.source}


def batch_of(world: World, observations: Sequence[object]) -> Tensor:
    import torch

    rows = [numbers(observation) for observation in observations]
    return torch.tensor(rows, dtype=torch.float32).reshape(-1, *world.shape)


def export_agent(
    agent: File | BaseAlgorithm,
    env: str | Env,
    out: File,
    *,
    vec_normalize: File | VecNormalize | None = None,
    exporter: str = "torchscript",
    about: str | None = None,
    force: bool = False,
) -> None:
    """Exports a Stable-Baselines3 agent as a function of raw observations."""
    claim(onnx_files(out), force)
    found = Agent(agent, env, vec_normalize)
    if not found.world.source and normalises(found.world.env):
        raise Refusal(
            "an export would lose NormalizeObservation; register a function that applies it with "
            "the obs_rms of training and update_running_mean = False, and give env as that id"
        )
    recorded = found.recorded("values" if found.is_dqn else "logits")
    examples = {"state": batch_of(found.world, recorded["inputs"]["state"]).to(found.model.device)}
    described = description_of(found.world, about)
    save_onnx(found.model.policy, found.forward, examples, recorded, out, exporter, described)


def record_outputs(
    agent: File | BaseAlgorithm,
    env: str | Env,
    onnx: File,
    *,
    output: str = "action",
    vec_normalize: File | VecNormalize | None = None,
    force: bool = False,
) -> None:
    """Records an agent's outputs beside an ONNX file that was made in another way."""
    graph, beside = onnx_files(onnx)
    if not graph.is_file():
        raise Refusal(f"there is no file {graph}")
    claim([beside], force)
    found = Agent(agent, env, vec_normalize)
    if found.world.renumbered and "first_action=0" not in str(env):
        raise Refusal(
            "Stable-Baselines3 sends actions from 0, whatever their space's start, and your file "
            "does not say so; add ,first_action=0 to --env, here and in every command"
        )
    write({beside: encoded(found.recorded(output)).encode()})


def export_module(
    module: Module,
    env: str | Env,
    out: File,
    *,
    output: str,
    inputs: Sequence[str] = ("state",),
    one_hot: bool = False,
    exporter: str = "torchscript",
    about: str | None = None,
    force: bool = False,
) -> None:
    """Exports a policy or a reward. `inputs` names the arguments of its `forward`, in order."""
    import torch

    claim(onnx_files(out), force)
    if output not in OUTPUTS:
        raise Refusal(f"--output must say what the module gives: {', '.join(OUTPUTS)}")
    allowed = list(ROLES) if output == "reward" else ["state"]
    if not inputs or len(set(inputs) & set(allowed)) < len(inputs):
        raise Refusal(f"the inputs must be among {', '.join(allowed)}, each once")
    if not isinstance(module, torch.nn.Module):
        raise Refusal(f"a torch.nn.Module is needed, not a {type(module).__name__}")
    if any(isinstance(m, torch.nn.RNNBase | torch.nn.RNNCellBase) for m in module.modules()):
        raise Refusal(RECURRENT)

    # A RewardNet is known by its methods, so that imitation need not be imported.
    is_imitation = all(hasattr(module, name) for name in ("preprocess", "predict_processed"))
    reward_net = ImitationReward(module, env) if is_imitation else None
    if reward_net:
        inputs, one_hot = list(ROLES), False
    world = reward_net.spaces.world if reward_net else World(env)
    steps = sample(world, None)
    actions = torch.tensor([step.action for step in steps])
    tensors = {
        "state": batch_of(world, [step.state for step in steps]),
        "action": torch.eye(world.choices)[actions] if one_hot else actions,
        "next_state": batch_of(world, [step.next_state for step in steps]),
        "done": torch.tensor([float(step.done) for step in steps]),
    }
    device = next(module.parameters(), actions).device
    examples = {ROLES[name]: tensors[name].to(device) for name in inputs}
    forward: Callable[..., Tensor] = reward_net.forward if reward_net else module
    try:
        with evaluating(module), torch.no_grad():
            given = forward(*(tensor.clone() for tensor in examples.values()))
    except Exception as error:
        shapes = ", ".join(f"{name} {list(tensors[name].shape)}" for name in inputs)
        advice = (
            "export an ensemble's members singly" if reward_net else "see --inputs and --one-hot"
        )
        raise Refusal(
            f"{type(module).__name__} fails on {shapes}; {advice}: {one_line(error)}"
        ) from error
    if reward_net:
        given = torch.tensor(reward_net.predict(steps))
    width = 1 if output in ("action", "reward") else world.choices
    shape = list(given.shape) if isinstance(given, torch.Tensor) else f"a {type(given).__name__}"
    if shape != [len(steps), width] and (shape, width) != ([len(steps)], 1):
        raise Refusal(f"the module gives {shape}, not {output} of shape {[len(steps), width]}")

    def column(name: str) -> list[Any]:
        values = [getattr(step, name) for step in steps]
        return [numbers(value) for value in values] if name.endswith("state") else values

    columns, rows = {ROLES[name]: column(name) for name in inputs}, given.reshape(-1, width)
    recorded = {"version": 1, "output": output, "inputs": columns, "outputs": rows.tolist()}
    save_onnx(module, forward, examples, recorded, out, exporter, description_of(world, about))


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
    """Plays an agent, or a function from an observation to an action's index."""
    paths = [Path(path) for path in (log, episodes) if path]
    if not paths or len({path.resolve() for path in paths}) < len(paths):
        raise Refusal("name a file for --log, another for --episodes, or both")
    if log and Path(log).suffix not in (".csv", ".jsonl"):
        raise Refusal(f"{log} must end in .csv or .jsonl")
    if count < 1 or not 0 <= seed < 2**31:
        raise Refusal("the count must be at least 1, and the seed from 0 to 2147483647")
    claim(paths, force)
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
                after = dict(action=world.actions[step.action], reward=step.reward)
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


# Serving. A path is a seed, a space, and a character for each move since the reset. A move is an
# action, a new seed for the luck that is still to come, or a cell to put the agent on.

ACTION, PLACE, LUCK = 48, 0x10000, 0x20000
# What a copy shares with its original. If these change, the copy diverges, and the trial sees it.
PLAIN = {int, float, bool, str, bytes, type(None)}
FIXED = {"spec", "_cached_spec", "_saved_kwargs", "action_space", "observation_space"}
TABLES = {"P", "desc", "initial_state_distrib"}
# Episodes that are played side by side each keep an environment, so that none is copied.
LIVE = 128
COPY_BYTES = 200_000_000
# One step in so many goes to checking an answer against a replay. So that short work is checked
# too, every second one does until EAGER_STEPS are taken.
CHECK_EVERY = 20
EAGER_STEPS = 5000
# About what a request costs. If a branch costs less, whyrl asks for some that it may not need.
TRIP_SECONDS = 3e-4

Outcome = tuple[list[float], float, bool, bool]
Copy = tuple[list[dict[str, Any]], list[dict[str, Any]], list[tuple[Any, Any]]]


class Simulator:
    """Says what the last move of any path leads to."""

    def __init__(self, world: World, copies: bool, live: int) -> None:
        from numpy.random import Generator, RandomState

        self.world, self.most_live, self.most_copies = world, live, 50_000
        self.generator, self.others = Generator, (RandomState, random.Random)
        self.live: OrderedDict[str, Env] = OrderedDict()
        self.spare: list[Env] = []
        self.copies: OrderedDict[str, Copy] = OrderedDict()
        self.fixed = FIXED | (TABLES if world.classic else set())
        # All copies are of this one environment, and go back into it.
        self.brancher = world.make() if copies else None
        self.layers = layers_of(self.brancher) if self.brancher else []
        self.at = ""
        self.steps = 0
        self.sampler = random.Random(0)
        self.quick = False

    def move(self, env: Env, mark: str) -> Outcome | None:
        code = ord(mark)
        if code < PLACE:
            seen, reward, done, truncated, _ = env.step(self.world.first_action + (code - ACTION))
            return numbers(seen), amount(reward), bool(done), bool(truncated)
        if code < LUCK:
            vars(env.unwrapped)["s"] = code - PLACE
            return None
        for i, value in enumerate(v for layer in layers_of(env) for v in vars(layer).values()):
            if isinstance(value, self.generator):
                value.bit_generator.state = type(value.bit_generator)([code, i]).state
            elif isinstance(value, self.others):
                value.seed(code + (i << 21))
        return None

    def replay(self, env: Env, path: str) -> Outcome | None:
        seed, moves = path.split(" ")
        outcome: Outcome | None = numbers(first_observation(env, int(seed))), 0.0, False, False
        for mark in moves:
            outcome = self.move(env, mark)
        return outcome

    def copied(self, parts: list[dict[str, Any]], lucks: list[Any]) -> list[dict[str, Any]]:
        kept = {id(thing): thing for thing in (*self.layers, *(luck for luck, _ in lucks))}
        return [{k: copy.deepcopy(v, kept) for k, v in part.items()} for part in parts]

    def save(self, path: str) -> None:
        """Copies attributes. `deepcopy(env)` is ten times slower, and resets some environments."""
        if path in self.copies:
            return
        whole = [vars(layer).copy() for layer in self.layers]
        parts = [
            {k: v for k, v in part.items() if type(v) not in PLAIN and k not in self.fixed}
            for part in whole
        ]
        generators = [v for part in parts for v in part.values() if type(v) is self.generator]
        lucks = [(generator, generator.bit_generator.state) for generator in generators]
        self.copies[path] = whole, self.copied(parts, lucks), lucks
        if len(self.copies) > self.most_copies:
            self.copies.popitem(last=False)

    def branch(self, env: Env, path: str) -> None:
        """Brings the brancher to the end of a path, from the nearest copy on the way."""
        end = len(path)
        if path != self.at:
            while path[end - 1] != " " and path[:end] not in self.copies:
                end -= 1
            if path[:end] in self.copies:
                whole, parts, lucks = self.copies[path[:end]]
                for layer, a, b in zip(self.layers, whole, self.copied(parts, lucks), strict=True):
                    layer.__dict__ = a | b
                for generator, state in lucks:
                    generator.bit_generator.state = state
            else:
                self.replay(env, path[:end])
        for i in range(end, len(path)):
            self.save(path[:i])
            self.move(env, path[i])
        self.save(path)

    def outcome(self, path: str) -> Outcome | None:
        env = self.live.pop(path[:-1], None)
        if env:
            outcome = self.move(env, path[-1])
        elif self.brancher and path[-1] != " ":
            self.branch(self.brancher, path[:-1])
            self.at = path
            return self.move(self.brancher, path[-1])
        else:
            if len(self.live) >= self.most_live:
                self.spare.append(self.live.popitem(last=False)[1])
            env = self.spare.pop() if self.spare else self.world.make()
            outcome = self.replay(env, path)
        if outcome and (outcome[2] or outcome[3]):
            self.spare.append(env)
        else:
            self.live[path] = env
        return outcome

    def checked(self, path: str) -> Outcome | None:
        """State may hide where random play never went, so some answers are replayed as well."""
        outcome = self.outcome(path)
        self.steps += 1
        # By chance: saving up for a replay would afford only the shortest paths of a mixed batch.
        odds = len(path) * (1 if self.steps <= EAGER_STEPS else CHECK_EVERY)
        if self.sampler.random() * odds < 1 and self.replay(self.world.env, path) != outcome:
            raise FailedCheck(
                "a branch differs from a replay of the same seed and actions; "
                + (f"add ,branching=replay to --env, and {SEEDED}" if self.brancher else SEEDED)
            )
        return outcome

    def answers(self, paths: list[str]) -> Iterator[Outcome | None]:
        """whyrl asks ahead, so it may ask for steps after an ending. Those are not taken."""
        ended = set()
        for path in paths:
            outcome = None if path[:-1] in ended else self.checked(path)
            if not outcome or outcome[2] or outcome[3]:
                ended.add(path)
            yield outcome

    def is_faithful(self, truth: list[dict[str, Outcome | None]]) -> bool:
        """Whether known episodes come out the same side by side, and then out of order."""
        known = {path: outcome for steps in truth for path, outcome in steps.items()}
        if any(self.outcome(path) != known[path] for path in sorted(known, key=len)):
            return False
        paths = [path for path in known if path[-1] != " "]
        for path in random.Random(0).choices(paths, k=100):
            other = (ord(path[-1]) - ACTION + 1) % self.world.choices
            self.outcome(path[:-1] + chr(ACTION + other))
            if self.outcome(path) != known[path]:
                return False
        if self.brancher:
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


SEEDED = (
    "all luck must come from self.np_random, which super().reset(seed=seed) seeds, "
    "and reset must clear all that an episode changed"
)


def try_out(world: World) -> tuple[Simulator, bool]:
    """The quickest faithful way to branch, and whether luck plays a part after the reset."""
    if world.branching not in (None, "replay"):
        raise Refusal("branching can only be set to replay")
    plain, luck = Simulator(world, False, 1), random.Random(0)
    truth: list[dict[str, Outcome | None]] = []
    for seed in count_up():
        env, path = world.make(), f"{seed} "
        steps = {path: plain.replay(env, path)}
        while len(steps) <= 200 and not any((steps[path] or ())[2:]):
            path += chr(ACTION + luck.randrange(world.choices))
            steps[path] = plain.move(env, path[-1])
        env.close()
        encoded(list(steps.values()))
        truth.append(steps)
        if seed >= 2 and sum(map(len, truth)) >= 400:
            break

    def is_lucky(steps: dict[str, Outcome | None]) -> bool:
        start, *paths = steps
        plain.replay(world.env, start + chr(LUCK))
        return any(plain.move(world.env, path[-1]) != steps[path] for path in paths)

    # A lone environment serves even if its state is in a class or a global, and reset clears it.
    for copies, live in [(True, LIVE), (False, LIVE), (False, 1)][bool(world.branching) :]:
        random_after_reset = any(map(is_lucky, truth))
        simulator = Simulator(world, copies, live)
        # Copying may fail in any way. What the environment itself raises, a replay raises again.
        with suppress(*([Exception] if copies else [])):
            if simulator.is_faithful(truth):
                return simulator, random_after_reset
    raise FailedCheck(f"the same seed and actions gave another episode; {SEEDED}")


def serve(source: str) -> None:
    """Describes the environment, and then answers each line of paths with their outcomes."""
    # The environment gets other streams, so that nothing which it prints or reads is ours.
    requests, replies = open(os.dup(0), encoding="utf8"), open(os.dup(1), "w", encoding="utf8")
    os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
    os.dup2(2, 1)

    def say(answer: object) -> None:
        replies.write(f"\nwhyrl {encoded(answer)}\n")
        replies.flush()

    try:
        world = World(source)
        horizon = world.needs_horizon()
        simulator, lucky = try_out(world)
        is_lake = world.classic == "FrozenLakeEnv" and world.same_view
        hello = dict(actions=world.actions, horizon=horizon, shape=world.shape, lucky=lucky)
        hello |= dict(classic=world.classic, states=world.states, quick=simulator.quick)
        hello |= dict(names=world.columns if len(world.columns) <= MOST_COLUMNS else None)
        hello |= dict(map=[b"".join(row).decode() for row in world.inner.desc] if is_lake else None)
        say(hello | {"branching": "copy" if simulator.brancher else "replay"})
        paths: list[str] = []
        for line in requests:
            # [i, move] goes on from path i, counting through the last request and then this one.
            earlier = len(paths)
            for entry in json.loads(line):
                paths.append(entry if isinstance(entry, str) else paths[entry[0]] + entry[1])
            paths = paths[earlier:]
            say(list(simulator.answers(paths)))
        for env in (world.env, simulator.brancher, *simulator.spare, *simulator.live.values()):
            if env:
                env.close()
    except Exception as error:
        say({"error": one_line(error), "failedCheck": isinstance(error, FailedCheck)})


# The command line


def one_line(error: BaseException) -> str:
    """An error's message, with its place if that is in the user's own code."""
    text = " ".join(str(error).split())
    if isinstance(error, Refusal):
        return text
    if isinstance(error, ModuleNotFoundError):
        return f"{text} in {sys.executable}; install it, or set WHYRL_PYTHON to another Python"
    frames = traceback.extract_tb(error.__traceback__)
    own = [f for f in frames if not re.search(r"[/\\][Ll]ib[/\\]|^<|whyrl\.py$", f.filename)]
    place = f" ({Path(own[-1].filename).name}, line {own[-1].lineno})" if own else ""
    return f"{type(error).__name__}: {text}{place}"


def named(model: str) -> Any:  # noqa: ANN401
    """What MODULE:NAME names, or nothing if it is a file's name."""
    parts = re.fullmatch(r"([\w.]+?)(?:\.py)?:(\w+)", model)
    if not parts:
        return None
    if not hasattr(imported(parts[1]), parts[2]):
        raise Refusal(f"{parts[1]} has no {parts[2]}")
    return getattr(imported(parts[1]), parts[2])


def parser() -> argparse.ArgumentParser:
    class Parser(argparse.ArgumentParser):
        def error(self, message: str) -> Any:  # noqa: ANN401
            raise Refusal(message)

    top = Parser(prog="whyrl python", argument_default=argparse.SUPPRESS)
    commands = top.add_subparsers(dest="command", required=True)

    def command(name: str, purpose: str, model: str = "") -> Callable[..., object]:
        sub = commands.add_parser(name, help=purpose, argument_default=argparse.SUPPRESS)
        add = sub.add_argument
        if model:
            add("model", help=f"a Stable-Baselines3 agent's .zip{model.rstrip()}")
            add("--env", required=True, help="[MODULE:]ID[,KEY=VALUE...], as Gymnasium has it")
            add("--vec-normalize", metavar="FILE", help="what VecNormalize saved, or `none`")
            add("--force", action="store_true", help="replace files that exist")
        return add

    add = command("export", "write a model as ONNX", ", or MODULE:NAME of a PyTorch module")
    add("--out", required=True, metavar="FILE.onnx")
    add("--exporter", choices=EXPORTERS, help="(default: torchscript)")
    add("--about", help="a phrase that `explain` prints")
    add("--output", choices=OUTPUTS, help="what a module gives")
    add("--inputs", type=lambda text: text.split(","), help=f"what it takes, of {','.join(ROLES)}")
    add("--one-hot", action="store_true", help="it takes the action one-hot, not as an index")
    add = command("outputs", "record an agent's outputs, to check your own ONNX file by", " ")
    add("--onnx", required=True, metavar="FILE.onnx")
    add("--output", choices=OUTPUTS[:-1], help="what that file gives (default: action)")
    add = command("record", "record episodes", ", or MODULE:NAME of a function that acts")
    add("--log", metavar="FILE", help=".csv or .jsonl, for `whyrl rules FILE`")
    add("--episodes", metavar="FILE", help="for `whyrl explain --episodes FILE`")
    add("--count", type=int, help="(default: 100)")
    add("--seed", type=int, help="of the first episode (default: 0)")
    add("--sample", dest="deterministic", action="store_false", help="draw the agent's actions")
    add = command("run", "run a script that imports whyrl")
    add("script")
    add("words", nargs=argparse.REMAINDER, default=[])
    command("path", "print the folder of whyrl.py, for PYTHONPATH")
    command("serve", "serve an environment; --env gym:ID runs this")("env")
    return top


def export(model: str, options: dict[str, Any]) -> None:
    module = named(model)
    others = ["output", "inputs", "one_hot"] if module is None else ["vec_normalize"]
    for key in (key for key in others if key in options):
        raise Refusal(f"--{key.replace('_', '-')} does not apply to {model}")
    if module is None:
        return export_agent(model, **options)
    # A class or a function stands for the module that it makes.
    made = module() if inspect.isclass(module) or inspect.isfunction(module) else module
    export_module(made, **{"output": "", **options})


def main(words: Sequence[str]) -> int:
    try:
        options = vars(parser().parse_args(words))
        command, model = options.pop("command"), options.pop("model", "")
        if command == "run":
            Path(options["script"]).stat()
        elif command == "path":
            print(Path(__file__).resolve().parent)
        elif command == "serve":
            serve(options["env"])
        elif command == "export":
            export(model, options)
            print("Wrote {} and {}.".format(*onnx_files(options["out"])))
        elif command == "outputs":
            record_outputs(model, **options)
            print(f"Wrote {onnx_files(options['onnx'])[1]}.")
        else:
            record_episodes(named(model) or model, **options)
            print(f"Wrote {' and '.join(options[k] for k in ('log', 'episodes') if k in options)}.")
    except KeyboardInterrupt:
        return 130
    except Exception as error:
        if os.environ.get("WHYRL_TRACEBACK"):
            raise
        print("whyrl:", re.sub(r"[\x00-\x1f\x7f-\x9f]", "?", one_line(error)), file=sys.stderr)
        return 2
    if command == "run":
        sys.argv = [options["script"], *options["words"]]
        sys.path.insert(0, str(Path(options["script"]).resolve().parent))
        runpy.run_path(options["script"], run_name="__main__")
    return 0


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:]))
