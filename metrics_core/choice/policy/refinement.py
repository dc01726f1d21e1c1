"""The best policy with a band, with groups or with both, and whether it is worth having."""

import math
from dataclasses import dataclass, replace
from typing import Literal

from metrics_core.base import InputError, msg
from metrics_core.choice.policy.budget import Budget, budgeted
from metrics_core.choice.policy.chooser import (
    Chooser,
    Chosen,
    Found,
    Searches,
    cross_validation,
    fold_stops,
)
from metrics_core.choice.policy.grouping import Grouping
from metrics_core.choice.policy.held_out import FOLDS, Judged, paired_gain
from metrics_core.choice.policy.knapsack import TOLERANCE
from metrics_core.choice.policy.outcome import Outcome, Parts
from metrics_core.choice.policy.policy import Policy
from metrics_core.choice.policy.search import is_curved
from metrics_core.choice.search import Goal
from metrics_core.money import Payoff, Review
from metrics_core.numeric import Estimate
from metrics_core.sweep import Dataset

Step = Literal["band", "groups"]
NEEDS_MONEY = msg(
    "Reviews and cutoffs by group are chosen for profit, so first say what each outcome costs or "
    "earns."
)
SEARCHING = msg("Searching for the best policy…")
_Trial = tuple[Parts, Chosen, Policy | None]
"""Held-out cases, what was chosen without them, and the best that lacks the step judged."""


@dataclass(frozen=True)
class Refinement:
    """Money and counts are at the volume that the search was given."""

    outcome: Outcome
    """Of the best policy found, on the rows that chose it."""
    feasible: bool
    """When False, none was found that meets the limits, and this is the nearest single cutoff."""
    profit: float
    profit_one_cutoff: float
    """Of the best single cutoff. NaN if none meets the limits."""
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
    """No policy of this shape earns more within the limits. −infinity if none meets them."""
    stopped_early: bool
    """Whether the search ran out of time or of nodes before it reached the bound."""
    is_approximate: bool
    """Whether it stood other limits in for some: those per period, on MCC or across an interval."""
    tested: bool
    """When False, there was no policy or no time to test, and the gains are undefined."""

    @property
    def is_impossible(self) -> bool:
        """Whether it is proved that no such policy meets the limits."""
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
        """Proved so, to within the tolerance at which a search that has time stops."""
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
        return self.takes_step and self.gain_of_step.sign > 0


def refine(
    data: Dataset,
    model: str,
    goal: Goal,
    payoff: Payoff | None,
    *,
    review: Review | None = None,
    grouping: Grouping | None = None,
    volume: float | None = None,
    holdout: Dataset | None = None,
    step: Step | None = None,
) -> Refinement:
    """The most profitable policy within the goal's limits, whatever the goal's aim.

    A `review` allows bands, and a `grouping` cutoffs by group. With both, `step` says which to
    judge: by default the groups. Everyone else keeps the best rule for everyone, unless they are
    enough to choose their own.
    """
    if payoff is None:
        raise InputError(NEEDS_MONEY)
    step = step or ("groups" if grouping else "band")
    grouping = grouping if grouping and grouping.names else None
    whole = Parts.of(data, model).scaled_to(volume).sweeps[0]
    parts = _parted(data, model, grouping).scaled_to(whole.total) if grouping else Parts((whole,))
    chooser = Chooser(whole, parts, replace(goal, aim="profit"), payoff, review, grouping)
    with budgeted() as budget:
        found = Searches(chooser, budget).exactly(chooser.goal)
        return judge(chooser, found, step, holdout, model)


def _parted(data: Dataset, model: str, grouping: Grouping | None) -> Parts:
    return Parts.of(data, model, *((grouping.members, grouping.names) if grouping else (None, ())))


def judge(
    chooser: Chooser, found: Found, step: Step, holdout: Dataset | None, model: str
) -> Refinement:
    """What a search's policy gains on the proof rows, or else across folds."""
    chosen, payoff, review = found.chosen, chooser.payoff, chooser.review
    holdout = holdout if holdout and holdout.used(model).any() else None
    outcome = chooser.outcome(chosen.best or found.nearest)
    simpler, trials = None, None
    with budgeted() as budget:
        if chosen.best:
            budget.on_step(msg("Testing the policy on held-out cases…"))
            simpler = _simpler(chooser, found, step, budget)
            if not holdout:
                trials = _folds(replace(chooser, goal=found.totals), outcome, step, budget)
            elif not budget.is_spent:
                trials = [(_parted(holdout, model, chooser.grouping), chosen, simpler)]

    def gain(judged: list[Judged], baseline: Policy | None) -> Estimate:
        if not (chosen.best and baseline):
            return Estimate(math.nan)
        each = paired_gain(judged, payoff, review, None if holdout else (chosen.best, baseline))
        return Estimate(*(chooser.whole.total * value for value in (each.value, *each.interval)))

    done = trials or []
    over_single = gain([Judged(r, x.best, x.one_cutoff) for r, x, _ in done], chosen.one_cutoff)
    over_simpler = over_single
    if review and chooser.grouping:
        over_simpler = gain([Judged(r, x.best, without) for r, x, without in done], simpler)
    return Refinement(
        outcome,
        chosen.best is not None,
        chooser.profit(outcome.policy),
        chooser.profit(chosen.one_cutoff) if chosen.one_cutoff else math.nan,
        over_single,
        step,
        over_simpler,
        trials is not None and simpler is None,
        holdout.sweep(model).total if holdout else None,
        found.review_price,
        found.bound,
        found.stopped_early,
        is_approximate=found.totals != chooser.goal or is_curved(chooser.goal),
        tested=trials is not None,
    )


def _simpler(chooser: Chooser, found: Found, step: Step, budget: Budget) -> Policy | None:
    """The best policy that lacks only this step."""
    if step == "groups":
        return found.chosen.for_everyone
    if not chooser.grouping:
        return found.chosen.one_cutoff
    rival = Searches(chooser.without_band(), budget)
    return rival.exactly(found.totals).chosen.best


def _folds(chooser: Chooser, outcome: Outcome, step: Step, budget: Budget) -> list[_Trial] | None:
    """None if time runs out, since a choice that was cut short is no fair trial."""
    if budget.is_spent:
        return None
    trials: list[_Trial] = []
    stops = fold_stops(chooser.whole, outcome)
    for fold, others in cross_validation(chooser.parts, stops):
        budget.on_step(
            msg("Testing the policy on fold {n} of {folds}…", n=len(trials) + 1, folds=FOLDS)
        )
        own = chooser.quickly(others, stops, budget)
        without = own.for_everyone
        if step == "band" and chooser.review and chooser.grouping:
            without = chooser.without_band().quickly(others, stops, budget).best
        if budget.is_spent:
            return None
        trials.append((fold, own, without))
    return trials
