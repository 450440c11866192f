"""A worksheet as a PDF, drawn as the window draws its debugger."""

from PySide6.QtCore import QBuffer, QMarginsF, QPointF, QRectF
from PySide6.QtGui import QPageLayout, QPageSize, QPainter, QPdfWriter

from nnsim.teaching.worked.notation import Token
from nnsim.teaching.worked.printing import with_new_words
from nnsim.teaching.worked.worksheet import GivenTable, Worksheet
from nnsim.ui.plotting.flow_diagram import FlowDiagram
from nnsim.ui.plotting.painting import LEFT, RIGHT, draw_text, elided, pen, text_width
from nnsim.ui.plotting.typeset import TextBlock
from nnsim.ui.theme import LIGHT, font

_ROW = 18


class _Pages:
    def __init__(self, writer: QPdfWriter, painter: QPainter) -> None:
        self._writer, self.painter = writer, painter
        self.width, self.y = float(writer.width()), 0.0

    def turn(self) -> None:
        self._writer.newPage()
        self.y = 0.0

    def room(self, height: float) -> QRectF:
        """Takes that much of this page, or of the next if it does not fit."""
        if self.y and self.y + height > self._writer.height():
            self.turn()
        self.y += height
        return QRectF(0, self.y - height, self.width, height)

    def block(self, heading: str = "", size: int = 15) -> TextBlock:
        block = TextBlock(self.width, LIGHT)
        if heading:
            block.height += 6
            block.prose(heading, size, LIGHT.ink if size > 15 else LIGHT.accent, bold=True)
            block.height += 5
        return block

    def add(self, block: TextBlock) -> None:
        top = self.room(block.height + 6).top()
        self.painter.translate(0, top)
        block.draw(self.painter)
        self.painter.translate(0, -top)


def as_pdf(sheet: Worksheet) -> bytes:
    buffer = QBuffer()
    buffer.open(QBuffer.OpenModeFlag.WriteOnly)
    writer = QPdfWriter(buffer)
    writer.setTitle(sheet.title)
    writer.setCreator("nnsim")
    writer.setResolution(96)
    writer.setPageSize(QPageSize(QPageSize.PageSizeId.A4))
    writer.setPageMargins(QMarginsF(18, 16, 18, 18), QPageLayout.Unit.Millimeter)
    with QPainter(writer) as painter:
        pages = _Pages(writer, painter)
        _exercise(pages, sheet)
        pages.turn()
        _solution(pages, sheet)
    return bytes(buffer.data().data())


def _exercise(pages: _Pages, sheet: Worksheet) -> None:
    block = pages.block(sheet.title, 22)
    block.prose(" ".join(sheet.setting), 13, LIGHT.ink)
    pages.add(block)
    rows = min(max(sheet.scene.shape), 6)
    FlowDiagram(sheet.scene, pages.room(min(110 + 80 * rows, 420)), LIGHT).draw(pages.painter)
    _tables(pages, sheet.tables)
    for number, section in enumerate(sheet.questions, start=1):
        blanks = [[*name, Token(" = " + "_" * 10)] for name in section.blanks]
        for start in range(0, max(1, len(blanks)), 12):
            block = pages.block("" if start else f"{number}. {section.title}")
            block.run_on(blanks[start : start + 12], 15, gap=1.2)
            pages.add(block)


def _tables(pages: _Pages, tables: list[GivenTable]) -> None:
    """Side by side, as many as fit."""
    face, bold = font(12, digits=False), font(12, bold=True, digits=False)
    lines: list[list[tuple[GivenTable, float, float]]] = [[]]
    left = 0.0
    for table in tables:
        widest = max(text_width(cell, face) for row in table.rows for cell in row)
        cell = min(widest + 12, pages.width / len(table.rows[0]))
        width = max(cell * len(table.rows[0]), text_width(table.title, bold))
        if left and left + width > pages.width:
            lines.append([])
            left = 0
        lines[-1].append((table, left, cell))
        left += width + 26
    for line in lines:
        top = pages.room(_ROW * (max(len(table.rows) for table, _, _ in line) + 1) + 14).top()
        for table, left, cell in line:
            draw_text(pages.painter, QRectF(left, top, 9, _ROW), table.title, bold, LIGHT.ink, LEFT)
            for i, row in enumerate(table.rows):
                for j, text in enumerate(row):
                    box = QRectF(left + j * cell, top + _ROW * (i + 1), cell, _ROW)
                    ink = LIGHT.ink if i and j else LIGHT.muted
                    draw_text(
                        pages.painter,
                        box,
                        elided(text, face, cell),
                        face,
                        ink,
                        RIGHT if j else LEFT,
                    )
            pages.painter.setPen(pen(LIGHT.muted, 0.6))
            rule = top + 2 * _ROW
            pages.painter.drawLine(
                QPointF(left, rule), QPointF(left + cell * len(table.rows[0]), rule)
            )


def _solution(pages: _Pages, sheet: Worksheet) -> None:
    pages.add(pages.block("Solution", 22))
    for number, section in enumerate(sheet.questions, start=1):
        heading = f"{number}. {section.title}"
        for step, new_words in with_new_words(section.steps):
            block, heading = pages.block(heading), ""
            block.explanation(step, 15, sheet.decimals, new_words)
            pages.add(block)
