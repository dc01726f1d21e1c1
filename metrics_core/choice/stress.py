"""The same cases with the same scores, if events were some times as common.

In each zone the events become `factor` times as many, and the others fewer by as much, until none
are left. Amounts move likewise.
"""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass, fields
from functools import partial

import numpy as np

from metrics_core.base import InputError, msg
from metrics_core.choice.search import Choice, Goal, best_cutoff, best_index
from metrics_core.choice.steady import steady_cutoff
from metrics_core.money import Payoff, Reviewed, mean_amount, profit
from metrics_core.numeric import Array
from metrics_core.sweep import FLAGGED, PASSED, Cells, Event, Points, Sweep

MOST_FACTOR, MOST_FACTORS = 20, 8


def checked_factors(factors: tuple[float, ...]) -> tuple[float, ...]:
    """Each once, in the order given. Raises `InputError` for one out of range, or too many."""
    for factor in factors:
        if not 0 < factor <= MOST_FACTOR:
            raise InputError(
                msg(
                    "A stress says how many times as common events become, such as 1.5. It must be "
                    "over 0 and at most {most}, not {found:,.10g}.",
                    most=MOST_FACTOR,
                    found=factor,
                )
            )
    if len(distinct := tuple(dict.fromkeys(map(float, factors)))) > MOST_FACTORS:
        raise InputError(msg("Give at most {n} stresses.", n=MOST_FACTORS))
    return distinct


def stressed(points: Points, factor: float | Array, event: Event) -> Points:
    """The matrices under a stress, or one matrix under each of many."""
    if not event.is_positive:
        return stressed(points.swapped(), factor, Event()).swapped()

    def zone(events: Array, others: Array) -> tuple[Array, Array]:
        moved = np.minimum((factor - 1) * events, others)
        return events + moved, others - moved

    def one_cutoff(cells: Cells[Array]) -> Cells[Array]:
        return Cells(*zone(cells.tp, cells.fp), *zone(cells.fn, cells.tn))

    if not isinstance(points, Reviewed):
        return points.derive(one_cutoff)

    def with_band(side: str, outright: Cells[Array], reach: Cells[Array]) -> Cells[Array]:
        events, others = zone(reach.tp - outright.tp, reach.fp - outright.fp)
        (tp, fp), (fn, tn) = zone(outright.tp, outright.fp), zone(reach.fn, reach.tn)
        if side == "flagged":
            return Cells(tp + events, fp + others, fn, tn)
        return Cells(tp, fp, fn + events, tn + others)

    outright, reach = (
        points.outright.derive(partial(with_band, side), points.reach)
        for side in ("passed", "flagged")
    )
    return Reviewed(outright, reach, points.review)


def stressed_profit(points: Points, payoff: Payoff, factors: Array, event: Event) -> Array:
    """What one matrix earns under each stress."""
    return profit(stressed(points, factors, event), payoff)


def break_even(figure: Callable[[Array], Array], *, rising: bool) -> float:
    """The stress nearest to none at which a figure changes sign, or NaN if none does.

    It is sought first among those that raise the events or, if not `rising`, lower them.
    """
    now = np.sign(figure(np.ones(1)).item())
    for end in (MOST_FACTOR, 0)[:: 1 if rising else -1] if now else ():
        factors = np.linspace(1, end, 2001)
        values = figure(factors) * now
        if (after := int((values < 0).argmax())) > 0:
            return float(np.interp(0, values[[after, after - 1]], factors[[after, after - 1]]))
    return math.nan


@dataclass(frozen=True, eq=False, repr=False)
class _StressedSweep(Sweep):
    factor: float = 1
    event: Event = Event()

    def _points(self, rows_under: Sequence[Array], cutoffs: Callable[[], Array]) -> Points:
        return stressed(super()._points(rows_under, cutoffs), self.factor, self.event)


def best_under(factor: float, event: Event, sweep: Sweep, goal: Goal, payoff: Payoff) -> Choice:
    """The single cutoff that would be recommended under a stress."""

    def as_if(pay: Cells[float]) -> Cells[float]:
        """Until a zone has no others left, it is as if each event paid for the further ones too."""
        own = event.as_positive(pay)
        tp, fn = (own[x] * factor - own[y] * (factor - 1) for x, y in (FLAGGED, PASSED))
        return event.as_positive(Cells(tp, own.fp, fn, own.tn))

    same = {one.name: getattr(sweep, one.name) for one in fields(sweep)}
    under = _StressedSweep(**same, factor=factor, event=event)
    steady, is_for_profit = None, goal.aim_given(payoff) == "profit"
    if is_for_profit and math.prod(payoff.gains(mean_amount(sweep))) >= 0:
        steady = steady_cutoff(sweep, payoff)  # one side wins, however common the event
    elif is_for_profit and not goal.exact:
        linear = Payoff(as_if(payoff.fixed), as_if(payoff.per_amount))
        peaks = {
            int(best_index(one.scan(partial(profit, payoff=pay))))
            for one, pay in ((sweep, linear), (under, payoff))
        }
        steady = steady_cutoff(sweep, linear) if len(peaks) == 1 else None
    return best_cutoff(under, goal, payoff, steady)
