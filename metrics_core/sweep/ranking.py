"""How well scores rank the two classes, whatever the cutoff."""

import math
from dataclasses import dataclass

import numpy as np

from metrics_core.base import cached_property
from metrics_core.numeric import Array, Direction, Estimate, ranks_among, run_edges, wilson
from metrics_core.sweep.sorted_scores import SortedScores

_FEWEST_MISPLACED = 6


@dataclass(frozen=True)
class Ranking:
    """Everything is NaN when only one class occurs."""

    roc_auc: float = math.nan
    roc_auc_variance: float = math.nan
    average_precision: float = math.nan
    ks: float = math.nan
    cases: tuple[float, float] = (math.inf, math.inf)
    """In each class, counted in units of its heaviest case."""

    @property
    def gini(self) -> float:
        return 2 * self.roc_auc - 1

    @property
    def against_chance(self) -> Estimate:
        """DeLong's test of the AUC less 0.5."""
        return Estimate.normal(self.roc_auc - 0.5, math.sqrt(self.roc_auc_variance))

    @property
    def auc(self) -> Estimate:
        """ROC AUC with DeLong's interval, unless that rests on a handful of misplaced cases.

        Their variance is then least where the AUC is luckiest, so the interval is Wilson's on the
        effective size, with room for one more such case.
        """
        auc, variance, rarer = self.roc_auc, self.roc_auc_variance, min(self.cases)
        if math.isnan(variance) or rarer * min(auc, 1 - auc) >= _FEWEST_MISPLACED:
            return Estimate.normal(auc, math.sqrt(variance)).clipped(0, 1)
        # A perfect ranking has no variance to go by, so it takes that of one wrong pair.
        spread = auc * (1 - auc)
        noise = variance / spread if spread > 1e-12 else 2 / math.prod(self.cases)
        return Estimate(auc, *map(float, wilson(auc, 1 / (noise + rarer**-2))))


class RocSteps:
    """The ROC curve where it rises: TPR and FPR just before and after each positive score.

    In between only FPR moves, so these steps settle every ranking figure, and the work is in
    proportion to the positives alone.
    """

    def __init__(self, scores: SortedScores, direction: Direction) -> None:
        self._positives, self._negatives = positives, negatives = scores.positives, scores.negatives
        self._direction = direction
        self._starts = run_edges(positives.scores)
        self._ranks = ranks_among(positives.scores[self._starts[:-1]], negatives.scores)
        self._tpr, self._fpr_before, self._fpr_after = self._shares(1)
        self._rise = np.diff(self._tpr)

    def _shares(self, weight: int) -> tuple[Array, Array, Array]:
        """The flagged share of Σ weightⁱ in positives, then in negatives around each step."""
        positives, negatives = self._positives, self._negatives
        tpr = positives.below(self._starts, weight) / positives.total(weight)
        before, after = (
            negatives.below(at, weight) / negatives.total(weight) for at in self._ranks
        )
        if self._direction == "higher":
            return 1 - tpr[::-1], 1 - after[::-1], 1 - before[::-1]
        return tpr, before, after

    @cached_property
    def _beaten(self) -> Array:
        """The share of negatives that a positive at each step outranks, ties counting half."""
        return 1 - (self._fpr_before + self._fpr_after) / 2

    @cached_property
    def auc(self) -> float:
        return min(float(np.sum(self._rise * self._beaten)), 1.0)

    def average_precision(self, negatives_per_positive: float) -> float:
        tpr = self._tpr[1:]
        flagged = np.maximum(tpr + negatives_per_positive * self._fpr_after, np.finfo(float).tiny)
        return min(float(np.sum(self._rise * tpr / flagged)), 1.0)

    def score(self, step: int) -> np.floating:
        starts = self._starts[-2::-1] if self._direction == "higher" else self._starts
        score: np.floating = self._positives.scores[starts[step]]
        return score

    def youden(self) -> Array:
        """Youden's J just after each step."""
        return self._tpr[1:] - self._fpr_after

    def ks(self) -> float:
        behind = self._fpr_before - self._tpr[:-1]
        return float(max(self.youden().max(), behind.max(), 0.0))

    def variance(self) -> float:
        """DeLong's variance of the AUC: how much it differs from case to case in each class.

        With weights it is the linearised Σw²(placement − AUC)² / (Σw)² of each class.
        """
        positives, negatives = self._positives, self._negatives
        if min(positives.size, negatives.size) <= 1 + 1e-9:
            return math.nan
        auc, tpr = self.auc, self._tpr
        squares, before, after = self._shares(2)
        over_positives = np.sum(np.diff(squares) * (self._beaten - auc) ** 2)
        between = np.append(before, 1) - np.append(0, after)
        over_negatives = np.sum((after - before) * ((tpr[:-1] + tpr[1:]) / 2 - auc) ** 2)
        over_negatives += np.sum(between * (tpr - auc) ** 2)
        variance = over_positives / (positives.size - 1) + over_negatives / (negatives.size - 1)
        return max(float(variance), 0.0)
