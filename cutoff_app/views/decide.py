"""Which cutoff to take: the headline, how the limits bear on it, and how far to trust it."""

import math
from dataclasses import replace

from cutoff_app.views.holdout import holdout_sentence, holdout_verdict, profit_phrase
from cutoff_app.views.policy import rule, sent
from cutoff_app.views.section import Notice, Section
from cutoff_app.views.threshold import effect, figures_section
from metrics_core.base import msg, together
from metrics_core.choice import Advice, LimitReport, NearBest
from metrics_core.study import Evaluation, Scenario
from metrics_core.sweep import Point
from metrics_core.wording import (
    Wording,
    count,
    joined,
    lowered,
    no_cutoff,
    percent,
    roughly,
    score,
    sentence,
)

_AIMS = {
    "profit": msg("Most profit"),
    "youden": msg("Best separation (Youden’s J)"),
    "f1": msg("Best balance (F1)"),
    "mcc": msg("Best correlation (MCC)"),
}


def sections(result: Evaluation) -> list[Section]:
    """What `cutoff evaluate` says: the headline, how the cutoff was chosen, and its figures."""
    return [headline_section(result), _cutoff_section(result), figures_section(result)]


def headline_section(result: Evaluation) -> Section:
    """The decision in a sentence, and whether any held-out rows bear it out."""
    verdict = holdout_verdict(result)
    return Section("answer", conclusion=_headline(result), alerts=[verdict] if verdict else [])


def proposal_section(result: Evaluation) -> Section:
    """The headline of the policy to take, or in its place the reason that there is none."""
    study, section = result.study, headline_section(result.proposal)
    if result.can_advise and not result.advice.choice.feasible:
        return replace(section, conclusion=no_cutoff(study.wording, result.advice.choice))
    if study.has_scores and not study.has_stakes:
        ask = msg(
            "What is at stake? Set the money or a limit below, and Cutoff finds the best cutoff. "
            "Until then, “{rule}” is only a starting point.",
            rule=rule(study.wording, result.policy),
        )
        return replace(section, conclusion=ask)
    return section


def limits_section(result: Evaluation) -> Section:
    """How the limits bear on the best cutoff, or which ones a policy of another kind breaks."""
    if result.can_advise:
        is_met = result.advice.choice.feasible
        return Section("limits", sentences=[*limit_notes(result), _reach(result)] if is_met else [])
    fixed = msg("These are predicted classes, so there is no other cutoff to choose.")
    method = [] if result.study.has_scores else [fixed]
    return Section("limits", sentences=result.broken_limits, method=method)


def doubts_section(result: Evaluation) -> Section:
    """Warnings that the data barely supports the best cutoff, or that the money makes no sense."""
    study, doubts = result.study, []
    if result.can_advise and result.advice.choice.feasible:
        unbeaten = [
            msg(
                "This data cannot show that the model beats “{rule}”.",
                rule=study.wording.cutoff(end),
            )
            for end in result.unbeaten_ends
        ]
        few = [finding.message for finding in study.data_findings if finding.code == "few_events"]
        doubts = [together([*unbeaten, *few])] if unbeaten or few else []
    warnings = [*doubts, *(finding.message for finding in result.money_findings)]
    return Section("doubts", alerts=[Notice("warning", one) for one in warnings])


def certainty_section(result: Evaluation) -> Section:
    """How sure the best cutoff is, for the app."""
    notes = profit_notes(result, in_app=True) or optimism_notes(result.recommended)
    return Section("certainty", sentences=notes)


def _cutoff_section(result: Evaluation) -> Section:
    study, wording = result.study, result.study.wording
    lines = [effect(result)]
    if result.is_tuned:
        aim = aim_name(wording, study.goal.aim_given(study.payoff))
        aim = aim if study.has_stakes else msg("A starting point, with no money or limit")
        lines.insert(0, msg("{aim}: {rule}.", aim=aim, rule=wording.rule(result.threshold)))
        lines += limit_notes(result) if study.goal.limits else []
    if study.payoff:
        profit = wording.figure("profit", result.profit).full
        lines.append(msg("Profit on these rows: {profit}.", profit=profit))
    if result.is_tuned:
        lines += profit_notes(result) or optimism_notes(result)
    return Section("cutoff", sentences=lines)


# The headline


def _headline(result: Evaluation) -> str:
    """Whom to act on, and what the held-out rows showed or else what to expect."""
    study, wording, point = result.study, result.study.wording, result.event_planned
    stated = sentence(rule(wording, result.policy))
    if happened := holdout_sentence(result):
        follow = stated if study.has_scores else msg("Follow the model")
        return together([msg("{rule}.", rule=follow), happened])
    profit = [profit_phrase(wording, result.expected("profit"))] if study.payoff else []
    if not result.policy.is_one_cutoff:
        expect = (msg("Expect {gains}.", gains=one) for one in profit)
        return together([msg("{rule}.", rule=stated), sent(wording, point), *expect])
    side, verb, whom = wording.words.bold, wording.words.bold_verb, _whom(study, point)
    gains = [_outcomes(wording, point), *profit] if getattr(point, f"{side}_share") else profit
    if not gains:
        return sentence(msg("{verb} {whom}.", verb=verb, whom=whom))
    return sentence(
        msg("{verb} {whom}: expect {gains}.", verb=verb, whom=whom, gains=joined(gains))
    )


def _whom(study: Scenario, point: Point) -> str:
    wording = study.wording
    side, cases = wording.words.bold, wording.words.cases
    size, share = getattr(point, side), getattr(point, f"{side}_share")
    if share == 0:
        return msg("no {cases}", cases=cases) if wording.nouns.cases else msg("nobody")
    if share == 1:
        return msg("all {size} {cases}", size=count(size), cases=cases)
    group = msg("the {size} {cases} ({share})", size=count(size), cases=cases, share=percent(share))
    if not study.has_scores:
        return msg("{group} that the model picks", group=group)
    cutoff, is_above = score(point.threshold), (side == "flagged") == (wording.risk == "higher")
    if study.plan.recalibration and is_above:
        return msg("{group} with a recalibrated score of {at} or more", group=group, at=cutoff)
    if study.plan.recalibration:
        return msg("{group} with a recalibrated score under {at}", group=group, at=cutoff)
    if is_above:
        return msg("{group} with a score of {at} or more", group=group, at=cutoff)
    return msg("{group} with a score under {at}", group=group, at=cutoff)


def _outcomes(wording: Wording, point: Point) -> str:
    words = wording.words
    caught, alarms = count(point.tp), count(point.fp)
    recall, bad_rate = percent(point.recall), percent(point.false_omission_rate)
    if words.phrasing == "credit":
        return msg("{share} of them to default", share=bad_rate)
    if wording.trade == "credit":
        return msg("{share} of them to be {events}", share=bad_rate, events=words.events)
    if wording.trade == "campaign":
        return msg("{size} {events}", size=caught, events=words.events)
    if words.phrasing == "general":
        return msg(
            "{caught} positives caught ({recall}) with {alarms} false alarms",
            caught=caught,
            recall=recall,
            alarms=alarms,
        )
    return msg(
        "{caught} {events} ({recall} of all), along with {alarms} {others}",
        caught=caught,
        events=words.events,
        recall=recall,
        alarms=alarms,
        others=words.others,
    )


# Against the best cutoff


def aim_name(wording: Wording, aim: str) -> str:
    """An aim as it is offered, such as “Most profit”."""
    if aim in ("flagged", "passed"):
        verb = wording.verb(aim == "flagged")
        return sentence(msg("{verb} as many as the limits allow", verb=verb))
    if wording.key(aim) == "recall":
        most = wording.words.names["tp" if wording.words.phrasing == "own" else "recall"]
        return msg("Most {what}", what=lowered(most))
    name = wording.technical(aim)
    return _AIMS.get(aim) or msg(
        "Best {measure}", measure=lowered(name) if name else wording.in_sentence(aim)
    )


def standing(result: Evaluation) -> str:
    """Where the policy stands against the best single cutoff."""
    best = result.advice.choice
    rule = result.study.wording.rule(best.point.threshold)
    if not result.policy.is_one_cutoff:
        return msg("The best single cutoff would be to {rule}.", rule=rule)
    if not result.study.has_stakes or not best.feasible or result.is_at_best:
        return _best(result)
    if result.is_near_best:
        return msg(
            "This data cannot tell the rule’s profit from that of the best, which is to {rule}.",
            rule=rule,
        )
    return msg("The aim and any limits point to another cutoff: {rule}.", rule=rule)


def _best(result: Evaluation) -> str:
    study, wording, found = result.study, result.study.wording, result.advice.choice
    rule, aim = wording.rule(found.point.threshold), aim_name(wording, found.aim)
    if not found.feasible:
        return no_cutoff(wording, found)
    if found.limits:
        return msg("{aim}, given the limits: {rule}.", aim=aim, rule=rule)
    if study.payoff or study.goal.aim:
        return msg("{aim}: {rule}.", aim=aim, rule=rule)
    rule = wording.rule(result.threshold)
    return msg("Until the stakes are known, “{rule}” is only a starting point.", rule=rule)


def better_on_offer(result: Evaluation) -> str:
    """A reminder if the cutoff in force is neither the best one nor as good. Otherwise empty."""
    if not result.can_be_bettered:
        return ""
    best = result.study.wording.rule(result.recommended.threshold)
    return msg("For your terms, another cutoff does better: {rule}.", rule=best)


# How far to trust it


def optimism_notes(result: Evaluation) -> list[str]:
    """Why less is to be expected of profit, and of any other aim, than the rows show."""
    wording = result.study.wording
    notes: list[str] = []
    if result.study.predictions.holdout:
        return notes
    for key, figures in result.seen_and_expected.items():
        seen, expected = map(wording.style(key).write, figures)
        if seen == expected:
            continue
        if key == "profit":
            note = msg(
                "On past {cases} it earns {seen}. Expect less on new ones, because the cutoff was "
                "picked to suit these.",
                cases=wording.words.cases,
                seen=seen,
            )
        else:
            note = msg(
                "On past {cases} it gives {seen} for {aim}. Expect {expected} on new ones, because "
                "the cutoff was picked to suit these.",
                cases=wording.words.cases,
                aim=wording.in_sentence(key),
                seen=seen,
                expected=expected,
            )
        notes.append(note)
    return notes


def profit_notes(result: Evaluation, *, in_app: bool = False) -> list[str]:
    """The most profitable cutoff's near-best range, optimism and break-even point.

    If `in_app`, they may point to another page.
    """
    wording, advice = result.study.wording, result.advice
    near = advice.near_best
    if near is None or not result.study.has_scores:
        return []
    notes = [_near_best(wording, near)] if near.cutoffs[0] < near.cutoffs[1] else []
    if (optimism := advice.optimism.get("profit", 0)) > 0:
        notes.append(
            msg(
                "Choosing the cutoff on these same rows flatters its profit by about {optimism}, "
                "so expect {expected}.",
                optimism=wording.money(roughly(optimism)),
                expected=wording.money(result.best_expected_profit),
            )
        )
    if not math.isnan(advice.break_even):
        notes.append(_break_even(advice, near, in_app=in_app))
    return notes


def _near_best(wording: Wording, near: NearBest) -> str:
    low, high = (
        score(end) if math.isfinite(end) else msg("“{text}”", text=wording.cutoff(end))
        for end in near.cutoffs
    )
    most = wording.money(near.shortfall)
    if not math.isnan(near.shortfall_share):
        most = msg("{money}, or {share}", money=most, share=percent(near.shortfall_share))
    return msg(
        "For profit, this data cannot tell {low} from {high}. The most you would give up in that "
        "range is {most}.",
        low=low,
        high=high,
        most=most,
    )


def _break_even(advice: Advice, near: NearBest, *, in_app: bool) -> str:
    at = f"{advice.break_even:.3g}"
    if near.holds(advice.break_even):
        return msg("The costs imply a break-even cutoff of {at}, which agrees.", at=at)
    if any(report.binds for report in advice.choice.limits):
        return msg("The costs imply a break-even cutoff of {at}, before limits.", at=at)
    if in_app:
        return msg(
            "The costs imply a break-even cutoff of {at}, outside that range. The scores may not "
            "be true probabilities: see Risk tiers.",
            at=at,
        )
    return msg(
        "The costs imply a break-even cutoff of {at}, outside that range. The scores may not be "
        "true probabilities.",
        at=at,
    )


# The limits


def limit_notes(result: Evaluation) -> list[str]:
    """Which limits bind the best cutoff, what they cost, and which are met only within noise."""
    wording, advice = result.study.wording, result.advice
    notes: list[str] = []
    for report in advice.choice.limits:
        if report.met and report.limit.key.startswith("reviewed"):
            continue  # one cutoff sends nobody to review
        parts = _binding(wording, advice.choice.aim, report)
        if report.within_noise:
            parts.append(_within_noise(wording, report))
        if report.within_noise and advice.safe:
            parts.append(msg("To be safe, {rule}.", rule=wording.rule(advice.safe.threshold)))
        notes.append(together(parts))
    return notes


def _within_noise(wording: Wording, report: LimitReport) -> str:
    cases, likely = wording.words.cases, wording.style(report.limit.key).interval(report.reached)
    if report.binds:
        return msg(
            "It is only just met, so on new {cases} it will hold about half the time: expect "
            "{likely}.",
            cases=cases,
            likely=likely,
        )
    return msg(
        "It could be missed by chance: on new {cases}, expect {likely}.", cases=cases, likely=likely
    )


def _binding(wording: Wording, aim: str, report: LimitReport) -> list[str]:
    key, reached, limit = report.limit.key, report.reached.value, wording.limit(report.limit)
    if not report.binds:
        return [
            msg(
                "The limit “{limit}” is not what sets the cutoff: the result is {value}.",
                limit=limit,
                value=wording.style(key).write(reached),
            )
        ]
    parts: list[str] = [msg("The limit “{limit}” is what sets the cutoff.", limit=limit)]
    if aim not in ("flagged", "passed") and report.cost > 0:
        parts[0] = msg(
            "The limit “{limit}” sets the cutoff, and costs {cost} of {aim}.",
            limit=limit,
            cost=wording.style(aim).write(report.cost),
            aim=wording.in_sentence(aim),
        )
    if key in ("flagged", "passed") and report.at_edge and abs(reached - report.limit.bound) >= 1:
        parts.append(
            msg("Tied scores stay together, so {size} is the count to be had.", size=count(reached))
        )
    return parts


def _reach(result: Evaluation) -> str:
    """With a cap on the bad rate, people also want to know how many they could approve."""
    wording = result.study.wording
    if result.advice.choice.aim in ("flagged", "passed") and not result.study.goal.limits:
        return msg("Set a limit to say how many.")
    if (most := result.most_lenient) is None:
        return ""
    return msg(
        "The most you can {verb} within the limits is {size}, at a cutoff of {cutoff}.",
        verb=wording.words.leave,
        size=count(most.passed),
        cutoff=wording.cutoff(most.threshold),
    )
