"""A model’s scores from the cells of its column, in whichever form they were saved."""

from collections.abc import Mapping
from dataclasses import replace

import numpy as np

from metrics_core.base import Finding, InputError, listing, msg, plural, quoted
from metrics_core.intake.infer.roles import Score
from metrics_core.intake.table.column import Column, classes_of
from metrics_core.intake.table.numbers import Numbers, find_codes
from metrics_core.numeric import Array, complement, from_percent


def score_values(score: Score, columns: Mapping[str, Column]) -> Numbers:
    """One model's scores, converted from their form. `columns` holds the columns that it names."""
    column = columns[score.column]
    if score.form == "class":
        return Numbers.of(_answers(column, score))
    in_vector = score.form == "vector" or (score.form == "logits" and not score.against)
    numbers = _numbers(column.element(score.element or 0) if in_vector else column)
    numbers = numbers.without(score.codes)
    values = numbers.values
    if score.form == "percent":
        _check_range(column, values, 100)
        values = from_percent(values)
    elif score.form == "confidence":
        _check_range(column, values, 1)
        answers = _answers(columns[str(score.predicted)], score)
        values = np.where(answers == 1, values, complement(values))
        values[np.isnan(answers)] = np.nan
    elif score.form == "logits":
        other = columns[score.against] if score.against else column.element(int(not score.element))
        against = _numbers(other).without(score.codes).values
        with np.errstate(over="ignore"):
            values = 1 / (1 + np.exp(against - values.astype(np.float64)))
    return Numbers(values, numbers.unreadable)


def _numbers(column: Column) -> Numbers:
    numbers = column.numbers
    known = len(numbers.values) - np.count_nonzero(np.isnan(numbers.values))
    if known and numbers.unreadable.sum() <= known:
        return numbers
    name = quoted(column.name)
    if not column.examples:
        message = msg(
            "The score {column} should hold numbers, but it holds nothing. Choose another column.",
            column=name,
        )
    else:
        message = msg(
            "The score {column} should hold numbers, but it holds such values as {values}. Choose "
            "another column.",
            column=name,
            values=listing(column.examples[:4]),
        )
    raise InputError(message, asks="score")


def _answers(column: Column, score: Score) -> Array:
    classes, about = classes_of(column), str(score.about)
    if len(classes.labels) > 1 and classes.find(about) is None:
        raise InputError(
            msg(
                "{column} should hold predicted classes such as {about}, but it holds {found}.",
                column=quoted(column.name),
                about=quoted(about),
                found=classes.listed_by_size(),
            ),
            asks="score",
        )
    codes = (classes.rows_of(f"{code:.0f}") for code in score.codes if score.form == "class")
    is_unknown = np.logical_or.reduce([classes.codes < 0, *codes])
    return np.where(is_unknown, np.nan, classes.rows_of(about))


def _check_range(column: Column, values: Array, most: int) -> None:
    if not ((values < 0) | (values > most)).any():
        return
    found = {"column": quoted(column.name), "low": np.nanmin(values), "high": np.nanmax(values)}
    if most == 100:
        message = msg(
            "{column} runs from {low:g} to {high:g}, so it cannot be percentages, which run from 0 "
            "to 100.",
            **found,
        )
    else:
        message = msg(
            "{column} runs from {low:g} to {high:g}, so it cannot be probabilities, which run from "
            "0 to 1.",
            **found,
        )
    raise InputError(message, asks="score")


def raw_scores(score: Score, column: Column) -> Array:
    """The numbers in a score's own column, before any conversion. NaN for any other cell."""
    return (column.element(score.element or 0) if column.vector_length else column).numbers.values


def with_codes(score: Score, column: Column) -> Score:
    """With the codes for no score that its column holds."""
    if score.form == "class":
        return score
    found = find_codes(raw_scores(score, column), 100 if score.form == "percent" else None)
    return replace(score, codes=tuple(sorted({*score.codes, *found})))


def code_findings(
    score: Score, column: Column, rows: Array | slice = slice(None), *, later: bool = False
) -> list[Finding]:
    """How many of a column's cells in these rows were codes, if any were."""
    if not score.codes:
        return []
    values = raw_scores(score, column)[rows]
    if not len(found := values[np.isin(values, score.codes)]):
        return []
    message = plural(
        "{column} is {codes} on {n:,} row, which was read as having no score.",
        "{column} is {codes} on {n:,} rows, which were read as having no score.",
        len(found),
        column=quoted(column.name),
        codes=listing(f"{code:.15g}" for code in np.unique(found)),
    )
    return [Finding("missing_code_blanked" if later else "missing_code", message, column.name)]


def form_finding(score: Score) -> Finding | None:
    """What to tell the user about a score that was not read as it stands."""
    name, about = quoted(score.columns[0]), quoted(score.about)
    if score.form == "confidence":
        message = msg(
            "{column} holds the probability of whichever class {predicted} predicts, so it was "
            "converted to the probability of {about}.",
            column=name,
            predicted=quoted(score.predicted),
            about=about,
        )
    elif score.form == "vector":
        message = msg(
            "{column} holds a value for each class. Number {place} was taken as that of {about}.",
            column=name,
            place=(score.element or 0) + 1,
            about=about,
        )
    elif score.form == "logits":
        message = msg(
            "The two logits in {columns} are one model. Their softmax gives the probability of "
            "{about}.",
            columns=listing(score.columns),
            about=about,
        )
    elif score.form == "class":
        message = msg(
            "{column} holds predicted classes, not scores, so there is one matrix and no cutoff to "
            "move. Ask for the model’s probabilities to choose one.",
            column=name,
        )
        return Finding("no_scores", message, score.column)
    else:
        return None
    return Finding("score_converted", message, score.column)
