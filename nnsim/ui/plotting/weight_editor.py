"""The base of the views in which a weight can be hovered over, dragged and typed in."""

from dataclasses import dataclass

from PySide6.QtCore import QEvent, QPointF, Qt
from PySide6.QtGui import QFocusEvent, QMouseEvent, QPainter

from nnsim import _limits as limits
from nnsim._errors import NnsimError
from nnsim.experiment import changes
from nnsim.experiment.config.value_types import Number, parse
from nnsim.experiment.edits import SetWeight
from nnsim.learning.arrays import Floats
from nnsim.learning.weights import layers_of
from nnsim.teaching.names import weight_name
from nnsim.teaching.numbers import significant
from nnsim.ui.plotting.pixmap_cache import PixmapCache
from nnsim.ui.session.gestures import Gesture
from nnsim.ui.session.session import Session
from nnsim.ui.session.view_state import Place, Unit
from nnsim.ui.theme import colors
from nnsim.ui.widgets.fields import TextField
from nnsim.ui.widgets.painted import PaintedWidget

_ANY_NUMBER = Number(-limits.MAGNITUDE, limits.MAGNITUDE)
_CHANGE_PER_PIXEL = 0.02


@dataclass
class _Drag:
    place: Place
    start: QPointF
    value: float
    gesture: Gesture
    moved: bool = False


class _InlineField(TextField):
    def focusOutEvent(self, event: QFocusEvent) -> None:
        super().focusOutEvent(event)
        if event.reason() != Qt.FocusReason.PopupFocusReason:
            self.hide()

    def clearFocus(self) -> None:
        self.hide()
        super().clearFocus()


class WeightEditor(PaintedWidget):
    def __init__(self, session: Session, name: str) -> None:
        super().__init__(name)
        self.session = session
        self._drag: _Drag | None = None
        self._clicked: _Drag | None = None
        """The click that opened the field, for whose network the typed weight is meant."""
        self.field = _InlineField("Weight", "Type the weight w, then press Enter.", "inline")
        self.field.setParent(self)
        self.field.resize(92, 26)
        self.field.hide()
        self.field.value_requested.connect(self._set_typed)
        self.labels = PixmapCache()
        """Caches the labels and frames, which training does not change."""
        session.changed.connect(self._invalidate_labels)
        self.setAttribute(Qt.WidgetAttribute.WA_OpaquePaintEvent)
        self.setMouseTracking(True)
        self.setFocusPolicy(Qt.FocusPolicy.ClickFocus)

    def _invalidate_labels(self) -> None:
        self.labels.invalidate()

    def draw(self, painter: QPainter) -> None:
        painter.fillRect(self.rect(), colors().card)

    def weight_at(self, at: QPointF) -> Place | None:
        raise NotImplementedError

    def neuron_at(self, at: QPointF) -> Unit | None:
        return None

    def hover(self, at: QPointF | None) -> None:
        """Tells the session what is under the pointer, or else what a lesson has marked."""
        view_state = self.session.view
        weight = None if at is None else self.weight_at(at)
        neuron = None if at is None or weight else self.neuron_at(at)
        self.session.set_view(
            weight=weight or view_state.marked_weight, neuron=neuron or view_state.marked_neuron
        )
        self.setCursor(Qt.CursorShape.SizeVerCursor if weight else Qt.CursorShape.ArrowCursor)

    def shown_weights(self) -> list[Floats]:
        run = self.session.run
        layers = layers_of(run.state.weights.copy(), run.problem.shape)
        for w in layers if self.session.view.thresholds else ():
            w[0] = 0.0 - w[0]
        return layers

    def weight_text(self, place: Place, value: float) -> str:
        view_state = self.session.view
        is_threshold = view_state.thresholds and not place[1]
        name = "threshold" if is_threshold else weight_name(place, view_state.book)
        return f"{name} = {significant(value, 4)}"

    def value_of(self, place: Place | None) -> float | None:
        """None if the network has no such weight any more."""
        layers = self.shown_weights()
        try:
            return None if place is None else float(layers[place[0]][place[1:]])
        except IndexError:
            return None

    def mousePressEvent(self, event: QMouseEvent) -> None:
        place = self.weight_at(event.position())
        value = self.value_of(place)
        if place and value is not None and event.button() == Qt.MouseButton.LeftButton:
            self._drag = _Drag(place, event.position(), value, self.session.queue.begin_gesture())
        elif not place:  # a click beside the weights dismisses a lesson's mark
            self.session.set_view(marked_weight=None, marked_neuron=None)
            self.hover(event.position())

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        drag = self._drag
        if drag is None:
            self.hover(event.position())
            return
        dy = drag.start.y() - event.position().y()
        drag.moved |= abs(dy) > 3
        if drag.moved:
            value = drag.value + dy * _CHANGE_PER_PIXEL * max(1.0, abs(drag.value) / 5)
            self._set(drag.place, round(value, 2), drag.gesture)

    def mouseReleaseEvent(self, event: QMouseEvent) -> None:
        drag, self._drag = self._drag, None
        if drag and not drag.moved:
            self._clicked, field, at = drag, self.field, drag.start.toPoint()
            field.show_value(f"{drag.value:.6g}")
            field.move(
                max(0, min(at.x() - field.width() // 2, self.width() - field.width())),
                max(0, min(at.y() - field.height() // 2, self.height() - field.height())),
            )
            field.show()
            field.raise_()
            field.setFocus()
            field.selectAll()

    def leaveEvent(self, event: QEvent) -> None:
        if self._drag is None:
            self.hover(None)

    def _set_typed(self, text: str) -> None:
        assert self._clicked
        try:
            value = parse("A weight", _ANY_NUMBER, text)
            self._set(self._clicked.place, value, self._clicked.gesture)
        except NnsimError as error:
            self.session.show_error(str(error))

    def _set(self, place: Place, value: float, gesture: Gesture) -> None:
        change = SetWeight(
            *place, 0.0 - value if self.session.view.thresholds and not place[1] else value
        )
        self.session.queue.edit_weights(
            "Set weight", lambda run: changes.edit(run, change), gesture
        )
