"""The sections that a report has only when the plan includes them."""

from dataclasses import replace

from cutoff_app.charts import tiers as tier_charts
from cutoff_app.charts.segments import segment_chart
from cutoff_app.report.section import Section, Subject
from cutoff_app.tables import models as model_tables
from cutoff_app.tables import segments as segment_tables
from cutoff_app.tables import tiers as tier_tables
from cutoff_app.tables.cutoffs import volume_note
from cutoff_app.words import models as model_words
from cutoff_app.words import segments as segment_words
from cutoff_app.words import tiers as tier_words
from metrics_core.analysis import unclear_neighbours
from metrics_core.base import msg
from metrics_core.study.disclosure import disclosed_pricing, disclosed_tiers
from metrics_core.study.edits.view import GroupBy
from metrics_core.study.models import challenger_of, comparison_of
from metrics_core.study.probabilities import calibration_of
from metrics_core.study.segments import segment_columns, segments_of
from metrics_core.study.study import Study
from metrics_core.study.tiers import tier_plan, treatment_of
from metrics_core.sweep import PRIVATE_GAP

_MOVED = msg(
    "An edge lies within a few cases of another cut. So that those cannot be singled out, their "
    "outcomes count in the next tier."
)


def completed(study: Study) -> Study:
    """With the suggested tiers and the likeliest column, where a part was included untouched."""
    plan = study.plan
    if "tiers" in plan.sections and study.has_scores:
        study = study.under(
            plan.with_model_plan(replace(plan.of(plan.model), tiers=tier_plan(study)))
        )
    if "segments" in plan.sections and not plan.view.segment:
        study = study.edited(*map(GroupBy, segment_columns(study)[:1]))
    return study


def tiers(subject: Subject) -> Section | None:
    study, wording, smallest = subject.study, subject.wording, PRIVATE_GAP
    if "tiers" not in study.plan.sections or not study.plan.tiers:
        return None
    plan, judged = tier_plan(study), study.has_probabilities
    table, are_moved = disclosed_tiers(study, plan)
    notes = [tier_words.trust_verdict(wording, calibration_of(study))] if judged else []
    if study.plan.recalibration:
        notes.append(
            msg("These edges are on the recalibrated scale, not that of the file’s scores.")
        )
    if are_moved:
        notes.append(_MOVED)
    notes += tier_words.neighbour_notes(plan, unclear_neighbours(study.event_sweep, table))
    grids = [
        tier_tables.tiers(
            wording,
            plan,
            table,
            judged=judged,
            smallest=smallest,
            treated=treatment_of(study, plan),
        )
    ]
    if pricing := disclosed_pricing(study, plan):
        notes += [tier_words.pricing_verdict(wording, pricing), tier_words.TAKE_UP]
        if not any(tier.raw_cases < smallest for tier in table):
            prices = tier_tables.pricing(wording, plan, pricing)
            grids.append(replace(prices, volume=volume_note(study, planned=False)))
    return Section(
        "tiers",
        msg("Tiers"),
        tier_words.spread(wording, plan, table, smallest),
        notes,
        grids,
        tier_charts.tier_plot(wording, plan, table, smallest=smallest),
        [tier_words.JEFFREYS] if judged else [],
    )


def comparison(subject: Subject) -> Section | None:
    study = subject.study
    if "comparison" not in study.plan.sections or not (challenger := challenger_of(study)):
        return None
    result = comparison_of(study)
    pair = result.pair(challenger)
    notes = [model_words.margin_note(study), *model_words.headline_notes(study)]
    method = [model_words.volume_note(study), model_words.test_note(result, pair)]
    return Section(
        "comparison",
        msg("Other models"),
        model_words.winner_note(study),
        [*filter(None, notes), model_words.verdict(study, pair)],
        [model_tables.leaderboard(study), model_tables.rankings(study)],
        method=[*filter(None, method)],
    )


def segments(subject: Subject) -> Section | None:
    study, wording = subject.study, subject.wording
    if "segments" not in study.plan.sections or not (column := study.plan.view.segment):
        return None
    result = segments_of(study, column, private=True)
    reference = result.reference(study.plan.view.reference)
    return Section(
        "segments",
        msg("Segments by {column}", column=column),
        segment_words.segments_verdict(wording, column, result),
        segment_words.further_notes(wording, result),
        [segment_tables.segments(wording, result, reference, private=True)],
        segment_chart(wording, result, reference),
        [segment_words.method_note(wording, result), segment_words.ratio_note(wording, reference)],
    )
