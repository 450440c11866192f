"""Where each number of one point's forward and backward pass comes from."""

import math

import numpy as np

from nnsim.learning.activations import LEAK, Activation
from nnsim.learning.losses import SquaredError
from nnsim.learning.network import winners
from nnsim.learning.terms import evaluate
from nnsim.teaching.formula import term_labels
from nnsim.teaching.names import class_names
from nnsim.teaching.numbers import counted
from nnsim.teaching.worked.notation import (
    Calc,
    Check,
    Equation,
    Explanation,
    Number,
    Part,
    Ref,
    bracketed,
    calc,
    largest,
    product,
    total,
)
from nnsim.teaching.worked.update import Update

_MOST_LISTED = 4


def unit(letter: str, layer: int, index: int | str) -> str:
    """The symbol of a neuron's s, x or δ, with the layer and index as the lecture counts them."""
    return f"{letter}_{{{index}}}^{{({layer})}}"


def link(letter: str, layer: int, i: int | str, j: int | str) -> str:
    gap = "," if len(f"{i}{j}") > 2 else ""
    return unit(letter, layer, f"{i}{gap}{j}")


class Passes:
    """Each public method explains the numbers of the kind that it is named after."""

    def __init__(self, update: Update) -> None:
        self.u, self.problem, self.settings = update, update.problem, update.run.settings
        self.w = update.layers(update.run.state.weights)
        self.last = len(self.w) - 1

    def x_into(self, point: int, layer: int, i: int) -> Number:
        """What feeds row i of W[layer]."""
        if i == 0:
            return Number(1.0)
        source = Ref("neuron", point, layer - 1, j=i - 1) if layer else Ref("term", point, j=i - 1)
        return Number(self.u.x[layer][point, i - 1], source)

    def w_of(self, layer: int, i: int, j: int) -> Number:
        return Number(self.w[layer][i, j], Ref("weight", 0, layer, i, j), "weight")

    def delta_of(self, point: int, layer: int, j: int) -> Number:
        return Number(self.u.deltas[layer][point, j], Ref("delta", point, layer, j=j), "delta")

    def _h_and_y(self, point: int, j: int) -> tuple[Number, Number]:
        y = Number(self.u.sample.y[point, j], Ref("target", point, j=j))
        return self.x_into(point, self.last + 1, j + 1), y

    def _of_output(self, letter: str, j: int) -> str:
        return letter if self.problem.shape[-1] == 1 else f"{letter}_{{{j + 1}}}"

    def _neuron_title(self, layer: int, j: int) -> str:
        if layer < self.last:
            return f"layer {layer + 1}, neuron {j + 1}"
        return "the output" if self.problem.shape[-1] == 1 else f"output {j + 1}"

    def point(self, ref: Ref) -> Explanation:
        u, points = self.u, self.u.points
        x, y, batch = points.x[ref.point], u.sample.y[ref.point], len(points)
        if u.what_if:
            words = "What if training took this point alone? Nothing changes until it is applied."
        elif batch == 1:
            words = "Training takes this point next."
        else:
            words = f"Training takes {counted(batch, 'point')} next, and averages their gradients."
        if points.task == "classification":
            words += f" It is of class {class_names(u.run)[points.labels[ref.point]]}."
        else:
            y = points.y[ref.point]
        names = ["x"] if len(x) == 1 else [f"x_{{{i + 1}}}" for i in range(len(x))]
        given = [
            Equation(name, "", None, value)
            for name, value in zip(names, x[:_MOST_LISTED], strict=False)
        ]
        given += [
            Equation(self._of_output("y", j), "", None, value)
            for j, value in enumerate(y[:_MOST_LISTED])
        ]
        place = f", number {ref.point + 1} of the batch" if batch > 1 else ""
        return Explanation(f"Point {u.rows[ref.point] + 1}{place}", words, given)

    def term(self, ref: Ref) -> Explanation:
        label, scaling, j = term_labels(self.u.run)[ref.j], self.problem.scaling, ref.j
        phi = evaluate(self.problem.terms[j : j + 1], self.u.points.x[[ref.point]])[0, 0]
        name, value = unit("x", 0, j + 1), self.u.x[0][ref.point, j]
        if scaling is None:
            words = f"It is the point's {label}, fed in as it is."
            return Explanation(
                f"Input {j + 1}", words, [Equation(name, f"φ_{{{j + 1}}}(x)", None, value)]
            )
        numbers = _standardized(
            Number(phi, Ref("point", ref.point)), scaling.terms.center[j], scaling.terms.spread[j]
        )
        general = f"(φ_{{{j + 1}}}(x) − center) / spread"
        words = (
            f"The term {label} is scaled, as was fixed at the start. All that follows is in "
            "scaled units."
        )
        return Explanation(
            f"Scaling input {j + 1}", words, [Equation(name, general, numbers, value)]
        )

    def target(self, ref: Ref) -> Explanation:
        name, value = self._of_output("y", ref.j), self.u.sample.y[ref.point, ref.j]
        scaling = self.problem.scaling
        if not self.scales_targets or scaling is None:
            words = "It is given with the point."
            if self.problem.points.task == "classification":
                low = f"{self.problem.activations[-1].low:.0f}".replace("-", "−")
                words = f"The target is 1 on the class that this output stands for, else {low}."
            return Explanation("The target", words, [Equation(name, "", None, value)])
        raw = Number(self.u.points.y[ref.point, ref.j], Ref("point", ref.point))
        numbers = _standardized(raw, scaling.targets.center[ref.j], scaling.targets.spread[ref.j])
        equation = Equation(name, "(target − center) / spread", numbers, value)
        return Explanation(
            "Scaling the target", "The target is scaled as the inputs are.", [equation]
        )

    @property
    def scales_targets(self) -> bool:
        scaling = self.problem.scaling
        return bool(
            scaling and (scaling.targets.center.any() or (scaling.targets.spread != 1).any())
        )

    def neuron(self, ref: Ref) -> Explanation:
        _, p, layer, _, j = ref
        theta, first = self.problem.activations[layer], int(self.settings.no_bias)
        parts = (np.append(1.0, self.u.x[layer][p]) * self.w[layer][:, j])[first:].tolist()

        def term(n: int) -> Part:
            w = self.w_of(layer, n + first, j)
            return product(w, self.x_into(p, layer, n + first)) if n + first else w

        s, s_name = Number(self.u.s[layer][p, j], ref), unit("s", layer + 1, j + 1)
        general = f"Σ_{{i}} {link('w', layer + 1, 'i', j + 1)} {unit('x', layer, 'i')}"
        name = unit("x", layer + 1, j + 1)
        if layer == self.last:
            name = f"{self._of_output('h', j)} = {name}"
        if theta.name == "softmax":
            rule = f"exp({s_name}) / Σ_{{k}} exp({unit('s', layer + 1, 'k')})"
            numbers: Part | None = self._softmax(ref)
        else:
            rule, numbers = _activation(theta, s_name, s)
        equations = [
            Equation(s_name, general, total(parts, term), s.value),
            Equation(name, rule, numbers, self.u.x[layer + 1][p, j]),
        ]
        words = "It adds up each input times its weight"
        words += ", starting with the bias" * (not first)
        words += "." if theta.name == "identity" else f", and applies {theta.name}."
        links = [(layer, n + first, j) for n in largest(parts)]
        return Explanation(
            f"Forward: {self._neuron_title(layer, j)}", words, equations, None, links
        )

    def _softmax(self, ref: Ref) -> Calc:
        sums = self.u.s[ref.layer][ref.point]
        # A calculator overflows on exp(300). Shifting every s alike changes nothing.
        shift = float(np.round(sums.max())) if np.abs(sums).max() > 200 else 0.0

        def power(k: int) -> Calc:
            s = Number(sums[k], ref._replace(j=k))
            if shift:
                return calc("exp({} − {})", lambda a, b: math.exp(a - b), s, Number(shift))
            return calc("exp({})", math.exp, s)

        below = total(np.exp(sums - shift).tolist(), power)
        return calc("{} / ({})", lambda a, b: a / b, power(ref.j), below)

    def error(self, ref: Ref) -> Explanation:
        if self.settings.rule == "perceptron":
            return self._verdict(ref)
        p, loss, several = ref.point, self.problem.loss, self.problem.shape[-1] > 1
        h, y = ("h_{j}", "y_{j}") if several else ("h", "y")
        pairs = [self._h_and_y(p, j) for j in range(self.problem.shape[-1])]
        parts: list[Calc]
        if isinstance(loss, SquaredError):
            factor, general = "½ " * (loss.factor != 1), f"({h} − {y})^{{2}}"
            parts = [calc("({} − {})^{2}", lambda a, b: (a - b) ** 2, *pair) for pair in pairs]
            scale, words = loss.factor, "The miss h − y is squared, so that it counts either way."
        else:
            factor, scale = "−", -1.0
            words = "Cross-entropy is −ln of the probability that is given to the right answer."
            alone = self.problem.activations[-1].name == "sigmoid"
            general = f"({y} ln {h} + (1 − {y}) ln(1 − {h}))" if alone else f"{y} ln {h}"
            parts = [part for pair in pairs for part in _logarithms(*pair, alone)]
        added = total([part.value for part in parts], parts.__getitem__)
        numbers = (
            calc(factor.replace(" ", " · ") + "{}", lambda e: scale * e, bracketed(added))
            if factor
            else added
        )
        equation = Equation("e", factor + "Σ_{j} " * several + general, numbers, self.u.errors[p])
        return Explanation("The error on this point", words, [equation])

    def _verdict(self, ref: Ref) -> Explanation:
        names, label = class_names(self.u.run), int(self.u.sample.labels[ref.point])
        answer = int(winners(self.u.s[-1])[ref.point])
        by_sign = "s > 0 means" if answer else "s ≤ 0 means"
        reason = "The largest s is that of" if len(names) > 2 else by_sign
        meant = f"class {names[answer]}" if answer < len(names) else "another class"
        if answer == label:
            words = f"{reason} {meant}, which is its class. So nothing changes."
            return Explanation("The point is right", words)
        words = f"{reason} {meant}, but the point is of class {names[label]}."
        return Explanation("The point is wrong", words)

    def delta(self, ref: Ref) -> Explanation:
        _, p, layer, _, j = ref
        name, value = unit("δ", layer + 1, j + 1), self.u.deltas[layer][p, j]
        title = f"δ of {self._neuron_title(layer, j)}"
        if self.settings.rule == "perceptron":
            words = (
                "A threshold has no slope. The rule acts as if δ were −y on a wrong point, "
                "and 0 on a right one."
            )
            return Explanation(title, words, [Equation(name, "", None, value, "delta")])
        links: list[tuple[int, int, int]] = []
        if layer == self.last:
            general, numbers = self._output_delta(p, j)
            words = "δ is how fast the error e changes with this neuron's sum s."
        else:
            parts = (self.w[layer + 1][j + 1] * self.u.deltas[layer + 1][p]).tolist()
            collected = total(
                parts,
                lambda k: product(self.w_of(layer + 1, j + 1, k), self.delta_of(p, layer + 1, k)),
            )
            rule, slope = _slope(
                self.problem.activations[layer],
                unit("x", layer + 1, j + 1),
                self.x_into(p, layer + 1, j + 1),
            )
            general = (
                f"{rule} · Σ_{{j}} {link('w', layer + 2, j + 1, 'j')} {unit('δ', layer + 2, 'j')}"
            )
            numbers = product(slope, bracketed(collected))
            links = [(layer + 1, j + 1, k) for k in largest(parts)]
            words = (
                "Each neuron that it feeds hands back its δ through the weight between them. "
                "The sum is scaled by this neuron's slope."
            )
        check = Check("s", self.u.slope_by_sum(p, layer, j), value)
        return Explanation(
            title, words, [Equation(name, general, numbers, value, "delta")], check, links
        )

    def _output_delta(self, p: int, j: int) -> tuple[str, Part]:
        theta, loss = self.problem.activations[-1], self.problem.loss
        h_name, (h, y) = self._of_output("h", j), self._h_and_y(p, j)
        general = f"({h_name} − {self._of_output('y', j)})"
        miss = calc("({} − {})", lambda a, b: a - b, h, y)
        if not isinstance(loss, SquaredError):
            if theta.steepness == 1:
                return general[1:-1], calc("{} − {}", lambda a, b: a - b, h, y)
            return f"k {general}", product(Number(theta.steepness), miss)
        two, twice = ("2 ", [Number(2.0)]) if loss.factor == 1 else ("", [])
        if theta.name == "softmax":
            pairs = [self._h_and_y(p, k) for k in range(self.problem.shape[-1])]
            parts = [
                calc("({} − {}) · {}", lambda a, b, c: (a - b) * c, hk, yk, hk) for hk, yk in pairs
            ]
            shared = total([part.value for part in parts], parts.__getitem__)
            inner = calc("({} − ({}))", lambda a, b: a - b, miss, shared)
            general = f"{two}{h_name} ({general} − Σ_{{k}} (h_{{k}} − y_{{k}}) h_{{k}})"
            return general, product(*twice, h, inner)
        if theta.name == "identity":
            return two + general, product(*twice, miss)
        rule, slope = _slope(theta, h_name, h)
        return f"{two}{general} · {rule}", product(*twice, miss, slope)


def _standardized(value: Number, center: float, spread: float) -> Calc:
    return calc(
        "({} − {}) / {}", lambda v, c, d: (v - c) / d, value, Number(center), Number(spread)
    )


def _logarithms(h: Number, y: Number, alone: bool) -> list[Calc]:
    """The terms of the cross-entropy whose factor is not 0."""
    parts = [calc("{} · ln({})", lambda a, b: a * math.log(b), y, h)] if y.value else []
    if alone and y.value != 1:
        parts.append(calc("(1 − {}) · ln(1 − {})", lambda a, b: (1 - a) * math.log(1 - b), y, h))
    return parts


def _activation(theta: Activation, name: str, s: Number) -> tuple[str, Part | None]:
    if theta.name == "identity":
        return name, None
    if theta.name == "sigmoid" and theta.steepness != 1:
        inner = product(Number(theta.steepness), s)
        numbers = calc("1 / (1 + exp(−{}))", lambda ks: 1 / (1 + math.exp(-ks)), inner)
        return f"1 / (1 + exp(−k {name}))", numbers
    pattern = {
        "sigmoid": "1 / (1 + exp(−{}))",
        "relu": "max(0, {})",
        "leaky-relu": f"max({{}}, {LEAK} · {{}})",
    }.get(theta.name, theta.name + "({})")
    parts = [s] * pattern.count("{}")
    numbers = Calc(pattern, lambda v, *_: float(theta(np.array([v]))[0]), parts)
    return pattern.replace("{}", name), numbers


def _slope(theta: Activation, name: str, x: Number) -> tuple[str, Part]:
    """θ′(s), in terms of the output x where lectures write it so."""
    if theta.name == "tanh":
        squared = f"({name})^{{2}}" if "^" in name else f"{name}^{{2}}"
        return f"(1 − {squared})", calc("(1 − {}^{2})", lambda v: 1 - v * v, x)
    if theta.name != "sigmoid":
        return "θ′(s)", Number(float(theta.slope(np.array([x.value]))[0]), x.source)
    rule, slope = f"{name} (1 − {name})", calc("{} · (1 − {})", lambda a, b: a * (1 - b), x, x)
    if theta.steepness == 1:
        return rule, slope
    return f"k {rule}", product(Number(theta.steepness), slope)
