"""How the files were read, and which of their rows the figures are of."""

from collections.abc import Iterable

from cutoff_app.views.section import Grid, Row, Section, headings
from metrics_core.base import Finding, listed, msg, msg_in, plural, quoted, together
from metrics_core.intake import Layout, RowCounts, Table, describe_conditions
from metrics_core.study import Scenario
from metrics_core.wording import COUNT, Wording, count, percent


def reading_section(study: Scenario) -> Section:
    """How the file was read, and which rows the figures are of."""
    return Section("reading", conclusion=reading_and_rows(study))


def findings_section(findings: Iterable[Finding]) -> Section:
    """A note for each finding."""
    notes = [msg("Note: {finding}", finding=finding.message) for finding in findings]
    return Section("findings", sentences=notes)


def reading_and_rows(study: Scenario) -> str:
    """The outcome, the score and the rows in use, in a line or two."""
    return together([_readback(study), _rows_note(study)])


def event_class(study: Scenario) -> str:
    """The outcome's value that is the event."""
    roles = study.predictions.roles
    return str(study.event.first(roles.positive, roles.negative)[0])


def _rows_note(study: Scenario) -> str:
    """Empty where every row of the file is used to choose."""
    use = study.row_use
    notes = (
        [msg("Only rows with {conditions}.", conditions=describe_conditions(use.where))]
        if use.where
        else []
    )
    if use.training:
        notes.append(msg("Training rows left out: {rows}.", rows=count(use.training)))
    if use.strays:
        notes.append(msg("Rows of no known part left out: {rows}.", rows=count(use.strays)))
    if study.predictions.holdout:
        notes.append(
            msg(
                "These are the rows that choose; {rows} others are held out to prove.",
                rows=count(use.held_out),
            )
        )
    return together(notes)


def _readback(study: Scenario) -> str:
    """How the file was read, in a line."""
    wording, roles, sweep = study.wording, study.predictions.roles, study.event_sweep
    cases = sum(one.total(0) for one in sweep.classes)
    if roles.count:
        size = plural("{n} case", "{n} cases", cases, n=count(cases))
    else:
        size = plural("{n} row", "{n} rows", cases, n=count(cases))
    column, event, rate = quoted(roles.label), event_class(study), percent(sweep.event_rate)
    parts: list[str]
    # fmt: off
    if sweep.restated:
        parts = [msg("Event: {column} = {event}, restated to {rate}, in {size}.",
                     column=column, event=event, rate=rate, size=size)]
    else:
        parts = [msg("Event: {column} = {event}, {rate} of {size}.",
                     column=column, event=event, rate=rate, size=size)]
    # fmt: on
    parts.append(_direction(study, wording))
    if event != str(roles.positive):
        parts.append(msg("The positive class is {name}.", name=roles.positive))
    if roles.weight:
        parts.append(msg("Weighted by {column}.", column=quoted(roles.weight)))
    if left_out := study.rows_lost:
        parts.append(msg("Rows left out: {rows}.", rows=count(left_out)))
    return together(parts)


def _direction(study: Scenario, wording: Wording) -> str:
    model, likelier = quoted(study.plan.model, 90), wording.words.likelier
    if not study.has_scores:
        return msg("{model} is the predicted class.", model=model)
    if wording.risk == "higher":
        return msg("A higher {model} means {likelier}.", model=model, likelier=likelier)
    return msg("A lower {model} means {likelier}.", model=model, likelier=likelier)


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


def file_section(table: Table, credit: str = "") -> Section:
    """How each file was laid out, and whose the data is."""
    notes = [
        msg("{file}: {facts}.", file=quoted(layout.file), facts=listed(_facts(layout)))
        for layout in table.layouts
    ]
    return Section("file", msg("The file"), sentences=notes, method=[credit])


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


def rows_section(row_counts: RowCounts) -> Section:
    """How many rows were read and used, and why the rest were not."""
    rows = [
        Row([msg_in("rows", "Read"), COUNT(row_counts.read)]),
        Row([msg_in("rows", "Used"), COUNT(row_counts.used)], marked=True),
    ]
    rows += [
        Row([msg("Left out: {why}", why=why), COUNT(n)]) for why, n in row_counts.left_out.items()
    ]
    grid = Grid(msg("Account of rows"), headings(msg_in("which", "Rows"), msg("Number")), rows)
    return Section("rows", msg("Where every row went"), grids=[grid])
