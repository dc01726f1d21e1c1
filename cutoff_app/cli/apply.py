"""The command that runs a decision on new scores."""

from cutoff_app.cli.arguments import load_decision
from cutoff_app.cli.commands import ApplyOptions
from cutoff_app.cli.output import check_target, notes, show, write_file
from cutoff_app.exports.rows import decided_csv
from cutoff_app.exports.rule import RuleText, control_totals
from cutoff_app.words import lists
from metrics_core.base import msg


def apply(options: ApplyOptions) -> None:
    check_target(options.output, [options.decision, *options.paths(options.file)])
    saved = load_decision(options.decision)
    text = RuleText(saved, all_rows=options.all_rows)
    table = options.table(options.file, keep_rows=True)
    column = options.score[0] if options.score else None
    applied = text.rule.apply(table, column, options.percent).top(options.top)
    write_file(options.output, decided_csv(text.wording, table, applied, ranked=options.ranked))
    show(
        [*lists.sheets_read(table), msg("Wrote {file}.", file=options.output)],
        control_totals(text.wording, applied),
        [*lists.about_length(text.wording, saved, applied), *notes(applied.findings)],
    )
