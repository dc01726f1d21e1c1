"""Which column holds what happened, and which of its classes is the positive one."""

import numpy as np

from metrics_core.errors import InputError, listing, quoted
from metrics_core.findings import Finding
from metrics_core.intake import names
from metrics_core.intake.classes import Classes, class_key, truth
from metrics_core.intake.column import Column
from metrics_core.sweep import Sweep

_MOST_CLASSES = 20


def has_classes(column: Column) -> bool:
    """Few distinct values, and not fractions."""
    if column.distinct_in_sample > 3 * _MOST_CLASSES or column.vector_length:
        return False
    if column.is_numeric and not column.is_whole:
        return False
    return column.classes is not None and 0 < len(column.classes.labels) <= _MOST_CLASSES


def classes_of(column: Column) -> Classes:
    if column.classes is None:
        raise InputError(
            f"{quoted(column.name)} has too many different values to be a class, such as "
            f"{listing(column.examples[:4])}. An outcome has two, such as 0 and 1.",
            asks="label",
        )
    return column.classes


def _size(column: Column) -> int:
    return len(classes_of(column).labels)


def predicted_classes(columns: list[Column], probabilities: list[Column]) -> list[Column]:
    """The columns that hold the model's own answer, by their names or by their values."""
    classed = [column for column in columns if has_classes(column)]

    def is_predicted(column: Column) -> bool:
        first, *rest = names.words(column.name) or ("",)
        rivals = [c for c in classed if c is not column and _size(c) == 2]
        of_another = any(names.words(c.name) == tuple(rest) for c in classed)
        if column.name in names.PREDICTED or (first in ("i", "u") and of_another):
            return not _is_named_truth(column) or any(
                names.contains(names.words(column.name), names.words(c.name)) for c in rivals
            )
        if column.name in names.TRUTH or _size(column) != 2:
            return False
        alike = any(classes_of(column).within(classes_of(c)) for c in rivals)
        if any(_follows_from(column, score, at_half=not alike) for score in probabilities):
            return alike or _name_rank(column) == 0
        # A bare "Label" just before a score that never falls under a half is the label it scores.
        after = columns[columns.index(column) + 1 :][:1]
        scored = any(c in probabilities and c.known_values.min() >= 0.5 for c in after)
        return scored and alike and names.words(column.name) == ("label",)

    return [column for column in classed if is_predicted(column)]


def _is_named_truth(column: Column) -> bool:
    return bool({"true", "actual", "truth"} & set(names.words(column.name)))


def _follows_from(column: Column, score: Column, *, at_half: bool) -> bool:
    """Whether one cutoff on the score gives this column exactly."""
    codes, values = classes_of(column.sample).codes, score.sample_values
    sides = [values[(codes == code) & ~np.isnan(values)] for code in (0, 1)]
    if min(map(len, sides)) < 2 or sum(map(len, sides)) < 12:
        return False
    low, high = sorted(sides, key=np.min)
    return bool(low.max() <= 0.5 <= high.min() if at_half else low.max() < high.min())


def _name_rank(column: Column) -> int:
    name = column.name
    if name in names.TRUTH or names.words(name) in (("y",), ("label",), ("from",)):
        return 3
    if any(name in kind for kind in (names.CREDIT, names.CAMPAIGN, names.EVENT)):
        return 2
    return int(name in names.OUTCOME)


def guess_outcome(
    candidates: list[Column], predicted: list[Column], scores: list[Column]
) -> tuple[Column, list[Finding]]:
    """Names count first. Among equals, the column that the score tells most about wins."""
    outputs = [names.words(column.name) for column in (*predicted, *scores)]

    def evidence(column: Column) -> tuple[int, bool, bool]:
        own = names.words(column.name)
        quoted_by_output = any(names.contains(output, own) and output != own for output in outputs)
        fits = any(classes_of(p).within(classes_of(column)) for p in predicted)
        rank = _name_rank(column) + 2 * (quoted_by_output and len("".join(own)) > 2)
        return rank - 2 * (_size(column) != 2), _size(column) == 2, fits

    usable = [
        column
        for column in candidates
        if has_classes(column)
        and column not in predicted
        and column not in scores
        and (_name_rank(column) or (_size(column) == 2 and column.name not in names.GROUP))
    ]
    if not usable:
        own_answer = f" {listing(c.name for c in predicted)} is the model’s own answer."
        raise InputError(
            "No column looks like the outcome: what really happened, in two classes such as 0 and "
            f"1.{own_answer if predicted else ''} The columns are "
            f"{listing((c.name for c in candidates), 20)}. Choose the outcome, or add a file "
            "that holds it.",
            asks="label",
        )
    best = max(map(evidence, usable))
    # A name from the field, such as "default", may be only a feature beside the real target.
    level = [
        c
        for c in usable
        if evidence(c) == best or (best[0] < 3 and evidence(c)[1:] >= best[1:] and _size(c) == 2)
    ]
    strength = {column: _association(column, scores, predicted) for column in level}
    chosen = max(level, key=lambda c: strength[c] + 0.1 * evidence(c)[0])
    rivals = [c.name for c in level if c is not chosen and not _same(c, chosen)]
    clear = all(
        strength[chosen] > strength[c] and evidence(c) < best for c in level if c.name in rivals
    )
    if not rivals or clear:
        return chosen, []
    message = (
        f"Took {quoted(chosen.name)} as the outcome, since it fits the scores best. "
        f"It could also be {listing(rivals, 5)}."
    )
    return chosen, [Finding("label_guessed", message, chosen.name)]


def _same(first: Column, second: Column) -> bool:
    return np.array_equal(classes_of(first).codes, classes_of(second).codes)


def _association(column: Column, scores: list[Column], predicted: list[Column]) -> float:
    """How far from chance the model's outputs rank this column's classes, from 0 to 0.5."""
    codes = classes_of(column.sample).codes
    outputs = [score.sample_values for score in scores[:2]]
    outputs += [classes_of(answer.sample).codes.astype(float) for answer in predicted[:1]]
    gaps = [0.0]
    for values in outputs:
        if (known := (codes >= 0) & ~np.isnan(values)).any():
            gaps.append(abs(Sweep.from_predictions(codes[known] == 0, values[known]).roc_auc - 0.5))
    return float(np.nanmax(gaps))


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
        found = f"only {classes.described()}" if labels else "no values"
        raise InputError(
            f"The outcome {quoted(label.name)} has {found}. Judging a model needs both outcomes: "
            "add rows of the other one, or choose another column. A blank counts as unknown.",
            asks="label",
        )
    if wanted is not None:
        place = classes.find(wanted)
        if place is None:
            raise InputError(
                f"{quoted(wanted)} does not occur in {quoted(label.name)}, which holds "
                f"{classes.described()}. Choose one of those as the positive class.",
                asks="positive",
            )
    elif len(labels) > 2:
        raise InputError(
            f"The outcome {quoted(label.name)} has {len(labels)} classes: {classes.described()}. "
            "Choose one as the positive class, to set it against the rest.",
            asks="positive",
            column=label.name,
        )
    elif [truth(text) for text in labels] == [False, True]:
        place = 1
    elif len(named := {class_named(name, label) for name in score_names} - {None}) == 1:
        place = named.pop() or 0
    else:
        cases = None if count is None else np.nan_to_num(count.numbers.values)
        sizes = np.bincount(classes.codes + 1, cases, minlength=3)[1:]
        place = int(sizes[1] <= sizes[0])
        why = "it is the rarer class" if sizes[0] != sizes[1] else "one had to be"
        message = (
            f"Took {quoted(labels[place])} as the positive class of {quoted(label.name)}, because "
            f"{why}. If the scores predict {quoted(labels[1 - place])}, choose that instead."
        )
        findings.append(Finding("positive_guessed", message, label.name))
    return labels[place], labels[1 - place] if len(labels) == 2 else None, findings
