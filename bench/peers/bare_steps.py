"""Gymnasium alone. Answers each line "ID STEPS" with the seconds of a step, resets included."""

import sys
import time

import gymnasium as gym

for line in sys.stdin:
    name, steps = line.split()
    env = gym.make(name, disable_env_checker=True)
    env.action_space.seed(0)
    actions = [env.action_space.sample() for _ in range(int(steps))]
    began = time.perf_counter()
    env.reset(seed=0)
    for t, action in enumerate(actions):
        _, _, terminated, truncated, _ = env.step(action)
        if terminated or truncated:
            env.reset(seed=t)
    print((time.perf_counter() - began) / len(actions), flush=True)
