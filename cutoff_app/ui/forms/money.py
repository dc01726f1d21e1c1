"""Business questions about money."""

from functools import partial
from typing import Any

import streamlit as st
from streamlit.delta_generator import DeltaGenerator

from cutoff_app.ui import fields, show
from cutoff_app.ui.show import literal
from cutoff_app.ui.visit import Visit
from cutoff_app.words.figures import CURRENCIES, count
from cutoff_app.words.what_if import lever_name
from metrics_core.base import msg, plural, quoted
from metrics_core.money import CampaignTerms, CellTerms, CreditTerms, Terms
from metrics_core.study.edits import assumptions as edits
from metrics_core.sweep import CELLS

_KINDS: dict[Any, str] = {
    "none": msg("Not set"),
    "credit": msg("Loans"),
    "campaign": msg("Campaign"),
    "general": msg("Per outcome"),
}


def draw(visit: Visit) -> None:
    study, wording = visit.study, visit.wording
    assumptions, terms = study.plan.assumptions, study.plan.assumptions.money
    slots = 7 if isinstance(terms, CellTerms) else 6
    row = st.grid(slots, min_column_width=135, vertical_alignment="bottom")
    with row.container():
        kind = terms.kind if terms else "none"
        fields.choice(
            "money",
            msg("Money"),
            _KINDS,
            kind,
            lambda k: edits.SetMoneyKind(None if k == "none" else k),
        )
    if terms:
        _terms(visit, row, terms)
        with row.container():
            fields.choice(
                "currency",
                msg("Currency"),
                {code: code or msg("(none)") for code in CURRENCIES},
                assumptions.currency,
                edits.SetCurrency,
                help=msg("Changes the symbol only. Nothing is converted."),
            )
    with row.container():
        fields.number(
            "volume",
            msg("Volume"),
            assumptions.volume,
            edits.SetVolume,
            blank=count(study.sweep.total),
            help=msg(
                "The {cases} in the coming period. Counts and money scale to it.",
                cases=wording.words.cases,
            ),
        )
    if terms and not isinstance(terms, CreditTerms):
        _shares(visit, terms)


def _shares(visit: Visit, terms: CampaignTerms | CellTerms) -> None:
    """Folded away, and not offered at all to a file without amounts."""
    column, shares = visit.study.predictions.roles.amount, terms.shares()
    used = sum(map(bool, shares.values()))
    if not (column or used):
        return
    label = msg("Add money that grows with {column}", column=quoted(column))
    if used:
        label = plural("{n} figure grows with the amount", "{n} figures grow with the amount", used)
    with st.popover(literal(label), key="money by amount", type="tertiary"):
        show.small(
            msg("Each is a share of the row’s amount, on top of the fixed sum. A cost is negative.")
            if isinstance(terms, CellTerms)
            else msg("Each is a share of the row’s amount, on top of the fixed sum.")
        )
        for lever, share in shares.items():
            fields.number(
                f"share {terms.kind} {lever}",
                msg("{name}, by amount", name=lever_name(visit.wording, terms, lever)),
                share,
                partial(edits.SetShare, terms.kind, lever),
                percent=True,
            )
        if any(limit.key == "budget" for limit in visit.study.goal.limits):
            show.small(msg("The budget counts only the fixed sums."))


def _terms(visit: Visit, row: DeltaGenerator, terms: Terms) -> None:
    for lever in CELLS if isinstance(terms, CellTerms) else terms.levers():
        with row.container():
            fields.number(
                f"term {terms.kind} {lever}",
                lever_name(visit.wording, terms, lever),
                terms.levers().get(lever, 0.0),
                partial(edits.SetTerm, terms.kind, lever),
                percent=isinstance(terms, CreditTerms),
                help=msg("What one such case earns. A cost is negative.")
                if lever in CELLS
                else None,
            )
    if isinstance(terms, CreditTerms):
        with row.container():
            fields.number(
                "typical loan",
                msg("Typical loan"),
                terms.amount,
                edits.SetTypicalLoan,
                blank=msg("each row’s own") if visit.project.roles.amount else None,
                help=msg("Leave it empty to use the amount column chosen on the Data page."),
            )
