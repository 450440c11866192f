"""The Python interface. docs/python.md describes it."""

import os
import warnings
from typing import Any

from numpy.typing import ArrayLike, NDArray

from nnsim._errors import NnsimError
from nnsim.data.files import as_path, require_writable
from nnsim.data.from_arrays import inputs_from_array
from nnsim.experiment.io import loading, report, saving
from nnsim.experiment.io.options import DEFAULT_EPOCHS, prepare
from nnsim.experiment.io.replacing import replacement_warning
from nnsim.experiment.work import Work
from nnsim.learning.blas import one_thread
from nnsim.teaching.diagnostics.data_warnings import data_warning
from nnsim.teaching.diagnostics.results import results


class Result:
    """A trained model, from `train` or `load`. Its attributes are the keys of `train --json`."""

    task: str
    model: str
    inputs: list[str]
    terms: list[str]
    rows: int
    skipped_rows: int
    classes: dict[str, int] | None
    weights: list[list[list[float]]]
    steps: int
    epochs: int
    status: str
    loss: float | None
    accuracy: float | None
    sse: float | None
    validation_loss: float | None
    validation_accuracy: float | None
    test_loss: float | None
    test_accuracy: float | None
    auc: float | None
    validation_auc: float | None
    test_auc: float | None
    best_epoch: int | None
    diagnoses: list[str]

    def __init__(self, _work: Work, /) -> None:
        self._work = _work
        with one_thread():
            vars(self).update(results(_work.run))

    def __repr__(self) -> str:
        return f"<nnsim.Result: {self.model}, {self.status} at step {self.steps}, loss {self.loss}>"

    def save(self, path: str | os.PathLike[str]) -> None:
        """Writes a .nnsim file that the window, the commands and `load` can open.

        It warns before it replaces a lesson, or a file that is not nnsim's.
        """
        file = as_path(path)
        require_writable(file)
        if message := replacement_warning(file):
            warnings.warn(message, stacklevel=2)
        saving.save(self._work, file)

    def predict(self, x: ArrayLike) -> NDArray[Any]:
        """A label or a value for each row of x, or a row of values if there are several targets."""
        inputs = inputs_from_array(x, self._work.run.points.columns)
        with one_thread():
            return report.predict(self._work.run, inputs)[0]


def train(x: ArrayLike | None = None, y: ArrayLike | None = None, **options: Any) -> Result:
    """Trains on x and y, or on `dataset=NAME`. The options are those of `nnsim train`."""
    if (x is None) != (y is None):
        raise NnsimError("Give both x and y.")
    with one_thread():
        arrays = None if x is None or y is None else (x, y)
        job = prepare(arrays, options, DEFAULT_EPOCHS, may_read_tables=True)
        work = job.trained()
        result = Result(work)
        messages = [
            *job.warnings,
            data_warning(work.run),
            report.unscored_test_warning(work.run),
            *result.diagnoses,
        ]
    for message in filter(None, messages):
        warnings.warn(message, stacklevel=2)
    return result


def load(path: str | os.PathLike[str]) -> Result:
    """Opens a .nnsim file, at the step where it was saved."""
    with one_thread():
        work = loading.load(as_path(path))
    if work.notice:
        warnings.warn(work.notice, stacklevel=2)
    return Result(work)


def show(result: Result) -> None:
    """Opens the window on a result, and returns when it is closed."""
    if not isinstance(result, Result):
        raise NnsimError("show takes the result of train or load.")
    from nnsim.ui.app.launch import open_window

    open_window(result._work)
