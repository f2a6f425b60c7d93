"""Runs Stable-Baselines3's agents and imitation's rewards through those libraries' own code."""

from __future__ import annotations

import copy
import json
import os
import zipfile
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path
from typing import TYPE_CHECKING, Any

from .common import File, Refusal, imported
from .observations import Observations
from .spaces import Action, numbers
from .world import Step, World, normalises, reset, sample

if TYPE_CHECKING:
    from stable_baselines3.common.base_class import BaseAlgorithm
    from stable_baselines3.common.vec_env import VecNormalize
    from torch import Tensor

    from .spaces import Array
    from .world import Env


RECURRENT = (
    "recurrent policies and rewards are not supported, since a state does not hold their memory; "
    "train without it on stacked frames, with VecFrameStack or FrameStackObservation"
)
# Each algorithm is known by an attribute that the later ones lack. DDPG is a TD3 with no delay.
ALGORITHMS = {
    "exploration_fraction": "DQN",
    "target_entropy": "SAC",
    "policy_delay": "TD3",
    "clip_range": "PPO",
    "gae_lambda": "A2C",
}


def recording(world: World, output: str, **columns: object) -> dict[str, Any]:
    """What NAME.recorded.json holds. Parity needs the action space, and has no world to ask."""
    space, recorded = world.space, {"version": 1, "output": output, **columns}
    if space.kind == "box":
        return recorded | {"bounds": {"low": space.low, "high": space.high}}
    return recorded | ({"heads": space.counts} if space.kind == "multi-discrete" else {})


class Agent:
    """An agent of Stable-Baselines3, with the preprocessing that it had in training."""

    def __init__(
        self, given: File | BaseAlgorithm, env: str | Env, vec_normalize: File | VecNormalize | None
    ) -> None:
        from gymnasium.wrappers import NormalizeObservation

        self.model: Any = load_agent(given) if isinstance(given, str | os.PathLike) else given
        self.policy: Any = self.model.policy
        for kind in type(self.policy).__mro__:
            self.algorithm = algorithm_of(vars(self.model), kind.__module__)
        self.observations = Observations(self.model, env, self.find_scaler(vec_normalize))
        self.world, training = self.observations.world, self.model.get_env()
        if training and any(training.env_is_wrapped(NormalizeObservation)):
            if not normalises(self.world.env):
                raise Refusal("the agent was trained under NormalizeObservation, which env lacks")
        gaussian = "squashedGaussian" if self.policy.squash_output else "gaussian"
        drawn = gaussian if self.world.space.kind == "box" else "logits"
        # What `scores` gives.
        self.output = {"DQN": "values", "TD3": "action"}.get(self.algorithm, drawn)

    def find_scaler(self, given: File | VecNormalize | None) -> Any:  # noqa: ANN401
        """The agent's VecNormalize, which is saved apart from it and changes how it acts."""
        import pickle

        from stable_baselines3.common.vec_env import VecNormalize

        model = self.model
        # A raw observation is in the file of any off-policy agent, and else under VecNormalize.
        maybe = model._last_original_obs is not None
        scaler = model.get_vec_normalize_env() if given is None else given
        if scaler is None and maybe:
            raise Refusal(
                "an off-policy agent's file does not show whether it was trained under "
                "VecNormalize; give its statistics with --vec-normalize FILE, or say "
                "--vec-normalize none"
                if self.algorithm in ("DQN", "SAC", "TD3")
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

    def predict(self, observation: object, deterministic: bool = True) -> Action:
        seen = self.observations.for_library(observation)
        return self.world.space.read(self.model.predict(seen, deterministic=deterministic)[0])

    def batch_for(self, observation: object) -> Any:  # noqa: ANN401
        return self.policy.obs_to_tensor(self.observations.for_library(observation))[0]

    def act(self, observation: object, deterministic: bool = True) -> Action:
        """What `predict` gives or, if the action mask forbids that, a choice among the allowed."""
        import torch

        space, allowed = self.world.space, self.world.allowed
        action = self.predict(observation, deterministic)
        if not allowed or space.allows(action, allowed):
            return action
        with torch.no_grad():
            scores: Any = self.scores(self.batch_for(observation))[0].cpu()
        heads = scores.masked_fill(~torch.tensor(allowed), -torch.inf).split(space.counts)
        draws = not deterministic and self.output == "logits"
        return space.read(
            [int(x.softmax(0).multinomial(1) if draws else x.argmax()) for x in heads]
        )

    def distribution(self, batch: object) -> Any:  # noqa: ANN401
        """The library's distribution over actions, in PPO, A2C and SAC."""
        if self.algorithm != "SAC":
            return self.policy.get_distribution(batch)
        mean, log_std, more = self.policy.actor.get_action_dist_params(batch)
        return self.policy.actor.action_dist.proba_distribution(mean, log_std, **more)

    def scores(self, batch: object) -> Tensor:
        """What `predict` chooses by: Q-values, logits, a Gaussian's parameters, or the action."""
        import torch
        from torch.distributions import Bernoulli, Normal

        if self.algorithm == "TD3":
            scaled: Tensor = self.policy.actor(batch)
            low, high = (
                torch.tensor(bound, dtype=torch.float32, device=scaled.device)
                for bound in (self.world.space.low, self.world.space.high)
            )
            return low + 0.5 * (scaled + 1) * (high - low)
        if self.algorithm == "DQN":
            scores: Tensor = self.policy.q_net(batch)
        elif isinstance(inner := self.distribution(batch).distribution, Normal):
            # Under gSDE this is the Gaussian that its noise has in this state.
            return torch.cat([inner.loc, inner.scale.log()], 1)
        elif isinstance(inner, Bernoulli):
            # Each bit is a head of two options, and sigmoid(x) is the softmax of (0, x).
            scores = torch.stack([torch.zeros_like(inner.logits), inner.logits], 2).flatten(1)
        else:
            heads = inner if isinstance(inner, list) else [inner]
            scores = torch.cat([head.logits for head in heads], 1)
        # A masked action may have minus infinity, which JSON cannot hold.
        return scores.clamp(min=-1e30)

    def refuse_overrides(self) -> None:
        """Code between scores and action may act only in rare states, unseen by parity."""
        names = "predict _predict obs_to_tensor unscale_action get_actions mode sample".split()
        owners = [self.model, self.policy]
        owners += [getattr(self.policy, name, None) for name in ("q_net", "actor")]
        if self.algorithm not in ("DQN", "TD3"):
            owners.append(self.distribution(self.batch_for(reset(self.world.env, 0)[0])))
        methods = [(owner, name) for owner in owners for name in names]
        if self.algorithm == "SAC":
            methods.append((self.policy.actor, "forward"))
        for owner, name in methods:
            method = getattr(owner, name, None)
            if callable(method) and not method.__module__.startswith("stable_baselines3."):
                raise Refusal(
                    f"{type(owner).__name__} overrides {name}, which an export cannot follow; "
                    "`whyrl python record` logs what the agent does"
                )

    def recorded(self, output: str) -> dict[str, Any]:
        """What the library gives for some observations, and the action that `predict` takes."""
        import torch

        if output not in ("action", self.output, self.output.replace("logits", "probabilities")):
            raise Refusal(f"this {self.algorithm} agent gives {self.output}, and no {output}")

        def row(state: object) -> list[float]:
            scores: Any = self.scores(self.batch_for(state))[0]
            if output == "probabilities":
                scores = torch.cat([x.softmax(0) for x in scores.split(self.world.space.counts)])
            return numbers(scores.cpu())

        states = [step.state for step in sample(self.world, self.act)]
        inputs = {"state": [self.world.numbers(state) for state in states]}
        actions = [numbers(self.predict(state)) for state in states]
        if output == "action":
            return recording(self.world, output, inputs=inputs, outputs=actions)
        with torch.no_grad():
            outputs = [row(state) for state in states]
        return recording(self.world, output, inputs=inputs, outputs=outputs, actions=actions)

    def forward(self, states: Tensor) -> Tensor:
        """From raw observations to scores."""
        return self.scores(self.observations.for_graph(states))


class ImitationReward:
    """A RewardNet of the imitation library, whose `forward` expects `preprocess` to have run."""

    def __init__(self, net: Any, env: str | Env) -> None:  # noqa: ANN401
        self.net, self.observations = net, Observations(net, env)

    def predict(self, steps: Sequence[Step]) -> Array:
        import numpy as np

        seen, sent = self.observations.for_library, self.observations.world.space.sent
        rows = [(seen(s.state), sent(s.action), seen(s.next_state), s.done) for s in steps]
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
        state, next_state = map(self.observations.for_graph, (state, next_state))
        rewards: Tensor = self.net(*self.net.preprocess(state, action, next_state, done))
        return rewards


def algorithm_of(attributes: dict[str, Any], policy_module: str) -> str:
    if "_last_lstm_states" in attributes or "recurrent" in policy_module:
        raise Refusal(RECURRENT)
    found = [name for attribute, name in ALGORITHMS.items() if attribute in attributes]
    if not found or policy_module.startswith("sb3_contrib"):
        raise Refusal(
            "it is no PPO, A2C, DQN, SAC, TD3 or DDPG agent; "
            "give its network to whyrl.export_module"
        )
    return found[0]


def load_agent(given: File) -> BaseAlgorithm:
    """Loads what `save` wrote. That unpickles, so it can run arbitrary code."""
    path = next((p for p in (Path(given), Path(f"{given}.zip")) if p.is_file()), Path(given))
    try:
        with zipfile.ZipFile(path) as archive:
            data = json.loads(archive.read("data"))
        kind = algorithm_of(data, data["policy_class"].get("__module__", ""))
    except (zipfile.BadZipFile, KeyError, json.JSONDecodeError):
        raise Refusal(
            f"{path} is not a Stable-Baselines3 agent; for PyTorch weights, write a function that "
            "builds the module and loads them, and name it as MODULE:FUNCTION"
        ) from None
    sb3 = imported("stable_baselines3")
    # Schedules are pickled code, which often fails under another Python. Acting needs none.
    unused: dict[str, Any] = {
        "learning_rate": 0.0,
        "lr_schedule": None,
        "exploration_schedule": None,
    }
    unused |= {"clip_range": 0.1, "clip_range_vf": None, "buffer_size": 1}
    # Nor does it need a replay buffer, and HER's cannot be made without an environment.
    unused |= {"replay_buffer_class": None, "replay_buffer_kwargs": {}, "action_noise": None}
    agent: BaseAlgorithm = getattr(sb3, kind).load(path, device="cpu", custom_objects=unused)
    return agent
