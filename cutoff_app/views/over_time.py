"""Over time: whether a decision has held period by period, and what to expect of the latest."""

import math
from dataclasses import replace

import numpy as np

from cutoff_app.views import policy, recheck, timelines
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
from metrics_core.base import listing, msg, msg_in, quoted, together
from metrics_core.monitor import (
    NEED_NO_OUTCOME,
    SEVERITY,
    TOTALS,
    UNIT,
    History,
    PeriodLoads,
    Recheck,
    Series,
    Status,
    Timeline,
    Verdict,
    counted_periods,
    unpromised,
)
from metrics_core.numeric import Array, Estimate, Period
from metrics_core.study import RecheckResult
from metrics_core.wording import (
    COUNT,
    DECIMAL,
    PERCENT,
    UNDEFINED,
    Wording,
    between,
    count,
    joined,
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
    "Each period, and each run of them up to the latest, is held against what was expected when "
    "the cutoff was chosen. Among the periods that chose it, the later are held against the "
    "earlier. Where nothing has changed, an alarm is raised less than one time in twenty."
)
WAITING = msg("Before outcomes arrive")
_PARTIAL = msg("incomplete")
_NAMED_AT_MOST = 3
_PERIODS_IN_A_MEMO = 36


def sections(history: History) -> list[Section]:
    """What `cutoff evaluate` says with `--period`."""
    return [*_opening(history, by_period=True), periods_section(history), _limits_section(history)]


def recheck_sections(result: RecheckResult) -> list[Section]:
    """What `cutoff recheck` says: the page's verdict and figures, and its periods if asked."""
    history = result.history
    periods = [periods_section(history)] if result.period else []
    found = [
        *_opening(history, by_period=bool(result.period)),
        *_judged_sections(history),
        *periods,
        _limits_section(history),
    ]
    if part := history.outlook or (history.verdict if history.whole.known != "all" else None):
        found += [estimate_section(history, part), *recheck.estimated_sections(part, when(part))]
    if outlook := history.outlook:
        wording, remedy = history.cases.decision.wording, history.remedy_ahead
        notes = [recheck.remedy_note(wording, outlook, remedy)] if remedy else []
        found.append(Section("ahead", sentences=[*recheck.what_moved(wording, outlook), *notes]))
    return found


def disclosed_sections(history: History, *, every_period: bool = False) -> list[Section]:
    """The sections to hand over. There are none if they would describe a handful of cases."""
    if not history.may_disclose:
        return []
    most = None if every_period else _PERIODS_IN_A_MEMO
    found, is_news = [status_section(history)], not history.is_no_news
    if is_news:
        found += [_subject_section(history), *_judged_sections(history)]
    if is_news and (outlook := history.outlook):
        estimated, _ = recheck.estimated_sections(outlook, when(outlook))
        found += [estimate_section(history, outlook), estimated]
    if len(history.timeline.spans) > 1:
        title = per_unit(history.cases.decision.wording, key := history.followed[0])
        chart = Chart(title, lambda: timelines.disclosed_bars(history, key, title))
        table = periods_section(history, last=most, private=True)
        found.append(
            replace(table if is_news or every_period else Section("periods"), charts=[chart])
        )
    return [*found, _limits_section(history, most)]


def status_section(history: History) -> Section:
    """Whether it has held, and if not, why."""
    wording, earlier = history.cases.decision.wording, history.earlier
    notes = [recheck.cause(wording, history.lead.figures)] if history.since is not None else []
    if earlier and not history.goes_on:
        story = _story(wording, history, earlier)
        notes.append(msg("The rows that chose the cutoff were not steady. {story}", story=story))
    tone = _TONES[history.status]
    return Section("over_time", msg("Over time"), headline(wording, history), notes, tone=tone)


def _opening(history: History, *, by_period: bool) -> list[Section]:
    """A terminal has no colour to rely on, so the status is named."""
    section, change = status_section(history), history.lead.change
    is_over_time = by_period or (change and not change.periods.all())
    if is_over_time and len(history.timeline.spans) > 1:
        said: str = msg(
            "{status}. {why}", status=recheck.STATUS[history.status], why=section.conclusion
        )
    else:
        said = _as_a_whole(history.cases.decision.wording, history)
    return [replace(section, conclusion=said), _subject_section(history)]


def _judged_sections(history: History) -> list[Section]:
    if not (found := history.verdict):
        return []
    return recheck.judged_sections(history, found, when(found))


def estimate_section(history: History, part: Recheck) -> Section:
    """The estimate for cases whose outcomes are not in, and how far to trust it."""
    decision, wording = history.cases.decision, history.cases.decision.wording
    said = [_waiting_note(wording, part), recheck.estimate_note(wording, part), far_off(history)]
    caveats = [recheck.blind_spot(decision), "" if said[-1] else _past_errors(wording, history)]
    alerts = [Notice("info", together(caveats))]
    return Section("waiting", WAITING, together(said), alerts=alerts)


def periods_section(history: History, *, last: int | None = None, private: bool = False) -> Section:
    """A row for each period, or for the `last` so many. If `private`, none gives a case away."""
    method: list[str] = [_METHOD]
    if last and len(history.timeline.spans) > last:
        method.insert(0, msg("These are the last {n}. The workbook has them all.", n=last))
    notes = [] if private and history.outlook else [far_off(history)]
    return Section("periods", "", "", notes, [_by_period(history, last, private)], method=method)


def mix_section(history: History) -> Section:
    """The mix of scores in the periods that wait, or else in those of the verdict."""
    latest = history.outlook or history.lead.figures
    return recheck.mix_section(latest, stretch(latest.timeline, latest.periods))


def _subject_section(history: History) -> Section:
    return Section("subject", sentences=[subject(history.cases.decision.wording, history)])


def _limits_section(history: History, most: int | None = None) -> Section:
    """Of the limits per period. One that is not met has its sentence in the headline."""
    wording, loads = history.cases.decision.wording, history.period_loads
    notes = [one.note(wording) for one in loads if one.met]
    grids = [broken_periods(wording, one, most) for one in loads if one.broken.any()]
    return Section("period_limits", sentences=notes, grids=grids)


# Sentences


def headline(wording: Wording, history: History) -> str:
    """Whether the decision has held, and since when it has not."""
    line, lead = history.timeline, history.lead
    if history.verdict and len(line.spans) == 1:
        return _as_a_whole(wording, history)
    said: list[str] = (
        [] if history.verdict else [msg("Too few outcomes are known to judge it yet.")]
    )
    if history.earlier and history.goes_on:
        figure = recheck.reasons(wording, lead.figures)[0]
        said.append(_story(wording, history, history.earlier))
        said.append(msg("It has gone on in later cases, where {figure}", figure=figure))
    elif lead.change:
        said.append(_story(wording, history, lead))
    if history.verdict and (history.status == "unknown" or unpromised(history.cases)):
        said.append(sentence(_why_unknown(wording, history)))
    elif history.status == "holds" and history.is_no_news:
        steady = _counted(line, line.judged)
        said.append(msg("The figures were steady across {periods} of this data.", periods=steady))
    elif history.status == "holds":
        said.append(
            msg(
                "It has held: in {periods} with outcomes, it never fell short by more than noise.",
                periods=_counted(line, line.judged & ~line.is_own),
            )
        )
    return together([*said, *_alarms(wording, history)])


def _alarms(wording: Wording, history: History) -> list[str]:
    """What needs no outcome to be seen: cases with no score, and limits per period not met."""
    unmet = [one for one in history.period_loads if not one.met]
    notes = [*history.cases.unscored, *(one.note(wording) for one in unmet)]
    if unmet and not any(one.is_clearly_broken for one in unmet):
        notes.append(msg("That is too few periods over the limit to rule out chance."))
    return notes


def _as_a_whole(wording: Wording, history: History) -> str:
    """The status and its reason, with no word of periods."""
    found, status = history.lead.figures, recheck.STATUS[history.status]
    aims = [recheck.against(wording, found, key) for key in found.aims]
    moved = joined(map(wording.in_sentence, found.moved)) if found.moved else ""
    also = moved and msg("Moved beyond noise: {figures}.", figures=moved)
    alarms = _alarms(wording, history)
    if history.lead.change:
        why, *more = recheck.reasons(wording, found)
        more = more if found.failing else [*more, *aims]
    elif alarms and SEVERITY[history.status]:
        return msg("{status}. {why}", status=status, why=together([*alarms, *map(sentence, aims)]))
    elif history.status == "unknown":
        why, more = _why_unknown(wording, history), [also]
    elif also:
        why, *more = *aims, also
    else:
        why, more = msg("nothing has moved by more than noise."), aims
    lead = msg("{status}: {why}", status=status, why=why)
    return together([lead, *map(sentence, filter(None, more)), *alarms])


def _why_unknown(wording: Wording, history: History) -> str:
    if not history.verdict and any(one.broken.any() for one in history.period_loads):
        return msg("no outcomes are known yet.")
    if not history.verdict:
        return msg("no outcomes are known yet, and volumes and the mix raise no alarm.")
    if keys := unpromised(history.cases):
        return msg(
            "the decision promised no figure for {names}, so it cannot be said to hold.",
            names=listing(map(wording.name, keys)),
        )
    if not history.verdict.aims:
        return msg("its aim cannot be checked on these {cases}.", cases=wording.words.cases)
    return msg("there are too few {events} to judge.", events=wording.words.events)


def _story(wording: Wording, history: History, verdict: Verdict) -> str:
    """When the periods changed, and the figures that show it."""
    line, change, since = history.timeline, verdict.change, history.start_of(verdict)
    assert change, "there is a story only where something changed"
    figure, *more = recheck.reasons(wording, change.figures) or [""]
    if since is None:
        blanks = {
            "when": stretch(verdict.timeline, change.periods),
            "periods": _counted(line, line.judged),
        }
        story = msg("It changed for a time, in {when}.", when=blanks["when"])
        if change.figures.failing and not change.figures.has_no_aim and line.judged.any():
            story = msg("It fell short in {when}, out of {periods} judged.", **blanks)
    elif not recheck.is_about_the_aim(change.figures):
        start = line.spans[since].in_sentence(line.period, in_full=True)
        story = msg("Changed since {start}: {figure}", start=start, figure=figure)
        return together([story, *map(sentence, more)])
    else:
        start, before = line.spans[since].in_sentence(line.period), line.order < since
        in_use = line.judged & before & ~line.is_own
        blanks = {"start": start, "periods": _counted(line, in_use)}
        if not line.judged[before].any():
            story = msg("It has fallen short from the start, since {start}.", start=start)
        elif history.moved[before].any() or not in_use.any():
            story = msg("It has fallen short since {start}.", start=start)
        else:
            story = msg("It held for {periods}, and has fallen short since {start}.", **blanks)
    return together([story, figure and msg("In that time, {figure}", figure=figure)])


def subject(wording: Wording, history: History) -> str:
    """Which decision is judged, and on which rows."""
    decision, line, whole = history.cases.decision, history.timeline, history.whole
    rule = msg(
        "The decision to {rule}, made on {file}.",
        rule=policy.rule(wording, decision.plan.policy),
        file=quoted(decision.data.file),
    )
    outcomes = msg(
        "Outcomes are known for {known} of {size} {cases} ({share}).",
        known=count(whole.outcomes_known),
        size=count(whole.volume),
        cases=wording.words.cases,
        share=percent(whole.outcomes_known / whole.volume),
    )
    notes = [finding.message for finding in history.findings]
    # The rows of the promise itself are no evidence that the decision holds on others.
    if line.is_own.all():
        notes.append(msg("These are the rows that the decision itself was made on."))
    elif (own := line.judged & line.is_own).any():
        notes.append(
            msg(
                "This includes {periods} of the rows that the decision itself was made on.",
                periods=_counted(line, own),
            )
        )
    return together([rule, outcomes, *notes])


def _waiting_note(wording: Wording, part: Recheck) -> str:
    if part.known != "none":
        return ""
    blanks = {
        "size": count(part.volume),
        "cases": wording.words.cases,
        "when": stretch(part.timeline, part.periods),
    }
    if not part.outcomes_known:
        return msg("No outcome is known yet for the {size} {cases} of {when}.", **blanks)
    share = percent(part.outcomes_known / part.volume)
    return msg(
        "In {when}, outcomes are known for {share} of {size} {cases}.", share=share, **blanks
    )


def far_off(history: History) -> str:
    """What goes beside the estimate from scores alone, if it has missed badly."""
    if not history.far_off:
        return ""
    key, found = history.far_off
    wording = history.cases.decision.wording
    return recheck.far_off(wording, found, key, stretch(found.timeline, found.periods))


def _past_errors(wording: Wording, history: History) -> str:
    key = history.followed[0]
    if not (found := history.mean_miss(key)):
        return ""
    return msg(
        "In the {periods} with outcomes, its average error in “{name}” was {mean}.",
        periods=_counted(history.timeline, found[0]),
        name=per_unit(wording, key),
        mean=wording.style(key).write(found[1]),
    )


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


def when(result: Recheck) -> str:
    """Its periods, for a title."""
    return stretch(result.timeline, result.periods, as_title=True)


def stretch(line: Timeline, periods: Array, *, as_title: bool = False) -> str:
    """Some periods in a phrase: from one to another, or each by name, or how many."""
    places = np.flatnonzero(periods)
    if len(places) > 1 and line.spans[places[0]].is_of_strays:
        places = places[1:]
    names = [line.spans[place].in_sentence(line.period) for place in places]
    is_unbroken = places[-1] - places[0] == len(places) - 1
    if as_title and len(places) > 2 and is_unbroken:
        return between(names[0], names[-1])
    if len(places) <= _NAMED_AT_MOST:
        return joined(names)
    blanks = {"periods": _counted(line, len(places)), "first": names[0], "last": names[-1]}
    if is_unbroken:
        return msg("the {periods} from {first} to {last}", **blanks)
    return msg("{periods} between {first} and {last}", **blanks)


def _counted(line: Timeline, periods: Array | int) -> str:
    has_files = any(span.file for span in line.spans)
    return counted_periods(None if has_files else line.period, int(np.sum(periods)))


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

    line, rows = history.timeline, []
    cases, known = line.tally.cases, line.tally.share_known
    for at in line.order[-last if last else None :]:
        span, status = line.spans[at], history.statuses[at]
        cells: list[Cell] = [
            span.name(line.period),
            recheck.STATUS[status],
            COUNT(float(cases[at])),
            PERCENT(float(known[at])),
            *(cell(key, series[at]) for _, key, series in columns),
            UNDEFINED if np.isnan(history.psi[at]) else DECIMAL(float(history.psi[at])),
        ]
        rows.append(Row(cells, _PARTIAL if span.is_partial else "", status == "broken"))
    headings = [
        Heading(PERIOD_NAMES[line.period] if line.period else msg("File"), key="period"),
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
