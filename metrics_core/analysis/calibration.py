"""Whether probabilities mean what they say."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import groupby

import numpy as np
import pandas as pd

from metrics_core.analysis.edges import round_edges
from metrics_core.analysis.tiers import Light, Tier, tier_table
from metrics_core.base import InputError, msg
from metrics_core.numeric import SEED, Array, in_precision, ratio, run_edges
from metrics_core.sweep import Sweep

_ALPHA = 0.05
_FIT_BINS = 4000
_BAND_BINS = 200
_BAND_DRAWS = 600


@dataclass(frozen=True, eq=False)
class Levels:
    """The weight of positives and of negatives at each distinct score, least risky first."""

    scores: Array
    positives: Array
    negatives: Array

    @classmethod
    def of(cls, sweep: Sweep) -> "Levels":
        cells = sweep.splits().cells
        scores = sweep.distinct if sweep.direction == "higher" else sweep.distinct[::-1]
        return cls(scores.astype(np.float64), np.diff(cells.tp)[::-1], np.diff(cells.fp)[::-1])

    def isotonic(self) -> Array:
        """The rising event rate that fits best (CORP), with ties pooled."""
        cases = self.positives + self.negatives
        return _isotonic(np.nan_to_num(ratio(self.positives, cases)), cases)


def _isotonic(rates: Array, weights: Array) -> Array:
    from sklearn.isotonic import isotonic_regression

    return isotonic_regression(rates, sample_weight=np.maximum(weights, 1e-300))


def log_odds(probabilities: Array, margin: float = 1e-6) -> Array:
    """Clipped, since a model that rounds to 0 or 1 would otherwise decide a whole fit."""
    inside = np.clip(probabilities, margin, 1 - margin)
    return np.log(inside / (1 - inside))


def logistic_fit(x: Array, levels: Levels) -> tuple[float, float]:
    """The intercept and slope of the outcome on `x`, or NaN if `x` separates the classes."""
    from sklearn.linear_model import LogisticRegression

    sides = [x[levels.positives > 0], x[levels.negatives > 0]]
    if not all(map(len, sides)) or min(map(np.max, sides)) <= max(map(np.min, sides)):
        return math.nan, math.nan
    centre, spread = float(np.mean(x)), float(np.std(x))
    standard = (x - centre) / spread
    # Thousands of narrow bins give the fit to five decimals, whatever the number of rows.
    bins = np.arange(len(x))
    if len(x) > _FIT_BINS:
        stretched = np.arcsinh(standard)
        bins = ((stretched - stretched.min()) * (_FIT_BINS / np.ptp(stretched))).astype(int)
    weight = np.array([np.bincount(bins, w) for w in (levels.negatives, levels.positives)])
    total = np.array(
        [np.bincount(bins, w * standard) for w in (levels.negatives, levels.positives)]
    )
    filled = weight > 0
    model = LogisticRegression(C=np.inf, solver="newton-cholesky", tol=1e-9)
    model.fit((total[filled] / weight[filled])[:, None], np.nonzero(filled)[0], weight[filled])
    slope = float(model.coef_[0, 0]) / spread
    return float(model.intercept_[0]) - slope * centre, slope


def _probabilities(sweep: Sweep, levels: Levels) -> Array:
    if not sweep.is_probability:
        raise InputError(msg("Only scores from 0 to 1 can be checked as probabilities."))
    return levels.scores if sweep.direction == "higher" else 1 - levels.scores


def _brier(p: Array, levels: Levels) -> float:
    total = levels.positives.sum() + levels.negatives.sum()
    return float(
        (np.sum(levels.positives * (1 - p) ** 2) + np.sum(levels.negatives * p**2)) / total
    )


def brier_score(sweep: Sweep) -> float:
    """NaN for scores that are not probabilities."""
    if not sweep.is_probability:
        return math.nan
    levels = Levels.of(sweep)
    return _brier(_probabilities(sweep, levels), levels)


@dataclass(frozen=True, eq=False)
class LevelCheck:
    """Whether risk is misstated, over all or on some stretch of the scale."""

    overall: Tier
    """All cases as one tier: expected against observed events."""
    verdict: Light
    """On the overall level."""
    zones: tuple[tuple[Light, Tier], ...]
    """The stretches of the scale where risk is misstated by more than noise."""

    @property
    def is_off(self) -> bool:
        """The overall alarm. A calibrated model raises it at most about one time in twenty."""
        return self.verdict in ("understated", "overstated") or bool(self.zones)


def check_level(sweep: Sweep) -> tuple[LevelCheck, tuple[Tier, ...]]:
    """The check, and the tiers that it tested."""
    (overall,) = tier_table(sweep, [])
    tiers = tier_table(sweep, round_edges(sweep, int(np.clip(overall.size // 100, 2, 10))))
    return LevelCheck(overall, overall.light(_ALPHA / 2), _zones(sweep, tiers)), tiers


@dataclass(frozen=True, eq=False)
class Calibration(LevelCheck):
    brier: float
    miscalibration: float
    discrimination: float
    uncertainty: float
    log_loss: float
    clipped: float
    """Cases scored as impossible that happened. Each would make log loss infinite."""
    intercept: float
    slope: float
    curve: pd.DataFrame
    """The isotonic fit: columns `predicted`, `observed`."""
    band: pd.DataFrame
    """Where a calibrated model's fit would lie 95% of the time: `predicted`, `low`, `high`."""
    spread: pd.DataFrame
    """The distribution of probabilities: `predicted` (a bar's middle), `share`."""


def calibrate(sweep: Sweep) -> Calibration:
    """Set probabilities against outcomes, or raise `InputError` unless `0 <= s <= 1` throughout.

    Args:
        sweep: The model. Under direction "lower" the probability of a positive is 1 − s.

    Returns:
        The alarm `is_off` and the `zones` behind it, the Brier score and its parts, log loss, the
        slope and intercept, and the tables of a reliability diagram.

    >>> fit = calibrate(Sweep.from_predictions([1, 0], [0.1, 0.1], sample_count=[30, 70]))
    >>> fit.verdict, round(fit.brier, 2)
    ('understated', 0.25)
    """
    levels = Levels.of(sweep)
    p, fitted = _probabilities(sweep, levels), levels.isotonic()
    check, tiers = check_level(sweep)
    brier, recalibrated = _brier(p, levels), _brier(fitted, levels)
    uncertainty = sweep.event_rate * (1 - sweep.event_rate)
    tiny = float(np.finfo(sweep.dtype).eps)
    inside = np.clip(p, tiny, 1 - tiny)
    surprise = np.sum(levels.positives * np.log(inside)) + np.sum(
        levels.negatives * np.log1p(-inside)
    )
    intercept, slope = logistic_fit(log_odds(p), levels)
    runs = run_edges(fitted)
    corners = np.union1d(runs[:-1], runs[1:] - 1)
    cases = levels.positives + levels.negatives
    return Calibration(
        check.overall,
        check.verdict,
        check.zones,
        brier,
        max(brier - recalibrated, 0.0),
        max(uncertainty - recalibrated, 0.0),
        uncertainty,
        float(-surprise / sweep.total),
        float(levels.positives[p < tiny].sum() + levels.negatives[p > 1 - tiny].sum()),
        intercept,
        slope,
        pd.DataFrame({"predicted": p[corners], "observed": fitted[corners]}),
        _band(p, cases * _size_per_case(sweep, tiers)),
        _spread(p, cases),
    )


def _size_per_case(sweep: Sweep, tiers: Sequence[Tier]) -> Array:
    """At each of the levels, since sampling by score leaves some stretches better known."""
    tier = np.searchsorted(
        in_precision([one.high for one in tiers], sweep.dtype), sweep.distinct, "right"
    )
    each = ratio([one.size for one in tiers], [one.cases for one in tiers])
    return each[tier][:: 1 if sweep.direction == "higher" else -1]


def _zones(sweep: Sweep, tiers: Sequence[Tier]) -> tuple[tuple[Light, Tier], ...]:
    """Test the tiers, which share half of the false-alarm rate, and join those that agree."""
    zones = []
    for light, same in groupby(tiers, lambda tier: tier.light(_ALPHA / 2 / len(tiers))):
        if light in ("understated", "overstated"):
            run = list(same)
            zones.append((light, tier_table(sweep, [run[0].low, run[-1].high])[1]))
    return tuple(zones)


def _band(p: Array, cases: Array) -> pd.DataFrame:
    """Draw outcomes from the probabilities themselves, and see how far the fit strays."""
    by_share = np.searchsorted(np.cumsum(cases), np.linspace(0, cases.sum(), _BAND_BINS, False))
    by_value = np.searchsorted(p, np.linspace(p[0], p[-1], _BAND_BINS // 2))
    starts = np.union1d(by_share, by_value)
    size = np.add.reduceat(cases, starts)
    mean = np.clip(np.nan_to_num(ratio(np.add.reduceat(cases * p, starts), size)), 0, 1)
    trials = np.maximum(size.round(), 1).astype(np.int64)
    rates = np.random.default_rng(SEED).binomial(trials, mean, (_BAND_DRAWS, len(mean))) / trials
    # One fit serves every draw: lifting each above the one before keeps them from pooling.
    lift = 2 * np.arange(_BAND_DRAWS)[:, None]
    fits = (
        _isotonic((rates + lift).ravel(), np.tile(trials, _BAND_DRAWS)).reshape(rates.shape) - lift
    )
    low, high = np.clip(np.quantile(fits, [_ALPHA / 2, 1 - _ALPHA / 2], 0, method="weibull"), 0, 1)
    return pd.DataFrame({"predicted": mean, "low": low, "high": high})


def _spread(p: Array, cases: Array, bars: int = 50) -> pd.DataFrame:
    top = max(p[-1], 1e-12)
    weight = np.bincount(np.minimum((p / top * bars).astype(int), bars - 1), cases, bars)
    return pd.DataFrame(
        {"predicted": (np.arange(bars) + 0.5) * top / bars, "share": weight / cases.sum()}
    )
