"""Every choice a user can make about one set of predictions."""

from collections.abc import Collection
from dataclasses import dataclass, replace
from datetime import date
from typing import Annotated, Any, Literal

from pydantic import Field

from metrics_core.analysis import Basis, Mapping, TierPlan
from metrics_core.base import InputError, Trade, msg, quoted
from metrics_core.choice import Goal, Pin, Policy
from metrics_core.money import Payoff, Review, Terms
from metrics_core.numeric import Direction, Period
from metrics_core.sweep import Event
from metrics_core.wording import Nouns, Wording

Topic = Literal["tiers", "comparison", "segments"]
"""What the hand-over can cover, besides the policy."""
Money = Annotated[Terms, Field(discriminator="kind")]
TierMethod = Literal["suggested", "equal", "typed"]


@dataclass(frozen=True)
class Recalibration:
    """A further model: the scores of `source`, mapped to the probability of the class `about`."""

    source: str
    about: str
    mapping: Annotated[Mapping, Field(discriminator="method")]

    @property
    def name(self) -> str:
        """Saved files know the model by this, so it is never translated."""
        return f"{self.source} (recalibrated, {self.mapping.method})"


@dataclass(frozen=True)
class ModelPlan:
    """What belongs to one model, and waits for it while another is current."""

    model: str
    policy: Policy
    tiers: TierPlan | None = None
    follows: bool = False
    """Whether the policy goes with the recommendation, as it does until the user moves it."""


@dataclass(frozen=True)
class Binning:
    """How the user wants a column of numbers grouped."""

    column: str
    is_code: bool | None = None
    """Each number names a group, as a branch's does. None leaves it to be worked out."""
    edges: tuple[float, ...] = ()


@dataclass(frozen=True)
class View:
    """What the screens have selected. None of it changes what happens to a case."""

    dismissed: tuple[str, ...] = ()
    """The kinds of suggested option that have been removed."""
    step: float | None = None
    """How many more cases Decide's what-if takes in."""
    group: str | None = None
    """The group whose cutoff the slider moves."""
    tier_method: TierMethod | None = None
    tier_count: int | None = None
    challenger: str | None = None
    basis: Basis = "volume"
    segment: str | None = None
    reference: str | None = None
    segment_figure: str | None = None
    groupings: tuple[Binning, ...] = ()
    period: Period | None = None
    limits_period: Period | None = None
    first_term: tuple[tuple[str, float], ...] | None = None
    """Levers of the trade's money and their figures, which wait for the rest to be typed."""
    today_model: str | None = None
    """The model that a cutoff typed for today is on. None is the current one."""


@dataclass(frozen=True)
class Notes:
    """What the user wrote for the head of the memo."""

    title: str = ""
    owner: str = ""
    reasons: str = ""
    review_date: date | None = None
    client: str = ""
    """Whom it is for."""


@dataclass(frozen=True)
class Plan:
    """The policy, what is at stake, and the words for it. Every field is saved."""

    model: str
    """The current model."""
    models: tuple[ModelPlan, ...]
    trade: Trade = "general"
    event: str | None = None
    """The adverse outcome, or in a campaign the sale. None means the positive class."""
    nouns: Nouns = Nouns()
    money: Money | None = None
    money_is_assumed: bool = False
    """The figures are still placeholders."""
    other_money: tuple[Money, ...] = ()
    """What was typed for the kinds of money that are not in use."""
    currency: str = ""
    volume: float | None = None
    """The cases expected in the coming period. None means as many as in the data."""
    goal: Goal = Goal()
    review: Review | None = None
    today: Pin | None = None
    """The rule in force now, on the model that it names."""
    stress: tuple[float, ...] = ()
    """How many times as common the event might become. Empty means the usual factors."""
    pinned: tuple[Pin, ...] = ()
    recalibrations: tuple[Recalibration, ...] = ()
    view: View = View()
    sections: tuple[Topic, ...] = ()
    """What the hand-over covers, besides the policy."""
    notes: Notes = Notes()

    @classmethod
    def at(cls, model: str, threshold: float, **choices: Any) -> "Plan":
        """One model at one cutoff. `choices` are any other fields."""
        return cls(model, (ModelPlan(model, Policy.at(threshold)),), **choices)

    def find(self, model: str) -> ModelPlan | None:
        """A model's policy and tiers, or None if it has never been current."""
        return next((one for one in self.models if one.model == model), None)

    def of(self, model: str) -> ModelPlan:
        """As `find`, but raises `InputError` in place of None."""
        if found := self.find(model):
            return found
        raise InputError(msg("The model {model} is no longer here.", model=quoted(model)))

    def with_model_plan(self, changed: ModelPlan) -> "Plan":
        """With this in place of what its model had."""
        by_name = {one.model: one for one in (*self.models, changed)}
        return replace(self, models=tuple(by_name[name] for name in sorted(by_name)))

    def with_policy(self, model: str, policy: Policy, *, follows: bool = False) -> "Plan":
        """With another policy for one model, which keeps its tiers."""
        own = self.find(model)
        return self.with_model_plan(ModelPlan(model, policy, own.tiers if own else None, follows))

    def with_tiers(self, model: str, tiers: TierPlan) -> "Plan":
        """With other tiers for one model, which keeps its policy."""
        return self.with_model_plan(replace(self.of(model), tiers=tiers))

    def including(self, section: Topic) -> "Plan":
        """With one more topic in the hand-over."""
        return replace(self, sections=tuple(dict.fromkeys((*self.sections, section))))

    @property
    def policy(self) -> Policy:
        return self.of(self.model).policy

    @property
    def threshold(self) -> float:
        """The policy's cutoff for everyone, or for everyone else."""
        return self.policy.cutoffs.threshold

    @property
    def proposed(self) -> Pin:
        """The model and its policy, as a rule to set beside others."""
        return Pin("", self.model, self.policy)

    @property
    def follows(self) -> bool:
        return self.of(self.model).follows

    @property
    def tiers(self) -> TierPlan | None:
        return self.of(self.model).tiers

    @property
    def recalibration(self) -> Recalibration | None:
        """The current model, if it is one."""
        return next((one for one in self.recalibrations if one.name == self.model), None)

    @property
    def column(self) -> str:
        """The column that the current model's scores come from."""
        return self.recalibration.source if self.recalibration else self.model

    def money_event(self, positive: str | None) -> Event:
        """The outcome that loses a loan or makes a sale. No wording changes it."""
        return Event(self.event in (None, positive))

    def spoken_event(self, positive: str | None) -> Event:
        """The outcome that pages speak of, which in general wording is the positive class."""
        return Event() if self.trade == "general" else self.money_event(positive)

    def wording(self, positive: str | None, direction: Direction) -> Wording:
        """The words for a model that flags in this direction."""
        event = self.spoken_event(positive)
        is_money = self.money is None or self.money.is_money
        currency = self.currency if is_money else ""
        return Wording(
            self.trade, event, event.direction(direction), currency, self.nouns, is_money
        )

    def payoff(self, positive: str | None) -> Payoff | None:
        """Raises `InputError` if the terms are nonsense."""
        terms = self.money
        return terms.payoff(self.money_event(positive).is_positive) if terms else None

    def frozen(self) -> "Plan":
        """With every cutoff to stay where it is."""
        return replace(self, models=tuple(replace(one, follows=False) for one in self.models))

    def narrowed_to(self, scores: Collection[str], columns: Collection[str]) -> "Plan":
        """Without the choices that rest on any other score, or any other column."""
        recalibrations = tuple(one for one in self.recalibrations if one.source in scores)
        models = [*scores, *(one.name for one in recalibrations)]
        view = self.view
        return replace(
            self,
            models=tuple(one for one in self.models if one.model in models),
            recalibrations=recalibrations,
            pinned=tuple(pin for pin in self.pinned if pin.model in models),
            today=self.today if self.today and self.today.model in models else None,
            view=view if view.segment in columns else replace(view, segment=None),
        )
