"""What a parsed formula is made of."""

from dataclasses import dataclass
from typing import Literal

MathClass = Literal[
    "ordinary", "word", "large", "binary", "relation", "opening", "closing", "punctuation"
]
"""Decides the space beside a symbol. A word is a name such as tanh, and ∑ is large."""


@dataclass(frozen=True)
class MathText:
    text: str
    kind: MathClass = "ordinary"
    italic: bool = False
    takes_limits: bool = False
    """Whether its scripts go below and above it in a formula that has a line to itself."""


@dataclass(frozen=True)
class MathSpace:
    ems: float


@dataclass(frozen=True)
class MathGroup:
    items: tuple["Node", ...]


@dataclass(frozen=True)
class Scripted:
    base: "Node"
    sub: "Node | None" = None
    sup: "Node | None" = None
    stacked: bool | None = None
    """Whether the scripts go below and above the base. None leaves that to the base."""


@dataclass(frozen=True)
class MathFraction:
    numerator: "Node"
    denominator: "Node"
    ruled: bool = True
    full_size: bool | None = None
    """None means only in a formula that has a line to itself."""


@dataclass(frozen=True)
class Radical:
    body: "Node"
    index: "Node | None" = None


@dataclass(frozen=True)
class Accented:
    accent: str
    body: "Node"


@dataclass(frozen=True)
class Delimiter:
    text: str
    kind: MathClass
    ems: float = 0
    """Its height. With 0, it is as tall as the rest of its group."""


@dataclass(frozen=True)
class MathArray:
    """A matrix, or several lines of a formula."""

    rows: tuple[tuple["Node", ...], ...]
    alignment: str
    """l, c or r for each column, repeated as needed."""
    gap: float
    """Between columns, in ems."""


Node = (
    MathText
    | MathSpace
    | MathGroup
    | Scripted
    | MathFraction
    | Radical
    | Accented
    | Delimiter
    | MathArray
)


def spoken(node: Node | None) -> str:
    """The formula as one line of plain text, for screen readers."""
    match node:
        case MathText(text) | Delimiter(text):
            return text
        case MathSpace(ems):
            return " " * (ems > 0)
        case MathGroup(items):
            return "".join(map(spoken, items))
        case Scripted(base, sub, sup):
            scripts = (mark + _bracketed(each) for mark, each in (("_", sub), ("^", sup)) if each)
            return spoken(base) + "".join(scripts)
        case MathFraction(numerator, denominator, ruled):
            return _bracketed(numerator) + ("/" if ruled else " choose ") + _bracketed(denominator)
        case Radical(body, index):
            return f"{spoken(index)}√{_bracketed(body)}"
        case Accented(accent, body):
            return f"{accent}({spoken(body)})"
        case MathArray(rows):
            return "; ".join(" ".join(map(spoken, row)) for row in rows)
    return ""


def _bracketed(node: Node) -> str:
    text = spoken(node)
    is_clear = len(text) == 1 or text.isalnum() or (text.rfind("(") == 0 and text.endswith(")"))
    return text if is_clear else f"({text})"
