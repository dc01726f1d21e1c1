"""A study's two refinements: the best band, and the best cutoffs by group."""

import math
from dataclasses import replace

from metrics_core.choice import Limit, Refinement, Step
from metrics_core.study.proof import holdout_data
from metrics_core.study.searching import review_of, searched
from metrics_core.study.study import Study


def refinement_of(
    study: Study, *, band: bool, by: str | None, step: Step | None = None
) -> Refinement:
    """Judged on the proof rows, if there are any."""
    return searched(study, band=band, by=by, step=step, holdout=holdout_data(study))


def with_review(study: Study) -> Study:
    """With the starting guesses, until a review is described. Capacity is a twentieth of cases."""
    old = study.plan.assumptions
    if old.review:
        return study
    limits = old.goal.limits
    if not any(limit.key.startswith("reviewed") for limit in limits):
        limits += (Limit("reviewed", "<=", float(math.ceil(study.planned().total / 20))),)
    new = replace(old, review=review_of(study), goal=replace(old.goal, limits=limits))
    return study.under(replace(study.plan, assumptions=new))


def best_band(study: Study) -> Refinement:
    """For each group, if the policy has groups."""
    study = with_review(study)
    return refinement_of(study, band=True, by=study.plan.policy.by, step="band")


def best_groups(study: Study, by: str) -> Refinement:
    """With bands, if the policy has a band."""
    return refinement_of(study, band=study.plan.policy.has_band, by=by)
