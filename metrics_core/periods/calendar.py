"""Which period each row falls in."""

from dataclasses import dataclass
from datetime import date

import numpy as np

from metrics_core.base import InputError, msg
from metrics_core.numeric import PERIODS, Array, Period, first_days, period_numbers

MOST_PERIODS = 4000
_EASY_TO_READ = 36
NO_PERIOD = -1


@dataclass(frozen=True)
class Span:
    """One period, or a whole file that has no dates."""

    start: date | None
    file: str = ""
    is_partial: bool = False
    """The data begins or ends inside it."""


@dataclass(frozen=True, eq=False)
class Days:
    """The distinct dates of some rows. A calendar is worked out for each date, not each row."""

    distinct: Array
    places: Array
    """Each row's place among them, or `NO_PERIOD`."""

    @classmethod
    def of(cls, dates: Array, rows: Array) -> "Days":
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
        return tuple(one for one in self.periods if self.count(one) <= MOST_PERIODS)

    def likely_period(self, wanted: Period | None = None) -> Period:
        """The one wanted if it is on offer, or else the shortest that can be read at a glance."""
        if wanted and wanted in self.offered:
            return wanted
        return next((one for one in self.periods if self.count(one) <= _EASY_TO_READ), "quarter")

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
