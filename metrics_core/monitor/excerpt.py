"""Some of a decision's cases, from however many files, as one file that can be opened again."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from functools import reduce

import numpy as np
import pyarrow as pa

from metrics_core.choice import Policy
from metrics_core.intake import (
    Column,
    Predictions,
    Reading,
    Roles,
    Score,
    Source,
    Table,
    with_holdout_rows,
)
from metrics_core.monitor.cases import Cases
from metrics_core.numeric import Array

_WEIGHT, _COUNT, _DATE, _CASE = "cutoff_weight", "cutoff_count", "cutoff_date", "cutoff_case"


@dataclass(frozen=True)
class Excerpt:
    """A file of the cases whose outcome is known, and how it reads as they were read."""

    source: Source
    reading: Reading
    roles: Roles

    @classmethod
    def of(cls, cases: Cases, name: str) -> "Excerpt":
        """Outcomes that came late are in it, and stand for any that are still to come."""
        from pyarrow.parquet import write_table  # slow to import

        decision, data = cases.decision, cases.stretched
        then, rows = decision.roles, data.used(cases.decided.model)
        table = _table(cases, rows)
        classes = np.array([then.negative or f"not {then.positive}", then.positive])
        dates = None if np.isnat(cases.dates[rows]).all() else cases.dates
        weight = replace(cases.decided, data=data).weight
        worked_out: dict[str, tuple[str, Array | None]] = {
            "label": (str(then.label), classes[data.outcome]),
            "amount": (then.amount or "", data.amount if then.amount else None),
            "weight": (then.weight or _WEIGHT, weight),
            "count": (then.count or _COUNT, data.count),
            "date": (then.date or cases.files[-1].roles.date or _DATE, dates),
        }
        columns = {column.name: column.data for column in table.columns.values()}
        columns |= {key: pa.array(x[rows]) for key, x in worked_out.values() if x is not None}
        named = {role: "" if x is None else key for role, (key, x) in worked_out.items()}
        cluster = _cluster_column(cases, table, rows)
        if cluster == _CASE and data.cluster is not None:
            columns[_CASE] = pa.array(data.cluster[rows])
        scores = (_plain(score, cases.files) for score in then.scores)
        roles = Roles(
            named["label"],
            then.positive,
            then.negative,
            tuple(x for x in scores if all(name in columns for name in x.columns)),
            id=then.id if then.id in columns else "",
            amount=named["amount"],
            segments=tuple(name for name in then.segments or () if name in columns),
            weight=named["weight"],
            count=named["count"],
            where=tuple(one for one in then.population_filters if one.column in columns),
            prove_on=(),
            model_column="",
            date=named["date"],
            split="",
            cluster=cluster,
        )
        file = pa.BufferOutputStream()
        write_table(pa.table(columns), file)
        mark = table.columns[decision.score.column].file_mark
        return cls(Source(name, file.getvalue().to_pybytes()), Reading(decimal=mark), roles)


def decided_at(cases: Cases, threshold: float) -> tuple[Table, Array]:
    """The cases' own rows, and the `Action` that one cutoff gives each."""
    rows = cases.decided.scored
    return _table(cases, rows), replace(cases.decided, policy=Policy.at(threshold)).actions[rows]


def _table(cases: Cases, rows: Array) -> Table:
    """The masked rows, in the columns that all their files have, by the decision's names."""
    masks = (rows[cases.origin == place] for place in range(len(cases.files)))
    pairs = zip(cases.files, masks, strict=True)
    tables = [_renamed(cases, file).part(mask) for file, mask in pairs if mask.any()]
    shared = [name for name in tables[0].columns if all(one.find(name) for one in tables)]

    def narrowed(table: Table) -> Table:
        return replace(table, columns={name: table.column(name) for name in shared})

    table = narrowed(reduce(with_holdout_rows, map(narrowed, tables)))
    score, scores = cases.decision.score, cases.decided.scores
    column = table.columns[score.column]
    # Where the files differ in precision, a score on the cutoff must stay on its side.
    if score.form == "plain" and not any(score.ends) and not cases.decision.plan.recalibration:
        column = replace(column, data=pa.chunked_array([scores[rows]]))
    return replace(table, columns=table.columns | {score.column: column})


def _renamed(cases: Cases, file: Predictions) -> Table:
    then, now = cases.decision.roles, file.roles
    names: Mapping[str | None, str | None] = {now.id: then.id, now.cluster: then.cluster}
    columns: dict[str, Column] = {}
    for name, column in file.table.columns.items():
        wanted = names.get(name) or name
        columns[wanted] = replace(column, name=wanted)
    wanted_too = (x for score in then.scores for x in score.columns)
    return replace(file.table, columns=columns).renamed(
        [cases.decision.plan.policy.by, *wanted_too]
    )


def _plain(score: Score, files: tuple[Predictions, ...]) -> Score:
    """With a column of its own, and the codes for no score that any of the files has."""
    read = [one for file in files for one in file.roles.scores if one.column == score.column]
    codes = tuple(dict.fromkeys(code for one in (score, *read) for code in one.codes))
    return replace(score, codes=codes, source=None, model=None)


def _cluster_column(cases: Cases, table: Table, rows: Array) -> str:
    """The files' own column if it groups the rows as they are grouped, or else one to be added."""
    codes = cases.decided.data.cluster
    if codes is None or (clusters := len(np.unique(codes[rows]))) == len(table):
        return ""
    roles = [cases.decision.roles, *(file.roles for file in cases.files)]
    named = (name for one in roles for name in (one.cluster, one.id))
    columns = (table.columns[name] for name in named if name and name in table.columns)
    return next((c.name for c in columns if len(c.text.unique()) == clusters), _CASE)
