"""Breaks a text with formulas into lines of a given width."""

import re
from dataclasses import dataclass, replace

from nnsim.ui.plotting.typeset.boxes import SMALLEST, InkBox, prose_glyphs, side_by_side
from nnsim.ui.plotting.typeset.latex import FormulaError, parse_formula
from nnsim.ui.plotting.typeset.markup import TextSpan, spans_of
from nnsim.ui.plotting.typeset.math_layout import FormulaPart, MathStyle, joined, parts_of
from nnsim.ui.plotting.typeset.nodes import MathGroup, spoken

MAX_TEXT = 5000
"""Longer text is cut off. A lesson's texts are far shorter."""

_MATH_SCALE = 1.15  # STIX looks smaller than Inter
_LEAST_SHRINKING = 0.8  # a formula that would need to be smaller than this is broken instead


@dataclass(frozen=True)
class _FormulaSpan:
    root: MathGroup
    span: TextSpan


_Word = list[_FormulaSpan | TextSpan]
"""What stands between two spaces, such as a formula and the comma after it."""


class LineBreaker:
    def __init__(self, width: float, size: int, color: str, math_color: str, bold: bool) -> None:
        self._width, self._size, self._bold = width, max(SMALLEST, size), bold
        self._color, self._math_color = color, math_color
        self._line: list[InkBox] = []
        self._x = 0.0
        self.lines: list[InkBox] = []
        self.text = ""
        """Without its markup."""
        self.problems: list[str] = []

    def add(self, text: str) -> None:
        if len(text) > MAX_TEXT:
            self.problems.append(f"Only the first {MAX_TEXT:,} characters are shown.")
        word: _Word = []
        for span in spans_of(text[:MAX_TEXT]):
            if formula := self._parsed(span):
                if span.display:
                    self._set(word)
                    word = []
                word.append(formula)
                self.text += spoken(formula.root)
                continue
            for piece in re.findall(r"[^\S\xa0]+|[\S\xa0]+", span.typed):
                if piece.isspace():
                    self._set(word)
                    word = []
                else:
                    word.append(replace(span, typed=piece))
            if span.typed == "\n":
                self._end_line()
            self.text += span.typed
        self._set(word)
        self._end_line()

    def _parsed(self, span: TextSpan) -> _FormulaSpan | None:
        if span.formula is None:
            if command := re.search(r"(?<![\w:])\\([A-Za-z]{2,}|[(\[])", span.typed):
                self.problems.append(_advice_on(command[0]))
            return None
        try:
            parsed = parse_formula(span.formula)
        except FormulaError as error:
            self.problems.append(f"The formula {_excerpt(span.typed)} {error}.")
            return None
        self.problems += [f"{_excerpt(name)} is not understood." for name in parsed.unknown]
        return _FormulaSpan(parsed.root, span)

    def _set(self, word: _Word) -> None:
        """Keeps a word on one line if it can, even by shrinking its formula a little."""
        if not word:
            return
        has_formula = any(isinstance(each, _FormulaSpan) for each in word)
        full = round(_MATH_SCALE * self._size) if has_formula else SMALLEST  # prose never shrinks
        least = max(SMALLEST, round(_LEAST_SHRINKING * full))
        display = isinstance(word[0], _FormulaSpan) and word[0].span.display
        if display:
            self._end_line()
        space = prose_glyphs(" ", self._size, self._bold).width
        for size in range(full, least - 1, -1):
            parts = self._parts(word, size)
            if sum(part.space + part.box.width for part in parts) <= self._width:
                box = joined(parts)
                self._put(box, (self._width - box.width) // 2 if display else space, display)
                break
        else:
            self._set_broken(word, full)
        if display:
            self._end_line()

    def _set_broken(self, word: _Word, full: int) -> None:
        """A fraction cannot break, so the size is the largest at which each such part fits."""
        self._end_line()
        for size in range(full, SMALLEST - 1, -1):
            parts = self._parts(word, size)
            if all(part.box.width <= self._width for part in parts):
                break
        else:
            typed = "".join((e.span if isinstance(e, _FormulaSpan) else e).typed for e in word)
            self.problems.append(f"{_excerpt(typed)} is too wide, and is cut off.")
        terms: list[list[FormulaPart]] = []
        for part in parts:
            if part.is_sign or not terms:
                terms.append([])
            terms[-1].append(part)
        for term in terms:
            whole = replace(term[0], box=joined([replace(term[0], space=0), *term[1:]]))
            for part in [whole] if whole.box.width <= self._width - self._size else term:
                if self._line and self._x + part.space + part.box.width > self._width:
                    self._end_line()
                    indent = min(self._size * part.is_sign, self._width - part.box.width)
                    self._put(part.box, max(0, indent), keep_space=True)
                else:
                    self._put(part.box, part.space)

    def _parts(self, word: _Word, math_size: int) -> list[FormulaPart]:
        parts: list[FormulaPart] = []
        for each in word:
            if isinstance(each, _FormulaSpan):
                laid_out = parts_of(each.root, MathStyle(math_size, each.span.display))
                parts += [replace(p, box=p.box.colored(self._math_color)) for p in laid_out]
                continue
            face = self._size, self._bold or each.bold, each.italic
            fits = prose_glyphs(each.typed, *face).width <= self._width
            for text in [each.typed] if fits else list(each.typed):
                parts.append(FormulaPart(0, prose_glyphs(text, *face).colored(self._color), False))
        return parts

    def _put(self, box: InkBox, space: float, keep_space: bool = False) -> None:
        """The space before the box is dropped at the start of a line, unless it is to be kept."""
        if self._x + space + box.width > self._width:
            self._end_line()
        if not self._line and not keep_space:
            space = 0
        self._line += [InkBox(space), box]
        self._x += space + box.width

    def _end_line(self) -> None:
        if self._line:
            self.lines.append(side_by_side(self._line))
        self._line, self._x = [], 0.0


def _advice_on(command: str) -> str:
    if command in (r"\(", r"\["):
        return f"“{command}” begins a formula that never ends."
    if command in (r"\textbf", r"\textit", r"\emph"):
        return f"“{command}” is shown as typed. Write **bold** or *italics*."
    return f"{_excerpt(command)} is shown as typed. A formula goes between dollar signs."


def _excerpt(typed: str) -> str:
    typed = " ".join(typed.split())
    return f"“{typed if len(typed) <= 30 else typed[:29] + '…'}”"
