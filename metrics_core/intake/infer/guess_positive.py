"""Which class of the outcome is the positive one."""

import numpy as np

from metrics_core.base import Finding, InputError, listing, msg, quoted, together
from metrics_core.intake.conditions import Condition
from metrics_core.intake.infer.doubt import Candidate, Doubt, UnsureError
from metrics_core.intake.infer.evidence import MOST_CLASSES, classes_of
from metrics_core.intake.table import names
from metrics_core.intake.table.classes import class_key, truth
from metrics_core.intake.table.column import Column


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
    """The positive class, and the negative one unless it is all the rest."""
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
                    found=classes.described(),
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
            "The outcome {column} has only {found}.", column=name, found=classes.described()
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
        found=classes.described(),
        condition=quoted(candidates[0].change["where"][0]),
    )
    return UnsureError(Doubt("positive", reason, (*candidates, *against), label.name), "positive")
