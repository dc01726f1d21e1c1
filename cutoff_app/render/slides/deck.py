"""The slides: one for each section, in real placeholders, on a wide and plain master."""

import io
import math
from collections.abc import Iterable, Sequence
from dataclasses import replace
from itertools import accumulate
from typing import Any, Literal

from pptx import Presentation
from pptx.enum.text import MSO_ANCHOR, PP_ALIGN
from pptx.oxml import parse_xml
from pptx.oxml.ns import nsdecls
from pptx.shapes.placeholder import TablePlaceholder
from pptx.util import Inches, Pt
from rich.cells import cell_len

from cutoff_app.render.formats import on_one_line, printable
from cutoff_app.render.rules import RuleText
from cutoff_app.render.slides.charts import put_chart
from cutoff_app.text.languages import tag
from cutoff_app.views.hand_over import Handover, report_of
from cutoff_app.views.section import INTERVAL, Cell, Grid, Heading, Plot, Section
from metrics_core.base import msg, plural, say, spoken
from metrics_core.sweep import CELLS, METRICS
from metrics_core.wording import Figure, bracketed

Layout = Literal["cover", "single", "beside", "above"]
_WIDTH, _HEIGHT, _LEFT, _FULL = 13.333, 7.5, 0.6, 12.13
_TITLE, _BODY = (_LEFT, 0.35, _FULL, 1.25), (_LEFT, 1.75, _FULL, 5.2)
_LAYOUTS: dict[Layout, tuple[str, dict[int, tuple[float, ...]]]] = {
    "cover": ("Title Slide", {0: (_LEFT, 1.2, _FULL, 2.7), 1: (_LEFT, 4.1, _FULL, 2.6)}),
    "single": ("Title and Content", {0: _TITLE, 1: _BODY}),
    "beside": ("Two Content", {0: _TITLE, 1: (_LEFT, 1.75, 8.2, 5.2), 2: (9.0, 1.9, 3.73, 5.05)}),
    "above": (
        "Content with Caption",
        {0: _TITLE, 1: (_LEFT, 1.75, _FULL, 3.9), 2: (_LEFT, 5.85, _FULL, 1.3)},
    ),
}
"""Each one's name in the default template, and its placeholders' left, top, width and height."""
_POINTS = {("cover", 0): 34, ("cover", 1): 18, ("beside", 2): 16, ("above", 2): 14}
_MOST_SLIDES, _MOST_ROWS, _MOST_COLUMNS = 10, 8, 6
_ROOM: dict[Layout, tuple[int, int]] = {"single": (14, 88), "beside": (17, 31), "above": (5, 130)}
"""The lines that a layout's text has room for, and the narrow characters in each. Sentences past
that go in the notes."""


def slides(handed: Handover) -> bytes:
    """The slides, as the bytes of a .pptx file."""
    study, decision = handed.study, handed.decision
    report, (deck, layouts) = report_of(handed), _blank_deck()
    cover = deck.slides.add_slide(layouts["cover"])
    answer = report.answer
    _write(cover.shapes.title, [answer.conclusion])
    byline = " · ".join(map(say, [report.title, *report.byline]))
    _write(cover.placeholders[1], [*(one.message for one in answer.alerts[:1]), byline])
    _write_notes(cover, [report.reasons, *answer.lines, *report.caveats, report.source])
    changes, *how_sure = answer.sentences
    where = msg("This is where the rule lies among all cutoffs.")
    opening = [replace(answer, conclusion=changes, sentences=how_sure, charts=())]
    opening += [
        Section("curve", conclusion=where, charts=[x], is_extra=True) for x in answer.charts
    ]
    comparison, *details = RuleText(decision).summary()
    rule = Section(
        "rule", msg("Rule"), comparison, [*details, *report.caveats], method=[report.source]
    )
    sections = [*opening, *report.sections, rule]
    extras = [one.key for one in reversed(sections) if one.is_extra]
    spared = extras[: max(len(sections) + 1 - _MOST_SLIDES, 0)]
    sections = [one for one in sections if one.key not in spared]
    spare_slides = max(_MOST_SLIDES - 1 - len(sections), 0)
    for section in sections:
        drawn = ((chart.title, chart.draw()) for chart in section.charts)
        plots = [(title, plot) for title, plot in drawn if isinstance(plot, Plot)]
        _add(deck, layouts, section, plots[0][1] if plots else None)
        for title, plot in plots[1 : 1 + spare_slides]:
            _add(deck, layouts, Section(section.key, title), plot)
            spare_slides -= 1
    _mark_language(deck)
    about = deck.core_properties
    about.title = on_one_line(say(report.title))[:255]
    about.author = on_one_line(study.plan.notes.owner)[:255]
    about.language, about.last_modified_by, about.comments = spoken().code, "", ""
    deck.save(stream := io.BytesIO())
    return stream.getvalue()


def _add(deck: Any, layouts: dict[Layout, Any], section: Section, plot: Plot | None) -> None:
    """A slide with the plot, or else the first grid, and as many sentences as there is room for."""
    grid = section.grids[0] if section.grids and not plot else None
    sentences = [*(_table_notes(grid) if grid else []), *section.lines]
    titles = [section.conclusion, section.heading]
    titles += [grid.title] if grid else [chart.title for chart in section.charts if plot]
    if not (any(titles) or sentences or plot or grid):
        return
    title = next(filter(None, titles), "") or (sentences.pop(0) if sentences else "")
    layout: Layout = "above" if grid else "beside" if plot and sentences else "single"
    slide = deck.slides.add_slide(layouts[layout])
    _write(slide.shapes.title, [title])
    first, *second = (holder for holder in slide.placeholders if holder != slide.shapes.title)
    shown = _fitting(sentences, *_ROOM[layout])
    if plot:
        put_chart(first, plot)
    elif grid:
        _put_table(first, _cut_down(grid))
    for holder in second if plot or grid else [first]:
        if shown:
            _write(holder, shown)
        else:
            holder.element.getparent().remove(holder.element)
    _write_notes(slide, [*sentences[len(shown) :], *section.method])


def _mark_language(deck: Any) -> None:
    """PowerPoint picks the font, line breaks and spelling checker by each run's language."""
    parts = [slide.part for slide in deck.slides]
    parts += [link.target_part for part in parts for link in part.rels.values()]
    for part in parts:
        for run in part._element.xpath("//a:r"):
            run.get_or_add_rPr().set("lang", tag(spoken()))
        for style in part._element.xpath("//c:txPr//a:defRPr"):
            style.set("lang", tag(spoken()))


def _fitting(sentences: Sequence[str], lines: int, width: int) -> Sequence[str]:
    ends = accumulate(math.ceil(cell_len(say(sentence)) / width) for sentence in sentences)
    return sentences[: sum(end <= lines for end in ends)]


def _write(holder: Any, paragraphs: Iterable[str]) -> None:
    holder.text_frame.text = "\n".join(on_one_line(say(one)) for one in paragraphs if one)


def _write_notes(slide: Any, paragraphs: Sequence[str]) -> None:
    if any(paragraphs):
        text = "\n".join(map(say, filter(None, paragraphs)))
        slide.notes_slide.notes_text_frame.text = printable(text)


def _table_notes(grid: Grid) -> list[str]:
    notes = [grid.volume] if grid.volume else []
    if (more := len(grid.rows) - _MOST_ROWS) > 0:
        notes.append(plural("{n:,} more row is not shown.", "{n:,} more rows are not shown.", more))
    return notes


def _cut_down(grid: Grid) -> Grid:
    """The first columns, and the last if it is a verdict. The marked row always stays."""
    last = len(grid.headings) - 1
    columns = list(range(last + 1))[:_MOST_COLUMNS]
    if not grid.is_numeric(last):
        columns[-1] = last
    kept = sorted(range(len(grid.rows)), key=lambda i: not grid.rows[i].marked)[:_MOST_ROWS]
    rows = [grid.rows[i] for i in sorted(kept)]
    return replace(
        grid,
        headings=[grid.headings[i] for i in columns],
        rows=[replace(row, cells=[row.cells[i] for i in columns]) for row in rows],
    )


def _is_technical(heading: Heading) -> bool:
    return heading.note == INTERVAL or heading.key in (*METRICS, *CELLS)


def _put_table(holder: Any, grid: Grid) -> None:
    width, size = holder.width, len(grid.headings)
    is_small = size <= 3 and len(grid.rows) <= 4
    frame = TablePlaceholder(holder.element, holder._parent).insert_table(len(grid.rows) + 1, size)
    table = frame.table
    for place, column in enumerate(table.columns):
        column.width = width * (1 if place else 2) // (size + 1)
    top = [h.full if is_small or not _is_technical(h) else h.text for h in grid.headings]
    lines: list[tuple[Sequence[Cell], bool]] = [(top, True)]
    for row in grid.rows:
        name = row.cells[0].text if isinstance(row.cells[0], Figure) else row.cells[0]
        lines.append(
            ([bracketed(name, row.note) if row.note else name, *row.cells[1:]], row.marked)
        )
    for line, (cells, is_bold) in zip(table.rows, lines, strict=True):
        line.height = Inches(3.6 / len(lines) if is_small else 0.4)
        for place, (box, cell) in enumerate(zip(line.cells, cells, strict=True)):
            text = (cell.full if is_small else cell.text) if isinstance(cell, Figure) else cell
            box.text = " ".join(printable(say(text)).split())
            box.vertical_anchor = MSO_ANCHOR.MIDDLE
            (paragraph,) = box.text_frame.paragraphs
            paragraph.alignment = PP_ALIGN.RIGHT if grid.is_numeric(place) else PP_ALIGN.LEFT
            for font in (paragraph.font, *(run.font for run in paragraph.runs)):
                font.size, font.bold = Pt(20 if is_small else 14), is_bold


# The master


def _blank_deck() -> tuple[Any, dict[Layout, Any]]:
    deck = Presentation()
    stretch = _WIDTH / 10
    deck.slide_width, deck.slide_height = Inches(_WIDTH), Inches(_HEIGHT)
    master = deck.slide_master
    for holder in master.placeholders:
        box = (holder.left * stretch, holder.top, holder.width * stretch, holder.height)
        holder.left, holder.top, holder.width, holder.height = map(int, box)
    _restyle(master.element, "p:txStyles/p:titleStyle", 26)
    _restyle(master.element, "p:txStyles/p:bodyStyle", 20)
    layouts = {key: deck.slide_layouts.get_by_name(name) for key, (name, _) in _LAYOUTS.items()}
    for unused in [layout for layout in deck.slide_layouts if layout not in layouts.values()]:
        deck.slide_layouts.remove(unused)
    for key, layout in layouts.items():
        _arrange(key, layout)
    return deck, layouts


def _arrange(key: Layout, layout: Any) -> None:
    boxes = _LAYOUTS[key][1]
    for holder in layout.placeholders:
        if (place := holder.placeholder_format.idx) not in boxes:
            continue
        holder.left, holder.top, holder.width, holder.height = map(Inches, boxes[place])
        styles = holder.element.xpath("p:txBody/a:lstStyle")[0]
        if points := _POINTS.get((key, place)):
            for tint in holder.element.xpath("p:txBody/a:lstStyle/a:lvl1pPr//a:tint"):
                tint.getparent().remove(tint)  # too pale for a projector
            if not len(styles):
                styles.append(parse_xml(f"<a:lvl1pPr {nsdecls('a')}><a:defRPr/></a:lvl1pPr>"))
            _restyle(holder.element, "p:txBody/a:lstStyle", points)
        else:
            styles.clear()
            holder.text_frame.vertical_anchor = None


def _restyle(element: Any, path: str, points: int) -> None:
    """The first level of a list of styles. python-pptx has no call for these."""
    element.xpath(f"{path}/a:lvl1pPr")[0].set("algn", "l")
    element.xpath(f"{path}/a:lvl1pPr/a:defRPr")[0].set("sz", str(points * 100))
