"""A study's tiers, and their prices."""

from metrics_core.analysis import (
    MAX_TIERS,
    Pricing,
    Tier,
    TierPlan,
    default_tiers,
    equal_edges,
    price_tiers,
    suggested_edges,
    through_cutoff,
    tier_table,
)
from metrics_core.choice import Parts
from metrics_core.money import SHARES, CreditTerms
from metrics_core.numeric import Array
from metrics_core.study.policy import parts_of
from metrics_core.study.study import Study
from metrics_core.sweep import Points, Sweep


def tier_plan(study: Study, edges: tuple[float, ...] | None = None) -> TierPlan:
    """Fresh tiers at `edges`, or else the plan's own, or else deciles or the suggestion."""
    plan, sweep = study.plan, study.event_sweep
    if edges is None and plan.tiers:
        return plan.tiers
    if edges is None and plan.speech.trade == "campaign":
        edges = study.cached(equal_edges, sweep, MAX_TIERS)
    elif edges is None:
        edges = edges_through_cutoff(study)
    return default_tiers(edges, sweep.direction, plan.speech.trade)


def edges_through_cutoff(study: Study, most: int = 5) -> tuple[float, ...]:
    edges = study.cached(suggested_edges, study.event_sweep, most)
    return through_cutoff(study.event_sweep, edges, study.plan.threshold)


def tiers_of(study: Study, plan: TierPlan) -> tuple[Tier, ...]:
    return study.cached(tier_table, study.event_sweep, plan.edges)


def pricing_of(
    study: Study, plan: TierPlan, cases: tuple[Sweep, Parts] | None = None
) -> Pricing | None:
    """For the cases in the data, unless others are given. None unless the money is of loans."""
    terms = study.plan.assumptions.money
    if not (isinstance(terms, CreditTerms) and study.payoff):
        return None
    event = study.plan.money_event(study.predictions.roles.positive)
    sweep, parts = cases or (study.sweep, parts_of(study))
    sums = event.as_positive(_policy_in(study, plan, parts).sums(1, terms.amount is None))
    size = 1 if terms.amount is None else terms.amount
    tiers = study.cached(tier_table, study.facing(sweep, event), plan.edges)
    return price_tiers(tiers, plan.offers, terms, (sums.fn * size, sums.tn * size))


def treatment_of(study: Study, plan: TierPlan) -> dict[str, Array]:
    """The share of each tier that the policy sends each way, by measure. NaN for an empty tier.

    "reviewed_share" is there only if the policy has a band.
    """
    points, has_band = _policy_in(study, plan, parts_of(study)), study.plan.policy.has_band
    return {key: points.value(key) for key in SHARES if has_band or key != "reviewed_share"}


def _policy_in(study: Study, plan: TierPlan, parts: Parts) -> Points:
    return parts.within(study.plan.policy, study.plan.assumptions.review, plan.edges)
