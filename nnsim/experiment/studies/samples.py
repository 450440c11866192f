"""The points of each run: a fold, a fresh draw, a bootstrap, or fewer points."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import NamedTuple

import numpy as np

from nnsim._errors import NnsimError
from nnsim.data.generators import can_draw, draw
from nnsim.data.points import Points, Recipe, held_out_mask
from nnsim.experiment.changes import regenerated
from nnsim.experiment.studies.plan import StudyPlan
from nnsim.learning.arrays import Flags, Floats, Ints

# Each is joined to the seed, so that other uses of the seed get other numbers.
_FOLD_STREAM, _SUBSET_STREAM, _BOOTSTRAP_STREAM = 11, 12, 13
_CACHED_VALUES = 4_000_000


class SampleKey(NamedTuple):
    """Which points a run has."""

    points: int | None
    """Its cell's value of `points`, or None if that is not varied."""
    resample: int = 0
    fold: int = 0


@dataclass(frozen=True, eq=False)
class Sampling:
    """The test set is apart from a `Points`' arrays, so nothing here can come upon it."""

    points: Points
    plan: StudyPlan
    seed: int
    # Caches, since every cell and fold asks for the same again.
    _draws: dict[tuple[int | None, int], Points] = field(default_factory=dict)
    _sizes: dict[int | None, int] = field(default_factory=dict)
    _held_out: dict[SampleKey, Ints] = field(default_factory=dict)

    @cached_property
    def draws_afresh(self) -> bool:
        """Whether more points can be generated. Else they are picked from those that there are."""
        return can_draw(self.points)

    def size(self, count: int | None) -> int:
        """How many points there are to split, with that value of `points`."""
        if count not in self._sizes:
            self._sizes[count] = len(self._source(SampleKey(count)))
        return self._sizes[count]

    def fold_count(self, count: int | None) -> int:
        """1 without folds."""
        if self.plan.folds is None:
            return 1
        folds = self.size(count) if self.plan.folds == "all" else self.plan.folds
        if not 2 <= folds <= self.size(count):
            raise NnsimError(
                f"{max(2, folds):,} folds need at least as many points, and this data has "
                f"{self.size(count):,}."
            )
        return folds

    def is_long_fold(self, count: int | None, fold: int) -> bool:
        """Whether it holds out one point more than the shortest fold does."""
        return self.plan.folds is not None and fold < self.size(count) % self.fold_count(count)

    def points_of(self, key: SampleKey) -> Points:
        points = self._split(key)
        if (rows := self._picked_rows(points, key)) is None:
            return points
        points = points.only(rows)
        if not self.plan.resamples:
            return points
        # A point that was picked twice needs two ids. Those of the test set stay its own.
        ids = points.next_id + np.arange(len(points))
        return replace(points, ids=ids, next_id=points.next_id + len(points), origin=object())

    def arrays_of(self, keys: Sequence[SampleKey]) -> list[tuple[Floats, Floats, Flags]]:
        """The x, y and held_out of each key's `points_of`. For many resamples it is far quicker.

        The keys must have one value of `points`.
        """
        if self._draws_are_plain:
            return self._plain_draws(keys)
        arrays = []
        for key in keys:
            points = self._split(key)
            rows = slice(None) if (picked := self._picked_rows(points, key)) is None else picked
            arrays.append((points.x[rows], points.y[rows], points.held_out[rows]))
        return arrays

    def held_out_numbers(self, key: SampleKey) -> Ints:
        """From 1, counting through the data or the fresh draw, with any test points among them."""
        key = key if self.draws_afresh else SampleKey(None, 0, key.fold)
        if key not in self._held_out:
            points = self._split(key)
            every = points.with_test_returned().ids
            self._held_out[key] = np.searchsorted(every, points.ids[points.held_out]) + 1
        return self._held_out[key]

    @cached_property
    def _draws_are_plain(self) -> bool:
        """Whether a run's points are a draw with its share held out, and nothing more."""
        points = self.points
        plain = not (self.plan.folds or points.test_share or points.clicked.any())
        return self.draws_afresh and bool(self.plan.resamples) and plain

    def _plain_draws(self, keys: Sequence[SampleKey]) -> list[tuple[Floats, Floats, Flags]]:
        first = SampleKey(keys[0].points)
        recipe, count = self._recipe(first), np.count_nonzero(self._source(first).held_out)
        seeds, arrays = [recipe.seed + key.resample for key in keys], []
        for key, seed, x, y in zip(keys, seeds, *draw(recipe, seeds), strict=True):
            labels = y[:, 0].astype(np.int64) if self.points.columns.classes else None
            held_out = held_out_mask(len(y), int(count), seed, labels)
            self._held_out[key] = held_out.nonzero()[0] + 1
            arrays.append((x, y, held_out))
        return arrays

    def _picked_rows(self, points: Points, key: SampleKey) -> Ints | None:
        """For a bootstrap, or for fewer points of a table. All the held-out rows are among them."""
        if self.draws_afresh or (key.points is None and not self.plan.resamples):
            return None
        (training,), (held_out,) = (~points.held_out).nonzero(), points.held_out.nonzero()
        count = min(key.points or len(training), len(training))
        if self.plan.resamples:
            random = np.random.default_rng([self.seed, _BOOTSTRAP_STREAM, key.resample])
            picked = training[random.integers(len(training), size=count)]
        else:
            picked = self._subset_order[~points.held_out[self._subset_order]][:count]
        return np.sort(np.concatenate([picked, held_out]))

    def _split(self, key: SampleKey) -> Points:
        points = self._source(key)
        if self.plan.folds is None:
            return points
        folds = self._own_folds if points is self.points else self._folds_of(points)
        return replace(points, held_out=folds == key.fold)

    def _source(self, key: SampleKey) -> Points:
        if not self.draws_afresh or (key.points is None and not self.plan.resamples):
            return self.points
        if (points := self._draws.get(key[:2])) is None:
            points = regenerated(self.points, self._recipe(key))
            if len(self._draws) * (points.x.size + points.y.size + 100) < _CACHED_VALUES:
                self._draws[key[:2]] = points
        return points

    def _recipe(self, key: SampleKey) -> Recipe:
        recipe = self.points.recipe
        assert recipe is not None
        return replace(recipe, count=key.points or recipe.count, seed=recipe.seed + key.resample)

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
