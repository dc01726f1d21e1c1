"""Sentences about limits: which are met, how safely, and at what cost."""

from dataclasses import replace

from cutoff_app.words.figures import count
from cutoff_app.words.grammar import joined
from cutoff_app.words.voice import Wording
from metrics_core.base import msg, together
from metrics_core.choice import Advice, Choice, LimitReport, Policy, choose, is_toss_up
from metrics_core.study.choosing import advice_of
from metrics_core.study.pace import broken_by
from metrics_core.study.policy import outcome_of
from metrics_core.study.study import Study


def infeasible(wording: Wording, choice: Choice) -> str:
    """Each figure has enough digits that it visibly misses its limit, or meets it."""
    pairs = [(report.limit, report.reached.value) for report in choice.limits]
    reached = (
        msg(
            "{name} {value}",
            name=wording.in_sentence(limit.key),
            value=wording.missing(limit, value),
        )
        for limit, value in pairs
    )
    return msg(
        "No cutoff gives {wanted}. The nearest is to {rule}, with {reached}.",
        wanted=joined(wording.limit(*pair) for pair in pairs),
        rule=wording.rule(choice.point.threshold),
        reached=joined(reached),
    )


def limit_notes(wording: Wording, advice: Advice) -> list[str]:
    """Which limits bind, what they cost, and which are met only within noise."""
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
    if is_toss_up(report):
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


def reach_notes(study: Study) -> list[str]:
    """With a cap on the bad rate, people also want to know how many they could approve."""
    wording, goal, choice = Wording.of(study), study.goal, advice_of(study).choice
    side, capped = wording.key("passed"), wording.key("false_omission_rate")
    if choice.aim in ("flagged", "passed") and not goal.limits:
        return [msg("Set a limit to say how many.")]
    if not any(limit.key == capped for limit in goal.limits) or choice.aim == side:
        return []
    most = study.cached(choose, study.planned(), replace(goal, aim=side), study.payoff).point
    return [
        msg(
            "The most you can {verb} within the limits is {size}, at a cutoff of {cutoff}.",
            verb=wording.words.leave,
            size=count(getattr(most, side)),
            cutoff=wording.cutoff(most.threshold),
        )
    ]


def broken_limits(study: Study, policy: Policy | None = None) -> list[str]:
    """The limits that a policy, by default the proposed one, does not meet."""
    wording, outcome = Wording.of(study), outcome_of(study, policy, volume=study.planned().total)
    broken = broken_by(study, outcome).items()
    return [msg("This rule breaks {limit}.", limit=wording.breach(*one)) for one in broken]
