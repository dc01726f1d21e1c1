"""Running a rule on a table of new scores, and what it did to each row."""

from collections.abc import Container, Iterator
from dataclasses import dataclass, replace
from numbers import Real

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from metrics_core.base import (
    Finding,
    InputError,
    cached_property,
    listed,
    listing,
    msg,
    plural,
    quoted,
)
from metrics_core.choice import Action, Members
from metrics_core.decision.rule import Rule
from metrics_core.decision.storage import (
    has_percent_signs,
    is_stacked,
    population_rows,
    score_column,
)
from metrics_core.intake import (
    Column,
    Score,
    Table,
    code_findings,
    ends_in,
    raw_scores,
    score_values,
)
from metrics_core.numeric import Array, from_percent
from metrics_core.wording import Wording

_LINES_NAMED = 5


@dataclass(frozen=True)
class Cut:
    """A ranked list that was ended after `kept` of its `rows`."""

    rows: int
    kept: int
    tied: int = 0
    """The rows that share the last one's score, if the end fell among them."""
    tied_kept: int = 0
    """How many of those were kept: the first in the file."""
    edge: float = 0
    """That score."""

    @classmethod
    def of(cls, ranked_scores: Array, kept: int) -> "Cut":
        rows = len(ranked_scores)
        if not 0 < kept < rows or ranked_scores[kept - 1] != ranked_scores[kept]:
            return cls(rows, kept)
        edge = ranked_scores[kept]
        tie = ranked_scores == edge
        return cls(rows, kept, int(tie.sum()), int(tie[:kept].sum()), float(str(edge)))


@dataclass(frozen=True, eq=False)
class Applied:
    """What a rule did to a table. Each array has an entry for each row."""

    rule: Rule
    scores: Array
    places: Array
    """Which of `rule.actions` applies, by the row's group."""
    actions: Array
    tier: Array | None
    """Places in `rule.tier.values`, and −1 for a row without a score."""
    findings: tuple[Finding, ...]
    outside: int
    """How many rows lie outside the rule's population. They are taken to have no score."""
    cut: Cut | None = None

    @classmethod
    def of(
        cls, rule: Rule, table: Table, column: str | None = None, *, percent: bool = False
    ) -> "Applied":
        """Decide the rows of a table, which needs no outcomes.

        `column` renames the score, and `percent` says that it holds percentages.
        """
        inside, findings = population_rows(rule.filters, table)
        scores, about_scores = _read_scores(rule, table, column, percent, inside)
        findings += about_scores
        missing = np.isnan(scores)
        places = _places(rule, table, ~missing, findings)
        actions = np.full(len(scores), Action.NO_SCORE, dtype=np.int8)
        for place, steps in enumerate(rule.actions):
            rows = np.flatnonzero((places == place) & ~missing)
            actions[rows] = np.array(steps.values)[steps.index(scores[rows])]
        tier = np.where(missing, -1, rule.tier.index(scores)) if rule.tier else None
        findings = [*table.findings, *findings, *_not_cases(table)]
        return cls(rule, scores, places, actions, tier, tuple(findings), int((~inside).sum()))

    def columns(self, wording: Wording, taken: Container[str]) -> dict[str, pa.ChunkedArray]:
        """`flagged`, `action` and any `tier`, as text, under names that are not `taken`."""
        words = [wording.action(one) for one in (Action.FLAGGED, Action.REVIEWED, Action.PASSED)]
        added = {
            "flagged": _named(["1", "", "0"], self.actions),
            "action": _named(words, self.actions),
        }
        if self.rule.tier and self.tier is not None:
            added["tier"] = _named(list(self.rule.tier.values), self.tier)
        return {free_name(name, taken): cells for name, cells in added.items()}

    def order(self, *, flagged_first: bool = True) -> Array:
        """The rows from the most clearly flagged to the least, or the other way; missing last.

        Each action's rows stay together, even where cutoffs by group interleave their scores.
        """
        order = np.argsort(
            self.scores * (-1 if self.rule.rising == flagged_first else 1), kind="stable"
        )
        rank = np.array([0, 1, 2, 3] if flagged_first else [2, 1, 0, 3], dtype=np.int8)
        return order[np.argsort(rank[self.actions[order]], kind="stable")]

    def top(self, most: int | None) -> "Applied":
        """With no more than `most` flagged: the furthest by score, and of a tie the earliest.

        The others go to the next zone, which is review where their rule has a band.
        """
        flagged = self.totals[0][Action.FLAGGED]
        if most is None or flagged <= (most := check_top(most)):
            return self
        ranked = self.order()[:flagged]
        has_band = np.array([Action.REVIEWED in steps.values for steps in self.rule.actions])
        actions, rest = self.actions.copy(), ranked[most:]
        actions[rest] = np.where(has_band[self.places[rest]], Action.REVIEWED, Action.PASSED)
        return replace(self, actions=actions, cut=Cut.of(self.scores[ranked], most))

    @cached_property
    def totals(self) -> tuple[dict[Action, int], list[int]]:
        """Control totals: rows by action, and by tier."""
        by_action = {action: int((self.actions == action).sum()) for action in Action}
        places = range(len(self.rule.tier.values)) if self.rule.tier else ()
        return by_action, [int(np.sum(self.tier == place)) for place in places]


def free_name(name: str, taken: Container[str]) -> str:
    """The name for a column that a rule adds, where the table may have one like it."""
    while name in taken:
        name = f"cutoff_{name}"
    return name


def _named(names: list[str], places: Array) -> pa.ChunkedArray:
    """A place beyond the names, at either end, is blank."""
    codes = np.where(places < 0, len(names), places)
    return pa.chunked_array([pa.array([*names, ""]).take(codes)])


def check_top(most: float) -> int:
    """The length of a list as a whole number. Raises `InputError` if it is none."""
    if not (isinstance(most, Real) and 0 <= most <= 10**15 and float(most).is_integer()):
        raise InputError(msg("The number of rows to keep must be a whole number, 0 or more."))
    return int(most)


def _places(rule: Rule, table: Table, scored: Array, findings: list[Finding]) -> Array:
    if rule.by is None:
        return np.zeros(len(table), dtype=np.uint8)
    if not (column := table.find(rule.by)):
        raise InputError(
            msg(
                "The cutoffs differ by {column}, which {file} does not have. Its columns are "
                "{columns}.",
                column=quoted(rule.by),
                file=quoted(table.name),
                columns=listing(table.columns, 30),
            )
        )
    members = Members.of(column.data)
    places = members.places(rule.groups)
    if (others := scored & (places == len(rule.groups))).any():
        names = pc.unique(members.cells.take(np.unique(members.codes[others]))).to_pylist()
        message = plural(
            "{n:,} row got the rule for everyone else, where {column} is {values}.",
            "{n:,} rows got the rule for everyone else, where {column} is {values}.",
            int(others.sum()),
            column=quoted(column.name),
            values=listing(names, 6),
        )
        findings.append(Finding("groups_unknown", message, column.name))
    return places


def _not_cases(table: Table) -> Iterator[Finding]:
    for reason, rows in table.set_aside:
        message = plural(
            "{n:,} line is not a case, and is not in the list ({reason}): line {lines}.",
            "{n:,} lines are not cases, and are not in the list ({reason}): lines {lines}.",
            len(rows),
            reason=reason,
            lines=listed([*map(str, rows.index[:_LINES_NAMED]), "…" * (len(rows) > _LINES_NAMED)]),
        )
        yield Finding("rows_left_out", message)


# The number that a rule compares, read from a new table and held to the decision's scale.


def _read_scores(
    rule: Rule, table: Table, renamed: str | None, percent: bool, inside: Array
) -> tuple[Array, list[Finding]]:
    """NaN where a row has none, or is not `inside`. Raises `InputError` for another scale."""
    score, scale = rule.score, rule.scale
    if renamed == score.column:
        renamed = None
    column = table.column(renamed or score_column(table, score, rule.model_column), "score")
    has_signs = has_percent_signs(column)
    to_divide = percent and scale.most == 1 and score.form == "plain" and not has_signs
    findings: list[Finding] = []
    if is_stacked(table, score, rule.model_column):
        inside = inside & ~_other_models(table.column(str(rule.model_column)), score, findings)
    as_stored = replace(scale, most=100) if to_divide else scale
    codes = as_stored.codes_in(raw_scores(score, column)[inside])
    # The ends get their numbers last, once the rest are on the decision's scale.
    score = replace(score, codes=(*score.codes, *codes), ends=(0, 0))
    scores = _compared(replace(score, form="plain") if scale.most == 100 else score, column, table)
    if to_divide:
        scores = from_percent(scores)
    elif has_signs and scale.in_hundredths:
        scores = (scores * 100).round(13)
    ends = ends_in(score, column)
    scores = np.where(inside & ~ends.either if ends else inside, scores, np.nan)
    doubts = scale.check(scores, column.name, is_told=percent or has_signs)
    if scale.least:
        scores[scores < scale.least] = np.nan
    if ends:
        score = replace(score, ends=rule.stand_ins(scores))
        for rows, value in zip(ends.rows, score.ends, strict=True):
            scores[rows & inside] = value
    findings += [*code_findings(score, column, inside, later=True), *doubts]
    if missing := int(np.isnan(scores[inside]).sum()):
        message = msg("Rows without a readable score, left undecided: {n:,}.", n=missing)
        findings.append(Finding("rows_left_out", message))
    return scores, findings


def _compared(score: Score, column: Column, table: Table) -> Array:
    if score.form == "logits":
        element = score.element or 0
        pair = (column.element(element), column.element(1 - element))
        if score.against:
            pair = (column, table.column(score.against))
        own, other = (
            score_values(Score(one.name, codes=score.codes), {one.name: one}).values for one in pair
        )
        return own.astype(np.float64) - other
    columns = {score.predicted: table.column(score.predicted)} if score.predicted else {}
    return score_values(replace(score, column=column.name), columns | {column.name: column}).values


def _other_models(column: Column, score: Score, findings: list[Finding]) -> Array:
    is_other = Members.of(column.data).places([str(score.model)]) > 0
    names = {"column": quoted(column.name), "model": quoted(score.model)}
    if is_other.all():
        raise InputError(
            msg(
                "The decision is about the model {model}, but {column} holds {values}.",
                values=listing(column.examples),
                **names,
            )
        )
    if is_other.any():
        message = plural(
            "On {n:,} row {column} is not {model}, so it is left undecided.",
            "On {n:,} rows {column} is not {model}, so they are left undecided.",
            int(is_other.sum()),
            **names,
        )
        findings.append(Finding("models_in_rows", message, column.name))
    return is_other
