"""Each class's scores in order. Sorting the two apart is what makes the sweep quick."""

from dataclasses import dataclass, field, fields, replace
from typing import Any

import numpy as np

from metrics_core.base import cached_property
from metrics_core.numeric import Array, run_edges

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
    _running: dict[tuple[int, int], Array | None] = field(default_factory=dict, repr=False)

    @classmethod
    def select(cls, rows: Array, scores: Array, *columns: Array | None) -> "ClassScores":
        own = scores[rows]
        if all(column is None for column in columns):
            own.sort()
            return cls(own)
        order = np.argsort(own)
        count, weight, amount = (None if c is None else c[rows][order] for c in columns)
        return cls(own[order], count, weight, amount)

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
        """Those that are not left out, by name."""
        values = {one.name: getattr(self, one.name) for one in fields(self)}
        return {name: value for name, value in values.items() if isinstance(value, np.ndarray)}

    def with_columns(self, columns: dict[str, Any]) -> "ClassScores":
        return replace(self, **columns, _running={})

    def total(self, weight: int = 1, amount: int = 0) -> float:
        return float(self.below(len(self.scores), weight, amount))

    @property
    def size(self) -> float:
        """Kish's effective number of cases."""
        return self.total() ** 2 / self.total(2) if len(self.scores) else 0.0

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
