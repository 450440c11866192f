"""A student with a pencil, who works one number at a time and shares no code with nnsim.

`work` returns the answers as the student would type them.
"""

import json
import math
from dataclasses import dataclass, field

SLOPE_MISTAKES = ("slope-of-output", "slope-of-sum", "other-slope")
HIDDEN = ("tanh", "sigmoid", "relu", "leaky-relu", "gelu", "softplus", "sin", "identity")


@dataclass(eq=False)
class Question:
    weights: list
    xs: list
    ys: list
    """The targets. For a perceptron, the number of the point's class."""
    thetas: list
    loss: str = "squared"
    rate: float = 0.5
    steepness: float = 1.0
    l1: float = 0.0
    l2: float = 0.0
    optimizer: str = "sgd"
    memory: list = field(default_factory=list)
    """For each of the optimizer's memories, a value for each weight."""
    updates: int = 0
    trains_biases: bool = True
    dropout: float = 0.0
    masks: list = field(default_factory=list)
    """For each hidden layer, point and neuron."""
    perceptron: bool = False


def phi(s):
    return (1 + math.erf(s / math.sqrt(2))) / 2


def theta(name, s, k):
    return {
        "tanh": lambda: math.tanh(s),
        "sigmoid": lambda: 1 / (1 + math.exp(-k * s)),
        "relu": lambda: max(s, 0),
        "leaky-relu": lambda: s if s > 0 else s / 100,
        "gelu": lambda: s * phi(s),
        "softplus": lambda: math.log(1 + math.exp(s)),
        "sin": lambda: math.sin(s),
        "identity": lambda: s,
        "sign": lambda: 1 if s > 0 else -1,
        "step": lambda: 1 if s > 0 else 0,
    }[name]()


def slope(name, s, x, k):
    return {
        "tanh": lambda: 1 - x * x,
        "sigmoid": lambda: k * x * (1 - x),
        "relu": lambda: 1 if s > 0 else 0,
        "leaky-relu": lambda: 1 if s > 0 else 0.01,
        "gelu": lambda: phi(s) + s * math.exp(-s * s / 2) / math.sqrt(2 * math.pi),
        "softplus": lambda: 1 / (1 + math.exp(-s)),
        "sin": lambda: math.cos(s),
        "identity": lambda: 1,
    }[name]()


class Student:
    """`habit` says what is rounded before going on: "nothing", "results", "everything", a "guard"
    digit beyond those typed, or each number by a "coin". `slip` is a key, a layer and an amount
    that is added to its first number."""

    def __init__(self, decimals, habit="results", mistakes=(), coin=None, slip=None):
        self.decimals, self.habit, self.mistakes = decimals, habit, set(mistakes)
        self.coin, self.slip = coin, slip

    def result(self, value):
        """What is typed, and what the work goes on with."""
        if self.habit == "guard":
            return value, round(value, self.decimals + 1)
        keeps = self.habit == "nothing" or (self.habit == "coin" and self.coin.random() < 0.5)
        return value, value if keeps else round(value, self.decimals)

    def results(self, key, layer, values, first=True):
        if first and self.slip and self.slip[:2] == (key, layer):
            values = [values[0] + self.slip[2], *values[1:]]
        typed, onward = zip(*map(self.result, values), strict=True)
        return [f"{value:.{self.decimals}f}" for value in typed], list(onward)

    def step(self, value):
        rounds = self.habit == "everything" or (self.habit == "coin" and self.coin.random() < 0.5)
        return round(value, self.decimals) if rounds else value

    def slope(self, q, name, s, x):
        if "slope-of-output" in self.mistakes:
            return slope(name, x, theta(name, x, q.steepness), q.steepness)
        if "slope-of-sum" in self.mistakes:
            return slope(name, s, s, q.steepness)
        if "other-slope" in self.mistakes and name in ("tanh", "sigmoid"):
            return x * (1 - x) if name == "tanh" else 1 - x * x
        return slope(name, s, x, q.steepness)

    def forward(self, q, p, typed):
        sums, outputs, xs = [], [], [q.xs[p]]
        for layer, (w, name) in enumerate(zip(q.weights, q.thetas, strict=True)):
            bias = 0 if "no-bias" in self.mistakes else 1
            s = [
                round(
                    bias * w[0][j] + sum(self.step(w[i + 1][j] * x) for i, x in enumerate(xs[-1])),
                    13,
                )
                for j in range(len(w[0]))
            ]
            s_typed, s = self.results("s", layer, s, p == 0)
            if name == "softmax":
                a = x = [math.exp(each) / sum(map(math.exp, s)) for each in s]
            else:
                a = x = [theta(name, each, q.steepness) for each in s]
            drops = layer < len(q.masks)
            if drops:
                a = [self.step(each) for each in a]
                x = [
                    m * each / (1 - q.dropout) for m, each in zip(q.masks[layer][p], a, strict=True)
                ]
            x_typed, x = self.results("x", layer, x, p == 0)
            sums.append(s), outputs.append(a if drops else x), xs.append(x)
            if p == 0:
                typed["s"].append(s_typed), typed["x"].append(x_typed)
        return sums, outputs, xs

    def half(self, q):
        has_half = (q.loss == "half-squared") != ("factor-two" in self.mistakes)
        return 0.5 if has_half else 1

    def error(self, q, h, y):
        pairs = list(zip(h, y, strict=True))
        if q.loss != "cross-entropy":
            return self.half(q) * sum(self.step((a - b) ** 2) for a, b in pairs)
        log = math.log10 if "log-base" in self.mistakes else math.log
        if q.thetas[-1] == "sigmoid":
            pairs += [(1 - a, 1 - b) for a, b in pairs]
        return -sum(self.step(b * log(a)) for a, b in pairs if b)

    def output_delta(self, q, s, h, y):
        name, no_slope = q.thetas[-1], "no-output-slope" in self.mistakes
        if q.perceptron:
            if len(s) == 1:
                return [0 if (s[0] > 0) == y else 1 - 2 * y]
            return [(j == s.index(max(s))) - (j == y) for j in range(len(s))]
        pairs = list(zip(h, y, strict=True))
        if q.loss == "cross-entropy":
            if no_slope:
                return [-b / a if name == "softmax" else (a - b) / (a * (1 - a)) for a, b in pairs]
            return [(1 if name == "softmax" else q.steepness) * (a - b) for a, b in pairs]
        by_h = [self.step(2 * self.half(q) * (a - b)) for a, b in pairs]
        if no_slope:
            return by_h
        if name == "softmax":
            shared = sum(self.step(d * a) for d, a in zip(by_h, h, strict=True))
            return [a * (d - shared) for d, a in zip(by_h, h, strict=True)]
        return [d * self.step(self.slope(q, name, s[j], h[j])) for j, d in enumerate(by_h)]

    def hidden_delta(self, q, layer, p, w, after, s, a):
        rows = w[:-1] if "bias-row" in self.mistakes else w[1:]
        if "transposed" in self.mistakes and len(rows) == len(rows[0]):
            rows = list(zip(*rows, strict=True))
        paths, deltas = 1 if "one-path" in self.mistakes else len(after), []
        for i, row in enumerate(rows):
            factor = self.step(self.slope(q, q.thetas[layer], s[i], a[i]))
            if "no-hidden-slope" in self.mistakes:
                factor = 1
            if q.masks:
                factor *= q.masks[layer][p][i] / (1 - q.dropout)
            deltas.append(factor * sum(self.step(row[j] * after[j]) for j in range(paths)))
        return deltas

    def new_weight(self, q, layer, i, j, g):
        w = q.weights[layer][i][j]
        if i == 0 and ("bias-not-updated" in self.mistakes or not q.trains_biases):
            return w
        if i or "penalized-bias" in self.mistakes:
            g += self.step(2 * q.l2 * w) + q.l1 * ((w > 0) - (w < 0))
        old, t = [each[layer][i][j] for each in q.memory], q.updates + 1
        if q.optimizer in ("momentum", "nesterov"):
            v = self.step(0.9 * old[0] + g)
            g = v if q.optimizer == "momentum" else g + 0.9 * v
        elif q.optimizer == "adagrad":
            g /= math.sqrt(old[0] + g * g) + 1e-8
        elif q.optimizer == "rmsprop":
            g /= math.sqrt(0.9 * old[0] + 0.1 * g * g) + 1e-8
        elif q.optimizer == "adam":
            m, v = 0.9 * old[0] + 0.1 * g, 0.999 * old[1] + 0.001 * g * g
            g = m / (1 - 0.9**t) / (math.sqrt(v / (1 - 0.999**t)) + 1e-8)
        return w + self.step(q.rate * g) * (1 if "climbs" in self.mistakes else -1)

    def matrix(self, key, layer, rows):
        done = [self.results(key, layer, row, i == 0) for i, row in enumerate(rows)]
        return [typed for typed, _ in done], [onward for _, onward in done]

    def work(self, q):
        """Raises ArithmeticError or ValueError where a calculator would show an error."""
        typed = {key: [] for key in ("s", "x", "delta", "gradient", "weights_after")}
        points, last = range(len(q.xs)), len(q.weights) - 1
        sums, outputs, xs = zip(*(self.forward(q, p, typed) for p in points), strict=True)
        if not q.perceptron:
            typed["error"] = self.results("error", last, [self.error(q, xs[0][-1], q.ys[0])])[0][0]
        deltas = [self.output_delta(q, sums[p][-1], xs[p][-1], q.ys[p]) for p in points]
        for layer in range(last, -1, -1):
            done = [self.results("delta", layer, deltas[p], p == 0) for p in points]
            typed["delta"].insert(0, done[0][0])
            deltas, w = [onward for _, onward in done], q.weights[layer]
            from_sum = layer and "gradient-from-sum" in self.mistakes
            into = [[1, *(sums[p][layer - 1] if from_sum else xs[p][layer])] for p in points]
            count = 1 if "sum-not-mean" in self.mistakes else len(points)
            keep = self.step if len(points) > 1 else float
            columns = range(len(w[0]))
            g = [
                [sum(keep(into[p][i] * deltas[p][j]) for p in points) / count for j in columns]
                for i in range(len(w))
            ]
            g_typed, g = self.matrix("gradient", layer, g)
            new = [
                [self.new_weight(q, layer, i, j, g[i][j]) for j in columns] for i in range(len(w))
            ]
            new_typed, new = self.matrix("weights_after", layer, new)
            typed["gradient"].insert(0, g_typed), typed["weights_after"].insert(0, new_typed)
            if layer:
                back = new if "updated-weights" in self.mistakes else w
                deltas = [
                    self.hidden_delta(
                        q, layer - 1, p, back, deltas[p], sums[p][layer - 1], outputs[p][layer - 1]
                    )
                    for p in points
                ]
        return typed


def as_json(typed):
    """With the numbers bare, and their zeros at the end kept."""
    if isinstance(typed, dict):
        return "{" + ", ".join(f"{json.dumps(k)}: {as_json(v)}" for k, v in typed.items()) + "}"
    return (
        "[" + ", ".join(map(as_json, typed)) + "]" if isinstance(typed, list) else typed or "null"
    )
