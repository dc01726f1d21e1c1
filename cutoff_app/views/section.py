"""What views make and renderers draw: sections, with their grids, charts and notices.

Nothing here belongs to one subject, or to one medium.
"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Literal

import pandas as pd
from markupsafe import Markup

from cutoff_app.theme.markup import render
from metrics_core.base import msg, say
from metrics_core.numeric import Estimate
from metrics_core.wording import Figure, Wording, bracketed, lowered, symbol

if TYPE_CHECKING:
    import plotly.graph_objects as go

Cell = str | Figure
Tone = Literal["info", "good", "warning", "error"]
INTERVAL = msg("95% interval")
"""The note on a heading whose figures come with intervals."""
_NAMED_TWICE = ("precision", "recall", "fpr")
"""An axis gives these their technical name too."""


@dataclass(frozen=True)
class Heading:
    """The top of a column."""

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
    """A row of a grid. The first cell names it."""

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
    """A table, whose cells are text or figures."""

    title: str
    headings: list[Heading]
    rows: list[Row]
    volume: str = ""
    """How many cases its counts and money are for. Formats that show it alone print this."""

    def is_numeric(self, column: int) -> bool:
        return column > 0 and any(isinstance(row.cells[column], Figure) for row in self.rows)

    def html(
        self, *, buttons: bool = False, marks: dict[tuple[int, int], str] | None = None
    ) -> Markup:
        """`marks` are test ids for figures, by row and column, counting the headings too."""
        return render("views/grid.html", grid=self, buttons=buttons, marks=marks or {})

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
    """Plain headings, and then those that code finds by a key."""
    return [*map(Heading, texts), *(Heading(text, key=key) for key, text in by_key.items())]


@dataclass(frozen=True)
class Axis:
    """An axis of a plot. `scale` says how its ticks are written."""

    title: str
    scale: Literal["rate", "count", "money", "times", "categories"]
    symbol: str = ""
    """Of the currency."""
    categories: tuple[str, ...] = ()
    """The names that stand at 0, 1, 2 and so on."""

    @classmethod
    def of(cls, wording: Wording, key: str) -> "Axis":
        """For one of the engine's measures."""
        title, technical = wording.name(key), wording.technical(key)
        if key in _NAMED_TWICE and technical:
            title = bracketed(title, lowered(technical))
        if key == "profit":
            return cls(title, "money", symbol(wording.currency))
        if key in ("tp", "tn", "flagged", "passed"):
            return cls(title, "count")
        return cls(title, "times" if key == "lift" else "rate")


@dataclass(frozen=True)
class Series:
    """One line, or one set of points or bars."""

    mark: Literal["line", "guide", "points", "bars"]
    name: str
    """Without one, it stays out of the legend."""
    x: Sequence[float]
    y: Sequence[float]
    colour: str
    shape: str = "circle"
    """Of points, by Plotly's name."""
    intervals: Sequence[Estimate] = ()
    """Of bars."""
    label: Literal["top", "bottom left", "bottom right"] | None = None
    """Where its name is written beside it, in place of a legend."""


@dataclass(frozen=True)
class Plot:
    """A chart as plain data, from which both Plotly and PowerPoint draw."""

    x: Axis
    y: Axis
    series: Sequence[Series]
    shaded: tuple[float, float] | None = None
    """A stretch of the x axis."""
    height: int = 360
    legend: bool = True
    y_range: tuple[float, float] | None = None


@dataclass(frozen=True)
class Notice:
    """A message that is set off from the text around it."""

    tone: Tone
    message: str


@dataclass(frozen=True)
class KeyFigure:
    """One of the few figures that a slide or a scene shows large. Its parts come written."""

    name: str
    value: str
    aside: str = ""
    """What to set it against, such as today's figure or an interval."""


@dataclass(frozen=True)
class Chart:
    """A picture, which is worked out only by a medium that shows pictures."""

    title: str
    draw: Callable[[], "Plot | go.Figure"]
    """Slides draw only a `Plot`. A section that has none shows its first grid there."""


@dataclass(frozen=True)
class Section:
    """One part of an answer. The page, the terminal and the files all draw the same one."""

    key: str
    heading: str = ""
    """What it is about, in a word or two."""
    conclusion: str = ""
    """What it shows, in a sentence. A page opens with this, and a slide has it for its title."""
    sentences: Sequence[str] = ()
    grids: Sequence[Grid] = ()
    charts: Sequence[Chart] = ()
    method: Sequence[str] = ()
    """Small print."""
    alerts: Sequence[Notice] = ()
    """Shown with the sentences, and set off from them."""
    tone: Tone | None = None
    """Of a conclusion that is a verdict."""
    is_terms: bool = False
    """It states terms and judges nothing, so it stays in view under a reader's own prices."""
    in_panel: bool = False
    """The live panel shows the same, so a medium that has the panel leaves this out."""

    @property
    def lines(self) -> list[str]:
        """The alerts and the sentences, for a medium that does not tell them apart."""
        return [line for line in (*(one.message for one in self.alerts), *self.sentences) if line]
