"""Models that flag exactly as many cases as each other, and which of them wins.

A volume that ends inside a tie takes that tie pro rata, which is what breaking it at random would
give on average. That is for comparing only: no rule splits a tie.
"""

import math
from collections.abc import Collection, Sequence
from dataclasses import dataclass, replace

import numpy as np

from metrics_core.analysis.comparison import (
    FEWEST_TO_COMPARE,
    Shared,
    Verdict,
    adjusted,
    verdict,
    z_test,
)
from metrics_core.analysis.swaps import CAUGHT, Swaps
from metrics_core.base import InputError, msg
from metrics_core.money import Payoff, measure
from metrics_core.numeric import Z95, Array, Estimate
from metrics_core.sweep import Cells, Dataset, Points, Sweep


@dataclass(frozen=True, eq=False)
class Top:
    """The cases that a model ranks first, up to a volume."""

    sweep: Sweep
    split: int
    """The first split that flags at least that many."""
    part: float
    """How much is taken of the tie that this split adds."""

    @classmethod
    def of(cls, sweep: Sweep, volume: float) -> "Top":
        slack = 1e-12 * sweep.total  # sums of weights differ in their last digits
        low, high = 0, sweep.last_split
        while True:  # a thousandth of the range at a time
            splits = np.append(np.arange(low, high, 1 + (high - low) // 1000), high)
            flagged = measure(sweep.splits(splits), "flagged")
            at = int(np.searchsorted(flagged[1:-1], volume - slack))
            low, high = splits[at : at + 2].tolist()
            if high - low == 1:
                break
        before, after = flagged[at : at + 2].tolist()
        whole = volume >= after - slack
        return cls(sweep, high, 1.0 if whole else max(volume - before, 0) / (after - before))

    @property
    def points(self) -> Points:
        def between(ends: Cells[Array]) -> Cells[Array]:
            return Cells(*(end[:1] + self.part * np.diff(end) for end in ends))

        return self.sweep.splits(slice(self.split - 1, self.split + 1)).derive(between)

    def sides(self, scores: Array) -> tuple[Array, Array]:
        """The rows that are flagged outright, and those in the last tie."""
        if self.sweep.direction == "higher":
            edge = self.sweep.distinct[-self.split]
            return scores > edge, scores == edge
        edge = self.sweep.distinct[self.split - 1]
        return scores < edge, scores == edge


@dataclass(frozen=True, eq=False)
class AtVolume:
    """A challenger against the champion, when each flags the same volume of their shared rows."""

    shared: Shared
    cases: float
    flagged: float
    tops: tuple[Points, Points]
    """The champion's matrix, then the challenger's."""
    splits_a_tie: bool
    caught: Estimate
    """How many more positives the challenger flags, and so how many more negatives it passes."""
    profit: Estimate | None
    p_adjusted: float
    """Of `gain`, and NaN on too few cases. Corrected only once it stands among others."""

    @property
    def gain(self) -> Estimate:
        """What the models are judged by: money where there is any."""
        return self.profit or self.caught

    @property
    def verdict(self) -> Verdict:
        return verdict(self.gain.value, self.p_adjusted)


def at_volume(
    shared: Shared, volume: float, payoff: Payoff | None = None, scale: float = 1
) -> AtVolume:
    """Each model flags `volume` of the weighted cases. `scale` then multiplies every total."""
    data, models = shared.data, (shared.champion, shared.challenger)
    sweep = data.sweep(shared.champion)
    volume, total = min(volume, sweep.total), sweep.total * scale
    first, second = (Top.of(data.sweep(name), volume) for name in models)
    (was, was_tied), (now, now_tied) = (
        top.sides(data.models[name].scores)
        for top, name in zip((first, second), models, strict=True)
    )
    rows = np.flatnonzero(((was != now) | was_tied | now_tied) & data.used(shared.champion))
    change = (now[rows] + second.part * now_tied[rows]) - (was[rows] + first.part * was_tied[rows])
    moves = np.abs(change) > 1e-12
    swaps = Swaps.of(data, rows[moves], change[moves], sweep.scaled_to(total).scale)
    caught = swaps.gain(CAUGHT, same_volume=True)
    profit = swaps.gain(payoff, same_volume=True) if payoff else None
    gain = profit or caught
    _, p = z_test(gain.value, (gain.high - gain.value) / Z95)
    old, new = (replace(top, sweep=top.sweep.scaled_to(total)).points for top in (first, second))
    tie = any(0 < top.part < 1 for top in (first, second))
    judged = p if shared.rarer >= FEWEST_TO_COMPARE else math.nan
    return AtVolume(shared, total, volume * scale, (old, new), tie, caught, profit, judged)


@dataclass(frozen=True)
class Volume:
    """So many cases, or a share of them."""

    size: float
    is_share: bool = False

    def __post_init__(self) -> None:
        if not 0 < self.size <= (1 if self.is_share else math.inf):
            raise InputError(
                msg("Give a number of cases such as 500, or a share of them such as 0.05 or 5%.")
            )

    def among(self, cases: float) -> float:
        return self.size * cases if self.is_share else self.size


def volume_of(data: Dataset, model: str, rows: Array) -> float:
    """The weighted cases among some rows that a model scored and that have an outcome."""
    at = np.flatnonzero(rows & data.used(model))
    cells = Swaps.of(data, at, np.ones(len(at)), data.sweep(model).scale).cells
    return cells.tp + cells.fp


@dataclass(frozen=True, eq=False)
class Standings:
    """Every challenger that shares rows with the champion, at the operating point."""

    pairs: dict[str, AtVolume]
    """By challenger, the greatest gain first."""
    winner: str | None
    """Of those that gain beyond noise, allowing for their number, the one that gains most."""
    level_with: tuple[str, ...]
    """The others that beat the champion or might, and that the winner does not clearly beat."""
    barred: Collection[str] = ()

    @property
    def strongest(self) -> str | None:
        """The winner, or else the challenger that comes nearest to being one."""
        return self.winner or next((name for name in self.pairs if name not in self.barred), None)

    @property
    def champion_wins(self) -> bool:
        return bool(self.pairs) and all(one.verdict == "worse" for one in self.pairs.values())


def standings(
    data: Dataset, pairs: Sequence[AtVolume], payoff: Payoff | None, barred: Collection[str] = ()
) -> Standings:
    """Name the winner. Models that are `barred` are listed, and get no verdict."""
    tests = [math.nan if one.shared.challenger in barred else one.p_adjusted for one in pairs]
    judged = (replace(one, p_adjusted=p) for one, p in zip(pairs, adjusted(tests), strict=True))
    ordered = {one.shared.challenger: one for one in sorted(judged, key=lambda x: -x.gain.value)}
    winner = next((name for name, one in ordered.items() if one.verdict == "better"), None)
    if winner is None:
        return Standings(ordered, None, (), barred)
    share = ordered[winner].flagged / ordered[winner].cases

    def is_beaten(name: str) -> bool:
        # To be the one best, it must win every one of these tests, so they need no correction.
        both = Shared.of(data, name, winner)
        if not both.rarer:
            return False
        return at_volume(both, share * both.data.sweep(name).total, payoff).verdict == "better"

    others = (n for n, one in ordered.items() if n != winner and one.verdict != "worse")
    level = tuple(name for name in others if name not in barred and not is_beaten(name))
    return Standings(ordered, winner, level, barred)
