"""`show`, and the object that it returns."""

import math
import os
import warnings
from collections.abc import Mapping
from dataclasses import fields
from numbers import Real
from pathlib import Path
from typing import Any

import pandas as pd

from cutoff_app.cli.file_options import FileOptions
from cutoff_app.cli.output import check_target, write_file
from cutoff_app.notebook.arrays import OUTCOME, array_frame, score_names
from cutoff_app.notebook.launch import RunningApp
from cutoff_app.notebook.page import cell_output, page, studies_of, summary, unshown_warnings
from cutoff_app.words import languages
from metrics_core.base import (
    ENGLISH,
    InputError,
    Language,
    listing,
    msg,
    quoted,
    say,
    speaking,
    spoken,
)
from metrics_core.intake import Predictions, Reading, is_frame, read_predictions

_REPEATED = ("score", "direction", "where", "prove_on", "sheet")
_ONE_FOR_EACH_CASE = ("weight", "count", "amount", "date")


class Shown:
    """The live panel for some predictions. A notebook draws it as a cell's last value."""

    def __init__(
        self, predictions: Predictions, inputs: list[Any], reading: Reading, threshold: float | None
    ) -> None:
        self._studies = studies_of(predictions, threshold)
        self._page, self._language = page(self._studies), spoken()
        self._inputs, self._reading, self._threshold = inputs, reading, threshold
        self._app: RunningApp | None = None

    def _repr_html_(self) -> str:
        with speaking(self._language):
            return cell_output(self._page, self._studies[0])

    def __repr__(self) -> str:
        return f"<Cutoff panel: {summary(self._studies[0])}>"

    def save(self, path: str | os.PathLike[str]) -> None:
        """Write the panel as one HTML page, which works offline and holds no single case."""
        target = Path(path).expanduser()
        check_target(target, [one for one in self._inputs if isinstance(one, Path)])
        write_file(target, self._page.encode())

    def open(self) -> str:
        """Start the full app on this data, and return its address at once.

        A browser opens when the app is ready. It listens on this machine only, and ends with the
        kernel. Its projects stay in memory unless `CUTOFF_HOME` is set.
        """
        if self._app and self._app.is_running:
            self._app.visit()
        else:
            first = self._studies[0]
            start = self._threshold if first.has_scores else None
            self._app = RunningApp(self._inputs, first.predictions.roles, self._reading, start)
        return self._app.address


def show(
    data: Any = None,
    /,
    *,
    y_true: Any = None,
    y_score: Any = None,
    threshold: float | None = None,
    language: str | None = None,
    **options: Any,
) -> Shown:
    """Put the live panel under a notebook cell. It needs no server and no network.

    Parameters
    ----------
    data : pandas, Polars or Arrow frame, or path, optional
        Outcomes and scores. What each column is for is guessed, as in a file.
    y_true : array-like, optional
        The outcomes, in place of `data`. Arrays are paired by position.
    y_score : array-like or dict, optional
        The scores, the columns of `predict_proba`, or a dict of either by model name.
    threshold : float, optional
        Where the slider starts. A case is flagged when ``score >= threshold``, or with
        ``direction="lower"`` when ``score < threshold``. By default, the best Youden's J.
    language : str, optional
        Of the panel and its warnings, such as ``"ja"``. By default English.
    **options
        The command line's reading options, such as `label`, `score`, `positive`, `direction` and
        `where`. Beside `y_true`, each of `weight`, `count`, `amount` and `date` is an array.

    Returns
    -------
    Shown
        Its `save(path)` writes the panel as a page, and `open()` starts the full app on the data.

    Raises
    ------
    InputError
        If the data cannot be read, or a role has no reasonable guess.

    Examples
    --------
    >>> outcomes, scores = [1, 0, 1, 0] * 50, [0.9, 0.6, 0.4, 0.1] * 50
    >>> "At 0.30 you flag 75.0%" in repr(show(y_true=outcomes, y_score=scores, threshold=0.3))
    True
    """
    if unknown := sorted(options.keys() - {field.name for field in fields(FileOptions)}):
        raise TypeError(f"show() got an unexpected keyword argument {unknown[0]!r}")
    options = {name: value for name, value in options.items() if value is not None}
    if threshold is not None and (not isinstance(threshold, Real) or math.isnan(threshold)):
        raise InputError(msg("threshold must be a number, not {value}.", value=quoted(threshold)))
    if not (data is None) == (y_true is not None) == (y_score is not None):
        raise InputError(msg("Give show a frame, or else both y_true= and y_score=."))
    joined, outcomes = _several(options.pop("join", [])), options.pop("outcomes", None)
    try:
        if data is None:
            data, options = _from_arrays(y_true, y_score, options)
        asked = _as_typed(options)
        inputs = [_as_input(one) for one in (data, *joined)]
        outcomes = None if outcomes is None else _as_input(outcomes)
        predictions = read_predictions(
            *inputs, roles=asked.roles, reading=asked.reading, outcomes=outcomes
        )
    except InputError as error:
        if error.asks:
            error.add_note(msg("Give show the keyword {name}=.", name=error.asks))
        raise
    inputs += [] if outcomes is None else [outcomes]
    start = None if threshold is None else float(threshold)
    with speaking(_language(language)):
        shown = Shown(predictions, inputs, asked.reading, start)
        for message in unshown_warnings(shown._studies):
            warnings.warn(say(message), stacklevel=2)
    return shown


def _language(code: str | None) -> Language:
    if code is None:
        return spoken()
    found = languages.language(str(code))
    if found is ENGLISH and not str(code).lower().startswith("en"):
        raise InputError(
            msg(
                "There is no language {code}. Choose from {codes}.",
                code=quoted(code),
                codes=listing(languages.available()),
            )
        )
    return found


def _from_arrays(
    y_true: Any, y_score: Any, options: dict[str, Any]
) -> tuple[pd.DataFrame, dict[str, Any]]:
    if named := sorted(options.keys() & {"label", "score"}):
        raise InputError(
            msg("With y_true and y_score there is no column for {names}.", names=listing(named))
        )
    beside = {name: options[name] for name in _ONE_FOR_EACH_CASE if name in options}
    options = options | {name: name for name in beside}
    options |= {"label": OUTCOME, "score": score_names(y_score)}
    return array_frame(y_true, y_score, beside, _as_typed(options).roles), options


def _as_typed(options: Mapping[str, Any]) -> FileOptions:
    """As the command line would have them, so that both read a file alike."""
    typed: dict[str, Any] = {}
    for name, value in options.items():
        if name in _REPEATED:
            typed[name] = [str(one) for one in _several(value)]
        elif name in ("percent", "all_rows"):
            typed[name] = bool(value)
        elif pd.api.types.is_scalar(value):
            typed[name] = str(value)
        else:
            raise InputError(
                msg("{name} takes one name or value, such as a column’s name.", name=quoted(name))
            )
    return FileOptions(**typed)


def _several(value: Any) -> list[Any]:
    return list(value) if pd.api.types.is_list_like(value) and not is_frame(value) else [value]


def _as_input(data: Any) -> Any:
    """A path, or a frame as it is now: `open` may come after the user has changed theirs."""
    if isinstance(data, str | os.PathLike):
        return Path(data).expanduser().absolute()
    if isinstance(data, pd.DataFrame):
        return data.copy(deep=False)
    if not is_frame(data):
        raise InputError(
            msg(
                "show takes a pandas, Polars or Arrow frame, or a path, not {kind}. Give arrays as "
                "y_true= and y_score=.",
                kind=quoted(type(data).__name__),
            )
        )
    return data.clone() if hasattr(data, "clone") else data
