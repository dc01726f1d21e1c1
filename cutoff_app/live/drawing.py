"""The panel's pictures as SVG paths, in a square of side 1,000 with the origin at top left."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from cutoff_app.words.figures import score
from metrics_core.numeric import Array, digits, multiples, round_step
from metrics_core.sweep import Histogram

SIDE = 1000
_TICKS = 10


def line(x: Array, y: Array) -> str:
    corners = zip((x * SIDE).tolist(), ((1 - y) * SIDE).tolist(), strict=True)
    return "M" + "L".join(f"{across:.1f} {down:.1f}" for across, down in corners)


def roc_path(table: pd.DataFrame) -> str:
    return line(table["fpr"].to_numpy(), table["recall"].to_numpy())


def pr_path(table: pd.DataFrame) -> str:
    """In steps: each precision holds back to the recall before it, as average precision has it."""
    defined = table.dropna(subset="precision")
    recall, precision = defined["recall"].to_numpy(), defined["precision"].to_numpy()
    return line(np.append(0, np.repeat(recall, 2)[:-1]), np.repeat(precision, 2))


def bars_path(histogram: Histogram, shares: Array, stops: Array, *, upward: bool) -> str:
    """One class's bars, from the middle line up or down, scaled to its own tallest."""
    if not np.any(shares > 0):
        return ""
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


def places(stops: Array, scores: Array) -> Array:
    """From 0 to 1 along the slider. A score between two stops stands midway."""
    after = np.searchsorted(stops, scores)
    is_stop = stops.take(after, mode="clip") == scores
    return np.clip((after - 0.5 * ~is_stop) / max(len(stops) - 1, 1), 0, 1).round(4)


@dataclass(frozen=True)
class Tick:
    place: float
    """From 0 to 1 along the slider."""
    text: str


def ticks(stops: Array, base: Array) -> list[Tick]:
    """Even steps of score if they spread along the slider, else the roundest `base` stops."""
    places, inner = np.linspace(0, 1, len(stops)), base[np.isfinite(base)]
    values = inner
    if len(inner) > _TICKS:
        values = multiples(round_step(inner[-1] / _TICKS - inner[0] / _TICKS), inner[0], inner[-1])
        values = values[(inner[0] <= values) & (values <= inner[-1])]
        if np.diff([0, *places[np.searchsorted(stops, values)], 1]).max() > 0.25:
            values = np.array(
                [min(part.tolist(), key=digits) for part in np.array_split(inner, _TICKS)]
            )
    found: list[Tick] = []
    for value, place in zip(values.tolist(), places[np.searchsorted(stops, values)], strict=True):
        if not found or place - found[-1].place >= 0.06:
            found.append(Tick(place, score(value)))
    return found
