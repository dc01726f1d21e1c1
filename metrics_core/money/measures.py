"""Anything that can be aimed at or limited: the metrics, plus volumes and money."""

from metrics_core.base import InputError, listing, msg, quoted
from metrics_core.money.payoff import Payoff, profit, spending
from metrics_core.money.review import SHARES, ZONES, volume, zone
from metrics_core.money.uncertainty import profit_interval
from metrics_core.numeric import Array, Estimate
from metrics_core.sweep import FLAGGED, METRICS, PASSED, Points, add

VOLUMES = {"flagged": FLAGGED, "passed": PASSED}
MONEY = ("profit", "budget")
MEASURES = (*MONEY, *ZONES, *METRICS, "reviewed_share")


def check_measure(key: str, payoff: Payoff | None) -> None:
    if key not in MEASURES:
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


def measure(points: Points, key: str, payoff: Payoff | None = None) -> Array:
    if key in ZONES:
        return volume(points, key)
    if key in SHARES:
        return zone(points, SHARES[key]).value("flagged_share")
    if key in MONEY:
        return (profit if key == "profit" else spending)(points, payoff or Payoff())
    return points.value(key)


def interval(points: Points, key: str, payoff: Payoff | None = None) -> tuple[Array, Array]:
    if key in SHARES:
        return zone(points, SHARES[key]).interval("flagged_share")
    if key in ZONES:
        (low, high), total = interval(points, f"{key}_share"), add(points.cells)
        return total * low, total * high
    if key == "profit":
        return profit_interval(points, payoff or Payoff())
    if key == "budget":
        low, high = profit_interval(points, (payoff or Payoff()).of_outlay())
        return 0 - high, 0 - low
    return points.interval(key)


def estimates(points: Points, key: str, payoff: Payoff | None = None) -> list[Estimate]:
    """A measure with its interval, for each of the points."""
    return Estimate.each(measure(points, key, payoff), *interval(points, key, payoff))


def estimate(points: Points, key: str, payoff: Payoff | None = None) -> Estimate:
    return estimates(points, key, payoff)[0]


def better_sign(key: str) -> int:
    """−1 where less is better, else 1."""
    return -1 if key in METRICS and METRICS[key].better == "lower" else 1
