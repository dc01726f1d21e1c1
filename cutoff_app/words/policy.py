"""Sentences about a review band and about cutoffs by group, and whether either is worth having."""

import math

from cutoff_app.words.figures import change, count, percent, roughly, score
from cutoff_app.words.grammar import joined, sentence
from cutoff_app.words.voice import Wording
from metrics_core.base import msg, plural, quoted, together
from metrics_core.choice import (
    FEWEST_CASES,
    FEWEST_OF_EACH,
    MOST_GROUPS,
    SECONDS,
    Cutoffs,
    Goal,
    Grouping,
    Outcome,
    Policy,
    Refinement,
)
from metrics_core.money import Zone, measure
from metrics_core.numeric import Estimate

EVERYONE, EVERYONE_ELSE = msg("Everyone"), msg("Everyone else")
CAUTION = msg(
    "Setting cutoffs by sex, age, ethnicity, religion, disability or the like may be unlawful, and "
    "so may using a stand-in such as a postcode. Take advice first."
)
NOTHING_ASKED: str = msg("This is the best single cutoff. Add --review or --by to refine it.")
STARTING_REVIEW = msg("These figures are a starting guess. Type your own.")
SEARCHING = msg("Searching for the best policy, for {seconds} seconds at most…", seconds=SECONDS)
_STOPPED = msg("The search stopped early.")


def group_name(policy: Policy, group: str | None) -> str:
    return group or (EVERYONE_ELSE if policy.groups else EVERYONE)


def facing(wording: Wording, cutoffs: Cutoffs) -> Cutoffs:
    """With `threshold` on the side of the wording's own verb, such as decline. Or back again."""
    return wording.event.first(cutoffs, cutoffs.swapped())[0]


def zone_scores(wording: Wording, cutoffs: Cutoffs) -> dict[Zone, str]:
    """The scores in each zone, with the event taken as positive."""
    own = facing(wording, cutoffs)
    edge, reach = own.threshold, own.reach(wording.risk)
    nobody = math.inf if wording.risk == "higher" else -math.inf
    return {
        "flagged": _span(edge, nobody),
        "reviewed": _span(edge, reach),
        "passed": _span(reach, -nobody),
    }


def _span(first: float, second: float) -> str:
    low, high = sorted((first, second))
    if low == high:
        return msg("no scores")
    if math.isinf(low):
        return msg("all scores") if math.isinf(high) else msg("under {score}", score=score(high))
    if math.isinf(high):
        return msg("{score} or more", score=score(low))
    return msg("{low} to under {high}", low=score(low), high=score(high))


def rule(wording: Wording, policy: Policy) -> str:
    """Any policy in a phrase, such as "decline at 0.20 or more"."""
    if policy.groups and policy.has_band:
        return msg("use cutoffs and review bands by {column}", column=quoted(policy.by))
    if policy.groups:
        return msg("use cutoffs by {column}", column=quoted(policy.by))
    if not policy.has_band:
        return wording.rule(policy.cutoffs.threshold)
    review, scores = wording.words.review, zone_scores(wording, policy.cutoffs)["reviewed"]
    if math.isinf(facing(wording, policy.cutoffs).threshold):  # no case is acted on outright
        return msg("{verb} {scores}", verb=review, scores=scores)
    outright = _outright(wording, policy.cutoffs)
    return msg("{rule} and {review} {scores}", rule=outright, review=review, scores=scores)


def _outright(wording: Wording, cutoffs: Cutoffs) -> str:
    scores = zone_scores(wording, cutoffs)["flagged"]
    return msg("{verb} {scores}", verb=wording.words.act, scores=scores)


def verdict(wording: Wording, found: Refinement) -> str:
    """Whether to take the refinement, by what it gains on cases that did not choose it."""
    if found.is_impossible:
        return msg("Even the best such policy cannot meet all the limits. Ease one of them.")
    if not found.feasible:
        return none_found(found)
    stopped = together((_STOPPED, _may_earn(wording, found))) if _fell_short(found) else ""
    said: str
    if found.step == "band" and not found.takes_step and not found.is_best:
        said = msg("The search found no band within the limits that earns back what it costs.")
    elif found.takes_step and not found.tested:
        said = msg("There was no time left to test this policy on held-out cases.")
    else:
        said = (_band_verdict if found.step == "band" else _groups_verdict)(wording, found)
    return together((said, stopped))


def none_found(found: Refinement) -> str:
    """Where it is not proved that there is none."""
    said = msg(
        "The search found no such policy that meets all the limits, though there may be one. Ease "
        "one of them."
    )
    return together((_STOPPED if found.stopped_early else "", said))


def _fell_short(found: Refinement) -> bool:
    return found.stopped_early and not found.is_best


def _may_earn(wording: Wording, found: Refinement) -> str:
    more, share = wording.money(_rounded_up(found.may_earn_more)), found.may_earn_more_share
    if not share <= 1:
        return msg("The best policy may earn up to {money} more.", money=more)
    share = _rounded_up(share)
    return msg(
        "The best policy may earn up to {money} ({share}) more.",
        money=more,
        share=percent(share, max(-1 - math.floor(math.log10(share)), 0)),
    )


def _rounded_up(bound: float) -> float:
    """To two significant digits, and still a bound."""
    unit = 10.0 ** (math.floor(math.log10(bound)) - 1)
    return roughly(math.ceil(bound / unit - 1e-9) * unit)


def _unproved(wording: Wording, found: Refinement) -> str:
    """Of a search that ran to its end. With approximate limits its bound is too loose to quote."""
    if found.is_best or found.stopped_early:
        return ""
    if found.is_approximate:
        return msg(
            "This policy meets the limits, but another may earn more: the search is not exact for "
            "a limit per period, on MCC, or with a safety margin."
        )
    return together((msg("The search could not try every policy."), _may_earn(wording, found)))


def _band_verdict(wording: Wording, found: Refinement) -> str:
    outcome, gain = found.outcome, found.gain_of_step
    enough = msg("Reviews are not needed.") if found.policy.groups else msg("One cutoff is enough.")
    if not found.takes_step:
        why = msg("No band within the limits earns back what its reviews cost.")
        return together((enough, why))
    send = msg(
        "Send {n} {cases} ({share}) to review.",
        n=count(outcome.reviewed),
        cases=wording.words.cases,
        share=percent(measure(outcome.points, "reviewed_share").item()),
    )
    if found.step_is_needed:
        return together((send, msg("Without reviews, the limits cannot all be met.")))
    if found.recommended:
        gained = msg("After their cost, the reviews earn {gain}.", gain=_gain(wording, gain))
        return together((send, gained))
    band = msg("The best review band") if found.is_best else msg("The best review band found")
    return together((enough, _doubt(wording, band, gain)))


def _groups_verdict(wording: Wording, found: Refinement) -> str:
    gain, column = found.gain_of_step, quoted(found.policy.by)
    enough = msg("One cutoff is enough.")
    if found.policy.has_band:
        enough = msg("One rule for everyone is enough.")
    if not found.takes_step:
        return together((enough, msg("No group is large enough for a cutoff of its own.")))
    if found.step_is_needed:
        return msg("The limits can all be met only with cutoffs by {column}.", column=column)
    if found.recommended:
        return msg(
            "Cutoffs by {column} earn {gain} than one rule for everyone, likely {interval}.",
            column=column,
            gain=_gain(wording, Estimate(gain.value)),
            interval=wording.style("profit").interval(gain),
        )
    subject = msg("A cutoff for each group of {column}", column=column)
    return together((enough, _doubt(wording, subject, gain)))


def _gain(wording: Wording, gain: Estimate) -> str:
    return change(wording.style("profit"), gain, "less")


def _doubt(wording: Wording, refinement: str, gain: Estimate) -> str:
    if math.isnan(gain.value):
        return msg("{refinement} cannot be tested on so few cases.", refinement=refinement)
    if gain.low == gain.high == 0:
        return msg("{refinement} earns nothing more on held-out cases.", refinement=refinement)
    gained = _gain(wording, gain)
    if gain.sign < 0:
        return msg(
            "{refinement} earns {gain} on held-out cases.", refinement=refinement, gain=gained
        )
    return msg(
        "{refinement} earns {gain} on held-out cases, which could be chance.",
        refinement=refinement,
        gain=gained,
    )


def notes(wording: Wording, found: Refinement, goal: Goal) -> list[str]:
    """What the figures rest on, and what more capacity would bring."""
    if not found.feasible:
        return []
    lines = [_unproved(wording, found), _price(wording, found) if found.review_price > 0 else ""]
    if found.takes_step:
        lines += [_as_seen(wording, found), _how_judged(wording, found)]
    if goal.aim not in (None, "profit"):
        lines.append(msg("This search aims at the most profit within your limits."))
    return list(filter(None, lines))


def _price(wording: Wording, found: Refinement) -> str:
    return msg(
        "Capacity holds the band back: one more review would add about {worth}, after its cost.",
        worth=wording.money(roughly(found.review_price)),
    )


def _as_seen(wording: Wording, found: Refinement) -> str:
    profit = wording.money(found.profit)
    if math.isnan(found.profit_one_cutoff):
        return msg("On the rows that chose it, the policy earns {profit}.", profit=profit)
    return msg(
        "On the rows that chose them, this policy earns {profit} and the best single cutoff "
        "{single}. More cutoffs always look better there.",
        profit=profit,
        single=wording.money(found.profit_one_cutoff),
    )


def _how_judged(wording: Wording, found: Refinement) -> str:
    outcome = found.outcome
    if math.isnan(found.gain_of_step.value):
        return ""
    volume, cases = count(outcome.flagged + outcome.reviewed + outcome.passed), wording.words.cases
    if found.holdout_cases is None:
        return msg(
            "The gain is for {volume} {cases}, with its 95% interval. Each fifth of the rows "
            "judged cutoffs that were chosen on the rest.",
            volume=volume,
            cases=cases,
        )
    return msg(
        "The gain is for {volume} {cases}, with its 95% interval. It was measured on the {proof} "
        "that are held out for the proof.",
        volume=volume,
        cases=cases,
        proof=count(found.holdout_cases),
    )


def together_gain(wording: Wording, found: Refinement) -> str:
    return msg(
        "On held-out cases, the bands and the groups together earn {gain}, against one cutoff.",
        gain=_gain(wording, found.gain_held_out),
    )


def everyone_else(grouping: Grouping) -> str:
    """Who gets no cutoff of their own."""
    others = msg("Blank and new groups get the rule for everyone else.")
    if not grouping.too_small:
        return others
    small = plural("So does {n:,} small group.", "So do {n:,} small groups.", grouping.too_small)
    needs = msg(
        "A cutoff of its own takes {cases} cases, about {each} of each outcome, and a place among "
        "the {most} largest groups.",
        cases=FEWEST_CASES,
        each=FEWEST_OF_EACH,
        most=MOST_GROUPS,
    )
    return together((others, small, needs))


def capacity_help(wording: Wording, volume: float) -> str:
    return msg(
        "How many your reviewers can take, out of {volume} {cases}.",
        volume=count(volume),
        cases=wording.words.cases,
    )


def edge_label(wording: Wording, policy: Policy, group: str | None, *, is_review: bool) -> str:
    """Of the box that holds where one zone ends."""
    verb = wording.words.review if is_review else wording.words.act
    edge = (
        msg("{verb} from", verb=verb)
        if wording.risk == "higher"
        else msg("{verb} under", verb=verb)
    )
    if not policy.groups:
        return sentence(edge)
    return msg("{group}: {edge}", group=group_name(policy, group), edge=edge)


def effect(wording: Wording, outcome: Outcome, profit: Estimate | None = None) -> str:
    """How many cases go each way."""
    words = wording.words
    acted, left = wording.event.first(outcome.flagged, outcome.passed)
    zones = [(words.act, acted), (words.review, outcome.reviewed), (words.leave, left)]
    parts = (
        msg("{verb} {n}", verb=verb, n=count(cases))
        for verb, cases in (zones if outcome.policy.has_band else zones[::2])
    )
    actions = sentence(joined(parts))
    if profit is None:
        return msg("{actions}.", actions=actions)
    earned = wording.figure("profit", profit).full
    return msg(
        "{actions}. Profit on the rows that chose: {profit}.", actions=actions, profit=earned
    )


def infeasible(wording: Wording, found: Refinement, goal: Goal) -> str:
    if not found.is_impossible:
        return none_found(found)
    wanted = joined(wording.limit(limit) for limit in goal.limits)
    return msg("No such policy gives {limits}. Ease one of the limits.", limits=wanted)
