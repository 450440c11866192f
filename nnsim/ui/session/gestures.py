"""Which data a click or a drag was made on, so that it is never applied to other data."""

from dataclasses import dataclass

from PySide6.QtCore import QObject, QTimer

from nnsim._errors import NnsimError
from nnsim.data.points import Columns
from nnsim.experiment.document import Document
from nnsim.learning.weights import Shape
from nnsim.ui.session.frame_scheduler import paint_now

# Nobody aims at a picture this soon after it appears.
_REACTION_MILLISECONDS = 50


@dataclass(frozen=True)
class Generation:
    """Edits of points and weights leave it as it is. Other data or another network changes it."""

    origin: object
    columns: Columns
    shape: Shape

    @staticmethod
    def of(document: Document) -> "Generation":
        points = document.run.points
        return Generation(points.origin, points.columns, document.run.problem.shape)

    def require_same_data(self, now: "Generation") -> None:
        if (self.origin, self.columns) != (now.origin, now.columns):
            raise NnsimError("The data was replaced meanwhile, so that edit was not made.")

    def require_same_network(self, now: "Generation") -> None:
        self.require_same_data(now)
        if self.shape != now.shape:
            raise NnsimError("The network was replaced meanwhile, so that edit was not made.")


@dataclass(frozen=True, eq=False)
class Gesture:
    """One press of a mouse button, with any drag that follows. Its edits share an undo entry."""

    generation: Generation


class OnScreen(QObject):
    """The generation that the user can have seen.

    It lags behind the document. A click made while the window was busy drawing new data arrives
    afterwards, yet it was aimed at the old picture.
    """

    def __init__(self, document: Document, parent: QObject) -> None:
        super().__init__(parent)
        self.generation = self._coming = Generation.of(document)
        self._painting = QTimer(self, singleShot=True, interval=0)
        self._painting.timeout.connect(self._paint)
        self._reacting = QTimer(self, singleShot=True, interval=_REACTION_MILLISECONDS)
        self._reacting.timeout.connect(self._arrive)

    def show_soon(self, document: Document) -> None:
        if (coming := Generation.of(document)) != self._coming:
            self._coming = coming
            self._reacting.stop()
            self._painting.start()

    def show_at_once(self, document: Document) -> None:
        self.generation = self._coming = Generation.of(document)

    def _paint(self) -> None:
        paint_now()
        self._reacting.start()

    def _arrive(self) -> None:
        self.generation = self._coming
