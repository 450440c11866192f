"""The control that chooses which points a view counts."""

from nnsim.experiment.run import Run
from nnsim.experiment.training.problem import Sample
from nnsim.ui.session.session import Session
from nnsim.ui.widgets.controls import Segment, Segments
from nnsim.viewmodels.tabs.counted import countable

_SETS = [
    Segment("training", "Training", "Count the points that are trained on."),
    Segment("held-out", "Held out", "Count the held-out points."),
    Segment("test", "Test", "Count the test points."),
]


class CountedPicker(Segments):
    def __init__(self, session: Session) -> None:
        super().__init__("Points to count")
        self._session = session
        self._sets: tuple[object, dict[str, Sample]] = None, {}
        self.chosen.connect(lambda key: session.set_view(counted=key))

    def choice(self, run: Run) -> tuple[str, Sample]:
        """The name of the chosen set and its points, or the training points if it has none."""
        sets, key = self._countable(run), self._session.view.counted
        return (key, sets[key]) if key in sets else ("training", sets["training"])

    def refresh(self, run: Run) -> None:
        sets = self._countable(run)
        self.offer([each for each in _SETS if each.key in sets])
        self.setVisible(len(sets) > 1)
        self.show_choice(self.choice(run)[0])

    def _countable(self, run: Run) -> dict[str, Sample]:
        revealed = self._session.document.work.revealed
        if self._sets[0] != (run.problem, revealed):
            self._sets = (run.problem, revealed), countable(run, revealed)
        return self._sets[1]
