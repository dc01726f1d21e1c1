"""Which of the outcome's classes is the positive one."""

import numpy as np

from metrics_core.base import (
    Candidate,
    Clue,
    Finding,
    InputError,
    listing,
    msg,
    no_guess,
    quoted,
    together,
    weigh,
)
from metrics_core.intake.infer.fit import Fit
from metrics_core.intake.infer.predicted import is_never_under_half
from metrics_core.intake.infer.roles import Roles
from metrics_core.intake.table import names
from metrics_core.intake.table.classes import class_key, truth
from metrics_core.intake.table.column import MOST_CLASSES, Column, classes_of
from metrics_core.intake.table.conditions import Condition


def class_named(score_name: str, label: Column) -> int | None:
    """The class that a score's name refers to, as in `.pred_yes`, `P_BAD1` or `P (churn=no)`."""
    labels = classes_of(label).choices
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
    label: Column, asked: Roles, scores: list[Column], count: Column | None
) -> tuple[str, str | None, list[Finding]]:
    """The positive class, the negative one unless it is all the rest, and findings on a guess."""
    classes = classes_of(label)
    labels, findings = classes.labels, list[Finding]()
    if len(labels) < 2:
        raise _too_few_classes(label)
    if asked.positive is not None:
        if (positive := classes.spelling(asked.positive)) is None:
            raise InputError(
                msg(
                    "{value} does not occur in {column}, which holds {found}. Choose one of those "
                    "as the positive class.",
                    value=quoted(asked.positive),
                    column=quoted(label.name),
                    found=classes.listed_by_size(),
                ),
                asks="positive",
            )
    elif len(labels) > 2:
        raise _which_label(label) if classes.tags else _too_many_classes(label)
    elif [truth(text) for text in labels] == [False, True]:
        positive = labels[1]
    elif len(named := {class_named(score.name, label) for score in scores} - {None}) == 1:
        positive = labels[named.pop() or 0]
    else:
        best, doubts = weigh("positive", _candidates(label, asked, scores, count))
        positive = best.change["positive"]
        took = msg(
            "Took {value} as the positive class of {column}.",
            value=best.title,
            column=quoted(label.name),
        )
        findings = doubts or [
            Finding("positive_guessed", together([took, best.support]), label.name)
        ]
    return positive, labels[1 - labels.index(positive)] if len(labels) == 2 else None, findings


def _candidates(
    label: Column, asked: Roles, scores: list[Column], count: Column | None
) -> list[Candidate]:
    classes, sample = classes_of(label), classes_of(label.sample)
    cases = None if count is None else np.nan_to_num(count.numbers.values)
    sizes = np.bincount(classes.codes + 1, cases, minlength=3)[1:]
    telling = [score for score in scores[:4] if not is_never_under_half(score)]
    stated = next((score.direction for score in asked.scores), None) or asked.direction
    # Points may well fall with the event, so which way they run says less.
    is_sure = stated or all(score.is_probability for score in telling)

    named = {class_named(score.name, label) for score in scores}
    has_own_scores = named >= {0, 1} or any(score.vector_length == 2 for score in scores)

    def candidate(place: int) -> Candidate:
        value = classes.labels[place]
        fits = (
            Fit.between(sample.rows_of(value), sample.codes >= 0, s.sample_values) for s in telling
        )
        rises = {(fit.auc > 0.5) == (stated != "lower") for fit in fits if fit.is_likely}
        is_event = names.contains(names.words(label.name), names.words(value)) or any(
            value in kind for kind in (names.CREDIT, names.CAMPAIGN, names.EVENT)
        )
        evidence = [
            Clue(is_event and value not in names.NO_EVENT, 1, msg("It is named like an event.")),
            Clue(
                sizes[place] < sizes[1 - place], 1 + has_own_scores, msg("It is the rarer class.")
            ),
            Clue(rises == {True}, 1.5 if is_sure else 0.5, msg("The scores point to it.")),
        ]
        return Candidate(quoted(value), {"positive": value}, evidence, label.name)

    return [candidate(1), candidate(0)]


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


def _against_the_rest(label: Column, values: list[str]) -> list[Candidate]:
    return [
        Candidate(
            msg("{value} against the rest", value=quoted(value)),
            {"label": label.name, "positive": value},
            column=label.name,
        )
        for value in values[:MOST_CLASSES]
    ]


def _which_label(label: Column) -> InputError:
    tags = list(classes_of(label).tags)
    why = msg(
        "A cell of {column} can hold several labels. A case is positive if it has the one that you "
        "choose.",
        column=quoted(label.name),
    )
    return no_guess("positive", why, _against_the_rest(label, tags))


def _too_many_classes(label: Column) -> InputError:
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
            column=label.name,
        )
        for values in left_out
    ]
    why = msg(
        "The outcome {column} has {n} classes: {found}. Leave some out, or set one against the "
        "rest.",
        column=quoted(label.name),
        n=len(sizes),
        found=classes.listed_by_size(),
    )
    return no_guess("positive", why, [*candidates, *_against_the_rest(label, [*sizes])])
