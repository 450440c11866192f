"""Sets prose and equations line by line, on screen or on paper."""

import re
from collections.abc import Sequence

from PySide6.QtCore import QPointF, QRectF
from PySide6.QtGui import QColor, QFont, QPainter

from nnsim.teaching.worked.notation import Explanation, FormattedEquation, Token, ValueRef, symbols
from nnsim.teaching.worked.printing import chain
from nnsim.ui.plotting.painting import text_width
from nnsim.ui.theme import Colors, font, math_font


class TextBlock:
    """A block of typeset text. It starts at (0, 0), and each call adds lines below."""

    def __init__(self, width: float, theme: Colors) -> None:
        self.width, self.height, self._theme = width, 0.0, theme
        self.numbers: list[tuple[QRectF, ValueRef]] = []
        """The numbers that can be traced to their source."""
        self.text = ""
        self._pieces: list[tuple[QPointF, str, QFont, str]] = []

    def draw(self, painter: QPainter) -> None:
        for at, text, face, color in self._pieces:
            painter.setFont(face)
            painter.setPen(QColor(color))
            painter.drawText(at, text)

    def prose(self, text: str, size: int, color: str, bold: bool = False) -> None:
        face, lines = font(size, bold, digits=False), [""]
        for word in text.split():
            if lines[-1] and text_width(f"{lines[-1]} {word}", face) > self.width:
                lines.append(word)
            else:
                lines[-1] = f"{lines[-1]} {word}".lstrip()
        for line in lines if text else ():
            self._pieces.append((QPointF(0, self.height + size), line, face, color))
            self.height += 1.35 * size
        self.text += text + "\n"

    def rich(self, text: str, size: int, color: str, bold: bool = False) -> None:
        """Prose with formulas between dollar signs. A formula breaks only if it must."""
        face, x, large = font(size, bold, digits=False), 0.0, round(1.15 * size)
        top = size - 1.05 * large
        for word in re.findall(r"(?:\$[^$]+\$|\S)+", text):
            parts = re.split(r"\$([^$]+)\$", word)
            widths = [
                self._width_of(symbols(p), large) if n % 2 else text_width(p, face)
                for n, p in enumerate(parts)
            ]
            if x and x + sum(widths) > self.width:
                x, self.height = 0.0, self.height + 1.42 * size
            for index, part in enumerate(parts):
                if index % 2:
                    self.height += top
                    x = self.tokens(symbols(part), x, large, indent=size)
                    self.height -= top
                else:
                    self._pieces.append((QPointF(x, self.height + size), part, face, color))
                    x, self.text = x + widths[index], self.text + part
            x, self.text = x + text_width(" ", face), self.text + " "
        self.height += 1.42 * size

    def explanation(self, step: Explanation, size: int, decimals: int, words: bool = True) -> None:
        """`size` is that of the formulas."""
        theme, small = self._theme, max(12, round(0.64 * size))
        self.prose(step.title, max(13, round(0.76 * size)), theme.ink, bold=True)
        if words:
            self.height += 2
            self.prose(step.words, small, theme.muted)
        self.height += 0.2 * size
        written = [each.written(decimals) for each in step.equations]
        if len(written) > 2 and not any(each.general for each in written):
            self.run_on([each.name + _forms(each)[0] for each in written], size)
        else:
            for each in written:
                self.equation(each, size, stacked=size > 18 and len(written) == 1)
        if step.check:
            self.height += 0.15 * size
            mark, color = ("✓", theme.good) if step.check.agrees else ("≠", theme.muted)
            self.prose(f"{mark} {step.check.sentence(decimals)}", small, color)

    def equation(self, written: FormattedEquation, size: int, stacked: bool = False) -> None:
        """On one line if it fits, else with the signs under each other."""
        forms = _forms(written)
        indent = self._width_of(written.name, size)
        whole = indent + sum(self._width_of(form, size) for form in forms)
        x = self.tokens(written.name, 0, size)
        for index, form in enumerate(forms):
            broken = index == 1 and len(forms) > 2 and (stacked or whole > self.width)
            if index and (broken or x + self._width_of(form, size) > self.width):
                x, self.height = indent, self.height + 1.5 * size
            x = self.tokens(form, x, size, indent + size)
        self.height += 1.55 * size
        self.text += "\n"

    def run_on(self, items: Sequence[Sequence[Token]], size: int, gap: float = 1.6) -> None:
        """Sets short items in a row, and wraps it when it is full."""
        x = 0.0
        for item in items:
            if x and x + self._width_of(item, size) > self.width:
                x, self.height = 0, self.height + 1.9 * size
            x = self.tokens(item, x, size) + gap * size
        self.height += 1.7 * size * bool(items)

    def tokens(self, tokens: Sequence[Token], x: float, size: int, indent: float = 0) -> float:
        """Sets tokens on the current line, breaking before a sign. Returns where they end."""
        pieces: list[list[Token]] = [[]]
        for index, token in enumerate(tokens):
            if token.text in ("+", "/", "−", "=") and index and tokens[index - 1].text == " ":
                pieces.append([])
            pieces[-1].append(token)
        for piece in pieces:
            if piece is not pieces[0] and x + self._width_of(piece, size) > self.width:
                x, self.height = indent, self.height + 1.45 * size
            for token in piece:
                x = self._place(token, x, size)
        return x

    def _place(self, token: Token, x: float, size: int) -> float:
        theme, face, y = self._theme, _token_font(token, size), self.height + 1.05 * size
        color = {"delta": theme.accent, "note": theme.muted}.get(token.role, theme.ink)
        if token.role == "weight":
            color = theme.text_of_sign(-token.text.startswith("−"))
        width = text_width(token.text, face)
        self._pieces.append((QPointF(x, y), token.text, face, color))
        for script, offset in ((token.sub, 0.27), (token.sup, -0.42)):
            if script:
                at = QPointF(x + width + 0.05 * size, y + offset * size)
                self._pieces.append((at, script, _script_font(script, size), theme.ink))
        if token.source:
            self.numbers.append((QRectF(x - 2, y - size, width + 4, 1.3 * size), token.source))
        self.text += token.text
        return x + self._width_of([token], size)

    def _width_of(self, tokens: Sequence[Token], size: int) -> float:
        return sum(
            text_width(token.text, _token_font(token, size))
            + max(
                (
                    text_width(s, _script_font(s, size)) + 0.1 * size
                    for s in (token.sub, token.sup)
                    if s
                ),
                default=0,
            )
            for token in tokens
        )


def _forms(written: FormattedEquation) -> list[list[Token]]:
    return [[Token(f" {sign} "), *tokens] for sign, tokens in chain(written)]


def _token_font(token: Token, size: int) -> QFont:
    if token.role == "note":
        return font(max(12, round(0.6 * size)), digits=False)
    return math_font(size, italic=token.role == "symbol")


def _script_font(script: str, size: int) -> QFont:
    letters = [mark for mark in script if mark.isalpha()]
    return math_font(max(11, round(0.68 * size)), italic=0 < len(letters) < 3)
