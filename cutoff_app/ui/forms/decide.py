"""What Decide offers beside its answer: the lists, a better rule, the stress and other options."""

from functools import partial

import streamlit as st

from cutoff_app.projects.edits import Edit, set_field
from cutoff_app.projects.plan_edits import (
    adopt_policy,
    adopt_suggestion,
    dismiss_suggestion,
    follow_recommendation,
    pin_policy,
    set_step,
    set_stress,
    unpin,
)
from cutoff_app.render.csv import shortlist_rows
from cutoff_app.ui import fields, show
from cutoff_app.ui.components import grid_with_buttons
from cutoff_app.ui.visit import Visit
from cutoff_app.views.assumptions import further_section, sensitivity_section
from cutoff_app.views.compare import model_name
from cutoff_app.views.decide import better_model, break_even_note, recommendation
from cutoff_app.views.lists import shortlist_note
from cutoff_app.views.options import grid, trade_off_section
from cutoff_app.views.stress import stress_heading, stress_section
from metrics_core.base import msg
from metrics_core.choice import Action, Option
from metrics_core.study import Evaluation
from metrics_core.wording import typed_factors


def lists(result: Evaluation) -> None:
    """Whom the policy contacts or approves, and whom it sends to review."""
    study = result.study
    actions = [study.wording.aims_at, *([Action.REVIEWED] if result.policy.has_band else [])]
    with st.container(horizontal=True):
        for action in actions:
            verb, rows = study.wording.verb_of(action), partial(shortlist_rows, action)
            label = msg("Download whom to {act}", act=verb)
            fields.csv_download(f"list {action}", label, f"{verb}.csv", rows)
    if note := shortlist_note(result):
        show.small(note)


def offers(result: Evaluation) -> None:
    """The way back to the recommendation, and to a model that earns more."""
    offer_recommendation(result)
    if better := result.better_model:
        model = better.study.plan.model
        label = msg("Use {model}", model=model_name(result.study, model))
        _offer(better_model(result), f"better {model}", label, follow_recommendation(model))


def offer_recommendation(result: Evaluation) -> None:
    """Nothing, while the policy is the recommended one."""
    if said := recommendation(result):
        model, label = result.study.plan.model, msg("Use the recommendation")
        _offer(said, f"follow {model}", label, follow_recommendation(model))


def _offer(said: str, key: str, label: str, edit: Edit) -> None:
    with st.container(horizontal=True, vertical_alignment="center", key=f"offer-{key.split()[0]}"):
        show.alert("info", said)
        fields.button(key, label, edit)


def stress(result: Evaluation) -> None:
    """Today and Proposed in bad times, and how wrong the money could be."""
    if not (box := show.expander("stress", stress_heading(result))):
        return
    with box:
        section = stress_section(result)
        show.section(section, titled=False)
        if not result.study.payoff:
            return
        fields.text(
            "stress",
            msg("Your own factors"),
            ", ".join(f"{factor:g}" for factor in result.study.plan.stress),
            lambda typed: set_stress(tuple(typed_factors(typed))),
            placeholder=", ".join(f"{factor:g}" for factor in result.versus.factors),
            width=240,
        )
        if sensitivity := sensitivity_section(result):
            show.section(sensitivity)
        if note := break_even_note(result):
            show.small(note)


def options(visit: Visit, result: Evaluation) -> None:
    """A few other rules, with ways to adopt, keep and remove them, and a step further."""
    if not (box := show.expander("other options", msg("Other options"))):
        return
    plan = result.study.plan
    with box:
        actions = {key: edit for one in result.options for key, edit in _actions(one).items()}
        grid_with_buttons("options", grid(result, result.options), actions)
        with st.container(horizontal=True, vertical_alignment="bottom"):
            fields.text(
                "pin name",
                msg("Name the proposed rule"),
                visit.pin_name,
                partial(setattr, visit, "pin_name"),
                max_chars=60,
                placeholder=msg("such as Board proposal"),
                width=240,
            )
            keep = partial(_pin, visit, plan.model)
            fields.button(f"pin {plan.model}", msg("Keep it as an option"), keep)
            if plan.view.dismissed:
                restore = set_field("plan.view.dismissed")(())
                fields.button("restore options", msg("Restore suggestions"), restore)
        if result.study.payoff:
            show.section(trade_off_section(result))
        if result.policy.is_one_cutoff:
            show.section(further_section(result))
            fields.number("step", msg("How many more"), result.step, set_step, width=160)


def _actions(option: Option) -> dict[str, Edit]:
    pin, kind = option.pin, option.kind
    is_fixed = kind in ("pinned", "today", "baseline", "proposed")
    adopt = adopt_policy(pin.model, pin.policy) if is_fixed else adopt_suggestion(kind)
    remove = unpin(pin.model, pin.policy) if kind == "pinned" else dismiss_suggestion(kind)
    return {f"adopt {option.key}": adopt, f"remove {option.key}": remove}


def _pin(visit: Visit, model: str) -> Edit:
    name, visit.pin_name = visit.pin_name, ""
    return pin_policy(model, name)
