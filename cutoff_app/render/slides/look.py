"""A deck's look: its colours, its layouts and the room on them. And our own master."""

import io
import re
from dataclasses import dataclass, replace
from typing import Any, Literal

from pptx.opc.constants import RELATIONSHIP_TYPE as RT
from pptx.oxml import parse_xml
from pptx.util import Pt

from cutoff_app.render.slides.text import Box
from cutoff_app.theme.brand import INK, WHITE, Brand, Logo, mixed, readable, text_on
from cutoff_app.theme.markup import render
from cutoff_app.theme.palette import EVENT, NEUTRAL, OTHER, RIGHT
from metrics_core.base import msg, say

Kind = Literal["cover", "above", "beside", "columns"]
GAP, SOURCE_HEIGHT = 28, 35
"""Between columns and of the source line, in points."""
COVER_SIZE, TITLE_SIZE = 44, 24
"""Ours, and the most. A template's titles are often sized for a word or two, not a sentence."""
_AREA, _TITLE = Box(48, 120, 864, 360), Box(48, 47, 864, 62)
_ROLES = {"main": 1, "topic": 13, "source": 14, "text 0": 15, "text 1": 16, "text 2": 17}
"""The index of each of our own placeholders."""
_NUMBER = 12
"""And that of the slide's number, as layout.xml has it."""


def beside(area: Box) -> tuple[Box, Box]:
    """The room for an exhibit, and for the text beside it."""
    side = area.width * 0.3
    return area.less(right=side + GAP), area.less(area.width - side)


def xml(name: str, /, **values: object) -> bytes:
    """One of the package's templates, filled in, less the line breaks between its tags."""
    return re.sub(r">\s*\n\s*<", "><", render(f"render/slides/{name}.xml", **values)).encode()


@dataclass(frozen=True)
class Colours:
    """Each is such as "#0b5fa5". Text in any but `fill` can be read on `paper` and `panel`."""

    paper: str
    ink: str
    fill: str
    theme: dict[str, str]
    """By the name that a shape knows it by."""

    @property
    def accent(self) -> str:
        return readable(self.fill, self.panel)

    @property
    def muted(self) -> str:
        return readable(mixed(self.ink, self.paper, 0.28), self.panel)

    @property
    def panel(self) -> str:
        return mixed(self.paper, self.ink, 0.05)

    @property
    def rule(self) -> str:
        return mixed(self.paper, self.ink, 0.16)

    @property
    def warning(self) -> str:
        return readable(EVENT, self.panel)

    @property
    def on_fill(self) -> str:
        return text_on(self.fill)

    def name(self, colour: str) -> str:
        """In the theme, so that a shape follows a change of it. Empty if it is not there."""
        return next((name for name, one in self.theme.items() if one == colour), "")


@dataclass(frozen=True)
class Page:
    """A layout, and the room on it."""

    layout: Any
    title: Box
    """Less its margins."""
    title_size: float
    """0 if the layout does not say."""
    is_upper: bool
    area: Box
    source: Box
    holders: dict[str, Any]
    """The placeholder for each role that has one."""


@dataclass(frozen=True)
class Look:
    """An empty deck, and what its slides are drawn with."""

    deck: Any
    colours: Colours
    pages: dict[Kind, Page]
    on_cover: list[Box]
    """Where a template's cover has text or art. Ours leaves its lower right free."""

    def with_logo(self, logo: Logo) -> None:
        """At the end of the source line, and in the cover's emptiest corner."""
        cover, inner = self.pages["cover"], Box.of_slide(self.deck).less(48, 36, 48, 36)
        large, taken = _scaled(logo, 200, 52), self.on_cover
        corners = [
            replace(large, left=left, top=top)
            for top in (inner.bottom - large.height, inner.top)
            for left in (inner.right - large.width, inner.left)
        ]
        corner = min(
            corners, key=lambda x: (x.overlap(cover.title), round(sum(map(x.overlap, taken))))
        )
        places = {cover.layout.part: corner}
        for kind, page in list(self.pages.items())[1:]:
            small, line = _scaled(logo, 104, 24), page.source
            top = line.top + (line.height - small.height) / 2
            places[page.layout.part] = replace(small, left=line.right - small.width, top=top)
            self.pages[kind] = replace(page, source=line.less(right=small.width + 16))
        for part, box in places.items():
            _, link = part.get_or_add_image_part(io.BytesIO(logo.png))
            tree = part.slide_layout.shapes._spTree
            values = {"link": link, "box": box, "id": tree.max_shape_id + 1, "name": msg("Logo")}
            for shape in list(parse_xml(xml("logo", colours=self.colours, **values))):
                tree.insert_element_before(shape, "p:extLst")


def _scaled(logo: Logo, width: float, height: float) -> Box:
    scale = min(width / logo.width, height / logo.height)
    return Box(0, 0, logo.width * scale, logo.height * scale)


def own_look(deck: Any, brand: Brand) -> Look:
    """A deck made wide and white, with the brand's colour as the theme's first accent."""
    base = Colours(WHITE, INK, brand.fill, {})
    second = base.accent if base.accent != base.fill else OTHER
    theme = {"tx1": INK, "bg1": WHITE, "tx2": base.muted, "bg2": base.panel}
    accents = (brand.fill, second, NEUTRAL, EVENT, RIGHT, base.warning)
    colours = replace(base, theme=theme | {f"accent{n}": x for n, x in enumerate(accents, 1)})
    source = Box(48, 496, 824, SOURCE_HEIGHT)
    usual = {"topic": Box(48, 27, 864, 17), "source": source}
    thirds = {f"text {n}": box for n, box in enumerate(_AREA.columns(3, GAP))}
    exhibit, side = beside(_AREA)
    above = {"main": _AREA.less(bottom=120)} | {k: x.less(top=260) for k, x in thirds.items()}
    plans: dict[Kind, tuple[str, Box, dict[str, Box]]] = {
        "cover": (msg("Cover"), Box(48, 56, 570, 280), {"main": Box(48, 396, 620, 128)}),
        "above": (msg("Exhibit over text"), _TITLE, above | usual),
        "beside": (msg("Exhibit beside text"), _TITLE, {"main": exhibit, "text 0": side} | usual),
        "columns": (msg("Three columns"), _TITLE, thirds | usual),
    }
    deck.slide_width, deck.slide_height = Pt(960), Pt(540)
    del deck.element.sldSz.attrib["type"]
    master, values = deck.slide_master, {"colours": colours, "Box": Box, "roles": _ROLES}
    master.part.part_related_by(RT.THEME).blob = xml("theme", **values)
    for unused in list(deck.slide_layouts)[len(plans) :]:
        deck.slide_layouts.remove(unused)
    made = parse_xml(xml("master", title=_TITLE, area=_AREA, **values))
    made.insert(2, master.element.sldLayoutIdLst)
    master.element[:] = list(made)
    pages = {}
    for layout, (kind, (name, title, boxes)) in zip(deck.slide_layouts, plans.items(), strict=True):
        made = parse_xml(
            xml("layout", kind=kind, name=say(name), title=title, boxes=boxes, **values)
        )
        layout.element.clear()
        layout.element.attrib.update(made.attrib)
        layout.element.extend(made)
        layout = type(layout)(layout.element, layout.part)
        holders = {role: layout.placeholders.get(_ROLES[role]) for role in boxes}
        holders["title"] = layout.placeholders.get(0)
        if number := layout.placeholders.get(_NUMBER):
            holders["number"] = number
        area, size = (boxes["main"], COVER_SIZE) if kind == "cover" else (_AREA, TITLE_SIZE)
        pages[kind] = Page(layout, title, size, False, area, source, holders)
    return Look(deck, colours, pages, [])
