"""What happens at one cutoff: in a sentence, as a matrix and metrics, and along every cutoff."""

import math
from collections.abc import Iterable, Sequence
from dataclasses import replace
from typing import Literal

import numpy as np
import pandas as pd
import plotly.graph_objects as go

from cutoff_app.theme.palette import DASHES, NEUTRAL, model_colour
from cutoff_app.views.charts import add_line, canvas
from cutoff_app.views.policy import group_name, rule, sent, volume_note
from cutoff_app.views.section import (
    INTERVAL,
    Axis,
    Cell,
    Chart,
    Grid,
    Heading,
    Plot,
    Row,
    Section,
    Series,
    headings,
)
from metrics_core.base import msg, say, together
from metrics_core.choice import Outcome, Policy
from metrics_core.money import ZONES
from metrics_core.numeric import Estimate
from metrics_core.study import Evaluation
from metrics_core.sweep import METRICS, Point
from metrics_core.wording import (
    COUNT,
    DECIMAL,
    Vocabulary,
    Wording,
    bracketed,
    count,
    delong_note,
    percent,
    score,
    sentence,
    typed_number,
    why_not_delong,
)

RATES = ("flagged_share", "recall", "precision", "false_omission_rate")
"""What `effect_clause` takes, in order, with the event as the positive class."""
_PLAIN_METRICS = ("recall", "precision", "specificity", "accuracy")
_MAIN_METRICS = ("precision", "recall", "specificity", "f1", "accuracy", "flagged_share")
_MATRIX = msg("Confusion matrix")


def effect_section(result: Evaluation) -> Section:
    """What the policy does, its matrix, and its accuracy beside that of no model."""
    study, wording = result.study, result.study.wording
    accuracy = msg(
        "The rule gets {accuracy} of decisions right. With no model, “{rule}” gets {baseline}.",
        accuracy=percent(result.point.accuracy),
        rule=baseline_name(wording, study.event_sweep.event_rate),
        baseline=percent(study.sweep.baseline_accuracy),
    )
    counts, own = matrix(wording, result.point), result.policy
    review = msg("The counts are before review, and that accuracy is as expected after it.")
    return Section(
        "effect",
        msg("What it does"),
        effect(result),
        [accuracy, review] if own.has_band else [accuracy],
        [replace(counts, volume=volume_note(study, planned=False))],
        method=[msg("Counts are exact for the data, and tied scores are never split.")],
        in_panel=True,
    )


def chance_section(result: Evaluation) -> Section:
    """The policy against picking at random, with its main rates and a gains curve to hand over."""
    study, wording, words = result.study, result.study.wording, result.study.wording.words
    conclusion = msg(
        "The rule {catches} {recall} of the {events}, where as many {cases} picked at random "
        "would hold {share}.",
        catches=words.catches,
        recall=percent(result.event_point.recall),
        events=words.events,
        cases=words.cases,
        share=percent(result.event_point.after_review("flagged_share")),
    )
    heading, keys = msg("Against chance"), map(wording.key, _PLAIN_METRICS)
    grids = [_metrics(wording, result.point, keys)]
    rates = msg("Intervals are 95%, and for rates they are Wilson’s.")
    if not study.has_scores:
        return Section("chance", heading, conclusion, [], grids, method=[rates], in_panel=True)
    auc, plain = result.ranking.auc, delong_note(result.ranking)
    stated = msg("The AUC is {auc}, with DeLong’s interval.", auc=DECIMAL(auc).full)
    if plain:
        stated = together([msg("The AUC is {auc}.", auc=DECIMAL(auc).full), plain])
    x, y = map(wording.key, ("flagged_share", "recall"))
    return Section(
        "chance",
        heading,
        conclusion,
        [auc_meaning(wording, auc.value)],
        grids,
        [Chart(msg("Gains curve"), lambda: _by_volume(result, result.disclosed_curve(), x, y))],
        [rates, stated],
        in_panel=True,
    )


def figures_section(result: Evaluation) -> Section:
    """The matrix, the main metrics and the ranking."""
    wording, point = result.study.wording, result.point
    grids = [matrix(wording, point), _metrics(wording, point, _MAIN_METRICS), *_ranking(result)]
    return Section("figures", grids=grids)


def metrics_section(result: Evaluation) -> Section:
    """Every metric with its meaning and formula, and the ranking."""
    every = _metrics(result.study.wording, result.point, METRICS, explained=True)
    return Section("metrics", grids=[every, *_ranking(result)])


def gains_section(result: Evaluation) -> Section:
    """The gains and lift curves of the positive class."""

    def plot(key: str) -> Plot:
        whole = _by_volume(result, result.curve(), "flagged_share", key)
        return replace(whole, height=300, legend=False)

    charts = [
        Chart(msg("Gains curve"), lambda: plot("recall")),
        Chart(msg("Lift curve"), lambda: plot("lift")),
    ]
    meanings = [
        msg("Gains: how much is caught for the volume. The dotted line is picking at random."),
        msg("Lift: how many times better than picking at random."),
    ]
    return Section("gains", charts=charts, method=[together(meanings)])


def by_cutoff_section(result: Evaluation, keys: Sequence[str]) -> Section:
    """These metrics at every cutoff."""
    chart = Chart(msg("Metrics against the cutoff"), lambda: _by_cutoff(result, keys))
    return Section("by_cutoff", charts=[chart])


# Sentences


def effect(result: Evaluation) -> str:
    """What the policy does to the rows that choose."""
    wording, point = result.study.wording, result.event_point
    if not result.policy.is_one_cutoff:
        return sent(wording, point)
    rates = (percent(getattr(point, key)) for key in RATES)
    clause = effect_clause(wording.words, extent_of(point.flagged_share), *rates)
    if not result.study.has_scores:
        return as_predicted(clause)
    is_end = math.isinf(result.threshold)
    return sentence(clause) if is_end else at_cutoff(score(result.threshold), clause)


def as_predicted(clause: str) -> str:
    """A clause from `effect_clause` as a sentence about predicted classes."""
    return msg("With these predictions {effect}", effect=clause)


def at_cutoff(cutoff: str, clause: str) -> str:
    """A clause from `effect_clause` as a sentence about a cutoff, which comes written."""
    return msg("At {cutoff} {effect}", cutoff=cutoff, effect=clause)


Extent = Literal["none", "some", "all"]


def extent_of(share: float) -> Extent:
    """Whether a share is none of the cases, some or all."""
    return "none" if share == 0 else "all" if share == 1 else "some"


# fmt: off
def effect_clause(
    words: Vocabulary, extent: Extent, share: str, recall: str, precision: str, bad_rate: str
) -> str:
    """What a cutoff does, from written `RATES`. `extent` is how many of the cases are acted on."""
    cases, events, act = words.cases, words.events, words.act
    match words.phrasing, extent:
        case "general", "none":
            return msg("you flag nobody, so you catch none of the positives.")
        case "general", "all":
            return msg("you flag everyone, so you catch every positive. Of those you flag, "
                       "{precision} are.", precision=precision)
        case "general", _:
            return msg("you flag {share} of {cases} and catch {recall} of the positives. Of those "
                       "you flag, {precision} are positive.",
                       share=share, cases=cases, recall=recall, precision=precision)
        case "credit", "none":
            return msg("you approve everyone and stop no defaults. Of those you approve, "
                       "{bad_rate} default.", bad_rate=bad_rate)
        case "credit", "all":
            return msg("you decline everyone: no defaults, and no loans.")
        case "credit", _:
            return msg("you decline {share} of {cases} and stop {recall} of defaults. Of those "
                       "you approve, {bad_rate} default.",
                       share=share, cases=cases, recall=recall, bad_rate=bad_rate)
        case "campaign", "none":
            return msg("you contact nobody: no cost, and no sales.")
        case "campaign", "all":
            return msg("you contact everyone and reach every buyer. Of those you contact, "
                       "{precision} buy.", precision=precision)
        case "campaign", _:
            return msg("you contact {share} of {cases} and reach {recall} of the buyers. Of those "
                       "you contact, {precision} buy.",
                       share=share, cases=cases, recall=recall, precision=precision)
        case _, "none":
            return msg("you {act} no {cases}, and so none of the {events}.",
                       act=act, cases=cases, events=events)
    return msg("you {act} {share} of {cases}, and with them {recall} of the {events}. Of those "
               "you {act}, {precision} are {events}.",
               act=act, share=share, cases=cases, recall=recall, events=events, precision=precision)


def ranks(words: Vocabulary, auc: str) -> str:
    """What an AUC means. It comes written, as a share."""
    match words.phrasing:
        case "general":
            return msg("Pick a positive and a negative at random: the model ranks the positive "
                       "first {auc} of the time, ties counting half.", auc=auc)
        case "credit":
            return msg("Pick a default and a repaid loan at random: the model calls the default "
                       "riskier {auc} of the time, ties counting half.", auc=auc)
        case "campaign":
            return msg("Pick a buyer and a non-buyer at random: the model ranks the buyer first "
                       "{auc} of the time, ties counting half.", auc=auc)
    return msg("Pick one of the {events} and one of the {others} at random: the model ranks the "
               "former first {auc} of the time, ties counting half.",
               events=words.events, others=words.others, auc=auc)
# fmt: on


def auc_meaning(wording: Wording, auc: float) -> str:
    """What this AUC means, in the trade's words."""
    return ranks(wording.words, percent(auc, 0 if 0.01 < auc < 0.99 else None))


def baseline_name(wording: Wording, event_rate: float) -> str:
    """What calling every case the commoner class amounts to."""
    acts_on_all = -math.inf if wording.risk == "higher" else math.inf
    return wording.cutoff(acts_on_all if event_rate > 0.5 else -acts_on_all)


def typed_cutoff(wording: Wording, text: str) -> float:
    """The cutoff that was typed: a number, or the name of either end."""
    ends = {say(wording.cutoff(end)).lower(): end for end in (-math.inf, math.inf)}
    words = " ".join(text.lower().split())
    return ends[words] if words in ends else typed_number(text)


def scale_note(result: Evaluation) -> str:
    """Which counts are the data's own, when a volume has been planned."""
    study = result.study
    own, planned = study.sweep.total, study.volume
    if own == planned:
        return ""
    return msg(
        "The matrix counts the {own} {cases} in the data. Profit and the options are scaled to "
        "the planned {planned}.",
        own=count(own),
        cases=study.wording.words.cases,
        planned=count(planned),
    )


# Grids


def matrix(wording: Wording, point: Point, title: str = _MATRIX) -> Grid:
    """The confusion matrix, events first. A review band adds a column, and counts before review."""
    words, point = wording.words, wording.event.as_positive(point)
    columns = [(words.acted, point.tp, point.fp), (words.left, point.fn, point.tn)]
    if isinstance(point, Outcome) and point.policy.has_band:
        zones = zip((words.acted, words.reviewed, words.left), ZONES, strict=True)
        columns = [(verb, *point.zone(zone)) for verb, zone in zones]
    verbs, *classes = zip(*columns, strict=True)
    rows = [Row([name, *map(COUNT, own)]) for name, own in zip(words.classes, classes, strict=True)]
    return Grid(title, headings(msg("Outcome"), *map(sentence, verbs)), rows)


def thresholds(result: Evaluation) -> Grid:
    """The whole policy's figures at the memo's stops, as each group's cutoff moves in turn."""
    wording, policy, frame = result.study.wording, result.policy, result.disclosed_slider_table()
    keys, rows = [str(key) for key in frame if key not in ("group", "threshold")], []
    for line in frame.to_dict("records"):
        group, cutoff = line.get("group") or None, line["threshold"]
        cells = [group_name(policy, group)] if policy.groups else []
        figures = (wording.figure(key, line[key]) for key in keys)
        is_decided = cutoff == policy.of(group).threshold
        rows.append(Row([*cells, stop_name(result, group, cutoff), *figures], marked=is_decided))
    top = [Heading(policy.by or "", msg("the group that moves"), "group")] if policy.groups else []
    top += [Heading(msg("Cutoff"), key="cutoff"), *(Heading.of(wording, key) for key in keys)]
    return Grid(msg("Thresholds"), top, rows, thresholds_note(result))


def stop_name(result: Evaluation, group: str | None, cutoff: float) -> Cell:
    """A number, or at either end what is done, with any review that goes on there."""
    study, policy, wording = result.study, result.policy, result.study.wording
    if math.isfinite(cutoff):
        return wording.cutoff_cell(cutoff)
    own = policy.of(group).with_threshold(cutoff, study.sweep.direction)
    done = rule(wording, Policy(own))
    return bracketed(done, msg("in this group")) if policy.groups else done


def thresholds_frame(result: Evaluation) -> pd.DataFrame:
    """As `thresholds`, at every stop and under the engine's own names."""
    everyone_else = say(group_name(result.policy, None))
    return result.slider_table().replace({"group": {"": everyone_else}})


def thresholds_note(result: Evaluation) -> str:
    """What is held in a table of thresholds, and which cases its figures are for."""
    groups = msg(
        "Each row moves one group’s cutoff. The other groups are held as decided, and the figures "
        "are the whole policy’s."
    )
    band = msg(
        "The review band’s other edge is held, and the outcomes are as expected after review."
    )
    held = [groups] * bool(result.policy.groups) + [band] * result.policy.has_band
    return together([*held, volume_note(result.study, planned=False)])


def _metrics(
    wording: Wording, point: Point, keys: Iterable[str], *, explained: bool = False
) -> Grid:
    rows = []
    for key in keys:
        metric, reason = METRICS[key], point.why_undefined(key)
        value = (
            msg("undefined: {reason}", reason=reason)
            if reason
            else wording.figure(key, point.estimate(key))
        )
        plain = wording.name(key) if wording.technical(key) and key != "f1" else ""
        rows.append(
            Row([metric.name, value, *([metric.meaning, metric.formula] * explained)], plain)
        )
    more = headings(msg("Meaning"), msg("Formula")) * explained
    return Grid(
        msg("Metrics"), [Heading(msg("Metric")), Heading(msg("Value"), INTERVAL), *more], rows
    )


def _ranking(result: Evaluation) -> list[Grid]:
    """There is none for predicted classes."""
    if not result.study.has_scores:
        return []
    found = result.ranking
    figures: list[tuple[str, float | Estimate, str]] = [
        (msg("ROC AUC"), found.auc, msg("The chance that a positive outranks a negative.")),
        (msg("Gini"), found.gini, msg("2·AUC − 1: chance is 0, and perfect is 1.")),
        (
            msg("Average precision"),
            found.average_precision,
            msg("Precision, averaged over the positives."),
        ),
        (msg("KS"), found.ks, msg("The widest gap between recall and false positive rate.")),
    ]
    if why := why_not_delong([found]):
        plain = together([why, msg("This is the one that pROC and SAS print.")])
        figures.insert(1, (msg("With plain DeLong"), found.delong, plain))
    rows = [Row([name, DECIMAL(value), meaning]) for name, value, meaning in figures]
    top = headings(msg("Over all cutoffs"), msg("Value"), msg("Meaning"))
    return [Grid(msg("Ranking"), top, rows)]


# Charts


def _by_volume(result: Evaluation, table: pd.DataFrame, x: str, y: str) -> Plot:
    wording, colour = result.study.wording, model_colour(result.study)
    here = [result.point.after_review(x)], [result.point.after_review(y)]
    series = [
        Series(
            "guide", msg("Picking at random"), [0, 1], [1, 1] if y == "lift" else [0, 1], NEUTRAL
        ),
        Series("line", "", table[x].tolist(), table[y].tolist(), colour),
        Series("points", msg("Proposed"), *here, colour),
    ]
    return Plot(Axis.of(wording, x), Axis.of(wording, y), series)


def _by_cutoff(result: Evaluation, keys: Sequence[str]) -> go.Figure:
    table = result.curve()
    table = table[np.isfinite(table["threshold"])]
    figure = canvas({"title": msg("Cutoff")}, {"hoverformat": ".3f"}, height=340, legend=True)
    for place, key in enumerate(keys):
        # Metrics differ by dash and weight of one neutral pair, since colours stand for models.
        colour = (model_colour(result.study), NEUTRAL)[place // len(DASHES) % 2]
        add_line(
            figure,
            table["threshold"],
            table[key],
            colour,
            METRICS[key].name,
            dash=DASHES[place % 3],
        )
    if math.isfinite(result.threshold):
        figure.add_vline(result.threshold, line={"color": NEUTRAL, "width": 1.5})
    return figure
