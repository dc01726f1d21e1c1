"""The panel as a page of its own, and that page as a cell's output. Both hold aggregates only."""

from markupsafe import Markup

from cutoff_app.live.panel import memo_panel
from cutoff_app.tables import cutoffs as tables
from cutoff_app.theme.markup import asset, render, stylesheet
from cutoff_app.words.rows import reading_and_rows
from cutoff_app.words.threshold import effect_at
from cutoff_app.words.voice import Wording
from metrics_core.base import Finding, listing, msg, quoted, spoken, together
from metrics_core.intake import Predictions
from metrics_core.study.checks import data_findings
from metrics_core.study.edits.rules import SetCutoff, UseModel
from metrics_core.study.study import Study, likely_speech
from metrics_core.sweep import PRIVATE_GAP

MOST_MODELS = 8
"""Each adds its frames to the notebook's file."""
# All else stands as it is inside single quotes, which spares the JSON's many double ones.
_IN_ATTRIBUTE = str.maketrans({"&": "&amp;", "'": "&#39;", "<": "&lt;", ">": "&gt;"})
_QUOTE_NO_ROW = {
    "no_better_than_chance",
    "label_guessed",
    "positive_guessed",
    "sheet_guessed",
    "join_guessed",
}
"""Warnings that name only files, columns and classes."""


def studies_of(predictions: Predictions, threshold: float | None) -> list[Study]:
    """One for each model: at the cutoff given, or else flagging as many as the first."""
    first = Study.open(predictions, likely_speech(predictions))
    studies = [first.edited(UseModel(name)) for name in list(predictions.data.models)[:MOST_MODELS]]
    if threshold is None:
        return studies
    return [s.edited(SetCutoff(s.plan.model, threshold)) if s.has_scores else s for s in studies]


def summary(study: Study) -> str:
    return effect_at(Wording.of(study), study.point, has_scores=study.has_scores)


def _may_travel(finding: Finding) -> bool:
    """Others can quote ids and cells."""
    return finding.stands("memo")


def _notes(study: Study) -> list[Finding]:
    return [finding for finding in data_findings(study) if _may_travel(finding)]


def _without_rows(finding: Finding, study: Study) -> str:
    """A notebook saves its warnings. So one is said in full only if it is known to quote no row."""
    about_columns = [doubt.finding for doubt in study.predictions.doubts if doubt.role != "rows"]
    if finding.code in _QUOTE_NO_ROW or finding in about_columns:
        return finding.message
    column = quoted(finding.column)
    briefly = {
        "repeated_ids": msg(
            "{column} repeats some ids. Every row was counted; if they are copies, remove them.",
            column=column,
        ),
        "unmatched_ids": msg("Some ids had no match in the other file."),
        "filter_unmatched": msg(
            "A filter names a value that no row has in {column}. Check the spelling.", column=column
        ),
        "part_unknown": msg(
            "Rows were left out where {column} names no known part.", column=column
        ),
        "roles_unsure": msg(
            "{column} may mark training rows, or different models or tasks, so the wrong rows may "
            "have been used. Keep the right ones with where=.",
            column=column,
        ),
    }
    said = briefly.get(finding.code, msg("Something in the data needs checking."))
    return together([said, msg("For the details, use open() and see the Data page.")])


def unshown_warnings(studies: list[Study]) -> list[str]:
    """What the analyst should know, and the page leaves out."""
    found = [
        _without_rows(finding, study)
        for study in studies
        for finding in data_findings(study)
        if finding.kind.level == "warning" and not _may_travel(finding)
    ]
    if others := list(studies[0].data.models)[MOST_MODELS:]:
        found.append(
            msg(
                "The panel leaves out {models}. Name them in score=, or see all with open().",
                models=listing(others),
            )
        )
    return list(dict.fromkeys(found))


def page(studies: list[Study]) -> str:
    panels = [memo_panel(study) for study in studies]
    has_scores = any(study.has_scores for study in studies)
    return str(
        render(
            "notebook/page.html",
            models=[
                (study.plan.model, reading_and_rows(study), _notes(study)) for study in studies
            ],
            gap=PRIVATE_GAP,
            has_scores=has_scores,
            too_few=has_scores and all(len(panel.stops) <= 2 for panel in panels),
            language=spoken().code,
            panels=[
                {"content": panel.content, "start": panel.index(study.plan.threshold)}
                for study, panel in zip(studies, panels, strict=True)
            ],
            style=Markup(stylesheet("notebook/page.css")),
            scripts=[Markup(asset(name)) for name in ("live/panel.js", "notebook/page.js")],
        )
    )


def cell_output(whole_page: str, study: Study) -> str:
    """The page in a frame, and plain figures for wherever scripts do not run."""
    return str(
        render(
            "notebook/cell.html",
            page=Markup(whole_page.translate(_IN_ATTRIBUTE)),
            answer=summary(study),
            matrix=tables.matrix(Wording.of(study), study.point).html(),
            reading=reading_and_rows(study),
            notes=_notes(study),
        )
    )
