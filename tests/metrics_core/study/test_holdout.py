import json

import numpy as np
import pytest
from pytest import approx

from cutoff_app.views.decide import answer_section
from cutoff_app.views.holdout import holdout_verdict
from metrics_core import Roles
from metrics_core.intake import read_tables
from metrics_core.money import CampaignTerms
from metrics_core.study import Decision, Study
from metrics_core.study.tiers import tier_plan
from tests.support import ROOT, calibrated, changed, csv_source, recalibrated, study_of

Y, P = calibrated(0, 6000)
SPLIT = np.resize(["train", "valid", "test"], 6000)
VALID, TEST = SPLIT == "valid", SPLIT == "test"
SHUFFLED = np.where(TEST, np.random.default_rng(1).permutation(Y), Y)


def study(y=Y, **choices):
    return changed(study_of(y=y, score=P, split=SPLIT), money=CampaignTerms(2, 9), **choices)


def test_nothing_that_is_chosen_sees_the_other_rows():
    def choices(one):
        mapping = recalibrated(one, "isotonic").plan.recalibration.mapping
        return one.plan.threshold, one.advice.choice.point.threshold, tier_plan(one), mapping

    alone = changed(study_of(y=Y[VALID], score=P[VALID]), money=CampaignTerms(2, 9))
    assert choices(study()) == choices(study(SHUFFLED)) == choices(alone)


def test_the_promise_is_the_proof_rows_own_figures_with_no_correction():
    cutoff = study().advice.choice.point.threshold
    promise, called = study(threshold=cutoff).evaluate().decision.promise, TEST & (cutoff <= P)
    assert promise.proof_rows == 2000
    assert promise.figures["precision"].value == approx(Y[called].mean())
    assert promise.figures["profit"].value == approx((9 * Y[called] - 2).sum())


@pytest.mark.parametrize(("y", "falls_short"), [(Y, False), (SHUFFLED, True)])
def test_it_leads_with_the_proof_and_says_when_that_falls_short(y, falls_short):
    one = study(y, threshold=0.22)
    answer = answer_section(one.evaluate())
    assert "on held-out cases" in answer.conclusion
    assert answer.grids[0].headings[0].text == "2,000 held-out cases"
    assert ("fall short" in holdout_verdict(one.evaluate()).message) == falls_short
    assert ("holdout_falls_short" in [f.code for f in one.evaluate().rule_findings]) == falls_short


def test_a_saved_decision_keeps_its_filter_and_its_proof_rows():
    columns = {
        "y": Y,
        "score": P,
        "part": np.resize([1, 2], 6000),
        "shop": np.resize([*"abc"], 6000),
    }
    one = study_of(Roles(where=("shop!=a",), prove_on=("part=2",)), **columns)
    saved = Decision.from_bytes(one.evaluate().decision.to_bytes())
    again, differences = Study.of_decision(saved, read_tables([csv_source(**columns)], None, None))
    assert (again.sweep.total, again.predictions.holdout.used("score").sum()) == (2000, 2000)
    assert (differences, again.evaluate().decision.promise) == ([], saved.promise)


def test_a_version_1_decision_reopens_on_all_the_rows_that_it_was_made_on():
    content = json.loads((ROOT / "tests" / "decisions" / "version-1-plain.json").read_bytes())
    names = content["roles"]["label"], content["plan"]["model"]
    outcome = np.where(Y, content["roles"]["positive"], content["roles"]["negative"])
    source = csv_source(**dict(zip(names, (outcome, P), strict=True)), split=SPLIT)
    again, _ = Study.of_decision(
        Decision.from_bytes(json.dumps(content).encode()), read_tables([source], None, None)
    )
    assert (again.sweep.total, again.predictions.holdout) == (6000, None)
