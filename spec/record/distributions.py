"""Records PyTorch's log-probabilities, entropies and gradients, for spec/nn/policy-heads.spec.ts.

Needs pytorch-cpu. Run it from the repository's root.
"""

import json

import torch
from torch import Tensor
from torch.distributions import Categorical, Normal

torch.manual_seed(0)
ROWS, WIDTHS = 6, [3, 2, 4]


def recorded(inputs: dict, actions: Tensor, log_pi: Tensor, entropy: Tensor) -> dict:
    """With the gradients of a weighted sum of the log-probabilities, and of the mean entropy."""
    weights = torch.randn(ROWS)
    record = {**inputs, "actions": actions, "weights": weights, "logPi": log_pi, "entropy": entropy}
    for name, loss in [("logPi", weights @ log_pi), ("entropy", entropy.mean())]:
        gradients = torch.autograd.grad(
            loss, list(inputs.values()), retain_graph=True, materialize_grads=True
        )
        record |= {f"{name}/{key}": value for key, value in zip(inputs, gradients, strict=True)}
    return {name: value.tolist() for name, value in record.items()}


means = torch.randn(ROWS, 3, requires_grad=True)
log_std = torch.tensor([-1.5, 0.0, 0.7], requires_grad=True)
normal = Normal(means, log_std.exp())
drawn = normal.sample()
gaussian = recorded(
    {"means": means, "logStd": log_std},
    drawn,
    normal.log_prob(drawn).sum(1),
    normal.entropy().sum(1),
)

logits = torch.randn(ROWS, sum(WIDTHS), requires_grad=True)
heads = [Categorical(logits=part) for part in logits.split(WIDTHS, dim=1)]
chosen = torch.stack([head.sample() for head in heads], dim=1)
multi = recorded(
    {"logits": logits},
    chosen,
    sum(head.log_prob(chosen[:, i]) for i, head in enumerate(heads)),
    sum(head.entropy() for head in heads),
)

with open("spec/fixtures/distributions.json", "w", encoding="utf-8") as out:
    json.dump({"torch": torch.__version__, "gaussian": gaussian, "multi": multi}, out)
