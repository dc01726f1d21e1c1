"""The list on Decide reads the policy, and never exceeds a limit."""

import numpy as np
import pytest

from cutoff_app.render.csv import shortlist_rows
from cutoff_app.views.lists import shortlist_note
from metrics_core import Goal, Limit, Roles
from metrics_core.choice import Cutoffs, Policy
from metrics_core.money import CampaignTerms, Review
from tests.support import calibrated, changed, study_of

SCORES = [0.9, 0.8, 0.6, 0.6, 0.6, 0.5, 0.3, 0.2, 0.1, np.nan]


def study(*limits, roles=None, **choices):
    """Ten customers, of whom six have an outcome."""
    opened = study_of(
        roles or Roles("y", "1"),
        id=list("abcdefghij"),
        y=[1, None, 1, None, None, 0, 0, None, 0, 1],
        score=SCORES,
        channel=["web", "shop"] * 5,
        day=["2026-01-05"] * 4 + ["2026-01-06"] * 6,
        n=[2] * 10,
    )
    goal = Goal(None, tuple(map(Limit.parse, limits)))
    usual = {"policy": Policy.at(0.5), "trade": "campaign", "goal": goal}
    return changed(opened, **usual | choices)


def listed(of):
    return "".join(shortlist_rows(of.wording.aims_at, of)["id"])


@pytest.mark.parametrize(
    ("limits", "expected"),
    [
        ([], "abcdef"),
        (["flagged<=3"], "abc"),
        (["flagged<3"], "ab"),
        (["flagged>=1", "precision>=0.5", "passed<=1"], "abcdef"),
        (["flagged_share<=0.5"], "abcd"),
        (["flagged<=2/day"], "abef"),
        (["flagged<=3", "flagged<=2/day"], "abe"),
    ],
)
def test_rows_without_an_outcome_count_against_a_limit(limits, expected):
    assert listed(study(*limits, roles=Roles("y", "1", date="day"))) == expected


def test_a_planning_volume_a_budget_and_counts():
    assert listed(study("flagged<=2", volume=4)) == "ab"
    assert listed(study("budget<=25", money=CampaignTerms(5, 100))) == "abcde"
    assert listed(study("flagged<=5", roles=Roles("y", "1", count="n"))) == "ab"


def test_the_note_says_how_the_list_was_cut():
    assert shortlist_note(study("flagged<=4").evaluate()) == (
        "The list has the best 4 of 6 rows, to stay within the limit “contacts at most 4”. At the "
        "edge, 3 rows tie at 0.60, and the 2 that come first in the file were kept."
    )
    assert shortlist_note(study().evaluate()).startswith("The list has 6 rows.")
    assert shortlist_note(study(policy=Policy.at(0.9)).evaluate()) == ""


def test_the_list_follows_groups_and_leaves_out_those_in_review():
    policy = Policy(Cutoffs(0.7, 0.2), "channel", (("web", Cutoffs(0.3)),))
    both = {"policy": policy, "review": Review(1, 0.9, 0.1)}
    assert listed(study(**both)) == "abceg"
    assert listed(study(**both, trade="credit")) == "i"
    assert listed(study("passed<=2", trade="credit")) == "ih"


def test_stacked_models_each_have_a_column_under_their_own_name():
    y, p = calibrated(0, 100)
    rows = {"id": [*range(100)] * 2, "model": np.repeat(["knn", "forest"], 100), "y": [*y, *y]}
    stacked = changed(study_of(**rows, y_prob=[*p, *p**2]), threshold=0.2)
    found = shortlist_rows(stacked.wording.aims_at, stacked)
    assert list(found) == ["id", "model", "y", "y_prob", "knn", "forest"]
    assert found["knn"].tolist() == found["y_prob"].tolist()
