"""The sweep as tables: every curve is two columns of the threshold table."""

from collections.abc import Iterable

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from metrics_core.arrays import Array
from metrics_core.measures import VOLUMES, measure
from metrics_core.metrics import CELLS, METRICS
from metrics_core.money import Payoff
from metrics_core.sweep import Sweep


def threshold_table(
    sweep: Sweep,
    thresholds: ArrayLike | None = None,
    metrics: Iterable[str] = METRICS,
    payoff: Payoff | None = None,
) -> pd.DataFrame:
    """Columns `threshold`, `tp`, `fp`, `fn`, `tn`, the metrics, and `profit` given a payoff.

    The row that flags fewest comes first. Without `thresholds` there is one for every split.
    ±infinity stands for nobody and everyone.
    """
    if thresholds is None:
        cutoffs = sweep.boundaries(np.arange(sweep.last_split + 1))
    else:
        cutoffs = np.unique(thresholds)[:: -1 if sweep.direction == "higher" else 1]
    points = sweep.at_each(cutoffs)
    keys = (*metrics, "profit") if payoff else metrics
    cells = dict(zip(CELLS, points.cells, strict=True))
    figures = {key: measure(points, key, payoff) for key in keys}
    return pd.DataFrame({"threshold": cutoffs} | cells | figures)


def roc_curve(sweep: Sweep, thresholds: ArrayLike | None = None) -> pd.DataFrame:
    """Columns `threshold`, `fpr`, `recall`."""
    return _curve(sweep, thresholds, "fpr", "recall")


def pr_curve(sweep: Sweep, thresholds: ArrayLike | None = None) -> pd.DataFrame:
    """Columns `threshold`, `recall`, `precision`. A precision holds back to the recall before."""
    return _curve(sweep, thresholds, "recall", "precision")


def gains_curve(sweep: Sweep, thresholds: ArrayLike | None = None) -> pd.DataFrame:
    """Columns `threshold`, `flagged_share`, `recall`."""
    return _curve(sweep, thresholds, "flagged_share", "recall")


def lift_curve(sweep: Sweep, thresholds: ArrayLike | None = None) -> pd.DataFrame:
    """Columns `threshold`, `flagged_share`, `lift`."""
    return _curve(sweep, thresholds, "flagged_share", "lift")


def _curve(sweep: Sweep, thresholds: ArrayLike | None, x: str, y: str) -> pd.DataFrame:
    return threshold_table(sweep, thresholds, (x, y))[["threshold", x, y]]


def spread_splits(sweep: Sweep, most: int) -> Array:
    """At most about `most` splits, spread evenly through both classes; all of them if they fit."""
    if sweep.last_split <= most:
        return np.arange(sweep.last_split + 1)
    picked = [np.array([-np.inf, np.inf])]
    for one in sweep.classes:
        if len(one.scores):
            picked.append(one.scores[np.linspace(0, len(one.scores) - 1, most // 2).astype(int)])
    return np.unique(sweep.split_of(np.concatenate(picked)))


def drawing_table(sweep: Sweep, payoff: Payoff | None = None) -> pd.DataFrame:
    """The threshold table at enough splits to draw any curve. No figure is computed from it."""
    cutoffs = sweep.boundaries(spread_splits(sweep, 600))
    return threshold_table(sweep, cutoffs, (*METRICS, *VOLUMES), payoff)
