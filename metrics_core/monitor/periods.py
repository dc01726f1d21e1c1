"""A policy's cases by period: the calendar, the sums in each period, and the figures from them."""

from collections.abc import Callable
from dataclasses import dataclass, field, replace
from datetime import date
from functools import cache

import numpy as np

from metrics_core.analysis import band_of
from metrics_core.base import InputError, cached_property, msg, plural, quoted
from metrics_core.choice import (
    NEGATIVE,
    PENDING,
    POSITIVE,
    Members,
    Policy,
    Sums,
    ZoneClusters,
    pending_as_negative,
    row_sums,
    zone_clusters,
    zone_points,
)
from metrics_core.money import SHARES, ZONES, Payoff, Review, interval, measure
from metrics_core.numeric import (
    PERIODS,
    Array,
    Estimate,
    Period,
    design_effect,
    first_days,
    kish,
    period_numbers,
    ratio,
)
from metrics_core.sweep import CELLS, FEW_EVENTS, Dataset, Points
from metrics_core.wording import day, month

MOST_PERIODS = 4000
_EASY: dict[Period, int] = {"day": 36, "week": 12, "month": 36, "quarter": MOST_PERIODS}
_FEWEST = 50
"""With fewer effective cases, a few weights decide the figures."""
NO_PERIOD = -1


@dataclass(frozen=True)
class Span:
    """One period, or a whole file that has no dates."""

    start: date | None
    file: str = ""
    is_partial: bool = False
    """The data begins or ends inside it."""

    @property
    def is_of_strays(self) -> bool:
        """It stands for the rows that lack a date, in files that have dates."""
        return not (self.start or self.file)

    def name(self, period: Period | None) -> str:
        """As a table or an axis has it."""
        if self.start is None:
            return self.file
        if period == "quarter":
            return msg("Q{number} {year}", number=(self.start.month + 2) // 3, year=self.start.year)
        return month(self.start) if period == "month" else day(self.start)

    def in_sentence(self, period: Period | None, *, in_full: bool = False) -> str:
        """Its name, fit to follow "in" or "since"."""
        if self.start is None:
            return quoted(self.file) if self.file else msg("the rows with no date")
        name = month(self.start, in_full=in_full) if period == "month" else self.name(period)
        return msg("the week of {day}", day=name) if period == "week" else name


def counted_periods(period: Period | None, n: int) -> str:
    """Such as "3 months". None is for periods of several kinds."""
    return {
        "day": plural("{n:,} day", "{n:,} days", n),
        "week": plural("{n:,} week", "{n:,} weeks", n),
        "month": plural("{n:,} month", "{n:,} months", n),
        "quarter": plural("{n:,} quarter", "{n:,} quarters", n),
        None: plural("{n:,} period", "{n:,} periods", n),
    }[period]


@dataclass(frozen=True, eq=False)
class Days:
    """The distinct dates of some rows. A calendar is worked out for each date, not each row."""

    distinct: Array
    places: Array
    """Each row's place among them, or `NO_PERIOD`."""

    @classmethod
    def of(cls, dates: Array, rows: Array) -> "Days":
        """From the dates of all rows, of which only the masked `rows` count."""
        dated = rows & ~np.isnat(dates)
        places = np.full(len(dates), NO_PERIOD, dtype=np.int32)
        days = dates[dated].astype(np.int64)
        if not len(days):
            return cls(dates[:0], places)
        first = days.min()
        seen = np.bincount(days - first) > 0
        places[dated] = (seen.cumsum() - 1)[days - first]
        return cls((np.flatnonzero(seen) + first).astype("datetime64[D]"), places)

    def count(self, period: Period) -> int:
        """How many such periods have cases."""
        return len(np.unique(period_numbers(self.distinct, period)))

    @property
    def periods(self) -> tuple[Period, ...]:
        """Those that the dates are fine enough for: 202401 says nothing of days or weeks."""
        if not len(self.distinct):
            return ()
        for coarse in ("quarter", "month"):
            starts = first_days(period_numbers(self.distinct, coarse), coarse)
            if len(starts) > 1 and (starts == self.distinct).all():
                return PERIODS[PERIODS.index(coarse) :]
        return PERIODS

    @property
    def offered(self) -> tuple[Period, ...]:
        """The `periods` that would not be too many to show."""
        return tuple(one for one in self.periods if self.count(one) <= MOST_PERIODS)

    def likely_period(self, wanted: Period | None = None) -> Period:
        """The one wanted if it is on offer, or else the shortest that can be read at a glance.

        From a quarter's worth of weeks, people count in months.
        """
        if wanted and wanted in self.offered:
            return wanted
        return next((one for one in self.periods if self.count(one) <= _EASY[one]), "quarter")

    def calendar(self, period: Period) -> tuple[list[Span], Array]:
        """The periods that have cases, and each row's place among them or `NO_PERIOD`."""
        numbers, of_day = np.unique(period_numbers(self.distinct, period), return_inverse=True)
        if not len(numbers):
            return [], self.places
        if len(numbers) > MOST_PERIODS:
            raise InputError(
                msg(
                    "That makes {n:,} periods, and the most is {most:,}. Choose a longer period.",
                    n=len(numbers),
                    most=MOST_PERIODS,
                )
            )
        starts, end = first_days(numbers, period), first_days(numbers[-1:] + 1, period)[0]
        # A weekend, or the rest of a month that is written as its first day, is not missing.
        gaps = np.diff(self.distinct).astype(np.int64)
        usual = np.quantile(gaps, 0.9, method="higher") if len(gaps) else 1
        partial = np.zeros(len(numbers), dtype=bool)
        if period not in PERIODS[: PERIODS.index(self.periods[0]) + 1]:
            partial[0] |= (self.distinct[0] - starts[0]).astype(int) >= usual
            partial[-1] |= (end - self.distinct[-1]).astype(int) > usual
        pairs = zip(starts.tolist(), partial.tolist(), strict=True)
        spans = [Span(start, is_partial=is_partial) for start, is_partial in pairs]
        return spans, np.append(of_day, NO_PERIOD)[self.places]


# The sums in each period


@dataclass(frozen=True, eq=False)
class Decided:
    """Rows, and what a policy does with each."""

    data: Dataset
    model: str
    policy: Policy
    review: Review | None = None
    members: Members | None = None
    _bins: dict[tuple[float, ...], Array] = field(default_factory=dict, init=False, repr=False)

    @property
    def scores(self) -> Array:
        return self.data.models[self.model].scores

    def bins(self, edges: tuple[float, ...]) -> Array:
        """Each row's bin, `low <= s < high`."""
        if edges not in self._bins:
            self._bins[edges] = band_of(self.scores, edges).astype(np.int32)
        return self._bins[edges]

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
        """Each row's: `POSITIVE`, `NEGATIVE` or `PENDING`."""
        return 1 - self.data.outcome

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
        rows, data = self.scored & (periods >= 0), self.data
        return row_sums(rows, [(periods, size), *by], data.count, self.weight, data.amount)

    def tally(self, periods: Array, size: int) -> "Tally":
        """The sums in each of `size` periods, given each row's place among them."""
        sums = self.added_up(periods, size, (self.actions, len(ZONES)), (self.classes, 3))
        return Tally(sums, self.review if self.policy.has_band else None, self, periods)

    def design_effect(self, values: Array, periods: Array, size: int) -> Array:
        """In each period, how many times clusters raise the variance of the weighted values."""
        data, rows = self.data, self.scored & (periods >= 0)
        if data.cluster is None:
            return np.ones(size)
        values = values if self.weight is None else values * self.weight
        count = None if data.count is None else data.count[rows]
        by = periods[rows].astype(np.intp)
        return design_effect(values[rows].astype(float), data.cluster[rows], count, by, size)


@dataclass(frozen=True, eq=False)
class Tally:
    """Decided cases, summed by period, then zone, then class: positive, negative or pending."""

    sums: Sums
    review: Review | None
    decided: Decided
    places: Array
    """Each row's period, by which its clusters are found."""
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

    @property
    def share_known(self) -> Array:
        return ratio(self.outcomes_known, self.cases)

    @property
    def rarer(self) -> Array:
        """The rows of the rarer outcome."""
        return np.asarray(self.sums(0, 0)[..., :PENDING].sum(axis=1).min(axis=1))

    @property
    def has_enough(self) -> Array:
        """A mask of the periods that can be said to hold."""
        return (self.rarer >= FEW_EVENTS) & (self.size() >= _FEWEST)

    def size(self) -> Array:
        """The effective number of cases in each period."""
        return np.nan_to_num(kish(self.cases, self.sums(2, 0).sum(axis=(1, 2))))

    def _clusters(self, *, pending: bool) -> ZoneClusters | None:
        decided, data = self.decided, self.decided.data
        if data.cluster is None:
            return None
        rows = decided.scored & (self.places >= 0) & (pending | (decided.classes != PENDING))
        size = len(self.cases)
        return zone_clusters(data, rows, decided.weight, decided.actions, self.places, size)

    @cached_property
    def points(self) -> Points:
        """Of the cases whose outcome is known."""
        clusters = self._clusters(pending=False)
        return zone_points(self.sums, self.review, restated=self.restated, clusters=clusters)

    def everyone(self, *, intervals: bool = False) -> Points:
        """With pending cases as negatives: good for volumes, and nearly so for a budget."""
        clusters = self._clusters(pending=True) if intervals else None
        return zone_points(pending_as_negative(self.sums), self.review, clusters=clusters)

    def changed(self, change: Callable[[Array, int], Array]) -> "Tally":
        """`change` takes one of the sums, and the power of the weight in it."""
        return replace(self, sums=cache(lambda i, j: change(self.sums(i, j), i)))

    def together(self, periods: Array) -> "Tally":
        """The masked periods as one."""
        found = self.changed(lambda sums, _power: sums[periods].sum(axis=0, keepdims=True))
        return replace(found, places=np.append(periods - 1, NO_PERIOD).astype(np.int8)[self.places])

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


# A figure for each period, as far as the known outcomes determine it


NEED_NO_OUTCOME = (*ZONES, *SHARES, "budget")


@dataclass(frozen=True, eq=False)
class Series:
    """A figure and its 95% interval, for each period. What is not known is NaN."""

    value: Array
    low: Array
    high: Array

    def __getitem__(self, period: int) -> Estimate:
        return Estimate(*(float(one[period]) for one in (self.value, self.low, self.high)))

    @property
    def known(self) -> Array:
        return ~np.isnan(self.value)

    def where(self, periods: Array) -> "Series":
        """NaN outside these periods."""
        return Series(*(np.where(periods, x, np.nan) for x in (self.value, self.low, self.high)))

    def times(self, factor: Array | float) -> "Series":
        return Series(self.value * factor, self.low * factor, self.high * factor)


def _everyone(points: Points) -> Points:
    return points.regrouped("tp", "fp", "tp", "fp")


def value_of(points: Points, key: str, payoff: Payoff | None) -> Array:
    """Any measure or cell, or "event_rate"."""
    if key in CELLS:
        return points.cells[key]
    if key == "event_rate":
        return _everyone(points).value("precision")
    return measure(points, key, payoff)


def series_of(points: Points, key: str, payoff: Payoff | None) -> Series:
    """A measure, or "event_rate", with its interval in each period."""
    if key == "event_rate":
        return series_of(_everyone(points), "precision", None)
    return Series(measure(points, key, payoff), *interval(points, key, payoff))


@dataclass(frozen=True, eq=False)
class Actual:
    """What happened, where only the `fair` zones' outcomes are a fair sample of themselves."""

    tally: Tally
    fair: Array
    payoff: Payoff | None
    _known: dict[str, Series] = field(default_factory=dict, init=False, repr=False)

    @cached_property
    def thinning(self) -> Array:
        """The share of outcomes that are known, in the least known of the zones that count."""
        return np.asarray(
            np.where(self.fair, np.nan_to_num(self.tally.coverage, nan=1), 1).min(axis=1)
        )

    @cached_property
    def completed(self) -> Tally:
        return self.tally.completed(self.fair, NEGATIVE)

    @cached_property
    def _guesses(self) -> tuple[Points, Points]:
        other = self.tally.completed(self.fair, POSITIVE)
        return self.completed.points, zone_points(other.sums, other.review)

    @cached_property
    def _everyone(self) -> Points:
        if self.tally.restated:
            return self.completed.points
        return self.tally.everyone(intervals=True)

    def series(self, key: str) -> Series:
        """NaN where the figure hangs on outcomes that are not known."""
        if key not in self._known:
            self._known[key] = self._series(key)
        return self._known[key]

    def _series(self, key: str) -> Series:
        if key in NEED_NO_OUTCOME and not (key == "budget" and self.tally.review):
            return series_of(self._everyone, key, self.payoff)
        found = series_of(self._guesses[0], key, self.payoff)
        other = value_of(self._guesses[1], key, self.payoff)
        is_known = np.isclose(found.value, other, rtol=1e-9, atol=0)
        return found.where(is_known & (self.fair.any(axis=1) | (key in NEED_NO_OUTCOME)))
