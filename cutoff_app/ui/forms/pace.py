"""Limits per period: setting them, and how the current policy fares against them."""

from collections.abc import Sequence
from functools import partial

import streamlit as st

from cutoff_app.charts.periods import loads
from cutoff_app.tables.periods import broken_periods
from cutoff_app.ui import fields, show
from cutoff_app.ui.visit import Visit
from cutoff_app.words.periods import PERIOD_NAMES, period_limit_note
from cutoff_app.words.voice import Wording
from metrics_core.base import InputError, msg
from metrics_core.choice import Operator
from metrics_core.numeric import Period
from metrics_core.periods.pace import PeriodLoads
from metrics_core.study.edits.pace import SetLimitPerPeriod, SetLimitsPeriod
from metrics_core.study.pace import days_of, limits_period, period_loads_of

_LISTED = 40


def draw(visit: Visit) -> None:
    """Nothing is drawn for data without dates."""
    study, wording = visit.study, visit.wording
    asked = [limit for limit in study.plan.assumptions.goal.limits if limit.per]
    try:
        periods: Sequence[Period] = days_of(study).periods
    except InputError:
        if not asked:
            return
        periods = ()
    if periods:
        names = {period: PERIOD_NAMES[period] for period in periods}
        hint = msg("Each must hold in 19 of 20 periods, at the volumes in this data.")
        label = msg("Period of the limits below")
        fields.choice(
            "limits period", label, names, limits_period(study), SetLimitsPeriod, help=hint
        )
    keys = [wording.key(wording.words.bold)]
    keys += ["reviewed"] if study.plan.assumptions.review else []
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
            partial(SetLimitPerPeriod, key, comparison),
            blank=msg("no limit"),
        )


def show_period_limits(wording: Wording, period_loads: Sequence[PeriodLoads]) -> None:
    for pace in period_loads:
        show.text(period_limit_note(wording, pace))
        show.chart(
            loads(wording, pace),
            msg("Each period against “{limit}”", limit=wording.limit(pace.limit)),
        )
        label = msg("The periods that break it")
        if pace.broken.any() and (box := show.expander(f"broken periods {pace.limit}", label)):
            with box:
                show.grid(broken_periods(wording, pace, _LISTED))
                if pace.broken.sum() > _LISTED:
                    show.small(msg("These are the worst {n}.", n=_LISTED))


def outcome(visit: Visit) -> None:
    with st.container():
        show_period_limits(visit.wording, period_loads_of(visit.study))
