"""The command that checks a decision against a later file."""

from dataclasses import asdict

from cutoff_app.cli import periods
from cutoff_app.cli.arguments import load_decision
from cutoff_app.cli.commands import RecheckOptions
from cutoff_app.cli.output import notes, print_json, show
from cutoff_app.tables import recheck as tables
from cutoff_app.words import recheck as words
from cutoff_app.words.periods import period_limit_note
from metrics_core.base import Finding, msg
from metrics_core.decision import recheck as engine
from metrics_core.decision.cases import gather
from metrics_core.decision.history import History
from metrics_core.decision.later import later_predictions
from metrics_core.decision.remedy import remedy


def recheck(options: RecheckOptions) -> None:
    saved = load_decision(options.decision)
    later = later_predictions(saved, options.table(options.file), options.roles)
    has_period_limits = any(limit.per for limit in saved.plan.assumptions.goal.limits)
    cases = gather(saved, [later], dated=bool(options.period) or has_period_limits)
    found = periods.dated_history(cases, options.period) if options.period else None
    (_as_json if options.as_json else _as_text)(engine.recheck(cases), found)


def _as_json(result: engine.Recheck, found: History | None) -> None:
    checks = {
        key: {
            "promised": check.promised.value,
            "promised_ci": check.promised.interval,
            "actual": check.actual.value,
            "actual_ci": check.actual.interval,
        }
        for key, check in result.checks.items()
    }
    wording = words.decision_wording(result.cases.decision)
    broken = (
        Finding("limit_not_met", period_limit_note(wording, x))
        for x in result.period_loads
        if not x.met
    )
    findings = [*result.findings, *broken, *(found.findings if found else ())]
    content = {
        "status": result.status,
        "psi": result.drift.psi,
        "cases": result.volume,
        "outcomes_known": result.outcomes_known,
        "counts": result.counts and asdict(result.counts),
        "checks": checks,
        "estimated": periods.estimated_json(result.foretold, result.cases.payoff)[0],
        "findings": [{"code": one.code, "message": one.message} for one in findings],
    }
    print_json(content | ({"periods": periods.periods_json(found, judged=True)} if found else {}))


def _as_text(result: engine.Recheck, found: History | None) -> None:
    decision = result.cases.decision
    wording = words.decision_wording(decision)
    if found:
        show(*periods.periods_text(found))
    lead = [words.verdict(wording, result), words.cause(result)]
    if found:
        lead[0] = msg("Taken as a whole. {verdict}", verdict=lead[0])
    else:
        lead += [period_limit_note(wording, one) for one in result.period_loads]
        lead.append(words.subject(wording, result.cases, result.volume, result.outcomes_known))
    show(list(filter(None, lead)), tables.promised_and_actual(wording, result))
    show(words.what_moved(wording, result), words.next_steps(wording, result, remedy(result)))
    if result.known != "all" and result.estimated:
        show(
            [words.estimate_note(wording, result), words.blind_spot(decision)],
            tables.promised_and_estimated(wording, result),
            tables.estimated_matrix(wording, result),
        )
    show(notes(result.findings))
