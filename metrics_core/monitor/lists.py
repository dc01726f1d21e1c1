"""A file that lists only the defaults, or only the others: which cases its silence speaks for."""

import math
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from metrics_core.base import Finding, msg, quoted, together
from metrics_core.choice import Action
from metrics_core.monitor.ledger import Answer, Hearing, Ledger
from metrics_core.numeric import Array
from metrics_core.sweep import UNKNOWN
from metrics_core.wording import day

_EXPECTED = 3
"""Where this many are to be expected on one side of the cutoff, finding none is no chance."""
_NEARLY_ALL = 0.95


@dataclass(frozen=True, eq=False)
class Listed:
    """Outcomes that are all of one kind, and so no fair sample until the others are known."""

    file: str
    rows: Array
    value: int
    rest: Array
    """The waiting rows that it would have named, had they turned out that way."""
    hearing: Hearing


def rest_of(ledger: Ledger, listed: Array, value: int) -> Array:
    """The other waiting rows, less any file, side of the cutoff or run of dates that a list skips.

    A declined applicant has no loan to repay, and last week's loans have had no time to fail.
    """
    is_listed = np.zeros(len(ledger.outcome), dtype=bool)
    is_listed[listed] = True
    waiting = ledger.stands & (ledger.outcome == UNKNOWN)
    files = np.unique(ledger.home[waiting & is_listed])
    rows = np.flatnonzero(waiting & np.isin(ledger.home, files))
    if is_listed[rows].all():
        return rows[:0]
    figures, actions = ledger.decision.promise.figures, ledger.actions
    for action, key in ((Action.FLAGGED, "precision"), (Action.PASSED, "false_omission_rate")):
        side = actions[rows] == action
        expected = side.sum() * abs(1 - value - figures[key].value) if key in figures else 0
        found = is_listed[rows[side]].sum()
        if expected >= _EXPECTED and found < min(expected, is_listed[rows].sum()) / 20:
            rows = rows[~side]
    each = (rows[ledger.home[rows] == file] for file in files)
    rows = np.concatenate([own[_covered(ledger.dates[own], is_listed[own])] for own in each])
    return rows[~is_listed[rows]]


def _covered(dates: Array, is_listed: Array) -> Array:
    """A mask of the rows outside any run of dates that is too long to have none by chance."""
    if not is_listed.any():
        return is_listed
    _, days = np.unique(dates, return_inverse=True)
    has_one = np.bincount(days, is_listed) > 0
    runs = has_one.cumsum()[days]
    expected = np.bincount(runs, ~has_one[days]) * is_listed.mean()
    return np.asarray(has_one[days] | (expected[runs] < 5 + math.log(has_one.sum())))


def is_complete(ledger: Ledger, listed: Listed) -> bool:
    """Whether the user says, or else the guess is, that the rest turned out the other way."""
    words, rest = ledger.decision.wording.words, listed.rest
    named, others = _kinds(ledger, listed)
    is_event = named is words.events
    dates = ledger.dates[rest]
    counted = msg("{n:,} more {cases}", n=len(rest), cases=words.cases)
    waiting = msg("That leaves {rest} with no outcome.", rest=counted)
    if not np.isnat(dates).any():
        first, last = day(dates.min().item()), day(dates.max().item())
        waiting = msg(
            "That leaves {rest} with no outcome, dated {first} to {last}.",
            rest=counted,
            first=first,
            last=last,
        )
    why = msg("{file} seems to list only {events}.", file=quoted(listed.file), events=named)
    question = msg("Are the rest all {others}?", others=others)
    yes = msg("Yes, they are all {others}", others=others)
    if is_event and words.phrasing == "credit":
        question, yes = msg("Did the rest repay?"), msg("Yes, the rest repaid")
    titles: dict[Answer, str] = {
        "list-complete": yes,
        "list-partial": msg("No, it is not known yet"),
    }
    titles = titles if is_event else dict(reversed(titles.items()))
    return listed.hearing.ask("rest", together([why, waiting]), titles, question) == "list-complete"


def _kinds(ledger: Ledger, listed: Listed) -> tuple[str, str]:
    """The words for what a list names, and for what it does not."""
    wording = ledger.decision.wording
    kinds = wording.words.events, wording.words.others
    return kinds if listed.value == wording.event.is_positive else kinds[::-1]


def fill_rest(ledger: Ledger, listed: Listed) -> None:
    """Take a list as complete."""
    ledger.outcome[listed.rows], ledger.outcome[listed.rest] = listed.value, 1 - listed.value
    message = msg(
        "{n:,} {cases} that {file} does not list are counted as {others}.",
        n=len(listed.rest),
        cases=ledger.decision.wording.words.cases,
        file=quoted(listed.file),
        others=_kinds(ledger, listed)[1],
    )
    listed.hearing.findings.append(Finding("outcomes_listed", message))


def release(ledger: Ledger, held: Sequence[Listed]) -> None:
    """Use each list whose rest has come in other files. Any other would skew its periods."""
    told = np.zeros((2, len(ledger.outcome)), dtype=bool)
    for one in held:
        told[one.value, one.rows] = True
    is_known = (ledger.outcome != UNKNOWN) | told.any(axis=0)
    for one in held:
        other = 1 - one.value
        is_contradicted = (told[other] | (ledger.outcome == other))[one.rows].any()
        if is_known[one.rest].mean() >= _NEARLY_ALL and not is_contradicted:
            ledger.outcome[one.rows] = one.value
            one.hearing.doubts.clear()
        else:
            message = msg(
                "{file} lists only {events}, so they count once the others’ outcomes are in.",
                file=quoted(one.file),
                events=_kinds(ledger, one)[0],
            )
            one.hearing.findings.append(Finding("outcomes_listed", message))
