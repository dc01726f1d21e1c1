"""A `Plot` as HTML and SVG, which needs no script and fits any width."""

import math
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from markupsafe import Markup

from cutoff_app.live.frames import Tick, line
from cutoff_app.theme.brand import Brand
from cutoff_app.theme.markup import render
from cutoff_app.views.section import Axis, Chart, Plot, Series
from metrics_core.base import say, spoken
from metrics_core.numeric import multiples, round_step
from metrics_core.wording import compact_unit

_STEPS, _MOST_NAMES = 4, 12


@dataclass(frozen=True)
class _Scale:
    """From a figure on an axis to its place, between 0 and 1."""

    axis: Axis
    low: float
    high: float

    @classmethod
    def of(cls, axis: Axis, values: Sequence[float], *, from_zero: bool) -> "_Scale":
        if axis.scale == "categories":
            return cls(axis, -0.5, max(len(axis.categories), 1) - 0.5)
        known = [x for x in (*values, *[0] * from_zero) if math.isfinite(x)] or [0]
        return cls(axis, min(known), max(known) if max(known) > min(known) else min(known) + 1)

    def __call__(self, value: float) -> float:
        return round((value - self.low) / (self.high - self.low), 4)

    @property
    def ticks(self) -> list[Tick]:
        if self.axis.scale == "categories":
            names = list(enumerate(self.axis.categories))
            every = 1 if len(names) <= _MOST_NAMES else math.ceil(len(names) / _STEPS)
            return [Tick(self(place), name) for place, name in names[::every]]
        values = multiples(round_step((self.high - self.low) / _STEPS), self.low, self.high)
        return [Tick(self(x), self._text(x)) for x in values.tolist() if 0 <= self(x) <= 1]

    def _text(self, value: float) -> str:
        size, sign = abs(value), "−" * (value < 0)
        if self.axis.scale == "rate":
            return f"{sign}{100 * size:.6g}%"
        unit, suffix = compact_unit(size, spoken().code) if size >= 1e5 else (1, "")
        suffix = "×" if self.axis.scale == "times" else suffix
        return f"{sign}{say(self.axis.symbol)}{size / unit:,.10g}{suffix}"


def finite_points(series: Series) -> list[tuple[float, float]]:
    """Those that can be drawn."""
    return [pair for pair in zip(series.x, series.y, strict=True) if np.isfinite(pair).all()]


def heights_in(plot: Plot) -> list[float]:
    """Every finite y that its axis must reach, with the ends of its intervals."""
    ends = [end for one in plot.series for found in one.intervals for end in found.interval]
    return [*filter(math.isfinite, [*(y for one in plot.series for y in one.y), *ends])]


def plot_html(chart: Chart, brand: Brand) -> Markup:
    """A chart as a figure of the memo, in which the model has the brand's colour."""
    plot = chart.draw()
    assert isinstance(plot, Plot), "only the app draws Plotly's figures"
    x = _Scale.of(plot.x, [x for one in plot.series for x in one.x], from_zero=True)
    y = _Scale.of(plot.y, plot.y_range or heights_in(plot), from_zero=not plot.y_range)

    def path(series: Series) -> str:
        across, up = np.array([(x(a), y(b)) for a, b in finite_points(series)]).reshape(-1, 2).T
        return line(across, up)

    values = {"x": x, "y": y, "path": path, "points": finite_points, "isfinite": math.isfinite}
    return render("render/plot.html", title=chart.title, plot=plot, brand=brand, **values)
