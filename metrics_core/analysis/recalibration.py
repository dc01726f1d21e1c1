"""Map scores to probabilities that fit, and judge the mapping on cases it has not seen."""

import math
from dataclasses import dataclass
from itertools import pairwise
from typing import Literal

import numpy as np
import pandas as pd

from metrics_core.analysis.calibration import Levels, log_odds, logistic_fit
from metrics_core.base import InputError, msg
from metrics_core.numeric import SEED, Array, in_precision, run_edges, shortest_between
from metrics_core.sweep import ClassScores, SortedScores, Sweep

Method = Literal["logistic", "isotonic"]
FOLDS = 5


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
        z = self.intercept + self.slope * (log_odds(x) if self.on_log_odds else x)
        return 1 / (1 + np.exp(np.minimum(-z, 700)))


@dataclass(frozen=True)
class IsotonicMapping:
    """A staircase: `probabilities[i]` for `edges[i − 1] <= s < edges[i]`."""

    edges: tuple[float, ...]
    probabilities: tuple[float, ...]
    method: Literal["isotonic"] = "isotonic"

    def __post_init__(self) -> None:
        in_order = all(low < high for low, high in pairwise(self.edges))
        in_range = all(0 <= p <= 1 for p in self.probabilities)
        if not (in_order and in_range and len(self.probabilities) == len(self.edges) + 1):
            raise InputError(msg("A staircase needs rising edges and a probability for each step."))

    def __call__(self, scores: Array) -> Array:
        steps = np.searchsorted(in_precision(self.edges, scores.dtype), scores, side="right")
        return np.where(np.isnan(scores), np.nan, np.array(self.probabilities)[steps])


Mapping = LogisticMapping | IsotonicMapping


def fit_mapping(sweep: Sweep, method: Method) -> Mapping:
    """From the sweep's scores to the probability of its positive class."""
    levels = Levels.of(sweep)
    if method == "logistic":
        x = log_odds(levels.scores) if sweep.is_probability else levels.scores
        return LogisticMapping(*logistic_fit(x, levels), on_log_odds=sweep.is_probability)
    fitted = levels.isotonic()[:: 1 if sweep.direction == "higher" else -1].round(10)
    starts, scores = run_edges(fitted)[:-1], sweep.distinct
    edges = (shortest_between(scores[start - 1], scores[start]) for start in starts[1:])
    return IsotonicMapping(tuple(edges), tuple(np.clip(fitted[starts], 0, 1).tolist()))


def cross_validated(sweep: Sweep, method: Method) -> Sweep:
    """Every case's probability from a mapping that was fitted to the other four fifths."""
    if min(one.total(0) for one in sweep.classes) < 2 * FOLDS:
        raise InputError(
            msg("Recalibrating needs at least {n} cases of each outcome.", n=2 * FOLDS)
        )
    random = np.random.default_rng(SEED)
    dealt = [_deal(one, random) for one in sweep.classes]
    outcome, scores, weights, counts = [], [], [], []
    for fold in range(FOLDS):
        held = [folds[fold] for folds in dealt]
        rest = [
            _with_count(one, (1 if one.count is None else one.count) - out)
            for one, out in zip(sweep.classes, held, strict=True)
        ]
        mapping = fit_mapping(Sweep(SortedScores(*rest), sweep.direction, sweep.scale), method)
        for is_positive, one, out in zip((True, False), sweep.classes, held, strict=True):
            part = _with_count(one, out)
            outcome.append(np.full(len(part.scores), is_positive))
            scores.append(mapping(part.scores))
            counts.append(out[out > 0])
            weights.append(np.ones(len(part.scores)) if part.weight is None else part.weight)
    weight = np.concatenate(weights) if sweep.is_weighted else None
    held_out = Sweep.from_predictions(
        np.concatenate(outcome),
        np.concatenate(scores),
        True,
        "higher",
        weight,
        np.concatenate(counts),
    )
    return Sweep(held_out.scores, "higher", sweep.scale, sweep.restated)


def _deal(one: ClassScores, random: np.random.Generator) -> Array:
    """How many of each row's cases go to each fold."""
    if one.count is None:
        return random.permutation(len(one.scores)) % FOLDS == np.arange(FOLDS)[:, None]
    return random.multinomial(one.count.astype(np.int64), [1 / FOLDS] * FOLDS).T


def _with_count(one: ClassScores, count: Array) -> ClassScores:
    kept = count > 0
    weight = None if one.weight is None else one.weight[kept]
    return ClassScores(one.scores[kept], count[kept].astype(np.float64), weight)


def mapping_table(mapping: Mapping, scores: Array) -> pd.DataFrame:
    """A staircase's steps in full, or a curve's value at each of `scores`."""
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
