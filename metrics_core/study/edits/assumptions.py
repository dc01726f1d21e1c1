"""Edits to the money, the volume and the goal. Nonsense is refused, so a plan never holds any."""

from abc import abstractmethod
from dataclasses import dataclass, replace
from typing import Literal

from metrics_core.base import InputError, msg
from metrics_core.choice import Limit, Operator
from metrics_core.money import CampaignTerms, CellTerms, CreditTerms, Terms, mean_amount
from metrics_core.numeric import Period, checked_volume
from metrics_core.study.edits.words import SetTrade
from metrics_core.study.pace import check_period
from metrics_core.study.plan import Assumptions, Plan
from metrics_core.study.study import Edit, Study
from metrics_core.sweep import Cells

MoneyKind = Literal["credit", "campaign", "general"]


class AssumptionEdit(Edit):
    @abstractmethod
    def revised(self, old: Assumptions, study: Study) -> Assumptions: ...

    def applied(self, study: Study) -> Plan:
        plan = study.plan
        return replace(plan, assumptions=self.revised(plan.assumptions, study))


def _placeholders(study: Study, kind: MoneyKind) -> Terms:
    if kind == "credit":
        return CreditTerms(0.1, 0.6, None if study.predictions.roles.amount else 10_000.0)
    if kind == "campaign":
        return CampaignTerms(5, 100)
    if study.payoff:
        return CellTerms.like(study.payoff, mean_amount(study.sweep))
    return CellTerms(Cells(90.0, -10.0, 0.0, 0.0))


@dataclass(frozen=True)
class SetMoneyKind(Edit):
    """Figures typed for the other kinds are kept. Loans and campaigns bring their own wording."""

    kind: MoneyKind | None

    def applied(self, study: Study) -> Plan:
        old = study.plan.assumptions
        if self.kind == (old.money and old.money.kind):
            return study.plan
        typed = {terms.kind: terms for terms in old.other_money}
        if old.money and not old.money_is_assumed:
            typed[old.money.kind] = old.money
        earlier = typed.pop(self.kind, None) if self.kind else None
        new = replace(
            old,
            money=earlier or (_placeholders(study, self.kind) if self.kind else None),
            money_is_assumed=self.kind is not None and earlier is None,
            other_money=tuple(typed.values()),
        )
        if self.kind == "credit" or self.kind == "campaign":
            study = study.edited(SetTrade(self.kind))
        return replace(study.plan, assumptions=new)


@dataclass(frozen=True)
class SetTerm(AssumptionEdit):
    kind: MoneyKind
    lever: str
    value: float

    def revised(self, old: Assumptions, study: Study) -> Assumptions:
        return _with_terms(old, _terms(old, self.kind).with_lever(self.lever, self.value))


@dataclass(frozen=True)
class SetShare(AssumptionEdit):
    """The part of a figure that grows with each row's amount. A loan's figures all do already."""

    kind: Literal["campaign", "general"]
    lever: str
    share: float

    def revised(self, old: Assumptions, study: Study) -> Assumptions:
        terms = _terms(old, self.kind)
        assert not isinstance(terms, CreditTerms)
        return _with_terms(old, terms.with_share(self.lever, self.share))


@dataclass(frozen=True)
class SetTypicalLoan(AssumptionEdit):
    amount: float | None
    """None uses each row's own."""

    def revised(self, old: Assumptions, study: Study) -> Assumptions:
        terms = _terms(old, "credit")
        assert isinstance(terms, CreditTerms)
        return _with_terms(old, replace(terms, amount=self.amount))


def _terms(assumptions: Assumptions, kind: MoneyKind) -> Terms:
    if assumptions.money is None or assumptions.money.kind != kind:
        raise InputError(msg("The money is now of another kind, so that figure was not set."))
    return assumptions.money


def _with_terms(old: Assumptions, terms: Terms) -> Assumptions:
    terms.payoff()
    return replace(old, money=terms, money_is_assumed=False)


@dataclass(frozen=True)
class SetCurrency(AssumptionEdit):
    code: str

    def revised(self, old: Assumptions, study: Study) -> Assumptions:
        return replace(old, currency=self.code)


@dataclass(frozen=True)
class SetVolume(AssumptionEdit):
    cases: float | None

    def revised(self, old: Assumptions, study: Study) -> Assumptions:
        return replace(old, volume=None if self.cases is None else checked_volume(self.cases))


@dataclass(frozen=True)
class SetAim(AssumptionEdit):
    key: str

    def revised(self, old: Assumptions, study: Study) -> Assumptions:
        return replace(old, goal=replace(old.goal, aim=self.key))


@dataclass(frozen=True)
class SetLimit(AssumptionEdit):
    key: str
    comparison: Operator
    bound: float | None
    """None lifts the limit."""
    per: Period | None = None

    def revised(self, old: Assumptions, study: Study) -> Assumptions:
        limits = {(x.key, x.comparison, x.per): x for x in old.goal.limits}
        place = self.key, self.comparison, self.per
        if self.bound is None:
            limits.pop(place, None)
        else:
            limits[place] = limit = Limit(self.key, self.comparison, self.bound, self.per)
            limit.check(study.payoff)
            check_period(study, limit)
        return replace(old, goal=replace(old.goal, limits=tuple(limits.values())))


@dataclass(frozen=True)
class SetSafe(AssumptionEdit):
    """Whether every limit must hold across its whole interval."""

    safe: bool

    def revised(self, old: Assumptions, study: Study) -> Assumptions:
        return replace(old, goal=replace(old.goal, safe=self.safe))
