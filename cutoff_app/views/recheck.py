"""A re-check: some later cases, taken together, against what a decision promised.

Over time says the same of a run of periods. `when` names those, in a table that has no heading.
"""

import math
from itertools import pairwise

import plotly.graph_objects as go

from cutoff_app.theme.palette import ACCENT, NEUTRAL
from cutoff_app.views import policy
from cutoff_app.views.charts import canvas, literal, rate_axis
from cutoff_app.views.section import INTERVAL, Cell, Chart, Grid, Heading, Row, Section, headings
from metrics_core.base import listed, listing, msg, msg_in, quoted, say, together
from metrics_core.decision import DriftBins, Record
from metrics_core.monitor import TOTALS, Cases, Cause, Drift, Recheck, Remedy, Status
from metrics_core.study import RecheckResult
from metrics_core.wording import (
    PERCENT,
    UNDEFINED,
    WHOLE,
    Wording,
    count,
    decimal,
    joined,
    percent,
    roughly,
    score,
    sentence,
    span,
)

STATUS: dict[Status, str] = {
    "holds": msg_in("status", "Holds"),
    "watch": msg_in("status", "Watch"),
    "broken": msg_in("status", "Broken"),
    "unknown": msg_in("status", "Unknown"),
}
_BLIND = msg(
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
_MOVES = {1: msg("▲ Higher"), 0: msg("● Within noise"), -1: msg("▼ Lower")}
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


def sections(result: RecheckResult) -> list[Section]:
    """What `cutoff recheck` says of the later file as a whole."""
    found, decision = result.whole, result.cases.decision
    wording = decision.wording
    lead, more = verdict(wording, found), [cause(found)]
    if result.history:
        lead = msg("Taken as a whole. {verdict}", verdict=lead)
    else:
        more += [one.note(wording) for one in found.period_loads]
        more.append(subject(wording, found.cases, found.volume, found.outcomes_known))
    shown = [Section("verdict", "", lead, more), *judged_sections(found, result.remedy)]
    if found.known != "all" and found.estimated:
        notes = [estimate_note(wording, found), blind_spot(decision)]
        shown += [Section("estimate", sentences=notes), *estimated_sections(found)]
    return shown


def judged_sections(result: Recheck, remedy: Remedy | None, when: str = "") -> list[Section]:
    """Three sections: the table of promised against actual, what moved, and what to do."""
    wording = result.cases.decision.wording
    grid = _promised_and_actual(wording, result, when)
    return [
        Section("promised", grids=[grid], method=[grid.volume]),
        Section("moved", msg("What moved"), sentences=what_moved(wording, result)),
        Section("steps", msg("What to do"), sentences=_next_steps(wording, result, remedy)),
    ]


def estimated_sections(result: Recheck, when: str = "") -> list[Section]:
    """Two sections from the scores alone: the table against the promise, and what to expect."""
    wording = result.cases.decision.wording
    grid = _promised_and_estimated(wording, result, when)
    return [
        Section("estimated", grids=[grid], method=[grid.volume]),
        Section("expected", grids=[_estimated_matrix(wording, result)]),
    ]


def mix_section(result: Recheck, when: str) -> Section:
    """The mix of scores then and now, and that of the tiers if the decision has them."""
    decision, title = result.cases.decision, msg("Share of cases by score, then and now")
    has_tiers = result.tier_shares and "tiers" in decision.plan.sections
    return Section(
        "mix",
        grids=[_tier_mix(result)] if has_tiers else [],
        charts=[Chart(title, lambda: _score_mix(decision.promise.drift, result.drift))],
        method=[msg("“Now” is {when}.", when=when)],
    )


def other_data(decision: Record, differences: list[str]) -> str:
    """Says that a decision is being opened on data that it was not made on."""
    return msg(
        "This is not the data that the decision was made on, {file}: {differences}. The choices "
        "are restored, but the figures are this data’s.",
        file=quoted(decision.data.file),
        differences=joined(differences),
    )


# The verdict


def verdict(wording: Wording, result: Recheck) -> str:
    """The status, and its reason."""
    aim = _against(wording, result, result.aim) if result.aim else ""
    moved = result.moved
    if result.breached or result.short:
        why, more = failure(wording, result), ""
    elif result.breaks_period_limit:
        usage = next(one for one in result.period_loads if one.is_clearly_broken)
        why = msg(
            "the limit “{limit}” is broken in {n:,} of {periods:,} periods.",
            limit=wording.limit(usage.limit),
            n=int(usage.broken.sum()),
            periods=len(usage.spans),
        )
        more = sentence(aim)
    elif result.status == "watch":
        why = shift(wording, result)
        more = "" if aim == why else sentence(aim)
    elif result.status == "unknown" and result.known == "none":
        why, more = msg("no outcomes are known yet."), msg("Volumes and the mix raise no alarm.")
    elif lack := not_promised(wording, result):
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


def subject(wording: Wording, cases: Cases, volume: float, known: float) -> str:
    """Which decision is judged, and how many of the outcomes are known."""
    decision = cases.decision
    rule = msg(
        "The decision to {rule}, made on {file}.",
        rule=policy.rule(wording, decision.plan.policy),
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


def cause(result: Recheck) -> str:
    """Why the decision fell short, if it did and that can be told."""
    return _CAUSES.get(result.causes, "")


def failure(wording: Wording, result: Recheck) -> str:
    """The limit that is broken, or else the aim against its promise."""
    if not result.breached:
        return _against(wording, result, result.aim) if result.aim else ""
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


def shift(wording: Wording, result: Recheck) -> str:
    """What moved, where the aim and the limits held."""
    shown, volume = result.main_keys, "flagged_share" in result.shifted
    keys = [k for k in shown if k in result.shifted or (volume and k == "passed_share")]
    if keys:
        return _against(wording, result, "event_rate" if "event_rate" in keys else keys[0])
    return msg("the mix of scores has moved, with a PSI of {psi}.", psi=decimal(result.drift.psi))


def not_promised(wording: Wording, result: Recheck) -> str:
    """Half a sentence on what the promise lacks, if anything."""
    if not (keys := result.unpromised):
        return ""
    return msg(
        "the decision promised no figure for {names}, so it cannot be said to hold.",
        names=listing(map(wording.name, keys)),
    )


def _also_moved(wording: Wording, keys: list[str]) -> str:
    if not keys:
        return ""
    return msg("Moved beyond noise: {figures}.", figures=joined(map(wording.in_sentence, keys)))


def _against(wording: Wording, result: Recheck, key: str) -> str:
    write, check = wording.style(key).write, result.checks[key]
    return msg(
        "{name} is {actual}, against {promised} promised.",
        name=_named(wording, result, key),
        actual=write(check.actual.value),
        promised=write(check.promised.value),
    )


def _named(wording: Wording, result: Recheck, key: str) -> str:
    name = wording.in_sentence(key)
    if key not in TOTALS:
        return name
    size, cases = count(result.cases.decision.promise.cases), wording.words.cases
    return msg("{name}, scaled to {size} {cases},", name=name, size=size, cases=cases)


def estimate_note(wording: Wording, result: Recheck) -> str:
    """The aim, as estimated from the scores alone."""
    promise = result.cases.decision.promise
    keys = (promise.aim, *result.main_keys)
    if not (key := next((key for key in keys if key in result.estimated), None)):
        return ""
    return msg(
        "From the scores alone, {name} should be {estimate}, against {promised} promised.",
        name=_named(wording, result, key),
        estimate=wording.figure(key, result.estimated[key]).full,
        promised=wording.style(key).write(promise.figures[key].value),
    )


def blind_spot(decision: Record) -> str:
    """What an estimate from the scores alone cannot see."""
    return together([_BLIND, "" if decision.promise.steps else _ROUGH])


# What moved, and what to do


def what_moved(wording: Wording, result: Recheck) -> list[str]:
    """A sentence each on the mix of scores, the level and the ranking."""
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
    if level := result.event_level:
        moved, implied, seen = level
        notes.append(
            msg(
                "{verdict}: at the old rates these scores would mean {implied} {events}, and there "
                "were {seen}.",
                verdict=_LEVEL[moved],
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
    side = wording.words.acted if result.side_known == "flagged" else wording.words.left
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


def _next_steps(wording: Wording, result: Recheck, remedy: Remedy | None) -> list[str]:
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
    if result.unpromised:
        steps.append(msg("Save the decision again from its data, so that all of it can be judged."))
    elif result.status == "unknown" or result.known == "none":
        steps.append(msg("Check again when more outcomes are in."))
    if not steps and result.status == "holds":
        steps.append(msg("Keep the rule, and check again next period."))
    if not steps:
        steps.append(msg("Choose the cutoff again on recent data, and watch the next period."))
    return [*steps, *([remedy_note(wording, result, remedy)] if remedy else [])]


def remedy_note(wording: Wording, result: Recheck, remedy: Remedy) -> str:
    """What another cutoff would do."""
    rule, name = wording.rule(remedy.threshold), wording.in_sentence(remedy.key)
    write = wording.style(remedy.key).write
    if result.sweep is None:
        return msg("To bring the volume back to what was promised, {rule}.", rule=rule)
    if not remedy.helps and result.cases.decision.plan.goal.limits:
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


# Tables, and the chart


def _promised_and_actual(wording: Wording, result: Recheck, when: str) -> Grid:
    rows = []
    for key in result.main_keys:
        if check := result.checks.get(key):
            figures = (wording.figure(key, check.promised), wording.figure(key, check.actual))
            cells: list[Cell] = [wording.name(key), *figures, _MOVES[check.moved]]
            rows.append(Row(cells, _note(wording, key, result.aim), key == result.aim))
    top = [
        Heading(msg("Figure"), key="figure"),
        Heading(msg("Promised"), INTERVAL, "promised"),
        Heading(_dated(msg("Actual"), when), INTERVAL, "actual"),
        Heading(msg("Change"), key="change"),
    ]
    volume = _volume_note(wording, result.cases.decision)
    return Grid(msg("Promised against actual"), top, rows, volume)


def _promised_and_estimated(wording: Wording, result: Recheck, when: str) -> Grid:
    """Volumes need no outcome, so they are counted, and the rest is estimated."""
    decision, rows = result.cases.decision, []
    for key in result.main_keys:
        is_counted = key not in result.estimated
        if key != "roc_auc":
            now = result.checks[key].actual.value if is_counted else result.estimated[key]
            figures = (wording.figure(key, one) for one in (decision.promise.figures[key], now))
            note = msg("counted") if is_counted else _note(wording, key, decision.promise.aim)
            rows.append(Row([wording.name(key), *figures], note, key == decision.promise.aim))
    top = [
        Heading(msg("Figure"), key="figure"),
        Heading(msg("Promised"), INTERVAL, "promised"),
        Heading(_dated(msg("From scores alone"), when), INTERVAL, "estimated"),
    ]
    return Grid(msg("Promised against estimated"), top, rows, _volume_note(wording, decision))


def _note(wording: Wording, key: str, aim: str | None) -> str:
    return listed([wording.technical(key), msg("the aim") if key == aim else ""])


def _dated(title: str, when: str) -> str:
    return msg("{title}, {when}", title=title, when=when) if when else title


def _volume_note(wording: Wording, decision: Record) -> str:
    return msg(
        "Counts and money are for {size} {cases} in every column, as the promise was.",
        size=count(decision.promise.cases),
        cases=wording.words.cases,
    )


def _estimated_matrix(wording: Wording, result: Recheck) -> Grid:
    """The outcomes to expect, at the cases' own volume."""
    rows = []
    for cell, estimate in result.expected_cells.items():
        shown: Cell = WHOLE(estimate) if estimate.high else UNDEFINED
        rows.append(Row([wording.name(cell), shown], wording.technical(cell)))
    top = [Heading(msg("Outcome"), key="cell"), Heading(msg("To expect"), INTERVAL, "estimated")]
    return Grid(msg("Outcomes to expect"), top, rows)


def _tier_mix(result: Recheck) -> Grid:
    decision = result.cases.decision
    offers = decision.plan.tiers.offers if decision.plan.tiers else ()
    mixes = zip(offers, decision.promise.tier_shares, result.tier_shares, strict=True)
    rows = [Row([offer.name, PERCENT(then), PERCENT(now)]) for offer, then, now in mixes]
    return Grid(msg("Tier mix"), headings(msg("Tier"), msg("Promised"), msg("Actual")), rows)


def _score_mix(bins: DriftBins, drift: Drift) -> go.Figure:
    names = [
        say(span(low, high)) if math.isinf(high - low) else f"{score(low)}–{score(high)}"
        for low, high in pairwise([-math.inf, *bins.edges, math.inf])
    ]
    figure = canvas(
        {"title": msg("Score"), "type": "category"}, rate_axis(msg("Share of cases")), legend=True
    )
    for name, shares, colour in (
        (msg("At the decision"), bins.shares, NEUTRAL),
        (msg("Now"), drift.shares, ACCENT),
    ):
        marker = {"color": colour, "line": {"width": 0}}
        figure.add_bar(x=names, y=shares, name=literal(name), marker=marker, hoverinfo="y")
    return figure
