"""Why an AUC's interval is not the one that other tools print."""

import math
from collections.abc import Iterable

from metrics_core.base import msg, together
from metrics_core.sweep import Ranking
from metrics_core.wording.figures import DECIMAL, UNDEFINED, between


def delong_range(ranking: Ranking) -> str:
    """DeLong's plain interval. Unlike any other, it is written even if it has no width."""
    if math.isnan(ranking.delong.low):
        return UNDEFINED
    return between(*map(DECIMAL.write, ranking.delong.interval))


def why_not_delong(rankings: Iterable[Ranking]) -> str:
    """What their intervals allow for. Nothing if each reads just as DeLong's does."""
    apart = [one for one in rankings if DECIMAL.interval(one.auc) not in ("", delong_range(one))]
    if any(one.design_effect > 1 for one in apart):
        return msg("The AUC’s interval is widened for repeated cases.")
    return msg("The AUC’s interval is widened, as it rests on few cases.") if apart else ""


def delong_note(ranking: Ranking) -> str:
    """`why_not_delong`, with the plain interval."""
    why = why_not_delong([ranking])
    plain = msg("Plain DeLong, as in pROC and SAS, gives {range}.", range=delong_range(ranking))
    return together([why, plain]) if why else ""
