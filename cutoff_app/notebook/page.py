"""The panel as a page of its own, and that page as a cell's output. Both hold aggregates only."""

from markupsafe import Markup

from cutoff_app.live.panel import disclosed_panels, offline_content
from cutoff_app.theme.markup import asset, render, stylesheet
from cutoff_app.views.data import reading_and_rows
from cutoff_app.views.threshold import effect_section
from metrics_core.base import Doubt, Finding, listing, msg, quoted, spoken, together
from metrics_core.study import Study
from metrics_core.sweep import PRIVATE_GAP

MOST_MODELS = 8
"""Each adds its frames to the notebook's file."""
# All else stands as it is inside single quotes, which spares the JSON's many double ones.
_IN_ATTRIBUTE = str.maketrans({"&": "&amp;", "'": "&#39;", "<": "&lt;", ">": "&gt;"})


def _notes(study: Study) -> list[Finding]:
    """Those fit for the memo. Others can quote ids and cells."""
    return [finding for finding in study.data_findings if finding.kind.in_memo]


def _without_rows(finding: Finding) -> str:
    """A notebook saves its warnings. So one is said in full only if it is known to quote no row."""
    is_on_columns = isinstance(finding, Doubt) and finding.subject not in ("split", "models")
    if is_on_columns or finding.code == "no_better_than_chance":
        return finding.message
    column = quoted(finding.column)
    briefly = {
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
        _without_rows(finding)
        for study in studies
        for finding in study.data_findings
        if finding.kind.level == "warning" and not finding.kind.in_memo
    ]
    if others := studies[0].challengers[MOST_MODELS - 1 :]:
        found.append(
            msg(
                "The panel leaves out {models}. Name them in score=, or see all with open().",
                models=listing(others),
            )
        )
    return list(dict.fromkeys(found))


def page(studies: list[Study]) -> str:
    """One HTML page with a panel for each study, and a picker if there are several."""
    panels = [offline_content(disclosed_panels(study.evaluate(), "notebook")) for study in studies]
    has_scores = any(study.has_scores for study in studies)
    return str(
        render(
            "notebook/page.html",
            models=[
                (study.plan.model, reading_and_rows(study), _notes(study)) for study in studies
            ],
            gap=PRIVATE_GAP,
            has_scores=has_scores,
            too_few=has_scores and all(not panel["strip"] for panel in panels),
            language=spoken().code,
            panels=panels,
            style=Markup(stylesheet("notebook/page.css")),
            scripts=[Markup(asset(name)) for name in ("live/panel.js", "notebook/page.js")],
        )
    )


def cell_output(whole_page: str, study: Study) -> str:
    """The page in a frame, and plain figures for wherever scripts do not run."""
    effect = effect_section(study.evaluate())
    return str(
        render(
            "notebook/cell.html",
            page=Markup(whole_page.translate(_IN_ATTRIBUTE)),
            answer=effect.conclusion,
            matrix=effect.grids[0].html(),
            reading=reading_and_rows(study),
            notes=_notes(study),
        )
    )
