"""Which columns hold the model's own predicted classes, and so are not what happened."""

import numpy as np

from metrics_core.intake.infer.fit import Fit
from metrics_core.intake.table import names
from metrics_core.intake.table.column import (
    Column,
    class_codes,
    class_count,
    classes_of,
    has_classes,
)

_ROWS_TO_CROWD = 100


def is_classed(column: Column) -> bool:
    """Whether it has a few classes, or several labels to a cell."""
    if has_classes(column):
        return True
    return not column.is_numeric and bool(column.sample.classes and column.sample.classes.tags)


def is_never_under_half(column: Column) -> bool:
    """Whether it could be the probability of whichever class was predicted."""
    return column.is_probability and column.known_values.min() >= 0.5


def predicted_classes(
    columns: list[Column], probabilities: list[Column], label: Column | None
) -> list[Column]:
    """The columns that hold the model's own answer, by their names or by their values.

    `label` is the outcome, if that was named.
    """
    classed = [column for column in columns if is_classed(column) and class_count(column)]
    pairs = {c: names.words(c.name) for c in classed if class_count(c) == 2}
    ranks = {column: names.outcome_rank(column.name) for column in classed}
    confidences = list(filter(is_never_under_half, probabilities))

    def is_predicted(column: Column) -> bool:
        own, rivals = names.words(column.name), [c for c in pairs if c is not column]
        quoted_rivals = [c for c in rivals if names.contains(own, pairs[c])]
        if column.name in names.PREDICTED:
            return bool(quoted_rivals) or not {"true", "actual", "truth"} & set(own)
        # A letter before the outcome's name, as in I_BAD or $L-churn, unless it is just a copy.
        if own and (len(own[0]) == 1 or column.name.startswith("$")) and quoted_rivals:
            return not any(are_same(column, c) for c in quoted_rivals)
        if column not in pairs or (ranks[column] > 1 and own != ("label",)):
            return False
        if any(_follows_from(column, score, at_half=not rivals) for score in probabilities):
            return not ranks[column] or any(ranks[c] for c in rivals)
        if names.is_only(column.name, names.OUTPUT, names.MODEL, names.SUBSCRIPT):
            return bool(rivals and not probabilities)
        return bool(confidences) and has_confidence(column, rivals)

    def has_confidence(column: Column, rivals: list[Column]) -> bool:
        is_next = any(c in confidences for c in columns[columns.index(column) + 1 :][:1])
        # The outcome and the answer fit each other alike, so their names must tell them apart.
        named = (c for c in rivals if ranks[c] > min(ranks[column], 1))
        outcomes = [
            c
            for c in named
            if c.name not in names.PREDICTED and (is_next or pairs[c] != ("label",))
        ]
        outcomes = [c for c in rivals if c is label] or outcomes
        if any(_is_scored_by(column, one, c) for one in confidences for c in outcomes):
            return True
        # A bare "Label" just before a score that never falls under a half is the label it scores.
        return (
            pairs[column] == ("label",)
            and is_next
            and any(
                classes_of(column).within(classes_of(c)) or ranks[c] >= names.TELLING
                for c in rivals
            )
        )

    return [column for column in classed if is_predicted(column)]


def _gap(column: Column, score: Column) -> tuple[float, float] | None:
    """The top score of the class that starts lower, and the least of the other. None if few."""
    codes, values = classes_of(column.sample).codes, score.sample_values
    sides = [values[(codes == code) & ~np.isnan(values)] for code in (0, 1)]
    if min(map(len, sides)) < 2 or sum(map(len, sides)) < 12:
        return None
    low, high = sorted(sides, key=np.min)
    return float(low.max()), float(high.min())


def _follows_from(column: Column, score: Column, *, at_half: bool) -> bool:
    """Whether one cutoff on the score gives this column exactly."""
    gap = _gap(column, score)
    return gap is not None and (gap[0] <= 0.5 <= gap[1] if at_half else gap[0] < gap[1])


def is_cut_from(column: Column, score: Column) -> bool:
    """Whether a cutoff gives this column, though the scores crowd up to it from both sides."""
    if len(score.known_values) < _ROWS_TO_CROWD or not (gap := _gap(column, score)):
        return False
    return bool(0 < gap[1] - gap[0] < np.ptp(score.known_values) / 20)


def _is_scored_by(answer: Column, confidence: Column, outcome: Column) -> bool:
    """Whether the two together fit the outcome better than either does alone."""
    codes, values = class_codes(answer), confidence.sample_values
    both, *alone = (Fit.of(outcome, [v]) for v in ((codes - 0.5) * (values - 0.5), codes, values))
    return alone[0].is_clear and both.strength > max(fit.strength for fit in alone)


def are_same(first: Column, second: Column) -> bool:
    """Whether two columns part the sample's rows into the same classes."""
    return np.array_equal(classes_of(first.sample).codes, classes_of(second.sample).codes)
