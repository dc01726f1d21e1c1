"""An id that repeats is a cluster, and one on both sides of a proof is a question."""

import json

import numpy as np
import pandas as pd
import pytest
from pytest import approx

from cutoff_app.projects.project import Inputs, Project, project_json, read_project
from cutoff_app.views.data import reading_and_rows
from metrics_core import Decision, InputError, Study
from metrics_core.choice import GroupSweeps
from metrics_core.choice.policy.held_out import folds
from metrics_core.intake import frame_table
from tests.support import calibrated

CASES, COPIES, PAYOFF = 300, 4, {"fn": -400, "tn": 100}
Y, P = calibrated(4, CASES, 1, 2)
ONCE = pd.DataFrame({"default": Y, "pd": P.round(4)})
CASE = np.tile(np.arange(CASES), COPIES)
COPIED = ONCE.iloc[CASE].reset_index(drop=True)
RANDOM = np.random.default_rng(0)
UNRELATED = RANDOM.permutation(CASE)


def width(result):
    low, high = result.to_dict()["ranking"]["roc_auc_ci"]
    return high - low


@pytest.mark.parametrize(
    ("columns", "cluster", "said"),
    [
        ({"patient_id": CASE + 500}, "patient_id", "300 patients"),
        ({"CustomerID": [f"C{n}" for n in CASE]}, "CustomerID", "300 customers"),
        ({"顧客番号": CASE + 7000}, "顧客番号", "300 customers"),
        ({"subject": [f"s{n}" for n in CASE]}, "subject", "300 cases"),
        ({"rowIndex": CASE}, "rowIndex", "300 cases"),
        ({"id": np.arange(len(CASE)), "patient_id": CASE}, "patient_id", "300 patients"),
        ({"id": np.arange(len(CASE)), "scan_id": CASE}, "scan_id", "300 cases"),
        ({"branch_id": UNRELATED % 40, "loan_id": CASE}, "loan_id", "300 cases"),
    ],
)
def test_copies_under_one_id_have_the_intervals_of_one_copy(columns, cluster, said):
    study = Study.read(COPIED.assign(**columns))
    assert study.predictions.roles.cluster == cluster
    assert width(study.evaluate()) == approx(width(Study.read(ONCE).evaluate()))
    assert f"1,200 rows of {said}." in reading_and_rows(study)


@pytest.mark.parametrize(
    "columns",
    [
        {"branch_id": UNRELATED % 40},
        {"index": UNRELATED},
        {"member": UNRELATED % 2},
        {"customer_age": UNRELATED % 50 + 20},
        {"loan_id": [f"L{n}" if n % 2 else ("", "Unknown")[n % 4 > 0] for n in range(len(CASE))]},
        {"loan_id": np.arange(len(CASE)), "agent_no": UNRELATED % 90},
    ],
    ids=lambda columns: "-".join(columns),
)
def test_a_number_that_many_cases_share_is_no_cluster(columns):
    assert Study.read(COPIED.assign(**columns)).data.cluster is None


@pytest.mark.parametrize(("name", "amount"), [("amount", "amount"), ("income", "")])
def test_whole_sums_of_money_in_a_long_file_are_no_id(name, amount):
    y, p = calibrated(1, 300_000)
    money = np.random.default_rng(1).lognormal(9, 1, len(y)).round().clip(0, len(y))
    roles = Study.read(pd.DataFrame({"default": y, "pd": p, name: money})).predictions.roles
    assert (roles.id, roles.cluster, roles.amount) == ("", None, amount)


def test_an_id_is_a_cluster_though_its_outcomes_differ():
    assert Study.read(COPIED.assign(loan_id=UNRELATED)).predictions.roles.cluster == "loan_id"


def test_the_option_names_another_column_or_none(cutoff, tmp_path):
    COPIED.assign(loan_id=UNRELATED, family=CASE).to_csv(file := tmp_path / "a.csv", index=False)
    once, plain = (Study.read(one).evaluate().to_dict() for one in (ONCE, COPIED))
    for option, expected in (("family", once), ("", plain)):
        found = json.loads(cutoff("evaluate", file, "--cluster", option, "--json").out)
        assert found["ranking"]["roc_auc_ci"] == approx(expected["ranking"]["roc_auc_ci"])
    by_arrays = Study.from_predictions(COPIED["default"], COPIED["pd"], cluster=CASE).evaluate()
    assert by_arrays.to_dict()["ranking"]["roc_auc_ci"] == approx(once["ranking"]["roc_auc_ci"])
    with pytest.raises(InputError, match="nobody"):
        Study.read(file, cluster="nobody")
    with pytest.raises(InputError, match="one value"):
        Study.read(COPIED.assign(site="North"), cluster="site")


def test_the_order_of_rows_changes_no_choice_and_copies_add_no_confidence():
    frame = COPIED.assign(loan_id=[f"L{n}" for n in CASE])
    ordered, shuffled = (
        Study.read(one).evaluate(payoff=PAYOFF)
        for one in (frame, frame.sample(frac=1, random_state=1))
    )
    assert shuffled.threshold == ordered.threshold
    assert shuffled.study.advice.optimism == approx(ordered.study.advice.optimism)
    once, copied, plain = (
        Study.read(one).evaluate(payoff=PAYOFF, exact=True).study.advice
        for one in (ONCE, frame, COPIED)
    )
    assert copied.optimism["profit"] == approx(COPIES * once.optimism["profit"], rel=0.3)
    assert plain.optimism["profit"] < 0.6 * copied.optimism["profit"]
    assert copied.near_best.cutoffs == approx(once.near_best.cutoffs, abs=0.02)


def test_a_cluster_lies_in_one_fold():
    parts = GroupSweeps((Study.read(COPIED.assign(loan_id=UNRELATED)).sweep,))
    each = [np.concatenate([x.cluster for x in fold.sweeps[0].classes]) for fold in folds(parts)]
    assert sorted(np.concatenate([np.unique(one) for one in each])) == [*range(CASES)]
    assert sum(map(len, each)) == len(CASE)


IS_TEST = (CASE >= 200) | ((CASE >= 180) & (np.arange(len(CASE)) < CASES))
SPLIT = COPIED.assign(patient_id=CASE, split=np.where(IS_TEST, "test", "valid"))


def test_a_patient_on_both_sides_is_a_question(cutoff, tmp_path):
    SPLIT.to_csv(file := tmp_path / "a.csv", index=False)
    asked = cutoff("evaluate", file)
    assert asked.status == 2
    assert all(text in asked.err for text in ("20 patients", "--overlap drop", "--overlap keep"))
    answers = {"yes": True}, {"overlap": "drop"}, {"overlap": "keep"}, {"cluster": ""}
    assert [Study.read(file, **one).holdout_rows for one in answers] == [400, 400, 420, 420]
    assert "cases also choose: 20." in reading_and_rows(Study.read(file, yes=True))
    assert Study.read(SPLIT[(CASE < 180) | (CASE >= 200)]).holdout_rows == 400


def test_the_same_customers_in_later_months_are_kept_by_the_guess():
    frame = COPIED.assign(
        customer_id=CASE, month=np.repeat([f"2026-0{n}-01" for n in "1234"], CASES)
    )
    with pytest.raises(InputError, match="300 customers"):
        Study.read(frame, prove_on="month>=2026-04-01")
    assert Study.read(frame, prove_on="month>=2026-04-01", yes=True).holdout_rows == CASES


def test_what_was_stored_without_the_question_keeps_its_held_out_rows(tmp_path):
    study = Study.read(SPLIT, overlap="keep")
    study.evaluate().decision.save(file := tmp_path / "decision.json")
    project = Project(Inputs(()), study.predictions.roles, study.plan)
    decision, stored = json.loads(file.read_text()), json.loads(project_json(project))
    for content in (decision, stored):
        del content["roles"]["overlap"], content["roles"]["cluster"]
    file.write_text(json.dumps(decision | {"format_version": 2}))
    reopened, _ = Study.of_decision(Decision.load(file), frame_table(SPLIT, "a", None))
    assert (reopened.holdout_rows, reopened.predictions.doubts) == (420, ())
    assert read_project(json.dumps(stored)).roles.overlap == "keep"
