"""The panel's pictures as SVG paths, in a square of side 1,000 with the origin at top left."""

import math
from dataclasses import dataclass

import numpy as np
import pandas as pd

from cutoff_app.words.figures import score
from metrics_core.arrays import Array
from metrics_core.decimals import digits
from metrics_core.stops import Histogram

SIDE = 1000


def _line(x: Array, y: Array) -> str:
    corners = (f"{a * SIDE:.1f} {(1 - b) * SIDE:.1f}" for a, b in zip(x, y, strict=True))
    return "M" + "L".join(corners)


def roc_path(table: pd.DataFrame) -> str:
    return _line(table["fpr"].to_numpy(), table["recall"].to_numpy())


def pr_path(table: pd.DataFrame) -> str:
    """In steps: each precision holds back to the recall before it, as average precision has it."""
    defined = table.dropna(subset="precision")
    recall, precision = defined["recall"].to_numpy(), defined["precision"].to_numpy()
    return _line(np.append(0, np.repeat(recall, 2)[:-1]), np.repeat(precision, 2))


def bars_path(histogram: Histogram, shares: Array, stops: Array, *, upward: bool) -> str:
    """One class's bars, from the middle line up or down, scaled to its own tallest."""
    edges = np.searchsorted(stops, histogram.edges) / (len(stops) - 1) * SIDE
    widths = np.diff(edges)
    density = shares / np.maximum(widths, np.median(widths))
    heights = density / density.max() * SIDE / 2 * (-1 if upward else 1)
    # A bar that holds anything at all stays visible.
    heights = np.where(shares > 0, np.copysign(np.maximum(np.abs(heights), 12), heights), 0)
    return "".join(
        f"M{left + width * 0.06:.1f} {SIDE / 2}v{height:.0f}h{width * 0.88:.1f}v{-height:.0f}z"
        for left, width, height in zip(edges, widths, heights, strict=False)
        if height
    )


@dataclass(frozen=True)
class Tick:
    place: float
    """From 0 to 1 along the slider."""
    text: str


def ticks(stops: Array, about: int = 10) -> list[Tick]:
    """The roundest stop near each tenth of the way."""
    last, found = len(stops) - 1, {}
    for centre in np.linspace(0, last, about + 1):
        reach = max(last / about * 0.3, 0.5)
        near = range(
            max(math.ceil(centre - reach), 1), min(math.floor(centre + reach), last - 1) + 1
        )
        if near:
            best = min(near, key=lambda i: (digits(float(stops[i])), abs(i - centre)))
            found[best] = Tick(best / last, score(stops[best]))
    return list(found.values())
