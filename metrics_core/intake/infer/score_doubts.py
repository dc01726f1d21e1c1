"""What to ask when there is no score, or when one seems to be about the other class."""

from dataclasses import replace

from metrics_core.base import listing, msg, plural, quoted, together
from metrics_core.intake.infer.doubt import Candidate, Doubt, UnsureError
from metrics_core.intake.infer.evidence import class_codes, class_count, classes_of, has_classes
from metrics_core.intake.infer.guess_forms import ScoreReader
from metrics_core.intake.infer.guess_positive import class_named
from metrics_core.intake.infer.roles import Score
from metrics_core.intake.table import names
from metrics_core.intake.table.column import Column


def nothing_found(reader: ScoreReader) -> UnsureError:
    columns = reader.columns
    sentences: list[str] = [
        msg("No column looks like a score: numbers that rise or fall with the outcome.")
    ]
    if constant := [column.name for column in columns if column.is_constant]:
        sentences.append(
            plural(
                "{columns} is the same on every row.",
                "{columns} are the same on every row.",
                len(constant),
                columns=listing(constant),
            )
        )
    named = (c for c in columns if c.name in names.SCORE or c.name in names.PROBABILITY)
    sentences += [_holds(column) for column in named if not column.is_numeric]
    sentences += [
        msg(
            "{column} holds {own}, which are not the outcome’s classes, {classes}.",
            column=quoted(answer.name),
            own=listing(classes_of(answer).labels),
            classes=listing(reader.classes.labels),
        )
        for answer in reader.other_answers[:1]
    ]
    candidates = [one for column in columns if (one := _as_answer(reader, column))]
    if candidates:
        maybe = listing((candidate.column for candidate in candidates), 5)
        sentences.append(msg("The model’s own answer may be in {columns}.", columns=maybe))
    sentences.append(
        msg(
            "The columns are {columns}. Choose the score, or add a file that holds it.",
            columns=listing((column.name for column in columns), 20),
        )
    )
    return UnsureError(Doubt("score", together(sentences), tuple(candidates)), "score")


def _holds(column: Column) -> str:
    if not column.examples:
        return msg("{column} holds nothing.", column=quoted(column.name))
    values = listing(column.examples[:2])
    return msg("{column} holds such text as {values}.", column=quoted(column.name), values=values)


def _as_answer(reader: ScoreReader, column: Column) -> Candidate | None:
    """A two-class column that goes with the outcome, read as a predicted class."""
    if column is reader.label or not has_classes(column) or class_count(column.sample) != 2:
        return None
    if not (fit := reader.fit(class_codes(column))).is_likely:
        return None
    about = classes_of(column.sample).labels[fit.auc > 0.5]
    meaning = msg(
        "{value} predicts {positive}.", value=quoted(about), positive=quoted(reader.positive)
    )
    change = {"scores": (Score(column.name, form="class", about=about),)}
    return Candidate.of(column, change, together([meaning, fit.described]))


def other_way_round(reader: ScoreReader, scores: list[Score]) -> list[Doubt]:
    """A direction is never turned unasked, but a score that is about the other class is queried."""
    score = scores[0]
    column = next(column for column in reader.columns if column.name == score.column)
    if score.direction != "higher" or len(reader.classes.labels) != 2:
        return []
    name, other = quoted(column.name), quoted(reader.classes.labels[1 - reader.place])
    fit = reader.fit(reader.sample(column, score))
    if score.form == "class" and fit.is_clear and fit.auc < 0.5:
        reason = msg(
            "In {column}, {value} was read as predicting {positive}, but it mostly goes with "
            "{other}. If it predicts that, turn its direction to lower.",
            column=name,
            value=quoted(score.about),
            positive=quoted(reader.positive),
            other=other,
        )
    elif fit.auc < 0.5 and class_named(column.name, reader.label) == 1 - reader.place:
        reason = msg(
            "{column} seems to be about {other}, and the positive class is {positive}. If so, turn "
            "its direction to lower.",
            column=name,
            positive=quoted(reader.positive),
            other=other,
        )
    else:
        return []
    turned = (replace(score, direction="lower"), *scores[1:])
    candidates = (
        Candidate(msg("It is about {other}", other=other), {"scores": turned}, column.name),
        Candidate(msg("Read it as it stands"), {"scores": tuple(scores)}, column.name),
    )
    return [Doubt("direction", reason, candidates, column.name)]
