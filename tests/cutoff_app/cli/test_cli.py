import os
import subprocess
import sys

import pandas as pd
import pytest
from pytest import approx
from sklearn.metrics import roc_auc_score

from tests.support import CASES, INPUTS, SAMPLES

CLEAN, CREDIT = INPUTS / "clean.csv", SAMPLES / "credit_default.csv"


@pytest.mark.parametrize("case", CASES, ids=lambda case: case["why"])
def test_files_as_people_save_them(case, cutoff, monkeypatch):
    monkeypatch.chdir(INPUTS)
    result = cutoff(*case["run"], "--json")
    assert (result.status, cutoff(*case["run"]).status) == (case.get("exit", 0),) * 2
    if "exit" in case:
        assert (result.out, case["says"] in result.err) == ("", True)
        return
    for path, expected in case.get("expect", {}).items():
        section, key = path.split(".")
        value, tolerance = expected if isinstance(expected, list) else (expected, 0)
        assert result.json[section][key] == approx(value, abs=tolerance)
    if "finding" in case:
        assert case["finding"] in [finding["code"] for finding in result.json["findings"]]


def test_the_public_keys(cutoff):
    found = cutoff(
        "evaluate", CREDIT, "--payoff", "tp=9,fp=-2", "--segment", "education", "--json"
    ).json
    metrics = (
        "accuracy precision recall specificity f1 npv fpr mcc kappa balanced_accuracy youden lift"
    )
    expected = {
        "data": "rows_read rows_used label positive score direction",
        "counts": "tp fp fn tn",
        "metrics": f"{metrics} flagged_share false_omission_rate",
        "intervals": "precision recall",
        "ranking": "roc_auc roc_auc_ci average_precision gini ks",
        "money": "profit profit_ci profit_corrected near_best",
    }
    for section, keys in expected.items():
        assert set(keys.split()) <= set(found[section])
    assert {"value", "counts", "metrics", "ranking"} <= set(found["segments"][0])
    money, counts = found["money"], found["counts"]
    assert money["profit_corrected"] < money["profit"] == 9 * counts["tp"] - 2 * counts["fp"]
    assert money["near_best"][0] <= found["threshold"] <= money["near_best"][1]


@pytest.mark.parametrize(
    "search",
    [
        [],
        ["--maximize", "mcc"],
        ["--maximize", "recall", "--require", "precision>=60%"],
        ["--payoff-per-amount", "fn=-0.6,tn=0.15", "--require", "false_omission_rate<0.1"],
        ["--positive", "0", "--direction", "lower", "--maximize", "f1"],
    ],
)
def test_the_printed_cutoff_reproduces_the_printed_counts(search, cutoff):
    found, rows = cutoff("evaluate", CREDIT, *search, "--json").json, pd.read_csv(CREDIT)
    flagged = rows.eval(f"boosted {found['rule']} {found['threshold']}")
    positive = rows["default"] == int(found["data"]["positive"])
    assert (found["counts"]["tp"], found["counts"]["fp"]) == (
        (flagged & positive).sum(),
        (flagged & ~positive).sum(),
    )
    assert str(found["threshold"]) in cutoff("evaluate", CREDIT, *search).out


def test_nobody_and_undefined_are_null(cutoff):
    found = cutoff("evaluate", CLEAN, "--payoff", "tp=-1,fp=-10", "--json").json
    assert (found["rule"], found["threshold"]) == ("nobody", None)
    assert found["metrics"]["precision"] is found["intervals"]["precision"] is None
    assert "one_side_wins" in [finding["code"] for finding in found["findings"]]


def test_no_feasible_cutoff_exits_3_and_gives_the_nearest(cutoff):
    result = cutoff("evaluate", CLEAN, "--require", "recall>=0.9", "--require", "precision>=0.9")
    assert result.status == 3
    assert "nearest" in result.err


@pytest.mark.parametrize(
    ("arguments", "says"),
    [
        ("evaluate --threshold high", "not a number"),
        ("evaluate --threshold nan", "not a number"),
        ("evaluate --threshold 0.4 --maximize f1", "not both"),
        ("evaluate --maximize auc", "youden"),
        ("evaluate --maximize profit", "needs money"),
        ("evaluate --require recall=0.8", "recall>=0.8"),
        ("evaluate --require recall>=80", "8,000%"),
        ("evaluate --payoff tp=90,xx=1", "xx=1"),
        ("evaluate --payoff-per-amount fn=-0.6", "amount column"),
        ("evaluate --prevalence 3", "300%"),
        ("evaluate --direction up", "higher or lower"),
        ("evaluate --positive maybe", "does not occur"),
        ("evaluate --segment region", "no column"),
        ("evaluate --score y_true --label y_true", "two roles"),
        ("evaluate --outcomes missing.csv", "Cannot read"),
        ("compare", "two models"),
        ("tiers --edges 0.5,0.2", "must rise"),
        ("tiers --tiers 11", "2 to 10"),
    ],
)
def test_nonsense_gets_one_plain_message(arguments, says, cutoff):
    command, *options = arguments.split()
    result = cutoff(command, CLEAN, *options)
    assert (result.status, result.out, result.err.count("\n")) == (2, "", 1)
    assert says in result.err


def test_compare_a_scorecard_with_a_probability(cutoff, tmp_path):
    rows = pd.read_csv(CREDIT).assign(points=lambda d: (850 - 500 * d["logistic"]).round())
    rows.to_csv(tmp_path / "both.csv", index=False)
    scores = [
        "--score",
        "points",
        "--score",
        "boosted",
        "--direction",
        "lower",
        "--direction",
        "higher",
    ]
    (pair,) = cutoff("compare", tmp_path / "both.csv", *scores, "--json").json["pairs"]
    aucs = [roc_auc_score(rows["default"], s) for s in (-rows["points"], rows["boosted"])]
    assert (pair["champion"], pair["auc_difference"]) == ("points", approx(aucs[1] - aucs[0]))
    assert "ranks better" in cutoff("compare", tmp_path / "both.csv", *scores).out


def test_tiers(cutoff):
    found = cutoff("tiers", CLEAN, "--edges", "0.4,0.4,0.9", "--json").json["tiers"]
    assert [(t["low"], t["high"], t["cases"], t["events"]) for t in found] == [
        (None, 0.4, 10, 1),
        (0.4, 0.9, 14, 7),
        (0.9, None, 0, 0),
    ]
    assert found[2]["observed"] is found[2]["jeffreys_p"] is None
    points = cutoff(
        "tiers", INPUTS / "points.csv", "--direction", "lower", "--tiers", 2, "--json"
    ).json
    assert points["calibration"] is points["tiers"][0]["predicted"] is None
    assert "overstate risk" in cutoff("tiers", CREDIT, "--score", "boosted_balanced").out


@pytest.mark.parametrize(
    "scores", [[0.5] * 6, [0, 1, 1, 0, 0.5, 0], [0.9, 0.8, 0.7, 0.1, 0.2, 0.3]]
)
@pytest.mark.parametrize("form", [[], ["--json"]])
def test_tiers_of_awkward_scores(scores, form, cutoff, tmp_path):
    pd.DataFrame({"y": [1, 1, 1, 0, 0, 0], "s": scores}).to_csv(tmp_path / "a.csv", index=False)
    result = cutoff("tiers", tmp_path / "a.csv", "--score", "s", *form)
    assert result.status == 0
    assert "nan" not in result.out.lower()


def test_the_bank_sample_really_did_shift(cutoff, tmp_path):
    saved, later = tmp_path / "d.json", SAMPLES / "bank_marketing_later.csv"
    chosen = cutoff(
        "evaluate",
        SAMPLES / "bank_marketing.csv",
        "--payoff",
        "tp=94,fp=-6",
        "--save",
        saved,
        "--json",
    ).json
    found, rows = cutoff("recheck", saved, later, "--json").json, pd.read_csv(later)
    assert (found["status"], found["psi"] > 0.1) == ("watch", True)
    assert (
        found["counts"]["tp"]
        == ((rows["boosted"] >= chosen["threshold"]) & (rows["subscribed"] == "yes")).sum()
    )
    assert cutoff("recheck", saved, later).out.startswith("Watch")


def test_an_output_never_replaces_an_input(cutoff, tmp_path):
    data, saved, alias = tmp_path / "data.csv", tmp_path / "d.json", tmp_path / "alias.csv"
    data.write_bytes(CLEAN.read_bytes())
    alias.symlink_to(data)
    cutoff("evaluate", data, "--save", saved)
    for command in (
        ["evaluate", data, "--save", data],
        ["apply", saved, data, "-o", alias],
        ["apply", saved, data, "-o", saved],
        ["aggregate", tmp_path / "*.csv", "--label", "y_true", "--score", "score", "-o", data],
    ):
        assert "also an input" in cutoff(*command).err
    assert data.read_bytes() == CLEAN.read_bytes()


def test_a_failed_write_leaves_the_old_file_and_nothing_else(cutoff, tmp_path, monkeypatch):
    def full(_):
        raise OSError(28, "No space left on device")

    (tmp_path / "d.json").write_text("before")
    monkeypatch.setattr(os, "fsync", full)
    assert "No space" in cutoff("evaluate", CLEAN, "--save", tmp_path / "d.json").err
    assert {file.name: file.read_text() for file in tmp_path.iterdir()} == {"d.json": "before"}


def test_evaluate_loads_neither_streamlit_nor_scikit_learn():
    command = [sys.executable, "-X", "importtime", "-m", "cutoff_app", "evaluate", CLEAN]
    log = subprocess.run(command, capture_output=True, text=True, check=True).stderr
    loaded = {line.rsplit("|")[-1].strip() for line in log.splitlines()}
    assert "metrics_core" in loaded
    assert not loaded & {"streamlit", "sklearn", "scipy"}
