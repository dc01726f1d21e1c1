"""Laying slides out: an exhibit and its text under a title, and further slides for what is left."""

import io
import math
from collections.abc import Sequence
from dataclasses import dataclass, replace
from datetime import UTC, datetime
from typing import Any

from pptx import Presentation
from pptx.opc.constants import RELATIONSHIP_TYPE as RT
from pptx.oxml import parse_xml
from pptx.oxml.ns import qn

from cutoff_app.render.formats import printable
from cutoff_app.render.rules import RuleText
from cutoff_app.render.slides.charts import add_chart
from cutoff_app.render.slides.look import (
    COVER_SIZE,
    GAP,
    TITLE_SIZE,
    Kind,
    Look,
    Page,
    beside,
    own_look,
    xml,
)
from cutoff_app.render.slides.tables import Table, tables, whole_table
from cutoff_app.render.slides.template import emptied, template_look
from cutoff_app.render.slides.text import SMALLEST, Box, Paragraph, fitted, height_of, plain
from cutoff_app.text.languages import tag
from cutoff_app.views.hand_over import Handover
from cutoff_app.views.section import Grid, KeyFigure, Plot
from cutoff_app.views.slides import Block, Figures, Scale, Slide, slides_of
from metrics_core.base import msg, say, spoken, together

_SIZES = (18, 16, 15, 14, 13, SMALLEST, 14)
"""Of text, in the order tried. The last is for what goes on to another slide in any case."""
_RULE, _OVER_TEXT = 9, 22
"""The room under the rule that heads a column, and over it."""


def slides(handed: Handover) -> bytes:
    """The slides, as the bytes of a .pptx file."""
    brand = handed.brand
    if brand.template:
        look = template_look(brand.template, brand.colour)
    else:
        look = own_look(emptied(Presentation()), brand)
    if brand.logo:
        look.with_logo(brand.logo)
    told = slides_of(handed, RuleText(handed.decision).summary(each_group=False))
    for slide in told:
        _add(look, slide)
    deck = look.deck
    if links := [key for key, x in deck.part.rels.items() if x.reltype == RT.NOTES_MASTER]:
        listing = deck.element.makeelement(qn("p:notesMasterIdLst"))
        listing.append(deck.element.makeelement(qn("p:notesMasterId"), {qn("r:id"): links[0]}))
        deck.element.insert(1, listing)
    about = deck.core_properties
    about.title, about.author = (
        plain(x)[:255] for x in (told[0].title, handed.study.plan.notes.owner)
    )
    about.language, about.last_modified_by = spoken().code, ""
    about.created = about.modified = datetime.now(UTC)
    deck.save(stream := io.BytesIO())
    return stream.getvalue()


@dataclass(frozen=True)
class _Sheet:
    """A slide that is being drawn on."""

    look: Look
    page: Page
    slide: Any

    def put(self, template: str, role: str = "", **values: object) -> None:
        tree = self.slide.shapes._spTree
        usual = {"colours": self.look.colours, "language": tag(spoken()), "link": ""}
        usual |= {"id": tree.max_shape_id + 1, "holder": self.page.holders.get(role)}
        tree.append(parse_xml(xml(template, **usual | values)))

    def write(self, role: str, box: Box | None, text: Sequence[Paragraph], **style: object) -> None:
        """In the role's placeholder, if there is one. With no box, its style is the layout's."""
        usual = {"name": role.capitalize(), "fill": "", "outline": "", "anchor": "t", "inset": 0}
        self.put("shape", role, box=box, text=text, **usual | style)


def _begin(look: Look, kind: Kind, slide: Slide, *, goes_on: bool = False) -> _Sheet:
    """A new slide, with its title, topic, source line and number."""
    page = look.pages[kind]
    sheet = _Sheet(look, page, look.deck.slides.add_slide(page.layout))
    for holder in list(sheet.slide.placeholders):
        holder.element.getparent().remove(holder.element)
    text = plain(msg("{title} (continued)", title=slide.title) if goes_on else slide.title)
    most = min(page.title_size or math.inf, COVER_SIZE if slide.is_cover else TITLE_SIZE)
    title = fitted(
        Paragraph(text.upper() if page.is_upper else text, most, is_bold=True), page.title
    )
    shown = title.text if title.text.endswith("…") else text
    sheet.write("title", None, [Paragraph(shown, title.size * (title.size != page.title_size))])
    if slide.is_cover:
        return sheet
    if slide.topic and (holder := page.holders.get("topic")):
        topic = fitted(Paragraph(slide.topic, SMALLEST, is_bold=True), Box.of(holder))
        sheet.write("topic", None, [replace(topic, size=0)])
    if slide.basis:
        basis = fitted(Paragraph(slide.basis, SMALLEST, look.colours.muted), page.source)
        sheet.write("source", page.source, [basis], anchor="ctr")
    if "number" in page.holders:
        sheet.write("number", None, [Paragraph(str(len(look.deck.slides)), 0)])
    if any(slide.notes) and not goes_on:
        notes = printable("\n".join(map(say, filter(None, slide.notes))))
        sheet.slide.notes_slide.notes_text_frame.text = notes
    return sheet


def _add(look: Look, slide: Slide) -> None:
    exhibit, left = slide.exhibit, list(slide.blocks)
    if slide.is_cover:
        _cover(_begin(look, "cover", slide), [line for one in left for line in one.lines])
        return
    if isinstance(exhibit, Plot):
        left = _chart(_begin(look, "beside", slide), exhibit, left)
    elif isinstance(exhibit, Grid):
        left = _grid(look, slide, exhibit)
    elif exhibit:
        sheet = _begin(look, "above", slide)
        area, is_scale = sheet.page.area, isinstance(exhibit, Scale) and exhibit.edges
        least, most = (160, 230) if is_scale else (104, 200 if exhibit.marked >= 0 else 130)
        box = replace(
            area, height=min(max(area.height - _text_height(look, left, area), least), most)
        )
        if isinstance(exhibit, Scale):
            _scale(sheet, exhibit, box)
        else:
            _figures(sheet, exhibit, box)
        left = _columns(sheet, left, area.less(top=box.height + _OVER_TEXT), 16)
    else:
        sheet = _begin(look, "columns", slide)
        left = _columns(sheet, left, sheet.page.area)
    left = [one for one in left if not one.is_spare]
    while left:
        sheet = _begin(look, "columns", slide, goes_on=True)
        left = _columns(sheet, left, sheet.page.area, 16)


def _cover(sheet: _Sheet, lines: Sequence[str]) -> None:
    """A line for each item, or all in one paragraph if there is no room for that."""
    box = sheet.page.area.less(8, 4, 8, 4)
    for size in _SIZES:
        text = [Paragraph(line, size, before=size / 2) for line in lines]
        if height_of(text, box.width) <= box.height:
            break
    else:
        text = [fitted(Paragraph(" · ".join(map(say, lines)), 16), box)]
    sheet.write("main", None if "main" in sheet.page.holders else box, text)


# Text


def _paragraphs(look: Look, block: Block, size: float) -> list[Paragraph]:
    colours, lines = look.colours, [line for line in block.lines if plain(line)]
    colour = colours.warning if block.is_warning else colours.accent
    top = [Paragraph(block.heading, size, colour, True, size * 1.3)] if block.heading else []
    return top + [Paragraph(line, size, colours.ink, before=size * 0.5) for line in lines]


def _poured(
    look: Look, blocks: Sequence[Block], box: Box, size: float
) -> tuple[list[Paragraph], list[Block]]:
    """What fits in the box, and the rest. Only a paragraph that would fill it alone is split."""
    taken: list[Paragraph] = []
    for place, block in enumerate(blocks):
        own = _paragraphs(look, block, size)
        top = bool(block.heading)
        fit = 0
        while fit < len(own) and height_of([*taken, *own[: fit + 1]], box.width) <= box.height:
            fit += 1
        if fit == len(own):
            taken += own
            continue
        rest = [one.text for one in own[max(fit, top) :]]
        taken += own[:fit] if fit > top else []
        if not taken:
            lines = own[top].lines(box.width)
            room = box.height - height_of(own[:top], box.width) - own[top].before
            n = max(int(room / own[top].leading), 1)
            taken = [*own[:top], replace(own[top], text="".join(lines[:n]))]
            rest[0] = "".join(lines[n:])
        return taken, [*[replace(block, lines=rest)] * any(rest), *blocks[place + 1 :]]
    return taken, []


def _text_height(look: Look, blocks: Sequence[Block], area: Box) -> float:
    """What blocks need, side by side under an exhibit."""
    boxes = area.columns(min(len(blocks), 3) or 1, GAP)
    heights = [height_of(_paragraphs(look, one, 15), boxes[0].width) for one in blocks]
    return max(heights) + _RULE + _OVER_TEXT + 1 if blocks else 0


def _columns(sheet: _Sheet, blocks: list[Block], area: Box, most: float = 18) -> list[Block]:
    """Blocks side by side, in the largest type that fits. Returns what is left."""
    if not blocks:
        return []
    look, boxes = sheet.look, area.columns(min(len(blocks), 3), GAP)
    for size in (size for size in _SIZES if size <= most):
        poured = [
            _poured(look, [one], box.less(top=_RULE), size)
            for one, box in zip(blocks, boxes, strict=False)
        ]
        if not any(rest for _, rest in poured):
            break
    else:
        if area != sheet.page.area:  # under an exhibit, a block is whole or goes on the next slide
            return [*_columns(sheet, blocks[:-1], area, most), blocks[-1]]
    for place, ((text, _), box) in enumerate(zip(poured, boxes, strict=True)):
        sheet.write("rule", replace(box, height=1), [], fill=text[0].colour)
        is_free = area == sheet.page.area and not place and "text 0" not in sheet.page.holders
        sheet.write("main" if is_free else f"text {place}", box.less(top=_RULE), text)
    return [*(one for _, rest in poured for one in rest), *blocks[3:]]


# Exhibits


def _chart(sheet: _Sheet, plot: Plot, blocks: list[Block]) -> list[Block]:
    box = beside(sheet.page.area)[0] if blocks else sheet.page.area
    link = add_chart(sheet.slide, plot, box, sheet.look.colours, tag(spoken()))
    about = msg("A chart of {y} against {x}.", y=plot.y.title, x=plot.x.title)
    _frame(sheet, box, link=link, about=plain(together([about, sheet.slide.shapes.title.text])))
    return _side(sheet, blocks) if blocks else []


def _side(sheet: _Sheet, blocks: list[Block], height: float = math.inf) -> list[Block]:
    """Blocks one under another, on a panel of that height or more. Returns what is left."""
    box = beside(sheet.page.area)[1]
    for size in _SIZES[1:]:
        text, left = _poured(sheet.look, blocks, box.less(16, 16, 16, 16), size)
        if not left or (size == SMALLEST and all(one.is_spare for one in left)):
            break
    box = replace(box, height=min(box.height, max(height, height_of(text, box.width - 32) + 32)))
    sheet.write("text 0", box, text, fill=sheet.look.colours.panel, inset=16)
    return left


def _frame(sheet: _Sheet, box: Box, **values: object) -> None:
    """A placeholder that is only for text cannot hold a chart or a table."""
    holder = sheet.page.holders.get("main")
    is_open = holder and holder.element.ph.get("type", "obj") == "obj"
    sheet.put("frame", "main" if is_open else "", box=box, **values)


def _grid(look: Look, slide: Slide, grid: Grid) -> list[Block]:
    """The text goes under the table's last part, if there is room."""
    area, blocks = look.pages["above"].area, list(slide.blocks)
    narrow = beside(look.pages["beside"].area)[0]
    if blocks and len(grid.headings) <= 3 and (whole := whole_table(grid, narrow, look.colours)):
        _table(sheet := _begin(look, "beside", slide), whole, grid)
        return _side(sheet, blocks, whole.height)
    room = _text_height(look, blocks, area)
    whole = whole_table(grid, area.less(bottom=room), look.colours)
    for place, table in enumerate([whole] if whole else tables(grid, area, look.colours)):
        sheet = _begin(look, "above", slide, goes_on=bool(place))
        _table(sheet, table, grid)
    under = area.less(top=table.height + _OVER_TEXT)
    return _columns(sheet, blocks, under, 16)


def _table(sheet: _Sheet, table: Table, grid: Grid) -> None:
    box = replace(sheet.page.area, width=sum(table.widths), height=table.height)
    _frame(sheet, box, table=table, about=plain(grid.title))


def _cards(
    sheet: _Sheet, figures: Sequence[KeyFigure], boxes: list[Box], marked: int, most: int
) -> None:
    """Each figure large over its name, on a panel. The marked one has the brand's colour."""
    colours, inset = sheet.look.colours, min(20, boxes[0].height / 8)

    def text(one: KeyFigure, is_marked: bool, large: float, small: float) -> list[Paragraph]:
        ink, muted = (colours.on_fill,) * 2 if is_marked else (colours.ink, colours.muted)
        parts = [
            Paragraph(one.value, large, ink, True),
            Paragraph(one.name, small, ink, before=small * 0.3),
            Paragraph(one.aside, small, muted, before=small * 0.3),
        ]
        return [part for part in parts if part.text]

    for large in range(most, SMALLEST - 1, -2):
        small = max(min(large // 2.3, 18), SMALLEST)
        cards = [text(one, i == marked, large, small) for i, one in enumerate(figures)]
        inner = [box.less(*[inset] * 4) for box in boxes]
        if all(
            card[0].width <= box.width and height_of(card, box.width) <= box.height
            for card, box in zip(cards, inner, strict=True)
        ):
            break
    for place, (card, box) in enumerate(zip(cards, boxes, strict=True)):
        fill = colours.fill if place == marked else colours.panel
        outline = colours.accent if place == marked and fill != colours.accent else ""
        sheet.write("figure", box, card, fill=fill, outline=outline, inset=inset)


def _figures(sheet: _Sheet, shown: Figures, box: Box) -> None:
    """The marked one is wider."""
    shares = [1.4 if place == shown.marked else 1 for place in range(len(shown.figures))]
    unit, boxes = (box.width + 10) / sum(shares), []
    for share in shares:
        boxes.append(replace(box, width=unit * share - 10))
        box = box.less(unit * share)
    _cards(sheet, shown.figures, boxes, shown.marked, 56 if shown.marked >= 0 else 36)


def _scale(sheet: _Sheet, scale: Scale, box: Box) -> None:
    """The zones side by side, with each edge written over the line between two."""
    colours, head = sheet.look.colours, min(box.height * 0.34, 70) * bool(scale.edges)
    boxes = box.less(top=head).columns(len(scale.figures), 10)
    _cards(sheet, scale.figures, boxes, scale.marked, 40)
    for edge, zone in zip(scale.edges, boxes, strict=False):
        at = zone.right + 5
        label = Box(at - zone.width / 2, box.top, zone.width, head - 16)
        text = fitted(Paragraph(edge, 40, colours.ink, True, align="ctr"), label)
        sheet.write("edge", label, [text], anchor="b")
        line = Box(at - 1.25, label.bottom + 2, 2.5, box.bottom - label.bottom - 2)
        sheet.write("rule", line, [], fill=colours.ink)
