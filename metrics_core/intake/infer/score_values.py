"""A model’s scores from the cells of its column, in whichever form they were saved."""

from collections.abc import Iterator, Mapping
from dataclasses import replace

import numpy as np

from metrics_core.base import Finding, InputError, Text, listed, listing, msg, plural, quoted
from metrics_core.intake.infer.roles import Score
from metrics_core.intake.table.column import Column, classes_of, distinct_text
from metrics_core.intake.table.ends import Ends, cell_key
from metrics_core.intake.table.names import MISSING, plain
from metrics_core.intake.table.numbers import Numbers, find_codes
from metrics_core.numeric import Array, complement, from_percent


def score_values(score: Score, columns: Mapping[str, Column]) -> Numbers:
    """One model's scores, converted from their form. `columns` holds the columns that it names."""
    column = columns[score.column]
    if score.form == "class":
        return Numbers.of(_answers(column, score))
    if score.form == "grade":
        return _ranks(column, score)
    in_vector = score.form == "vector" or (score.form == "logits" and not score.against)
    numbers = _numbers(column.element(score.element or 0) if in_vector else column, score)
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
        against = _numbers(other, score).values
        with np.errstate(over="ignore"):
            values = 1 / (1 + np.exp(against - values.astype(np.float64)))
    return Numbers(values, numbers.unreadable)


def _numbers(column: Column, score: Score) -> Numbers:
    numbers = column.numbers.without(score.codes)
    if ends := ends_in(score, column):
        numbers = ends.filled(numbers, score.ends)
    known = np.count_nonzero(~(np.isnan(column.numbers.values) & np.isnan(numbers.values)))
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


def ends_in(score: Score, column: Column) -> Ends | None:
    """Its limits and infinities, which are read only where a cell by itself is the score."""
    return column.ends if score.form in ("plain", "percent") else None


def _ranks(column: Column, score: Score) -> Numbers:
    ranks = {cell_key(word): rank for word, rank in score.grades}
    spellings, codes = distinct_text(column.data)
    cells = spellings.to_pylist()
    values = np.array([ranks.get(cell_key(cell), np.nan) for cell in cells], dtype=np.float64)
    if np.isnan(values).all():
        message = msg(
            "{column} should hold grades such as {grades}, but it holds such values as {values}.",
            column=quoted(column.name),
            grades=listing(list(ranks) or ["low", "high"], 4),
            values=listing(column.examples[:4] or [""]),
        )
        raise InputError(message, asks="score")
    is_filled = np.array([plain(cell) not in MISSING for cell in cells])
    return Numbers(values[codes], (np.isnan(values) & is_filled)[codes])


def _answers(column: Column, score: Score) -> Array:
    classes, about = classes_of(column), str(score.about)
    if len(classes.labels) > 1 and classes.spelling(about) is None:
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
    return np.where(is_unknown, np.nan, classes.rows_with(about))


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
    """With what its column holds besides measured scores: codes for none, ends, or grades."""
    if score.form == "class":
        return score
    if score.form == "grade":
        return replace(score, grades=score.grades or column.grades)
    most = 100 if score.form == "percent" else None
    codes = tuple(sorted({*score.codes, *find_codes(raw_scores(score, column), most)}))
    ends = ends_in(score, column)
    stand_ins = ends.stand_ins(column.numbers.without(codes), most) if ends else (None, None)
    return replace(score, codes=codes, ends=stand_ins)


def code_findings(
    score: Score, column: Column, rows: Array | slice = slice(None), *, later: bool = False
) -> list[Finding]:
    """How many of a column's cells in these rows were codes or ends, if any were."""
    return [*_coded(score, column, rows, later), *_ended(score, column, rows)]


def _ended(score: Score, column: Column, rows: Array | slice) -> Iterator[Finding]:
    ends = ends_in(score, column)
    which = msg("the lowest score"), msg("the highest score")
    for own, value, end in zip(ends.rows if ends else (), score.ends, which, strict=False):
        if value is not None and len(found := np.arange(len(own))[rows][own[rows]]):
            message = plural(
                "{column} is {cells} on {n:,} row, which counts as {end}, {value:.15g}.",
                "{column} is {cells} on {n:,} rows, which count as {end}, {value:.15g}.",
                len(found),
                column=quoted(column.name),
                cells=listing(column.text.take(found).unique().to_pylist(), 4),
                end=end,
                value=value,
            )
            yield Finding("beyond_limit", message, column.name)


def _coded(score: Score, column: Column, rows: Array | slice, later: bool) -> list[Finding]:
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


def describe_grades(score: Score) -> Text:
    """A sentence on the number that each grade stands for."""
    each = (msg("{grade} is {rank:g}", grade=quoted(word), rank=n) for word, n in score.grades)
    return msg(
        "{column} holds grades, which count as numbers: {grades}.",
        column=quoted(score.columns[0]),
        grades=listed(each),
    )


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
    elif score.form == "grade":
        message = describe_grades(score)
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
