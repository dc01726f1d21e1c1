"""What a caller hands over: files, frames or arrays, and the options for reading them."""

import os
import re
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any, Literal, cast

import numpy as np
import pandas as pd

from metrics_core.base import InputError, check_choice, given_twice, listing, msg, plural, quoted
from metrics_core.intake import (
    WORKBOOK_NAME,
    Condition,
    Predictions,
    Reading,
    Roles,
    Score,
    Source,
    Table,
    is_frame,
    read_predictions,
    read_tables,
)
from metrics_core.numeric import Direction, check_index_order
from metrics_core.wording import typed_number

Data = Any
"""A path, or a pandas, Polars or Arrow frame."""

_OWN_SHEET = re.compile(f"({WORKBOOK_NAME.pattern})=(.+)", re.IGNORECASE)
_REPEATED = ("score", "direction", "where", "prove_on", "sheet")
_ONE_FOR_EACH_CASE = ("weight", "count", "amount", "date", "cluster")


@dataclass(frozen=True)
class ReadOptions:
    """The command line's options for reading FILE. What is left out is guessed."""

    label: str | None = None
    positive: str | None = None
    score: Sequence[str] = ()
    direction: Sequence[str] = ()
    percent: bool = False
    weight: str | None = None
    count: str | None = None
    amount: str | None = None
    prevalence: str | None = None
    outcomes: Data = None
    join: Sequence[Data] = ()
    id: str | None = None
    cluster: str | None = None
    sheet: Sequence[str] = ()
    encoding: str | None = None
    decimal: Literal[".", ","] | None = None
    where: Sequence[str] = ()
    prove_on: Sequence[str] = ()
    overlap: Literal["keep", "drop"] | None = None
    all_rows: bool = False
    model_column: str | None = None
    date: str | None = None
    date_order: Literal["dmy", "mdy"] | None = None
    yes: bool = False

    @classmethod
    def of(cls, keywords: Mapping[str, Any]) -> "ReadOptions":
        """From Python's values, taken as they would be typed, so that both read a file alike."""
        typed: dict[str, Any] = {}
        for name, value in keywords.items():
            if name not in cls.__dataclass_fields__:
                known = ", ".join(cls.__dataclass_fields__)
                raise TypeError(f"Unexpected keyword argument {name!r}. Choose from {known}.")
            if value is None:
                continue
            if name in ("join", "outcomes"):
                typed[name] = several(value) if name == "join" else value
            elif name in _REPEATED:
                typed[name] = [str(one) for one in several(value)]
            elif name in ("percent", "all_rows", "yes"):
                typed[name] = bool(value)
            else:
                typed[name] = one_name(name, value)
        return cls(**typed)

    def __post_init__(self) -> None:
        for one in self.direction:
            if one.lower() not in ("higher", "lower"):
                raise InputError(
                    msg("A direction must be higher or lower, not {value}.", value=quoted(one))
                )
        if len(self.direction) not in (0, 1, len(self.score)):
            raise InputError(
                plural(
                    "Give one direction, or one for each score. There are {given} directions and "
                    "{n} score.",
                    "Give one direction, or one for each score. There are {given} directions and "
                    "{n} scores.",
                    len(self.score),
                    given=len(self.direction),
                )
            )
        check_choice("overlap", self.overlap, ("keep", "drop"))
        check_choice("decimal", self.decimal, (".", ","))
        check_choice("date_order", self.date_order, ("dmy", "mdy"))

    @property
    def reading(self) -> Reading:
        """The options that say how bytes become a table."""
        reading = Reading(self.encoding, None, self.decimal, self.date_order)
        for sheet in self.sheet:
            if own := _OWN_SHEET.fullmatch(sheet):
                name = Path(own[1]).name
                if (earlier := dict(reading.sheets).get(name, own[2])) != own[2]:
                    raise given_twice("--sheet", earlier, own[2])
                reading = reading.with_sheet(name, own[2])
            elif reading.sheet in (None, sheet):
                reading = replace(reading, sheet=sheet)
            else:
                raise given_twice("--sheet", reading.sheet, sheet)
        return reading

    @property
    def roles(self) -> Roles:
        """The options that say what each column is for, and which rows count."""
        directions = cast("list[Direction | None]", [d.lower() for d in self.direction] or [None])
        each = directions * len(self.score) if len(directions) == 1 else directions
        holdout = tuple(map(Condition.parse, filter(None, self.prove_on)))
        return Roles(
            self.label,
            self.positive,
            scores=tuple(map(Score, self.score, each)),
            direction=directions[0],
            percent=self.percent,
            id=self.id,
            amount=self.amount,
            weight=self.weight,
            count=self.count,
            prevalence=None if self.prevalence is None else typed_number(self.prevalence),
            where=tuple(map(Condition.parse, self.where)),
            prove_on=holdout if self.prove_on else None,
            all_rows=self.all_rows,
            model_column=self.model_column,
            date=self.date,
            cluster=self.cluster,
            overlap=self.overlap,
        )

    def predictions(self, data: Data) -> Predictions:
        """The data, joined to any other files and read by these roles, with its doubts open."""
        files = map(_checked, (data, *self.join))
        outcomes = None if self.outcomes is None else _checked(self.outcomes)
        return read_predictions(
            *files, roles=self.roles, reading=self.reading, outcomes=outcomes, yes=True
        )

    def table(
        self, data: Data, reading: Reading | None = None, *, keep_rows: bool = False
    ) -> Table:
        """The same before any role is given to a column, for a decision to read in its own way."""
        files = (data, *self.join, *([] if self.outcomes is None else [self.outcomes]))
        return read_tables(
            [*map(_checked, files)], reading or self.reading, self.id, keep_rows=keep_rows
        )


def several(value: Any) -> list[Any]:
    """An option that repeats takes a list, or one value alone."""
    return list(value) if pd.api.types.is_list_like(value) and not is_frame(value) else [value]


def one_name(keyword: str, value: Any) -> str | None:
    """A name or a value as it would be typed. Raises `InputError` for a list or a whole column."""
    if not pd.api.types.is_scalar(value):
        raise InputError(
            msg("{name} takes one name or value, such as a column’s name.", name=quoted(keyword))
        )
    return None if value is None else str(value)


def _checked(data: Data) -> Data:
    if isinstance(data, str | os.PathLike):
        return Path(data).expanduser()
    if not (is_frame(data) or isinstance(data, Source)):
        raise InputError(
            msg(
                "The data must be a path, or a pandas, Polars or Arrow frame, not {kind}. For "
                "arrays, write Study.from_predictions(y_true, y_score).",
                kind=quoted(type(data).__name__),
            )
        )
    return data


@contextmanager
def naming_keywords() -> Iterator[None]:
    """Adds to an error the keyword that would resolve it."""
    try:
        yield
    except InputError as error:
        if error.asks:
            error.add_note(msg("Give the keyword {name}=.", name=error.asks))
        raise


# Outcomes and scores, as scikit-learn takes and gives them

OUTCOME, SCORE = "y_true", "y_score"


_SUM_TOLERANCE = 0.011  # probabilities that were rounded to two places still pass


def from_arrays(
    y_true: Any, y_score: Any, keywords: Mapping[str, Any]
) -> tuple[pd.DataFrame, dict[str, Any]]:
    """The arrays as a frame, and the keywords that read it."""
    options = {name: value for name, value in keywords.items() if value is not None}
    if named := sorted(options.keys() & {"label", "score"}):
        raise InputError(
            msg("With y_true and y_score there is no column for {names}.", names=listing(named))
        )
    beside = {name: options[name] for name in _ONE_FOR_EACH_CASE if name in options}
    options |= {name: name for name in beside} | {"label": OUTCOME, "score": _score_names(y_score)}
    return _array_frame(y_true, y_score, beside, ReadOptions.of(options).roles), options


def _score_names(y_score: Any) -> list[str]:
    names = [str(name) for name in y_score] if isinstance(y_score, Mapping) else [SCORE]
    if not names:
        raise InputError(msg("y_score is an empty dict. Give it each model’s name and scores."))
    return names


def _array_frame(
    y_true: Any, y_score: Any, beside: Mapping[str, Any], roles: Roles
) -> pd.DataFrame:
    """`beside` are further columns, such as the weights."""
    names = _score_names(y_score)
    for name in names:
        if name in (OUTCOME, *beside) or names.count(name) > 1:
            raise InputError(
                msg("The name {name} is taken. Give the model another.", name=quoted(name))
            )
    scores = y_score.values() if isinstance(y_score, Mapping) else [y_score]
    given = {OUTCOME: y_true, **dict(zip(names, scores, strict=True)), **beside}
    arrays = {name: _as_frame(name, values) for name, values in given.items()}
    _check_rows(arrays, given)
    for name in arrays.keys() - names:
        if arrays[name].shape[1] != 1:
            raise _not_one_a_case(name, arrays[name].shape)
    frame = pd.DataFrame({name: array.iloc[:, -1] for name, array in arrays.items()})
    if by_class := {name: arrays[name] for name in names if arrays[name].shape[1] > 1}:
        columns = {name: _by_class(name, one, frame[OUTCOME]) for name, one in by_class.items()}
        positive = _positive_class(frame, roles)
        frame = frame.assign(**{name: of_class[positive] for name, of_class in columns.items()})
    return frame


def _as_frame(name: str, values: Any) -> pd.DataFrame:
    """By position, with pandas' own types kept."""
    if not isinstance(
        values, pd.Series | pd.DataFrame | pd.Index | pd.api.extensions.ExtensionArray
    ):
        try:
            shape = np.shape(values)
        except ValueError:
            raise InputError(
                msg("The rows of {name} differ in length.", name=quoted(name))
            ) from None
        if len(shape) not in (1, 2) or 0 in shape:
            raise _not_one_a_case(name, shape)
        if hasattr(values, "to_pandas"):  # Polars and Arrow
            values = values.to_pandas()
        elif not isinstance(values, list):  # NumPy would make text of a list's blanks
            values = np.asarray(values)
    return pd.DataFrame(values).reset_index(drop=True)


def _not_one_a_case(name: str, shape: tuple[int, ...]) -> InputError:
    return InputError(
        msg(
            "{name} must hold one value for each case, but its shape is {shape}.",
            name=quoted(name),
            shape=shape,
        )
    )


def _check_rows(arrays: Mapping[str, pd.DataFrame], given: Mapping[str, Any]) -> None:
    for name, array in arrays.items():
        if len(array) != len(arrays[OUTCOME]):
            raise InputError(
                msg(
                    "{name} and y_true differ in length: {found:,} against {wanted:,}.",
                    name=quoted(name),
                    found=len(array),
                    wanted=len(arrays[OUTCOME]),
                )
            )
    check_index_order(given)


def _by_class(name: str, array: pd.DataFrame, outcome: pd.Series) -> dict[object, pd.Series]:
    """Columns are in the sorted order of the classes, as in `classes_`, unless named for them."""
    classes = sorted(outcome.dropna().unique(), key=lambda one: (isinstance(one, str), one))
    sums = array.select_dtypes("number").dropna().sum(axis=1)
    if array.shape[1] != len(classes) or ((sums - 1).abs() > _SUM_TOLERANCE).any():
        raise InputError(
            msg(
                "{name} has {columns} columns, which are not a probability for each class of "
                "y_true: it has {classes}. Give one column, or for several models a dict.",
                name=quoted(name),
                columns=array.shape[1],
                classes=len(classes),
            )
        )
    named = {str(header): column for header, column in array.items()}
    if named.keys() == set(map(str, classes)):
        return {one: named[str(one)] for one in classes}
    return dict(zip(classes, named.values(), strict=True))


def _positive_class(frame: pd.DataFrame, roles: Roles) -> object:
    """The value that reading takes as positive, which need not be the last in order."""
    read = read_predictions(frame, roles=roles, yes=True)
    return frame[OUTCOME].iloc[int(np.argmax(read.data.outcome))]
