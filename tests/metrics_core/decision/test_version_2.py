"""This file stands for what users have saved. It must never be regenerated."""

import json

import numpy as np
import pandas as pd
from pytest import approx

from metrics_core import read_predictions
from metrics_core.study import Decision, Study
from tests.support import ROOT, SAMPLES

SAVED, DATA = ROOT / "tests" / "decisions" / "version-2.json", SAMPLES / "credit_default.csv"


def within(old, new):
    """Whether all of `old` is in `new`, which may have more keys."""
    if isinstance(old, dict):
        return all(within(value, new[key]) for key, value in old.items())
    if isinstance(old, list):
        return len(old) == len(new) and all(map(within, old, new))
    return old == new


def test_it_opens_whole_on_the_rows_that_it_was_made_on():
    decision = Decision.from_bytes(SAVED.read_bytes())
    old, new = json.loads(SAVED.read_bytes()), json.loads(decision.to_bytes())
    del old["format_version"], old["storage"]["has_missing_codes"]
    assert within(old, new)
    study, differences = Study.of_decision(decision, read_predictions(DATA).table)
    assert (study.plan, differences) == (decision.plan, [])
    promised = decision.promise.figures["profit"].value
    afresh = study.under(study.plan)
    assert afresh.evaluate().decision.promise.figures["profit"].value == approx(promised)


def test_it_applies_its_bands_and_groups_to_every_row(cutoff, tmp_path):
    assert cutoff("apply", SAVED, DATA, "-o", tmp_path / "out.csv", "--all-rows").status == 0
    rows = pd.read_csv(tmp_path / "out.csv")
    decline = rows["education"].map({"university": 0.35, "high school": 0.28}).fillna(0.3)
    refer = rows["education"].map({"university": 0.25, "high school": 0.28}).fillna(0.22)
    zones = [rows["boosted"] >= decline, rows["boosted"] >= refer]
    assert rows["action"].tolist() == np.select(zones, ["decline", "refer"], "approve").tolist()
    assert len(rows) == 30_000
    assert cutoff("apply", SAVED, DATA, "-o", tmp_path / "own.csv").status == 0
    inside = rows["action"].where(rows["age_band"] != "60 or over")
    assert pd.read_csv(tmp_path / "own.csv")["action"].equals(inside)


def test_one_made_on_probabilities_with_codes_leaves_those_undecided(cutoff, tmp_path):
    saved, out = SAVED.with_name("version-2-codes.json"), tmp_path / "out.csv"
    assert cutoff("apply", saved, ROOT / "tests/field/two-codes.csv", "-o", out).status == 0
    rows = pd.read_csv(out)
    assert rows["flagged"].isna().tolist() == rows["pd"].isin([-999, 9999]).tolist()
