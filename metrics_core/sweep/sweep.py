"""One exact sweep over every distinct score. It settles ties, weights and the rule for all else."""

import math
from bisect import bisect_right
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import wraps
from inspect import signature
from typing import Any, ParamSpec, TypeVar

import numpy as np
from numpy.typing import ArrayLike

from metrics_core.base import InputError, cached_property, listed, msg
from metrics_core.numeric import (
    Array,
    Direction,
    check_index_order,
    checked_clusters,
    checked_event_rate,
    checked_outcomes,
    checked_scores,
    checked_sizes,
    checked_volume,
    in_precision,
    opposite,
    shortest_between,
)
from metrics_core.sweep.clusters import SweepClusters
from metrics_core.sweep.metrics import Cells
from metrics_core.sweep.points import Point, Points
from metrics_core.sweep.ranking import ClassScores, Ranking, RocSteps, SortedScores

P = ParamSpec("P")
T = TypeVar("T")
_CHUNK = 1 << 15  # splits scanned at a time: small enough to stay in the processor's cache


def flags(scores: Array, threshold: float, direction: Direction) -> Array:
    """A mask of the scores that a cutoff flags. A missing score is never flagged."""
    cutoff = in_precision(threshold, scores.dtype)
    return scores >= cutoff if direction == "higher" else scores < cutoff


def check_at_edges(edges: Sequence[float], *cutoffs: float | None) -> None:
    """Raise `InputError` for a cutoff inside one of the bands that these edges make, if any."""
    for cutoff in cutoffs:
        place = 0 if cutoff is None or cutoff in edges else bisect_right(edges, cutoff)
        if 0 < place < len(edges):
            beside = filter(math.isfinite, edges[place - 1 : place + 1])
            raise InputError(
                msg(
                    "The cutoff {cutoff:.10g} lies inside a band, and the table does not say how "
                    "many of its cases are on each side. Use an edge of that band: {edges}.",
                    cutoff=cutoff,
                    edges=listed(f"{edge:.15g}" for edge in beside),
                )
            )


@dataclass(frozen=True, eq=False)
class Sweep:
    """The confusion matrix of one model at every cutoff.

    A cutoff `t` puts `s >= t` on the high side and `s < t` on the low side. Direction "higher"
    flags the high side and "lower" the low side. The ways to divide the rows are called *splits*,
    numbered from 0 (nobody is flagged) to `last_split` (everyone is).

    >>> sweep = Sweep.from_predictions([1, 0, 1, 0], [0.9, 0.6, 0.4, 0.1])
    >>> sweep.roc_auc
    0.75
    >>> point = sweep.at(0.4)
    >>> point.tp, point.fp, point.recall
    (2, 1, 1.0)
    """

    scores: SortedScores
    direction: Direction
    scale: tuple[float, float] = (1.0, 1.0)
    """A further weight on every positive, and on every negative."""
    restated: bool = False
    edges: tuple[float, ...] = ()
    """If each score stands for a band: where each band starts, and where the last one ends."""
    clusters: SweepClusters | None = None
    """The rows that say how repeated cases widen intervals. A part of a sweep has the whole's."""

    def __post_init__(self) -> None:
        if not isinstance(self.scores, SortedScores):
            raise InputError(msg("To make a Sweep, write Sweep.from_predictions(y_true, y_score)."))

    def __repr__(self) -> str:
        cases = f"{self.positives:,.10g} positives and {self.negatives:,.10g} negatives"
        return f"<Sweep of {cases}, direction={self.direction!r}>"

    @classmethod
    def from_predictions(
        cls,
        y_true: ArrayLike,
        y_score: ArrayLike,
        pos_label: object = 1,
        direction: Direction = "higher",
        sample_weight: ArrayLike | None = None,
        sample_count: ArrayLike | None = None,
        *,
        amount: ArrayLike | None = None,
        cluster: ArrayLike | None = None,
    ) -> "Sweep":
        """Sweep outcomes and scores, or raise `InputError`.

        Args:
            y_true: Each row's outcome: `pos_label` or one other value, with no gaps.
            y_score: Each row's score, which is any finite number.
            pos_label: The outcome that counts as positive.
            direction: "higher" flags `s >= t`, and "lower" flags `s < t`.
            sample_weight: Corrects sampling, so intervals stay as wide as the rows warrant.
            sample_count: A row stands for that many cases. Zero, here or as a weight, drops it.
            amount: What a `Payoff`'s `per_amount` multiplies. It touches money only.
            cluster: Rows with the same value are one patient or customer, which widens intervals.

        >>> Sweep.from_predictions(["bad", "good"], [520, 700], "bad", "lower").at(700).counts
        Cells(tp=1, fp=0, fn=0, tn=1)
        """
        if direction not in ("higher", "lower"):
            raise InputError(
                msg(
                    "The direction must be “higher” or “lower”, not {found}.", found=repr(direction)
                )
            )
        scores = checked_scores(y_score)
        positive = checked_outcomes(y_true, pos_label, len(scores))
        count = checked_sizes(sample_count, "count", len(scores))
        weight = checked_sizes(sample_weight, "weight", len(scores))
        amounts = checked_sizes(amount, "amount", len(scores))
        sizes = {"sample_weight": sample_weight, "sample_count": sample_count, "amount": amount}
        check_index_order({"y_true": y_true, "y_score": y_score, **sizes, "cluster": cluster})
        columns = count, weight, amounts, checked_clusters(cluster, len(scores))
        classes = [positive, ~positive]
        for column in (count, weight):
            if column is not None:
                classes = [rows & (column > 0) for rows in classes]
        both = [ClassScores.select(rows, scores, *columns) for rows in classes]
        if not any(len(one.scores) for one in both):
            raise InputError(msg("There are no rows with a weight or count above zero."))
        clusters = None if cluster is None else SweepClusters(both[0], both[1])
        return cls(SortedScores(*both), direction, clusters=clusters)

    def restate(self, event_rate: float) -> "Sweep":
        """Weight the two classes so that positives make up `event_rate` of the same total.

        The rate, `0 < event_rate < 1`, is taken as known, so intervals leave its noise out.

        >>> Sweep.from_predictions([1, 0], [0.9, 0.8]).restate(0.25).at(0.5).precision
        0.25
        """
        checked_event_rate(event_rate)
        if not 0 < self.event_rate < 1:
            raise InputError(
                msg("Restating to another event rate needs both outcomes in the data.")
            )
        up, down = event_rate / self.event_rate, (1 - event_rate) / (1 - self.event_rate)
        return replace(self, scale=(self.scale[0] * up, self.scale[1] * down), restated=True)

    def scaled_to(self, volume: float) -> "Sweep":
        """The same mix at another volume. Rates and their intervals do not change."""
        checked_volume(volume)
        factor = volume / self.total
        return replace(self, scale=(self.scale[0] * factor, self.scale[1] * factor))

    def swapped(self) -> "Sweep":
        """The other class as positive and the other side flagged, which only swaps the cells."""
        scores = SortedScores(self.scores.negatives, self.scores.positives)
        direction, clusters = opposite(self.direction), self.clusters and self.clusters.swapped
        return replace(
            self, scores=scores, direction=direction, scale=self.scale[::-1], clusters=clusters
        )

    @property
    def classes(self) -> tuple[ClassScores, ClassScores]:
        """The sorted rows of the positives, then of the negatives."""
        return self.scores.positives, self.scores.negatives

    @cached_property
    def by_person(self) -> "Sweep":
        """For counting people: each cluster's rows count as one case between them."""
        clusters = [one.cluster for one in self.classes if one.cluster is not None]
        if not clusters:
            return self
        sizes = np.bincount(np.concatenate(clusters))
        each = (
            ClassScores(x.scores, 1 / sizes[c]) for x, c in zip(self.classes, clusters, strict=True)
        )
        return Sweep(SortedScores(*each), self.direction)

    @property
    def positives(self) -> float:
        return self.scores.positives.total() * self.scale[0]

    @property
    def negatives(self) -> float:
        return self.scores.negatives.total() * self.scale[1]

    @property
    def total(self) -> float:
        return self.positives + self.negatives

    @property
    def event_rate(self) -> float:
        return self.positives / self.total

    @property
    def baseline_accuracy(self) -> float:
        """The accuracy of calling every case the commoner class."""
        return max(self.positives, self.negatives) / self.total

    @property
    def is_weighted(self) -> bool:
        return self.scores.positives.weight is not None

    @property
    def score_range(self) -> tuple[float, float]:
        """The lowest score and the highest."""
        ends = np.concatenate([one.scores[[0, -1]] for one in self.classes if len(one.scores)])
        return float(str(ends.min())), float(str(ends.max()))

    @property
    def is_zero_to_one(self) -> bool:
        """Whether every score is from 0 to 1."""
        low, high = self.score_range
        return low >= 0 and high <= 1

    @property
    def is_probability(self) -> bool:
        """Whether the scores can be taken for predicted rates, which a band's edge cannot."""
        return self.is_zero_to_one and not self.edges

    def as_probability(self, scores: Array) -> Array:
        """The chance of a positive that scores from 0 to 1 give. Under "lower" that is 1 − s."""
        return scores if self.direction == "higher" else 1 - scores

    @cached_property
    def roc_steps(self) -> RocSteps | None:
        return RocSteps(self.scores, self.direction) if self.positives and self.negatives else None

    @property
    def roc_auc(self) -> float:
        """The chance that a random positive outranks a random negative, ties counting half."""
        return self.roc_steps.auc if self.roc_steps else math.nan

    @cached_property
    def average_precision(self) -> float:
        """The area under the precision-recall curve, in steps and not trapezoids."""
        steps = self.roc_steps
        return steps.average_precision(self.negatives / self.positives) if steps else math.nan

    @cached_property
    def ranking(self) -> Ranking:
        """ROC AUC with its interval, Gini, KS and average precision."""
        if not (steps := self.roc_steps):
            return Ranking()
        positives, negatives = self.classes
        cases = positives.heavy_size(negatives), negatives.heavy_size(positives)
        effect = self.clusters.auc_effect if self.clusters else 1.0
        figures = steps.auc, steps.variance(), self.average_precision, steps.ks()
        return Ranking(*figures, cases, effect)

    def at(self, threshold: float) -> Point:
        """The matrix at one cutoff, evaluated as given. Infinity lies beyond every score."""
        if math.isnan(threshold):
            raise InputError(msg("The cutoff must be a number."))
        return Point(float(threshold), self.direction, self.at_each([threshold]))

    def at_each(self, thresholds: ArrayLike) -> Points:
        """The matrices at many cutoffs, in the order given."""
        cutoffs = in_precision(thresholds, self.dtype)
        return self._points([one.rows_under(cutoffs) for one in self.classes], lambda: cutoffs)

    @property
    def dtype(self) -> np.dtype[np.floating]:
        return self.scores.positives.scores.dtype

    @property
    def nobody(self) -> float:
        """The cutoff that flags nobody."""
        return math.inf if self.direction == "higher" else -math.inf

    @property
    def everyone(self) -> float:
        """The cutoff that flags everyone."""
        return -self.nobody

    @property
    def distinct(self) -> Array:
        """The distinct scores, lowest first."""
        return self.scores.merged[0]

    @property
    def last_split(self) -> int:
        return len(self.distinct)

    def splits(self, index: slice | Array = slice(None)) -> Points:
        """The matrices of the given splits, by default all."""
        order = -1 if self.direction == "higher" else 1
        under = [rows[::order][index] for rows in self.scores.merged[1:]]
        return self._points(under, lambda: self.boundaries(np.arange(self.last_split + 1)[index]))

    def scan(self, figure: Callable[[Points], Array]) -> Array:
        """One figure for every split, without holding every matrix at once."""
        values = np.empty(self.last_split + 1)
        for start in range(0, len(values), _CHUNK):
            part = slice(start, start + _CHUNK)
            values[part] = figure(self.splits(part))
        return values

    def cutoff(self, split: int) -> float:
        """The cutoff that makes this split, or ±infinity for nobody and everyone."""
        under = int(self._other_way(split))
        if under in (0, self.last_split):
            return math.inf if under else -math.inf
        return self.cutoff_between(self.distinct[under - 1], self.distinct[under])

    def cutoff_between(self, low: np.floating[Any], high: np.floating[Any]) -> float:
        """The shortest decimal `t` with `low < t <= high`, or with bands the last such edge."""
        if self.edges:
            return self.edges[bisect_right(self.edges, high) - 1]
        return shortest_between(low, high)

    def boundaries(self, splits: Array) -> Array:
        """A cutoff for each of many splits: the lowest score on its high side, unrounded."""
        under = self._other_way(splits)
        inner = self.distinct.take(under, mode="clip").astype(np.float64)
        return np.select([under == 0, under == self.last_split], [-np.inf, np.inf], inner)

    def split_of(self, thresholds: ArrayLike) -> Array:
        """The number of the split that each cutoff makes."""
        return self._other_way(np.searchsorted(self.distinct, in_precision(thresholds, self.dtype)))

    def _other_way(self, index: ArrayLike) -> Array:
        """Turn a split's number into the count of distinct scores under it, or back."""
        index = np.asarray(index)
        return self.last_split - index if self.direction == "higher" else index

    def _points(self, rows_under: Sequence[Array], cutoffs: Callable[[], Array]) -> Points:
        def sums(weight: int, amount: int) -> Cells[Array]:
            sides = []
            for one, under, scale in zip(self.classes, rows_under, self.scale, strict=True):
                low, high = one.below(under, weight, amount), one.above(under, weight, amount)
                if scale != 1:
                    low, high = low * scale**weight, high * scale**weight
                sides.append((high, low) if self.direction == "higher" else (low, high))
            (tp, fn), (fp, tn) = sides
            return Cells(tp, fp, fn, tn)

        asked = cutoffs, np.size(rows_under[0]), self.direction, self.scale
        clusters = self.clusters.at(*asked) if self.clusters else None
        return Points(sums, restated=self.restated, clusters=clusters)


def takes_sweep(function: Callable[P, T]) -> Callable[P, T]:
    """For a public function, so that bare arrays get an `InputError` with the call to write."""

    others = list(signature(function).parameters.values())[1:]
    rest = "".join(f", {one.name}" for one in others if one.default is one.empty)

    # A check inside the function would come too late: `calibrate(y, p)` fails on its arity first.
    @wraps(function)
    def checked(*args: P.args, **kwargs: P.kwargs) -> T:
        if not isinstance(given := args[0] if args else kwargs.get("sweep"), Sweep):
            raise InputError(
                msg(
                    "{function} takes a Sweep, not {found}. Write {call}.",
                    function=function.__name__,
                    found=type(given).__name__,
                    call=f"{function.__name__}(Sweep.from_predictions(y_true, y_score){rest})",
                )
            )
        return function(*args, **kwargs)

    return checked
