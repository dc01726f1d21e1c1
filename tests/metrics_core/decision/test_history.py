"""A decision over time, on simulated years whose changes are known."""

from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from pytest import approx

from cutoff_app.words import periods as words
from cutoff_app.words import recheck as recheck_words
from metrics_core import InputError, Limit, Roles, Score
from metrics_core.choice import Cutoffs, Policy
from metrics_core.decision.cases import gather
from metrics_core.decision.decision import decide
from metrics_core.decision.history import history
from metrics_core.decision.matching import late_outcomes
from metrics_core.decision.recheck import recheck
from metrics_core.intake import frame_table
from metrics_core.money import CampaignTerms, Review
from tests.dated import over_time, read, study_on, year

THEN = year(0, start="2024-01-01")
DECISION = decide(study_on(THEN))
WORDING = recheck_words.decision_wording(DECISION)
STABLE = year(1)


def checked(decision, frame):
    return recheck(gather(decision, [read(decision, frame)]))


def test_a_stable_year_holds_and_each_month_is_counted():
    found = over_time(DECISION, STABLE)
    assert found.statuses == ["holds"] * 12
    assert words.headline(WORDING, found).startswith("It has held: in 12 months")
    pay = np.where(STABLE["score"] >= 0.2, 0, np.where(STABLE["y"] == 1, -600, 150))
    expected = pd.Series(pay).groupby(STABLE["day"].str[:7]).mean() * 1000
    assert found.actual("profit").value == approx(expected.to_numpy())


@pytest.mark.parametrize(("change", "cause"), [({"level": 0.6}, "outcomes"), ({"mix": 0.8}, "mix")])
def test_it_says_when_it_fell_short_and_why(change, cause):
    found = over_time(DECISION, year(2, since="2025-10-01", **change))
    story = "It held for 9 months, and has fallen short since Oct 2025."
    assert words.headline(WORDING, found).startswith(story)
    assert (found.status, found.verdict.causes) == ("broken", (cause,))


def test_days_that_are_each_within_noise_fall_short_together():
    found = over_time(DECISION, year(2, level=0.5, since="2025-09-01"), period="day")
    assert found.short.sum() < 5
    assert abs(found.since - 243) < 20


def test_a_bad_month_that_has_passed_is_not_called_a_lasting_fall():
    march = year(3, 4000, start="2025-03-01", days=31, level=1.5)
    found = over_time(DECISION, pd.concat([STABLE[STABLE["day"].str[5:7] != "03"], march]))
    assert (found.since, found.status) == (None, "watch")
    assert words.headline(WORDING, found).startswith("It fell short in Mar 2025, out of 12 months")


def test_a_period_whose_bad_outcomes_came_first_is_not_judged():
    early = (STABLE["day"] < "2025-12") | (STABLE["y"] == 1) | (STABLE.index % 5 == 0)
    found = over_time(DECISION, STABLE.assign(y=STABLE["y"].where(early)))
    assert found.statuses == [*["holds"] * 11, "unknown"]
    assert (found.status, found.outlook.outcomes_known) == ("holds", 0)


def test_a_loan_book_is_judged_on_its_own_side():
    book = STABLE[STABLE["score"] < 0.2]
    found = over_time(DECISION, book.assign(y=book["y"].where(book["day"] < "2025-11")))
    assert (found.statuses, found.status) == ([*["holds"] * 10, "unknown", "unknown"], "holds")
    assert not found.outlook.has_moved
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
    assert "earlier release" in recheck_words.blind_spot(old)


def test_the_whole_policy_is_judged():
    policy = Policy(Cutoffs(0.4, 0.2), "channel", (("web", Cutoffs(0.3)),))
    decision = decide(study_on(THEN, policy, review=Review(10, 0.9, 0.2)))
    is_web, score, y = STABLE["channel"] == "web", STABLE["score"], STABLE["y"].astype(int)
    flagged = score >= np.where(is_web, 0.3, 0.4)
    reviewed = ~is_web & ~flagged & (score >= 0.2)
    passes = np.where(reviewed, np.where(y, 0.1, 0.8), ~flagged)
    result = checked(decision, STABLE)
    assert result.checks["reviewed_share"].actual.value == approx(reviewed.mean())
    profit = (passes * np.where(y, -600, 150) - 10 * reviewed).sum()
    assert (result.checks["profit"].actual.value, result.status) == (approx(profit), "holds")
    own = checked(decision, THEN)
    assert own.estimated["profit"].value == approx(own.checks["profit"].actual.value)
    with pytest.raises(InputError, match="differ by “channel”"):
        checked(decision, STABLE.drop(columns="channel"))


def test_a_new_cutoff_restores_a_limit_that_the_mix_broke():
    limits = [Limit("flagged_share", "<=", 0.33)]
    decision = decide(study_on(THEN, money=CampaignTerms(5, 100), limits=limits))
    later = year(5, mix=0.6)
    found = over_time(decision, later)
    assert (found.verdict.causes, found.remedy.restores) == (("mix",), True)
    assert 0.32 < (later["score"] >= found.remedy.threshold).mean() <= 0.33


def test_a_filter_on_the_population_is_kept_and_one_on_the_dates_is_not():
    decision = decide(study_on(THEN, where=("channel=web", "day<2024-07-01")))
    result = checked(decision, STABLE)
    assert result.volume == (STABLE["channel"] == "web").sum()
    assert any("channel=web" in one.message for one in result.findings)


def test_it_says_that_the_real_event_rate_is_not_carried_over():
    result = checked(decide(study_on(THEN, prevalence=0.02)), STABLE)
    assert any("real event rate of 2%" in one.message for one in result.findings)


def test_a_headline_names_whatever_its_table_shows_to_have_moved():
    # As many default as before, but now just the riskiest.
    riskiest = THEN["score"].rank(method="first", ascending=False) <= THEN["y"].sum()
    said = recheck_words.verdict(WORDING, checked(DECISION, THEN.assign(y=riskiest.astype(int))))
    assert said.startswith("Holds: profit")
    assert "Moved beyond noise: profit" in said
    assert "AUC" in said


def test_a_headline_does_not_blame_a_mix_that_stayed():
    decision = decide(study_on(THEN, money=CampaignTerms(5, 100)))
    result = checked(decision, year(0, level=0.3))
    assert recheck_words.verdict(WORDING, result).startswith("Watch: event rate is")
    assert result.drift.psi < 1e-9


def test_files_add_up_and_a_newer_copy_of_a_row_replaces_the_older():
    first = STABLE[STABLE["day"] < "2025-08"].assign(y=pd.NA)
    undated = year(6, 500).drop(columns="day")
    found = over_time(DECISION, first, STABLE[STABLE["day"] >= "2025-07"], undated)
    assert (len(found.spans), found.spans[-1].file) == (13, "file 3")
    assert found.tally.cases.sum() == len(STABLE) + 500
    assert found.share_known.tolist() == [0] * 6 + [1] * 7


def test_late_outcomes_are_joined_by_id():
    scores = [read(DECISION, STABLE.drop(columns="y"))]
    late = pd.concat([STABLE[["id", "y"]][::-1], pd.DataFrame({"id": ["stray"], "y": [1]})])
    outcomes = late_outcomes(DECISION, frame_table(late, "late", None), Roles(), scores)
    found = history(gather(DECISION, scores, outcomes=[outcomes]), "month")
    whole = over_time(DECISION, STABLE)
    assert found.actual("profit").value == approx(whole.actual("profit").value)
    assert [one.code for one in found.cases.findings] == ["unmatched_ids"]


def test_probabilities_are_not_read_as_the_percentages_that_a_decision_was_made_on():
    def in_percent(frame):
        return frame.assign(score=(frame["score"] * 100).round(2))

    decision = decide(study_on(in_percent(THEN), scores=(Score("score", form="percent"),)))
    assert checked(decision, in_percent(STABLE)).status == "holds"
    with pytest.raises(InputError, match="from 0 to 100, but here"):
        read(decision, STABLE)


def test_a_period_that_one_weight_outweighs_is_not_said_to_hold():
    decision = decide(study_on(year(0, 3000).assign(w=1), weight="w"))
    later = year(1, 3000, days=90).assign(w=1)
    later.loc[0, "w"] = 10**9
    assert over_time(decision, later).statuses == ["unknown", "holds", "holds"]
