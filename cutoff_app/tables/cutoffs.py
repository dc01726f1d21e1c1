"""Tables about cutoffs on one model."""

import math
from collections.abc import Iterable

import numpy as np

from cutoff_app.tables.grid import INTERVAL, Cell, Grid, Heading, Row, headings
from cutoff_app.words.figures import COUNT, DECIMAL, SCORE, count
from cutoff_app.words.grammar import sentence
from cutoff_app.words.voice import Wording
from metrics_core.base import msg
from metrics_core.choice import Outcome
from metrics_core.study.disclosure import disclosure_of
from metrics_core.study.sliding import shown_group, table_along
from metrics_core.study.study import Study
from metrics_core.sweep import CELLS, METRICS, Point, Ranking

MATRIX = msg("Confusion matrix")


def cutoff_cell(wording: Wording, threshold: float) -> Cell:
    return SCORE(threshold) if math.isfinite(threshold) else wording.cutoff(threshold)


def volume_note(study: Study, *, planned: bool) -> str:
    cases, own, total = Wording.of(study).words.cases, study.sweep.total, study.planned().total
    if planned and total != own:
        return msg(
            "The figures are for the planned {size} {cases}.", size=count(total), cases=cases
        )
    return msg("The figures are for the {size} {cases} in the data.", size=count(own), cases=cases)


def matrix(wording: Wording, point: Point, title: str = MATRIX) -> Grid:
    """With a review band it has a third column, and counts cases before review."""
    words, first = wording.words, wording.event.first
    tp, fp, fn, tn = (point.counts[wording.key(cell)] for cell in CELLS)
    columns = [(words.acted, tp, fp), (words.left, fn, tn)]
    if isinstance(point, Outcome) and point.policy.has_band:
        acted, left = first(point.zone("flagged"), point.zone("passed"))
        zones = (words.acted, acted), (words.reviewed, point.zone("reviewed")), (words.left, left)
        columns = [(verb, *first(*cases)) for verb, cases in zones]
    verbs, *classes = zip(*columns, strict=True)
    rows = [Row([name, *map(COUNT, own)]) for name, own in zip(words.classes, classes, strict=True)]
    return Grid(title, headings(msg("Outcome"), *map(sentence, verbs)), rows)


def metrics(
    wording: Wording, point: Point, keys: Iterable[str] = METRICS, *, explained: bool = True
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


def ranking(result: Ranking) -> Grid:
    rows = [
        Row(
            [
                msg("ROC AUC"),
                DECIMAL(result.auc),
                msg("The chance that a positive outranks a negative."),
            ]
        ),
        Row([msg("Gini"), DECIMAL(result.gini), msg("2·AUC − 1: chance is 0, and perfect is 1.")]),
        Row(
            [
                msg("Average precision"),
                DECIMAL(result.average_precision),
                msg("Precision, averaged over the positives."),
            ]
        ),
        Row(
            [
                msg("KS"),
                DECIMAL(result.ks),
                msg("The widest gap between recall and false positive rate."),
            ]
        ),
    ]
    return Grid(
        msg("Ranking"), headings(msg("Over all cutoffs"), msg("Value"), msg("Meaning")), rows
    )


def thresholds(study: Study) -> Grid:
    """Of the whole policy, along the cutoff that the slider moves, at the memo's stops."""
    wording, disclosure, group = Wording.of(study), disclosure_of(study), shown_group(study)
    stops, decided = disclosure.stops.get(group, np.empty(0)), study.plan.policy.of(group).threshold
    frame = table_along(study, disclosure.slider(study, group), stops)
    frame = frame.drop(columns="group", errors="ignore")
    keys = [str(key) for key in frame.columns[1:]]
    rows = [
        Row(
            [cutoff_cell(wording, cutoff), *map(wording.figure, keys, values)],
            marked=cutoff == decided,
        )
        for cutoff, *values in frame.to_numpy().tolist()
    ]
    top = [Heading(msg("Cutoff"), key="cutoff"), *(Heading.of(wording, key) for key in keys)]
    return Grid(msg("Thresholds"), top, rows, volume_note(study, planned=False))
