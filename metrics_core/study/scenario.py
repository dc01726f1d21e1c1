"""Predictions under one plan: the rows, the money, the limits, and what any policy does to them.

Every result is worked out from a scenario. `Study` is a scenario that can be asked questions.
"""

import threading
from collections import OrderedDict
from collections.abc import Callable, Hashable
from dataclasses import dataclass, field, fields, replace
from typing import Any, ParamSpec, Self, TypeVar

from metrics_core.analysis import equal_volume
from metrics_core.base import Doubt, Finding, InputError, cached_property, msg, quoted
from metrics_core.choice import (
    Advice,
    Choice,
    Goal,
    GroupSweeps,
    Limit,
    Members,
    Outcome,
    Pin,
    Policy,
    advice_on,
    recommend,
    youden_cutoff,
)
from metrics_core.decision import Plan, recalibrated
from metrics_core.intake import Column, Predictions, Reading, RowCounts, RowUse
from metrics_core.money import Payoff, Review, Terms, can_measure, check_payoff
from metrics_core.monitor import Days, Decided, PeriodLoads, dated_limit, loads_of
from metrics_core.numeric import Array, Period
from metrics_core.sweep import Dataset, Event, Sweep, sample_findings, score_findings
from metrics_core.wording import Wording

P = ParamSpec("P")


T = TypeVar("T")


class Cache:
    """The latest results, by function and arguments. Data is matched by identity, never sampled."""

    def __init__(self, entries: int = 240) -> None:
        self._entries = entries
        self._results: OrderedDict[Hashable, tuple[Any]] = OrderedDict()
        self._lock = threading.Lock()

    def __reduce__(self) -> tuple[type["Cache"], tuple[int]]:
        return Cache, (self._entries,)

    def __call__(self, work: Callable[P, T], *args: P.args, **kwargs: P.kwargs) -> T:
        """`work(*args, **kwargs)`, worked out only if it is not remembered."""
        key = (work, args, tuple(kwargs.items()))
        # The work is done outside the lock, so that one visitor's slow page holds up nobody else.
        kept = self._results.get(key) or (work(*args, **kwargs),)
        with self._lock:
            kept = self._results.setdefault(key, kept)
            self._results.move_to_end(key)
            while len(self._results) > self._entries:
                self._results.popitem(last=False)
        return kept[0]


HARD_CUTOFF = 0.5
"""Parts the 1 and 0 that a predicted class is read as."""


def starting_policy(data: Dataset, model: str) -> Policy:
    """Before the stakes are known: the cutoff with the best Youden's J."""
    is_class = data.models[model].is_class
    return Policy.at(HARD_CUTOFF if is_class else youden_cutoff(data.sweep(model)))


@dataclass(frozen=True, eq=False, repr=False)
class Scenario:
    """Predictions with a plan. It never changes: `under` and the `with_` methods give another."""

    predictions: Predictions
    plan: Plan
    cached: Cache = field(default_factory=Cache)
    """Kept when the plan changes, so that only what the change touches is worked out again."""
    reading: Reading = Reading()
    """How the files were read, which a decision remembers."""
    has_policy: bool = True
    """False for data that has just been read, whose plan holds only a placeholder."""
    model_is_guessed: bool = False
    open_doubts: tuple[Doubt, ...] = ()
    """About the other models alone, so they stop only what shows those."""
    is_decided: bool = False
    """Whether the plan is a saved decision's, unchanged, so that no policy is searched for."""
    promised_profit: float | None = None
    """What that decision expects of its policy, if it took that from these rows that choose."""

    def __getstate__(self) -> dict[str, object]:
        return {one.name: getattr(self, one.name) for one in fields(self)}

    # The same predictions under other choices

    def under(self, plan: Plan) -> Self:
        """With another plan."""
        return replace(self, plan=plan, is_decided=False, promised_profit=None)

    def with_choices(self, **choices: Any) -> Self:
        """With other values for some fields of the plan."""
        return self.under(replace(self.plan, **choices))

    def with_policy(
        self, policy: Policy, model: str | None = None, *, follows: bool = False
    ) -> Self:
        """With this policy in force on a model, which becomes the current one."""
        model = self.check_model(model or self.plan.model)
        plan = replace(self.plan.with_policy(model, policy, follows=follows), model=model)
        return replace(self.under(plan), has_policy=True)

    def with_model(self, model: str) -> Self:
        """A model takes up the policy that it had, or the first time a cutoff of equal volume."""
        if own := self.plan.find(self.check_model(model)):
            return self.with_policy(own.policy, model, follows=own.follows)
        threshold = HARD_CUTOFF
        if not self.data.models[model].is_class:
            threshold = equal_volume(self.sweep, self.plan.threshold, self.data.sweep(model))
        return self.with_policy(Policy.at(threshold), model, follows=self.plan.follows)

    def following(self) -> Self:
        """With one cutoff that goes with the recommendation. It waits while there is none."""
        is_known = self.has_scores and self.has_stakes and self.recommendation.feasible
        threshold = self.recommendation.point.threshold if is_known else self.plan.threshold
        return self.with_policy(Policy.at(threshold), follows=True)

    def after(self, earlier: "Scenario") -> Self:
        """A cutoff that follows catches up, if something that it rests on has changed."""
        now, then = (
            (x.predictions, x.plan.model, x.payoff, x.plan.goal, x.plan.volume)
            for x in (self, earlier)
        )
        return self.following() if self.plan.follows and now != then else self

    def can_run(self, pin: Pin) -> bool:
        """Whether a rule's model is here, and any band of its has a review."""
        return pin.model in self.data.models and bool(self.plan.review or not pin.policy.has_band)

    def check_model(self, model: str) -> str:
        """The name as it is. Raises `InputError` if there is no such model."""
        if model not in self.data.models:
            raise InputError(msg("There is no model {model} in this data.", model=quoted(model)))
        return model

    # The rows

    @cached_property
    def data(self) -> Dataset:
        """The rows that choose, with each recalibration as a further model."""
        return self._recalibrated(self.predictions.data)

    @cached_property
    def holdout_data(self) -> Dataset | None:
        """None unless some held-out rows have an outcome and a score from the current model."""
        rows = self.predictions.holdout
        return self._recalibrated(rows) if rows and self.holdout_rows else None

    @property
    def holdout_rows(self) -> int:
        rows = self.predictions.holdout
        return self.cached(_used_rows, rows, self.plan.column) if rows else 0

    def _recalibrated(self, data: Dataset) -> Dataset:
        positive = self.predictions.roles.positive
        return self.cached(recalibrated, data, positive, self.plan.recalibrations)

    @property
    def row_counts(self) -> RowCounts:
        """How many rows were read and used, and why the rest were not."""
        return self.cached(Predictions.row_counts, self.predictions, self.plan.column)

    @property
    def row_use(self) -> RowUse:
        """How many rows are held out, or were left out on purpose."""
        return self.cached(Predictions.row_use, self.predictions, self.plan.column)

    @property
    def rows_lost(self) -> int:
        """Those that could not be used, as against those that were set apart on purpose."""
        return sum(self.row_counts.faults.values())

    @property
    def challengers(self) -> list[str]:
        """Every model but the current one."""
        return [name for name in self.data.models if name != self.plan.model]

    @property
    def has_scores(self) -> bool:
        """False if the current model gives only predicted classes."""
        return not self.data.models[self.plan.model].is_class

    @property
    def has_probabilities(self) -> bool:
        return self.has_scores and self.sweep.is_probability

    @property
    def sweep(self) -> Sweep:
        """Of the current model, on the rows that choose."""
        return self.data.sweep(self.plan.model)

    def planned(self, model: str | None = None) -> Sweep:
        """A model's sweep at the planned volume, which by default is the current model's own."""
        sweep, volume = self.data.sweep(model or self.plan.model), self.volume
        return sweep if volume == sweep.total else self.cached(Sweep.scaled_to, sweep, volume)

    @property
    def volume(self) -> float:
        """The cases that are planned for: as many as in the data, unless the plan says."""
        return self.sweep.total if self.plan.volume is None else self.plan.volume

    # The event, and the words for it

    @cached_property
    def event(self) -> Event:
        """The outcome that words speak of."""
        return self.plan.spoken_event(self.predictions.roles.positive)

    @property
    def money_event(self) -> Event:
        """The outcome that loses a loan or makes a sale, whatever the words."""
        return self.plan.money_event(self.predictions.roles.positive)

    @property
    def money_faces_event(self) -> bool:
        """Whether the money speaks of the positive class. Money by the cell always does."""
        terms = self.plan.money
        return (terms is not None and terms.kind == "general") or self.money_event.is_positive

    def facing(self, sweep: Sweep, event: Event | None = None) -> Sweep:
        """A sweep with the event as its positive class."""
        return sweep if (event or self.event).is_positive else self.cached(Sweep.swapped, sweep)

    @property
    def event_sweep(self) -> Sweep:
        return self.facing(self.sweep)

    @cached_property
    def wording(self) -> Wording:
        return self.wording_of(self.plan.model)

    def wording_of(self, model: str) -> Wording:
        """For another model, whose scores may run the other way."""
        return self.plan.wording(self.predictions.roles.positive, self.data.models[model].direction)

    # What is at stake

    @property
    def trade_terms(self) -> Terms:
        """What the trade asks of this file, with placeholders for figures."""
        return self.wording.record.terms(bool(self.predictions.roles.amount))

    @cached_property
    def _money(self) -> Payoff | InputError | None:
        try:
            payoff = self.plan.payoff(self.predictions.roles.positive)
            faults = (f.message for f in self.predictions.findings if f.code == "amount_unusable")
            if payoff and payoff.uses_amount and (fault := next(faults, None)):
                return InputError(fault, asks="amount")
            check_payoff(self.sweep, payoff)
        except InputError as error:
            return error.with_traceback(None)
        return payoff

    @property
    def payoff(self) -> Payoff | None:
        """None without money, or while `problem` keeps it out of use."""
        return self._money if isinstance(self._money, Payoff) else None

    @property
    def problem(self) -> InputError | None:
        """Why the money cannot be used on this data."""
        return self._money if isinstance(self._money, InputError) else None

    @cached_property
    def goal(self) -> Goal:
        """What a cutoff is held to.

        That is the plan's goal, less any limit on the ranking, and any part that must wait for
        dates or for money of another kind.
        """
        goal = self.plan.goal.of_cutoffs
        aim = goal.aim if goal.aim and can_measure(goal.aim, self.payoff) else None
        limits = (
            self._dated(limit)
            for limit in goal.limits
            if can_measure(limit.key, self.payoff) and (not limit.per or limit.per in self.periods)
        )
        return replace(goal, aim=aim, limits=tuple(limits))

    @property
    def has_stakes(self) -> bool:
        """Nothing can be recommended until there is money, an aim or a limit."""
        return bool(self.payoff or self.goal.aim or self.goal.limits)

    @property
    def recommendation(self) -> Choice:
        """The single cutoff to take, at the planned volume."""
        return self.cached(recommend, self.planned(), self.goal, self.payoff)

    @property
    def advice(self) -> Advice:
        """The recommendation, and how far to trust it."""
        return self.cached(advice_on, self.recommendation, self.planned(), self.goal, self.payoff)

    # What a policy does

    @cached_property
    def point(self) -> Outcome:
        """What the policy does on the rows that choose."""
        return self.outcome()

    def outcome(
        self,
        policy: Policy | None = None,
        *,
        model: str | None = None,
        data: Dataset | None = None,
        planned: bool = False,
    ) -> Outcome:
        """With the defaults of `parts`. If `planned`, it is scaled to the planned volume."""
        policy = policy or self.plan.of(model or self.plan.model).policy
        parts = self.parts(policy, model=model, data=data)
        volume = self.planned().total if planned else None
        return parts.scaled_to(volume).outcome(policy, self.plan.review)

    @property
    def rule_outcomes(self) -> list[Outcome]:
        """The outcome within each of the policy's `rules`, at the planned volume."""
        return self.parts().scaled_to(self.planned().total).each(self.plan.policy, self.plan.review)

    def parts(
        self, policy: Policy | None = None, *, model: str | None = None, data: Dataset | None = None
    ) -> GroupSweeps:
        """A sweep for each group. By default of the current policy, on the rows that choose."""
        model = model or self.plan.model
        policy = policy or self.plan.of(model).policy
        return self.cached(
            GroupSweeps.of, data or self.data, model, self.members(policy.by), policy.names
        )

    def members(self, by: str | None) -> Members | None:
        """Each row's group in a column."""
        return None if by is None else self.cached(_members, self.predictions.table.column(by))

    @property
    def actions(self) -> Array:
        """The policy's `Action` for every row of the table, whether or not it is in play."""
        policy, model = self.plan.policy, self.data.models[self.plan.model]
        return policy.actions(model.scores, model.direction, self.members(policy.by))

    # Limits per period

    def days(self, data: Dataset | None = None) -> Days:
        """By default of the rows that choose. Raises `InputError` if they have no dates."""
        days = self._days(data or self.data)
        if isinstance(days, InputError):
            raise InputError(days.message, asks=days.asks, column=days.column)
        return days

    def _days(self, data: Dataset) -> Days | InputError:
        if name := self.predictions.roles.date:
            days = self.cached(_days, self.predictions.table.column(name), data, self.plan.model)
            if isinstance(days, InputError) or len(days.distinct):
                return days
        return InputError(
            msg("Periods need a column of dates, and none is in use. Name one as the date."),
            asks="date",
        )

    @property
    def periods(self) -> tuple[Period, ...]:
        """Those that a limit can be set for. There are none without dates that can be read."""
        days = self._days(self.data)
        return days.offered if isinstance(days, Days) else ()

    @property
    def limits_period(self) -> Period:
        """The period of the limits that have one, or else the last chosen, or the shortest."""
        possible = self.days().periods
        known = (*(limit.per for limit in self.plan.goal.limits), self.plan.view.limits_period)
        return next((one for one in known if one and one in possible), possible[0])

    def check_limit(self, limit: Limit) -> None:
        """Raises `InputError` unless this money and these dates can judge the limit."""
        limit.check(self.payoff)
        if limit.is_on_ranking and not self.has_scores:
            model = quoted(self.plan.model)
            raise InputError(
                msg("{model} holds predicted classes. An AUC needs scores.", model=model)
            )
        if limit.per and limit.per not in self.days().periods:
            raise InputError(
                msg("The dates name only months or quarters, so choose a longer period.")
            )
        if limit.per:
            self.cached(Days.calendar, self.days(), limit.per)

    def _dated(self, limit: Limit) -> Limit:
        if not limit.per:
            return limit
        return self.cached(_dated, limit, self.data, self.plan.model, self.days(), self.payoff)

    def period_loads(
        self, policy: Policy | None = None, *, data: Dataset | None = None
    ) -> list[PeriodLoads]:
        """How a policy, by default the current one, fares against each limit per period."""
        plan, data = self.plan, data or self.data
        policy, limits = policy or plan.policy, [x for x in self.goal.limits if x.per]
        if not limits or isinstance(self._days(data), InputError):
            return []
        return [self.loads(limit, plan.model, policy, data) for limit in limits]

    def loads(self, limit: Limit, model: str, policy: Policy, data: Dataset) -> PeriodLoads:
        """What any rule asks of one limit in each period. The rows must have dates."""
        rows = data, model, policy, self.plan.review, self.members(policy.by)
        return self.cached(_loads, limit, rows, self.days(data), self.payoff)

    def broken_limits(
        self, outcome: Outcome, goal: Goal | None = None, *, data: Dataset | None = None
    ) -> dict[Limit, float]:
        """The limits that an outcome does not meet, and what it reaches.

        Those per period are counted on the rows, which suits any policy.
        """
        goal = goal or self.goal
        totals = replace(goal, limits=tuple(x for x in goal.limits if not x.per))
        loads = self.period_loads(outcome.policy, data=data)
        broken = totals.broken(outcome.points, self.payoff)
        broken |= replace(self.plan.goal, safe=goal.safe).broken_by_ranking(
            (data or self.data).sweep(self.plan.model)
        )
        return broken | {one.limit: one.reached for one in loads if not one.met}

    # Findings

    def score_findings(self, model: str) -> list[Finding]:
        """Doubts about the scores of any one column."""
        own = self.predictions.data.models.get(model)
        if not own or own.is_class:
            return []
        return self.cached(score_findings, self.data.sweep(model), model)

    def is_backwards(self, model: str) -> bool:
        """Whether a model's scores seem to run against its direction."""
        return any(f.code == "direction_looks_reversed" for f in self.score_findings(model))

    @property
    def data_findings(self) -> list[Finding]:
        """All doubts that do not depend on the cutoff."""
        about_file = self.cached(Predictions.findings_for, self.predictions, self.plan.column)
        return self.score_findings(self.plan.column) + about_file + sample_findings(self.sweep)


S = TypeVar("S", bound=Scenario)


# The cache knows work by its function and arguments, so these take no scenario.


def _used_rows(data: Dataset, column: str) -> int:
    return int(data.used(column).sum())


def _members(column: Column) -> Members:
    return Members.of(column.data)


def _days(column: Column, data: Dataset, model: str) -> Days | InputError:
    try:
        return Days.of(column.dates, data.scored(model))
    except InputError as error:  # either the day or the month could be first
        return error.with_traceback(None)


def _dated(limit: Limit, data: Dataset, model: str, days: Days, payoff: Payoff | None) -> Limit:
    return dated_limit(limit, Decided(data, model, Policy.at(0)), data.sweep(model), days, payoff)


def _loads(
    limit: Limit,
    rows: tuple[Dataset, str, Policy, Review | None, Members | None],
    days: Days,
    payoff: Payoff | None,
) -> PeriodLoads:
    return loads_of(limit, Decided(*rows), days, payoff)
