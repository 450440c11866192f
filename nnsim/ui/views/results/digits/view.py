"""A pad and the outputs, the first layer's weights as images, and the misread examples."""

import numpy as np
from PySide6.QtCore import QTimer
from PySide6.QtWidgets import QWidget

from nnsim.experiment.run import Run
from nnsim.learning.arrays import Floats
from nnsim.teaching.names import class_names
from nnsim.ui.plotting.painting import VIVID, signed_pixels, to_image
from nnsim.ui.session.redrawing import ViewUpdater
from nnsim.ui.session.session import Session
from nnsim.ui.views.results.digits.images import ImageTile, TileGrid, digit_image
from nnsim.ui.views.results.digits.outputs import OutputBars
from nnsim.ui.views.results.digits.pad import DrawingPad
from nnsim.ui.widgets.controls import Segment, Segments, button, column, label, row
from nnsim.viewmodels.tabs.digits import are_digits, misread_rows, output_names, weight_images
from nnsim.viewmodels.tabs.handwriting import pixels_of
from nnsim.viewmodels.tabs.point_cells import predictions


class DigitsView(QWidget):
    def __init__(self, session: Session) -> None:
        super().__init__()
        self._session, self._learned_only = session, False
        self._drawn: Floats | None = None
        self._misread_ids: list[int] = []
        self.pad, self.outputs = DrawingPad(), OutputBars()
        self.clear = button(
            "Wipe the pad", "Clear the drawing (right-click).", self.pad.clear, "flat"
        )
        self.weights = TileGrid(
            "Weights as images",
            "Each neuron of layer 1, with its weight w from each pixel. Ink on blue raises its "
            "sum s, and ink on orange lowers it. Each image has a scale of its own.",
        )
        self.mode = Segments(
            "Weights shown",
            [
                Segment("now", "Now", "The weights w as they are."),
                Segment("learned", "Change", "What training has added to the starting weights."),
            ],
        )
        self.misread = TileGrid(
            "Misread examples",
            "Each with its class and what it is read as. Dashed ones are held out. "
            "Click one to see its outputs.",
            "Every example is read correctly.",
        )
        self.subject, self.misread_title = label(bold=True), label(bold=True)
        pad_row = row(self.pad, self.outputs, gap=12)
        pad_row.setStretch(0, 3)
        pad_row.setStretch(1, 7)
        legend = label("blue +, orange −", "muted", 12)
        self._captions = label(variant="muted", size=12)
        layout = self._rows = column(
            *(row(self.subject, None, self.clear), pad_row),
            *(row(label("Weights of layer 1", bold=True), legend, None, self.mode), self.weights),
            *(row(self.misread_title, self._captions, None), self.misread),
            gap=3,
        )
        layout.setStretch(1, 35)
        self.setLayout(layout)
        # A mouse may report a thousand moves a second.
        self._read_timer = QTimer(self, singleShot=True, interval=0)
        self._read_timer.timeout.connect(self._read_pad)
        self.pad.changed.connect(self._read_timer.start)
        self.mode.chosen.connect(self._choose_mode)
        self.misread.clicked.connect(self._pick)
        ViewUpdater(self, session, self._refresh, interval=0.15)

    def _read_pad(self) -> None:
        if self.pad.strokes:
            self._session.set_view(selection=())
        self._drawn = pixels_of(self.pad.strokes) if self.pad.strokes else None
        self._show_answer()

    def _choose_mode(self, key: str) -> None:
        self._learned_only = key == "learned"
        self._refresh()

    def _pick(self, number: int) -> None:
        point = self._misread_ids[number]
        if point in self._session.run.points.ids:  # it may have been removed since it was drawn
            self._session.set_view(selection=(point,))

    def _refresh(self) -> None:
        run = self._session.run
        if are_digits(run.points):  # else this tab is about to be hidden
            if self._session.view.selection and self._drawn is not None:
                self.pad.clear()  # the outputs are about to be another image's
            self._show_answer()
            self._show_weights(run)
            self._show_misread(run)

    def _show_answer(self) -> None:
        run, pixels, subject = self._session.run, self._drawn, "Your digit"
        if not are_digits(run.points):
            return
        for i in np.flatnonzero(run.points.among(self._session.view.selection[-1:])):
            name = class_names(run)[run.points.labels[i]]
            pixels, subject = run.points.x[i], f"Example {i + 1:,}, of class {name[:20]}"
        self.subject.setText(subject)
        self.clear.setEnabled(self._drawn is not None)
        self.outputs.show_answer(run, pixels)

    def _show_weights(self, run: Run) -> None:
        # The exact solver has no training, and so no change to show.
        trained = run.settings.rule.takes_steps
        images = weight_images(run, self._learned_only and trained)
        names = None if run.settings.hidden else output_names(run)

        def tile(number: int) -> ImageTile:
            # One outlying weight would leave the others pale.
            limit = float(np.quantile(np.abs(images[number]), 0.97)) or np.abs(images[number]).max()
            image = to_image(signed_pixels(images[number] / (limit or 1), VIVID))
            return ImageTile(image, names[number] if names else f"no. {number + 1}")

        self.mode.setVisible(trained)
        self.mode.show_choice("learned" if self._learned_only else "now")
        self.weights.show_tiles(len(images), tile)
        # A lone neuron's picture is the whole model, so it gets more of the room.
        share = 34 if len(images) == 1 else 19
        self._rows.setStretch(3, share)
        self._rows.setStretch(5, 54 - share)

    def _show_misread(self, run: Run) -> None:
        points, rows, names = run.points, misread_rows(run), class_names(run)
        ids = self._misread_ids = points.ids[rows].tolist()
        chosen = self._session.view.selection[-1:]

        def tile(number: int) -> ImageTile:
            i = rows[number]
            caption = names[int(points.y[i, 0])]
            if len(names) > 2:  # of two classes, it can only have been read as the other
                caption += f"→{names[int(predictions(run, slice(i, i + 1))[0, 0])]}"
            held_out = bool(points.held_out[i])
            return ImageTile(digit_image(points.x[i]), caption, ids[number] in chosen, held_out)

        self._captions.setText("class → reading" if len(names) > 2 else "with their true class")
        self.misread_title.setText(f"Misread: {len(rows):,} of {len(points):,}")
        self.misread.show_tiles(len(rows), tile)
