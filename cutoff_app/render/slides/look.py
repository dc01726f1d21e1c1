"""A deck's master, whether ours or a template's: its colours, its layouts and the room on them."""

import io
import re
from dataclasses import dataclass, replace
from typing import Any, Literal

from pptx.opc.constants import RELATIONSHIP_TYPE as RT
from pptx.oxml import parse_xml

from cutoff_app.render.slides.text import Box
from cutoff_app.theme.brand import (
    INK,
    WHITE,
    Brand,
    Logo,
    contrast,
    mixed,
    readable,
    text_on,
)
from cutoff_app.theme.markup import render
from cutoff_app.theme.palette import EVENT, NEUTRAL, OTHER, RIGHT
from metrics_core.base import msg, say

Kind = Literal["cover", "above", "beside", "columns"]
GAP, SOURCE_HEIGHT, SIDE = 28, 35, 0.3
"""Between columns and of the source line, in points; and the share of text beside a chart."""
_AREA, _TITLE = Box(48, 120, 864, 360), Box(48, 47, 864, 62)
_FOOTERS = ("dt", "ftr", "sldNum")
_ROLES = {"main": 1, "topic": 13, "source": 14, "text 0": 15, "text 1": 16, "text 2": 17}
"""The index of each of our own placeholders."""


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
        cover, size = self.pages["cover"], (self.deck.slide_width, self.deck.slide_height)
        inner = Box(0, 0, size[0] / 12700, size[1] / 12700).less(48, 36, 48, 36)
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


def _shown(layout: Any) -> list[Any]:
    art = [one for one in layout.slide_master.shapes if not one.is_placeholder]
    return [*layout.shapes, *art * (layout.element.get("showMasterSp") not in ("0", "false"))]


# Our own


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
    side = _AREA.width * SIDE
    beside = {"main": _AREA.less(right=side + GAP), "text 0": _AREA.less(_AREA.width - side)}
    above = {"main": _AREA.less(bottom=120)} | {k: x.less(top=260) for k, x in thirds.items()}
    plans: dict[Kind, tuple[str, Box, dict[str, Box]]] = {
        "cover": (msg("Cover"), Box(48, 56, 570, 280), {"main": Box(48, 396, 620, 128)}),
        "above": (msg("Exhibit over text"), _TITLE, above | usual),
        "beside": (msg("Exhibit beside text"), _TITLE, beside | usual),
        "columns": (msg("Three columns"), _TITLE, thirds | usual),
    }
    deck.slide_width, deck.slide_height = 960 * 12700, 540 * 12700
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
        holders |= {"title": layout.placeholders.get(0)} | _number(layout)
        area, size = (boxes["main"], 44) if kind == "cover" else (_AREA, 24)
        pages[kind] = Page(layout, title, size, False, area, source, holders)
    return Look(deck, colours, pages, [])


# A template's


def look_of(deck: Any, colour: str) -> Look | None:
    """Layouts are found by their placeholders' types. None if none has a title and room."""
    layouts = [one for master in deck.slide_masters for one in master.slide_layouts]
    slide = Box(0, 0, deck.slide_width / 12700, deck.slide_height / 12700)
    covers = [one for one in layouts if _holders(one, "ctrTitle", "subTitle")]
    found = [_page(one, slide) for one in layouts if _holders(one, "title", "ctrTitle")]
    usable = [one for one in found if one.area.width >= 400 and one.area.height >= 170]
    if not usable:
        return None

    def rank(page: Page) -> tuple[float, ...]:
        """One place for content is best, then nothing but a title; with no art in the way."""
        others = [x for x in page.layout.placeholders if _type(x) not in _FOOTERS]
        is_upright = bool(page.layout.element.xpath("//p:ph[@orient='vert']"))
        art = (page.area.overlap(Box.of(x)) for x in _shown(page.layout) if not x.is_placeholder)
        shares = (x / (page.area.width * page.area.height) for x in art)
        covered = round(sum(share for share in shares if share < 0.99), 1)  # less any backdrop
        return is_upright, page.layout in covers, "main" not in page.holders, len(others), covered

    page = cover = min(usable, key=rank)
    if first := next((one for one in found if one.layout in covers), None):
        under = _holders(first.layout, "subTitle") or _holders(first.layout, "body")
        area = Box.of(under[0]) if under else first.area
        cover = replace(
            first,
            area=area,
            holders={"title": first.holders["title"], **({"main": under[0]} if under else {})},
        )
    pages: dict[Kind, Page] = {"cover": cover, "above": page, "beside": page, "columns": page}
    return Look(deck, colours_on(page.layout, colour), pages, [*map(Box.of, _shown(cover.layout))])


def _type(holder: Any) -> str:
    return str(holder.element.ph.get("type", "obj"))


def _holders(layout: Any, *types: str) -> list[Any]:
    return [one for one in layout.placeholders if _type(one) in types]


def _number(layout: Any) -> dict[str, Any]:
    found = _holders(layout, "sldNum")
    return {"number": found[0]} if found else {}


def _page(layout: Any, slide: Box) -> Page:
    """The room is that of its one large placeholder, or else all that lies under the title."""
    holder = _holders(layout, "title", "ctrTitle")[0]
    title, master = Box.of(holder), layout.slide_master
    footers = [Box.of(one).top for one in _holders(layout, *_FOOTERS)]
    floor = min([slide.height * 0.93, *(top for top in footers if top > slide.height * 0.75)])
    area, holders = Box(title.left, title.bottom, title.width, floor - title.bottom), {}
    for one in _holders(layout, "obj", "body"):
        if (box := Box.of(one)).width * box.height > slide.width * slide.height * 0.4:
            area, holders = box.less(bottom=max(box.bottom - floor, 0)), {"main": one}
    area = area.less(7, max(title.bottom - area.top, 0) * bool(title.overlap(area)) + 6, 7)
    styles = holder.element.xpath(".//a:lvl1pPr/a:defRPr")
    styles += master.element.xpath("//p:sp[.//p:ph[@type='title']]//a:lvl1pPr/a:defRPr")
    styles += master.element.xpath("//p:titleStyle/a:lvl1pPr/a:defRPr")
    size, capitals = (next((x.get(key) for x in styles if x.get(key)), "") for key in ("sz", "cap"))
    holders |= {"title": holder} | _number(layout)
    source = area.less(top=area.height - SOURCE_HEIGHT)
    area, title = area.less(bottom=SOURCE_HEIGHT + 4), title.less(8, 4, 8, 4)
    return Page(layout, title, int(size or 0) / 100, capitals == "all", area, source, holders)


def colours_on(layout: Any, colour: str) -> Colours:
    """A background that is a picture or a shape is taken to suit the master's text."""
    master = layout.slide_master
    scheme = parse_xml(master.part.part_related_by(RT.THEME).blob).find(".//{*}clrScheme")
    own = {one.tag.rpartition("}")[2]: _colour(one[0], {}) for one in scheme if len(one)}
    names = layout.element.xpath("//a:overrideClrMapping") or master.element.xpath("p:clrMap")
    theme = {name: own[its] for name, its in names[0].items() if own.get(its)}

    def first(path: str, usual: str) -> str:
        found = (one for x in (layout, master) for one in x.element.xpath(path))
        return next(
            filter(None, (_colour(one, own | theme) for one in found)), theme.get(usual, "")
        )

    paper = first("//p:bg//a:srgbClr | //p:bg//a:schemeClr | //p:bg//a:sysClr", "bg1") or WHITE
    ink = first("//p:bodyStyle/a:lvl1pPr/a:defRPr/a:solidFill/*", "tx1") or INK
    if contrast(ink, paper) < 2:
        paper = text_on(ink)
    ink = readable(ink, paper)
    return Colours(paper, ink, colour or theme.get("accent1") or Brand().fill, theme)


def _colour(element: Any, theme: dict[str, str]) -> str:
    """Empty for a form that is seldom used."""
    value = element.get("lastClr") or element.get("val", "")
    if element.tag.endswith(("}srgbClr", "}sysClr")) and len(value) == 6:
        return "#" + bytes.fromhex(value).hex()
    return theme.get(value, "")
