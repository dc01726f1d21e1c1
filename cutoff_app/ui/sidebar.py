"""What all pages share: the data, the model, the cutoff, the wording and the projects."""

from functools import partial

import streamlit as st

from cutoff_app.state.edits import MakePositive
from cutoff_app.state.samples import SAMPLES
from cutoff_app.state.uploads import open_files
from cutoff_app.ui import fields, languages, projects, show
from cutoff_app.ui.visit import Visit, title_of
from cutoff_app.words.policy import group_name
from cutoff_app.words.threshold import event_class, typed_cutoff
from metrics_core.base import Trade, msg, msg_in, say, together
from metrics_core.study.edits.rules import SetCutoff, UseModel
from metrics_core.study.edits.words import Noun, SetEvent, SetNoun, SetTrade

_TRADES: dict[Trade, str] = {
    "general": msg_in("wording", "General"),
    "credit": msg_in("wording", "Credit"),
    "campaign": msg_in("wording", "Campaign"),
}
_NOUNS: dict[Noun, tuple[str, str]] = {
    "cases": (msg("What is scored"), msg("such as transactions")),
    "events": (msg("What you look for"), msg("such as frauds")),
    "others": (msg("All the others"), msg("such as genuine payments")),
    "act": (msg("What you do to a high risk"), msg("such as block")),
    "leave": (msg("What you do to the rest"), msg("such as allow")),
    "review": (msg("What you do when unsure"), msg("such as check")),
}


def draw(visit: Visit) -> None:
    _data(visit)
    with st.container():  # the browser rebuilds whatever changes its place
        _model(visit)
    with st.expander(say(msg("Wording and classes")), key="wording"):
        _trade(visit)
        _classes(visit)
    projects.draw(visit)
    languages.picker(visit)


def _data(visit: Visit) -> None:
    names: dict[str, str] = {k: msg("Sample: {title}", title=s.title) for k, s in SAMPLES.items()}
    for place, head in visit.shelf.items():
        if place not in SAMPLES:
            title = title_of(head)
            # A select box goes by its names, and the same file can be opened twice.
            twins = sum(
                name.startswith(msg("File: {title}", title=title)) for name in names.values()
            )
            names[place] = msg("File: {title}", title=f"{title} ({twins + 1})" if twins else title)
    fields.choice("data", msg("Data"), names, visit.place, partial(projects.turn_to, visit))
    fields.uploader(
        "predictions",
        msg("Upload predictions"),
        partial(open_files, visit.session),
        help=msg(
            "CSV, Excel, Parquet or JSON Lines, with an outcome and a score. Several files at "
            "once are joined. A saved decision can be dropped here too. The Data page has a "
            "template."
        ),
    )


def _model(visit: Visit) -> None:
    study, wording = visit.study, visit.wording
    model, models = study.plan.model, list(study.data.models)
    if len(models) > 1:
        hint = msg("Each model keeps its own cutoff, which starts at the same volume.")
        fields.choice("model", msg("Model"), models, model, UseModel, help=hint)
    if study.has_scores:
        policy, group = study.plan.policy, study.plan.view.group
        group = group if group in policy.names else None
        fields.text(
            f"cutoff {model} {group}",
            msg("Current cutoff"),
            wording.cutoff(policy.of(group).threshold),
            lambda text: SetCutoff(model, typed_cutoff(wording, text), group),
            help=msg("The proposed rule’s. Every page and export uses it."),
        )
        if not policy.is_one_cutoff:
            whose = msg("It is that of: {group}.", group=group_name(policy, group))
            rest = msg("The rest of the policy is on Decide.")
            show.small(together([whose if policy.groups else "", rest]))


def _trade(visit: Visit) -> None:
    speech = visit.study.plan.speech
    fields.choice("wording", msg("Wording"), _TRADES, speech.trade, SetTrade)
    for noun, (label, example) in _NOUNS.items():
        if noun != "review" or visit.study.plan.assumptions.review:
            word = getattr(speech.nouns, noun)
            edit = partial(SetNoun, noun)
            fields.text(f"noun {noun}", label, word, edit, placeholder=example, max_chars=30)


def _classes(visit: Visit) -> None:
    study = visit.study
    roles, trade = study.predictions.roles, study.plan.speech.trade
    if roles.negative is None:
        return
    classes = sorted([str(roles.positive), roles.negative])
    hint = msg("Swapping turns the direction too, so the same cases stay on the same side.")
    label = msg("Positive class")
    fields.choice("positive class", label, classes, roles.positive, MakePositive, help=hint)
    if trade != "general":
        label = msg("A default is") if trade == "credit" else msg("A sale is")
        fields.choice("event", label, classes, event_class(study), SetEvent)
