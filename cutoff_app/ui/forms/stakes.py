"""What Decide asks: the trade's money and today's cutoff, and under More the limits."""

from collections.abc import Iterable, Sequence
from functools import partial
from typing import Any

import streamlit as st
from streamlit.delta_generator import DeltaGenerator

from cutoff_app.projects.edits import Edit, set_field
from cutoff_app.projects.plan_edits import (
    LEVERS,
    set_limit,
    set_limit_per_period,
    set_limits_period,
    set_margin,
    set_money_kind,
    set_share,
    set_term,
    set_today,
    set_today_model,
    set_typical_loan,
    set_volume,
)
from cutoff_app.ui import fields, show
from cutoff_app.ui.findings import show_findings
from cutoff_app.ui.visit import Visit
from cutoff_app.views.assumptions import lever_name
from cutoff_app.views.decide import aim_name
from cutoff_app.views.over_time import PERIOD_NAMES, broken_periods
from cutoff_app.views.threshold import typed_cutoff
from cutoff_app.views.timelines import loads
from metrics_core.base import InputError, Trade, msg, msg_in, plural, quoted
from metrics_core.choice import Limit, Operator
from metrics_core.money import CampaignTerms, CellTerms, CreditTerms
from metrics_core.monitor import PeriodLoads
from metrics_core.study import Study
from metrics_core.sweep import CELLS, METRICS
from metrics_core.wording import CURRENCIES, Wording, count

_KINDS: dict[Any, str] = {
    "none": msg("Not set"),
    "credit": msg("Loans"),
    "campaign": msg("Campaign"),
    "general": msg("Per outcome"),
}
_MARGINS: dict[Any, str] = {
    "usual": msg_in("allowance for noise", "Usual"),
    "safe": msg_in("allowance for noise", "Safe"),
    "exact": msg_in("allowance for noise", "Exact"),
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


def form(visit: Visit) -> None:
    """One row: the money's figures, today's cutoff, and all else under More."""
    study, plan = visit.study, visit.study.plan
    with st.container(gap="xxsmall"):
        with st.container(horizontal=True, vertical_alignment="bottom", key="stakes"):
            _terms(study)
            _today(study)
            # After the rest, so that its coming moves no box in which someone is typing.
            if isinstance(plan.money, CreditTerms) and not study.predictions.roles.amount:
                _typical_loan(study, plan.money)
            limits = sum(bool(x.per) or "reviewed" not in x.key for x in plan.goal.limits)
            more = (
                plural("More ({n} limit)", "More ({n} limits)", limits) if limits else msg("More")
            )
            in_view = fields.refusals_shown()
            with st.popover(show.literal(more), key="more"), st.container(key="more-form"):
                _more(study)
        for refusal in fields.refusals_shown():
            if refusal not in in_view:  # its box may have been closed with the rest
                show.alert("error", refusal.in_full)
        if (plan.money.kind if plan.money else plan.trade) == "general":
            show.small(msg("Type what one such case earns. A cost is negative."))
        if plan.money and not study.problem:
            found = study.predictions.findings
            show_findings(visit, (one for one in found if one.code == "amount_unusable"))
        if plan.money and plan.money_is_assumed:
            show.small(msg("These money figures are assumptions. Replace them with your own."))


def _terms(study: Study) -> None:
    """Before there is money, the boxes are those of the trade, and empty.

    They have no help buttons, at which Tab would stop.
    """
    plan = study.plan
    kind = plan.money.kind if plan.money else plan.trade
    typed = plan.money.levers() if plan.money else dict(filter(None, [plan.view.first_term]))
    for lever in LEVERS[kind]:
        fields.number(
            f"term {kind} {lever}",
            lever_name(study.wording, kind, lever),
            typed.get(lever),
            partial(set_term, kind, lever),
            percent=kind == "credit",
            blank="0" if lever in CELLS else None,
        )


def _typical_loan(study: Study, terms: CreditTerms) -> None:
    fields.number(
        "typical loan",
        msg("Typical loan"),
        terms.amount,
        set_typical_loan,
        blank=msg("each row’s own") if study.predictions.roles.amount else None,
        help=msg("Leave it empty to use the amount column chosen on the Data page."),
    )


def _today(study: Study) -> None:
    scored = [name for name, model in study.data.models.items() if not model.is_class]
    if (model := study.today_model) not in scored:
        return
    wording, today = study.wording_of(model), study.plan.today
    fields.text(
        "today",
        msg("Today’s cutoff"),
        wording.cutoff(today.threshold) if today and today.model == model else "",
        lambda text: set_today(None, typed_cutoff(wording, text) if text.strip() else None),
        placeholder=msg("what you use now"),
    )
    if len(scored) > 1:
        fields.choice("today model", msg("Today’s model"), scored, model, set_today_model)


def _more(study: Study) -> None:
    plan, terms = study.plan, study.plan.money
    grid = st.grid(2, min_column_width=150, vertical_alignment="bottom")
    if study.has_scores:
        _goal(study, grid)
    with grid.container():
        fields.number(
            "volume",
            msg("Volume"),
            plan.volume,
            set_volume,
            blank=count(study.sweep.total),
            help=msg(
                "The {cases} in the coming period. Counts and money scale to it.",
                cases=study.wording.words.cases,
            ),
        )
    with grid.container():
        kind = terms.kind if terms else "none"
        fields.choice(
            "money",
            msg("Money"),
            _KINDS,
            kind,
            lambda k: set_money_kind(None if k == "none" else k),
        )
    with grid.container():
        fields.choice(
            "currency",
            msg("Currency"),
            {code: code or msg("(none)") for code in CURRENCIES},
            plan.currency,
            set_field("plan.currency"),
            help=msg("Changes the symbol only. Nothing is converted."),
        )
    if isinstance(terms, CreditTerms) and study.predictions.roles.amount:
        with grid.container():
            _typical_loan(study, terms)
    if study.has_scores:
        _further_limits(study)
    if terms and not isinstance(terms, CreditTerms):
        _shares(study, terms)


def _shares(study: Study, terms: CampaignTerms | CellTerms) -> None:
    """Folded away, and not offered at all to a file without amounts."""
    column, shares = study.predictions.roles.amount, terms.shares()
    used = sum(map(bool, shares.values()))
    if not (column or used):
        return
    label = msg("Add money that grows with {column}", column=quoted(column))
    if used:
        label = plural("{n} figure grows with the amount", "{n} figures grow with the amount", used)
    with st.expander(show.literal(label), key="money by amount"):
        show.small(
            msg("Each is a share of the row’s amount, on top of the fixed sum. A cost is negative.")
            if isinstance(terms, CellTerms)
            else msg("Each is a share of the row’s amount, on top of the fixed sum.")
        )
        for lever, share in shares.items():
            fields.number(
                f"share {terms.kind} {lever}",
                msg("{name}, by amount", name=lever_name(study.wording, terms.kind, lever)),
                share,
                partial(set_share, terms.kind, lever),
                percent=True,
            )
        if any(limit.key == "budget" for limit in study.goal.limits):
            show.small(msg("The budget counts only the fixed sums."))


def _offered(study: Study, keys: Iterable[str]) -> list[tuple[str, Operator]]:
    has_costs = study.payoff is not None and any(study.payoff.outlay)
    return [(study.wording.key(key), _LIMITS[key]) for key in keys if has_costs or key != "budget"]


def _goal(study: Study, grid: DeltaGenerator) -> None:
    """The trade's usual limits, the aim and the margin."""
    wording, goal = study.wording, study.goal
    for entry in _offered(study, _USUAL[wording.trade]):
        with grid.container():
            _limit(study, *entry)
    aim = goal.aim_given(study.payoff)
    aims = dict.fromkeys([*(["profit"] if study.payoff else []), *map(wording.key, _AIMS), aim])
    with grid.container():
        hint = msg("For a set number or share, aim for as many as the limits allow and set one.")
        names = {key: aim_name(wording, key) for key in aims}
        fields.choice("aim", msg("Aim"), names, aim, set_field("plan.goal.aim"), help=hint)
    with grid.container():
        hint = msg(
            "Usual takes a steady cutoff, and limits that hold on new cases nine times in ten. "
            "With Safe, each limit is met across its whole 95% interval. Exact takes this data’s "
            "own best cutoff, and meets limits on this data alone."
        )
        margin = "safe" if goal.safe else "exact" if goal.exact else "usual"
        fields.choice("margin", msg("Allowance for noise"), _MARGINS, margin, set_margin, help=hint)


def _further_limits(study: Study) -> None:
    wording = study.wording
    asked = [x for x in study.plan.goal.limits if not (x.per or "reviewed" in x.key)]
    usual, in_force = _offered(study, _USUAL[wording.trade]), [(x.key, x.comparison) for x in asked]
    rest = [x for x in dict.fromkeys([*_offered(study, _LIMITS), *in_force]) if x not in usual]
    hidden = sum(entry in in_force for entry in rest) + sum(bool(x.per) for x in study.goal.limits)
    more = plural("{n} more set", "{n} more set", hidden) if hidden else msg("More limits")
    with st.expander(show.literal(more), key="more limits"):
        for entry in rest:
            _limit(study, *entry)
        _period_limits(study)
    for limit in (x for x in asked if x not in study.goal.limits and not x.is_on_ranking):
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


def _limit(study: Study, key: str, comparison: Operator) -> None:
    limits, wording = study.plan.goal.limits, study.wording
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


def _period_limits(study: Study) -> None:
    """Without dates, only the limits that are already set are drawn."""
    wording = study.wording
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
