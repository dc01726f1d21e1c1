"""Which column holds the outcome, and which hold the model's own predicted classes."""

from dataclasses import dataclass

import numpy as np

from metrics_core.base import (
    Candidate,
    Clue,
    Evidence,
    Finding,
    InputError,
    Objection,
    cached_property,
    listing,
    msg,
    no_guess,
    plural,
    quoted,
    together,
    weigh,
)
from metrics_core.intake.infer.fit import Fit
from metrics_core.intake.infer.sizes import is_size
from metrics_core.intake.read.join import LISTED
from metrics_core.intake.table import names
from metrics_core.intake.table.classes import truth
from metrics_core.intake.table.column import (
    FEW_CLASSES,
    Column,
    class_codes,
    class_count,
    classes_of,
    has_classes,
    has_draws,
)
from metrics_core.numeric import Array

_SURE, _TELLING = 6, 3
_NAME_RANKS = (
    (names.FEATURE, 0),
    (names.TRUTH, _TELLING),
    (names.CREDIT, 2),
    (names.CAMPAIGN, 2),
    (names.EVENT, 2),
    (names.OUTCOME, 1),
)
_MANY_ROWS = 20
"""Enough for it to be no chance that a probability is never under a half."""


def _name_rank(column: Column) -> int:
    """How surely the name is an outcome's: from 0, not at all, to `_SURE`."""
    words = names.words(column.name)
    if "".join(words) in names.UNMISTAKABLE:
        return _SURE
    if words == ("from",):
        return _TELLING
    return next((rank for kind, rank in _NAME_RANKS if column.name in kind), 0)


def _is_classed(column: Column) -> bool:
    """It has a few classes, or several labels to a cell."""
    if has_classes(column):
        return True
    return not column.is_numeric and bool(column.sample.classes and column.sample.classes.tags)


def is_never_under_half(column: Column) -> bool:
    """As the probability of whichever class was predicted is."""
    return column.is_probability and column.known_values.min() >= 0.5


def predicted_classes(columns: list[Column], probabilities: list[Column]) -> list[Column]:
    """The columns that hold the model's own answer, by their names or by their values."""
    classed = [column for column in columns if _is_classed(column) and class_count(column)]

    def is_predicted(column: Column) -> bool:
        own = names.words(column.name)
        rivals = [c for c in classed if c is not column and class_count(c) == 2]
        quoted_rivals = [c for c in rivals if names.contains(own, names.words(c.name))]
        if column.name in names.PREDICTED:
            return bool(quoted_rivals) or not {"true", "actual", "truth"} & set(own)
        # A letter before the outcome's name, as in I_BAD or $L-churn, unless it is just a copy.
        if own and (len(own[0]) == 1 or column.name.startswith("$")) and quoted_rivals:
            return not any(_same(column, c) for c in quoted_rivals)
        if class_count(column) != 2 or (_name_rank(column) > 1 and own != ("label",)):
            return False
        if any(_follows_from(column, score, at_half=not rivals) for score in probabilities):
            return not _name_rank(column) or any(_name_rank(c) for c in rivals)
        if names.is_only(column.name, names.OUTPUT, names.MODEL, names.SUBSCRIPT):
            return bool(rivals)
        confidences = list(filter(is_never_under_half, probabilities))
        is_scored = any(c in confidences for c in columns[columns.index(column) + 1 :][:1])
        # The outcome and the answer fit each other alike, so their names must tell them apart.
        outcomes = [
            c
            for c in rivals
            if _name_rank(c) > min(_name_rank(column), 1) and c.name not in names.PREDICTED
            if is_scored or names.words(c.name) != ("label",)
        ]
        if any(_is_scored_by(column, one, c) for one in confidences for c in outcomes):
            return True
        # A bare "Label" just before a score that never falls under a half is the label it scores.
        is_alike = any(classes_of(column).within(classes_of(c)) for c in rivals)
        has_truth = any(_name_rank(c) >= _TELLING for c in rivals)
        return own == ("label",) and is_scored and (is_alike or has_truth)

    return [column for column in classed if is_predicted(column)]


def _follows_from(column: Column, score: Column, *, at_half: bool) -> bool:
    """Whether one cutoff on the score gives this column exactly."""
    codes, values = classes_of(column.sample).codes, score.sample_values
    sides = [values[(codes == code) & ~np.isnan(values)] for code in (0, 1)]
    if min(map(len, sides)) < 2 or sum(map(len, sides)) < 12:
        return False
    low, high = sorted(sides, key=np.min)
    return bool(low.max() <= 0.5 <= high.min() if at_half else low.max() < high.min())


def _is_scored_by(answer: Column, confidence: Column, outcome: Column) -> bool:
    """Whether the two together fit the outcome better than either does alone."""
    codes, values = class_codes(answer), confidence.sample_values
    both, *alone = (Fit.of(outcome, [v]) for v in ((codes - 0.5) * (values - 0.5), codes, values))
    return alone[0].is_clear and both.strength > max(fit.strength for fit in alone)


def _same(first: Column, second: Column) -> bool:
    return np.array_equal(classes_of(first).codes, classes_of(second).codes)


@dataclass(frozen=True, eq=False)
class _Outputs:
    """What the model gave, which is evidence on which column it predicts."""

    predicted: list[Column]
    scores: list[Column]

    @cached_property
    def values(self) -> list[Array]:
        return [s.sample_values for s in self.scores[:4]] + [*map(class_codes, self.predicted[:1])]

    def are_named_after(self, column: Column) -> bool:
        own = names.words(column.name)
        theirs = (names.words(one.name) for one in (*self.predicted, *self.scores))
        return len("".join(own)) > 2 and any(names.contains(n, own) and n != own for n in theirs)


@dataclass(frozen=True, eq=False)
class _Classed:
    """A column of a few classes, seen as the outcome."""

    column: Column
    outputs: _Outputs

    @cached_property
    def naming(self) -> int:
        return _name_rank(self.column) + _TELLING * self.outputs.are_named_after(self.column)

    @cached_property
    def fit(self) -> Fit:
        return Fit.of(self.column, self.outputs.values)

    @property
    def size(self) -> int:
        return class_count(self.column)

    @cached_property
    def is_backwards(self) -> bool:
        """Every probability is clearly lower where this says yes."""
        classes = classes_of(self.column.sample)
        if [truth(label) for label in classes.labels] != [False, True]:
            return False
        values = (s.sample_values for s in self.outputs.scores[:4] if s.is_probability)
        fits = [Fit.between(classes.codes == 1, classes.codes >= 0, one) for one in values]
        return bool(fits) and all(fit.is_clear and fit.auc < 0.5 for fit in fits)

    @property
    def is_plausible(self) -> bool:
        name, rank = self.column.name, _name_rank(self.column)
        if self.size == 2:
            is_fit = name not in names.FEATURE or name in names.CREDIT
        else:
            most = 3 if self.column.is_numeric else FEW_CLASSES
            is_few = self.size <= most or classes_of(self.column).tags
            is_fit = rank >= _TELLING or (rank > 0 and bool(is_few))
        return is_fit and bool(self.naming or name == LISTED or not self.fit.is_absent)

    def is_outdone_by(self, other: "_Classed") -> bool:
        """Whether another column fits so much better that this one's name does not settle it."""
        gain = other.fit.strength - self.fit.strength
        if other.size < 2 or not other.fit.is_clear or (self.naming and not other.is_plausible):
            return False
        if self.naming < _TELLING:
            return gain > 0.05 * (self.naming > 1) and (other.size == 2 or not self.fit.is_clear)
        is_unfit = self.fit.is_absent or (self.is_backwards and not other.is_backwards)
        return self.naming < _SURE and is_unfit


def _as_outcome(
    own: _Classed, every: list[_Classed], columns: list[Column], *, is_own_file: bool
) -> Candidate:
    column, outputs, name = own.column, own.outputs, quoted(own.column.name)
    others = [one for one in every if not _same(one.column, column)]
    better = [one.column.name for one in others if own.is_outdone_by(one)]
    flat = [one.column.name for one in others if one.size == 1 and _says_yes_or_no(one.column)]
    nested = [c.name for c in columns if c is not column and _holds_records(c)]
    confidence = [
        score.name
        for score in outputs.scores[:1]
        if is_never_under_half(score) and len(score.known_values) >= _MANY_ROWS
    ]
    is_true = column.name in names.TRUTH or names.words(column.name)[:1] == ("y",)
    evidence: Evidence = [
        Clue(own.naming, 1.5 * own.naming, msg("It is named like an outcome.")),
        own.fit.clue,
        Clue(is_own_file or column.unnamed, 1),
        Clue(column.name == LISTED, 3),
        Clue(any(classes_of(p).within(classes_of(column)) for p in outputs.predicted), 0.2),
        Clue(own.size != 2, -0.5),
        Clue(better and own.is_backwards, -1.5 * own.naming),
        Objection(better, msg("The scores fit {others} better.", others=listing(better, 5))),
        Objection(
            flat and not own.naming,
            msg("The outcome could be {others}, with only one class.", others=listing(flat, 5)),
        ),
        Objection(
            nested and own.naming < _SURE,
            msg(
                "{column} may be another model’s answer, and what happened may be among the "
                "records in {others}.",
                column=name,
                others=listing(nested, 5),
            ),
        ),
        Objection(
            confidence and not (outputs.predicted or is_true),
            msg(
                "{score} is never under a half, so {column} may be the model’s own answer. If so, "
                "add a file of what happened.",
                score=listing(confidence),
                column=name,
            ),
        ),
        Objection(
            column.name == LISTED,
            msg(
                "{file} seems to list only the cases to which it happened. If so, it did not "
                "happen to any other.",
                file=quoted(column.file),
            ),
        ),
    ]
    return Candidate(name, {"label": column.name}, evidence, column.name)


def _says_yes_or_no(column: Column) -> bool:
    return None not in map(truth, classes_of(column).labels)


def _holds_records(column: Column) -> bool:
    """Lists of JSON objects, whose name or keys speak of an outcome."""
    records = [f"{column.name} {c[:200]}" for c in column.examples if c.startswith("[{")]
    is_telling = any(text in names.TRUTH or text in names.OUTCOME for text in records)
    return is_telling and column.name not in names.PREDICTED


def guess_outcome(
    columns: list[Column], predicted: list[Column], scores: list[Column], *, is_own_file: bool
) -> tuple[Column, list[Finding]]:
    """The outcome among `columns`, and any doubt. Raises `InputError` if none fits.

    `is_own_file` says that the columns are those of a file that was given as the outcomes.

    A well-named column wins even with one class or three, so that the user is asked about it and
    a two-class feature is not taken in its place.
    """
    outputs = _Outputs(predicted, scores)
    lists = {column.file for column in columns if column.name == LISTED}
    every = [
        _Classed(c, outputs)
        for c in columns
        if c not in (*predicted, *scores) and not is_size(c) and (_is_classed(c) or has_draws(c))
        if (class_count(c) <= 3 or _name_rank(c)) and (class_count(c) == 2 or c.file not in lists)
    ]
    candidates = {one: _as_outcome(one, every, columns, is_own_file=is_own_file) for one in every}
    ranked = sorted(every, key=lambda one: -candidates[one].points)
    if not (plausible := [one for one in ranked if one.is_plausible]):
        raise _no_outcome(columns, predicted, {one: candidates[one] for one in ranked})
    first = plausible[0]
    faulty = [one for one in plausible if one.size != 2 and one.naming > max(1, first.naming)]
    if faulty or first.size != 2:
        return [*faulty, first][0].column, []
    rest = [one for one in ranked if one.size > 1 and not _same(one.column, first.column)]
    rivals = [one for one in rest if one.is_plausible and (one.size == 2 or not first.naming)]
    _, doubts = weigh(
        "label",
        [candidates[one] for one in (first, *rivals)],
        others=[candidates[one] for one in rest if one not in rivals and one.fit.is_likely],
    )
    return first.column, doubts


def _no_outcome(
    columns: list[Column], predicted: list[Column], candidates: dict[_Classed, Candidate]
) -> InputError:
    fitting = [one.column.name for one in candidates if one.fit.is_clear]
    unfit = [one.column.name for one in candidates if one.size == 2 and one.fit.is_absent]
    answers = listing(column.name for column in predicted)
    sentences = [
        msg(
            "No column looks like the outcome: what really happened, in two classes such as 0 "
            "and 1."
        ),
        plural(
            "{columns} is the model’s own answer.",
            "{columns} are the model’s own answers.",
            len(predicted),
            columns=answers,
        )
        if predicted
        else "",
        msg("It may be {columns}, which the scores fit.", columns=listing(fitting, 5))
        if fitting
        else "",
        msg("The scores say nothing about {columns}.", columns=listing(unfit, 5)) if unfit else "",
        msg(
            "The columns are {columns}. Choose the outcome, or add a file that holds it.",
            columns=listing((column.name for column in columns), 20),
        ),
    ]
    if offered := [own for one, own in candidates.items() if one.size > 1 and one.fit.is_likely]:
        return no_guess("label", together(sentences), offered[:6])
    return InputError(together(sentences), asks="label")
