"""Several files as one table: side by side by id or by position, or with a holdout file below."""

import re
from dataclasses import replace
from functools import reduce

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from metrics_core.base import Candidate, Doubt, Finding, InputError, listing, msg, plural, quoted
from metrics_core.intake.read.twins import (
    add_column,
    filled_from,
    has_scores,
    has_two_classes,
    named_outcomes,
    outcomes_to_agree,
)
from metrics_core.intake.table import names
from metrics_core.intake.table.column import Column
from metrics_core.intake.table.conditions import Condition
from metrics_core.intake.table.limits import check_cells, check_columns
from metrics_core.intake.table.table import CASE_COUNT, Table
from metrics_core.numeric import Array

Keys = tuple[Column, Column]
Pairing = tuple[Array, Array, list[Finding]]
"""For each joined row, its place in each file, or −1. And what there is to say about that."""
_MOST_MATCH = 0.9
_INDEX_NAME = re.compile(
    r"index|idx|level 0|(row|line|zeilen?) ?(id|no|nr|num.*|names?)?|行(番号)?"
)

LISTED = "listed"
"""The column that says whether a case is in a file that lists only some, and has no outcome."""
FROM_FILE = "cutoff_rows"
"""The column that tells the two files' rows apart."""
IN_HOLDOUT_FILE = Condition(FROM_FILE, "=", ("proof",))
IN_ORDER = Candidate(msg("Those in the same place"), {"id": ""})


class JoinError(InputError):
    """The files were read but not joined. `id_choices` are the columns to offer as their id."""

    def __init__(self, cause: InputError, choices: tuple[str, ...] = ()) -> None:
        super().__init__(cause.message, asks=cause.asks, column=cause.column)
        self.id_choices = choices


def join_tables(tables: list[Table], id_name: str | None, *, lists: bool = True) -> Table:
    """Join tables side by side, keeping every row, matched or not.

    An `id_name` of None is guessed, and an empty one asks for a join by position. With `lists`,
    a file that may list only the cases to which it happened gives the column `LISTED`.
    """
    if len(tables) == 1:
        return tables[0]
    choices, outcomes = _id_choices(tables), outcomes_to_agree(tables)
    try:
        joined = reduce(lambda left, right: _join(left, right, id_name, outcomes, lists), tables)
    except InputError as error:
        raise JoinError(error, choices) from None
    return replace(joined, id_choices=choices)


def _join(left: Table, right: Table, id_name: str | None, outcomes: set[str], lists: bool) -> Table:
    check_columns(len(left.columns) + len(right.columns) - 1, right.name)
    right = right.renamed(column.name for column in named_outcomes(left))
    keys = _keys(left, right, id_name)
    events = _list_of_events(left, right) if keys and lists else None
    if keys and events:
        left, right, keys = _each_listed_once(left, right, keys, events)
        events = min(left, right, key=len)
    listed = keys[events is right] if keys and events else None
    left_rows, right_rows, findings = (
        _by_id(left, right, keys, listed, outcomes) if keys else _in_order(left, right, outcomes)
    )
    columns = {name: column.take(left_rows) for name, column in left.columns.items()}
    added = {name: column.take(right_rows) for name, column in right.columns.items()}
    if id_name is None and (not keys or _are_counters(*keys)):
        _check_ids_agree(columns, added)
        if keys and (left_rows != right_rows).any():
            findings.append(_counter_in_doubt(left, right, keys))
        elif keys and is_index(keys[0]):  # a file is often numbered afresh once it is sorted
            findings = _in_order(left, right, outcomes)[2]
    key = None
    if keys:
        key = filled_from(columns[keys[0].name], added.pop(keys[1].name))
        columns[key.name] = key
        if id_name and not left.find(id_name):  # the name that was asked for must stay in use
            key = replace(columns.pop(key.name), name=keys[1].name, header=keys[1].header)
            columns = {key.name: key} | columns
    is_in_order = not keys or any(one.code == "joined_by_position" for one in findings)
    for name, column in added.items():
        # Two row numbers are neither two models nor two ids, so the first stands for both.
        if name not in left.columns or not _are_counters(left.columns[name], right.columns[name]):
            add_column(columns, column, outcomes, by_position=is_in_order)
    if events:
        is_listed = ((right_rows if events is right else left_rows) >= 0).astype(np.int8)
        columns[LISTED] = Column(LISTED, pa.chunked_array([is_listed]), events.layouts[0].file)
    return Table(
        columns,
        np.where(left_rows >= 0, left.lines[left_rows], right.lines[right_rows]),
        left.layouts + right.layouts,
        left.set_aside + right.set_aside,
        (*left.findings, *right.findings, *findings),
        joined_on=key.name if key else left.joined_on,
    )


def _list_of_events(left: Table, right: Table) -> Table | None:
    """The shorter file, if it has no scores and neither file has a column named as an outcome."""
    short, long = sorted((left, right), key=len)
    is_taken = left.find(LISTED) or right.find(LISTED)
    is_more = named_outcomes(left, right) or has_scores(short)
    return None if len(short) == len(long) or is_more or is_taken else short


def _each_listed_once(
    left: Table, right: Table, keys: Keys, events: Table
) -> tuple[Table, Table, Keys]:
    """It can happen twice to a case. A repeat with two classes could be a conflict, and stays."""
    if not any(map(has_two_classes, events.columns.values())):
        once = events.part(~ids(keys[events is right]).duplicated())
        left, right = (left, once) if events is right else (once, right)
    return left, right, (left.columns[keys[0].name], right.columns[keys[1].name])


def _in_order(left: Table, right: Table, outcomes: set[str]) -> Pairing:
    """The finding names the outcome if both files hold it, since that bears the pairing out."""
    files = {"left": quoted(left.name), "right": quoted(right.name)}
    if len(left) != len(right):
        message = plural(
            "{left} has {n:,} row and {right} has {other:,}, and they share no id column, so their "
            "rows cannot be paired. Add an id to both, or name the column that holds it.",
            "{left} has {n:,} rows and {right} has {other:,}, and they share no id column, so "
            "their rows cannot be paired. Add an id to both, or name the column that holds it.",
            len(left),
            other=len(right),
            **files,
        )
        raise InputError(message, asks="id")
    message = msg("{left} and {right} share no id, so their rows were paired in order.", **files)
    witness = min(outcomes.intersection(left.columns, right.columns), default=None)
    rows = np.arange(len(left))
    return rows, rows, [Finding("joined_by_position", message, witness)]


def _check_ids_agree(ours: dict[str, Column], theirs: dict[str, Column]) -> None:
    """An id that repeats cannot pair the rows, but it can show that they were paired wrongly."""
    for name, column in ours.items():
        twin = theirs.get(name)
        if twin is None or name not in names.ID or not column.is_id or _are_counters(column, twin):
            continue
        if not _agree(column, twin):
            message = msg(
                "Paired by their row numbers, {left} and {right} disagree about {column}. "
                "Name the id that they share, with one row for each id.",
                left=quoted(column.file),
                right=quoted(twin.file),
                column=quoted(name),
            )
            raise InputError(message, asks="id")


def _counter_in_doubt(left: Table, right: Table, keys: Keys) -> Doubt:
    name = keys[0].name
    why = msg(
        "{left} and {right} share only {column}, which looks like a row number. It pairs them "
        "rightly only if a case has the same number in both.",
        left=quoted(left.name),
        right=quoted(right.name),
        column=quoted(name),
    )
    title = msg("Those with the same {column}", column=quoted(name))
    by_number = Candidate(title, {"id": name}, column=name)
    return Doubt.of("join", why, [by_number, IN_ORDER] if len(left) == len(right) else [by_number])


def _by_id(
    left: Table, right: Table, keys: Keys, listed: Column | None, outcomes: set[str]
) -> Pairing:
    """Rows that share an id are told apart by other columns, or failing that by their order."""
    found = [ids(column) for column in keys]
    if not all(map(_is_key, found)):
        is_in_step = _agree(*keys)
        parts = _key_parts(left, right, keys, outcomes)
        if not (is_in_step and all(_agree(*part) for part in parts)):
            found = _completed(found, parts, 1 if is_in_step else _MOST_MATCH)
            is_in_step = not all(map(_is_key, found)) and _are_in_step(*found)
        if is_in_step:
            message = msg(
                "{column} repeats, and is the same row by row in {left} and {right}, so their "
                "rows were paired in order.",
                column=quoted(keys[0].name),
                left=quoted(keys[0].file),
                right=quoted(right.name),
            )
            rows = np.arange(len(left))
            return rows, rows, [Finding("joined_by_position", message, keys[0].name)]
        for column, own in zip(keys, found, strict=True):
            _check_no_repeats(column, own)
    return _match_ids(*keys, found[0], found[1], listed)


def _is_key(found: pd.Index) -> bool:
    return bool(found[found != ""].is_unique)


def _shared(left: Table, right: Table) -> list[Keys]:
    """Each column of the left file, with the right file's of the same name."""
    return [(column, twin) for name, column in left.columns.items() if (twin := right.find(name))]


def _key_parts(left: Table, right: Table, keys: Keys, outcomes: set[str]) -> list[Keys]:
    """The shared columns that could tell apart the rows of one id, likeliest first."""
    parts = [
        (column, twin)
        for column, twin in _shared(left, right)
        if column is not keys[0] and column.name not in outcomes
        if _is_occasion(column) or not _may_be_output(column)
    ]
    return sorted(parts, key=lambda part: (not _is_occasion(part[0]), is_index(part[0])))


def _is_occasion(column: Column) -> bool:
    return column.name in names.OCCASION or column.name in names.PERIOD or column.is_date


def _may_be_output(column: Column) -> bool:
    is_named = column.name in names.SCORE or column.name in names.PREDICTED
    return is_named or column.is_probability or bool(column.vector_length)


def _completed(found: list[pd.Index], parts: list[Keys], least: float) -> list[pd.Index]:
    """Each file's ids, with as many further columns written after them as it takes.

    A column must leave every row its match, as folds that each model drew for itself do not. One
    that names an occasion need leave only the share `least`, since each file may lack a few.
    """
    matches = _matches(*found)
    for part in parts:
        if all(map(_is_key, found)):
            break
        longer = [
            (own + " / " + _unpadded(ids(column))).where(own != "", "")
            for own, column in zip(found, part, strict=True)
        ]
        if (kept := _matches(*longer)) >= matches * (least if _is_occasion(part[0]) else 1):
            found, matches = longer, kept
    return found


def _matches(ours: pd.Index, theirs: pd.Index) -> int:
    """How many rows could each be given a row of the other file with the same id."""
    codes, distinct = _unpadded(ours.append(theirs)).factorize()
    counts = (np.bincount(own, minlength=len(distinct)) for own in np.split(codes, [len(ours)]))
    return int(np.minimum(*counts).sum())


def _unpadded(found: pd.Index) -> pd.Index:
    is_padded = found.str.startswith("0").any()  # far quicker to look for than to strip
    return found.str.replace(r"^0+(.)", r"\1", regex=True) if is_padded else found


def _match_ids(
    left: Column, right: Column, ours: pd.Index, theirs: pd.Index, listed: Column | None
) -> Pairing:
    """By ids that do not repeat. `listed` is a list of events’ id."""
    findings = []
    place = _places(ours, theirs)
    if (place < 0).any():
        loose = [_unpadded(ours), _unpadded(theirs)]
        if all(map(_is_key, loose)) and (
            ((relaxed := _places(*loose)) >= 0).sum() > (place >= 0).sum()
        ):
            place = relaxed
            message = msg(
                "One file has lost its ids’ leading zeros, so they were matched without them."
            )
            findings.append(Finding("ids_matched_loosely", message))
    if (place < 0).all():
        message = msg(
            "No id in {left} (such as {ours}) is also in {right} (such as {theirs}). "
            "Check the id column.",
            left=quoted(left.file),
            ours=listing(ours[:3]),
            right=quoted(right.file),
            theirs=listing(theirs[:3]),
        )
        raise InputError(message, asks="id")
    extra = np.setdiff1d(np.arange(len(theirs)), place)
    for column, other, lost in ((left, right, ours[place < 0]), (right, left, theirs[extra])):
        if len(lost) and other is not listed:
            message = msg(
                "{n:,} of the ids in {file} had no match in {other}: {ids}.",
                n=len(lost),
                file=quoted(column.file),
                other=quoted(other.file),
                ids=listing(lost, 5),
            )
            findings.append(Finding("unmatched_ids", message))
    left_rows = np.append(np.arange(len(ours)), np.full(len(extra), -1))
    return left_rows, np.append(place, extra), findings


def _check_no_repeats(column: Column, found: pd.Index) -> None:
    if len(repeats := ids(column)[found.duplicated() & (found != "")].unique()):
        message = msg(
            "In {file}, {column} repeats {ids}, so it is unclear which rows belong together. "
            "Keep one row for each id, or give each file the same rows in the same order, or a "
            "column that tells an id’s rows apart.",
            file=quoted(column.file),
            column=quoted(column.name),
            ids=listing(repeats, 5),
        )
        raise InputError(message, asks="id")


def _places(ours: pd.Index, theirs: pd.Index) -> Array:
    """Where each of our ids stands among theirs, or −1. A blank id matches nothing."""
    filled = np.flatnonzero(theirs != "")
    return np.append(filled, -1)[theirs[filled].get_indexer(ours)]


def id_columns(table: Table) -> list[Column]:
    """Columns that could tell the rows apart, likeliest first."""
    found = [
        column
        for column in table.columns.values()
        if column.name == table.joined_on or _could_be_id(column)
    ]
    return sorted(found, key=lambda c: (c.name != table.joined_on, is_index(c), not c.is_id))


def _could_be_id(column: Column) -> bool:
    if column.is_id:
        return column.is_unique or column.distinct_in_sample > 12
    is_text = not (column.is_numeric or column.vector_length)
    is_short = max(map(len, column.examples), default=99) < 65
    return is_text and column.is_unique and is_short and len(column.data) >= 10


def _id_choices(tables: list[Table]) -> tuple[str, ...]:
    """The names to offer as the id, likeliest first: any column that nearly never repeats."""
    likely = [column for table in tables for column in id_columns(table)]
    codes = [c for table in tables for c in table.columns.values() if c.is_whole and c.is_unique]
    ranked = sorted(likely + codes, key=is_index)
    return tuple(dict.fromkeys(column.name for column in ranked))


def ids(column: Column) -> pd.Index:
    """Ids as text, without the quoting or the ".0" that spreadsheets and pandas add."""
    bare = pc.replace_substring_regex(column.text, r"""^(?:="|')|(?:"|\.0+)$""", "")
    return pd.Index(bare.to_pandas())


def _keys(left: Table, right: Table, id_name: str | None) -> Keys | None:
    """Each file's id column, or None to pair the rows by position."""
    if id_name is not None:
        return _named_keys(left, right, id_name) if id_name else None
    keys = _guessed_keys(left, right)
    if keys and keys[0].is_unique and not any(map(is_index, keys)):
        return keys
    return _repeated_id(left, right) or keys


def _named_keys(left: Table, right: Table, name: str) -> Keys:
    """The column that the user named, and its like in a file that calls it something else."""
    own, other = left.find(name), right.find(name)
    if own and not other and (twin := _counterpart(own, right)):
        return own, twin
    if other and not own and (twin := _counterpart(other, left)):
        return twin, other
    return left.column(name, "id"), right.column(name, "id")


def _guessed_keys(left: Table, right: Table) -> Keys | None:
    """A real id if the files share one. Only otherwise, a column that counts the rows."""
    ours, theirs = id_columns(left), id_columns(right)
    shared = [
        (column, twin)
        for column, twin in _shared(left, right)
        if not column.unnamed
        if column in ours or twin in theirs or (len(left) >= 10 and _are_codes(column, twin))
    ]
    shared.sort(key=_rank)
    real = [pair for pair in shared if not _are_counters(*pair)]
    if serial := next((p for p in shared if p not in real and _is_named_id(p[0])), None):
        # An id that counts up may be a real one, so only what contradicts it takes its place.
        real = [pair for pair in real if not (_may_be_rank(pair[0]) or _agree(*pair))]
    if real and real[0][0].is_id and all(column.is_unique for column in real[0]):
        return real[0]
    renamed = [
        (column, twin)
        for column in ours[:4]
        for twin in theirs[:4]
        if not (_are_counters(column, twin) or _may_be_rank(column) or _may_be_rank(twin))
        if not (serial and _agree(column, twin))
    ]
    if matching := next((pair for pair in real + renamed if _match_well(*pair)), None):
        return matching
    if shared:
        return serial or shared[0]
    if not ours or not theirs:
        return None
    # A bare row index is an id only when both files hold the very same ones.
    named = all(column.is_id and not is_index(column) for column in (ours[0], theirs[0]))
    return (ours[0], theirs[0]) if named or _are_same(ours[0], theirs[0]) else None


def _repeated_id(left: Table, right: Table) -> Keys | None:
    """The finest id that both files hold and that repeats, such as a patient's."""
    shared = [
        (column, twin)
        for column, twin in _shared(left, right)
        if column.is_id and _is_named_id(column)
        if not _is_key(ids(column)) and (_could_be_id(column) or not _agree(column, twin))
        if not (_is_occasion(column) or column.name in names.FOLD or column.name in names.MODEL)
    ]
    return max(shared, key=lambda pair: pair[0].distinct_in_sample, default=None)


def _rank(pair: Keys) -> tuple[bool, bool, bool]:
    column, twin = pair
    return not column.is_id, not (column.is_unique and twin.is_unique), _may_be_rank(column)


def _is_named_id(column: Column) -> bool:
    return column.name in names.ID and not is_index(column)


def _may_be_rank(column: Column) -> bool:
    """The numbers from 1 up in any order, under a name that does not say that they are ids."""
    is_dense = column.is_whole and column.known_values.max() <= len(column.data)
    return is_dense and column.name not in names.ID


def _agree(column: Column, twin: Column) -> bool:
    """Whether they hold the same id row by row, wherever both have one."""
    return len(column.data) == len(twin.data) and _are_in_step(ids(column), ids(twin))


def _are_in_step(ours: pd.Index, theirs: pd.Index) -> bool:
    first, second = _unpadded(ours), _unpadded(theirs)
    same_length = len(first) == len(second)
    return same_length and not ((first != second) & (first != "") & (second != "")).any()


def _are_counters(column: Column, twin: Column) -> bool:
    """Whether the pair may only say where a row stood when its file was saved."""
    return is_index(column) or is_index(twin) or (_counts_up(column) and _counts_up(twin))


def is_index(column: Column) -> bool:
    """Row numbers by their name, in whatever order. Plain "id" is not one of those names."""
    is_named = bool(_INDEX_NAME.fullmatch(" ".join(names.words(column.name))))
    return (column.unnamed or is_named) and column.is_whole


def _counts_up(column: Column) -> bool:
    if not column.is_whole or column.known_values.min() > len(column.data):
        return False
    values = column.numbers.values
    return values[0] in (0, 1) and bool((np.diff(values) == 1).all())


def _are_codes(column: Column, twin: Column) -> bool:
    is_whole = column.is_whole and column.name not in names.SCORE
    return is_whole and column.is_unique and twin.is_unique


def _are_same(column: Column, twin: Column) -> bool:
    return set(ids(column)) == set(ids(twin))


def _overlap(column: Column, twin: Column) -> float:
    """The share of the shorter file's rows whose id the other has too."""
    fewer, more = sorted((ids(column), ids(twin)), key=len)
    return float(fewer.isin(more).mean())


def _match_well(column: Column, twin: Column) -> bool:
    return ids(column).is_unique and ids(twin).is_unique and _overlap(column, twin) >= 0.5


def _counterpart(column: Column, table: Table) -> Column | None:
    found = [c for c in id_columns(table) if not is_index(c) or _are_same(column, c)]
    return max(found[:4], key=lambda twin: _overlap(column, twin), default=None)


def with_holdout_rows(table: Table, later: Table) -> Table:
    """The rows of `table` and then of `later`, to be read with `prove_on=(IN_HOLDOUT_FILE,)`.

    A column that the later file lacks is blank there, and one that it alone has is dropped.
    """
    if not any(later.find(name) for name in table.columns):
        raise InputError(
            msg(
                "{later} has none of the columns of {file}, which are {columns}. To prove on it, "
                "give it the same names.",
                later=quoted(later.name),
                file=quoted(table.name),
                columns=listing(table.columns),
            )
        )
    _check_counted_alike(table, later)
    check_cells((len(table) + len(later)) * len(table.columns), later.name)
    columns = {
        name: _appended(column, later.find(name), len(later))
        for name, column in table.columns.items()
    }
    marks = [pa.repeat("first", len(table)), pa.repeat(IN_HOLDOUT_FILE.values[0], len(later))]
    return replace(
        table,
        columns=columns | {FROM_FILE: Column(FROM_FILE, pa.chunked_array(marks))},
        lines=np.concatenate([table.lines, later.lines]),
        layouts=table.layouts + later.layouts,
        set_aside=table.set_aside + later.set_aside,
        findings=table.findings + later.findings,
    )


def _check_counted_alike(table: Table, later: Table) -> None:
    files = {"later": quoted(later.name), "file": quoted(table.name)}
    if later.edges and later.edges[1:-1] != table.edges[1:-1]:
        raise InputError(msg("To prove on {later}, it needs the same bands as {file}.", **files))
    for name in (name for name in later.columns if not table.find(name)):
        if name == CASE_COUNT or names.is_count(name):
            message = msg(
                "{later} has the column {column}, and {file} does not. If it counts cases, give "
                "both files one. If not, remove it.",
                column=quoted(name),
                **files,
            )
            raise InputError(message)


def _appended(top: Column, bottom: Column | None, rows: int) -> Column:
    if bottom is None:
        parts = [top.data, pa.chunked_array([pa.nulls(rows, top.data.type)])]
    elif top.data.type == bottom.data.type and top.file_mark == bottom.file_mark:
        parts = [top.data, bottom.data]
    elif top.is_numeric and bottom.is_numeric and not top.is_id:
        # Each file's numbers are read by its own decimal mark, and in the first one's precision.
        kind = top.numbers.values.dtype
        values = (column.numbers.values.astype(kind) for column in (top, bottom))
        parts = [pa.chunked_array([pa.array(one, from_pandas=True)]) for one in values]
    else:
        parts = [top.text, bottom.text]
    return replace(top, data=pa.chunked_array([*parts[0].chunks, *parts[1].chunks]))
