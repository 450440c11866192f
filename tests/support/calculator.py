"""Works out the debugger's lines from their printed text, as a student would."""

import math
import re

import pytest

from nnsim.teaching.worked.notation import rounded
from nnsim.teaching.worked.printing import plain


def calculate(text):
    """What a calculator makes of a line as it is printed."""
    text = re.sub(r" \[.*?\]", "", text).translate(str.maketrans("−·×", "-**"))
    text = re.sub(
        "[⁰¹²³⁴-⁹⁻]+",
        lambda m: "**" + m[0].translate(str.maketrans("⁰¹²³⁴⁵⁶⁷⁸⁹⁻", "0123456789-")),
        text,
    )
    names = {"exp": math.exp, "ln": math.log, "tanh": math.tanh, "sqrt": math.sqrt, "max": max}
    names |= {"sign": lambda s: 1 if s > 0 else -1, "step": lambda s: int(s > 0)}
    names |= {"sin": math.sin, "cos": math.cos, "floor": math.floor, "min": min, "π": math.pi}
    names |= {"Φ": lambda s: math.erfc(-s / math.sqrt(2)) / 2}
    return eval(text.replace("½", "0.5").replace("√", "sqrt").replace("^", "**"), names)


def assert_every_line_works_out(working, smooth):
    decimals = working.decimals
    for ref in working.steps:
        step = working.explain(ref)
        assert step.check is None or step.check.agrees or not smooth, step
        for equation in step.equations:
            written = equation.written(decimals)
            if written.numbers and abs(equation.value) > 1e-9:
                worked_out = rounded(calculate(plain(written.numbers)), decimals)[1]
                assert worked_out == pytest.approx(calculate(written.result.text), rel=1e-12)
            for token in written.numbers:
                assert token.source is None or working.explain(token.source).title
