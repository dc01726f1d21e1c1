"""The aim, and the limits on it."""

from functools import partial

import streamlit as st

from cutoff_app.ui import fields, show
from cutoff_app.ui.forms import pace
from cutoff_app.ui.show import literal
from cutoff_app.ui.visit import Visit
from cutoff_app.words.decide import aim_name
from cutoff_app.words.voice import Wording
from metrics_core.base import InputError, Trade, msg, plural
from metrics_core.choice import Limit, Operator
from metrics_core.study.edits.assumptions import SetAim, SetLimit, SetSafe
from metrics_core.sweep import METRICS

# With the event as positive. Each wording shows its three usual limits, and folds the rest away.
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
_USUAL: dict[Trade, tuple[str, ...]] = {
    "general": ("flagged", "recall", "precision"),
    "credit": ("false_omission_rate", "passed_share", "recall"),
    "campaign": ("flagged", "budget", "precision"),
}
_AIMS = ("flagged", "passed", "recall", "precision", "youden", "f1", "mcc")


def _set_limit(wording: Wording, key: str, comparison: Operator, bound: float | None) -> SetLimit:
    if bound is not None and not Limit(key, comparison, bound).is_possible:
        name, found = wording.name(key), bound * 100
        if key not in METRICS:
            raise InputError(msg("{name} must be 0 or more.", name=name))
        raise InputError(
            msg("{name} must be from 0% to 100%, not {found:,.10g}%.", name=name, found=found)
        )
    return SetLimit(key, comparison, bound)


def _limit(visit: Visit, key: str, comparison: Operator) -> None:
    limits, wording = visit.study.plan.assumptions.goal.limits, visit.wording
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


def draw(visit: Visit) -> None:
    study, wording = visit.study, visit.wording
    payoff = study.payoff
    asked = [x for x in study.plan.assumptions.goal.limits if not (x.per or "reviewed" in x.key)]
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
        fields.choice("aim", msg("Aim"), names, aim, SetAim, help=hint)
    for slot, entry in zip(slots, usual, strict=False):
        with slot:
            _limit(visit, *entry)
    hidden = sum(entry in in_force for entry in rest) + sum(bool(x.per) for x in study.goal.limits)
    more = plural("{n} more set", "{n} more set", hidden) if hidden else msg("More limits")
    with last, st.popover(literal(more), key="more limits", width="stretch"):
        for entry in rest:
            _limit(visit, *entry)
        pace.draw(visit)
    if study.goal.limits:
        label = msg("Leave a safety margin, so that the limits hold on new cases too")
        hint = msg("Each limit must then be met across its whole 95% interval.")
        fields.checkbox("safe", label, study.goal.safe, SetSafe, help=hint)
    for limit in (limit for limit in asked if limit not in study.goal.limits):
        waits = msg(
            "The limit “{limit}” is kept, but this money gives it nothing to count.",
            limit=wording.limit(limit),
        )
        show.small(waits)
