"""PyTorch and Stable-Baselines3 as a runner (see ../runner.ts), on one thread."""

import json
import statistics
import sys
import time
from collections.abc import Callable

import torch
from gymnasium.wrappers import RescaleAction
from safetensors import safe_open
from stable_baselines3 import PPO
from stable_baselines3.common.env_util import make_vec_env
from torch import nn


def module_for(layer: dict, weight: torch.Tensor | None) -> nn.Module:
    if weight is None:
        return nn.ReLU() if layer["type"] == "relu" else nn.Flatten()
    outputs, inputs, *kernel = weight.shape
    return (
        nn.Conv2d(inputs, outputs, kernel, layer["stride"])
        if kernel
        else nn.Linear(inputs, outputs)
    )


def prepare(path: str) -> Callable[[], float]:
    with safe_open(path, "pt") as file:
        tensors = {name: file.get_tensor(name).clone() for name in file.keys()}
        metadata = file.metadata()
    if "layers" not in metadata:
        return lambda: (tensors["a"] @ tensors["b"])[-1, -1].item()

    x, y = tensors.pop("x"), tensors.pop("y")
    layers = enumerate(json.loads(metadata["layers"]))
    network = nn.Sequential(*(module_for(layer, tensors.get(f"{i}.weight")) for i, layer in layers))
    network.load_state_dict(tensors)
    adam = torch.optim.Adam(network.parameters(), float(metadata["learningRate"]), fused=True)

    def step() -> float:
        adam.zero_grad()
        loss = nn.functional.mse_loss(network(x), y)
        loss.backward()
        adam.step()
        return loss.item()

    return step


def repeat(work: Callable[[], float], calls: int, seconds: float) -> dict:
    values = []
    began, cpu_before = time.perf_counter(), time.process_time()
    while len(values) < calls or time.perf_counter() - began < seconds:
        values.append(work())
    return {"values": values[:calls], "ms": 1000 * (time.process_time() - cpu_before) / len(values)}


def ppo(request: dict) -> dict:
    # As in whyrl, the actor's -1 and 1 stand for the bounds of a box.
    is_box = request["world"] == "Pendulum-v1"
    wrapper = (lambda env: RescaleAction(env, -1.0, 1.0)) if is_box else None
    agent = PPO(
        "MlpPolicy",
        make_vec_env(request["world"], request["players"], wrapper_class=wrapper),
        learning_rate=request["learningRate"],
        n_steps=request["stepsPerPlayer"],
        batch_size=request["minibatchSize"],
        gamma=request["gamma"],
        seed=request["seed"],
        device="cpu",
    )
    began = time.perf_counter()
    agent.learn(request["steps"])
    seconds = time.perf_counter() - began
    return {
        "seconds": seconds,
        "meanReturn": statistics.mean(episode["r"] for episode in agent.ep_info_buffer),
    }


def main() -> None:
    torch.set_num_threads(1)
    for line in sys.stdin:
        request = json.loads(line)
        if "prepare" in request:
            work = prepare(request["prepare"])
        answer = (
            ppo(request["ppo"])
            if "ppo" in request
            else repeat(work, request["calls"], request["seconds"])
        )
        print(json.dumps(answer), flush=True)


main()
