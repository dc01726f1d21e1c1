"""Confusion matrices at one cutoff or many, with every metric and its interval."""

import math
from collections.abc import Callable
from dataclasses import dataclass, field, replace
from typing import Literal

import numpy as np

from metrics_core.numeric import Z95, Array, Direction, Estimate, opposite, rate_size, ratio, wilson
from metrics_core.sweep.metrics import CELLS, METRICS, NEGATIVE, POSITIVE, Cells, add

RuleName = Literal[">=", "<", "nobody", "everyone"]
_CLASS_RATES = (("tp",), POSITIVE), (("fp",), NEGATIVE)
_EVENT_RATE = POSITIVE, CELLS


def rule_name(threshold: float, direction: Direction) -> RuleName:
    """An infinite cutoff lies beyond every score, so it flags nobody or everyone."""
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
    """

    def __init__(self, source: Callable[[int, int], Cells[Array]], *, restated: bool) -> None:
        self._source = source
        self._known: dict[tuple[int, int], Cells[Array]] = {}
        self.restated = restated

    def sums(self, weight: int = 1, amount: int = 0) -> Cells[Array]:
        if (weight, amount) not in self._known:
            self._known[weight, amount] = self._source(weight, amount)
        return self._known[weight, amount]

    @property
    def cells(self) -> Cells[Array]:
        return self.sums()

    def derive(self, change: Callable[..., Cells[Array]], *others: "Points") -> "Points":
        """New points whose every sum is `change` of the same sum here and in `others`."""
        sources = (self, *others)
        return Points(
            lambda i, j: change(*(points.sums(i, j) for points in sources)), restated=self.restated
        )

    def take(self, index: int | slice | Array) -> "Points":
        return self.derive(lambda cells: Cells(*(np.atleast_1d(cell[index]) for cell in cells)))

    def swapped(self) -> "Points":
        """The same matrices when the other class is positive and the other side is flagged."""
        return self.derive(Cells.swapped)

    def between(self, other: "Points") -> "Points":
        """Flag just the cases that lie between these cutoffs and the other's."""

        def band(here: Cells[Array], there: Cells[Array]) -> Cells[Array]:
            tp, fp = np.abs(here.tp - there.tp), np.abs(here.fp - there.fp)
            return Cells(tp, fp, here.tp + here.fn - tp, here.fp + here.tn - fp)

        return self.derive(band, other)

    def value(self, key: str) -> Array:
        return METRICS[key].compute(self.cells)

    def interval(self, key: str, z: float = Z95) -> tuple[Array, Array]:
        """Wilson's for a rate, and else built from those of the rates behind the metric."""
        out_of = METRICS[key].out_of
        if out_of in (POSITIVE, NEGATIVE) or (out_of and not self.restated):
            return wilson(self.value(key), self.size(METRICS[key].part, out_of), z)
        if key == "f1" and not self.restated:
            # F1 rises with TP / (TP + FP + FN), which is a plain rate.
            involved = ("tp", "fp", "fn")
            overlap = ratio(self.cells.tp, add(self.cells, involved))
            low, high = wilson(overlap, self.size(("tp",), involved), z)
            return 2 * low / (1 + low), 2 * high / (1 + high)
        return self._interval_from_rates(key, z)

    def size(self, part: tuple[str, ...], out_of: tuple[str, ...]) -> Array:
        """The effective number of cases behind the share that some cells make up of others."""
        rest = tuple(cell for cell in out_of if cell not in part)
        return rate_size(*(add(self.sums(i), cells) for i in (1, 2) for cells in (part, rest)))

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
        # The rates are independent unless weights tie them, which the linearised variance shows.
        each, squares = np.nan_to_num(influences), np.array([*self.sums(2)])
        joint = (each.sum(axis=0) ** 2 * squares).sum(axis=0)
        tie = np.nan_to_num(ratio(joint, (each**2 * squares).sum(axis=(0, 1))), nan=1)
        ends = value - np.sqrt(down * tie), value + np.sqrt(up * tie)
        return np.clip(ends[0], *metric.bounds), np.clip(ends[1], *metric.bounds)

    def estimates(self, key: str, z: float = Z95) -> list[Estimate]:
        return Estimate.each(self.value(key), *self.interval(key, z))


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
        raise AttributeError(name)

    @property
    def rule(self) -> RuleName:
        return rule_name(self.threshold, self.direction)

    @property
    def counts(self) -> Cells[float]:
        """Whole numbers, unless weights make them fractions."""
        values = (cell.item() for cell in self.points.cells)
        return Cells(*(int(value) if value.is_integer() else value for value in values))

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
        return METRICS[key].undefined if math.isnan(getattr(self, key)) else None
