"""The files that `Decision.recheck` is given: which join the first, and which follow it."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

from metrics_core.decision import Record
from metrics_core.intake import Roles, Score, Table, classes_of, has_classes, ids, is_frame
from metrics_core.monitor import Answer, LaterFile, holds_only_outcomes, id_for, later_roles
from metrics_core.study.inputs import Data, ReadOptions

_COLUMNS = ("label", "id", "cluster", "amount", "weight", "count", "date")
_NEARLY_ALL = 0.9


def later_files(
    decision: Record, data: Data, asked: ReadOptions, answers: Sequence[Answer]
) -> list[LaterFile]:
    """The scores with any further columns beside them, then further cases and late outcomes."""
    alone, given = replace(asked, join=(), outcomes=None), asked.roles
    others = {f"data {n}": file for n, file in enumerate(asked.join, 2)}
    others |= {} if asked.outcomes is None else {"outcomes": asked.outcomes}
    first, following, beside = alone.table(data), [], []
    for name, file in others.items():
        table = alone.table(file)
        if is_frame(file):
            table = replace(table, layouts=(replace(table.layouts[0], file=name),))
        if _follows(decision, first, table, given):
            following.append(table)
        else:
            beside.append(file)
    first = replace(alone, join=beside).table(data) if beside else first
    roles = [_roles_in(one, given, [first, *following]) for one in (first, *following)]
    roles[0] = replace(roles[0], scores=given.scores or (Score(decision.score.column_in(first)),))
    return [
        LaterFile(*pair, tuple(answers)) for pair in zip((first, *following), roles, strict=True)
    ]


def _roles_in(table: Table, given: Roles, tables: Sequence[Table]) -> Roles:
    """Less the names of columns that are in one of the other tables."""

    def is_elsewhere(name: str | None) -> bool:
        return bool(name and not table.find(name) and any(one.find(name) for one in tables))

    change: dict[str, Any] = {role: None for role in _COLUMNS if is_elsewhere(getattr(given, role))}
    return replace(given, scores=tuple(s for s in given.scores if table.find(s.column)), **change)


def _follows(decision: Record, first: Table, table: Table, given: Roles) -> bool:
    """Whether a table has cases of its own, or outcomes that do not simply go one to a row."""
    score = given.scores[0].column if given.scores else decision.score.column_in(first)
    own, other = (_roles_in(one, given, [first, table]) for one in (first, table))
    named = (getattr(roles, role) for roles in (own, other) for role in _COLUMNS)
    if not first.find(score) or any(x and not (first.find(x) or table.find(x)) for x in named):
        return False
    ours, theirs = later_roles(decision, first, own), later_roles(decision, table, other)
    sizes = theirs.amount, theirs.weight, theirs.count
    needed = *sizes, decision.plan.policy.by, *theirs.row_columns
    adds = any(name and table.find(name) and not first.find(name) for name in needed)
    if table.find(score):
        return not adds
    is_outcomes = holds_only_outcomes(decision, table, other)
    key = id_for(decision, table, other, [first]) if is_outcomes else None
    twin = key and (first.find(key.name) or first.find(ours.id or ""))
    if not (key and twin):
        return False
    if not theirs.label:  # a list names some of the cases, and further columns are for them all
        return bool(ids(twin).isin(ids(key)).mean() < _NEARLY_ALL)
    label = table.column(theirs.label)
    is_list = has_classes(label) and len(classes_of(label).labels) == 1
    repeats = not all(x[x != ""].is_unique for x in (ids(key), ids(twin)))
    return is_list or repeats or (not adds and bool(ours.label or (ours.date and theirs.date)))
