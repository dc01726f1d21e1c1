"""Array types and helpers, and the checks that turn a caller's columns into clean arrays."""

from collections.abc import Mapping
from typing import Any, Literal

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike, NDArray

from metrics_core.base import InputError, listing, msg, quoted

Array = NDArray[Any]
Direction = Literal["higher", "lower"]


LARGEST = 1e15
"""The largest count, weight, amount or sum of money: whole numbers are exact up to here."""
_CODES = 1 << 25


def ratio(top: ArrayLike, bottom: ArrayLike) -> Array:
    """`top / bottom`, undefined (NaN) where there is nothing to divide by."""
    with np.errstate(divide="ignore", invalid="ignore"):
        return np.where(np.equal(bottom, 0), np.nan, np.true_divide(top, bottom))


def opposite(direction: Direction) -> Direction:
    """The other direction."""
    return "lower" if direction == "higher" else "higher"


def run_edges(ordered: Array) -> Array:
    """Where each run of equal values begins in a sorted array, and then where the last one ends."""
    is_edge = np.ones(len(ordered) + 1, dtype=bool)
    np.not_equal(ordered[1:], ordered[:-1], out=is_edge[1:-1])
    return np.flatnonzero(is_edge)


def ranks_among(values: Array, ordered: Array) -> tuple[Array, Array]:
    """How many of `ordered` lie under each value, and how many at or under it."""
    under = np.searchsorted(ordered, values)
    tied = np.flatnonzero(ordered.take(under, mode="clip") == values)
    through = under.copy()
    through[tied] = np.searchsorted(ordered, values[tied], side="right")
    return under, through


def checked_scores(y_score: ArrayLike) -> Array:
    """The scores as one column of finite floats, or `InputError`."""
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
    """A mask of the positive rows. A gap or a third class raises `InputError`."""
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


def check_index_order(given: Mapping[str, object]) -> None:
    """Raise `InputError` if these named columns, paired by position, would cross their indexes."""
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


def checked_sizes(column: ArrayLike | None, what: str, rows: int) -> Array | None:
    """A column of floats, or `InputError`. `what` is "count", "weight" or "amount"."""
    if column is None:
        return None
    values = _numbers(column, what).astype(np.float64, copy=False)
    _check_shape(values, what, rows)
    if (wrong := unfit_sizes(values, what)).any():
        row = int(np.argmax(wrong))
        raise InputError(
            msg(
                "{rule}, but position {row} holds {value:g}.",
                rule=_size_rule(what),
                row=row,
                value=values[row],
            )
        )
    return values


def checked_clusters(labels: ArrayLike | None, rows: int) -> Array | None:
    """A code from 0 for each row's cluster, in the labels' own order. A blank stands alone."""
    if labels is None:
        return None
    values = np.asarray(labels)
    _check_shape(values, "cluster", rows)
    if values.dtype.kind == "i" and 0 <= values.min(initial=0) <= values.max(initial=0) < _CODES:
        return values  # the parts of one file keep its codes
    codes, found = pd.factorize(values, sort=True)
    return np.where(codes < 0, len(found) + np.cumsum(codes < 0) - 1, codes)


def unfit_sizes(values: Array, what: str) -> Array:
    """A mask of the values that cannot be a "count", a "weight" or an "amount"."""
    wrong = ~((values >= 0) & (values <= LARGEST))
    return wrong | (values != np.floor(values)) if what == "count" else wrong


def _size_rule(what: str) -> str:
    return {
        "count": msg("Every count must be a whole number from 0 to 10¹⁵"),
        "weight": msg("Every weight must be a number from 0 to 10¹⁵"),
        "amount": msg("Every amount must be a number from 0 to 10¹⁵"),
    }[what]


def checked_event_rate(rate: float) -> None:
    """Raise `InputError` unless `0 < rate < 1`."""
    if not 0 < rate < 1:
        raise InputError(
            msg("The real event rate must lie between 0% and 100%, not {rate:g}%.", rate=rate * 100)
        )


def checked_volume(cases: float) -> float:
    """The number of cases, or `InputError` unless it is from 1 to `LARGEST`."""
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
            "cluster": msg("Expected {n:,} clusters, one for each score, not {shape}.", **found),
            "count": msg("Expected {n:,} counts, one for each score, not {shape}.", **found),
            "weight": msg("Expected {n:,} weights, one for each score, not {shape}.", **found),
            "amount": msg("Expected {n:,} amounts, one for each score, not {shape}.", **found),
        }
        raise InputError(messages[what])
