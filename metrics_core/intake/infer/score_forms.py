"""Which form a column holds its scores in, going by the outcome and the model’s own answer."""

from dataclasses import replace
from itertools import combinations

import numpy as np

from metrics_core.base import InputError, msg, quoted
from metrics_core.intake.infer.fit import Fit
from metrics_core.intake.infer.positive import class_named
from metrics_core.intake.infer.roles import Score
from metrics_core.intake.infer.score_values import score_values, with_codes
from metrics_core.intake.table import names
from metrics_core.intake.table.column import (
    Column,
    class_codes,
    class_count,
    classes_of,
    has_classes,
)
from metrics_core.intake.table.limits import MAX_MODELS
from metrics_core.intake.table.numbers import find_codes
from metrics_core.numeric import Array

ROUNDING = 0.011
"""How far a pair of class probabilities may be from adding to 1, after rounding to two places."""


class ScoreReader:
    """Works out each score's form, given the outcome and the model's own answer, if saved."""

    def __init__(
        self, columns: list[Column], label: Column, positive: str, predicted: list[Column]
    ) -> None:
        self.columns, self.label, self.positive = columns, label, positive
        self.classes = classes_of(label)
        self.place = self.classes.choices.index(positive)
        self.answers = {p: word for p in predicted if (word := self._word_for_positive(p))}
        """The columns of predicted classes, each with its own word for the positive class."""
        self.other_answers = [column for column in predicted if column not in self.answers]

    def _word_for_positive(self, answer: Column) -> str | None:
        """Its classes may only contain the outcome's, as LABEL_1 does, or be words of its own."""
        own = classes_of(answer)
        if own.within(self.classes) or (self.classes.tags and own.spelling(self.positive)):
            return self.positive
        places = [self._class_in(names.words(text)[-1:]) for text in own.labels]
        if set(places) == set(range(len(self.classes.labels))):
            return own.labels[places.index(self.place)]
        return self.word_that_fits(answer)

    def word_that_fits(self, answer: Column) -> str | None:
        """Of a column's two classes, the one that goes with the positive class, if one does."""
        if class_count(answer) != 2 or not (fit := self.fit(class_codes(answer))).is_likely:
            return None
        return classes_of(answer.sample).labels[fit.auc > 0.5]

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
        return Fit.between(classes.rows_with(self.positive), classes.codes >= 0, values)

    def completed(self, score: Score, column: Column) -> Score:
        """The score with its codes for no score, and its form unless the user gave one."""
        score = replace(score, column=column.name)
        return with_codes(score if score.form else self._with_form(score, column), column)

    def _with_form(self, score: Score, column: Column) -> Score:
        if column.vector_length:
            return self._vector(score, column)
        is_answer = column in self.answers or (
            has_classes(column) and classes_of(column).within(self.classes)
        )
        if is_answer and (class_count(column) <= 2 or not column.is_numeric):
            return replace(score, form="class", about=self.answers.get(column, self.positive))
        if score.grades or column.grades:
            return replace(score, form="grade")
        is_coded = has_classes(column) and (not column.is_numeric or column.known_values.max() <= 2)
        if is_coded and (word := self.word_that_fits(column)):
            return replace(score, form="class", about=word)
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
        if len(self.classes.labels) != 2:
            return {}
        free = [c for c in candidates if not c.vector_length and not c.is_probability]
        pairs = {}
        for pair in combinations(free[: 2 * MAX_MODELS], 2):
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
            if not self._tells_of(answer, column):
                continue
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

    def _tells_of(self, answer: Column, column: Column) -> bool:
        """Any feature from a half to 1 would convert. A confidence is named so, or shows it."""
        kinds = (names.PROBABILITY, names.OUTPUT, names.PREDICTED, names.OUTCOME, names.MODEL)
        if any(names.is_only(column.name, kind, *kinds) for kind in kinds):
            return True
        said, outcome = classes_of(answer.sample), classes_of(self.label.sample)
        is_right = said.rows_of(self.answers[answer]) == outcome.rows_of(self.positive)
        fit = Fit.between(is_right, (said.codes >= 0) & (outcome.codes >= 0), column.sample_values)
        if column.name in names.PROBABILITY:
            return not fit.is_absent or fit.auc > 0.5 + fit.noise
        return fit.is_clear and fit.auc > 0.5

    def _is_positives(self, probability: Array) -> bool | None:
        """Whether this is the positive class's probability, going by the model's own answers."""
        for answer in [*self.answers][:1]:
            said_yes = classes_of(answer.sample).rows_of(self.answers[answer])
            yes, no = (probability[r & ~np.isnan(probability)] for r in (said_yes, ~said_yes))
            if len(yes) or len(no):
                return bool((yes.mean() if len(yes) else 0.5) > (no.mean() if len(no) else 0.5))
        return None

    def distinct_models(self, scores: dict[Column, Score]) -> dict[Column, Score]:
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
        distinct = {score.column for score, _ in kept}
        return {column: score for column, score in scores.items() if column.name in distinct}

    def _second_is_positives(self, first: str, second: str, values: Array) -> bool:
        """Whether the second of two complementary columns, `values`, is the positive class's."""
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
