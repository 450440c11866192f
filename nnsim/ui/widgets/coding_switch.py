"""The choice of how a gate writes false: as −1 or as 0."""

from nnsim.data.points import Points
from nnsim.teaching.exercises.gates import change_gate, is_zero_one
from nnsim.ui.session.session import Session
from nnsim.ui.widgets.controls import Segment, Segments

_CODINGS = [
    Segment("signed", "±1", "False is −1 and true is +1."),
    Segment("bits", "0/1", "False is 0 and true is 1."),
]


class CodingSwitch(Segments):
    def __init__(self, session: Session) -> None:
        super().__init__("Coding", _CODINGS)
        self._session = session
        self.chosen.connect(self._recode)

    def show_coding(self, points: Points) -> None:
        self.show_choice("bits" if is_zero_one(points) else "signed")

    def _recode(self, key: str) -> None:
        self._session.queue.edit_points(
            "Change the gate", lambda run: change_gate(run, run.points.x.shape[1], key == "bits")
        )
