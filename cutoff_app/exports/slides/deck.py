"""Which slides there are, and what goes in each placeholder."""

import io
import math
from collections.abc import Iterable, Sequence
from dataclasses import replace
from itertools import accumulate
from typing import Any

from pptx.enum.text import MSO_ANCHOR, PP_ALIGN
from pptx.shapes.placeholder import TablePlaceholder
from pptx.util import Inches, Pt
from rich.cells import cell_len

from cutoff_app.charts.plot import Plot
from cutoff_app.exports.printable import on_one_line, printable
from cutoff_app.exports.rule import RuleText
from cutoff_app.exports.slides.charts import put_chart
from cutoff_app.exports.slides.layouts import Layout, blank_deck
from cutoff_app.report.report import report_of
from cutoff_app.report.section import Section
from cutoff_app.tables.grid import INTERVAL, LIKELY, Cell, Grid, Heading
from cutoff_app.traffic import give_way
from cutoff_app.words.figures import Figure, bracketed
from cutoff_app.words.languages import tag
from metrics_core.base import msg, plural, say, spoken
from metrics_core.decision.decision import Decision
from metrics_core.decision.history import History
from metrics_core.study.study import Study
from metrics_core.sweep import CELLS, METRICS

_MOST_SLIDES, _MOST_ROWS, _MOST_COLUMNS = 10, 8, 6
_SPARED = ("choice", "chance")
"""The sections that a deck does without, in this order, when it would be too long."""
_ROOM: dict[Layout, tuple[int, int]] = {"single": (14, 88), "beside": (17, 31), "above": (5, 130)}
"""The lines that a layout's text has room for, and the narrow characters in each. Sentences past
that go in the notes."""


def slides(
    study: Study, decision: Decision, credit: str = "", history: History | None = None
) -> bytes:
    report, (deck, layouts) = report_of(study, credit, history), blank_deck()
    cover = deck.slides.add_slide(layouts["cover"])
    _write(cover.shapes.title, [report.headline])
    byline = " · ".join(map(say, [report.title, *report.byline]))
    _write(cover.placeholders[1], [*(report.optimism if study.payoff else []), byline])
    _write_notes(cover, [report.reasons, *report.optimism, *report.caveats, report.source])
    comparison, *details = RuleText(decision).summary()
    rule = Section(
        "rule", msg("Rule"), comparison, [*details, *report.caveats], method=[report.source]
    )
    spared = _SPARED[: max(len(report.sections) + 2 - _MOST_SLIDES, 0)]
    for section in (one for one in (*report.sections, rule) if one.key not in spared):
        give_way()
        _add(deck, layouts, section)
    _mark_language(deck)
    about = deck.core_properties
    about.title = on_one_line(say(report.title))[:255]
    about.author = on_one_line(study.plan.notes.owner)[:255]
    about.language, about.last_modified_by, about.comments = spoken().code, "", ""
    deck.save(stream := io.BytesIO())
    return stream.getvalue()


def _add(deck: Any, layouts: dict[Layout, Any], section: Section) -> None:
    plot = section.chart if isinstance(section.chart, Plot) else None
    grid = section.grids[0] if section.grids and not plot else None
    sentences = [*(_table_notes(grid) if grid else []), *filter(None, section.sentences)]
    layout: Layout = "above" if grid else "beside" if plot and sentences else "single"
    slide = deck.slides.add_slide(layouts[layout])
    _write(slide.shapes.title, [section.conclusion])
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
    return heading.note in (INTERVAL, LIKELY) or heading.key in (*METRICS, *CELLS)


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
