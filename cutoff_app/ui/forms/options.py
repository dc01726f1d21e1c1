"""The options table, and pinning, adopting and removing its rows."""

from functools import partial

import streamlit as st

from cutoff_app.exports.rows import shortlist_note, shortlist_rows
from cutoff_app.tables import options as tables
from cutoff_app.ui import fields, show
from cutoff_app.ui.components import grid_with_buttons
from cutoff_app.ui.visit import Visit
from cutoff_app.words.threshold import typed_cutoff
from cutoff_app.words.voice import Wording
from metrics_core.base import msg, quoted, say
from metrics_core.choice import Option
from metrics_core.study.edits import rules
from metrics_core.study.edits.view import Dismiss, RestoreSuggestions
from metrics_core.study.options import options_of
from metrics_core.study.study import Edit


def _actions(option: Option) -> dict[str, Edit]:
    pin, kind = option.pin, option.kind
    own_rule = kind in ("pinned", "today", "baseline", "proposed")
    removals = {
        "pinned": rules.Unpin(pin.model, pin.policy),
        "today": rules.SetToday(pin.model, None),
    }
    return {
        f"adopt {option.key}": rules.Adopt(pin.model, pin.policy)
        if own_rule
        else rules.AdoptSuggestion(kind),
        f"remove {option.key}": removals.get(kind, Dismiss(kind)),
    }


def draw(visit: Visit) -> None:
    study = visit.study
    plan = study.plan
    actions = {key: edit for one in options_of(study) for key, edit in _actions(one).items()}
    grid_with_buttons("options", tables.options(study), actions)
    if not study.has_scores:
        return
    today, name, buttons = st.columns([1, 1, 2], vertical_alignment="bottom")
    with today:
        _today(visit)
    with name:
        fields.text(
            "pin name",
            msg("Name the proposed rule"),
            visit.pin_name,
            partial(setattr, visit, "pin_name"),
            max_chars=60,
            placeholder=msg("such as Board proposal"),
        )
    with buttons, st.container(horizontal=True):
        fields.button(
            f"pin {plan.model}", msg("Keep it as an option"), partial(_pin, visit, plan.model)
        )
        verb = visit.wording.words.bold_verb
        label = msg("Download whom to {act}", act=verb)
        fields.csv_download("list", label, f"{verb}.csv", shortlist_rows)
        if plan.view.dismissed:
            fields.button("restore options", msg("Restore suggestions"), RestoreSuggestions())
    if note := shortlist_note(study):
        show.small(note)


def _today(visit: Visit) -> None:
    study, today = visit.study, visit.study.plan.today
    today = today if today and today.model in study.data.models else None
    model = today.model if today else study.plan.model
    wording, label = Wording.of(study, model), msg("Cutoff of today’s rule")
    if model != study.plan.model:
        label = msg("Cutoff of today’s rule, on {model}", model=quoted(model))
    fields.text(
        f"today {model}",
        label,
        wording.cutoff(today.threshold) if today else "",
        lambda text: rules.SetToday(model, typed_cutoff(wording, text) if text.strip() else None),
        placeholder=msg("what the business uses now"),
        help=msg("On the model now chosen. It stays with that model if you switch to another."),
    )


def _pin(visit: Visit, model: str) -> Edit:
    name, visit.pin_name = visit.pin_name.strip(), ""
    return rules.PinPolicy(
        model, name or say(msg("Option {n}", n=len(visit.project.plan.pinned) + 1))
    )
