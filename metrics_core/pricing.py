"""What each tier is called, what is done with it, and what that earns."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import pairwise

from metrics_core.arrays import Direction
from metrics_core.errors import InputError
from metrics_core.terms import CreditTerms, check_share
from metrics_core.tiers import MAX_TIERS, Tier, checked_edges

REVIEW, DECLINE = "review", "decline"


@dataclass(frozen=True)
class Offer:
    name: str
    action: str
    margin: float | None = None
    """On a repaid loan in this tier. None means the margin in the terms."""


@dataclass(frozen=True)
class TierPlan:
    edges: tuple[float, ...]
    offers: tuple[Offer, ...]
    """One more than there are edges, lowest scores first."""

    def __post_init__(self) -> None:
        if self.edges and checked_edges(self.edges) != self.edges:
            raise InputError("Tier edges must all differ.")
        if len(self.offers) != len(self.edges) + 1:
            raise InputError("There must be one more tier than there are edges.")


def default_tiers(
    edges: Sequence[float], threshold: float, risk: Direction, actions: tuple[str, str]
) -> TierPlan:
    """Tiers that follow the cutoff, with the one it runs through set for review.

    `risk` is the way the event gets likelier, and `actions` are for its side and the other.
    Tier A is the least likely to see the event.
    """
    offers = []
    letters = "ABCDEFGHIJ"[: min(len(edges) + 1, MAX_TIERS)][:: 1 if risk == "higher" else -1]
    high_side, low_side = actions if risk == "higher" else actions[::-1]
    for name, (low, high) in zip(letters, pairwise([-math.inf, *edges, math.inf]), strict=True):
        action = high_side if low >= threshold else low_side if high <= threshold else REVIEW
        offers.append(Offer(name, action))
    return TierPlan(tuple(edges), tuple(offers))


@dataclass(frozen=True)
class Price:
    exposure: float
    expected_loss: float
    break_even_margin: float
    margin: float
    expected_profit: float
    realised_profit: float


@dataclass(frozen=True)
class Pricing:
    prices: tuple[Price, ...]
    expected_profit: float
    realised_profit: float
    gain: float
    """The realised profit less that of the single cutoff."""


def price_tiers(
    tiers: Sequence[Tier], offers: Sequence[Offer], terms: CreditTerms, single_cutoff: float
) -> Pricing:
    """Every tier not declined is lent to in full. Without probabilities, observed rates serve."""
    prices = []
    for tier, offer in zip(tiers, offers, strict=True):
        margin = terms.margin if offer.margin is None else offer.margin
        check_share(margin, "margin for a tier")
        lost, repaid = tier.amounts
        if terms.amount is not None:
            lost, repaid = tier.events * terms.amount, (tier.cases - tier.events) * terms.amount
        risk = tier.observed.value if math.isnan(tier.predicted) else tier.predicted
        exposure = lost + repaid
        expected_loss = risk * terms.loss * exposure if exposure else 0.0
        lends = exposure > 0 and offer.action.strip().lower() != DECLINE
        prices.append(
            Price(
                exposure,
                expected_loss,
                risk * terms.loss / (1 - risk) if risk < 1 else math.nan,
                margin,
                (1 - risk) * margin * exposure - expected_loss if lends else 0.0,
                margin * repaid - terms.loss * lost if lends else 0.0,
            )
        )
    realised = sum(price.realised_profit for price in prices)
    expected = sum(price.expected_profit for price in prices)
    return Pricing(tuple(prices), expected, realised, realised - single_cutoff)
