"""Sections as plain text in a terminal. Nothing in them is read as markup."""

import sys
from collections.abc import Sequence

from rich import box
from rich.console import Console
from rich.table import Column, Table
from rich.text import Text

from cutoff_app.views.section import Cell, Grid, Section, written
from metrics_core.base import say


def print_section(section: Section) -> None:
    """Its sentences, grids and small print, a blank line apart. It has no room for charts."""
    console = Console(width=None if sys.stdout.isatty() else 220, highlight=False)
    lead = [section.conclusion or section.heading, *section.lines]
    blocks: list[Sequence[str] | Grid] = [lead, *section.grids, section.method]
    for block in blocks:
        if isinstance(block, Grid):
            console.print(_table(block))
        elif lines := [say(line) for line in block if line]:
            console.print(_text("\n".join(lines)), soft_wrap=True)
        else:
            continue
        console.print()


def _table(grid: Grid) -> Table:
    columns = (
        Column(
            _text(f"{say(heading.text)}\n{say(heading.note)}".strip()),
            justify="right" if grid.is_numeric(place) else "left",
            overflow="fold",
        )
        for place, heading in enumerate(grid.headings)
    )
    table = Table(*columns, box=box.SIMPLE_HEAD, show_edge=False, pad_edge=False)
    for row in grid.rows:
        table.add_row(*map(_text, row.cells))
    return table


def _text(cell: Cell) -> Text:
    return Text("".join(c if c.isprintable() or c == "\n" else " " for c in written(cell)))
