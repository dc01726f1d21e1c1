"""Measures, which are all that can be aimed at or limited: metrics, volumes and money."""

from collections.abc import Iterable

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from metrics_core.base import InputError, listing, msg, quoted
from metrics_core.money.payoff import Payoff, check_payoff, profit, profit_interval, spending
from metrics_core.money.review import SHARES, ZONES, volume, zone
from metrics_core.numeric import Z95, Array, Estimate
from metrics_core.sweep import (
    CELLS,
    FLAGGED,
    METRICS,
    NEGATIVE,
    PASSED,
    POSITIVE,
    PRIVATE_GAP,
    Points,
    Sweep,
    add,
    cutoffs_in_order,
    spread_cutoffs,
    takes_sweep,
    too_few,
)

VOLUMES = {"flagged": FLAGGED, "passed": PASSED}
MONEY = ("profit", "budget")
MEASURES = (*MONEY, *ZONES, *METRICS, "reviewed_share")
DRAWN = 600
"""Enough cutoffs to draw any curve."""
_OF_A_WHOLE_ROW = ("event_rate", "roc_auc", "predicted")


def check_measure(key: str, payoff: Payoff | None) -> None:
    """Raise `InputError` unless `key` is a measure that this payoff can give."""
    if key not in METRICS and key not in MEASURES:
        raise InputError(
            msg(
                "{key} is not a measure. Choose from {measures}.",
                key=quoted(key),
                measures=listing(MEASURES, 30),
            )
        )
    if key in MONEY and payoff is None:
        raise InputError(
            msg("{key} needs money: say what each outcome costs or earns.", key=quoted(key))
        )
    if key == "budget" and payoff and not any(payoff.outlay):
        raise InputError(msg("A budget needs a cost for each flagged case, and there is none."))


def can_measure(key: str, payoff: Payoff | None) -> bool:
    """False for profit without money, and for a budget without a cost."""
    return key not in MONEY or bool(payoff and (key == "profit" or any(payoff.outlay)))


def measure(points: Points, key: str, payoff: Payoff | None = None) -> Array:
    """The value of a measure for each matrix."""
    if key in ZONES:
        return volume(points, key)
    if key in SHARES:
        return zone(points, SHARES[key]).value("flagged_share")
    if key in MONEY:
        return (profit if key == "profit" else spending)(points, payoff or Payoff())
    return points.value(key)


def interval(
    points: Points, key: str, payoff: Payoff | None = None, z: float = Z95
) -> tuple[Array, Array]:
    """The low and the high ends of a measure's interval, by default 95%, for each matrix."""
    if key in SHARES:
        return zone(points, SHARES[key]).interval("flagged_share", z)
    if key in ZONES:
        (low, high), total = interval(points, f"{key}_share", z=z), add(points.cells)
        return total * low, total * high
    if key == "profit":
        return profit_interval(points, payoff or Payoff(), z=z)
    if key == "budget":
        low, high = profit_interval(points, (payoff or Payoff()).of_outlay(), z=z)
        return 0 - high, 0 - low
    return points.interval(key, z)


def estimates(points: Points, key: str, payoff: Payoff | None = None) -> list[Estimate]:
    """A measure with its interval, for each of the points."""
    return Estimate.each(measure(points, key, payoff), *interval(points, key, payoff))


def estimate(points: Points, key: str, payoff: Payoff | None = None) -> Estimate:
    """A measure of one matrix, with its interval."""
    return estimates(points, key, payoff)[0]


def better_sign(key: str) -> int:
    """−1 where less is better, else 1."""
    return -1 if key in METRICS and METRICS[key].better == "lower" else 1


@takes_sweep
def threshold_table(
    sweep: Sweep,
    thresholds: ArrayLike | None = None,
    metrics: Iterable[str] = METRICS,
    payoff: Payoff | None = None,
) -> pd.DataFrame:
    """Columns `threshold`, `tp`, `fp`, `fn`, `tn`, the metrics, and `profit` given a payoff.

    The row that flags fewest comes first.

    Args:
        sweep: The model. Its direction says whether `s >= t` or `s < t` is flagged.
        thresholds: The cutoffs `t`. By default one for each split, where ±infinity stands for
            nobody and everyone.
        metrics: Keys of `METRICS`, or "flagged" and "passed".
        payoff: What each cell pays.

    >>> sweep = Sweep.from_predictions([1, 0, 1, 0], [0.9, 0.6, 0.4, 0.1])
    >>> threshold_table(sweep, [0.4], ["recall"])
       threshold   tp   fp   fn   tn  recall
    0        0.4  2.0  1.0  0.0  1.0     1.0
    """
    check_payoff(sweep, payoff)
    keys = [metrics] if isinstance(metrics, str) else list(metrics)
    keys += ["profit"] if payoff else []
    for key in keys:
        check_measure(key, payoff)
    cutoffs = cutoffs_in_order(sweep, thresholds)
    points = sweep.at_each(cutoffs)
    cells = dict(zip(CELLS, points.cells, strict=True))
    figures = {key: measure(points, key, payoff) for key in keys}
    return pd.DataFrame({"threshold": cutoffs} | cells | figures)


def drawing_table(sweep: Sweep, payoff: Payoff | None = None) -> pd.DataFrame:
    """The threshold table to draw curves from. No figure is computed from it."""
    return threshold_table(sweep, spread_cutoffs(sweep, DRAWN), (*METRICS, *VOLUMES), payoff)


def may_show(points: Points, key: str, payoff: Payoff | None) -> Array:
    """A mask of the groups or periods that have enough known outcomes to share this figure.

    `points` has a matrix for each. A figure that depends on the policy needs ten cases in each
    zone, and money by amount needs ten in the cells that it is paid on. An AUC needs ten of each
    class, since it gives the ranks of a few.
    """
    cases = points.people()
    blank = too_few(cases[:, None])
    if key not in _OF_A_WHOLE_ROW:
        zones = [zone(points, name).people(FLAGGED) for name in ZONES]
        blank = too_few(np.column_stack(zones), blank)
    if key == "roc_auc":
        blank |= np.minimum(points.people(POSITIVE), points.people(NEGATIVE)) < PRIVATE_GAP
    if key == "profit" and payoff and payoff.uses_amount:
        paid = tuple(cell for cell in CELLS if payoff.per_amount[cell])
        blank = too_few(points.people(paid)[:, None], blank)
    return np.asarray(~blank & (cases > 0))
