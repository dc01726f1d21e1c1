"""Predictions and a plan together, with a memory of what has been worked out from them."""

from abc import ABC, abstractmethod
from dataclasses import dataclass, field, replace

from metrics_core.base import InputError, cached_property
from metrics_core.choice import Goal, Limit, Outcome, Policy, youden_cutoff
from metrics_core.intake import Predictions, likely_event, likely_trade
from metrics_core.money import Payoff, check_amounts, check_measure, estimate
from metrics_core.numeric import Estimate
from metrics_core.study.cache import Cache
from metrics_core.study.pace import check_period, with_data
from metrics_core.study.plan import ModelPlan, Plan, Recalibration, Speech
from metrics_core.study.policy import outcome_of
from metrics_core.sweep import Dataset, Event, Model, Sweep

HARD_CUTOFF = 0.5
"""Parts the 1 and 0 that a predicted class is read as."""


class Edit(ABC):
    """One change to a plan. It names what it changes, and carries no copy of the rest."""

    @abstractmethod
    def applied(self, study: "Study") -> Plan:
        """Raises `InputError` to refuse."""


def recalibrated(
    data: Dataset, positive: str | None, recalibrations: tuple[Recalibration, ...]
) -> Dataset:
    """The data with each recalibration as a further model."""
    more = {
        one.name: Model(
            one.mapping(data.models[one.source].scores),
            "higher" if one.about == positive else "lower",
        )
        for one in recalibrations
        if one.source in data.models
    }
    return data.with_models(more) if more else data


def starting_policy(data: Dataset, model: str) -> Policy:
    """Before the stakes are known: the cutoff with the best Youden's J."""
    is_class = data.models[model].is_class
    return Policy.at(HARD_CUTOFF if is_class else youden_cutoff(data.sweep(model)))


def likely_speech(predictions: Predictions) -> Speech:
    trade = likely_trade(predictions)
    return Speech(trade, likely_event(predictions, trade))


@dataclass(frozen=True, eq=False)
class Study:
    predictions: Predictions
    plan: Plan
    cached: Cache = field(default_factory=Cache, repr=False)
    """Kept when the plan changes, so that only what the change touches is worked out again."""
    is_decided: bool = False
    """Whether the plan is a saved decision's, unchanged, so that no policy is searched for."""
    promised_profit: float | None = None
    """What that decision expects of its policy, if it took that from these rows that choose."""

    @classmethod
    def open(cls, predictions: Predictions, speech: Speech | None = None) -> "Study":
        """The first model at its starting policy."""
        model = next(iter(predictions.data.models))
        first = ModelPlan(model, starting_policy(predictions.data, model))
        speech = speech or Speech(event=predictions.roles.positive)
        return cls(predictions, Plan(model, (first,), speech=speech))

    def under(self, plan: Plan) -> "Study":
        return Study(self.predictions, plan, self.cached)

    def edited(self, *edits: Edit) -> "Study":
        study = self
        for edit in edits:
            study = study.under(edit.applied(study))
        return study

    @cached_property
    def data(self) -> Dataset:
        """The rows that choose."""
        positive = self.predictions.roles.positive
        return self.cached(recalibrated, self.predictions.data, positive, self.plan.recalibrations)

    @property
    def has_scores(self) -> bool:
        return not self.data.models[self.plan.model].is_class

    @property
    def has_probabilities(self) -> bool:
        return self.has_scores and self.sweep.is_probability

    @property
    def sweep(self) -> Sweep:
        return self.data.sweep(self.plan.model)

    @cached_property
    def point(self) -> Outcome:
        """What the policy does on the rows that choose."""
        return outcome_of(self)

    @cached_property
    def event(self) -> Event:
        """The outcome that words speak of."""
        return self.plan.spoken_event(self.predictions.roles.positive)

    def facing(self, sweep: Sweep, event: Event | None = None) -> Sweep:
        """A sweep with the event as its positive class."""
        return sweep if (event or self.event).is_positive else self.cached(Sweep.swapped, sweep)

    @property
    def event_sweep(self) -> Sweep:
        return self.facing(self.sweep)

    @cached_property
    def _money(self) -> Payoff | InputError | None:
        try:
            if payoff := self.plan.payoff(self.predictions.roles.positive):
                check_amounts(self.sweep, payoff)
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
        """The plan's, less any part that must wait for dates, or for money of another kind."""

        def applies(key: str, limit: Limit | None = None) -> bool:
            try:
                check_measure(key, self.payoff)
                if limit:
                    check_period(self, limit)
            except InputError:
                return False
            return True

        goal = self.plan.assumptions.goal
        aim = goal.aim if goal.aim and applies(goal.aim) else None
        limits = (with_data(self, x) for x in goal.limits if applies(x.key, x))
        return replace(goal, aim=aim, limits=tuple(limits))

    @property
    def profit(self) -> Estimate:
        """Of the policy on the rows themselves, unscaled."""
        return estimate(self.point.points, "profit", self.payoff)

    def planned(self, model: str | None = None) -> Sweep:
        """A model's sweep at the planned volume, which by default is the current model's own."""
        sweep, volume = self.data.sweep(model or self.plan.model), self.plan.assumptions.volume
        volume = self.sweep.total if volume is None else volume
        return sweep if volume == sweep.total else self.cached(Sweep.scaled_to, sweep, volume)
