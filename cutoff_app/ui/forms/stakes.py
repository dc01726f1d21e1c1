"""What Decide asks: the trade, its money and today's cutoff, and under More the limits."""

from collections.abc import Iterable, Sequence
from functools import partial
from typing import Any

import streamlit as st
from streamlit.delta_generator import DeltaGenerator

from cutoff_app.projects.edits import Edit, set_field
from cutoff_app.projects.plan_edits import (
    set_limit,
    set_limit_per_period,
    set_limits_period,
    set_loss_by_amount,
    set_margin,
    set_money_kind,
    set_share,
    set_term,
    set_today,
    set_today_model,
    set_trade,
    set_typical_loan,
    set_volume,
    waiting_name,
)
from cutoff_app.ui import fields, show
from cutoff_app.ui.findings import show_findings
from cutoff_app.ui.visit import Visit
from cutoff_app.views.assumptions import share_notes
from cutoff_app.views.decide import aim_name
from cutoff_app.views.over_time import PERIOD_NAMES, broken_periods
from cutoff_app.views.threshold import typed_cutoff
from cutoff_app.views.timelines import loads
from metrics_core.base import InputError, msg, msg_in, plural, quoted, together
from metrics_core.choice import Limit, Operator
from metrics_core.money import CellTerms, CreditTerms, FraudTerms, Terms
from metrics_core.monitor import PeriodLoads
from metrics_core.study import Study
from metrics_core.sweep import CELLS, METRICS
from metrics_core.wording import CURRENCIES, TRADE_TITLES, Wording, count, each_period

_KINDS: dict[Any, str] = {"none": msg("Not set"), **TRADE_TITLES, "general": msg("Per outcome")}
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
    "fpr": "<=",
    "specificity": ">=",
    "false_omission_rate": "<=",
    "passed": "<=",
    "passed_share": ">=",
}
"""The limits on offer, with the event as positive."""
_AIMS = ("flagged", "passed", "recall", "precision", "youden", "f1", "mcc")
"""The aims on offer besides profit, with the event as positive."""
_LISTED = 40
"""The most periods that are listed as breaking a limit."""


def form(visit: Visit) -> None:
    """The trade, over one row: its figures, today's cutoff, and all else under More."""
    study, plan = visit.study, visit.study.plan
    with st.container(gap="xxsmall"):
        with st.container(key="trade"):
            fields.radio("trade", msg("Trade"), TRADE_TITLES, plan.trade, set_trade)
        with st.container(horizontal=True, vertical_alignment="bottom", key="stakes"):
            _terms(study)
            for entry in _asked_first(study):
                _limit(study, *entry, has_help=False)
            if study.wording.record.asks_prevalence:
                _prevalence(study)
            _today(study)
            # After the rest, so that its coming moves no box in which someone is typing.
            if isinstance(plan.money, CreditTerms) and not study.predictions.roles.amount:
                _typical_loan(study, plan.money)
            limits = sum(bool(x.per) for x in plan.goal.limits) + len(_set_under_more(study))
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
            is_limited = plan.money or plan.goal.limits
            hint = "" if is_limited else msg("With no money, set a limit under More.")
            show.small(together([msg("Type what one such case earns. A cost is negative."), hint]))
        if plan.money and (shares := share_notes(study, plan.money)):
            show.small(together([msg("On top of those, under More:"), *shares]))
        if plan.money and not study.problem:
            found = study.predictions.findings
            show_findings(visit, (one for one in found if one.code == "amount_unusable"))
        if plan.money and plan.money_is_assumed:
            show.small(msg("These figures are assumptions. Replace them with your own."))


def _terms(study: Study) -> None:
    """Before there is money, the boxes are those of the trade, and empty.

    They have no help buttons, at which Tab would stop.
    """
    plan = study.plan
    terms = plan.money or study.trade_terms
    waiting = dict(plan.view.first_term or ())
    for lever in terms.asks:
        name = waiting_name(terms, lever.key)
        fields.number(
            f"term {name}",
            study.wording.lever_name(lever),
            terms.levers().get(lever.key) if plan.money else waiting.get(name),
            partial(set_term, terms.kind, lever.key),
            percent=lever.unit == "share",
            blank="0" if lever.key in CELLS else None,
        )


def _asked_first(study: Study) -> list[tuple[str, Operator]]:
    return _offered(study, study.wording.record.first_limits) if study.has_scores else []


def _set_under_more(study: Study) -> list[Limit]:
    """The limits in force that have no box elsewhere, less those per period."""
    return [
        x
        for x in study.plan.goal.limits
        if not (x.per or "reviewed" in x.key or (x.key, x.comparison) in _asked_first(study))
    ]


def _prevalence(study: Study) -> None:
    """The Data page's real event rate, which is held for the positive class."""

    def turned(rate: float | None) -> float | None:
        return None if rate is None else round(study.event.rate(rate), 15)

    fields.number(
        f"prevalence {study.event.is_positive}",
        msg("Your prevalence"),
        turned(study.predictions.roles.prevalence),
        lambda rate: set_field("inputs.roles.prevalence")(turned(rate)),
        percent=True,
        blank=msg("as in the file"),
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
            {
                code: f"{code} {sign.replace(code, '')}".strip() if code else msg("(none)")
                for code, sign in CURRENCIES.items()
            },
            plan.currency,
            set_field("plan.currency"),
            help=msg("Changes the symbol only. Nothing is converted."),
        )
    if isinstance(terms, CreditTerms) and study.predictions.roles.amount:
        with grid.container():
            _typical_loan(study, terms)
    if isinstance(terms, FraudTerms) and (study.predictions.roles.amount or terms.by_amount):
        label = msg("A fraud loses a share of its own amount")
        fields.checkbox("loss by amount", label, terms.by_amount, set_loss_by_amount)
    if study.has_scores:
        _further_limits(study)
    if terms and terms.shares():
        _shares(study, terms)


def _shares(study: Study, terms: Terms) -> None:
    """Folded away. A file without amounts is told where to name them."""
    column, shares = study.predictions.roles.amount, terms.shares()
    used = sum(map(bool, shares.values()))
    if not (column or used):
        show.small(msg("For money that differs by row, choose a column as the amount on Data."))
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
                msg("{name}, by amount", name=study.wording.lever_name(terms.lever(lever))),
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
    for entry in _offered(study, wording.record.limits):
        with grid.container():
            _limit(study, *entry)
    if study.periods:
        with grid.container():
            _period_limit(study, wording.key(wording.words.bold), "<=")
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
    asked = _set_under_more(study)
    usual = [*_asked_first(study), *_offered(study, wording.record.limits)]
    in_force = [(x.key, x.comparison) for x in asked]
    rest = [x for x in dict.fromkeys([*_offered(study, _LIMITS), *in_force]) if x not in usual]
    per_period = _further_period_limits(study)
    hidden = sum(entry in in_force for entry in rest)
    hidden += sum((x.key, x.comparison) in per_period for x in study.goal.limits if x.per)
    more = plural("{n} more set", "{n} more set", hidden) if hidden else msg("More limits")
    with st.expander(show.literal(more), key="more limits"):
        for entry in rest:
            _limit(study, *entry)
        for entry in per_period:
            _period_limit(study, *entry)
        if study.periods:
            names = {period: PERIOD_NAMES[period] for period in study.days().periods}
            label = msg("Period of the limits")
            fields.choice("limits period", label, names, study.limits_period, set_limits_period)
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


def _bounded(name: str, comparison: Operator) -> str:
    floor, cap = msg("{name}, at least", name=name), msg("{name}, at most", name=name)
    return floor if comparison.startswith(">") else cap


def _limit(study: Study, key: str, comparison: Operator, *, has_help: bool = True) -> None:
    limits, wording = study.plan.goal.limits, study.wording
    bound = next(
        (x.bound for x in limits if (x.key, x.comparison, x.per) == (key, comparison, None)), None
    )
    name, metric = msg("Budget") if key == "budget" else wording.name(key), METRICS.get(key)
    fields.number(
        f"limit {key} {comparison}",
        _bounded(name, comparison),
        bound,
        partial(_set_limit, wording, key, comparison),
        percent=bool(metric and metric.out_of),
        blank=msg("no limit"),
        help=has_help
        and metric
        and msg("{name}. {meaning}", name=metric.name, meaning=metric.meaning),
    )


def _further_period_limits(study: Study) -> list[tuple[str, Operator]]:
    """All but the usual one. Without dates, they are only those that are already set."""
    usual = [(study.wording.key(study.wording.words.bold), "<=")] if study.periods else []
    asked = [(x.key, x.comparison) for x in study.plan.goal.limits if x.per]
    offered = _offered(study, ["budget"]) if study.periods else []
    return [entry for entry in dict.fromkeys([*offered, *asked]) if entry not in usual]


def _period_limit(study: Study, key: str, comparison: Operator) -> None:
    limits = (x for x in study.plan.goal.limits if (x.key, x.comparison) == (key, comparison))
    limit = next((x for x in limits if x.per), None)
    name = msg("Budget") if key == "budget" else study.wording.name(key)
    name = each_period(name, (limit and limit.per) or study.limits_period)
    fields.number(
        f"limit per period {key} {comparison}",
        _bounded(name, comparison),
        limit.bound if limit else None,
        partial(set_limit_per_period, key, comparison),
        blank=msg("no limit"),
        help=msg("It must hold in 19 of 20 periods, at the volumes in this data."),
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
