"""The debugger's layout and buttons."""

from collections.abc import Callable

from PySide6.QtCore import Qt, QTimer
from PySide6.QtGui import QHideEvent, QResizeEvent, QShowEvent
from PySide6.QtWidgets import QBoxLayout, QFrame, QSizePolicy, QWidget

from nnsim.teaching.numbers import counted
from nnsim.ui.session.redrawing import ViewUpdater
from nnsim.ui.session.session import Session
from nnsim.ui.views.model.backprop.panes import DiagramPane, FormulaPane, StagesPane
from nnsim.ui.views.model.backprop.stepping import Stepping
from nnsim.ui.widgets.controls import (
    PlusMinus,
    as_widget,
    button,
    column,
    label,
    row,
    set_accessible,
)

_WIDE = 860
_MAX_DECIMALS = 10


class BackpropView(QWidget):
    def __init__(
        self, session: Session, canvas: QWidget, save_worksheet: Callable[[], object]
    ) -> None:
        """`canvas` stands in for the window's own, while this view fills the window."""
        super().__init__()
        set_accessible(self, "One update, step by step")
        self._session, self._canvas = session, canvas
        self.stepping = stepping = Stepping(session, self)
        self.diagram = DiagramPane(stepping, "Diagram of this step")
        self.formula = FormulaPane(stepping, "Formula of this step")
        self.stages = StagesPane(stepping, "Stages of the update")
        self.back = button("← Back", "The step before (←).", lambda: stepping.move(-1))
        self.next = button("Next →", "The next step (→).", lambda: stepping.move(1), "primary")
        self.auto = button("Auto", "Step on by itself, every two seconds.")
        self.auto.setCheckable(True)
        self.auto.clicked.connect(self._autoplay)
        self.decimals = PlusMinus("decimal", self._change_decimals)
        self.worksheet = button(
            "Worksheet…", "Save this update as an exercise with its solution.", save_worksheet
        )
        buttons = row(self.back, self.next, self.auto, None, self.decimals, self.worksheet, gap=5)
        self._separator = set_accessible(QFrame(), "", variant="bar")
        self._separator.setFixedHeight(3)
        self._text_column = column(self.formula, buttons, self._separator, self.stages)
        self._text_column.setStretch(0, 10)
        self._text_column.setStretch(3, 11)
        canvas.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Ignored)
        self._panes = row(canvas, self.diagram, self._text_column)
        self._body = as_widget(self._panes)
        self.error_text = label(variant="muted", size=15)
        self.error_text.setAlignment(Qt.AlignmentFlag.AlignCenter)
        self.error_text.setWordWrap(True)
        self.setLayout(column(self._body, self.error_text))
        stepping.changed.connect(self._show)
        ViewUpdater(self, session, stepping.refresh, interval=0.15)

    def showEvent(self, event: QShowEvent) -> None:
        self._session.debugger = self.stepping
        self.stepping.activate()

    def hideEvent(self, event: QHideEvent) -> None:
        self._session.debugger = None
        self.stepping.deactivate()

    def resizeEvent(self, event: QResizeEvent) -> None:
        QTimer.singleShot(0, self, self._show)  # not in the middle of a layout

    def _autoplay(self, on: bool) -> None:
        if on:
            self.stepping.timer.start()
            self.stepping.move(1)
        else:
            self.stepping.timer.stop()

    def _change_decimals(self, by: int) -> None:
        self._session.set_view(
            decimals=min(max(self._session.view.decimals + by, 1), _MAX_DECIMALS)
        )

    def _show(self) -> None:
        stepping, scene, wide = self.stepping, self.stepping.scene, self.width() >= _WIDE
        self._body.setVisible(scene is not None)
        self.error_text.setVisible(scene is None)
        self.error_text.setText(stepping.error_text)
        if scene is None:
            return
        directions = QBoxLayout.Direction
        self._panes.setDirection(directions.LeftToRight if wide else directions.TopToBottom)
        self._panes.setSpacing(22 if wide else 2)
        # With one point there is nothing to pick, and only a curve shows what the update did.
        one_point, kind = len(self._session.run.points) == 1, scene.shown.kind
        on_canvas = wide and (kind == "outcome" or (kind == "point" and not one_point))
        on_canvas &= not (one_point and self._session.view.plane.up is not None)
        for index, share in enumerate((59, 59, 41) if wide else (0, 53, 47)):
            self._panes.setStretch(index, share)
        self._canvas.setVisible(on_canvas)
        self.diagram.setVisible(not on_canvas)
        for each in (self.stages, self._separator):
            each.setVisible(wide)
        self.back.setEnabled(
            bool(stepping.index or stepping.traced_ref or self._session.run.state.step)
        )
        self.next.setText(
            "Return" if stepping.traced_ref else "Apply →" if stepping.at_end else "Next →"
        )
        self.auto.setChecked(stepping.timer.isActive())
        self.decimals.show_count(counted(self._session.view.decimals, "decimal"))
