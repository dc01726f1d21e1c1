"""A table whose numbers keep both their value and their style."""

from dataclasses import dataclass, field

import pandas as pd
from markupsafe import Markup

from cutoff_app.theme.markup import render
from cutoff_app.words.figures import Figure, bracketed
from cutoff_app.words.voice import Wording
from metrics_core.base import msg, say

Cell = str | Figure
INTERVAL, LIKELY = msg("95% interval"), msg("likely range")
"""The notes on a heading whose figures come with intervals."""


@dataclass(frozen=True)
class Heading:
    text: str
    note: str = ""
    key: str = ""
    """What code finds the column by. The text is only shown."""

    @classmethod
    def of(cls, wording: Wording, key: str) -> "Heading":
        """A measure's plain name, over its technical one."""
        return cls(wording.name(key), wording.technical(key), key)

    @property
    def full(self) -> str:
        return bracketed(self.text, self.note) if self.note else self.text


@dataclass(frozen=True)
class Row:
    cells: list[Cell]
    note: str = ""
    """A remark under the first cell."""
    marked: bool = False
    colour: str = ""
    """Of the model that the row is about."""
    buttons: dict[str, str] = field(default_factory=dict)
    """Labels by the value that a click sends. Drawn only in the app."""


@dataclass(frozen=True)
class Grid:
    title: str
    headings: list[Heading]
    rows: list[Row]
    volume: str = ""
    """How many cases its counts and money are for. Formats that show it alone print this."""

    def is_numeric(self, column: int) -> bool:
        return column > 0 and any(isinstance(row.cells[column], Figure) for row in self.rows)

    def html(self, *, buttons: bool = False) -> Markup:
        return render("tables/grid.html", grid=self, buttons=buttons)

    @property
    def keys(self) -> list[str]:
        """Each column's key, or failing that its place."""
        return [one.key or f"column_{place}" for place, one in enumerate(self.headings)]

    def frame(self) -> pd.DataFrame:
        """Every cell as it is written, under its column's key."""
        return pd.DataFrame([list(map(written, row.cells)) for row in self.rows], columns=self.keys)


def written(cell: Cell) -> str:
    """A cell as plain text, in the language spoken."""
    return say(cell.full if isinstance(cell, Figure) else cell)


def headings(*texts: str, **by_key: str) -> list[Heading]:
    return [*map(Heading, texts), *(Heading(text, key=key) for key, text in by_key.items())]
