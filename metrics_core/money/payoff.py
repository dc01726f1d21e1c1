"""What a confusion matrix is worth: the payoff, the profit and its interval, and checks on them."""

import math
from dataclasses import dataclass
from itertools import product

import numpy as np

from metrics_core.base import Finding, InputError, msg, msg_in, together
from metrics_core.money.review import by_review_cost
from metrics_core.numeric import LARGEST, Z95, Array, Estimate, kish, ratio
from metrics_core.sweep import CELLS, FLAGGED, NEGATIVE, PASSED, POSITIVE, Cells, Points, Sweep, add

NOTHING = Cells(0.0, 0.0, 0.0, 0.0)
_SLIGHT_SKEW = 0.25
"""Up to this skewness of a sum, the normal interval holds."""
_HOW_TO_WRITE = msg(
    "Write either Payoff(tp=90, fp=-10) or Payoff(Cells(90, -10, 0, 0)). "
    "per_amount and outlay take Cells."
)


@dataclass(frozen=True, init=False)
class Payoff:
    """Each case pays its cell's `fixed` sum, plus `per_amount` times the row's amount.

    Args:
        fixed: What a case pays in each cell. A cost is negative.
        per_amount: What it pays for each unit of its amount.
        outlay: The part of its cost, as a positive number, that counts against a budget.
        tp, fp, fn, tn: The cells of `fixed`, given one by one instead. Those left out are 0.

    >>> campaign = Payoff(tp=80, fp=-20)
    >>> campaign == Payoff(Cells(tp=80, fp=-20, fn=0, tn=0))
    True
    >>> profit(Sweep.from_predictions([1, 0, 1], [0.9, 0.6, 0.4]).at(0.5).points, campaign).item()
    60.0
    """

    fixed: Cells[float] = NOTHING
    per_amount: Cells[float] = NOTHING
    outlay: Cells[float] = NOTHING

    def __init__(
        self,
        fixed: Cells[float] = NOTHING,
        per_amount: Cells[float] = NOTHING,
        outlay: Cells[float] = NOTHING,
        *,
        tp: float = 0.0,
        fp: float = 0.0,
        fn: float = 0.0,
        tn: float = 0.0,
    ) -> None:
        by_name = Cells(tp, fp, fn, tn)
        are_cells = all(isinstance(one, Cells) for one in (fixed, per_amount, outlay))
        if not are_cells or (any(by_name) and any(fixed)):
            raise InputError(_HOW_TO_WRITE)
        object.__setattr__(self, "fixed", by_name if any(by_name) else fixed)
        object.__setattr__(self, "per_amount", per_amount)
        object.__setattr__(self, "outlay", outlay)
        for value in (*self.fixed, *self.per_amount):
            if not abs(value) <= LARGEST:
                raise InputError(
                    msg("A payoff must be a number within ±10¹⁵, not {value:g}.", value=value)
                )

    @property
    def uses_amount(self) -> bool:
        """Whether any cell's pay depends on the row's amount."""
        return any(self.per_amount)

    def swapped(self) -> "Payoff":
        """The same payoff when the other class is positive and the other side is flagged."""
        return Payoff(self.fixed.swapped(), self.per_amount.swapped(), self.outlay.swapped())

    def of_outlay(self) -> "Payoff":
        """Nothing but the outlay, as a loss."""
        return Payoff(Cells(*(-cost for cost in self.outlay)))

    def of_flagging(self) -> "Payoff":
        """What each case gains by being flagged rather than passed."""
        return Payoff(
            *(Cells(c.tp - c.fn, c.fp - c.tn, 0.0, 0.0) for c in (self.fixed, self.per_amount))
        )

    def gains(self, amount: float) -> tuple[float, float]:
        """What flagging a positive, and flagging a negative, gains at this amount."""
        gain = self.of_flagging()
        return (
            gain.fixed.tp + gain.per_amount.tp * amount,
            gain.fixed.fp + gain.per_amount.fp * amount,
        )


def pay_moment(
    points: Points, payoff: Payoff, weight: int, power: int, cells: tuple[str, ...] = CELLS
) -> Array:
    """Σ weightⁱ · payʲ over the cases of some cells, by expanding (fixed + rate · amount)ʲ."""
    total = np.zeros(np.shape(points.cells.tp))
    for (part, cost), amount, cell in product(by_review_cost(points), range(power + 1), cells):
        factor = (payoff.fixed[cell] - cost) ** (power - amount) * payoff.per_amount[cell] ** amount
        if factor:
            total += math.comb(power, amount) * factor * part.sums(weight, amount)[cell]
    return total


def profit(points: Points, payoff: Payoff) -> Array:
    """What all the cases pay, less the cost of any reviews, for each matrix."""
    return pay_moment(points, payoff, 1, 1)


def spending(points: Points, payoff: Payoff) -> Array:
    """The outlay, and the cost of any reviews."""
    return 0 - profit(points, payoff.of_outlay())


def squared_pay(points: Points, payoff: Payoff) -> Array:
    """Σ (weight · pay)² over the cases."""
    return pay_moment(points, payoff, 2, 2)


def mean_pay(points: Points, payoff: Payoff, whole: Points) -> dict[tuple[str, ...], Array]:
    """The mean pay of a case, over all four cells or, in restated data, within each class."""
    return {
        cells: np.nan_to_num(
            ratio(pay_moment(points, payoff, 1, 1, cells), add(whole.cells, cells))
        )
        for cells in ((POSITIVE, NEGATIVE) if points.restated else (CELLS,))
    }


def profit_error(points: Points, payoff: Payoff, whole: Points | None = None) -> Array:
    """The standard error of `profit`: √Σ(weight · (pay − mean pay))², and more with clusters.

    Give `whole` when the cells leave out some cases, which then pay nothing.
    """
    whole = whole or points
    variance = squared_pay(points, payoff)
    for cells, mean in mean_pay(points, payoff, whole).items():
        variance += mean**2 * add(whole.sums(2), cells)
        variance -= 2 * mean * pay_moment(points, payoff, 2, 1, cells)
    return np.sqrt(np.maximum(variance, 0) * _design_effect(points, payoff, whole))


def _design_effect(points: Points, payoff: Payoff, whole: Points) -> Array | float:
    if points.clusters is None:
        return 1
    means = {c: mean for cells, mean in mean_pay(points, payoff, whole).items() for c in cells}
    fixed = Cells(*(payoff.fixed[cell] - means[cell] for cell in CELLS))
    return points.design_effect(fixed, *([payoff.per_amount] if payoff.uses_amount else []))


def profit_estimates(points: Points, payoff: Payoff, whole: Points | None = None) -> list[Estimate]:
    """`profit` with its interval, for each of the points. `whole` is as in `profit_error`."""
    return Estimate.each(profit(points, payoff), *profit_interval(points, payoff, whole))


def profit_interval(
    points: Points, payoff: Payoff, whole: Points | None = None, z: float = Z95
) -> tuple[Array, Array]:
    """The ends of the profit's interval: the normal one, unless the sum is skewed.

    A sum of a few large losses looks steadiest just when it has seen too few of them. So where it
    is skewed, three quarters of its variance come from the amounts that those cases might have had,
    and the variance moves with the sum, as a rate's does in Wilson's interval.
    """
    value, variance = profit(points, payoff), profit_error(points, payoff, whole) ** 2
    pooled, cubes, step, bend = _pooled_moments(points, payoff, whole or points)
    # A cluster is like one heavier case.
    effect = _design_effect(points, payoff, whole or points)
    pooled, cubes, step, bend = pooled * effect, cubes * effect**2, step * effect, bend * effect
    skewed = np.abs(cubes) > _SLIGHT_SKEW * pooled**1.5
    variance = np.where(skewed, (variance + 3 * pooled) / 4, variance)
    # In typical cases: Wilson's shift, less the Cornish-Fisher term for a skewed sum's short tail.
    lean = np.where(skewed, step, 0) * (z**2 / 2 - (z**2 - 1) / 6)
    shrink = 1 + np.where(skewed & points.restated, bend, 0) * z**2
    half = np.sqrt(z**2 * variance * shrink + lean**2)
    return value + (lean - half) / shrink, value + (lean + half) / shrink


def _pooled_moments(
    points: Points, payoff: Payoff, whole: Points
) -> tuple[Array, Array, Array, Array]:
    """The sum's variance and third moment, how far one typical case moves it, and Wilson's 1/n.

    Each cell takes its amounts from its whole side of the cutoff, and an empty one counts as half a
    case, so that it still carries a risk. The `n` is small where the event rate was restated, and a
    rare class of fixed size brings most of the variance.
    """
    total, cubes, steps, bends = np.zeros((4, *np.shape(points.cells.tp)))
    for cells, mean in mean_pay(points, payoff, whole).items():
        left_out = add(whole.sums(2), cells) - add(points.sums(2), cells)
        variance = np.maximum(left_out, 0) * mean**2
        for (part, cost), cell in product(by_review_cost(points), cells):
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


def mean_amount(sweep: Sweep, cells: tuple[str, ...] = CELLS) -> float:
    """The weighted mean amount of all cases, or of one class's cells. 1 without amounts."""
    points = sweep.at_each([math.inf])
    return (add(points.sums(1, 1), cells) / add(points.cells, cells)).item()


def break_even_probability(sweep: Sweep, payoff: Payoff) -> float:
    """The chance of a positive above which flagging pays, at the average amount. NaN if none."""
    positive, negative = payoff.gains(mean_amount(sweep))
    return -negative / (positive - negative) if negative < 0 < positive else math.nan


def check_payoff(sweep: Sweep, payoff: Payoff | None) -> None:
    """Raise `InputError` for money that is no `Payoff`, or that needs amounts the sweep lacks."""
    if payoff is None:
        return
    if not isinstance(payoff, Payoff):
        raise InputError(_HOW_TO_WRITE)
    if payoff.uses_amount and sweep.scores.positives.amount is None:
        raise InputError(
            msg(
                "This money depends on each case’s amount, but the data has no amount column. "
                "Name one, or give a typical amount."
            )
        )


_FLAGGING = msg_in("verb", "flagging")


def payoff_findings(sweep: Sweep, payoff: Payoff, flagging: str = _FLAGGING) -> list[Finding]:
    """Costs under which the scores do not matter. `flagging` is the trade's word for that."""
    amounts = [a for one in sweep.classes if (a := one.amount) is not None and len(a)]
    ends = [float(end) for a in amounts for end in (a.min(), a.max())] or [1.0]
    positive, negative = np.array([payoff.gains(amount) for amount in ends]).T
    if not positive.any() and not negative.any():
        why = msg("With these figures a case pays the same on either side of the cutoff.")
    elif positive.max() <= 0 and negative.max() <= 0:
        why = msg(
            "With these figures {acting} never pays, even when it is right, so {acting} nobody "
            "always wins.",
            acting=flagging,
        )
    elif positive.min() >= 0 and negative.min() >= 0:
        why = msg(
            "With these figures {acting} never costs, even when it is wrong, so {acting} "
            "everyone always wins.",
            acting=flagging,
        )
    elif positive.max() <= 0 <= negative.min():
        why = msg("With these figures wrong answers pay better than right ones.")
    else:
        return []
    return [Finding("one_side_wins", together([why, msg("Check the costs and their signs.")]))]
