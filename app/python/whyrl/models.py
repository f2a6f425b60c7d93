"""Runs Stable-Baselines3's agents and imitation's rewards through those libraries' own code."""

from __future__ import annotations

import copy
import json
import os
import re
import zipfile
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path
from typing import TYPE_CHECKING, Any

from .common import File, Refusal, imported
from .spaces import Actions, numbers, shape_of
from .world import Step, World, normalises, sample

if TYPE_CHECKING:
    from stable_baselines3.common.base_class import BaseAlgorithm
    from stable_baselines3.common.vec_env import VecNormalize
    from torch import Tensor

    from .spaces import Array
    from .world import Env


RECURRENT = (
    "recurrent policies and rewards are not supported, since a state does not hold their memory; "
    "train without it on gymnasium.wrappers.FrameStackObservation"
)


class Spaces:
    """How an environment's observations reach a model that Stable-Baselines3's code runs."""

    def __init__(self, model: Any, env: str | Env, normalised: bool = False) -> None:  # noqa: ANN401
        import numpy as np
        from gymnasium.spaces import Box

        choices, trained = Actions(model.action_space).size, model.observation_space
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
    """A PPO, A2C or DQN agent, with the preprocessing of observations that it had in training."""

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
        """The agent's VecNormalize, which is saved apart from it and changes how it acts."""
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


def load_agent(given: File) -> BaseAlgorithm:
    """Loads what `save` wrote. That unpickles, so it can run arbitrary code."""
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
