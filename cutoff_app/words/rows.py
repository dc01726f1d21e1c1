"""Sentences about which rows the figures are of."""

from cutoff_app.words.figures import count
from cutoff_app.words.threshold import readback
from metrics_core.base import msg, together
from metrics_core.intake import Predictions, described
from metrics_core.study.study import Study


def rows_note(study: Study) -> str:
    """Empty where every row of the file is used to choose."""
    use = study.cached(Predictions.row_use, study.predictions, study.plan.column)
    notes = (
        [msg("Only rows with {conditions}.", conditions=described(use.where))] if use.where else []
    )
    if use.training:
        notes.append(msg("Training rows left out: {rows}.", rows=count(use.training)))
    if use.strays:
        notes.append(msg("Rows of no known part left out: {rows}.", rows=count(use.strays)))
    if study.predictions.holdout:
        notes.append(
            msg(
                "These are the rows that choose; {rows} others are held out to prove.",
                rows=count(use.held_out),
            )
        )
    return together(notes)


def reading_and_rows(study: Study) -> str:
    return together([readback(study), rows_note(study)])
