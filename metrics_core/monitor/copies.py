"""The same case in several files of scores: counted once where that is plain, and else asked."""

from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from metrics_core.base import Finding, msg, plural, quoted
from metrics_core.intake import FILTERED, Column, Predictions, is_index
from metrics_core.monitor.ledger import NO_ID, Answer, Hearing, Ledger, id_of
from metrics_core.numeric import Array
from metrics_core.sweep import UNKNOWN


@dataclass(frozen=True, eq=False)
class Copies:
    """Rows of an earlier file, and the same cases' rows in a later one."""

    old: Array
    new: Array
    is_plain: bool = True
    """If not, they share no more than their ids."""


def count_once(ledger: Ledger, file: int, hearing: Hearing) -> Array:
    """Let one row stand for each case that a file shares with an earlier one.

    Returns the row that stands for each of the file's own. It has the outcome known before.
    """
    start, moved = ledger.starts[file], np.arange(ledger.starts[file], ledger.starts[file + 1])
    ledger.outcome[moved] = UNKNOWN
    if "other-cases" in hearing.answers:
        ledger.apart.add(file)
        return moved
    is_free = ledger.stands[moved]

    def merge(earlier: int, copies: Copies) -> None:
        old, new = copies.old, copies.new
        # Without dates a case belongs to the file that first had it, since each file is a period.
        stays = np.full(len(old), not ledger.has_dates[file])
        stays |= (ledger.has_own and not earlier) & (ledger.scores[old] == ledger.scores[new])
        kept = np.where(stays, old, new)
        ledger.outcome[kept], ledger.home[kept] = ledger.outcome[old], ledger.home[old]
        ledger.stands[np.where(stays, new, old)] = False
        moved[new - start], is_free[new - start] = kept, False
        hearing.findings.append(_counted_once(ledger, earlier, file, len(old)))

    def copies_in(earlier: int) -> Copies | None:
        return _copies(ledger, earlier, file, start + np.flatnonzero(is_free), hearing)

    unsure = {}
    for earlier in reversed(range(file)):
        if (copies := copies_in(earlier)) and copies.is_plain:
            merge(earlier, copies)
        elif copies:
            unsure[earlier] = copies
    shared = {earlier: int(is_free[one.new - start].sum()) for earlier, one in unsure.items()}
    most = max(shared, key=shared.__getitem__, default=0)
    if shared.get(most) and _are_same(ledger, most, file, shared[most], hearing):
        for earlier in unsure:
            if copies := copies_in(earlier):
                merge(earlier, copies)
    return moved


def without_own_rows(ledger: Ledger, file: int, hearing: Hearing) -> Predictions:
    """A later file less the rows of the ledger's own, which has no dates and so is in no period.

    They would flatter the later ones. A file that has no others stays as it is.
    """
    later, rows = ledger.files[file], ledger.rows_of(file)
    copies = _copies(ledger, 0, file, rows, hearing)
    if not (copies and copies.is_plain) or "other-cases" in hearing.answers:
        return later
    names = _names(ledger, 0, file)
    if len(copies.new) == len(rows):
        message = msg("Every row of {new} is in {old} too, so it holds no later case.", **names)
        hearing.findings.append(Finding("repeated_ids", message))
        return later
    message = plural(
        "{n:,} row of {new} is in {old} too. It is no later case, and is left out.",
        "{n:,} rows of {new} are in {old} too. They are no later cases, and are left out.",
        len(copies.new),
        **names,
    )
    hearing.findings.append(Finding("rows_left_out", message))
    is_copy = np.isin(np.arange(len(later.table)), copies.new - ledger.starts[file])
    # A row with no score cannot be matched. One that stands among the copies is taken for one.
    is_among = np.arange(len(is_copy)) < np.flatnonzero(is_copy)[-1]
    is_copy |= is_among & np.isnan(ledger.scores[ledger.span(file)])
    excluded = (*later.excluded, (FILTERED, is_copy))
    return replace(later, data=later.data.within(~is_copy), excluded=excluded)


def _copies(ledger: Ledger, earlier: int, file: int, new: Array, hearing: Hearing) -> Copies | None:
    old, dates = ledger.rows_of(earlier), ledger.dates
    keys = [id_of(ledger.files[one]) for one in (earlier, file)]
    are_dated = ledger.has_dates[earlier] and ledger.has_dates[file]
    if not (len(old) and len(new)) or (are_dated and not np.isin(dates[old], dates[new]).any()):
        return None
    if not all(keys):
        copies = _same_rows(ledger, old, new, are_dated=are_dated)
        if are_dated and not copies:
            message = msg(
                "{old} and {new} have dates in common and no id, so a case in both counts twice.",
                **_names(ledger, earlier, file),
            )
            hearing.findings.append(Finding("repeated_ids", message))
        return copies
    case, scores = ledger.ids().codes, ledger.scores
    old = old[(case[old] != NO_ID) & np.isin(case[old], case[new])]
    new = new[np.isin(case[new], case[old])]
    if not len(old):
        return None
    if are_dated:
        old, new = _paired(*(rows[~np.isnat(dates[rows])] for rows in (old, new)), case, dates)
        # Two branches may each number the rows of the same month from 1.
        is_plain = (scores[old] == scores[new]).all() or not all(map(_counts_rows, keys))
        return Copies(old, new, is_plain) if len(old) else None
    twins = _paired(old, new, case, scores)
    if len(twins[0]) == min(len(old), len(new)):
        return Copies(*twins)
    latest = old[np.argsort(dates[old], kind="stable")[::-1]]
    return Copies(*_paired(latest, new, case), is_plain=False)


def _counts_rows(key: Column | None) -> bool:
    """Whether an id may only say where each row stands in its file."""
    if key is None or not key.is_whole:
        return False
    values = key.numbers.values
    return is_index(key) or (values[0] in (0, 1) and bool((np.diff(values) == 1).all()))


def _paired(old: Array, new: Array, *keys: Array) -> tuple[Array, Array]:
    """The rows that agree in every key, one to one: a first with a first, and so on."""

    def numbered(rows: Array) -> pd.DataFrame:
        frame = pd.DataFrame({place: key[rows] for place, key in enumerate(keys)})
        return frame.assign(nth=frame.groupby([*frame.columns]).cumcount(), row=rows)

    both = numbered(old).merge(numbered(new), on=[*range(len(keys)), "nth"])
    return both["row_x"].to_numpy(), both["row_y"].to_numpy()


def _same_rows(ledger: Ledger, old: Array, new: Array, *, are_dated: bool) -> Copies | None:
    """With no id to go by: one file starts with all of the other, or is the other in another order.

    Tables of counts have the same scores every month, so sizes and known outcomes must agree too.
    """

    def described(rows: Array) -> Array:
        file = ledger.origin[rows[0]]
        data, places = ledger.files[file].data, rows - ledger.starts[file]
        sizes = (np.ones(len(rows)) if x is None else x[places] for x in (data.count, data.weight))
        days = ledger.dates[rows].astype(np.int64) * are_dated
        return np.array([data.outcome[places], ledger.scores[rows], days, *sizes])

    then, now, n = described(old), described(new), min(len(old), len(new))
    orders = [(np.arange(n), np.arange(n))]
    orders += [(np.lexsort(then), np.lexsort(now))] if len(old) == len(new) else []
    for first, second in orders:
        a, b = then[:, first], now[:, second]
        agree = (a[0] == b[0]) | (a[0] == UNKNOWN) | (b[0] == UNKNOWN)
        if agree.all() and (a[1:] == b[1:]).all() and np.ptp(a[1]) > 0:
            return Copies(old[first], new[second])
    return None


def _are_same(ledger: Ledger, earlier: int, file: int, n: int, hearing: Hearing) -> bool:
    why = plural(
        "{new} shares {n:,} id with {old}, but the score is not the same.",
        "{new} shares {n:,} ids with {old}, but the scores are not all the same.",
        n,
        **_names(ledger, earlier, file),
    )
    cases, key = ledger.decision.wording.words.cases, id_of(ledger.files[file])
    again = msg("No, the same {cases} at a later time: count both", cases=cases)
    others = msg("No, other {cases}: the ids only number the rows", cases=cases)
    titles: dict[Answer, str] = {"scored-again": again, "other-cases": others}
    titles = dict(reversed(titles.items())) if _counts_rows(key) else titles
    answer = hearing.ask("copies", why, titles | {"same-cases": msg("Yes: count each once")})
    if answer == "other-cases":
        ledger.apart.add(file)
    return answer == "same-cases"


def _counted_once(ledger: Ledger, earlier: int, file: int, n: int) -> Finding:
    message = plural(
        "{n:,} row of {new} is in {old} too, and is counted once.",
        "{n:,} rows of {new} are in {old} too, and are counted once.",
        n,
        **_names(ledger, earlier, file),
    )
    return Finding("rows_left_out", message)


def _names(ledger: Ledger, earlier: int, file: int) -> dict[str, str]:
    old, new = (quoted(ledger.files[one].table.name) for one in (earlier, file))
    return {"old": old, "new": new}
