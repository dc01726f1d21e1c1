"""Bands and groups in a study: the edits, the tiers and their prices."""

import numpy as np
import pytest
from pytest import approx

from metrics_core.analysis import Offer, TierPlan
from metrics_core.base import InputError
from metrics_core.choice import Action, Cutoffs, Policy
from metrics_core.intake import Roles, Score
from metrics_core.money import CampaignTerms, CellTerms, CreditTerms, Review
from metrics_core.study.choosing import advice_of
from metrics_core.study.edits.assumptions import SetLimit, SetShare
from metrics_core.study.edits.policy import (
    AdoptBand,
    AdoptGroups,
    DropRefinement,
    SetReviewCutoff,
    SetReviewTerm,
)
from metrics_core.study.edits.words import SetTrade
from metrics_core.study.policy import actions_of
from metrics_core.study.searching import group_columns, refined_optimism
from metrics_core.study.tiers import pricing_of, treatment_of
from tests.support import changed, study_of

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
    typed = SetReviewTerm("cost", 5), SetLimit("reviewed", "<=", 200)
    study = loans().edited(*typed, AdoptBand("score"))
    assert 100 < study.point.reviewed == (actions_of(study) == Action.REVIEWED).sum() <= 200
    assert study.plan.assumptions.review == Review(5, 0.9, 0.1)


def test_each_refinement_keeps_the_other_and_can_be_dropped_alone():
    banded = loans().edited(AdoptBand("score"))
    both = banded.edited(AdoptGroups("score", "channel"))
    assert both.plan.policy.has_band and both.plan.policy.names == ("shop", "web")
    assert both.edited(DropRefinement("score", "groups")).plan.policy == banded.plan.policy
    plain = both.edited(DropRefinement("score", "band"), DropRefinement("score", "groups"))
    assert plain.plan.policy == Policy.at(advice_of(plain).choice.point.threshold)
    assert (
        refined_optimism(both, both.plan.policy) > 0 == refined_optimism(plain, plain.plan.policy)
    )


def test_a_review_cutoff_stays_on_the_passed_side():
    study = changed(loans(), threshold=0.4).edited(SetReviewCutoff("score", 0.2))
    assert study.point.reviewed == ((SCORE >= 0.2) & (SCORE < 0.4)).sum()
    assert study.edited(SetReviewCutoff("score", 0.4)).plan.policy == Policy.at(0.4)
    with pytest.raises(InputError, match="other side"):
        study.edited(SetReviewCutoff("score", 0.6))


def test_groups_cannot_be_the_outcome():
    assert group_columns(loans()) == ["channel"]
    with pytest.raises(InputError, match="is the outcome"):
        loans().edited(AdoptGroups("score", "default"))


@pytest.mark.parametrize("trade", ["credit", "general", "campaign"])
@pytest.mark.parametrize("positive", ["1", "0"])
def test_tiers_and_prices_follow_the_policy_in_any_wording(trade, positive):
    policy, review, declined_key = POLICY, Review(10, 0.8, 0.25), "flagged_share"
    if positive == "0":
        policy, review, declined_key = policy.swapped(), review.swapped(), "passed_share"
    study = changed(loans(positive), policy=policy, review=review).edited(SetTrade(trade))
    declined = np.where(CHANNEL == "web", 0.25, 0.5) <= SCORE
    reviewed = ~declined & (np.where(CHANNEL == "web", 0.1, 0.3) <= SCORE)
    lent = AMOUNT * np.select([declined, reviewed], [0, np.where(BAD, 0.2, 0.75)], 1)
    tier = np.digitize(SCORE, TIERS.edges)
    shares, pricing = treatment_of(study, TIERS), pricing_of(study, TIERS)
    for key, rows in ((declined_key, declined), ("reviewed_share", reviewed)):
        assert shares[key] == approx(np.bincount(tier, rows) / np.bincount(tier))
    assert [price.lent for price in pricing.prices] == approx(np.bincount(tier, lent))
    at_own_margins = lent @ np.where(BAD, -0.6, np.array([0.2, 0.3, 0.5])[tier])
    assert study.profit.value + pricing.gain == approx(at_own_margins - 10 * reviewed.sum())


def test_campaigns_and_sums_per_outcome_can_grow_with_the_amount():
    study, flagged = changed(loans(), threshold=0.3), SCORE >= 0.3
    shares = SetShare("campaign", "margin", 0.1), SetShare("campaign", "cost", 0.02)
    campaign = changed(study, money=CampaignTerms(5, 20)).edited(*shares)
    assert campaign.profit.value == approx(
        flagged @ (BAD * (20 + 0.1 * AMOUNT) - 5 - 0.02 * AMOUNT)
    )
    general = changed(study, money=CellTerms()).edited(SetShare("general", "fn", -0.5))
    assert general.profit.value == approx(-0.5 * AMOUNT[BAD & ~flagged].sum())
    with pytest.raises(InputError, match="cannot be negative"):
        campaign.edited(SetShare("campaign", "cost", -0.1))
