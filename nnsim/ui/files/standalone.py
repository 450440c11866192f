"""A view made ready to stand alone on a slide, with a title and without its controls.

The view itself learns of this through `ViewState.figure`. Its class may also say, as `max_runs`,
how many runs of a comparison it can show: 1 if it follows `ViewState.runs`, and 2 if it can draw
both together.
"""

from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass

from PySide6.QtCore import QCoreApplication, QEvent, QPoint, QRectF, QSize, Qt
from PySide6.QtGui import QPainter
from PySide6.QtWidgets import QWidget

from nnsim.ui.plotting import painting
from nnsim.ui.session.session import Session
from nnsim.ui.theme import colors, font
from nnsim.ui.views.canvas.plot import Canvas
from nnsim.ui.views.results.compare import CompareView
from nnsim.ui.widgets.control_row import ControlRow

_TITLE_HEIGHT, _GAP = 24, 8


@dataclass(frozen=True)
class Figure:
    """One view, or one for each run side by side."""

    session: Session
    panels: list[tuple[QWidget, str]]
    """Each view, and the `ViewState.runs` that it is drawn with, if that matters."""

    @property
    def _title_height(self) -> int:
        return _TITLE_HEIGHT * bool(_title_of(self.panels[0][0]))

    def accessibleName(self) -> str:
        view = self.panels[0][0]
        return _title_of(view) or view.accessibleName()

    def size(self) -> QSize:
        view, count = self.panels[0][0], len(self.panels)
        return QSize((view.width() + _GAP) * count - _GAP, view.height() + self._title_height)

    def fix_size(self, size: QSize) -> None:
        width = (size.width() + _GAP) // len(self.panels) - _GAP
        for view, _ in self.panels:
            view.setFixedSize(width, size.height() - self._title_height)

    def draw(self, painter: QPainter) -> None:
        top, face = self._title_height, font(14, bold=True, digits=False)
        for index, (view, runs) in enumerate(self.panels):
            if runs:
                self.session.set_view(runs=runs)
            _lay_out()
            left = index * (view.width() + _GAP)
            box = QRectF(left + 4, 0, view.width() - 8, top)
            title = _title_of(view)
            fitting = face if painting.text_width(title, face) <= box.width() else font(12, True)
            if title:
                title = painting.elided(title, fitting, box.width())
                painting.draw_text(painter, box, title, fitting, colors().ink, painting.LEFT)
            draw_widget(painter, view, QPoint(left, top))


def draw_widget(painter: QPainter, widget: QWidget, at: QPoint) -> None:
    painter.save()
    painter.translate(at)
    # A plot is a QGraphicsView, whose own render would leave out the widget around the scene.
    QWidget.render(widget, painter, QPoint(), renderFlags=QWidget.RenderFlag.DrawChildren)
    painter.restore()


def can_show_rival(view: QWidget) -> bool:
    return isinstance(view, Canvas | CompareView) or hasattr(view, "max_runs")


@contextmanager
def standing_alone(session: Session, view: QWidget, runs: str = "") -> Iterator[Figure]:
    """`runs` is first, second or both, or empty for those that the view shows now."""
    before = session.view
    runs = runs if session.rival and can_show_rival(view) else ""
    with ExitStack() as undo:
        undo.callback(
            session.set_view, figure=False, runs=before.runs, weights_of=before.weights_of
        )
        session.set_view(
            figure=True, runs=runs or before.runs, weights_of=runs or before.weights_of
        )
        for controls in view.findChildren(ControlRow):
            if not controls.isHidden():
                controls.hide()
                undo.callback(controls.show)
        _lay_out()
        each = ["first", "second"] if runs == "both" else [runs]
        panels = [(view, "")]
        if runs and isinstance(view, Canvas | CompareView):
            panels = [(_canvas(session, one == "second", view.size(), undo), "") for one in each]
        elif runs and getattr(view, "max_runs", 0) == 1:
            panels = [(view, one) for one in each]
        yield Figure(session, panels)


def _canvas(session: Session, of_rival: bool, size: QSize, undo: ExitStack) -> Canvas:
    canvas = Canvas(session, of_rival=of_rival)
    canvas.setAttribute(Qt.WidgetAttribute.WA_DontShowOnScreen)
    canvas.resize(size)
    canvas.show()
    undo.callback(canvas.deleteLater)
    undo.callback(canvas.hide)
    return canvas


def _title_of(view: QWidget) -> str:
    caption = getattr(view, "caption", None)
    return caption() if caption else ""


def _lay_out() -> None:
    for _ in range(2):  # a view's new size may change the layout inside it
        QCoreApplication.sendPostedEvents(None, QEvent.Type.LayoutRequest)
