import msgspec
import pytest

from nnsim.data.real import real_points
from nnsim.experiment.changes import new_run
from nnsim.experiment.document import Document
from nnsim.experiment.work import Work
from nnsim.teaching.lessons.view import View
from nnsim.ui.session.lesson_views import captured_view, show_view
from nnsim.ui.session.session import Session

CHOSEN = {
    "views": ["loss"],
    "axes": [3, 4],
    "held": [5, 3, 4, 1],
    "mark": [6, 3, 4, 1],
    "neuron": [1, 2],
    "weight": [2, 0, 1],
    "runs": "second",
    "weights_of": "both",
    "log": False,
    "plotted_layer": 2,
    "hidden_layer": 1,
    "hidden_neurons": [2, 3],
    "activation_layer": 2,
    "activation_neuron": 3,
    "landscape_weights": [[1, 0, 1], [2, 1, 1]],
    "landscape_window": [-1, 1, -2, 2],
    "landscape_side": True,
    "counted": "held-out",
    "angle": [90, 10],
}


@pytest.fixture
def session_on_iris(qapp):
    work = Work(new_run(real_points("iris")))
    return lambda: Session(Document.of(work), threaded=False)


def test_a_captured_view_brings_back_what_was_shown(session_on_iris):
    first, second = session_on_iris(), session_on_iris()
    show_view(first, msgspec.convert(CHOSEN, View))
    written = msgspec.json.encode(captured_view(first))
    assert CHOSEN.items() <= msgspec.json.decode(written).items()
    show_view(second, msgspec.json.decode(written, type=View))
    assert second.view == first.view
    assert (first.view.plane.across, first.view.neuron, first.view.weight) == (2, (1, 1), (1, 0, 0))


def test_a_view_that_uses_nothing_new_writes_no_new_key(session_on_iris):
    session = session_on_iris()
    assert set(msgspec.to_builtins(captured_view(session))) == {
        *("tab", "enlarged", "overlays", "measure", "thresholds", "tool", "decimals", "window")
    }
    session.set_view(log=False)
    assert captured_view(session).log is False


def test_a_complete_view_undoes_any_other(session_on_iris):
    session = session_on_iris()
    before, complete = session.view, captured_view(session, complete=True)
    show_view(session, msgspec.convert(CHOSEN | {"point": 3, "probe": [1, 2, 3, 4]}, View))
    show_view(session, complete)
    assert session.view == before


def test_inputs_neurons_and_weights_that_the_run_lacks_are_ignored(session_on_iris):
    session = session_on_iris()
    before = session.view
    show_view(session, View(axes=(1, 5), held=[1.0], neuron=[9, 1], weight=[1, 5, 1]))
    show_view(session, View(axes=(2, 2), held=[1e300] * 4, neuron=[1], weight=[0, 0, 0]))
    assert session.view == before


@pytest.mark.parametrize(
    "bad", [{"runs": "third"}, {"angle": [0, 999]}, {"hidden_layer": -1}, {"neuron": [1, 1, 1]}]
)
def test_a_file_with_a_senseless_value_is_refused(bad):
    with pytest.raises(msgspec.ValidationError):
        msgspec.convert(bad, View)
