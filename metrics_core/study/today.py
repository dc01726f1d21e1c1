"""Proposed beside another rule on the same rows: what it gains, now and under stress."""

import math
from dataclasses import dataclass, replace
from functools import partial
from typing import NamedTuple

import numpy as np

from metrics_core.analysis import SharedRows
from metrics_core.base import cached_property, msg, quoted
from metrics_core.choice import (
    Choice,
    Limit,
    Members,
    Outcome,
    Pin,
    Policy,
    Swaps,
    best_under,
    break_even,
    stressed_profit,
)
from metrics_core.money import Payoff, RetentionTerms, Review, measure
from metrics_core.numeric import Array, Estimate, Period, z_for
from metrics_core.study.scenario import HARD_CUTOFF, Scenario
from metrics_core.sweep import METRICS, Dataset, Event

NO_STRESS = msg("A stress is worked out in money, so first say what each outcome costs or earns.")
_Rule = tuple[str, Policy, Members | None]


@dataclass(frozen=True)
class Stress:
    """What both rules would earn, if the event were `factor` times as common."""

    factor: float
    profit: float
    other_profit: float
    best: Choice | None
    """The single cutoff that would then be recommended. None for predicted classes."""

    @property
    def gain(self) -> float:
        return float(_change(self.other_profit, self.profit))


@dataclass(frozen=True)
class BreakEvens:
    """The stresses at which something reaches zero. Each is NaN if there is none."""

    profit: float
    gain: float
    newly_passed: float
    """Of the gain, if the event were commoner only among the cases that are newly let through."""


class _Paired(NamedTuple):
    is_same: bool
    gain: Estimate = Estimate(math.nan)
    newly_passed: float = math.nan


@dataclass(frozen=True, eq=False)
class Versus:
    """A study's policy and another rule, on rows that both can decide."""

    study: Scenario
    other: Pin
    data: Dataset
    volume: float | None
    """What the figures are scaled to. None leaves them the rows' own."""
    is_held_out: bool = False
    is_today: bool = False

    @classmethod
    def of(cls, study: Scenario, other: Pin, *, held_out: bool = True) -> "Versus | None":
        """On the held-out rows, if there are any. None if the two models share no rows."""
        for data in filter(None, (study.holdout_data if held_out else None, study.data)):
            is_held_out = data is not study.data
            if other.model != study.plan.model:
                shared = study.cached(SharedRows.of, data, study.plan.model, other.model)
                if not shared.rarer:
                    continue
                data = shared.data
            return cls(study, other, data, study.plan.volume, is_held_out)
        return None

    @property
    def cases(self) -> float:
        """How many the rows stand for, before any scaling."""
        return self.data.sweep(self.study.plan.model).total

    @property
    def total(self) -> float:
        """How many cases the figures are for."""
        return self.volume or self.cases

    @property
    def is_partial(self) -> bool:
        """Whether rows are left out because the other model did not score them."""
        study = self.study
        whole = (study.holdout_data if self.is_held_out else None) or study.data
        return not math.isclose(self.cases, whole.sweep(study.plan.model).total)

    @property
    def is_apart(self) -> bool:
        """Whether its rows are others than all those that choose."""
        return self.is_held_out or self.is_partial

    @cached_property
    def outcomes(self) -> tuple[Outcome, Outcome]:
        """The other rule's, then Proposed's."""
        old, new = (
            self.study.parts(policy, model=model, data=self.data)
            .scaled_to(self.volume)
            .outcome(policy, self.study.plan.review)
            for model, policy, _ in self._rules
        )
        return old, new

    @property
    def actions(self) -> list[Array]:
        """Each row's `Action` under the other rule, and under Proposed."""
        return _actions(self.data, self._rules)

    @property
    def is_same(self) -> bool:
        """Whether the two rules treat every case alike."""
        return self._paired.is_same

    def figures(self, key: str) -> tuple[float, float, float]:
        """A cell, a measure or a lead: under the other rule, under Proposed, and the change."""
        old, new = (
            self._figure(key, *pair) for pair in zip(self.outcomes, self._rules, strict=True)
        )
        return old, new, float(_change(old, new))

    def _figure(self, key: str, outcome: Outcome, rule: _Rule) -> float:
        study, terms = self.study, self.study.plan.money
        match key:
            case "profit":
                return measure(outcome.points, key, study.payoff).item()
            case "kept" if isinstance(terms, RetentionTerms):
                return round(terms.kept * self.event.as_positive(outcome).tp)
            case "value_caught":
                return study.event.as_positive(outcome).points.sums(1, 1).tp.item()
            case "flagged_per_period" if self.period:
                limit = Limit(study.event.key("flagged"), "<=", math.inf, self.period)
                return float(study.loads(limit, *rule[:2], self.data).loads.mean())
        return getattr(outcome, key)

    @property
    def leads(self) -> list[str]:
        """The keys of the trade's leading figures that this data can give, then the limits'."""
        study, found = self.study, self.study.predictions
        is_unusable = any(one.code == "amount_unusable" for one in found.findings)
        lacking = {
            "kept": not isinstance(study.plan.money, RetentionTerms),
            "value_caught": not found.roles.amount or is_unusable,
            "lift": not study.event.is_positive,
        }
        keys = [key for key in study.wording.record.leads if not lacking.get(key)]
        limited = ((study.event.key(x.key), x.per) for x in study.goal.limits)
        keys += [
            "flagged_per_period" if per else key
            for key, per in limited
            if (key == "flagged" if per else key in METRICS and METRICS[key].needs_outcomes)
        ]
        per_period = "flagged_per_period" if self.period else "flagged"
        keys = [per_period if key == "flagged_per_period" else key for key in keys]
        return list(dict.fromkeys(map(study.event.key, keys)))

    @property
    def period(self) -> Period | None:
        """That of the limits. None without dates, or unless the rows are all of each period's."""
        is_whole = self.study.periods and not (self.volume or self.is_apart)
        return self.study.limits_period if is_whole else None

    @property
    def gain(self) -> Estimate:
        """Proposed's profit less the other's, with its paired interval. Undefined without money."""
        paired = self._paired.gain
        if not self.study.payoff:
            return paired
        return paired.shifted(-paired.value).shifted(self.figures("profit")[2])  # to the last digit

    @cached_property
    def _paired(self) -> _Paired:
        study = self.study
        stakes = study.payoff, study.plan.review, self.event
        return study.cached(_paired, self.data, self._rules, self.total, *stakes)

    @property
    def _rules(self) -> tuple[_Rule, _Rule]:
        study, plan, other = self.study, self.study.plan, self.other
        return (
            (other.model, other.policy, study.members(other.policy.by)),
            (plan.model, plan.policy, study.members(plan.policy.by)),
        )

    # Under stress

    @property
    def event(self) -> Event:
        """The outcome that a stress multiplies."""
        return self.study.money_event

    @property
    def factors(self) -> tuple[float, ...]:
        """The plan's own, or the usual ones for its money."""
        plan = self.study.plan
        return plan.stress or (plan.money or self.study.trade_terms).bad_times

    @property
    def fears_rise(self) -> bool:
        return max(self.factors) > 1

    def under(self, factor: float) -> Stress:
        """Needs money. The best cutoff is found on the rows that choose."""
        study, best = self.study, None
        assert study.payoff
        if study.has_scores:
            best = study.cached(
                best_under, factor, self.event, study.planned(), study.goal, study.payoff
            )
        old, new = (self._profits(place, np.array([factor])).item() for place in (0, 1))
        return Stress(factor, new, old, best)

    @cached_property
    def break_evens(self) -> BreakEvens:
        """Needs money."""
        old, new = partial(self._profits, 0), partial(self._profits, 1)
        return BreakEvens(
            break_even(new, rising=self.fears_rise),
            break_even(lambda ks: _change(old(ks), new(ks)), rising=self.fears_rise),
            self._paired.newly_passed,
        )

    def _profits(self, place: int, factors: Array) -> Array:
        assert self.study.payoff
        return stressed_profit(self.outcomes[place].points, self.study.payoff, factors, self.event)


def _change(old: float | Array, new: float | Array) -> Array:
    """The same cases, summed in another order, differ in their last digits. That is no change."""
    return np.where(np.isclose(old, new, rtol=1e-12, atol=0), 0, np.subtract(new, old))


def _actions(data: Dataset, rules: tuple[_Rule, _Rule]) -> list[Array]:
    return [
        policy.actions(data.models[model].scores, data.models[model].direction, members)
        for model, policy, members in rules
    ]


def _paired(
    data: Dataset,
    rules: tuple[_Rule, _Rule],
    total: float,
    payoff: Payoff | None,
    review: Review | None,
    event: Event,
) -> _Paired:
    swaps = Swaps.of(data, rules[1][0], total, *_actions(data, rules))
    money = (swaps.gain(payoff, review), swaps.break_even(payoff, review, event)) if payoff else ()
    return _Paired(not len(swaps.old), *money)


def against_today(study: Scenario, *, held_out: bool = True) -> Versus:
    """Against today's rule or, with none that can be judged here, against acting on nobody."""
    plan, today = study.plan, study.plan.today
    if today and study.can_run(today) and (found := Versus.of(study, today, held_out=held_out)):
        return replace(found, is_today=True)
    end = study.sweep.nobody if study.money_faces_event else study.sweep.everyone
    found = Versus.of(study, Pin("", plan.model, Policy.at(end)), held_out=held_out)
    assert found
    return found


def unshared_today(study: Scenario) -> str:
    """Says why the rule that the plan has for today cannot be set beside Proposed."""
    assert study.plan.today
    return msg(
        "Today’s rule is on {other}, which scored too few of the same rows as {model} to compare.",
        other=quoted(study.plan.today.model),
        model=quoted(study.plan.model),
    )


def better_model(study: Scenario) -> Versus | None:
    """The model that earns most at its own recommended cutoff, if that is more beyond noise.

    It must beat both Proposed and this model's recommendation on the rows that choose, and not lose
    on any that are held out. The result has it in force, with Proposed as the other rule.
    """
    plan, rivals = study.plan, [name for name in study.challengers if _may_rival(study, name)]
    if not (study.payoff and rivals):
        return None
    proposed, z = plan.proposed, z_for(0.05 / len(rivals))
    ours = {proposed, *filter(None, [_recommended(study, plan.model)])}
    best: Scenario | None = None
    for pin in filter(None, (_recommended(study, name) for name in rivals)):
        theirs = study.with_policy(pin.policy, pin.model)
        pairs = (Versus.of(theirs, one, held_out=False) for one in ours)
        if all(one and one.gain.widened(z).low > 0 for one in pairs):
            # Their gains may be on different rows, so two rivals are set against each other.
            ahead = best and Versus.of(theirs, best.plan.proposed, held_out=False)
            best = theirs if best is None or (ahead and ahead.figures("profit")[2] > 0) else best
    found = Versus.of(best, proposed) if best else None
    return found if found and found.gain.value > 0 else None


def _may_rival(study: Scenario, model: str) -> bool:
    """A recalibration ranks as its source does, or else has been fitted to these very rows."""
    plan = study.plan
    if model == plan.column or any(one.name == model for one in plan.recalibrations):
        return False
    shared = study.cached(SharedRows.of, study.data, plan.model, model)
    is_doubted = study.is_backwards(model) or any(x.column == model for x in study.open_doubts)
    return shared.has_enough and not is_doubted


def _recommended(study: Scenario, model: str) -> Pin | None:
    """None if the model cannot meet the limits."""
    own = study.with_choices(volume=study.volume).with_policy(Policy.at(HARD_CUTOFF), model)
    own = own.with_policy(Policy.at(own.recommendation.point.threshold)) if own.has_scores else own
    return None if own.broken_limits(own.outcome(planned=True)) else own.plan.proposed
