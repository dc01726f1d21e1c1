"""Did a decision get what it promised?"""

import math
from dataclasses import dataclass, replace
from typing import Literal

import numpy as np

from metrics_core.advice import advise
from metrics_core.dataset import UNKNOWN, Dataset
from metrics_core.decimals import in_precision
from metrics_core.decision import Decision
from metrics_core.drift import Drift, drift, shares
from metrics_core.errors import InputError, listing, quoted
from metrics_core.findings import FEW_EVENTS, Finding
from metrics_core.intake import Predictions, Roles, Table
from metrics_core.intake.guess_outcome import has_classes
from metrics_core.intake.predictions import with_roles
from metrics_core.intake.roles import CASE_COUNT
from metrics_core.intervals import Estimate, z_for
from metrics_core.measures import VOLUMES, better_sign, estimate
from metrics_core.metrics import METRICS, Cells
from metrics_core.money import Payoff
from metrics_core.points import Point
from metrics_core.search import Limit
from metrics_core.study import recalibrated
from metrics_core.sweep import Sweep
from metrics_core.tiers import bands

Status = Literal["holds", "watch", "broken", "unknown"]
Known = Literal["all", "flagged", "passed", "none"]
_Z = z_for(0.01)
"""Beyond noise. Several figures are tested at once, so each is held to 99%."""
_NEED_NO_OUTCOME = ("flagged", "passed", "flagged_share", "passed_share", "budget")


@dataclass(frozen=True)
class Check:
    promised: Estimate
    actual: Estimate

    @property
    def moved(self) -> int:
        """1 or −1 if it rose or fell beyond the noise in both files, else 0."""
        gap = self.actual.minus(self.promised)
        return gap.widened(_Z).sign if abs(gap.value) > 1e-9 * abs(self.promised.value) else 0

    def breaches(self, limit: Limit) -> bool:
        at_bound = Check(self.promised.shifted(limit.bound - self.promised.value), self.actual)
        return at_bound.moved == (-1 if limit.is_floor else 1)


@dataclass(frozen=True)
class Retuning:
    point: Point
    gain: float
    """In the aim, after the optimism of tuning again is taken off."""


@dataclass(frozen=True, eq=False)
class Recheck:
    status: Status
    known: Known
    """The side of the cutoff on which outcomes are known."""
    rows: int
    counts: Cells[float] | None
    """Of the cases whose outcome is known."""
    checks: dict[str, Check]
    """By key of the promise. Counts and money are at the promised volume."""
    aim: str | None
    """The figure judged: the decision's aim, or the nearest that the known outcomes allow."""
    short: bool
    shifted: tuple[str, ...]
    """Of event rate and volume, those that moved beyond noise."""
    breached: tuple[Limit, ...]
    drift: Drift
    tier_shares: tuple[float, ...]
    level: Check | None
    """The event rate that the old rates per bin imply for the new mix, against the actual one."""
    retuning: Retuning | None
    findings: tuple[Finding, ...]


def later_predictions(decision: Decision, table: Table, given: Roles | None = None) -> Predictions:
    """Read a later table by the decision's roles. `given` names columns that have been renamed."""
    given, roles, score = given or Roles(), decision.roles, decision.score
    if given.scores:
        renamed = table.column(given.scores[0].column, "score")
        table = replace(
            table, columns=table.columns | {score.column: replace(renamed, name=score.column)}
        )

    def present(name: str | None) -> str:
        return name if name and table.find(name) else ""

    label = given.label or present(roles.label)
    later = Roles(
        label,
        given.positive or roles.positive,
        None if given.positive else roles.negative,
        (score,),
        id=given.id or present(roles.id),
        amount=given.amount or present(roles.amount),
        weight=given.weight or present(roles.weight),
        count=given.count or present(roles.count) or present(CASE_COUNT),
        prevalence=given.prevalence,
    )
    table = table.renamed([score.column, score.predicted, later.id])
    notes = []
    if not label:
        maybe = [
            c.name
            for c in table.columns.values()
            if has_classes(c) and c.classes and c.classes.find(str(roles.positive)) is not None
        ]
        hint = f" If {listing(maybe, 3)} holds them, name it as the outcome." if maybe else ""
        notes.append(
            Finding(
                "no_outcomes",
                f"There is no column {quoted(roles.label)}, so outcomes are taken as unknown.{hint}",
            )
        )
    for role, then, now in (
        ("weight", roles.weight, later.weight),
        ("count", roles.count, later.count),
    ):
        if then and not now:
            message = (
                f"The decision used {quoted(then)} as the {role}. Without it, each row counts once."
            )
            notes.append(Finding("role_missing", message))
    return with_roles(table, later, notes)


def recheck(decision: Decision, later: Predictions) -> Recheck:
    """Judge the frozen cutoff on later predictions, as read by `later_predictions`."""
    plan, promise = decision.plan, decision.promise
    model, threshold = plan.model, plan.threshold
    data = _decided_data(decision, later)
    if not data.scored(model).any():
        raise InputError(f"No row of {quoted(later.table.name)} has a score and a weight.")
    payoff = plan.payoff(decision.roles.positive)
    if payoff and payoff.uses_amount and data.amount is None:
        payoff = None
    volumes = data.volumes(model)
    known = _known_side(data, model, threshold)
    sweep = None if known == "none" else _judged(data, model, threshold, known)

    actual = {
        key: estimate(volumes.scaled_to(promise.cases).at(threshold).points, key, payoff)
        for key in _NEED_NO_OUTCOME
        if payoff or key != "budget"
    }
    if sweep:
        actual |= _outcome_figures(decision, sweep.scaled_to(promise.cases), known, payoff)
    checks = {
        key: Check(promised, actual[key])
        for key, promised in promise.figures.items()
        if key in actual and not math.isnan(actual[key].value)
    }
    stand_in = {"flagged": "precision", "passed": "npv"}.get(known)
    aim = next((key for key in (promise.aim, stand_in) if key in checks), None)
    short = aim is not None and checks[aim].moved == -better_sign(aim)
    breached = tuple(x for x in plan.goal.limits if x.key in checks and checks[x.key].breaches(x))
    mix = drift(promise.drift, volumes)
    point = data.sweep(model).at(threshold) if sweep else None

    status: Status = "holds"
    watched = ("event_rate", "flagged_share", stand_in)
    shifted = tuple(key for key in watched if key in checks and checks[key].moved)
    if breached or (aim and short and _more_than_a_tenth(checks[aim])):
        status = "broken"
    elif short or mix.alarm or shifted:
        status = "watch"
    elif point is None or _rarer_outcomes(point) < FEW_EVENTS:
        status = "unknown"

    complete = sweep if known == "all" and sweep and 0 < sweep.event_rate < 1 else None
    can_retune = complete and promise.aim in checks and not data.models[model].is_class
    can_retune = can_retune and (payoff or not plan.money)
    findings = [
        f for f in later.findings_for(plan.column) if f.code != "rows_left_out" or known != "none"
    ]
    return Recheck(
        status,
        known,
        int(data.scored(model).sum()),
        point.counts if point else None,
        checks,
        aim,
        short,
        shifted,
        breached,
        mix,
        shares(volumes, plan.tiers.edges) if plan.tiers else (),
        _level(decision, complete, checks["event_rate"])
        if complete and "event_rate" in checks
        else None,
        _retune(decision, complete, payoff) if complete and can_retune else None,
        tuple(findings),
    )


def _decided_data(decision: Decision, later: Predictions) -> Dataset:
    """The later scores in the decision's precision, and recalibrated if its were."""
    column, own = decision.plan.column, decision.plan.recalibration
    if decision.data.precision == "float32":
        model = later.data.models[column]
        narrowed = replace(model, scores=in_precision(model.scores, np.float32))
        later = replace(later, data=later.data.with_models({column: narrowed}))
    later = replace(later, roles=replace(later.roles, positive=decision.roles.positive))
    return recalibrated(later, (own,) if own else ())


def _sides(data: Dataset, model: str, threshold: float) -> dict[Known, tuple[np.ndarray, float]]:
    """Each side's rows, and the share of its cases whose outcome is known."""
    scored, flagged = data.scored(model), data.flagged(model, threshold)
    cases = np.ones(len(scored)) if data.count is None else data.count
    sides: dict[Known, np.ndarray] = {"flagged": scored & flagged, "passed": scored & ~flagged}
    return {
        side: (rows, cases[rows & (data.outcome != UNKNOWN)].sum() / cases[rows].sum())
        for side, rows in sides.items()
        if rows.any()
    }


def _known_side(data: Dataset, model: str, threshold: float) -> Known:
    """A side known less than half as often as the other is not a fair sample of itself."""
    coverage = {side: share for side, (_, share) in _sides(data, model, threshold).items()}
    best = max(coverage, key=lambda side: coverage[side])
    if not coverage[best]:
        return "none"
    return "all" if min(coverage.values()) >= coverage[best] / 2 else best


def _judged(data: Dataset, model: str, threshold: float, known: Known) -> Sweep:
    """The known outcomes, weighted up to their side's volume. An unknown side keeps its volume."""
    sides = _sides(data, model, threshold)
    if all(share == 1 for _, share in sides.values()):
        return data.sweep(model)
    outcome = data.outcome.copy()
    weight = np.ones(len(outcome)) if data.weight is None else data.weight.copy()
    for side, (rows, share) in sides.items():
        if known in ("all", side):
            weight[rows] /= share
        else:
            outcome[rows] = 0
    return replace(data, outcome=outcome, weight=weight).sweep(model)


def _outcome_figures(
    decision: Decision, sweep: Sweep, known: Known, payoff: Payoff | None
) -> dict[str, Estimate]:
    """The promised figures that the known outcomes are enough for."""
    points = sweep.at(decision.plan.threshold).points
    keys = [k for k in decision.promise.figures if k in METRICS and k not in _NEED_NO_OUTCOME]
    pays = payoff is not None
    if known != "all":
        keys = [key for key in keys if METRICS[key].out_of == VOLUMES[known]]
        first, second = VOLUMES["passed" if known == "flagged" else "flagged"]
        pays = payoff is not None and all(
            c[first] == c[second] for c in (payoff.fixed, payoff.per_amount)
        )
    figures = {key: estimate(points, key, payoff) for key in [*keys, *(["profit"] * pays)]}
    if known == "all":
        figures["event_rate"] = estimate(sweep.at(sweep.everyone).points, "precision")
        figures["roc_auc"] = sweep.ranking.auc
    return figures


def _more_than_a_tenth(check: Check) -> bool:
    return abs(check.actual.value - check.promised.value) > abs(check.promised.value) / 10


def _rarer_outcomes(point: Point) -> float:
    cases = point.points.sums(0)
    return min((cases.tp + cases.fn).item(), (cases.fp + cases.tn).item())


def _level(decision: Decision, sweep: Sweep, event_rate: Check) -> Check:
    bins = decision.promise.drift
    now, then = bands(sweep, bins.edges).value("flagged_share"), np.array(bins.shares)
    rates = np.array(bins.event_rates)
    variance = np.sum(now**2 * rates * (1 - rates) / np.maximum(then * bins.size, 1))
    return Check(
        Estimate.normal(float(np.sum(now * rates)), math.sqrt(variance)), event_rate.actual
    )


def _retune(decision: Decision, sweep: Sweep, payoff: Payoff | None) -> Retuning | None:
    aim, sweep = decision.promise.aim, sweep.scaled_to(decision.promise.cases)
    advice = advise(sweep, decision.plan.goal, payoff)
    if not advice.choice.feasible:
        return None
    frozen = estimate(sweep.at(decision.plan.threshold).points, aim, payoff).value
    gain = (advice.expected(advice.choice.point, aim, payoff).value - frozen) * better_sign(aim)
    return Retuning(advice.choice.point, gain)
