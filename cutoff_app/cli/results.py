"""Results as the JSON that commands print. These keys are public."""

import math
from collections.abc import Iterable
from dataclasses import asdict

from metrics_core.analysis import Calibration, Tier
from metrics_core.base import Finding
from metrics_core.money import estimate
from metrics_core.study.choosing import advice_of
from metrics_core.study.proof import holdout_of
from metrics_core.study.study import Study
from metrics_core.sweep import METRICS, Point, Ranking

Json = dict[str, object]


def _findings(findings: Iterable[Finding]) -> list[Json]:
    return [{"code": finding.code, "message": finding.message} for finding in findings]


def _whole(value: float) -> float:
    return int(value) if value.is_integer() else value


def about(study: Study, findings: Iterable[Finding]) -> Json:
    roles, column = study.predictions.roles, study.plan.column
    row_counts = study.predictions.row_counts(column)
    data = {
        "rows_read": row_counts.read,
        "rows_used": row_counts.used,
        "label": roles.label,
        "positive": roles.positive,
        "score": column,
        "direction": roles.score(column).direction,
    }
    return {"data": data, "findings": _findings(findings)}


def ranking_json(ranking: Ranking, *, has_scores: bool = True) -> Json:
    ranking = ranking if has_scores else Ranking()
    return {
        "roc_auc": ranking.roc_auc,
        "roc_auc_ci": ranking.auc.interval,
        "average_precision": ranking.average_precision,
        "gini": ranking.gini,
        "ks": ranking.ks,
    }


def _at_cutoff(point: Point) -> Json:
    return {
        "counts": asdict(point.counts),
        "metrics": {key: getattr(point, key) for key in METRICS},
        "intervals": {key: point.estimate(key).interval for key in METRICS},
    }


def evaluation(study: Study) -> Json:
    point = study.point
    content = {"rule": point.rule, "threshold": point.threshold} | _at_cutoff(point)
    return content | {"ranking": ranking_json(study.sweep.ranking, has_scores=study.has_scores)}


def holdout(study: Study) -> Json:
    """Nothing, unless there are rows to prove on."""
    if (holdout := holdout_of(study)) is None:
        return {}
    profit = estimate(holdout.outcome.points, "profit", study.payoff) if study.payoff else None
    figures = {
        "rows_used": holdout.rows,
        **_at_cutoff(holdout.outcome),
        "ranking": ranking_json(holdout.sweep.ranking, has_scores=study.has_scores),
        "money": profit and {"profit": profit.value, "profit_ci": profit.interval},
    }
    return {"holdout": figures}


def money(study: Study, *, tuned: bool) -> Json:
    profit, near = study.profit, advice_of(study).near_best
    expected = advice_of(study).expected(study.point, "profit", study.payoff) if tuned else profit
    return {
        "profit": profit.value,
        "profit_ci": profit.interval,
        "profit_corrected": expected.value,
        "near_best": near.cutoffs if near and study.has_scores else None,
    }


def tiers(calibration: Calibration | None, table: Iterable[Tier]) -> Json:
    keys = (
        "brier",
        "log_loss",
        "miscalibration",
        "discrimination",
        "uncertainty",
        "slope",
        "intercept",
    )
    rows = [
        {
            "low": tier.low,
            "high": tier.high,
            "cases": _whole(tier.cases),
            "events": _whole(tier.events),
            "predicted": tier.predicted,
            "observed": tier.observed.value,
            "observed_ci": tier.observed.interval,
            "jeffreys_p": math.nan if math.isnan(tier.predicted) else tier.jeffreys_p,
        }
        for tier in table
    ]
    return {
        "calibration": calibration and {key: getattr(calibration, key) for key in keys},
        "tiers": rows,
    }
