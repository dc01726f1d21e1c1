"""Sentences about a decision's periods, and about limits per period."""

from collections.abc import Callable
from functools import partial

import numpy as np

from cutoff_app.words import recheck as pooled
from cutoff_app.words.figures import between, count, day, month, percent
from cutoff_app.words.grammar import joined, lowered, sentence
from cutoff_app.words.voice import Wording
from metrics_core.base import msg, msg_in, plural, quoted, together
from metrics_core.decision.history import History
from metrics_core.decision.recheck import TOTALS
from metrics_core.decision.timeline import UNIT
from metrics_core.numeric import Array, Period
from metrics_core.periods.calendar import Span
from metrics_core.periods.pace import PeriodLoads

PERIOD_NAMES: dict[Period, str] = {
    "day": msg_in("period", "Day"),
    "week": msg_in("period", "Week"),
    "month": msg_in("period", "Month"),
    "quarter": msg_in("period", "Quarter"),
}
METHOD = msg(
    "A period is judged once half of its outcomes are known. Each period, and each run of them up "
    "to the latest, is held against the promise, allowing for how many there are: where nothing "
    "has changed, an alarm is raised less than one time in twenty."
)
_COUNTED: dict[Period | None, Callable[[int], str]] = {
    "day": lambda n: plural("{n:,} day", "{n:,} days", n),
    "week": lambda n: plural("{n:,} week", "{n:,} weeks", n),
    "month": lambda n: plural("{n:,} month", "{n:,} months", n),
    "quarter": lambda n: plural("{n:,} quarter", "{n:,} quarters", n),
    None: lambda n: plural("{n:,} period", "{n:,} periods", n),
}
_NAMED_AT_MOST = 3


def span_name(span: Span, period: Period | None) -> str:
    """As a table or an axis has it."""
    if span.start is None:
        return span.file
    if period == "quarter":
        return msg("Q{number} {year}", number=(span.start.month + 2) // 3, year=span.start.year)
    return month(span.start) if period == "month" else day(span.start)


def _in_sentence(period: Period | None, span: Span) -> str:
    if span.start is None:
        return quoted(span.file)
    name = span_name(span, period)
    return msg("the week of {day}", day=name) if period == "week" else name


def _counted(history: History, periods: Array | int) -> str:
    has_files = any(span.start is None for span in history.spans)
    return _COUNTED[None if has_files else history.period](int(np.sum(periods)))


def stretch(history: History, periods: Array, *, as_title: bool = False) -> str:
    """Some periods in a phrase: from one to another, or each by name, or how many."""
    places, name = np.flatnonzero(periods), partial(_in_sentence, history.period)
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


def headline(wording: Wording, history: History) -> str:
    verdict, outlook = history.verdict, history.outlook
    broken = [
        period_limit_note(wording, one) for one in history.period_loads if one.is_clearly_broken
    ]
    if verdict is None:
        assert outlook, "periods that cannot be judged are waiting"
        moved = sentence(pooled.shift(wording, outlook)) if outlook.has_moved else ""
        breach = sentence(pooled.failure(wording, outlook))
        waiting = msg("Too few outcomes are known to judge it yet.")
        return together([waiting, breach or moved, *broken])
    if len(history.spans) == 1:
        return pooled.verdict(wording, verdict)
    return together([_story(wording, history), *broken, _latest_shift(wording, history)])


def _story(wording: Wording, history: History) -> str:
    judged, short, verdict = history.judged, history.short & history.judged, history.verdict
    assert verdict
    if (since := history.since) is not None and verdict.failing:
        start, before = _in_sentence(history.period, history.spans[since]), judged[:since]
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
    elif lack := pooled.not_promised(wording, history.cases.decision):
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
    figure = pooled.failure(wording, verdict)
    return together([story, figure and msg("In that time, {figure}", figure=figure)])


def _latest_shift(wording: Wording, history: History) -> str:
    """Said only where nothing worse is."""
    result = history.latest_shift
    if result is None or history.short.any() or (history.verdict and history.verdict.failing):
        return ""
    periods = history.waiting if result is history.outlook else history.focus
    figure = pooled.failure(wording, result) if result.breached else pooled.shift(wording, result)
    return msg("But in {when}, {figure}", when=stretch(history, periods), figure=figure)


def _own_rows(history: History) -> str:
    """They are no evidence that the decision holds on others."""
    if not history.is_later.any():
        return msg("These are the rows that the promise itself was made on.")
    if not (own := history.judged & ~history.is_later).any():
        return ""
    return msg(
        "This includes {periods} of the rows that the promise itself was made on.",
        periods=_counted(history, own),
    )


def subject(wording: Wording, history: History) -> str:
    tally, notes = history.tally, [finding.message for finding in history.findings]
    if any(origin.is_own for origin in history.cases.origins):
        notes.append(_own_rows(history))
    about = pooled.subject(wording, history.cases, tally.cases.sum(), tally.outcomes_known.sum())
    return together([about, *notes])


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


def waiting_note(wording: Wording, history: History) -> str:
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


def past_errors(wording: Wording, history: History) -> str:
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


def period_limit_note(wording: Wording, pace: PeriodLoads) -> str:
    limit, broken = pace.limit, int(pace.broken.sum())
    blanks = {
        "limit": wording.limit(limit),
        "periods": _COUNTED[limit.per](len(pace.spans)),
        "when": _in_sentence(limit.per, pace.spans[pace.worst]),
        "worst": wording.style(limit.key).write(pace.loads[pace.worst]),
    }
    if not broken:
        return msg(
            "The limit “{limit}” is kept in all of {periods}. The nearest is {when}, at {worst}.",
            **blanks,
        )
    if pace.met:
        return msg(
            "The limit “{limit}” is broken in {n:,} of {periods}, within the one in twenty that is "
            "allowed. The worst is {when}, at {worst}.",
            n=broken,
            **blanks,
        )
    return msg(
        "The limit “{limit}” is broken in {n:,} of {periods}. The worst is {when}, at {worst}.",
        n=broken,
        **blanks,
    )
