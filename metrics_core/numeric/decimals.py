"""Numbers as a person would write them, in spite of binary floating point."""

import math
from decimal import ROUND_FLOOR, Decimal, localcontext
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, DTypeLike

from metrics_core.numeric.arrays import Array


def in_precision(cutoffs: ArrayLike, dtype: DTypeLike) -> Array:
    """Cutoffs in the scores' own precision, so that a float32 0.7 meets the cutoff 0.7."""
    with np.errstate(over="ignore"):
        return np.asarray(cutoffs, dtype=np.float64).astype(dtype)


def shortest_between(low: np.floating[Any], high: np.floating[Any]) -> float:
    """The shortest decimal `t` with `low < t <= high`; of several, the nearest to the middle.

    >>> shortest_between(np.float64(0.41), np.float64(0.51))
    0.5
    """
    if low < 0 <= high:
        return 0.0
    start, end = Decimal(str(low)), Decimal(str(high))
    with localcontext(prec=60):
        middle = (start + end) / 2
        coarsest = max(abs(start), abs(end)).adjusted()
        for exponent in range(coarsest, coarsest - 18, -1):
            step = Decimal(1).scaleb(exponent)
            under = (middle / step).to_integral_value(ROUND_FLOOR) * step
            for candidate in sorted((under + step, under), key=lambda c: abs(c - middle)):
                if low < in_precision(float(candidate), high.dtype) <= high:
                    return float(candidate)
    return float(end)


def complement(probabilities: Array) -> Array:
    """`1 − p`, where 1 − 0.55 is 0.45 and not 0.44999999999999996."""
    return _as_written(probabilities, 1 - probabilities.astype(np.float64), shift=0)


def from_percent(percentages: Array) -> Array:
    """`s / 100`, where 0.7 becomes 0.007 and not 0.006999999999999999."""
    return _as_written(percentages, percentages.astype(np.float64) / 100, shift=2)


def _as_written(original: Array, converted: Array, *, shift: int) -> Array:
    """Round away the conversion's error wherever the original was a short decimal."""
    places = 15 if original.dtype == np.float64 else 7
    with np.errstate(over="ignore", invalid="ignore"):
        short = original.astype(np.float64).round(places - shift).astype(original.dtype) == original
        return np.where(short, converted.round(places), converted).astype(original.dtype)


def decimal_places(values: Array, most: int) -> int | None:
    """The fewest places that write every value exactly, if `most` are enough."""
    for places in range(most + 1):
        for part in (values[:100], values):  # the first few rule out most answers
            with np.errstate(over="ignore"):
                if (part.astype(np.float64).round(places).astype(part.dtype) != part).any():
                    break
        else:
            return places
    return None


def round_step(rough: float) -> Decimal:
    """The step of 1, 2 or 5 times a power of ten that is nearest to `rough`."""
    exponent = math.floor(math.log10(rough))
    steps = [Decimal(digit).scaleb(exponent) for digit in (1, 2, 5, 10)]
    return min(steps, key=lambda step: abs(math.log(float(step) / rough)))


def multiples(step: Decimal, low: float, high: float) -> Array:
    """The multiples of `step` from the last at or under `low` to the first at or over `high`."""
    first = math.floor(Decimal(str(low)) / step)
    last = math.ceil(Decimal(str(high)) / step)
    return np.array([float(step * i) for i in range(first, last + 1)])


def digits(value: float) -> int:
    """How many significant digits it takes to write `value`: the fewer, the rounder."""
    return 0 if value == 0 else len(Decimal(str(value)).normalize().as_tuple().digits)


def whole(value: float) -> float:
    """An int where it is one, so that a count prints as a count."""
    return int(value) if float(value).is_integer() else float(value)
