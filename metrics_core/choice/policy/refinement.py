"""The best policy with a band, with groups or with both, and whether it is worth having."""

import math
from dataclasses import dataclass, replace
from typing import Literal

from metrics_core.base import msg
from metrics_core.choice.policy.groups import Grouping
from metrics_core.choice.policy.held_out import (
    FOLDS,
    Judged,
    cross_validation,
    fold_stops,
    paired_gain,
)
from metrics_core.choice.policy.knapsack import TOLERANCE
from metrics_core.choice.policy.policy import GroupSweeps, Outcome, Policy
from metrics_core.choice.policy.problem import BestPolicies, PolicyProblem, Searches, SearchResult
from metrics_core.choice.policy.search import is_nonlinear
from metrics_core.choice.policy.time_limit import TimeLimit, time_limited
from metrics_core.choice.search import Choice
from metrics_core.numeric import Estimate
from metrics_core.sweep import Dataset

Step = Literal["band", "groups"]
NEEDS_MONEY = msg(
    "Reviews and cutoffs by group are chosen for profit, so first say what each outcome costs or "
    "earns."
)
SEARCHING = msg("Searching for the best policy…")
_Trial = tuple[GroupSweeps, BestPolicies, Policy | None]
"""Held-out cases, what was chosen without them, and the best that lacks the step judged."""


@dataclass(frozen=True)
class Refinement:
    """The best policy found, and its held-out gain. Money and counts are at the search's volume."""

    outcome: Outcome
    """Of the best policy found, on the rows that chose it."""
    feasible: bool
    """When False, none was found that meets the limits, and this is the nearest single cutoff."""
    single: Choice
    """The recommended cutoff or, if none meets the limits, the nearest to them."""
    profit: float
    profit_one_cutoff: float
    """Of the recommended cutoff. NaN if none meets the limits."""
    gain_held_out: Estimate
    """Over the best single cutoff, on rows that chose neither. NaN if there is no such cutoff."""
    step: Step
    """The refinement that is judged."""
    gain_of_step: Estimate
    """As `gain_held_out`, but over the best policy that lacks only that refinement."""
    step_is_needed: bool
    """Whether the limits cannot be met without it."""
    holdout_cases: float | None
    """The cases that judged the gains, before any scaling. None if five folds did."""
    review_price: float
    """What one more review would add. 0 if the capacity is not what holds the band back."""
    bound: float
    """No policy of this shape earns more within the limits, as moved by their usual margins.

    −infinity if none meets the limits even on the file.
    """
    stopped_early: bool
    """Whether the search ran out of time or of nodes before it reached the bound."""
    is_approximate: bool
    """Whether it approximated a limit: one per period, a non-linear one, or a safe one."""
    tested: bool
    """When False, there was no policy or no time to test, and the gains are undefined."""

    @property
    def is_impossible(self) -> bool:
        """Whether it is certain that no such policy meets the limits."""
        return not self.feasible and self.bound == -math.inf

    @property
    def may_earn_more(self) -> float:
        """The most that a better policy could add, on the same rows."""
        room = self.bound - self.profit
        return room if room > 1e-9 * abs(self.profit) else 0.0

    @property
    def may_earn_more_share(self) -> float:
        """Of this policy's profit or loss. NaN if it has neither."""
        return self.may_earn_more / abs(self.profit) if self.profit else math.nan

    @property
    def is_best(self) -> bool:
        """Whether no policy earns more, to within the tolerance at which a full search stops."""
        allowed = 0 if self.stopped_early else TOLERANCE * abs(self.bound)
        return self.feasible and self.may_earn_more <= allowed

    @property
    def policy(self) -> Policy:
        return self.outcome.policy

    @property
    def takes_step(self) -> bool:
        """Whether the best policy makes any use of the refinement."""
        return self.policy.has_band if self.step == "band" else bool(self.policy.groups)

    @property
    def recommended(self) -> bool:
        """Whether the whole interval of `gain_of_step` lies above zero."""
        is_used = self.policy.has_band if self.step == "band" else self.policy.groups_differ
        return is_used and self.gain_of_step.sign > 0


def _parted(data: Dataset, model: str, grouping: Grouping | None) -> GroupSweeps:
    return GroupSweeps.of(
        data, model, *((grouping.members, grouping.names) if grouping else (None, ()))
    )


def judge(
    problem: PolicyProblem, found: SearchResult, step: Step, holdout: Dataset | None, model: str
) -> Refinement:
    """What a search's policy gains on the holdout, or else across folds."""
    chosen, payoff, review = found.chosen, problem.payoff, problem.review
    holdout = holdout if holdout and holdout.used(model).any() else None
    outcome = problem.outcome(chosen.best or Policy.at(found.single.point.threshold))
    simpler, trials = None, None
    with time_limited() as time_limit:
        if chosen.best:
            time_limit.on_step(msg("Testing the policy on held-out cases…"))
            simpler = _simpler(problem, found, step, time_limit)
            if not holdout:
                trials = _folds(replace(problem, goal=found.totals), outcome, step, time_limit)
            elif not time_limit.is_spent:
                trials = [(_parted(holdout, model, problem.grouping), chosen, simpler)]

    def gain(judged: list[Judged], baseline: Policy | None) -> Estimate:
        if not (chosen.best and baseline):
            return Estimate(math.nan)
        each = paired_gain(judged, payoff, review, None if holdout else (chosen.best, baseline))
        return Estimate(*(problem.whole.total * value for value in (each.value, *each.interval)))

    done = trials or []
    over_single = gain([Judged(r, x.best, x.one_cutoff) for r, x, _ in done], chosen.one_cutoff)
    over_simpler = over_single
    if review and problem.grouping:
        over_simpler = gain([Judged(r, x.best, without) for r, x, without in done], simpler)
    return Refinement(
        outcome,
        chosen.best is not None,
        found.single,
        problem.profit(outcome.policy),
        problem.profit(chosen.one_cutoff) if chosen.one_cutoff else math.nan,
        over_single,
        step,
        over_simpler,
        trials is not None and simpler is None,
        holdout.sweep(model).total if holdout else None,
        found.review_price,
        found.bound,
        found.stopped_early,
        is_approximate=found.totals != problem.goal or is_nonlinear(problem.goal.on_file),
        tested=trials is not None,
    )


def _simpler(
    problem: PolicyProblem, found: SearchResult, step: Step, time_limit: TimeLimit
) -> Policy | None:
    """The best policy that lacks only this step."""
    if step == "groups":
        return found.chosen.for_everyone
    if not problem.grouping:
        return found.chosen.one_cutoff
    rival = Searches(problem.without_band(), time_limit)
    return rival.exactly(found.totals).chosen.best


def _folds(
    problem: PolicyProblem, outcome: Outcome, step: Step, time_limit: TimeLimit
) -> list[_Trial] | None:
    """None if time runs out, since a choice that was cut short is no fair trial."""
    if time_limit.is_spent:
        return None
    trials: list[_Trial] = []
    stops = fold_stops(problem.whole, outcome)
    for fold, others in cross_validation(problem.parts, stops):
        time_limit.on_step(
            msg("Testing the policy on fold {n} of {folds}…", n=len(trials) + 1, folds=FOLDS)
        )
        own = problem.quickly(others, stops, time_limit)
        without = own.for_everyone
        if step == "band" and problem.review and problem.grouping:
            without = problem.without_band().quickly(others, stops, time_limit).best
        if time_limit.is_spent:
            return None
        trials.append((fold, own, without))
    return trials
