"""Trains the agents that `npm run bench -- distill` distils, and exports them as ONNX.

    whyrl python run bench/distill/train_agents.py bench/distill/agents [NAME...]

The settings follow RL Baselines3 Zoo's, but PPO takes fewer steps, and on LunarLander larger ones.
Of ten checkpoints, the one with the best greedy return is kept.
"""

import copy
import sys
import time
from pathlib import Path
from typing import Any

import gymnasium as gym
import numpy as np
import torch
import whyrl
from stable_baselines3 import DQN, PPO
from stable_baselines3.common.base_class import BaseAlgorithm
from stable_baselines3.common.callbacks import BaseCallback
from stable_baselines3.common.env_util import make_vec_env
from stable_baselines3.common.evaluation import evaluate_policy
from stable_baselines3.common.vec_env import VecNormalize, sync_envs_normalization

WIDE = {"policy_kwargs": {"net_arch": [256, 256]}}
# With a render mode, LunarLander simulates its exhaust too, and is several times slower.
UNRENDERED = {"render_mode": None}

# By name: the algorithm, the environment, the steps, and the algorithm's settings.
AGENTS: dict[str, tuple[Any, str, int, dict[str, Any]]] = {
    "ppo-cartpole": (
        PPO,
        "CartPole-v1",
        50_000,
        dict(n_envs=8, n_steps=32, batch_size=256, gae_lambda=0.8, gamma=0.98, n_epochs=20)
        | dict(learning_rate=lambda left: 1e-3 * left, clip_range=lambda left: 0.2 * left),
    ),
    "ppo-acrobot": (
        PPO,
        "Acrobot-v1",
        200_000,
        dict(normalize=True, n_envs=16, n_steps=256, gae_lambda=0.94, n_epochs=4),
    ),
    "dqn-mountaincar": (
        DQN,
        "MountainCar-v0",
        120_000,
        dict(learning_rate=4e-3, batch_size=128, buffer_size=10_000, learning_starts=1000)
        | dict(gamma=0.98, target_update_interval=600, train_freq=16, gradient_steps=8)
        | dict(exploration_fraction=0.2, exploration_final_eps=0.07, **WIDE),
    ),
    "ppo-lunarlander": (
        PPO,
        "LunarLander-v3",
        800_000,
        dict(normalize=True, n_envs=32, n_steps=256, batch_size=512, n_epochs=6, ent_coef=0.01)
        | dict(gae_lambda=0.98, gamma=0.999, learning_rate=lambda left: 2e-3 * left),
    ),
}


class KeepBest(BaseCallback):
    """Remembers the best checkpoint's weights and normalisation."""

    def __init__(self, source: str, every: int, normalize: bool) -> None:
        super().__init__()
        env = make_vec_env(source, 10, seed=1000, env_kwargs=UNRENDERED)
        self.env = VecNormalize(env, training=False, norm_reward=False) if normalize else env
        self.every, self.best = every, -np.inf

    def _on_step(self) -> bool:
        if self.n_calls % self.every == 0:
            sync_envs_normalization(self.training_env, self.env)
            mean, _ = evaluate_policy(self.model, self.env, 10)
            print(f"{self.num_timesteps} steps: {mean:.0f}", flush=True)
            if mean >= self.best:
                statistics = getattr(self.env, "obs_rms", None)
                self.best = mean
                self.kept = copy.deepcopy((self.model.policy.state_dict(), statistics))
        return True


def train(name: str, out: Path) -> None:
    kind, source, steps, settings = AGENTS[name]
    count, normalize = settings.pop("n_envs", 1), settings.pop("normalize", False)
    env = make_vec_env(source, count, seed=0, env_kwargs=UNRENDERED)
    env = VecNormalize(env) if normalize else env
    best = KeepBest(source, steps // count // 10, normalize)
    agent: BaseAlgorithm = kind("MlpPolicy", env, seed=0, **settings).learn(steps, best)
    weights, statistics = best.kept
    agent.policy.load_state_dict(weights)
    scaler = "none"
    if normalize:
        env.obs_rms = statistics
        env.save(scaler := str(out.with_suffix(".pkl")))
    whyrl.export_agent(agent, source, str(out), vec_normalize=scaler, force=True)
    print(f"{name}: best greedy return {best.best:.0f}")


class TaxiValues(torch.nn.Module):
    """No RL agent: a layer on the one-hot state, whose weights are value iteration's Q-values."""

    def __init__(self) -> None:
        super().__init__()
        moves = gym.make("Taxi-v3").unwrapped.P
        table = np.array([[moves[s][a][0] for a in range(6)] for s in range(500)])
        following, reward, done = table[..., 1].astype(int), table[..., 2], table[..., 3]
        q = np.zeros((500, 6))
        for _ in range(1000):
            q = reward + 0.99 * (1 - done) * q.max(1)[following]
        self.q = torch.nn.Parameter(torch.tensor(q, dtype=torch.float32))

    def forward(self, state: torch.Tensor) -> torch.Tensor:
        return (state == torch.arange(500.0)).float() @ self.q


class MountainCarValues(torch.nn.Module):
    """No RL agent either: a network that is fitted to value iteration's advantages on a grid."""

    LOW, SPAN, CELLS = torch.tensor([-1.2, -0.07]), torch.tensor([1.8, 0.14]), 200

    def __init__(self) -> None:
        super().__init__()
        axis = torch.linspace(0, 1, self.CELLS)
        states = self.LOW + self.SPAN * torch.cartesian_prod(axis, axis)
        x, v = states.T[:, :, None]
        v = (v + 0.001 * torch.arange(-1, 2) - 0.0025 * torch.cos(3 * x)).clamp(-0.07, 0.07)
        x = (x + v).clamp(-1.2, 0.6)
        following = self.scaled(torch.stack([x, v * ((x > -1.2) | (v > 0))], -1)).flip(-1)[None]
        q = torch.zeros_like(x)
        for _ in range(200):
            values = q.max(1).values.reshape(1, 1, self.CELLS, self.CELLS)
            later = torch.nn.functional.grid_sample(values, following, align_corners=True)[0, 0]
            q = -1 + (x < 0.5) * later
        advantages = (q - q.max(1, keepdim=True).values).clamp(min=-2)

        torch.manual_seed(0)
        linear, relu = torch.nn.Linear, torch.nn.ReLU
        self.net = torch.nn.Sequential(linear(2, 64), relu(), linear(64, 64), relu(), linear(64, 3))
        adam = torch.optim.Adam(self.parameters(), 3e-3)
        for rows in torch.randint(len(states), (4000, 256)):
            adam.zero_grad()
            torch.nn.functional.mse_loss(self(states[rows]), advantages[rows]).backward()
            adam.step()

    def scaled(self, state: torch.Tensor) -> torch.Tensor:
        return 2 * (state - self.LOW) / self.SPAN - 1

    def forward(self, state: torch.Tensor) -> torch.Tensor:
        return self.net(3 * self.scaled(state))


PLANNED = {
    "q-taxi": (TaxiValues, "Taxi-v3"),
    "q-mountaincar": (MountainCarValues, "MountainCar-v0"),
}

torch.set_num_threads(1)
folder = Path(sys.argv[1])
folder.mkdir(parents=True, exist_ok=True)
for name in sys.argv[2:] or [*PLANNED, *AGENTS]:
    began, out = time.process_time(), folder / f"{name}.onnx"
    if name in PLANNED:
        module, source = PLANNED[name]
        whyrl.export_module(module(), source, str(out), output="values", force=True)
    else:
        train(name, out)
    print(f"{name}: {time.process_time() - began:.0f} s", flush=True)
