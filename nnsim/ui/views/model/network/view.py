"""The diagram: a picture for each neuron, and a link for each weight."""

import math
from functools import partial
from itertools import pairwise

import numpy as np
from PySide6.QtCore import QLineF, QPointF, QRectF, QSize, QSizeF
from PySide6.QtGui import QPainter, QResizeEvent

from nnsim.learning.arrays import Floats
from nnsim.teaching.formula import formulas, term_labels
from nnsim.teaching.numbers import compact, fixed, significant
from nnsim.ui.plotting.painting import (
    LEFT,
    RIGHT,
    VIVID,
    around,
    draw_box,
    draw_color_bar,
    draw_numbers,
    draw_pill,
    draw_text,
    draw_texts,
    elided,
    pen,
    pill_box,
    signed_color,
    text_width,
)
from nnsim.ui.plotting.weight_editor import WeightEditor
from nnsim.ui.session.redrawing import MOVING, ViewUpdater
from nnsim.ui.session.session import Session
from nnsim.ui.session.view_state import Place, Unit
from nnsim.ui.theme import colors, font
from nnsim.ui.views.model.network.buttons import DiagramButtons
from nnsim.ui.views.model.network.layout import LayerColumn, NetworkLayout
from nnsim.ui.views.model.network.link_numbers import number_boxes
from nnsim.ui.views.model.network.links import draw_links, link_limit
from nnsim.ui.views.model.network.thumbnails import Thumbnails
from nnsim.viewmodels.canvas.probe import layer_outputs, layer_sums

_FOOTER, _FORMULA_LINE, _HEADING, _STEPPER = 25, 26, 22, 25
_SHORT = 250
"""A diagram that is less high than this does without its color bar."""
_LONGEST_NUMBER = "−0.00"
_PROBE_KEYS = "On a link: w · x. Under a neuron: its output.", "On a link: w · x"


class NetworkView(WeightEditor):
    def __init__(self, session: Session) -> None:
        super().__init__(session, "Network diagram")
        self.setObjectName("network")
        self.setMinimumSize(200, 110)
        self.buttons = DiagramButtons(self, session)
        self.plan = NetworkLayout((1, 1), QRectF(0, 0, 100, 100), lambda *_: 0)
        self.number_boxes: dict[Place, QRectF] = {}
        self._layout_key: tuple[object, ...] = ()
        self._laid_out_for: tuple[object, ...] = ()
        self._numbers_key: tuple[object, ...] = ()
        self._buttons_key: tuple[object, ...] = ()
        self._thumbnails_key: tuple[object, ...] = ()
        self._around: tuple[object, ...] = ()
        """What the headings, the footer and the buttons were last painted for."""
        self._thumbnails: Thumbnails | None = None
        self.probed: list[Floats] | None = None
        """Each layer's x for the input under the probe."""
        self.dropped: set[Unit] = set()
        self._texts: dict[Place, tuple[str, float]] = {}
        """For each link that may get a number, its text and value."""
        ViewUpdater(self, session, self._refresh, interval=MOVING)

    def sizeHint(self) -> QSize:
        return QSize(520, 420)

    def resizeEvent(self, event: QResizeEvent) -> None:
        self._lay_out()

    def _refresh(self) -> None:
        self._lay_out()
        session, view_state = self.session, self.session.view
        limit = link_limit(self._link_values(self.shown_weights()))
        playing, problem = session.transport.playing, session.run.problem
        around_them = self.plan, problem, view_state, limit, playing, colors()
        is_same, self._around = around_them == self._around, around_them
        # A formula, and the pills under the pointer and the probe, lie outside the moving part.
        has_more = not problem.settings.hidden or view_state.weight or view_state.probe
        self.update(self.plan.moving_part if is_same and playing and not has_more else self.rect())

    def weight_at(self, at: QPointF) -> Place | None:
        numbered = (place for place, box in self.number_boxes.items() if box.contains(at))
        return next(numbered, None) or self.plan.weight_at(at)

    def neuron_at(self, at: QPointF) -> Unit | None:
        """Not a lone output, which the canvas already shows."""
        neuron, shape = self.plan.neuron_at(at), self.plan.shape
        return None if (neuron, shape[-1]) == ((len(shape) - 1, 0), 1) else neuron

    def _lay_out(self) -> None:
        run, view_state = self.session.run, self.session.view
        given = run, view_state, self.size(), self.session.transport.playing
        if given == self._laid_out_for:
            return
        self._laid_out_for = given
        bare = view_state.presenting or view_state.figure
        layout_key = run.problem.shape, run.problem.terms, run.points.columns, run.settings.model
        key = *layout_key, self.size(), bare, view_state.thresholds, view_state.notation
        if key != self._layout_key:
            self._layout_key, top = key, _HEADING
            if run.settings.hidden:
                top += 0 if bare else _STEPPER
            elif run.problem.shape[1:] == (1,):
                top += _FORMULA_LINE * self._formula_lines + 6
            bottom = 2 if bare and self.height() < _SHORT else _FOOTER
            area = QRectF(self.rect()).adjusted(0, top, 0, -bottom)
            self.plan = NetworkLayout(run.problem.shape, area, self._caption_width)
            self.labels.invalidate()
        self.probed = layer_outputs(run, view_state.probe) if view_state.probe else None
        self._place_numbers()
        numbered = len(self.number_boxes)
        buttons_key = self.plan, run.problem, numbered, view_state.pointing, view_state.figure
        if buttons_key != self._buttons_key:
            self._buttons_key = buttons_key
            self.buttons.place(self.plan, numbered)

    @property
    def _term_names(self) -> list[str]:
        return [self.session.view.book.term(label) for label in term_labels(self.session.run)]

    @property
    def _formula_lines(self) -> int:
        """The one in symbols goes first when room is short."""
        return 1 if self.height() < _SHORT else 2

    def _caption_width(self, layer: int, size: int, room: float) -> float:
        if layer == 0:
            names, face = self._term_names[:30], font(size + 1, digits=False)
            widest = max((text_width(name, face) for name in names), default=0)
            return min(widest + 4, max(1.4 * room, 40))
        return text_width(self._bias_text(_LONGEST_NUMBER, size, room), font(size)) + 4

    def _bias_text(self, number: str, size: int, room: float) -> str:
        """With the longest name for the bias that fits."""
        thresholds = self.session.view.thresholds
        names = ("threshold", "t =", "t") if thresholds else ("bias", "b =", "b")
        fitting = (f"{n} {number}" for n in names if text_width(f"{n} {number}", font(size)) < room)
        return next(fitting, number)

    def _number(self, value: float) -> str:
        """Weights that were wired by hand need no trailing zeros."""
        playing = self.session.transport.playing
        if self.session.run.settings.init == "given" and not playing and abs(value) < 100:
            rounded = round(value, 2)
            if math.isclose(value, rounded, abs_tol=1e-9):
                return significant(rounded, 4)
        # In play, a weight that passes through 0 must not make its label wider.
        return fixed(value) if playing and abs(value) < 1 else compact(value)

    def _place_numbers(self) -> None:
        """Unasked, a single layer has them, and so has a network whose weights were given."""
        run, choice, plan = self.session.run, self.session.view.link_numbers, self.plan
        usual = run.settings.init == "given" or not run.settings.hidden
        if choice == "off" or (choice == "auto" and not usual) or len(plan.links) > 120:
            self.number_boxes, self._texts, self._numbers_key = {}, {}, ()
            return
        layers = self._link_values(self.shown_weights())
        values = {place: float(layers[place[0]][place[1:]]) for place in plan.links}
        self._texts = {place: (self._number(value), value) for place, value in values.items()}
        longest = [_LONGEST_NUMBER if run.state.step else ""] * len(layers)
        for (layer, _, _), (text, _) in self._texts.items():
            longest[layer] = max(longest[layer], text, key=len)
        face = font(plan.text_size, bold=True)
        widths = [text_width("0" * len(text), face) + (4 if "." in text else 8) for text in longest]
        key = plan, widths, choice
        if key != self._numbers_key:
            self._numbers_key = key
            self.number_boxes = number_boxes(plan, widths, plan.text_size + 4, choice == "on")

    def draw(self, painter: QPainter) -> None:
        super().draw(painter)
        self._lay_out()
        run, session, playing = self.session.run, self.session, self.session.transport.playing
        model = run.state.weights.tobytes(), run.problem
        thumbnails_key = *model, session.view.plane, playing, colors(), self.plan
        if thumbnails_key != self._thumbnails_key or self._thumbnails is None:
            self._thumbnails_key = thumbnails_key
            counts = [len(column.boxes) for column in self.plan.columns]
            self._thumbnails = Thumbnails(run, session.view.plane, not playing, counts)
        # The probe and the debugger's next update do not use the last step's dropout.
        masks = [] if playing or self.probed or session.view.preview else run.dropped
        self.dropped = {
            (layer, int(j)) for layer, mask in enumerate(masks, 1) for j in np.flatnonzero(mask)
        }
        weights = self.shown_weights()
        link_values = self._link_values(weights)
        painter.setRenderHint(QPainter.RenderHint.SmoothPixmapTransform)
        thickness, limit = max(1, self.height() / 520), link_limit(link_values)
        draw_links(painter, self.plan, link_values, limit, session.view, thickness, self.dropped)
        self._thumbnails.draw(painter, self.plan.boxes)
        draw_labels = partial(self._draw_labels, limit=limit)
        self.labels.draw(painter, QSizeF(self.size()), draw_labels, limit, self.dropped)
        for layer, column in enumerate(self.plan.columns):
            if self.probed:
                self._draw_probed(painter, column, self.probed[layer].tolist())
            elif layer and not run.settings.no_bias:
                self._draw_biases(painter, column, weights[layer - 1][0].tolist())
        self._draw_sums(painter)
        self._draw_values(painter)
        self._draw_formula(painter)

    def _draw_labels(self, painter: QPainter, limit: float) -> None:
        for layer, column in enumerate(self.plan.columns):
            self._draw_frames(painter, layer, column)
        self._draw_headings(painter)
        if not (self.probed and self.plan.columns[0].text_size):
            self._draw_term_names(painter, self.plan.columns[0])
        if self.plan.area.bottom() <= self.height() - _FOOTER:
            self._draw_footer(painter, limit)

    def _draw_footer(self, painter: QPainter, limit: float) -> None:
        room, face = self.buttons.footer_room, font(12, digits=False)
        footer = QRectF(2, self.height() - 23, room, 22)
        if self.dropped or (self.probed and self.number_boxes):
            texts = ("Gray: dropped for the last point",) if self.dropped else _PROBE_KEYS
            text = next((each for each in texts if text_width(each, face) < room), texts[-1])
            draw_text(painter, footer, elided(text, face, room), face, colors().ink, LEFT)
            return
        name = "w · x" if self.probed else "weight"
        name += ", scaled" * bool(self.session.run.problem.scaling)
        left = text_width(name, face) + 10
        if room - left >= 70:
            draw_text(painter, footer, name, face, colors().muted, LEFT)
            bar = QRectF(left, footer.top(), min(130, room - left - 4), 22)
            draw_color_bar(painter, bar, significant(-limit), significant(limit), 1)
        bias = "threshold" if self.session.view.thresholds else "bias"
        note = f"under a neuron: {'its output' if self.probed else 'its ' + bias}"
        columns = [column for column in self.plan.columns[1:] if column.text_size]
        unnamed = any(
            self._bias_text(_LONGEST_NUMBER, c.text_size, c.width)[0] == "−" for c in columns
        )
        shown = self.probed or (unnamed and not self.session.run.settings.no_bias)
        if columns and shown and left + 136 + text_width(note, face) < room:
            draw_text(painter, footer.adjusted(0, 0, -4, 0), note, face, colors().muted, RIGHT)

    def _link_values(self, weights: list[Floats]) -> list[Floats]:
        """What the links show: their weights, or under the probe what each one passes on."""
        if self.probed is None:
            return weights
        with np.errstate(all="ignore"):  # a term such as 1/x1 has no value at some places
            return [
                w * np.append(1, x)[:, None] for w, x in zip(weights, self.probed, strict=False)
            ]

    def _draw_probed(self, painter: QPainter, column: LayerColumn, values: list[float]) -> None:
        face = font(column.text_size or 12, bold=True)
        for index, picture in enumerate(column.boxes):
            text = self._number(values[index])
            below = column.caption_box(index) if column.text_size else picture
            box = around(below.center(), text_width(text, face) + 10, face.pixelSize() + 4)
            draw_box(painter, box, colors().accent, radius=8)
            draw_text(painter, box, text, face, colors().card)

    def _draw_sums(self, painter: QPainter) -> None:
        """Under the probe, on the pictures of each layer that has room for them."""
        view_state, theme = self.session.view, colors()
        if not view_state.probe:
            return
        sums = layer_sums(self.session.run, view_state.probe, not view_state.thresholds)
        name = "sum " if view_state.thresholds else "s = "
        for column, values in zip(self.plan.columns[1:], sums, strict=True):
            texts = [name + self._number(s) for s in values[: len(column.boxes)].tolist()]
            for size in range(column.text_size, 11, -1):
                face = font(size, bold=True, digits=False)
                width = max((text_width(text, face) for text in texts), default=0) + 4
                if width <= column.width + 8:
                    for picture, text in zip(column.boxes, texts, strict=True):
                        box = around(picture.center(), width, size + 4)
                        box.moveRight(min(box.right(), self.width() - 1))
                        draw_box(painter, box, theme.card, theme.accent)
                        draw_text(painter, box, text, face, theme.ink)
                    break

    def _draw_headings(self, painter: QPainter) -> None:
        """All in the longest form in which no two meet."""
        run, columns, face = self.session.run, self.plan.columns, font(12, bold=True, digits=False)
        first = "Inputs" if run.settings.degree == 1 and not run.settings.terms else "Terms"
        if columns[0].omitted:
            first = f"{run.problem.shape[0]:,} {first.lower()}"
        hidden = range(1, len(columns) - 1)
        names = [
            *(f"Layer {self.session.view.book.layer_number(layer)}" for layer in hidden),
            "Output",
        ]
        activations = [theta.name for theta in run.problem.activations]
        top = 10 if run.settings.hidden else self.plan.area.top() - 12
        for texts in (
            [first, *map(" · ".join, zip(names, activations, strict=True))],
            [first, *activations] if len(columns) < 5 else [first, *names],
            ["In", *(f"L{layer}" for layer in hidden), "Out"],
        ):
            boxes = []
            for column, text in zip(columns, texts, strict=True):
                width = text_width(text, face)
                middle = min(max(column.x, width / 2 + 1), self.width() - width / 2 - 1)
                boxes.append(around(QPointF(middle, top), width, 16))
            if all(a.right() + 6 < b.left() for a, b in pairwise(boxes)):
                break
        draw_texts(painter, zip(boxes, texts, strict=True), face, colors().ink)

    def _draw_frames(self, painter: QPainter, layer: int, column: LayerColumn) -> None:
        theme = colors()
        for index, box in enumerate(column.boxes):
            hovered, edge = self.session.view.neuron == (layer, index), theme.ink
            if (layer, index) in self.dropped:
                painter.fillRect(box, theme.line)
                edge = theme.muted
            # A lead joins the picture to the edge of its lane, where the links meet.
            painter.setPen(pen(edge, 2))
            y = box.center().y()
            if layer:
                painter.drawLine(QLineF(column.left, y, box.left(), y))
            if layer < len(self.plan.columns) - 1:
                painter.drawLine(QLineF(box.right(), y, column.right, y))
            draw_box(painter, box, "", theme.accent if hovered else edge, 4 if hovered else 1.5, 2)
        if column.omitted and column.boxes:
            draw_text(painter, column.count_box(), f"+{column.omitted}", font(12), theme.muted)

    def _draw_term_names(self, painter: QPainter, column: LayerColumn) -> None:
        names = self._term_names
        face = font(column.text_size + 1 if column.text_size else 12, digits=False)
        for index, box in enumerate(column.boxes):
            beside = QRectF(0, box.top(), box.left() - 2, box.height())
            beside.setLeft(max(0, beside.right() - text_width(names[index], face) - 6))
            place = column.caption_box(index) if column.text_size else beside
            draw_text(painter, place, elided(names[index], face, place.width()), face, colors().ink)

    def _draw_biases(self, painter: QPainter, column: LayerColumn, biases: list[float]) -> None:
        theme, places = colors(), column.bias_boxes
        if not column.text_size:
            for place, bias in zip(places, biases, strict=False):
                painter.fillRect(place.adjusted(1, 1, -1, -1), theme.ink)
                painter.fillRect(place.adjusted(2, 2, -2, -2), signed_color(bias, VIVID))
            return
        numbers = [self._number(bias) for bias in biases[: len(places)]]
        # The whole column takes the name that suits its longest number.
        longest = max([*numbers, _LONGEST_NUMBER if self.session.run.state.step else ""], key=len)
        name = self._bias_text(longest, column.text_size, column.width).removesuffix(longest)
        texts = zip(places, (name + number for number in numbers), strict=True)
        color = theme.ink if self.session.view.presenting else theme.muted
        draw_numbers(painter, texts, font(column.text_size), color)

    def _draw_values(self, painter: QPainter) -> None:
        """On the links that have room, and on the weight under the pointer."""
        theme, face = colors(), font(self.plan.text_size, bold=True)
        for numbered, box in self.number_boxes.items():
            if numbered == self.session.view.weight:
                continue  # it gets its name as well, below
            text, value = self._texts[numbered]
            draw_box(painter, box, theme.card, theme.line)
            draw_text(painter, box, text, face, theme.text_of_sign(value) if value else theme.muted)
        place, face = self.session.view.weight, font(max(13, self.plan.text_size), bold=True)
        hovered, middle = place and self.value_of(place), place and self.plan.middle_of(place)
        if place and middle and hovered is not None:
            if place in self.number_boxes:
                middle = self.number_boxes[place].center()
            text = self.weight_text(place, hovered)
            box = pill_box(middle, text, face)
            box.moveRight(min(box.right(), self.width() - 2))
            draw_box(painter, box, theme.card)
            draw_pill(painter, box, text, face, edge=theme.accent)

    def _draw_formula(self, painter: QPainter) -> None:
        run, thresholds, room = self.session.run, self.session.view.thresholds, self.width() - 8
        book = self.session.view.book
        if not (written := formulas(run, thresholds=thresholds, book=book)):
            return
        symbols, numbers = written
        if not self.session.transport.playing and written == formulas(run, 12, thresholds, book):
            numbers = numbers.replace("≈", "=", 1)  # nothing was rounded
        lines = [(symbols, False), (numbers, True)][-self._formula_lines :]
        fitting = (
            size
            for size in range(19, 11, -1)
            if all(text_width(text, font(size, bold, False)) < room for text, bold in lines[::-1])
        )
        size = next(fitting, 12)
        for line, (text, bold) in enumerate(lines):
            face = font(size, bold, digits=False)
            box = QRectF(4, 2 + _FORMULA_LINE * line, room, _FORMULA_LINE)
            color = colors().ink if bold else colors().muted
            draw_text(painter, box, elided(text, face, room), face, color)
