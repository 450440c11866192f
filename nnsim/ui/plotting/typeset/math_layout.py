"""Lays a parsed formula out in boxes. Lengths are in ems, that is, multiples of the font's size."""

from dataclasses import dataclass, replace
from itertools import cycle, zip_longest

from PySide6.QtCore import QRectF
from PySide6.QtGui import QPainterPath

from nnsim.ui.plotting.typeset.boxes import (
    SMALLEST,
    GlyphRun,
    InkBox,
    math_glyphs,
    overlaid,
    polyline,
    side_by_side,
    stroked,
)
from nnsim.ui.plotting.typeset.nodes import (
    Accented,
    Delimiter,
    MathArray,
    MathClass,
    MathFraction,
    MathGroup,
    MathSpace,
    MathText,
    Node,
    Radical,
    Scripted,
)

_AXIS = 0.25  # the height of a minus sign, on which fractions and brackets are centered
_THIN, _MEDIUM, _THICK = 0.17, 0.22, 0.27
_BEFORE_A_SIGN = (None, "binary", "relation", "opening", "punctuation", "large")


@dataclass(frozen=True)
class MathStyle:
    size: int
    display: bool = False
    """Whether the formula has a line to itself, and so room for full fractions and limits."""
    tight: bool = False
    """In a script, signs get no space around them."""

    @property
    def script(self) -> "MathStyle":
        return MathStyle(script_size(self.size), tight=True)

    @property
    def rule(self) -> float:
        """The thickness of a fraction's bar, in pixels."""
        return max(1.0, 0.055 * self.size)


@dataclass(frozen=True)
class FormulaPart:
    space: float
    """Before it, unless it begins a line."""
    box: InkBox
    is_sign: bool
    """A long formula is best broken before a sign, such as + or =."""


def script_size(size: int) -> int:
    return max(SMALLEST, round(0.68 * size))


def script_offsets(size: int) -> tuple[float, float]:
    """How far a subscript is lowered and a superscript raised. Small type has large scripts."""
    script = script_size(size)
    return max(0.27 * size, 0.36 * script), max(0.42 * size, 0.56 * script)


def parts_of(group: MathGroup, style: MathStyle) -> list[FormulaPart]:
    """The group's symbols in a row, with the spaces between them."""
    parts: list[FormulaPart] = []
    before: MathClass | None = None
    typed: list[float] = []
    for node, box in _laid_out(group, style):
        if isinstance(node, MathSpace):
            typed.append(box.width)
            continue
        kind = _class_of(node)
        if kind == "binary" and before in _BEFORE_A_SIGN:
            kind = "opening"  # the sign of a number, as in −1
        usual = _space_between(before, kind, style) * style.size
        space = max(usual, sum(typed)) if sum(typed) >= 0 else usual + sum(typed)
        is_sign = kind in ("binary", "relation") or (
            bool(typed) and isinstance(node, MathText) and node.text in "−/"
        )
        parts.append(FormulaPart(space, box, is_sign))
        before, typed = kind, []
    return [*parts, FormulaPart(sum(typed), InkBox(), False)] if typed else parts


def joined(parts: list[FormulaPart]) -> InkBox:
    return side_by_side(box for part in parts for box in (InkBox(part.space), part.box))


def _laid_out(group: MathGroup, style: MathStyle) -> list[tuple[Node, InkBox]]:
    """Inner groups are unpacked, so that a line can break inside brackets."""
    inner = [
        _laid_out(node, style)
        if isinstance(node, MathGroup) and len(node.items) > 1
        else [(node, _box_of(node, style))]
        for node in group.items
    ]
    axis, boxes = _AXIS * style.size, [box for pairs in inner for _, box in pairs if box.ink]
    reach = max((max(box.ascent - axis, box.descent + axis) for box in boxes), default=0)
    for index, node in enumerate(group.items):
        if isinstance(node, Delimiter) and not node.ems:
            inner[index] = [(node, _bracket(node.text, 1.9 * reach, style))]
    return [pair for pairs in inner for pair in pairs]


def _class_of(node: Node) -> MathClass:
    match node:
        case MathText() | Delimiter():
            return node.kind
        case Scripted(base):
            return _class_of(base)
        case MathGroup((only,)) if _class_of(only) in ("word", "relation"):
            return _class_of(only)
    return "ordinary"


def _space_between(left: MathClass | None, right: MathClass, style: MathStyle) -> float:
    pair = left, right
    if left is None or left == "opening" or right in ("closing", "punctuation"):
        return 0
    if "relation" in pair:
        return 0 if style.tight or left == right else _THICK
    if "binary" in pair:
        return 0 if style.tight else _MEDIUM
    if left == "punctuation":
        return 0 if style.tight else _THIN
    return _THIN if "large" in pair or ("word" in pair and right != "opening") else 0


def _box_of(node: Node, style: MathStyle) -> InkBox:
    match node:
        case MathText(text, "large"):
            sign = math_glyphs(text, round(style.size * (1.35 if style.display else 1)))
            return sign.moved(0, (sign.ascent - sign.descent) / 2 - _AXIS * style.size)
        case MathText():
            return math_glyphs(node.text, style.size, node.italic)
        case MathSpace(ems):
            return InkBox(ems * style.size)
        case MathGroup():
            return joined(parts_of(node, style))
        case Scripted():
            return _scripted(node, style)
        case MathFraction():
            return _fraction(node, style)
        case Radical():
            return _radical(node, style)
        case Accented():
            return _accented(node, style)
        case Delimiter():
            return _bracket(node.text, node.ems * style.size, style)
        case MathArray():
            return _array(node, style)


def _scripted(node: Scripted, style: MathStyle) -> InkBox:
    em, base = style.size, _box_of(node.base, style)
    sub, sup = (_box_of(each, style.script) if each else InkBox() for each in (node.sub, node.sup))
    takes_limits = isinstance(node.base, MathText) and node.base.takes_limits
    if node.stacked or (node.stacked is None and takes_limits and style.display):
        width, gap = max(base.width, sub.width, sup.width), 0.14 * em
        return overlaid(
            base.centered(width, 0),
            sub.centered(width, base.descent + gap + sub.ascent),
            sup.centered(width, -base.ascent - gap - sup.descent),
        )
    down, up = script_offsets(em)
    down, up = max(down, base.descent - 0.05 * em), max(up, base.ascent - 0.42 * em)
    up, down = max(up, sup.descent + 0.1 * em), max(down, sub.ascent - 0.45 * em)
    if sub.ink and sup.ink:
        down += max(0, sub.ascent + sup.descent + 1 - up - down)
    x = base.width + 0.04 * em
    scripted = overlaid(base, sub.moved(x, down), sup.moved(x, -up))
    return replace(scripted, width=scripted.width + 0.05 * em)


def _fraction(node: MathFraction, style: MathStyle) -> InkBox:
    em = style.size
    full_size = style.display if node.full_size is None else node.full_size
    inner = MathStyle(em if full_size else max(SMALLEST, round(0.82 * em)), tight=style.tight)
    top, bottom = _box_of(node.numerator, inner), _box_of(node.denominator, inner)
    width, axis = max(top.width, bottom.width) + 0.36 * em, _AXIS * em
    gap = style.rule / 2 + (0.12 if full_size else 0.08) * em
    bar = stroked(polyline((0.1 * em, -axis), (width - 0.1 * em, -axis)), style.rule)
    # The least depth and height keep the baselines of neighboring fractions level.
    return overlaid(
        InkBox(width),
        top.centered(width, -axis - gap - max(top.descent, 0.12 * inner.size)),
        bottom.centered(width, -axis + gap + max(bottom.ascent, 0.68 * inner.size)),
        bar if node.ruled else InkBox(),
    )


def _radical(node: Radical, style: MathStyle) -> InkBox:
    em, body = style.size, _box_of(node.body, style)
    top, bottom = -max(body.ascent, 0.6 * em) - 0.15 * em, max(body.descent, 0.08 * em)
    hook = bottom - min(0.5 * (bottom - top), 0.7 * em)
    index = _box_of(node.index, style.script) if node.index else InkBox()
    sign = polyline(
        (0.06 * em, hook + 0.08 * em),
        (0.18 * em, hook),
        (0.38 * em, bottom),
        (0.64 * em, top),
        (0.78 * em + body.width, top),
    )
    root = overlaid(stroked(sign, style.rule), body.moved(0.7 * em, 0))
    root = root.moved(max(0, index.width - 0.38 * em), 0)
    return overlaid(InkBox(root.width + 0.08 * em), root, index.moved(0, hook - 0.14 * em))


def _accented(node: Accented, style: MathStyle) -> InkBox:
    """Accents are drawn with a pen, so that they are as wide as what they cover."""
    em, body = style.size, _box_of(node.body, style)
    above, below = -max(body.ascent, 0.45 * em) - 0.11 * em, body.descent + 0.11 * em
    left, right, rise = 0.0, body.width, 0.17 * em
    if len(body.ink) == 1 and body.width < em and isinstance(run := body.ink[0].shape, GlyphRun):
        middle = body.width / 2 + 0.08 * em * run.face.italic()
        half = max(0.16 * em, 0.33 * body.width)
        left, right = middle - half, middle + half
    middle, thickness = (left + right) / 2, style.rule
    match node.accent:
        case "hat":
            path = polyline((left, above), (middle, above - rise), (right, above))
        case "bar":
            path = polyline((left, above), (right, above))
        case "underline":
            path = polyline((0, below), (body.width, below))
        case "tilde":
            path = polyline((left, above))
            path.cubicTo(middle, above - 2 * rise, middle, above + rise, right, above - rise)
        case "arrow":
            y, barb = above - 0.08 * em, 0.1 * em
            path = polyline((left, y), (right + barb, y))
            path.addPath(polyline((right, y - barb), (right + barb, y), (right, y + barb)))
        case "dot" | "dots":
            path, thickness = QPainterPath(), 0.12 * em
            for x in (
                (middle,) if node.accent == "dot" else (middle - 0.11 * em, middle + 0.11 * em)
            ):
                path.addPath(polyline((x, above - 0.04 * em), (x + 0.1, above - 0.04 * em)))
        case "underbrace":
            path = _level_brace(body.width, below, rise)
        case "overbrace":
            path = _level_brace(body.width, above, -rise)
        case _:
            path, body = QPainterPath(), body.moved(0.25 * em, 0)
            path.addRect(QRectF(1, above - rise, body.width + 0.2 * em, below - above + 2 * rise))
    accented = overlaid(body, stroked(path, thickness))
    return accented if node.accent == "box" else replace(accented, width=body.width)


def _level_brace(width: float, y: float, depth: float) -> QPainterPath:
    path, bend, middle = QPainterPath(), min(abs(depth), width / 4), width / 2
    for end, inward in ((0.5, bend), (width - 0.5, -bend)):
        path.moveTo(end, y)
        path.quadTo(end, y + depth, end + inward, y + depth)
        path.lineTo(middle - inward, y + depth)
        path.quadTo(middle, y + depth, middle, y + 2 * depth)
    return path


def _bracket(text: str, height: float, style: MathStyle) -> InkBox:
    """The font's own bracket, stretched about the axis if it is too short."""
    plain = math_glyphs(text, style.size)
    taller = height / (plain.ascent + plain.descent) if plain.ink else 0
    if taller < 1.15:
        return plain
    wider, axis = min(1.5, taller**0.3), _AXIS * style.size
    ink = plain.ink[0]
    assert isinstance(ink.shape, GlyphRun)
    y = taller * (plain.ascent - plain.descent) / 2 - axis
    ink = ink._replace(y=y, shape=ink.shape._replace(stretch=(wider, taller)))
    return InkBox(plain.width * wider, height / 2 + axis, height / 2 - axis, (ink,))


def _array(node: MathArray, style: MathStyle) -> InkBox:
    em, inner = style.size, replace(style, display=style.display and not node.gap)

    def cell(content: Node, column: int) -> InkBox:
        if column and not node.gap:  # it goes on from the cell before, so its = needs a space
            content = MathGroup((MathText(""), content))
        return _box_of(content, inner)

    rows = [[cell(content, column) for column, content in enumerate(row)] for row in node.rows]
    widths = [max(box.width for box in each) for each in zip_longest(*rows, fillvalue=InkBox())]
    placed, y, margin = [], 0.0, 0.15 * em * bool(node.gap)
    for row in rows:
        x, y = margin, y + max(0.72 * em, *(box.ascent for box in row)) + 0.1 * em
        for box, width, alignment in zip(row, widths, cycle(node.alignment), strict=False):
            placed.append(box.moved(x + (width - box.width) * "lcr".index(alignment) / 2, y))
            x += width + node.gap * em
        y += max(0.22 * em, *(box.descent for box in row)) + 0.1 * em
    whole = overlaid(*placed)
    return InkBox(whole.width + margin, 0, y, whole.ink).moved(0, -y / 2 - _AXIS * em)
