"""Outcomes and scores, as scikit-learn takes and gives them, made into a frame."""

from collections.abc import Mapping
from typing import Any

import numpy as np
import pandas as pd

from metrics_core.base import InputError, msg, quoted
from metrics_core.intake import Roles, read_predictions

OUTCOME, SCORE = "y_true", "y_score"
_SUM_TOLERANCE = 0.011  # probabilities that were rounded to two places still pass


def score_names(y_score: Any) -> list[str]:
    names = [str(name) for name in y_score] if isinstance(y_score, Mapping) else [SCORE]
    if not names:
        raise InputError(msg("y_score is an empty dict. Give it each model’s name and scores."))
    return names


def array_frame(y_true: Any, y_score: Any, beside: Mapping[str, Any], roles: Roles) -> pd.DataFrame:
    """`beside` are further columns, such as the weights."""
    names = score_names(y_score)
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
    indexed = {n: v.index for n, v in given.items() if isinstance(v, pd.Series | pd.DataFrame)}
    first = next(iter(indexed), "")
    for name, index in indexed.items():
        if not index.equals(indexed[first]) and index.isin(indexed[first]).all():
            raise InputError(
                msg(
                    "{name} has the index of {other} in another order. Reindex one by the other "
                    "to pair them by index, or pass .to_numpy() to pair them by position.",
                    name=quoted(name),
                    other=quoted(first),
                )
            )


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
    read = read_predictions(frame, roles=roles)
    return frame[OUTCOME].iloc[int(np.argmax(read.data.outcome))]
