"""A `Grid` as native tables: in the largest type that fits, or else over several slides."""

from dataclasses import dataclass, replace

from cutoff_app.render.slides.look import Colours
from cutoff_app.render.slides.text import SMALLEST, Box, Paragraph, height_of
from cutoff_app.views.section import INTERVAL, Cell, Grid
from metrics_core.base import say
from metrics_core.wording import Figure

_SIZES = (20, 18, 16, 14, 13, SMALLEST)
_PADDING, _TALLEST = 8, 4.4
"""Over and under a row's text together, in points; and a row's most, in multiples of its type."""
_WIDER = 1.15
"""A figure must not break even in a font as wide as Verdana or Meiryo."""


@dataclass(frozen=True)
class Line:
    """A row of a table."""

    cells: list[list[Paragraph]]
    is_marked: bool = False
    height: float = 0


@dataclass(frozen=True)
class Table:
    """What one slide shows of a grid. The first line is the headings."""

    widths: list[float]
    lines: list[Line]
    margins: list[tuple[float, float]]
    """Of each column, left and right."""
    marked: int | None
    """The column that is picked out."""

    @property
    def height(self) -> float:
        return sum(line.height for line in self.lines)


def whole_table(grid: Grid, box: Box, colours: Colours) -> Table | None:
    """With its rows spread to fill the box. None if it cannot fit."""
    for size in _SIZES[2 * (len(grid.headings) > 5) :]:
        table, is_tidy = _table(grid, box.width, size, colours)
        if is_tidy and table.height * (1 + (size - SMALLEST) / 25) <= box.height:
            return _spread(table, box, size)
    return None


def tables(grid: Grid, box: Box, colours: Colours) -> list[Table]:
    """One for each slide that it takes. Each has the headings and the first column."""
    if whole := whole_table(grid, box, colours):
        return [whole]
    table, is_tidy = _table(grid, box.width, SMALLEST, colours)
    if not is_tidy and (size := len(grid.headings)) > 3:
        halves = range(1, size // 2 + 1), range(size // 2 + 1, size)
        return [one for half in halves for one in tables(_columns(grid, [0, *half]), box, colours)]
    top, *rows = table.lines
    pages = [[top]]
    for row in rows:
        if len(pages[-1]) > 1 and sum(x.height for x in [*pages[-1], row]) > box.height:
            pages.append([top])
        pages[-1].append(row)
    return [replace(table, lines=lines) for lines in pages]


def _columns(grid: Grid, places: list[int]) -> Grid:
    rows = [replace(row, cells=[row.cells[i] for i in places]) for row in grid.rows]
    return replace(grid, headings=[grid.headings[i] for i in places], rows=rows)


def _spread(table: Table, box: Box, size: float) -> Table:
    top, *rows = table.lines
    spare = (box.height - table.height) / max(len(rows), 1)
    heights = [max(x.height, min(x.height + spare, size * _TALLEST)) for x in rows]
    rows = [replace(row, height=height) for row, height in zip(rows, heights, strict=True)]
    return replace(table, lines=[top, *rows])


def _table(grid: Grid, width: float, size: float, colours: Colours) -> tuple[Table, bool]:
    """And whether every figure has a line to itself, with no word broken."""
    lines, margin = _lines(grid, size, colours), size * 0.55
    least, most, margins = [], [], []
    for place in range(len(grid.headings)):
        top, *cells = (line.cells[place] for line in lines)
        body = [one for cell in cells for one in cell]
        follows_figures = grid.is_numeric(place - 1) and not grid.is_numeric(place)
        margins.append((margin * (3 if follows_figures else 1), margin))
        unbroken = [one.width * _WIDER if place else min(one.width, width / 4) for one in body]
        words = [
            *(one.least_width * _WIDER for one in (*top, *body)),
            *(max(one.width / 1.9, min(one.width, 5 * one.size)) for one in top),
        ]
        least.append(min(max(*unbroken, *words), width / 3) + sum(margins[-1]))
        most.append(max(least[-1], *(one.width + sum(margins[-1]) for one in (*top, *body))))
    share = min(max(width - sum(least), 0) / (sum(most) - sum(least) or 1), 1)
    widths = [low + (high - low) * share for low, high in zip(least, most, strict=True)]
    spare = (width - sum(widths)) / len(widths)
    widths = [x + spare if spare > 0 else x * width / sum(widths) for x in widths]

    def measured(line: Line) -> Line:
        each = zip(line.cells, widths, margins, strict=True)
        tallest = max(height_of(cell, room - sum(sides)) for cell, room, sides in each)
        return replace(line, height=tallest + _PADDING)

    marked = grid.keys.index("proposed") if "proposed" in grid.keys else None
    return Table(widths, [*map(measured, lines)], margins, marked), sum(least) <= width


def _lines(grid: Grid, size: float, colours: Colours) -> list[Line]:
    small, is_by_column = max(size - 6, SMALLEST), "proposed" in grid.keys

    def cell(place: int, text: str, note: str, size: float, is_bold: bool) -> list[Paragraph]:
        align = "r" if grid.is_numeric(place) else "l"
        under = [Paragraph(note, small, colours.muted, align=align)] if note else []
        return [Paragraph(text, size, colours.ink, is_bold, align=align), *under]

    def parts(place: int, one: Cell) -> tuple[str, str]:
        """An interval is shown where the heading promises one."""
        if not isinstance(one, Figure):
            return one, ""
        return one.text, one.interval if say(INTERVAL) in say(grid.headings[place].note) else ""

    top = [
        cell(place, one.text, one.note, max(size - 4, SMALLEST), True)
        for place, one in enumerate(grid.headings)
    ]
    lines = [Line(top)]
    for row in grid.rows:
        written = [parts(place, one) for place, one in enumerate(row.cells)]
        written[0] = written[0][0], row.note
        cells = [cell(place, *one, size, row.marked) for place, one in enumerate(written)]
        lines.append(Line(cells, row.marked and not is_by_column))
    return lines
