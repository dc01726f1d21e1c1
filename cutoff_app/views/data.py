"""How the files were read, and which of their rows the figures are of."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass

from cutoff_app.views.lists import sheets_read
from cutoff_app.views.section import Grid, Row, Section, headings
from metrics_core.base import (
    Doubt,
    Finding,
    Subject,
    listed,
    listing,
    msg,
    msg_in,
    plural,
    quoted,
    together,
)
from metrics_core.intake import LISTED, Layout, Roles, RowCounts, Table, describe_conditions
from metrics_core.study import Scenario
from metrics_core.wording import COUNT, Wording, count, percent


def reading_section(study: Scenario) -> Section:
    """How the file was read, and which rows the figures are of."""
    return Section("reading", conclusion=reading_and_rows(study))


def headline(rows: RowCounts, findings: Iterable[Finding]) -> str:
    """How many rows are used, and whether any of these findings is a warning."""
    is_warned = any(finding.kind.level == "warning" for finding in findings)
    doubt = msg("Read the warnings first.") if is_warned else msg("Nothing is in doubt.")
    return together(
        [msg("Rows used: {used:,} of {read:,}.", used=rows.used, read=rows.read), doubt]
    )


def restated_notes(study: Scenario) -> list[str]:
    """That the figures are not the file's own, if a real event rate was given."""
    rate = percent(study.event_sweep.event_rate)
    note = msg("The figures are restated: they would be expected at a rate of {rate}.", rate=rate)
    return [note] if study.sweep.restated else []


def findings_section(findings: Iterable[Finding]) -> Section:
    """A note for each finding."""
    notes = [msg("Note: {finding}", finding=finding.message) for finding in findings]
    return Section("findings", sentences=notes)


def reading_and_rows(study: Scenario) -> str:
    """The outcome, the score and the rows in use, in a line or two."""
    return together([_readback(study), _rows_note(study)])


_GRAVE = {
    "direction_looks_reversed": msg("the scores rank backwards"),
    "no_better_than_chance": msg("the scores are no better than chance"),
    "too_good": msg("the scores look too good"),
    "training_rows_used": msg("training rows are counted"),
    "filter_unmatched": msg("a filter names a value that is not there"),
    "amount_unusable": msg("the amounts are not used"),
    "few_events": msg("there are few events"),
    "unmatched_ids": msg("some ids have no match"),
    "part_unknown": msg("some rows are left out"),
    "rows_left_out": msg("some rows are left out"),
}
"""What the closed line says of the first of these findings that there is."""


def notes_title(findings: Sequence[Finding]) -> str:
    """One line that counts the findings, and names the gravest."""
    codes = {finding.code for finding in findings}
    counted = plural("{n} note on the data", "{n} notes on the data", len(findings))
    gravest = next((words for code, words in _GRAVE.items() if code in codes), None)
    return msg("{notes}: {gravest}", notes=counted, gravest=gravest) if gravest else counted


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
    if use.seen_again:
        rows = count(use.seen_again)
        notes.append(msg("Left out of those, as their cases also choose: {rows}.", rows=rows))
    return together(notes)


def _readback(study: Scenario) -> str:
    """How the file was read, in a line."""
    wording, roles, sweep = study.wording, study.predictions.roles, study.event_sweep
    cases = sum(one.total(0) for one in sweep.classes)
    if roles.count:
        counted = plural("{n} case", "{n} cases", cases, n=count(cases))
    else:
        counted = plural("{n} row", "{n} rows", cases, n=count(cases))
    size = study.predictions.repeats(study.plan.column) or counted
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
    return together([*parts, _rows_lost(study)])


def _rows_lost(study: Scenario) -> str:
    if not (faults := study.row_counts.faults):
        return ""
    why = max(faults, key=faults.__getitem__)
    why = msg("main reason: {why}", why=why) if len(faults) > 1 else why
    return msg("Rows left out: {rows} ({why}).", rows=count(study.rows_lost), why=why)


def _direction(study: Scenario, wording: Wording) -> str:
    model, likelier = quoted(study.plan.model, 90), wording.words.likelier
    if not study.has_scores:
        score = study.predictions.roles.score(study.plan.column)
        if score.direction == "lower":
            blanks = {
                "value": quoted(score.about),
                "positive": quoted(study.predictions.roles.positive),
            }
            return msg(
                "{model} is the predicted class, where {value} means not {positive}.",
                model=model,
                **blanks,
            )
        return msg("{model} is the predicted class.", model=model)
    if wording.risk == "higher":
        return msg("A higher {model} means {likelier}.", model=model, likelier=likelier)
    return msg("A lower {model} means {likelier}.", model=model, likelier=likelier)


# The card that asks whether a file was read rightly


@dataclass(frozen=True)
class Line:
    """How one part of a file was read, and any doubts about that."""

    key: str
    name: str
    says: str
    doubts: list[Doubt]


def card_title(study: Scenario) -> str:
    """The card's one question."""
    table = study.predictions.table
    if table.edges:
        return msg("{file}, a table of score bands. Is this right?", file=table.name)
    return plural(
        "{file}, {n:,} row. Is this right?",
        "{file}, {n:,} rows. Is this right?",
        study.row_counts.read,
        file=table.name,
    )


def card_lines(study: Scenario) -> list[Line]:
    """The outcome, the score and the rows, and any other part that is in doubt."""
    predictions, roles = study.predictions, study.predictions.roles

    def line(key: str, name: str, says: str, *subjects: Subject) -> Line:
        return Line(key, name, says, [d for d in predictions.doubts if d.subject in subjects])

    used = plural("{n:,} row is used.", "{n:,} rows are used.", study.row_counts.used)
    stacked_by = roles.model_column
    each = msg("A model for each {column}.", column=quoted(stacked_by)) if stacked_by else ""
    rows: str = together([used, _rows_note(study), _rows_lost(study), each])
    rows = next((one.message for one in predictions.table.findings if one.code == "bands"), rows)
    others = msg("Other models: {models}.", models=listing(study.challengers, 5))
    score = together([_direction(study, study.wording), others if study.challengers else ""])
    always = [
        line("outcome", msg("What happened"), _what_happened(study), "label", "positive"),
        line("score", msg("The score"), score, "score", "direction"),
        line("rows", msg("The rows"), rows, "split", "overlap", "models"),
    ]
    file = line("file", msg("The file"), _files_read(predictions.table), "sheet", "join")
    sizes = line("sizes", msg("Each row"), _each_row(roles), "weight", "count")
    return [*[file] * bool(file.doubts), *always, *[sizes] * bool(sizes.doubts)]


def _what_happened(study: Scenario) -> str:
    rate = percent(study.event_sweep.event_rate)
    blanks = {
        "column": quoted(study.predictions.roles.label),
        "event": quoted(event_class(study)),
        "rate": msg("restated to {rate}", rate=rate) if study.sweep.restated else rate,
    }
    if (label := study.predictions.roles.label) == LISTED and event_class(study) == "1":
        file = quoted(study.predictions.table.column(label).file)
        return msg("It happened to the cases in {file} ({rate}).", file=file, rate=blanks["rate"])
    return msg(
        "{column}, where {event} is {what} ({rate}).", what=study.wording.record.event, **blanks
    )


def _files_read(table: Table) -> str:
    is_in_order = any(one.code == "joined_by_position" for one in table.findings)
    joined = msg("The rows are paired in order.") if is_in_order else ""
    if table.joined_on and not is_in_order:
        joined = msg("The rows are paired by {column}.", column=quoted(table.joined_on))
    return together([*sheets_read(table), joined])


def _each_row(roles: Roles) -> str:
    counted = msg("It stands for as many cases as {column} says.", column=quoted(roles.count))
    weighted = msg("It weighs as much as {column} says.", column=quoted(roles.weight))
    said = together([counted if roles.count else "", weighted if roles.weight else ""])
    return said or msg("It is one case.")


def card_rows(study: Scenario) -> Grid:
    """A few rows of the columns that the card speaks of, with both outcomes among them."""
    predictions, roles = study.predictions, study.predictions.roles
    doubted = [one.column for doubt in predictions.doubts for one in doubt.candidates[:2]]
    names = dict.fromkeys(
        filter(None, [roles.label, *roles.score(study.plan.column).columns, *doubted])
    )
    frame = predictions.examples(study.plan.column)[list(names)[:5]].astype("string").fillna("")
    rows = [Row([cell[:40] for cell in cells]) for cells in frame.itertuples(index=False)]
    return Grid(msg("Rows of the file"), headings(*frame.columns), rows)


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
    " ": msg("separated by spaces"),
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
