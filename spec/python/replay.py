"""Plays [id, arguments, seed, actions] cases in plain Gymnasium, with no copy and no whyrl."""

import json
import sys

import gymnasium as gym
import numpy as np

played = []
for name, arguments, seed, actions in json.load(sys.stdin):
    env = gym.make(name, **arguments)
    env.reset(seed=seed)
    space = env.action_space
    steps = [env.step(np.array(a, space.dtype) if space.shape else a) for a in actions]
    played.append([[np.ravel(s[0]).tolist(), float(s[1]), bool(s[2])] for s in steps])
json.dump(played, sys.stdout)
