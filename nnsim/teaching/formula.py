"""A one-layer model written out with its numbers, in the data's units."""

from itertools import accumulate

from nnsim.experiment.run import Run
from nnsim.learning.terms import subscript
from nnsim.teaching.numbers import significant

_MAX_TERMS = 14


def formulas(run: Run, digits: int = 4, thresholds: bool = False) -> tuple[str, str] | None:
    """The model in symbols and in numbers, if it has one layer and one output."""
    problem = run.problem
    if problem.shape[1:] != (1,):
        return None
    bias, *slopes = problem.weights_in_data_units(run.state.weights)[0][:, 0].tolist()
    labels = factor_labels(run)
    regression = run.points.task == "regression"
    letter = "θ" if regression else "w"
    parts = [(f"{letter}{subscript(i + 1)}", slopes[i], label) for i, label in enumerate(labels)]
    constant = [] if run.settings.no_bias else [(f"{letter}₀", bias, "")]
    if regression and labels == ["x"]:
        parts = [("a·", slopes[0], "x"), *(("b", value, "") for _, value, _ in constant)]
    elif thresholds:
        parts += [("−t", value, "") for _, value, _ in constant]
    else:
        parts = constant + parts
    more = " + …" if len(parts) > _MAX_TERMS else ""
    parts = parts[:_MAX_TERMS]
    symbols = " + ".join(symbol + label for symbol, _, label in parts).replace("+ −", "− ") or "0"
    numbers = " + ".join(
        significant(value, digits) + ("\u202f" + label if label else "")
        for _, value, label in parts
    ).replace("+ −", "− ")
    output = problem.activations[-1]
    opening, closing = ("", "") if output.is_identity else (f"{output.symbol or output.name}(", ")")
    if output.steepness != 1:
        opening, closing = f"{opening}{significant(output.steepness)}·(", "))"
    return f"h = {opening}{symbols}{more}{closing}", f"h ≈ {opening}{numbers or 0}{more}{closing}"


def term_labels(run: Run) -> list[str]:
    """A lone input is x rather than x₁."""
    alone = len(run.points.columns.inputs) == 1
    return [term.label.replace("x₁", "x") if alone else term.label for term in run.problem.terms]


def factor_labels(run: Run) -> list[str]:
    """The terms as they follow a weight: a sum, or one that begins with a number, in brackets."""
    return [
        f"({label})" if label[0].isdecimal() or _is_sum(label) else label
        for label in term_labels(run)
    ]


def _is_sum(label: str) -> bool:
    depths = accumulate((mark == "(") - (mark == ")") for mark in label)
    return any(mark in "+−" and not depth for mark, depth in zip(label, depths, strict=True))
