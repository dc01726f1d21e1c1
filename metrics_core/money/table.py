"""Counts, metrics and money at each cutoff of a sweep."""

from collections.abc import Iterable

import pandas as pd
from numpy.typing import ArrayLike

from metrics_core.money.measures import VOLUMES, measure
from metrics_core.money.payoff import Payoff
from metrics_core.sweep import CELLS, METRICS, Sweep, cutoffs_in_order, spread_cutoffs

DRAWN = 600
"""Enough cutoffs to draw any curve."""


def threshold_table(
    sweep: Sweep,
    thresholds: ArrayLike | None = None,
    metrics: Iterable[str] = METRICS,
    payoff: Payoff | None = None,
) -> pd.DataFrame:
    """Columns `threshold`, `tp`, `fp`, `fn`, `tn`, the metrics, and `profit` given a payoff.

    The row that flags fewest comes first.

    Args:
        sweep: The model. Its direction says whether `s >= t` or `s < t` is flagged.
        thresholds: The cutoffs `t`. By default one for each split, where ±infinity stands for
            nobody and everyone.
        metrics: Keys of `METRICS`, or "flagged" and "passed".
        payoff: What each cell pays.

    >>> sweep = Sweep.from_predictions([1, 0, 1, 0], [0.9, 0.6, 0.4, 0.1])
    >>> threshold_table(sweep, [0.4], ["recall"])
       threshold   tp   fp   fn   tn  recall
    0        0.4  2.0  1.0  0.0  1.0     1.0
    """
    cutoffs = cutoffs_in_order(sweep, thresholds)
    points = sweep.at_each(cutoffs)
    keys = (*metrics, "profit") if payoff else metrics
    cells = dict(zip(CELLS, points.cells, strict=True))
    figures = {key: measure(points, key, payoff) for key in keys}
    return pd.DataFrame({"threshold": cutoffs} | cells | figures)


def drawing_table(sweep: Sweep, payoff: Payoff | None = None) -> pd.DataFrame:
    """The threshold table to draw curves from. No figure is computed from it."""
    return threshold_table(sweep, spread_cutoffs(sweep, DRAWN), (*METRICS, *VOLUMES), payoff)
