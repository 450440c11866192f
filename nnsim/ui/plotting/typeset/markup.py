"""Finds the bold, the italics and the formulas in a text. Whatever else it holds stays as typed."""

import re
from dataclasses import dataclass, replace

_MARK = re.compile(
    r"""
      \\(?P<escaped>[$*])
    | \$\$(?P<display>(?:\\.|[^$\\])+)\$\$
    | \\\[(?P<bracketed>(?:(?!\\\[).)+?)\\\]
    | \\\((?P<inline>(?:(?!\\\().)+?)\\\)
    | \$(?P<dollars>(?:\\[^\n]|[^$\\\n])+)\$
    | (?P<stars>\*+)
    | (?P<newline>\n)
    """,
    re.VERBOSE | re.DOTALL,
)
_BEFORE_EMPHASIS = "([{“‘\"'—–-/"


@dataclass(frozen=True)
class TextSpan:
    typed: str
    """A newline is a span of its own."""
    bold: bool = False
    italic: bool = False
    formula: str | None = None
    """If it is a formula, what stands between its dollar signs."""
    display: bool = False
    """Whether the formula has a line to itself."""


def spans_of(text: str) -> list[TextSpan]:
    spans: list[TextSpan] = []
    unclosed: list[int] = []  # the places in `spans` of stars that may yet begin an emphasis
    end = 0
    for mark in _MARK.finditer(text):
        spans.append(TextSpan(text[end : mark.start()]))
        kind, end = mark.lastgroup or "", mark.end()
        if kind == "stars":
            before, after = text[mark.start() - 1 : mark.start()] or " ", text[end : end + 1] or " "
            stars = len(mark[0])
            if not before.isspace() and not after.isalnum():
                stars = _close_emphasis(spans, unclosed, stars)
            # Stars within a word, as in x1*x2, or between spaces, as in 2 * 3, begin nothing.
            if 0 < stars <= 3 and not after.isspace() and before in _BEFORE_EMPHASIS + " \n\t":
                unclosed.append(len(spans))
            spans.append(TextSpan("*" * stars))
        elif kind in ("escaped", "newline"):
            spans.append(TextSpan(mark[kind]))
            if kind == "newline":
                unclosed.clear()
        else:
            display = kind in ("display", "bracketed")
            spans.append(TextSpan(mark[0], formula=mark[kind], display=display))
    return [span for span in (*spans, TextSpan(text[end:])) if span.typed]


def _close_emphasis(spans: list[TextSpan], unclosed: list[int], stars: int) -> int:
    """Pairs closing stars with the latest opening ones. Returns how many are left over."""
    while stars and unclosed:
        start = unclosed[-1]
        used = min(2, stars, len(spans[start].typed))
        spans[start] = replace(spans[start], typed=spans[start].typed[used:])
        spans[start + 1 :] = [
            replace(span, bold=True) if used == 2 else replace(span, italic=True)
            for span in spans[start + 1 :]
        ]
        stars -= used
        if not spans[start].typed:
            unclosed.pop()
    return stars
