import numpy as np
import pytest
from pytest import approx

from metrics_core import InputError, Roles, Score, read_predictions
from metrics_core.intake import likely_event, likely_trade
from tests.support import calibrated, csv_source

Y, P = calibrated(3, 300, 2, 3)
P = P.round(4)
Q, HARD = (1 - P).round(4), (P >= 0.5).astype(int)
SURE = np.maximum(P, Q)
RANDOM = np.random.default_rng(0)
FEATURES = {
    "age": RANDOM.integers(18, 80, 300),
    "owns_home": RANDOM.integers(0, 2, 300),
    "married": RANDOM.choice(["Yes", "No"], 300),
    "utilisation": RANDOM.random(300),
}


def words(flags, no="No", yes="Yes"):
    return np.where(flags, yes, no)


def vectors(first, second, form="[{},{}]"):
    return [form.format(*pair) for pair in zip(first, second, strict=True)]


EXPORTS = {
    "scikit-learn": {"y_test": Y, "y_pred": HARD, "proba_0": Q, "proba_1": P},
    "scikit-learn, bare columns": {"y": Y, "0": Q, "1": P},
    "scikit-learn, classes the other way": {"y": Y, "p1": P, "p0": Q},
    "PyCaret": FEATURES
    | {"Purchase": words(Y), "prediction_label": words(HARD), "prediction_score": SURE},
    "PyCaret, a target with no telling name": FEATURES
    | {"left": Y, "prediction_label": HARD, "prediction_score": SURE},
    "PyCaret 2": FEATURES | {"default": Y, "Label": HARD, "Score": SURE},
    "H2O": {"predict": words(P >= 0.31), "No": Q, "Yes": P, "Churn": words(Y)},
    "tidymodels": {
        "id": np.resize(["Fold1", "Fold2"], 300),
        ".pred_bad": P,
        ".pred_good": Q,
        ".row": range(300),
        ".pred_class": words(HARD, "good", "bad"),
        "Status": words(Y, "good", "bad"),
        ".config": "Model1",
    },
    "Spark": {
        "label": Y * 1.0,
        "features": vectors(P * 7, Q * 3),
        "rawPrediction": vectors(0.5 - P, P - 0.5),
        "probability": vectors(Q, P),
        "prediction": HARD * 1.0,
    },
    "Spark, printed": {"label": Y, "probability": vectors(Q, P, "DenseVector([{}, {}])")},
    "Spark, classes by frequency": {
        "label": words(Y, "stay", "leave"),
        "probability": vectors(Q, P),
        "predictedLabel": words(HARD, "stay", "leave"),
    },
    "SAS Enterprise Miner": FEATURES
    | {
        "BAD": Y,
        "F_BAD": Y,
        "I_BAD": HARD,
        "U_BAD": HARD,
        "P_BAD1": P,
        "P_BAD0": Q,
        "_WARN_": "",
        "EM_EVENTPROBABILITY": P,
        "EM_PROBABILITY": SURE,
        "EM_CLASSIFICATION": HARD,
    },
    "SAS, confidence alone": {"BAD": Y, "EM_PROBABILITY": SURE, "EM_CLASSIFICATION": HARD},
    "SAS logistic": {"_FROM_": Y, "_INTO_": HARD, "IP_0": Q, "IP_1": P, "_LEVEL_": 1},
    "KNIME": FEATURES
    | {
        "row ID": [f"Row{n}" for n in range(300)],
        "Lapse": Y,
        "P (Lapse=0)": Q,
        "P (Lapse=1)": P,
        "Prediction (Lapse)": HARD,
    },
    "DataRobot": {
        "row_id": range(300),
        "is_bad": Y,
        "is_bad_1_PREDICTION": P,
        "is_bad_0_PREDICTION": Q,
        "is_bad_PREDICTION": HARD,
        "THRESHOLD": 0.5,
        "POSITIVE_CLASS": 1,
    },
    "Azure ML": FEATURES
    | {
        "income": words(Y, "<=50K", ">50K"),
        "Scored Labels": words(HARD, "<=50K", ">50K"),
        "Scored Probabilities": P,
    },
    "PyCaret, its own threshold": {
        "engagement_score": FEATURES["utilisation"],
        "Churn": Y,
        "prediction_label": (P >= 0.3) * 1,
        "prediction_score": np.where(P >= 0.3, P, Q),
    },
    "SPSS Modeler": {"renewed": Y, "$L-renewed": HARD, "$LC-renewed": SURE},
    "broom": {
        "y": Y,
        ".hat": FEATURES["utilisation"],
        ".resid": Y - P,
        "abs_error": abs(Y - P),
        ".fitted": P,
    },
    "a decision cut from the score": {
        "Ausfall": words(Y, "nein", "ja"),
        "p": P,
        "Weg": words(P > 0.3, "a", "b"),
    },
    "a treatment group": {"target_group": FEATURES["owns_home"], "purchased": Y, "propensity": P},
    "a feature called default": {"default": FEATURES["married"], "y": words(Y), "score": P},
    "an unnamed answer": {"flag": HARD, "happened": Y, "p": P},
}


def read(roles=None, **columns):
    return read_predictions(csv_source(**columns), roles=roles, yes=True)


def codes(predictions):
    return [f.code for f in predictions.findings_for(predictions.roles.scores[0].column)]


@pytest.mark.parametrize("tool", EXPORTS)
def test_exports_open_without_a_choice(tool):
    data = read_predictions(csv_source(**EXPORTS[tool])).data
    (model,) = data.models.values()
    assert (data.outcome == Y).all()
    assert (model.scores == P).all()
    assert model.direction == "higher"


@pytest.mark.parametrize(
    ("columns", "says"),
    [
        ({"loan_status": np.where(P > 0.8, "Current", words(Y, "Paid", "Lost"))}, "3 classes"),
        ({"default": np.where(np.arange(300) % 9, Y, -1)}, "3 classes"),
        ({"churn": ["Yse", *words(Y[1:])]}, "Yse"),
        ({"churn": ""}, "no values"),
        ({"responded": words(Y, "", "1")}, "only “1”"),
        ({}, "say nothing about “owns_home”"),
    ],
)
def test_a_two_class_feature_never_stands_in_for_a_faulty_outcome(columns, says):
    with pytest.raises(InputError, match=says):
        read(owns_home=FEATURES["owns_home"], **columns, pd=P)


def test_a_doubtful_outcome_names_its_rival():
    earlier = P + RANDOM.normal(0, 0.1, 300) > 0.5
    predictions = read(previous_default=earlier, gb_flag=Y, pd=P**0.3)
    assert (predictions.roles.label, codes(predictions)) == ("gb_flag", ["label_guessed"])


def test_the_incumbent_comes_first():
    models = read(default=Y, new_pd=P, old_points=(800 - 400 * P**2).round()).data.models
    assert list(models) == ["old_points", "new_pd"]


def test_confidence_is_recognised_when_the_model_never_says_yes():
    predictions = read(target=Y, prediction_label=0, prediction_score=(1 - P / 2).round(5))
    assert predictions.data.models["prediction_score"].scores == approx(P / 2)


def test_a_true_probability_over_a_half_is_left_alone():
    high = 0.5 + P / 2
    predictions = read(target=Y, predicted=(high >= 0.7).astype(int), score=high)
    assert (predictions.roles.scores[0].form, codes(predictions)) == ("plain", [])


@pytest.mark.parametrize(
    ("no", "yes", "score", "guessed"),
    [
        ("0", "1", "score", False),
        ("-1", "1", "score", False),
        ("false", "TRUE", "score", False),
        ("nein", "ja", "score", False),
        ("stay", "leave", "prob_leave", False),
        ("default", "no default", "p_no_default", False),
        ("1", "2", "p2", False),
        ("1", "2", "model_1", True),
    ],
)
def test_the_positive_class(no, yes, score, guessed):
    """Where it is named it wins even as the commoner class; otherwise the rarer one does."""
    predictions = read(
        outcome=words(Y if guessed else 1 - Y, no, yes), **{score: P if guessed else Q}
    )
    assert not predictions.doubts
    assert (predictions.roles.positive, "positive_guessed" in codes(predictions)) == (yes, guessed)


def test_three_classes_one_against_the_rest():
    grade = np.where(Y, "high", np.resize(["low", "mid"], 300))
    columns = {"outcome": grade, "p_low": Q / 2, "p_mid": Q / 2, "p_high": P}
    with pytest.raises(InputError, match="3 classes"):
        read(**columns)
    predictions = read(Roles(positive="High"), **columns)
    assert (list(predictions.data.models), predictions.roles.negative) == (["p_high"], None)
    assert (predictions.data.outcome == Y).all()


def test_other_roles():
    money = [f"${n:,}" for n in range(900, 900_000, 3000)]
    predictions = read(
        y=Y,
        score=P,
        account_no=range(5000, 5300),
        loan=money,
        region=FEATURES["married"],
    )
    roles = predictions.roles
    assert (roles.id, roles.amount, roles.weight, roles.count) == ("account_no", "loan", "", "")
    assert roles.segments[0] == "region"
    assert codes(predictions) == []


def test_percentages_stay_on_their_scale_until_declared():
    as_is = read(y=Y, score=(P * 100).round(2))
    assert (as_is.data.models["score"].scores.max() > 1, codes(as_is)) == (
        True,
        ["looks_like_percent"],
    )
    for roles in (Roles(percent=True), Roles(scores=(Score("score", form="percent"),))):
        assert (read(roles, y=Y, score=(P * 100).round(2)).data.models["score"].scores == P).all()
    with pytest.raises(InputError, match="cannot be percentages"):
        read(Roles(percent=True), y=Y, score=P * 900)


IDS = np.array([f"{n:05}" for n in range(300)])


def test_files_join_by_id_as_several_models():
    predictions = read_predictions(
        csv_source("old.csv", id=IDS[5:], score=P[5:]),
        csv_source("new.csv", id=IDS[::-1], score=(P**2)[::-1]),
        outcomes=csv_source("truth.csv", id=IDS[:-2], result=Y[:-2]),
    )
    assert list(predictions.data.models) == ["score (old)", "score (new)"]
    assert predictions.data.sweep("score (old)").at(0.5).tp == (Y & HARD)[5:-2].sum()
    assert predictions.row_counts("score (old)").left_out == {"no score": 5, "outcome unknown": 2}
    assert codes(predictions).count("unmatched_ids") == 2


def test_a_shared_key_needs_no_telling_name_and_a_bare_index_is_reported():
    keys = RANDOM.permutation(300)
    for name, ids, found in (("Kunde", keys * 7 + 1000, []), ("", keys, ["join_guessed"])):
        scores = csv_source("a", **{name: ids}, score=P)
        predictions = read_predictions(
            scores, csv_source("b", **{name: ids[::-1]}, y=Y[::-1]), yes=True
        )
        assert ((predictions.data.outcome == Y).all(), codes(predictions)) == (True, found)


def test_ids_that_lost_their_zeros_still_match_and_say_so():
    predictions = read_predictions(
        csv_source("a", id=IDS, score=P), csv_source("b", ID=range(299, -1, -1), y=Y[::-1])
    )
    assert (predictions.data.outcome == Y).all()
    assert codes(predictions) == ["ids_matched_loosely"]


@pytest.mark.parametrize(
    ("first", "second", "says"),
    [
        ({"score": P}, {"y": Y[1:]}, "300 rows"),
        ({"id": IDS, "score": P}, {"id": [f"x{i}" for i in IDS], "y": Y}, "No id"),
        ({"id": IDS, "score": P}, {"id": [*IDS[1:], "00007"], "y": Y}, "00007"),
        ({"actual": Y, "score": P}, {"actual": Y[::-1], "p": Q}, "same order"),
    ],
)
def test_a_doubtful_join_is_refused(first, second, says):
    with pytest.raises(InputError, match=says):
        read_predictions(csv_source("a", **first), csv_source("b", **second))


def test_repeated_ids_in_one_file_are_reported():
    assert codes(read(id=[*IDS[1:], "00007"], y=Y, score=P)) == ["repeated_ids"]


@pytest.mark.parametrize("form", ["{}", "C{}", "{:06}"])
@pytest.mark.parametrize("place", [None, 9, 10, 100])
def test_ids_that_rise_but_for_one_repeat_are_reported(form, place):
    ids = [form.format(n - (n == place)) for n in range(len(Y))]
    assert codes(read(id=ids, y=Y, score=P)) == ["repeated_ids"] * (place is not None)


@pytest.mark.parametrize(
    ("label", "values", "positive", "event"),
    [
        ("default", Y, None, "1"),
        ("repaid", 1 - Y, None, "0"),
        ("status", words(Y, "good", "bad"), "good", "bad"),
    ],
)
def test_the_default_is_found_whichever_class_is_positive(label, values, positive, event):
    predictions = read(Roles(positive=positive), **{label: values, "score": P})
    assert (likely_trade(predictions), likely_event(predictions, "credit")) == ("credit", event)


def test_sorting_by_the_score_does_not_make_a_model_of_a_feature_with_ties():
    """The feature mirrors itself about the middle row, so its rank correlation is exactly 0."""
    half = np.where(np.arange(40) % 10 == 5, np.arange(40) / 50, 0)
    scores = np.arange(1, 81) / 100
    outcomes = (np.arange(80) >= 40) ^ (np.arange(80) % 10 == 0)
    predictions = read(default=outcomes, prob=scores, utilisation=np.r_[half, half[::-1]])
    assert [score.column for score in predictions.roles.scores] == ["prob"]
