"""Records episodes of Gymnasium's Pendulum-v1, for spec/env/pendulum.spec.ts.

Needs gymnasium. Run it from the repository's root.
"""

import json
import random

import gymnasium
import numpy as np

with open("spec/fixtures/pendulum.jsonl", "w", encoding="utf-8") as out:
    for seed in range(4):
        world = gymnasium.make("Pendulum-v1")
        world.reset(seed=seed)
        start = dict(zip(["angle", "spin"], world.unwrapped.state, strict=True))
        dice = random.Random(seed)
        actions, rewards, ended = [], [], False
        while not ended:
            # Pushing with the spin reaches the top, and then the limit on the spin.
            push = 2.0 * float(np.sign(world.unwrapped.state[1]))
            actions.append([push if seed % 2 else round(dice.uniform(-2, 2), 2)])
            observation, reward, _, ended, _ = world.step(np.array(actions[-1]))
            rewards.append(round(float(reward), 9))
        episode = {"start": start, "actions": actions, "rewards": rewards}
        print(json.dumps({**episode, "end": observation.tolist()}), file=out)
