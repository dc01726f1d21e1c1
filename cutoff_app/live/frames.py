"""A frame for each slider stop: finished text and positions, so the browser only looks them up."""

import math
from collections.abc import Callable
from dataclasses import dataclass
from functools import cache, partial

from cutoff_app.live.drawing import places
from cutoff_app.traffic import give_way
from cutoff_app.words import threshold as words
from cutoff_app.words.effects import Extent, effect_clause, extent_of
from cutoff_app.words.figures import COUNT, PERCENT, Style, between
from cutoff_app.words.grammar import sentence
from cutoff_app.words.voice import Wording
from metrics_core.base import Language, msg, say, spoken
from metrics_core.choice import Policy
from metrics_core.money import Payoff, Zone, estimates, measure, zone
from metrics_core.numeric import Array, Estimate
from metrics_core.study.sliding import Slider
from metrics_core.sweep import CELLS, METRICS, Points, Sweep, in_accuracy_trap, rare_caught

CARDS = ("precision", "recall", "specificity", "f1", "accuracy")
MATRIX: dict[str, tuple[Zone, bool]] = {
    "tp": ("flagged", True),
    "fp": ("flagged", False),
    "fn": ("passed", True),
    "tn": ("passed", False),
    "reviewed_positives": ("reviewed", True),
    "reviewed_negatives": ("reviewed", False),
}
"""Each cell's zone, and whether it holds positives. The counts are those before any review."""


def cells_of(policy: Policy) -> list[str]:
    return list(MATRIX if policy.has_band else CELLS)


def cell_name(wording: Wording, cell: str) -> str:
    if cell in CELLS:
        return wording.name(cell)
    return words.reviewed_name(wording, is_event=MATRIX[cell][1] == wording.event.is_positive)


def _in_cell(points: Points, cell: str) -> tuple[Array, Array]:
    """Its cases, and their share of their class."""
    name, is_positive = MATRIX[cell]
    sent = zone(points, name)
    if is_positive:
        return sent.cells.tp, sent.value("recall")
    return sent.cells.fp, sent.value("fpr")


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
    for key in (*CARDS, *(["profit"] if payoff else [])):
        give_way()
        style = wording.style(key)
        seen = slider.at(stops, subject.volume) if key == "profit" else points
        found = estimates(seen, key, payoff)
        frames[key] = [style.plain(one.value, to) for one in found]
        frames[f"{key}_range"] = _ranges(key, style, found, to)
    return frames


def pattern(write: Callable[..., str], blanks: int) -> Callable[..., str]:
    """A message said once, to be filled in at every stop. Braces in users' words stay as text."""
    marks = [f"\0{place}\1" for place in range(blanks)]
    said = say(write(*marks)).replace("{", "{{").replace("}", "}}")
    for place, mark in enumerate(marks):
        said = said.replace(mark, f"{{{place}}}")
    return said.format


def written(style: Style, values: Array) -> list[str]:
    to = spoken()
    return [style.plain(value, to) for value in values.tolist()]


def _effects(subject: Subject, points: Points, cutoffs: list[float], names: list[str]) -> list[str]:
    wording, slider = subject.wording, subject.slider
    keys = [wording.key(key) for key in words.RATES]
    if slider.review:
        keys = [keys[0], "reviewed_share", keys[1]]
    rates = [measure(points, key) for key in keys]

    @cache
    def form(extent: Extent, is_end: bool) -> Callable[..., str]:
        def write(cutoff: str, *shares: str) -> str:
            if slider.review:
                clause = words.band_clause(wording, *shares)
            else:
                clause = effect_clause(wording.words, extent, *shares)
            if not subject.has_scores:
                return words.as_predicted(clause)
            if slider.policy.groups:
                at = msg("“{rule}”", rule=cutoff) if is_end else cutoff
                return words.group_at_cutoff(slider.group, at, clause)
            return sentence(clause) if is_end else words.at_cutoff(cutoff, clause)

        return pattern(write, 1 + len(keys))

    rows = zip(names, *(written(PERCENT, rate) for rate in rates), strict=True)
    return [
        form(extent_of(acted), math.isinf(cutoff))(*row)
        for acted, cutoff, row in zip(rates[0].tolist(), cutoffs, rows, strict=True)
    ]


def _traps(wording: Wording, sweep: Sweep, points: Points, to: Language) -> list[str]:
    trap = partial(
        words.trap, wording, sweep.baseline_accuracy, wording.event.rate(sweep.event_rate)
    )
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
