"""The command that checks probabilities, and shows how each band of scores turned out."""

from cutoff_app.cli import results
from cutoff_app.cli.commands import TiersOptions
from cutoff_app.cli.output import notes, print_json, show
from cutoff_app.cli.stakes import first_study
from cutoff_app.tables import tiers as tier_tables
from cutoff_app.words import tiers as tier_words
from cutoff_app.words.figures import typed_numbers
from cutoff_app.words.rows import reading_and_rows
from cutoff_app.words.voice import Wording
from metrics_core.analysis import checked_edges, equal_edges, suggested_edges, unclear_neighbours
from metrics_core.base import Finding, InputError, msg, quoted
from metrics_core.study.checks import data_findings
from metrics_core.study.edits.words import SetTrade
from metrics_core.study.probabilities import calibration_of
from metrics_core.study.tiers import tier_plan, tiers_of


def tiers(options: TiersOptions) -> None:
    typed = None if options.edges is None else checked_edges(typed_numbers(options.edges))
    study = first_study(options.predictions(options.file))
    # Here the rates are always those of the positive class, as in the JSON.
    study = study if study.event.is_positive else study.edited(SetTrade("general"))
    if not study.has_scores:
        raise InputError(
            msg(
                "{model} holds predicted classes. Tiers need scores.",
                model=quoted(study.plan.model),
            )
        )
    sweep, wording = study.sweep, Wording.of(study)
    chosen = typed or (
        suggested_edges(sweep) if options.tiers is None else equal_edges(sweep, options.tiers)
    )
    plan = tier_plan(study, chosen)
    table = tiers_of(study, plan)
    calibration = calibration_of(study) if study.has_probabilities else None
    findings = list(data_findings(study))
    if len(table) < (options.tiers or 2):
        findings.append(Finding("tiers_merged", tier_words.fewer_tiers(len(table))))
    if options.as_json:
        print_json(results.about(study, findings) | results.tiers(calibration, table))
        return
    verdict = [tier_words.not_probabilities(sweep)]
    if calibration:
        verdict = [
            tier_words.trust_verdict(wording, calibration),
            *tier_words.zone_notes(wording, calibration),
        ]
    grid = tier_tables.tiers(wording, plan, table, judged=calibration is not None)
    show(
        reading_and_rows(study),
        verdict,
        grid,
        tier_words.neighbour_notes(plan, unclear_neighbours(sweep, table)),
    )
    show(
        *([tier_tables.calibration({msg("Value"): calibration})] if calibration else []),
        notes(findings),
    )
