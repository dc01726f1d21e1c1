"""The scenes in which the line can be moved. They show the live panel's own frames."""

import numpy as np

from cutoff_app.live import drawing
from cutoff_app.live.frames import MATRIX, Subject, cells_of, pattern, written
from cutoff_app.live.panel import Panel, bars, matrix_layout
from cutoff_app.present.scene import Scale, Scene, Track
from cutoff_app.words import present as words
from cutoff_app.words.figures import count, percent
from metrics_core.base import msg
from metrics_core.money import Payoff, profit
from metrics_core.numeric import Array, multiples, round_step
from metrics_core.study.dots import Dots, profit_at_random

_ROW_SHARES = 0.38, 0.62
"""However rare a class is, its row has room for a figure and some dots."""


def _track(panel: Panel, slots: list[str], text: Track, places: Track) -> Track:
    said, placed = panel.content["text"], panel.content["places"]
    return {
        "text": {slot: said[slot] for slot in ("cutoff", "rule", *slots)} | text,
        "places": ({"reach": placed["reach"]} if "reach" in placed else {}) | places,
    }


def line(subject: Subject, panel: Panel, base: Array, dots: Dots) -> Scene:
    """The dots' positive class is the event."""
    wording, policy = subject.wording, subject.slider.policy
    cells = cells_of(policy)
    by_class = wording.event.first(dots, dots.swapped())[0]
    sent = by_class.sent(subject.slider.at(panel.stops))
    places = {cell: sent[MATRIX[cell]].tolist() for cell in cells}
    track = _track(panel, [*cells, "accuracy"], {"title": panel.content["text"]["effect"]}, places)
    values = {
        "baseline": percent(subject.sweep.baseline_accuracy),
        "rows": matrix_layout(wording, policy)[1],
        "share": np.clip(dots.in_proportion[0] / dots.total, *_ROW_SHARES),
        "bars": bars(subject, base, panel.stops) if subject.has_scores else None,
    }
    name = words.LINE if subject.has_scores else words.PREDICTIONS
    return Scene("line", name, "line", "", "", values, track)


def money(subject: Subject, panel: Panel, payoff: Payoff) -> Scene:
    wording, style = subject.wording, subject.wording.style("profit")
    points = subject.slider.at(panel.stops, subject.volume)
    earned = profit(points, payoff)
    chance = profit_at_random(subject.sweep.scaled_to(subject.volume), points, payoff)
    gaps = np.where(np.isclose(earned, chance, rtol=1e-9), 0, earned - chance)
    forms = {
        sign: pattern(lambda profit, gap, sign=sign: words.money_title(profit, gap, sign), 2)
        for sign in (-1, 0, 1)
    }
    texts = zip(np.sign(gaps), written(style, earned), written(style, abs(gaps)), strict=True)
    scale, along = _money_scale(earned, chance), np.linspace(0, 1, len(earned))
    track = _track(
        panel,
        ["profit"],
        {"title": [forms[s](*both) for s, *both in texts], "chance": written(style, chance)},
        {"y": scale(earned).clip(0).tolist(), "chance": scale(chance).clip(0).tolist()},
    )
    levels = multiples(round_step((scale.high - scale.low) / 4), scale.low, scale.high)
    values = {
        "model": drawing.line(along, scale(earned)),
        "chance": drawing.line(along, scale(chance)),
        "levels": [
            drawing.Tick(float(scale(level)), wording.money(level))
            for level in levels.tolist()
            if scale.low <= level <= scale.high
        ],
        "volume": msg("Profit for {n} {cases}", n=count(subject.volume), cases=wording.words.cases),
    }
    return Scene("money", words.MONEY, "money", "", "", values, track)


def _money_scale(earned: Array, chance: Array) -> Scale:
    """A ruinous end is cut off, or it would flatten the part where the choice lies."""
    both, alike = np.concatenate((earned, chance)), max(earned[0], earned[-1])
    top, gain = max(both.max(), 0), earned.max() - alike
    low = max(both.min(), min(alike, 0) - 1.5 * gain) if gain > 0 else both.min()
    low = min(low, 0)
    return Scale(float(low), float(top + 0.06 * ((top - low) or 1)))
