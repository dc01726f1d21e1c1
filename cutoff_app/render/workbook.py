"""The workbook: tables as real numbers with formats, and text that stays text."""

import io
import math
import re
from dataclasses import replace
from functools import cache
from typing import Any

import xlsxwriter
from rich.cells import cell_len

from cutoff_app.render.formats import on_one_line, printable
from cutoff_app.render.rules import RuleText, control_totals
from cutoff_app.views.hand_over import Handover, Report, report_of
from cutoff_app.views.policy import volume_note
from cutoff_app.views.section import INTERVAL, Grid, Heading, Row, Section, headings
from cutoff_app.views.threshold import thresholds
from cutoff_app.views.versus import rows_name
from metrics_core.base import msg, say
from metrics_core.decision import Applied
from metrics_core.wording import Figure

_LONGEST_NAME = 31


def workbook(handed: Handover) -> bytes:
    """The workbook, as the bytes of an .xlsx file."""
    handed = replace(handed, every_period=True)
    study, decision = handed.study, handed.decision
    rule, report = RuleText(decision), report_of(handed)
    totals = control_totals(rule.wording, Applied.of(rule.rule, study.predictions.table))
    grids = [
        _summary(handed, report, rule),
        *(grid for one in (report.answer, *report.sections) for grid in _grids(handed, one)),
        thresholds(handed.result),
        replace(rule.check_cases(), volume=msg("These cases are made up, to test the code.")),
        replace(totals, volume=msg("The counts are of the file’s own rows.")),
    ]
    stream = io.BytesIO()
    with xlsxwriter.Workbook(stream, {"in_memory": True}) as book:
        for grid in grids:
            _write_sheet(book, _with_remarks(grid))
    return stream.getvalue()


def _volume(handed: Handover, section: Section) -> str:
    """Which cases a section's figures are for, where its grids do not say."""
    study, versus = handed.study, handed.result.versus
    is_answer = section.key in ("answer", "stress")
    if is_answer and versus.is_apart:
        return msg("{rows}.", rows=rows_name(versus))
    if section.key == "over_time":
        return msg(
            "The figures are for each period’s own {cases}.", cases=study.wording.words.cases
        )
    return volume_note(study, planned=is_answer)


def _grids(handed: Handover, section: Section) -> list[Grid]:
    """Each stands alone on a sheet, so each says its volume."""
    return [replace(grid, volume=grid.volume or _volume(handed, section)) for grid in section.grids]


def _summary(handed: Handover, report: Report, rule: RuleText) -> Grid:
    """Each sentence once. A section that is for other cases than the answer says so."""
    volume, told = _volume(handed, report.answer), {"", *report.answer.lines}
    said, heading = [], ""
    for section in report.sections:
        heading = section.heading or heading  # one with none goes on from the one before
        lines = [line for line in (section.conclusion, *section.lines) if line not in told]
        told.update(lines)
        own = [grid.volume for grid in _grids(handed, section)[:1]]
        said.append((heading, lines + [one for one in own if one not in (volume, *section.method)]))
    entries = [
        (msg("Title"), [report.title, *report.byline]),
        (msg("Decision"), [report.answer.conclusion, *report.answer.lines, volume]),
        (msg("Reasons"), [report.reasons]),
        (msg("Rule"), rule.words()),
        *said,
        (msg("Caveats"), report.caveats),
        (msg("Method"), [report.source, *report.method]),
    ]
    rows = [Row([name, line]) for name, lines in entries for line in lines if line]
    return Grid(msg("Decision"), headings(msg("Item"), msg("Detail")), rows)


def _with_remarks(grid: Grid) -> Grid:
    """What a page prints under a row's name, such as "breaks a limit", gets a column."""
    if not any(row.note for row in grid.rows):
        return grid
    top = [grid.headings[0], Heading(msg("Remarks")), *grid.headings[1:]]
    rows = [replace(row, cells=[row.cells[0], row.note, *row.cells[1:]]) for row in grid.rows]
    return replace(grid, headings=top, rows=rows)


def _sheet_name(book: Any, title: str) -> str:
    """Excel takes only short names, without certain signs, and each of them once."""
    name = re.sub(r"[\[\]:*?/\\']", " ", on_one_line(say(title)))[:_LONGEST_NAME]
    taken = [sheet.name.lower() for sheet in book.worksheets()]
    return f"{name[: _LONGEST_NAME - 3]} {len(taken) + 1}" if name.lower() in taken else name


def _titles(heading: Heading, *, has_interval: bool) -> dict[str, str]:
    """A heading for each part of an estimate that its column is spread over."""
    title = heading.text if heading.note == INTERVAL else heading.full
    if not has_interval:
        return {"value": title}
    low, high = msg("{title}, 95% low", title=title), msg("{title}, 95% high", title=title)
    return {"value": title, "low": low, "high": high}


def _write_sheet(book: Any, grid: Grid) -> None:
    sheet = book.add_worksheet(_sheet_name(book, grid.title))
    header = book.add_format({"bold": True, "text_wrap": True, "bottom": 1, "valign": "bottom"})

    @cache
    def style(code: str, bold: bool) -> Any:
        look = {"bold": bold, "text_wrap": code == "@", "valign": "top"}
        return book.add_format({"num_format": on_one_line(code), **look})

    def write(line: int, column: int, text: str, look: Any) -> None:
        sheet.write_string(line, column, printable(say(text)), look)

    column = 0
    for index, heading in enumerate(grid.headings):
        cells = [say(row.cells[index]) for row in grid.rows]
        has_interval = any(isinstance(cell, Figure) and cell.interval for cell in cells)
        longest = max((cell_len(cell) for cell in cells if isinstance(cell, str)), default=0)
        for end, title in _titles(heading, has_interval=has_interval).items():
            write(0, column, title, header)
            for line, (row, cell) in enumerate(zip(grid.rows, cells, strict=True), start=1):
                if isinstance(cell, str):
                    if end == "value":
                        write(line, column, cell, style("@", row.marked))
                elif math.isfinite(value := getattr(cell.estimate, end)):
                    sheet.write_number(line, column, value, style(cell.style.excel, row.marked))
            sheet.set_column(column, column, min(max(longest + 2, 19), 100))
            column += 1
    if grid.volume:
        write(len(grid.rows) + 2, 0, grid.volume, book.add_format({"italic": 1}))
    sheet.set_row(0, 46)
    sheet.freeze_panes(1, 2 if grid.keys[:2] == ["group", "cutoff"] else 1)
