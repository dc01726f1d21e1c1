"""The sections of every report: what the rule does, what else was weighed, and on what terms."""

from dataclasses import replace

import pandas as pd

from cutoff_app.charts import cutoffs as charts
from cutoff_app.report.section import Section, Subject
from cutoff_app.tables import cutoffs as tables
from cutoff_app.tables import options as option_tables
from cutoff_app.tables import policy as policy_tables
from cutoff_app.words import decide, limits, threshold, what_if
from cutoff_app.words.figures import DECIMAL, count, percent
from cutoff_app.words.policy import effect as policy_effect
from cutoff_app.words.policy import rule as policy_rule
from metrics_core.base import listed, msg, quoted
from metrics_core.money import VOLUMES
from metrics_core.study.choosing import advice_of, has_stakes, is_at_best
from metrics_core.study.disclosure import disclosed_curve, disclosed_options
from metrics_core.study.options import options_of
from metrics_core.study.policy import rule_outcomes
from metrics_core.sweep import METRICS

_PLAIN_METRICS = ("recall", "precision", "specificity", "accuracy")
_COUNTS = msg("Counts are exact for the data, and tied scores are never split.")
_RATES = msg("Intervals are 95%, and for rates they are Wilson’s.")


def effect(subject: Subject) -> Section:
    study, wording = subject.study, subject.wording
    accuracy = msg(
        "The rule gets {accuracy} of decisions right. With no model, “{rule}” gets {baseline}.",
        accuracy=percent(study.point.accuracy),
        rule=threshold.baseline_name(wording, study.event_sweep.event_rate),
        baseline=percent(study.sweep.baseline_accuracy),
    )
    matrix, own = tables.matrix(wording, study.point), study.plan.policy
    review = msg("The counts are before review, and that accuracy is as expected after it.")
    return Section(
        "effect",
        msg("What it does"),
        threshold.effect_at(wording, study.point, has_scores=study.has_scores)
        if own.is_one_cutoff
        else policy_effect(wording, study.point),
        [accuracy, review] if own.has_band else [accuracy],
        [replace(matrix, volume=tables.volume_note(study, planned=False))],
        method=[_COUNTS],
        in_panel=True,
    )


def policy(subject: Subject) -> Section | None:
    """Each group's cutoffs and any review band."""
    study, wording, own = subject.study, subject.wording, subject.study.plan.policy
    if own.is_one_cutoff:
        return None
    outcomes = rule_outcomes(study, own, study.plan.assumptions.review, study.planned().total)
    conclusion = msg("The policy is to {rule}.", rule=policy_rule(wording, own))
    return Section(
        "policy", msg("The policy"), conclusion, [], [policy_tables.rules(wording, own, outcomes)]
    )


def against_chance(subject: Subject) -> Section:
    study, wording, words = subject.study, subject.wording, subject.wording.words
    recall, share = (getattr(study.point, wording.key(key)) for key in ("recall", "flagged_share"))
    conclusion = msg(
        "The rule {catches} {recall} of the {events}, where as many {cases} picked at random "
        "would hold {share}.",
        catches=words.catches,
        recall=percent(recall),
        events=words.events,
        cases=words.cases,
        share=percent(share),
    )
    heading, keys = msg("Against chance"), map(wording.key, _PLAIN_METRICS)
    grids = [tables.metrics(wording, study.point, keys, explained=False)]
    if not study.has_scores:
        return Section("chance", heading, conclusion, [], grids, method=[_RATES], in_panel=True)
    auc = study.sweep.ranking.auc
    return Section(
        "chance",
        heading,
        conclusion,
        [threshold.auc_meaning(wording, auc.value)],
        grids,
        charts.gains_plot(study, _curve(subject)),
        [_RATES, msg("The AUC is {auc}, with DeLong’s interval.", auc=DECIMAL(auc).full)],
        in_panel=True,
    )


def options(subject: Subject) -> Section:
    study, advice, shown = subject.study, advice_of(subject.study), disclosed_options(subject.study)
    notes = limits.limit_notes(subject.wording, advice) if is_at_best(study) else []
    if left_out := [one for one in options_of(study) if one.key not in {x.key for x in shown}]:
        notes.append(
            msg(
                "Not shown, since only a few cases lie between it and another cut: {options}.",
                options=listed(quoted(decide.option_name(study, one)) for one in left_out),
            )
        )
    return Section(
        "options",
        msg("The options"),
        _against_the_rest(subject),
        notes,
        [option_tables.options(study, shown)],
        method=[msg("Money has a normal interval.")] if study.payoff else [],
    )


def _against_the_rest(subject: Subject) -> str:
    """Against today's rule, or else against the better of the two that need no model."""
    wording, words, found = subject.wording, subject.wording.words, options_of(subject.study)
    profits = [(option, option.profit.value) for option in found if option.profit]
    own = next((profit for option, profit in profits if option.is_proposed), None)
    others = [one for one in profits if one[0].kind == "today" and not one[0].is_proposed]
    others = others or [one for one in profits if one[0].kind == "baseline"]
    if own is None or not others:
        tp, fp = (count(getattr(subject.point, wording.key(cell))) for cell in ("tp", "fp"))
        return msg(
            "The rule {catches} {tp} {events}, and {acts} {fp} {others} too.",
            catches=words.catches,
            tp=tp,
            events=words.events,
            acts=words.acts,
            fp=fp,
            others=words.others,
        )
    other, profit = max(others, key=lambda one: one[1])
    return msg(
        "The rule earns {own} on these {cases}, against {other} for “{option}”.",
        cases=words.cases,
        own=wording.money(own),
        other=wording.money(profit),
        option=decide.option_name(subject.study, other),
    )


def choice(subject: Subject) -> Section | None:
    study = subject.study
    if not study.has_scores:
        return None
    plot = charts.profit_plot if study.payoff else charts.trade_off_plot
    bootstrap = msg(
        "When the cutoff was tuned on this data, what to expect of it allows for that by a "
        "bootstrap."
    )
    return Section(
        "choice",
        msg("Along the cutoff"),
        _standing(subject),
        decide.profit_notes(study, in_app=False),
        chart=plot(study, _curve(subject), disclosed_options(study)),
        method=[bootstrap],
    )


def _standing(subject: Subject) -> str:
    """Where the decided cutoff stands against the best one."""
    study, advice = subject.study, advice_of(subject.study)
    best, near = advice.choice, advice.near_best
    if not study.plan.policy.is_one_cutoff:
        return msg(
            "The best single cutoff would be to {rule}.",
            rule=subject.wording.rule(best.point.threshold),
        )
    if not has_stakes(study) or not best.feasible or is_at_best(study):
        return _best(subject)
    rule = subject.wording.rule(best.point.threshold)
    if near and best.aim == "profit" and not best.limits and near.holds(study.plan.threshold):
        return msg(
            "This data cannot tell the rule’s profit from that of the best, which is to {rule}.",
            rule=rule,
        )
    return msg("The aim and any limits point to another cutoff: {rule}.", rule=rule)


def _best(subject: Subject) -> str:
    study, wording, found = subject.study, subject.wording, advice_of(subject.study).choice
    rule, aim = wording.rule(found.point.threshold), decide.aim_name(wording, found.aim)
    if not found.feasible:
        return limits.infeasible(wording, found)
    if found.limits:
        return msg("{aim}, given the limits: {rule}.", aim=aim, rule=rule)
    if study.payoff or study.goal.aim:
        return msg("{aim}: {rule}.", aim=aim, rule=rule)
    rule = wording.rule(study.plan.threshold)
    return msg("Until the stakes are known, “{rule}” is only a starting point.", rule=rule)


def _curve(subject: Subject) -> pd.DataFrame:
    """At cutoffs far enough apart that no case's outcome can be read off a chart's data."""
    return disclosed_curve(subject.study, (*METRICS, *VOLUMES))


def assumptions(subject: Subject) -> Section:
    study, cases = subject.study, subject.wording.words.cases
    size = count(study.planned().total)
    if not study.payoff:
        conclusion = msg(
            "The figures are for {size} {cases}, and put no price on a mistake.",
            size=size,
            cases=cases,
        )
    elif study.plan.assumptions.money_is_assumed:
        conclusion = msg("The profit rests on money figures that are still to be confirmed.")
    else:
        conclusion = msg(
            "The profit is for {size} {cases}, on these terms.", size=size, cases=cases
        )
    return Section("assumptions", msg("Assumptions"), conclusion, what_if.assumptions(study))
