"""The command that finds a review band, cutoffs by group, or both."""

import os
import re
from dataclasses import fields, replace

from cutoff_app.cli import results
from cutoff_app.cli.commands import PolicyOptions
from cutoff_app.cli.output import check_target, notes, print_json, show, write_file
from cutoff_app.cli.progress import now_doing, paused
from cutoff_app.cli.stakes import assumptions_of, first_study
from cutoff_app.tables import policy as tables
from cutoff_app.words import policy as words
from cutoff_app.words.figures import typed_number
from cutoff_app.words.rows import reading_and_rows
from cutoff_app.words.voice import Wording
from metrics_core.base import Finding, InputError, NoCutoffError, msg, quoted
from metrics_core.choice import Budget, Refinement, budgeted, is_solving
from metrics_core.decision.decision import decide
from metrics_core.decision.file import decision_bytes
from metrics_core.money import Review, payoff_findings
from metrics_core.study.checks import data_findings
from metrics_core.study.edits.rules import Adopt
from metrics_core.study.policy import rule_outcomes
from metrics_core.study.proof import holdout_findings
from metrics_core.study.refining import refinement_of
from metrics_core.study.searching import grouping_of
from metrics_core.study.study import Study


def _review(text: str) -> Review:
    pairs = [part.partition("=")[::2] for part in re.split(r"[,;]\s*(?=[A-Za-z])", text)]
    names = [name.strip().lower().replace("-", "_") for name, _ in pairs]
    if sorted(names) != sorted(field.name for field in fields(Review)):
        raise InputError(
            msg(
                "--review cannot use {text}. Name each of cost, catch and false_alarm once, as in "
                "cost=40,catch=0.9,false_alarm=0.1.",
                text=quoted(text),
            )
        )
    return Review(
        **{name: typed_number(value) for name, (_, value) in zip(names, pairs, strict=True)}
    )


def policy(options: PolicyOptions) -> None:
    if not (options.payoff or options.payoff_per_amount):
        raise InputError(
            msg(
                "A policy is chosen for profit. Say what each outcome costs or earns, with "
                "--payoff or --payoff-per-amount."
            )
        )
    if options.save:
        check_target(options.save, options.paths(options.file))
    assumptions = assumptions_of(options.payoff, options.payoff_per_amount, options.require)
    review = None if options.review is None else _review(options.review)
    study = first_study(options.predictions(options.file), replace(assumptions, review=review))
    try:
        with budgeted(Budget(on_step=now_doing)):
            _search(study, options)
    except SystemExit as stop:
        if is_solving() and isinstance(stop.code, int):
            # The solver cannot be stopped, and Python must not be taken down around it.
            with paused():
                os._exit(stop.code)
        raise


def _search(study: Study, options: PolicyOptions) -> None:
    assert study.payoff
    found = refinement_of(study, band=options.review is not None, by=options.by)
    if not found.feasible:
        raise NoCutoffError(words.infeasible(Wording.of(study), found, study.goal))
    findings = [*data_findings(study), *payoff_findings(study.sweep, study.payoff)]
    study = study.edited(Adopt(study.plan.model, found.policy))
    findings += holdout_findings(study)
    if options.save:
        write_file(options.save, decision_bytes(decide(study, options.reading)))
    if options.as_json:
        print_json(results.about(study, findings) | _json(study, found) | results.holdout(study))
    else:
        _text(study, found, options.by, findings)


def _json(study: Study, found: Refinement) -> results.Json:
    outcomes = rule_outcomes(study, found.policy, study.plan.assumptions.review)
    rules = [
        {
            "segment": group,
            "threshold": cutoffs.threshold,
            "review_threshold": cutoffs.review_threshold,
            "flagged": outcome.flagged,
            "reviewed": outcome.reviewed,
            "passed": outcome.passed,
        }
        for (group, cutoffs), outcome in zip(found.policy.rules, outcomes, strict=True)
    ]
    # As everywhere in the JSON, a figure of the proof rows is their own total.
    scale = 1 if found.holdout_cases is None else found.holdout_cases / study.sweep.total
    money = {
        "profit": found.profit,
        "profit_one_cutoff": found.profit_one_cutoff,
        "gain_held_out": found.gain_held_out.value * scale,
        "gain_held_out_ci": tuple(end * scale for end in found.gain_held_out.interval),
    }
    search = {"stopped_early": found.stopped_early, "may_earn_more": found.may_earn_more}
    return {"rules": rules, "money": money, "search": search}


def _text(study: Study, found: Refinement, by: str | None, findings: list[Finding]) -> None:
    wording, review, chosen = Wording.of(study), study.plan.assumptions.review, found.policy
    lines: list[str] = [words.verdict(wording, found)] if by or review else [words.NOTHING_ASKED]
    if chosen.groups and chosen.has_band and found.gain_held_out.low <= found.gain_held_out.high:
        lines.append(words.together_gain(wording, found))
    grid = tables.rules(wording, chosen, rule_outcomes(study, chosen, review))
    remarks = words.notes(wording, found, study.goal)
    if by:
        remarks += [words.everyone_else(grouping_of(study, by)), words.CAUTION]
    show(reading_and_rows(study), lines, grid, remarks, notes(findings))
