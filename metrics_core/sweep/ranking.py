"""Each class's scores in order, and how well they rank the classes: AUC, KS, average precision.

Sorting the two classes apart is what makes the sweep quick.
"""

import math
from dataclasses import dataclass, field, fields, replace
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from metrics_core.base import cached_property
from metrics_core.numeric import (
    Array,
    Direction,
    Estimate,
    in_precision,
    ranks_among,
    run_edges,
    wilson,
)

_FEWEST_MISPLACED = 6
_UNSEEN = 0.8
"""How much of an unseen heavy case to allow for. In simulation, a whole one leaves the AUC's
interval too wide, and half of one too narrow."""


@dataclass(frozen=True, eq=False)
class ClassScores:
    """The rows of one class, lowest score first. A column left out is 1 on every row."""

    scores: Array
    count: Array | None = None
    weight: Array | None = None
    amount: Array | None = None
    cluster: Array | None = None
    _running: dict[tuple[int, int], Array | None] = field(default_factory=dict, repr=False)

    def __repr__(self) -> str:
        return f"<{len(self.scores):,} rows>"

    def __getstate__(self) -> dict[str, Any]:
        """A copy leaves out the running sums, which can be many times the size of the rows."""
        return vars(self.with_columns({}))

    @classmethod
    def select(cls, rows: Array, scores: Array, *columns: Array | None) -> "ClassScores":
        """Sort the rows in a mask. `columns` are the count, weight, amount and cluster."""
        own = scores[rows]
        if all(column is None for column in columns):
            own.sort()
            return cls(own)
        order = np.argsort(own)
        places = np.flatnonzero(rows)[order]
        count, weight, amount, cluster = (None if c is None else c[places] for c in columns)
        return cls(own[order], count, weight, amount, cluster)

    def take(self, rows: Array | slice) -> "ClassScores":
        """Some of the rows, as a mask or as rising positions."""
        return self.with_columns({name: values[rows] for name, values in self.columns.items()})

    def rows_under(self, cutoffs: ArrayLike) -> Array:
        """How many rows have `score < cutoff`, for each cutoff."""
        return np.searchsorted(self.scores, in_precision(cutoffs, self.scores.dtype))

    def terms(self, weight: int = 1, amount: int = 0) -> Array | None:
        """count · weightⁱ · amountʲ for each row, or None when that is 1 throughout."""
        product = self.count
        for column, power in ((self.weight, weight), (self.amount, amount)):
            if column is not None and power:
                product = column**power if product is None else product * column**power
        return product

    def below(self, positions: Array | int, weight: int = 1, amount: int = 0) -> Array:
        """The sum of `terms` over the rows before each position."""
        key = (weight * (self.weight is not None), amount * (self.amount is not None))
        if key not in self._running:
            terms = self.terms(*key)
            self._running[key] = (
                None if terms is None else np.cumulative_sum(terms, include_initial=True)
            )
        running = self._running[key]
        return np.asarray(positions, dtype=np.float64) if running is None else running[positions]

    def between(self, positions: Array, weight: int = 1, amount: int = 0) -> Array:
        """The sum of `terms` from each rising position to the next.

        One heavy row would swamp a difference of running sums, so weighted rows are added afresh.
        """
        if self.weight is None or (terms := self.terms(weight, amount)) is None:
            return np.diff(self.below(positions, weight, amount))
        sums = np.add.reduceat(np.append(terms, 0), positions)[:-1]
        return np.where(np.diff(positions) > 0, sums, 0)

    def above(self, positions: Array, weight: int = 1, amount: int = 0) -> Array:
        """The sum of `terms` from each position on, which no heavy row before it can swamp."""
        if self.weight is None or not weight:
            return self.total(weight, amount) - self.below(positions, weight, amount)
        return self._reversed.below(len(self.scores) - positions, weight, amount)

    @cached_property
    def _reversed(self) -> "ClassScores":
        return self.with_columns({name: values[::-1] for name, values in self.columns.items()})

    @property
    def columns(self) -> dict[str, Array]:
        """The columns that are present, by name."""
        values = {one.name: getattr(self, one.name) for one in fields(self)}
        return {name: value for name, value in values.items() if isinstance(value, np.ndarray)}

    def with_columns(self, columns: dict[str, Any]) -> "ClassScores":
        """A copy with these columns replaced."""
        return replace(self, **columns, _running={})

    def total(self, weight: int = 1, amount: int = 0) -> float:
        """The sum of `terms` over all the rows."""
        return float(self.below(len(self.scores), weight, amount))

    @property
    def size(self) -> float:
        """Kish's effective number of cases."""
        return self.total() ** 2 / self.total(2) if len(self.scores) else 0.0

    @cached_property
    def independent_size(self) -> float:
        """As `size`, but with each cluster as one case."""
        if self.cluster is None or not len(self.scores):
            return self.size
        return self.total() ** 2 / float(np.sum(np.bincount(self.cluster, self.terms()) ** 2.0))

    def heavy_size(self, other: "ClassScores") -> float:
        """How many cases as heavy as the heaviest would weigh as much.

        A thinly sampled stretch of scores may hold none of this class, so its heaviest may be
        unseen. The spread of the `other` class's weights shows how heavy that one could be.
        """
        if self.weight is None or other.weight is None:
            return self.total()
        spread = min(self.weight.min() / other.weight.min(), 1)
        return self.total() / float(max(self.weight.max(), _UNSEEN * spread * other.weight.max()))


@dataclass(frozen=True, eq=False)
class SortedScores:
    """Both classes, and their merge into distinct scores, which is made on first use."""

    positives: ClassScores
    negatives: ClassScores

    def sample(self, size: int) -> Array:
        """Distinct scores from all through the range: over half of `size`, or all that there are.

        Only many ties call for the merge, so a first picture seldom waits for it.
        """
        both = self.positives.scores, self.negatives.scores
        step = max(1, sum(map(len, both)) // size)
        some = np.unique(np.concatenate([scores[::step] for scores in both]))
        if 2 * len(some) > size:
            return some
        distinct = self.merged[0]
        return distinct[:: max(1, len(distinct) // size)]

    @cached_property
    def merged(self) -> tuple[Array, Array, Array]:
        """The distinct scores, then the rows of each class under each score and under infinity."""
        positives = self.positives.scores
        both = np.concatenate((positives, self.negatives.scores))
        both.sort(kind="stable")  # a single merge, since each half is in order
        rows_under = run_edges(both)
        distinct = both if len(rows_under) > len(both) else both[rows_under[:-1]]
        counted_from = np.searchsorted(distinct, positives) + 1
        spans = np.diff(counted_from, prepend=0, append=len(rows_under))
        positives_under = np.repeat(np.arange(len(spans)), spans)
        return distinct, positives_under, np.subtract(rows_under, positives_under, out=rows_under)


@dataclass(frozen=True)
class Ranking:
    """The figures that need no cutoff. All are NaN when only one class occurs."""

    roc_auc: float = math.nan
    roc_auc_variance: float = math.nan
    average_precision: float = math.nan
    ks: float = math.nan
    cases: tuple[float, float] = (math.inf, math.inf)
    """In each class, counted in units of its heaviest case."""
    design_effect: float = 1.0
    """How many times DeLong's variance grows because cases are repeated."""

    @property
    def gini(self) -> float:
        return 2 * self.roc_auc - 1

    @property
    def against_chance(self) -> Estimate:
        """The test of the AUC less 0.5."""
        variance = self.roc_auc_variance * self.design_effect
        return Estimate.normal(self.roc_auc - 0.5, math.sqrt(variance))

    @property
    def delong(self) -> Estimate:
        """ROC AUC with DeLong's plain interval, which takes every row as independent."""
        return Estimate.normal(self.roc_auc, math.sqrt(self.roc_auc_variance)).clipped(0, 1)

    @property
    def auc(self) -> Estimate:
        """ROC AUC with DeLong's interval, or Obuchowski's, unless few cases are misplaced.

        Their variance is then least where the AUC is luckiest, so the interval is Wilson's on the
        effective size, with room for one more such case.
        """
        auc, variance = self.roc_auc, self.roc_auc_variance * self.design_effect
        cases = [size / self.design_effect for size in self.cases]
        rarer = min(cases)
        if math.isnan(variance) or rarer * min(auc, 1 - auc) >= _FEWEST_MISPLACED:
            return Estimate.normal(auc, math.sqrt(variance)).clipped(0, 1)
        # A perfect ranking has no variance to go by, so it takes that of one wrong pair.
        spread = auc * (1 - auc)
        noise = variance / spread if spread > 1e-12 else 2 / math.prod(cases)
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

    def placements(self) -> tuple[Array, Array]:
        """For each row of each class, the share of the other that it ranks rightly against."""
        order = -1 if self._direction == "higher" else 1
        rise, rows = self._rise[::order] / 2, len(self._negatives.scores)
        under = sum(np.bincount(at, rise, rows + 1) for at in self._ranks)
        share = np.cumsum(under)[:-1]
        of_positives = self._beaten[::order].repeat(np.diff(self._starts))
        return of_positives, share if order > 0 else 1 - share

    def average_precision(self, negatives_per_positive: float) -> float:
        """The area under the precision-recall curve, at this ratio of the classes."""
        tpr = self._tpr[1:]
        flagged = np.maximum(tpr + negatives_per_positive * self._fpr_after, np.finfo(float).tiny)
        return min(float(np.sum(self._rise * tpr / flagged)), 1.0)

    def score(self, step: int) -> np.floating:
        """The score at which the curve takes this step."""
        starts = self._starts[-2::-1] if self._direction == "higher" else self._starts
        score: np.floating = self._positives.scores[starts[step]]
        return score

    def youden(self) -> Array:
        """Youden's J just after each step."""
        return self._tpr[1:] - self._fpr_after

    def ks(self) -> float:
        """The widest gap between TPR and FPR, in either direction."""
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
