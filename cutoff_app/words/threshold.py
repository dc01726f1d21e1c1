"""Sentences about the data, and about one cutoff."""

import math
from collections.abc import Mapping

from cutoff_app.words.effects import effect_clause, extent_of, ranks
from cutoff_app.words.figures import count, percent, score, typed_number
from cutoff_app.words.grammar import sentence
from cutoff_app.words.voice import Wording
from metrics_core.base import msg, plural, quoted, say, together
from metrics_core.choice import Policy
from metrics_core.intake import Predictions
from metrics_core.study.study import Study
from metrics_core.sweep import Point

RATES = ("flagged_share", "recall", "precision", "false_omission_rate")


def event_class(study: Study) -> str:
    roles = study.predictions.roles
    return str(study.event.first(roles.positive, roles.negative)[0])


def readback(study: Study) -> str:
    """How the file was read, in a line."""
    wording, roles, sweep = Wording.of(study), study.predictions.roles, study.event_sweep
    cases = sum(one.total(0) for one in sweep.classes)
    if roles.count:
        size = plural("{n} case", "{n} cases", cases, n=count(cases))
    else:
        size = plural("{n} row", "{n} rows", cases, n=count(cases))
    column, event, rate = quoted(roles.label), event_class(study), percent(sweep.event_rate)
    parts: list[str]
    # fmt: off
    if sweep.restated:
        parts = [msg("Event: {column} = {event}, restated to {rate}, in {size}.",
                     column=column, event=event, rate=rate, size=size)]
    else:
        parts = [msg("Event: {column} = {event}, {rate} of {size}.",
                     column=column, event=event, rate=rate, size=size)]
    # fmt: on
    parts.append(_direction(study, wording))
    if event != str(roles.positive):
        parts.append(msg("The positive class is {name}.", name=roles.positive))
    if roles.weight:
        parts.append(msg("Weighted by {column}.", column=quoted(roles.weight)))
    if left_out := study.cached(_rows_lost, study.predictions, study.plan.column):
        parts.append(msg("Rows left out: {rows}.", rows=count(left_out)))
    return together(parts)


def _rows_lost(predictions: Predictions, column: str) -> int:
    """Those that could not be used. Rows that were set apart on purpose are named elsewhere."""
    row_counts, use = predictions.row_counts(column), predictions.row_use(column)
    on_purpose = sum(row_counts.left_out.get(reason, 0) for reason, _ in predictions.excluded)
    return row_counts.read - row_counts.used - use.held_out - on_purpose


def _direction(study: Study, wording: Wording) -> str:
    model, likelier = quoted(study.plan.model, 90), wording.words.likelier
    if not study.has_scores:
        return msg("{model} is the predicted class.", model=model)
    if wording.risk == "higher":
        return msg("A higher {model} means {likelier}.", model=model, likelier=likelier)
    return msg("A lower {model} means {likelier}.", model=model, likelier=likelier)


def scale_note(study: Study) -> str:
    """Which counts are the data's own, when a volume has been planned."""
    own, planned = study.sweep.total, study.planned().total
    if own == planned:
        return ""
    return msg(
        "The matrix counts the {own} {cases} in the data. Profit and the options are scaled to "
        "the planned {planned}.",
        own=count(own),
        cases=Wording.of(study).words.cases,
        planned=count(planned),
    )


def detail_note(policy: Policy, *, is_curve: bool) -> str:
    """How the details under the panel stand to a policy that is more than one cutoff."""
    if is_curve and not policy.is_one_cutoff:
        return msg("The curves are for one cutoff for everyone, with no review.")
    if policy.has_band:
        return msg("The matrix and its rows are before review. Metrics are as expected after it.")
    return ""


def typed_cutoff(wording: Wording, text: str) -> float:
    """A number, or the name of either end."""
    ends = {say(wording.cutoff(end)).lower(): end for end in (-math.inf, math.inf)}
    words = " ".join(text.lower().split())
    return ends[words] if words in ends else typed_number(text)


def effect(wording: Wording, threshold: float | None, rates: Mapping[str, float]) -> str:
    """What a cutoff does, from `RATES` with the event as positive. None is for hard predictions."""
    extent = extent_of(rates["flagged_share"])
    clause = effect_clause(wording.words, extent, *(percent(rates[key]) for key in RATES))
    if threshold is None:
        return as_predicted(clause)
    return at_cutoff(score(threshold), clause) if math.isfinite(threshold) else sentence(clause)


def as_predicted(clause: str) -> str:
    return msg("With these predictions {effect}", effect=clause)


def at_cutoff(cutoff: str, clause: str) -> str:
    return msg("At {cutoff} {effect}", cutoff=cutoff, effect=clause)


def band_clause(wording: Wording, acted: str, reviewed: str, recall: str) -> str:
    """What a policy with a review band does. The shares come written."""
    words = wording.words
    return msg(
        "you {act} {acted} of {cases} and {review} {reviewed}. After review, expect to {act} "
        "{recall} of the {events}.",
        act=words.act,
        acted=acted,
        cases=words.cases,
        review=words.review,
        reviewed=reviewed,
        recall=recall,
        events=words.events,
    )


def group_at_cutoff(group: str | None, cutoff: str, clause: str) -> str:
    """The clause is about everyone, and the cutoff is one group's. None is everyone else."""
    if group is None:
        return msg("With everyone else at {cutoff}, in all {effect}", cutoff=cutoff, effect=clause)
    name = quoted(group)
    return msg(
        "With {group} at {cutoff}, in all {effect}", group=name, cutoff=cutoff, effect=clause
    )


def reviewed_name(wording: Wording, *, is_event: bool) -> str:
    """Of a cell in the matrix's third column."""
    what = wording.words.events if is_event else wording.words.others
    return sentence(msg("{what} to {review}", what=what, review=wording.words.review))


def profit_meaning(wording: Wording, volume: float) -> str:
    return msg(
        "What this rule earned on the rows that chose it, for {size} {cases}. The profit to "
        "expect on new ones can differ, since it allows for the luck of choosing.",
        size=count(volume),
        cases=wording.words.cases,
    )


def effect_at(wording: Wording, point: Point, *, has_scores: bool = True) -> str:
    rates = {key: getattr(point, wording.key(key)) for key in RATES}
    return effect(wording, point.threshold if has_scores else None, rates)


def baseline_name(wording: Wording, event_rate: float) -> str:
    """What calling every case the commoner class amounts to."""
    acts_on_all = -math.inf if wording.risk == "higher" else math.inf
    return wording.cutoff(acts_on_all if event_rate > 0.5 else -acts_on_all)


def trap(
    wording: Wording, baseline: float, event_rate: float, accuracy: str, caught: str | None = None
) -> str:
    """`accuracy` and `caught`, the share of the rarer class if any is found, come written."""
    rare = wording.words.events if event_rate <= 0.5 else wording.words.others
    flatters = msg(
        "Accuracy of {accuracy} flatters: with no model at all, “{rule}” scores {baseline}.",
        accuracy=accuracy,
        rule=baseline_name(wording, event_rate),
        baseline=percent(baseline),
    )
    if caught:
        finds = msg("This rule finds {share} of the {rare}.", share=caught, rare=rare)
    else:
        finds = msg("This rule finds none of the {rare}.", rare=rare)
    return together([flatters, finds])


def auc_meaning(wording: Wording, auc: float) -> str:
    return ranks(wording.words, percent(auc, 0 if 0.01 < auc < 0.99 else None))
