"""Bands and groups in a study: the edits, the tiers and their prices."""

import numpy as np
import pytest
from pytest import approx

from cutoff_app.projects.plan_edits import (
    adopt_band,
    adopt_groups,
    drop_refinement,
    set_limit,
    set_review_cutoff,
    set_review_term,
    set_share,
    set_wording,
)
from metrics_core.analysis import TierPlan
from metrics_core.analysis.pricing import Offer
from metrics_core.base import InputError
from metrics_core.choice import Action, Cutoffs, Policy
from metrics_core.intake import Roles, Score
from metrics_core.money import CampaignTerms, CellTerms, CreditTerms, Review
from metrics_core.study.search import refined_optimism
from tests.support import changed, edited, study_of

RANDOM = np.random.default_rng(0)
SCORE, CHANNEL = RANDOM.beta(2, 6, 3000).round(2), RANDOM.choice(["web", "shop"], 3000)
BAD = RANDOM.random(3000) < SCORE * np.where(CHANNEL == "web", 1.5, 0.6)
AMOUNT = RANDOM.integers(100, 900, 3000)
POLICY = Policy(Cutoffs(0.5, 0.3), "channel", (("web", Cutoffs(0.25, 0.1)),))
TIERS = TierPlan((0.2, 0.4), (Offer("A", 0), Offer("B", 1, margin=0.3), Offer("C", 2, margin=0.5)))


def loans(positive="1"):
    way = "higher" if positive == "1" else "lower"
    roles = Roles(positive=positive, amount="amount", scores=(Score("score", direction=way),))
    study = study_of(roles, default=BAD.astype(int), score=SCORE, channel=CHANNEL, amount=AMOUNT)
    return changed(study, money=CreditTerms(0.2, 0.6), trade="credit", event="1")


def test_adopting_counts_what_was_typed_just_before():
    typed = set_review_term("cost", 5), set_limit("reviewed", "<=", 200)
    study = edited(loans(), *typed, adopt_band("score"))
    assert 100 < study.point.reviewed == (study.actions == Action.REVIEWED).sum() <= 200
    assert study.plan.review == Review(5, 0.9, 0.1)


def test_each_refinement_keeps_the_other_and_can_be_dropped_alone():
    banded = edited(loans(), adopt_band("score"))
    both = edited(banded, adopt_groups("score", "channel"))
    assert both.plan.policy.has_band and both.plan.policy.names == ("shop", "web")
    assert edited(both, drop_refinement("score", "groups")).plan.policy == banded.plan.policy
    plain = edited(both, drop_refinement("score", "band"), drop_refinement("score", "groups"))
    assert plain.plan.policy == Policy.at(plain.advice.choice.point.threshold)
    assert refined_optimism(both) > 0 == refined_optimism(plain)


def test_a_review_cutoff_stays_on_the_passed_side():
    study = edited(changed(loans(), threshold=0.4), set_review_cutoff("score", 0.2))
    assert study.point.reviewed == ((SCORE >= 0.2) & (SCORE < 0.4)).sum()
    assert edited(study, set_review_cutoff("score", 0.4)).plan.policy == Policy.at(0.4)
    with pytest.raises(InputError, match="other side"):
        edited(study, set_review_cutoff("score", 0.6))


def test_groups_cannot_be_the_outcome():
    assert loans().group_columns == ["channel"]
    with pytest.raises(InputError, match="is the outcome"):
        edited(loans(), adopt_groups("score", "default"))


@pytest.mark.parametrize("trade", ["credit", "general", "campaign"])
@pytest.mark.parametrize("positive", ["1", "0"])
def test_tiers_and_prices_follow_the_policy_in_any_wording(trade, positive):
    policy, review, declined_key = POLICY, Review(10, 0.8, 0.25), "flagged_share"
    if positive == "0":
        policy, review, declined_key = policy.swapped(), review.swapped(), "passed_share"
    study = edited(changed(loans(positive), policy=policy, review=review), set_wording(trade))
    declined = np.where(CHANNEL == "web", 0.25, 0.5) <= SCORE
    reviewed = ~declined & (np.where(CHANNEL == "web", 0.1, 0.3) <= SCORE)
    lent = AMOUNT * np.select([declined, reviewed], [0, np.where(BAD, 0.2, 0.75)], 1)
    tier = np.digitize(SCORE, TIERS.edges)
    result = changed(study, tiers=TIERS).tiers()
    shares, pricing = result.treatment, result.pricing
    (side,) = set(shares) - {"reviewed_share"}
    acted = declined if side == declined_key else ~declined & ~reviewed
    for key, rows in ((side, acted), ("reviewed_share", reviewed)):
        assert shares[key] == approx(np.bincount(tier, rows) / np.bincount(tier))
    assert [price.lent for price in pricing.prices] == approx(np.bincount(tier, lent))
    at_own_margins = lent @ np.where(BAD, -0.6, np.array([0.2, 0.3, 0.5])[tier])
    assert study.evaluate().profit.value + pricing.gain == approx(
        at_own_margins - 10 * reviewed.sum()
    )


def test_campaigns_and_sums_per_outcome_can_grow_with_the_amount():
    study, flagged = changed(loans(), threshold=0.3), SCORE >= 0.3
    shares = set_share("campaign", "margin", 0.1), set_share("campaign", "cost", 0.02)
    campaign = edited(changed(study, money=CampaignTerms(5, 20)), *shares)
    assert campaign.evaluate().profit.value == approx(
        flagged @ (BAD * (20 + 0.1 * AMOUNT) - 5 - 0.02 * AMOUNT)
    )
    general = edited(changed(study, money=CellTerms()), set_share("general", "fn", -0.5))
    assert general.evaluate().profit.value == approx(-0.5 * AMOUNT[BAD & ~flagged].sum())
    with pytest.raises(InputError, match="cannot be negative"):
        edited(campaign, set_share("campaign", "cost", -0.1))
