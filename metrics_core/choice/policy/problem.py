"""Choosing a policy of a given shape: on all the cases, or without one fold of them."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace

from metrics_core.base import cached_property
from metrics_core.choice.policy.groups import Grouping
from metrics_core.choice.policy.knapsack import Answer, Pick
from metrics_core.choice.policy.margins import best_with_margins
from metrics_core.choice.policy.policy import Cutoffs, GroupSweeps, Outcome, Policy
from metrics_core.choice.policy.search import GroupCounts, Search, is_nonlinear
from metrics_core.choice.policy.time_limit import TimeLimit
from metrics_core.choice.search import Choice, Goal
from metrics_core.choice.steady import recommend
from metrics_core.money import Payoff, Review, added, measure
from metrics_core.numeric import Array, shortest_between
from metrics_core.sweep import Points, Sweep


@dataclass(frozen=True)
class BestPolicies:
    """The best policy of each shape, or None where none was found that meets the limits."""

    one_cutoff: Policy | None = None
    for_everyone: Policy | None = None
    """With a band, if there are reviews."""
    best: Policy | None = None


@dataclass(frozen=True)
class SearchResult:
    """What a search on all the cases chose, and a bound on what any policy could earn."""

    chosen: BestPolicies
    single: Choice
    """The recommended cutoff or, if none meets the limits, the nearest to them."""
    totals: Goal
    """The goal for its rivals and for the folds, in which a total stands for a limit per period."""
    bound: float
    """No policy of this shape earns more within the limits. −infinity if none meets them."""
    stopped_early: bool = False
    review_price: float = 0.0


@dataclass(frozen=True)
class PolicyProblem:
    """The problem to solve. A `review` allows bands, and a `grouping` cutoffs by group."""

    whole: Sweep
    parts: GroupSweeps
    """The same cases by group, and at the same volume."""
    goal: Goal
    payoff: Payoff
    review: Review | None
    grouping: Grouping | None

    def without_band(self) -> "PolicyProblem":
        """The same problem with no reviews allowed."""
        return replace(self, review=None)

    def outcome(self, policy: Policy) -> Outcome:
        """A policy's matrix on all the cases."""
        parts = self.parts if policy.groups else GroupSweeps((self.whole,))
        return parts.outcome(policy, self.review)

    def profit(self, policy: Policy) -> float:
        """What a policy earns on all the cases."""
        return measure(self.outcome(policy).points, "profit", self.payoff).item()

    def merit(self, policy: Policy) -> tuple[float, float]:
        """A sort key for policies that meet the limits: the usual margins first, then profit."""
        lack = self.goal.lack(self.outcome(policy).points, self.payoff).item()
        return -lack, self.profit(policy)

    def quickly(self, parts: Sequence[Points], stops: Array, time_limit: TimeLimit) -> BestPolicies:
        """A quick search on other cases, given as each group's matrices at the same `stops`."""

        def cutoffs(pick: Pick) -> Cutoffs:
            return Cutoffs(*stops[list(pick)].tolist())

        def search(
            groups: list[GroupCounts], review: Review | None, start: list[Pick] | None
        ) -> list[Pick] | None:
            asked = Search(groups, self.goal, self.payoff, review, time_limit)
            return best_with_margins(asked, start, quick=True)[1].picks

        whole = [GroupCounts(added(*parts))]
        if not (whole[0].points.cells.tp[-1] > 0 and whole[0].points.cells.fp[-1] > 0):
            return BestPolicies()
        picks = single = search(whole, None, None)
        if self.review:
            picks = search(whole, self.review, single)
        best = common = Policy(cutoffs(picks[0])) if picks else None
        if self.grouping:
            start = picks and picks * len(parts)
            picks = search(_group_counts(parts, self.held(start)), self.review, start)
            best = self.policy(list(map(cutoffs, picks)), common) if picks else None
        return BestPolicies(Policy(cutoffs(single[0])) if single else None, common, best)

    def held(self, start: list[Pick] | None) -> Pick | None:
        """Everyone else's stops, where they have cases, but too few to choose their own."""
        assert self.grouping
        is_held = self.parts.sweeps[-1].total and not self.grouping.others_are_enough
        return start[-1] if start and is_held else None

    def policy(self, rules: list[Cutoffs], usual: Policy | None) -> Policy:
        """The policy with these cutoffs for each group. Too few others get the `usual` ones."""
        assert self.grouping
        others = usual.cutoffs if usual and not self.grouping.others_are_enough else rules[-1]
        groups = zip(self.grouping.names, rules[:-1], strict=True)
        return Policy(others, self.grouping.column, tuple(groups))

    def for_each_group(self, common: Policy) -> Policy:
        """A policy for everyone, written out as the same cutoffs for each group."""
        rules = [common.cutoffs] * len(self.parts.sweeps)
        return self.policy(rules, common) if self.grouping else common


class Searches:
    """Searches of every split for one problem, under varying limits. They share their tables."""

    def __init__(self, problem: PolicyProblem, time_limit: TimeLimit) -> None:
        self.problem, self.time_limit = problem, time_limit
        self.single = recommend(problem.whole, problem.goal, problem.payoff)
        self.nearest = Policy.at(self.single.point.threshold)
        self.one_cutoff = self.nearest if self.single.feasible else None
        self._by_group: dict[Pick | None, Search] = {}

    def exactly(self, totals: Goal) -> SearchResult:
        """The best policy of each shape under `totals`, a goal with no limit per period."""
        problem, common = self.problem, self.one_cutoff
        search, answer = None, Answer(None, problem.profit(common) if common else -math.inf)
        is_linear = not is_nonlinear(totals.on_file)
        if problem.review:
            search, answer = best_with_margins(self._everyone.under(totals), self._single_picks)
            common = self._common(answer.picks)
        bound = answer.bound if is_linear or not search else math.inf
        best = common
        if problem.grouping:
            start = self._start(common := self.steadied(common))
            held = problem.held(start)
            is_bounded = is_linear and not (held and answer.stopped_early)
            search, answer = best_with_margins(self._groups(held).under(totals), start)
            bound = answer.bound if is_bounded else math.inf
            best = self._policy(answer.picks, common)
            if common and answer.picks == start and not totals.exact:
                best = problem.for_each_group(common)
        bound = self.bound(totals) if bound == math.inf else bound
        if best and (steady := self.steadied(best)) and steady != best:
            # What the peak earns over the steady cutoff is luck, and no better policy.
            bound -= problem.profit(best) - problem.profit(steady)
            best = common = steady
        return SearchResult(
            BestPolicies(self.one_cutoff, common, best),
            self.single,
            totals,
            bound,
            answer.stopped_early,
            search.review_price(answer.picks) if search and answer.picks else 0.0,
        )

    def steadied(self, policy: Policy | None) -> Policy | None:
        """The recommended cutoff in place of any other single one, so that there is one answer."""
        is_other = policy and policy.is_one_cutoff and not self.problem.goal.exact
        return self.one_cutoff or policy if is_other else policy

    def roughly_for_everyone(self, totals: Goal) -> Policy | None:
        """A quick guess at the best policy without groups, which may just miss a limit."""
        if not self.problem.review:
            return self.one_cutoff
        return self._common(_roughly(self._everyone.under(totals), self._single_picks))

    def roughly_by_group(self, common: Policy | None, totals: Goal) -> Policy | None:
        """A quick guess by group. `common` is for those too few to choose their own cutoffs."""
        start = self._start(common)
        search = self._groups(self.problem.held(start)).under(totals)
        return self._policy(_roughly(search, start), common)

    def bound(self, totals: Goal) -> float:
        """No policy of this shape that meets these limits earns more."""
        search = self._groups(None) if self.problem.grouping else self._everyone
        return search.under(totals).bound()

    def _search(self, groups: list[GroupCounts]) -> Search:
        problem, is_proxy = self.problem, any(limit.per for limit in self.problem.goal.limits)
        return Search(
            groups, problem.goal, problem.payoff, problem.review, self.time_limit, is_proxy
        )

    @cached_property
    def _everyone(self) -> Search:
        return self._search([GroupCounts(self.problem.whole.splits())])

    @property
    def _single_picks(self) -> list[Pick]:
        return [(self.single.split, self.single.split)]

    @cached_property
    def _splits(self) -> list[Points]:
        return [sweep.splits() for sweep in self.problem.parts.sweeps]

    def _groups(self, held: Pick | None) -> Search:
        if held not in self._by_group:
            self._by_group[held] = self._search(_group_counts(self._splits, held))
        return self._by_group[held]

    def _common(self, picks: list[Pick] | None) -> Policy | None:
        return Policy(_cutoffs(self.problem.whole, picks[0])) if picks else None

    def _start(self, common: Policy | None) -> list[Pick] | None:
        sweeps = self.problem.parts.sweeps
        return [_pick(sweep, common.cutoffs) for sweep in sweeps] if common else None

    def _policy(self, picks: list[Pick] | None, common: Policy | None) -> Policy | None:
        sweeps = self.problem.parts.sweeps
        # With no cases to go by, everyone else still needs a sensible rule.
        usual = common if sweeps[-1].total else common or self.nearest
        return self.problem.policy(list(map(_cutoffs, sweeps, picks)), usual) if picks else None


def _roughly(search: Search, start: list[Pick] | None) -> list[Pick] | None:
    if search.goal.limits_with_margin:
        return best_with_margins(search, start, quick=True)[1].picks
    return search.rough()


def _group_counts(parts: Sequence[Points], held: Pick | None) -> list[GroupCounts]:
    return [*map(GroupCounts, parts[:-1]), GroupCounts(parts[-1], held)]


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
