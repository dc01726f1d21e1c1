"""Which row each later outcome goes to. Only one that waits is filled, unless the user says."""

from collections.abc import Sequence

import numpy as np
import pandas as pd

from metrics_core.base import Finding, InputError, listing, msg, plural, quoted, together
from metrics_core.monitor.copies import count_once
from metrics_core.monitor.ledger import NO_ID, Answer, Hearing, Ledger
from metrics_core.monitor.lists import Listed, fill_rest, is_complete, release, rest_of
from metrics_core.monitor.outcomes import Outcomes
from metrics_core.numeric import Array
from metrics_core.sweep import UNKNOWN

Step = tuple[int | Outcomes, Hearing]
"""A later file, as its place in the ledger or as outcomes."""


def match(ledger: Ledger, steps: Sequence[Step]) -> None:
    """Take the files in the order that they came. One with an open question changes nothing."""
    held: list[Listed] = []
    queue, seen = list(steps), int(ledger.has_own)
    for place, (read, hearing) in enumerate(queue):
        before = ledger.outcome.copy(), ledger.stands.copy(), ledger.home.copy()
        if isinstance(read, int):
            listed, seen = _take_scores(ledger, read, hearing), read + 1
        else:
            try:
                pairs = _pairs(ledger, read, hearing)
            except InputError as error:
                hearing.error = error.with_traceback(None)
                continue
            if place < len(steps) and _is_for_later_scores(pairs, seen, hearing):
                hearing.doubts, hearing.findings = [], []
                queue.append((read, hearing))
                continue
            listed = _take_outcomes(ledger, read, pairs[pairs["file"] < seen], hearing)
        # Another file may yet answer the question on a list of outcomes, if that is its only one.
        may_clear = isinstance(read, Outcomes) and not hearing.is_open
        if listed and is_complete(ledger, listed) and not hearing.is_open:
            fill_rest(ledger, listed)
        elif listed and (may_clear or not hearing.is_open):
            held.append(listed)
        if hearing.is_open:
            ledger.outcome, ledger.stands, ledger.home = before
    release(ledger, held)


def _take_scores(ledger: Ledger, file: int, hearing: Hearing) -> Listed | None:
    read = ledger.files[file]
    known = ledger.stands[ledger.span(file)] & (read.data.outcome != UNKNOWN)
    rows, values = count_once(ledger, file, hearing)[known], read.data.outcome[known]
    is_list = bool((values == ledger.decision.wording.event.is_positive).all())
    return _fill(ledger, read.table.name, rows, values, hearing, is_list=is_list, has_scores=True)


def _fill(
    ledger: Ledger,
    file: str,
    rows: Array,
    values: Array,
    hearing: Hearing,
    *,
    is_list: bool,
    has_scores: bool = False,
) -> Listed | None:
    """Give rows their outcomes, unless those are a list that leaves others waiting."""
    known = ledger.outcome[rows]
    differs = (known != UNKNOWN) & (known != values)
    if differs.any() and not _takes_newer(ledger, file, rows[differs], hearing, has_scores):
        rows, values = rows[~differs], values[~differs]
    if is_list and len(rows) and len(rest := rest_of(ledger, rows, int(values[0]))):
        return Listed(file, rows, int(values[0]), rest, hearing)
    ledger.outcome[rows] = values
    return None


def _takes_newer(
    ledger: Ledger, file: str, rows: Array, hearing: Hearing, has_scores: bool
) -> bool:
    """The guess is that a newer export is right, and that a file of outcomes only fills gaps."""
    why = plural(
        "{file} contradicts {n:,} outcome that is already known.",
        "{file} contradicts {n:,} outcomes that are already known.",
        len(rows),
        file=quoted(file),
    )
    titles: dict[Answer, str] = {
        "keep-known": msg("Those already known"),
        "take-newer": msg("Those in this file"),
    }
    if has_scores:
        others = msg("Both: these are other {cases}", cases=ledger.decision.wording.words.cases)
        titles = dict(reversed(titles.items())) | {"other-cases": others}
    takes = hearing.ask("conflict", why, titles) == "take-newer"
    done = msg("Its own are used.") if takes else msg("The earlier ones are kept.")
    hearing.findings.append(Finding("outcomes_differ", together([why, done])))
    return takes


def _pairs(ledger: Ledger, late: Outcomes, hearing: Hearing) -> pd.DataFrame:
    """Each outcome with every row that it could be for, from the earliest row to the latest."""
    ids = ledger.ids(late.id)
    given = pd.DataFrame({"case": ids.find(late.ids), "value": late.known, "id": late.ids})
    strays, given = int((given["case"] == NO_ID).sum()), given[given["case"] != NO_ID]
    if given.empty:
        raise InputError(
            msg(
                "No id in {file} (such as {ids}) is among the scored rows. Check the id column, "
                "or add the scores that they belong to.",
                file=quoted(late.table.name),
                ids=listing(late.ids[:3]),
            ),
            asks="id",
        )
    places = np.flatnonzero(ledger.stands & np.isin(ids.codes, given["case"]))
    places = places[np.argsort(ledger.dates[places], kind="stable")]
    rows = pd.DataFrame({"case": ids.codes[places], "row": places, "order": range(len(places))})
    rows = rows.assign(file=ledger.home[places], old=ledger.outcome[places])
    days = _days(ledger, late, given, rows, hearing)
    given["day"], rows["day"] = days or (np.nan, np.nan)
    given = given.drop_duplicates(["case", "day", "value"])
    if (twice := given.duplicated(["case", "day"])).any():
        raise InputError(
            msg(
                "{file} gives both outcomes for {ids}. Keep one row for each id.",
                file=quoted(late.table.name),
                ids=listing(given["id"][twice].head(100).tolist(), 3),
            )
        )
    given, has_day = given.assign(place=given.index), given["day"].notna()
    exact = given[has_day].merge(rows, on=["case", "day"])
    # Rows with no date can take an outcome of any date, and an outcome with none any row.
    open_, undated = given[~given["place"].isin(exact["place"])], rows["day"].isna()
    loose = [open_[open_["day"].isna()].merge(rows[~undated], on="case")]
    loose.append(open_.drop_duplicates("case", keep="last").merge(rows[undated], on="case"))
    pairs = pd.concat([exact, *loose], ignore_index=True).sort_values("order")
    if unused := strays + len(given) - pairs["place"].nunique():
        message = msg(
            "{unused:,} of the {n:,} outcomes in {file} match no scored row, and were not used.",
            unused=unused,
            n=len(late.known),
            file=quoted(late.table.name),
        )
        hearing.findings.append(Finding("unmatched_ids", message))
    return pairs


def _days(
    ledger: Ledger, late: Outcomes, given: pd.DataFrame, rows: pd.DataFrame, hearing: Hearing
) -> tuple[Array, Array] | None:
    """The dates of both, as numbers. None if the file's dates are those of its outcomes."""
    theirs = ledger.dates[rows["row"]]
    if late.date is None or np.isnat(theirs).all():
        return None
    named = (late.table.find(one.roles.date) for one in ledger.files if one.roles.date)
    is_alike = late.date.name in [column.name for column in named if column]
    if not is_alike and rows["case"].is_unique:
        return None
    ours = late.date.dates[late.rows[given.index]]
    tried = [theirs]
    if (ours.astype("datetime64[M]") == ours)[~np.isnat(ours)].all():  # it may name only months
        tried.append(theirs.astype("datetime64[M]").astype(theirs.dtype))
    first, *others = (np.where(np.isnat(x), np.nan, x.astype(np.int64)) for x in (ours, *tried))
    keys = pd.MultiIndex.from_arrays([given["case"], first])
    shares = [keys.isin(pd.MultiIndex.from_arrays([rows["case"], x])).mean() for x in others]
    share, second = max(shares), others[int(np.argmax(shares))]
    if share >= 0.9 or (is_alike and share >= 0.5) or np.isnan(first).all():
        return first, second
    if not is_alike:
        return None
    why = msg(
        "The ids in {file} are among the scored rows, but mostly with another {column}.",
        file=quoted(late.table.name),
        column=quoted(late.date.name),
    )
    titles: dict[Answer, str] = {
        "by-date": msg("Yes, another date is another case"),
        "by-id": msg("No, that is when the outcome came"),
    }
    titles = titles if share else dict(reversed(titles.items()))
    return (first, second) if hearing.ask("dates", why, titles) == "by-date" else None


def _is_for_later_scores(pairs: pd.DataFrame, seen: int, hearing: Hearing) -> bool:
    """Outcomes belong to the scores that came before them, unless they plainly do not."""
    earlier, ahead = pairs[pairs["file"] < seen], pairs[pairs["file"] >= seen]
    if not ahead["place"].isin(earlier["place"]).all():
        return True
    is_settled = {"keep-known", "take-newer"} & set(hearing.answers)
    latest = earlier.drop_duplicates("place", keep="last")
    if is_settled or (earlier["old"] == UNKNOWN).any():
        return False
    return bool((latest["old"] != latest["value"]).any() and (ahead["old"] == UNKNOWN).any())


def _take_outcomes(
    ledger: Ledger, late: Outcomes, pairs: pd.DataFrame, hearing: Hearing
) -> Listed | None:
    name, values = late.table.name, late.known
    # A few outcomes may all be of the commoner kind by chance.
    rate = ledger.decision.promise.figures.get("event_rate")
    chance = abs(1 - values[0] - rate.value) ** len(values) if rate else 0
    is_event = values[0] == ledger.decision.wording.event.is_positive
    is_list = bool((values == values[0]).all() and (is_event or chance < 0.001))
    waiting = pairs[pairs["old"] == UNKNOWN]
    known = pairs[~pairs["place"].isin(waiting["place"])].drop_duplicates("place", keep="last")
    if len(several := waiting["id"][waiting.duplicated("place")].unique()):
        answer = _which_row(name, several, hearing, is_list=is_list)
        if answer != "every-row":
            waiting = waiting.drop_duplicates(
                "place", keep="last" if answer == "latest-row" else "first"
            )
    chosen = pd.concat([waiting, known])
    rows, given = chosen["row"].to_numpy(), chosen["value"].to_numpy()
    return _fill(ledger, name, rows, given, hearing, is_list=is_list)


def _which_row(file: str, ids: Sequence[str], hearing: Hearing, *, is_list: bool) -> Answer:
    """Outcomes come in the order of their cases, but an event tends to be a customer's last row."""
    why = plural(
        "{n:,} id in {file} has several rows that wait for an outcome: {ids}.",
        "{n:,} ids in {file} have several rows that wait for an outcome: {ids}.",
        len(ids),
        file=quoted(file),
        ids=listing(ids, 3),
    )
    titles: dict[Answer, str] = {
        "earliest-row": msg("The earliest"),
        "latest-row": msg("The latest"),
        "every-row": msg("All of them"),
    }
    first: Answer = "latest-row" if is_list else "earliest-row"
    return hearing.ask("several", why, {first: titles[first]} | titles)
