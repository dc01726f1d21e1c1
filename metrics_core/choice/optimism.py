"""How much a choice gains from having been made on the rows that judge it."""

from functools import cache

import numpy as np

from metrics_core.choice.search import Goal, best_index
from metrics_core.money import Payoff, measure
from metrics_core.numeric import DRAWS, SEED, Array, draw_cases, ratio
from metrics_core.sweep import Cells, Points, Sweep, spread_splits


def resample(grid: Points) -> Points:
    """The same splits in each resample: every cell has one row for each draw.

    Each bin of score and class keeps its Σw², so the draws have the linearised variance.
    """
    random = np.random.default_rng(SEED)

    def bins(weight: int, amount: int) -> Array:
        sums = grid.sums(weight, amount)
        return np.maximum(np.diff([sums.tp, sums.fp]), 0)

    mass = bins(1, 0)
    cases, each = draw_cases(random, mass, bins(2, 0), by_class=grid.restated)

    @cache
    def amounts(power: int) -> Array:
        """Σ amountʲ over the cases drawn."""
        mean = np.nan_to_num(ratio(bins(1, power), mass))
        if power != 1:
            return cases * mean
        spread = np.sqrt(np.maximum(amounts(2) - cases * mean**2, 0))
        return cases * mean + spread * random.standard_normal(cases.shape)

    def sums(weight: int, amount: int) -> Cells[Array]:
        drawn = (amounts(amount) if amount else cases) * each**weight
        flagged = np.cumulative_sum(drawn, axis=-1, include_initial=True)
        passed = flagged[..., -1:] - flagged
        return Cells(flagged[:, 0], flagged[:, 1], passed[:, 0], passed[:, 1])

    return Points(sums, restated=grid.restated)


def optimism(sweep: Sweep, goal: Goal, payoff: Payoff | None, split: int) -> dict[str, float]:
    """How much the aim, and profit, are overstated by having chosen `split` on these very rows.

    The choice is made again in each resample. The optimism is the mean gap between what that
    choice scores on its resample and on the original.
    """
    splits = np.union1d(spread_splits(sweep, 600), [split])
    original = sweep.splits(splits)
    again = resample(original)
    allowed = goal.allows(again, payoff)
    picks = best_index(goal.merit(again, payoff), allowed)
    gaps = {}
    for key in {goal.aim_given(payoff), *(["profit"] if payoff else [])}:
        luck = measure(again, key, payoff) - measure(original, key, payoff)
        # Luck at a fixed split averages zero, so taking it off removes noise and nothing else.
        gap = luck[np.arange(DRAWS), picks] - np.nan_to_num(luck[:, np.searchsorted(splits, split)])
        gap = gap[allowed.any(axis=-1) & ~np.isnan(gap)]
        gaps[key] = float(gap.mean()) if len(gap) else 0.0
    return gaps
