"""The result of `Decision.recheck`: whether a decision kept its promise on a later file."""

from collections.abc import Sequence
from dataclasses import asdict, dataclass, replace
from datetime import date
from typing import Literal

import numpy as np
import pandas as pd

from metrics_core.base import Finding, InputError, cached_property, msg, quoted, together
from metrics_core.decision import Fingerprint, Record
from metrics_core.intake import Predictions
from metrics_core.money import Payoff, measure
from metrics_core.monitor import (
    SEVERITY,
    Cases,
    History,
    LaterFile,
    Recheck,
    Remedy,
    ScoreEstimate,
    Series,
    Status,
    dated_history,
    gather_files,
    judge_periods,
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


@dataclass(frozen=True, eq=False, repr=False)
class RecheckResult(Result):
    """The later cases against the promise. A `period` lists them by it, and changes no status."""

    cases: Cases
    period: Period | None = None

    @classmethod
    def of(
        cls, decision: Record, files: Sequence[LaterFile], period: Period | None, *, yes: bool
    ) -> "RecheckResult":
        """Raises `InputError` for a fault in the data. Dates in doubt matter only if asked for."""
        try:
            cases = gather_files(decision, None, files, yes=yes).settled()
        except InputError as error:
            if period or len(files) > 1 or any(limit.per for limit in decision.plan.goal.limits):
                raise
            cases = gather_files(decision, None, files, yes=yes, dated=False).settled()
            note = msg("The file is judged as one period. {why}", why=error.message)
            cases = replace(cases, findings=(*cases.findings, Finding("dates_unread", note)))
        if len(cases.files) == 1 and _was_made_on(decision, cases.files[0]):
            cases = replace(cases, origins=(replace(cases.origins[0], is_own=True),))
        result = cls(cases, period)
        _ = result.status
        return result

    @property
    def whole(self) -> Recheck:
        """The figures of all the cases together."""
        return self.history.whole

    @cached_property
    def history(self) -> History:
        return dated_history(self.cases, self.period) if self.period else judge_periods(self.cases)

    @property
    def remedy(self) -> Remedy | None:
        """The cutoff that would do best where the decision does not hold."""
        return self.history.remedy or self.history.remedy_ahead

    @property
    def status(self) -> Status:
        """Of the latest cases: "holds", "watch", "broken", or "unknown" with too few outcomes."""
        return self.history.status

    @property
    def since(self) -> date | None:
        """The start of the period in which a change began that has lasted."""
        return self.history.since_date

    def fails_on(self, status: Literal["watch", "broken"]) -> bool:
        """Whether it is at this status or a worse one."""
        if status not in ("watch", "broken"):
            raise InputError(
                msg("Fail on watch or on broken, not on {value}.", value=quoted(status))
            )
        return SEVERITY[self.status] >= SEVERITY[status]

    @property
    def findings(self) -> list[Finding]:
        wording, loads = self.cases.decision.wording, self.cases.period_loads
        broken = (Finding("limit_not_met", one.note(wording)) for one in loads if not one.met)
        lacking = [Finding("rows_left_out", together(self.cases.unscored))]
        found = [*self.cases.findings, *broken, *(lacking if self.cases.unscored else ())]
        return [*found, *(self.history.findings if self.period else ())]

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
        content = status_json(self.history) | {
            "psi": float(found.drift.psi),
            "cases": found.volume,
            "outcomes_known": found.outcomes_known,
            "counts": found.counts and asdict(found.counts),
            "checks": self._checks(),
            "estimated": _estimated_json(found.from_scores, self.cases.payoff)[0],
            "findings": findings_json(self.findings),
        }
        return content | (
            {"periods": periods_json(self.history, judged=True)} if self.period else {}
        )

    def _summary(self) -> dict[str, str]:
        whole, wording = self.whole, self.cases.decision.wording
        known = f"{count(whole.volume)}, of which {count(whole.outcomes_known)} have an outcome"
        since = f", since {self.since}" if self.since else ""
        lines, found = {"Status": self.status + since, "Cases": known}, self.history.lead.figures
        for key in dict.fromkeys([*found.aims, *(mark.key for mark in found.failed), "roc_auc"]):
            if check := found.check(key):
                actual, promised = (
                    wording.style(key).write(x.value) for x in (check.actual, check.promised)
                )
                against = "before" if found.before else "promised"
                lines[wording.name(key)] = f"{actual}, against {promised} {against}"
        if found.breached:
            lines["Breaks"] = ", ".join(map(str, found.breached))
        lines["PSI"] = decimal(float(found.drift.psi))
        return lines | findings_summary(self.findings)


def _was_made_on(decision: Record, later: Predictions) -> bool:
    column, made_on = decision.plan.column, decision.data
    outcomes = later.data.outcome[later.data.used(column)]
    if len(outcomes) != made_on.rows or np.ptp(outcomes) == 0:
        return False
    return Fingerprint.of(later, column).digest == made_on.digest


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


def status_json(found: History) -> Json:
    """The status, and the start of the period since which it has changed."""
    return {"status": found.status, "since": found.since_date and found.since_date.isoformat()}


def periods_json(found: History, *, judged: bool = False) -> list[Json]:
    """A row for each period. Counts, metrics and money are of the cases whose outcome is known."""
    tally, payoff = found.timeline.tally, found.cases.payoff
    points, known = tally.points, tally.outcomes_known
    figures = _figures(
        {cell: Series(*[points.cells[cell]] * 3) for cell in CELLS},
        {key: series_of(points, key, None) for key in METRICS},
        series_of(points, "profit", payoff) if payoff else None,
    )
    flagged = measure(tally.everyone(), "flagged")
    rows: list[Json] = [
        {
            "start": span.start and span.start.isoformat(),
            "complete": not span.is_partial,
            "cases": whole(cases),
            "flagged": whole(flagged[at]),
            "outcomes_known": whole(known[at]),
        }
        | figures[at]
        for at, (span, cases) in enumerate(zip(found.timeline.spans, tally.cases, strict=True))
    ]
    if judged:
        extras = zip(
            found.statuses,
            found.psi.tolist(),
            _estimated_json(found.timeline.from_scores, payoff),
            strict=True,
        )
        for row, (status, psi, estimated) in zip(rows, extras, strict=True):
            row |= {"status": status, "psi": psi, "estimated": estimated}
    return rows
