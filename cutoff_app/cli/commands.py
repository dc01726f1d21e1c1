"""Each command asks a `Study` or a `Decision`, and prints the result or writes a file.

A command's help is the docstring of its class in options.py.
"""

import json
import os
import re
import sys
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, contextmanager, nullcontext
from dataclasses import fields
from pathlib import Path
from typing import Any, TypeVar

from cutoff_app.cli.console import doing, now_doing, paused, warn
from cutoff_app.cli.options import (
    AggregateOptions,
    ApplyOptions,
    CompareOptions,
    EvaluateOptions,
    PolicyOptions,
    RecheckOptions,
    ReportOptions,
    ServeOptions,
    TiersOptions,
)
from cutoff_app.render.csv import csv_bytes, decided_csv
from cutoff_app.render.formats import FORMATS, Format, format_for
from cutoff_app.render.rules import RuleText, control_totals
from cutoff_app.render.rules.dialects import STANDARD_CAUTION, dialect_named
from cutoff_app.render.terminal import print_section
from cutoff_app.theme.brand import Brand, Logo, typed_colour
from cutoff_app.views import compare as compare_view
from cutoff_app.views import decide, lists, over_time, segments
from cutoff_app.views import policy as policy_view
from cutoff_app.views import recheck as recheck_view
from cutoff_app.views import tiers as tiers_view
from cutoff_app.views.data import findings_section, reading_section
from cutoff_app.views.hand_over import Handover
from cutoff_app.views.section import Section
from cutoff_app.views.stress import stress_section
from metrics_core.base import (
    InputError,
    check_settled,
    check_target,
    msg,
    plural,
    quoted,
    together,
    write_file,
)
from metrics_core.choice import Limit, TimeLimit, is_solving, time_limited
from metrics_core.decision import Applied
from metrics_core.intake import CASE_COUNT, Source, count_files, matching_files
from metrics_core.money import Review
from metrics_core.monitor import History, LaterFile, checked_answers
from metrics_core.study import (
    ComparisonResult,
    Decision,
    Evaluation,
    ReadOptions,
    Result,
    Study,
    TierResult,
)
from metrics_core.sweep import CELLS
from metrics_core.wording import count, joined, typed_factors, typed_number, typed_numbers

FAILED_CHECK = 4
"""The exit status of `recheck --fail-on`."""


def serve(options: ServeOptions) -> None:
    from cutoff_app.cli.serve import start  # no other command needs the store

    start(options)


def evaluate(options: EvaluateOptions) -> None:
    stakes = _stakes(options)
    threshold = None if options.threshold is None else typed_number(options.threshold)
    result = _study(options).evaluate(
        threshold=threshold,
        maximize=options.maximize,
        segment=options.segment,
        period=options.period,
        **stakes,
    )
    if options.save:
        _write(options.save, result.decision.to_bytes())
    if options.as_json:
        _print_json(result)
        return
    _show(
        *_opening(result),
        *decide.details(result),
        *(segments.sections(result.segments) if result.segments else ()),
        *(over_time.sections(result.history) if result.history else ()),
        findings_section(result.findings),
    )


def policy(options: PolicyOptions) -> None:
    if not (options.payoff or options.payoff_per_amount):
        raise InputError(
            msg(
                "A policy is chosen for profit. Say what each outcome costs or earns, with "
                "--payoff or --payoff-per-amount."
            )
        )
    stakes, review = _stakes(options), None if options.review is None else _review(options.review)
    study = _study(options)
    with _stoppable(), time_limited(TimeLimit(on_step=now_doing)):
        with _solver_silenced():
            result = study.policy(by=options.by, review=review, **stakes)
        if options.save:
            _write(options.save, result.decision.to_bytes())
        if options.as_json:
            _print_json(result)
            return
        verdict, *rest = policy_view.sections(result)
        answer, *others = _opening(result.evaluation)
        # A policy that is not worth having must not open the output as if it were advice.
        is_advised = result.is_worth_taking or result.policy.is_one_cutoff
        lead = (answer, verdict) if is_advised else (verdict, answer)
        _show(*lead, *others, *rest, findings_section(result.findings))


def compare(options: CompareOptions) -> None:
    _answer(options, _study(options).compare(flagged=options.flagged), compare_view.sections)


def tiers(options: TiersOptions) -> None:
    edges = None if options.edges is None else typed_numbers(options.edges)
    _answer(options, _study(options).tiers(edges=edges, tiers=options.tiers), tiers_view.sections)


def recheck(options: RecheckOptions) -> None:
    decision = Decision.load(options.decision)
    with _reading(options.file):
        result = decision.recheck(
            options.file,
            period=options.period,
            assume=checked_answers(options.assume or ()),
            **options.reading_keywords,
        )
    if options.as_json:
        _print_json(result)
    else:
        _show(*over_time.recheck_sections(result), findings_section(result.cases.findings))
    if options.fail_on and result.fails_on(options.fail_on):
        sys.exit(FAILED_CHECK)


def apply(options: ApplyOptions) -> None:
    check_target(options.output, [options.decision, *options.paths(options.file)])
    decision, asked = Decision.load(options.decision), ReadOptions.of(options.reading_keywords)
    with _reading(options.file):
        table = asked.table(options.file, keep_rows=True)
    applied, wording = decision.applied_to(table, asked).top(options.top), decision.wording
    _write(options.output, decided_csv(decision, table, applied, ranked=options.ranked))
    _show(
        _said(*lists.sheets_read(table), msg("Wrote {file}.", file=options.output)),
        Section("totals", grids=[control_totals(wording, applied)]),
        _said(lists.how_it_was_cut(wording, applied), *decision.over_limits(table, applied)),
        findings_section(applied.findings),
    )


def report(options: ReportOptions) -> None:
    output = options.output
    kind, dialect = format_for(output.name), dialect_named(options.dialect)
    if dialect and kind.suffix != ".sql":
        raise InputError(
            msg("A dialect is for a file that ends in .sql, not {file}.", file=quoted(output.name))
        )
    others = filter(None, [*(options.later or []), options.logo, options.template])
    check_target(output, [options.decision, *options.paths(options.file), *others])
    brand = _brand(options, kind)
    decision, asked = Decision.load(options.decision), ReadOptions.of(options.reading_keywords)
    with _reading(options.file):
        reading = decision.reading_for(options.file.name, asked.reading)
        table = asked.table(options.file, reading, keep_rows=kind.is_rule)
    if kind.is_rule:
        text = RuleText(decision, table, options.all_rows)
        applied = Applied.of(text.rule, table)
        check_settled(applied.findings, yes=options.yes)
        grids = [text.check_cases(), control_totals(text.wording, applied)]
        _show(Section("checks", sentences=lists.sheets_read(table), grids=grids))
        _show(findings_section(applied.findings))
        _show(_said(STANDARD_CAUTION if kind.suffix == ".sql" and not dialect else ""))
        _write(output, (text.sql(dialect) if kind.suffix == ".sql" else text.python()).encode())
    else:
        study, differences = Study.of_decision(decision, table)
        if differences:  # otherwise the decision's own figures show that it was read rightly
            check_settled(study.predictions.doubts, yes=options.yes)
            warn(msg("Note: {finding}", finding=recheck_view.other_data(decision, differences)))
        if problem := study.problem:
            raise problem
        later = _later_history(decision, study, options) if options.later else None
        _write(output, kind.write(Handover(study, decision, later=later, brand=brand)))
    _show(_said(msg("Wrote {file}.", file=output)))


def _brand(options: ReportOptions, kind: Format) -> Brand:
    """Raises `InputError` for a part that cannot be used, or that this format has no use for."""
    for part in (field.name for field in fields(Brand)):
        if getattr(options, part) and part not in kind.brand_parts:
            suffixes = [suffix for suffix, one in FORMATS.items() if part in one.brand_parts]
            raise InputError(
                msg(
                    "{flag} is for a file that ends in {suffixes}, not {file}.",
                    flag=f"--{part}",
                    suffixes=joined(suffixes, "or"),
                    file=quoted(options.output.name),
                )
            )
    logo = Logo.of(Source.from_path(options.logo)) if options.logo else None
    template = Source.from_path(options.template) if options.template else None
    if template:
        from cutoff_app.render.slides import check_template  # python-pptx is slow to import

        check_template(template)
    return Brand(logo, typed_colour(options.colour or ""), template)


def _later_history(decision: Decision, study: Study, options: ReportOptions) -> History | None:
    asked = ReadOptions(date_order=options.date_order)
    answers = checked_answers(options.assume or ())
    later = [LaterFile(asked.table(path), asked.roles, answers) for path in options.later or ()]
    found = decision.over_time(study.predictions, later, yes=options.yes)
    _show(findings_section(found.settled().findings))
    return found.history(decision.plan.view.period)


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
        yes=options.yes,
    )
    _write(options.output, csv_bytes(counts))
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
    _show(_said(together([wrote, exact, lost]), *notes))


# From options to a study


def _study(options: EvaluateOptions | PolicyOptions | CompareOptions | TiersOptions) -> Study:
    with _reading(options.file):
        return Study.read(options.file, **options.reading_keywords)


def _reading(file: Path) -> AbstractContextManager[None]:
    return doing(msg("Reading {file}…", file=quoted(file.name)))


def _stakes(options: EvaluateOptions | PolicyOptions) -> dict[str, Any]:
    """Money and limits, as keywords. They and `--save` are checked before any file is read."""
    if options.save:
        check_target(options.save, options.paths(options.file))
    return {
        "require": [Limit.parse(text) for text in options.require or ()],
        "safe": options.safe,
        "exact": options.exact,
        "today": _today(options.today),
        "stress": typed_factors(options.stress or ""),
        "payoff": _cells(options.payoff, "--payoff"),
        "payoff_per_amount": _cells(options.payoff_per_amount, "--payoff-per-amount"),
    }


def _today(text: str | None) -> float | dict[str, float] | None:
    if text is None:
        return None
    model, _, cutoff = text.rpartition("=")
    return {model.strip(): typed_number(cutoff)} if model else typed_number(cutoff)


_BETWEEN_TERMS = re.compile(r"[,;]\s*(?=[A-Za-z])")
"""A comma before a digit is part of a number."""


def _cells(text: str | None, flag: str) -> dict[str, float] | None:
    """From text such as "tp=90,fp=-10"."""
    values: dict[str, float] = {}
    for part in _BETWEEN_TERMS.split(text) if text else []:
        cell, _, value = (side.strip().lower() for side in part.partition("="))
        if cell not in CELLS or cell in values or not value:
            raise InputError(
                msg(
                    "{flag} cannot use {part}. Name each of tp, fp, fn and tn at most once, as in "
                    "tp=90,fp=-10.",
                    flag=flag,
                    part=quoted(part),
                )
            )
        values[cell] = typed_number(value)
    return values or None


def _review(text: str) -> Review:
    """From text such as "cost=40,catch=0.9,false_alarm=0.1"."""
    terms = [part.partition("=") for part in _BETWEEN_TERMS.split(text)]
    typed = [(name.strip().lower().replace("-", "_"), value) for name, _, value in terms]
    if sorted(name for name, _ in typed) != sorted(field.name for field in fields(Review)):
        raise InputError(
            msg(
                "--review cannot use {text}. Name each of cost, catch and false_alarm once, as in "
                "cost=40,catch=0.9,false_alarm=0.1.",
                text=quoted(text),
            )
        )
    return Review(**{name: typed_number(value) for name, value in typed})


@contextmanager
def _stoppable() -> Iterator[None]:
    """The solver cannot be stopped, and Python must not be taken down around it."""
    try:
        yield
    except SystemExit as stop:
        if is_solving() and isinstance(stop.code, int):
            with paused():
                os._exit(stop.code)
        raise


@contextmanager
def _solver_silenced() -> Iterator[None]:
    """HiGHS sometimes prints a line of its own, whatever it is told, which would spoil the JSON."""
    with Path(os.devnull).open("wb") as nowhere, os.fdopen(os.dup(1), "wb") as output:
        os.dup2(nowhere.fileno(), 1)
        try:
            yield
        finally:
            os.dup2(output.fileno(), 1)


# From a result to the terminal

R = TypeVar("R", ComparisonResult, TierResult)


def _answer(
    options: CompareOptions | TiersOptions, result: R, view: Callable[[R], list[Section]]
) -> None:
    if options.as_json:
        _print_json(result)
    else:
        _show(reading_section(result.study), *view(result), findings_section(result.findings))


def _opening(result: Evaluation) -> list[Section]:
    """The answer, any stress that was asked for, and how the file was read."""
    stress = [stress_section(result)] if result.study.plan.stress else []
    return [decide.opening_section(result), *stress, reading_section(result.study)]


def _said(*lines: str) -> Section:
    return Section("said", sentences=lines)


def _show(*sections: Section) -> None:
    with paused():
        for section in sections:
            print_section(section)


def _print_json(result: Result) -> None:
    text = json.dumps(result.to_dict(), indent=2, allow_nan=False)
    with paused():
        print(text)


def _write(target: Path, content: bytes) -> None:
    """Whole or not at all. The target may be the terminal, which the progress line must leave."""
    step = msg("Writing {file}…", file=quoted(target.name))
    with doing(step), paused() if target.is_char_device() else nullcontext():
        write_file(target, content)
