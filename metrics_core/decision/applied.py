"""What a rule did to each row of a table."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING

import numpy as np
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
from metrics_core.intake import Table
from metrics_core.numeric import Array

if TYPE_CHECKING:
    from metrics_core.decision.rule import Rule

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
    """One entry for each row."""

    rule: "Rule"
    scores: Array
    places: Array
    """In `rule.actions`."""
    actions: Array
    tier: Array | None
    """Places in `rule.tier.values`, and −1 for a row without a score."""
    findings: tuple[Finding, ...]
    outside: int
    """How many rows lie outside the rule's population. They are taken to have no score."""
    cut: Cut | None = None

    @classmethod
    def of(
        cls, rule: "Rule", table: Table, scores: Array, inside: Array, findings: list[Finding]
    ) -> "Applied":
        missing = np.isnan(scores)
        places = _places(rule, table, ~missing, findings)
        actions = np.full(len(scores), Action.NO_SCORE, dtype=np.int8)
        for place, steps in enumerate(rule.actions):
            rows = np.flatnonzero((places == place) & ~missing)
            actions[rows] = np.array(steps.values)[steps.index(scores[rows])]
        tier = np.where(missing, -1, rule.tier.index(scores)) if rule.tier else None
        findings = [*table.findings, *findings, *_not_cases(table)]
        return cls(rule, scores, places, actions, tier, tuple(findings), int((~inside).sum()))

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
        if most is None or (flagged := self.totals[0][Action.FLAGGED]) <= check_top(most):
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


def check_top(most: float) -> int:
    if not (0 <= most <= 10**15 and float(most).is_integer()):
        raise InputError(msg("The number of rows to keep must be a whole number, 0 or more."))
    return int(most)


def _places(rule: "Rule", table: Table, scored: Array, findings: list[Finding]) -> Array:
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
