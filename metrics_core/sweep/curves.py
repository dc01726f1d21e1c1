"""What a chart of a sweep needs: curves, the cutoffs to draw, a slider's stops and a histogram."""

import math
from dataclasses import dataclass
from decimal import Decimal

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from metrics_core.base import InputError, msg
from metrics_core.numeric import Array, decimal_places, multiples, ratio, round_step
from metrics_core.sweep.metrics import Cells, add
from metrics_core.sweep.sweep import Sweep, takes_sweep

STOPS = 1000


def cutoffs_in_order(sweep: Sweep, thresholds: ArrayLike | None) -> Array:
    """The cutoffs, from the one that flags fewest. By default one for each split."""
    if thresholds is None:
        return sweep.boundaries(np.arange(sweep.last_split + 1))
    return np.unique(thresholds)[:: -1 if sweep.direction == "higher" else 1]


@takes_sweep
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


@takes_sweep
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


@takes_sweep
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


@takes_sweep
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


@takes_sweep
def decision_curve(sweep: Sweep, thresholds: ArrayLike | None = None) -> pd.DataFrame:
    """Columns `threshold`, `net_benefit` and `flag_everyone`, in the order of the thresholds.

    At a risk threshold `t`, cases with `s >= t` are flagged, and the net benefit is
    `TP/n − FP/n · t/(1 − t)`. `flag_everyone` is that of flagging all, and flagging none has 0.

    Args:
        sweep: The model, whose scores must be probabilities of the positive class.
        thresholds: Each from 0 to under 1. By default 0.01, 0.02 and so on up to 0.99.

    >>> sweep = Sweep.from_predictions([1, 0, 1, 0], [0.9, 0.6, 0.4, 0.1])
    >>> decision_curve(sweep, [0.2, 0.5]).to_numpy().tolist()
    [[0.2, 0.4375, 0.375], [0.5, 0.0, 0.0]]
    """
    if not (sweep.is_probability and sweep.direction == "higher"):
        raise InputError(
            msg(
                "A decision curve needs probabilities of the positive class, from 0 to 1. "
                "Recalibrate other scores first."
            )
        )
    risks = np.arange(1, 100) / 100 if thresholds is None else np.array(thresholds, float).ravel()
    if len(outside := risks[~((risks >= 0) & (risks < 1))]):
        raise InputError(
            msg("A risk threshold must be from 0 to under 1, not {value:,.10g}.", value=outside[0])
        )
    return net_benefits(sweep, risks, risks)


def net_benefits(sweep: Sweep, cutoffs: Array, risks: Array) -> pd.DataFrame:
    """As `decision_curve`, where each risk threshold is met at a cutoff of its own."""
    own, everyone = (net_benefit(sweep.at_each(at).cells, risks) for at in (cutoffs, [-np.inf]))
    return pd.DataFrame({"threshold": risks, "net_benefit": own, "flag_everyone": everyone})


def net_benefit(cells: Cells[Array], risk: Array | float) -> Array:
    """True positives per case, less false ones at the odds of the risk threshold."""
    return ratio(cells.tp - cells.fp * risk / (1 - risk), add(cells))


def _curve(sweep: Sweep, thresholds: ArrayLike | None, x: str, y: str) -> pd.DataFrame:
    cutoffs = cutoffs_in_order(sweep, thresholds)
    points = sweep.at_each(cutoffs)
    return pd.DataFrame({"threshold": cutoffs, x: points.value(x), y: points.value(y)})


def spread_cutoffs(sweep: Sweep, most: int) -> Array:
    """Up to about `most` cutoffs, spread evenly through both classes."""
    picked = sweep.scores.sample(2 * most)
    if len(picked) > most:
        classes = [one.scores for one in sweep.classes if len(one.scores)]
        spread = (s[np.linspace(0, len(s) - 1, most // 2).astype(int)] for s in classes)
        picked = np.unique(np.concatenate(list(spread)))
    # A cutoff at the lowest score makes the same split as one below it.
    return np.concatenate(([-np.inf], picked[1:], [np.inf]))


def spread_splits(sweep: Sweep, most: int) -> Array:
    """The splits that `spread_cutoffs` make, in order."""
    return np.sort(sweep.split_of(spread_cutoffs(sweep, most)))


def slider_stops(sweep: Sweep) -> Array:
    """About a thousand round cutoffs, lowest first, with ±infinity at the ends.

    They are evenly spaced, unless most scores crowd into a twentieth of the range. Then they are
    closer together where the scores are. Bands have their edges, and no other stops.
    """
    low, high = sweep.score_range
    sample = sweep.scores.sample(5000)
    if sweep.edges:
        inner = np.array(sweep.edges)
    elif low == high:
        inner = np.array([low])
    elif _crowded(sample, low, high):
        inner = _stretched(sample.astype(np.float64), low, high, sweep.is_probability)
    else:
        if sweep.is_probability and high - low >= 0.25:
            low, high = 0.0, 1.0
        step = round_step(high / STOPS - low / STOPS)
        places = decimal_places(sample, most=4)  # finer stops than the scores would change nothing
        inner = multiples(
            step if places is None else max(step, Decimal(1).scaleb(-places)), low, high
        )
    return np.unique(np.concatenate(([-np.inf], inner, [np.inf])))


def _crowded(sample: Array, low: float, high: float) -> bool:
    twentieth = np.floor((sample.astype(np.float64) / 2 - low / 2) / (high / 40 - low / 40))
    return len(sample) >= 10 and np.unique(twentieth, return_counts=True)[1].max() > len(sample) / 2


def _stretched(sample: Array, low: float, high: float, is_probability: bool) -> Array:
    """Stops evenly spaced in log odds, or in a log of the distance from the median."""
    if is_probability:
        inside = np.clip(sample[(sample > 0) & (sample < 1)], 1e-300, 1 - 1e-12)
        odds = np.log(inside / (1 - inside))
        top = min(high, 1 - 1e-12)
        end = min(math.log(top / (1 - top)), odds.max() + 3)
        rough = 1 / (1 + np.exp(-np.linspace(np.quantile(odds, 0.002), end, STOPS)))
    else:
        first, centre, third = np.quantile(sample, [0.25, 0.5, 0.75])
        ends = np.arcsinh((np.array([low, high]) - centre) / (third - first))
        rough = centre + (third - first) * np.sinh(np.linspace(ends[0], ends[1], STOPS))
    gaps = np.maximum(np.gradient(rough), np.spacing(np.abs(rough)))
    places = np.ceil(-np.log10(gaps)).astype(int)
    return np.array([round(v, p) for v, p in zip(rough.tolist(), places.tolist(), strict=True)])


@dataclass(frozen=True)
class Histogram:
    """The share of each class in `edges[i] <= s < edges[i + 1]`."""

    edges: Array
    positives: Array
    negatives: Array


def histogram(sweep: Sweep, stops: Array, bars: int = 100) -> Histogram:
    """Each class's scores in about `bars` bars, which each span the same number of stops."""
    span = math.ceil((len(stops) - 1) / (bars * 1.05))
    edges = np.unique(np.concatenate((stops[:1], stops[1:-1:span], stops[-1:])))
    cells = sweep.at_each(edges).cells
    return Histogram(
        edges,
        ratio(np.abs(np.diff(cells.tp)), sweep.positives),
        ratio(np.abs(np.diff(cells.fp)), sweep.negatives),
    )
