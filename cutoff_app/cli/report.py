"""The command that writes a decision's memo, tables, slides or rule."""

from functools import partial

from cutoff_app.cli.arguments import load_decision
from cutoff_app.cli.commands import ReportOptions
from cutoff_app.cli.output import check_target, notes, show, warn, write_file
from cutoff_app.exports.formats import Handover, format_for
from cutoff_app.exports.rule import RuleText, control_totals
from cutoff_app.exports.rule.dialects import STANDARD_CAUTION, dialect_named
from cutoff_app.state.later import gather_files
from cutoff_app.words import lists
from cutoff_app.words.recheck import other_data
from metrics_core.base import InputError, msg, quoted
from metrics_core.decision.decision import Decision, reopen
from metrics_core.decision.history import History, history
from metrics_core.intake import Reading, Roles, Source, Table, read_table
from metrics_core.study.study import Study


def report(options: ReportOptions) -> None:
    output = options.output
    kind, dialect = format_for(output.name), dialect_named(options.dialect)
    if dialect and kind.suffix != ".sql":
        raise InputError(
            msg("A dialect is for a file that ends in .sql, not {file}.", file=quoted(output.name))
        )
    check_target(output, [options.decision, *options.paths(options.file), *(options.later or [])])
    saved = load_decision(options.decision)
    reading = saved.reading_for(options.file.name, options.reading)
    table = options.table(options.file, reading, keep_rows=kind.is_rule)
    if kind.is_rule:
        text = RuleText(saved, table, options.all_rows)
        applied = text.rule.apply(table)
        caution = [STANDARD_CAUTION] if kind.suffix == ".sql" and not dialect else []
        show(lists.sheets_read(table), text.check_cases(), control_totals(text.wording, applied))
        show([*notes(applied.findings), *caution])
        write_file(output, (text.sql(dialect) if kind.suffix == ".sql" else text.python()).encode())
    else:
        study = _reopened(saved, table)
        found = partial(_with_later, saved, study, options)
        write_file(output, kind.write(Handover(saved, lambda: study, open_history=found)))
    show(msg("Wrote {file}.", file=output))


def _with_later(decision: Decision, study: Study, options: ReportOptions) -> History | None:
    if not options.later:
        return None
    reading = Reading(date_order=options.date_order)
    later = tuple((read_table(Source.from_path(path), reading), Roles()) for path in options.later)
    found = gather_files(decision, study.predictions, later)
    for problem in (found.own_problem, *found.read):
        if isinstance(problem, InputError):
            raise problem
    assert found.cases, "a file that was read has scores, or belongs to some"
    show(notes(found.cases.findings))
    return history(found.cases, found.cases.days.likely_period(decision.plan.view.period))


def _reopened(decision: Decision, table: Table) -> Study:
    study, differences = reopen(decision, table)
    if differences:
        warn(msg("Note: {finding}", finding=other_data(decision, differences)))
    if problem := study.problem:
        raise problem
    return study
