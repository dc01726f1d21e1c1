"""Estimates with their uncertainty. Intervals are 95% unless a `z` says otherwise."""

import math
from dataclasses import dataclass
from statistics import NormalDist

import numpy as np
from numpy.typing import ArrayLike

from metrics_core.numeric.arrays import Array, ratio


def z_for(alpha: float) -> float:
    """The normal quantile that leaves `alpha` in the two tails together."""
    return NormalDist().inv_cdf(1 - alpha / 2)


Z95 = z_for(0.05)
Z_NINE_IN_TEN = z_for(0.2)
"""Of the one-sided 90% bound."""


@dataclass(frozen=True)
class Estimate:
    """A figure and its interval. What is undefined is NaN."""

    value: float
    low: float = math.nan
    high: float = math.nan

    @classmethod
    def normal(cls, value: float, error: float) -> "Estimate":
        """A value with the normal 95% interval for its standard error."""
        return cls(value, value - Z95 * error, value + Z95 * error)

    @classmethod
    def each(cls, values: Array, lows: Array, highs: Array) -> list["Estimate"]:
        """One estimate for each entry of the three arrays."""
        return list(map(cls, values.tolist(), lows.tolist(), highs.tolist()))

    @property
    def interval(self) -> tuple[float, float]:
        return self.low, self.high

    @property
    def sign(self) -> int:
        """1 or −1 when the whole interval lies on that side of zero, else 0."""
        return int(self.low > 0) - int(self.high < 0)

    def minus(self, other: "Estimate") -> "Estimate":
        """The difference from an independent estimate (Newcombe's interval)."""
        gap = self.value - other.value
        down = math.hypot(self.value - self.low, other.high - other.value)
        up = math.hypot(self.high - self.value, other.value - other.low)
        return Estimate(gap, gap - down, gap + up)

    def over(self, other: "Estimate") -> "Estimate":
        """The ratio to an independent positive estimate: the same method on the log scale."""
        if not other.value > 0:
            return Estimate(math.nan)
        if self.value == 0:
            return Estimate(0.0, 0.0, self.high / other.value)
        with np.errstate(divide="ignore"):
            top, bottom = (Estimate(*np.log([e.value, e.low, e.high])) for e in (self, other))
        gap = top.minus(bottom)
        return Estimate(self.value / other.value, math.exp(gap.low), math.exp(gap.high))

    def widened(self, z: float) -> "Estimate":
        """This 95% interval stretched to another level."""
        down, up = self.value - self.low, self.high - self.value
        return Estimate(self.value, self.value - down * z / Z95, self.value + up * z / Z95)

    def shifted(self, by: float) -> "Estimate":
        """With a constant added to the value and to both ends."""
        return Estimate(self.value + by, self.low + by, self.high + by)

    def clipped(self, low: float, high: float) -> "Estimate":
        """With the value and both ends kept within these bounds."""
        return Estimate(*np.clip([self.value, self.low, self.high], low, high).tolist())


def wilson(rate: ArrayLike, size: ArrayLike, z: float = Z95) -> tuple[Array, Array]:
    """Wilson's score interval for a rate seen in `size` cases.

    >>> [round(float(end), 4) for end in wilson(0.5, 100)]
    [0.4038, 0.5962]
    """
    p = np.clip(np.asarray(rate, dtype=np.float64), 0, 1)
    pull = ratio(z * z, size)
    centre = (p + pull / 2) / (1 + pull)
    half = np.sqrt(p * (1 - p) * pull + pull * pull / 4) / (1 + pull)
    return np.where(p == 0, 0.0, centre - half), np.where(p == 1, 1.0, centre + half)


def kish(weights: ArrayLike, squared_weights: ArrayLike) -> Array:
    """How many equally weighted cases would tell as much, from Σw and Σw²."""
    return ratio(np.square(np.asarray(weights, dtype=np.float64)), squared_weights)


def rate_size(part: Array, rest: Array, part_squares: Array, rest_squares: Array) -> Array:
    """How many equally weighted cases would tell as much about `r = part / (part + rest)`.

    It takes Σw and Σw² of the cases that count towards the rate and of the rest. The size is
    r(1 − r) / v, with the linearised variance v = Σw²(x − r)² / (Σw)². Kish's size is the same only
    where weights are unrelated to `x`, and stands in where `r` is 0 or 1.

    >>> float(rate_size(*np.array([30, 70, 30, 70])))
    100.0
    """
    total = part + rest
    spread = ratio(part_squares, part) * rest + ratio(rest_squares, rest) * part
    mixed = (part > 0) & (rest > 0) & (spread > 0)
    return ratio(total * total, np.where(mixed, spread, part_squares + rest_squares))


def widening(over_clusters: ArrayLike, over_cases: ArrayLike, clusters: ArrayLike) -> Array:
    """The design effect, from the sums of squares over so many clusters and over their cases.

    It is never under 1. It is NaN where the cases do not vary.
    """
    small_sample = clusters / np.maximum(np.subtract(clusters, 1), 1)
    return np.maximum(ratio(over_clusters, over_cases) * small_sample, 1)


def cluster_pieces(cluster: Array, label: Array, size: int) -> tuple[Array, Array, Array]:
    """A piece is the rows that one cluster has under one of `size` labels.

    Returns each row's piece, and then each piece's label and its cluster.
    """
    pieces, piece = np.unique(cluster.astype(np.int64) * size + label, return_inverse=True)
    return piece, pieces % size, pieces // size


def design_effect(
    contributions: Array,
    cluster: Array | None,
    count: Array | None = None,
    by: Array | None = None,
    size: int = 1,
) -> Array:
    """How many times a figure's variance grows because its rows come in clusters.

    `contributions` has what one case of each row adds to the figure: weighted, and centred on zero.
    There is a result for each of `size` labels in `by`. One cluster alone counts as one case.

    >>> design_effect(np.array([1, 1, -1, -1, 0, 0]), np.array([0, 0, 1, 1, 2, 2])).tolist()
    [3.0]
    """
    if cluster is None:
        return np.ones(size)
    by = np.zeros(len(cluster), dtype=np.intp) if by is None else by
    if size == 1:
        piece = cluster
        owner = (np.bincount(cluster) == 0).astype(np.intp)  # a code that no row has is set aside
    else:
        piece, owner, _ = cluster_pieces(cluster, by, size)
    mass = contributions if count is None else contributions * count
    clusters = np.bincount(owner, minlength=size)[:size]
    over_clusters = np.bincount(owner, np.bincount(piece, mass) ** 2, size)[:size]
    found = widening(over_clusters, np.bincount(by, mass * contributions, size), clusters)
    return np.where(clusters == 1, np.bincount(by, count, size), np.nan_to_num(found, nan=1))


def holm(p_values: list[float]) -> list[float]:
    """P-values adjusted for being one of several, by Holm's step-down method."""
    order = np.argsort(p_values)
    adjusted = np.empty(len(order))
    steps = np.asarray(p_values)[order] * np.arange(len(order), 0, -1)
    adjusted[order] = np.minimum(np.maximum.accumulate(steps), 1)
    return adjusted.tolist()


SEED = 20240229
DRAWS = 200


def draw_cases(
    random: np.random.Generator, mass: Array, squares: Array, *, by_class: bool
) -> tuple[Array, Array]:
    """Resample bins of cases, given each bin's Σw and Σw², with one row for each class.

    It draws on the sums, so more rows cost no more time.
    Returns the cases drawn, shaped (DRAWS, class, bin), and the weight that each one carries.
    """
    size = np.nan_to_num(kish(mass, squares))
    strata = size if by_class else size.reshape(1, -1)
    drawn = [random.multinomial(max(round(s.sum()), 1), s / s.sum(), DRAWS) for s in strata]
    return np.hstack(drawn).reshape(DRAWS, *size.shape), np.nan_to_num(ratio(mass, size))
