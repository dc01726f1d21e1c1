"""A weak guess is asked about, and one of its answers reads the file rightly."""

import numpy as np
import pytest
from pytest import approx

from metrics_core import InputError, Roles, Score, read_predictions
from metrics_core.base import UnsureError
from tests.support import calibrated, csv_source

N = 400
Y, P = calibrated(8, N, 1, 1.5)
P = P.round(4).clip(0.001, 0.999)
RANDOM = np.random.default_rng(2)
HARD, NOISE = (P >= 0.5).astype(int), RANDOM.random(N).round(3)
COIN, SHIFT = RANDOM.integers(0, 2, N), RANDOM.normal(0, 2, N)
LOGIT, SURE = np.log(P / (1 - P)), np.maximum(P, 1 - P).round(4)
FEATURE = (P + RANDOM.normal(0, 0.1, N) > 0.5).astype(int)
SECOND = (1 / (1 + np.exp(-LOGIT - RANDOM.normal(0, 0.7, N)))).round(4)


def words(flags, no, yes):
    return np.where(flags, yes, no)


def read(roles=None, **columns):
    return read_predictions(csv_source(**columns), roles=roles, yes=True)


def doubt_about(roles=None, **columns):
    try:
        predictions = read(roles, **columns)
    except UnsureError as error:
        return error.doubts[0]
    return predictions.doubts[0]


def first_scores(predictions):
    return next(iter(predictions.data.models.values())).scores


@pytest.mark.parametrize(
    "columns",
    [
        {"y": Y, "out_0": SHIFT, "out_1": SHIFT + LOGIT},
        {"y": Y, "logit_pos": LOGIT / 2, "logit_neg": -LOGIT / 2},
        {"y": words(Y, "ham", "spam"), "z_spam": SHIFT + LOGIT, "z_ham": SHIFT},
        {"y": Y, "raw": [f"[{a:.7f}, {a + b:.7f}]" for a, b in zip(SHIFT, LOGIT, strict=True)]},
        {"gold_truth": Y, "prediction": words(HARD, "class_0", "class_1"), "confidence": SURE},
        {
            "target": words(Y, "no", "yes"),
            "label": words(HARD, "LABEL_0", "LABEL_1"),
            "score": SURE,
        },
        {"anteil": NOISE, "target": Y, "netz": P},
        {"ratio": NOISE, "actual": Y, "predicted": HARD, "out": P},
        {"voorspeld": HARD, "werkelijk": Y, "kans": P},
    ],
)
def test_clear_evidence_needs_no_question(columns):
    predictions = read(**columns)
    assert (len(predictions.data.models), predictions.doubts) == (1, ())
    assert (predictions.data.outcome == Y).all()
    assert first_scores(predictions) == approx(P, abs=1e-6)


def test_a_feature_that_the_answer_does_not_follow_from_is_not_the_model():
    predictions = read(debt_ratio=(NOISE + Y) / 2, actual=Y, predicted=HARD)
    assert (first_scores(predictions) == HARD).all()
    assert [(f.code, f.column) for f in predictions.findings] == [("score_left_out", "debt_ratio")]


def test_two_numbered_margins_are_two_models():
    assert len(read(y=Y, score_0=LOGIT, score_1=LOGIT + SHIFT).data.models) == 2


@pytest.mark.parametrize(
    ("columns", "right"),
    [
        ({"getrouwd": FEATURE, "wanbetaler": Y, "p": P}, "wanbetaler"),
        ({"churn_90": FEATURE, "churn_30": Y, "p": P}, "churn_30"),
        ({"segment": words(Y, "healthy", "ill"), "smoker": COIN, "p": P}, "segment"),
        ({"moroso": 0, "propietario": FEATURE, "p": P}, None),
        ({"owns_boat": COIN[:90], "p": P[:90]}, None),
    ],
)
def test_an_outcome_in_doubt(columns, right):
    doubt = doubt_about(**columns)
    assert doubt.subject == "label"
    assert (right or next(iter(columns))) in doubt.message
    if right:
        answer = next(one for one in doubt.candidates if one.column == right)
        settled = read(Roles().with_answer(answer), **columns)
        assert ((settled.data.outcome == Y).all(), settled.doubts) == (True, ())


@pytest.mark.parametrize("name", ["fraud", "exited", "Ausfall"])
def test_one_class_is_never_replaced_by_a_feature_that_fits(name):
    with pytest.raises(InputError, match=f"“{name}” has only"):
        read(**{name: 0}, owns_car=FEATURE, p=P)


@pytest.mark.parametrize(
    ("no", "yes", "third"), [("0", "1", "-1"), ("0", "1", "0.5"), ("loss", "win", "draw")]
)
def test_a_third_outcome_is_left_out_by_the_first_answer(no, yes, third):
    known = np.arange(N) % 9 > 0
    columns = {"home": COIN, "result": np.where(known, words(Y, no, yes), third), "p": P}
    predictions = read(Roles().with_answer(doubt_about(**columns).candidates[0]), **columns)
    assert (predictions.data.used("p") == known).all()
    assert (predictions.data.outcome == Y)[known].all()


@pytest.mark.parametrize(
    ("columns", "right", "scores"),
    [
        ({"y": Y, "credit_score": (NOISE * 500).round(), "nn": P * 7}, "nn", P * 7),
        ({"y": Y, "share": (NOISE + Y * 0.4) / 1.4, "uitvoer": P}, "uitvoer", P),
        ({"y": Y, "a": NOISE * 70, "b": P * 90}, "b", P * 90),
        ({"y": Y, "pd": SECOND, "bureau": 800 - P * 300}, "bureau", 800 - P * 300),
        ({"fraud": Y, "iforest": words(HARD, 1, -1)}, "iforest", 1 - HARD),
        ({"fraud": Y, "verdict": words(HARD, "normal", "odd")}, "verdict", HARD),
    ],
)
def test_a_score_in_doubt(columns, right, scores):
    doubt = doubt_about(**columns)
    assert (doubt.subject, right in doubt.message) == ("score", True)
    answer = next(one for one in doubt.candidates if one.column == right)
    settled = read(Roles().with_answer(answer), **columns)
    assert first_scores(settled) == approx(scores)
    assert "score" not in [one.subject for one in settled.doubts]


@pytest.mark.parametrize(
    ("roles", "columns"),
    [
        (Roles(positive="bad"), {"y": words(Y, "good", "bad"), "p_good": 1 - P}),
        (Roles(), {"y": Y, "proba_0": 1 - P}),
        (Roles(), {"y": Y, "prediction": words(HARD, 1, -1)}),
        (Roles(scores=(Score("lof"),)), {"y": Y, "lof": words(HARD, 1, -1)}),
    ],
)
def test_a_score_about_the_other_class(roles, columns):
    doubt = doubt_about(roles, **columns)
    turned, kept = (read(roles.with_answer(one), **columns) for one in doubt.candidates)
    assert (doubt.subject, turned.doubts, kept.doubts) == ("direction", (), ())
    assert (turned.data.flagged(doubt.column, 0.5) == HARD)[P != 0.5].all()


def test_each_outcome_has_its_own_score():
    columns = {"y_flu": COIN, "y_cold": Y, "p_flu": (NOISE + COIN / 2) / 1.5, "p_cold": P}
    assert list(read(Roles(label="y_cold"), **columns).data.models) == ["p_cold"]


@pytest.mark.parametrize("name", ["hinge_loss_net", "class_weighted", "zweites", "old_rating"])
def test_no_model_is_left_out_for_its_name(name):
    errors = {"squared_error": (Y - P) ** 2, "pred_std": np.sqrt(P * (1 - P)) / 2}
    assert set(read(y=Y, proba=P, **{name: SECOND}, **errors).data.models) == {"proba", name}
