"""Which column holds the outcome: the evidence for each, and what speaks against the best."""

from collections.abc import Iterator
from dataclasses import dataclass, replace

import numpy as np

from metrics_core.base import (
    Candidate,
    Clue,
    Finding,
    InputError,
    Objection,
    cached_property,
    msg,
    no_guess,
    plural,
    quoted,
    together,
    weigh,
)
from metrics_core.intake.infer.fit import Fit, is_calibrated
from metrics_core.intake.infer.predicted import (
    are_same,
    is_classed,
    is_cut_from,
    is_never_under_half,
)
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
    has_draws,
    names_of,
)
from metrics_core.numeric import Array

_STEM = 6
_MANY_ROWS = 20
"""Enough for it to be no chance that a probability is never under a half."""


@dataclass(frozen=True, eq=False)
class _Outputs:
    """What the model gave, which is evidence on which column it predicts."""

    predicted: list[Column]
    scores: list[Column]

    @cached_property
    def values(self) -> list[Array]:
        return [s.sample_values for s in self.scores[:4]] + [*map(class_codes, self.predicted[:1])]

    @cached_property
    def probabilities(self) -> list[Array]:
        return [score.sample_values for score in self.scores[:4] if score.is_probability]

    def are_named_after(self, column: Column) -> bool:
        """By the words' stems, so that "purchase_prob" is named after "purchased"."""
        own, *theirs = (
            tuple(word[:_STEM] for word in names.words(one.name))
            for one in (column, *self.predicted, *self.scores)
        )
        return len("".join(own)) > 2 and any(names.contains(n, own) and n != own for n in theirs)


@dataclass(frozen=True, eq=False)
class _Classed:
    """A column of a few classes, seen as the outcome."""

    column: Column
    outputs: _Outputs

    @cached_property
    def naming(self) -> int:
        """How surely its own name, and the scores' names, make it the outcome."""
        is_quoted = self.outputs.are_named_after(self.column)
        return names.outcome_rank(self.column.name) + names.TELLING * is_quoted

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
        values = self.outputs.probabilities
        fits = [Fit.between(classes.codes == 1, classes.codes >= 0, one) for one in values]
        return bool(fits) and all(fit.is_clear and fit.auc < 0.5 for fit in fits)

    @cached_property
    def is_calibrated(self) -> bool:
        """A probability foretells how often it happens, as it hardly does for a feature."""
        codes = class_codes(self.column)
        for values in self.outputs.probabilities:
            known = ~np.isnan(codes + values)
            if any(is_calibrated(codes[known] == code, values[known]) for code in (0, 1)):
                return self.size == 2 and self.fit.is_clear
        return False

    @property
    def is_plausible(self) -> bool:
        name, rank = self.column.name, names.outcome_rank(self.column.name)
        if self.size == 2:
            is_fit = name not in names.FEATURE or name in names.CREDIT
        else:
            most = 3 if self.column.is_numeric else FEW_CLASSES
            is_few = self.size <= most or classes_of(self.column).tags
            is_fit = rank >= names.TELLING or (rank > 0 and bool(is_few))
        return is_fit and bool(self.naming or name == LISTED or not self.fit.is_absent)

    def is_outdone_by(self, other: "_Classed") -> bool:
        """Whether another column fits so much better that this one's name does not settle it."""
        if other.size < 2 or not other.fit.is_clear or (self.naming and not other.is_plausible):
            return False
        if self.is_calibrated != other.is_calibrated and (self.is_calibrated or other.naming):
            return other.is_calibrated
        if self.naming < names.TELLING:
            gain = other.fit.strength - self.fit.strength
            return gain > 0.05 * (self.naming > 1) and (other.size == 2 or not self.fit.is_clear)
        is_unfit = self.fit.is_absent or (self.is_backwards and not other.is_backwards)
        return self.naming < names.SURE and is_unfit


def _clues(
    own: _Classed, every: list[_Classed], columns: list[Column], is_own_file: bool
) -> list[Clue]:
    column, outputs = own.column, own.outputs
    place = columns.index(column)
    is_beside = {*columns[max(place - 1, 0) : place + 2]} & {*outputs.scores, *outputs.predicted}
    is_unfit = own.naming and (own.is_backwards or own.fit.is_absent)
    return [
        Clue(own.naming, 1.5 * own.naming, msg("It is named like an outcome.")),
        Clue(is_unfit and any(map(own.is_outdone_by, every)), -1.5 * own.naming),
        own.fit.clue,
        Clue(own.is_calibrated, 1.3, msg("The probabilities match how often it happens.")),
        Clue(own.is_calibrated and is_beside, 0.2),
        Clue(any(classes_of(p).within(classes_of(column)) for p in outputs.predicted), 0.2),
        Clue(is_own_file or column.unnamed, 1),
        Clue(column.name == LISTED, 3),
        Clue(own.size != 2, -0.5),
    ]


def _objections(
    own: _Classed, others: list[_Classed], columns: list[Column], is_own_file: bool
) -> Iterator[str]:
    """Each reason not to take this column as the outcome without asking."""
    column, outputs, name = own.column, own.outputs, quoted(own.column.name)
    if found := [one.column for one in others if own.is_outdone_by(one)]:
        yield msg("The scores fit {others} better.", others=names_of(found, 5))
    if found := [o.column for o in others if o.is_plausible and o.naming > max(own.naming, 1)]:
        yield msg("By name, it could be {others}.", others=names_of(found, 5))
    found = [o.column for o in others if o.size == 2 and outputs.are_named_after(o.column)]
    if found and not (outputs.are_named_after(column) or own.is_calibrated):
        yield msg("The scores are named after {others}.", others=names_of(found, 5))
    found = [score for score in outputs.scores[:1] if _names_a_subject(score)]
    if found and not (own.naming or own.is_calibrated or is_own_file):
        yield msg(
            "If {column} is not what {score} predicts, add a file of what happened.",
            column=name,
            score=names_of(found),
        )
    found = [one.column for one in others if one.size == 1 and _says_yes_or_no(one.column)]
    if found and not own.naming:
        yield msg("The outcome could be {others}, with only one class.", others=names_of(found, 5))
    yield from _signs_of_a_prediction(own, columns)
    if column.name == LISTED:
        yield msg(
            "{file} seems to list only the cases to which it happened. If so, it did not happen to "
            "any other.",
            file=quoted(column.file),
        )


def _signs_of_a_prediction(own: _Classed, columns: list[Column]) -> Iterator[str]:
    """Each reason to think that this column is a model's answer, and not what happened."""
    column, outputs, name = own.column, own.outputs, quoted(own.column.name)
    others = (one for one in columns if one is not column)
    if own.naming < names.SURE and (found := list(filter(_holds_records, others))):
        yield msg(
            "{column} may be another model’s answer, and what happened may be among the records in "
            "{others}.",
            column=name,
            others=names_of(found, 5),
        )
    is_true = column.name in names.TRUTH or names.words(column.name)[:1] == ("y",)
    found = [score for score in outputs.scores[:1] if is_never_under_half(score)]
    if found and not (outputs.predicted or is_true) and len(column.data) >= _MANY_ROWS:
        yield msg(
            "{score} is never under a half, so {column} may be the model’s own answer. If so, add "
            "a file of what happened.",
            score=names_of(found),
            column=name,
        )
    is_vague = names.outcome_rank(column.name) < names.TELLING
    if is_vague and (found := [s for s in outputs.scores[:4] if is_cut_from(column, s)]):
        yield msg(
            "A cutoff on {score} gives {column} exactly, so it may be the model’s own answer. If "
            "so, add a file of what happened.",
            score=names_of(found),
            column=name,
        )


def _names_a_subject(score: Column) -> bool:
    """Whether its name says what it predicts, as "churn_probability" does."""
    kinds = (names.PROBABILITY, names.PREDICTED, names.SCORE, names.OUTCOME, names.TRUTH)
    is_named = score.name in names.PROBABILITY or score.name in names.SCORE
    return is_named and any(
        len(w) > 3 and not any(w in k for k in kinds) for w in names.words(score.name)
    )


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
        if c not in (*predicted, *scores) and not is_size(c) and (is_classed(c) or has_draws(c))
        if (class_count(c) <= 3 or names.outcome_rank(c.name))
        and (class_count(c) == 2 or c.file not in lists)
    ]
    candidates = {
        one: Candidate(
            quoted(one.column.name),
            {"label": one.column.name},
            _clues(one, every, columns, is_own_file),
            one.column.name,
        )
        for one in every
    }
    ranked = sorted(every, key=lambda one: -candidates[one].points)
    if not (plausible := [one for one in ranked if one.is_plausible]):
        raise _no_outcome(columns, predicted, {one: candidates[one] for one in ranked})
    first = plausible[0]
    faulty = [one for one in plausible if one.size != 2 and one.naming > max(1, first.naming)]
    if faulty or first.size != 2:
        return [*faulty, first][0].column, []
    others = [one for one in ranked if not are_same(one.column, first.column)]
    rivals = [
        o for o in others if o.is_plausible and (o.size == 2 or (o.size > 2 and not first.naming))
    ]
    against = _objections(first, others, columns, is_own_file)
    evidence = [*candidates[first].evidence, *(Objection(True, reason) for reason in against)]
    _, doubts = weigh(
        "label",
        [replace(candidates[first], evidence=evidence), *(candidates[one] for one in rivals)],
        others=[candidates[one] for one in others if one not in rivals and one.fit.is_likely][:3],
    )
    return first.column, doubts


def _no_outcome(
    columns: list[Column], predicted: list[Column], candidates: dict[_Classed, Candidate]
) -> InputError:
    sentences = [
        msg(
            "No column looks like the outcome: what really happened, in two classes such as 0 "
            "and 1."
        )
    ]
    if predicted:
        answers = plural(
            "{columns} is the model’s own answer.",
            "{columns} are the model’s own answers.",
            len(predicted),
            columns=names_of(predicted),
        )
        sentences.append(answers)
    if fitting := [one.column for one in candidates if one.fit.is_clear]:
        shown = names_of(fitting, 5)
        sentences.append(msg("It may be {columns}, which the scores fit.", columns=shown))
    if unfit := [one.column for one in candidates if one.size == 2 and one.fit.is_absent]:
        sentences.append(msg("The scores say nothing about {columns}.", columns=names_of(unfit, 5)))
    advice = msg(
        "The columns are {columns}. Choose the outcome, or add a file that holds it.",
        columns=names_of(columns, 20),
    )
    why = together([*sentences, advice])
    if offered := [own for one, own in candidates.items() if one.size > 1 and one.fit.is_likely]:
        return no_guess("label", why, offered[:6])
    return InputError(why, asks="label")
