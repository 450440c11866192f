"""The points of each run: a fold, a fresh draw, a bootstrap, or fewer points."""

from dataclasses import dataclass, field, replace
from functools import cached_property

import numpy as np

from nnsim._errors import NnsimError
from nnsim.data.generators import data_set, generate
from nnsim.data.points import Points
from nnsim.experiment.studies.plan import StudyPlan
from nnsim.learning.arrays import Ints

# Each is joined to the seed, so that other uses of the seed get other numbers.
_FOLD_STREAM, _SUBSET_STREAM, _BOOTSTRAP_STREAM = 11, 12, 13
_SEEDS = 2**32
_CACHED_VALUES = 4_000_000


@dataclass(frozen=True, eq=False)
class Sampling:
    """`count` is a cell's value of `points`, or None if that is not varied."""

    points: Points
    plan: StudyPlan
    seed: int
    _draws: dict[tuple[int | None, int], Points] = field(default_factory=dict)
    """Fresh draws, which every cell and fold asks for again."""
    _held_out: dict[tuple[int | None, int, int], Ints] = field(default_factory=dict)

    @cached_property
    def draws_afresh(self) -> bool:
        """Whether more points can be generated. Else they are picked from those that there are."""
        recipe = self.points.recipe
        return recipe is not None and not data_set(recipe.name).is_gate

    def fold_count(self, count: int | None) -> int:
        """1 without folds."""
        if self.plan.folds is None:
            return 1
        available = len(self._source(count, 0))
        folds = available if self.plan.folds == "all" else self.plan.folds
        if not 2 <= folds <= available:
            raise NnsimError(
                f"{max(2, folds):,} folds need as many points, and there are only {available:,}."
            )
        return folds

    def longer_folds(self, count: int | None) -> int:
        """How many folds hold out one point more than the others. They come first."""
        return len(self._source(count, 0)) % self.fold_count(count)

    def points_of(self, count: int | None, resample: int, fold: int) -> Points:
        points = self._split(count, resample, fold)
        if self.draws_afresh or (count is None and not self.plan.resamples):
            return points
        training = np.flatnonzero(~points.held_out)
        count = min(count or len(training), len(training))
        if self.plan.resamples:
            random = np.random.default_rng([self.seed, _BOOTSTRAP_STREAM, resample])
            picked = training[random.integers(len(training), size=count)]
        else:
            picked = self._subset_order[~points.held_out[self._subset_order]][:count]
        others = np.delete(np.arange(len(points)), training)
        points = points.only(np.sort(np.concatenate([picked, others])))
        if not self.plan.resamples:
            return points
        # A point that was picked twice needs two ids.
        return replace(points, ids=np.arange(len(points)), next_id=len(points), origin=object())

    def held_out_numbers(self, count: int | None, resample: int, fold: int) -> Ints:
        """From 1, as the table of the data or of the fresh draw counts its points."""
        key = (count, resample, fold) if self.draws_afresh else (None, 0, fold)
        if key not in self._held_out:
            self._held_out[key] = np.flatnonzero(self._split(*key).held_out) + 1
        return self._held_out[key]

    def _split(self, count: int | None, resample: int, fold: int) -> Points:
        points = self._source(count, resample)
        if self.plan.folds is None:
            return points
        folds = self._own_folds if points is self.points else self._folds_of(points)
        return replace(points, held_out=folds == fold)

    def _source(self, count: int | None, resample: int) -> Points:
        if not self.draws_afresh or (count is None and not self.plan.resamples):
            return self.points
        if (points := self._draws.get((count, resample))) is None:
            points = self._draw(count, resample)
            if len(self._draws) * (points.x.size + points.y.size + 100) < _CACHED_VALUES:
                self._draws[count, resample] = points
        return points

    def _draw(self, count: int | None, resample: int) -> Points:
        old = self.points
        assert old.recipe is not None
        seed = (old.recipe.seed + resample) % _SEEDS
        points = generate(
            replace(old.recipe, count=count or old.recipe.count, seed=seed), old.share
        )
        return points if points.columns == old.columns else replace(points, columns=old.columns)

    @cached_property
    def _own_folds(self) -> Ints:
        return self._folds_of(self.points)

    def _folds_of(self, points: Points) -> Ints:
        """Each point's fold. The points are shuffled, sorted by class, and dealt like cards."""
        order, count = np.arange(len(points)), self.plan.folds
        if isinstance(count, int) and count < len(order):
            order = np.random.default_rng([self.seed, _FOLD_STREAM]).permutation(order)
            if points.columns.classes:
                order = order[np.argsort(points.labels[order], kind="stable")]
        folds = np.full(len(points), -1)
        folds[order] = np.arange(len(order)) % (count if isinstance(count, int) else len(order))
        return folds

    @cached_property
    def _subset_order(self) -> Ints:
        """The rows, shuffled so that any first few have about the data's share of each class."""
        points = self.points
        order = np.random.default_rng([self.seed, _SUBSET_STREAM]).permutation(len(points))
        groups = points.labels[order] if points.columns.classes else np.zeros(len(points))
        places = np.empty(len(points))
        for group in np.unique(groups):
            members = np.flatnonzero(groups == group)
            places[members] = np.arange(len(members)) / len(members)
        return order[np.argsort(places, kind="stable")]
