"""A worked update as a document: an exercise with blanks, then its solution."""

from collections.abc import Iterable
from dataclasses import dataclass

from nnsim.data.points import numbered_inputs, numbered_targets
from nnsim.learning.weights import shape_name
from nnsim.teaching.formula import term_labels
from nnsim.teaching.numbers import counted
from nnsim.teaching.worked.notation import Explanation, Token, ValueRef, in_full, rounded, symbols
from nnsim.teaching.worked.scene import Scene
from nnsim.teaching.worked.update import Update
from nnsim.teaching.worked.working import MAX_WORKED_WEIGHTS, WorkedUpdate

_MAX_ROWS, _MAX_COLUMNS = 12, 8
_GIVEN_DECIMALS = 3
"""Extra decimals in the given numbers, so that a student's results round to the solution's."""


@dataclass(frozen=True)
class GivenTable:
    title: str
    rows: list[list[str]]
    """The first holds the headings."""


@dataclass(frozen=True)
class Section:
    title: str
    steps: list[Explanation]

    @property
    def blanks(self) -> list[list[Token]]:
        return [symbols(each.name) for step in self.steps for each in step.equations]


class Worksheet:
    def __init__(self, update: Update, decimals: int = 3, unfolded: bool = False) -> None:
        whole = len(update.run.state.weights) <= MAX_WORKED_WEIGHTS
        self.working = working = WorkedUpdate(update, decimals, whole=whole, unfolded=unfolded)
        self.decimals, self._update = decimals, update
        self.title = "One update, by hand"
        self.scene = Scene(working, ValueRef("point"), ValueRef("point"))
        self.solution = [
            Section(stage.title, [working.explain(ref) for ref in stage.steps])
            for stage in working.stages
        ]
        self.questions = self.solution[1:]

    @property
    def setting(self) -> list[str]:
        """Sentences that state the network and how it learns."""
        u, run = self._update, self._update.run
        s, shape = run.settings, u.problem.shape
        layers = [f"layer {n + 1} uses {name}" for n, name in enumerate(s.layer_activations)]
        sentences = [f"The network is {shape_name(shape)}: {', '.join(layers)}."]
        steep = dict.fromkeys(theta.name for theta in u.problem.activations if theta.steepness != 1)
        sentences += [f"Each {name} has steepness k = {in_full(s.steepness)}." for name in steep]
        if not s.rule.minimizes_loss:
            sentences.append(f"It learns by {s.rule.words}, with η = {in_full(s.learning_rate)}.")
        else:
            error, optimizer = u.problem.loss.label, u.problem.optimizer.label
            summed = ", summed over the outputs" if shape[-1] > 1 else ""
            sentences.append(
                f"Error: {error}{summed}. "
                f"Optimizer: {optimizer}, with η = {in_full(s.learning_rate)}."
            )
            sentences += [
                f"The penalty {name} is {in_full(value)}."
                for name, value in (("λ₁", s.l1), ("λ₂", s.l2))
                if value
            ]
            if u.problem.optimizer.counts_updates:
                sentences.append(f"This is update t = {run.state.updates + 1}.")
            if u.problem.optimizer.with_momentum:
                sentences.append(f"The momentum is β = {in_full(s.momentum)}.")
        if s.schedule != "constant":
            sentences.append(
                f"η follows the {s.schedule} schedule with T = {in_full(s.decay_epochs)}, "
                f"and training has finished {counted(run.state.epoch, 'epoch')}."
            )
        if u.factors:
            sentences.append(
                f"Dropout has p = {in_full(s.dropout)}: a hidden neuron passes on "
                "x = m a / (1 − p), where a = θ(s) and the mask m is 1 if it is kept, else 0."
            )
        if not s.trains_biases:
            sentences.append("There are no biases." if s.no_bias else "The biases are not trained.")
        if len(u.rows) > 1:
            sentences.append(
                f"The batch has {counted(len(u.rows), 'point')}. Work out the first in full, "
                "and the others alike."
            )
        if len(run.state.weights) > MAX_WORKED_WEIGHTS:
            sentences.append("The network is large, so a few neurons and weights stand for all.")
        return sentences

    @property
    def tables(self) -> list[GivenTable]:
        """The numbers that are given."""
        u, points, terms = self._update, self._update.points, term_labels(self._update.run)
        y = points.y if points.task == "regression" else u.sample.y
        headings = [*numbered_inputs(points.x.shape[1]), *numbered_targets(y.shape[1])]
        values = [
            [*a, *b] for a, b in zip(points.x[: _MAX_ROWS + 1].tolist(), y.tolist(), strict=False)
        ]
        tables = [self._table("The points", "point", headings, map(str, u.rows + 1), values)]
        if scaling := u.problem.scaling:
            pairs = [scaling.terms, *[scaling.targets] * self.working.passes.scales_targets]
            values = [
                [c, d] for each in pairs for c, d in zip(each.center, each.spread, strict=True)
            ]
            names = [*terms, *headings[-y.shape[1] :]]
            tables.append(self._table("Scaling", "term", ["center", "spread"], names, values))
        for layer in range(len(u.factors)):
            mask = u.mask(layer)[: _MAX_ROWS + 1].tolist()
            neurons = [str(j + 1) for j in range(len(mask[0]))]
            title = f"Layer {layer + 1}: mask m"
            tables.append(self._table(title, "point", neurons, map(str, u.rows + 1), mask))
        memory = zip(u.problem.optimizer.memory, u.run.state.memory, strict=True)
        kept = [(each.label, row) for each, row in memory if row.any()]
        for name, flat in [("weights", u.run.state.weights), *kept]:
            for layer, w in enumerate(u.layers(flat)):
                sources = ["bias", *(terms if layer == 0 else map(str, range(1, len(w))))]
                columns = [f"to {j + 1}" for j in range(w.shape[1])]
                tables.append(
                    self._table(f"Layer {layer + 1}: {name}", "from", columns, sources, w.tolist())
                )
        return tables

    def _table(
        self,
        title: str,
        corner: str,
        columns: list[str],
        names: Iterable[str],
        values: list[list[float]],
    ) -> GivenTable:
        more = ["…"] * (len(columns) > _MAX_COLUMNS)
        rows = [
            [
                name,
                *(rounded(v, self.decimals + _GIVEN_DECIMALS)[0] for v in row[:_MAX_COLUMNS]),
                *more,
            ]
            for name, row in zip(names, values[:_MAX_ROWS], strict=False)
        ]
        if len(values) > _MAX_ROWS:
            rows.append(["…"] * len(rows[0]))
        return GivenTable(title, [[corner, *columns[:_MAX_COLUMNS], *more], *rows])
