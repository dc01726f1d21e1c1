"""Comparing models at an operating point: at the same volume, or at cutoffs that are alike.

`at_volume` has both models flag exactly as many cases. A volume that ends inside a tie takes that
tie pro rata, which is what breaking it at random would give on average. No rule can split a tie, so
`match_up` compares real cutoffs, and finds the cases on which they disagree.
"""

import math
from collections.abc import Collection, Sequence
from dataclasses import dataclass, replace
from typing import Literal

import numpy as np

from metrics_core.analysis.comparison import (
    SharedRows,
    Verdict,
    holm_adjusted,
    in_order,
    verdict_of,
    z_test,
)
from metrics_core.base import InputError, msg
from metrics_core.choice import Goal, Limit, Swaps, choose, nearest, recommend
from metrics_core.money import Payoff, measure
from metrics_core.numeric import Z95, Array, Estimate
from metrics_core.sweep import METRICS, Cells, Dataset, Event, Point, Points, Sweep

Basis = Literal["volume", "recall", "bad_rate", "best"]
_CAUGHT = Payoff(Cells(1.0, 0.0, 0.0, 0.0))
_SPARED = Payoff(Cells(0.0, 0.0, 0.0, 1.0))
"""Payoffs that count the positives flagged, and the negatives passed."""


@dataclass(frozen=True)
class Volume:
    """How much to flag: a number of cases, or a share of them."""

    size: float
    is_share: bool = False

    def __post_init__(self) -> None:
        if not 0 < self.size <= (1 if self.is_share else math.inf):
            raise InputError(
                msg("Give a number of cases such as 500, or a share of them such as 0.05 or 5%.")
            )

    def among(self, cases: float) -> float:
        """The number of cases to flag out of this many."""
        return self.size * cases if self.is_share else self.size


def volume_of(data: Dataset, model: str, rows: Array) -> float:
    """The weighted number of cases in the mask `rows` that have a score and an outcome."""
    cells = Swaps.of_flags(data, model, data.sweep(model).total, np.zeros(len(rows)), rows).cells
    return cells.tp + cells.fp


@dataclass(frozen=True, eq=False)
class TopCases:
    """The cases that a model ranks first, up to a volume."""

    sweep: Sweep
    split: int
    """The first split that flags at least that many."""
    part: float
    """How much is taken of the tie that this split adds."""

    @classmethod
    def of(cls, sweep: Sweep, volume: float) -> "TopCases":
        """The first `volume` weighted cases of a sweep."""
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
        """The confusion matrix of flagging these cases."""

        def between(ends: Cells[Array]) -> Cells[Array]:
            return Cells(*(end[:1] + self.part * np.diff(end) for end in ends))

        return self.sweep.splits(slice(self.split - 1, self.split + 1)).derive(between)

    def taken(self, scores: Array) -> Array:
        """How much of each row is flagged: all or none, or `part` of it in the last tie."""
        is_higher = self.sweep.direction == "higher"
        edge = self.sweep.distinct[-self.split if is_higher else self.split - 1]
        return np.where(scores == edge, self.part, scores > edge if is_higher else scores < edge)


@dataclass(frozen=True, eq=False)
class AtVolume:
    """A challenger against the champion, when each flags the same volume of their shared rows."""

    shared: SharedRows
    cases: float
    flagged: float
    tops: tuple[Points, Points]
    """The champion's confusion matrix, then the challenger's."""
    splits_a_tie: bool
    caught: Estimate
    """How many more positives the challenger flags, and so how many more negatives it passes."""
    profit: Estimate | None
    p_adjusted: float
    """The p-value of `gain`; NaN on too few cases. `standings` applies Holm's correction."""

    @property
    def gain(self) -> Estimate:
        """The gain in profit if there is a payoff, and otherwise in positives caught."""
        return self.profit or self.caught

    @property
    def verdict(self) -> Verdict:
        """Whether the challenger is "better" or "worse"; "same" if this data cannot tell."""
        return verdict_of(self.gain.value, self.p_adjusted)

    @property
    def treats_all_alike(self) -> bool:
        """Whether the volume is none of the cases, or all of them."""
        return not 0 < self.flagged < self.cases

    def per_thousand(self, total: Estimate) -> Estimate:
        """One of its gains, for each thousand of the cases that it is over."""
        return Estimate(*(1000 * one / self.cases for one in (total.value, *total.interval)))


def at_volume(
    shared: SharedRows, volume: float, payoff: Payoff | None = None, scale: float = 1
) -> AtVolume:
    """Compare two models that each flag `volume` weighted cases. `scale` multiplies every total."""
    data, sweep = shared.data, shared.data.sweep(shared.champion)
    volume, total = min(volume, sweep.total), sweep.total * scale
    first, second = TopCases.of(sweep, volume), TopCases.of(data.sweep(shared.challenger), volume)
    was = first.taken(data.models[shared.champion].scores)
    now = second.taken(data.models[shared.challenger].scores)
    swaps = Swaps.of_flags(data, shared.champion, total, was, now)
    caught = swaps.gain(_CAUGHT, same_volume=True)
    profit = swaps.gain(payoff, same_volume=True) if payoff else None
    gain = profit or caught
    _, p = z_test(gain.value, (gain.high - gain.value) / Z95)
    old, new = (replace(top, sweep=top.sweep.scaled_to(total)).points for top in (first, second))
    tie = any(0 < top.part < 1 for top in (first, second))
    judged = p if shared.has_enough else math.nan
    return AtVolume(shared, total, volume * scale, (old, new), tie, caught, profit, judged)


@dataclass(frozen=True, eq=False)
class Standings:
    """Every challenger that shares rows with the champion, at the operating point."""

    pairs: dict[str, AtVolume]
    """By challenger, the best first."""
    order: list[str]
    """Those and the champion, the best first."""
    winner: str | None
    """Of those that gain beyond noise, allowing for their number, the best."""
    tied_with: tuple[str, ...]
    """The others that beat the champion or might, and that the winner does not clearly beat."""
    excluded: Collection[str] = ()

    @property
    def strongest(self) -> str | None:
        """The winner, or else the challenger that comes nearest to being one."""
        return self.winner or next((name for name in self.pairs if name not in self.excluded), None)

    @property
    def champion_wins(self) -> bool:
        """Whether every challenger is worse beyond noise."""
        return bool(self.pairs) and all(one.verdict == "worse" for one in self.pairs.values())


def standings(
    data: Dataset, pairs: Sequence[AtVolume], payoff: Payoff | None, excluded: Collection[str] = ()
) -> Standings:
    """Rank the challengers and name the winner. Those `excluded` are listed, but get no verdict."""
    tests = [math.nan if one.shared.challenger in excluded else one.p_adjusted for one in pairs]
    judged = {
        one.shared.challenger: replace(one, p_adjusted=p)
        for one, p in zip(pairs, holm_adjusted(tests), strict=True)
    }

    def head_to_head(both: SharedRows) -> AtVolume:
        fuller = max(judged[both.champion], judged[both.challenger], key=lambda one: one.cases)
        cases = both.data.sweep(both.champion).total
        return at_volume(both, fuller.flagged / fuller.cases * cases, payoff)

    gains = {
        one.shared: math.nan if one.treats_all_alike else one.gain.value / one.cases
        for one in pairs
    }
    better = [name for name, one in judged.items() if one.verdict == "better"]
    order = in_order(data, gains, better, lambda both: head_to_head(both).gain.value)
    ordered = {name: judged[name] for name in order if name in judged}
    winner = next((name for name in ordered if name in better), None)
    if winner is None:
        return Standings(ordered, order, None, (), excluded)

    def is_beaten(name: str) -> bool:
        # To be the one best, it must win every one of these tests, so they need no correction.
        both = SharedRows.of(data, name, winner)
        return both.has_enough and head_to_head(both).verdict == "better"

    others = (n for n, one in ordered.items() if n != winner and one.verdict != "worse")
    level = tuple(name for name in others if name not in excluded and not is_beaten(name))
    return Standings(ordered, order, winner, level, excluded)


@dataclass(frozen=True)
class Crossing:
    """The share flagged at which the lead passes from one model to the other."""

    flagged_share: float
    challenger_leads_below: bool


def crossing(shared: SharedRows, flagged_share: float) -> Crossing | None:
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
        [TopCases.of(sweep, volume).points.cells.tp.item() for volume in volumes]
        for sweep in (champion, challenger)
    ]
    lead = np.diff(caught, axis=0)[0] * (1 if below == "better" else -1)
    return Crossing(float(shares[lead.cumsum().argmax()]), below == "better")


@dataclass(frozen=True, eq=False)
class Matchup:
    """Two models, each at a real cutoff. Ties may make them flag different volumes."""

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


def match_up(
    shared: SharedRows,
    threshold: float,
    basis: Basis = "volume",
    *,
    goal: Goal | None = None,
    payoff: Payoff | None = None,
    scale: float = 1,
    event: Event | None = None,
) -> Matchup:
    """Compare the champion at `threshold` with the challenger at a cutoff matched on `basis`.

    The challenger matches the champion's volume, its recall, or the event rate of what it passes
    ("bad_rate"). On "best", each takes its recommended cutoff for `goal`. `scale` multiplies every
    total.
    """
    data, models = shared.data, (shared.champion, shared.challenger)
    champion, challenger = (data.sweep(name) for name in models)
    if scale != 1:
        champion, challenger = (one.scaled_to(one.total * scale) for one in (champion, challenger))
    named = (event or Event()).key
    matched, other = True, equal_volume(champion, threshold, challenger)
    if basis == "best":
        first, second = (
            recommend(sweep, goal or Goal(), payoff) for sweep in (champion, challenger)
        )
        threshold, other = first.point.threshold, second.point.threshold
        matched = first.feasible and second.feasible
    elif basis != "volume":
        key = named("recall" if basis == "recall" else "false_omission_rate")
        if not math.isnan(level := getattr(champion.at(threshold), key)):
            limit = Limit(key, ">=" if basis == "recall" else "<=", level)
            choice = choose(challenger, Goal(named("passed"), (limit,)))
            other, matched = choice.point.threshold, choice.feasible

    before, after = data.flagged(models[0], threshold), data.flagged(models[1], other)
    swaps = Swaps.of_flags(data, models[0], champion.total, before, after)
    rows = swaps.rows
    return Matchup(
        champion.at(threshold),
        challenger.at(other),
        rows[after[rows]],
        rows[before[rows]],
        swaps.cells,
        swaps.gain(_CAUGHT),
        swaps.gain(_SPARED),
        swaps.gain(payoff) if payoff else None,
        matched,
    )


def equal_volume(source: Sweep, threshold: float, target: Sweep) -> float:
    """The cutoff on `target` that comes nearest to the share that `threshold` flags on `source`."""
    return nearest(target, "flagged_share", source.at(threshold).flagged_share)
