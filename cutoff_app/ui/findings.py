"""Findings on screen: all with their one-click remedies, or closed into one line."""

from collections.abc import Iterable

import streamlit as st

from cutoff_app.projects.edits import Edit, read_score, set_scores, use_all_rows
from cutoff_app.ui import fields, show
from cutoff_app.ui.visit import Visit
from cutoff_app.views.data import notes_title
from metrics_core.base import Finding, msg
from metrics_core.intake import Roles
from metrics_core.numeric import opposite


def _remedy(roles: Roles, finding: Finding) -> tuple[str, Edit] | None:
    """The label of a finding's button and its edit, if it has one."""
    column = finding.column or ""
    match finding.kind.remedy:
        case "flip_direction":
            turned = opposite(roles.score(column).effective_direction)
            return msg("Flip the direction"), read_score(column, turned)
        case "read_plain" if roles.score(column).form == "confidence":
            return msg("Read it as it stands"), read_score(column, form="plain")
        case "read_percent":
            return msg("They are percentages"), read_score(column, form="percent")
        case "use_all_rows":
            return msg("Use them anyway"), use_all_rows(wanted=True)
        case "add_score":
            columns = (*(score.column for score in roles.scores), column)
            return msg("Add it as a model"), set_scores(columns)
    return None


def show_findings(visit: Visit, found: Iterable[Finding], key: str = "") -> None:
    """Draw each finding once. `key` tells its buttons from those of another list."""
    roles = visit.study.predictions.roles
    for finding in dict.fromkeys(found):
        with st.container(horizontal=True, vertical_alignment="center"):
            show.alert(finding.kind.level, finding.message)
            if not visit.session.question and (remedy := _remedy(roles, finding)):
                # With the scores in the key, a late second click cannot flip one back.
                fields.button(f"{key} {finding.code} {finding.column} {roles.scores}", *remedy)


def closed_line(visit: Visit) -> None:
    """All that there is to say about the data, which opens on the findings and the Data page."""
    # That there are no scores is said where the slider would be.
    found = [one for one in dict.fromkeys(visit.study.data_findings) if one.code != "no_scores"]
    if not found:
        return
    with st.container(key="notes"), st.expander(show.literal(notes_title(found))):
        show.bullets(finding.message for finding in found)
        show.link("data", msg("See how it was read, on the Data page"))
