"""A whole report: the decision, its sections in order, and the caveats that go with them all."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from datetime import date

from cutoff_app.report import core, optional, over_time
from cutoff_app.report.section import Section, Subject
from cutoff_app.words.decide import optimism_notes
from cutoff_app.words.figures import day
from cutoff_app.words.headline import headline
from cutoff_app.words.limits import broken_limits
from cutoff_app.words.proof import holdout_verdict
from cutoff_app.words.rows import reading_and_rows
from metrics_core.base import msg, together
from metrics_core.decision.history import History
from metrics_core.study.checks import all_findings
from metrics_core.study.study import Study

SECTIONS: tuple[Callable[[Subject], Section | None], ...] = (
    core.effect,
    core.policy,
    core.against_chance,
    core.options,
    core.choice,
    optional.tiers,
    optional.comparison,
    optional.segments,
    over_time.section,
    core.assumptions,
)
"""In the order of every format. One with nothing to say returns None."""


@dataclass(frozen=True)
class Report:
    title: str
    byline: Sequence[str]
    """The date, and any owner and day of review."""
    headline: str
    optimism: Sequence[str]
    """How the proof rows compare with those that chose, or else why to expect less."""
    reasons: str
    sections: Sequence[Section]
    caveats: Sequence[str]
    source: str

    @property
    def method(self) -> list[str]:
        return list(dict.fromkeys(note for section in self.sections for note in section.method))


def report_of(
    study: Study, credit: str = "", history: History | None = None, *, every_period: bool = False
) -> Report:
    """`credit` says whose the data is. No figure describes a handful of cases."""
    subject, notes = Subject(study, history, every_period), study.plan.notes
    byline = [day(date.today())]
    if notes.owner:
        byline.append(msg("Owner: {name}", name=notes.owner))
    if notes.review_date:
        byline.append(msg("Review by {date}", date=day(notes.review_date)))
    findings = [finding.message for finding in all_findings(study) if finding.stands("memo")]
    data = msg("Data: {file}.", file=study.predictions.table.name)
    verdict = holdout_verdict(study)
    return Report(
        title=notes.title or msg("Where to draw the line"),
        byline=byline,
        headline=headline(study),
        optimism=[verdict.message] if verdict else optimism_notes(study, subject.point),
        reasons=notes.reasons,
        sections=[section for write in SECTIONS if (section := write(subject))],
        caveats=[*findings, *broken_limits(study), subject.wording.words.caveat],
        source=together([data, reading_and_rows(study), credit]),
    )
