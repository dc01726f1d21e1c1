"""Confusion matrices at one cutoff or many, with every metric and its interval."""

import math
from collections.abc import Callable
from dataclasses import dataclass, field, replace
from typing import Any, Literal, Self

import numpy as np

from metrics_core.base import check_choice
from metrics_core.numeric import (
    Z95,
    Array,
    Direction,
    Estimate,
    opposite,
    rate_size,
    ratio,
    whole,
    wilson,
)
from metrics_core.sweep.clusters import ClusterSums
from metrics_core.sweep.metrics import CELLS, METRICS, NEGATIVE, POSITIVE, Cells, add, ones

RuleName = Literal[">=", "<", "nobody", "everyone"]
_CLASS_RATES = (("tp",), POSITIVE), (("fp",), NEGATIVE)
_EVENT_RATE = POSITIVE, CELLS
_LEAN, _AMPLE = 2, 30
"""With the first so many effective cases on a rate's rarer side, its design effect leans about
halfway. From the second on, it does not lean. Both were found by simulation."""
_POWERS = (0, 0), (1, 0), (1, 1), (1, 2), (1, 3), (2, 0), (2, 1), (2, 2)
"""Every pair of powers of weight and amount that a figure or an interval asks `sums` for."""


def rule_name(threshold: float, direction: Direction) -> RuleName:
    """What flags a case: ">=" or "<", or for an infinite cutoff "nobody" or "everyone"."""
    if math.isinf(threshold):
        return "nobody" if (threshold > 0) == (direction == "higher") else "everyone"
    return ">=" if direction == "higher" else "<"


def _with_rate(
    cells: Cells[Array], part: tuple[str, ...], out_of: tuple[str, ...], rate: Array
) -> Cells[Array]:
    """The matrix in which `part` makes up `rate` of `out_of`, with all else in proportion."""
    rest, total = tuple(cell for cell in out_of if cell not in part), add(cells, out_of)
    changed = {}
    for side, share in ((part, rate), (rest, 1 - rate)):
        for cell in side:
            within = ratio(cells[cell], add(cells, side)) if len(side) > 1 else 1
            changed[cell] = total * share * within
    return replace(cells, **changed)


class Points:
    """Many confusion matrices at once. Each cell is an array with one entry for each matrix.

    `source(i, j)` gives Σ weightⁱ · amountʲ over the cases of each cell. Those few sums are all
    that metrics, money and their intervals need. `restated` says that the classes were weighted
    to a known event rate, so that only the sampling within each class is noise.
    `clusters` widens the intervals where cases are repeated.
    """

    def __init__(
        self,
        source: Callable[[int, int], Cells[Array]],
        *,
        restated: bool,
        clusters: ClusterSums | None = None,
    ) -> None:
        self._source = source
        self._known: dict[tuple[int, int], Cells[Array]] = {}
        self.restated, self.clusters = restated, clusters

    def __reduce__(self) -> tuple[Any, ...]:
        """A pickle holds the sums, and not the rows that they came from."""
        sums = {powers: self.sums(*powers) for powers in _POWERS}
        return _from_sums, (sums, self.restated, self.clusters)

    def __deepcopy__(self, _memo: object) -> Self:
        return self  # its figures never change

    def sums(self, weight: int = 1, amount: int = 0) -> Cells[Array]:
        """Σ weightⁱ · amountʲ in each cell, for these two powers. (0, 0) counts the cases."""
        if (weight, amount) not in self._known:
            self._known[weight, amount] = self._source(weight, amount)
        return self._known[weight, amount]

    @property
    def cells(self) -> Cells[Array]:
        """The weighted count in each cell."""
        return self.sums()

    def clustered(self, clusters: ClusterSums | None) -> "Points":
        """The same matrices, with intervals that allow for these clusters."""
        return Points(self.sums, restated=self.restated, clusters=clusters)

    def derive(self, change: Callable[..., Cells[Array]], *others: "Points") -> "Points":
        """New points whose every sum is `change` of the same sum here and in `others`.

        They are taken to be as clustered as those are, so each cell should keep its meaning.
        """
        sources = (self, *others)
        return Points(
            lambda i, j: change(*(points.sums(i, j) for points in sources)),
            restated=self.restated,
            clusters=ClusterSums.mean([points.clusters for points in sources]),
        )

    def take(self, index: int | slice | Array) -> "Points":
        """Just the matrices at these positions."""
        taken = self.derive(lambda cells: Cells(*(np.atleast_1d(cell[index]) for cell in cells)))
        return taken.clustered(self.clusters.take(index)) if self.clusters else taken

    def regrouped(self, *into: str) -> "Points":
        """With the cases of `tp`, `fp`, `fn` and `tn` put into the four cells named, in turn."""
        parts = [tuple(a for a, b in zip(CELLS, into, strict=True) if b == cell) for cell in CELLS]
        moved = self.derive(lambda c: Cells(*(add(c, own) if own else 0 * c.tp for own in parts)))
        return moved.clustered(self.clusters.regrouped(into)) if self.clusters else moved

    def swapped(self) -> "Points":
        """The same matrices when the other class is positive and the other side is flagged."""
        return self.regrouped("tn", "fn", "fp", "tp")

    def between(self, other: "Points") -> "Points":
        """Flag just the cases that lie between these cutoffs and the other's."""

        def band(here: Cells[Array], there: Cells[Array]) -> Cells[Array]:
            tp, fp = np.abs(here.tp - there.tp), np.abs(here.fp - there.fp)
            return Cells(tp, fp, here.tp + here.fn - tp, here.fp + here.tn - fp)

        return self.derive(band, other)

    def value(self, key: str) -> Array:
        """A metric of each matrix, by its key in `METRICS`."""
        check_choice("key", key, METRICS)
        return METRICS[key].compute(self.cells)

    def interval(self, key: str, z: float = Z95) -> tuple[Array, Array]:
        """Wilson's for a rate, and else built from those of the rates behind the metric."""
        metric = METRICS[key]
        if metric.out_of in (POSITIVE, NEGATIVE) or (metric.out_of and not self.restated):
            return wilson(self.value(key), self.size(metric.part, metric.out_of), z)
        if metric.from_rate and not self.restated:
            part, out_of, convert = metric.from_rate
            rate = ratio(add(self.cells, part), add(self.cells, out_of))
            low, high = wilson(rate, self.size(part, out_of), z)
            return convert(low), convert(high)
        return self._interval_from_rates(key, z)

    def size(self, part: tuple[str, ...], out_of: tuple[str, ...]) -> Array:
        """The effective number of cases behind the share that some cells make up of others."""
        rest = tuple(cell for cell in out_of if cell not in part)
        size = rate_size(*(add(self.sums(i), cells) for i in (1, 2) for cells in (part, rest)))
        if self.clusters is None:
            return size
        rate = ratio(add(self.cells, part), add(self.cells, out_of))
        each = Cells(*(((cell in part) - rate) * (cell in out_of) for cell in CELLS))
        seen = np.where(rate * (1 - rate) > 0, self.design_effect(each), 1)
        # Rows look least alike just when few of them are on the rarer side, so there the effect
        # leans towards that of clusters whose rows all agree.
        rarer = size / seen * np.minimum(rate, 1 - rate)
        lean = np.clip(_LEAN / (_LEAN + rarer) * (1 - rarer / _AMPLE), 0, 1)
        return size / (seen + lean * np.maximum(self.design_effect(ones(out_of)) - seen, 0))

    def design_effect(self, *by_power: Cells[Any]) -> Array | float:
        """As `ClusterSums.design_effect`, and 1 where there are no clusters or nothing varies."""
        return np.nan_to_num(self.clusters.design_effect(*by_power), nan=1) if self.clusters else 1

    def _interval_from_rates(self, key: str, z: float) -> tuple[Array, Array]:
        """Move each rate behind the matrix to the ends of its interval, and add up the effects."""
        metric, cells, value = METRICS[key], self.cells, self.value(key)
        down, up, influences = np.zeros_like(value), np.zeros_like(value), []
        for part, out_of in _CLASS_RATES if self.restated else (*_CLASS_RATES, _EVENT_RATE):
            total = add(cells, out_of)
            rate = ratio(add(cells, part), total)
            ends = wilson(rate, self.size(part, out_of), z)
            moves = [metric.compute(_with_rate(cells, part, out_of, end)) - value for end in ends]
            down += np.fmin(np.fmin(*moves), 0) ** 2
            up += np.fmax(np.fmax(*moves), 0) ** 2
            slope = ratio(moves[1] - moves[0], (ends[1] - ends[0]) * total)
            influences.append([slope * ((c in part) - rate) * (c in out_of) for c in CELLS])
        # The rates are independent unless weights or clusters tie them, as their variances show.
        each, squares = np.nan_to_num(influences), np.array([*self.sums(2)])
        joint, *apart = (
            (one**2 * squares).sum(axis=0) * self.design_effect(Cells(*one))
            for one in (each.sum(axis=0), *each)
        )
        tie = np.nan_to_num(ratio(joint, np.sum(apart, axis=0)), nan=1)
        ends = value - np.sqrt(down * tie), value + np.sqrt(up * tie)
        return np.clip(ends[0], *metric.bounds), np.clip(ends[1], *metric.bounds)

    def estimates(self, key: str, z: float = Z95) -> list[Estimate]:
        """A metric with its interval, for each matrix."""
        return Estimate.each(self.value(key), *self.interval(key, z))


def _from_sums(
    sums: dict[tuple[int, int], Cells[Array]], restated: bool, clusters: ClusterSums | None
) -> Points:
    return Points(lambda weight, amount: sums[weight, amount], restated=restated, clusters=clusters)


@dataclass(frozen=True, eq=False)
class Point:
    """The confusion matrix at one cutoff.

    The cells (`tp`, `fp`, `fn`, `tn`) and every key of `METRICS` are attributes. A metric that is
    undefined is NaN, and `why_undefined` gives the reason. `Sweep.at` makes one.

    Args:
        threshold: The cutoff `t`.
        direction: "higher" flags `s >= t`, and "lower" flags `s < t`.
        points: The sums behind it.

    >>> from metrics_core import Sweep
    >>> point = Sweep.from_predictions([1, 0, 1, 0], [0.9, 0.6, 0.4, 0.1]).at(0.95)
    >>> point.recall, point.why_undefined("precision")
    (0.0, 'nobody is flagged')
    """

    threshold: float
    direction: Direction
    points: Points = field(repr=False)

    def __getattr__(self, name: str) -> float:
        if name in CELLS:
            return self.counts[name]
        if name in METRICS:
            return self.points.value(name).item()
        raise AttributeError(f"{type(self).__name__!r} object has no attribute {name!r}")

    @property
    def rule(self) -> RuleName:
        return rule_name(self.threshold, self.direction)

    @property
    def counts(self) -> Cells[float]:
        """Whole numbers, unless weights make them fractions."""
        return Cells(*(whole(cell.item()) for cell in self.points.cells))

    @property
    def flagged(self) -> float:
        return self.tp + self.fp

    @property
    def passed(self) -> float:
        return self.fn + self.tn

    def estimate(self, key: str, z: float = Z95) -> Estimate:
        """A metric with its interval, which reaches `z` standard errors: by default 95%."""
        return self.points.estimates(key, z)[0]

    def swapped(self) -> "Point":
        """The same cutoff when the other class is positive and the other side is flagged."""
        return Point(self.threshold, opposite(self.direction), self.points.swapped())

    def why_undefined(self, key: str) -> str | None:
        """The reason that a metric is NaN here, or None if it has a value."""
        return METRICS[key].undefined if math.isnan(self.points.value(key).item()) else None
