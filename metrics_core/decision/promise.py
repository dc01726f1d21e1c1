"""What a decision is expected to do, and the data that it was made on."""

import hashlib
import math
from dataclasses import dataclass, field
from typing import Literal

import numpy as np

from metrics_core.choice import Policy
from metrics_core.decision.drift import DriftBins, freeze_bins, shares
from metrics_core.intake import Predictions
from metrics_core.money import VOLUMES, estimate
from metrics_core.numeric import Estimate, decimal_places, multiples, round_step
from metrics_core.periods.steps import Steps, fit_steps
from metrics_core.study.disclosure import Disclosure, disclosure_of
from metrics_core.study.proof import expected, holdout_data
from metrics_core.study.study import Study

RATES = ("flagged_share", "passed_share", "precision", "recall", "specificity", "npv")
PROMISED = (*RATES, "false_omission_rate", "false_discovery_rate")


@dataclass(frozen=True)
class Fingerprint:
    file: str
    rows: int
    positives: float
    precision: Literal["float32", "float64"]
    decimals: int | None
    """The places that the scores were rounded to, if they were."""
    is_probability: bool
    digest: str
    """SHA-256 of each class's scores in order, so the order and spelling of rows do not matter."""
    range: tuple[float, float] | None = None
    """Round numbers at or beyond the lowest and the highest score. Unknown before version 3."""

    @classmethod
    def of(cls, predictions: Predictions, column: str) -> "Fingerprint":
        sweep, digest = predictions.data.sweep(column), hashlib.sha256()
        for one in sweep.classes:
            digest.update((one.scores + 0).astype("<f8").tobytes())
            digest.update(f"{one.total(0):.9g} {one.total():.9g} {one.total(1, 1):.9g}".encode())
        return cls(
            predictions.table.name,
            int(predictions.data.used(column).sum()),
            sweep.scores.positives.total(0),
            "float32" if sweep.dtype == np.float32 else "float64",
            decimal_places(sweep.distinct, most=8),
            sweep.is_probability,
            digest.hexdigest(),
            _round_range(*sweep.score_range),
        )


def _round_range(low: float, high: float) -> tuple[float, float]:
    if low == high:
        return low, high
    ends = multiples(round_step(high / 10 - low / 10), low, high)
    return float(ends[0]), float(ends[-1])


@dataclass(frozen=True)
class Promise:
    cases: float
    """The volume that counts and money refer to."""
    aim: str
    figures: dict[str, Estimate] = field(hash=False)
    """By measure, plus `event_rate` and `roc_auc`."""
    drift: DriftBins
    tier_shares: tuple[float, ...] = ()
    proof_rows: int = 0
    """The held-out rows that the figures come from. With none, optimism has been taken off."""
    steps: tuple[Steps, ...] = ()
    """The event rate along the score, for each of the policy's rules. Version 1 kept none."""


def promise_of(study: Study) -> Promise:
    """Made on the proof rows, if there are any."""
    plan, payoff, holdout = study.plan, study.payoff, holdout_data(study)
    sweep, aim = (holdout or study.data).sweep(plan.model), study.goal.aim_given(payoff)
    keys = [aim, *(["profit"] if payoff else []), *VOLUMES, *PROMISED]
    keys += [limit.key for limit in study.goal.limits]
    keys += ["reviewed", "reviewed_share"] if plan.policy.has_band else []
    figures = {
        key: expected(study, key) for key in keys if plan.policy.has_band or key != "reviewed"
    }
    figures["event_rate"] = estimate(sweep.at(sweep.everyone).points, "precision")
    if study.has_scores:
        figures["roc_auc"] = sweep.ranking.auc
    drift, steps = study.cached(_along_the_score, disclosure_of(study, holdout), plan.policy)
    return Promise(
        study.planned().total,
        aim,
        {key: e for key, e in figures.items() if all(map(math.isfinite, (e.value, *e.interval)))},
        drift,
        shares(sweep, plan.tiers.edges) if plan.tiers else (),
        proof_rows=int(holdout.used(plan.model).sum()) if holdout else 0,
        steps=steps,
    )


def _along_the_score(disclosure: Disclosure, policy: Policy) -> tuple[DriftBins, tuple[Steps, ...]]:
    """Each group has steps of its own, since a score may mean more in one group than in another."""
    whole, steps = disclosure.whole, []
    for own, (group, cutoffs) in zip(disclosure.parts.sweeps, policy.rules, strict=True):
        sweep, stops = whole, disclosure.edges
        if group in disclosure.stops:
            sweep, stops = own, disclosure.stops[group]
        steps.append(fit_steps(sweep, [cutoffs.threshold, cutoffs.reach(whole.direction)], stops))
    everyone = disclosure.edges if policy.groups else disclosure.stops[None]
    return freeze_bins(whole, everyone), tuple(steps)
