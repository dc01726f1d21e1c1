"""Two models at real cutoffs that are like for like, and the cases on which they disagree."""

import math
from dataclasses import dataclass
from typing import Literal

import numpy as np

from metrics_core.analysis.comparison import Shared
from metrics_core.analysis.swaps import CAUGHT, SPARED, Swaps
from metrics_core.analysis.volume import Top, at_volume
from metrics_core.choice import Goal, Limit, choose, nearest
from metrics_core.money import Payoff
from metrics_core.numeric import Array, Estimate
from metrics_core.sweep import METRICS, Cells, Event, Point, Sweep

Basis = Literal["volume", "recall", "bad_rate", "best"]


@dataclass(frozen=True, eq=False)
class Matchup:
    """A cutoff cannot split a tie, so the two may flag different volumes on any basis."""

    champion: Point
    challenger: Point
    newly_flagged: Array
    """The positions of the rows that only the challenger flags."""
    newly_passed: Array
    swaps: Cells[float]
    """The cases that changed sides, by the cell that the challenger puts them in."""
    positives_gained: Estimate
    """How many more positives the challenger flags, with a paired interval."""
    negatives_spared: Estimate
    profit_gained: Estimate | None
    matched: bool
    """False when the challenger has no cutoff that reaches the champion's figure."""

    def swap_rate(self, key: str) -> float:
        """A metric of the swapped cases alone, such as the precision of the newly flagged."""
        return METRICS[key].compute(Cells(*map(np.asarray, self.swaps))).item()

    def more(self, side: str) -> float:
        """How many more cases the challenger has "flagged", or "passed"."""
        return getattr(self.challenger, side) - getattr(self.champion, side)


def equal_volume(source: Sweep, threshold: float, target: Sweep) -> float:
    """The cutoff on `target` that comes nearest to the share that `threshold` flags on `source`."""
    return nearest(target, "flagged_share", source.at(threshold).flagged_share)


def match_up(
    shared: Shared,
    threshold: float,
    basis: Basis = "volume",
    *,
    goal: Goal | None = None,
    payoff: Payoff | None = None,
    scale: float = 1,
    event: Event | None = None,
) -> Matchup:
    """Set the challenger against the champion at `threshold`. `scale` multiplies every total."""
    data, models = shared.data, (shared.champion, shared.challenger)
    champion, challenger = (data.sweep(name) for name in models)
    if scale != 1:
        champion, challenger = (one.scaled_to(one.total * scale) for one in (champion, challenger))
    named = (event or Event()).key
    matched, other = True, equal_volume(champion, threshold, challenger)
    if basis == "best":
        first, second = (choose(sweep, goal, payoff) for sweep in (champion, challenger))
        threshold, other = first.point.threshold, second.point.threshold
        matched = first.feasible and second.feasible
    elif basis != "volume":
        key = named("recall" if basis == "recall" else "false_omission_rate")
        if not math.isnan(level := getattr(champion.at(threshold), key)):
            limit = Limit(key, ">=" if basis == "recall" else "<=", level)
            choice = choose(challenger, Goal(named("passed"), (limit,)))
            other, matched = choice.point.threshold, choice.feasible

    before, after = data.flagged(models[0], threshold), data.flagged(models[1], other)
    rows = np.flatnonzero(data.used(models[0]) & (before != after))
    swaps = Swaps.of(data, rows, np.where(after[rows], 1.0, -1.0), champion.scale)
    return Matchup(
        champion.at(threshold),
        challenger.at(other),
        rows[after[rows]],
        rows[before[rows]],
        swaps.cells,
        swaps.gain(CAUGHT),
        swaps.gain(SPARED),
        swaps.gain(payoff) if payoff else None,
        matched,
    )


@dataclass(frozen=True)
class Crossing:
    flagged_share: float
    challenger_leads_below: bool


def crossing(shared: Shared, flagged_share: float) -> Crossing | None:
    """Where the lead changes hands, between half and twice the smaller side of the cutoff.

    Each model must catch more than the other, beyond noise, at one end of that range.
    """
    champion, challenger = map(shared.data.sweep, (shared.champion, shared.challenger))
    smaller = min(flagged_share, 1 - flagged_share)
    shares = np.linspace(smaller / 2, min(2 * smaller, 0.75), 25)
    shares = shares if smaller == flagged_share else 1 - shares[::-1]
    volumes = shares * champion.total
    below, above = (at_volume(shared, volume).verdict for volume in volumes[[0, -1]])
    if {below, above} != {"better", "worse"}:
        return None
    caught = [
        [Top.of(sweep, volume).points.cells.tp.item() for volume in volumes]
        for sweep in (champion, challenger)
    ]
    lead = np.diff(caught, axis=0)[0] * (1 if below == "better" else -1)
    return Crossing(float(shares[lead.cumsum().argmax()]), below == "better")
