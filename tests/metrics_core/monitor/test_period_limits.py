"""Limits per period, against counting each day's cases with pandas."""

import itertools

import numpy as np
import pandas as pd
import pytest

from cutoff_app.projects.plan_edits import set_limit_per_period, set_limits_period
from metrics_core import InputError, Limit
from metrics_core.choice import Cutoffs, Goal, Policy, TimeLimit, time_limited
from metrics_core.choice.policy import knapsack
from metrics_core.choice.policy.knapsack import Knapsack
from metrics_core.choice.policy.search import GroupCounts
from metrics_core.money import CampaignTerms, Review
from metrics_core.monitor import Decided, reached_along
from metrics_core.study import Decision, Study
from metrics_core.study.search import searched
from tests.dated import over_time, study_on, year
from tests.policies import after, counted
from tests.support import changed, edited

CALLS = CampaignTerms(5, 100)
DAYS = year(0, 4000, days=60)
DAYS.loc[DAYS.index % 7 == 0, "y"] = pd.NA


def each_day(rows):
    return rows.groupby(DAYS["day"]).sum()


@pytest.mark.parametrize("limit", ["flagged<=20/day", "budget <= 100 / Day"])
def test_the_choice_is_the_lowest_cutoff_that_holds_on_all_but_a_twentieth_of_days(limit):
    study = study_on(DAYS, money=CALLS, limits=[Limit.parse(limit)])
    choice = study.advice.choice
    known = DAYS.dropna()
    scores = np.sort(known["score"].unique())
    cutoff = choice.point.threshold
    assert (each_day(DAYS["score"] >= cutoff) > 20).sum() <= 3
    allowed = [t for t in scores[-1300:] if (each_day(DAYS["score"] >= t) > 20).sum() <= 3]
    best = max((100 * known["y"] - 5)[known["score"] >= t].sum() for t in allowed[:40])
    assert (100 * known["y"] - 5)[known["score"] >= cutoff].sum() == best
    assert choice.limits[0].binds
    assert choice.limits[0].reached.value == (20 if limit.startswith("flagged") else 100)


def test_the_days_that_break_a_limit_are_named():
    (usage,) = study_on(DAYS, limits=[Limit.parse("flagged<=20/day")]).period_loads()
    loads = each_day(DAYS["score"] >= 0.2)
    assert usage.loads.tolist() == loads.tolist()
    broken = [str(span.start) for span, x in zip(usage.spans, usage.broken, strict=True) if x]
    assert broken == loads.index[loads > 20].tolist() != []


def test_a_band_fills_its_daily_capacity_and_keeps_to_it():
    study = study_on(DAYS, limits=[Limit.parse("reviewed<=12/day")], review=Review(5, 0.9, 0.1))
    cutoffs = searched(study, band=True, by=None, step=None, holdout=None).policy.cutoffs
    loads = each_day(DAYS["score"].between(cutoffs.review_threshold, cutoffs.threshold, "left"))
    assert np.sort(loads)[-4] in (11, 12)


def test_a_saved_limit_is_checked_on_later_days():
    saved = study_on(DAYS, limits=[Limit.parse("flagged<=35/day")]).evaluate().decision
    decision = Decision.from_bytes(saved.to_bytes(), "saved.json")
    assert decision == saved
    for cases, status in ((4000, "holds"), (8000, "broken")):
        assert over_time(decision, year(1, cases, days=60)).status == status


def test_the_period_of_the_limits_can_be_changed():
    study = edited(
        study_on(DAYS), set_limit_per_period("flagged", "<=", 9), set_limits_period("week")
    )
    assert study.goal.limits == (Limit("flagged", "<=", 9, "week"),)


def test_a_limit_per_period_needs_dates_and_a_count():
    with pytest.raises(InputError, match="column of dates"):
        edited(study_on(DAYS.drop(columns="day")), set_limit_per_period("flagged", "<=", 9))
    with pytest.raises(InputError, match="count or a budget"):
        Limit.parse("recall>=0.8/day").check(None)


def test_cutoffs_by_group_keep_to_a_daily_limit():
    study = study_on(DAYS, money=CALLS, limits=[Limit.parse("flagged<=20/day")])
    policy = searched(study, band=False, by="channel", step=None, holdout=None).policy
    cutoffs = DAYS["channel"].map(lambda channel: policy.of(channel).threshold)
    assert policy.groups
    assert np.sort(each_day(DAYS["score"] >= cutoffs))[-4] in (19, 20)


def by_channel(study, *, band=False, **options):
    return searched(study, band=band, by="channel", **{"step": None, "holdout": None} | options)


def every_pair(rows, limit):
    """The profit of each pair of cutoffs by channel that keeps to the limit, counted by day."""
    days, each = rows["day"].dropna().unique(), []
    for _, own in rows.groupby("channel"):
        flags = own["score"].to_numpy() >= np.append(own["score"].unique(), np.inf)[:, None]
        pay = (100 * own["y"] - 5).fillna(0).to_numpy(float)
        on_day = (own["day"].to_numpy(object, na_value="")[:, None] == np.array(days)).astype(float)
        each.append((flags @ pay, (flags if limit.key == "flagged" else ~flags) @ on_day))
    (web, web_loads), (shop, shop_loads) = each
    broken = (~limit.met(web_loads[:, None] + shop_loads)).sum(axis=2)
    return (web[:, None] + shop)[broken <= len(days) // 20]


@pytest.mark.parametrize("limit", ["flagged<=12/day", "passed>=45/day"])
@pytest.mark.parametrize("days", [10, 40])
def test_wherever_time_runs_out_a_daily_limit_is_kept_and_the_bound_holds(limit, days):
    rows, limit = year(2, 70 * days, days=days), Limit.parse(limit)
    rows["score"] = rows["score"].round(2)
    rows.loc[rows.index % 9 == 0, "y"] = pd.NA
    rows.loc[rows.index % 50 == 0, "day"] = None
    allowed, start = every_pair(rows, limit), study_on(rows, money=CALLS, limits=[limit])
    for checks in itertools.count(step=7):
        study = Study(start.predictions, start.plan)
        with time_limited(after(checks)):
            found = by_channel(study, holdout=study.data)
        assert found.feasible and found.profit in allowed
        assert found.profit_one_cutoff <= found.profit <= allowed.max() <= found.bound + 1e-6
        assert found.stopped_early or checks
        if found.tested:
            break
    assert found.profit >= 0.97 * allowed.max() and not found.stopped_early


def test_the_single_cutoff_to_beat_is_the_best_that_keeps_to_its_days():
    study = study_on(DAYS, money=CALLS, limits=[Limit.parse("flagged<=20/day")])
    known = DAYS.dropna().astype({"y": int})
    flagged = known["score"] >= study.advice.choice.point.threshold
    alone = searched(study, band=False, by=None, step=None, holdout=None)
    assert by_channel(study).profit_one_cutoff == alone.profit == (100 * known["y"] - 5) @ flagged
    assert alone.is_best


def test_daily_limits_take_one_full_search_however_the_policy_is_judged(monkeypatch):
    full, solve = [], Knapsack.solve

    def solving(knapsack, start=None, *, quick=False, **options):
        full.extend([knapsack] if len(knapsack.item_sets) > 1 and not quick else [])
        return solve(knapsack, start, quick=quick, **options)

    monkeypatch.setattr(Knapsack, "solve", solving)
    limits = map(Limit.parse, ["reviewed<=12/day", "flagged<=9/day"])
    study = study_on(DAYS, limits=limits, review=Review(5, 0.9, 0.1))
    policies = {by_channel(study, band=True, holdout=rows).policy for rows in (None, study.data)}
    assert len(policies) == len(full) == 1


def test_the_rounds_share_their_menus(monkeypatch):
    menus, steps = counted(monkeypatch, GroupCounts, "item_set"), []
    study = study_on(DAYS, money=CALLS, limits=[Limit.parse("flagged<=20/day")])
    with time_limited(TimeLimit(on_step=steps.append)):
        by_channel(study, holdout=study.data)
    assert "Fitting the limits per period, round 3 of 10…" in steps
    assert len(menus) == 3  # two channels, and everyone else


def test_totals_that_are_moved_too_far_are_moved_back():
    """The first step down leaves too few flags for the recall, yet a smaller one would not."""
    rows = year(3, 3000, days=12)
    free = by_channel(study_on(rows, money=CALLS, limits=[Limit.parse("flagged<=60/day")]))
    limits = [Limit.parse("flagged<=60/day"), Limit("recall", ">=", free.outcome.recall - 1e-6)]
    assert by_channel(study_on(rows, money=CALLS, limits=limits)).feasible


def test_totals_that_stand_in_for_a_daily_limit_are_not_solved_to_the_last_cent(monkeypatch):
    monkeypatch.setattr(knapsack, "_BEAM", 1)  # or it would prove so small a case by itself
    programs, rows = counted(monkeypatch, Knapsack, "_integer_program"), year(0, 12_000, days=12)
    rows["score"], rows["channel"] = (rows["score"] * 40).round() / 40, rows.index % 12
    study = study_on(rows, limits=[Limit.parse("flagged<=150/day")])
    assert by_channel(study, holdout=study.data).feasible and not programs


@pytest.mark.parametrize("text", ["reviewed<=3/day", "budget<=90/week", "passed>=40/week"])
def test_the_load_along_a_groups_cutoff_is_that_of_each_policy_on_the_way(text):
    policy = Policy(Cutoffs(0.4, 0.2), "channel", (("web", Cutoffs(0.3, 0.15)),))
    study = study_on(year(0, 3000), policy, review=Review(2, 0.9, 0.2))
    study = changed(study, money=CampaignTerms(6, 100), goal=Goal("profit", (Limit.parse(text),)))
    stops, members = np.array([-np.inf, 0.1, 0.15, 0.3, 0.5, np.inf]), study.members("channel")
    decided = Decided(study.data, study.plan.model, policy, study.plan.review, members)
    along = reached_along(Limit.parse(text), decided, study.days(), study.payoff, "web", stops)
    each = (study.period_loads(policy.with_cutoffs("web", Cutoffs(at, 0.15))) for at in stops)
    assert along == pytest.approx([loads[0].reached for loads in each])
    assert len(set(along.round(6))) > 2
