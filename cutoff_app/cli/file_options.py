"""The options for reading FILE, declared once for every command that takes them.

The engine is imported only once they are put to use, since `--help` loads this module.
"""

import re
from dataclasses import dataclass, replace
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any, Literal, cast

from typer import Option

from cutoff_app.cli.progress import doing
from metrics_core.base import InputError, msg, plural, quoted

if TYPE_CHECKING:
    from metrics_core.intake import Predictions, Reading, Roles, Table
    from metrics_core.numeric import Direction

_PANEL = "Reading FILE (guessed if left out)"
_OWN_SHEET = re.compile(r"(.+?\.(?:xls[xmb]?|ods))=(.+)", re.IGNORECASE)


def _option(metavar: str, help_text: str) -> Any:
    return Option(metavar=metavar, help=help_text, rich_help_panel=_PANEL)


def _switch(flag: str, help_text: str) -> Any:
    return Option(flag, help=help_text, rich_help_panel=_PANEL)


def given_twice(flag: str, first: object, second: object) -> InputError:
    return InputError(
        msg(
            "{flag} is given twice, as {first} and as {second}. Give it once.",
            flag=flag,
            first=quoted(first),
            second=quoted(second),
        )
    )


@dataclass(frozen=True, kw_only=True)
class FileOptions:
    label: Annotated[str | None, _option("COL", "The outcome column.")] = None
    positive: Annotated[str | None, _option("VALUE", "The positive class.")] = None
    score: Annotated[list[str] | None, _option("COL", "A score column. May be repeated.")] = None
    direction: Annotated[
        list[str] | None, _option("higher|lower", "The side flagged: once, or once for each score.")
    ] = None
    percent: Annotated[bool, _switch("--percent", "The scores are percentages, from 0 to 100.")] = (
        False
    )
    weight: Annotated[str | None, _option("COL", "Sampling weights. Never guessed.")] = None
    count: Annotated[str | None, _option("COL", "Cases that a row stands for. Never guessed.")] = (
        None
    )
    amount: Annotated[str | None, _option("COL", "Each case’s amount, for money.")] = None
    prevalence: Annotated[
        str | None, _option("RATE", "The real event rate, if FILE was rebalanced.")
    ] = None
    outcomes: Annotated[Path | None, _option("FILE", "A second file that holds the outcomes.")] = (
        None
    )
    join: Annotated[
        list[Path] | None, _option("FILE", "A further file of scores. May be repeated.")
    ] = None
    id: Annotated[str | None, _option("COL", "The id that files are joined by.")] = None
    sheet: Annotated[
        list[str] | None,
        _option("NAME", "The sheet of a workbook, or FILE=NAME for each of several."),
    ] = None
    encoding: Annotated[str | None, _option("NAME", "The text encoding, such as cp1250.")] = None
    decimal: Annotated[Literal[".", ","] | None, _option(".|,", "The decimal mark.")] = None
    where: Annotated[
        list[str] | None,
        _option("CONDITION", "Keep these rows, as in region=North,East. May be repeated."),
    ] = None
    prove_on: Annotated[
        list[str] | None,
        _option("CONDITION", "Hold these rows out of every choice, and judge on them."),
    ] = None
    all_rows: Annotated[
        bool, _switch("--all-rows", "Use the training rows too. For a rule, decide every row.")
    ] = False
    model_column: Annotated[
        str | None, _option("COL", "The column that names models stacked in rows.")
    ] = None
    date: Annotated[str | None, _option("COL", "Each case’s date.")] = None
    date_order: Annotated[
        Literal["dmy", "mdy"] | None,
        _option("dmy|mdy", "Whether 01/02/2026 has the day or the month first."),
    ] = None

    def __post_init__(self) -> None:
        given, scores = self.direction or ["higher"], len(self.score or [])
        for one in given:
            if one.lower() not in ("higher", "lower"):
                raise InputError(
                    msg("A direction must be higher or lower, not {value}.", value=quoted(one))
                )
        if len(given) not in (1, scores):
            raise InputError(
                plural(
                    "Give one direction, or one for each score. There are {given} directions and "
                    "{n} score.",
                    "Give one direction, or one for each score. There are {given} directions and "
                    "{n} scores.",
                    scores,
                    given=len(given),
                )
            )

    @property
    def reading(self) -> "Reading":
        from metrics_core.intake import Reading

        reading = Reading(self.encoding, None, self.decimal, self.date_order)
        for sheet in self.sheet or []:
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
    def roles(self) -> "Roles":
        from cutoff_app.words.figures import typed_number
        from metrics_core.intake import Condition, Roles, Score

        columns = self.score or []
        directions = cast("list[Direction]", [d.lower() for d in self.direction or ["higher"]])
        each = directions * len(columns) if len(directions) == 1 else directions
        return Roles(
            self.label,
            self.positive,
            scores=tuple(map(Score, columns, each)),
            direction=directions[0],
            percent=self.percent,
            id=self.id,
            amount=self.amount,
            weight=self.weight,
            count=self.count,
            prevalence=None if self.prevalence is None else typed_number(self.prevalence),
            where=tuple(map(Condition.parse, self.where or [])),
            prove_on=tuple(map(Condition.parse, filter(None, self.prove_on)))
            if self.prove_on
            else None,
            all_rows=self.all_rows,
            model_column=self.model_column,
            date=self.date,
        )

    def paths(self, file: Path) -> list[Path]:
        return [file, *(self.join or []), *([self.outcomes] if self.outcomes else [])]

    def predictions(self, file: Path) -> "Predictions":
        from metrics_core.intake import read_predictions

        with doing(_reading_of(file)):
            return read_predictions(
                file,
                *(self.join or []),
                roles=self.roles,
                reading=self.reading,
                outcomes=self.outcomes,
            )

    def table(
        self, file: Path, reading: "Reading | None" = None, *, keep_rows: bool = False
    ) -> "Table":
        from metrics_core.intake import Source, read_tables

        with doing(_reading_of(file)):
            sources = [Source.from_path(path) for path in self.paths(file)]
            return read_tables(sources, reading or self.reading, self.id, keep_rows=keep_rows)


def _reading_of(file: Path) -> str:
    return msg("Reading {file}…", file=quoted(file.name))
