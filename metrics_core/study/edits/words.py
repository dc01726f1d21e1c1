"""Edits to how things are named, and to what is written about the decision."""

from dataclasses import dataclass, replace
from datetime import date
from typing import Any, Literal

from metrics_core.base import Trade
from metrics_core.intake import likely_event
from metrics_core.study.plan import Plan, Section
from metrics_core.study.study import Edit, Study

NoteField = Literal["title", "owner", "reasons"]
Noun = Literal["cases", "events", "others", "act", "leave", "review"]


@dataclass(frozen=True)
class SetTrade(Edit):
    trade: Trade

    def applied(self, study: Study) -> Plan:
        plan, event = study.plan, study.plan.speech.event
        # Once there is money, the event says which outcome pays, and no wording may move it.
        if plan.assumptions.money is None and self.trade != "general":
            event = likely_event(study.predictions, self.trade)
        return replace(plan, speech=replace(plan.speech, trade=self.trade, event=event))


@dataclass(frozen=True)
class SetEvent(Edit):
    """Say which outcome is the default, or the sale. Limits keep the names they were set under."""

    outcome: str

    def applied(self, study: Study) -> Plan:
        plan = replace(study.plan, speech=replace(study.plan.speech, event=self.outcome))
        if study.under(plan).event == study.event:
            return plan
        goal = plan.assumptions.goal.mirrored()
        return replace(plan, assumptions=replace(plan.assumptions, goal=goal))


@dataclass(frozen=True)
class SetNoun(Edit):
    noun: Noun
    word: str

    def applied(self, study: Study) -> Plan:
        speech, word = study.plan.speech, " ".join(self.word.split())
        nouns = replace(speech.nouns, **{self.noun: word})
        return replace(study.plan, speech=replace(speech, nouns=nouns))


@dataclass(frozen=True)
class SetNote(Edit):
    field: NoteField
    text: str

    def applied(self, study: Study) -> Plan:
        texts: dict[str, Any] = {self.field: self.text}
        return replace(study.plan, notes=replace(study.plan.notes, **texts))


@dataclass(frozen=True)
class SetReviewDate(Edit):
    day: date | None

    def applied(self, study: Study) -> Plan:
        return replace(study.plan, notes=replace(study.plan.notes, review_date=self.day))


@dataclass(frozen=True)
class Include(Edit):
    section: Section
    wanted: bool = True

    def applied(self, study: Study) -> Plan:
        plan = study.plan
        if self.wanted:
            return plan.including(self.section)
        return replace(plan, sections=tuple(one for one in plan.sections if one != self.section))
