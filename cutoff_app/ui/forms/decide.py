"""Decide's forms: the money, the aim and its limits, the options, and what if things change."""

from collections.abc import Sequence
from functools import partial
from typing import Any

import streamlit as st
from streamlit.delta_generator import DeltaGenerator

from cutoff_app.projects.edits import Edit, set_field
from cutoff_app.projects.plan_edits import (
    adopt_policy,
    adopt_suggestion,
    dismiss_suggestion,
    pin_policy,
    set_limit,
    set_limit_per_period,
    set_limits_period,
    set_money_kind,
    set_share,
    set_step,
    set_term,
    set_today,
    set_typical_loan,
    set_volume,
    unpin,
)
from cutoff_app.render.csv import shortlist_rows
from cutoff_app.ui import fields, show
from cutoff_app.ui.components import grid_with_buttons
from cutoff_app.ui.findings import show_findings
from cutoff_app.ui.visit import Visit
from cutoff_app.views.assumptions import further_section, lever_name, sensitivity_section
from cutoff_app.views.decide import aim_name, certainty_section
from cutoff_app.views.lists import shortlist_note
from cutoff_app.views.options import grid
from cutoff_app.views.over_time import PERIOD_NAMES, broken_periods
from cutoff_app.views.threshold import typed_cutoff
from cutoff_app.views.timelines import loads
from metrics_core.base import InputError, Trade, msg, plural, quoted, say
from metrics_core.choice import Limit, Operator, Option
from metrics_core.money import CampaignTerms, CellTerms, CreditTerms, Terms
from metrics_core.monitor import PeriodLoads
from metrics_core.study import Evaluation
from metrics_core.sweep import CELLS, METRICS
from metrics_core.wording import CURRENCIES, Wording, count

_KINDS: dict[Any, str] = {
    "none": msg("Not set"),
    "credit": msg("Loans"),
    "campaign": msg("Campaign"),
    "general": msg("Per outcome"),
}
_LIMITS: dict[str, Operator] = {
    "flagged": "<=",
    "flagged_share": "<=",
    "budget": "<=",
    "recall": ">=",
    "precision": ">=",
    "false_omission_rate": "<=",
    "passed": "<=",
    "passed_share": ">=",
}
"""The limits on offer, with the event as positive."""
_USUAL: dict[Trade, tuple[str, ...]] = {
    "general": ("flagged", "recall", "precision"),
    "credit": ("false_omission_rate", "passed_share", "recall"),
    "campaign": ("flagged", "budget", "precision"),
}
"""Each trade shows these three, and folds the rest away."""
_AIMS = ("flagged", "passed", "recall", "precision", "youden", "f1", "mcc")
"""The aims on offer besides profit, with the event as positive."""
_LISTED = 40
"""The most periods that are listed as breaking a limit."""


def money(visit: Visit) -> None:
    """The kind of money, its figures, the currency and the volume."""
    study, wording = visit.study, visit.study.wording
    plan, terms = study.plan, study.plan.money
    slots = 7 if isinstance(terms, CellTerms) else 6
    row = st.grid(slots, min_column_width=135, vertical_alignment="bottom")
    with row.container():
        kind = terms.kind if terms else "none"
        fields.choice(
            "money",
            msg("Money"),
            _KINDS,
            kind,
            lambda k: set_money_kind(None if k == "none" else k),
        )
    if terms:
        _terms(visit, row, terms)
        with row.container():
            fields.choice(
                "currency",
                msg("Currency"),
                {code: code or msg("(none)") for code in CURRENCIES},
                plan.currency,
                set_field("plan.currency"),
                help=msg("Changes the symbol only. Nothing is converted."),
            )
    with row.container():
        fields.number(
            "volume",
            msg("Volume"),
            plan.volume,
            set_volume,
            blank=count(study.sweep.total),
            help=msg(
                "The {cases} in the coming period. Counts and money scale to it.",
                cases=wording.words.cases,
            ),
        )
    if terms and not study.problem:
        show_findings(visit, (f for f in study.predictions.findings if f.code == "amount_unusable"))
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
    with st.popover(show.literal(label), key="money by amount", type="tertiary"):
        show.small(
            msg("Each is a share of the row’s amount, on top of the fixed sum. A cost is negative.")
            if isinstance(terms, CellTerms)
            else msg("Each is a share of the row’s amount, on top of the fixed sum.")
        )
        for lever, share in shares.items():
            fields.number(
                f"share {terms.kind} {lever}",
                msg("{name}, by amount", name=lever_name(visit.study.wording, terms, lever)),
                share,
                partial(set_share, terms.kind, lever),
                percent=True,
            )
        if any(limit.key == "budget" for limit in visit.study.goal.limits):
            show.small(msg("The budget counts only the fixed sums."))


def _terms(visit: Visit, row: DeltaGenerator, terms: Terms) -> None:
    for lever in CELLS if isinstance(terms, CellTerms) else terms.levers():
        with row.container():
            fields.number(
                f"term {terms.kind} {lever}",
                lever_name(visit.study.wording, terms, lever),
                terms.levers().get(lever, 0.0),
                partial(set_term, terms.kind, lever),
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
                set_typical_loan,
                blank=msg("each row’s own") if visit.project.roles.amount else None,
                help=msg("Leave it empty to use the amount column chosen on the Data page."),
            )


def goal(visit: Visit) -> None:
    """The aim, the limits and the safety margin."""
    study, wording = visit.study, visit.study.wording
    payoff = study.payoff
    asked = [x for x in study.plan.goal.limits if not (x.per or "reviewed" in x.key)]
    aim = study.goal.aim_given(payoff)
    aims = dict.fromkeys([*(["profit"] if payoff else []), *map(wording.key, _AIMS), aim])
    has_costs = payoff is not None and any(payoff.outlay)
    offered = {k: (wording.key(k), c) for k, c in _LIMITS.items() if has_costs or k != "budget"}
    usual = [offered[key] for key in _USUAL[wording.trade] if key in offered]
    in_force = [(limit.key, limit.comparison) for limit in asked]
    rest = [entry for entry in dict.fromkeys([*offered.values(), *in_force]) if entry not in usual]

    first, *slots, last = st.columns([1.6, 1.5, 1.15, 1.25, 0.85], vertical_alignment="bottom")
    with first:
        hint = msg("For a set number or share, aim for as many as the limits allow and set one.")
        names = {key: aim_name(wording, key) for key in aims}
        fields.choice("aim", msg("Aim"), names, aim, set_field("plan.goal.aim"), help=hint)
    for slot, entry in zip(slots, usual, strict=False):
        with slot:
            _limit(visit, *entry)
    hidden = sum(entry in in_force for entry in rest) + sum(bool(x.per) for x in study.goal.limits)
    more = plural("{n} more set", "{n} more set", hidden) if hidden else msg("More limits")
    with last, st.popover(show.literal(more), key="more limits", width="stretch"):
        for entry in rest:
            _limit(visit, *entry)
        _period_limits(visit)
    if study.goal.limits:
        label = msg("Leave a safety margin, so that the limits hold on new cases too")
        hint = msg("Each limit must then be met across its whole 95% interval.")
        fields.checkbox("safe", label, study.goal.safe, set_field("plan.goal.safe"), help=hint)
    for limit in (limit for limit in asked if limit not in study.goal.limits):
        waits = msg(
            "The limit “{limit}” is kept, but this money gives it nothing to count.",
            limit=wording.limit(limit),
        )
        show.small(waits)


def _set_limit(wording: Wording, key: str, comparison: Operator, bound: float | None) -> Edit:
    if bound is not None and not Limit(key, comparison, bound).is_possible:
        name, found = wording.name(key), bound * 100
        if key not in METRICS:
            raise InputError(msg("{name} must be 0 or more.", name=name))
        raise InputError(
            msg("{name} must be from 0% to 100%, not {found:,.10g}%.", name=name, found=found)
        )
    return set_limit(key, comparison, bound)


def _limit(visit: Visit, key: str, comparison: Operator) -> None:
    limits, wording = visit.study.plan.goal.limits, visit.study.wording
    bound = next(
        (x.bound for x in limits if (x.key, x.comparison, x.per) == (key, comparison, None)), None
    )
    name, metric = msg("Budget") if key == "budget" else wording.name(key), METRICS.get(key)
    floor, cap = msg("{name}, at least", name=name), msg("{name}, at most", name=name)
    fields.number(
        f"limit {key} {comparison}",
        floor if comparison.startswith(">") else cap,
        bound,
        partial(_set_limit, wording, key, comparison),
        percent=bool(metric and metric.out_of),
        blank=msg("no limit"),
        help=metric and msg("{name}. {meaning}", name=metric.name, meaning=metric.meaning),
    )


def _period_limits(visit: Visit) -> None:
    """Without dates, only the limits that are already set are drawn."""
    study, wording = visit.study, visit.study.wording
    asked = [limit for limit in study.plan.goal.limits if limit.per]
    periods = study.days().periods if study.periods else ()
    if periods:
        names = {period: PERIOD_NAMES[period] for period in periods}
        hint = msg("Each must hold in 19 of 20 periods, at the volumes in this data.")
        label = msg("Period of the limits below")
        fields.choice(
            "limits period", label, names, study.limits_period, set_limits_period, help=hint
        )
    keys = [wording.key(wording.words.bold)]
    keys += ["reviewed"] if study.plan.review else []
    keys += ["budget"] if study.payoff and any(study.payoff.outlay) else []
    offered: list[tuple[str, Operator]] = [(key, "<=") for key in keys if periods]
    bounds = {(limit.key, limit.comparison): limit.bound for limit in asked}
    for key, comparison in dict.fromkeys([*offered, *bounds]):
        name = msg("Budget") if key == "budget" else wording.name(key)
        floor = msg("{name} per period, at least", name=name)
        fields.number(
            f"limit per period {key} {comparison}",
            floor if comparison.startswith(">") else msg("{name} per period, at most", name=name),
            bounds.get((key, comparison)),
            partial(set_limit_per_period, key, comparison),
            blank=msg("no limit"),
        )


def options(visit: Visit, result: Evaluation) -> None:
    """The table of options, with ways to adopt, pin and remove them, and the list to download."""
    study, plan = result.study, result.study.plan
    actions = {key: edit for one in result.options for key, edit in _actions(one).items()}
    grid_with_buttons("options", grid(result, result.options), actions)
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
        verb = visit.study.wording.words.bold_verb
        label = msg("Download whom to {act}", act=verb)
        fields.csv_download("list", label, f"{verb}.csv", shortlist_rows)
        if plan.view.dismissed:
            fields.button(
                "restore options", msg("Restore suggestions"), set_field("plan.view.dismissed")(())
            )
    if note := shortlist_note(result):
        show.small(note)


def _actions(option: Option) -> dict[str, Edit]:
    pin, kind = option.pin, option.kind
    own_rule = kind in ("pinned", "today", "baseline", "proposed")
    removals = {
        "pinned": unpin(pin.model, pin.policy),
        "today": set_today(pin.model, None),
    }
    return {
        f"adopt {option.key}": adopt_policy(pin.model, pin.policy)
        if own_rule
        else adopt_suggestion(kind),
        f"remove {option.key}": removals.get(kind, dismiss_suggestion(kind)),
    }


def _today(visit: Visit) -> None:
    study, today = visit.study, visit.study.plan.today
    today = today if today and today.model in study.data.models else None
    model = today.model if today else study.plan.model
    wording, label = study.wording_of(model), msg("Cutoff of today’s rule")
    if model != study.plan.model:
        label = msg("Cutoff of today’s rule, on {model}", model=quoted(model))
    fields.text(
        f"today {model}",
        label,
        wording.cutoff(today.threshold) if today else "",
        lambda text: set_today(model, typed_cutoff(wording, text) if text.strip() else None),
        placeholder=msg("what the business uses now"),
        help=msg("On the model now chosen. It stays with that model if you switch to another."),
    )


def _pin(visit: Visit, model: str) -> Edit:
    name, visit.pin_name = visit.pin_name.strip(), ""
    return pin_policy(model, name or say(msg("Option {n}", n=len(visit.project.plan.pinned) + 1)))


def show_period_limits(wording: Wording, period_loads: Sequence[PeriodLoads]) -> None:
    """Each period against each limit per period, with those that break it folded away."""
    for usage in period_loads:
        show.text(usage.note(wording))
        show.chart(
            loads(wording, usage),
            msg("Each period against “{limit}”", limit=wording.limit(usage.limit)),
        )
        label = msg("The periods that break it")
        if usage.broken.any() and (box := show.expander(f"broken periods {usage.limit}", label)):
            with box:
                show.grid(broken_periods(wording, usage, _LISTED))
                if usage.broken.sum() > _LISTED:
                    show.small(msg("These are the worst {n}.", n=_LISTED))


def what_ifs(result: Evaluation) -> None:
    """How sure the best cutoff is, and what going further or other figures would change."""
    if not (result.advice.choice.feasible and result.study.has_stakes):
        return
    if not (box := show.expander("what if", msg("How sure is this, and what if things change?"))):
        return
    with box:
        show.section(certainty_section(result))
        further, finance = st.columns(2, gap="large")
    with further:
        show.section(further_section(result))
        fields.number("step", msg("How many more"), result.step, set_step, width=160)
    if sensitivity := sensitivity_section(result):
        with finance:
            show.section(sensitivity)
