"""The diagram: a picture for each neuron, and a link for each weight."""

from functools import partial

import numpy as np
from PySide6.QtCore import QPointF, QRectF, QSize, QSizeF
from PySide6.QtGui import QPainter, QResizeEvent

from nnsim.learning.arrays import Floats
from nnsim.teaching.formula import formulas, term_labels
from nnsim.teaching.numbers import compact, significant
from nnsim.ui.plotting.painting import (
    LEFT,
    VIVID,
    around,
    draw_box,
    draw_color_bar,
    draw_pill,
    draw_text,
    draw_texts,
    elided,
    pill_box,
    signed_color,
    text_width,
)
from nnsim.ui.plotting.weight_editor import WeightEditor
from nnsim.ui.session.redrawing import ViewUpdater
from nnsim.ui.session.session import Session
from nnsim.ui.session.view_state import Place
from nnsim.ui.theme import colors, faded, font
from nnsim.ui.views.model.network.layout import LayerColumn, NetworkLayout
from nnsim.ui.views.model.network.links import draw_links
from nnsim.ui.views.model.network.size_buttons import SizeButtons
from nnsim.ui.views.model.network.thumbnails import Thumbnails
from nnsim.viewmodels.canvas.probe import layer_outputs

_FOOTER, _FORMULA = 25, 58


class NetworkView(WeightEditor):
    def __init__(self, session: Session) -> None:
        super().__init__(session, "Network diagram")
        self.setObjectName("network")
        self.setMinimumSize(300, 200)
        self.size_buttons = SizeButtons(self, session)
        self.plan = NetworkLayout((1, 1), QRectF(0, 0, 100, 100))
        self._layout_key: tuple[object, ...] = ()
        self._thumbnails_key: tuple[object, ...] = ()
        self._thumbnails: Thumbnails | None = None
        self.probed: list[Floats] | None = None
        """Each layer's x for the input under the probe."""
        ViewUpdater(self, session, self._refresh, interval=0.045)

    def sizeHint(self) -> QSize:
        return QSize(520, 420)

    def resizeEvent(self, event: QResizeEvent) -> None:
        self._lay_out()

    def _refresh(self) -> None:
        self._lay_out()
        self.update()

    def weight_at(self, at: QPointF) -> Place | None:
        return self.plan.weight_at(at)

    def hover(self, at: QPointF | None) -> None:
        weight = None if at is None else self.weight_at(at)
        neuron = None if at is None or weight else self.plan.neuron_at(at)
        # The canvas already shows a lone output.
        shape = self.plan.shape
        self.session.set_view(
            weight=weight,
            neuron=None if (neuron, shape[-1]) == ((len(shape) - 1, 0), 1) else neuron,
        )

    def _lay_out(self) -> None:
        run = self.session.run
        layout_key = run.problem.shape, run.settings.model, self.size()
        if layout_key != self._layout_key:
            self._layout_key, shape = layout_key, run.problem.shape
            top = 47 if run.settings.hidden else 24 + (_FORMULA if shape[1:] == (1,) else 0)
            self.plan = NetworkLayout(shape, QRectF(self.rect()).adjusted(0, top, 0, -_FOOTER))
            self.size_buttons.place(self.plan, 21, self.width() - 2, self.height() - 1)

    def draw(self, painter: QPainter) -> None:
        super().draw(painter)
        self._lay_out()
        run, session = self.session.run, self.session
        thumbnails_key = run.state, run.problem, session.view.plane, session.transport.playing
        if thumbnails_key != self._thumbnails_key or self._thumbnails is None:
            self._thumbnails_key = thumbnails_key
            self._thumbnails = Thumbnails(
                run, session.view.plane, high_res=not session.transport.playing
            )
        self.probed = layer_outputs(run, session.view.probe) if session.view.probe else None
        weights = self.shown_weights()
        link_values = self._link_values(weights)
        painter.setRenderHint(QPainter.RenderHint.SmoothPixmapTransform)
        limit = draw_links(
            painter, self.plan, link_values, session.view, max(1, self.height() / 520)
        )
        for layer, column in enumerate(self.plan.columns):
            self._thumbnails.draw(painter, layer, column.boxes)
        draw_labels = partial(self._draw_labels, limit=limit)
        self.labels.draw(painter, QSizeF(self.size()), draw_labels, limit)
        for layer, column in enumerate(self.plan.columns):
            if self.probed:
                self._draw_probed(painter, column, self.probed[layer].tolist())
            elif layer and not run.settings.no_bias:
                self._draw_biases(painter, column, weights[layer - 1][0].tolist())
        self._draw_values(painter, link_values)
        self._draw_formula(painter)

    def _draw_labels(self, painter: QPainter, limit: float) -> None:
        for layer, column in enumerate(self.plan.columns):
            self._draw_heading(painter, layer, column)
            self._draw_frames(painter, layer, column)
        if not self.probed:
            self._draw_term_names(painter, self.plan.columns[0])
        footer, face = QRectF(2, self.height() - 23, 60, 22), font(12, digits=False)
        name = "w · x" if self.probed else "weight"
        name += ", scaled" * bool(self.session.run.problem.scaling)
        draw_text(painter, footer, name, face, colors().muted, LEFT)
        footer = QRectF(text_width(name, face) + 10, footer.top(), 130, 22)
        draw_color_bar(painter, footer, significant(-limit), significant(limit), 1)

    def _link_values(self, weights: list[Floats]) -> list[Floats]:
        """What the links show: their weights, or under the probe what each one passes on."""
        if self.probed is None:
            return weights
        return [
            np.nan_to_num(w * np.append(1, x)[:, None])
            for w, x in zip(weights, self.probed, strict=False)
        ]

    def _draw_probed(self, painter: QPainter, column: LayerColumn, values: list[float]) -> None:
        for index, picture in enumerate(column.boxes):
            text, face = compact(values[index]), font(13, bold=True)
            below = column.caption_box(index) if column.captioned else picture
            box = around(below.center(), text_width(text, face) + 12, 18)
            draw_box(painter, box, colors().accent, radius=9)
            draw_text(painter, box, text, face, colors().card)

    def _draw_heading(self, painter: QPainter, layer: int, column: LayerColumn) -> None:
        run, last = self.session.run, len(self.plan.columns) - 1
        face, room = font(12, bold=True, digits=False), self.plan.spacing
        if layer == 0:
            choices = ["Inputs" if run.settings.degree == 1 and not run.settings.terms else "Terms"]
        else:
            name = "Output" if layer == last else f"Layer {layer}"
            activation = run.problem.activations[layer - 1].name
            choices = [f"{name} · {activation}", name, "Out" if layer == last else f"L{layer}"]
        text = next((each for each in choices if text_width(each, face) < room), choices[-1])
        width = text_width(text, face)
        middle = min(max(column.x, width / 2), self.width() - width / 2)
        top = 10 if run.settings.hidden else self.plan.area.top() - 12
        draw_text(painter, around(QPointF(middle, top), width, 16), text, face, colors().ink)

    def _draw_frames(self, painter: QPainter, layer: int, column: LayerColumn) -> None:
        theme = colors()
        for index, box in enumerate(column.boxes):
            hovered = self.session.view.neuron == (layer, index)
            draw_box(
                painter, box, "", theme.accent if hovered else theme.ink, 3 if hovered else 1.5, 2
            )
        if column.omitted and column.boxes:
            below = QPointF(column.x, column.boxes[-1].bottom() + 14 + 14 * column.captioned)
            text = f"+{column.omitted}" + (" more" if self.plan.spacing > 70 else "")
            draw_pill(painter, pill_box(below, text, font(12)), text, font(12), theme.muted)

    def _draw_term_names(self, painter: QPainter, column: LayerColumn) -> None:
        names, face = term_labels(self.session.run), font(12 + column.captioned, digits=False)
        for index, box in enumerate(column.boxes):
            beside = QRectF(0, box.top(), box.left() - 2, box.height())
            place = column.caption_box(index, 2 * column.x) if column.captioned else beside
            draw_text(painter, place, elided(names[index], face, place.width()), face, colors().ink)

    def _draw_biases(self, painter: QPainter, column: LayerColumn, biases: list[float]) -> None:
        theme, places = colors(), [column.bias_box(n) for n in range(len(column.boxes))]
        if not column.captioned:
            for place, bias in zip(places, biases, strict=False):
                painter.fillRect(place.adjusted(1, 1, -1, -1), theme.ink)
                painter.fillRect(place.adjusted(2, 2, -2, -2), signed_color(bias, VIVID))
            return
        threshold = "threshold" if self.plan.spacing > 150 else "t"
        word = threshold if self.session.view.thresholds else "bias"
        for place in places:
            painter.fillRect(place.adjusted(4, 1, -4, -1), faded(theme.card, 0.92))
        texts = (f"{word} {compact(bias)}" for bias in biases)
        draw_texts(painter, zip(places, texts, strict=False), font(12), theme.muted)

    def _draw_values(self, painter: QPainter, weights: list[Floats]) -> None:
        """On every link if there are few, and on the weight under the pointer."""
        theme, links, face = colors(), self.plan.links, font(13, bold=True)
        if len(weights) == 1 and len(links) <= 9:
            for (_, i, j), line in links.items():
                value = float(weights[0][i, j])
                at = line.pointAt(0.3 if len(links) > 4 else 0.5)
                text = compact(value)
                draw_pill(painter, pill_box(at, text, face), text, face, theme.text_of_sign(value))
        place = self.session.view.weight
        hovered, middle = self.value_of(place), place and self.plan.middle_of(place)
        if place and middle and hovered is not None:
            text = self.weight_text(place, hovered)
            box = pill_box(middle, text, face)
            box.moveRight(min(box.right(), self.width() - 2))
            draw_pill(painter, box, text, face, edge=theme.accent)

    def _draw_formula(self, painter: QPainter) -> None:
        if written := formulas(self.session.run, thresholds=self.session.view.thresholds):
            sizes = range(19, 11, -1)
            room = self.width() - 8
            size = next(
                (n for n in sizes if text_width(written[1], font(n, True, False)) < room), 12
            )
            for line, text in enumerate(written):
                face = font(size, bold=bool(line), digits=False)
                box = QRectF(4, 2 + 26 * line, room, 26)
                color = colors().ink if line else colors().muted
                draw_text(painter, box, elided(text, face, room), face, color)
