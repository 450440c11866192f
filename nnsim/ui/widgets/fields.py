"""Controls that hold a value. Each shows the document's, and only requests a new one."""

from collections.abc import Mapping, Sequence

from PySide6.QtCore import QSignalBlocker, Qt, Signal
from PySide6.QtGui import QFocusEvent, QKeyEvent, QMouseEvent, QWheelEvent
from PySide6.QtWidgets import QComboBox, QLineEdit, QSlider, QStyle, QWidget

from nnsim.ui.theme import font
from nnsim.ui.widgets.controls import label, row, set_accessible


class TextField(QLineEdit):
    """Enter or leaving the field emits the typed text, and Esc discards it."""

    value_requested = Signal(str)

    def __init__(self, name: str, tip: str, variant: str = "") -> None:
        super().__init__()
        set_accessible(self, name, tip, variant)
        self._shown = ""

    def show_value(self, text: str) -> None:
        self._shown = text
        if not self.isModified() and text != self.text():
            self.setText(text)
            self.setCursorPosition(0)

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.key() == Qt.Key.Key_Escape:
            self.setText(self._shown)
        if event.key() in (Qt.Key.Key_Return, Qt.Key.Key_Enter, Qt.Key.Key_Escape):
            self._commit()
            self.clearFocus()  # so that Space trains again
        else:
            super().keyPressEvent(event)

    def mousePressEvent(self, event: QMouseEvent) -> None:
        # The first click on a short value selects it, ready to be typed over.
        if self.isModified() or self.hasSelectedText() or len(self.text()) > 10:
            super().mousePressEvent(event)
        else:
            self.selectAll()

    def focusOutEvent(self, event: QFocusEvent) -> None:
        if event.reason() != Qt.FocusReason.PopupFocusReason:
            self._commit()
        super().focusOutEvent(event)

    def _commit(self) -> None:
        typed, modified = self.text().strip(), self.isModified()
        self.setText(self._shown)
        if modified and typed != self._shown:
            self.value_requested.emit(typed)


class ChoiceField(QComboBox):
    value_requested = Signal(str)

    def __init__(self, name: str, tip: str, editable: bool = False) -> None:
        super().__init__()
        set_accessible(self, name, tip)
        self.setSizeAdjustPolicy(QComboBox.SizeAdjustPolicy.AdjustToMinimumContentsLengthWithIcon)
        self.setMaxVisibleItems(16)
        self._options: dict[str, str] = {}
        self._text: TextField | None = None
        if editable:
            self._text = TextField(name, tip)
            self.setLineEdit(self._text)
            self.setInsertPolicy(QComboBox.InsertPolicy.NoInsert)
            self.setCompleter(None)  # type: ignore[arg-type]
            self._text.value_requested.connect(self.value_requested)
        self.activated.connect(self._on_pick)

    def show_value(self, key: str, options: Mapping[str, str]) -> None:
        """`options` maps each key to its text. A key that is not among them is shown as it is."""
        options = dict(options) if key in options else {**options, key: key}
        if list(options.items()) != list(self._options.items()):
            self._options = options
            self.clear()
            for each, text in options.items():
                self.addItem(text, each)
            self.view().setMinimumWidth(self.view().sizeHintForColumn(0) + 24)
        if self.currentData() != key and not self.view().isVisible():
            self.setCurrentIndex(self.findData(key))
        if self._text:
            self._text.show_value(options[key])

    def wheelEvent(self, event: QWheelEvent) -> None:
        event.ignore()  # scrolling the panel must not restart the run

    def _on_pick(self, index: int) -> None:
        self.clearFocus()
        self.value_requested.emit(self.itemData(index))


class Slider(QSlider):
    """Moves between given stops, and jumps to where it is clicked."""

    value_requested = Signal(object, object)
    """The value, and a token for the drag, by which its changes share one undo entry."""

    def __init__(self, name: str, tip: str, stops: Sequence[float]) -> None:
        super().__init__(Qt.Orientation.Horizontal)
        set_accessible(self, name, tip)
        self.setFocusPolicy(Qt.FocusPolicy.TabFocus)
        self.setPageStep(1)
        self._stops: Sequence[float] = ()
        self._drag: object = None
        self.offer(stops)
        self.valueChanged.connect(lambda at: self.value_requested.emit(self._stops[at], self._drag))

    def offer(self, stops: Sequence[float]) -> None:
        if self._drag is None:
            with QSignalBlocker(self):
                self._stops = stops
                self.setRange(0, len(stops) - 1)

    def show_value(self, value: float) -> None:
        if self._drag is None:
            gaps = [0 if stop == value else abs(stop - value) for stop in self._stops]
            with QSignalBlocker(self):
                self.setValue(gaps.index(min(gaps)))

    def mousePressEvent(self, event: QMouseEvent) -> None:
        self._drag = object()
        self.mouseMoveEvent(event)

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        if self._drag is not None:
            at, length = round(event.position().x()) - 7, self.width() - 14
            self.setValue(QStyle.sliderValueFromPosition(0, self.maximum(), at, length))

    def mouseReleaseEvent(self, event: QMouseEvent) -> None:
        self._drag = None

    def wheelEvent(self, event: QWheelEvent) -> None:
        event.ignore()


class SliderField(QWidget):
    """A name, a value that can be typed over, and a slider."""

    value_requested = Signal(object, object)
    """A number or typed text, and the slider's token for the drag, or None."""

    def __init__(self, name: str, tip: str, stops: Sequence[float], width: int = 104) -> None:
        super().__init__()
        self.slider, self.text = Slider(name, tip, stops), TextField(name, tip, "value")
        self.text.setFont(font(13))
        self.name = set_accessible(label(name), name, tip)
        self.text.setFixedWidth(max(38, width - self.name.sizeHint().width()))
        self.setLayout(row(self.name, self.text, self.slider, gap=1))
        self.slider.value_requested.connect(self.value_requested)
        self.text.value_requested.connect(lambda typed: self.value_requested.emit(typed, None))

    def show_value(self, value: float, text: str) -> None:
        self.slider.show_value(value)
        self.text.show_value(text)
