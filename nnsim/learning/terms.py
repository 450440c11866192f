"""The terms φ(x) that feed a model: monomials, or arithmetic that the user typed.

Typed text is parsed into a tree of known operations. It is never run as code.
"""

import ast
import math
import re
import warnings
from collections.abc import Callable
from dataclasses import dataclass
from functools import lru_cache
from itertools import combinations_with_replacement, groupby

import numpy as np

from nnsim import _limits as limits
from nnsim import _progress as progress
from nnsim._errors import NnsimError
from nnsim.learning.arrays import Floats

Formula = Callable[[Floats], Floats | float]

FUNCTIONS: dict[str, np.ufunc] = {
    "abs": np.abs,
    "sqrt": np.sqrt,
    "exp": np.exp,
    "log": np.log,
    "ln": np.log,
    "log2": np.log2,
    "log10": np.log10,
    "sin": np.sin,
    "cos": np.cos,
    "tan": np.tan,
    "tanh": np.tanh,
    "sign": np.sign,
    "min": np.minimum,
    "max": np.maximum,
}
_ROWS_PER_CHUNK = 16_384
_CONSTANTS = {"pi": math.pi, "e": math.e}
_OPERATORS: dict[type[ast.AST], np.ufunc] = {
    ast.Add: np.add,
    ast.Sub: np.subtract,
    ast.Mult: np.multiply,
    ast.Div: np.divide,
    ast.Pow: np.power,
    ast.USub: np.negative,
    ast.UAdd: np.positive,
}
_DIGITS, _SUBSCRIPTS, _SUPERSCRIPTS = "0123456789", "₀₁₂₃₄₅₆₇₈₉", "⁰¹²³⁴⁵⁶⁷⁸⁹"
_TO_ASCII = str.maketrans(_SUBSCRIPTS + _SUPERSCRIPTS + "−×·", _DIGITS * 2 + "-**") | {
    ord("π"): "pi"
}


@dataclass(frozen=True, eq=False)
class Term:
    text: str
    formula: Formula
    factors: tuple[int, ...] | None = None
    """For a monomial, the inputs that it multiplies, from 0."""

    @property
    def label(self) -> str:
        """The term as a lecture writes it: x₁²x₂ for x1^2*x2."""
        label = re.sub(r"(?<![a-z])x(\d+)", lambda m: "x" + subscript(m[1]), self.text)
        label = re.sub(r"\^(\d+)(?![\d.^e])", lambda m: superscript(m[1]), label)
        return (
            re.sub(rf"(?<=[{_SUBSCRIPTS}{_SUPERSCRIPTS}])\*(?=x)", "", label)
            .replace("*", "·")
            .replace("-", "−")
        )


def subscript(number: int | str) -> str:
    return str(number).translate(str.maketrans(_DIGITS, _SUBSCRIPTS))


def superscript(number: int | str) -> str:
    return str(number).translate(str.maketrans(_DIGITS + "-", _SUPERSCRIPTS + "⁻"))


@lru_cache(maxsize=32)
def make_terms(inputs: int, degree: int, typed: tuple[str, ...]) -> tuple[Term, ...]:
    """The typed terms if there are any, else all monomials up to the degree."""
    count = len(typed) or math.comb(inputs + degree, degree) - 1
    limits.require_at_most(limits.TERMS, count, "terms")
    if typed:
        return tuple(_parse(text, inputs) for text in typed)
    return tuple(
        _monomial(factors)
        for power in range(1, degree + 1)
        for factors in combinations_with_replacement(range(inputs), power)
    )


def evaluate(terms: tuple[Term, ...], x: Floats) -> Floats:
    """A column for each term. Where a term has no value, the result is not finite."""
    values = np.empty((len(x), len(terms)))
    with np.errstate(all="ignore"):
        for start in progress.tracked("Computing the terms", range(0, len(x), _ROWS_PER_CHUNK)):
            rows = slice(start, start + _ROWS_PER_CHUNK)
            for column, term in enumerate(terms):
                values[rows, column] = term.formula(x[rows])
    return values


def evaluate_finite(terms: tuple[Term, ...], x: Floats) -> Floats:
    values = evaluate(terms, x)
    if not -limits.MAGNITUDE <= values.min(initial=0) <= values.max(initial=0) <= limits.MAGNITUDE:
        row, column = np.argwhere(~(np.abs(values) <= limits.MAGNITUDE))[0]
        where = ", ".join(f"x{i + 1} = {value:g}" for i, value in enumerate(x[row, :4]))
        fault = "is too large" if np.isfinite(values[row, column]) else "has no finite value"
        raise NnsimError(f"The term “{terms[column].text}” {fault} at {where}.")
    return values


def _monomial(factors: tuple[int, ...]) -> Term:
    powers = [(i, len(list(same))) for i, same in groupby(factors)]

    def formula(x: Floats) -> Floats:
        value = x[:, factors[0]]
        for i in factors[1:]:
            value = value * x[:, i]
        return value

    text = "*".join(f"x{i + 1}^{power}" if power > 1 else f"x{i + 1}" for i, power in powers)
    return Term(text, formula, factors)


def _parse(text: str, inputs: int) -> Term:
    if len(text) > limits.TERM_LENGTH:
        raise NnsimError(
            f"The term “{text[:20]}…” is longer than the limit of {limits.TERM_LENGTH} characters."
        )
    plain = re.sub(f"[{_SUPERSCRIPTS}]+", r"^\g<0>", text).translate(_TO_ASCII).lower()
    plain = re.sub(r"(?<=\d)(?=x)", "*", plain).replace("**", "^").strip()
    try:
        with warnings.catch_warnings(action="ignore"):
            tree = ast.parse(plain.replace("^", "**"), mode="eval")
        return Term(plain, _compile(tree.body, inputs))
    except (SyntaxError, ValueError, RecursionError, MemoryError):
        reason = "it is not arithmetic such as x1*x2 or sqrt(x1)"
    except LookupError as unknown:
        reason = unknown.args[0]
    raise NnsimError(f"The term “{text}” cannot be used: {reason}.")


def _compile(node: ast.expr, inputs: int) -> Formula:
    def applied(function: np.ufunc, *operands: ast.expr) -> Formula:
        parts = [_compile(operand, inputs) for operand in operands]
        return lambda x: function(*(part(x) for part in parts))

    match node:
        case ast.Constant(value=int() | float() as number) if not isinstance(number, bool):
            return lambda x: float(number)
        case ast.Name(id=name) if name in _CONSTANTS:
            return lambda x: _CONSTANTS[name]
        case ast.Name(id=name):
            known = {f"x{i + 1}": i for i in range(inputs)} | ({"x": 0} if inputs == 1 else {})
            if name not in known:
                names = "the only input is x1" if inputs == 1 else f"the inputs are x1 to x{inputs}"
                raise LookupError(f"“{name}” is unknown, and {names}")
            column = known[name]
            return lambda x: x[:, column]
        case ast.BinOp(left, operator, right) if type(operator) in _OPERATORS:
            return applied(_OPERATORS[type(operator)], left, right)
        case ast.UnaryOp(sign, operand) if type(sign) in _OPERATORS:
            return applied(_OPERATORS[type(sign)], operand)
        case ast.Call(func=ast.Name(id=name), args=operands, keywords=[]):
            if name not in FUNCTIONS:
                raise LookupError(f"“{name}” is not one of {', '.join(FUNCTIONS)}")
            if len(operands) != FUNCTIONS[name].nin:
                raise LookupError(f"{name} takes {FUNCTIONS[name].nin} value(s)")
            return applied(FUNCTIONS[name], *operands)
    raise SyntaxError
