"""What differs between two states of a project, in words, for Undo and Redo."""

from collections.abc import Callable

from cutoff_app.state.project import Project
from metrics_core.base import msg

# The first part that differs names the change, so a cause comes before what follows from it.
_PARTS: tuple[tuple[Callable[[Project], object], str], ...] = (
    (lambda p: p.inputs.files[0], msg("opening other data")),
    (lambda p: p.inputs.files, msg("adding a file")),
    (lambda p: (p.inputs, p.roles), msg("how the data is read")),
    (lambda p: p.loaded, msg("loading a decision")),
    (lambda p: p.new_scores, msg("the new scores")),
    (lambda p: p.later, msg("the later files")),
    (lambda p: p.plan.recalibrations, msg("the recalibration")),
    (lambda p: p.plan.model, msg("the model")),
    (lambda p: (p.plan.assumptions.money, p.plan.assumptions.currency), msg("the money")),
    (lambda p: p.plan.speech, msg("the wording")),
    (lambda p: p.plan.assumptions.goal, msg("the aim or a limit")),
    (lambda p: p.plan.assumptions.volume, msg("the volume")),
    (lambda p: p.plan.assumptions.review, msg("the reviews")),
    (lambda p: [one.tiers for one in p.plan.models], msg("the tiers")),
    (lambda p: p.plan.models, msg("the cutoff")),
    (lambda p: p.plan.today, msg("today’s rule")),
    (lambda p: (p.plan.pinned, p.plan.view.dismissed), msg("the options")),
    (lambda p: p.plan.notes, msg("the notes")),
    (lambda p: p.plan.view, msg("what a page shows")),
    (lambda p: p.plan.sections, msg("what is handed over")),
)


def change_between(one: Project, other: Project) -> str:
    differing = (name for part, name in _PARTS if part(one) != part(other))
    return next(differing, msg("the last change"))
