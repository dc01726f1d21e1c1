"""`show`, and the object that it returns."""

import math
import os
import warnings
from collections.abc import Mapping
from dataclasses import fields
from numbers import Real
from pathlib import Path
from typing import Any, cast

import pandas as pd

from cutoff_app.notebook.launch import RunningApp
from cutoff_app.notebook.page import MOST_MODELS, cell_output, page, unshown_warnings
from cutoff_app.text import languages
from cutoff_app.views.threshold import effect
from metrics_core.base import (
    ENGLISH,
    InputError,
    Language,
    NoCutoffError,
    check_settled,
    check_target,
    listing,
    msg,
    quoted,
    say,
    speaking,
    spoken,
    write_file,
)
from metrics_core.intake import is_frame
from metrics_core.study import PolicyResult, ReadOptions, Result, Study, several


class Shown:
    """The live panel for some predictions. A notebook draws it as a cell's last value."""

    def __init__(self, studies: list[Study], inputs: list[Any]) -> None:
        """A study for each model, and the files or frames that they were read from, if known."""
        self._studies, self._inputs = studies, inputs
        self._page, self._language = page(studies), spoken()
        self._app: RunningApp | None = None

    def _repr_html_(self) -> str:
        with speaking(self._language):
            return cell_output(self._page, self._studies[0])

    def __repr__(self) -> str:
        return f"<Cutoff panel: {effect(self._studies[0].evaluate())}>"

    def save(self, path: str | os.PathLike[str]) -> None:
        """Write the panel as one HTML page, which works offline and holds no single case."""
        target = Path(path).expanduser()
        check_target(target, [one for one in self._inputs if isinstance(one, Path)])
        write_file(target, self._page.encode())

    def open(self) -> str:
        """Start the full app on this data, rule and money, and return its address at once.

        A browser opens when the app is ready. It listens on this machine only, and ends with the
        kernel. Its projects stay in memory unless `CUTOFF_HOME` is set.
        """
        if self._app and self._app.is_running:
            self._app.visit()
        else:
            self._app = RunningApp(self._studies[0], self._inputs)
        return self._app.address


def show(
    data: Any = None,
    /,
    y_score: Any = None,
    *,
    y_true: Any = None,
    threshold: float | None = None,
    payoff: Mapping[str, float] | None = None,
    payoff_per_amount: Mapping[str, float] | None = None,
    language: str | None = None,
    **options: Any,
) -> Shown:
    """Put the live panel under a notebook cell. It needs no server and no network.

    Args:
        data: A path, or a pandas, Polars or Arrow frame, whose columns are recognised as a file's
            are. Or a `Study` or a result, whose rule and money are shown. Or, before `y_score`,
            the outcomes.
        y_score: The scores, the columns of `predict_proba`, or a dict of either by model name.
        y_true: The outcomes, by name. Arrays are paired by position.
        threshold: Where the slider starts. A case is flagged when `score >= threshold`, or with
            `direction="lower"` when `score < threshold`. By default the most profitable cutoff, or
            without money the best Youden's J.
        payoff: What each case pays, as in `{"tp": 90, "fp": -10}`.
        payoff_per_amount: The same as shares of each case's amount.
        language: Of the panel and its warnings, such as "ja". By default English.
        **options: As for `Study.read`, or beside arrays as for `Study.from_predictions`.

    Returns:
        The panel. Its `save(path)` writes it as a page, and `open()` starts the full app.

    Raises:
        InputError: If the data cannot be read, or a doubt about it would change the figures.

    >>> outcomes, scores = [1, 0, 1, 0] * 50, [0.9, 0.6, 0.4, 0.1] * 50
    >>> "At 0.30 you flag 75.0%" in repr(show(outcomes, scores, payoff={"tp": 90, "fp": -10}))
    True
    """
    if unknown := sorted(options.keys() - {field.name for field in fields(ReadOptions)}):
        raise TypeError(f"show() got an unexpected keyword argument {unknown[0]!r}")
    options = {name: value for name, value in options.items() if value is not None}
    if isinstance(threshold, Real) and math.isnan(threshold):
        raise InputError(msg("threshold must be a number, not {value}.", value=quoted(threshold)))
    study, inputs = _read(data, y_true, y_score, options)
    check_settled(study.open_doubts)
    asked = {"threshold": threshold, "payoff": payoff, "payoff_per_amount": payoff_per_amount}
    studies = _for_each_model(study, asked)
    with speaking(_language(language)):
        shown = Shown(studies, inputs)
        for message in unshown_warnings(studies):
            warnings.warn(say(message), stacklevel=2)
    return shown


def _read(data: Any, y_true: Any, y_score: Any, options: dict[str, Any]) -> tuple[Study, list[Any]]:
    """The study, and any files or frames that it is read from here."""
    if study := _study_in(data):
        arrays = {"y_true": y_true, "y_score": y_score}
        if extra := [*options, *(name for name, given in arrays.items() if given is not None)]:
            raise InputError(
                msg(
                    "This data has been read already. Give {name}= when you make the study.",
                    name=extra[0],
                )
            )
        return study, []
    if y_score is not None and (data is None) != (y_true is None):
        return Study.from_predictions(y_true if data is None else data, y_score, **options), []
    if data is None or y_true is not None or y_score is not None:
        raise InputError(msg("Give show a frame, or else both y_true= and y_score=."))
    first, *joined = map(_as_input, [data, *several(options.pop("join", []))])
    outcomes = _as_input(options.pop("outcomes")) if "outcomes" in options else None
    study = Study.read(first, join=joined, outcomes=outcomes, **options)
    return study, [one for one in (first, *joined, outcomes) if one is not None]


def _study_in(data: Any) -> Study | None:
    """With its rule in force. None unless this is a study, or a result of one."""
    if isinstance(data, Result):
        data = data.adopted if isinstance(data, PolicyResult) else getattr(data, "study", None)
    return data if isinstance(data, Study) else None


def _for_each_model(study: Study, asked: Mapping[str, Any]) -> list[Study]:
    """The current model first. Without a cutoff or money, the others flag as many as it does."""
    first = cast(Study, study.evaluate(**asked).study)
    others = (first.with_model(name) for name in first.challengers[: MOST_MODELS - 1])
    return [first, *(_as_asked(one, asked) for one in others)]


def _as_asked(study: Study, asked: Mapping[str, Any]) -> Study:
    try:
        return cast(Study, study.evaluate(**asked).study)
    except NoCutoffError:  # a limit that only the first model can meet
        return study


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


def _as_input(data: Any) -> Any:
    """A path, or a frame as it is now: `open` may come after the user has changed theirs."""
    if isinstance(data, str | os.PathLike):
        return Path(data).expanduser().absolute()
    if isinstance(data, pd.DataFrame):
        return data.copy(deep=False)
    if not is_frame(data):
        raise InputError(
            msg(
                "show takes a frame, a path, a study or a result of one, not {kind}. For arrays, "
                "write show(y_true, y_score).",
                kind=quoted(type(data).__name__),
            )
        )
    return data.clone() if hasattr(data, "clone") else data
