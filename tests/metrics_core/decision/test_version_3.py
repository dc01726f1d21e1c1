"""This file stands for what users have saved. Once released, it must never be regenerated."""

import json

import numpy as np
import pandas as pd

from metrics_core import read_predictions
from metrics_core.study import Decision, Study
from tests.support import ROOT

SAVED, DATA = (ROOT / "tests" / "decisions" / f"version-3.{kind}" for kind in ("json", "csv"))


def test_it_opens_whole_on_the_rows_that_it_was_made_on():
    decision = Decision.from_bytes(SAVED.read_bytes())
    assert json.loads(decision.to_bytes()) == json.loads(SAVED.read_bytes())
    study, differences = Study.of_decision(decision, read_predictions(DATA).table)
    assert (study.plan, differences) == (decision.plan, [])


def test_it_decides_the_scored_rows_of_its_population(cutoff, tmp_path):
    assert cutoff("apply", SAVED, DATA, "-o", tmp_path / "out.csv").status == 0
    rows = pd.read_csv(tmp_path / "out.csv")
    income = rows["income"].str.replace("[$,]", "", regex=True).astype(int)
    decided = (rows["product"] != "loan") & (income >= 1000) & (rows["points"] != -999)
    expected = np.where(decided, rows["points"] < 680, np.nan)
    assert np.array_equal(rows["flagged"], expected, equal_nan=True)
