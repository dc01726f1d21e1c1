"""Array types, and the division that every rate uses."""

from typing import Any, Literal

import numpy as np
from numpy.typing import ArrayLike, NDArray

Array = NDArray[Any]
Direction = Literal["higher", "lower"]


def ratio(top: ArrayLike, bottom: ArrayLike) -> Array:
    """`top / bottom`, undefined (NaN) where there is nothing to divide by."""
    with np.errstate(divide="ignore", invalid="ignore"):
        return np.where(np.equal(bottom, 0), np.nan, np.true_divide(top, bottom))


def opposite(direction: Direction) -> Direction:
    return "lower" if direction == "higher" else "higher"


def run_edges(ordered: Array) -> Array:
    """Where each run of equal values begins in a sorted array, and then where the last one ends."""
    is_edge = np.ones(len(ordered) + 1, dtype=bool)
    np.not_equal(ordered[1:], ordered[:-1], out=is_edge[1:-1])
    return np.flatnonzero(is_edge)


def ranks_among(values: Array, ordered: Array) -> tuple[Array, Array]:
    """How many of `ordered` lie under each value, and how many at or under it."""
    under = np.searchsorted(ordered, values)
    tied = np.flatnonzero(ordered.take(under, mode="clip") == values)
    through = under.copy()
    through[tied] = np.searchsorted(ordered, values[tied], side="right")
    return under, through
