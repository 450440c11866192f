"""How well sums s tell two classes apart, at one cutoff or at all of them.

Each function takes an entry for each point. `positive` is true for the points of the high class.
"""

from dataclasses import dataclass

import numpy as np

from nnsim.learning.arrays import Flags, Floats


@dataclass(frozen=True)
class Outcomes:
    """The four cells of the confusion table. A share of no points at all is None."""

    true_positives: int
    false_positives: int
    false_negatives: int
    true_negatives: int

    @property
    def precision(self) -> float | None:
        """Of the points that are called positive, the share that are."""
        return _share(self.true_positives, self.false_positives)

    @property
    def recall(self) -> float | None:
        """Of the positive points, the share that are called so: the true positive rate."""
        return _share(self.true_positives, self.false_negatives)

    @property
    def false_positive_rate(self) -> float | None:
        return _share(self.false_positives, self.true_negatives)


@dataclass(frozen=True, eq=False)
class CutoffCurves:
    """The ROC curve is recall against false_positive_rate; the other, precision against recall.

    Entry i calls a point positive if its s ≥ thresholds[i]. The first threshold is ∞, which calls
    none positive, and has a precision of 1 by convention. The rest are the distinct s, falling.
    """

    thresholds: Floats
    false_positive_rate: Floats
    recall: Floats
    precision: Floats

    @property
    def auc(self) -> float:
        """The area under the ROC curve. Tied points make a slanted piece, and so count half."""
        heights = (self.recall[1:] + self.recall[:-1]) / 2
        return min(1.0, float(heights @ np.diff(self.false_positive_rate)))

    @property
    def average_precision(self) -> float:
        return float(self.precision[1:] @ np.diff(self.recall))


def outcomes(called_positive: Flags, positive: Flags) -> Outcomes:
    cells = np.bincount(2 * ~called_positive + ~positive, minlength=4)
    return Outcomes(*cells.tolist())


def cutoff_curves(s: Floats, positive: Flags) -> CutoffCurves | None:
    """None unless both classes have a point, and every s is a number."""
    if positive.all() or not positive.any() or np.isnan(s).any():
        return None
    order = np.argsort(-s)
    s, positive = s[order], positive[order]
    last_of_ties = np.flatnonzero(np.append(s[1:] != s[:-1], True))
    called, true = last_of_ties + 1, np.cumsum(positive)[last_of_ties]
    false = called - true
    return CutoffCurves(
        np.append(np.inf, s[last_of_ties]),
        np.append(0.0, false / false[-1]),
        np.append(0.0, true / true[-1]),
        np.append(1.0, true / called),
    )


def auc(s: Floats, positive: Flags) -> float | None:
    """The chance that a positive point has a larger s than a negative one. Ties count half."""
    curves = cutoff_curves(s, positive)
    return curves.auc if curves else None


def _share(these: int, others: int) -> float | None:
    return these / (these + others) if these + others else None
