"""Validated predictions: the rows to choose on, the holdout, and why any other row was left out."""

from dataclasses import dataclass, field, replace

import numpy as np
import pandas as pd

from metrics_core.base import (
    Doubt,
    Finding,
    Trade,
    cached_property,
    doubts_in,
    listed,
    msg,
    quoted,
    say,
    together,
)
from metrics_core.intake.infer.repeats import counted_clusters, seen_again
from metrics_core.intake.infer.roles import Roles
from metrics_core.intake.infer.score_values import form_finding
from metrics_core.intake.infer.sizes import currency_of
from metrics_core.intake.read.join import IN_HOLDOUT_FILE
from metrics_core.intake.table import names
from metrics_core.intake.table.classes import truth
from metrics_core.intake.table.conditions import Condition
from metrics_core.intake.table.table import Table
from metrics_core.numeric import Array
from metrics_core.sweep import UNKNOWN, Dataset

FILTERED = msg("does not meet the filter")
TRAINING = msg("training row")
STRAY = msg("in no known part of the split")
OTHER_MODEL = msg("another model’s row")
HELD_OUT = msg("held out for the proof")
SEEN_AGAIN = msg("held out, but of a case that also chooses")
_ON_PURPOSE = (FILTERED, TRAINING, STRAY, OTHER_MODEL, HELD_OUT, SEEN_AGAIN)


@dataclass(frozen=True)
class RowCounts:
    """How many rows were read, used and left out, for one model."""

    read: int
    used: int
    """The rows to choose on."""
    left_out: dict[str, int]
    """All the others, by reason. The reasons are messages."""

    @property
    def faults(self) -> dict[str, int]:
        """Those that could not be used, as against those that were set apart on purpose."""
        return {why: n for why, n in self.left_out.items() if why not in _ON_PURPOSE}


@dataclass(frozen=True)
class RowUse:
    """How many of one model's rows were set apart, and how."""

    held_out: int
    """Counting only the rows that have a score and an outcome."""
    training: int
    strays: int
    seen_again: int
    """Those that are not held out after all, as their patient or customer also chooses."""
    where: tuple[Condition, ...]
    by_date: bool
    """The held-out rows are those from a date onwards."""
    by_file: bool
    """The held-out rows came in a file of their own."""


@dataclass(frozen=True, eq=False)
class ModelRows:
    """Where one of the models that are stacked in rows stands in the table."""

    places: Array
    """The table's row for each place of a dataset, which has a case at its first row. The two
    change places, so this leads back as well."""
    others: Array
    """The table's rows that are another model's."""
    findings: tuple[Finding, ...]
    """Those that count rows, with this model's alone counted."""


@dataclass(frozen=True, eq=False)
class Predictions:
    """A table read by its roles. Each dataset has a place for every row of the table."""

    table: Table
    """With models stacked in rows, it has gained a column for each."""
    roles: Roles
    data: Dataset
    """The rows to choose on."""
    findings: tuple[Finding, ...]
    """What there is to say about how the file was read."""
    unreadable: dict[str, Array]
    """By model, a mask of the rows whose score is not a number."""
    holdout: Dataset | None = None
    """The rows held out of every choice."""
    excluded: tuple[tuple[str, Array], ...] = ()
    """Masks of the rows that are neither chosen on nor held out, by reason."""
    stacked: dict[str, ModelRows] = field(default_factory=dict)
    """By model. Empty unless the models are stacked in rows."""

    def __repr__(self) -> str:
        label, models = self.roles.label, list(self.data.models)
        return f"<Predictions {self.table.name!r}: {len(self.table):,} rows, {label=}, {models=}>"

    @property
    def doubts(self) -> tuple[Doubt, ...]:
        """The guesses to ask about before any figure is shown."""
        return doubts_in((*self.table.findings, *self.findings))

    @cached_property
    def population(self) -> Dataset:
        """The rows to choose on and the held-out rows, together."""
        if self.holdout is None or self.holdout.in_play is None or self.data.in_play is None:
            return self.data
        return replace(self.data, in_play=self.data.in_play | self.holdout.in_play)

    def without_overlap(self) -> "Predictions":
        """Less the held-out rows of any patient or customer who is among the rows that choose."""
        again = seen_again(self.data, self.holdout)
        if self.holdout is None or not again.any():
            return self
        excluded = (*self.excluded, (SEEN_AGAIN, again))
        return replace(self, holdout=self.holdout.within(~again), excluded=excluded)

    def repeats(self, model: str) -> str:
        """Such as "1,200 rows of 96 patients", for the rows that choose. Empty if none repeats."""
        if self.data.cluster is None:
            return ""
        used = self.data.used(model)
        rows, clusters = int(used.sum()), int(self.data.people(used))
        counted = counted_clusters(str(self.roles.cluster), clusters)
        return msg("{n:,} rows of {clusters}", n=rows, clusters=counted) if clusters < rows else ""

    def frame(self, model: str, places: Array) -> pd.DataFrame:
        """A model's own rows for these places of a dataset, as saved, indexed by line number."""
        frame = self.table.frame(self._rows(model, places))
        for name in self.stacked:
            cells = self.table.columns[name].data.take(places)
            frame[name] = pd.arrays.ArrowExtensionArray(cells)
        return frame

    def examples(self, model: str) -> pd.DataFrame:
        """Two rows of each outcome, with scores that are usual for it."""
        used, scores, places = self.data.used(model), self.data.models[model].scores, []
        for outcome in (1, 0):
            rows = np.flatnonzero(used & (self.data.outcome == outcome))[:1000]
            ranked = rows[np.argsort(scores[rows])]
            places += [*np.unique(ranked[[len(rows) * 2 // 5, len(rows) * 3 // 5]])]
        return self.frame(model, np.array(places))

    def _rows(self, model: str, places: Array) -> Array:
        return self.stacked[model].places[places] if self.stacked else places

    def _excluded(self, model: str) -> dict[str, Array]:
        """The places that are excluded on purpose. Another model's row has no other reason."""
        if not (own := self.stacked.get(model)):
            return dict(self.excluded)
        others = own.others[own.places]
        return {why: rows & ~others for why, rows in self.excluded} | {OTHER_MODEL: others}

    def row_use(self, model: str) -> RowUse:
        """How many of a model's rows are held out, training rows or in no known part."""
        excluded = {reason: int(rows.sum()) for reason, rows in self._excluded(model).items()}
        prove_on = self.roles.prove_on or ()
        return RowUse(
            int(self.holdout.used(model).sum()) if self.holdout else 0,
            excluded.get(TRAINING, 0),
            excluded.get(STRAY, 0),
            excluded.get(SEEN_AGAIN, 0),
            self.roles.where,
            by_date=any(
                c.comparison in (">=", ">") and self.table.column(c.column).is_date
                for c in prove_on
            ),
            by_file=IN_HOLDOUT_FILE in prove_on,
        )

    def _reasons(self, model: str) -> dict[str, Array]:
        """The rows that are not chosen on, each under the first reason that applies."""
        data = self.population
        tests = self._excluded(model) | {
            msg("score is not a number"): self.unreadable[model],
            msg("no score"): np.isnan(data.models[model].scores),
            msg("outcome unknown"): data.outcome == UNKNOWN,
            msg("weight or count of zero"): ~data.used(model),
        }
        if self.holdout:
            tests[HELD_OUT] = self.holdout.used(model)
        reasons, taken = {}, np.zeros(len(self.table), dtype=bool)
        for reason, rows in tests.items():
            if (rows := rows & ~taken).any():
                reasons[reason] = np.flatnonzero(rows)
                taken |= rows
        return reasons

    def row_counts(self, model: str) -> RowCounts:
        """How many rows a model uses, and how many it leaves out for each reason."""
        left_out = {reason: len(rows) for reason, rows in self._reasons(model).items()}
        for reason, rows in self.table.set_aside:
            left_out[reason] = left_out.get(reason, 0) + len(rows)
        used = int(self.data.used(model).sum())
        return RowCounts(used + sum(left_out.values()), used, left_out)

    def left_out(self, model: str) -> pd.DataFrame:
        """The rows left out, after the columns `line in file` and `left out because`."""
        parts = [(why, self.frame(model, rows)) for why, rows in self._reasons(model).items()]
        parts += self.table.set_aside
        if not parts:
            return pd.DataFrame()
        rows = pd.concat([frame.astype("string") for _, frame in parts])
        reasons = np.repeat([say(why) for why, _ in parts], [len(frame) for _, frame in parts])
        rows.insert(0, "left out because", reasons, allow_duplicates=True)
        rows.insert(0, "line in file", rows.index, allow_duplicates=True)
        return rows.sort_index(kind="stable")

    def findings_for(self, model: str) -> list[Finding]:
        """The findings about the file, and about how this model's column was read."""
        own = {one.code: one for one in self.stacked[model].findings} if self.stacked else {}
        found = [*self.table.findings, *(own.get(one.code, one) for one in self.findings)]
        if converted := form_finding(self.roles.score(model)):
            found.append(converted)
        elif self._could_be_percent(model):
            message = msg(
                "{column} lies between 0 and 100, and stays on that scale. If it is a percentage, "
                "say so, and it can be checked as a probability.",
                column=quoted(model),
            )
            found.append(Finding("looks_like_percent", message, model))
        return found + self._unusable(model) + self._repeat_findings(model)

    def _unusable(self, model: str) -> list[Finding]:
        row_counts = self.row_counts(model)
        if not (faults := row_counts.faults):
            return []
        counted = msg(
            "Left out {n:,} of {read:,} rows ({reasons}).",
            n=sum(faults.values()),
            read=row_counts.read,
            reasons=listed(msg("{reason}: {n:,}", reason=why, n=n) for why, n in faults.items()),
        )
        example = [
            msg(
                "On line {line:,} the score is {cell}.",
                line=self.table.lines[self._rows(model, row)],
                cell=quoted(
                    self.table.column(self.roles.score(model).column_in(self.table)).text[row]
                ),
            )
            for row in np.flatnonzero(self.unreadable[model])[:1]
        ]
        return [Finding("rows_left_out", together([counted, *example]))]

    def _could_be_percent(self, model: str) -> bool:
        scores = self.data.models[model].scores
        return bool(np.nanmin(scores) >= 0 and 10 < np.nanmax(scores) <= 100)

    def _repeat_findings(self, model: str) -> list[Finding]:
        message = msg(
            "{column} repeats: {repeats}. Every row counts, and the intervals allow for that.",
            column=quoted(self.roles.cluster),
            repeats=(repeats := self.repeats(model)),
        )
        return [Finding("repeated_ids", message, self.roles.cluster)] if repeats else []


_TRADE_NAMES: dict[Trade, names.Vocabulary] = {
    "retention": names.RETENTION,
    "fraud": names.FRAUD,
    "credit": names.CREDIT,
    "screening": names.SCREENING,
    "campaign": names.CAMPAIGN,
}


def likely_trade(predictions: Predictions) -> Trade:
    """The trade that the outcome's name suggests, or else its classes or the scores."""
    roles = predictions.roles
    texts = [roles.label, roles.positive, roles.negative, *(s.column for s in roles.scores)]
    for text in filter(None, texts):
        if text in names.CANCELLED and text in names.CONTRACT:
            return "retention"
        if named := [trade for trade, words in _TRADE_NAMES.items() if text in words]:
            return named[0]
    return "general"


def likely_currency(predictions: Predictions) -> str:
    """The code of the currency that the amounts are in, or "" if the file does not say."""
    amount = predictions.table.columns.get(predictions.roles.amount or "")
    return currency_of(amount) if amount else ""


def likely_event(predictions: Predictions, trade: Trade) -> str | None:
    """The class that is the default, the sale or the fraud, which need not be the positive class.

    Lenders often call the repaid loan positive.
    """
    roles = predictions.roles
    positive, negative = str(roles.positive), roles.negative
    if trade == "general" or negative is None:
        return positive
    own, label = _TRADE_NAMES[trade], str(roles.label)
    if truth(positive) is not None and truth(negative) is not None:
        yes, no = (positive, negative) if truth(positive) else (negative, positive)
        # To a lender "paid" and "current" are outcomes, and a bare "y" may be either.
        if names.is_negated(label, own) or (trade == "credit" and label in names.NO_EVENT):
            return no
        is_bare = trade != "credit" and names.outcome_rank(label) == names.SURE
        if trade == "campaign" or label in own or is_bare:
            return yes
    else:
        first, second = (
            -1 if text in names.NO_EVENT or names.is_negated(text, own) else text in own
            for text in (positive, negative)
        )
        if first != second:
            return positive if first > second else negative
    common = predictions.data.sweep(roles.scores[0].column).event_rate > 0.5
    return negative if common else positive
