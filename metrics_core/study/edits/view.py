"""Edits to what the screens have selected."""

from abc import abstractmethod
from dataclasses import dataclass, replace
from typing import ClassVar

from metrics_core.analysis import Basis
from metrics_core.choice import Kind
from metrics_core.numeric import Period, checked_volume
from metrics_core.study.plan import Binning, Plan, Section, View
from metrics_core.study.study import Edit, Study


class ViewEdit(Edit):
    section: ClassVar[Section | None] = None
    """A part that the user has worked on joins the hand-over."""

    @abstractmethod
    def revised(self, old: View) -> View: ...

    def applied(self, study: Study) -> Plan:
        plan = replace(study.plan, view=self.revised(study.plan.view))
        return plan.including(self.section) if self.section else plan


@dataclass(frozen=True)
class Dismiss(ViewEdit):
    kind: Kind

    def revised(self, old: View) -> View:
        return replace(old, dismissed=tuple(dict.fromkeys((*old.dismissed, self.kind))))


@dataclass(frozen=True)
class RestoreSuggestions(ViewEdit):
    def revised(self, old: View) -> View:
        return replace(old, dismissed=())


@dataclass(frozen=True)
class SetStep(ViewEdit):
    cases: float

    def revised(self, old: View) -> View:
        return replace(old, step=checked_volume(self.cases))


@dataclass(frozen=True)
class ShowGroup(ViewEdit):
    group: str | None

    def revised(self, old: View) -> View:
        return replace(old, group=self.group)


@dataclass(frozen=True)
class SetPeriod(ViewEdit):
    period: Period

    def revised(self, old: View) -> View:
        return replace(old, period=self.period)


@dataclass(frozen=True)
class SetChallenger(ViewEdit):
    model: str
    section = "comparison"

    def revised(self, old: View) -> View:
        return replace(old, challenger=self.model)


@dataclass(frozen=True)
class SetBasis(ViewEdit):
    basis: Basis
    section = "comparison"

    def revised(self, old: View) -> View:
        return replace(old, basis=self.basis)


@dataclass(frozen=True)
class GroupBy(ViewEdit):
    """The reference group belongs to the column, so it goes unless it is given again."""

    column: str
    reference: str | None = None
    section = "segments"

    def revised(self, old: View) -> View:
        return replace(old, segment=self.column, reference=self.reference)


@dataclass(frozen=True)
class SetSegmentFigure(ViewEdit):
    key: str

    def revised(self, old: View) -> View:
        return replace(old, segment_figure=self.key)


@dataclass(frozen=True)
class SetGrouping(ViewEdit):
    grouping: Binning
    section = "segments"

    def revised(self, old: View) -> View:
        by_column = {one.column: one for one in (*old.groupings, self.grouping)}
        return replace(old, groupings=tuple(by_column.values()))
