"""A recalibration lasts as long as the scores, the outcomes and the mix that it was fitted to."""

from dataclasses import replace

import numpy as np
import pytest
from pytest import approx

from metrics_core import Roles, Score, read_predictions
from metrics_core.study import Study, reread_plan
from tests.support import calibrated, changed, csv_source, opened, pin, recalibrated

Y, P = calibrated(0, 600)
SOURCE = csv_source(
    y=Y, late=Y[::-1], p=P / 2, other=P**2, w=1 + 3 * Y, n=1 + Y, size=100 + Y, id=range(600)
)
ROLES = Roles("y", "1", "0", (Score("p"), Score("other")), id="", amount="", weight="", count="")
FIT = "p (recalibrated, logistic)"


def reread(study, **roles):
    new = read_predictions(SOURCE, roles=replace(ROLES, **roles), yes=True)
    return Study(new, reread_plan(study, new))


@pytest.fixture(scope="module")
def study():
    """On a recalibration, which today's rule and one of two pinned options use too."""
    raw = changed(opened(read_predictions(SOURCE, roles=ROLES)), threshold=0.15)
    pinned = (pin("Fitted", FIT, 0.3), pin("Raw", "p", 0.1))
    return changed(recalibrated(raw, "logistic"), today=pin("", FIT, 0.25), pinned=pinned)


@pytest.mark.parametrize(
    "roles",
    [
        {"weight": "w"},
        {"count": "n"},
        {"prevalence": 0.02},
        {"label": "late"},
        {"positive": "0", "negative": "1"},
        {"scores": (Score("p", "lower"), Score("other"))},
    ],
    ids=lambda roles: next(iter(roles)),
)
def test_it_goes_with_every_rule_on_it_when_what_it_was_fitted_to_changes(study, roles):
    after = reread(study, **roles)
    assert list(after.data.models) == ["p", "other"]
    assert (after.plan.model, after.plan.today) == ("p", None)
    assert [one.name for one in after.plan.pinned] == ["Raw"]


def test_the_cutoff_comes_back_to_the_raw_scores(study):
    after = reread(study, prevalence=0.02)
    assert np.array_equal(after.data.flagged("p", after.plan.threshold), P / 2 >= 0.15)


def test_it_goes_when_its_column_is_no_longer_a_score(study):
    after = reread(study, scores=(Score("other"),))
    assert (list(after.data.models), after.plan.model, after.evaluate().decision.plan.today) == (
        ["other"],
        "other",
        None,
    )


def test_fitting_again_matches_the_new_event_rate(study):
    again = recalibrated(reread(study, weight="w"), "logistic")
    weight, fitted = 1 + 3 * Y, again.data.models[FIT].scores
    assert np.average(fitted, weights=weight) == approx(np.average(Y, weights=weight), abs=1e-4)


@pytest.mark.parametrize(
    "roles",
    [{"amount": "size"}, {"id": "id"}, {"scores": (Score("p"), Score("other", "lower"))}],
    ids=lambda roles: next(iter(roles)),
)
def test_it_stays_when_another_role_changes(study, roles):
    after = reread(study, **roles)
    assert (after.plan.model, after.plan.threshold) == (FIT, study.plan.threshold)
    assert np.array_equal(after.data.models[FIT].scores, study.data.models[FIT].scores)
    assert (after.plan.today, after.plan.pinned) == (study.plan.today, study.plan.pinned)
