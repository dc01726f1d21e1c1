"""Over time: whether a decision has held period by period, and what to expect of the latest."""

import math
from functools import partial

import numpy as np
import plotly.graph_objects as go

from cutoff_app.views import recheck, timelines
from cutoff_app.views.charts import literal
from cutoff_app.views.section import (
    INTERVAL,
    Cell,
    Chart,
    Grid,
    Heading,
    Notice,
    Row,
    Section,
    Tone,
)
from metrics_core.base import msg, msg_in, together
from metrics_core.monitor import (
    NEED_NO_OUTCOME,
    TOTALS,
    UNIT,
    History,
    PeriodLoads,
    Recheck,
    Series,
    Span,
    Status,
    counted_periods,
)
from metrics_core.numeric import Array, Estimate, Period
from metrics_core.wording import (
    COUNT,
    DECIMAL,
    PERCENT,
    UNDEFINED,
    Wording,
    between,
    count,
    joined,
    lowered,
    percent,
    sentence,
)

PERIOD_NAMES: dict[Period, str] = {
    "day": msg_in("period", "Day"),
    "week": msg_in("period", "Week"),
    "month": msg_in("period", "Month"),
    "quarter": msg_in("period", "Quarter"),
}
_TONES: dict[Status, Tone] = {
    "holds": "good",
    "watch": "warning",
    "broken": "error",
    "unknown": "info",
}
_METHOD = msg(
    "A period is judged once half of its outcomes are known. Each period, and each run of them up "
    "to the latest, is held against the promise, allowing for how many there are: where nothing "
    "has changed, an alarm is raised less than one time in twenty."
)
_PARTIAL = msg("incomplete")
_NAMED_AT_MOST = 3
_PERIODS_IN_A_MEMO = 36


def sections(history: History) -> list[Section]:
    """What a command says with `--period`."""
    return [
        status_section(history),
        _subject_section(history),
        periods_section(history),
        _limits_section(history),
    ]


def disclosed_sections(history: History, *, every_period: bool = False) -> list[Section]:
    """The sections to hand over. There are none if they would describe a handful of cases."""
    if not history.may_disclose:
        return []
    most = None if every_period else _PERIODS_IN_A_MEMO
    found = [status_section(history), _subject_section(history)]
    if history.verdict:
        when = stretch(history, history.focus, as_title=True)
        found += recheck.judged_sections(history.verdict, history.remedy, when)
    if history.outlook:
        when = stretch(history, history.waiting, as_title=True)
        estimated, _ = recheck.estimated_sections(history.outlook, when)
        found += [waiting_section(history, history.outlook), estimated]
    if len(history.spans) > 1:
        found += [periods_section(history, last=most, private=True), _aim_section(history)]
    return [*found, _limits_section(history, most)]


def status_section(history: History) -> Section:
    """Whether it has held, and if not, why."""
    return Section(
        "over_time",
        msg("Over time"),
        headline(history.cases.decision.wording, history),
        [recheck.cause(history.verdict)] if history.verdict else [],
        tone=_TONES[history.status],
    )


def waiting_section(history: History, outlook: Recheck) -> Section:
    """The estimate for the periods that wait for outcomes, and how far to trust it."""
    decision, wording = history.cases.decision, history.cases.decision.wording
    estimate = together([_waiting_note(wording, history), recheck.estimate_note(wording, outlook)])
    caveats = together([recheck.blind_spot(decision), _past_errors(wording, history)])
    heading = msg("Before outcomes arrive")
    return Section("waiting", heading, estimate, alerts=[Notice("info", caveats)])


def ahead_section(history: History, outlook: Recheck) -> Section:
    """What has moved in the periods that wait, and the cutoff that would restore their volume."""
    wording, remedy = history.cases.decision.wording, history.remedy_ahead
    notes = [recheck.remedy_note(wording, outlook, remedy)] if remedy else []
    return Section("ahead", sentences=[*recheck.what_moved(wording, outlook), *notes])


def periods_section(history: History, *, last: int | None = None, private: bool = False) -> Section:
    """A row for each period, or for the `last` so many. If `private`, none gives a case away."""
    method: list[str] = [_METHOD]
    if last and len(history.spans) > last:
        method.insert(0, msg("These are the last {n}. The workbook has them all.", n=last))
    return Section("periods", grids=[_by_period(history, last, private)], method=method)


def mix_section(history: History) -> Section:
    """The mix of scores in the periods that wait, or else in those of the verdict."""
    latest = history.outlook or history.verdict
    assert latest, "periods that cannot be judged are waiting"
    when = stretch(history, history.waiting if history.outlook else history.focus)
    return recheck.mix_section(latest, when)


def _subject_section(history: History) -> Section:
    return Section("subject", sentences=[subject(history.cases.decision.wording, history)])


def _aim_section(history: History) -> Section:
    key = history.followed[0]
    title = per_unit(history.cases.decision.wording, key)

    def draw() -> go.Figure:
        figure = timelines.against_promise(history, key, private=True)
        return figure.update_yaxes(title=literal(title))

    return Section("aim", charts=[Chart(title, draw)])


def _limits_section(history: History, most: int | None = None) -> Section:
    """Of the limits per period. One that is clearly broken has its sentence in the headline."""
    wording, loads = history.cases.decision.wording, history.period_loads
    notes = [one.note(wording) for one in loads if not one.is_clearly_broken]
    grids = [broken_periods(wording, one, most) for one in loads if one.broken.any()]
    return Section("period_limits", sentences=notes, grids=grids)


# Sentences


def headline(wording: Wording, history: History) -> str:
    """Whether the decision has held, and since when it has not."""
    verdict, outlook = history.verdict, history.outlook
    broken = [one.note(wording) for one in history.period_loads if one.is_clearly_broken]
    if verdict is None:
        assert outlook, "periods that cannot be judged are waiting"
        moved = sentence(recheck.shift(wording, outlook)) if outlook.has_moved else ""
        breach = sentence(recheck.failure(wording, outlook))
        waiting = msg("Too few outcomes are known to judge it yet.")
        return together([waiting, breach or moved, *broken])
    if len(history.spans) == 1:
        return recheck.verdict(wording, verdict)
    return together([_story(wording, history), *broken, _latest_shift(wording, history)])


def _story(wording: Wording, history: History) -> str:
    judged, short, verdict = history.judged, history.short & history.judged, history.verdict
    assert verdict
    if (since := history.since) is not None and verdict.failing:
        start, before = history.spans[since].in_sentence(history.period), judged[:since]
        if not before.any():
            story = msg("It has fallen short from the start, since {start}.", start=start)
        elif short[:since].any():
            story = msg(
                "It has fallen short since {start}, as it did in {n:,} of the {periods} before.",
                start=start,
                n=int(short[:since].sum()),
                periods=_counted(history, before),
            )
        else:
            story = msg(
                "It held for {periods}, and has fallen short since {start}.",
                periods=_counted(history, before),
                start=start,
            )
    elif short.any():
        story = msg(
            "It fell short in {when}, out of {periods} judged.",
            when=stretch(history, short),
            periods=_counted(history, judged),
        )
    elif verdict.failing:
        story = msg(
            "It falls short in {when}, taken as a whole.", when=stretch(history, history.focus)
        )
    elif lack := recheck.not_promised(wording, verdict):
        return sentence(lack)
    elif history.aim is None:
        return msg("Its aim cannot be checked on these files.")
    elif not history.has_enough:
        return msg("There are too few {events} to judge it yet.", events=wording.words.events)
    else:
        return msg(
            "It has held: in {periods} with outcomes, it never fell short by more than noise.",
            periods=_counted(history, judged),
        )
    figure = recheck.failure(wording, verdict)
    return together([story, figure and msg("In that time, {figure}", figure=figure)])


def _latest_shift(wording: Wording, history: History) -> str:
    """Said only where nothing worse is."""
    result = history.latest_shift
    if result is None or history.short.any() or (history.verdict and history.verdict.failing):
        return ""
    periods = history.waiting if result is history.outlook else history.focus
    figure = recheck.failure(wording, result) if result.breached else recheck.shift(wording, result)
    return msg("But in {when}, {figure}", when=stretch(history, periods), figure=figure)


def subject(wording: Wording, history: History) -> str:
    """Which decision is judged, and on which rows."""
    tally, notes = history.tally, [finding.message for finding in history.findings]
    if any(origin.is_own for origin in history.cases.origins):
        notes.append(_own_rows(history))
    about = recheck.subject(wording, history.cases, tally.cases.sum(), tally.outcomes_known.sum())
    return together([about, *notes])


def _own_rows(history: History) -> str:
    """The rows of the promise itself are no evidence that the decision holds on others."""
    if not history.is_later.any():
        return msg("These are the rows that the promise itself was made on.")
    if not (own := history.judged & ~history.is_later).any():
        return ""
    return msg(
        "This includes {periods} of the rows that the promise itself was made on.",
        periods=_counted(history, own),
    )


def _waiting_note(wording: Wording, history: History) -> str:
    waiting, tally = history.waiting, history.tally
    if not tally.outcomes_known[waiting].any():
        return msg(
            "No outcome is known yet for the {size} {cases} of {when}.",
            size=count(tally.cases[waiting].sum()),
            cases=wording.words.cases,
            when=stretch(history, waiting),
        )
    return msg(
        "In {when}, outcomes are known for {share} of {size} {cases}.",
        when=stretch(history, waiting),
        share=percent(tally.outcomes_known[waiting].sum() / tally.cases[waiting].sum()),
        size=count(tally.cases[waiting].sum()),
        cases=wording.words.cases,
    )


def _past_errors(wording: Wording, history: History) -> str:
    """How far the estimate can be trusted, by how it has done."""
    key = history.aim
    if key is None or (errors := history.errors(key)) is None:
        return ""
    record = msg(
        "In the {periods} with outcomes, it missed {name} by {mean} on average, and the fact fell "
        "outside its interval in {outside:,}.",
        periods=_counted(history, errors.periods),
        name=lowered(per_unit(wording, key)),
        mean=wording.style(key).write(errors.mean),
        outside=errors.outside,
    )
    verdict = history.verdict
    if verdict and "outcomes" in verdict.causes and history.since is not None:
        warning = msg("The same scores have lately turned out worse, so expect worse than this.")
        return together([record, warning])
    return record


def per_unit(wording: Wording, key: str) -> str:
    """A figure's name, with the volume that it is for if it needs one."""
    if key not in TOTALS:
        return wording.name(key)
    return msg(
        "{name} per {size} {cases}",
        name=wording.name(key),
        size=count(UNIT),
        cases=wording.words.cases,
    )


def stretch(history: History, periods: Array, *, as_title: bool = False) -> str:
    """Some periods in a phrase: from one to another, or each by name, or how many."""
    places, name = np.flatnonzero(periods), partial(Span.in_sentence, period=history.period)
    first, last = (name(history.spans[place]) for place in places[[0, -1]])
    is_unbroken = places[-1] - places[0] == len(places) - 1
    if as_title and len(places) > 2 and is_unbroken:
        return between(first, last)
    if len(places) <= _NAMED_AT_MOST:
        return joined(name(history.spans[place]) for place in places)
    if not is_unbroken:
        return msg(
            "{periods} between {first} and {last}",
            periods=_counted(history, periods),
            first=first,
            last=last,
        )
    return msg(
        "the {periods} from {first} to {last}",
        periods=_counted(history, periods),
        first=first,
        last=last,
    )


def _counted(history: History, periods: Array | int) -> str:
    has_files = any(span.start is None for span in history.spans)
    return counted_periods(None if has_files else history.period, int(np.sum(periods)))


# Tables with a row for each period


def _by_period(history: History, last: int | None, private: bool) -> Grid:
    wording, (aim, *others) = history.cases.decision.wording, history.followed
    actual = history.disclosed if private else history.actual
    columns = [(Heading(per_unit(wording, aim), INTERVAL, aim), aim, actual(aim))]
    if aim not in NEED_NO_OUTCOME:
        top = Heading(msg("From scores alone"), INTERVAL, "estimated")
        columns.append((top, aim, history.estimated(aim)))
    for key in others:
        value = actual(key).value
        bare = Series(value, *np.full((2, len(value)), np.nan))
        columns.append((Heading(per_unit(wording, key), key=key), key, bare))

    def cell(key: str, estimate: Estimate) -> Cell:
        return UNDEFINED if math.isnan(estimate.value) else wording.figure(key, estimate)

    cases, rows = history.tally.cases, []
    for at in range(len(history.spans))[-last if last else None :]:
        span, status = history.spans[at], history.statuses[at]
        cells: list[Cell] = [
            span.name(history.period),
            recheck.STATUS[status],
            COUNT(float(cases[at])),
            PERCENT(float(history.share_known[at])),
            *(cell(key, series[at]) for _, key, series in columns),
            UNDEFINED if np.isnan(history.psi[at]) else DECIMAL(float(history.psi[at])),
        ]
        rows.append(Row(cells, _PARTIAL if span.is_partial else "", status == "broken"))
    headings = [
        Heading(PERIOD_NAMES[history.period] if history.period else msg("File"), key="period"),
        Heading(msg("Status"), key="status"),
        Heading(sentence(wording.words.cases), key="cases"),
        Heading(msg("Outcomes known"), key="known"),
        *(top for top, _, _ in columns),
        Heading(msg("PSI"), key="psi"),
    ]
    return Grid(msg("By period"), headings, rows)


def broken_periods(wording: Wording, usage: PeriodLoads, most: int | None = None) -> Grid:
    """The periods that break a limit, in order of time: all, or the `most` that are worst."""
    limit = usage.limit
    places: Array = np.flatnonzero(usage.broken)
    worst = np.argsort(-np.abs(usage.loads[places] - limit.bound), kind="stable")[:most]
    rows = [
        Row(
            [usage.spans[at].name(limit.per), wording.figure(limit.key, float(usage.loads[at]))],
            _PARTIAL if usage.spans[at].is_partial else "",
        )
        for at in np.sort(places[worst])
    ]
    headings = [
        Heading(PERIOD_NAMES[limit.per or "day"], key="period"),
        Heading(wording.name(limit.key), key=limit.key),
    ]
    return Grid(msg("Periods that break a limit"), headings, rows)
