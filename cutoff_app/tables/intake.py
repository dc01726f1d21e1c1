"""How files were read."""

from cutoff_app.tables.grid import Grid, Row, headings
from cutoff_app.words.figures import COUNT
from metrics_core.base import listed, msg, msg_in, quoted
from metrics_core.intake import Layout, RowCounts, Table

_KINDS: dict[str, str] = {
    "text": msg("text"),
    "workbook": msg("workbook"),
    "frame": msg("data frame"),
}
_SEPARATORS = {
    ",": msg("separated by commas"),
    ";": msg("separated by semicolons"),
    "\t": msg("separated by tabs"),
    "|": msg("separated by bars"),
}


def file_notes(table: Table) -> list[str]:
    return [
        msg("{file}: {facts}.", file=quoted(layout.file), facts=listed(_facts(layout)))
        for layout in table.layouts
    ]


def _facts(layout: Layout) -> list[str]:
    facts = [_KINDS.get(layout.kind, layout.kind)]
    if layout.encoding:
        encoding = layout.encoding.replace("_", "-").upper()
        facts[0] = msg("{kind} in {encoding}", kind=facts[0], encoding=encoding)
    if layout.sheet:
        facts.append(msg("sheet {name}", name=quoted(layout.sheet)))
    if layout.separator:
        facts.append(_SEPARATORS[layout.separator])
    if layout.decimal == ",":
        facts.append(msg("decimal commas"))
    if line := layout.header_line:
        facts.append(msg("column names on line {line}", line=line))
    elif layout.kind in ("text", "workbook"):
        facts.append(msg("no column names"))
    return facts


def row_counts_table(row_counts: RowCounts) -> Grid:
    rows = [
        Row([msg_in("rows", "Read"), COUNT(row_counts.read)]),
        Row([msg_in("rows", "Used"), COUNT(row_counts.used)], marked=True),
    ]
    rows += [
        Row([msg("Left out: {why}", why=why), COUNT(n)]) for why, n in row_counts.left_out.items()
    ]
    return Grid(msg("Account of rows"), headings(msg_in("which", "Rows"), msg("Number")), rows)
