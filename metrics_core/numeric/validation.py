"""Checks on what the engine is given. Each returns clean values or raises `InputError`."""

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from metrics_core.base import InputError, listing, msg, quoted
from metrics_core.numeric.arrays import Array

LARGEST = 1e15
"""The largest count, weight, amount or sum of money: whole numbers are exact up to here."""


def checked_scores(y_score: ArrayLike) -> Array:
    values = _numbers(y_score, "score")
    if not len(values):
        raise InputError(msg("There are no scores."))
    if not np.isfinite(values).all():
        row = int(np.argmin(np.isfinite(values)))
        raise InputError(
            msg(
                "Scores must be finite, but position {row} holds {value}.",
                row=row,
                value=values[row],
            )
        )
    return values


def checked_outcomes(y_true: ArrayLike, pos_label: object, rows: int) -> Array:
    """Which rows are positive. There may be one other class, and no gaps."""
    labels = np.asarray(y_true)
    _check_shape(labels, "outcome", rows)
    if labels.dtype.kind in "fO" and pd.isna(labels).any():
        raise InputError(msg("Some outcomes are missing. Leave those rows out: unknown is not 0."))
    positive = np.asarray(labels == pos_label)
    positives = np.count_nonzero(positive)
    if positives < rows:
        other = labels[np.argmin(positive)]
        if positives + np.count_nonzero(labels == other) < rows:
            raise InputError(
                msg(
                    "Expected the positive class {positive} and one other, "
                    "but the outcomes are {found}.",
                    positive=quoted(pos_label),
                    found=listing(pd.unique(labels)),
                )
            )
    return positive


def checked_sizes(column: ArrayLike | None, what: str, rows: int) -> Array | None:
    """Counts, weights or amounts."""
    if column is None:
        return None
    values = _numbers(column, what).astype(np.float64, copy=False)
    _check_shape(values, what, rows)
    if (wrong := unfit_sizes(values, what)).any():
        row = int(np.argmax(wrong))
        raise InputError(
            msg(
                "{rule}, but position {row} holds {value:g}.",
                rule=size_rule(what),
                row=row,
                value=values[row],
            )
        )
    return values


def unfit_sizes(values: Array, what: str) -> Array:
    wrong = ~((values >= 0) & (values <= LARGEST))
    return wrong | (values != np.floor(values)) if what == "count" else wrong


def size_rule(what: str) -> str:
    return {
        "count": msg("Every count must be a whole number from 0 to 10¹⁵"),
        "weight": msg("Every weight must be a number from 0 to 10¹⁵"),
        "amount": msg("Every amount must be a number from 0 to 10¹⁵"),
    }[what]


def checked_event_rate(rate: float) -> None:
    if not 0 < rate < 1:
        raise InputError(
            msg("The real event rate must lie between 0% and 100%, not {rate:g}%.", rate=rate * 100)
        )


def checked_volume(cases: float) -> float:
    if cases > LARGEST:
        raise InputError(msg("The volume must be at most 10¹⁵, not {cases:,.10g}.", cases=cases))
    if not cases >= 1:
        raise InputError(msg("The volume must be at least 1, not {cases:,.10g}.", cases=cases))
    return cases


def _numbers(column: ArrayLike, what: str) -> Array:
    values = np.asarray(column)
    if values.dtype.kind != "f":
        try:
            values = values.astype(np.float64)
        except (TypeError, ValueError) as error:
            messages = {
                "score": msg("The scores must be numbers: {cause}.", cause=str(error)),
                "count": msg("The counts must be numbers: {cause}.", cause=str(error)),
                "weight": msg("The weights must be numbers: {cause}.", cause=str(error)),
                "amount": msg("The amounts must be numbers: {cause}.", cause=str(error)),
            }
            raise InputError(messages[what]) from None
    if values.ndim != 1:
        found = {"shape": values.shape}
        messages = {
            "score": msg("Expected one column of scores, but their shape is {shape}.", **found),
            "count": msg("Expected one column of counts, but their shape is {shape}.", **found),
            "weight": msg("Expected one column of weights, but their shape is {shape}.", **found),
            "amount": msg("Expected one column of amounts, but their shape is {shape}.", **found),
        }
        raise InputError(messages[what])
    return values


def _check_shape(values: Array, what: str, rows: int) -> None:
    if values.shape != (rows,):
        found = {"n": rows, "shape": values.shape}
        messages = {
            "outcome": msg("Expected {n:,} outcomes, one for each score, not {shape}.", **found),
            "count": msg("Expected {n:,} counts, one for each score, not {shape}.", **found),
            "weight": msg("Expected {n:,} weights, one for each score, not {shape}.", **found),
            "amount": msg("Expected {n:,} amounts, one for each score, not {shape}.", **found),
        }
        raise InputError(messages[what])
