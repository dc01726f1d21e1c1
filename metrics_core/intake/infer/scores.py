"""Which columns hold models, which of them comes first, and how sure that is."""

from dataclasses import dataclass

import numpy as np

from metrics_core.base import (
    Candidate,
    Clue,
    Evidence,
    Finding,
    InputError,
    Objection,
    listing,
    msg,
    plural,
    quoted,
    together,
    weigh,
)
from metrics_core.intake.infer.fit import Fit, rank_correlation
from metrics_core.intake.infer.positive import class_named
from metrics_core.intake.infer.predicted import is_never_under_half
from metrics_core.intake.infer.roles import Score
from metrics_core.intake.infer.score_forms import ROUNDING, ScoreReader
from metrics_core.intake.infer.sizes import is_size
from metrics_core.intake.table import names
from metrics_core.intake.table.column import (
    Column,
    class_count,
    classes_of,
    has_classes,
    has_draws,
    names_of,
)
from metrics_core.intake.table.grades import GRADE
from metrics_core.intake.table.table import CASE_COUNT
from metrics_core.numeric import Array

_NAMED = 3
"""The least rank of a column that is named like a score."""
_ALIKE, _TWINS = 0.3, 0.8
"""Rank correlations: of a likely second model, and of one that is hardly a mere feature."""
_FOLLOWS = 0.45
"""The strength of a fit at which a predicted class follows from a score."""
_MOST_WEIGHED = 200


def score_candidates(columns: list[Column]) -> list[Column]:
    """The columns that could be a model's output, likeliest first."""
    ranked = {column: rank for column in columns if (rank := _rank(column))}
    return sorted(ranked, key=lambda column: -ranked[column])


def likeliest(candidates: list[Column]) -> list[Column]:
    """Those that look about as much like a score as the first does, whatever the outcome."""
    top = _rank(candidates[0]) if candidates else 0
    return [column for column in candidates if _is_near(_rank(column), top)]


def _is_near(rank: int, top: int) -> bool:
    """Whether a rank is the top one, or one less and still that of a score's name."""
    return rank >= min(top, max(_NAMED, top - 1))


def _rank(column: Column) -> int:
    """How much a column looks like a score, by its name and its range: from 0 to 5."""
    name = column.name
    is_output = name in names.PROBABILITY or name in names.PREDICTED
    is_named = is_output or name in names.SCORE
    if column.vector_length > 1:
        elements = map(column.sample.element, range(min(column.vector_length, 20)))
        total = sum(element.sample_values for element in elements)
        if np.nanmax(np.abs(total - 1), initial=0) < ROUNDING:
            return 5
        return 3 if name in names.LOGIT else 2 if is_named else int(column.vector_length == 2)
    if not column.is_numeric or column.is_id or column.is_constant or name == CASE_COUNT:
        return 0
    if names.words(name) == ("hat",) or (has_draws(column) and not is_named):  # R's leverage
        return 0
    if has_classes(column) and class_count(column) <= 2:
        return 0
    if _is_suspect(column):
        # One word of a long name proves little, but a spread or a threshold has a narrow range.
        is_wide = column.is_probability and np.ptp(column.known_values) > 0.5
        return 2 * (is_wide and len(names.words(name)) > 1 and column.distinct_in_sample > 20)
    if column.is_probability:
        return 5 if is_output else 4 if is_named else 2
    has_other_role = column.is_money or any(
        name in kind for kind in (names.AMOUNT, names.WEIGHT, names.COUNT, names.TRUTH)
    )
    if has_classes(column) and (name in names.OUTCOME or name in names.PREDICTED):
        return int(name in names.SCORE) * 3
    if is_named and not column.is_money:
        return 3 + is_output
    return int(not has_other_role and not column.is_date)


def _is_suspect(column: Column) -> bool:
    """Named like an error or a weight."""
    is_named = any(column.name in k for k in (names.PROBABILITY, names.PREDICTED, names.SCORE))
    return column.name in names.DIAGNOSTIC or (column.name in names.WEIGHT and not is_named)


@dataclass(frozen=True, eq=False)
class _Output:
    """A column seen as a model's output: how it looks, and how it fits the outcome."""

    column: Column
    score: Score
    values: Array
    rank: int
    fit: Fit

    @property
    def evidence(self) -> list[Clue]:
        return [
            Clue(self.rank >= _NAMED, self.rank / 2, msg("It is named like a score.")),
            Clue(self.rank == 2, 0.5),
            Clue(self.column.unnamed, 1),
            self.fit.clue,
        ]

    @property
    def points(self) -> float:
        return sum(clue.points for clue in self.evidence if clue.holds)


def guess_scores(reader: ScoreReader, columns: list[Column]) -> tuple[list[Score], list[Finding]]:
    """The models among the columns, and findings on the guess. Raises `InputError` for none."""
    outputs = _weigh_columns(reader, _of_this_outcome(reader, columns))
    outputs = [output for output in outputs if not _is_spare_confidence(output, outputs, reader)]
    answers = [_as_output(reader, column, _NAMED) for column in [*reader.answers][:1]]
    if answers and (behind := _beside_answer(answers[0].column, outputs)) is not None:
        models = _models(behind) if behind else answers
        outputs = behind or outputs
    else:
        if not any(output.rank > 1 or output.fit.is_likely for output in outputs):
            outputs = [
                o for o in _grades_and_classes(reader) if o.fit.is_likely or not outputs
            ] or outputs
        if not outputs:
            raise _no_score(reader)
        models = _models(outputs)
    models = _in_order(reader, models)
    others = [output for output in outputs if output not in models]
    return [one.score for one in models], _doubts(reader, models, others) or _left_out(others)


def _as_output(
    reader: ScoreReader, column: Column, rank: int, score: Score | None = None
) -> _Output:
    score = score or reader.completed(Score(column.name), column)
    values = reader.sample(column, score)
    return _Output(column, score, values, rank, reader.fit(values))


def _is_spare_confidence(output: _Output, outputs: list[_Output], reader: ScoreReader) -> bool:
    """If a predicted class follows from a plain score, a confidence unlike that is a feature."""
    answers = (column for column in reader.answers if column.name == output.score.predicted)
    plain = [one.values for one in outputs if one.score.form == "plain" and one.rank >= _NAMED]
    return any(Fit.of(answer, plain).strength > _FOLLOWS for answer in answers)


def _grades_and_classes(reader: ScoreReader) -> list[_Output]:
    """The columns of grades, and those of two classes that go with the outcome, by rank."""
    outputs = []
    for column in (c for c in reader.columns if c is not reader.label and not is_size(c)):
        if column.grades or (has_classes(column) and reader.word_that_fits(column)):
            is_named = any(column.name in kind for kind in (GRADE, names.SCORE, names.PREDICTED))
            outputs.append(_as_output(reader, column, _NAMED if is_named and column.grades else 1))
    return sorted(filter(_is_telling, outputs), key=lambda output: -output.rank)


def _is_telling(output: _Output) -> bool:
    is_shown = output.fit.is_likely and output.fit.is_significant
    return bool(output.column.grades) or (output.score.form == "class" and is_shown)


def _beside_answer(answer: Column, outputs: list[_Output]) -> list[_Output] | None:
    """The outputs to use beside a predicted class: none if they are features, or None for any.

    A model's own answer follows from its score, so what it does not follow from is a feature.
    """
    named = [output for output in outputs if output.rank >= _NAMED]
    if any(output.score.form != "plain" or output.fit.is_likely for output in named):
        return None
    fitting = [o for o in outputs if o.rank > 1 and Fit.of(answer, [o.values]).strength > _FOLLOWS]
    if not fitting and class_count(answer) == 1 and any(output.rank > 1 for output in outputs):
        return [output for output in outputs if output.fit.is_clear] or None
    return fitting and [*fitting, *(o for o in outputs if o not in fitting and o.fit.is_clear)]


def _of_this_outcome(reader: ScoreReader, candidates: list[Column]) -> list[Column]:
    """Less the scores named for another class of several, or for another outcome."""
    label = reader.label
    if len(reader.classes.labels) > 2:
        return [c for c in candidates if class_named(c.name, label) == reader.place] or candidates
    if not any(_is_named_after(column, label) for column in candidates):
        return candidates
    role_words = {word for word in names.words(label.name) if word not in _subject(label)}
    siblings = [
        column
        for column in reader.columns
        if column is not label
        and column not in (*candidates, *reader.answers, *reader.other_answers)
        and role_words <= set(names.words(column.name))
        and column.distinct_in_sample <= 3
    ]
    return [
        column
        for column in candidates
        if _is_named_after(column, label) or not any(_is_named_after(column, s) for s in siblings)
    ]


def _subject(outcome: Column) -> tuple[str, ...]:
    """What an outcome's name is about: "toxic" for "true_toxic"."""
    words = names.words(outcome.name)
    return tuple(w for w in words if w not in names.TRUTH and w not in names.OUTCOME and w != "is")


def _is_named_after(score: Column, outcome: Column) -> bool:
    subject = _subject(outcome) or names.words(outcome.name)
    return len("".join(subject)) > 2 and names.contains(names.words(score.name), subject)


def _weigh_columns(reader: ScoreReader, candidates: list[Column]) -> list[_Output]:
    """One for each distinct model, by rank."""
    pairs = reader.logit_pairs(candidates)
    paired = {score.against for score in pairs.values()}
    sure = likeliest(candidates)
    scores = {
        column: pairs.get(column) or _as_score(reader, column, is_likely=column in sure)
        for column in candidates[: max(len(sure), _MOST_WEIGHED)]
        if column.name not in paired and (column in sure or not column.vector_length)
    }
    if len(scores) <= _MOST_WEIGHED:
        scores = reader.distinct_models(scores)
    outputs = [
        _as_output(reader, column, max(_rank(column), _NAMED * (column in pairs)), score)
        for column, score in scores.items()
    ]
    outputs.sort(key=lambda output: -output.rank)
    return [output for output in outputs if not _is_residual(reader, output, outputs)]


def _as_score(reader: ScoreReader, column: Column, *, is_likely: bool) -> Score:
    """Working out a form can read the whole column, which a mere feature is not worth."""
    if is_likely or _rank(column) > 1:
        return reader.completed(Score(column.name), column)
    return Score(column.name, form="plain")


def _is_residual(reader: ScoreReader, output: _Output, outputs: list[_Output]) -> bool:
    """Whether a suspect column says nothing, or follows from the outcome and another score."""
    if not _is_suspect(output.column):
        return False
    codes = classes_of(reader.label.sample).codes
    rows = codes == np.bincount(codes[codes >= 0], minlength=1).argmax()
    others = (one for one in outputs if not _is_suspect(one.column))
    follows = any(rank_correlation(one.values[rows], output.values[rows]) > 0.99 for one in others)
    return follows or not output.fit.is_clear or output.fit.auc < 0.5


def _models(outputs: list[_Output]) -> list[_Output]:
    """The likeliest columns, and the less likely ones that behave as they do."""
    top = outputs[0].rank
    likely = [output for output in outputs if _is_near(output.rank, top)]
    lead = max(likely, key=lambda output: output.points)
    surest = max((output.rank for output in likely if output.fit.is_clear), default=0)

    def is_model(output: _Output) -> bool:
        is_expected = output in likely or output.column.name in names.INCUMBENT
        if output is lead or (is_expected and output.rank >= _NAMED):
            return not (output.fit.is_absent and output.rank < surest)
        if output.rank == 1 or (surest and output.fit.is_absent):
            return False
        least = (2 if output.rank >= _NAMED else 3) * output.fit.noise
        is_as_good = output.fit.strength > max(least, lead.fit.strength / 2)
        is_alike = rank_correlation(lead.values, output.values) >= _ALIKE
        return is_as_good or is_alike or (output in likely and not surest)

    return [output for output in outputs if is_model(output)]


def _in_order(reader: ScoreReader, models: list[_Output]) -> list[_Output]:
    """The incumbent first, then those named like scores, after the outcome, or as a total.

    The first is compared with each other on its own rows, so one that scored few comes after.
    """
    scored = {output: np.count_nonzero(~np.isnan(output.values)) for output in models}
    return sorted(
        models,
        key=lambda output: (
            output.fit.is_absent or (output.rank < _NAMED and not output.fit.is_clear),
            output.column.name not in names.INCUMBENT,
            scored[output] < max(scored.values()) / 3,
            output.rank < _NAMED,
            not _is_named_after(output.column, reader.label),
            output.column.name not in names.FINAL,
            -output.points * (output.rank < _NAMED),
        ),
    )


def _rivals(models: list[_Output], others: list[_Output]) -> list[_Output]:
    """The columns that could as well be the score as the first model could."""
    first, fitting = models[0], [output for output in others if output.fit.is_clear]
    if first.score.form == "class":
        return [one for one in others if one.rank >= _NAMED or one.score.form == "class"]
    if first.rank == 1:
        return others
    if first.rank < _NAMED:
        # With no name to go by, a feature that the model uses fits the outcome too.
        unlike = [c for c in models[1:] if rank_correlation(first.values, c.values) < _TWINS]
        return unlike + [c for c in fitting if c.fit.strength > first.fit.strength]
    if any(output.fit.is_likely for output in models):
        # Beside hardly any features, a column that fits about as well is likely to be a model.
        as_good = [c for c in fitting if c.fit.strength > 0.8 * first.fit.strength]
        return as_good if len(others) <= 2 else []
    return fitting


def _doubts(reader: ScoreReader, models: list[_Output], others: list[_Output]) -> list[Finding]:
    first, name = models[0], quoted(models[0].column.name)
    rivals = sorted(_rivals(models, others), key=lambda output: -output.points)[:5]
    unmatched = reader.other_answers if is_never_under_half(first.column) else []
    elsewhere = msg(
        "A model’s scores could also be in {others}.", others=names_of(c.column for c in rivals)
    )
    no_scores = msg(
        "No column holds scores. {column} may be the model’s own answer, or a feature.", column=name
    )
    confidence = msg(
        "{column} may be the model’s confidence in {answers}, whose classes do not match the "
        "outcome’s.",
        column=name,
        answers=names_of(unmatched),
    )
    objections = [
        Objection(rivals, elsewhere),
        Objection(first.rank < _NAMED and first.score.form in ("class", "grade"), no_scores),
        Objection(unmatched and first.score.form == "plain", confidence),
    ]
    answers = [_candidate([output], output.evidence) for output in rivals]
    if rivals and first.score.form != "class":
        answers.append(_candidate([first] if rivals[0] in models else [*models, rivals[0]]))
    return weigh("score", [_candidate(models, [*first.evidence, *objections])], others=answers)[1]


def _candidate(models: list[_Output], evidence: Evidence = ()) -> Candidate:
    scores = tuple(output.score for output in models)
    title = listing((score.column for score in scores), 4)
    options = {"score": tuple(score.column for score in scores)}
    return Candidate(title, {"scores": scores}, evidence, scores[0].column, options)


def _left_out(others: list[_Output]) -> list[Finding]:
    could_be = [c.column.name for c in others if c.rank >= _NAMED or c.fit.is_clear]
    if not could_be:
        return []
    message = plural(
        "{columns} is not read as a model. If it is one, add it as a score.",
        "{columns} are not read as models. If any is one, add it as a score.",
        len(could_be),
        columns=listing(could_be, 8),
    )
    return [Finding("score_left_out", message, could_be[0])]


def _no_score(reader: ScoreReader) -> InputError:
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
    sentences += [_describe_cells(column) for column in named if not column.is_numeric]
    sentences += [
        msg(
            "{column} holds {own}, which are not the outcome’s classes, {classes}.",
            column=quoted(answer.name),
            own=listing(classes_of(answer).labels),
            classes=listing(reader.classes.labels),
        )
        for answer in reader.other_answers[:1]
    ]
    sentences.append(
        msg(
            "The columns are {columns}. Choose the score, or add a file that holds it.",
            columns=names_of(columns, 20),
        )
    )
    return InputError(together(sentences), asks="score")


def _describe_cells(column: Column) -> str:
    if not column.examples:
        return msg("{column} holds nothing.", column=quoted(column.name))
    values = listing(column.examples[:2])
    return msg("{column} holds such text as {values}.", column=quoted(column.name), values=values)
