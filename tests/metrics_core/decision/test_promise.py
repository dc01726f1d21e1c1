"""What a saved decision promises, and how a later file is held to it."""

import json

import numpy as np
import pandas as pd
import pytest
from pytest import approx
from scipy.stats import binomtest

from metrics_core import Sweep
from metrics_core.decision import freeze_bins
from tests.support import calibrated


@pytest.fixture
def promised_profit(cutoff, tmp_path):
    """The profit that evaluate saw, and the one that its decision promises."""

    def save(*flags):
        y, p = calibrated(0, 400)
        file, saved = tmp_path / "leads.csv", tmp_path / "decision.json"
        pd.DataFrame({"y": y, "score": p}).to_csv(file, index=False)
        flags = ["--payoff", "tp=80,fp=-20", *flags, "--save", saved, "--json"]
        money = cutoff("evaluate", file, *flags).json["money"]
        return money, cutoff("recheck", saved, file, "--json").json["checks"]["profit"]["promised"]

    return save


def test_a_tuned_cutoff_promises_less_than_it_showed(promised_profit):
    money, promised = promised_profit()
    assert promised == approx(money["profit_corrected"])
    assert promised < money["profit"] - 20


def test_a_given_cutoff_promises_what_its_rows_pay(promised_profit):
    y, p = calibrated(0, 400)
    assert promised_profit("--threshold", 0.4)[1] == np.where(y, 80, -20)[p >= 0.4].sum()


@pytest.mark.parametrize("rows", [40, 60, 95])
def test_no_drift_bin_describes_fewer_than_ten_cases(rows):
    y, p = calibrated(0, rows)
    edges = freeze_bins(Sweep.from_predictions(y, p), np.linspace(0, 1, 101)).edges
    assert edges
    assert np.histogram(p, [-1, *edges, 2])[0].min() >= 10


def test_single_precision_scores_still_meet_their_cutoff_once_widened(cutoff, tmp_path):
    scores = np.resize(np.float32([0.7, 0.7, 0.2, 0.2, 0.2]), 500)
    frame = pd.DataFrame({"y": np.resize([1, 0, 0, 1, 0], 500), "score": scores})
    frame.to_parquet(tmp_path / "then.parquet")
    frame.astype({"score": float}).to_parquet(tmp_path / "now.parquet")  # 0.699999988…
    saved = tmp_path / "decision.json"
    cutoff("evaluate", tmp_path / "then.parquet", "--threshold", 0.7, "--save", saved)
    result = cutoff("recheck", saved, tmp_path / "now.parquet", "--json").json
    assert result["counts"] == {"tp": 100, "fp": 100, "fn": 100, "tn": 200}


@pytest.mark.parametrize("heavy", [1e9, 1e14])
def test_one_heavy_weight_leaves_the_other_steps_as_they_are(cutoff, tmp_path, heavy):
    y, p = calibrated(0, 400)
    weight = np.where(np.arange(400) == p.argsort()[200], heavy, 1)
    file, saved = tmp_path / "leads.csv", tmp_path / "decision.json"
    pd.DataFrame({"y": y, "score": p, "w": weight}).to_csv(file, index=False)
    result = cutoff(
        "evaluate", file, "--weight", "w", "--threshold", 0.3, "--save", saved, "--json"
    )
    (steps,) = json.loads(saved.read_text())["promise"]["steps"]
    step = np.searchsorted(steps["edges"], p, side="right")
    sums, squares = (np.bincount(step, weight**power) for power in (1, 2))
    assert steps["sizes"] == approx(sums**2 / squares)
    assert steps["rates"] == approx(np.bincount(step, weight * y) / sums)
    wilson = binomtest(int(y[p >= 0.3].sum()), int((p >= 0.3).sum())).proportion_ci(0.95, "wilson")
    assert result.json["intervals"]["precision"] == approx([wilson.low, wilson.high], abs=1e-3)
