import json

import numpy as np
import pandas as pd
import pytest
from pytest import approx

from tests.support import calibrated, study_of

MODELS = ("--score", "fine", "--score", "card", "--score", "few")


@pytest.fixture
def file(tmp_path):
    """The card's top score holds 40 rows with 20 events. The fine model puts 20 events first."""
    y = np.repeat([1, 0, 1, 0], [20, 20, 10, 50])
    fine = np.linspace(0.9, 0.1, 100)
    few = np.where(np.arange(100) < 50, fine, np.nan)
    frame = pd.DataFrame({"y": y, "fine": fine, "card": np.repeat([7, 3], [40, 60]), "few": few})
    frame.to_csv(tmp_path / "models.csv", index=False)
    return tmp_path / "models.csv"


@pytest.mark.parametrize(("flagged", "of_few"), [("10", 10), ("0.1", 5), ("10%", 5)])
def test_a_volume_is_a_number_or_a_share(cutoff, file, flagged, of_few):
    result = cutoff("compare", file, *MODELS, "--flagged", flagged, "--json")
    card, few = json.loads(result.out)["pairs"]
    assert (card["rows"], few["rows"]) == (100, 50)
    low, high = card["at_volume"].pop("ci")
    assert card["at_volume"] == {"flagged": 10, "caught": [10, 5], "difference": approx(-5)}
    assert low < -5 < high
    assert few["at_volume"]["caught"] == [of_few, of_few]


def test_the_text_leads_with_the_operating_point(cutoff, file):
    text = cutoff("compare", file, *MODELS[:4], "--flagged", "20").out
    lead = "“fine”, the current model, is the best here. When both flag 20 cases, “card” catches"
    lead += " about 10"
    assert text.index(lead) < text.index("AUC")
    assert "pro rata" in text


@pytest.mark.parametrize(
    ("flagged", "says"),
    [
        ("0", "such as 500"),
        ("120%", "such as 500"),
        ("101", "the 100 cases"),
        ("x", "not a number"),
    ],
)
def test_a_volume_out_of_reach_is_refused(cutoff, file, flagged, says):
    result = cutoff("compare", file, *MODELS, "--flagged", flagged)
    assert (result.status, says in result.err) == (2, True)


def test_the_json_lists_every_group_with_its_scored_rows():
    y, p = calibrated(0, 1000)
    known = np.arange(1000) < 700
    study = study_of(y=np.where(known, y.astype(str), ""), score=p, branch=np.arange(1000) % 50)
    groups = study.evaluate(threshold=0.2, segment="branch").to_dict()["segments"]
    assert [one["value"] for one in groups] == [str(n) for n in range(50)]
    assert groups[7]["scored"] == {"cases": 20, "flagged": (p[7::50] >= 0.2).sum()}
    assert sum(groups[7]["counts"].values()) == 14
    assert groups[7]["counts"]["tp"] == (y * (p >= 0.2))[7:700:50].sum()
