"""The same case in several files: a newer copy of its row, or an outcome that came late."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import combinations

import numpy as np
import pandas as pd

from metrics_core.base import Finding, InputError, listing, msg, plural, quoted
from metrics_core.decision.decision import Decision
from metrics_core.decision.later import later_roles
from metrics_core.intake import Predictions, Roles, Table, id_columns, ids, outcomes
from metrics_core.numeric import Array
from metrics_core.sweep import UNKNOWN, Dataset


@dataclass(frozen=True, eq=False)
class Outcomes:
    """A file of ids and outcomes, with no scores."""

    file: str
    id: str
    """The name of its id column."""
    known: pd.Series
    """1 or 0, by id."""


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


def late_outcomes(
    decision: Decision, table: Table, given: Roles, files: Sequence[Predictions]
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
