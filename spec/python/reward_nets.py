"""Stands in for the imitation library's reward networks, which conda-forge does not have."""

import numpy as np
import torch
from gymnasium import Space
from stable_baselines3.common.preprocessing import get_flattened_obs_dim, preprocess_obs
from torch import Tensor, nn


class Basic(nn.Module):
    """As in BasicRewardNet, `forward` takes scaled images and one-hot codes from `preprocess`."""

    def __init__(self, observations: Space, actions: Space) -> None:
        super().__init__()
        self.observation_space, self.action_space = observations, actions
        width = 2 * get_flattened_obs_dim(observations) + get_flattened_obs_dim(actions) + 1
        self.mlp = nn.Sequential(nn.Linear(width, 8), nn.Tanh(), nn.Dropout(), nn.Linear(8, 1))

    def forward(self, state: Tensor, action: Tensor, after: Tensor, done: Tensor) -> Tensor:
        parts = [state.flatten(1), action.flatten(1), after.flatten(1), done.reshape(-1, 1)]
        rewards = self.mlp(torch.cat(parts, 1)).squeeze(1)
        assert rewards.shape == state.shape[:1]
        return rewards

    def preprocess(self, *batch: np.ndarray | Tensor) -> tuple[Tensor, ...]:
        *given, done = (x if isinstance(x, Tensor) else torch.as_tensor(x) for x in batch)
        spaces = self.observation_space, self.action_space, self.observation_space
        return *map(preprocess_obs, given, spaces), done.float()

    def predict(self, *batch: np.ndarray) -> np.ndarray:
        training = self.training
        with torch.no_grad():
            rewards = self.eval()(*self.preprocess(*batch)).numpy()
        self.train(training)
        return rewards

    def predict_processed(self, *batch: np.ndarray) -> np.ndarray:
        return self.predict(*batch)


class Normalized(Basic):
    """As in NormalizedRewardNet, only `predict_processed` normalises."""

    def predict_processed(self, *batch: np.ndarray) -> np.ndarray:
        return self.predict(*batch) - 1
