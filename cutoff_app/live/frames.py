"""What the live panel and Present draw from: a frame for each slider stop, and SVG paths.

A frame is finished text and positions, so the browser only looks them up.
"""

import math
import re
from collections.abc import Callable
from dataclasses import dataclass
from functools import cache, partial

import numpy as np
import pandas as pd

from cutoff_app.views.threshold import (
    RATES,
    Extent,
    as_predicted,
    at_cutoff,
    baseline_name,
    effect_clause,
    extent_of,
)
from metrics_core.base import Language, msg, quoted, say, spoken, together
from metrics_core.choice import Policy
from metrics_core.money import Payoff, Zone, estimates, measure, zone
from metrics_core.numeric import Array, Estimate, digits, multiples, round_step
from metrics_core.study import Evaluation, Slider
from metrics_core.sweep import (
    CELLS,
    METRICS,
    Histogram,
    Points,
    Sweep,
    in_accuracy_trap,
    rare_caught,
)
from metrics_core.wording import COUNT, PERCENT, Style, Wording, between, percent, score, sentence

MATRIX: dict[str, tuple[Zone, bool]] = {
    "tp": ("flagged", True),
    "fp": ("flagged", False),
    "fn": ("passed", True),
    "tn": ("passed", False),
    "reviewed_positives": ("reviewed", True),
    "reviewed_negatives": ("reviewed", False),
}
"""Each cell's zone, and whether it holds positives. The counts are those before any review."""
_SIDE = 1000
"""Of the square that paths are drawn in, whose origin is at top left."""
_TICKS = 10


@dataclass(frozen=True)
class Subject:
    """All that a panel's content depends on, besides its stops and the language."""

    wording: Wording
    sweep: Sweep
    """Of everyone."""
    slider: Slider
    volume: float
    payoff: Payoff | None
    has_scores: bool

    @classmethod
    def of(cls, result: Evaluation, group: str | None) -> "Subject":
        """With this group's cutoff on the slider."""
        study = result.study
        slider, volume = result.slider(group), study.planned().total
        return cls(study.wording, study.sweep, slider, volume, study.payoff, study.has_scores)


def cells_of(policy: Policy) -> list[str]:
    """The keys of `MATRIX` that a policy has."""
    return list(MATRIX if policy.has_band else CELLS)


def cell_name(wording: Wording, cell: str) -> str:
    """The plain name of one of the cells of `MATRIX`."""
    if cell in CELLS:
        return wording.name(cell)
    words, is_event = wording.words, MATRIX[cell][1] == wording.event.is_positive
    what = words.events if is_event else words.others
    return sentence(msg("{what} to {review}", what=what, review=words.review))


def _in_cell(points: Points, cell: str) -> tuple[Array, Array]:
    """Its cases, and their share of their class."""
    name, is_positive = MATRIX[cell]
    sent = zone(points, name)
    if is_positive:
        return sent.cells.tp, sent.value("recall")
    return sent.cells.fp, sent.value("fpr")


def text_frames(subject: Subject, stops: Array) -> dict[str, list[str]]:
    """For each slot of the panel, its text at each stop, in the language spoken."""
    wording, slider, payoff = subject.wording, subject.slider, subject.payoff
    to, points, cutoffs = spoken(), slider.at(stops), stops.tolist()
    names = [say(wording.cutoff(cutoff)) for cutoff in cutoffs]
    rule = pattern(lambda at: sentence(wording.rule_at(at)), 1)
    frames = {
        "cutoff": names,
        "rule": [
            rule(name) if math.isfinite(cutoff) else say(sentence(name))
            for cutoff, name in zip(cutoffs, names, strict=True)
        ],
        "effect": _effects(subject, points, cutoffs, names),
        "trap": _traps(wording, subject.sweep, points, to),
    }
    if slider.review:
        frames["rule"] = names  # with a band, the moving cutoff is not the whole rule
    of_row = pattern(lambda share: msg("{share} of row", share=share), 1)
    for cell in cells_of(slider.policy):
        cases, shares = _in_cell(points, cell)
        frames[cell] = written(COUNT, cases)
        frames[f"{cell}_share"] = list(map(of_row, written(PERCENT, shares)))
    for key in (*wording.record.cards, *(["profit"] if payoff else [])):
        style = wording.style(key)
        if payoff and key == "profit":
            found = slider.profit_estimates(stops, payoff, subject.volume)
        else:
            found = estimates(points, key)
        frames[key] = [style.plain(one.value, to) for one in found]
        frames[f"{key}_range"] = _ranges(key, style, found, to)
    return frames


def parts_of(write: Callable[..., str], blanks: int) -> list[str | int]:
    """A message said once, as its text with the number of each blank in between."""
    marks = [f"\0{place}\1" for place in range(blanks)]
    parts = re.split(f"({'|'.join(marks)})", say(write(*marks)))
    return [marks.index(part) if place % 2 else part for place, part in enumerate(parts)]


def pattern(write: Callable[..., str], blanks: int) -> Callable[..., str]:
    """A message said once, to be filled in at every stop. Braces in users' words stay as text."""
    return "".join(
        f"{{{part}}}" if isinstance(part, int) else part.replace("{", "{{").replace("}", "}}")
        for part in parts_of(write, blanks)
    ).format


def written(style: Style, values: Array) -> list[str]:
    """Each value as text, in the language spoken."""
    to = spoken()
    return [style.plain(value, to) for value in values.tolist()]


def _effects(subject: Subject, points: Points, cutoffs: list[float], names: list[str]) -> list[str]:
    wording, slider = subject.wording, subject.slider
    keys = [wording.key(key) for key in RATES]
    if slider.review:
        keys = [keys[0], "reviewed_share", keys[1]]
    rates = [measure(points, key) for key in keys]

    @cache
    def form(extent: Extent, is_end: bool) -> Callable[..., str]:
        def write(cutoff: str, *shares: str) -> str:
            if slider.review:
                clause = _band_clause(wording, *shares)
            else:
                clause = effect_clause(wording.words, extent, *shares)
            if not subject.has_scores:
                return as_predicted(clause)
            if slider.policy.groups:
                at = msg("“{rule}”", rule=cutoff) if is_end else cutoff
                return _group_at_cutoff(slider.group, at, clause)
            return sentence(clause) if is_end else at_cutoff(cutoff, clause)

        return pattern(write, 1 + len(keys))

    rows = zip(names, *(written(PERCENT, rate) for rate in rates), strict=True)
    return [
        form(extent_of(acted), math.isinf(cutoff))(*row)
        for acted, cutoff, row in zip(rates[0].tolist(), cutoffs, rows, strict=True)
    ]


def _band_clause(wording: Wording, acted: str, reviewed: str, recall: str) -> str:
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


def _group_at_cutoff(group: str | None, cutoff: str, clause: str) -> str:
    """The clause is about everyone, and the cutoff is one group's. None is everyone else."""
    if group is None:
        return msg("With everyone else at {cutoff}, in all {effect}", cutoff=cutoff, effect=clause)
    name = quoted(group)
    return msg(
        "With {group} at {cutoff}, in all {effect}", group=name, cutoff=cutoff, effect=clause
    )


def _trap(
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


def _traps(wording: Wording, sweep: Sweep, points: Points, to: Language) -> list[str]:
    trap = partial(_trap, wording, sweep.baseline_accuracy, wording.event.rate(sweep.event_rate))
    finds_none, finds_some = pattern(trap, 1), pattern(trap, 2)
    accuracy, caught = points.value("accuracy").tolist(), rare_caught(sweep, points).tolist()
    return [
        (finds_some if found else finds_none)(PERCENT.plain(right, to), PERCENT.plain(found, to))
        if trapped
        else ""
        for trapped, right, found in zip(
            in_accuracy_trap(sweep, points), accuracy, caught, strict=True
        )
    ]


def _ranges(key: str, style: Style, found: list[Estimate], to: Language) -> list[str]:
    likely = pattern(lambda *ends: msg("likely {range}", range=between(*ends)), 2)

    def text(one: Estimate) -> str:
        if one.low < one.high:
            return likely(style.plain(one.low, to), style.plain(one.high, to))
        return say(METRICS[key].undefined) if math.isnan(one.value) else ""

    return list(map(text, found))


def position_frames(slider: Slider, stops: Array) -> dict[str, list[float | None]]:
    """Where the markers and the band's far edge stand, and how dark each cell is, from 0 to 1."""
    points = slider.at(stops)
    frames = {key: points.value(key) for key in ("recall", "fpr", "precision")}
    frames |= {cell: _in_cell(points, cell)[1] for cell in cells_of(slider.policy)}
    if slider.review_threshold is not None:
        frames["reach"] = places(stops, slider.reach(stops))
    return {
        key: [None if math.isnan(v) else v for v in values.round(4).tolist()]
        for key, values in frames.items()
    }


def line(x: Array, y: Array) -> str:
    """An SVG path through points whose coordinates run from 0 to 1."""
    corners = zip((x * _SIDE).tolist(), ((1 - y) * _SIDE).tolist(), strict=True)
    return "M" + "L".join(f"{across:.1f} {down:.1f}" for across, down in corners)


def roc_path(table: pd.DataFrame) -> str:
    """The ROC curve of a threshold table."""
    return line(table["fpr"].to_numpy(), table["recall"].to_numpy())


def pr_path(table: pd.DataFrame) -> str:
    """The precision-recall curve in steps, as average precision counts it."""
    defined = table.dropna(subset="precision")
    recall, precision = defined["recall"].to_numpy(), defined["precision"].to_numpy()
    return line(np.append(0, np.repeat(recall, 2)[:-1]), np.repeat(precision, 2))


def bars_path(histogram: Histogram, shares: Array, stops: Array, *, upward: bool) -> str:
    """One class's bars, from the middle line up or down, scaled to its own tallest."""
    if not np.any(shares > 0):
        return ""
    edges = np.searchsorted(stops, histogram.edges) / (len(stops) - 1) * _SIDE
    widths = np.diff(edges)
    density = shares / np.maximum(widths, np.median(widths))
    heights = density / density.max() * _SIDE / 2 * (-1 if upward else 1)
    # A bar that holds anything at all stays visible.
    heights = np.where(shares > 0, np.copysign(np.maximum(np.abs(heights), 12), heights), 0)
    return "".join(
        f"M{left + width * 0.06:.1f} {_SIDE / 2}v{height:.0f}h{width * 0.88:.1f}v{-height:.0f}z"
        for left, width, height in zip(edges, widths, heights, strict=False)
        if height
    )


def places(stops: Array, scores: Array) -> Array:
    """From 0 to 1 along the slider. A score between two stops stands midway."""
    after = np.searchsorted(stops, scores)
    is_stop = stops.take(after, mode="clip") == scores
    return np.clip((after - 0.5 * ~is_stop) / max(len(stops) - 1, 1), 0, 1).round(4)


@dataclass(frozen=True)
class Tick:
    """A labelled mark on a scale."""

    place: float
    """From 0 to 1 along the slider."""
    text: str


def ticks(stops: Array, base: Array) -> list[Tick]:
    """Even steps of score if they spread along the slider, else the roundest `base` stops."""
    places, inner = np.linspace(0, 1, len(stops)), base[np.isfinite(base)]
    values = inner
    if len(inner) > _TICKS:
        values = multiples(round_step(inner[-1] / _TICKS - inner[0] / _TICKS), inner[0], inner[-1])
        values = values[(inner[0] <= values) & (values <= inner[-1])]
        if np.diff([0, *places[np.searchsorted(stops, values)], 1]).max() > 0.25:
            values = np.array(
                [min(part.tolist(), key=digits) for part in np.array_split(inner, _TICKS)]
            )
    found: list[Tick] = []
    for value, place in zip(values.tolist(), places[np.searchsorted(stops, values)], strict=True):
        if not found or place - found[-1].place >= 0.06:
            found.append(Tick(place, score(value)))
    return found
