"""A value that changes in steps along the score, and the same steps on another scale."""

import math
from collections.abc import Callable
from dataclasses import dataclass
from itertools import pairwise
from typing import Generic, TypeVar

import numpy as np

from metrics_core.numeric import Array, in_precision

T = TypeVar("T")
U = TypeVar("U")
FAR = 1e30


@dataclass(frozen=True)
class StepFunction(Generic[T]):
    """`values[i]` applies where `boundaries[i − 1] <= score < boundaries[i]`."""

    boundaries: tuple[float, ...]
    values: tuple[T, ...]

    def index(self, scores: Array) -> Array:
        return np.searchsorted(in_precision(self.boundaries, scores.dtype), scores, side="right")

    def at(self, score: float) -> T:
        return self.values[int(self.index(np.array([score]))[0])]

    def mapped(self, change: Callable[[T], U]) -> "StepFunction[U]":
        return StepFunction(self.boundaries, tuple(map(change, self.values)))

    def moved(self, change: Callable[[float], float], *, turned: bool = False) -> "StepFunction[T]":
        """On another scale, less the steps that no score can reach."""
        order = -1 if turned else 1
        ends = [-math.inf, *map(change, self.boundaries[::order]), math.inf]
        kept = [(ends[i], v) for i, v in enumerate(self.values[::order]) if ends[i] < ends[i + 1]]
        return StepFunction(tuple(low for low, _ in kept[1:]), tuple(value for _, value in kept))

    @property
    def spans(self) -> list[tuple[float, float, T]]:
        """Each value with its ends, `low <= score < high`, lowest first."""
        ends = pairwise([-math.inf, *self.boundaries, math.inf])
        return [(low, high, value) for (low, high), value in zip(ends, self.values, strict=True)]

    @property
    def from_top(self) -> list[tuple[float, T]]:
        """Each boundary and what applies at or above it, highest first."""
        return list(zip(self.boundaries, self.values[1:], strict=True))[::-1]


def source_boundary(
    mapping: Callable[[Array], Array],
    cutoff: float,
    dtype: np.dtype[np.floating],
    *,
    turned: bool = False,
) -> float:
    """The lowest score that a monotone mapping takes to the far side of a cutoff."""

    def is_past(score: np.floating) -> bool:
        return bool(mapping(np.array([score], dtype=dtype))[0] >= cutoff) != turned

    low, high = dtype.type(-FAR), dtype.type(FAR)
    if is_past(low) or not is_past(high):
        return -math.inf if is_past(low) else math.inf
    while low < (middle := low / 2 + high / 2) < high:
        low, high = (low, middle) if is_past(middle) else (middle, high)
    return float(str(high))
