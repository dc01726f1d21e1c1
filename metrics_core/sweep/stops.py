"""Where a slider stops: round cutoffs that follow the scores."""

import math
from dataclasses import dataclass
from decimal import Decimal

import numpy as np

from metrics_core.numeric import Array, decimal_places, multiples, ratio, round_step
from metrics_core.sweep.sweep import Sweep

STOPS = 1000


def slider_stops(sweep: Sweep) -> Array:
    """About a thousand round cutoffs, lowest first, with ±infinity at the ends.

    They are evenly spaced, unless most scores crowd into a twentieth of the range. Then they are
    closer together where the scores are.
    """
    low, high = sweep.score_range
    sample = sweep.scores.sample(5000)
    if low == high:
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
    """Bars that each span the same number of stops."""
    span = math.ceil((len(stops) - 1) / (bars * 1.05))
    edges = np.unique(np.concatenate((stops[:1], stops[1:-1:span], stops[-1:])))
    cells = sweep.at_each(edges).cells
    return Histogram(
        edges,
        ratio(np.abs(np.diff(cells.tp)), sweep.positives),
        ratio(np.abs(np.diff(cells.fp)), sweep.negatives),
    )
