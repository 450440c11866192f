"""One image and the outputs, the first layer's weights as images, and the misread examples."""

import numpy as np
from PySide6.QtCore import QTimer
from PySide6.QtGui import QResizeEvent
from PySide6.QtWidgets import QBoxLayout, QLabel, QSizePolicy, QWidget

from nnsim.experiment.run import Run
from nnsim.learning.arrays import Floats
from nnsim.learning.weights import layers_of
from nnsim.teaching.names import class_names
from nnsim.teaching.numbers import compact
from nnsim.ui.plotting.painting import VIVID, signed_pixels, to_image
from nnsim.ui.session.redrawing import ViewUpdater
from nnsim.ui.session.session import Session
from nnsim.ui.views.results.digits.images import ImageTile, PixelGrid, TileGrid, digit_image
from nnsim.ui.views.results.digits.outputs import OutputBars
from nnsim.ui.views.results.digits.pad import DrawingPad
from nnsim.ui.widgets.control_row import ControlRow
from nnsim.ui.widgets.controls import Part, Segment, Segments, as_widget, button, column, label, row
from nnsim.viewmodels.canvas.predictions import outputs_at
from nnsim.viewmodels.tabs import digits
from nnsim.viewmodels.tabs.handwriting import pixels_of
from nnsim.viewmodels.tabs.point_cells import predictions

# Each key is the parts that it shows, with spaces between.
_CHOICES = [
    Segment("", "All", "Every part that has something to show."),
    Segment("pixels", "Pixels", "One image, with its 64 inputs x."),
    Segment("pad outputs", "Draw", "A pad to draw on, and the outputs h."),
    Segment("weights", "Weights", "The weights w of layer 1, as images."),
    Segment("misread", "Examples", "The examples that are misread, or how each is given back."),
]
_NOW = Segment("now", "Now", "The weights w as they are, with what is left of their random start.")
_CHANGE = Segment("change", "Change", "What training has added to the starting weights w.")
_FAVORITES = Segment(
    "favorites",
    "Favorites",
    f"For each neuron, the mean of the {digits.FAVORITES} examples with its largest sums s.",
)
_ROOM_FOR_A_SECTION = 45_000
"""In square pixels. Unless parts are asked for, sections are left out to give each this much,
or twice as much while presenting."""


class DigitsView(QWidget):
    def __init__(self, session: Session) -> None:
        super().__init__()
        self._session = session
        self._drawn: Floats | None = None
        self._example_ids: list[int] = []
        self.parts: tuple[str, ...] = ()
        """Those on show."""
        self.pixels, self.pad, self.outputs = PixelGrid(), DrawingPad(), OutputBars()
        self.weights = TileGrid(
            "Weights as images",
            "Each neuron of layer 1, with its weight w from each pixel. Ink on blue raises its "
            "sum s, and ink on orange lowers it. The images share one scale.",
        )
        self.misread = TileGrid(
            "Misread examples",
            "Each with its class and what it is read as. Dashed ones are held out. "
            "Click one to see its outputs.",
            "Every example is read correctly.",
        )
        self.choice = Segments("Part shown", _CHOICES)
        self.mode = Segments("Weights shown")
        tip = "Clear the drawing (right-click)."
        self.clear = button("Wipe the pad", tip, self.pad.clear, "flat")
        self.subject, self.weights_title, self.misread_title = label(bold=True), _title(), _title()
        self._weights_note, self._misread_note = _note(), _note()
        self._image_row = row(self.pad, self.pixels, self.outputs, gap=12)
        self._sections = [
            _section(row(self.subject, None, self.clear), self._image_row),
            _section(self.weights_title, self._weights_note, self.weights),
            _section(self.misread_title, self._misread_note, self.misread),
        ]
        self._stack = column(*self._sections, gap=8)
        controls = ControlRow(session, self.choice, None, self.mode)
        controls.setMinimumWidth(1)
        self.setLayout(column(controls, self._stack, gap=3))
        # A mouse may report a thousand moves a second.
        self._read_timer = QTimer(self, singleShot=True, interval=0)
        self._read_timer.timeout.connect(self._read_pad)
        self.pad.changed.connect(self._read_timer.start)
        self.choice.chosen.connect(lambda key: session.set_view(digit_parts=tuple(key.split())))
        self.mode.chosen.connect(lambda key: session.set_view(digit_weights=key))
        self.misread.clicked.connect(self._pick)
        ViewUpdater(self, session, self._refresh, interval=0.15)

    def resizeEvent(self, event: QResizeEvent) -> None:
        QTimer.singleShot(0, self, self._refresh)  # not in the middle of a layout

    def _read_pad(self) -> None:
        if self.pad.strokes:
            self._session.set_view(selection=())
        self._drawn = pixels_of(self.pad.strokes) if self.pad.strokes else None
        self._show_answer()

    def _pick(self, number: int) -> None:
        point, session = self._example_ids[number], self._session
        if point in session.run.points.ids:  # it may have been removed since it was drawn
            parts = session.view.digit_parts
            if "outputs" not in self.parts:
                parts = ("outputs", "misread")
            session.set_view(selection=(point,), digit_parts=parts)

    def _refresh(self) -> None:
        run = self._session.run
        if not digits.are_digits(run.points):
            return  # this tab is about to be hidden
        if self._session.view.selection and self._drawn is not None:
            self.pad.clear()  # the outputs are about to be another image's
        self._arrange(run)
        self._show_answer()
        if "weights" in self.parts:
            self._show_weights(run)
        if "misread" in self.parts and run.points.are_own_targets:
            self._show_reconstructions(run)
        elif "misread" in self.parts:
            self._show_misread(run)

    def _usual_parts(self, run: Run) -> tuple[str, ...]:
        sections = [("outputs",) if self._session.view.figure else ("pad", "outputs")]
        # Before training, the weights are blank or random, and so are the mistakes.
        if run.state.step or not run.settings.rule.takes_steps or run.settings.init == "given":
            sections += [("weights",), ("misread",)]
        if self._session.view.figure and self._drawn is None and not self._session.view.selection:
            sections = sections[1:] or [("pixels", "outputs")]
        needed = _ROOM_FOR_A_SECTION * (2 if self._session.view.presenting else 1)
        fitting = max(1, self.width() * self.height() // needed)
        return sum(sections[:fitting], ())

    def _arrange(self, run: Run) -> None:
        view_state = self._session.view
        parts = self.parts = view_state.digit_parts or self._usual_parts(run)
        self.choice.show_choice(" ".join(view_state.digit_parts))
        self.mode.setVisible("weights" in parts)
        self.clear.setVisible("pad" in parts and not (view_state.presenting or view_state.figure))
        few = run.problem.shape[-1] <= 2 or run.points.are_own_targets
        shares = {"pad": 3, "pixels": 3, "outputs": 4 if few else 6}
        for index, (name, share) in enumerate(shares.items()):
            getattr(self, name).setVisible(name in parts)
            self._image_row.setStretch(index, share)
        wanted = [
            sum(share for name, share in shares.items() if name in parts),
            ("weights" in parts) * (4 if run.problem.shape[1] == 1 else 7),
            ("misread" in parts) * 6,
        ]
        wide, directions = self.width() > 1.5 * self.height(), QBoxLayout.Direction
        self._stack.setDirection(directions.LeftToRight if wide else directions.TopToBottom)
        self._stack.setSpacing(16 if wide else 4)
        for index, (section, share) in enumerate(zip(self._sections, wanted, strict=True)):
            section.setVisible(share > 0)
            self._stack.setStretch(index, share if wide else 1)

    def _show_answer(self) -> None:
        run, pixels, subject = self._session.run, self._drawn, "Your digit"
        if not digits.are_digits(run.points):
            return
        ink = digits.ink_scale(run.points)
        pixels = None if pixels is None else pixels / ink
        rows = np.flatnonzero(run.points.among(self._session.view.selection[-1:])).tolist()
        if not rows and pixels is None and "pad" not in self.parts:
            rows = [0]
        for i in rows:
            pixels, subject = run.points.x[i], f"Example {i + 1:,}"
            if run.points.columns.classes:
                subject += f", of class {class_names(run)[run.points.labels[i]][:20]}"
        self.subject.setText(subject)
        self.clear.setEnabled(self._drawn is not None)
        self.pixels.show_pixels(pixels, ink)
        self.outputs.show_answer(run, pixels, with_image="pixels" not in self.parts)

    def _show_weights(self, run: Run) -> None:
        # From a start of zero, the change is the weights themselves.
        modes = [_NOW, *[_CHANGE] * digits.has_random_start(run), _FAVORITES]
        mode = next((m for m in modes if m.key == self._session.view.digit_weights), _NOW)
        self.mode.offer(modes)
        self.mode.show_choice(mode.key)
        count, note = run.problem.shape[1], "blue +, orange −"
        if mode is _FAVORITES:
            title, note = "What each neuron answers most to", f"mean of {digits.FAVORITES} examples"
            images = digits.favorite_images(run) * digits.ink_scale(run.points)
        else:
            title = "Weights" if mode is _NOW else "Change in the weights since the start"
            images = digits.weight_images(run, learned_only=mode is _CHANGE)
            # One scale, so that a neuron that has learned little looks pale. It leaves out the
            # few largest weights, which would leave everything pale.
            images /= float(np.quantile(np.abs(images), 0.98)) or np.abs(images).max() or 1
        names = [f"no. {number + 1}" for number in range(count)]
        if run.problem.shape[2:] == (1,):
            names = [compact(w) for w in layers_of(run.state.weights, run.problem.shape)[1][1:, 0]]
            note += "; below, its weight into the output"
        elif not run.settings.hidden and run.points.columns.classes:
            names = digits.output_names(run)
        neuron = self._session.view.neuron

        def tile(number: int) -> ImageTile:
            chosen = neuron == (1, number)
            if mode is _FAVORITES:
                return ImageTile(digit_image(images[number]), names[number], chosen)
            return ImageTile(to_image(signed_pixels(images[number], VIVID)), names[number], chosen)

        self.weights_title.setText(title)
        self._weights_note.setText(note)
        self.weights.show_tiles(count, tile)

    def _show_misread(self, run: Run) -> None:
        points, rows, names = run.points, digits.misread_rows(run), class_names(run)
        ids = self._example_ids = points.ids[rows].tolist()
        chosen = () if self._session.view.figure else self._session.view.selection[-1:]

        def tile(number: int) -> ImageTile:
            i = rows[number]
            caption = names[int(points.y[i, 0])]
            if len(names) > 2:  # of two classes, it can only have been read as the other
                caption += f"→{names[int(predictions(run, slice(i, i + 1))[0, 0])]}"
            held_out = bool(points.held_out[i])
            return ImageTile(digit_image(points.x[i]), caption, ids[number] in chosen, held_out)

        note, held = "class → reading" if len(names) > 2 else "true class", points.held_out[rows]
        self._misread_note.setText(note + f"; {held.sum():,} held out (dashed)" * bool(held.any()))
        self.misread_title.setText(f"Misread: {len(rows):,} of {len(points):,}")
        self.misread.show_tiles(len(rows), tile)

    def _show_reconstructions(self, run: Run) -> None:
        points, chosen = run.points, self._session.view.selection[-1:]
        rows = np.argsort(~points.held_out, kind="stable")
        ids = self._example_ids = points.ids[rows].tolist()

        def tile(number: int) -> ImageTile:
            x, held_out = points.x[rows[number]], bool(points.held_out[rows[number]])
            pair = np.append(x, np.nan_to_num(outputs_at(run, x[None])))
            return ImageTile(
                digit_image(pair * digits.ink_scale(points)), "", ids[number] in chosen, held_out
            )

        self.misread_title.setText("Each input, above its output")
        self._misread_note.setText("dashed ones are held out" * bool(points.held_out.any()))
        self.misread.show_tiles(len(rows), tile, tall=2)


def _title() -> QLabel:
    return _wrapping(label(bold=True))


def _note() -> QLabel:
    return _wrapping(label(variant="muted", size=12))


def _wrapping(text: QLabel) -> QLabel:
    text.setWordWrap(True)
    text.setMinimumWidth(1)
    return text


def _section(*parts: Part) -> QWidget:
    """Its last part takes the room that the headings leave."""
    layout = column(*parts, gap=1)
    layout.setStretch(len(parts) - 1, 1)
    section = as_widget(layout)
    section.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Ignored)
    return section
