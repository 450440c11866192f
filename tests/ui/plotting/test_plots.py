"""The plots are pyqtgraph's: its boxes pan, zoom and share axes, and its items hold the data."""

import threading
from dataclasses import replace

import numpy as np
import pytest
from PySide6.QtCore import QPoint, QPointF, Qt
from PySide6.QtGui import QWheelEvent
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication, QGraphicsView, QWidget
from support.hands import MIDDLE
from support.monkey.checks import shaking
from support.texts import painted_texts

from nnsim.experiment import playback
from nnsim.learning.weights import layers_of
from nnsim.ui import theme
from nnsim.ui.files import figures
from nnsim.ui.plotting.plot import Plot


def scroll(hands, at, distance):
    still = Qt.NoButton, Qt.NoModifier, Qt.NoScrollPhase, False
    turn = QWheelEvent(at, at, QPoint(), QPoint(0, distance), *still)
    QApplication.sendEvent(hands.canvas.viewport(), turn)
    hands.settle()


def weights_plot(hands):
    hands.push("w")
    hands.settle()
    return hands.view("loss")


def test_the_wheel_zooms_in_proportion_to_the_distance_scrolled(start):
    hands = start("blobs")
    at = hands.canvas.widget_point(2, 2)
    for distance in (30, 30, 60):
        scroll(hands, at, distance)
    assert np.ptp(hands.session.view.plane.v) == pytest.approx(12 * 0.85)
    scroll(hands, QPointF(5, 100), -120)  # over an axis
    scale = hands.canvas.scale_now()
    assert np.ptp(scale.v) == pytest.approx(12)
    assert np.ptp(scale.u) / scale.width == pytest.approx(np.ptp(scale.v) / scale.height)


def test_a_pan_moves_the_surface_and_the_other_run_but_edits_nothing(start):
    hands = start("blobs")
    hands.push("Compare")
    before, other = hands.run, hands.view("compare").canvas
    hands.drag((2, 2), (-1, 1), MIDDLE)
    for canvas in (hands.canvas, other):
        middle = canvas.box.viewRect().center()
        assert middle.toTuple() == pytest.approx((3, 1), abs=0.1)
        covered = canvas.surface_item.mapRectToView(canvas.surface_item.boundingRect())
        assert covered.contains(canvas.box.viewRect())
    assert hands.run is before


def test_a_magnified_canvas_is_panned_as_far_as_the_pointer_moves(start):
    hands = start("blobs", size=(1500, 900))
    hands.choose("View", "Text size", "Larger")
    magnifier, canvas = hands.window.magnifier, hands.canvas
    corner = QPointF(canvas.viewport().mapTo(magnifier.content, QPoint()))
    ends = [(corner + canvas.widget_point(*at)) * magnifier.factor for at in ((2, 2), (-1, 1))]
    view = next(each for each in magnifier.children() if isinstance(each, QGraphicsView))
    hands.drag_in(view.viewport(), *ends, MIDDLE)
    assert canvas.box.viewRect().center().toTuple() == pytest.approx((3, 1), abs=0.1)


def test_zooming_stops_before_the_numbers_run_out(start):
    hands = start("blobs")
    for _ in range(4):
        scroll(hands, hands.canvas.widget_point(2, 2), 6000)
    assert 2e-9 < np.ptp(hands.canvas.scale_now().u) < 1e-5
    assert np.mean(hands.canvas.scale_now().v) == pytest.approx(2)


@pytest.mark.parametrize("reach", [1e-80, 1e-14, 1e14, 1e100])
def test_the_regions_are_drawn_at_any_magnitude(start, reach):
    hands = start("blobs", model="perceptron", no_bias=True, steps=50)
    span = -reach, reach
    hands.session.set_view(
        plane=replace(hands.session.view.plane, u=span, v=span), overlays=frozenset()
    )
    image = figures.image_of(hands.canvas, hands.canvas.size())
    high, low = (
        image.pixelColor(hands.canvas.widget_point(at, at).toPoint())
        for at in (reach / 2, -reach / 2)
    )
    assert high.blue() > high.red() + 20 and low.red() > low.blue() + 20


def test_each_cell_of_a_matrix_has_the_color_of_its_weight(start):
    hands = start(steps=900)
    view = hands.view("weights")
    image, checked = figures.image_of(view, view.size()), 0
    for layer, w in enumerate(layers_of(hands.run.state.weights, hands.run.problem.shape)):
        for i, j in np.argwhere(np.abs(w) > 0.3).tolist():
            cell = view.matrices[layer].cell(i, j)
            color = image.pixelColor((cell.topLeft() + QPointF(2, 2)).toPoint())
            assert (color.blue() > color.red()) == (w[i, j] > 0)
            assert view.weight_at(cell.center()) == (layer, i, j)
            checked += 1
    assert checked > 20


def test_the_loss_card_plots_the_chosen_layers_weights_by_name(start):
    hands = start(steps=100)
    room = hands.view("loss").box.geometry()
    (plot,) = weights_plot(hands).layer_plots
    assert plot.title == "Layer 1: 6 of 18"
    QTest.keyClick(hands.named("Layer plotted"), Qt.Key_End)
    assert plot.title == "Layer 3" and list(plot.curves) == ["w₀₁", "w₁₁", "w₂₁", "w₃₁", "w₄₁"]
    ends = [curve.lines[0][-1].tolist() for curve in plot.curves.values()]
    assert ends == [[100 / 16, w] for w in hands.run.state.weights[-5:]]
    hands.press("T")
    assert plot.curves["t₁"].lines[0][-1, 1] == -hands.run.state.weights[-5]
    hands.push("Loss")
    assert not plot.isVisible() and hands.view("loss").box.geometry() == room


def test_every_layer_shares_the_losss_axis_of_epochs_as_the_run_grows(start):
    hands = start(steps=20)
    loss = weights_plot(hands)
    hands.push("Enlarge Loss")
    for epoch in (3, 12):
        hands.train_to(epoch)
        assert len(loss.layer_plots) == 3 and loss.curves and loss.scale_now().u[1] >= epoch
        for plot in loss.layer_plots:
            assert plot.box.linkedView(0) is loss.box
            for u in (0, epoch):
                x = plot.box.mapViewToScene(QPointF(u, 0)).x()
                assert x == pytest.approx(loss.widget_point(u, 0).x(), abs=0.01)
            looks = {(curve.color, curve.dashed) for curve in plot.curves.values()}
            assert len(looks) == len(plot.curves)


def test_a_click_on_the_weights_rewinds_the_run(start):
    hands = start(steps=160)
    loss = weights_plot(hands)
    (plot,) = loss.layer_plots
    hands.click_in(loss.viewport(), plot.box.mapViewToScene(QPointF(4, 0)))
    assert hands.run.state.step == 64 and plot.now.value() == 4


def test_steps_between_checkpoints_are_replayed_off_the_windows_thread(start, monkeypatch):
    threads, recent_states = [], playback.recent_states
    monkeypatch.setattr(
        playback,
        "recent_states",
        lambda run: threads.append(threading.current_thread()) or recent_states(run),
    )
    hands = start(steps=100)
    (plot,) = weights_plot(hands).layer_plots
    assert len(plot.curves["w₀₁"].lines[0]) == 101
    assert len(threads) == 1 and threads[0] is not threading.main_thread()


def test_lines_grow_with_a_figure(start):
    plot = start(steps=100).view("loss")

    def width_of_the_cursor(factor):
        row = np.asarray(figures.pixels_of(plot, plot.size() * factor))[40 * factor]
        violet = list(bytes.fromhex(theme.LIGHT.accent[1:]))
        return (row == violet).all(axis=1).sum()

    assert width_of_the_cursor(1) <= 2 and width_of_the_cursor(4) >= 7


def test_every_decade_of_the_loss_has_a_label_that_fits_its_axis(start):
    axis = start(steps=5).window.loss_card.plot.axes.y_axis
    labels = axis.tickStrings([-5.0, -4.0, -3.0, 0.0, 4.0], 1, 1)
    assert labels == ["10⁻⁵", "10⁻⁴", "0.001", "1", "10⁴"]


@pytest.mark.parametrize("title", ["x₂", "WWW", "体重"])
def test_an_axis_of_short_numbers_makes_room_for_its_short_title(qtbot, title):
    holder, plot = QWidget(), Plot("A plot")
    plot.setParent(holder)
    qtbot.addWidget(holder)
    plot.box.set_ranges((0, 9), (0, 9))
    plot.y_axis.set_title(title)
    plot.resize(300, 300)
    with qtbot.waitExposed(holder):
        holder.show()
    for _ in range(2):  # an axis learns its width by being painted
        plot.grab()
        QApplication.processEvents()
    [painted] = [each for each in painted_texts(holder) if each.text == title]
    assert painted.ink.left() >= 0


@pytest.fixture
def square_plot(qtbot):
    holder, plot = QWidget(), Plot("A plot")
    plot.setParent(holder)
    qtbot.addWidget(holder)
    plot.box.setAspectLocked(True)
    plot.box.set_ranges((-1.8, 1.8), (-1.8, 1.8))
    plot.resize(400, 420)
    holder.resize(400, 420)
    with qtbot.waitExposed(holder):
        holder.show()
    yield plot


def test_a_plot_comes_to_rest_where_a_wider_axis_would_have_shorter_numbers(square_plot):
    """Ticks at halves need a wide axis, which leaves room for ticks only at whole numbers."""
    axis, spacings = square_plot.y_axis, set()
    for width in range(384, 320, -4):
        square_plot.resize(width, 420)
        assert not shaking([square_plot])
        scale = square_plot.scale_now()
        [(spacing, ticks)] = axis.tickValues(*scale.v, scale.height)
        texts = painted_texts(square_plot.window())
        painted = {each.text for each in texts if each.ink.left() >= 0}
        assert painted >= set(axis.tickStrings(ticks, 1, spacing))
        spacings.add(spacing)
    assert spacings == {0.5, 1}


def test_an_axis_gives_back_the_room_that_long_numbers_took(square_plot):
    widths = []
    for limit in (0.0019, 1.9, 0.0019, 1.9):
        square_plot.box.set_ranges((-limit, limit), (-limit, limit))
        assert not shaking([square_plot])
        widths.append(square_plot.y_axis.width())
    assert widths[0] == widths[2] > widths[1] == widths[3]
