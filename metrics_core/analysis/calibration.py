"""Calibration: whether probabilities match the outcomes, and mappings that recalibrate them."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import groupby, pairwise
from typing import Literal

import numpy as np
import pandas as pd

from metrics_core.analysis.tiers import Tier, TierVerdict, band_of, round_edges, tier_table
from metrics_core.base import InputError, msg
from metrics_core.numeric import SEED, Array, ratio, run_edges
from metrics_core.sweep import ClassScores, SortedScores, Sweep, takes_sweep

_ALPHA = 0.05
_TIERS_SHARE = 0.6
"""Of the false alarms that the total leaves over, the tiers' share. Their parts have the rest."""
_OFF = ("understated", "overstated")
_FIT_BINS = 4000
_BAND_BINS = 200
_BAND_DRAWS = 600
_FOLDS = 5
Method = Literal["logistic", "isotonic"]
Mark = TierVerdict | Literal["off in part"]


@dataclass(frozen=True, eq=False)
class _ScoreCounts:
    """The weight of positives and of negatives at each distinct score, least risky first."""

    scores: Array
    positives: Array
    negatives: Array

    @classmethod
    def of(cls, sweep: Sweep) -> "_ScoreCounts":
        cells = sweep.splits().cells
        scores = sweep.distinct if sweep.direction == "higher" else sweep.distinct[::-1]
        return cls(scores.astype(np.float64), np.diff(cells.tp)[::-1], np.diff(cells.fp)[::-1])

    def isotonic(self) -> Array:
        """The rising event rate that fits best (CORP), with ties pooled."""
        cases = self.positives + self.negatives
        return _isotonic(np.nan_to_num(ratio(self.positives, cases)), cases)


@dataclass(frozen=True, eq=False)
class LevelCheck:
    """Whether risk is misstated, over all or on some stretch of the scale."""

    overall: Tier
    """All cases as one tier: expected against observed events."""
    verdict: TierVerdict
    """The test of `overall`."""
    zones: tuple[tuple[TierVerdict, Tier], ...]
    """The stretches of the scale where risk is misstated by more than noise."""
    marks: tuple[Mark, ...]
    """What the same test says of each tier. A tier is off if, and only if, a zone covers any."""

    @property
    def is_off(self) -> bool:
        """Whether any test failed. For a calibrated model, that is at most about 1 time in 20."""
        return self.verdict in _OFF or bool(self.zones)

    @property
    def is_off_in_part(self) -> bool:
        """Whether some stretch is off, although the total is not."""
        return bool(self.zones) and self.verdict not in _OFF


@dataclass(frozen=True, eq=False)
class Calibration(LevelCheck):
    """How well probabilities match outcomes, with the tables of a reliability diagram.

    `brier = miscalibration - discrimination + uncertainty`. `intercept` and `slope` are from a
    logistic fit of the outcome on the log odds, and are ideally 0 and 1.
    """

    brier: float
    miscalibration: float
    discrimination: float
    uncertainty: float
    log_loss: float
    clipped: float
    """Cases whose outcome was given no chance. Each would make log loss infinite."""
    intercept: float
    slope: float
    curve: pd.DataFrame
    """The isotonic fit: columns `predicted`, `observed`."""
    band: pd.DataFrame
    """Where a calibrated model's fit would lie 95% of the time: `predicted`, `low`, `high`."""
    spread: pd.DataFrame
    """The distribution of probabilities: `predicted` (a bar's middle), `share`."""

    def __repr__(self) -> str:
        return (
            f"Calibration(verdict={self.verdict!r}, is_off={self.is_off}, brier={self.brier:.4g}, "
            f"log_loss={self.log_loss:.4g}, intercept={self.intercept:.4g}, slope={self.slope:.4g})"
        )


@takes_sweep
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
    if not sweep.is_probability:
        raise InputError(msg("Only scores from 0 to 1 can be checked as probabilities."))
    counts = _ScoreCounts.of(sweep)
    p, fitted = sweep.as_probability(counts.scores), counts.isotonic()
    edges = _band_edges(sweep)
    check = check_level(sweep, edges)
    brier, recalibrated = _brier(p, counts), _brier(fitted, counts)
    uncertainty = sweep.event_rate * (1 - sweep.event_rate)
    tiny = float(np.finfo(sweep.dtype).eps)
    inside = np.clip(p, tiny, 1 - tiny)
    log_likelihood = np.sum(counts.positives * np.log(inside))
    log_likelihood += np.sum(counts.negatives * np.log1p(-inside))
    intercept, slope = _logistic_fit(_log_odds(p), counts)
    runs = run_edges(fitted)
    corners = np.union1d(runs[:-1], runs[1:] - 1)
    cases = counts.positives + counts.negatives
    return Calibration(
        **vars(check),
        brier=brier,
        miscalibration=max(brier - recalibrated, 0.0),
        discrimination=max(uncertainty - recalibrated, 0.0),
        uncertainty=uncertainty,
        log_loss=float(-log_likelihood / sweep.total),
        clipped=float(counts.positives[p < tiny].sum() + counts.negatives[p > 1 - tiny].sum()),
        intercept=intercept,
        slope=slope,
        curve=pd.DataFrame({"predicted": p[corners], "observed": fitted[corners]}),
        band=_consistency_band(p, cases * _size_per_case(sweep, edges)),
        spread=_histogram(p, cases),
    )


def brier_score(sweep: Sweep) -> float:
    """The mean squared error of the probabilities; NaN for scores that are not probabilities."""
    if not sweep.is_probability:
        return math.nan
    counts = _ScoreCounts.of(sweep)
    return _brier(sweep.as_probability(counts.scores), counts)


def check_level(sweep: Sweep, edges: Sequence[float]) -> LevelCheck:
    """Test predicted against observed events: in total, in each tier, and in each tier's parts.

    All share one false-alarm rate, of which the total has half. The parts catch errors that cancel
    within a wide tier.
    """
    (overall,), tiers = tier_table(sweep, []), tier_table(sweep, edges)
    finer = sorted({*edges, *_band_edges(sweep)})
    parts = tier_table(sweep, finer) if len(finer) > len(edges) else ()
    for_tiers = _ALPHA / 2 * (_TIERS_SHARE if parts else 1)
    marks: list[Mark] = []
    lights: list[tuple[TierVerdict, Tier]] = []
    for tier in tiers:
        light = tier.light(for_tiers / len(tiers))
        inside = (part for part in parts if tier.low <= part.low < tier.high)
        own = [(part.light((_ALPHA / 2 - for_tiers) / len(parts)), part) for part in inside]
        is_partly = light not in _OFF and any(found in _OFF for found, _ in own)
        marks.append("off in part" if is_partly else light)
        lights += own if is_partly else [(light, tier)]
    return LevelCheck(overall, overall.light(_ALPHA / 2), _zones(sweep, lights), tuple(marks))


def _band_edges(sweep: Sweep) -> tuple[float, ...]:
    """For up to ten bands, of about a hundred cases or more."""
    (overall,) = tier_table(sweep, [])
    return round_edges(sweep, int(np.clip(overall.size // 100, 2, 10)))


def _zones(
    sweep: Sweep, lights: Sequence[tuple[TierVerdict, Tier]]
) -> tuple[tuple[TierVerdict, Tier], ...]:
    """The stretches that are off, with neighbours that agree joined."""
    zones = []
    for light, same in groupby(lights, lambda one: one[0]):
        if light in _OFF:
            run = [tier for _, tier in same]
            zones.append((light, tier_table(sweep, [run[0].low, run[-1].high])[1]))
    return tuple(zones)


def _brier(p: Array, counts: _ScoreCounts) -> float:
    total = counts.positives.sum() + counts.negatives.sum()
    return float(
        (np.sum(counts.positives * (1 - p) ** 2) + np.sum(counts.negatives * p**2)) / total
    )


def _size_per_case(sweep: Sweep, edges: Sequence[float]) -> Array:
    """The effective size of one case at each distinct score, which weights and clusters change."""
    tiers = tier_table(sweep, edges)
    each = ratio([one.size for one in tiers], [one.cases for one in tiers])
    return each[band_of(sweep.distinct, edges)][:: 1 if sweep.direction == "higher" else -1]


def _consistency_band(p: Array, cases: Array) -> pd.DataFrame:
    """Draw outcomes from the probabilities themselves, and see how far the fit strays."""
    by_share = np.searchsorted(np.cumsum(cases), np.linspace(0, cases.sum(), _BAND_BINS, False))
    by_value = np.searchsorted(p, np.linspace(p[0], p[-1], _BAND_BINS // 2))
    starts = np.union1d(by_share, by_value)
    # Repeated rows are worth a fraction of a case each, so bins join until they hold a whole one.
    before = np.cumulative_sum(cases, include_initial=True).round()
    starts = starts[np.unique(before[starts], return_index=True)[1]]
    size = np.add.reduceat(cases, starts)
    mean = np.clip(np.nan_to_num(ratio(np.add.reduceat(cases * p, starts), size)), 0, 1)
    trials = np.maximum(np.diff(before[starts], append=before[-1]), 1).astype(np.int64)
    rates = np.random.default_rng(SEED).binomial(trials, mean, (_BAND_DRAWS, len(mean))) / trials
    # One fit serves every draw: lifting each above the one before keeps them from pooling.
    lift = 2 * np.arange(_BAND_DRAWS)[:, None]
    fits = (
        _isotonic((rates + lift).ravel(), np.tile(trials, _BAND_DRAWS)).reshape(rates.shape) - lift
    )
    low, high = np.clip(np.quantile(fits, [_ALPHA / 2, 1 - _ALPHA / 2], 0, method="weibull"), 0, 1)
    return pd.DataFrame({"predicted": mean, "low": low, "high": high})


def _histogram(p: Array, cases: Array, bars: int = 50) -> pd.DataFrame:
    top = max(p[-1], 1e-12)
    weight = np.bincount(np.minimum((p / top * bars).astype(int), bars - 1), cases, bars)
    return pd.DataFrame(
        {"predicted": (np.arange(bars) + 0.5) * top / bars, "share": weight / cases.sum()}
    )


@dataclass(frozen=True)
class LogisticMapping:
    """p = 1 / (1 + exp(−(intercept + slope · x))), where x is the score or its log odds."""

    intercept: float
    slope: float
    on_log_odds: bool
    method: Literal["logistic"] = "logistic"

    def __post_init__(self) -> None:
        if not (math.isfinite(self.intercept) and math.isfinite(self.slope)):
            raise InputError(
                msg(
                    "A logistic curve cannot be fitted, since the scores of the two outcomes "
                    "do not overlap. Use isotonic recalibration, or more data."
                )
            )

    def __call__(self, scores: Array) -> Array:
        x = scores.astype(np.float64)
        z = self.intercept + self.slope * (_log_odds(x) if self.on_log_odds else x)
        return 1 / (1 + np.exp(np.minimum(-z, 700)))


@dataclass(frozen=True)
class IsotonicMapping:
    """Isotonic steps: `probabilities[i]` for `edges[i − 1] <= s < edges[i]`."""

    edges: tuple[float, ...]
    probabilities: tuple[float, ...]
    method: Literal["isotonic"] = "isotonic"

    def __post_init__(self) -> None:
        in_order = all(low < high for low, high in pairwise(self.edges))
        in_range = all(0 <= p <= 1 for p in self.probabilities)
        if not (in_order and in_range and len(self.probabilities) == len(self.edges) + 1):
            raise InputError(msg("A staircase needs rising edges and a probability for each step."))

    def __call__(self, scores: Array) -> Array:
        steps = band_of(scores, self.edges)
        return np.where(np.isnan(scores), np.nan, np.array(self.probabilities)[steps])


Mapping = LogisticMapping | IsotonicMapping


def fit_mapping(sweep: Sweep, method: Method) -> Mapping:
    """Fit a mapping from the sweep's scores to the probability of its positive class."""
    counts = _ScoreCounts.of(sweep)
    if method == "logistic":
        if sweep.edges:
            raise InputError(
                msg("A curve cannot be fitted to bands, since the scores within them are unknown.")
            )
        x = _log_odds(counts.scores) if sweep.is_probability else counts.scores
        return LogisticMapping(*_logistic_fit(x, counts), on_log_odds=sweep.is_probability)
    fitted = counts.isotonic()[:: 1 if sweep.direction == "higher" else -1].round(10)
    starts, scores = run_edges(fitted)[:-1], sweep.distinct
    edges = (sweep.cutoff_between(scores[start - 1], scores[start]) for start in starts[1:])
    return IsotonicMapping(tuple(edges), tuple(np.clip(fitted[starts], 0, 1).tolist()))


def mapping_table(mapping: Mapping, scores: Array) -> pd.DataFrame:
    """A table of every isotonic step, or of the logistic curve at each of `scores`."""
    if isinstance(mapping, IsotonicMapping):
        edges = mapping.edges
        steps = {"score_from": [None, *edges], "score_under": [*edges, None]}
        return pd.DataFrame({**steps, "probability": mapping.probabilities})
    finite = scores[np.isfinite(scores)]
    return pd.DataFrame({"score": finite, "probability": mapping(finite)}).assign(
        intercept=mapping.intercept,
        slope=mapping.slope,
        slope_applies_to="log odds of score" if mapping.on_log_odds else "score",
    )


def cross_validated(sweep: Sweep, method: Method) -> Sweep:
    """A sweep of recalibrated probabilities, each from a mapping fitted to the other four folds."""
    if min(map(_independent_cases, sweep.classes)) < 2 * _FOLDS:
        raise InputError(
            msg("Recalibrating needs at least {n} cases of each outcome.", n=2 * _FOLDS)
        )
    by_class, parts = list(zip(sweep.classes, _fold_counts(sweep), strict=True)), []
    for fold in range(_FOLDS):
        rest = (
            _with_count(one, (1 if one.count is None else one.count) - counts[fold])
            for one, counts in by_class
        )
        mapping = fit_mapping(replace(sweep, scores=SortedScores(*rest)), method)
        for outcome, (one, counts) in zip((1, 0), by_class, strict=True):
            held = _with_count(one, counts[fold])
            scores = mapping(held.scores)
            parts.append(held.columns | {"scores": scores, "y": np.full(len(scores), outcome)})
    rows = {name: np.concatenate([part[name] for part in parts]) for name in parts[0]}
    held_out = Sweep.from_predictions(
        rows["y"],
        rows["scores"],
        sample_weight=rows.get("weight"),
        sample_count=rows["count"],
        cluster=rows.get("cluster"),
    )
    return replace(held_out, scale=sweep.scale, restated=sweep.restated)


def _independent_cases(one: ClassScores) -> float:
    return one.total(0) if one.cluster is None else len(np.unique(one.cluster))


def _fold_counts(sweep: Sweep) -> list[Array]:
    """For each class, how many of each row's cases go to each fold. A cluster stays whole."""
    random, folds = np.random.default_rng(SEED), np.arange(_FOLDS)[:, None]
    if codes := [one.cluster for one in sweep.classes if one.cluster is not None]:
        clusters, places = np.unique(np.concatenate(codes), return_inverse=True)
        by_class = np.split(random.permutation(len(clusters))[places] % _FOLDS, [len(codes[0])])
        return [
            (fold == folds) * (1 if one.count is None else one.count)
            for fold, one in zip(by_class, sweep.classes, strict=True)
        ]
    return [
        random.permutation(len(one.scores)) % _FOLDS == folds
        if one.count is None
        else random.multinomial(one.count.astype(np.int64), [1 / _FOLDS] * _FOLDS).T
        for one in sweep.classes
    ]


def _with_count(one: ClassScores, count: Array) -> ClassScores:
    rows = ClassScores(one.scores, count.astype(np.float64), one.weight, cluster=one.cluster)
    return rows.take(count > 0)


def _isotonic(rates: Array, weights: Array) -> Array:
    from scipy.optimize import isotonic_regression  # slow to import

    return isotonic_regression(rates, weights=np.maximum(weights, 1e-300)).x


def _log_odds(probabilities: Array) -> Array:
    """Log odds, clipped so that a probability rounded to 0 or 1 cannot decide a whole fit."""
    inside = np.clip(probabilities, 1e-6, 1 - 1e-6)
    return np.log(inside / (1 - inside))


def _logistic_fit(x: Array, counts: _ScoreCounts) -> tuple[float, float]:
    """The intercept and slope of the outcome on `x`, or NaN if `x` separates the classes."""
    from sklearn.linear_model import LogisticRegression

    sides = [x[counts.positives > 0], x[counts.negatives > 0]]
    if not all(map(len, sides)) or min(map(np.max, sides)) <= max(map(np.min, sides)):
        return math.nan, math.nan
    centre, spread = float(np.mean(x)), float(np.std(x))
    standard = (x - centre) / spread
    # Thousands of narrow bins give the fit to five decimals, whatever the number of rows.
    bins = np.arange(len(x))
    if len(x) > _FIT_BINS:
        stretched = np.arcsinh(standard)
        bins = ((stretched - stretched.min()) * (_FIT_BINS / np.ptp(stretched))).astype(int)
    weight = np.array([np.bincount(bins, w) for w in (counts.negatives, counts.positives)])
    total = np.array(
        [np.bincount(bins, w * standard) for w in (counts.negatives, counts.positives)]
    )
    filled = weight > 0
    model = LogisticRegression(C=np.inf, solver="newton-cholesky", tol=1e-9)
    model.fit((total[filled] / weight[filled])[:, None], np.nonzero(filled)[0], weight[filled])
    slope = float(model.coef_[0, 0]) / spread
    return float(model.intercept_[0]) - slope * centre, slope
