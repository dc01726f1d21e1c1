"""The result of `Decision.recheck`: whether a decision kept its promise on a later file."""

from dataclasses import asdict, dataclass
from typing import Literal

import pandas as pd

from metrics_core.base import Finding, InputError, cached_property, msg, quoted
from metrics_core.money import Payoff, measure
from metrics_core.monitor import (
    Cases,
    History,
    Recheck,
    Remedy,
    ScoreEstimate,
    Series,
    Status,
    dated_history,
    judge_whole,
    remedy,
    series_of,
)
from metrics_core.numeric import Period, whole
from metrics_core.study.result import (
    Json,
    Result,
    findings_json,
    findings_summary,
    spread_intervals,
)
from metrics_core.sweep import CELLS, METRICS
from metrics_core.wording import count, decimal

_SEVERITY: dict[Status, int] = {"holds": 0, "unknown": 0, "watch": 1, "broken": 2}


@dataclass(frozen=True, eq=False, repr=False)
class RecheckResult(Result):
    """The later cases against the promise: as a whole and, with a `period`, period by period."""

    cases: Cases
    period: Period | None = None

    @cached_property
    def whole(self) -> Recheck:
        """All the cases judged together."""
        return judge_whole(self.cases)

    @cached_property
    def history(self) -> History | None:
        """None unless a `period` was asked for."""
        return dated_history(self.cases, self.period) if self.period else None

    @cached_property
    def remedy(self) -> Remedy | None:
        """The cutoff that would do best on these cases, if the decision does not hold."""
        return remedy(self.whole)

    @property
    def status(self) -> Status:
        """Of the whole file: "holds", "watch", "broken", or "unknown" with too few outcomes."""
        return self.whole.status

    def fails_on(self, status: Literal["watch", "broken"]) -> bool:
        """Whether the whole file, or the verdict over its periods, is at this status or worse."""
        if status not in ("watch", "broken"):
            raise InputError(
                msg("Fail on watch or on broken, not on {value}.", value=quoted(status))
            )
        found = [self.status, *([self.history.status] if self.history else [])]
        return any(_SEVERITY[one] >= _SEVERITY[status] for one in found)

    @property
    def findings(self) -> list[Finding]:
        wording, loads = self.cases.decision.wording, self.whole.period_loads
        broken = (Finding("limit_not_met", one.note(wording)) for one in loads if not one.met)
        return [*self.whole.findings, *broken, *(self.history.findings if self.history else ())]

    def to_frame(self) -> pd.DataFrame:
        """A row for each figure that could be checked: promised and actual, with intervals."""
        frame = pd.DataFrame.from_dict(self._checks(), orient="index")
        return spread_intervals(frame.rename_axis("figure"))

    def _checks(self) -> dict[str, Json]:
        return {
            key: {
                "promised": check.promised.value,
                "promised_ci": check.promised.interval,
                "actual": check.actual.value,
                "actual_ci": check.actual.interval,
            }
            for key, check in self.whole.checks.items()
        }

    def _content(self) -> Json:
        found = self.whole
        content = {
            "status": found.status,
            "psi": found.drift.psi,
            "cases": found.volume,
            "outcomes_known": found.outcomes_known,
            "counts": found.counts and asdict(found.counts),
            "checks": self._checks(),
            "estimated": _estimated_json(found.from_scores, self.cases.payoff)[0],
            "findings": findings_json(self.findings),
        }
        return content | (
            {"periods": periods_json(self.history, judged=True)} if self.history else {}
        )

    def _summary(self) -> dict[str, str]:
        found, wording = self.whole, self.cases.decision.wording
        known = f"{count(found.volume)}, of which {count(found.outcomes_known)} have an outcome"
        lines: dict[str, str] = {"Status": self.status, "Cases": known}
        for key in dict.fromkeys(filter(None, (found.aim, found.failing, "roc_auc"))):
            if check := found.checks.get(key):
                actual, promised = (
                    wording.style(key).write(x.value) for x in (check.actual, check.promised)
                )
                lines[wording.name(key)] = f"{actual}, against {promised} promised"
        if found.breached:
            lines["Breaks"] = ", ".join(map(str, found.breached))
        lines["PSI"] = decimal(found.drift.psi)
        if self.history:
            lines["Over time"] = self.history.status
        return lines | findings_summary(self.findings)


def _figures(
    cells: dict[str, Series], metrics: dict[str, Series], profit: Series | None
) -> list[Json]:
    return [
        {
            "counts": {cell: whole(series[at].value) for cell, series in cells.items()},
            "metrics": {key: series[at].value for key, series in metrics.items()},
            "intervals": {key: series[at].interval for key, series in metrics.items()},
            "money": profit and {"profit": profit[at].value, "profit_ci": profit[at].interval},
        }
        for at in range(len(cells["tp"].value))
    ]


def _estimated_json(estimate: ScoreEstimate, payoff: Payoff | None) -> list[Json]:
    return _figures(
        {cell: estimate.series(cell) for cell in CELLS},
        {key: estimate.series(key) for key in METRICS},
        estimate.series("profit", payoff) if payoff else None,
    )


def periods_json(found: History, *, judged: bool = False) -> list[Json]:
    """A row for each period. Counts, metrics and money are of the cases whose outcome is known."""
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
            "cases": whole(cases),
            "flagged": whole(flagged[at]),
            "outcomes_known": whole(known[at]),
        }
        | figures[at]
        for at, (span, cases) in enumerate(zip(found.spans, tally.cases, strict=True))
    ]
    if judged:
        extras = zip(
            found.statuses,
            found.psi.tolist(),
            _estimated_json(found.from_scores, payoff),
            strict=True,
        )
        for row, (status, psi, estimated) in zip(rows, extras, strict=True):
            row |= {"status": status, "psi": psi, "estimated": estimated}
    return rows
