"""Periods as commands print them. The JSON's keys are public."""

from cutoff_app.tables import periods as tables
from cutoff_app.tables.grid import Grid
from cutoff_app.words import periods as words
from cutoff_app.words.recheck import cause, decision_wording
from metrics_core.base import InputError, msg, together
from metrics_core.decision.cases import Cases, gather
from metrics_core.decision.decision import decide
from metrics_core.decision.history import History, history
from metrics_core.money import Payoff, measure
from metrics_core.numeric import Period
from metrics_core.periods.figures import Series, series_of
from metrics_core.periods.foretold import ScoreEstimate
from metrics_core.study.study import Study
from metrics_core.sweep import CELLS, METRICS

Json = dict[str, object]


def dated_history(cases: Cases, period: Period) -> History:
    if not len(cases.days.distinct):
        raise InputError(msg("Periods need a column of dates, and none was found."), asks="date")
    return history(cases, period)


def study_history(study: Study, period: Period) -> History:
    """Of the rows that choose and those that prove, against the study's own promise."""
    return dated_history(gather(decide(study), [], own=study.predictions), period)


def _number(value: float) -> float:
    return int(value) if value.is_integer() else value


def _figures(
    cells: dict[str, Series], metrics: dict[str, Series], profit: Series | None
) -> list[Json]:
    return [
        {
            "counts": {cell: _number(series[at].value) for cell, series in cells.items()},
            "metrics": {key: series[at].value for key, series in metrics.items()},
            "intervals": {key: series[at].interval for key, series in metrics.items()},
            "money": profit and {"profit": profit[at].value, "profit_ci": profit[at].interval},
        }
        for at in range(len(cells["tp"].value))
    ]


def estimated_json(foretold: ScoreEstimate, payoff: Payoff | None) -> list[Json]:
    return _figures(
        {cell: foretold.series(cell) for cell in CELLS},
        {key: foretold.series(key) for key in METRICS},
        foretold.series("profit", payoff) if payoff else None,
    )


def periods_json(found: History, *, judged: bool = False) -> list[Json]:
    """Counts, metrics and money are of the cases whose outcome is known."""
    tally, payoff = found.tally, found.cases.payoff
    points, known = tally.points, tally.outcomes_known
    figures = _figures(
        {cell: Series(*[points.cells[cell]] * 3) for cell in CELLS},
        {key: series_of(points, key, None) for key in METRICS},
        series_of(points, "profit", payoff) if payoff else None,
    )
    flagged = measure(tally.everyone, "flagged")
    rows: list[Json] = [
        {
            "start": span.start and span.start.isoformat(),
            "complete": not span.is_partial,
            "cases": _number(float(cases)),
            "flagged": _number(float(flagged[at])),
            "outcomes_known": _number(float(known[at])),
        }
        | figures[at]
        for at, (span, cases) in enumerate(zip(found.spans, tally.cases, strict=True))
    ]
    if judged:
        extras = zip(
            found.statuses, found.psi.tolist(), estimated_json(found.foretold, payoff), strict=True
        )
        for row, (status, psi, estimated) in zip(rows, extras, strict=True):
            row |= {"status": status, "psi": psi, "estimated": estimated}
    return rows


def periods_text(found: History) -> list[str | Grid | list[str]]:
    wording = decision_wording(found.cases.decision)
    why = cause(found.verdict) if found.verdict else ""
    kept = [
        words.period_limit_note(wording, one)
        for one in found.period_loads
        if not one.is_clearly_broken
    ]
    return [
        [together([words.headline(wording, found), why]), *kept, words.subject(wording, found)],
        tables.by_period(wording, found),
        *(tables.broken_periods(wording, one) for one in found.period_loads if one.broken.any()),
    ]
