"""The controls of Risk tiers: the edges, each tier's name and price, and recalibrating."""

from functools import partial

import streamlit as st

from cutoff_app.projects.plan_edits import (
    draw_tiers,
    name_tier,
    note_tier,
    price_tier,
    recalibrate,
    set_tier_edges,
)
from cutoff_app.ui import fields, show
from cutoff_app.ui.visit import Visit
from cutoff_app.views.tiers import recalibration_section
from metrics_core.analysis import MAX_TIERS, USUAL_TIERS, Method, TierPlan
from metrics_core.base import InputError, msg, quoted, say
from metrics_core.decision import Recalibration, TierMethod
from metrics_core.money import CreditTerms
from metrics_core.study import Study, TierResult, fewer_tiers
from metrics_core.wording import percent, score, span, typed_numbers

_METHODS: dict[TierMethod, str] = {
    "suggested": msg("Suggested"),
    "equal": msg("Equal sizes"),
    "typed": msg("Typed edges"),
}
_FITS: dict[Method, str] = {
    "logistic": msg("Logistic: a smooth curve that keeps the ranking"),
    "isotonic": msg("Isotonic: steps of any shape, for plenty of data"),
}


def edges(visit: Visit, tiers: TierPlan) -> None:
    """How the tiers are drawn, how many there are, and their edges."""
    plan, model = visit.study.plan, visit.study.plan.model
    method: TierMethod = plan.view.tier_method or "typed"
    wanted = plan.view.tier_count or max(len(tiers.offers), 2)
    if plan.tiers is None:
        method, wanted = "suggested", USUAL_TIERS
    how, many, typed = st.columns([1, 1, 2])
    with how:
        fields.choice(
            f"tier method {model}",
            msg("Tiers"),
            _METHODS,
            method,
            lambda chosen: draw_tiers(model, chosen, wanted),
            help=msg(
                "Suggested tiers have round edges, one at the cutoff, and clearly rising rates."
            ),
        )
    with many:
        draw = partial(draw_tiers, model, "suggested" if method == "typed" else method)
        counts = range(2, MAX_TIERS + 1)
        fields.choice(f"tier count {model}", msg("How many, at most"), counts, wanted, draw)
    with typed:
        fields.text(
            f"tier edges {model}",
            msg("Edges"),
            ", ".join(map(score, tiers.edges)),
            lambda text: set_tier_edges(model, tuple(typed_numbers(text))),
        )
    if len(tiers.offers) == 1 or (method == "equal" and len(tiers.offers) < wanted):
        show.small(fewer_tiers(len(tiers.offers)))


def offers(visit: Visit, tiers: TierPlan) -> None:
    """Each tier's name and note, and with loans its margin."""
    plan, terms = visit.study.plan, visit.study.plan.money
    for place in visit.study.wording.tier_order(len(tiers.offers)):
        offer, scores = tiers.offers[place], span(*tiers.spans[place])
        key, target = f"tier {plan.model} {offer.id}", (plan.model, offer.id)
        name, note, margin = st.columns([1.3, 2, 1])
        with name:
            label = msg("Name for scores {scores}", scores=scores)
            fields.text(f"{key} name", label, offer.name, partial(name_tier, *target), max_chars=40)
        with note:
            label = msg("Note on {tier}", tier=offer.name)
            fields.text(f"{key} note", label, offer.note, partial(note_tier, *target), max_chars=80)
        if isinstance(terms, CreditTerms):
            with margin:
                fields.number(
                    f"{key} margin",
                    msg("Margin for {tier}", tier=offer.name),
                    offer.margin,
                    partial(price_tier, *target),
                    percent=True,
                    blank=percent(terms.margin),
                )


def recalibration(visit: Visit, result: TierResult) -> None:
    """The offer to recalibrate, where that would help, or a note on a model that has been."""
    if done := visit.study.plan.recalibration:
        show.alert(
            "info",
            msg(
                "This model is {source} recalibrated; the original is still in the Model list. The "
                "verdict and the tiers’ marks are cross-validated. The tiers’ rates are of the "
                "rows that the mapping was fitted to, so they agree better than new data will.",
                source=quoted(done.source),
            ),
        )
        _download(done)
    elif result.calibration is None or result.calibration.is_off:
        mend = msg("Recalibrate these probabilities")
        make = msg("Turn these scores into probabilities")
        if box := show.expander("recalibrate", mend if result.calibration else make):
            with box:
                _offer(visit.study, result)


def _offer(study: Study, result: TierResult) -> None:
    names, column = {key: say(name) for key, name in _FITS.items()}, study.plan.model
    method = st.radio(
        say(msg("Method")),
        list(names),
        format_func=names.__getitem__,
        horizontal=True,
        key="method",
    )
    try:
        with st.spinner(say(msg("Cross-validating…"))):
            after, fit = result.calibration_after(method), study.recalibration(column, method)
    except InputError as error:
        show.alert("warning", error.message)
        return
    show.section(recalibration_section(result.calibration, after))
    with st.container(horizontal=True):
        edit = recalibrate(column, method)
        fields.button(
            f"recalibrate {column} {method}", msg("Add it as a model"), edit, type="primary"
        )
        _download(fit)


def _download(fit: Recalibration) -> None:
    fields.csv_download(
        f"mapping {fit.source} {fit.mapping.method}",
        msg("Download the mapping"),
        "recalibration.csv",
        lambda study: study.tiers().mapping_frame(fit),
    )
