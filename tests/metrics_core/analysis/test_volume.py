import math
from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from pytest import approx

from metrics_core import Cells, Payoff, Roles, Score
from metrics_core.analysis import SharedRows, at_volume
from metrics_core.choice import Cutoffs, Policy
from metrics_core.money import CellTerms, Review
from metrics_core.sweep import Dataset, Model
from tests.support import changed, recalibrated, rows, study_of

PAYOFF = Payoff(Cells(5, -1, 0, 2), Cells(0, 0, -0.6, 0.1))


def taken(scores, mass, volume):
    """How much of each row is flagged: highest first, and a tie pro rata."""
    ahead = np.array([mass[scores > one].sum() for one in scores])
    tied = np.array([mass[scores == one].sum() for one in scores])
    return np.clip((volume - ahead) / tied, 0, 1)


@given(rows(), st.floats(0, 1), st.sampled_from([None, 0.1]))
def test_a_volume_takes_its_last_tie_pro_rata(data, share, prevalence):
    other, mass, y = np.roll(data.s, 1).round(1), data.mass, data.y == 1
    if prevalence:
        mass = mass.sum() * mass * np.where(y, 0.1 / mass[y].sum(), 0.9 / mass[~y].sum())
    models = {"a": Model(data.s, data.direction), "b": Model(other)}
    both = Dataset(data.y, models, data.count, data.weight, data.amount, prevalence)
    volume = share * mass.sum()
    found = at_volume(SharedRows.of(both, "a", "b"), volume, PAYOFF, scale=2)
    old, new = (2 * mass * taken(scores, mass, volume) for scores in (data.oriented, other))
    worth = np.where(y, 5 + 0.6 * data.amount, -3 - 0.1 * data.amount)
    assert [top.cells.tp.item() for top in found.tops] == approx([old @ y, new @ y], abs=1e-6)
    assert [top.cells.fp.item() for top in found.tops] == approx([old @ ~y, new @ ~y], abs=1e-6)
    assert found.caught.value == approx((new - old) @ y, abs=1e-6)
    assert found.profit.value == approx((new - old) @ worth, abs=1e-5)


def test_the_paired_interval_counts_only_the_cases_that_change_sides():
    # 30 cases go in, 20 of them positive; 30 go out, 10 of them positive; 200 stay put.
    y = np.repeat([1, 0, 1, 0, 1, 0], [20, 10, 10, 20, 100, 100])
    a, b = np.repeat([0, 1, 1, 0], [30, 30, 100, 100]), np.repeat([1, 0, 1, 0], [30, 30, 100, 100])
    data = Dataset(y, {"a": Model(a * 1.0), "b": Model(b * 1.0)})
    found = at_volume(SharedRows.of(data, "a", "b"), 130)
    margin = 1.959964 * math.sqrt(60 * 0.5 * 0.5 - 10**2 / 260 + 1)
    assert found.caught.interval == approx((10 - margin, 10 + margin))
    assert (found.verdict, found.splits_a_tie) == ("better", False)


def models(n=6000, roles=None, more=None, **noise):
    """Each model sees the same risk through that much noise. The first is the champion."""
    random = np.random.default_rng(0)
    risk = random.normal(size=n)
    y = (random.random(n) < 1 / (1 + np.exp(1.5 - 1.5 * risk))).astype(int)
    scores = {name: risk + abs(sd) * random.normal(size=n) for name, sd in noise.items()}
    scores = {name: np.sign(noise[name]) * one for name, one in scores.items()}
    roles = replace(
        roles or Roles(), label="y", scores=tuple(map(Score, scores)), direction="higher"
    )
    return changed(study_of(roles, y=y, **scores, **more or {}), threshold=1.0)


def test_a_coarse_scorecard_gains_nothing_by_flagging_more():
    fine = models(a=0.3).data
    coarse = np.floor(fine.models["a"].scores / 1.5)
    roles = Roles("y", scores=(Score("a"), Score("card")))
    study = study_of(roles, y=fine.outcome, a=fine.models["a"].scores, card=coarse)
    study = changed(study, threshold=0.5)
    assert study.compare().matchup.positives_gained.low > 0  # its nearest cutoff flags far more
    pair = study.compare().standings.pairs["card"]
    assert (pair.flagged, pair.verdict) == (study.point.flagged, "worse")


def test_the_winner_is_the_best_of_all_and_not_the_second_column():
    study = models(old=1.5, same=1.5, good=0.9, best=0.1, backwards=-0.1)
    found = study.compare().standings
    assert (found.winner, found.tied_with, study.compare().challenger) == ("best", (), "best")
    assert [*found.pairs] == ["best", "good", "same", "backwards"]
    assert math.isnan(found.pairs["backwards"].p_adjusted)
    assert changed(study, challenger="good").compare().challenger == "good"


def test_twins_share_the_lead_and_a_good_champion_keeps_it():
    found = models(old=1.5, one=0.2, two=0.2).compare().standings
    assert {found.winner, *found.tied_with} == {"one", "two"}
    assert models(old=0.1, one=1.5, two=1.5).compare().standings.champion_wins
    assert not models(old=0.1, one=1.5, two=0.1).compare().standings.champion_wins


def test_money_decides_where_there_is_any():
    # "large" ranks by what a default would cost, so it stops fewer of them and saves more.
    data = models(a=0.2).data
    amount = np.where(np.arange(6000) % 10 == 0, 1000, 10)
    a = data.models["a"].scores
    roles = Roles("y", scores=(Score("a"), Score("large")), amount="amount")
    study = study_of(roles, y=data.outcome, a=a, large=a + 2 * (amount > 10), amount=amount)
    study = changed(study, threshold=1.0)
    assert study.compare().standings.champion_wins
    money = CellTerms(Cells(0, 0, 0, 0), Cells(0, 0, -1, 0))
    assert changed(study, money=money).compare().standings.winner == "large"


def test_an_isotonic_fit_cannot_win_on_its_own_rows():
    study = models(a=1.0)
    refit = recalibrated(study, "isotonic")
    found = refit.under(replace(refit.plan, model="a")).compare().standings
    assert (len(found.pairs), found.strongest) == (1, None)


def test_the_volume_is_what_the_policy_flags_outright():
    channel = np.resize(["web", "shop"], 6000)
    study = models(more={"channel": channel}, a=1.0, b=0.5)
    policy = Policy(Cutoffs(1.5, 0.5), "channel", (("web", Cutoffs(0.0)),))
    study = changed(study, policy=policy, review=Review(1, 0.9, 0.1), volume=12_000)
    flagged = (study.data.models["a"].scores >= np.where(channel == "web", 0, 1.5)).sum()
    assert study.compare().standings.pairs["b"].flagged == approx(2 * flagged)
    assert study.compare().matchup.champion.flagged == approx(2 * flagged)


@pytest.mark.parametrize("volume", [None, 800])
def test_held_out_rows_only_prove(volume):
    part = np.repeat(["early", "late"], [4000, 2000])
    study = models(roles=Roles(prove_on=("part=late",)), more={"part": part}, a=1.5, b=0.2)
    result = study.compare(flagged=volume)
    holdout = result.on_holdout("b")
    assert (result.standings.pairs["b"].cases, holdout.cases) == (4000, 2000)
    by_policy = (study.data.models["a"].scores[4000:] >= 1).sum()
    assert holdout.flagged == approx(400 if volume else by_policy)
