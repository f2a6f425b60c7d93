"""Runs exported rules and guardrails, with no part of whyrl, and prints what they did."""

import json
import sys
from typing import Any

import gymnasium as gym
import numpy as np
from gymnasium.utils.env_checker import check_env

Case = dict[str, Any]


def module_of(case: Case) -> dict[str, Any]:
    module: dict[str, Any] = {}
    exec(case["source"].encode(), module)
    return module


def in_numpy(cell: object) -> object:
    """A cell as an observation holds it."""
    if isinstance(cell, bool | str):
        return np.bool_(cell) if isinstance(cell, bool) else cell
    return np.float32(np.nan if cell is None else cell)  # type: ignore[arg-type]


def decide(case: Case) -> list[object]:
    module = module_of(case)
    narrow = [{name: in_numpy(cell) for name, cell in row.items()} for row in case["narrow"]]
    return [module["decide"](row) for row in case["rows"] + narrow]


def act(case: Case) -> list[object]:
    module = module_of(case)
    return [np.asarray(module["act"](*state)).tolist() for state in case["states"]]


def mask(case: Case) -> list[object]:
    module = module_of(case)
    return [module["action_mask"](*state) for state in case["states"]]


def make(case: Case) -> gym.Env[Any, Any]:
    return gym.make(case["id"], disable_env_checker=True, max_episode_steps=case["steps"])


def play(case: Case) -> list[object]:
    """Each step's reward and the numbers that it led to."""
    env, choose = make(case), module_of(case)["act"]
    steps: list[object] = []
    for seed in case["seeds"]:
        (obs, info), is_over = env.reset(seed=seed), False
        while not is_over:
            masks = [info["action_mask"]] if "action_mask" in info else []
            if env.has_wrapper_attr("action_masks"):
                masks = [env.get_wrapper_attr("action_masks")()]
            action = choose(obs, *masks)
            assert action in env.action_space
            obs, reward, terminated, truncated, info = env.step(action)
            is_over = terminated or truncated
            steps.append([float(reward), np.ravel(obs).tolist() if case["is_flat"] else []])
    return steps


def guard(case: Case) -> list[object]:
    """The returns of always taking the first allowed action. It tries forbidden ones as well."""
    wrapper = module_of(case)["Guardrails"]
    given = [lambda obs, _: dict(angle=obs[2], spin=obs[3])] if case["asks"] else []
    env, strict = wrapper(make(case), *given), wrapper(make(case), *given, strict=True)
    start, replaced = int(env.action_space.start), 0
    returns: list[object] = []
    for seed in case["seeds"]:
        _, info = strict.reset(seed=seed)
        earned, is_over = 0.0, False
        while not is_over:
            allowed = strict.action_masks()
            assert allowed.tolist() == info["action_mask"].tolist()
            assert allowed[strict.action_space.sample(info["action_mask"]) - start]
            if not allowed.all():
                try:
                    strict.step(start + allowed.argmin())
                    raise AssertionError("a forbidden action was taken")
                except ValueError:
                    pass
            _, reward, terminated, truncated, info = strict.step(start + allowed.argmax())
            earned, is_over = earned + reward, terminated or truncated
        returns.append(earned)

        env.reset(seed=seed)
        is_over = False
        while not is_over:
            allowed = env.action_masks()
            _, _, terminated, truncated, info = env.step(start + allowed.argmin())
            assert allowed[info["action_taken"] - start] and info["intervened"] != allowed.all()
            replaced, is_over = replaced + info["intervened"], terminated or truncated
    assert replaced > 0
    if case["id"] == "CartPole-v1":
        check_env(env, skip_render_check=True, skip_close_check=True)
    return returns


JOBS = {job.__name__: job for job in (decide, act, mask, play, guard)}
print(json.dumps([JOBS[case["job"]](case) for case in json.load(sys.stdin.buffer)]))
