"""What a scene is, and the geometry that the charts in scenes share."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from metrics_core.numeric import Array, Estimate

Track = dict[str, Any]
"""Frames: under `text` and `places`, a list for each slot with an entry for each frame."""


@dataclass(frozen=True)
class Scene:
    key: str
    name: str
    body: str
    """The macro in scenes.html that draws it."""
    title: str
    """With a track, this may be empty, and the track's `title` is shown."""
    note: str = ""
    values: Mapping[str, object] = field(default_factory=dict)
    """For the macro."""
    track: Track | None = None
    """The slider picks its frame, unless it has `pauses`: then it plays by itself."""


@dataclass(frozen=True)
class Scale:
    """From a figure to a height between 0 and 1."""

    low: float
    high: float

    @classmethod
    def around(cls, figures: Sequence[Estimate]) -> "Scale":
        """Taking in zero, since bars start there."""
        ends = [0, *(x for e in figures for x in (e.value, e.low, e.high) if math.isfinite(x))]
        return cls(min(ends), max(ends))

    def __call__(self, values: ArrayLike) -> Array:
        return np.round(np.subtract(values, self.low) / ((self.high - self.low) or 1), 4)


@dataclass(frozen=True)
class Bar:
    name: str
    text: str
    figure: Estimate
    tone: str = "plain"
    """A class in stage.css."""
    aside: str = ""

    def style(self, scale: Scale) -> str:
        """Where it starts and ends, and where its interval does."""
        value = 0 if math.isnan(self.figure.value) else self.figure.value
        low, high = (x if math.isfinite(x) else value for x in (self.figure.low, self.figure.high))
        heights = scale([min(value, 0), max(value, 0), low, high, max(high, 0), 0])
        names = ("foot", "head", "low", "high", "top", "zero")
        return ";".join(f"--{name}:{x}" for name, x in zip(names, heights, strict=True))
