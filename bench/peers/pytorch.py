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
from torch.nn import functional
from torch.optim.adam import adam


def prepare(path: str) -> Callable[[], float]:
    with safe_open(path, "pt") as file:
        tensors = {name: file.get_tensor(name).clone() for name in file.keys()}
        metadata = file.metadata()
    if "layers" not in metadata:
        return lambda: (tensors["a"] @ tensors["b"])[-1, -1].item()

    # Convolutions are quicker with channels last, so everything is turned before any timing.
    for name, tensor in tensors.items():
        if tensor.dim() == 4:
            tensors[name] = tensor.contiguous(memory_format=torch.channels_last)
    x, y = tensors.pop("x"), tensors.pop("y")
    parameters = [tensor.requires_grad_() for tensor in tensors.values()]
    layers = [
        (layer, tensors.get(f"{i}.weight"), tensors.get(f"{i}.bias"))
        for i, layer in enumerate(json.loads(metadata["layers"]))
    ]
    first, second = ([torch.zeros_like(p) for p in parameters] for _ in range(2))
    steps = [torch.zeros(()) for _ in parameters]
    settings = {"beta1": 0.9, "beta2": 0.999, "eps": 1e-8, "weight_decay": 0}
    settings |= {"lr": float(metadata["learningRate"]), "amsgrad": False, "maximize": False}

    # Functions alone: modules and an optimiser object would add Python's time to that of the work.
    def step() -> float:
        value = x
        for layer, weight, bias in layers:
            if layer["type"] == "linear":
                value = functional.linear(value, weight, bias)
            elif layer["type"] == "conv2d":
                value = functional.conv2d(value, weight, bias, layer["stride"])
            else:
                value = value.relu_() if layer["type"] == "relu" else value.flatten(1)
        loss = functional.mse_loss(value, y)
        gradients = list(torch.autograd.grad(loss, parameters))
        with torch.no_grad():
            adam(parameters, gradients, first, second, [], steps, fused=True, **settings)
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
