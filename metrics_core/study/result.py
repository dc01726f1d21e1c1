"""What every result offers, and the pieces of JSON that several share. Those keys are public."""

import math
from abc import ABC, abstractmethod
from collections.abc import Iterable, Mapping
from dataclasses import asdict, dataclass, fields, replace
from html import escape
from typing import Any

import pandas as pd

from metrics_core.base import Finding, quoted
from metrics_core.choice import Policy
from metrics_core.money import estimate
from metrics_core.study.holdout import holdout_of
from metrics_core.study.scenario import Scenario
from metrics_core.study.today import Versus, against_today
from metrics_core.sweep import METRICS, Point, Ranking
from metrics_core.wording import Wording, count, score

Json = dict[str, Any]


@dataclass(frozen=True, eq=False, repr=False)
class Result(ABC):
    """The answer to one question. Each figure is worked out when it is first asked for."""

    def to_dict(self) -> Json:
        """Exactly what the command prints with `--json`. What is undefined is None."""
        content: Json = _strict(self._content())
        return content

    @abstractmethod
    def to_frame(self) -> pd.DataFrame:
        """Its main table, with nothing rounded."""

    @abstractmethod
    def _content(self) -> Json:
        """As `to_dict`, but with NaN, infinities and tuples as they come."""

    @abstractmethod
    def _summary(self) -> dict[str, str]:
        """The answer in a few named lines."""

    def __repr__(self) -> str:
        return summary_text(type(self).__name__, self._summary())

    def _repr_html_(self) -> str:
        rows = (
            f'<tr><th>{escape(name)}</th><td style="text-align: left">{escape(line)}</td></tr>'
            for name, line in self._summary().items()
        )
        return f"<table><caption>{type(self).__name__}</caption>{''.join(rows)}</table>"

    def __getstate__(self) -> Json:
        return {one.name: getattr(self, one.name) for one in fields(self)}


def summary_text(title: str, lines: Mapping[str, str]) -> str:
    """A title over named lines, for a `repr`."""
    width = max(map(len, lines))
    return "\n".join([title, *(f"  {name:{width}}  {line}" for name, line in lines.items())])


def rule_summary(wording: Wording, policy: Policy) -> dict[str, str]:
    """A policy, as lines of a summary."""
    if policy.groups:
        bands = ", with review bands" if policy.has_band else ""
        return {"Rule": f"cutoffs for {len(policy.groups)} groups of {quoted(policy.by)}{bands}"}
    cutoffs = wording.event.as_positive(policy.cutoffs)
    lines = {"Rule": wording.rule(cutoffs.threshold)}
    if cutoffs.review_threshold is not None:
        lines["Review"] = f"from there to {score(cutoffs.review_threshold)}"
    return lines


def gain_summary(versus: Versus) -> dict[str, str]:
    """What the policy gains, as a line of a summary. There is none without money."""
    study, other = versus.study, versus.other
    if not study.payoff:
        return {}
    gain = study.wording.figure("profit", versus.gain).full
    over = "today" if versus.is_today else quoted(study.wording.cutoff(other.threshold))
    rows = f", on {count(versus.cases)} {'held-out' if versus.is_held_out else 'shared'} cases"
    return {"Gain": f"{gain} over {over}{rows * versus.is_apart}"}


def findings_summary(findings: Iterable[Finding]) -> dict[str, str]:
    """The codes of any findings, as a line of a summary."""
    codes = ", ".join(dict.fromkeys(finding.code for finding in findings))
    return {"Findings": f"{codes} (see .findings)"} if codes else {}


def _strict(value: object) -> Any:
    """What is undefined or unbounded is None, and so is an interval with neither end."""
    if isinstance(value, float):
        return float(value) if math.isfinite(value) else None
    if isinstance(value, str):
        return str(value)
    if isinstance(value, dict):
        return {key: _strict(item) for key, item in value.items()}
    if isinstance(value, tuple) and value and all(map(math.isnan, value)):
        return None
    return [_strict(item) for item in value] if isinstance(value, list | tuple) else value


def findings_json(findings: Iterable[Finding]) -> list[Json]:
    """The value of the key `findings`."""
    return [{"code": finding.code, "message": finding.message} for finding in findings]


def data_json(study: Scenario, findings: Iterable[Finding]) -> Json:
    """The keys `data` and `findings`."""
    roles, column = study.predictions.roles, study.plan.column
    data = {
        "rows_read": study.row_counts.read,
        "rows_used": study.row_counts.used,
        "label": roles.label,
        "positive": roles.positive,
        "score": column,
        "direction": roles.score(column).direction,
    }
    return {"data": data, "findings": findings_json(findings)}


def ranking_json(ranking: Ranking, *, has_scores: bool = True) -> Json:
    """The value of the key `ranking`. All of it is undefined for predicted classes."""
    ranking = ranking if has_scores else Ranking()
    return {
        "roc_auc": ranking.roc_auc,
        "roc_auc_ci": ranking.auc.interval,
        "roc_auc_ci_delong": ranking.delong.interval,
        "average_precision": ranking.average_precision,
        "gini": ranking.gini,
        "ks": ranking.ks,
    }


def matrix_json(point: Point) -> Json:
    """The keys `counts`, `metrics` and `intervals`."""
    return {
        "counts": asdict(point.counts),
        "metrics": {key: getattr(point, key) for key in METRICS},
        "intervals": {key: point.estimate(key).interval for key in METRICS},
    }


def today_json(versus: Versus, money: Json | None) -> Json:
    """The key `money`, with the gain added; and `today` and `stress`, if they were asked for."""
    study, old = versus.study, versus.outcomes[0]
    gain = {"gain": versus.gain.value, "gain_ci": versus.gain.interval} if money else {}
    keys: Json = {"money": money | gain} if money else {}
    if versus.is_today:
        own = {key: value for key, value in matrix_json(old).items() if key != "intervals"}
        keys["today"] = {"threshold": old.threshold, **own, "money": profit_json(study, old)}
    if study.plan.stress and study.payoff:
        keys["stress"] = [
            {
                "factor": one.factor,
                "profit": one.profit,
                "today_profit": one.other_profit if versus.is_today else None,
                "threshold": one.best.point.threshold if one.best and one.best.feasible else None,
            }
            for one in map(versus.under, study.plan.stress)
        ]
    return keys


def profit_json(study: Scenario, point: Point) -> Json | None:
    """The keys `profit` and `profit_ci`, or None without money."""
    profit = estimate(point.points, "profit", study.payoff) if study.payoff else None
    return {"profit": profit.value, "profit_ci": profit.interval} if profit else None


def holdout_json(study: Scenario) -> Json:
    """The key `holdout`, or nothing if no rows are held out."""
    if (holdout := holdout_of(study)) is None:
        return {}
    money, versus = profit_json(study, holdout.outcome), replace(against_today(study), volume=None)
    figures = {
        "rows_used": holdout.rows,
        **matrix_json(holdout.outcome),
        "ranking": ranking_json(holdout.sweep.ranking, has_scores=study.has_scores),
        "money": money,
    }
    return {"holdout": figures | (today_json(versus, money) if versus.is_held_out else {})}


def spread_intervals(frame: pd.DataFrame) -> pd.DataFrame:
    """With each column `x_ci` of pairs as two, `x_low` and `x_high`."""
    columns = {}
    for name, cells in frame.items():
        if str(name).endswith("_ci"):
            for place, end in enumerate(("low", "high")):
                columns[str(name)[:-2] + end] = [pair[place] for pair in cells]
        else:
            columns[str(name)] = list(cells)
    return pd.DataFrame(columns, frame.index)
