"""A decision over time, on simulated years whose changes are known."""

from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from pytest import approx

from cutoff_app.views.over_time import recheck_sections, status_section
from metrics_core import InputError, Limit, Roles, Score
from metrics_core.choice import Cutoffs, Policy
from metrics_core.intake import frame_table
from metrics_core.money import CampaignTerms, Review
from tests.dated import over_time, study_on, year

THEN = year(0, start="2024-01-01")
DECISION = study_on(THEN).evaluate().decision
STABLE = year(1)


def checked(decision, frame):
    return decision.recheck(frame).whole


def said_of(decision, frame):
    return recheck_sections(decision.recheck(frame))


def by_month(*frames):
    files = [(frame_table(frame, f"file {n}", None), Roles()) for n, frame in enumerate(frames, 1)]
    return DECISION.over_time(None, files).history("month")


def test_a_stable_year_holds_and_each_month_is_counted():
    found = over_time(DECISION, STABLE)
    assert found.statuses == ["holds"] * 12
    assert status_section(found).conclusion.startswith("It has held: in 12 months")
    pay = np.where(STABLE["score"] >= 0.2, 0, np.where(STABLE["y"] == 1, -600, 150))
    expected = pd.Series(pay).groupby(STABLE["day"].str[:7]).mean() * 1000
    assert found.actual("profit").value == approx(expected.to_numpy())


@pytest.mark.parametrize(("change", "cause"), [({"level": 0.6}, "outcomes"), ({"mix": 0.8}, "mix")])
def test_it_says_when_it_fell_short_and_why(change, cause):
    found = over_time(DECISION, year(2, since="2025-10-01", **change))
    story = "It held for 9 months, and has fallen short since Oct 2025."
    assert status_section(found).conclusion.startswith(story)
    assert (found.status, [*found.verdict.causes]) == ("broken", [cause])


def test_days_that_are_each_within_noise_fall_short_together():
    found = over_time(DECISION, year(2, level=0.5, since="2025-09-01"), period="day")
    assert found.statuses.count("broken") < 5
    assert abs(found.since - 243) < 20


def test_a_bad_month_that_has_passed_is_not_called_a_lasting_fall():
    march = year(3, 4000, start="2025-03-01", days=31, level=1.5)
    found = over_time(DECISION, pd.concat([STABLE[STABLE["day"].str[5:7] != "03"], march]))
    assert (found.since, found.status) == (None, "watch")
    assert status_section(found).conclusion.startswith(
        "It fell short in Mar 2025, out of 12 months"
    )


def test_a_month_that_breaks_a_limit_is_broken_though_it_earns_more():
    limits = [Limit("flagged_share", "<=", 0.35)]
    decision = study_on(THEN, money=CampaignTerms(5, 100), limits=limits).evaluate().decision
    later = year(8, 6000, days=90, mix=0.8, since="2025-03-01")
    flagged = (later["score"] >= 0.2).groupby(later["day"].str[:7]).mean()
    assert (flagged > 0.35).tolist() == [False, False, True]
    periods = decision.recheck(later, period="month").to_dict()["periods"]
    assert [one["status"] for one in periods] == ["holds", "holds", "broken"]
    promise, march = decision.promise, periods[-1]
    assert march["money"]["profit"] / march["cases"] > promise.figures["profit"].value / len(THEN)


def test_a_period_whose_bad_outcomes_came_first_is_not_judged():
    early = (STABLE["day"] < "2025-12") | (STABLE["y"] == 1) | (STABLE.index % 5 == 0)
    found = over_time(DECISION, STABLE.assign(y=STABLE["y"].where(early)))
    assert found.statuses == [*["holds"] * 11, "unknown"]
    assert (found.status, found.outlook.known) == ("holds", "none")


def test_a_loan_book_is_judged_on_its_own_side():
    book = STABLE[STABLE["score"] < 0.2]
    found = over_time(DECISION, book.assign(y=book["y"].where(book["day"] < "2025-11")))
    assert (found.statuses, found.status) == ([*["holds"] * 10, "unknown", "unknown"], "holds")
    assert not (found.outlook.failed or found.outlook.drift.alarm)
    assert set(found.outlook.estimated) == {"profit", "npv", "false_omission_rate"}
    promised = DECISION.promise.figures["profit"].value
    assert found.outlook.estimated["profit"].value == approx(promised, rel=0.02)
    assert not found.actual("recall").known.any()


def test_the_estimate_follows_the_mix_and_is_blind_to_a_model_that_has_stopped_working():
    riskier = year(4, mix=0.7)
    seen = checked(DECISION, riskier)
    useless = checked(DECISION, riskier.assign(y=riskier["y"].to_numpy()[::-1]))
    assert (
        useless.estimated
        == seen.estimated
        == checked(DECISION, riskier.drop(columns="y")).estimated
    )
    for key in ("precision", "recall", "profit"):
        assert (seen.checks[key].moved != 0, seen.surprise(key).moved) == (True, 0)
        assert useless.surprise(key).moved == -1


def test_a_decision_without_steps_estimates_from_its_bins():
    old = replace(DECISION, promise=replace(DECISION.promise, steps=()))
    estimated = checked(old, THEN.drop(columns="y")).estimated
    for key in ("precision", "recall"):
        assert estimated[key].value == approx(DECISION.promise.figures[key].value)
    pay = np.where(THEN["score"] >= 0.2, 0, np.where(THEN["y"] == 1, -600, 150))
    assert estimated["profit"].value == approx(pay.sum())
    said = (line for one in said_of(old, THEN.drop(columns="y")) for line in one.lines)
    assert any("earlier release" in line for line in said)


def test_the_whole_policy_is_judged():
    policy = Policy(Cutoffs(0.4, 0.2), "channel", (("web", Cutoffs(0.3)),))
    decision = study_on(THEN, policy, review=Review(10, 0.9, 0.2)).evaluate().decision
    is_web, score, y = STABLE["channel"] == "web", STABLE["score"], STABLE["y"].astype(int)
    flagged = score >= np.where(is_web, 0.3, 0.4)
    reviewed = ~is_web & ~flagged & (score >= 0.2)
    passes = np.where(reviewed, np.where(y, 0.1, 0.8), ~flagged)
    result = checked(decision, STABLE)
    assert decision.recheck(STABLE).status == "holds"
    assert result.checks["reviewed_share"].actual.value == approx(reviewed.mean())
    profit = (passes * np.where(y, -600, 150) - 10 * reviewed).sum()
    assert result.checks["profit"].actual.value == approx(profit)
    own = checked(decision, THEN)
    assert own.estimated["profit"].value == approx(own.checks["profit"].actual.value)
    with pytest.raises(InputError, match="differ by “channel”"):
        checked(decision, STABLE.drop(columns="channel"))


def test_a_new_cutoff_restores_a_limit_that_the_mix_broke():
    limits = [Limit("flagged_share", "<=", 0.33)]
    decision = study_on(THEN, money=CampaignTerms(5, 100), limits=limits).evaluate().decision
    later = year(5, mix=0.6)
    found = over_time(decision, later)
    assert ([*found.verdict.causes], found.remedy.restores) == (["mix"], True)
    assert 0.32 < (later["score"] >= found.remedy.threshold).mean() <= 0.33


def test_a_filter_on_the_population_is_kept_and_one_on_the_dates_is_not():
    decision = study_on(THEN, where=("channel=web", "day<2024-07-01")).evaluate().decision
    result = checked(decision, STABLE)
    assert result.volume == (STABLE["channel"] == "web").sum()
    assert any("channel=web" in one.message for one in result.cases.findings)


def test_it_says_that_the_real_event_rate_is_not_carried_over():
    result = checked(study_on(THEN, prevalence=0.02).evaluate().decision, STABLE)
    assert any("real event rate of 2%" in one.message for one in result.cases.findings)


def test_a_headline_names_whatever_its_table_shows_to_have_moved():
    # As many default as before, but now just the riskiest.
    riskiest = THEN["score"].rank(method="first", ascending=False) <= THEN["y"].sum()
    said = said_of(DECISION, THEN.assign(y=riskiest.astype(int)))[0].conclusion
    assert said.startswith("Holds: profit")
    assert "Moved beyond noise: profit" in said
    assert "AUC" in said


def test_a_headline_does_not_blame_a_mix_that_stayed():
    decision = study_on(THEN, money=CampaignTerms(5, 100)).evaluate().decision
    result = decision.recheck(year(0, level=0.3))
    assert recheck_sections(result)[0].conclusion.startswith("Watch: “Event rate” is")
    assert result.whole.drift.psi < 1e-9


def test_files_add_up_and_a_newer_copy_of_a_row_replaces_the_older():
    first = STABLE[STABLE["day"] < "2025-08"].assign(y=pd.NA)
    undated = year(6, 500).drop(columns="day")
    found = by_month(first, STABLE[STABLE["day"] >= "2025-07"], undated)
    assert (len(found.timeline.spans), found.timeline.spans[-1].file) == (13, "file 3")
    assert found.timeline.tally.cases.sum() == len(STABLE) + 500
    assert found.timeline.tally.share_known.tolist() == [0] * 6 + [1] * 7


def test_rows_with_a_blank_id_are_not_copies_of_one_another():
    rows = year(7, 3000, days=90)
    rows.loc[rows.index % 10 == 0, "id"] = ""
    assert by_month(rows, rows).timeline.tally.cases.sum() == 2700 + 2 * 300


def test_late_outcomes_are_joined_by_id():
    late = pd.concat([STABLE[["id", "y"]][::-1], pd.DataFrame({"id": ["stray"], "y": [1]})])
    found = by_month(STABLE.drop(columns="y"), late)
    assert found.actual("profit").value == approx(by_month(STABLE).actual("profit").value)
    assert [one.code for one in found.cases.findings] == ["unmatched_ids"]


@pytest.mark.parametrize("blanks", [[1], [0, 1]])
def test_a_late_outcome_with_a_blank_id_belongs_to_no_row(blanks):
    rows = year(7, 3000, days=90)
    rows.loc[0, "id"] = ""
    late = pd.concat([rows[["id", "y"]][1:], pd.DataFrame({"id": "", "y": blanks})])
    found = by_month(rows.drop(columns="y"), late)
    assert found.timeline.tally.outcomes_known.sum() == 2999
    assert not [one for one in found.cases.findings if one.code == "unmatched_ids"]


def test_probabilities_are_not_read_as_the_percentages_that_a_decision_was_made_on():
    def in_percent(frame):
        return frame.assign(score=(frame["score"] * 100).round(2))

    decision = (
        study_on(in_percent(THEN), scores=(Score("score", form="percent"),)).evaluate().decision
    )
    assert decision.recheck(in_percent(STABLE)).status == "holds"
    with pytest.raises(InputError, match="from 0 to 100, but here"):
        decision.recheck(STABLE)


def test_a_period_that_one_weight_outweighs_is_not_said_to_hold():
    decision = study_on(year(0, 3000).assign(w=1), weight="w").evaluate().decision
    later = year(1, 3000, days=90).assign(w=1)
    later.loc[0, "w"] = 10**9
    assert over_time(decision, later).statuses == ["unknown", "holds", "holds"]
