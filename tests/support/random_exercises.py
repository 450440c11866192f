"""Random exercises, each as nnsim's update and as a question for the pencil student."""

import random
from itertools import pairwise

import numpy as np

from nnsim.data.points import Columns, Points, numbered_inputs, numbered_targets
from nnsim.experiment.io.initial_weights import start_from
from nnsim.experiment.playback import Goal, advance
from nnsim.experiment.training.stepper import always
from nnsim.teaching.checking.answer_file import parse_answers
from nnsim.teaching.checking.answers import answer_key
from nnsim.teaching.checking.verdict import Attempt
from nnsim.teaching.worked.update import next_update
from support.pencil_student import HIDDEN, Question, as_json

OPTIMIZERS = ("momentum", "nesterov", "adagrad", "rmsprop", "adam")


def update_of(weights, xs, ys, steps=0, classes=(), **settings):
    targets = numbered_targets(len(ys[0]))
    points = Points.of(Columns(numbered_inputs(len(xs[0])), targets, classes), xs, ys)
    run = start_from(weights, points, {"model": "mlp", "order": "in-order"} | settings)
    return next_update(advance(run, Goal(steps), always) if steps else run)


def question_of(update):
    """Only what a worksheet would give: the settings, weights, points, memories and masks."""
    settings, state = update.run.settings, update.run.state
    perceptron = settings.model == "perceptron"

    def listed(flat):
        return [w.tolist() for w in update.layers(flat)]

    return Question(
        listed(state.weights),
        update.x[0].tolist(),
        (update.sample.labels if perceptron else update.sample.y).tolist(),
        list(settings.layer_activations),
        settings.loss,
        update.rate,
        settings.steepness,
        settings.l1,
        settings.l2,
        settings.optimizer,
        [listed(row) for row in state.memory],
        state.updates,
        settings.trains_biases,
        settings.dropout,
        [update.mask(layer).tolist() for layer in range(len(update.factors))],
        perceptron,
    )


def attempt(update, typed):
    return Attempt(update, parse_answers(as_json(typed).encode(), answer_key(update)))


def random_update(seed):
    draw = random.Random(seed)
    kind = draw.choices(["perceptron", "linear", "mlp"], [1, 1, 8])[0]
    digits = draw.choice([1, 1, 2, 17])

    def numbers(*size, reach=1.0):
        values = [round(draw.uniform(-reach, reach), digits) for _ in range(int(np.prod(size)))]
        return np.reshape(values, size).tolist()

    hidden = [draw.randint(1, 3) for _ in range(draw.choice([0, 1, 1, 1, 1, 2]) * (kind == "mlp"))]
    shape = [draw.randint(1, 3), *hidden, draw.choice([1, 1, 2, 2, 3])]
    count = 1 if kind == "perceptron" else draw.choice([1, 1, 1, 2, 4])
    settings = {"model": kind, "learning_rate": draw.choice([0.1, 0.25, 0.5, 1])}
    settings["freeze_biases"] = draw.random() < 0.1
    if kind == "perceptron":
        classes = ("a", "b", "c")[: draw.choice([2, 3])]
        weights = [numbers(shape[0] + 1, 1 if len(classes) == 2 else 3)]
        settings["output_activation"] = draw.choice(["sign", "step"])
        label = [[draw.randrange(len(classes))]]
        return update_of(weights, numbers(1, shape[0], reach=2), label, 0, classes, **settings)
    ys = numbers(count, shape[-1])
    settings |= {"solver": "gradient", "loss": draw.choice(["squared", "half-squared"])}
    if kind == "mlp":
        usual = ("tanh", "sigmoid") * 4
        output = draw.choice([*usual, *HIDDEN, *["softmax"] * 5 * (shape[-1] > 1)])
        settings["output_activation"] = output
        if hidden:
            settings["activation"] = [draw.choice([*usual, *HIDDEN]) for _ in hidden]
            settings["dropout"] = draw.choice([0] * 6 + [0.3, 0.5])
        if output in ("sigmoid", "softmax"):
            ys = np.eye(shape[-1] + (output == "sigmoid"))[:, : shape[-1]].tolist()
            ys = draw.choices(ys, k=count)
            settings["loss"] = draw.choice([settings["loss"], "cross-entropy"])
        settings["steepness"] = draw.choice([1] * 7 + [2])
    settings["l2"] = draw.choice([0] * 4 + [0.1])
    settings["l1"] = draw.choice([0] * 9 + [0.05])
    settings["optimizer"] = draw.choice(["sgd"] * 10 + [*OPTIMIZERS])
    steps = draw.choice([0, 2]) if settings["optimizer"] != "sgd" else 0
    if steps:
        settings |= {"learning_rate": 0.1, "schedule": draw.choice(["constant", "inverse"])}
    weights = [numbers(inputs + 1, neurons) for inputs, neurons in pairwise(shape)]
    return update_of(weights, numbers(count, shape[0], reach=2), ys, steps, **settings)
