"""The usual margin on a band or groups, against brute force, and the one single cutoff."""

from dataclasses import replace

import numpy as np
import pytest
from pytest import approx
from scipy.stats import norm

from cutoff_app.views.policy import notes_section, verdict_section
from metrics_core import InputError
from metrics_core.choice import Limit, Policy
from metrics_core.money import CellTerms
from tests.metrics_core.choice.policy.books import Book, figure
from tests.metrics_core.choice.policy.test_policy_search import best_of, check, refined
from tests.support import changed, study_of

SHAPES = [(True, False), (False, True), (True, True)]
ONE, THREE = norm.ppf(0.9), norm.ppf(0.9) + 0.7 * 2 ** (2 / 3)


def book_of(seed, distinct):
    book = Book.random(seed, groups=3, distinct=distinct, rows=1500)
    return replace(book, data=replace(book.data, weight=None))


def errors(sums, limit):
    """By how many standard errors a floor on precision or recall is met, by the score test."""
    size = sums[0] + sums[1 if limit.key == "precision" else 2]
    excess = figure(sums, limit.key) - limit.bound
    return np.nan_to_num(excess * np.sqrt(size / (limit.bound * (1 - limit.bound))), nan=-np.inf)


def sums_of(book, found):
    return book.sums(*book.zones_of(found.policy))


@pytest.mark.parametrize("seed", range(4))
@pytest.mark.parametrize("key", ["precision", "recall"])
@pytest.mark.parametrize(("band", "by_group"), SHAPES)
def test_the_search_earns_about_what_brute_force_does_with_the_margin(seed, key, band, by_group):
    book = book_of(seed, 8 if band and by_group else 30)
    every = book.every_policy(band=band, by_group=by_group)
    profits = figure(every, "profit")
    free = figure(every, key)[profits.argmax()]
    limit, z = Limit(key, ">=", free + 0.1 * (1 - free)), THREE if by_group else ONE
    found = refined(book, [limit], band=band, by_group=by_group, exact=False)
    # The search may ask for a little more margin, which among so few scores can cost a whole step.
    best = profits.max(where=errors(every, limit) >= 1.1 * z, initial=-np.inf)
    assert best - 0.002 * abs(best) <= check(book, found, [limit]) < best_of(every, [limit])
    assert errors(sums_of(book, found), limit) >= (z if found.policy.groups_differ else ONE)
    assert not found.is_approximate


@pytest.mark.parametrize("seed", range(4))
@pytest.mark.parametrize(("band", "by_group"), SHAPES)
def test_without_room_for_the_margin_a_policy_about_as_safe_as_any_is_taken(seed, band, by_group):
    book = book_of(seed, 8 if band and by_group else 30)
    every = book.every_policy(band=band, by_group=by_group)
    capacity = [Limit("flagged", "<=", 1200), Limit("reviewed", "<=", 600)]
    allowed = np.all([x.met(figure(every, x.key)) for x in capacity], axis=0)
    limit = Limit("recall", ">=", figure(every, "recall")[allowed].max() - 0.008)
    found = refined(book, [*capacity, limit], band=band, by_group=by_group, exact=False)
    assert check(book, found, [*capacity, limit]) > -np.inf and found.is_best
    safest = errors(every, limit)[allowed].max()
    assert safest - 0.1 < errors(sums_of(book, found), limit) < ONE


@pytest.mark.parametrize(("band", "by_group"), SHAPES)
def test_volumes_and_budgets_carry_no_margin(band, by_group):
    book, limits = book_of(0, 8), [Limit("flagged", "<=", 700), Limit("budget", "<=", 7000)]
    found = refined(book, limits, band=band, by_group=by_group, exact=False)
    every = book.every_policy(band=band, by_group=by_group)
    assert check(book, found, limits) == approx(best_of(every, limits))


RANDOM = np.random.default_rng(0)
SCORE, BRANCH = RANDOM.beta(2, 6, 3000).round(4), RANDOM.choice(list("abcdefgh"), 3000)
DATE = np.datetime64("2026-03-01") + np.arange(3000) % 30
STUDY = changed(
    study_of(y=(RANDOM.random(3000) < SCORE).astype(int), score=SCORE, branch=BRANCH, date=DATE),
    money=CellTerms(),
)
MONEY = {"payoff": {"tp": 75, "fp": -25}}
DEAR = {"cost": 500, "catch": 0.9, "false_alarm": 0.1}


@pytest.mark.parametrize("require", [[], ["recall>=0.3"], ["recall>=0.9"], ["fpr<=0.1"]])
@pytest.mark.parametrize("review", [None, DEAR])
def test_with_no_band_worth_having_the_policy_is_the_recommended_cutoff(require, review):
    single = STUDY.evaluate(require=require, **MONEY)
    result = STUDY.policy(review=review, require=require, **MONEY)
    assert single.threshold != STUDY.evaluate(require=require, exact=True, **MONEY).threshold
    assert result.policy == Policy.at(single.threshold)
    assert result.found.profit == result.found.profit_one_cutoff
    assert result.found.may_earn_more == 0
    assert "may earn" not in " ".join(notes_section(result).sentences)


def test_groups_whose_wider_margin_costs_more_than_they_gain_keep_the_recommended_cutoff():
    asked = {"require": ["precision>=0.52"], **MONEY}
    result = STUDY.policy(by="branch", **asked)
    cutoffs = {own.threshold for _, own in result.policy.rules}
    assert (cutoffs, result.recommended) == ({STUDY.evaluate(**asked).threshold}, False)
    assert "no cutoffs by group that earn more" in verdict_section(result).conclusion


def test_beside_a_daily_limit_one_that_cannot_have_its_margin_is_still_met():
    daily, review = ["flagged<=40/day", "reviewed<=10/day"], DEAR | {"cost": 1}
    found = STUDY.policy(review=review, require=[*daily, "recall>=0.605"], **MONEY).found
    assert found.outcome.points.interval("recall", ONE)[0] < 0.605 <= found.outcome.recall


def test_where_no_policy_meets_the_limits_the_nearest_single_cutoff_is_given():
    asked = {"require": ["recall>=0.9", "flagged<=100"], **MONEY}
    with pytest.raises(InputError) as single:
        STUDY.evaluate(**asked)
    with pytest.raises(InputError, match="No such policy gives") as policy:
        STUDY.policy(by="branch", **asked)
    nearest = str(single.value).split("The nearest is")[1]
    assert str(policy.value).endswith(f"The nearest single cutoff is{nearest}")
