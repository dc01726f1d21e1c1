"""A decision in Python: saved, applied, checked, and carried by a scikit-learn classifier."""

import io
import pickle

import numpy as np
import pandas as pd
import polars as pl
import pytest
from sklearn.base import clone
from sklearn.datasets import make_classification
from sklearn.linear_model import LogisticRegression
from sklearn.svm import LinearSVC

from metrics_core import Decision, InputError, Study
from tests.dated import year
from tests.support import recalibrated

THEN, LATER = year(0, 6000), year(1, 6000, start="2026-01-01")
LOANS = {"fn": -600, "tn": 100}
REVIEW = {"cost": 25, "catch": 0.9, "false_alarm": 0.1}
STUDY = Study.read(THEN, label="y", score="score")
X, Y = make_classification(1500, weights=[0.8], class_sep=0.6, random_state=0)


@pytest.fixture(scope="module")
def decision():
    return STUDY.evaluate(payoff=LOANS, require="roc_auc>=0.7").decision


@pytest.fixture
def files(decision, tmp_path):
    decision.save(tmp_path / "decision.json")
    LATER.to_csv(tmp_path / "later.csv", index=False)
    return tmp_path / "decision.json", tmp_path / "later.csv"


def test_it_comes_back_as_it_was(decision, files):
    assert Decision.load(str(files[0])) == decision == pickle.loads(pickle.dumps(decision))
    assert len(pickle.dumps(decision)) < 10_000 and len(repr(decision)) < 300
    with pytest.raises(InputError, match="folder does not exist"):
        decision.save(files[0].parent / "no" / "decision.json")


def test_apply_keeps_the_frame_and_adds_to_it(decision):
    frame = LATER.drop(columns="y").set_axis(np.arange(6000)[::-1] // 2).assign(action="mine")
    before = frame.copy()
    decided = decision.apply(frame)
    pd.testing.assert_frame_equal(frame, before)
    pd.testing.assert_frame_equal(decided[frame.columns], before)
    assert list(decided.columns[len(frame.columns) :]) == ["flagged", "cutoff_action"]
    assert (
        decided["flagged"].tolist() == (frame["score"] >= decision.threshold).astype(int).tolist()
    )


def test_apply_agrees_with_the_command_and_takes_any_frame(decision, files, cutoff, tmp_path):
    assert cutoff("apply", *files, "-o", tmp_path / "out.csv", "--ranked", "--top", 50).status == 0
    listed = pd.read_csv(io.BytesIO((tmp_path / "out.csv").read_bytes()), encoding="utf-8-sig")
    columns = ["id", "flagged", "action"]
    for data in (LATER, pl.from_pandas(LATER), files[1]):
        own = decision.apply(data, ranked=True, top=50)
        assert own[columns].to_numpy().tolist() == listed[columns].to_numpy().tolist()
    assert listed["flagged"].sum() == 50


def test_top_may_be_a_whole_number_that_was_worked_out_as_a_float(decision):
    scores = pd.DataFrame({"score": [0.97, 0.99, 0.96, 0.98]})
    assert decision.apply(scores, top=0.5 * len(scores))["flagged"].tolist() == [0, 1, 0, 1]


def test_a_row_that_is_left_undecided_is_blank_and_warned_of(decision):
    with pytest.warns(UserWarning, match="left undecided: 1"):
        decided = decision.apply(pd.DataFrame({"p": [0.9, None, 0.01]}), score="p")
    assert decided[["flagged", "action"]].isna().to_numpy().tolist() == [[0, 0], [1, 1], [0, 0]]


@pytest.mark.parametrize("period", [None, "quarter"])
def test_recheck_is_the_commands_json(period, decision, files, cutoff):
    result = decision.recheck(files[1], period=period)
    printed = cutoff("recheck", *files, "--json", *(["--period", period] if period else [])).json
    assert result.to_dict() == printed == pickle.loads(pickle.dumps(result)).to_dict()
    assert (result.status, result.fails_on("watch")) == ("holds", False)
    assert decision.recheck(LATER).to_frame().equals(result.to_frame())
    assert len(repr(result)) < 500


def test_a_model_that_stops_ranking_breaks_its_limit(files, cutoff, tmp_path):
    """Nobody is flagged, so that only the ranking can tell."""
    scrambled = LATER.assign(y=np.random.default_rng(0).permutation(LATER["y"]))
    scrambled.to_csv(files[1], index=False)
    for limits, status in (([], 0), (["roc_auc>=0.7"], 4)):
        own = STUDY.evaluate(threshold=2, maximize=None, payoff=LOANS, require=limits).decision
        own.save(files[0])
        assert cutoff("recheck", *files, "--fail-on", "broken").status == status
    result = own.recheck(scrambled)
    assert (result.status, result.remedy) == ("broken", None)
    assert "roc_auc>=0.7" in repr(result)


@pytest.mark.parametrize("labels", [(0, 1), ("good", "bad"), (True, False)])
@pytest.mark.parametrize("direction", ["higher", "lower"])
def test_the_classifier_predicts_what_the_decision_flags(labels, direction):
    y, positive = np.array(labels)[Y], labels[1]
    model = LogisticRegression().fit(X, y)
    column = (model.classes_ == positive) == (direction == "higher")
    scores = model.predict_proba(X)[:, column].ravel()
    study = Study.from_predictions(y, scores, positive=positive, direction=direction)
    result = study.evaluate(payoff={"tp": 9, "fp": -1})
    fitted = recalibrated(result.study, "isotonic").evaluate(payoff={"tp": 9, "fp": -1})
    for decision in (result.decision, fitted.decision):
        flagged = decision.apply(pd.DataFrame({"y_score": scores}))["flagged"].to_numpy(bool)
        classifier = decision.classifier(model)
        assert ((classifier.predict(X) == positive) == flagged).all()
        assert (flagged != (model.predict(X) == positive)).any()
    again = clone(pickle.loads(pickle.dumps(classifier))).fit(X[:50], y[:50])
    assert (again.predict(X) == classifier.predict(X)).all()


def test_the_classifier_takes_a_margin():
    model = LinearSVC().fit(X, Y)
    margins = model.decision_function(X)
    decision = Study.from_predictions(Y, margins).evaluate(maximize="f1").decision
    assert (decision.classifier(model).predict(X) == (margins >= decision.threshold)).all()


@pytest.mark.parametrize(
    ("ask", "why"),
    [
        (lambda: STUDY.policy(payoff=LOANS, by="channel"), "differ by “channel”"),
        (lambda: STUDY.policy(payoff=LOANS, review=REVIEW), "sends some cases to review"),
        (lambda: Study.read(THEN, label="y", where="channel=web").evaluate(), "all_rows=True"),
        (lambda: Study.from_predictions(Y, 600 + 50 * Y + X[:, 0]).evaluate(), "cannot have come"),
        (
            lambda: Study.from_predictions(np.array(["no", "fraud"])[Y], X[:, 0]).evaluate(),
            "“fraud”",
        ),
    ],
)
def test_the_classifier_refuses_what_it_cannot_carry(ask, why):
    with pytest.raises(InputError, match=why):
        ask().decision.classifier(LogisticRegression().fit(X, Y))


@pytest.mark.parametrize("keyword", [{"where": "channel=web"}, {"direction": "lower"}])
def test_a_keyword_that_would_be_ignored_is_refused(keyword, decision):
    with pytest.raises(InputError, match=f"takes no {next(iter(keyword))}="):
        decision.apply(LATER, **keyword)
