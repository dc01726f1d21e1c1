"""What is handed over: the decision, its sections in order, and the caveats on them all."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from datetime import date

from cutoff_app.theme.brand import Brand
from cutoff_app.views import (
    assumptions,
    compare,
    decide,
    options,
    over_time,
    policy,
    screening,
    segments,
    stress,
    threshold,
    tiers,
)
from cutoff_app.views.data import reading_and_rows
from cutoff_app.views.section import Section
from metrics_core.base import cached_property, msg, together
from metrics_core.monitor import History
from metrics_core.study import Decision, Evaluation, Study
from metrics_core.wording import day


@dataclass(frozen=True)
class Handover:
    """What the memo, the slides and the workbook are written from."""

    study: Study
    decision: Decision
    credit: str = ""
    """Whose the data is."""
    later: History | None = None
    """With any later files. Without it, Over time is of the study's own dated rows."""
    brand: Brand = Brand()
    every_period: bool = False
    """Whether a table by period may be as long as it needs."""

    @cached_property
    def result(self) -> Evaluation:
        return self.study.evaluate()

    @cached_property
    def history(self) -> History | None:
        """The later files', or else the study's own rows', if their dates make several periods."""
        if self.later:
            return self.later
        own = self.decision.over_time(self.study.predictions).history(
            self.decision.plan.view.period
        )
        return own if own and len(own.timeline.spans) > 1 else None


def _as_one(*sections: Section | None) -> list[Section]:
    """A topic has one heading and one slide: its first section's, with the rest folded in."""
    if not (parts := [one for one in sections if one]):
        return []
    first, *rest = parts
    lines = [*first.lines, *(line for one in rest for line in (one.conclusion, *one.lines) if line)]
    grids = [grid for one in parts for grid in one.grids]
    charts = [chart for one in parts for chart in one.charts]
    method = list(dict.fromkeys(note for one in parts for note in one.method))
    return [Section(first.key, first.heading, first.conclusion, lines, grids, charts, method)]


def _screening(of: Handover) -> list[Section]:
    """With the decision curve, since the memo's calculator draws a curve of its own instead."""
    if not (section := screening.predictive_section(of.result)):
        return []
    curves = [options.along_the_cutoff(of.result, disclosed=True)]
    return [replace(section, charts=curves * screening.has_decision_curve(of.result))]


def _stress(of: Handover) -> list[Section]:
    is_shown = of.study.payoff and of.result.offers_stress and of.result.may_show_stress
    return [stress.stress_section(of.result)] if is_shown else []


def _tiers(of: Handover) -> list[Section]:
    if not ("tiers" in of.study.plan.sections and of.study.plan.tiers):
        return []
    result = of.study.tiers().private
    return _as_one(
        tiers.tiers_section(result),
        tiers.calibration_section(result),
        tiers.rates_section(result),
        tiers.pricing_section(result),
    )


def _comparison(of: Handover) -> list[Section]:
    if not ("comparison" in of.study.plan.sections and of.study.challengers):
        return []
    if not of.study.can_compare:
        return [Section("comparison", msg("Other models"), compare.nothing_to_compare(of.study))]
    result = of.study.compare()
    return _as_one(
        compare.winner_section(result, brief=True),
        compare.leaderboard_section(result),
        compare.auc_section(result),
    )


def _segments(of: Handover) -> list[Section]:
    is_wanted = "segments" in of.study.plan.sections and of.study.plan.view.segment
    result = of.study.segments() if is_wanted else None
    return _as_one(*segments.sections(result.private)) if result else []


def _over_time(of: Handover) -> list[Section]:
    if not of.history:
        return []
    return _as_one(*over_time.disclosed_sections(of.history, every_period=of.every_period))


SECTIONS: tuple[Callable[[Handover], Sequence[Section | None]], ...] = (
    _screening,
    _stress,
    lambda of: [policy.rules_section(of.result)],
    lambda of: [options.options_section(of.result)],
    lambda of: [threshold.effect_section(of.result)],
    lambda of: [threshold.chance_section(of.result)],
    _tiers,
    _comparison,
    _segments,
    _over_time,
    lambda of: [assumptions.assumptions_section(of.result)],
)
"""They follow the answer in this order, in every format. None is a section with nothing to say."""


@dataclass(frozen=True)
class Report:
    """What the memo, the slides and the workbook say, in no particular format."""

    title: str
    byline: Sequence[str]
    """The date, and any client, owner and day of review."""
    answer: Section
    """What Decide opens with."""
    reasons: str
    sections: Sequence[Section]
    caveats: Sequence[str]
    source: str

    @property
    def method(self) -> list[str]:
        """The small print of every section, each note once."""
        return list(dict.fromkeys(note for section in self.sections for note in section.method))


def report_of(handed: Handover) -> Report:
    """Everything that is said in the hand-over. No figure in it describes a handful of cases."""
    study, result, notes = handed.study, handed.result, handed.study.plan.notes
    byline = [msg("Prepared for {name}", name=notes.client)] if notes.client else []
    byline.append(day(date.today()))
    if notes.owner:
        byline.append(msg("Owner: {name}", name=notes.owner))
    if notes.review_date:
        byline.append(msg("Review by {date}", date=day(notes.review_date)))
    findings = [finding.message for finding in result.rule_findings if finding.kind.in_memo]
    data = msg("Data: {file}.", file=study.predictions.table.name)
    return Report(
        title=notes.title or msg("Where to draw the line"),
        byline=byline,
        answer=decide.opening_section(result, disclosed=True),
        reasons=notes.reasons,
        sections=[section for write in SECTIONS for section in write(handed) if section],
        caveats=[*findings, study.wording.words.caveat],
        source=together([data, reading_and_rows(study), handed.credit]),
    )
