"""Curves: two metrics at each cutoff of a sweep."""

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from metrics_core.numeric import Array
from metrics_core.sweep.sweep import Sweep


def cutoffs_in_order(sweep: Sweep, thresholds: ArrayLike | None) -> Array:
    """The one that flags fewest first. Without `thresholds` there is one for every split."""
    if thresholds is None:
        return sweep.boundaries(np.arange(sweep.last_split + 1))
    return np.unique(thresholds)[:: -1 if sweep.direction == "higher" else 1]


def roc_curve(sweep: Sweep, thresholds: ArrayLike | None = None) -> pd.DataFrame:
    """Columns `threshold`, `fpr` and `recall`, from the cutoff that flags fewest.

    Args:
        sweep: The model. Its direction says whether `s >= t` or `s < t` is flagged.
        thresholds: The cutoffs `t`. By default one for each split, with ±infinity at the ends.

    >>> sweep = Sweep.from_predictions([1, 0, 1, 0], [0.9, 0.6, 0.4, 0.1])
    >>> roc_curve(sweep, [0.6, 0.9]).to_numpy().tolist()
    [[0.9, 0.0, 0.5], [0.6, 0.5, 0.5]]
    """
    return _curve(sweep, thresholds, "fpr", "recall")


def pr_curve(sweep: Sweep, thresholds: ArrayLike | None = None) -> pd.DataFrame:
    """Columns `threshold`, `recall` and `precision`, from the cutoff that flags fewest.

    A precision holds back to the recall before it, and is NaN where nobody is flagged.

    Args:
        sweep: The model. Its direction says whether `s >= t` or `s < t` is flagged.
        thresholds: The cutoffs `t`. By default one for each split, with ±infinity at the ends.

    >>> sweep = Sweep.from_predictions([1, 0, 1, 0], [0.9, 0.6, 0.4, 0.1])
    >>> pr_curve(sweep, [0.6, 0.9]).to_numpy().tolist()
    [[0.9, 0.5, 1.0], [0.6, 0.5, 0.5]]
    """
    return _curve(sweep, thresholds, "recall", "precision")


def gains_curve(sweep: Sweep, thresholds: ArrayLike | None = None) -> pd.DataFrame:
    """Columns `threshold`, `flagged_share` and `recall`, from the cutoff that flags fewest.

    Args:
        sweep: The model. Its direction says whether `s >= t` or `s < t` is flagged.
        thresholds: The cutoffs `t`. By default one for each split, with ±infinity at the ends.

    >>> sweep = Sweep.from_predictions([1, 0, 1, 0], [0.9, 0.6, 0.4, 0.1])
    >>> gains_curve(sweep, [0.6, 0.9]).to_numpy().tolist()
    [[0.9, 0.25, 0.5], [0.6, 0.5, 0.5]]
    """
    return _curve(sweep, thresholds, "flagged_share", "recall")


def lift_curve(sweep: Sweep, thresholds: ArrayLike | None = None) -> pd.DataFrame:
    """Columns `threshold`, `flagged_share` and `lift`, from the cutoff that flags fewest.

    Args:
        sweep: The model. Its direction says whether `s >= t` or `s < t` is flagged.
        thresholds: The cutoffs `t`. By default one for each split, with ±infinity at the ends.

    >>> sweep = Sweep.from_predictions([1, 0, 1, 0], [0.9, 0.6, 0.4, 0.1])
    >>> lift_curve(sweep, [0.6, 0.9]).to_numpy().tolist()
    [[0.9, 0.25, 2.0], [0.6, 0.5, 1.0]]
    """
    return _curve(sweep, thresholds, "flagged_share", "lift")


def _curve(sweep: Sweep, thresholds: ArrayLike | None, x: str, y: str) -> pd.DataFrame:
    cutoffs = cutoffs_in_order(sweep, thresholds)
    points = sweep.at_each(cutoffs)
    return pd.DataFrame({"threshold": cutoffs, x: points.value(x), y: points.value(y)})


def spread_cutoffs(sweep: Sweep, most: int) -> Array:
    """At most about `most`, spread evenly through both classes; one for each split if they fit."""
    picked = sweep.scores.sample(2 * most)
    if len(picked) > most:
        classes = [one.scores for one in sweep.classes if len(one.scores)]
        spread = (s[np.linspace(0, len(s) - 1, most // 2).astype(int)] for s in classes)
        picked = np.unique(np.concatenate(list(spread)))
    # A cutoff at the lowest score makes the same split as one below it.
    return np.concatenate(([-np.inf], picked[1:], [np.inf]))


def spread_splits(sweep: Sweep, most: int) -> Array:
    return np.sort(sweep.split_of(spread_cutoffs(sweep, most)))
