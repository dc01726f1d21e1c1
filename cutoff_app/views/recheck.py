"""Some periods taken together, against what a decision promised or against earlier periods.

`when` names them, in a table that has no heading.
"""

import math
from collections.abc import Sequence
from itertools import pairwise

import plotly.graph_objects as go

from cutoff_app.theme.palette import ACCENT, NEUTRAL
from cutoff_app.views.charts import canvas, literal, rate_axis
from cutoff_app.views.section import INTERVAL, Cell, Chart, Grid, Heading, Row, Section, headings
from metrics_core.base import listed, msg, msg_in, quoted, say, together
from metrics_core.choice import Limit
from metrics_core.decision import Record
from metrics_core.money import MONEY
from metrics_core.monitor import TOTALS, History, Recheck, Remedy, Status, aims_of, unpromised
from metrics_core.numeric import Estimate
from metrics_core.wording import (
    PERCENT,
    UNDEFINED,
    WHOLE,
    Wording,
    count,
    decimal,
    delong_note,
    joined,
    percent,
    roughly,
    score,
    span,
    within_noise,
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
_CALLS_FOR: dict[tuple[str, ...], str] = {
    ("mix",): msg("That explains most of it, and calls for a new cutoff, not a new model."),
    ("outcomes",): msg(
        "The mix explains little of it, so this calls for a new or recalibrated model."
    ),
    ("mix", "outcomes"): msg(
        "A new cutoff can answer the first, and the second calls for a new or recalibrated model."
    ),
}


def judged_sections(history: History, result: Recheck, when: str = "") -> list[Section]:
    """Three sections: the table of promised against actual, what moved, and what to do."""
    wording = result.decision.wording
    grid = _promised_and_actual(wording, result, when)
    return [
        Section("promised", grids=[grid], method=[grid.volume]),
        Section("moved", msg("What moved"), sentences=what_moved(wording, result)),
        Section("steps", msg("What to do"), sentences=_next_steps(wording, result, history)),
    ]


def estimated_sections(result: Recheck, when: str = "") -> list[Section]:
    """Two sections from the scores alone: the table against the promise, and what to expect."""
    wording = result.decision.wording
    grid = _promised_and_estimated(wording, result, when)
    return [
        Section("estimated", grids=[grid], method=[grid.volume]),
        Section("expected", grids=[_estimated_matrix(wording, result)]),
    ]


def mix_section(result: Recheck, when: str) -> Section:
    """The mix of scores then and now, and that of the tiers if the decision has them."""
    decision, name = result.decision, msg("Share of cases by score, then and now")
    has_tiers = result.tier_shares and "tiers" in decision.plan.sections
    return Section(
        "mix",
        grids=[_tier_mix(result)] if has_tiers else [],
        charts=[Chart(name, lambda: _score_mix(result))],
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


# What is said of the figures


def title(result: Recheck) -> str:
    """Of the table."""
    return msg("Before and since") if result.before else msg("Promised against actual")


def reference(result: Recheck) -> str:
    """What the figures are held against."""
    if result.before:
        return msg("Before the change")
    return msg("Expected") if result.timeline.is_own.all() else msg("Promised")


def is_about_the_aim(result: Recheck) -> bool:
    """Whether a promise was missed. With no aim, or against earlier periods, things only change."""
    return bool(result.breached or (result.short and not result.has_no_aim)) and not result.before


def reasons(wording: Wording, result: Recheck) -> list[str]:
    """Half a sentence for each main figure that moved beyond noise, the gravest first."""
    volumes = ["passed_share"] if "flagged_share" in result.shifted else []
    shifts = [key for key in result.main_keys if key in (*result.shifted, *volumes)]
    shifts = ["event_rate"] if "event_rate" in shifts else shifts[:1]
    keys = (
        [*result.short[:1], *shifts] if is_about_the_aim(result) else [*shifts, *result.short[:1]]
    )
    found = [_breach(wording, result, limit) for limit in result.breached[:1]]
    found += [against(wording, result, key) for key in dict.fromkeys(keys)]
    if result.drift.alarm and not found:
        return [msg("the mix of scores has moved.")]
    return found[:2] or [against(wording, result, key) for key in result.moved[:1]]


def cause(wording: Wording, result: Recheck) -> str:
    """Why the figures moved, if they did and that can be told."""
    words, causes = wording.words, result.causes
    sentences = {
        ("mix", 1): msg(
            "By their scores, the {cases} coming in are {likelier}.",
            cases=words.cases,
            likelier=words.likelier,
        ),
        ("mix", 0): msg("Other scores are coming in."),
        ("mix", -1): msg("The scores coming in point to fewer {events}.", events=words.events),
        ("outcomes", 1): msg("The same scores now bring more {events}.", events=words.events),
        ("outcomes", 0): msg("The same scores now turn out worse."),
        ("outcomes", -1): msg("The same scores now bring fewer {events}.", events=words.events),
        ("scale", 0): msg(
            "The scores have moved, while {events} are as common as before. Check that the scores "
            "are on the same scale, and come from the same model and inputs.",
            events=words.events,
        ),
    }
    return together([*map(sentences.__getitem__, causes.items()), _CALLS_FOR.get((*causes,), "")])


def _breach(wording: Wording, result: Recheck, limit: Limit) -> str:
    breach = wording.breach(limit, result.checks[limit.key].actual.value)
    if limit.key not in TOTALS:
        return msg("the rule now breaks {limit}.", limit=breach)
    return msg(
        "the rule now breaks {limit}, scaled to {size} {cases}.",
        limit=breach,
        size=count(result.decision.promise.cases),
        cases=wording.words.cases,
    )


def against(wording: Wording, result: Recheck, key: str) -> str:
    """Half a sentence with a figure and its reference."""
    check = result.checks[key]
    now, then = (_written(wording, key, one) for one in (check.actual, check.promised))
    now = msg("about {amount}", amount=now) if key in MONEY else now
    blanks = {"name": _named(wording, result, key), "actual": now, "promised": then}
    if result.before:
        return msg("{name} is {actual}, against {promised} before.", **blanks)
    return msg("{name} is {actual}, against {promised} promised.", **blanks)


def far_off(wording: Wording, result: Recheck, key: str, when: str) -> str:
    """Says that the estimate from scores alone missed these periods' figure."""
    return msg(
        "The estimate from scores alone has been far off: for {when} it gave {name} as {estimate}, "
        "and the fact was {actual}.",
        when=when,
        name=_named(wording, result, key),
        estimate=_written(wording, key, result.estimated[key]),
        actual=_written(wording, key, result.checks[key].actual),
    )


def _written(wording: Wording, key: str, figure: Estimate) -> str:
    """For a sentence, in which money has no more digits than its noise supports."""
    if key in MONEY:
        return wording.rough_money.write(within_noise(figure).value)
    return wording.style(key).write(figure.value)


def _called(wording: Wording, key: str) -> str:
    """In quotation marks, since a name such as "Passes that are right" fits no sentence."""
    return wording.in_sentence(key) if key == "profit" else msg("“{text}”", text=wording.name(key))


def _named(wording: Wording, result: Recheck, key: str) -> str:
    name = _called(wording, key)
    if key not in TOTALS:
        return name
    size, cases = count(result.decision.promise.cases), wording.words.cases
    return msg("{name}, scaled to {size} {cases},", name=name, size=size, cases=cases)


def estimate_note(wording: Wording, result: Recheck) -> str:
    """The aim, as estimated from the scores alone."""
    promise = result.decision.promise
    if not (key := next((key for key in result.main_keys if key in result.estimated), None)):
        return ""
    found = result.estimated[key]
    shown = wording.rough_money(within_noise(found)) if key in MONEY else wording.figure(key, found)
    return msg(
        "From the scores alone, {name} should be {estimate}, against {promised} promised.",
        name=_named(wording, result, key),
        estimate=shown.full,
        promised=_written(wording, key, promise.figures[key]),
    )


def blind_spot(decision: Record) -> str:
    """What an estimate from the scores alone cannot see."""
    return together([_BLIND, "" if decision.promise.steps else _ROUGH])


# What moved, and what to do


def what_moved(wording: Wording, result: Recheck) -> list[str]:
    """A sentence each on the mix of scores, the level and the ranking."""
    drift = result.drift
    notes: list[str] = [
        *partly_known(wording, result),
        msg(
            "{verdict}: PSI {psi}, where the alarm is at {alarm}.",
            verdict=_MIX[drift.alarm],
            psi=decimal(float(drift.psi)),
            alarm=decimal(float(drift.limit())),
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


def partly_known(wording: Wording, result: Recheck) -> list[str]:
    """What the missing outcomes keep from being judged, if anything."""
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


def _next_steps(wording: Wording, result: Recheck, history: History) -> list[str]:
    if history.has_passed:
        return [msg("It has passed. Find out what happened then, and watch the next period.")]
    steps: list[str] = []
    status, remedy = history.status, history.remedy
    ranking = result.checks.get("roc_auc")
    if history.cases.unscored:
        steps.append(msg("Find out why so many cases have no score. The figures leave them out."))
    if result.drift.alarm or result.causes.keys() & {"mix", "scale"}:
        steps.append(
            msg(
                "Find out why the scores moved: other customers, or a change in the model’s inputs."
            )
        )
    if result.event_level and result.event_level[0]:
        steps.append(msg("Recalibrate on recent outcomes, and choose the cutoff again."))
    if ranking and ranking.moved < 0:
        steps.append(
            msg("Ask for the model to be retrained, since no cutoff mends a weaker ranking.")
        )
    if unpromised(result.timeline.cases):
        steps.append(msg("Save the decision again from its data, so that all of it can be judged."))
    elif status == "unknown":
        steps.append(msg("Check again when more outcomes are in."))
    if not steps and history.is_no_news:
        steps.append(msg("Check it on later cases, once it is in use."))
    if not steps and status == "holds":
        steps.append(msg("Keep the rule, and check again next period."))
    if not steps:
        steps.append(msg("Choose the cutoff again on recent data, and watch the next period."))
    return [*steps, *([remedy_note(wording, result, remedy)] if remedy else [])]


def remedy_note(wording: Wording, result: Recheck, remedy: Remedy) -> str:
    """What another cutoff would do."""
    rule, name = wording.rule(remedy.threshold), _called(wording, remedy.key)
    write = wording.style(remedy.key).write
    if remedy.key not in result.aims:
        return msg("To bring the volume back to what was promised, {rule}.", rule=rule)
    if not remedy.helps and result.decision.plan.goal.limits:
        return msg("No single cutoff would do better within the limits.")
    if not remedy.helps:
        return msg("No single cutoff would do better on these {cases}.", cases=wording.words.cases)
    blanks = {"rule": rule, "name": name, "value": _written(wording, remedy.key, remedy.expected)}
    if (result.failing or remedy.mends_limits) and remedy.restores and not result.before:
        return msg(
            "To get back to what was expected, {rule}: {name} would be about {value}.", **blanks
        )
    if remedy.mends_limits:
        return msg(
            "No cutoff gives all that was expected. To meet the limits, {rule}: {name} would be "
            "about {value}.",
            **blanks,
        )
    gain = (wording.rough_money.write if remedy.key == "profit" else write)(roughly(remedy.gain))
    blanks = {"rule": rule, "name": name, "gain": gain}
    if result.short and not result.before:
        return msg(
            "No cutoff gives what was expected. The best is to {rule}, which wins back about "
            "{gain} of {name}.",
            **blanks,
        )
    return msg("Re-tuning to “{rule}” would gain about {gain} in {name}.", **blanks)


# Tables, and the chart


def _promised_and_actual(wording: Wording, result: Recheck, when: str) -> Grid:
    rows: list[Row] = []
    for key in result.main_keys:
        if check := result.checks.get(key):
            figures = (wording.figure(key, check.promised), wording.figure(key, check.actual))
            cells: list[Cell] = [wording.name(key), *figures, _MOVES[check.moved]]
            rows.append(Row(cells, _note(wording, key, result.aims), not rows))
    top = [
        Heading(msg("Figure"), key="figure"),
        Heading(reference(result), INTERVAL, "promised"),
        Heading(_dated(msg("Actual"), when), INTERVAL, "actual"),
        Heading(msg("Change"), key="change"),
    ]
    widened = delong_note(result.sweep.ranking) if result.sweep else ""
    return Grid(
        title(result), top, rows, together([_volume_note(wording, result.decision), widened])
    )


def _promised_and_estimated(wording: Wording, result: Recheck, when: str) -> Grid:
    """Volumes need no outcome, so they are counted, and the rest is estimated."""
    decision, aims = result.decision, aims_of(result.timeline.cases)
    rows: list[Row] = []
    for key in result.main_keys:
        is_counted = key not in result.estimated
        if key != "roc_auc":
            now = result.checks[key].actual.value if is_counted else result.estimated[key]
            figures = (wording.figure(key, one) for one in (decision.promise.figures[key], now))
            note = msg("counted") if is_counted else _note(wording, key, aims)
            rows.append(Row([wording.name(key), *figures], note, not rows))
    top = [
        Heading(msg("Figure"), key="figure"),
        Heading(msg("Promised"), INTERVAL, "promised"),
        Heading(_dated(msg("From scores alone"), when), INTERVAL, "estimated"),
    ]
    return Grid(msg("Promised against estimated"), top, rows, _volume_note(wording, decision))


def _note(wording: Wording, key: str, aims: Sequence[str]) -> str:
    return listed([wording.technical(key), msg("the aim") if [key] == [*aims] else ""])


def _dated(name: str, when: str) -> str:
    return msg("{title}, {when}", title=name, when=when) if when else name


def _volume_note(wording: Wording, decision: Record) -> str:
    return msg(
        "Totals are for {size} {cases} in every column.",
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
    decision = result.decision
    offers = decision.plan.tiers.offers if decision.plan.tiers else ()
    mixes = zip(offers, decision.promise.tier_shares, result.tier_shares, strict=True)
    rows = [Row([offer.name, PERCENT(then), PERCENT(now)]) for offer, then, now in mixes]
    return Grid(msg("Tier mix"), headings(msg("Tier"), msg("Promised"), msg("Actual")), rows)


def _score_mix(result: Recheck) -> go.Figure:
    bins, drift = result.decision.promise.drift, result.drift
    names = [
        say(span(low, high)) if math.isinf(high - low) else f"{score(low)}–{score(high)}"
        for low, high in pairwise([-math.inf, *bins.edges, math.inf])
    ]
    figure = canvas(
        {"title": msg("Score"), "type": "category"}, rate_axis(msg("Share of cases")), legend=True
    )
    first = reference(result) if result.before else msg("At the decision")
    for name, shares, colour in zip(
        (first, msg("Now")), drift.shares, (NEUTRAL, ACCENT), strict=True
    ):
        marker = {"color": colour, "line": {"width": 0}}
        figure.add_bar(x=names, y=shares, name=literal(name), marker=marker, hoverinfo="y")
    return figure
