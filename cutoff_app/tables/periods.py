"""Tables with a row for each period."""

import math

import numpy as np

from cutoff_app.tables.grid import INTERVAL, Cell, Grid, Heading, Row
from cutoff_app.words.figures import COUNT, DECIMAL, PERCENT, UNDEFINED
from cutoff_app.words.grammar import sentence
from cutoff_app.words.periods import PERIOD_NAMES, per_unit, span_name
from cutoff_app.words.recheck import STATUS
from cutoff_app.words.voice import Wording
from metrics_core.base import msg
from metrics_core.decision.history import History
from metrics_core.money import may_show
from metrics_core.numeric import Array, Estimate
from metrics_core.periods.figures import NEED_NO_OUTCOME, Series
from metrics_core.periods.pace import PeriodLoads

_PARTIAL = msg("incomplete")


def figure_keys(wording: Wording, history: History) -> list[str]:
    """What is followed over time: the aim first, then money, the volume and the event rate."""
    volume = wording.key(f"{wording.words.bold}_share")
    keys = [history.aim or history.cases.decision.promise.aim, "profit", volume]
    keys += ["reviewed_share", "event_rate"]
    return [key for key in dict.fromkeys(keys) if key in history.promised]


def shown(history: History, key: str, *, private: bool) -> Series:
    """With `private`, less the periods whose figure would give single cases away."""
    if not private or key in NEED_NO_OUTCOME:
        return history.actual(key)
    decision = history.cases.decision
    payoff = decision.plan.payoff(decision.roles.positive)
    return history.actual(key).where(may_show(history.tally.points, key, payoff))


def by_period(
    wording: Wording, history: History, *, last: int | None = None, private: bool = False
) -> Grid:
    """`last` keeps only that many of the latest periods."""
    aim, *others = figure_keys(wording, history)
    columns = [
        (Heading(per_unit(wording, aim), INTERVAL, aim), aim, shown(history, aim, private=private))
    ]
    if aim not in NEED_NO_OUTCOME:
        top = Heading(msg("From scores alone"), INTERVAL, "estimated")
        columns.append((top, aim, history.estimated(aim)))
    for key in others:
        value = shown(history, key, private=private).value
        bare = Series(value, *np.full((2, len(value)), np.nan))
        columns.append((Heading(per_unit(wording, key), key=key), key, bare))

    def cell(key: str, estimate: Estimate) -> Cell:
        return UNDEFINED if math.isnan(estimate.value) else wording.figure(key, estimate)

    cases, rows = history.tally.cases, []
    for at in range(len(history.spans))[-last if last else None :]:
        span, status = history.spans[at], history.statuses[at]
        cells: list[Cell] = [
            span_name(span, history.period),
            STATUS[status],
            COUNT(float(cases[at])),
            PERCENT(float(history.share_known[at])),
            *(cell(key, series[at]) for _, key, series in columns),
            UNDEFINED if np.isnan(history.psi[at]) else DECIMAL(float(history.psi[at])),
        ]
        rows.append(Row(cells, _PARTIAL if span.is_partial else "", status == "broken"))
    headings = [
        Heading(PERIOD_NAMES[history.period] if history.period else msg("File"), key="period"),
        Heading(msg("Status"), key="status"),
        Heading(sentence(wording.words.cases), key="cases"),
        Heading(msg("Outcomes known"), key="known"),
        *(top for top, _, _ in columns),
        Heading(msg("PSI"), key="psi"),
    ]
    return Grid(msg("By period"), headings, rows)


def broken_periods(wording: Wording, pace: PeriodLoads, most: int | None = None) -> Grid:
    """In order of time. With `most`, only that many of the worst."""
    limit = pace.limit
    places: Array = np.flatnonzero(pace.broken)
    worst = np.argsort(-np.abs(pace.loads[places] - limit.bound), kind="stable")[:most]
    rows = [
        Row(
            [
                span_name(pace.spans[at], limit.per),
                wording.figure(limit.key, float(pace.loads[at])),
            ],
            _PARTIAL if pace.spans[at].is_partial else "",
        )
        for at in np.sort(places[worst])
    ]
    headings = [
        Heading(PERIOD_NAMES[limit.per or "day"], key="period"),
        Heading(wording.name(limit.key), key=limit.key),
    ]
    return Grid(msg("Periods that break a limit"), headings, rows)
