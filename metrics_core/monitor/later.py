"""Later files: reading one as a decision's data was read, and matching its rows to earlier ones."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import combinations

import numpy as np
import pandas as pd

from metrics_core.base import Finding, InputError, Question, listing, msg, plural, quoted, together
from metrics_core.decision import Record, Rule, has_percent_signs
from metrics_core.intake import (
    CASE_COUNT,
    Column,
    Predictions,
    Roles,
    Table,
    classes_of,
    ends_in,
    guess_count,
    guess_date,
    has_classes,
    id_columns,
    ids,
    outcomes,
    raw_scores,
    read_by_roles,
)
from metrics_core.numeric import Array
from metrics_core.sweep import UNKNOWN, Dataset

_FEW_VALUES = 4


def holds_only_outcomes(decision: Record, table: Table, given: Roles) -> bool:
    """Whether a table has outcomes, and no column that is the score or could be it."""
    if (given.scores and given.scores[0].column) or table.find(decision.score.column_in(table)):
        return False
    roles = later_roles(decision, table, given)
    known = (roles.label, roles.id, roles.date, roles.amount, roles.weight)
    others = (c for c in table.columns.values() if c.name not in known and not c.is_id)
    could_be = any(c.is_numeric and c.distinct_in_sample > _FEW_VALUES for c in others)
    return bool(roles.label) and (bool(given.scores) or not could_be)


def later_predictions(decision: Record, table: Table, given: Roles | None = None) -> Predictions:
    """Read a later table by the decision's roles. `given` names columns that have been renamed.

    The filters that say who the cases are still hold. Those on the split or the dates do not.
    """
    given, roles, score = given or Roles(), decision.roles, decision.score
    column = table.column(
        (given.scores and given.scores[0].column) or score.column_in(table), "score"
    )
    decision.check_bands(table)
    is_stacked = roles.model_column and table.find(roles.model_column)
    name = score.columns[0] if is_stacked else score.column
    table = replace(table, columns=table.columns | {name: replace(column, name=name)})
    table = table.with_date_order(column.date_order or decision.reading.date_order)
    if (by := decision.plan.policy.by) and decision.plan.policy.groups and not table.find(by):
        raise InputError(
            msg(
                "The cutoffs differ by {column}, which {file} does not have. Add that column.",
                column=quoted(by),
                file=quoted(table.name),
            )
        )
    later = later_roles(decision, table, given)
    notes = ([] if later.label else [_no_outcomes(roles, table)]) + _missing(roles, later)
    if given.count is None and not later.count:
        later, doubts = _with_count(table, later, table.column(name))
        notes += doubts
    rule, ends = Rule.of(decision), ends_in(score, column)
    scale = rule.scale
    codes = (*score.codes, *scale.codes_in(raw_scores(score, column)))
    stand_ins = rule.stand_ins(column.numbers.without(codes).values) if ends else score.ends
    later = later.with_score(replace(score, codes=codes, ends=stand_ins))
    predictions = read_by_roles(table, later, notes, later=True)
    if not predictions.data.scored(score.column).any():
        raise InputError(msg("No row of {file} has a score and a weight.", file=quoted(table.name)))
    scores = predictions.data.models[score.column].scores
    scores = scores[~ends.either] if ends else scores
    is_told = has_percent_signs(column) or bool(given.percent)
    found = scale.check(scores * (scale.most or 1), column.name, is_told=is_told)
    is_confirmed = given.scores and given.scores[0].form
    return replace(predictions, findings=(*predictions.findings, *([] if is_confirmed else found)))


def later_roles(decision: Record, table: Table, given: Roles) -> Roles:
    """The decision's roles, as far as this table has their columns, with those `given` on top."""
    roles = decision.roles

    def named(own: str | None, then: str | None, asks: Question | None = None) -> str:
        if own is not None:
            return own and table.column(own, asks).name
        found = table.find(then) if then else None
        return found.name if found else ""

    later = Roles(
        named(given.label, roles.label, "label"),
        given.positive or roles.positive,
        None if given.positive else roles.negative,
        (decision.score,),
        id=named(given.id, roles.id, "id"),
        amount=named(given.amount, roles.amount),
        weight=named(given.weight, roles.weight),
        count=named(given.count, roles.count) or named(None, CASE_COUNT),
        prevalence=given.prevalence,
        where=(*roles.population_filters, *roles.outcome_filters, *given.where),
        model_column=roles.model_column,
        date=named(given.date, roles.date, "date"),
    )
    if later.date or given.date is not None:
        return later
    taken = (later.label, later.id, later.amount, decision.score.column)
    date = guess_date(table, later, [table.find(name) for name in taken if name])
    return replace(later, date=date.name if date else "")


def _with_count(table: Table, roles: Roles, score: Column) -> tuple[Roles, list[Finding]]:
    """Later cases may come as counts. A column is asked about only if it looks more so than not."""
    outputs = [score, *([table.column(roles.label)] if roles.label else [])]
    taken = (roles.label, roles.id, roles.amount, *roles.scores[0].columns)
    others = [c for c in table.columns.values() if c.name not in taken and c.data is not score.data]
    count, doubts = guess_count(others, outputs, has_ids=bool(roles.id))
    return (replace(roles, count=count.name), doubts) if count else (roles, [])


def _no_outcomes(roles: Roles, table: Table) -> Finding:
    classed = (column for column in table.columns.values() if has_classes(column))
    maybe = [c.name for c in classed if classes_of(c).find(str(roles.positive)) is not None]
    lack = msg(
        "There is no column {label}, so outcomes count as unknown.", label=quoted(roles.label)
    )
    hint = msg("If {columns} holds them, name it as the outcome.", columns=listing(maybe, 3))
    return Finding("no_outcomes", together([lack, hint if maybe else ""]))


def _missing(then: Roles, now: Roles) -> list[Finding]:
    """What the decision's figures rested on, and these do not."""
    without = {
        "weight": msg(
            "The decision had {column} as the weight. Without it, each row counts once.",
            column=quoted(then.weight),
        ),
        "count": msg(
            "The decision had {column} as the count. Without it, each row counts once.",
            column=quoted(then.count),
        ),
        "amount": msg(
            "The decision had {column} as the amount. Without it, money by amount is not checked.",
            column=quoted(then.amount),
        ),
        "prevalence": msg(
            "The decision’s data was restated to a real event rate of {percent:.4g}%. This file is "
            "taken as it stands. If it was rebalanced too, give its real event rate.",
            percent=100 * (then.prevalence or 0),
        ),
    }
    return [
        Finding("role_missing", message)
        for role, message in without.items()
        if getattr(then, role) and not getattr(now, role)
    ]


# The same case in several files: a newer copy of its row, or an outcome that came late.


@dataclass(frozen=True, eq=False)
class Outcomes:
    """A file of ids and outcomes, with no scores."""

    file: str
    id: str
    """The name of its id column."""
    known: pd.Series
    """1 or 0, by id."""


def late_outcomes(
    decision: Record, table: Table, given: Roles, files: Sequence[Predictions]
) -> Outcomes:
    """Read a table of outcomes that belong to the scores in `files`."""
    file, roles = quoted(table.name), later_roles(decision, table, given)
    if not files:
        raise InputError(msg("It has outcomes and no scores. Add the scores that they belong to."))
    shared = (c for c in id_columns(table) if any(one.table.find(c.name) for one in files))
    key = table.find(roles.id) if roles.id else next(shared, None)
    if key is None:
        raise InputError(
            msg(
                "It has outcomes and no scores, so it needs an id to join them by. Its columns "
                "are {columns}.",
                columns=listing(table.columns),
            ),
            asks="id",
        )
    read = [c.rows(table.column(str(roles.label))) for c in decision.roles.outcome_filters]
    values = outcomes(table, roles, ~np.logical_and.reduce(read) if read else None)
    frame = pd.DataFrame({"id": ids(key).fillna(""), "outcome": values})
    frame = frame[(frame["outcome"] != UNKNOWN) & (frame["id"] != "")].drop_duplicates()
    if (twice := frame["id"].duplicated()).any():
        raise InputError(
            msg(
                "{file} gives both outcomes for {ids}. Keep one row for each id.",
                file=file,
                ids=listing(frame["id"][twice].head(100).tolist(), 3),
            )
        )
    return Outcomes(table.name, key.name, frame.set_index("id")["outcome"])


def superseded(
    files: Sequence[Predictions], dates: Sequence[Array | None]
) -> tuple[list[Dataset], list[Finding]]:
    """Each file's rows, less those that a newer file has again, with the same id and date."""
    datasets, findings = [one.population for one in files], []
    for old, new in combinations(range(len(files)), 2):
        then, now = dates[old], dates[new]
        if then is None or now is None or not (shared := np.isin(then, np.unique(now))).any():
            continue
        names = {"old": quoted(files[old].table.name), "new": quoted(files[new].table.name)}
        if not (files[old].roles.id and files[new].roles.id):
            message = msg(
                "{old} and {new} have dates in common and no id, so a case in both counts twice.",
                **names,
            )
            findings.append(Finding("repeated_ids", message))
            continue
        keys = [
            pd.MultiIndex.from_arrays([ids(one.table.column(str(one.roles.id))), days])
            for one, days in ((files[old], then), (files[new], now))
        ]
        has_id = np.asarray(keys[0].get_level_values(0).fillna("") != "")
        if (again := shared & has_id & keys[0].isin(keys[1])).any():
            datasets[old] = datasets[old].within(~again)
            message = plural(
                "{n:,} row of {old} is in {new} too, with the same id and date. The newer counts.",
                "{n:,} rows of {old} are in {new} too, with the same id and date. The newer count.",
                int(again.sum()),
                **names,
            )
            findings.append(Finding("rows_left_out", message))
    return datasets, findings


def with_late_outcomes(
    model: str,
    files: Sequence[Predictions],
    datasets: list[Dataset],
    late: Sequence[Outcomes],
) -> tuple[list[Dataset], list[Finding]]:
    """An outcome goes to the one row that has its id, or of several to the one still waiting."""
    if not late:
        return datasets, []
    outcome = np.concatenate([data.outcome for data in datasets])
    scored = np.concatenate([data.scored(model) for data in datasets])
    findings = []
    for one in late:
        known = one.known
        cases = pd.Index(np.concatenate([_ids(file, one.id) for file in files]))
        rows = np.flatnonzero(scored & cases.isin(known.index))
        rows = rows[~cases[rows].duplicated(keep=False) | (outcome[rows] == UNKNOWN)]
        rows = rows[~cases[rows].duplicated(keep=False)]
        outcome[rows] = known.loc[cases[rows]].to_numpy()
        if unused := len(known) - len(rows):
            message = msg(
                "{unused:,} of the {n:,} outcomes in {file} were not used, since their ids match "
                "no scored row, or several.",
                unused=unused,
                n=len(known),
                file=quoted(one.file),
            )
            findings.append(Finding("unmatched_ids", message))
    each = np.split(outcome, np.cumsum([len(data.outcome) for data in datasets])[:-1])
    return [replace(d, outcome=own) for d, own in zip(datasets, each, strict=True)], findings


def _ids(file: Predictions, name: str) -> Array:
    column = file.table.find(name)
    if column is None and file.roles.id:
        column = file.table.column(file.roles.id)
    return ids(column).to_numpy(object) if column else np.full(len(file.table), "", dtype=object)
