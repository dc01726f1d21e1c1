"""What a confusion matrix is worth, and how sure that is."""

import math
from dataclasses import dataclass
from itertools import product

import numpy as np

from metrics_core.base import Finding, InputError, msg, together
from metrics_core.money.review import charged
from metrics_core.numeric import LARGEST, Array, ratio
from metrics_core.sweep import CELLS, NEGATIVE, POSITIVE, Cells, Points, Sweep, add

NOTHING = Cells(0.0, 0.0, 0.0, 0.0)


@dataclass(frozen=True)
class Payoff:
    """Each case pays its cell's `fixed` sum, plus `per_amount` times the row's amount.

    Args:
        fixed: What a case pays in each cell. A cost is negative.
        per_amount: What it pays for each unit of its amount.
        outlay: The part of its cost, as a positive number, that counts against a budget.

    >>> campaign = Payoff(Cells(tp=80, fp=-20, fn=0, tn=0))
    >>> profit(Sweep.from_predictions([1, 0, 1], [0.9, 0.6, 0.4]).at(0.5).points, campaign).item()
    60.0
    """

    fixed: Cells[float] = NOTHING
    per_amount: Cells[float] = NOTHING
    outlay: Cells[float] = NOTHING

    def __post_init__(self) -> None:
        for value in (*self.fixed, *self.per_amount):
            if not abs(value) <= LARGEST:
                raise InputError(
                    msg("A payoff must be a number within ±10¹⁵, not {value:g}.", value=value)
                )

    @property
    def uses_amount(self) -> bool:
        return any(self.per_amount)

    def swapped(self) -> "Payoff":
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
    for (part, cost), amount, cell in product(charged(points), range(power + 1), cells):
        factor = (payoff.fixed[cell] - cost) ** (power - amount) * payoff.per_amount[cell] ** amount
        if factor:
            total += math.comb(power, amount) * factor * part.sums(weight, amount)[cell]
    return total


def profit(points: Points, payoff: Payoff) -> Array:
    return pay_moment(points, payoff, 1, 1)


def spending(points: Points, payoff: Payoff) -> Array:
    """The outlay, and the cost of any reviews."""
    return 0 - profit(points, payoff.of_outlay())


def squared_pay(points: Points, payoff: Payoff) -> Array:
    """Σ (weight · pay)² over the cases."""
    return pay_moment(points, payoff, 2, 2)


def mean_pay(points: Points, payoff: Payoff, whole: Points) -> dict[tuple[str, ...], Array]:
    """For the cells among which cases vary: all four, or in restated data each class's two."""
    return {
        cells: np.nan_to_num(
            ratio(pay_moment(points, payoff, 1, 1, cells), add(whole.cells, cells))
        )
        for cells in ((POSITIVE, NEGATIVE) if points.restated else (CELLS,))
    }


def profit_error(points: Points, payoff: Payoff, whole: Points | None = None) -> Array:
    """The standard error of `profit`: √Σ(weight · (pay − mean pay))².

    Give `whole` when the cells leave out some cases, which then pay nothing.
    """
    whole = whole or points
    variance = squared_pay(points, payoff)
    for cells, mean in mean_pay(points, payoff, whole).items():
        variance += mean**2 * add(whole.sums(2), cells)
        variance -= 2 * mean * pay_moment(points, payoff, 2, 1, cells)
    return np.sqrt(np.maximum(variance, 0))


def mean_amount(sweep: Sweep) -> float:
    return add(sweep.at_each([math.inf]).sums(1, 1)).item() / sweep.total


def break_even_probability(sweep: Sweep, payoff: Payoff) -> float:
    """The chance of a positive above which flagging pays, at the average amount. NaN if none."""
    positive, negative = payoff.gains(mean_amount(sweep))
    return -negative / (positive - negative) if negative < 0 < positive else math.nan


def check_amounts(sweep: Sweep, payoff: Payoff) -> None:
    if payoff.uses_amount and sweep.scores.positives.amount is None:
        raise InputError(
            msg(
                "This money depends on each case’s amount, but the data has no amount column. "
                "Name one, or give a typical amount."
            )
        )


_NEVER_PAYS = {
    "flagging": msg(
        "With these figures flagging never pays, even when it is right, "
        "so flagging nobody always wins."
    ),
    "passing": msg(
        "With these figures passing never pays, even when it is right, "
        "so passing nobody always wins."
    ),
    "declining": msg(
        "With these figures declining never pays, even when it is right, "
        "so declining nobody always wins."
    ),
    "approving": msg(
        "With these figures approving never pays, even when it is right, "
        "so approving nobody always wins."
    ),
    "contacting": msg(
        "With these figures contacting never pays, even when it is right, "
        "so contacting nobody always wins."
    ),
    "skipping": msg(
        "With these figures skipping never pays, even when it is right, "
        "so skipping nobody always wins."
    ),
}
_NEVER_COSTS = {
    "flagging": msg(
        "With these figures flagging never costs, even when it is wrong, "
        "so flagging everyone always wins."
    ),
    "passing": msg(
        "With these figures passing never costs, even when it is wrong, "
        "so passing everyone always wins."
    ),
    "declining": msg(
        "With these figures declining never costs, even when it is wrong, "
        "so declining everyone always wins."
    ),
    "approving": msg(
        "With these figures approving never costs, even when it is wrong, "
        "so approving everyone always wins."
    ),
    "contacting": msg(
        "With these figures contacting never costs, even when it is wrong, "
        "so contacting everyone always wins."
    ),
    "skipping": msg(
        "With these figures skipping never costs, even when it is wrong, "
        "so skipping everyone always wins."
    ),
}


def payoff_findings(sweep: Sweep, payoff: Payoff, flagging: str = "flagging") -> list[Finding]:
    """Costs under which the scores do not matter. `flagging` is the key of the trade's verb."""
    amounts = [a for one in sweep.classes if (a := one.amount) is not None and len(a)]
    ends = [float(end) for a in amounts for end in (a.min(), a.max())] or [1.0]
    positive, negative = np.array([payoff.gains(amount) for amount in ends]).T
    if not positive.any() and not negative.any():
        why = msg("With these figures a case pays the same on either side of the cutoff.")
    elif positive.max() <= 0 and negative.max() <= 0:
        why = _NEVER_PAYS[flagging]
    elif positive.min() >= 0 and negative.min() >= 0:
        why = _NEVER_COSTS[flagging]
    elif positive.max() <= 0 <= negative.min():
        why = msg("With these figures wrong answers pay better than right ones.")
    else:
        return []
    return [Finding("one_side_wins", together([why, msg("Check the costs and their signs.")]))]
