"""Edits to one model's tiers. Tiers that the user has touched join the hand-over."""

from abc import abstractmethod
from dataclasses import dataclass, replace

from metrics_core.analysis import Offer, TierPlan, carried_over, checked_edges, equal_edges
from metrics_core.base import InputError, msg, quoted
from metrics_core.study.edits.rules import UseModel
from metrics_core.study.plan import Plan, TierMethod
from metrics_core.study.study import Edit, Study
from metrics_core.study.tiers import edges_through_cutoff, tier_plan


@dataclass(frozen=True)
class TierEdit(Edit):
    model: str

    @abstractmethod
    def revised(self, old: TierPlan, study: Study) -> TierPlan:
        """`study` has this model as its current one."""

    def applied(self, study: Study) -> Plan:
        own = study.edited(UseModel(self.model))
        tiers = self.revised(tier_plan(own), own)
        changed = replace(own.plan.of(self.model), tiers=tiers)
        return study.plan.with_model_plan(changed).including("tiers")


def _at_edges(old: TierPlan, study: Study, edges: tuple[float, ...]) -> TierPlan:
    as_drawn, new = tier_plan(study, old.edges), tier_plan(study, edges)
    return carried_over(old, as_drawn, new, study.event_sweep)


def _drawn(plan: Plan, method: TierMethod, count: int | None) -> Plan:
    return replace(plan, view=replace(plan.view, tier_method=method, tier_count=count))


@dataclass(frozen=True)
class SetTierEdges(TierEdit):
    edges: tuple[float, ...]

    def revised(self, old: TierPlan, study: Study) -> TierPlan:
        return _at_edges(old, study, checked_edges(self.edges))

    def applied(self, study: Study) -> Plan:
        return _drawn(super().applied(study), "typed", None)


@dataclass(frozen=True)
class DrawTiers(TierEdit):
    method: TierMethod
    count: int

    def revised(self, old: TierPlan, study: Study) -> TierPlan:
        if self.method == "equal":
            return _at_edges(old, study, equal_edges(study.event_sweep, self.count))
        if self.method == "suggested":
            return _at_edges(old, study, edges_through_cutoff(study, self.count))
        return old

    def applied(self, study: Study) -> Plan:
        return _drawn(super().applied(study), self.method, self.count)


@dataclass(frozen=True)
class OfferEdit(TierEdit):
    tier: int
    """The offer's id."""

    @abstractmethod
    def offer(self, old: Offer) -> Offer: ...

    def revised(self, old: TierPlan, study: Study) -> TierPlan:
        if all(offer.id != self.tier for offer in old.offers):
            raise InputError(msg("That tier is no longer there."))
        offers = tuple(self.offer(one) if one.id == self.tier else one for one in old.offers)
        return replace(old, offers=offers)


@dataclass(frozen=True)
class NameTier(OfferEdit):
    name: str

    def offer(self, old: Offer) -> Offer:
        return replace(old, name=" ".join(self.name.split()) or old.name)

    def revised(self, old: TierPlan, study: Study) -> TierPlan:
        name = " ".join(self.name.split())
        if any(offer.name == name and offer.id != self.tier for offer in old.offers):
            raise InputError(
                msg("Another tier is called {name}. Give each its own name.", name=quoted(name))
            )
        return super().revised(old, study)


@dataclass(frozen=True)
class NoteTier(OfferEdit):
    note: str

    def offer(self, old: Offer) -> Offer:
        return replace(old, note=" ".join(self.note.split()))


@dataclass(frozen=True)
class PriceTier(OfferEdit):
    margin: float | None
    """None is the margin in the terms."""

    def offer(self, old: Offer) -> Offer:
        return replace(old, margin=self.margin)
