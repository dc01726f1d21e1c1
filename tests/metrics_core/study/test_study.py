"""The front door, as a user comes in by it."""

import copy
import json
import pickle

import numpy as np
import pandas as pd
import pytest
from sklearn.metrics import f1_score, roc_auc_score

from metrics_core import Cells, Goal, InputError, Limit, Payoff, Study, advise, choose
from tests.dated import year
from tests.support import calibrated

FRAME = year(0, 3000, days=90).assign(
    other=lambda rows: (rows["score"] + np.random.default_rng(0).normal(0, 0.1, 3000)).round(3),
    amount=np.resize([100, 250, 900], 3000),
)
Y, P = FRAME["y"].to_numpy(int), FRAME["score"].to_numpy()
READ = {"label": "y", "score": ["score", "other"], "amount": "amount"}
FLAGS = ["--label", "y", "--score", "score", "--score", "other", "--amount", "amount"]
LOANS = {"fn": -600, "tn": 100}
REVIEW = {"cost": 25, "catch": 0.9, "false_alarm": 0.1}
QUESTIONS = [
    ("evaluate", {}, ""),
    (
        "evaluate",
        {"threshold": 0.3, "require": "recall>=90%"},
        "--threshold 0.3 --require recall>=90%",
    ),
    (
        "evaluate",
        {"payoff_per_amount": {"fn": -0.6, "tn": 0.15}, "require": ["flagged<=9/day"]},
        "--payoff-per-amount fn=-0.6,tn=0.15 --require flagged<=9/day",
    ),
    (
        "evaluate",
        {"maximize": "f1", "segment": "channel", "period": "month"},
        "--maximize f1 --segment channel --period month",
    ),
    (
        "policy",
        {"payoff": LOANS, "by": "channel", "review": REVIEW, "require": "reviewed<=4/day"},
        "--payoff fn=-600,tn=100 --by channel --review cost=25,catch=0.9,false_alarm=0.1 "
        "--require reviewed<=4/day",
    ),
    ("compare", {"flagged": "5%"}, "--flagged 5%"),
    ("tiers", {"edges": [0.05, 0.1, 0.2]}, "--edges 0.05,0.1,0.2"),
    ("tiers", {"tiers": 4}, "--tiers 4"),
]


@pytest.fixture(scope="module")
def file(tmp_path_factory):
    path = tmp_path_factory.mktemp("study") / "loans.csv"
    FRAME.to_csv(path, index=False)
    return path


@pytest.fixture(scope="module")
def study(file):
    return Study.read(file, **READ)


@pytest.mark.parametrize(("method", "keywords", "options"), QUESTIONS)
def test_a_result_is_its_commands_json_and_travels(method, keywords, options, study, file, cutoff):
    result = getattr(study, method)(**keywords)
    content = result.to_dict()
    assert content == cutoff(method, file, *FLAGS, *options.split(), "--json").json
    assert json.loads(json.dumps(content)) == content
    assert 2 < len(repr(result).splitlines()) < 10 and len(repr(result)) < 600
    for again in (pickle.loads(pickle.dumps(result)), copy.deepcopy(result)):
        assert again.to_dict() == content
        pd.testing.assert_frame_equal(again.to_frame(), result.to_frame())


def test_the_exact_cutoff_is_the_best_of_all_by_the_definition(study):
    profits = {t: -600 * Y[t > P].sum() + 100 * (1 - Y[t > P]).sum() for t in np.unique(P)}
    result = study.evaluate(payoff=LOANS, exact=True)
    assert result.profit.value == max(profits.values()) == profits[P[result.threshold <= P].min()]
    assert result.to_frame().loc["f1", "value"] == pytest.approx(f1_score(Y, result.threshold <= P))


def test_asking_changes_nothing(study):
    before = study.evaluate().to_dict()
    study.evaluate(threshold=0.5, payoff=LOANS, require="recall>=0.5", segment="channel")
    assert study.evaluate().to_dict() == before


@pytest.mark.parametrize("money", [Payoff(fn=-600, tn=100), Cells(0, 0, -600, 100)])
def test_money_in_the_engines_own_types(money, study):
    limit = Limit("flagged_share", "<=", 0.3)
    expected = study.evaluate(payoff=LOANS, require="flagged_share<=30%").to_dict()
    assert study.evaluate(payoff=money, require=[limit]).to_dict() == expected


def test_a_frame_a_file_and_arrays_agree(study):
    both = np.column_stack([1 - P, P])
    studies = [Study.read(FRAME, **READ), Study.from_predictions(Y, both), study]
    first, *others = (one.evaluate(payoff=LOANS).to_frame() for one in studies)
    for other in others:
        pd.testing.assert_frame_equal(first, other)


def test_the_frames(study):
    models = study.compare().to_frame()
    assert models["roc_auc"].tolist() == pytest.approx(
        [roc_auc_score(Y, FRAME[m]) for m in models.index]
    )
    tiers = study.tiers(edges=[0.1, 0.2]).to_frame()
    observed = pd.Series(Y).groupby(np.digitize(P, [0.1, 0.2])).mean()
    assert tiers["observed"].tolist() == pytest.approx(observed.tolist())
    assert (tiers["observed_low"] < tiers["observed"]).all()
    groups = study.evaluate(threshold=0.2, segment="channel").segments.to_frame()
    assert groups["flagged"].to_dict() == FRAME[P >= 0.2].groupby("channel").size().to_dict()


def test_a_study_with_a_policy_keeps_it_until_the_stakes_change(study):
    held = study.evaluate(threshold=0.5).study
    assert held.evaluate().threshold == held.evaluate(segment="channel").threshold == 0.5
    assert held.evaluate(payoff=LOANS).threshold == study.evaluate(payoff=LOANS).threshold


@pytest.mark.parametrize(
    ("method", "keywords", "said"),
    [
        ("evaluate", {"payoff": {"true_positive": 9}}, "any of tp, fp, fn and tn"),
        ("evaluate", {"payoff": {"tp": "9"}}, "any of tp, fp, fn and tn"),
        ("evaluate", {"payoff": [9, -1, 0, 0]}, "any of tp, fp, fn and tn"),
        ("evaluate", {"threshold": "high"}, "must be a number"),
        ("evaluate", {"threshold": float("nan")}, "must be a number"),
        ("evaluate", {"threshold": 0.2, "maximize": "f1"}, "not both"),
        ("evaluate", {"maximize": "auc"}, "not a measure"),
        ("evaluate", {"period": "year"}, "Choose from “day”"),
        ("evaluate", {"segment": "branch"}, "branch"),
        ("evaluate", {"require": ["precision>=1", "recall>=1"]}, "No cutoff gives"),
        ("evaluate", {"segment": ["channel"]}, "“segment” takes one name"),
        ("evaluate", {"segment": FRAME["channel"]}, "“segment” takes one name"),
        ("evaluate", {"segment": 0}, "no column “0”"),
        ("evaluate", {"maximize": ["f1"]}, "“maximize” takes one name"),
        ("evaluate", {"require": np.array(["precision>=1", "recall>=1"])}, "No cutoff gives"),
        ("policy", {"payoff": LOANS, "by": ["channel"]}, "“by” takes one name"),
        ("policy", {"by": "channel"}, "chosen for profit"),
        ("policy", {"payoff": LOANS, "review": {"cost": 1}}, "each of cost, catch"),
        ("compare", {"flagged": 5000}, "more than the 3,000 cases"),
        ("tiers", {"edges": [0.2], "tiers": 3}, "not both"),
        ("tiers", {"edges": "0.1,0.2"}, "edges takes a list of numbers"),
        ("tiers", {"tiers": 2.5}, "tiers takes a whole number"),
    ],
)
def test_what_cannot_be_used_is_refused_at_once(method, keywords, said, study):
    with pytest.raises(InputError, match=said):
        getattr(study, method)(**keywords)


def test_the_length_of_a_list_must_be_a_number(study):
    with pytest.raises(InputError, match="whole number"):
        study.evaluate().decision.apply(FRAME, top="3")


def test_reading_says_what_to_write():
    with pytest.raises(InputError, match=r"Study\.from_predictions"):
        Study.read(P)
    with pytest.raises(TypeError, match=r"'lable'.*label, positive"):
        Study.read(FRAME, lable="y")
    with pytest.raises(InputError) as raised:
        Study.read(FRAME, label="bad")
    assert raised.value.__notes__ == ["Give the keyword label=."]


def test_a_users_text_stays_text_in_a_notebook():
    html = Study.from_predictions(Y, {"<b>x</b>": P}).evaluate()._repr_html_()
    assert "&lt;b&gt;x" in html and "<b>" not in html


def test_a_limit_on_the_auc_holds_the_model_and_not_the_cutoff(study, file, cutoff):
    auc = roc_auc_score(Y, P)
    met, unmet = (f"roc_auc>={bound:.6f}" for bound in (auc - 1e-5, auc + 1e-5))
    result = study.evaluate(payoff=LOANS, require=met)
    assert result.threshold == study.evaluate(payoff=LOANS).threshold
    assert [str(limit) for limit in result.decision.plan.goal.limits] == [str(Limit.parse(met))]
    for command, *more in (["evaluate"], ["policy", "--payoff", "tp=9,fp=-1", "--by", "channel"]):
        assert cutoff(command, file, *FLAGS, *more, "--require", met).status == 0
        refused = cutoff(command, file, *FLAGS, *more, "--require", unmet)
        assert (refused.status, "No cutoff can change how a model ranks" in refused.err) == (
            3,
            True,
        )
    with pytest.raises(InputError, match="how a model ranks"):
        study.evaluate(require=met, safe=True)
    assert "limit_not_met" in [
        x.code for x in study.evaluate(threshold=0.2, require=unmet).findings
    ]
    assert not choose(study.sweep, Goal("f1", (Limit.parse(unmet),))).feasible
    assert advise(study.sweep, Goal("f1", (Limit.parse(met),))).choice.feasible


def test_a_list_over_a_limit_is_a_warning_in_python_too():
    y, p = calibrated(0, 500)
    decision = Study.from_predictions(y, {"p": p}).evaluate(require="flagged<=50").decision
    with pytest.warns(UserWarning, match="With 80 rows, this list is over .* at most 50"):
        decision.apply(pd.DataFrame({"p": np.linspace(0.8, 0.9, 80)}))
