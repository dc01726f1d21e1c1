"""A policy with a review band or cutoffs by group: its rules, and whether it is worth having."""

import math
from collections.abc import Sequence
from dataclasses import replace

from cutoff_app.views.section import Cell, Grid, Heading, Notice, Row, Section
from metrics_core.base import msg, plural, quoted, together
from metrics_core.choice import (
    FEWEST_CASES,
    FEWEST_OF_EACH,
    MOST_GROUPS,
    Cutoffs,
    Goal,
    Grouping,
    Limit,
    Outcome,
    Policy,
    Refinement,
)
from metrics_core.money import ZONES, Zone
from metrics_core.numeric import Estimate
from metrics_core.study import Evaluation, PolicyResult, Scenario
from metrics_core.wording import (
    COUNT,
    Wording,
    change,
    count,
    each_period,
    given_percent,
    joined,
    no_policy,
    percent,
    roughly,
    sentence,
    span,
)

_CAUTION = msg(
    "Setting cutoffs by sex, age, ethnicity, religion, disability or the like may be unlawful, and "
    "so may using a stand-in such as a postcode. Take advice first."
)


def sections(result: PolicyResult) -> list[Section]:
    """Whether the policy found is worth having, its rules, and what the figures rest on."""
    caution = [caution_section()] if result.by else []
    return [verdict_section(result), found_section(result), notes_section(result), *caution]


def verdict_section(result: PolicyResult) -> Section:
    """Whether to take the policy, by what it gains on cases that did not choose it."""
    gain, lines = result.found.gain_held_out, []
    if result.policy.groups and result.policy.has_band and gain.low <= gain.high:
        lines.append(
            msg(
                "On held-out cases, the bands and the groups together earn {gain}, against one "
                "cutoff.",
                gain=_gain(result.study.wording, gain),
            )
        )
    return Section("refinement", conclusion=_verdict(result), sentences=lines)


def found_section(result: PolicyResult) -> Section:
    """The rules of the policy that was found."""
    return Section(
        "found", grids=[rules_grid(result.study.wording, result.policy, result.outcomes)]
    )


def notes_section(result: PolicyResult) -> Section:
    """What the figures rest on, what more capacity would bring, and who shares a cutoff."""
    notes = _notes(result.study.wording, result.found, result.study.goal)
    if result.found.step != "band" and (grouping := result.grouping):
        notes.append(_everyone_else(grouping))
    return Section("notes", sentences=notes)


def caution_section() -> Section:
    """The warning that goes with any cutoffs by group."""
    return Section("caution", alerts=[Notice("warning", _CAUTION)])


def rules_section(result: Evaluation) -> Section | None:
    """Each group's cutoffs and any review band, of the policy in force. None for one cutoff."""
    wording, policy = result.study.wording, result.policy
    if policy.is_one_cutoff:
        return None
    conclusion = msg("The policy is to {rule}.", rule=rule(wording, policy))
    grid = rules_grid(wording, policy, result.study.rule_outcomes)
    grid = replace(grid, volume=volume_note(result.study, planned=True))
    return Section(
        "policy", msg("The policy"), conclusion, review_terms(result), [grid], is_terms=True
    )


def stated_rule(result: Evaluation) -> str:
    """As `rule`, of the proposed policy, which for predicted classes is to follow them."""
    study = result.study
    return rule(study.wording, result.policy) if study.has_scores else msg("follow the model")


def review_cost_name(wording: Wording) -> str:
    """With its unit, where that is no money."""
    name = msg("Cost of a review")
    return name if wording.is_money else msg("{name}, in true cases", name=name)


def review_terms(result: Evaluation) -> list[str]:
    """The cost, the accuracy and the capacity of a review. Empty unless a rule shown has a band."""
    study, wording, words = result.study, result.study.wording, result.study.wording.words
    if not (study.plan.review and any(x.policy.has_band for x in result.versus.outcomes)):
        return []
    review = study.event.as_positive(study.plan.review)
    accuracy = msg(
        "Reviewers are taken to {act} {catch} of the {events} that they see, and {false_alarm} of "
        "the {others}.",
        act=words.act,
        catch=given_percent(review.catch),
        events=words.events,
        false_alarm=given_percent(review.false_alarm),
        others=words.others,
    )
    caps = [
        msg("Review capacity: {most}.", most=_capacity(result, limit))
        for limit in study.plan.goal.limits
        if limit.key in ("reviewed", "reviewed_share") and not limit.is_floor
    ]
    cost = msg("{name}: {value}.", name=review_cost_name(wording), value=wording.price(review.cost))
    return [cost, accuracy, *(caps or [msg("The number of reviews has no limit.")])]


def _capacity(result: Evaluation, limit: Limit) -> str:
    study = result.study
    most = study.wording.style(limit.key).write(limit.bound)
    if limit.per:
        return each_period(most, limit.per)
    return msg(
        "{most} of {n} {cases}", most=most, n=count(study.volume), cases=study.wording.words.cases
    )


def volume_note(study: Scenario, *, planned: bool) -> str:
    """How many cases a grid's figures are for."""
    cases, own, total = study.wording.words.cases, study.sweep.total, study.volume
    if planned and total != own:
        said = msg(
            "The figures are for the planned {size} {cases}.", size=count(total), cases=cases
        )
    else:
        said = msg(
            "The figures are for the {size} {cases} in the data.", size=count(own), cases=cases
        )
    restated = msg(
        "They are restated as if {rate} were {events}.",
        rate=percent(study.event_sweep.event_rate),
        events=study.wording.words.events,
    )
    return together([said, restated if study.sweep.restated else ""])


def in_use_section(result: Evaluation) -> Section:
    """What the policy in force does at the planned volume, and any limits that it breaks."""
    wording = result.study.wording
    said = sent(wording, result.event_planned)
    broken = [
        msg("It breaks {what}.", what=wording.breach(*one)) for one in result.breaches.items()
    ]
    alerts = [Notice("warning", together(broken))] if broken else []
    return Section("in use", msg("In use now"), said, alerts=alerts)


def sent(wording: Wording, outcome: Outcome) -> str:
    """How many cases go each way. The outcome's positive class is the event."""
    return msg("{actions}.", actions=_actions(wording, outcome))


def _actions(wording: Wording, outcome: Outcome) -> str:
    words = wording.words
    zones = [
        (words.act, outcome.flagged),
        (words.review, outcome.reviewed),
        (words.leave, outcome.passed),
    ]
    shown = zones if outcome.policy.has_band else zones[::2]
    return sentence(joined(msg("{verb} {n}", verb=verb, n=count(cases)) for verb, cases in shown))


def group_name(policy: Policy, group: str | None) -> str:
    """A group's name as it is shown. None is everyone else."""
    return group or (msg("Everyone else") if policy.groups else msg("Everyone"))


def rule(wording: Wording, policy: Policy) -> str:
    """Any policy in a phrase, such as "decline at 0.20 or more"."""
    if policy.groups and policy.has_band:
        return msg("use cutoffs and review bands by {column}", column=quoted(policy.by))
    if policy.groups:
        return msg("use cutoffs by {column}", column=quoted(policy.by))
    if not policy.has_band:
        return wording.rule(policy.cutoffs.threshold)
    review, scores = wording.words.review, _zone_scores(wording, policy.cutoffs)
    if math.isinf(wording.event.as_positive(policy.cutoffs).threshold):  # none is acted on outright
        return msg("{verb} {scores}", verb=review, scores=scores["reviewed"])
    outright = msg("{verb} {scores}", verb=wording.words.act, scores=scores["flagged"])
    return msg(
        "{rule} and {review} {scores}", rule=outright, review=review, scores=scores["reviewed"]
    )


def rules_grid(wording: Wording, policy: Policy, outcomes: Sequence[Outcome]) -> Grid:
    """A row for each of the policy's rules. Each has one of `outcomes`."""
    words, zones = wording.words, ZONES if policy.has_band else ZONES[::2]
    verbs = {"flagged": words.act, "reviewed": words.review, "passed": words.leave}
    top = [Heading(policy.by if policy.by and policy.groups else msg("Who"), key="group")]
    top += [Heading(sentence(verbs[zone]), msg("scores"), f"{zone}_scores") for zone in zones]
    counted = [wording.key(zone) for zone in zones]
    top += [Heading(wording.name(key), key=key) for key in counted]
    rows = []
    for place, (group, cutoffs) in enumerate(policy.rules):
        scores = _zone_scores(wording, cutoffs)
        cells: list[Cell] = [group_name(policy, group), *(scores[zone] for zone in zones)]
        rows.append(Row(cells + [COUNT(getattr(outcomes[place], key)) for key in counted]))
    return Grid(msg("The policy"), top, rows)


def _zone_scores(wording: Wording, cutoffs: Cutoffs) -> dict[Zone, str]:
    """The scores in each zone, with the event taken as positive."""
    own = wording.event.as_positive(cutoffs)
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
    return msg("all scores") if math.isinf(low) and math.isinf(high) else span(low, high)


def _verdict(result: PolicyResult) -> str:
    wording, found = result.study.wording, result.found
    if not (result.by or result.study.plan.review):
        return msg("This is the best single cutoff. Add --review or --by to refine it.")
    if not found.feasible:
        return no_policy(wording, found)
    said: str
    if found.step == "band" and not found.takes_step and not found.is_best:
        said = msg("The search found no band within the limits that earns back what it costs.")
    elif found.takes_step and not found.tested:
        said = msg("There was no time left to test this policy on held-out cases.")
    else:
        said = _band_verdict(result) if found.step == "band" else _groups_verdict(wording, found)
    if found.stopped_early and not found.is_best:
        return together((said, msg("The search stopped early."), _may_earn(wording, found)))
    return said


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


def _may_not_be_best(wording: Wording, found: Refinement) -> str:
    """Why a search that ran to its end may have missed the best policy, if it may have.

    With approximate limits, the bound on what that would earn is too loose to quote.
    """
    if found.is_best or found.stopped_early:
        return ""
    if found.is_approximate:
        return msg(
            "This policy meets the limits, but another may earn more: the search is not exact for "
            "a limit per period, on a figure such as MCC, or with a safety margin."
        )
    return together((msg("The search could not try every policy."), _may_earn(wording, found)))


def _band_verdict(result: PolicyResult) -> str:
    wording, found = result.study.wording, result.found
    outcome, gain = found.outcome, found.gain_of_step
    enough = msg("Reviews are not needed.") if found.policy.groups else msg("One cutoff is enough.")
    if not found.takes_step:
        why = msg("No band within the limits earns back what its reviews cost.")
        return together((enough, why))
    send = msg(
        "Send {n} {cases} ({share}) to review.",
        n=count(outcome.reviewed),
        cases=wording.words.cases,
        share=percent(result.reviewed_share),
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
    if not found.policy.groups_differ:
        why = msg("The search found no cutoffs by group that earn more within the limits.")
        return together((enough, why))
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


def _notes(wording: Wording, found: Refinement, goal: Goal) -> list[str]:
    if not found.feasible:
        return []
    lines = [
        _may_not_be_best(wording, found),
        _price(wording, found) if found.review_price > 0 and found.policy.has_band else "",
    ]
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
        "On the rows that chose them, this policy earns {profit} and the recommended single cutoff "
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
            "What this adds is for {volume} {cases}, with its 95% interval. Each fifth of the rows "
            "judged cutoffs that were chosen on the rest.",
            volume=volume,
            cases=cases,
        )
    return msg(
        "What this adds is for {volume} {cases}, with its 95% interval. It was measured on the "
        "{proof} that are held out for the proof.",
        volume=volume,
        cases=cases,
        proof=count(found.holdout_cases),
    )


def _everyone_else(grouping: Grouping) -> str:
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
