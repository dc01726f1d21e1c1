"""A decision's figures in each period: promised, actual, and from the scores alone."""

from dataclasses import dataclass

import numpy as np

from metrics_core.base import Finding, cached_property, plural
from metrics_core.decision.cases import Cases
from metrics_core.decision.foresight import foretold
from metrics_core.decision.recheck import (
    TOTALS,
    is_of_one_side,
    one_sided,
    zone_shares,
)
from metrics_core.money import MONEY, better_sign
from metrics_core.numeric import Array, Estimate, Period, ratio
from metrics_core.periods.calendar import Span
from metrics_core.periods.figures import NEED_NO_OUTCOME, Actual, Series
from metrics_core.periods.foretold import ScoreEstimate
from metrics_core.periods.shortfall import Mark, noise_band
from metrics_core.periods.tally import Tally

UNIT = 1000
"""Counts and money are for this many cases, so that busy and quiet periods can be compared."""
_WHOLE_SIDE = 0.9


@dataclass(frozen=True, eq=False)
class Timeline:
    cases: Cases
    period: Period | None
    """None if no case has a date."""
    spans: list[Span]
    places: Array
    """Each row's place among them. A row with no date, in a file that has dates, has −1."""

    @cached_property
    def tally(self) -> Tally:
        return self.cases.decided.tally(self.places, len(self.spans))

    @cached_property
    def undated(self) -> int:
        return int((self.cases.decided.scored & (self.places < 0)).sum())

    @cached_property
    def share_known(self) -> Array:
        return ratio(self.tally.outcomes_known, self.tally.cases)

    def _has_rows_of(self, files: Array) -> Array:
        rows = files[self.cases.origin] & self.cases.decided.scored & (self.places >= 0)
        return np.bincount(self.places[rows], minlength=len(self.spans)) > 0

    @cached_property
    def is_later(self) -> Array:
        return self._has_rows_of(np.array([not one.is_own for one in self.cases.origins]))

    @cached_property
    def is_one_side(self) -> Array:
        """The period comes from a file that holds one side alone, as a loan book does."""
        cases = self.cases
        files = cases.decided.tally(cases.origin, len(cases.origins))
        books = one_sided(cases.decision.promise, files) & (files.outcomes_known > 0)
        return self._has_rows_of(books) if books.any() else np.zeros(len(self.spans), dtype=bool)

    @cached_property
    def _actual(self) -> Actual:
        """A period that is mostly unknown is not judged, unless one side of it is nearly whole."""
        tally = self.tally.filled_out(zone_shares(self.cases.decision.promise), self.is_one_side)
        coverage, least = tally.coverage, np.where(self.share_known >= 0.5, 0.5, _WHOLE_SIDE)
        fair = coverage >= least[:, None]
        fair |= np.isnan(coverage) & (self.share_known >= 0.5)[:, None]
        return Actual(tally, fair, self.cases.payoff)

    @cached_property
    def promised(self) -> dict[str, Estimate]:
        promise = self.cases.decision.promise
        return {
            key: Estimate(*(x * self._per_unit(key) for x in (one.value, *one.interval)))
            for key, one in promise.figures.items()
            if key != "roc_auc" and (self.cases.payoff or key not in MONEY)
        }

    def _per_unit(self, key: str) -> float:
        return UNIT / self.cases.decision.promise.cases if key in TOTALS else 1.0

    def _scale(self, key: str) -> Array | float:
        return UNIT / self._actual.tally.cases if key in TOTALS else 1.0

    def actual(self, key: str) -> Series:
        """NaN where the known outcomes do not settle it."""
        found = self._actual.series(key).times(self._scale(key))
        return found.where(~self.is_one_side) if key in NEED_NO_OUTCOME else found

    @cached_property
    def foretold(self) -> ScoreEstimate:
        return foretold(self.cases, self.places, len(self.spans))

    def estimated(self, key: str) -> Series:
        found = self.foretold.series(key, self.cases.payoff).times(self._scale(key))
        return found.where(~self.is_one_side | is_of_one_side(self.cases, self.tally, key))

    def noise(self, key: str) -> Series:
        """Where each period's figure would fall, 19 times in 20, if nothing had changed."""
        return noise_band(self._mark(key), self.tally.size())

    def _mark(self, key: str, bound: float | None = None, sign: int | None = None) -> Mark:
        promised, size = self.promised[key], self.cases.decision.promise.drift.size
        if bound is not None:
            promised = promised.shifted(bound * self._per_unit(key) - promised.value)
        scale = UNIT if key in TOTALS else None
        return Mark(key, promised, size, sign or better_sign(key), scale)

    @property
    def findings(self) -> list[Finding]:
        message = plural(
            "{n:,} row has no date, and is in no period.",
            "{n:,} rows have no date, and are in no period.",
            self.undated,
        )
        return [Finding("rows_left_out", message)] if self.undated else []
