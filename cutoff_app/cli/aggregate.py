"""The command that counts data too large to load."""

from cutoff_app.cli.commands import AggregateOptions
from cutoff_app.cli.output import check_target, show, write_file
from cutoff_app.exports.rows import csv_bytes
from cutoff_app.words.figures import count
from metrics_core.base import msg, plural, together
from metrics_core.intake import CASE_COUNT, count_files, matching_files


def aggregate(options: AggregateOptions) -> None:
    files = matching_files(options.source)
    check_target(options.output, files)
    counts, notes = count_files(
        files,
        options.label,
        options.score,
        segments=options.segment or (),
        decimals=options.decimals,
        all_rows=options.all_rows,
    )
    write_file(options.output, csv_bytes(counts))
    cases, rows = int(counts[CASE_COUNT].sum()), len(counts)
    wrote = msg(
        "Wrote {file}: {cases} in {rows}.",
        file=options.output,
        cases=plural("{n} case", "{n} cases", cases, n=count(cases)),
        rows=plural("{n} row", "{n} rows", rows, n=count(rows)),
    )
    exact = plural(
        "Counts are exact at every cutoff with up to {n} decimal.",
        "Counts are exact at every cutoff with up to {n} decimals.",
        options.decimals,
    )
    lost = msg(
        "AUC, average precision and calibration are approximate. Single cases, amounts and model "
        "comparisons need the rows."
    )
    show(together([wrote, exact, lost]), notes)
