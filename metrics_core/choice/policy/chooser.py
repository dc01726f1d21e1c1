"""Choosing a policy of a given shape: on all the cases, or without one fold of them."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

import numpy as np

from metrics_core.base import cached_property
from metrics_core.choice.policy.budget import Budget
from metrics_core.choice.policy.grouping import Grouping
from metrics_core.choice.policy.held_out import folds
from metrics_core.choice.policy.knapsack import Answer
from metrics_core.choice.policy.menu import Pick
from metrics_core.choice.policy.outcome import Outcome, Parts
from metrics_core.choice.policy.policy import Cutoffs, Policy
from metrics_core.choice.policy.search import Ladder, Search, is_curved
from metrics_core.choice.search import Goal, choose
from metrics_core.money import Payoff, Review, added, measure
from metrics_core.numeric import Array, shortest_between
from metrics_core.sweep import Cells, Points, Sweep

_FOLD_STOPS = 4000
_STOPS_IN_A_ZONE = 20


@dataclass(frozen=True)
class Chosen:
    """Each is None if nothing of its shape was found that meets the limits."""

    one_cutoff: Policy | None = None
    for_everyone: Policy | None = None
    """With a band, if there are reviews."""
    best: Policy | None = None


@dataclass(frozen=True)
class Found:
    """What a search on all the cases chose, and how much it has proved."""

    chosen: Chosen
    nearest: Policy
    """The best single cutoff or, if none meets the limits, the nearest to them."""
    totals: Goal
    """The goal for its rivals and for the folds, in which a total stands for a limit per period."""
    bound: float
    """No policy of this shape earns more within the limits. −infinity if none meets them."""
    stopped_early: bool = False
    review_price: float = 0.0


@dataclass(frozen=True)
class Chooser:
    """A `review` allows bands, and a `grouping` cutoffs by group."""

    whole: Sweep
    parts: Parts
    """The same cases by group, and at the same volume."""
    goal: Goal
    payoff: Payoff
    review: Review | None
    grouping: Grouping | None

    def without_band(self) -> "Chooser":
        return replace(self, review=None)

    def outcome(self, policy: Policy) -> Outcome:
        parts = self.parts if policy.groups else Parts((self.whole,))
        return parts.outcome(policy, self.review)

    def profit(self, policy: Policy) -> float:
        return measure(self.outcome(policy).points, "profit", self.payoff).item()

    def quickly(self, parts: Sequence[Points], stops: Array, budget: Budget) -> Chosen:
        """On other cases, among some cutoffs that all the parts share."""

        def cutoffs(pick: Pick) -> Cutoffs:
            return Cutoffs(*stops[list(pick)].tolist())

        def search(
            ladders: list[Ladder], review: Review | None, start: list[Pick] | None
        ) -> list[Pick] | None:
            asked = Search(ladders, self.goal, self.payoff, review, budget)
            return asked.best(start, quick=True).picks

        whole = [Ladder(added(*parts))]
        if not (whole[0].points.cells.tp[-1] > 0 and whole[0].points.cells.fp[-1] > 0):
            return Chosen()
        picks = single = search(whole, None, None)
        if self.review:
            picks = search(whole, self.review, single)
        best = common = Policy(cutoffs(picks[0])) if picks else None
        if self.grouping:
            start = picks and picks * len(parts)
            picks = search(_ladders(parts, self.held(start)), self.review, start)
            best = self.policy(list(map(cutoffs, picks)), common) if picks else None
        return Chosen(Policy(cutoffs(single[0])) if single else None, common, best)

    def held(self, start: list[Pick] | None) -> Pick | None:
        """Everyone else's stops, where they have cases, but too few to choose their own."""
        assert self.grouping
        is_held = self.parts.sweeps[-1].total and not self.grouping.others_are_enough
        return start[-1] if start and is_held else None

    def policy(self, rules: list[Cutoffs], usual: Policy | None) -> Policy:
        assert self.grouping
        others = usual.cutoffs if usual and not self.grouping.others_are_enough else rules[-1]
        groups = zip(self.grouping.names, rules[:-1], strict=True)
        return Policy(others, self.grouping.column, tuple(groups))

    def for_each_group(self, common: Policy) -> Policy:
        rules = [common.cutoffs] * len(self.parts.sweeps)
        return self.policy(rules, common) if self.grouping else common


class Searches:
    """Among every split, under one goal on totals after another. They share what they can."""

    def __init__(self, chooser: Chooser, budget: Budget) -> None:
        self.chooser, self.budget = chooser, budget
        single = choose(chooser.whole, chooser.goal, chooser.payoff)
        self.nearest = Policy.at(single.point.threshold)
        self.one_cutoff = self.nearest if single.feasible else None
        self._by_group: dict[Pick | None, Search] = {}

    def exactly(self, totals: Goal) -> Found:
        chooser, common = self.chooser, self.one_cutoff
        search, answer = None, Answer(None, chooser.profit(common) if common else -math.inf)
        if chooser.review:
            search = self._everyone.under(totals)
            answer = search.best([_pick(chooser.whole, self.nearest.cutoffs)])
            common = self._common(answer.picks)
        best, is_bounded = common, not (search and is_curved(totals))
        if chooser.grouping:
            start = self._start(common)
            held = chooser.held(start)
            is_bounded = not (is_curved(totals) or (held and answer.stopped_early))
            search = self._groups(held).under(totals)
            answer = search.best(start)
            best = self._policy(answer.picks, common)
        return Found(
            Chosen(self.one_cutoff, common, best),
            self.nearest,
            totals,
            answer.bound if is_bounded else self.bound(totals),
            answer.stopped_early,
            search.review_price(answer.picks) if search and answer.picks else 0.0,
        )

    def roughly_for_everyone(self, totals: Goal) -> Policy | None:
        """As `Search.rough`, so it may just miss a limit."""
        if not self.chooser.review:
            return self.one_cutoff
        return self._common(self._everyone.under(totals).rough())

    def roughly_by_group(self, common: Policy | None, totals: Goal) -> Policy | None:
        """`common` is the rule for those who are too few to choose their own."""
        search = self._groups(self.chooser.held(self._start(common))).under(totals)
        return self._policy(search.rough(), common)

    def bound(self, totals: Goal) -> float:
        """No policy of this shape that meets these limits earns more."""
        search = self._groups(None) if self.chooser.grouping else self._everyone
        return search.under(totals).bound()

    def _search(self, ladders: list[Ladder]) -> Search:
        chooser, stands_in = self.chooser, any(limit.per for limit in self.chooser.goal.limits)
        return Search(ladders, chooser.goal, chooser.payoff, chooser.review, self.budget, stands_in)

    @cached_property
    def _everyone(self) -> Search:
        return self._search([Ladder(self.chooser.whole.splits())])

    @cached_property
    def _splits(self) -> list[Points]:
        return [sweep.splits() for sweep in self.chooser.parts.sweeps]

    def _groups(self, held: Pick | None) -> Search:
        if held not in self._by_group:
            self._by_group[held] = self._search(_ladders(self._splits, held))
        return self._by_group[held]

    def _common(self, picks: list[Pick] | None) -> Policy | None:
        return Policy(_cutoffs(self.chooser.whole, picks[0])) if picks else None

    def _start(self, common: Policy | None) -> list[Pick] | None:
        sweeps = self.chooser.parts.sweeps
        return [_pick(sweep, common.cutoffs) for sweep in sweeps] if common else None

    def _policy(self, picks: list[Pick] | None, common: Policy | None) -> Policy | None:
        sweeps = self.chooser.parts.sweeps
        # With no cases to go by, everyone else still needs a sensible rule.
        usual = common if sweeps[-1].total else common or self.nearest
        return self.chooser.policy(list(map(_cutoffs, sweeps, picks)), usual) if picks else None


def _ladders(parts: Sequence[Points], held: Pick | None) -> list[Ladder]:
    return [*map(Ladder, parts[:-1]), Ladder(parts[-1], held)]


def fold_stops(whole: Sweep, found: Outcome) -> Array:
    """Cutoffs for the folds to choose among: thinned, but still fine within the narrowest zone."""
    narrowest = min(cases for cases in (found.flagged, found.reviewed, found.passed) if cases)
    needed = _STOPS_IN_A_ZONE * len(found.policy.rules) * whole.total / narrowest
    steps = int(min(max(_FOLD_STOPS, needed), whole.last_split))
    return whole.boundaries(np.linspace(0, whole.last_split, steps + 1).round().astype(np.intp))


def cross_validation(parts: Parts, stops: Array) -> Iterator[tuple[Parts, list[Points]]]:
    """Each fold, and the other cases at each stop, scaled up to the volume that limits refer to."""
    everyone, total = [sweep.at_each(stops) for sweep in parts.sweeps], parts.total
    for fold in folds(parts):
        if 0 < fold.total < total:
            factor, pairs = total / (total - fold.total), zip(everyone, fold.sweeps, strict=True)
            yield fold, [_without(whole, own.at_each(stops), factor) for whole, own in pairs]


def _without(whole: Points, part: Points, factor: float) -> Points:
    def sums(weight: int, amount: int) -> Cells[Array]:
        pairs = zip(whole.sums(weight, amount), part.sums(weight, amount), strict=True)
        return Cells(*(np.maximum(cell - own, 0) * factor**weight for cell, own in pairs))

    return Points(sums, restated=whole.restated)


def _pick(sweep: Sweep, cutoffs: Cutoffs) -> Pick:
    flagged, reach = sweep.split_of([cutoffs.threshold, cutoffs.reach(sweep.direction)]).tolist()
    return flagged, reach


def _cutoffs(sweep: Sweep, pick: Pick) -> Cutoffs:
    flagged, reach = pick
    if reach == flagged:
        return Cutoffs(sweep.cutoff(flagged))
    if reach < sweep.last_split:
        return Cutoffs(sweep.cutoff(flagged), sweep.cutoff(reach))
    # A band that takes in all the rest still ends at a number, since JSON has no infinity.
    low, high = sweep.distinct[[0, -1]]
    room = 2 * max(abs(low), abs(high)) or sweep.dtype.type(1)
    beyond = (low - room, low) if sweep.direction == "higher" else (high, high + room)
    return Cutoffs(sweep.cutoff(flagged), shortest_between(*beyond))
