"""The scenes of Present: the answer, the cases and the model, the moving line, and the proof."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import partial
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from cutoff_app.live import captions, frames
from cutoff_app.live.frames import MATRIX, cells_of, pattern, written
from cutoff_app.live.panel import Panel, bars, matrix_layout
from cutoff_app.views import over_time, recheck
from cutoff_app.views.decide import (
    alerts_of,
    headline,
    what_changes,
)
from cutoff_app.views.holdout import holdout_verdict, what_happened
from cutoff_app.views.options import option_name
from cutoff_app.views.policy import rule, volume_note
from cutoff_app.views.tiers import spread
from cutoff_app.views.versus import key_figures, rows_name, rule_headings
from metrics_core.base import listed, msg, say, together
from metrics_core.choice import Option
from metrics_core.money import Payoff
from metrics_core.monitor import History
from metrics_core.numeric import Array, Estimate, multiples, round_step
from metrics_core.study import (
    PAIRS,
    Dots,
    Evaluation,
    Pairs,
    Scenario,
    TierResult,
    profit_at_random,
)
from metrics_core.sweep import METRICS, Sweep, slider_stops, spread_splits
from metrics_core.wording import (
    COUNT,
    PERCENT,
    WHOLE,
    Wording,
    bracketed,
    count,
    lowered,
    percent,
    sentence,
)

_SWEEP_FRAMES, _SWEEP_MS, _FIRST_PAUSE_MS = 240, 7000, 1100
_SLOW_PAIRS, _SLOW_MS, _QUICK_MS = 4, 2000, 70
_ROW_SHARES = 0.38, 0.62
"""However rare a class is, its row has room for a figure and some dots."""
_MOST_OPTIONS, _MOST_LABELS, _MOST_PERIODS = 6, 10, 60
_LETTERS_ACROSS = 90
"""How many fit under the periods' bars."""
_TONES = {"today": "today", "baseline": "plain"}

Track = dict[str, Any]
"""Frames: under `text` and `places`, a list for each slot with an entry for each frame."""


@dataclass(frozen=True)
class Scene:
    """One screen of Present."""

    key: str
    name: str
    body: str
    """The macro in scenes.html that draws it."""
    title: str
    """With a track, this may be empty, and the track's `title` is shown."""
    note: str = ""
    values: Mapping[str, object] = field(default_factory=dict)
    """For the macro."""
    track: Track | None = None
    """The slider picks its frame, unless it has `pauses`: then it plays by itself."""
    warning: str = ""


@dataclass(frozen=True)
class _Scale:
    """From a figure to a height between 0 and 1."""

    low: float
    high: float

    @classmethod
    def around(cls, figures: Sequence[Estimate]) -> "_Scale":
        """Taking in zero, since bars start there."""
        ends = [0, *(x for e in figures for x in (e.value, e.low, e.high) if math.isfinite(x))]
        return cls(min(ends), max(ends))

    def __call__(self, values: ArrayLike) -> Array:
        return np.round(np.subtract(values, self.low) / ((self.high - self.low) or 1), 4)


@dataclass(frozen=True)
class _Bar:
    """One figure of a bar chart, with its interval."""

    name: str
    text: str
    figure: Estimate
    tone: str = "plain"
    """A class in stage.css."""
    aside: str = ""

    def style(self, scale: _Scale) -> str:
        """Where it starts and ends, and where its interval does."""
        value = 0 if math.isnan(self.figure.value) else self.figure.value
        low, high = (x if math.isfinite(x) else value for x in (self.figure.low, self.figure.high))
        heights = scale([min(value, 0), max(value, 0), low, high, max(high, 0), 0])
        names = ("foot", "head", "low", "high", "top", "zero")
        return ";".join(f"--{name}:{x}" for name, x in zip(names, heights, strict=True))


# The cases and the model. The positive class of each sweep is the event.


def lineup_stops(sweep: Sweep, dots: Dots) -> Array:
    """The slider's, less the empty stretches at its ends, so that the dots fill the screen."""
    stops, scores = slider_stops(sweep), np.concatenate((dots.positives, dots.negatives))
    first, last = np.searchsorted(stops, [scores.min(), scores.max()])
    margin = 1 + (last - first) // 50
    return np.union1d(stops[max(first - margin, 0) : last + margin], [-np.inf, np.inf])


def cases(wording: Wording, sweep: Sweep, dots: Dots) -> Scene:
    """The cases as a crowd of dots."""
    title = captions.cases_title(wording, dots.total, dots.in_proportion[0], sweep.event_rate)
    note = captions.cases_note(wording, dots.total, sweep.total)
    figures = [
        (wording.words.classes[0], percent(sweep.event_rate), "event"),
        (wording.words.classes[1], percent(1 - sweep.event_rate), "other"),
    ]
    return Scene("cases", captions.CASES, "crowd", title, note, {"figures": figures})


def doing_nothing(result: Evaluation) -> Scene:
    """How accurate it is to take every case for the commoner class, and what that costs."""
    wording, sweep = result.study.wording, result.study.event_sweep
    accuracy, rate = sweep.baseline_accuracy, sweep.event_rate
    classes = [(wording.words.events, "event"), (wording.words.others, "other")]
    (rare, tone), (common, _) = classes if rate <= 0.5 else classes[::-1]
    everyone = msg("All {n}", n=count(min(sweep.positives, sweep.negatives)))
    figures: list[tuple[str, str, str]] = [
        (msg("Accuracy"), percent(accuracy), "plain"),
        (sentence(msg("{rare} that it gets wrong", rare=rare)), everyone, tone),
    ]
    if result.study.payoff and (lost := result.gain_over_no_model) > 0:
        name = msg(
            "{profit} lost on these rows, against the proposed rule", profit=wording.name("profit")
        )
        figures.append((name, wording.money(lost), "wrong"))
    title = captions.nothing_title(wording, rate, accuracy)
    note = captions.nothing_note(rare, common, accuracy)
    return Scene(
        "nothing", captions.NOTHING, "crowd", title, note, {"figures": figures, "lit": tone}
    )


def score(wording: Wording, sweep: Sweep) -> Scene:
    """The dots, lined up by score."""
    note = captions.score_note(wording, sweep.ranking.auc)
    return Scene("score", captions.SCORE, "score", captions.score_title(wording), note)


def curve(wording: Wording, sweep: Sweep, auc: float, dots: Dots, stops: Array) -> Scene:
    """The ROC curve, drawn as the line sweeps across the dots."""
    splits = spread_splits(sweep, _SWEEP_FRAMES)
    points = sweep.splits(splits)
    recall, fpr, sent = points.value("recall"), points.value("fpr"), dots.sent(points)
    track = {
        "text": {"up": written(PERCENT, recall), "right": written(PERCENT, fpr)},
        "places": {
            "at": frames.places(stops, sweep.boundaries(splits)).tolist(),
            "x": fpr.round(4).tolist(),
            "y": recall.round(4).tolist(),
            "events": sent["flagged", True].tolist(),
            "others": sent["flagged", False].tolist(),
        },
        "pauses": [_FIRST_PAUSE_MS] + [min(_SWEEP_MS / len(splits), 500)] * (len(splits) - 1),
    }
    values = {
        "area": frames.line(fpr, recall) + "V1000Z",
        "auc": captions.auc_text(auc),
        "is_reversed": auc < 0.5,
    }
    title, note = captions.curve_title(wording), captions.curve_note(auc)
    return Scene("curve", captions.CURVE, "curve", title, note, values, track)


def pairs(wording: Wording, sweep: Sweep, auc: float, stops: Array) -> Scene:
    """The AUC as pairs drawn at random: the first few one by one, and the rest ever faster."""
    drawn, sizes = Pairs.of(sweep), np.unique(np.geomspace(1, PAIRS, 110).round().astype(int))
    shares, credit = drawn.share_right[sizes - 1], drawn.credit[sizes - 1]
    so_far = pattern(lambda n: msg("Pairs drawn: {n}", n=n), 1)
    slow = _SLOW_MS * 0.62 ** np.maximum(np.arange(len(sizes)) - _SLOW_PAIRS + 1, 0)
    track = {
        "text": {
            "verdict": [say(captions.PAIR_VERDICTS[one]) for one in credit.tolist()],
            "share": written(PERCENT, shares),
            "drawn": list(map(so_far, written(COUNT, sizes))),
        },
        "places": {
            "event": frames.places(stops, drawn.positives[sizes - 1]).tolist(),
            "other": frames.places(stops, drawn.negatives[sizes - 1]).tolist(),
            "credit": credit.tolist(),
            "x": (np.log(sizes) / np.log(PAIRS)).round(4).tolist(),
            "y": shares.round(4).tolist(),
        },
        "pauses": np.maximum(slow, _QUICK_MS).round().tolist(),
    }
    marks = [frames.Tick(np.log(n) / np.log(PAIRS), count(n)) for n in (1, 10, 100, 1000)]
    values = {"level": auc, "auc": captions.auc_text(auc), "marks": marks}
    title, note = captions.pairs_title(auc), captions.pairs_note(wording, auc)
    return Scene("pairs", captions.CURVE, "pairs", title, note, values, track)


# The scenes in which the line can be moved. They show the live panel's own frames.


def _track(panel: Panel, slots: list[str], text: Track, places: Track) -> Track:
    said, placed = panel.content["text"], panel.content["places"]
    return {
        "text": {slot: said[slot] for slot in ("cutoff", "rule", *slots)} | text,
        "places": ({"reach": placed["reach"]} if "reach" in placed else {}) | places,
    }


def whose(result: Evaluation, *, planned: bool) -> str:
    """Which cases a scene counts. It is empty if they are the answer's."""
    study, versus = result.study, result.versus
    size = study.volume if planned else study.sweep.total
    if versus.is_apart:
        return msg("{n} {cases} that choose", n=count(size), cases=study.wording.words.cases)
    return "" if size == versus.total else volume_note(study, planned=planned)


def line(panel: Panel, dots: Dots, rows: str) -> Scene:
    """The dots in the cells of the matrix, at each stop. Their positive class is the event."""
    subject, wording, policy = panel.subject, panel.subject.wording, panel.subject.slider.policy
    cells = cells_of(policy)
    by_class = wording.event.as_positive(dots)
    sent = by_class.sent(subject.slider.at(panel.stops))
    places = {cell: sent[MATRIX[cell]].tolist() for cell in cells}
    track = _track(panel, [*cells, "accuracy"], {"title": panel.content["text"]["effect"]}, places)
    values = {
        "baseline": percent(subject.sweep.baseline_accuracy),
        "whose": rows,
        "rows": matrix_layout(wording, policy)[1],
        "share": np.clip(dots.in_proportion[0] / dots.total, *_ROW_SHARES),
        "bars": bars(subject, panel.base, panel.stops) if panel.slides else None,
    }
    name = captions.LINE if subject.has_scores else captions.PREDICTIONS
    return Scene("line", name, "line", "", "", values, track)


def money(panel: Panel, payoff: Payoff, rows: str) -> Scene:
    """The profit at each stop, beside that of picking as many at random."""
    subject, wording = panel.subject, panel.subject.wording
    style = wording.style("profit")
    points = subject.slider.at(panel.stops, subject.volume)
    earned = subject.slider.profits(panel.stops, payoff, subject.volume)
    chance = profit_at_random(subject.sweep.scaled_to(subject.volume), points, payoff)
    gaps = np.where(np.isclose(earned, chance, rtol=1e-9), 0, earned - chance)
    forms = {
        sign: pattern(partial(captions.money_title, wording, sign=sign), 2) for sign in (-1, 0, 1)
    }
    texts = zip(np.sign(gaps), written(style, earned), written(style, abs(gaps)), strict=True)
    scale, along = _money_scale(earned, chance), np.linspace(0, 1, len(earned))
    track = _track(
        panel,
        [],
        {
            "title": [forms[s](*both) for s, *both in texts],
            "profit": written(style, earned),
            "chance": written(style, chance),
        },
        {"y": scale(earned).clip(0).tolist(), "chance": scale(chance).clip(0).tolist()},
    )
    levels = multiples(round_step((scale.high - scale.low) / 4), scale.low, scale.high)
    volume = msg(
        "{profit} for {n} {cases}",
        profit=wording.name("profit"),
        n=count(subject.volume),
        cases=wording.words.cases,
    )
    values = {
        "model": frames.line(along, scale(earned)),
        "chance": frames.line(along, scale(chance)),
        "levels": [
            frames.Tick(float(scale(level)), wording.money(level))
            for level in levels.tolist()
            if scale.low <= level <= scale.high
        ],
        "volume": bracketed(wording.name("profit"), rows) if rows else volume,
    }
    name = captions.MONEY if wording.is_money else wording.name("profit")
    return Scene("money", name, "money", "", "", values, track)


def _money_scale(earned: Array, chance: Array) -> _Scale:
    """A ruinous end is cut off, or it would flatten the part where the choice lies."""
    both, alike = np.concatenate((earned, chance)), max(earned[0], earned[-1])
    top, gain = max(both.max(), 0), earned.max() - alike
    low = max(both.min(), min(alike, 0) - 1.5 * gain) if gain > 0 else both.min()
    low = min(low, 0)
    return _Scale(float(low), float(top + 0.06 * ((top - low) or 1)))


# The scenes about the proposed policy: what else could be chosen, and whether it holds.


def _charted(bars: Sequence[_Bar], caption: str, level: _Bar | None = None) -> dict[str, object]:
    scale = _Scale.around([bar.figure for bar in (*bars, level) if bar])
    return {"bars": bars, "scale": scale, "caption": caption, "level": level}


def answer(result: Evaluation) -> Scene:
    """Decide's headline, over what the two rules earn or catch, and the key figures."""
    versus, wording = result.versus, result.study.wording
    key = "profit" if result.study.payoff else wording.key("tp")
    both = zip(rule_headings(versus), versus.figures(key), ("today", "proposed"), strict=False)
    bars = [
        _Bar(top.text, wording.style(key).write(value), Estimate(value), tone, top.note)
        for top, value, tone in both
    ]
    caption = bracketed(wording.name(key), lowered(rows_name(versus)))
    values = _charted(bars, caption) | {"figures": key_figures(result)}
    warning = together(one.message for one in alerts_of(result) if one.tone != "good")
    title, note = headline(result), what_changes(result)
    name = captions.ANSWER if result.is_advised and result.is_at_best else captions.PROPOSAL
    return Scene("answer", name, "answer", title, note, values, warning=warning)


def _shown_options(options: Sequence[Option]) -> list[Option]:
    """As many as can be read across a room. Today comes first, and no model last."""
    proposed, *rest = options
    today, alike = ([one for one in rest if one.kind == kind] for kind in ("today", "baseline"))
    others = [one for one in rest if one.kind not in ("today", "baseline")]
    return [*today, replace(proposed, kind="proposed"), *others][
        : _MOST_OPTIONS - len(alike)
    ] + alike


def _option_bar(study: Scenario, option: Option) -> _Bar:
    wording, pin = study.wording_of(option.pin.model), option.pin
    figure = option.profit or Estimate(getattr(option.point, wording.key("tp")))
    text = (wording.style("profit") if option.profit else WHOLE).write(figure.value)
    how: str = msg("no model")
    if option.kind != "baseline":
        how = "" if study.data.models[pin.model].is_class else rule(wording, pin.policy)
    remarks = [how, "" if pin.model == study.plan.model else pin.model]
    remarks.append("" if option.within_limits else msg("breaks a limit"))
    if option.kind == "proposed":
        return _Bar(msg("Proposed"), text, figure, "proposed", listed(remarks))
    tone = _TONES.get(option.kind, "option")
    return _Bar(option_name(study, option), text, figure, tone, listed(remarks))


def choice(result: Evaluation, offered: Sequence[Option]) -> Scene:
    """The proposed rule beside today's and the other options."""
    study, wording, options = result.study, result.study.wording, _shown_options(offered)
    bars = {option.key: _option_bar(study, option) for option in options}
    keys = (wording.words.bold, "tp", "fp") if study.payoff else (wording.words.bold, "fp", "fn")
    rows = [
        (wording.name(key), [WHOLE.write(getattr(one.point, key)) for one in options])
        for key in map(wording.key, keys)
    ]
    if any(one.pin.policy.has_band for one in options):
        reviewed = [WHOLE.write(getattr(one.point, "reviewed", 0)) for one in options]
        after = [(msg("{name}, after review", name=name), figures) for name, figures in rows[1:]]
        rows = [rows[0], (msg("To review"), reviewed), *after]
    name = wording.name(wording.key("tp"))
    if study.payoff:
        has_holdout = study.predictions.holdout is not None
        name = wording.name("profit")
        name = bracketed(name, msg("on the rows that choose")) if has_holdout else name
    volume = msg("For {n} {cases}", n=count(study.volume), cases=wording.words.cases)
    proposed = next(one for one in options if one.kind == "proposed")
    return Scene(
        "choice",
        captions.CHOICE,
        "choice",
        captions.choice_title(wording, proposed, has_scores=study.has_scores),
        msg("This is what other rules would do."),
        _charted(list(bars.values()), name) | {"rows": rows, "volume": volume},
    )


def held_out(result: Evaluation) -> Scene | None:
    """The aim on the rows that chose and on those held out. None if there are none."""
    holdout, verdict, wording = result.holdout, holdout_verdict(result), result.study.wording
    if not (holdout and verdict):
        return None
    key, chosen, held_out = holdout.aim, holdout.chosen, holdout.held_out
    if key == "youden":  # it only stands in for an aim, and means nothing to a room
        key = wording.key("recall")
        chosen, held_out = result.point.estimate(key), holdout.outcome.estimate(key)
    write, tone = wording.style(key).write, "short" if holdout.verdict < 0 else "proposed"
    bars = [
        _Bar(msg("Rows that chose"), write(chosen.value), chosen),
        _Bar(msg("Rows held out"), write(held_out.value), held_out, tone),
    ]
    name = wording.name(key)
    if key not in METRICS:
        size = count(result.study.volume)
        name = msg("{figure} for {n} {cases}", figure=name, n=size, cases=wording.words.cases)
    values = _charted(bars, msg("{figure}, with 95% intervals", figure=name))
    title = captions.holdout_title(wording, holdout)
    note = together([what_happened(wording, holdout), verdict.message])
    return Scene("held_out", captions.EVIDENCE, "bars", title, note, values)


def letters(text: str) -> float:
    """Its width. A character that takes three bytes is about twice as wide as a Latin one."""
    return (len(text) + len(text.encode())) / 2


def periods(wording: Wording, history: History | None, *, disclosed: bool) -> Scene | None:
    """Each period against the promise. None without two periods, or without outcomes."""
    if (
        history is None
        or len(history.timeline.spans) < 2
        or (disclosed and not history.may_disclose)
    ):
        return None
    key = history.followed[0]
    actual = history.disclosed(key) if disclosed else history.actual(key)
    write = wording.style(key).write
    if not actual.known.any():
        return None
    line, short = history.timeline, history.fell_short(key)
    shown = range(len(line.spans))[-_MOST_PERIODS:]
    names = [say(line.spans[at].name(line.period)) for at in shown]
    every = math.ceil(len(shown) / max(_LETTERS_ACROSS // (max(map(letters, names)) + 1), 1))
    bars = [
        _Bar(
            "" if place % every else names[place],
            write(actual[at].value) if len(shown) <= _MOST_LABELS else "",
            actual[at],
            "short" if short[at] and actual.known[at] else "option",
        )
        for place, at in enumerate(shown)
    ]
    promised = history.expected(key)[-1].value
    level = _Bar(recheck.reference(history.references[-1][1]), write(promised), Estimate(promised))
    values = _charted(bars, over_time.per_unit(wording, key), level)
    title, note = over_time.headline(wording, history), over_time.subject(wording, history)
    return Scene("periods", captions.EVIDENCE, "bars", title, note, values)


def tiers(result: TierResult | None) -> Scene | None:
    """The event rate in each tier. None unless two tiers have cases to show."""
    if result is None:
        return None
    wording, plan, found = result.study.wording, result.plan, result.tiers
    bars = [
        _Bar(
            plan.offers[at].name,
            PERCENT.write(found[at].observed.value),
            found[at].observed,
            "event",
            PERCENT.write(found[at].share),
        )
        for at in wording.tier_order(len(found))
        if found[at].cases and found[at].raw_cases >= result.smallest
    ]
    if len(bars) < 2:
        return None
    caption = msg(
        "{rate} in each tier, and under it the tier’s share of {cases}",
        rate=wording.words.names["event_rate"],
        cases=wording.words.cases,
    )
    title, note = spread(wording, plan, found, result.smallest), captions.tiers_note(wording)
    return Scene("tiers", captions.EVIDENCE, "bars", title, note, _charted(bars, caption))
