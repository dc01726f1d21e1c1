"""Places on a slide, and an estimate of how much text they hold."""

import re
from collections.abc import Iterable
from dataclasses import dataclass, replace
from functools import lru_cache
from typing import Any
from unicodedata import east_asian_width

from pptx.util import Pt

from cutoff_app.render.formats import on_one_line
from metrics_core.base import say

SMALLEST = 12
_WIDE = "\u2e80-\uffef"
_WORD = re.compile(f"[^ {_WIDE}]+ *|.[、。」）]* *")
"""What is not broken at the end of a line."""


@dataclass(frozen=True)
class Box:
    """In points, from the slide's top left."""

    left: float
    top: float
    width: float
    height: float

    @classmethod
    def of(cls, shape: object) -> "Box":
        sides = ("left", "top", "width", "height")
        return cls(*((getattr(shape, side) or 0) / Pt(1) for side in sides))

    @classmethod
    def of_slide(cls, deck: Any) -> "Box":
        return cls(0, 0, deck.slide_width / Pt(1), deck.slide_height / Pt(1))

    @property
    def right(self) -> float:
        return self.left + self.width

    @property
    def bottom(self) -> float:
        return self.top + self.height

    def less(self, left: float = 0, top: float = 0, right: float = 0, bottom: float = 0) -> "Box":
        """With so much taken off each side."""
        width, height = self.width - left - right, self.height - top - bottom
        return Box(self.left + left, self.top + top, max(width, 0), max(height, 0))

    def columns(self, n: int, gap: float) -> list["Box"]:
        width = (self.width - gap * (n - 1)) / n
        return [replace(self, left=self.left + i * (width + gap), width=width) for i in range(n)]

    def overlap(self, other: "Box") -> float:
        across = min(self.right, other.right) - max(self.left, other.left)
        return max(across, 0) * max(min(self.bottom, other.bottom) - max(self.top, other.top), 0)


@dataclass(frozen=True)
class Paragraph:
    """Text in one style. It may be given as a message."""

    text: str
    size: float
    colour: str = ""
    is_bold: bool = False
    before: float = 0
    """The space over it, unless it comes first."""
    align: str = "l"

    def __post_init__(self) -> None:
        object.__setattr__(self, "text", plain(self.text))

    @property
    def width(self) -> float:
        """On one line."""
        return width_of(self.text, self.size, self.is_bold)

    @property
    def leading(self) -> float:
        """The height of a line. East Asian fonts take more."""
        return self.size * (1.45 if re.search(f"[{_WIDE}]", self.text) else 1.25)

    @property
    def least_width(self) -> float:
        """With no word broken."""
        words = _WORD.findall(self.text)
        return max((width_of(x.strip(), self.size, self.is_bold) for x in words), default=0)

    def lines(self, width: float) -> list[str]:
        """As it would wrap. They add up to the text."""
        lines, used = [""], 0.0
        room = width + 0.01
        for word in _WORD.findall(self.text):
            for piece in word if width_of(word.strip(), self.size, self.is_bold) > room else [word]:
                if used and used + width_of(piece.strip(), self.size, self.is_bold) > room:
                    lines.append("")
                    used = 0
                lines[-1] += piece
                used += width_of(piece, self.size, self.is_bold)
        return lines


def plain(text: str) -> str:
    """A message or a user's text, said on one line."""
    return " ".join(on_one_line(say(text)).split())


@lru_cache(4096)
def width_of(text: str, size: float, is_bold: bool = False) -> float:
    """A little more than Arial's, so that most templates' fonts fit too."""
    return size * sum(_ems(letter, is_bold) for letter in text)


def _ems(letter: str, is_bold: bool) -> float:
    if east_asian_width(letter) in "WF" or letter in "mwMW%@…—●▲▼":
        return 1.0
    usual = 0.33 if letter in " iljtfr.,:;’'()I" else 0.74 if letter.isupper() else 0.59
    return usual * (1.07 if is_bold else 1)


def height_of(paragraphs: Iterable[Paragraph], width: float) -> float:
    return sum(
        len(one.lines(width)) * one.leading + one.before * bool(place)
        for place, one in enumerate(paragraphs)
    )


def fitted(paragraph: Paragraph, box: Box) -> Paragraph:
    """As large as fits, up to its own size. What is too long even at the smallest is cut short."""
    for size in range(int(paragraph.size), SMALLEST - 1, -1):
        if height_of([smaller := replace(paragraph, size=size)], box.width) <= box.height + 0.01:
            return smaller
    smallest = replace(paragraph, size=SMALLEST)
    lines, room = smallest.lines(box.width), max(int(box.height / smallest.leading), 1)
    kept = "".join(lines[:room])
    return replace(smallest, text=f"{kept[:-3]}…" if len(lines) > room else kept)
