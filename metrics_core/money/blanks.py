"""Which rows of a table by group or by period rest on too few cases to leave the building."""

import numpy as np

from metrics_core.money.payoff import Payoff
from metrics_core.money.review import ZONES, zone
from metrics_core.numeric import Array
from metrics_core.sweep import CELLS, FLAGGED, Points, add, too_few

_OF_A_WHOLE_ROW = ("event_rate", "roc_auc", "predicted")


def may_show(points: Points, key: str, payoff: Payoff | None) -> Array:
    """For a figure that depends on outcomes. `points` has the known outcomes of each row.

    One that parts a row by what the policy does needs ten cases on each side, and money by amount
    needs ten in the cells that it is paid on.
    """
    cases = points.sums(0)
    blank = too_few(add(cases)[:, None])
    if key not in _OF_A_WHOLE_ROW:
        zones = [add(zone(points, name).sums(0), FLAGGED) for name in ZONES]
        blank = too_few(np.column_stack(zones), blank)
    if key == "profit" and payoff and payoff.uses_amount:
        paid = tuple(cell for cell in CELLS if payoff.per_amount[cell])
        blank = too_few(add(cases, paid)[:, None], blank)
    return np.asarray(~blank & (add(cases) > 0))
