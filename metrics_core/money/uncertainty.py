"""The interval of a sum of money, which may hang on a few large cases."""

import math
from itertools import product

import numpy as np

from metrics_core.money.payoff import Payoff, mean_pay, profit, profit_error
from metrics_core.money.review import charged
from metrics_core.numeric import Z95, Array, Estimate, kish
from metrics_core.sweep import FLAGGED, NEGATIVE, PASSED, POSITIVE, Points, add

_SLIGHT_SKEW = 0.25
"""Up to this skewness of a sum, the normal interval holds."""
_LEAN = Z95**2 / 2 - (Z95**2 - 1) / 6
"""In typical cases: Wilson's shift, less the Cornish-Fisher term for a skewed sum's short tail."""


def profit_estimates(points: Points, payoff: Payoff, whole: Points | None = None) -> list[Estimate]:
    """`profit` with its interval, for each of the points. `whole` is as in `profit_error`."""
    return Estimate.each(profit(points, payoff), *profit_interval(points, payoff, whole))


def profit_interval(
    points: Points, payoff: Payoff, whole: Points | None = None
) -> tuple[Array, Array]:
    """The normal interval, unless the sum is skewed.

    A sum of a few large losses looks steadiest just when it has seen too few of them. So where it
    is skewed, three quarters of its variance come from the amounts that those cases might have had,
    and the variance moves with the sum, as a rate's does in Wilson's interval.
    """
    value, variance = profit(points, payoff), profit_error(points, payoff, whole) ** 2
    pooled, cubes, step, bend = _pooled(points, payoff, whole or points)
    skewed = np.abs(cubes) > _SLIGHT_SKEW * pooled**1.5
    variance = np.where(skewed, (variance + 3 * pooled) / 4, variance)
    lean = np.where(skewed, step, 0) * _LEAN
    shrink = 1 + np.where(skewed & points.restated, bend, 0) * Z95**2
    half = np.sqrt(Z95**2 * variance * shrink + lean**2)
    return value + (lean - half) / shrink, value + (lean + half) / shrink


def _pooled(points: Points, payoff: Payoff, whole: Points) -> tuple[Array, Array, Array, Array]:
    """The sum's variance and third moment, how far one typical case moves it, and Wilson's 1/n.

    Each cell takes its amounts from its whole side of the cutoff, and an empty one counts as half a
    case, so that it still carries a risk. The `n` is small where the event rate was restated, and a
    rare class of fixed size brings most of the variance.
    """
    total, cubes, steps, bends = np.zeros((4, *np.shape(points.cells.tp)))
    for cells, mean in mean_pay(points, payoff, whole).items():
        left_out = add(whole.sums(2), cells) - add(points.sums(2), cells)
        variance = np.maximum(left_out, 0) * mean**2
        for (part, cost), cell in product(charged(points), cells):
            own = POSITIVE if cell in POSITIVE else NEGATIVE
            half_case = _share(add(whole.cells, own), add(whole.sums(0), own)) / 2
            empty = part.cells[cell] == 0
            squares = np.where(empty, 2 * half_case**2, part.sums(2)[cell])
            weight = _share(squares, np.where(empty, half_case, part.cells[cell]))
            second, third = _moments(part, payoff, cell, mean + cost)
            variance += squares * second
            cubes += squares * weight * third
            steps += squares * weight * np.sign(third) * second**1.5
        total += variance
        bends += np.nan_to_num(variance**2 / kish(*(add(whole.sums(i), cells) for i in (1, 2))))
    return total, cubes, _share(steps, total), _share(bends, total**2)


def _moments(points: Points, payoff: Payoff, cell: str, mean: Array) -> tuple[Array, Array]:
    """The mean square and cube of pay less `mean`, for a case of this cell."""
    side = FLAGGED if cell in FLAGGED else PASSED
    cases, fixed = add(points.cells, side), payoff.fixed[cell] - mean
    terms = [(cases > 0).astype(np.float64)]
    if rate := payoff.per_amount[cell]:
        # One class may borrow more than the other, so only the amounts' shape is shared.
        own = POSITIVE if cell in POSITIVE else NEGATIVE
        usual = _share(add(points.sums(1, 1)), add(points.cells))
        larger = _share(add(points.sums(1, 1), own), add(points.cells, own) * usual)
        terms += [
            (rate * larger) ** j * _share(add(points.sums(1, j), side), cases) for j in (1, 2, 3)
        ]
    second, third = (
        np.sum([math.comb(n, j) * fixed ** (n - j) * t for j, t in enumerate(terms[: n + 1])], 0)
        for n in (2, 3)
    )
    return np.maximum(second, 0), third


def _share(top: Array, bottom: Array) -> Array:
    return np.divide(top, bottom, out=np.zeros(np.shape(top)), where=bottom != 0)
