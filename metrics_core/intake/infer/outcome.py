"""Which column holds the outcome, which hold predicted classes, and which class is positive."""

import math
from dataclasses import dataclass
from itertools import product

import numpy as np

from metrics_core.base import Finding, InputError, listing, msg, plural, quoted, together
from metrics_core.intake.infer.roles import Candidate, Doubt, Note, UnsureError
from metrics_core.intake.table import names
from metrics_core.intake.table.classes import class_key, truth
from metrics_core.intake.table.column import (
    FEW_CLASSES,
    MOST_CLASSES,
    Column,
    class_codes,
    class_count,
    classes_of,
    has_classes,
    has_draws,
)
from metrics_core.intake.table.conditions import Condition
from metrics_core.numeric import Array
from metrics_core.sweep import Sweep

_SURE = 6
_SAFE_MARGIN = 0.5
"""Half of what the vaguest telling name is worth."""
_OFFERED = 6


@dataclass(frozen=True)
class Fit:
    """How well some values rank a class: their AUC, and its standard error under chance."""

    auc: float = 0.5
    noise: float = math.inf

    @classmethod
    def between(cls, inside: Array, known: Array, values: Array) -> "Fit":
        """The fit of `values` to the mask `inside`, on the rows in the mask `known`."""
        known = known & ~np.isnan(values)
        inside = inside[known]
        if inside.all() or not inside.any():
            return cls()
        noise = math.sqrt((1 / inside.sum() + 1 / (~inside).sum()) / 12)
        return cls(Sweep.from_predictions(inside, values[known]).roc_auc, noise)

    @classmethod
    def of(cls, column: Column, outputs: list[Array]) -> "Fit":
        """The best fit of any of `outputs`, which are sample values, to any class of a column."""
        codes = classes_of(column.sample).codes
        pairs = product(outputs, range(min(codes.max() + 1, FEW_CLASSES)))
        fits = [cls.between(codes == code, codes >= 0, values) for values, code in pairs]
        return max([cls(), *fits], key=lambda fit: fit.strength / fit.noise)

    @property
    def strength(self) -> float:
        """How far the AUC is from chance, either way."""
        return abs(self.auc - 0.5)

    @property
    def is_clear(self) -> bool:
        """Whether it is more than three standard errors from chance."""
        return self.strength > 3 * self.noise

    @property
    def is_likely(self) -> bool:
        """Clear, or as strong as a handful of rows can show."""
        return self.is_clear or (self.noise > 0.08 and self.strength > 0.2)

    @property
    def is_absent(self) -> bool:
        """There were rows enough to show a fit, and there is none."""
        return self.noise < 0.05 and not self.is_clear

    @property
    def evidence(self) -> str:
        """A sentence on how good the fit is."""
        if not self.is_likely:
            return msg("The fit is no better than chance.")
        return msg("The fit has an AUC of {auc:.2f}.", auc=0.5 + self.strength)


def _name_rank(column: Column) -> int:
    """How surely the name is an outcome's: from 0, not at all, to `_SURE`."""
    name = column.name
    if "".join(names.words(name)) in names.UNMISTAKABLE:
        return _SURE
    if name in names.FEATURE:
        return 0
    if name in names.TRUTH or names.words(name) == ("from",):
        return 3
    if any(name in kind for kind in (names.CREDIT, names.CAMPAIGN, names.EVENT)):
        return 2
    return int(name in names.OUTCOME)


def predicted_classes(columns: list[Column], probabilities: list[Column]) -> list[Column]:
    """The columns that hold the model's own answer, by their names or by their values."""
    classed = [column for column in columns if has_classes(column) and class_count(column)]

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
        alike = any(classes_of(column).within(classes_of(c)) for c in rivals)
        if any(_follows_from(column, score, at_half=not rivals) for score in probabilities):
            return not _name_rank(column) or any(_name_rank(c) for c in rivals)
        # A bare "Label" just before a score that never falls under a half is the label it scores.
        after = columns[columns.index(column) + 1 :][:1]
        scored = any(c in probabilities and c.known_values.min() >= 0.5 for c in after)
        return scored and (alike or any(_name_rank(c) >= 3 for c in rivals)) and own == ("label",)

    return [column for column in classed if is_predicted(column)]


def _follows_from(column: Column, score: Column, *, at_half: bool) -> bool:
    """Whether one cutoff on the score gives this column exactly."""
    codes, values = classes_of(column.sample).codes, score.sample_values
    sides = [values[(codes == code) & ~np.isnan(values)] for code in (0, 1)]
    if min(map(len, sides)) < 2 or sum(map(len, sides)) < 12:
        return False
    low, high = sorted(sides, key=np.min)
    return bool(low.max() <= 0.5 <= high.min() if at_half else low.max() < high.min())


def _same(first: Column, second: Column) -> bool:
    return np.array_equal(classes_of(first).codes, classes_of(second).codes)


@dataclass(frozen=True, eq=False)
class _Claim:
    """A column's evidence for being the outcome. Its name counts first, and then the fit."""

    column: Column
    naming: int
    fit: Fit
    is_answered: bool
    """The model's own answer is in this column's classes."""

    @property
    def size(self) -> int:
        return class_count(self.column)

    @property
    def points(self) -> float:
        values = 1.25 * self.fit.is_clear + self.fit.strength + 0.2 * self.is_answered
        return self.naming + values - 0.5 * (self.size != 2)

    @property
    def is_plausible(self) -> bool:
        name, rank = self.column.name, _name_rank(self.column)
        if self.size == 2:
            is_fit = name not in names.FEATURE or name in names.CREDIT
        else:
            most = 3 if self.column.is_numeric else FEW_CLASSES
            is_fit = rank >= 3 or (rank > 0 and self.size <= most)
        return is_fit and bool(self.naming or not self.fit.is_absent)

    @property
    def candidate(self) -> Candidate:
        named = msg("It is named like an outcome.") if self.naming else ""
        evidence = together([named, self.fit.evidence])
        return Candidate.of(self.column, {"label": self.column.name}, evidence)


def _weigh_columns(
    columns: list[Column], predicted: list[Column], scores: list[Column]
) -> list[_Claim]:
    """Of every column with a few classes, strongest first."""
    outputs = [score.sample_values for score in scores[:4]] + [*map(class_codes, predicted[:1])]
    output_names = [names.words(column.name) for column in (*predicted, *scores)]

    def claim(column: Column) -> _Claim:
        own = names.words(column.name)
        in_output = any(names.contains(name, own) and name != own for name in output_names)
        naming = _name_rank(column) + 3 * (in_output and len("".join(own)) > 2)
        answered = any(classes_of(p).within(classes_of(column)) for p in predicted)
        return _Claim(column, naming, Fit.of(column, outputs), answered)

    def is_classed(column: Column) -> bool:
        if not (has_classes(column) or has_draws(column)):
            return False
        return class_count(column) <= 3 or _name_rank(column) > 0

    claims = (claim(c) for c in columns if c not in (*predicted, *scores) and is_classed(c))
    return sorted(claims, key=lambda one: -one.points)


def guess_outcome(
    columns: list[Column], predicted: list[Column], scores: list[Column], *, is_own_file: bool
) -> tuple[Column, list[Note]]:
    """The outcome among `columns`, and notes on the guess. Raises `UnsureError` if none fits.

    `is_own_file` says that the columns are those of a file that was given as the outcomes.

    A well-named column wins even with one class or three, so that the user is asked about it and
    a two-class feature is not taken in its place.
    """
    claims = _weigh_columns(columns, predicted, scores)
    plausible = [claim for claim in claims if claim.is_plausible]
    if not plausible:
        raise _no_outcome(columns, predicted, claims)
    chosen = plausible[0]
    faulty = [c for c in plausible if c.size != 2 and c.naming >= 2 and c.naming > chosen.naming]
    if faulty or chosen.size != 2:
        return [*faulty, chosen][0].column, []
    others = [c for c in claims if c is not chosen and not _same(c.column, chosen.column)]
    rivals = [claim for claim in others if _is_rival(claim, chosen)]
    name, listed = quoted(chosen.column.name), listing((c.column.name for c in rivals), 5)
    if rivals:
        margin = chosen.points - rivals[0].points
        reason = msg(
            "Took {column} as the outcome. It could also be {others}.", column=name, others=listed
        )
        if margin >= _SAFE_MARGIN and all(claim.naming < chosen.naming for claim in rivals):
            return chosen.column, [Finding("label_guessed", reason, chosen.column.name)]
    elif chosen.naming or chosen.fit.is_likely or is_own_file or chosen.column.unnamed:
        return chosen.column, []
    else:
        reason = msg(
            "Took {column} as the outcome, though neither its name nor the scores suggest it. If "
            "it is not what happened, choose the outcome, or add a file that holds it.",
            column=name,
        )
    offered = _offered([chosen, *rivals, *others])
    return chosen.column, [Doubt("label", reason, offered, chosen.column.name)]


def _is_rival(claim: _Claim, chosen: _Claim) -> bool:
    """Between names that say as much, a better fit shows nothing: a model fits its features."""
    if claim.size != 2:
        labels = classes_of(claim.column).labels
        is_flat = len(labels) == 1 and truth(labels[0]) is not None
        is_better = claim.fit.is_clear and not chosen.fit.is_clear
        is_like = claim.is_plausible and (claim.size == 1 or claim.fit.is_clear)
        return not chosen.naming and (is_flat or is_better or is_like)
    if not claim.is_plausible:
        return not chosen.naming and claim.fit.is_clear and claim.fit.strength > chosen.fit.strength
    is_sure = chosen.naming >= 3 and not chosen.fit.is_absent
    has_support = claim.naming > 0 or claim.fit.strength > chosen.fit.strength
    return claim.naming >= chosen.naming or (has_support and not is_sure)


def _offered(claims: list[_Claim]) -> tuple[Candidate, ...]:
    return tuple(c.candidate for c in dict.fromkeys(claims) if c.size > 1)[:_OFFERED]


def _no_outcome(
    columns: list[Column], predicted: list[Column], claims: list[_Claim]
) -> UnsureError:
    pairs = [claim for claim in claims if claim.size == 2]
    fitting = [claim.column.name for claim in claims if claim.fit.is_clear]
    unfit = [claim.column.name for claim in pairs if claim.fit.is_absent]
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
    return UnsureError(Doubt("label", together(sentences), _offered(claims)), "label")


def class_named(score_name: str, label: Column) -> int | None:
    """The class that a score's name refers to, as in `.pred_yes`, `P_BAD1` or `P (churn=no)`."""
    labels = classes_of(label).labels
    full, own = names.words(score_name), names.words(label.name)
    remainder = tuple(word for word in full if word not in own)
    if all(class_key(text).lstrip("-").isdigit() for text in labels):
        # The 2 of "model 2" is not a class.
        about_classes = score_name in names.PROBABILITY or score_name in names.PREDICTED
        if len(full) > 1 and (not about_classes or "model" in full):
            return None
    for within in (full, remainder):
        matches = [text for text in labels if names.contains(within, names.words(text))]
        longest = max((len(names.words(text)) for text in matches), default=0)
        matches = [text for text in matches if len(names.words(text)) == longest]
        if len(matches) > 1:  # classes such as "<=50K" and ">50K" differ only in their signs
            matches = [text for text in matches if class_key(text) in names.plain(score_name)]
        if len(matches) == 1:
            return labels.index(matches[0])
    return None


def choose_positive(
    label: Column, wanted: str | None, score_names: list[str], count: Column | None
) -> tuple[str, str | None, list[Finding]]:
    """The positive class, the negative one unless it is all the rest, and findings on a guess."""
    classes, findings = classes_of(label), []
    labels = classes.labels
    if len(labels) < 2:
        raise _too_few_classes(label)
    if wanted is not None:
        place = classes.find(wanted)
        if place is None:
            raise InputError(
                msg(
                    "{value} does not occur in {column}, which holds {found}. Choose one of those "
                    "as the positive class.",
                    value=quoted(wanted),
                    column=quoted(label.name),
                    found=classes.listed_by_size(),
                ),
                asks="positive",
            )
    elif len(labels) > 2:
        raise _too_many_classes(label)
    elif [truth(text) for text in labels] == [False, True]:
        place = 1
    elif len(named := {class_named(name, label) for name in score_names} - {None}) == 1:
        place = named.pop() or 0
    else:
        cases = None if count is None else np.nan_to_num(count.numbers.values)
        sizes = np.bincount(classes.codes + 1, cases, minlength=3)[1:]
        place = int(sizes[1] <= sizes[0])
        findings.append(_guessed(label, place, is_tie=sizes[0] == sizes[1]))
    return labels[place], labels[1 - place] if len(labels) == 2 else None, findings


def _guessed(label: Column, place: int, *, is_tie: bool) -> Finding:
    labels = classes_of(label).labels
    blanks = {"column": quoted(label.name), "value": quoted(labels[place])}
    if is_tie:
        message = msg(
            "Took {value} as the positive class of {column}, because one had to be. If the scores "
            "predict {other}, choose that instead.",
            other=quoted(labels[1 - place]),
            **blanks,
        )
    else:
        message = msg(
            "Took {value} as the positive class of {column}, because it is the rarer class. If the "
            "scores predict {other}, choose that instead.",
            other=quoted(labels[1 - place]),
            **blanks,
        )
    return Finding("positive_guessed", message, label.name)


def _too_few_classes(label: Column) -> InputError:
    classes, name = classes_of(label), quoted(label.name)
    if classes.labels:
        found = msg(
            "The outcome {column} has only {found}.",
            column=name,
            found=classes.listed_by_size(),
        )
    else:
        found = msg("The outcome {column} has no values.", column=name)
    advice = msg(
        "Judging a model needs both outcomes: add rows of the other one, or choose another column. "
        "A blank counts as unknown."
    )
    return InputError(together([found, advice]), asks="label", column=label.name)


def _too_many_classes(label: Column) -> UnsureError:
    """Offers first to leave out the class that is likeliest to mean "not known yet"."""
    classes = classes_of(label)
    sizes = dict(zip(classes.labels, classes.rows, strict=True))
    is_minus_odd = {"0", "1"} <= sizes.keys()
    odd_first = sorted(
        sizes, key=lambda c: (truth(c) is not None and not (c == "-1" and is_minus_odd), sizes[c])
    )
    left_out = [odd_first[:-2]] if len(sizes) > 3 else [[value] for value in odd_first]
    candidates = [
        Candidate(
            msg("Leave out {values}", values=listing(values, 3)),
            {"label": label.name, "where": (Condition(label.name, "!=", tuple(values)),)},
            label.name,
        )
        for values in left_out
    ]
    against = [
        Candidate(
            msg("{value} against the rest", value=quoted(value)),
            {"label": label.name, "positive": value},
            label.name,
        )
        for value in classes.labels[:MOST_CLASSES]
    ]
    reason = msg(
        "The outcome {column} has {n} classes: {found}. Choose one as the positive class, to set "
        "it against the rest, or leave some out with a filter such as {condition}.",
        column=quoted(label.name),
        n=len(sizes),
        found=classes.listed_by_size(),
        condition=quoted(candidates[0].change["where"][0]),
    )
    return UnsureError(Doubt("positive", reason, (*candidates, *against), label.name), "positive")
