"""Which rows count: the filters, the split into training and later parts, and the holdout."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from difflib import get_close_matches

import numpy as np

from metrics_core.base import (
    Candidate,
    Doubt,
    Finding,
    InputError,
    Question,
    cached_property,
    listed,
    listing,
    msg,
    msg_in,
    plural,
    quoted,
    together,
)
from metrics_core.intake.infer.roles import Roles
from metrics_core.intake.infer.stacked import one_part_each
from metrics_core.intake.table import names
from metrics_core.intake.table.classes import truth
from metrics_core.intake.table.column import MAX_CLASSES, MOST_CLASSES, Column, classes_of
from metrics_core.intake.table.conditions import Condition
from metrics_core.intake.table.table import CASE_COUNT, Table
from metrics_core.numeric import Array

BLANK = msg_in("a cell", "blank")

_TRAINING, _VALIDATION, _TESTING = range(3)


@dataclass(frozen=True, eq=False)
class Selection:
    """Masks of a table's filtered, training, stray and held-out rows. No row is in two of them."""

    table: Table
    filtered: Array
    training: Array
    strays: Array
    """In no known part of the split."""
    held_out: Array

    @classmethod
    def of(cls, table: Table, roles: Roles) -> "Selection":
        """The selection that the roles describe, guessing nothing."""
        kept = _rows_meeting(table, roles.where, "where")
        training = held_out = np.zeros(len(table), dtype=bool)
        if roles.prove_on:
            held_out = kept & _rows_meeting(table, roles.prove_on, "prove_on")
        if roles.training and not roles.all_rows:
            training = kept & _training_rows(table, roles)
        strays = _stray_rows(table, roles, kept & ~training, held_out & ~training)
        return cls(table, ~kept, training, strays, held_out & ~training & ~strays)

    @cached_property
    def kept(self) -> Array:
        """A mask of the rows to choose on and the held-out rows."""
        return ~(self.filtered | self.training | self.strays)

    @cached_property
    def part(self) -> Table:
        """The kept rows alone. Only they are read, so no other row's cells can be at fault."""
        return self.table.part(self.kept)

    def spread(self, values: Array, fill: float) -> Array:
        """Values of the kept rows, at those rows' places in the table."""
        if self.part is self.table:
            return values
        whole = np.full(len(self.table), fill, dtype=values.dtype)
        whole[self.kept] = values
        return whole


def _training_rows(table: Table, roles: Roles) -> Array:
    if not (roles.split and roles.training):
        return np.zeros(len(table), dtype=bool)
    return Condition(roles.split, "=", roles.training).rows(table.column(roles.split))


def _stray_rows(table: Table, roles: Roles, kept: Array, held_out: Array) -> Array:
    """If every part is pooled, it does not matter which of them a row is in."""
    if not (roles.split and roles.strays) or (roles.all_rows and not roles.prove_on):
        return np.zeros(len(table), dtype=bool)
    column = table.column(roles.split)
    strays = kept & Condition(roles.split, "=", roles.strays).rows(column)
    for rows in (kept, held_out):  # such as later cases, which the split never reached
        if strays[rows].all():
            strays &= ~rows
    for condition in (*roles.where, *(roles.prove_on or ())):
        if condition.column == roles.split and condition.comparison == "=":
            strays &= ~condition.rows(column)
    return strays


def _rows_meeting(table: Table, conditions: Sequence[Condition], asks: Question) -> Array:
    """The rows that meet every condition, of which there must be some."""
    rows = np.ones(len(table), dtype=bool)
    for condition in conditions:
        column = table.column(condition.column, asks)
        rows &= (own := condition.rows(column))
        if not rows.any():
            problem = msg(
                "No row of {file} meets {conditions}.",
                file=quoted(table.name),
                conditions=describe_conditions(conditions if own.any() else [condition]),
            )
            held = msg(
                "{column} holds such values as {values}.",
                column=quoted(column.name),
                values=listing(column.examples[:8]),
            )
            if not column.examples:
                held = msg(
                    "{column} is blank on all or nearly all rows.", column=quoted(column.name)
                )
            raise InputError(together([problem, held]), asks=asks, column=column.name)
    return rows


def describe_conditions(conditions: Iterable[Condition]) -> str:
    """Conditions as a quoted list, to stand in a message."""
    return listed(quoted(condition, 120) for condition in conditions)


def row_findings(rows: Selection, roles: Roles, cases: Array | None = None) -> list[Finding]:
    """What the filters and the split left out. `cases` says how many times each row counts."""

    def number(mask: Array) -> int:
        return int(mask.sum() if cases is None else cases[mask].sum())

    found, column = [], quoted(roles.split)
    if roles.where:
        message = plural(
            "Kept the rows where {conditions}, which leaves out {n:,} row.",
            "Kept the rows where {conditions}, which leaves out {n:,} rows.",
            number(rows.filtered),
            conditions=describe_conditions(roles.where),
        )
        found.append(Finding("rows_filtered", message))
    if n := number(rows.training):
        message = plural(
            "Left out {n:,} training row, where {column} is {values}. A model looks better on "
            "the rows that it learned from.",
            "Left out {n:,} training rows, where {column} is {values}. A model looks better on "
            "the rows that it learned from.",
            n,
            column=column,
            values=listing(roles.training or ()),
        )
        found.append(Finding("training_rows_left_out", message, roles.split))
    elif roles.all_rows and _training_rows(rows.part, roles).any():
        message = msg(
            "Training rows are counted, where {column} is {values}. Unless their scores are "
            "out of fold, the model will do worse on new cases than it does here.",
            column=column,
            values=listing(roles.training or ()),
        )
        found.append(Finding("training_rows_used", message, roles.split))
    if n := number(rows.strays):
        classes = classes_of(rows.table.column(str(roles.split)))
        codes = np.unique(classes.codes[rows.strays])
        words = [classes.labels[code] for code in codes if code >= 0]
        message = plural(
            "Left out {n:,} row of no known part, where {column} is {values}. It could be a "
            "training row. To use it, give it a part, or name it in a filter.",
            "Left out {n:,} rows of no known part, where {column} is {values}. They could be "
            "training rows. To use them, give them a part, or name them in a filter.",
            n,
            column=column,
            values=listed([BLANK if codes[0] < 0 else "", listing(words, 6) if words else ""]),
        )
        found.append(Finding("part_unknown", message, roles.split))
    return found


def _part_named(text: str) -> int | None:
    """The place in `names.PARTS` of a value such as "1_Training", "Test set" or "out-of-time".

    >>> [_part_named(text) for text in ("train_val", "Hold-out", "test drive")]
    [0, 3, None]
    """
    words = [w for w in names.words(text) if not w.isdigit() and w not in names.PART_FILLER]
    for spelling in (["".join(words)], words):
        places = [next((i for i, p in enumerate(names.PARTS) if w in p), -1) for w in spelling]
        if places and min(places) >= 0:
            return _TRAINING if _TRAINING in places else max(places)
    return None


@dataclass(frozen=True)
class _Split:
    """A column that marks training and later rows."""

    column: Column
    parts: dict[str, int | None]
    """Each value's place in `names.PARTS`, if it is known."""
    strays: tuple[str, ...] = ()
    """The values whose rows are in no part, with "" for a blank."""
    is_sure: bool = True

    def values(self, *places: int | None) -> tuple[str, ...]:
        return tuple(value for value, place in self.parts.items() if place in places)


def _is_named(column: Column) -> bool:
    return names.is_only(column.name, names.SPLIT, names.PART_FILLER)


def _part_marked(column: Column) -> int | None:
    return None if column.name in names.VAGUE_PART else _part_named(column.name)


def may_be_split(column: Column) -> bool:
    """Whether a column has few values, and its name or one of them speaks of a part."""
    if column.distinct_in_sample > MAX_CLASSES or not column.examples:
        return False
    parts = [_part_marked(column), *map(_part_named, column.examples[:MOST_CLASSES])]
    return _is_named(column) or any(part is not None for part in parts)


def _split_in(column: Column, cases: Array | None) -> _Split | None:
    """The column read as a split, if it is one. `cases` says how many times each row counts."""
    if not may_be_split(column) or column.classes is None:
        return None
    marked = _part_marked(column)
    if marked is not None and (flag := _flag(column, marked, cases)):
        return flag
    parts = {label: _part_named(label) for label in column.classes.labels}
    known, strays = set(parts.values()) - {None}, _strays(column, parts, cases)
    real = [label for label in parts if label not in strays]
    if all(parts[label] is not None for label in real) and (len(known) > 1 or known == {_TRAINING}):
        return _Split(column, parts, strays)
    is_mostly_parts = _TRAINING in known and len(known) >= max(2, len(real) / 2)
    is_split = is_mostly_parts or (_is_named(column) and len(parts) > 1 and len(real) <= 4)
    is_folds = column.is_numeric and len(parts) > 3
    if None not in parts.values() or not is_split or is_folds:
        return None
    return _Split(column, parts, strays if _TRAINING in known else (), is_sure=False)


def _flag(column: Column, marked: int, cases: Array | None) -> _Split | None:
    """A yes in "is_train" is a training row. So may a no in "is_test" be, but that is less sure."""
    classes, words = classes_of(column), names.words(column.name)
    places: dict[bool | None, int] = {False: _TRAINING, True: marked}
    if words == ("training",):  # as often a course that someone took
        places = {}
    elif marked == _TRAINING:
        places[False] = _TESTING
    elif marked == _VALIDATION or words == ("test",) or "y" in words:  # or a check, or an outcome
        if len(words) < 2 or "y" in words:
            return None
        places = {}
    is_sure = places.get(True) == _TRAINING
    parts = {label: places.get(truth(label)) for label in classes.labels}
    strays = _strays(column, parts, cases)
    truths = [truth(label) for label in parts if label not in strays]
    is_yes_or_blank = is_sure and truths == [True] and (classes.codes < 0).any()
    is_yes_or_no = set(truths) == {False, True} and (len(truths) == 2 or not column.is_numeric)
    return _Split(column, parts, strays, is_sure) if is_yes_or_no or is_yes_or_blank else None


def _strays(column: Column, parts: dict[str, int | None], cases: Array | None) -> tuple[str, ...]:
    """The values that name no part of their own: blank, misspelt, or rare beside the test rows.

    Where only the training rows are marked, all the others are the test rows, and none is a stray.
    """
    classes = classes_of(column)
    totals = np.bincount(classes.codes + 1, cases, len(parts) + 1)
    size = dict(zip(("", *classes.labels), totals, strict=True))
    few = sum(size[value] for value, part in parts.items() if part not in (None, _TRAINING)) / 3
    if not few:
        return ()
    known = {names.plain(value): size[value] for value, part in parts.items() if part is not None}

    def is_misspelt(value: str) -> bool:
        alike = get_close_matches(names.plain(value), known, cutoff=0.7)
        return any(size[value] < known[meant] / 2 for meant in alike)

    unknown = [value for value, part in parts.items() if part is None]
    strays = [value for value in unknown if is_misspelt(value)]
    rare = [value for value in unknown if value not in strays and size[value] < few]
    strays += rare if sum(size[value] for value in rare) < few else []
    return (*strays, "") if (classes.codes < 0).any() else tuple(strays)


def guess_split(table: Table, asked: Roles) -> tuple[Roles, list[Finding]]:
    """The roles with the split, its training values and the holdout filled in, and any notes."""
    where = tuple(replace(c, column=table.column(c.column, "where").name) for c in asked.where)
    prove_on = asked.prove_on and tuple(
        replace(c, column=table.column(c.column, "prove_on").name) for c in asked.prove_on
    )
    notes = _unmatched(table, (*where, *(prove_on or ())))
    roles = replace(asked, where=where, prove_on=prove_on or ())
    split = _find_split(table, asked)
    if split is None:
        return replace(roles, split=asked.split or "", training=asked.training or ()), notes
    name = split.column.name
    training = split.values(_TRAINING) if asked.training is None else asked.training
    roles = replace(roles, split=name, training=training)
    if asked.training is not None and asked.prove_on is not None:
        return roles, notes
    roles = replace(roles, strays=tuple(value for value in split.strays if value not in training))
    kept = _rows_meeting(table, where, "where")
    classes = classes_of(split.column)
    present = {v: part for v, part in split.parts.items() if (kept & classes.rows_of(v)).any()}
    on_split = [c for c in (*where, *(prove_on or ())) if c.column == name]
    wanted = {classes.find(v) for c in on_split if c.comparison == "=" for v in c.values}
    is_training = _training_rows(table, roles)
    is_named = wanted & {classes.find(value) for value in training}
    trains = (is_named or not (kept & ~is_training).any()) and (kept & is_training).any()
    roles = replace(roles, all_rows=asked.all_rows or bool(trains))
    if asked.prove_on is None and (split.is_sure or training or None not in present.values()):
        holdout = _holdout(_Split(split.column, present), training_chooses=bool(trains))
        roles = replace(roles, prove_on=holdout)
    if not (split.is_sure or on_split or asked.all_rows) and asked.split is None:
        notes.append(_split_in_doubt(split, roles))
    return roles, notes


def _find_split(table: Table, asked: Roles) -> _Split | None:
    count = table.find(asked.count or CASE_COUNT)
    cases = None if count is None else np.nan_to_num(count.numbers.values)
    if asked.split:
        column = table.column(asked.split)
        parts = {label: _part_named(label) for label in classes_of(column).labels}
        return _split_in(column, cases) or _Split(column, parts)
    if asked.split == "":
        return None
    given = (asked.label, asked.model_column, *(score.column for score in asked.scores))
    taken = [table.find(name) for name in given if name]
    found = [s for c in table.columns.values() if c not in taken and (s := _split_in(c, cases))]
    # A lone "train" may be a way to travel.
    found = [
        s
        for s in found
        if len(s.parts) > 1 or s.column.name in names.SPLIT or _part_marked(s.column) == _TRAINING
    ]
    return max(found, key=lambda split: (split.is_sure, len(split.parts)), default=None)


def _holdout(split: _Split, *, training_chooses: bool) -> tuple[Condition, ...]:
    """The parts after validation. With no validation part, the next one is chosen on instead."""
    places = sorted({p for p in split.parts.values() if p is not None and (p or training_chooses)})
    later = split.values(*(place for place in places[1:] if place > _VALIDATION))
    return (Condition(split.column.name, "=", later),) if later else ()


def _unmatched(table: Table, conditions: tuple[Condition, ...]) -> list[Finding]:
    found: list[Finding] = []
    for condition in conditions:
        column = table.column(condition.column)
        if absent := condition.absent_values(column):
            message = msg(
                "No row has {values} in {column}, which holds such values as {examples}. Check "
                "the spelling.",
                values=listing(absent),
                column=quoted(column.name),
                examples=listing(column.examples[:8] or [""]),
            )
            found.append(Finding("filter_unmatched", message, column.name))
    return found


def training_doubts(findings: Sequence[Finding], asked: Roles) -> list[Finding]:
    """The doubt to raise if training rows are all that there is, and nobody asked for them."""
    named = {names.plain(c.column) for c in (*asked.where, *(asked.prove_on or ()))}
    used = next((one for one in findings if one.code == "training_rows_used"), None)
    if not used or asked.all_rows or names.plain(str(used.column)) in named:
        return []
    why = together([msg("No other row has an outcome."), used.message])
    only = Candidate(msg("The training rows"), {"all_rows": True}, column=used.column)
    return [Doubt.of("split", why, [only])]


def _split_in_doubt(split: _Split, roles: Roles) -> Doubt:
    name = split.column.name
    why = msg(
        "{column} may mark training and test rows. It holds {values}.",
        column=quoted(name),
        values=listing(value for value in split.parts if value not in roles.strays),
    )
    pooled = {"all_rows": True, "prove_on": ""}
    answers = [Candidate(msg("Every row"), {"split": "", "training": ()}, (), name, pooled)]
    if roles.training:
        title = msg("All but {values}", values=listing(roles.training))
        rest = {"where": (Condition(name, "!=", roles.training),)}
        answers.insert(0, Candidate(title, {"split": name}, (), name, rest))
    return Doubt.of("split", why, [*answers, *one_part_each(split.column)])
