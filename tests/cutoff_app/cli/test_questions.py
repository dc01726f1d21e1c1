"""A doubt stops a command and Python alike. Where nothing is in doubt, nothing is asked."""

import io
import os
import pickle
import re
import shlex
from functools import reduce
from unittest.mock import patch

import numpy as np
import pandas as pd
import pytest
from pytest import approx
from sklearn.metrics import roc_auc_score

from cutoff_app.cli import serve
from cutoff_app.projects.starting import Opening
from metrics_core import Decision, InputError, Roles, Score, Study, read_predictions
from metrics_core.intake import Source
from tests.support import ROOT, calibrated

N = 400
Y, P = calibrated(8, N, 1, 1.5)
P = P.round(3).clip(0.002, 0.998)
RANDOM = np.random.default_rng(5)
HARD, SURE, NOISE = (P >= 0.5).astype(int), np.maximum(P, 1 - P).round(3), RANDOM.random(N).round(3)
POINTS, COIN = (800 - 400 * P).round(1), RANDOM.integers(0, 2, N)
OTHER = (P + RANDOM.normal(0, 0.1, N)).clip(0.01, 0.99).round(3)
WEIGHTS, IDS = np.where(Y, 1, 12), np.array([f"T{n:04}" for n in RANDOM.permutation(N)])
GROUPED = pd.DataFrame({"y": Y, "p": P.round(1)}).value_counts().rename("freq").reset_index()
AUC, HARD_AUC = roc_auc_score(Y, P), roc_auc_score(Y, HARD)
SORTED = np.argsort(-P, kind="stable")
STACKED = {"case_id": np.tile(IDS, 2), "y": np.tile(Y, 2), "p": np.append(P, OTHER)}
POOLED_AUC = roc_auc_score(STACKED["y"], STACKED["p"])


def words(flags, no, yes):
    return np.where(flags, yes, no)


def tags(flags):
    others = RANDOM.choice(["", "sport", "tech"], N)
    return [
        ";".join(filter(None, (o, "news" * f))) or "art" for o, f in zip(others, flags, strict=True)
    ]


@pytest.fixture
def run(cutoff, tmp_path, monkeypatch):
    """Evaluate a file of these columns, with a second that holds the outcomes if one is given."""
    monkeypatch.chdir(tmp_path)

    def evaluate(files, *options):
        first, *second = files if isinstance(files, list) else [files]
        pd.DataFrame(first).to_csv("first.csv", index=False)
        for columns in second:
            pd.DataFrame(columns).to_csv("second.csv", index=False)
            options = ("--outcomes", "second.csv", *options)
        return cutoff("evaluate", "first.csv", "--json", *options)

    return evaluate


def auc_of(found):
    """Predicted classes have none of their own, but that of their one point is as telling."""
    return found["ranking"]["roc_auc"] or found["metrics"]["balanced_accuracy"]


def answers(result):
    """For each question, the options of each of its answers."""
    assert (result.status, result.out) == (2, "")
    blocks = re.findall(r"(?m)(?:^  .*\n)+", result.err)
    return [
        [shlex.split(re.split(" {3,}", one.strip())[0]) for one in b.splitlines()] for b in blocks
    ]


# The file, the finding for each of its questions, and the AUC by the guesses
DOUBTFUL = {
    "points": ({"bad": Y, "fico": POINTS}, ["direction_looks_reversed"], AUC),
    "the first model of two is in points": (
        {"default": Y, "old_points": POINTS, "new_pd": OTHER},
        ["direction_looks_reversed"],
        AUC,
    ),
    "the other class's probability": (
        {"y": Y, "proba_0": 1 - P},
        ["direction_looks_reversed"],
        AUC,
    ),
    "a well-named feature fits backwards": (
        {"fraud": words(OTHER + 3 * NOISE < 1.6, "no", "yes"), "renewed": Y, "p": P},
        ["label_guessed"],
        AUC,
    ),
    "no outcome, only a feature": (
        {"is_monthly": P + NOISE / 5 > 0.8, "lapse_probability": P},
        ["label_guessed"],
        roc_auc_score(P + NOISE / 5 > 0.8, P),
    ),
    "a decision that was cut from the score": ({"p": P, "is_fraud": P > 0.3}, ["label_guessed"], 1),
    "counts under a name of their own": (
        GROUPED.rename(columns={"freq": "policies"}),
        ["looks_like_count"],
        roc_auc_score(Y, P.round(1)),
    ),
    "a sorted file that was numbered afresh": (
        [{"index": range(N), "p": P}, {"index": range(N), "y": np.sort(Y)}],
        ["join_guessed"],
        roc_auc_score(np.sort(Y), P),
    ),
    "two unnamed outcomes": (
        {"wanbetaler": Y, "getrouwd": OTHER + NOISE * 3 > 2, "p": P**2},
        ["label_guessed"],
        AUC,
    ),
    "the scores are about the commoner class": (
        {"outcome": words(Y, "stay", "go"), "p": 1 - P},
        ["positive_guessed"],
        AUC,
    ),
    "two unnamed numbers": ({"y": Y, "a": NOISE * 70, "b": P * 90}, ["roles_unsure"], AUC),
    "a score that fits nothing, beside a predicted class": (
        {"actual": Y, "predicted": HARD, "health_score": (50 + 50 * NOISE).round(1)},
        ["roles_unsure"],
        HARD_AUC,
    ),
    "a detector's words": (
        {"fraud": Y, "verdict": words(HARD, "fine", "odd")},
        ["roles_unsure"],
        HARD_AUC,
    ),
    "counts": (GROUPED, ["looks_like_count"], roc_auc_score(Y, P.round(1))),
    "a count that may be a feature": (
        {"y": Y, "p": P, "recency": (NOISE * 90).round(), "frequency": 1 + (OTHER * 9).round()},
        ["looks_like_count"],
        AUC,
    ),
    "a bare weight of two values": (
        {"y": Y, "p": P, "wt": 1 + 4 * COIN},
        ["looks_like_weight"],
        roc_auc_score(Y, P, sample_weight=1 + 4 * COIN),
    ),
    "a bare weight that varies": (
        {"y": Y, "p": P, "weight": 5 + NOISE * 90},
        ["looks_like_weight"],
        AUC,
    ),
    "numbered parts": (STACKED | {"t": np.repeat([1, 2], N)}, ["roles_unsure"], POOLED_AUC),
    "stacked models in points": (
        STACKED | {"p": 800 - 400 * STACKED["p"], "t": np.repeat([0.1, 0.5], N)},
        ["roles_unsure", "direction_looks_reversed"],
        AUC,
    ),
    "an unclear split": (
        {"y": Y, "p": P, "split": np.resize(["train", "prod"], N)},
        ["roles_unsure"],
        roc_auc_score(Y[1::2], P[1::2]),
    ),
    "only training rows have outcomes": (
        {"y": [*Y[:300], *[""] * 100], "p": P, "split": ["train"] * 300 + ["test"] * 100},
        ["roles_unsure"],
        roc_auc_score(Y[:300], P[:300]),
    ),
    "a list of chargebacks, some twice": (
        [
            {"txn_id": IDS, "risk": P},
            {"txn_id": [*IDS[Y == 1], *IDS[Y == 1][:3]], "amount": 20, "is_fraud": "yes"},
        ],
        ["label_guessed"],
        AUC,
    ),
    "both files sorted": (
        [{"p": P[SORTED]}, {"y": np.sort(Y)[::-1]}],
        ["join_guessed"],
        roc_auc_score(np.sort(Y)[::-1], P[SORTED]),
    ),
    "sorted outcomes": (
        [{"p": P}, {"y": np.sort(Y)}],
        ["join_guessed"],
        roc_auc_score(np.sort(Y), P),
    ),
    "joined by row numbers": (
        [{"index": range(N), "p": P}, {"index": SORTED, "y": Y[SORTED]}],
        ["join_guessed"],
        AUC,
    ),
    "three doubts at once": (
        {"status": words(Y, "A", "B"), "rating": POINTS, "weight": 5 + NOISE * 90},
        ["positive_guessed", "direction_looks_reversed", "looks_like_weight"],
        AUC,
    ),
}


@pytest.mark.parametrize(("files", "codes", "auc"), DOUBTFUL.values(), ids=DOUBTFUL)
def test_a_doubt_stops_with_options_that_settle_it(run, files, codes, auc):
    stopped = run(files)
    each = answers(stopped)
    assert (len(each), "--yes" in stopped.err) == (len(codes), True)

    guessed = run(files, "--yes").json
    assert auc_of(guessed) == approx(auc)
    assert sorted(f["code"] for f in guessed["findings"] if "The guess" in f["message"]) == sorted(
        codes
    )

    typed = run(files, *(word for first, *_ in each for word in first)).json
    assert (typed["counts"], typed["ranking"]) == (guessed["counts"], guessed["ranking"])
    assert not [f for f in typed["findings"] if "The guess" in f["message"]]

    for place, (_, *others) in enumerate(each):
        question = re.findall(r"(?m)^\S[^?]*\?", stopped.err)[place]
        for options in others:
            assert question not in run(files, *options).err


@pytest.mark.parametrize("name", DOUBTFUL)
def test_the_guesses_as_roles_leave_nothing_to_ask(name):
    """Which is what the app's one click gives."""
    files = DOUBTFUL[name][0]
    frames = [*map(pd.DataFrame, files if isinstance(files, list) else [files])]
    guessed = read_predictions(*frames, yes=True)
    roles = reduce(Roles.with_answer, (doubt.candidates[0] for doubt in guessed.doubts), Roles())
    settled, model = read_predictions(*frames, roles=roles), guessed.roles.scores[0].column
    assert settled.roles.scores == guessed.roles.scores
    assert settled.data.sweep(model).roc_auc == guessed.data.sweep(model).roc_auc


CLEAR = {
    "a sampling weight": (
        {"y": Y, "p": P, "SurveyWeight": 1 + 9 * NOISE},
        roc_auc_score(Y, P, sample_weight=1 + 9 * NOISE),
    ),
    "weights that add up to one": (
        {"y": Y, "p": P, "sample_weight": (1 + NOISE) / (1 + NOISE).sum()},
        roc_auc_score(Y, P, sample_weight=1 + NOISE),
    ),
    "a weight for each class": ({"y": Y, "p": P, "case_wts": WEIGHTS}, AUC),
    "a bare weight like a body's": ({"y": Y, "p": P, "weight": 50 + NOISE * 50}, AUC),
    "a strong feature, to which the scores are not calibrated": (
        {"on_contract": P + NOISE / 5 > 0.8, "churn": Y, "p": P},
        AUC,
    ),
    "a feature named like a confidence": (
        {"ocr_confidence": 0.5 + NOISE / 2, "y_true": Y, "y_pred": HARD, "y_prob": P},
        AUC,
    ),
    "a rate named after the outcome": (
        {"shop_fraud_rate": OTHER, "fraud": Y, "model_score": P},
        AUC,
    ),
    "a birth weight": ({"y": Y, "p": P, "birth_weight": 2 + NOISE}, AUC),
    "a weight beside a height": (
        {"y": Y, "p": P, "weight": 50 + NOISE, "height": 160 + NOISE},
        AUC,
    ),
    "a count of logins": ({"y": Y, "p": P, "login_count": (NOISE * 9).round()}, AUC),
    "a customer's frequency": ({"customer_id": IDS, "y": Y, "p": P, "frequency": 1 + COIN}, AUC),
    "a count of one": ({"y": Y, "p": P, "n": 1}, AUC),
    "a feature from a half to 1": ({"grip": 0.5 + NOISE / 2, "actual": Y, "pred": HARD}, HARD_AUC),
    "a feature from 50 to 100": ({"pulse": 50 + NOISE * 50, "actual": Y, "pred": HARD}, HARD_AUC),
    "a confidence with no telling name": ({"actual": Y, "pred": HARD, "zekerheid": SURE}, AUC),
    "a predicted class in its own words": (
        {"is_spam": Y, "prediction": words(HARD, "OK", "SPAM"), "confidence": SURE},
        AUC,
    ),
    "the same in a column with no telling name": (
        {"label": Y, "verdict": words(HARD, "allow", "BLOCK"), "confidence": SURE},
        AUC,
    ),
    "the same with the outcome's word last": (
        {"y_true": Y, "score": SURE, "decided": words(HARD, "zulu", "alfa")},
        AUC,
    ),
    "a class called a probability": ({"gold": Y, "proba": HARD * 1.0}, HARD_AUC),
    "the rarer class, which the scores point to": (
        {"outcome": words(Y, "stay", "go"), "p": P},
        AUC,
    ),
    "each customer's months": (STACKED | {"month": np.repeat(["Jan", "Feb"], N)}, POOLED_AUC),
    "each customer's statements": (
        STACKED | {"as_of": np.repeat(["2026-01-31", "2026-02-28"], N)},
        POOLED_AUC,
    ),
    "each patient's eyes": (STACKED | {"eye": np.repeat(["left", "right"], N)}, POOLED_AUC),
    "a model's settings": (STACKED | {"n_estimators": np.repeat([50, 100], N)}, AUC),
    "sorted scores that fit": ([{"p": P[SORTED]}, {"y": Y[SORTED]}], AUC),
    "outcomes for some of the scores": (
        [{"id": IDS, "p": P}, {"id": IDS[:300], "default": Y[:300]}],
        roc_auc_score(Y[:300], P[:300]),
    ),
    "a useless model": ({"y_true": Y, "y_score": NOISE}, roc_auc_score(Y, NOISE)),
}


@pytest.mark.parametrize(("files", "auc"), CLEAR.values(), ids=CLEAR)
def test_a_clear_file_asks_nothing(run, files, auc):
    assert auc_of(run(files).json) == approx(auc)


@pytest.mark.parametrize(
    "name", ["accuracy_trap", "bank_marketing", "credit_default", "simulated_loans", "template"]
)
def test_the_samples_ask_nothing(name):
    assert read_predictions(ROOT / "sample_data" / f"{name}.csv", yes=True).doubts == ()


def test_the_models_own_answer_is_not_taken_for_what_happened(run):
    stopped = run({"label": words(HARD, "NEGATIVE", "POSITIVE"), "score": SURE})
    assert (stopped.status, "may be the model’s own answer" in stopped.err) == (2, True)


def test_a_label_among_several_in_a_cell(run):
    files = {"labels": tags(Y), "predicted": tags(HARD)}
    (each,) = answers(run(files))
    assert sorted(options[-1] for options in each) == ["art", "news", "sport", "tech"]
    assert run(files, "--yes").status == 2
    assert auc_of(run(files, "--positive", "News").json) == approx(HARD_AUC)
    scored = files | {"p_sport": NOISE, "p_news": P}
    assert auc_of(run(scored, "--positive", "news").json) == approx(AUC)


def test_a_later_file_of_counts_is_asked_about(run, cutoff):
    assert run({"y": Y, "p": P.round(1)}, "--threshold", 0.5, "--save", "d.json").status == 0
    GROUPED.to_csv("later.csv", index=False)
    ((guess, _),) = answers(cutoff("recheck", "d.json", "later.csv"))
    found, same = (
        cutoff("recheck", "d.json", *more, "--json").json
        for more in (["later.csv", *guess], ["first.csv"])
    )
    assert (guess, found["status"]) == (["--count", "freq"], "holds")
    assert found["counts"] == same["counts"]


def test_labels_may_have_spaces_between_them(run):
    files = {"labels": [cell.replace(";", " ") for cell in tags(Y)], "p": P}
    assert auc_of(run(files, "--positive", "news").json) == approx(AUC)


def test_amounts_in_several_currencies_are_not_added_up(run):
    files = {"y": Y, "p": P, "amount": 100 + COIN * 9000, "currency": words(COIN, "USD", "JPY")}
    assert "several currencies" in run(files, "--payoff-per-amount", "tn=1").err
    found = run(files | {"amount_usd": 2}, "--payoff-per-amount", "tn=1", "--threshold", 0.5).json
    assert found["money"]["profit"] == 2 * ((Y == 0) & (HARD == 0)).sum()


def test_a_comma_within_a_class_is_no_second_label(run):
    status = np.where(Y, "Lost", words(COIN, "Paid", "Paid, late"))
    counts = run({"status": status, "p": P}, "--positive", "Paid", "--direction", "lower").json[
        "counts"
    ]
    assert counts["tp"] + counts["fn"] == (status == "Paid").sum()


def test_a_detector_whose_one_means_normal(run):
    files = {"fraud": Y, "prediction": words(HARD, 1, -1)}
    assert "“1” in “prediction” means not “1”" in run(files).err
    assert auc_of(run(files, "--yes").json) == approx(HARD_AUC)


def test_a_named_direction_is_kept_though_it_runs_backwards(run):
    found = run({"bad": Y, "fico": POINTS}, "--direction", "higher").json
    assert (auc_of(found), found["findings"][0]["code"]) == (
        approx(1 - AUC),
        "direction_looks_reversed",
    )
    frame, named = (
        pd.DataFrame({"bad": Y, "fico": POINTS}),
        Roles(scores=(Score("fico", "higher"),)),
    )
    assert read_predictions(frame, roles=named).data.sweep("fico").roc_auc == approx(1 - AUC)


def test_another_models_direction_stops_only_a_comparison(run, cutoff):
    assert auc_of(run({"bad": Y, "pd": P, "bureau_score": POINTS}).json) == approx(AUC)
    ((guess, _),) = answers(cutoff("compare", "first.csv"))
    models = cutoff("compare", "first.csv", "--json", *guess).json["models"]
    assert [model["ranking"]["roc_auc"] for model in models] == approx([AUC, AUC])


def test_a_sampling_weight_can_be_turned_off(run):
    files = {"y": Y, "p": P, "sample_weight": WEIGHTS}
    used, unused = (run(files, "--threshold", 0.5, *more).json for more in ([], ["--weight", ""]))
    assert unused["metrics"]["precision"] == approx(Y[HARD == 1].mean())
    assert used["metrics"]["precision"] == approx(np.average(Y, weights=WEIGHTS * HARD))
    assert "weight_used" in [finding["code"] for finding in used["findings"]]


def test_python_asks_in_its_own_keywords():
    with pytest.raises(InputError, match=r"(?s)direction='lower'.*yes=True") as caught:
        Study.from_predictions(Y, POINTS)
    assert str(pickle.loads(pickle.dumps(caught.value))) == str(caught.value)
    with pytest.raises(InputError, match="rank them backwards"):
        read_predictions(pd.DataFrame({"bad": Y, "fico": POINTS}))
    for keywords in ({"yes": True}, {"direction": "lower"}):
        result = Study.from_predictions(Y, POINTS, **keywords).evaluate()
        assert result.to_dict()["ranking"]["roc_auc"] == approx(AUC)


@pytest.mark.parametrize(("options", "directions"), [([], []), (["--yes"], ["lower"])])
def test_serve_opens_on_the_guesses_only_when_told(cutoff, monkeypatch, options, directions):
    monkeypatch.setattr(serve, "run_app", lambda *_, **__: None)
    with patch.dict(os.environ):
        assert cutoff("serve", ROOT / "tests" / "inputs" / "points.csv", *options).status == 0
        roles = Opening.from_environment().roles
    assert [score.direction for score in roles.scores] == directions


def test_a_question_speaks_japanese(cutoff):
    stopped = cutoff("evaluate", ROOT / "tests" / "inputs" / "points.csv", "--language", "ja")
    assert answers(stopped) == [[["--direction", "lower"], ["--direction", "higher"]]]
    assert "backwards" not in stopped.err


def test_a_sheet_is_asked_by_every_command_and_saved_with_the_decision(cutoff, tmp_path):
    book, saved, out = (tmp_path / name for name in ("a.xlsx", "decision.json", "out.csv"))
    with pd.ExcelWriter(book) as writer:
        pd.DataFrame({"y": Y, "p": P}).to_excel(writer, sheet_name="2025", index=False)
        pd.DataFrame({"y": Y, "p": OTHER}).to_excel(writer, sheet_name="2026", index=False)
    sheets = [[["--sheet", "a.xlsx=2025"], ["--sheet", "a.xlsx=2026"]]]
    assert answers(cutoff("evaluate", book)) == sheets
    assert cutoff("evaluate", book, "--yes", "--save", saved).status == 0
    assert Decision.load(saved).reading.sheet_of("a.xlsx") == "2025"
    assert cutoff("report", saved, book, "-o", tmp_path / "memo.html").status == 0
    for command in (["apply", saved, book, "-o", out], ["recheck", saved, book]):
        assert (answers(cutoff(*command)), out.exists()) == (sheets, command[0] != "apply")
        assert cutoff(*command, "--yes").status == 0


@pytest.mark.parametrize("cell", ["-40", "refund"])
def test_a_refund_among_the_amounts_is_named(run, cell):
    files = {"y": Y, "p": P, "amount": [100, 250, cell, *[90] * (N - 3)]}
    refused = run(files, "--payoff-per-amount", "tn=0.1")
    assert (refused.status, f"On line 4, “amount” is “{cell}”" in refused.err) == (2, True)
    assert "amount_unusable" in [finding["code"] for finding in run(files).json["findings"]]


@pytest.mark.parametrize(
    ("header", "form", "currency"),
    [
        ("融資額", "{}", ""),
        ("融資額（円）", "{}", "JPY"),
        ("融資額（千円）", "{}", ""),
        ("Loan (£)", "{}", "GBP"),
        ("amountEUR", "{}", "EUR"),
        ("exposure_chf", "{}", "CHF"),
        ("size", "NT${}", "TWD"),
        ("Amount ($)", "{}", "USD"),
    ],
)
def test_the_amount_and_its_currency(header, form, currency):
    frame = pd.DataFrame({"y": Y, "p": P, header: [form.format(100 + n) for n in range(N)]})
    frame.to_csv(text := io.StringIO(), index=False)
    result = Study.read(Source("a.csv", text.getvalue().encode())).evaluate(
        threshold=0.5, payoff_per_amount={"tn": 1}
    )
    assert result.profit.value == (100 + np.arange(N))[(Y == 0) & (HARD == 0)].sum()
    assert result.decision.plan.currency == currency
