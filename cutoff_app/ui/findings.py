"""Findings on screen, each with its one-click remedies."""

from collections.abc import Iterable

import streamlit as st

from cutoff_app.projects.edits import (
    Edit,
    read_score,
    set_column,
    set_outcome,
    set_positive,
    set_reading,
    set_scores,
    use_all_rows,
)
from cutoff_app.ui import fields, show
from cutoff_app.ui.visit import Visit
from metrics_core.base import Finding, msg
from metrics_core.numeric import opposite


def _remedies(visit: Visit, finding: Finding) -> list[tuple[str, Edit]]:
    predictions, column = visit.study.predictions, finding.column or ""
    roles, right = predictions.roles, msg("That is right")
    match finding.kind.remedy:
        case "flip_direction":
            turned = opposite(roles.score(column).direction)
            return [(msg("Flip the direction"), read_score(column, turned))]
        case "confirm_positive":
            other = msg("Use the other class"), set_positive(str(roles.negative))
            return [(right, set_positive(str(roles.positive))), *[other] * bool(roles.negative)]
        case "confirm_label":
            return [(right, set_outcome(str(roles.label)))]
        case "confirm_sheet":
            given = visit.project.inputs.reading
            books = (x for x in predictions.table.layouts if len(x.sheets) > 1)
            book = next((x for x in books if not given.sheet_of(x.file)), None)
            return [(right, set_reading("sheet", book.sheet, book.file))] if book else []
        case "read_plain" if roles.score(column).form == "confidence":
            return [(msg("Read it as it stands"), read_score(column, form="plain"))]
        case "read_percent":
            return [(msg("They are percentages"), read_score(column, form="percent"))]
        case "use_as_weight":
            return [(msg("Use it as the weight"), set_column("weight", column))]
        case "use_as_count":
            return [(msg("Use it as the count"), set_column("count", column))]
        case "use_all_rows":
            return [(msg("Use them anyway"), use_all_rows(wanted=True))]
        case "add_score":
            columns = (*(score.column for score in roles.scores), column)
            return [(msg("Add it as a model"), set_scores(columns))]
    return []


def show_findings(visit: Visit, found: Iterable[Finding], key: str = "") -> None:
    """Draw each finding once. `key` tells its buttons from those of another list."""
    for finding in dict.fromkeys(found):
        with st.container(horizontal=True, vertical_alignment="center"):
            show.alert(finding.kind.level, finding.message)
            for label, remedy in [] if visit.session.question else _remedies(visit, finding):
                fields.button(f"{key} {finding.code} {finding.column} {remedy}", label, remedy)
