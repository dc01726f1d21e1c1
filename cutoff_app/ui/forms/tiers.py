"""Choosing tier edges, and naming and pricing each tier."""

from functools import partial

import streamlit as st

from cutoff_app.ui import fields, show
from cutoff_app.ui.visit import Visit
from cutoff_app.words.figures import percent, score, typed_numbers
from cutoff_app.words.tiers import fewer_tiers, span
from metrics_core.analysis import MAX_TIERS, TierPlan
from metrics_core.base import msg
from metrics_core.money import CreditTerms
from metrics_core.study.edits import tiers as edits
from metrics_core.study.plan import TierMethod

_METHODS: dict[TierMethod, str] = {
    "suggested": msg("Suggested"),
    "equal": msg("Equal sizes"),
    "typed": msg("Typed edges"),
}


def edges(visit: Visit, tiers: TierPlan) -> None:
    plan, model = visit.study.plan, visit.study.plan.model
    method: TierMethod = plan.view.tier_method or "typed"
    wanted = plan.view.tier_count or max(len(tiers.offers), 2)
    if plan.tiers is None:
        method, wanted = (
            ("equal", MAX_TIERS) if plan.speech.trade == "campaign" else ("suggested", 5)
        )
    how, many, typed = st.columns([1, 1, 2])
    with how:
        fields.choice(
            f"tier method {model}",
            msg("Tiers"),
            _METHODS,
            method,
            lambda chosen: edits.DrawTiers(model, chosen, wanted),
            help=msg(
                "Suggested tiers have round edges, one at the cutoff, and clearly rising rates."
            ),
        )
    with many:
        draw = partial(edits.DrawTiers, model, "suggested" if method == "typed" else method)
        counts = range(2, MAX_TIERS + 1)
        fields.choice(f"tier count {model}", msg("How many, at most"), counts, wanted, draw)
    with typed:
        fields.text(
            f"tier edges {model}",
            msg("Edges"),
            ", ".join(map(score, tiers.edges)),
            lambda text: edits.SetTierEdges(model, tuple(typed_numbers(text))),
        )
    if len(tiers.offers) == 1 or (method == "equal" and len(tiers.offers) < wanted):
        show.small(fewer_tiers(len(tiers.offers)))


def offers(visit: Visit, tiers: TierPlan) -> None:
    plan, terms = visit.study.plan, visit.study.plan.assumptions.money
    is_priced = isinstance(terms, CreditTerms)
    title = msg("Name and price the tiers") if is_priced else msg("Name the tiers")
    if not (box := show.expander("tier offers", title)):
        return
    for place in visit.wording.tier_order(len(tiers.offers)):
        offer, scores = tiers.offers[place], span(*tiers.spans[place])
        key, target = f"tier {plan.model} {offer.id}", (plan.model, offer.id)
        name, note, margin = box.columns([1.3, 2, 1])
        with name:
            label = msg("Name for scores {scores}", scores=scores)
            fields.text(
                f"{key} name", label, offer.name, partial(edits.NameTier, *target), max_chars=40
            )
        with note:
            label = msg("Note on {tier}", tier=offer.name)
            fields.text(
                f"{key} note", label, offer.note, partial(edits.NoteTier, *target), max_chars=80
            )
        if isinstance(terms, CreditTerms):
            with margin:
                fields.number(
                    f"{key} margin",
                    msg("Margin for {tier}", tier=offer.name),
                    offer.margin,
                    partial(edits.PriceTier, *target),
                    percent=True,
                    blank=percent(terms.margin),
                )
