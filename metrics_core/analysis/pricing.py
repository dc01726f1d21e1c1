"""Naming and pricing tiers: each tier's name and margin, and what the margins earn.

Tiers do not change which cases a policy flags.
"""

import math
from bisect import bisect_right
from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import count, pairwise
from string import ascii_uppercase

import numpy as np

from metrics_core.analysis.tiers import Tier, checked_edges, tier_table
from metrics_core.base import InputError, Trade, msg
from metrics_core.money import CreditTerms
from metrics_core.numeric import Array, Direction
from metrics_core.sweep import Sweep


@dataclass(frozen=True)
class Offer:
    """One tier's name, note and margin."""

    name: str
    id: int
    """Stays with the tier while its edges move and its name changes."""
    note: str = ""
    margin: float | None = None
    """On a repaid loan in this tier. None means the margin in the terms."""

    def __post_init__(self) -> None:
        if not 0 <= (margin := self.margin or 0) <= 1:
            raise InputError(
                msg(
                    "The margin for a tier must be from 0% to 100%, not {found:,.10g}%.",
                    found=margin * 100,
                )
            )


@dataclass(frozen=True)
class TierPlan:
    """The edges of the tiers, and each tier's name, note and margin."""

    edges: tuple[float, ...]
    offers: tuple[Offer, ...]
    """One more than there are edges, lowest scores first."""

    def __post_init__(self) -> None:
        if self.edges and checked_edges(self.edges) != self.edges:
            raise InputError(msg("Tier edges must all differ."))
        if len(self.offers) != len(self.edges) + 1:
            raise InputError(msg("There must be one more tier than there are edges."))

    @property
    def spans(self) -> list[tuple[float, float]]:
        """Each tier's `(low, high)`, lowest scores first."""
        return list(pairwise([-math.inf, *self.edges, math.inf]))


def best_first(tiers: int, risk: Direction, trade: Trade) -> range:
    """Tiers' places, safest loans or likeliest buyers first. `risk` is the event's direction."""
    return range(tiers)[:: 1 if (risk == "higher") != (trade == "campaign") else -1]


def default_tiers(edges: Sequence[float], risk: Direction, trade: Trade) -> TierPlan:
    """A plan with tiers named from the best: A, B, C, or 1, 2, 3 for a campaign."""
    ranks = best_first(len(edges) + 1, risk, trade)
    names = (str(rank + 1) if trade == "campaign" else ascii_uppercase[rank] for rank in ranks)
    return TierPlan(tuple(edges), tuple(map(Offer, names, count())))


def carried_over(old: TierPlan, as_drawn: TierPlan, new: TierPlan, sweep: Sweep) -> TierPlan:
    """The `new` plan, with the names, notes and margins that the user typed into `old`.

    `as_drawn` is `old` before any typing. A tier that was not edited takes its new default name,
    unless its range is unchanged and some other tier was edited.
    """
    is_typed = [
        replace(offer, id=drawn.id) != drawn
        for offer, drawn in zip(old.offers, as_drawn.offers, strict=True)
    ]
    matches = _matching_tiers(old.edges, new.edges, sweep)
    kept = {
        place: old.offers[was]
        for place, was in matches.items()
        if is_typed[was] or (any(is_typed) and old.spans[was] == new.spans[place])
    }
    taken = {offer.name for offer in kept.values()}
    spare = (name for name in ascii_uppercase[::-1] if name not in taken)
    ids = count(max(offer.id for offer in old.offers) + 1)
    offers = (
        kept.get(place)
        or Offer(
            next(spare) if fresh.name in taken else fresh.name,
            old.offers[matches[place]].id if place in matches else next(ids),
        )
        for place, fresh in enumerate(new.offers)
    )
    return TierPlan(new.edges, tuple(offers))


def _matching_tiers(old: Sequence[float], new: Sequence[float], sweep: Sweep) -> dict[int, int]:
    """By a new tier's place, the place of the old tier that it replaces, if any.

    Only tiers that overlap are paired: as many as can be, and then those that share most cases.
    """
    from scipy.optimize import linear_sum_assignment  # slow to import, and seldom needed

    worth = np.zeros((len(new) + 1, len(old) + 1))
    for overlap in tier_table(sweep, sorted({*old, *new})):
        # The shares add up to 1, so one more pair outweighs them all.
        worth[bisect_right(new, overlap.low), bisect_right(old, overlap.low)] = 2 + overlap.share
    pairs = zip(*linear_sum_assignment(worth, maximize=True), strict=True)
    return {int(place): int(was) for place, was in pairs if worth[place, was]}


@dataclass(frozen=True)
class Price:
    """One tier's exposure, expected loss and margins."""

    exposure: float
    risk: float
    """The chance of default, weighted by amount."""
    expected_loss: float
    break_even_margin: float
    margin: float
    lent: float
    """The part of the exposure that the policy approves."""
    gain: float
    """What this tier's own margin earns on the repaid loans, over the margin in the terms."""


@dataclass(frozen=True)
class Pricing:
    """Each tier's price, lowest scores first, and their total gain."""

    prices: tuple[Price, ...]
    gain: float
    """What all the tiers' own margins add to the policy's profit."""


def price_tiers(
    tiers: Sequence[Tier], offers: Sequence[Offer], terms: CreditTerms, lent: tuple[Array, Array]
) -> Pricing:
    """Price each tier. Without probabilities, its observed rate serves as the risk.

    `lent` is what the policy approves in each tier: the amounts lost, then those repaid.
    """
    prices = []
    for tier, offer, lent_lost, lent_repaid in zip(tiers, offers, *lent, strict=True):
        margin = terms.margin if offer.margin is None else offer.margin
        (lost, repaid), risk = tier.amounts, tier.predicted_by_amount
        if terms.amount is not None:
            lost, repaid = tier.events * terms.amount, (tier.cases - tier.events) * terms.amount
            risk = tier.predicted
        exposure = lost + repaid
        if math.isnan(risk) and exposure:
            risk = lost / exposure
        prices.append(
            Price(
                exposure,
                risk,
                risk * terms.loss * exposure if exposure else 0.0,
                risk * terms.loss / (1 - risk) if risk < 1 else math.nan,
                margin,
                float(lent_lost + lent_repaid),
                float((margin - terms.margin) * lent_repaid),
            )
        )
    return Pricing(tuple(prices), sum(price.gain for price in prices))
