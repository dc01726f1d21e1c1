"""This file stands for what users have saved. Once released, it must never be regenerated."""

import json

import numpy as np
import pandas as pd

from metrics_core import read_predictions
from metrics_core.study import Decision, Study
from tests.support import ROOT

SAVED, DATA = (ROOT / "tests" / "decisions" / f"version-3.{kind}" for kind in ("json", "csv"))


def as_far_as(old, new):
    """Less any key that has been added to the format since."""
    if isinstance(old, dict):
        return {key: as_far_as(value, new[key]) for key, value in old.items()}
    if isinstance(old, list):
        return [as_far_as(*pair) for pair in zip(old, new, strict=True)]
    return new


def test_it_opens_whole_on_the_rows_that_it_was_made_on():
    decision = Decision.from_bytes(SAVED.read_bytes())
    saved, again = json.loads(SAVED.read_bytes()), json.loads(decision.to_bytes())
    assert as_far_as(saved, again) == saved
    study, differences = Study.of_decision(decision, read_predictions(DATA, yes=True).table)
    assert (study.plan, differences) == (decision.plan, [])


def test_it_decides_the_scored_rows_of_its_population(cutoff, tmp_path):
    assert cutoff("apply", SAVED, DATA, "-o", tmp_path / "out.csv").status == 0
    rows = pd.read_csv(tmp_path / "out.csv")
    income = rows["income"].str.replace("[$,]", "", regex=True).astype(int)
    decided = (rows["product"] != "loan") & (income >= 1000) & (rows["points"] != -999)
    expected = np.where(decided, rows["points"] < 680, np.nan)
    assert np.array_equal(rows["flagged"], expected, equal_nan=True)
