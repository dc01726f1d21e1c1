"""The forms in which a column can hold scores: how to convert each, and how to tell which it is."""

from collections.abc import Mapping
from dataclasses import replace
from itertools import combinations

import numpy as np

from metrics_core.base import Finding, InputError, listing, msg, plural, quoted
from metrics_core.intake.infer.outcome import Fit, class_named
from metrics_core.intake.infer.roles import Score
from metrics_core.intake.table import names
from metrics_core.intake.table.column import Column, class_count, classes_of, has_classes
from metrics_core.intake.table.limits import MAX_MODELS
from metrics_core.intake.table.numbers import Numbers, find_codes
from metrics_core.numeric import Array, complement, from_percent

ROUNDING = 0.011
"""How far a pair of class probabilities may be from adding to 1, after rounding to two places."""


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


class ScoreReader:
    """Works out each score's form, given the outcome and the model's own answer, if saved."""

    def __init__(
        self, columns: list[Column], label: Column, positive: str, predicted: list[Column]
    ) -> None:
        self.columns, self.label, self.positive = columns, label, positive
        self.classes = classes_of(label)
        self.place = self.classes.labels.index(positive)
        self.answers = {p: word for p in predicted if (word := self._word_for_positive(p))}
        """The columns of predicted classes, each with its own word for the positive class."""
        self.other_answers = [column for column in predicted if column not in self.answers]

    def _word_for_positive(self, answer: Column) -> str | None:
        """Its classes may only contain the outcome's, as LABEL_1 does."""
        own = classes_of(answer)
        if own.within(self.classes):
            return self.positive
        places = [self._class_in(names.words(text)[-1:]) for text in own.labels]
        is_match = set(places) == set(range(len(self.classes.labels)))
        return own.labels[places.index(self.place)] if is_match else None

    def _class_in(self, words: tuple[str, ...]) -> int | None:
        """The class that some words name, or else number."""
        text = " ".join(words)
        if (place := self.classes.find(text)) is None and not self.label.is_numeric:
            return {"0": 0, "1": 1}.get(text)
        return place

    def sample(self, column: Column, score: Score) -> Array:
        """A column's scores on the sample's rows."""
        if score.form == "plain":
            return column.sample_values
        columns = {one.name: one.sample for one in self.columns if one.name in score.columns}
        return score_values(score, columns).values

    def fit(self, values: Array) -> Fit:
        """How well values for the sample's rows rank the positive class."""
        classes = classes_of(self.label.sample)
        return Fit.between(classes.rows_of(self.positive), classes.codes >= 0, values)

    def completed(self, score: Score, column: Column) -> Score:
        """The score with its codes for no score, and its form unless the user gave one."""
        score = replace(score, column=column.name)
        return with_codes(score if score.form else self._with_form(score, column), column)

    def _with_form(self, score: Score, column: Column) -> Score:
        if column.vector_length:
            return self._vector(score, column)
        if column in self.answers and (class_count(column) <= 2 or not column.is_numeric):
            return replace(score, form="class", about=self.answers[column])
        is_answer = has_classes(column) and classes_of(column).within(self.classes)
        if is_answer and (class_count(column) <= 2 or not column.is_numeric):
            return replace(score, form="class", about=self.positive)
        if answer := self._confidence_in(column):
            about = self.answers[answer]
            return replace(score, form="confidence", predicted=answer.name, about=about)
        return replace(score, form="plain")

    def _vector(self, score: Score, column: Column) -> Score:
        element = self.place if column.vector_length > 1 else 0
        score = replace(score, form="vector", element=element, about=self.positive)
        if column.vector_length != 2:
            return score
        first, second = (column.sample.element(i).sample_values for i in (0, 1))
        # Probabilities, votes and a margin with its negative all have a fixed sum. Logits do not.
        total = (first + second)[~np.isnan(first + second)]
        are_logits = bool(
            len(total) and np.ptp(total) > 2 * ROUNDING and len(self.classes.labels) == 2
        )
        is_first = self._is_positives(first - second + 0.5 if are_logits else first)
        element = element if is_first is None else int(not is_first)
        return replace(score, form="logits" if are_logits else "vector", element=element)

    def logit_pairs(self, candidates: list[Column]) -> dict[Column, Score]:
        """Columns named alike but for the class, whose difference says more than either does."""
        free = [c for c in candidates if not c.vector_length and not c.is_probability]
        pairs = {}
        for pair in combinations(
            free[: 2 * MAX_MODELS] if len(self.classes.labels) == 2 else (), 2
        ):
            first, second = (names.words(column.name) for column in pair)
            places = [
                self._class_in(tuple(word for word in own if word not in other))
                for own, other in ((first, second), (second, first))
            ]
            if set(places) != {0, 1}:
                continue
            own, other = pair if places[0] == self.place else pair[::-1]
            values = own.sample_values, other.sample_values
            if _close(100 - values[0], values[1], 1.1):
                continue
            gain, *alone = map(self.fit, (values[0] - values[1], *values))
            is_opposed = alone[0].auc > 0.5 > alone[1].auc and gain.auc > 0.5
            if own.name in names.LOGIT or is_opposed or gain.auc > max(fit.auc for fit in alone):
                pairs[own] = Score(own.name, form="logits", about=self.positive, against=other.name)
        return pairs

    def _confidence_in(self, column: Column) -> Column | None:
        """The predicted class, if this column is the probability of whichever class that is.

        No cutoff on such a column gives the predicted class, but once it is converted, one does.
        """
        if not column.is_numeric or not self.answers or len(self.classes.labels) > 2:
            return None
        values = column.numbers.without(find_codes(column.numbers.values)).values
        if class_named(column.name, self.label) is not None or np.nanmin(values) < 0:
            return None
        whole = 1 if np.nanmax(values) <= 1 else 100
        for answer in self.answers if np.nanmax(values) <= 100 else []:
            said_yes = classes_of(answer).rows_of(self.answers[answer])
            said_no = ~said_yes & (classes_of(answer).codes >= 0)
            yes, no = (values[rows & ~np.isnan(values)] / whole for rows in (said_yes, said_no))
            lowest_yes = yes.min() if len(yes) else 0.5
            if not len(no) or no.max() < lowest_yes or 1 - no.min() > lowest_yes + 1e-9:
                continue
            if lowest_yes < 0.5 and no.min() >= yes.max():
                continue  # simply the other class's probability
            if whole == 100:
                raise InputError(
                    msg(
                        "{column} holds the chance, out of 100, of whichever class {predicted} "
                        "predicts. Divide it by 100, or give its cells a percent sign, and it can "
                        "be converted.",
                        column=quoted(column.name),
                        predicted=quoted(answer.name),
                    ),
                    asks="score",
                )
            return answer
        return None

    def _is_positives(self, probability: Array) -> bool | None:
        """Whether this is the positive class's probability, going by the model's own answers."""
        for answer in [*self.answers][:1]:
            said_yes = classes_of(answer.sample).rows_of(self.answers[answer])
            yes, no = (probability[r & ~np.isnan(probability)] for r in (said_yes, ~said_yes))
            if len(yes) or len(no):
                return bool((yes.mean() if len(yes) else 0.5) > (no.mean() if len(no) else 0.5))
        return None

    def distinct_models(self, scores: dict[Column, Score]) -> dict[str, Score]:
        """One score for each model, where a tool saved both classes, or one class twice."""
        kept: list[tuple[Score, Array]] = []
        for column, score in sorted(scores.items(), key=lambda pair: pair[1].form != "plain"):
            plain = score.form == "plain"
            values = self.sample(column, score)
            for index, (earlier, seen) in enumerate(kept):
                if _close(seen, values, 1e-9 if plain else ROUNDING):
                    break
                if _close(1 - seen, values, ROUNDING) or _close(100 - seen, values, 1.1):
                    if plain and self._second_is_positives(earlier.column, score.column, values):
                        kept[index] = score, values
                    break
            else:
                kept.append((score, values))
        return {score.column: score for score, _ in kept}

    def _second_is_positives(self, first: str, second: str, values: Array) -> bool:
        for name, is_second in ((second, True), (first, False)):
            if (place := class_named(name, self.label)) is not None:
                return (place == self.place) == is_second
        if (verdict := self._is_positives(values / max(1, np.nanmax(values)))) is not None:
            return verdict
        # Tools list the classes in order, unless the names count them the other way.
        numbers = [[w for w in names.words(name) if w.isdigit()] for name in (first, second)]
        return (self.place == 1) != (numbers[0] > numbers[1])


def _close(first: Array, second: Array, tolerance: float) -> bool:
    gaps = np.abs(first - second)
    gaps = gaps[~np.isnan(gaps)]
    return bool(len(gaps) and gaps.max() <= tolerance)
