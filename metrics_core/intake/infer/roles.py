"""What each column is for, and which rows count.

The same `Roles` holds what a user asked for and, once filled in, what was used.
"""

from dataclasses import dataclass, replace
from typing import Literal

from metrics_core.base import Candidate
from metrics_core.intake.table import names
from metrics_core.intake.table.classes import truth
from metrics_core.intake.table.conditions import Condition
from metrics_core.intake.table.dates import look_like_dates
from metrics_core.intake.table.numbers import number
from metrics_core.intake.table.table import Table
from metrics_core.numeric import Direction, opposite

Form = Literal["plain", "percent", "vector", "confidence", "class", "logits", "grade"]


@dataclass(frozen=True)
class Score:
    """One model's column, and how to turn its cells into scores.

    Args:
        column: The column, whose name is also the model's.
        direction: "higher" flags a case when `score >= cutoff`, and "lower" when `score < cutoff`.
            If left out it is "higher", and a score that then ranks backwards is a question.
        form: One of those below. Worked out from the cells if left out.
        element: A place in a vector, counting from 0.
        predicted: The column of predicted classes that a confidence refers to.
        about: The class that a converted score is about.
        against: The column of the other class's logit, where the two are not in one vector.
        source, model: With models stacked in rows: the file's score column, and this model's value
            in `Roles.model_column`. `column` is then only the model's name.
        codes: Values that stand for no score. Those such as −999 are added as they are found.
        ends: The numbers that stand in for cells such as <0.6 and −inf, and for those such as >6.
            They are worked out from the column.
        grades: Pairs of a word and its number. Worked out if the words are on a known scale.

    | form | The cells hold | The score is |
    |---|---|---|
    | plain | numbers | the number |
    | percent | numbers from 0 to 100 | a hundredth of it |
    | vector | a probability for each class | the one at `element` |
    | confidence | the probability of the class in column `predicted` | that of class `about` |
    | class | a predicted class | 1 for class `about`, else 0 |
    | logits | the logit of class `about`, or both at once | its softmax against the other |
    | grade | words such as low, medium and high | the word's number in `grades` |

    >>> points = Score("points", direction="lower")
    >>> points.columns
    ('points',)
    >>> Score("forest", source="y_prob", model="forest").columns
    ('y_prob',)
    """

    column: str
    direction: Direction | None = None
    form: Form | None = None
    element: int | None = None
    predicted: str | None = None
    about: str | None = None
    against: str | None = None
    source: str | None = None
    model: str | None = None
    codes: tuple[float, ...] = ()
    ends: tuple[float | None, float | None] = (None, None)
    grades: tuple[tuple[str, float], ...] = ()

    @property
    def columns(self) -> tuple[str, ...]:
        """The file's columns that the score is made from, its own first."""
        return tuple(filter(None, (self.source or self.column, self.predicted, self.against)))

    @property
    def effective_direction(self) -> Direction:
        """The direction, which until it is known is "higher"."""
        return self.direction or "higher"

    def column_in(self, table: Table) -> str:
        """Its column in this table, which for a model once stacked in rows may be `source`."""
        return self.column if table.find(self.column) else self.columns[0]


@dataclass(frozen=True)
class Roles:
    """What each column is for, and which rows count.

    What is None, and `scores` when empty, is guessed. An empty name means "no such column". A
    role that is given is never questioned, and a prevalence is never guessed. `Predictions.roles`
    leaves nothing open, so reading the same table by it gives the same rows.

    Args:
        label: The outcome column.
        positive, negative: Its classes. Once filled in, a `negative` of None means all the other
            classes together.
        scores: One for each model: a `Score`, or just its column's name.
        direction: For scores that have none of their own.
        percent: Read plain scores as percentages.
        id, amount, weight, count: The columns of each case's id, its money, its sampling weight,
            and the cases in a row.
        segments: The columns to offer first for grouping.
        prevalence: The real event rate, if the file was rebalanced.
        where: Keep the rows that meet all of these. Text such as "region=North" is parsed.
        prove_on: Hold the rows that meet all of these out of every choice. Guessed from the split.
        all_rows: Add the training rows to those to choose on. Held-out rows stay held out.
        model_column: The column that names the models, where they are stacked in rows.
        date: The column of each case's date.
        split: The column that marks the training, validation and test rows.
        training: The values of `split` whose rows are left out.
        strays: Its values that name no part, with "" for a blank. They are found along with
            `training`, and their rows are left out unless a condition names them.
        cluster: The column whose value is one patient or customer. By default an id that repeats,
            and so it stays open while none does.
        overlap: Whether to "keep" or "drop" held-out rows of a cluster that also has rows to
            choose on.

    >>> roles = Roles(label="default", where=("product=card",), prove_on=("day>=2026-04-01",))
    >>> roles.prove_on
    (Condition(column='day', comparison='>=', values=('2026-04-01',)),)
    """

    label: str | None = None
    positive: str | None = None
    negative: str | None = None
    scores: tuple[Score, ...] = ()
    direction: Direction | None = None
    percent: bool = False
    id: str | None = None
    amount: str | None = None
    segments: tuple[str, ...] | None = None
    weight: str | None = None
    count: str | None = None
    prevalence: float | None = None
    where: tuple[Condition, ...] = ()
    prove_on: tuple[Condition, ...] | None = None
    all_rows: bool = False
    model_column: str | None = None
    date: str | None = None
    split: str | None = None
    training: tuple[str, ...] | None = None
    strays: tuple[str, ...] = ()
    cluster: str | None = None
    overlap: Literal["keep", "drop"] | None = None

    def __post_init__(self) -> None:
        named = [self.scores] if isinstance(self.scores, str | Score) else self.scores
        scores = tuple(Score(one) if isinstance(one, str) else one for one in named)
        object.__setattr__(self, "scores", scores)
        for name in ("positive", "negative"):
            if not isinstance(value := getattr(self, name), str | None):
                object.__setattr__(self, name, str(value))
        for name in ("where", "prove_on"):
            if (given := getattr(self, name)) is not None:
                each = [given] if isinstance(given, str | Condition) else given
                parsed = (Condition.parse(c) if isinstance(c, str) else c for c in each)
                object.__setattr__(self, name, tuple(parsed))

    def score(self, column: str) -> Score:
        """The score of the model with this name."""
        return next(score for score in self.scores if score.column == column)

    def with_score(self, changed: Score) -> "Roles":
        """With `changed` in place of the score of the same name."""
        scores = (changed if score.column == changed.column else score for score in self.scores)
        return replace(self, scores=tuple(scores))

    def with_answer(self, answer: Candidate) -> "Roles":
        """With the answer to a question. What is still open is guessed anew."""
        change = {name: value for name, value in answer.change.items() if hasattr(self, name)}
        where = tuple(dict.fromkeys((*self.where, *change.pop("where", ()))))
        return replace(self, where=where, **change)

    def swapped(self) -> "Roles":
        """The other class as positive, with every direction turned, which only swaps the cells."""
        return replace(
            self,
            positive=self.negative,
            negative=self.positive,
            scores=tuple(
                replace(s, direction=opposite(s.effective_direction)) for s in self.scores
            ),
            prevalence=None if self.prevalence is None else round(1 - self.prevalence, 15),
        )

    @property
    def population_filters(self) -> tuple[Condition, ...]:
        """The filters that say who the cases are, and so hold for a later file too.

        Those on the split, the dates, the outcome and the models only chose among this file's rows.
        """
        others = {self.split, self.date, self.label, self.model_column}
        others |= {condition.column for condition in self.prove_on or ()}
        return tuple(
            c for c in self.where if not (c.column in others or _is_on_dates(c) or _is_on_parts(c))
        )

    @property
    def outcome_filters(self) -> tuple[Condition, ...]:
        """The filters that leave out an outcome, such as "open"."""
        return tuple(condition for condition in self.where if condition.column == self.label)

    @property
    def row_columns(self) -> tuple[str, ...]:
        """The columns that decide which rows count."""
        tested = (condition.column for condition in (*self.where, *(self.prove_on or ())))
        return tuple(dict.fromkeys(filter(None, (*tested, self.split, self.model_column))))


def _is_on_dates(condition: Condition) -> bool:
    """Only numbers and dates have an order, so an ordering on anything else is on dates."""
    values = [value for value in condition.values if value]
    if condition.is_ordering and number(values[0]) is None:
        return True
    return look_like_dates(values, condition.column) or names.is_only(
        condition.column, names.PERIOD
    )


def _is_on_parts(condition: Condition) -> bool:
    """Such as `fold=3`, `set=test` or `is_test=1`, whether or not it was taken for the split."""
    column, values = condition.column, condition.values

    def is_one_of(text: str, *kinds: names.Vocabulary) -> bool:
        return any(names.is_only(text, kind, names.PART_FILLER) for kind in kinds)

    is_flag = is_one_of(column, *names.PARTS) and None not in map(truth, values)
    are_parts = all(is_one_of(value, *names.PARTS[1:]) for value in values)
    return is_one_of(column, names.SPLIT, names.FOLD) or is_flag or are_parts
