"""What the ranking says of the reading: which way each score runs, and whether the rows match."""

from dataclasses import replace

import numpy as np

from metrics_core.base import Candidate, Doubt, Finding, listing, msg, quoted, together
from metrics_core.intake.infer.fit import Fit
from metrics_core.intake.infer.positive import class_named
from metrics_core.intake.infer.roles import Roles, Score
from metrics_core.intake.read.join import IN_ORDER
from metrics_core.intake.table.column import SAMPLE, classes_of
from metrics_core.intake.table.table import Table
from metrics_core.numeric import Array
from metrics_core.sweep import Dataset, Sweep

_FEWEST_SORTED = 10
"""Fewer rows may be in order by chance."""


def _fit(data: Dataset, model: str) -> Fit:
    """On a few thousand rows of each class, with no regard to weights or counts."""
    used, scores = data.used(model), data.models[model].scores
    each = (np.flatnonzero(used & (data.outcome == outcome)) for outcome in (0, 1))
    rows = np.concatenate([own[:: len(own) // SAMPLE + 1] for own in each])
    return Fit.between(data.outcome[rows] == 1, used[rows], scores[rows])


def is_clearly_backwards(sweep: Sweep) -> bool:
    """Whether the ranking is too far under chance to be that of a useless score.

    Points often do run the other way, so for them less will do than for a probability.
    """
    fit = Fit.of_sweep(sweep)
    is_far = fit.is_significant and (fit.is_likely or not sweep.is_zero_to_one)
    return is_far and sweep.ranking.against_chance.high < 0


def guess_directions(
    table: Table, roles: Roles, data: Dataset, *, are_named: bool
) -> tuple[tuple[Score, ...], list[Finding]]:
    """The scores, each with a direction. One that was left open and runs backwards is a doubt.

    `are_named` says that other options name the scores, so those for the directions need not.
    """
    label = table.column(str(roles.label))
    labels = classes_of(label).labels
    other = labels.index(roles.negative) if roles.negative in labels else -1

    def is_backwards(score: Score) -> bool:
        fit = _fit(data, score.column)
        if fit.is_clear and fit.auc > 0.5 and data.count is None and data.weight is None:
            return False  # which spares most models a sweep of every row
        sweep = data.sweep(score.column)
        is_others = class_named(score.column, label) == other
        return is_clearly_backwards(sweep) or (is_others and sweep.roc_auc < 0.5)

    backwards = [s.column for s in roles.scores if s.direction is None and is_backwards(s)]
    kept = tuple(replace(s, direction=s.effective_direction) for s in roles.scores)
    if not backwards:
        return kept, []
    turned = tuple(replace(s, direction="lower") if s.column in backwards else s for s in kept)
    first = roles.score(backwards[0])
    seen, lower, higher = _direction_texts(
        first, backwards, roles, data.sweep(first.column).roc_auc
    )

    def candidate(title: str, scores: tuple[Score, ...]) -> Candidate:
        each = tuple(score.effective_direction for score in scores)
        options: dict[str, object] = {"direction": each[0] if len(set(each)) == 1 else each}
        if len(set(each)) > 1 and not are_named:
            options = {"score": tuple(score.column for score in scores)} | options
        return Candidate(title, {"scores": scores}, column=backwards[0], options=options)

    answers = [candidate(lower, turned), candidate(higher, kept)]
    return turned, [Doubt.of("direction", seen, answers)]


def _direction_texts(
    first: Score, columns: list[str], roles: Roles, auc: float
) -> tuple[str, str, str]:
    """What was seen, and the titles of the answers "lower" and "higher"."""
    blanks = {"column": listing(columns, 5), "positive": quoted(roles.positive)}
    if first.form == "class":
        blanks["value"] = quoted(first.about)
        return (
            msg("In {column}, {value} mostly goes with cases that are not {positive}.", **blanks),
            msg("{value} in {column} means not {positive}", **blanks),
            msg("{value} in {column} means {positive}", **blanks),
        )
    seen = msg(
        "The cases with {positive} tend to be low in {column}, so the usual reading would rank "
        "them backwards (AUC {auc:.2f}).",
        auc=auc,
        **blanks,
    )
    lower = msg("A lower {column} means {positive}", **blanks)
    return seen, lower, msg("A higher {column} means {positive}", **blanks)


def pairing_doubts(table: Table, roles: Roles, data: Dataset) -> list[Finding]:
    """For files that were joined by position. Only a clear fit shows that their rows match."""
    label, reasons = table.column(str(roles.label)), []
    for score in roles.scores:
        if (file := table.column(score.columns[0]).file) == label.file:
            continue
        used, fit = data.used(score.column), _fit(data, score.column)
        columns = {file: data.models[score.column].scores[used], label.file: data.outcome[used]}
        in_order = [name for name, values in columns.items() if _is_sorted(values)]
        files = {"left": quoted(file), "right": quoted(label.file)}
        if len(in_order) > fit.is_clear:
            reason = msg(
                "{left} and {right} share no id, and the rows of {sorted} are sorted. If the two "
                "are not in the same order, give both an id.",
                sorted=listing(in_order),
                **files,
            )
            reasons.append(reason)
        elif fit.is_absent:
            reason = msg(
                "{left} and {right} share no id, and paired in order, the scores say nothing about "
                "the outcomes. If the two are not in the same order, give both an id.",
                **files,
            )
            reasons.append(reason)
    return [Doubt.of("join", together(dict.fromkeys(reasons)), [IN_ORDER])] if reasons else []


def _is_sorted(values: Array) -> bool:
    steps = np.diff(values)
    return len(values) >= _FEWEST_SORTED and bool((steps >= 0).all() or (steps <= 0).all())
