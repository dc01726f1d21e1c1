"""A decision's cases laid out by period, and which of their figures the known outcomes allow."""

from dataclasses import dataclass

import numpy as np

from metrics_core.base import cached_property
from metrics_core.choice import Action
from metrics_core.money import MONEY, ZONES
from metrics_core.monitor.cases import Cases
from metrics_core.monitor.estimate import ScoreEstimate, effective_mix, estimate_cases, mix_effect
from metrics_core.monitor.periods import NEED_NO_OUTCOME, Actual, Series, Span, Tally
from metrics_core.numeric import PERIODS, Array, Estimate, Period, ratio
from metrics_core.sweep import FEW_EVENTS, FLAGGED, METRICS, PASSED

TOTALS = (*MONEY, *ZONES)
"""The figures that grow with the volume. They are given at the promised one."""
_NEARLY_ALL = 0.9


@dataclass(frozen=True, eq=False)
class Timeline:
    """Cases in periods. A whole file is the case of one period."""

    cases: Cases
    period: Period | None
    """None if no case has a date."""
    spans: list[Span]
    places: Array
    """Each row's place among them, or −1."""
    longer: "Timeline | None" = None
    """The same cases in longer periods, which show better where outcomes are still coming in."""

    @classmethod
    def of(
        cls, cases: Cases, period: Period, longer: "Timeline | None" = None, *, strays: bool = False
    ) -> "Timeline":
        """Dated cases go by `period`, and each file without dates follows as a period of its own.

        With `strays`, the rows that lack a date in a file that has dates come first, as one period.
        """
        spans, places = cases.days.calendar(period)
        dated, scored = len(spans), cases.decided.scored
        for number, origin in enumerate(cases.origins):
            if not origin.has_dates and (rows := scored & (cases.origin == number)).any():
                places = np.where(rows, len(spans), places)
                spans.append(Span(None, origin.name))
        if strays and (scored & (places < 0)).any():
            spans, places = [Span(None), *spans], np.where(scored, places + 1, -1)
        is_shorter = longer and longer.period in PERIODS[PERIODS.index(period) + 1 :]
        return cls(cases, period if dated else None, spans, places, longer if is_shorter else None)

    @classmethod
    def whole(cls, cases: Cases) -> "Timeline":
        """All the cases as one period, whatever their dates."""
        return cls(cases, None, [Span(None)], np.zeros(len(cases.origin), dtype=np.int8))

    @property
    def order(self) -> Array:
        return np.arange(len(self.spans))

    def rows_in(self, periods: Array) -> Array:
        """From a mask of periods to a mask of rows."""
        return np.asarray(np.append(periods, False)[self.places])

    def share_of(self, rows: Array) -> Array:
        """The share of each period's rows that are in this mask."""
        counted = self.cases.decided.scored & (self.places >= 0)
        if not rows.any():
            return np.zeros(len(self.spans))
        places = self.places[counted]
        return ratio(np.bincount(places, rows[counted]), np.bincount(places))

    @cached_property
    def tally(self) -> Tally:
        return self.cases.decided.tally(self.places, len(self.spans))

    @cached_property
    def is_own(self) -> Array:
        """A mask of the periods that hold only rows which the promise was made on."""
        is_later = np.array([not one.is_own for one in self.cases.origins])
        return self.share_of(is_later[self.cases.origin]) == 0

    # Which outcomes count

    @cached_property
    def _promised_zones(self) -> Array:
        figures = self.cases.decision.promise.figures
        return np.array([figures.get(f"{zone}_share", Estimate(0)).value for zone in ZONES])

    @cached_property
    def is_one_side(self) -> Array:
        """The period comes from a file that holds one side alone, as a loan book does."""
        files = self.cases.decided.tally(self.cases.origin, len(self.cases.origins))
        rows = files.sums(0, 0).sum(axis=2)
        due = self._promised_zones * rows.sum(axis=1, keepdims=True) >= FEW_EVENTS
        lacks = ((rows == 0) & due)[:, [Action.FLAGGED, Action.PASSED]].any(axis=1)
        return self.share_of((lacks & (files.outcomes_known > 0))[self.cases.origin]) > 0

    def _fair(self, tally: Tally) -> Array:
        """By period and zone: its outcomes are known at least half as often as the best known.

        Those that come first are no fair sample. So in a period that is mostly unknown, alone or as
        part of a longer one, a zone must be nearly whole.
        """
        coverage, best = tally.coverage, np.ones((len(self.spans), 1))
        is_ample = tally.sums(0, 0).sum(axis=2) >= FEW_EVENTS
        for part in (self.is_own, ~self.is_own):
            known = np.nan_to_num(coverage[part])
            best[part] = known[is_ample[part]].max(initial=0) or known.max(initial=0) or 1
        is_in = self.tally.share_known[:, None] >= best / 2
        if longer := self.longer:
            waits = self.share_of(longer.rows_in(np.asarray(~longer.actual.fair.all(axis=1)))) > 0
            is_in &= ~waits[:, None]
        fair = coverage >= best * np.where(is_in, 0.5, _NEARLY_ALL)
        return np.asarray(fair | (np.isnan(coverage) & fair.any(axis=1, keepdims=True)))

    @cached_property
    def actual(self) -> Actual:
        tally = self.tally.filled_out(self._promised_zones, self.is_one_side)
        return Actual(tally, self._fair(tally), self.cases.payoff)

    @cached_property
    def judged(self) -> Array:
        """The periods with enough of their outcomes in."""
        return np.asarray(self.actual.fair.any(axis=1))

    @cached_property
    def sizes(self) -> Array:
        """The effective cases of each period."""
        tally = self.actual.tally
        rows = tally.sums(0, 0).sum(axis=(1, 2))
        first, second = (tally.sums(power, 0).sum() for power in (1, 2))
        # A period that drew none of the heavy cases would look larger than it is.
        sizes = np.minimum(tally.size(), rows / rows.sum() * first**2 / second)
        return np.asarray(sizes / mix_effect(self.tally, self.cases.decision.promise.drift))

    # The figures of each period

    def at_promised_volume(self, key: str, series: Series, cases: Array) -> Series:
        """A figure of so many `cases`, scaled if it is a count or money."""
        return series.times(self.cases.decision.promise.cases / cases) if key in TOTALS else series

    def series(self, key: str) -> Series:
        """NaN where the known outcomes do not determine it."""
        if key == "roc_auc":
            return Series(*np.full((3, len(self.spans)), np.nan))
        found = self.at_promised_volume(key, self.actual.series(key), self.actual.tally.cases)
        return found.where(~self.is_one_side) if key in NEED_NO_OUTCOME else found

    @cached_property
    def from_scores(self) -> ScoreEstimate:
        return estimate_cases(self.cases, self.places, len(self.spans))

    def can_estimate(self, key: str) -> Array:
        """The periods whose figure needs nothing of a side that their file lacks."""
        payoff, by_side = self.cases.payoff, []
        for side, other in ((FLAGGED, PASSED), (PASSED, FLAGGED)):
            if key == "profit" and payoff:
                by_side.append(not any(payoff.fixed[c] or payoff.per_amount[c] for c in other))
            else:
                by_side.append(key in METRICS and METRICS[key].out_of == side)
        is_of_side = np.where(self.tally.volumes[:, Action.FLAGGED] > 0, *by_side)
        return np.asarray(~self.is_one_side | (is_of_side & (self.tally.review is None)))

    def estimated(self, key: str) -> Series:
        """From the scores alone."""
        found = self.from_scores.series(key, self.cases.payoff)
        found = self.at_promised_volume(key, found, self.actual.tally.cases)
        return found.where(self.can_estimate(key))

    @cached_property
    def mix(self) -> Array:
        return effective_mix(self.tally, self.cases.decision.promise.drift)
