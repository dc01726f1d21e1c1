import math

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from pytest import approx
from scipy.stats import fisher_exact
from sklearn.metrics import roc_auc_score

from metrics_core import Roles, Score
from metrics_core.analysis.gaps import fisher
from metrics_core.choice import Cutoffs, Policy
from metrics_core.money import CampaignTerms, Review
from tests.support import calibrated, changed, study_of


def values(groups, key):
    return [one.value for one in groups.estimates(key)]


@given(st.lists(st.integers(0, 120), min_size=4, max_size=4))
def test_small_counts_get_fishers_exact_test(cells):
    a, b, c, d = cells
    tails = (fisher_exact([[a, b], [c, d]], side).pvalue for side in ("less", "greater"))
    _, p = fisher(*np.array([[a], [a + b], [c], [c + d]], dtype=float))
    assert p.item() == approx(min(2 * min(tails), 1), rel=1e-6)


def test_large_counts_get_nearly_the_same():
    _, p = fisher(*np.array([[3150.0], [10_000], [27_000], [90_000]]))
    exact = fisher_exact([[3150, 6850], [27_000, 63_000]], "greater").pvalue
    assert p.item() == approx(2 * exact, rel=0.06)


@pytest.mark.parametrize("roles", [Roles(), Roles(weight="w", prevalence=0.03)])
def test_segments_add_up_to_the_whole(roles):
    y, p = calibrated(0, 900)
    group = np.random.default_rng(0).choice(["north", "North ", "south", "", "NA"], 900)
    study = changed(study_of(roles, y=y, score=p, w=p + 1, group=group), money=CampaignTerms(2, 9))
    groups = study.segments("group").segments.groups
    assert [name.lower() for name in groups.names] == ["na", "north", "south", "(blank)"]
    assert [cell.sum() for cell in groups.points.cells] == approx([*study.point.counts])
    assert sum(values(groups, "profit")) == approx(study.evaluate().profit.value)
    w, south = np.ones(900), group == "south"
    if roles.weight:
        w = (p + 1) * np.where(y, 0.03 / ((p + 1) @ y), 0.97 / ((p + 1) @ (1 - y)))
    y, p, w = y[south], p[south], w[south]
    passed = p < study.plan.threshold
    expected = {
        "event_rate": np.average(y, weights=w),
        "predicted": np.average(p, weights=w),
        "false_omission_rate": np.average(y[passed], weights=w[passed]),
        "roc_auc": roc_auc_score(y, p, sample_weight=w),
    }
    assert {key: values(groups, key)[2] for key in expected} == approx(expected)


def test_figures_follow_the_event_and_not_the_positive_class():
    y, p = calibrated(0, 900)
    columns = {"y": y, "score": p, "group": np.arange(900) % 3}
    turned = Roles("y", "0", scores=(Score("score", "lower"),))
    plain, other = (
        changed(study_of(roles, **columns), threshold=0.2, trade="credit", event="1")
        for roles in (Roles(), turned)
    )
    first, second = (study.segments("group").segments for study in (plain, other))
    for key in (*first.figures, "passed_share"):
        for one, two in zip(*(r.groups.estimates(key) for r in (first, second)), strict=True):
            assert (two.value, *two.interval) == approx((one.value, *one.interval), nan_ok=True)


def test_a_group_with_one_class_or_no_outcome_shows_what_is_defined():
    study = study_of(y=[1, 1, 0, 1, ""], score=[0.4, 1, 0.1, 0.7, 0.9], group=list("aabbc"))
    groups = changed(study, threshold=0.5).segments("group").segments.groups
    assert values(groups, "recall") == approx([0.5, 1, math.nan], nan_ok=True)
    assert values(groups, "roc_auc") == approx([math.nan, 1, math.nan], nan_ok=True)
    assert values(groups, "flagged_share") == [0.5, 0.5, 1]
    assert [one.value for one in groups.ratios("flagged_share", "b")] == [1, 1, 2]


def test_a_share_flagged_counts_rows_without_an_outcome():
    # In the east 46 of 100 are declined, and 35 of those never had an outcome: 11 of 65 is 17%.
    score = np.repeat([0.9, 0.9, 0.1, 0.9, 0.1], [35, 11, 54, 17, 83])
    y = [""] * 35 + [*np.resize([0, 0, 1], 165)]
    study = study_of(y=y, score=score + np.arange(200) / 1e4, region=np.repeat(["e", "w"], 100))
    result = changed(study, threshold=0.5).segments("region").segments
    assert values(result.groups, "flagged_share") == [0.46, 0.17]
    assert result.groups.share_known.tolist() == [0.65, 1]
    assert result.groups.ratios("passed_share", "w")[0].value == approx(54 / 83)
    ((key, *shares),) = ((gap.key, gap.own, gap.rest) for gap in result.gaps)
    assert (key, shares) == ("flagged_share", [0.46, 0.17])


def test_a_small_branch_among_200_is_tested_and_drawn():
    y, p = calibrated(0, 20_000)
    branch = np.arange(20_000) % 195 + 100
    branch[:67], branch[67:72] = 999, np.arange(5) + 900
    p[:60], p[60:67] = 0.8, 0.1
    result = (
        changed(study_of(y=y, score=p, branch=branch), threshold=0.25).segments("branch").segments
    )
    assert (len(result.groups.names), result.tested, result.too_small) == (201, 196, 5)
    assert [(gap.segment, gap.own) for gap in result.gaps] == [("999", 60 / 67)]
    drawn = result.drawn("900")
    assert {"999", "900"} < set(drawn.names)
    assert (len(drawn.names), drawn.names[-1]) == (30, "(172 other groups)")
    assert drawn.cases.sum() == 20_000


@pytest.mark.parametrize(("defaults", "gaps"), [(3, []), (7, ["0"])])
def test_a_few_defaults_in_28_are_no_headline(defaults, gaps):
    group = np.repeat(np.arange(100), 28)
    y = np.concatenate([np.arange(28) < defaults, np.arange(2772) % 84 == 0]).astype(int)
    study = study_of(y=y, score=np.linspace(0.1, 0.2, 2800), branch=group)
    assert [
        g.segment for g in changed(study, threshold=0.5).segments("branch").segments.gaps
    ] == gaps


def test_a_gap_shows_in_a_group_that_was_oversampled():
    y, p = calibrated(0, 2400)
    minority = np.arange(2400) < 400
    columns = {"y": y, "score": p + 0.1 * minority, "w": np.where(minority, 0.1, 1)}
    study = changed(study_of(Roles(weight="w"), **columns, group=minority * 1), threshold=0.25)
    assert [gap.segment for gap in study.segments("group").segments.gaps] == ["1"]


def test_the_latest_months_are_drawn_and_the_earliest_pooled():
    y, p = calibrated(0, 4800)
    months = [year * 100 + month for year in range(2021, 2025) for month in range(1, 13)]
    study = study_of(y=y, score=p, booked=np.resize(months, 4800))
    drawn = study.segments("booked").segments.drawn("2024-12").names
    assert (drawn[:2], drawn[-1]) == (("(19 other groups)", "2022-08"), "2024-12")


def test_segments_show_what_the_policy_does():
    y, p = calibrated(0, 1000)
    channel, region = np.resize(["web", "shop"], 1000), np.repeat(["e", "w"], 500)
    policy = Policy(Cutoffs(0.4, 0.2), "channel", (("web", Cutoffs(0.1)),))
    study = study_of(y=y, score=p, channel=channel, region=region)
    study = changed(study, policy=policy, review=Review(3, 0.9, 0.2), money=CampaignTerms(2, 9))
    groups = study.segments("region").segments.groups
    y, p, web = y[:500], p[:500], channel[:500] == "web"
    flagged = p >= np.where(web, 0.1, 0.4)
    reviewed = ~web & ~flagged & (p >= 0.2)
    chance = flagged + reviewed * np.where(y, 0.9, 0.2)
    expected = {
        "flagged_share": flagged.mean(),
        "reviewed_share": reviewed.mean(),
        "passed_share": 1 - flagged.mean() - reviewed.mean(),
        "recall": chance @ y / y.sum(),
        "profit": chance @ (9 * y - 2) - 3 * reviewed.sum(),
    }
    assert {key: values(groups, key)[0] for key in expected} == approx(expected)


def test_columns_that_show_something_are_offered_first():
    y, p = calibrated(0, 40_000)
    row = np.arange(40_000)
    columns = {
        "note": [f"n{n}" for n in row],
        "colour": np.resize([*"rgb"], 40_000),
        "income": (1000 / p).round() + row % 7,
    }
    study = study_of(
        Roles("y", scores=(Score("score"),), segments=("colour", "grade")),
        y=y,
        score=p,
        **columns,
        grade=np.where(p > 0.3, "b", "a"),
    )
    assert study.segment_columns == ["grade", "income", "colour", "note"]
    assert study.segments().column == "grade"
    assert changed(study, segment="colour").segments().column == "colour"
