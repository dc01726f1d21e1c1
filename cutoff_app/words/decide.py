"""Sentences about a recommendation, and how far to trust it."""

import math

from cutoff_app.words.figures import percent, roughly, score
from cutoff_app.words.grammar import lowered, sentence
from cutoff_app.words.policy import rule
from cutoff_app.words.voice import Wording
from metrics_core.base import msg, msg_in
from metrics_core.choice import Advice, NearBest, Option
from metrics_core.money import estimate
from metrics_core.study.checks import data_findings
from metrics_core.study.choosing import advice_of, has_stakes, is_at_best
from metrics_core.study.study import Study
from metrics_core.sweep import Point

_AIMS = {
    "profit": msg("Most profit"),
    "youden": msg("Best separation (Youden’s J)"),
    "f1": msg("Best balance (F1)"),
    "mcc": msg("Best correlation (MCC)"),
}
_OPTIONS: dict[str, str] = {
    "proposed": msg("Proposed"),
    "today": msg_in("rule", "Today"),
    "safe": msg("Safely within limits"),
    "unlimited": msg("Without limits"),
    "random": msg("Picking at random"),
}


def aim_name(wording: Wording, aim: str) -> str:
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


def optimism_notes(study: Study, point: Point) -> list[str]:
    """Why less is to be expected of profit, and of any other aim, than the rows show."""
    wording, payoff, advice = Wording.of(study), study.payoff, advice_of(study)
    notes: list[str] = []
    if study.predictions.holdout:
        return notes
    for key in dict.fromkeys([*(["profit"] if payoff else []), advice.choice.aim]):
        write = wording.style(key).write
        seen = write(estimate(point.points, key, payoff).value)
        expected = write(advice.expected(point, key, payoff).value)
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


def doubts(study: Study) -> list[str]:
    """What should stand beside a recommendation that the data barely supports."""
    wording, near, sweep = Wording.of(study), advice_of(study).near_best, study.sweep
    notes = [finding.message for finding in data_findings(study) if finding.code == "few_events"]
    if near and study.has_scores and math.isfinite(advice_of(study).choice.point.threshold):
        for end in filter(near.holds, (sweep.nobody, sweep.everyone)):
            alike = wording.cutoff(end)
            notes.insert(0, msg("This data cannot show that the model beats “{rule}”.", rule=alike))
    return notes


def starting_point(study: Study) -> str:
    return msg(
        "What is at stake? Set the money or a limit below, and Cutoff finds the best cutoff. Until "
        "then, “{rule}” is only a starting point.",
        rule=rule(Wording.of(study), study.plan.policy),
    )


def better_on_offer(study: Study) -> str:
    """A reminder, when the proposed cutoff is neither the best one nor as good."""
    advice, plan = advice_of(study), study.plan
    choice, near = advice.choice, advice.near_best
    is_as_good = (
        near and near.holds(plan.threshold) and choice.aim == "profit" and not choice.limits
    )
    can_advise = study.has_scores and plan.policy.is_one_cutoff and has_stakes(study)
    if not (can_advise and choice.feasible) or is_as_good or is_at_best(study):
        return ""
    best = Wording.of(study).rule(choice.point.threshold)
    return msg("For your terms, another cutoff does better: {rule}.", rule=best)


def profit_notes(study: Study, *, in_app: bool = True) -> list[str]:
    """The most profitable cutoff's near-best range, optimism and break-even point.

    Only `in_app` do they point to another page.
    """
    wording, advice = Wording.of(study), advice_of(study)
    near = advice.near_best
    if near is None or not study.has_scores:
        return []
    notes = [_near_best(wording, near)] if near.cutoffs[0] < near.cutoffs[1] else []
    if (optimism := advice.optimism.get("profit", 0)) > 0:
        expected = advice.expected(advice.choice.point, "profit", study.payoff).value
        notes.append(
            msg(
                "Choosing the cutoff on these same rows flatters its profit by about {optimism}, "
                "so expect {expected}.",
                optimism=wording.money(roughly(optimism)),
                expected=wording.money(expected),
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


def option_name(study: Study, option: Option) -> str:
    wording = Wording.of(study, option.pin.model)
    if option.kind == "best":
        if not has_stakes(study):
            return msg("Starting point")
        return msg("Best for your terms") if option.within_limits else msg("Nearest to the limits")
    if option.kind in ("fewer", "more"):
        enlarges = "flagged" if option.kind == "more" else "passed"
        return msg("Bold") if wording.key(enlarges) == wording.words.bold else msg("Cautious")
    if option.kind == "baseline":
        return sentence(wording.cutoff(option.pin.threshold))
    return _OPTIONS.get(option.kind, option.pin.name)
