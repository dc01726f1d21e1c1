"""Edits to the review band and to cutoffs by group."""

from dataclasses import dataclass, replace
from typing import Literal

from metrics_core.base import InputError, msg
from metrics_core.choice import Cutoffs, Policy, Refinement, Step
from metrics_core.study.edits.assumptions import AssumptionEdit, SetLimit
from metrics_core.study.edits.rules import UseModel
from metrics_core.study.plan import Assumptions, Plan
from metrics_core.study.refining import best_band, best_groups, refinement_of, with_review
from metrics_core.study.searching import review_of
from metrics_core.study.study import Edit, Study

ReviewTerm = Literal["cost", "catch", "false_alarm"]


@dataclass(frozen=True)
class SetReviewTerm(AssumptionEdit):
    term: ReviewTerm
    value: float

    def revised(self, old: Assumptions, study: Study) -> Assumptions:
        review = replace(review_of(study), **{self.term: self.value})
        return replace(with_review(study).plan.assumptions, review=review)


@dataclass(frozen=True)
class SetCapacity(Edit):
    reviews: float | None
    """None lifts the limit."""

    def applied(self, study: Study) -> Plan:
        return SetLimit("reviewed", "<=", self.reviews).applied(with_review(study))


def _using(study: Study, model: str, policy: Policy) -> Plan:
    """A band comes with the review that it assumed, and the slider with a group that exists."""
    plan = study.plan.with_model_plan(replace(study.plan.of(model), policy=policy))
    if policy.has_band:
        plan = replace(plan, assumptions=replace(plan.assumptions, review=review_of(study)))
    if plan.view.group not in plan.policy.names:
        plan = replace(plan, view=replace(plan.view, group=None))
    return plan


def _adopted(study: Study, found: Refinement) -> Plan:
    if not found.feasible:
        raise InputError(
            msg("No such policy was found that meets all the limits, so nothing was adopted.")
        )
    return _using(study, study.plan.model, found.policy)


@dataclass(frozen=True)
class AdoptBand(Edit):
    """The best band is worked out as this is applied, so a figure typed just before it counts."""

    model: str

    def applied(self, study: Study) -> Plan:
        study = with_review(study.edited(UseModel(self.model)))
        return _adopted(study, best_band(study))


@dataclass(frozen=True)
class AdoptGroups(Edit):
    """The best cutoffs by a column, worked out as this is applied."""

    model: str
    column: str

    def applied(self, study: Study) -> Plan:
        study = study.edited(UseModel(self.model))
        return _adopted(study, best_groups(study, self.column))


@dataclass(frozen=True)
class DropRefinement(Edit):
    """Back to the best policy without it. If there is none, the other cutoffs stay as they are."""

    model: str
    step: Step

    def applied(self, study: Study) -> Plan:
        study = study.edited(UseModel(self.model))
        old = study.plan.policy
        policy = old.without_band() if self.step == "band" else Policy(old.cutoffs)
        if study.payoff and policy != old:
            found = refinement_of(study, band=policy.has_band, by=policy.by)
            policy = found.policy if found.feasible else policy
        return _using(study, self.model, policy)


@dataclass(frozen=True)
class SetReviewCutoff(Edit):
    model: str
    threshold: float | None
    """None closes the band, and so does the cutoff itself."""
    group: str | None = None

    def applied(self, study: Study) -> Plan:
        policy = study.plan.of(self.model).policy
        cutoffs = replace(policy.of(self.group), review_threshold=self.threshold)
        reach = cutoffs.reach(study.data.models[self.model].direction)
        if self.threshold not in (None, reach):
            raise InputError(
                msg(
                    "Reviews must end on the other side of the cutoff {cutoff:,.10g}, and not at "
                    "{found:,.10g}. Move that cutoff first.",
                    cutoff=cutoffs.threshold,
                    found=self.threshold,
                )
            )
        cutoffs = Cutoffs(cutoffs.threshold) if reach == cutoffs.threshold else cutoffs
        return _using(study, self.model, policy.with_cutoffs(self.group, cutoffs))
