"""Codes such as −999 and 9999, which stand in a column of scores for having none."""

import math
import re

import numpy as np

from metrics_core.numeric import Array

_SHAPE = re.compile(r"-[1-9]|-99|-?99+[6-9]")
_NINES = re.compile(r"9|9+[6-9]")
_MOST_CODES = 4
_MANY = 10
_LEAST_GAP = 10
"""Scores of a few whole steps, such as −1 to 3, lie close enough to be mistaken for codes."""


def find_codes(values: Array, most: float | None = None) -> tuple[float, ...]:
    """The values that cannot be scores like the others, lowest first.

    `most` says that the scores run from 0 to that. Probabilities are known by their fractions.

    >>> find_codes(np.array([0.2, -1, 0.7, 9999])), find_codes(np.array([340, -999, 820, 999.0]))
    ((-1.0, 9999.0), (-999.0,))
    """
    low, high = (float(end.reduce(values, initial=np.nan)) for end in (np.fmin, np.fmax))
    if not (low < 0 and low.is_integer()) and not (high > 1 and high.is_integer()):
        return ()
    if most:
        return _out_of_range(values, most)
    return _out_of_range(values, 1, if_fractions=True) or _far_out(values, low, high)


def _out_of_range(values: Array, most: float, *, if_fractions: bool = False) -> tuple[float, ...]:
    is_outside = (values < 0) | (values > most)
    inside = values[~is_outside]
    fractions = len(np.unique(inside[inside % 1 > 0][:1000]))
    if if_fractions and not fractions:
        return ()
    outside = np.unique(values[is_outside]).tolist()
    is_any_code = most == 1 and fractions >= _MANY
    are_codes = (
        value.is_integer() and (is_any_code or value < 0 or _NINES.fullmatch(f"{value:.0f}"))
        for value in outside
    )
    return tuple(outside) if len(outside) <= _MOST_CODES and all(are_codes) else ()


def _far_out(values: Array, low: float, high: float) -> tuple[float, ...]:
    if not (_looks_like_code(low) or _looks_like_code(high)):
        return ()
    distinct = np.unique(values[~np.isnan(values)])
    is_whole = distinct % 1 == 0
    codes = [value for value in distinct[is_whole].tolist() if _looks_like_code(value)]
    if not len(rest := np.setdiff1d(distinct, codes)):
        return ()
    low, high = float(rest[0]), float(rest[-1])
    # Scores with many fractions, and none below 0, do not go on to a whole number that is.
    floor = 0 if low >= 0 and (~is_whole).sum() >= _MANY else -math.inf
    while near := [code for code in codes if code >= floor and not is_far(code, low, high)]:
        low, high = min(low, *near), max(high, *near)
        codes = [code for code in codes if code not in near]
    return tuple(codes)


def _looks_like_code(value: float) -> bool:
    """A small negative whole number, or one such as −99, 999 or 9998."""
    return value.is_integer() and bool(_SHAPE.fullmatch(f"{value:.0f}"))


def is_far(value: float, low: float, high: float) -> bool:
    """Whether a value lies too far from scores of `low` to `high` to be one of them.

    Scores that are all positive have a long tail upwards only.
    """
    below, above = (high - low) / (4 if low >= 0 else 1), high - low
    return not low - max(below, _LEAST_GAP) < value < high + max(above, _LEAST_GAP)
