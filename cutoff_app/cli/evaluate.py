"""The command that shows what a cutoff does, or finds the best one."""

from cutoff_app.cli import periods, results
from cutoff_app.cli.commands import EvaluateOptions
from cutoff_app.cli.output import check_target, notes, print_json, show, write_file
from cutoff_app.cli.segments import segments_json, segments_text
from cutoff_app.cli.stakes import assumptions_of, first_study
from cutoff_app.tables import cutoffs as cutoff_tables
from cutoff_app.words import decide, limits
from cutoff_app.words.figures import typed_number
from cutoff_app.words.proof import holdout_notice
from cutoff_app.words.rows import reading_and_rows
from cutoff_app.words.threshold import effect_at
from cutoff_app.words.voice import Wording
from metrics_core.base import Finding, NoCutoffError, listing, msg, quoted, together
from metrics_core.choice import choose
from metrics_core.decision import decision
from metrics_core.decision.file import decision_bytes
from metrics_core.decision.history import History
from metrics_core.money import payoff_findings
from metrics_core.study.checks import all_findings
from metrics_core.study.choosing import advice_of, has_stakes
from metrics_core.study.edits.rules import SetCutoff
from metrics_core.study.edits.view import GroupBy
from metrics_core.study.segments import segments_of
from metrics_core.study.study import Study

_SHOWN = ("precision", "recall", "specificity", "f1", "accuracy", "flagged_share")


def evaluate(options: EvaluateOptions) -> None:
    if options.save:
        check_target(options.save, options.paths(options.file))
    assumptions = assumptions_of(
        options.payoff,
        options.payoff_per_amount,
        options.require,
        options.maximize,
        safe=options.safe,
    )
    cutoff = None if options.threshold is None else typed_number(options.threshold)
    study = _at_cutoff(first_study(options.predictions(options.file), assumptions), cutoff)
    if options.segment:
        column = study.predictions.table.column(options.segment).name
        study = study.edited(GroupBy(column))
        segments_of(study, column)  # a column that cannot be grouped must stop the save
    findings = _findings(study, chose_model=bool(options.score))
    history = periods.study_history(study, options.period) if options.period else None
    findings += history.findings if history else []
    if options.save:
        write_file(options.save, decision_bytes(decision.decide(study, options.reading)))
    tuned = cutoff is None and study.has_scores
    (_as_json if options.as_json else _as_text)(study, findings, history, tuned=tuned)


def _at_cutoff(study: Study, cutoff: float | None) -> Study:
    if not study.has_scores:
        if broken := limits.broken_limits(study):
            raise NoCutoffError(together([*broken, msg("Predicted classes have no other cutoff.")]))
        return study
    if cutoff is None:
        choice = advice_of(study).choice if study.payoff else choose(study.sweep, study.goal)
        if not choice.feasible:
            raise NoCutoffError(limits.infeasible(Wording.of(study), choice))
        cutoff = choice.point.threshold
    return study.edited(SetCutoff(study.plan.model, cutoff))


def _findings(study: Study, *, chose_model: bool) -> list[Finding]:
    findings = all_findings(study)
    findings += payoff_findings(study.sweep, study.payoff) if study.payoff else []
    findings += [Finding("limit_not_met", message) for message in limits.broken_limits(study)]
    first, *others = study.data.models
    if others and not chose_model:
        message = msg(
            "Used {model}. Choose {others} with --score.",
            model=quoted(first),
            others=listing(others),
        )
        findings.append(Finding("other_scores", message))
    return findings


def _as_json(
    study: Study, findings: list[Finding], history: History | None, *, tuned: bool
) -> None:
    content = results.about(study, findings) | results.evaluation(study)
    if study.payoff:
        content["money"] = results.money(study, tuned=tuned)
    if column := study.plan.view.segment:
        content["segments"] = segments_json(study, column)
    if history:
        content["periods"] = periods.periods_json(history)
    print_json(content | results.holdout(study))


def _as_text(
    study: Study, findings: list[Finding], history: History | None, *, tuned: bool
) -> None:
    wording, point, goal = Wording.of(study), study.point, study.goal
    lines = [effect_at(wording, point, has_scores=study.has_scores)]
    if tuned:
        aim = decide.aim_name(wording, goal.aim_given(study.payoff))
        aim = aim if has_stakes(study) else msg("A starting point, with no money or limit")
        lines.insert(0, msg("{aim}: {rule}.", aim=aim, rule=wording.rule(point.threshold)))
        lines += limits.limit_notes(wording, advice_of(study)) if goal.limits else []
    if study.payoff:
        profit = wording.figure("profit", study.profit).full
        lines.append(msg("Profit on these rows: {profit}.", profit=profit))
    if tuned:
        lines += decide.profit_notes(study, in_app=False) or decide.optimism_notes(study, point)
    holdout = holdout_notice(study)
    show(reading_and_rows(study), [holdout.message] if holdout else [], lines)
    show(cutoff_tables.matrix(wording, point))
    show(cutoff_tables.metrics(wording, point, _SHOWN, explained=False))
    if study.has_scores:
        show(cutoff_tables.ranking(study.sweep.ranking))
    if column := study.plan.view.segment:
        show(*segments_text(study, column))
    show(*(periods.periods_text(history) if history else ()), notes(findings))
