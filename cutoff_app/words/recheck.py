"""Sentences about a re-check: some later cases, taken together, against the promise."""

from cutoff_app.words import policy as policy_words
from cutoff_app.words.figures import count, decimal, percent, roughly
from cutoff_app.words.grammar import joined, sentence
from cutoff_app.words.voice import Wording
from metrics_core.base import listing, msg, msg_in, quoted, together
from metrics_core.decision.cases import Cases
from metrics_core.decision.decision import Decision
from metrics_core.decision.recheck import TOTALS, Cause, Recheck, Status, unpromised
from metrics_core.decision.remedy import Remedy

STATUS: dict[Status, str] = {
    "holds": msg_in("status", "Holds"),
    "watch": msg_in("status", "Watch"),
    "broken": msg_in("status", "Broken"),
    "unknown": msg_in("status", "Unknown"),
}
BLIND = msg(
    "This assumes that a score still means what it meant. It sees a change in the mix of scores, "
    "and cannot see a model that has stopped working: only outcomes can show that."
)
_ROUGH = msg(
    "This decision was saved by an earlier release, which kept only ten bands of score and no "
    "amounts, so the estimate is rougher than its interval says. Save it again to sharpen it."
)
_MIX = {True: msg("The mix of scores has moved"), False: msg("The mix of scores raises no alarm")}
_LEVEL = {
    1: msg("The level has risen"),
    0: msg("The level has held"),
    -1: msg("The level has fallen"),
}
_RANKING = {
    1: msg("The ranking has improved"),
    0: msg("The ranking has held"),
    -1: msg("The ranking has weakened"),
}
_CAUSES: dict[tuple[Cause, ...], str] = {
    ("mix",): msg(
        "Other scores are coming in, and that explains most of it. This calls for a new cutoff, "
        "not a new model."
    ),
    ("outcomes",): msg(
        "The same scores now turn out worse, and the mix explains little of it. This calls for a "
        "new or recalibrated model."
    ),
    ("mix", "outcomes"): msg(
        "Other scores are coming in, and the same scores also turn out worse. A new cutoff can "
        "answer the first, and the second calls for a new or recalibrated model."
    ),
}


def decision_wording(decision: Decision) -> Wording:
    plan, positive = decision.plan, decision.roles.positive
    direction = decision.score.direction
    if plan.recalibration:
        direction = "higher" if plan.recalibration.about == positive else "lower"
    return Wording.for_plan(plan, positive, direction)


def other_data(decision: Decision, differences: list[str]) -> str:
    return msg(
        "This is not the data that the decision was made on, {file}: {differences}. The choices "
        "are restored, but the figures are this data’s.",
        file=quoted(decision.data.file),
        differences=joined(differences),
    )


def subject(wording: Wording, cases: Cases, volume: float, known: float) -> str:
    decision = cases.decision
    rule = msg(
        "The decision to {rule}, made on {file}.",
        rule=policy_words.rule(wording, decision.plan.policy),
        file=quoted(decision.data.file),
    )
    outcomes = msg(
        "Outcomes are known for {known} of {size} {cases} ({share}).",
        known=count(known),
        size=count(volume),
        cases=wording.words.cases,
        share=percent(known / volume),
    )
    return together([rule, outcomes])


def volume_note(wording: Wording, decision: Decision) -> str:
    return msg(
        "Counts and money are for {size} {cases} in every column, as the promise was.",
        size=count(decision.promise.cases),
        cases=wording.words.cases,
    )


def shown_keys(wording: Wording, result: Recheck) -> list[str]:
    """The figures that the table shows, and so the only ones that a sentence may speak of."""
    decision = result.cases.decision
    usual = (f"{wording.words.bold}_share", "precision", "recall", "false_omission_rate")
    limits = (limit.key for limit in decision.plan.assumptions.goal.limits)
    keys = [result.aim or decision.promise.aim, "profit", *limits, *map(wording.key, usual)]
    keys += ["reviewed_share", *result.shifted, "event_rate", "roc_auc"]
    if "passed_share" in keys and "reviewed_share" not in result.checks:
        keys = ["passed_share" if key == "flagged_share" else key for key in keys]
    return [key for key in dict.fromkeys(keys) if key in result.checks or key in result.estimated]


def verdict(wording: Wording, result: Recheck) -> str:
    aim = against(wording, result, result.aim) if result.aim else ""
    shown = [key for key in shown_keys(wording, result) if key in result.checks]
    moved = [key for key in shown if result.checks[key].moved]
    if result.breached or result.short:
        why, more = failure(wording, result), ""
    elif result.breaks_period_limit:
        pace = next(one for one in result.period_loads if one.is_clearly_broken)
        why = msg(
            "the limit “{limit}” is broken in {n:,} of {periods:,} periods.",
            limit=wording.limit(pace.limit),
            n=int(pace.broken.sum()),
            periods=len(pace.spans),
        )
        more = sentence(aim)
    elif result.status == "watch":
        why = shift(wording, result)
        more = "" if aim == why else sentence(aim)
    elif result.status == "unknown" and result.known == "none":
        why, more = msg("no outcomes are known yet."), msg("Volumes and the mix raise no alarm.")
    elif lack := not_promised(wording, result.cases.decision):
        why, more = lack, _also_moved(wording, moved)
    elif result.status == "unknown":
        why = msg("there are too few {events} to judge.", events=wording.words.events)
        more = _also_moved(wording, moved)
    elif moved:
        why = aim or msg("no limit is broken.")
        more = _also_moved(wording, moved)
    else:
        why, more = msg("nothing has moved by more than noise."), sentence(aim)
    return together([msg("{status}: {why}", status=STATUS[result.status], why=why), more])


def not_promised(wording: Wording, decision: Decision) -> str:
    if not (keys := unpromised(decision)):
        return ""
    return msg(
        "the decision promised no figure for {names}, so it cannot be said to hold.",
        names=listing(map(wording.name, keys)),
    )


def _also_moved(wording: Wording, keys: list[str]) -> str:
    if not keys:
        return ""
    return msg("Moved beyond noise: {figures}.", figures=joined(map(wording.in_sentence, keys)))


def shift(wording: Wording, result: Recheck) -> str:
    """What moved, where the aim and the limits held."""
    shown, volume = shown_keys(wording, result), "flagged_share" in result.shifted
    keys = [k for k in shown if k in result.shifted or (volume and k == "passed_share")]
    if keys:
        return against(wording, result, "event_rate" if "event_rate" in keys else keys[0])
    return msg("the mix of scores has moved, with a PSI of {psi}.", psi=decimal(result.drift.psi))


def _named(wording: Wording, result: Recheck, key: str) -> str:
    name = wording.in_sentence(key)
    if key not in TOTALS:
        return name
    size, cases = count(result.cases.decision.promise.cases), wording.words.cases
    return msg("{name}, scaled to {size} {cases},", name=name, size=size, cases=cases)


def against(wording: Wording, result: Recheck, key: str) -> str:
    write, check = wording.style(key).write, result.checks[key]
    return msg(
        "{name} is {actual}, against {promised} promised.",
        name=_named(wording, result, key),
        actual=write(check.actual.value),
        promised=write(check.promised.value),
    )


def failure(wording: Wording, result: Recheck) -> str:
    """The limit that is broken, or else the aim against its promise."""
    if not result.breached:
        return against(wording, result, result.aim) if result.aim else ""
    limit = result.breached[0]
    breach = wording.breach(limit, result.checks[limit.key].actual.value)
    if limit.key not in TOTALS:
        return msg("the rule now breaks {limit}.", limit=breach)
    return msg(
        "the rule now breaks {limit}, scaled to {size} {cases}.",
        limit=breach,
        size=count(result.cases.decision.promise.cases),
        cases=wording.words.cases,
    )


def cause(result: Recheck) -> str:
    return _CAUSES.get(result.causes, "")


def estimate_note(wording: Wording, result: Recheck) -> str:
    """The aim, as the scores alone foretell it."""
    promise = result.cases.decision.promise
    keys = (promise.aim, *shown_keys(wording, result))
    if not (key := next((key for key in keys if key in result.estimated), None)):
        return ""
    return msg(
        "From the scores alone, {name} should be {estimate}, against {promised} promised.",
        name=_named(wording, result, key),
        estimate=wording.figure(key, result.estimated[key]).full,
        promised=wording.style(key).write(promise.figures[key].value),
    )


def blind_spot(decision: Decision) -> str:
    return together([BLIND, "" if decision.promise.steps else _ROUGH])


def what_moved(wording: Wording, result: Recheck) -> list[str]:
    drift = result.drift
    notes: list[str] = [
        *_partly_known(wording, result),
        msg(
            "{verdict}: PSI {psi}, where the alarm is at {alarm}.",
            verdict=_MIX[bool(drift.alarm)],
            psi=decimal(drift.psi),
            alarm=decimal(drift.limit),
        ),
    ]
    if level := result.level:
        implied, seen = (wording.event.rate(e.value) for e in (level.promised, level.actual))
        notes.append(
            msg(
                "{verdict}: at the old rates these scores would mean {implied} {events}, and there "
                "were {seen}.",
                verdict=_LEVEL[level.moved * wording.event.first(1, -1)[0]],
                implied=percent(implied),
                events=wording.words.events,
                seen=percent(seen),
            )
        )
    if ranking := result.checks.get("roc_auc"):
        notes.append(
            msg(
                "{verdict}: AUC {now}, against {then} before.",
                verdict=_RANKING[ranking.moved],
                now=decimal(ranking.actual.value),
                then=decimal(ranking.promised.value),
            )
        )
    return notes


def _partly_known(wording: Wording, result: Recheck) -> list[str]:
    if result.known == "some":
        return [msg("Outcomes are missing on one side of the review band, so less is judged.")]
    if result.known == "all" and result.outcomes_known < 0.9 * result.volume:
        return [
            msg(
                "Only {share} of these outcomes are known, and they stand for the rest. If "
                "{events} come to light sooner or later than the others, these figures will move.",
                share=percent(result.outcomes_known / result.volume),
                events=wording.words.events,
            )
        ]
    if result.known not in ("flagged", "passed"):
        return []
    side = wording.words.acted if wording.key(result.known) == "flagged" else wording.words.left
    if result.is_one_side:
        return [
            msg(
                "Every row is on the {side} side, so the file is taken to hold only them, and "
                "volume is not checked. If it holds everyone, the scores have moved badly.",
                side=side,
            )
        ]
    return [
        msg("Outcomes are known only for the {side}, so only their figures are judged.", side=side)
    ]


def next_steps(wording: Wording, result: Recheck, remedy: Remedy | None) -> list[str]:
    steps: list[str] = []
    ranking = result.checks.get("roc_auc")
    if result.drift.alarm or "mix" in result.causes:
        steps.append(
            msg(
                "Find out why the scores moved: other customers, or a change in the model’s inputs."
            )
        )
    if result.level and result.level.moved:
        steps.append(msg("Recalibrate on recent outcomes, and choose the cutoff again."))
    if ranking and ranking.moved < 0:
        steps.append(
            msg("Ask for the model to be retrained, since no cutoff mends a weaker ranking.")
        )
    if unpromised(result.cases.decision):
        steps.append(msg("Save the decision again from its data, so that all of it can be judged."))
    elif result.status == "unknown" or result.known == "none":
        steps.append(msg("Check again when more outcomes are in."))
    if not steps and result.status == "holds":
        steps.append(msg("Keep the rule, and check again next period."))
    if not steps:
        steps.append(msg("Choose the cutoff again on recent data, and watch the next period."))
    return [*steps, *([remedy_note(wording, result, remedy)] if remedy else [])]


def remedy_note(wording: Wording, result: Recheck, remedy: Remedy) -> str:
    rule, name = wording.rule(remedy.threshold), wording.in_sentence(remedy.key)
    write = wording.style(remedy.key).write
    if result.sweep is None:
        return msg("To bring the volume back to what was promised, {rule}.", rule=rule)
    if not remedy.helps and result.cases.decision.plan.assumptions.goal.limits:
        return msg("No single cutoff would do better within the limits.")
    if not remedy.helps:
        return msg("No single cutoff would do better on these {cases}.", cases=wording.words.cases)
    if (result.failing or result.breaks_period_limit) and remedy.restores:
        return msg(
            "To restore the promise, {rule}: {name} would be about {value}.",
            rule=rule,
            name=name,
            value=write(remedy.expected.value),
        )
    if result.breached or result.breaks_period_limit:
        return msg(
            "No cutoff restores the whole promise. To meet the limits, {rule}: {name} would be "
            "about {value}.",
            rule=rule,
            name=name,
            value=write(remedy.expected.value),
        )
    gain = write(roughly(remedy.gain))
    if result.short:
        return msg(
            "No cutoff restores the promise. The best is to {rule}, which wins back about {gain} "
            "of {name}.",
            rule=rule,
            gain=gain,
            name=name,
        )
    return msg(
        "Re-tuning to “{rule}” would gain about {gain} in {name}.", rule=rule, gain=gain, name=name
    )
