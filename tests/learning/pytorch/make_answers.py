"""Trains a small network in PyTorch, and writes its weights to answers.json for the tests.

Run it by hand where torch is installed. It does not import nnsim.
"""

import json
import math
from pathlib import Path

import torch
from torch import nn, optim
from torch.optim import lr_scheduler

EPOCHS, BATCH, RATE, DECAY = 7, 4, 0.05, 3


class Sine(nn.Module):
    def forward(self, s):
        return s.sin()


ACTIVATIONS = {"tanh": nn.Tanh, "gelu": nn.GELU, "softplus": nn.Softplus, "sin": Sine}
OPTIMIZERS = {
    "sgd": lambda w, beta: optim.SGD(w, RATE),
    "momentum": lambda w, beta: optim.SGD(w, RATE, momentum=beta),
    "nesterov": lambda w, beta: optim.SGD(w, RATE, momentum=beta, nesterov=True),
    "adagrad": lambda w, beta: optim.Adagrad(w, RATE, eps=1e-8),
    "rmsprop": lambda w, beta: optim.RMSprop(w, RATE, alpha=0.9, eps=1e-8),
    "adam": lambda w, beta: optim.Adam(w, RATE),
}
SCHEDULES = {
    "constant": lambda o: lr_scheduler.LambdaLR(o, lambda e: 1),
    "inverse": lambda o: lr_scheduler.LambdaLR(o, lambda e: DECAY / (DECAY + e)),
    "exponential": lambda o: lr_scheduler.ExponentialLR(o, math.exp(-math.log(2) / DECAY)),
    "step": lambda o: lr_scheduler.StepLR(o, DECAY, 0.5),
    "cosine": lambda o: lr_scheduler.CosineAnnealingLR(o, EPOCHS),
}
CASES = [
    *({"optimizer": name} for name in OPTIMIZERS),
    {"optimizer": "momentum", "momentum": 0.5},
    {"optimizer": "nesterov", "momentum": 0.7, "l2": 0.01},
    *({"activation": name} for name in ("gelu", "softplus", "sin")),
    *({"schedule": name, "decay_epochs": DECAY} for name in ("inverse", "exponential", "step")),
    {"schedule": "cosine", "decay_epochs": EPOCHS, "optimizer": "momentum"},
]


def network(activation):
    torch.manual_seed(1)
    theta = ACTIVATIONS[activation]
    return nn.Sequential(nn.Linear(2, 3), theta(), nn.Linear(3, 2), theta(), nn.Linear(2, 1))


def matrices(model):
    return [torch.vstack([layer.bias, layer.weight.T]).tolist() for layer in model[::2]]


def trained(case, x, y):
    model = network(case.get("activation", "tanh"))
    optimizer = OPTIMIZERS[case.get("optimizer", "sgd")](
        model.parameters(), case.get("momentum", 0.9)
    )
    schedule = SCHEDULES[case.get("schedule", "constant")](optimizer)
    for _ in range(EPOCHS):
        for inputs, targets in zip(x.split(BATCH), y.split(BATCH), strict=True):
            optimizer.zero_grad()
            penalty = case.get("l2", 0) * sum((layer.weight**2).sum() for layer in model[::2])
            (nn.functional.mse_loss(model(inputs), targets) + penalty).backward()
            optimizer.step()
        schedule.step()
    return matrices(model)


if __name__ == "__main__":
    torch.set_default_dtype(torch.float64)
    torch.manual_seed(0)
    x, y = 2 * torch.randn(10, 2), torch.randn(10, 1)
    answers = {
        "torch": torch.__version__,
        "x": x.tolist(),
        "y": y.tolist(),
        "start": matrices(network("tanh")),
        "options": {"epochs": EPOCHS, "batch_size": BATCH, "learning_rate": RATE},
        "cases": [{"options": case, "weights": trained(case, x, y)} for case in CASES],
    }
    Path(__file__).with_name("answers.json").write_text(json.dumps(answers) + "\n")
