"""A chart as plain data, from which both Plotly and PowerPoint draw."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal

from cutoff_app.words.figures import bracketed, symbol
from cutoff_app.words.grammar import lowered
from cutoff_app.words.voice import Wording
from metrics_core.numeric import Estimate

_NAMED_TWICE = ("precision", "recall", "fpr")


@dataclass(frozen=True)
class Axis:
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
    short_name: str = ""
    """For a format that draws no intervals, if the name speaks of them."""


@dataclass(frozen=True)
class Plot:
    x: Axis
    y: Axis
    series: Sequence[Series]
    shaded: tuple[float, float] | None = None
    """A stretch of the x axis."""
    height: int = 360
    legend: bool = True
