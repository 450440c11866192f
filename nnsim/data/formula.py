"""The function f that a user typed, to generate points from.

This module only spells out what a lecturer leaves out, such as the product in 2πx. The parser of
a model's terms does the rest. It builds a tree of known operations, and never runs text as code.
"""

import re
from collections.abc import Callable
from functools import lru_cache

import numpy as np
from numpy.typing import NDArray

from nnsim import _limits as limits
from nnsim._errors import NnsimError
from nnsim.data.messages import excerpt
from nnsim.learning.terms import FUNCTIONS, Term, make_terms

Function = Callable[[NDArray[np.float64]], NDArray[np.float64]]
"""From a row of inputs for each point to a value for each point."""

MAX_INPUTS = 20
MAX_LENGTH = 120  # spelled out, it must still be within the limit for a term

_PROBES = 1000
_SUPERSCRIPTS = "⁰¹²³⁴⁵⁶⁷⁸⁹⁻"
_TO_ASCII = str.maketrans(
    "₀₁₂₃₄₅₆₇₈₉" + _SUPERSCRIPTS + "−–×·⋅∗÷[]{}", "0123456789" * 2 + "---****/()()"
) | {ord("π"): " pi ", ord("√"): " sqrt "}
_KNOWN_NAME = "|".join([*sorted(FUNCTIONS, key=len, reverse=True), "pi", r"x\d*", "e"])
_TOKEN = re.compile(r"(?:\d+\.?\d*|\.\d+)(?:e[-+]?\d+)?|[^\W\d][\w]*|\*\*|\S")


@lru_cache(maxsize=32)
def read_formula(text: str, low: float, high: float) -> tuple[Function, int]:
    """Returns f and its number of inputs. It is tried across the range, so faults show at once."""
    if len(text) > MAX_LENGTH:
        raise NnsimError(
            f"The formula “{excerpt(text, 20)}…” is longer than the limit of "
            f"{MAX_LENGTH} characters."
        )
    if not -limits.MAGNITUDE <= low < high <= limits.MAGNITUDE:
        raise NnsimError("A range is a lower and then a higher number, such as -1,1.")
    tokens = _tokens(text)
    inputs = max([1, *(int(token[1:]) for token in tokens if re.fullmatch(r"x\d+", token))])
    if inputs > MAX_INPUTS:
        raise _unusable(text, f"its inputs may go up to x{MAX_INPUTS}")
    term = _compiled(text, _with_products(text, tokens), inputs)

    def f(x: NDArray[np.float64]) -> NDArray[np.float64]:
        values = np.empty(len(x))
        with np.errstate(all="ignore"):
            values[:] = term.formula(x)
        return values

    probes = np.random.default_rng(0).uniform(low, high, (_PROBES, inputs))
    require_finite(text, probes, f(probes))
    return f, inputs


def require_finite(text: str, x: NDArray[np.float64], values: NDArray[np.float64]) -> None:
    if (bad := ~(np.abs(values) <= limits.MAGNITUDE)).any():
        row = int(bad.argmax())
        where = ", ".join(f"x{i + 1} = {value:.3g}" for i, value in enumerate(x[row, :4]))
        fault = "is too large" if np.isfinite(values[row]) else "has no finite value"
        raise NnsimError(
            f"The formula “{excerpt(text, MAX_LENGTH)}” {fault} at {where}. "
            "Change it, or the range."
        )


def _tokens(text: str) -> list[str]:
    plain = re.sub(f"[{_SUPERSCRIPTS}]+", r"^(\g<0>)", text.lower()).translate(_TO_ASCII)
    plain = re.sub(r"^\s*(y|f\s*(\([^()]*\))?)\s*=", "", plain).replace("x_", "x")
    plain = re.sub(r"\|([^|]+)\|", r" abs(\1)", plain)
    if not re.search("min|max", plain):  # only these take a comma
        plain = re.sub(r"(?<=\d),(?=\d)", ".", plain)
    plain = re.sub(r"sqrt +(x\d*|pi|[\d.]+)", r"sqrt(\1)", plain)
    tokens = []
    for token in _TOKEN.findall(plain):
        if not (token[0].isalpha() or token[0] == "_"):
            tokens.append(token)
        elif "".join(names := re.findall(_KNOWN_NAME, token)) == token:  # such as x1x2 or pix
            tokens += ["x1" if name == "x" else name for name in names]
        else:
            raise _unusable(
                text,
                f"“{token}” is unknown. Use x1, x2 and so on, pi, e, and {', '.join(FUNCTIONS)}",
            )
    return tokens


def _with_products(text: str, tokens: list[str]) -> str:
    """Joins the tokens, with a * wherever one value follows another."""
    spelled = []
    for token, following in zip(tokens, [*tokens[1:], " "], strict=False):
        spelled.append(token)
        if token in FUNCTIONS:
            if following != "(":
                raise _unusable(text, f"{token} needs brackets, as in {token}(x)")
        elif token[-1].isalnum() or token[-1] in ".)":
            if following[0].isalpha() or following == "(":
                spelled.append("*")
            elif following[0].isdigit() or following[0] == ".":
                spelled.append("*" if token == ")" else " ")  # “x 2” is more likely a slip
    return "".join(spelled)


def _compiled(text: str, spelled: str, inputs: int) -> Term:
    if len(spelled) > limits.TERM_LENGTH:
        raise _unusable(text, f"spelled out, it is over {limits.TERM_LENGTH} characters long")
    if "#" in spelled:  # the parser would take the rest for a comment
        raise _unusable(text, "“#” is not arithmetic")
    try:
        return make_terms(inputs, 1, (spelled,))[0]
    except NnsimError as error:
        raise _unusable(text, str(error).rpartition("cannot be used: ")[2].rstrip(".")) from None


def _unusable(text: str, reason: str) -> NnsimError:
    return NnsimError(f"The formula “{excerpt(text, MAX_LENGTH)}” cannot be used: {reason}.")
