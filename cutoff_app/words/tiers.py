"""Sentences about calibration and tiers."""

import math
from collections.abc import Sequence
from functools import reduce

from cutoff_app.words.figures import count, decimal, percent, score
from cutoff_app.words.grammar import joined, lowered
from cutoff_app.words.voice import Wording
from metrics_core.analysis import Calibration, Light, Neighbours, Pricing, Tier, TierPlan
from metrics_core.base import msg, plural, quoted
from metrics_core.study.models import best_other
from metrics_core.study.probabilities import calibration_of
from metrics_core.study.study import Study
from metrics_core.sweep import Sweep

LIGHTS: dict[Light, str] = {
    "understated": msg("▲ Understated"),
    "consistent": msg("● Consistent"),
    "overstated": msg("▼ Overstated"),
    "too few": msg("○ Too few"),
}
TAKE_UP = msg("Take-up is assumed not to change with price.")


def span(low: float, high: float) -> str:
    if math.isinf(low):
        return msg("any score") if math.isinf(high) else msg("under {score}", score=score(high))
    if math.isinf(high):
        return msg("{score} or more", score=score(low))
    return msg("{low} to under {high}", low=score(low), high=score(high))


def _chance(wording: Wording) -> str:
    named = {"credit": msg("risk"), "campaign": msg("the chance of a sale")}
    return named.get(wording.words.phrasing, msg("the chance"))


def trust_verdict(wording: Wording, calibration: Calibration) -> str:
    whole, events, chance = calibration.overall, wording.words.events, _chance(wording)
    seen = msg(
        "the model expects {expected} {events}, and there were {seen}",
        expected=count(whole.expected),
        events=events,
        seen=count(whole.events),
    )
    if calibration.verdict == "understated":
        return msg("These probabilities understate {chance}: {seen}.", chance=chance, seen=seen)
    if calibration.verdict == "overstated":
        return msg("These probabilities overstate {chance}: {seen}.", chance=chance, seen=seen)
    if calibration.zones:
        return msg(
            "These probabilities are right in total, but not all along the scale: {seen}.",
            seen=seen,
        )
    if calibration.verdict == "too few":
        return msg(
            "There are too few {events} to judge these probabilities: {seen}.",
            events=events,
            seen=seen,
        )
    return msg("These probabilities are consistent with what happened: {seen}.", seen=seen)


def zone_notes(wording: Wording, calibration: Calibration) -> list[str]:
    notes = [_zone_note(wording, *zone) for zone in calibration.zones]
    if calibration.clipped:
        notes.append(
            msg(
                "Cases scored exactly 0 or 1 that went the other way: {size}. They would make log "
                "loss infinite, so it clips them.",
                size=count(calibration.clipped),
            )
        )
    return notes or [msg("No stretch of the scale is off by more than chance can explain.")]


def _zone_note(wording: Wording, light: Light, zone: Tier) -> str:
    if math.isfinite(zone.low):
        where = msg("For scores of {span}", span=span(zone.low, zone.high))
    elif math.isfinite(zone.high):
        where = msg("For scores under {score}", score=score(zone.high))
    else:
        where = msg("All along the scale")
    predicted, observed = percent(zone.predicted), percent(zone.observed.value)
    rates = msg(
        "{predicted} predicted, {observed} observed", predicted=predicted, observed=observed
    )
    chance = _chance(wording)
    if light == "understated":
        return msg(
            "{where}, {chance} is understated: {rates}.", where=where, chance=chance, rates=rates
        )
    return msg("{where}, {chance} is overstated: {rates}.", where=where, chance=chance, rates=rates)


def ranking_note(study: Study) -> list[str]:
    """Wrong probabilities can still rank well, which surprises people."""
    if not calibration_of(study).is_off or not study.sweep.roc_auc > 0.6:
        return []
    auc = decimal(study.sweep.roc_auc)
    if not (challenger := best_other(study)):
        return [msg("AUC cannot show this: it is {auc}, and measures ranking alone.", auc=auc)]
    return [
        msg(
            "AUC cannot show this: it is {auc}, against {other} for {model}, and measures ranking "
            "alone.",
            auc=auc,
            other=decimal(study.data.sweep(challenger).roc_auc),
            model=quoted(challenger),
        )
    ]


JEFFREYS = msg(
    "The Jeffreys test asks whether a tier’s prediction fits its outcomes, taking rows as "
    "independent. One tier in twenty fails it by chance."
)


def not_probabilities(sweep: Sweep) -> str:
    low, high = sweep.score_range
    return msg(
        "These scores run from {low:,.4g} to {high:,.4g}, so they are not probabilities and there "
        "is no prediction to check. Tiers still show observed rates.",
        low=low,
        high=high,
    )


def fewer_tiers(tiers: int) -> str:
    if tiers == 1:
        return msg("These scores do not vary enough to make more than one tier.")
    return plural(
        "Tied scores stay together, which leaves {n} tier.",
        "Tied scores stay together, which leaves {n} tiers.",
        tiers,
    )


def neighbour_notes(plan: TierPlan, pairs: list[Neighbours]) -> list[str]:
    def named(out_of_order: bool) -> str:
        names = [
            joined(quoted(plan.offers[place].name) for place in (pair.safer, pair.riskier))
            for pair in pairs
            if pair.out_of_order == out_of_order
        ]
        return (
            reduce(lambda a, b: msg("{first}; {second}", first=a, second=b), names) if names else ""
        )

    notes: list[str] = []
    if names := named(True):
        notes.append(
            msg("Out of order, as the rate falls where it should rise: {pairs}.", pairs=names)
        )
    if names := named(False):
        notes.append(msg("Too close for this data to tell apart: {pairs}.", pairs=names))
    return notes


def spread(wording: Wording, plan: TierPlan, tiers: Sequence[Tier], smallest: float = 0) -> str:
    """The event rates of the first and last tiers that have `smallest` cases."""
    shown = [i for i in wording.tier_order(len(tiers)) if tiers[i].raw_cases >= max(smallest, 1)]
    if len(shown) < 2:
        return msg(
            "There are too few {cases} to set one tier against another.", cases=wording.words.cases
        )
    first, last = (
        msg(
            "{rate} in tier {name}",
            rate=percent(tiers[i].observed.value),
            name=quoted(plan.offers[i].name),
        )
        for i in (shown[0], shown[-1])
    )
    rate = lowered(wording.words.names["event_rate"])
    return msg("The {rate} goes from {first} to {last}.", rate=rate, first=first, last=last)


def pricing_verdict(wording: Wording, pricing: Pricing) -> str:
    if not pricing.gain:
        return msg("Every tier has the usual margin, so the profit is the policy’s own.")
    money = wording.money(abs(pricing.gain))
    if pricing.gain > 0:
        return msg("At these margins the policy earns {money} more.", money=money)
    return msg("At these margins the policy earns {money} less.", money=money)
