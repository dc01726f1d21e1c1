"""Days, weeks, months and quarters. Weeks start on Monday, and no date changes its time zone."""

from typing import Literal, get_args

import numpy as np

from metrics_core.numeric.arrays import Array

Period = Literal["day", "week", "month", "quarter"]
PERIODS: tuple[Period, ...] = get_args(Period)
_THURSDAY = 3  # the weekday of 1970-01-01, from which NumPy counts


def period_numbers(dates: Array, period: Period) -> Array:
    """For each `datetime64[D]`, the number of its period. Neighbouring periods differ by one."""
    if period in ("day", "week"):
        days = dates.astype(np.int64)
        return days if period == "day" else (days + _THURSDAY) // 7
    months = dates.astype("datetime64[M]").astype(np.int64)
    return months if period == "month" else months // 3


def first_days(numbers: Array, period: Period) -> Array:
    """The first day of each numbered period.

    >>> sunday = np.array(["2024-05-05"], dtype="datetime64[D]")
    >>> [str(first_days(period_numbers(sunday, one), one)[0]) for one in PERIODS]
    ['2024-05-05', '2024-04-29', '2024-05-01', '2024-04-01']
    """
    if period in ("day", "week"):
        return (numbers if period == "day" else numbers * 7 - _THURSDAY).astype("datetime64[D]")
    months = numbers if period == "month" else numbers * 3
    return months.astype("datetime64[M]").astype("datetime64[D]")
