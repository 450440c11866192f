"""Which points lie on top."""

import pytest

from nnsim.ui.plotting.plot import Plot
from nnsim.ui.plotting.scatter import PointsItem, point_rows


@pytest.fixture
def pile(qtbot):
    def color_on_top(labels):
        """Of points that all lie in one place."""
        plot, item = Plot("Pile"), PointsItem()
        qtbot.addWidget(plot)
        plot.box.add(item)
        plot.box.set_ranges((-1, 1), (-1, 1))
        item.show_rows(point_rows([0] * len(labels), [0] * len(labels), labels), 24)
        plot.resize(200, 200)
        plot.show()
        picture = plot.grab().toImage()
        return picture.pixelColor(plot.mapFromScene(plot.box.sceneBoundingRect().center())).name()

    return color_on_top


def test_a_rare_class_is_drawn_over_a_crowd_but_like_classes_keep_their_order(pile):
    assert pile([0]) != pile([1])
    assert pile([1] + [0] * 19) == pile([1])
    assert pile([1, 0] * 10) == pile([0]) and pile([0, 1] * 10) == pile([1])
