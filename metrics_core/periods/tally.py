"""A policy's cases, added up by period in one pass that sorts nothing."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cache

import numpy as np

from metrics_core.base import cached_property
from metrics_core.choice import Members, Policy
from metrics_core.money import ZONES, Review, Reviewed
from metrics_core.numeric import Array, ratio
from metrics_core.sweep import UNKNOWN, Cells, Dataset, Points

Sums = Callable[[int, int], Array]
"""Σ weightⁱ · amountʲ, as `Points` has them, but in one array."""
POSITIVE, NEGATIVE, PENDING = range(3)


@dataclass(frozen=True, eq=False)
class Decided:
    """Rows, and what a policy does with each."""

    data: Dataset
    model: str
    policy: Policy
    review: Review | None = None
    members: Members | None = None

    @property
    def scores(self) -> Array:
        return self.data.models[self.model].scores

    @cached_property
    def scored(self) -> Array:
        return self.data.scored(self.model)

    @cached_property
    def actions(self) -> Array:
        return self.policy.actions(
            self.scores, self.data.models[self.model].direction, self.members
        )

    @cached_property
    def classes(self) -> Array:
        outcome = self.data.outcome
        return np.where(outcome == UNKNOWN, np.int8(PENDING), 1 - outcome).astype(np.int8)

    @cached_property
    def weight(self) -> Array | None:
        """With the restating to a real event rate, which leaves a pending case as it is."""
        data = self.data
        if data.prevalence is None:
            return data.weight
        restating = np.array([*data.sweep(self.model).scale, 1.0])[self.classes]
        return restating if data.weight is None else restating * data.weight

    def added_up(self, periods: Array, size: int, *by: tuple[Array, int]) -> Sums:
        """Sums by period and then by each further code, which is given with its number of values.

        A row with no score, or with a negative period, is left out.
        """
        rows = self.scored & (periods >= 0)
        pick = slice(None) if rows.all() else rows
        key, shape = periods[pick].astype(np.intp), [size]
        for codes, values in by:
            key *= values
            key += codes[pick]
            shape.append(values)
        count, weight, amount = (
            None if column is None else column[pick]
            for column in (self.data.count, self.weight, self.data.amount)
        )

        @cache
        def total(i: int, j: int) -> Array:
            terms = count
            for column, power in ((weight, i), (amount, j)):
                if column is not None and power:
                    terms = column**power if terms is None else terms * column**power
            return np.bincount(key, terms, minlength=np.prod(shape)).reshape(shape).astype(float)

        return lambda i, j: total(i * (weight is not None), j * (amount is not None))

    def tally(self, periods: Array, size: int) -> "Tally":
        sums = self.added_up(periods, size, (self.actions, len(ZONES)), (self.classes, 3))
        return Tally(sums, self.review if self.policy.has_band else None)


def zone_points(sums: Sums, review: Review | None, *, restated: bool = False) -> Points:
    """Matrices from sums by period, zone and class."""

    def flagging(zones: int) -> Points:
        def cells(i: int, j: int) -> Cells[Array]:
            flagged, passed = (side.sum(axis=1) for side in np.split(sums(i, j), [zones], axis=1))
            return Cells(
                flagged[:, POSITIVE], flagged[:, NEGATIVE], passed[:, POSITIVE], passed[:, NEGATIVE]
            )

        return Points(cells, restated=restated)

    return Reviewed(flagging(1), flagging(2), review) if review else flagging(1)


@dataclass(frozen=True, eq=False)
class Tally:
    """Each sum has the axes period, zone, and class: positive, negative or pending."""

    sums: Sums
    review: Review | None
    restated: bool = False

    @property
    def volumes(self) -> Array:
        """By period and zone."""
        return self.sums(1, 0).sum(axis=2)

    @property
    def cases(self) -> Array:
        return self.volumes.sum(axis=1)

    @property
    def outcomes_known(self) -> Array:
        return self.sums(1, 0)[..., :PENDING].sum(axis=(1, 2))

    @property
    def coverage(self) -> Array:
        """By period and zone, the share of cases whose outcome is known. NaN if there are none."""
        cases = self.sums(0, 0)
        return ratio(cases[..., :PENDING].sum(axis=2), cases.sum(axis=2))

    def size(self, *, known: bool = False) -> Array:
        """The effective number of cases in each period, or of those with an outcome."""
        first, second = (
            self.sums(i, 0)[..., : PENDING if known else None].sum(axis=(1, 2)) for i in (1, 2)
        )
        return np.nan_to_num(ratio(first**2, second))

    @cached_property
    def points(self) -> Points:
        """Of the cases whose outcome is known."""
        return zone_points(self.sums, self.review, restated=self.restated)

    @cached_property
    def everyone(self) -> Points:
        """With pending cases as negatives: good for volumes, and nearly so for a budget."""

        def sums(i: int, j: int) -> Array:
            own = self.sums(i, j)
            return np.stack([own[..., POSITIVE], own[..., NEGATIVE:].sum(axis=-1)], axis=-1)

        return zone_points(cache(sums), self.review)

    def changed(self, change: Callable[[Array, int], Array]) -> "Tally":
        """`change` takes one of the sums, and the power of the weight in it."""
        return Tally(cache(lambda i, j: change(self.sums(i, j), i)), self.review, self.restated)

    def scaled_to(self, cases: float) -> "Tally":
        """Every period at the same volume. Rates and their intervals do not change."""
        factor = np.nan_to_num(ratio(cases, self.cases))[:, None, None]
        return self.changed(lambda sums, power: sums * factor**power)

    def completed(self, fair: Array, guess: int) -> "Tally":
        """With no case pending.

        In the `fair` zones known outcomes stand for the rest. In the others every case is put in
        the class `guess`, so that a figure is known just when no guess changes it.
        """
        stretch = np.nan_to_num(ratio(1, self.coverage))[..., None]

        def complete(sums: Array, power: int) -> Array:
            guessed = np.zeros_like(sums)
            guessed[..., guess] = sums.sum(axis=2)
            known = sums * stretch**power
            known[..., PENDING] = 0
            return np.where(fair[..., None], known, guessed)

        return self.changed(complete)

    def filled_out(self, shares: Array, periods: Array) -> "Tally":
        """In these periods, the empty zones gain pending cases up to their share of the whole.

        A loan book holds only the approved, and this puts the declined back beside them.
        """
        empty = (self.volumes == 0) & periods[:, None]
        missing = np.nan_to_num(ratio(empty * shares, (~empty * shares).sum(axis=1, keepdims=True)))

        def fill(sums: Array, _power: int) -> Array:
            filled = sums.copy()
            filled[..., PENDING] += missing * sums.sum(axis=(1, 2))[:, None]
            return filled

        return self.changed(fill) if periods.any() else self
