"""The scenes about the cases and the model."""

import numpy as np

from cutoff_app.live import drawing
from cutoff_app.live.frames import pattern, written
from cutoff_app.present.scene import Scene
from cutoff_app.words import present as words
from cutoff_app.words.figures import COUNT, PERCENT, count, percent
from cutoff_app.words.grammar import sentence
from cutoff_app.words.voice import Wording
from metrics_core.base import msg, say
from metrics_core.money import profit
from metrics_core.numeric import Array
from metrics_core.study.dots import PAIRS, Dots, Pairs
from metrics_core.study.policy import outcome_of
from metrics_core.study.study import Study
from metrics_core.sweep import Sweep, slider_stops, spread_splits

_SWEEP_FRAMES, _SWEEP_MS, _FIRST_PAUSE_MS = 240, 7000, 1100
_SLOW_PAIRS, _SLOW_MS, _QUICK_MS = 4, 2000, 70


def lineup_stops(sweep: Sweep, dots: Dots) -> Array:
    """The slider's, less the empty stretches at its ends, so that the dots fill the screen."""
    stops, scores = slider_stops(sweep), np.concatenate((dots.positives, dots.negatives))
    first, last = np.searchsorted(stops, [scores.min(), scores.max()])
    margin = 1 + (last - first) // 50
    return np.union1d(stops[max(first - margin, 0) : last + margin], [-np.inf, np.inf])


def cases(wording: Wording, sweep: Sweep, dots: Dots) -> Scene:
    """Here and below, the sweep's positive class is the event."""
    title = words.cases_title(wording, dots.total, dots.in_proportion[0], sweep.event_rate)
    note = words.cases_note(wording, dots.total, sweep.total)
    figures = [
        (wording.words.classes[0], percent(sweep.event_rate), "event"),
        (wording.words.classes[1], percent(1 - sweep.event_rate), "other"),
    ]
    return Scene("cases", words.CASES, "crowd", title, note, {"figures": figures})


def doing_nothing(study: Study) -> Scene:
    wording, sweep = Wording.of(study), study.event_sweep
    accuracy, rate = sweep.baseline_accuracy, sweep.event_rate
    classes = [(wording.words.events, "event"), (wording.words.others, "other")]
    (rare, tone), (common, _) = classes if rate <= 0.5 else classes[::-1]
    everyone = msg("All {n}", n=count(min(sweep.positives, sweep.negatives)))
    figures: list[tuple[str, str, str]] = [
        (msg("Accuracy"), percent(accuracy), "plain"),
        (sentence(msg("{rare} that it gets wrong", rare=rare)), everyone, tone),
    ]
    if payoff := study.payoff:
        planned = study.planned()
        alike = planned.at_each([sweep.nobody if rate <= 0.5 else sweep.everyone])
        proposed = outcome_of(study, volume=planned.total).points
        lost = (profit(proposed, payoff) - profit(alike, payoff)).item()
        if lost > 0:
            name = msg("Profit lost on these rows, against the proposed rule")
            figures.append((name, wording.money(lost), "wrong"))
    title = words.nothing_title(wording, rate, accuracy)
    note = words.nothing_note(rare, common, accuracy)
    return Scene("nothing", words.NOTHING, "crowd", title, note, {"figures": figures, "lit": tone})


def score(wording: Wording, sweep: Sweep) -> Scene:
    note = words.score_note(wording, sweep.ranking.auc)
    return Scene("score", words.SCORE, "score", words.score_title(wording), note)


def curve(wording: Wording, sweep: Sweep, dots: Dots, stops: Array) -> Scene:
    splits = spread_splits(sweep, _SWEEP_FRAMES)
    points = sweep.splits(splits)
    recall, fpr, sent = points.value("recall"), points.value("fpr"), dots.sent(points)
    track = {
        "text": {"up": written(PERCENT, recall), "right": written(PERCENT, fpr)},
        "places": {
            "at": drawing.places(stops, sweep.boundaries(splits)).tolist(),
            "x": fpr.round(4).tolist(),
            "y": recall.round(4).tolist(),
            "events": sent["flagged", True].tolist(),
            "others": sent["flagged", False].tolist(),
        },
        "pauses": [_FIRST_PAUSE_MS] + [min(_SWEEP_MS / len(splits), 500)] * (len(splits) - 1),
    }
    values = {
        "area": drawing.line(fpr, recall) + "V1000Z",
        "auc": words.auc_text(sweep.roc_auc),
        "is_reversed": sweep.roc_auc < 0.5,
    }
    title, note = words.curve_title(wording), words.curve_note(sweep.roc_auc)
    return Scene("curve", words.CURVE, "curve", title, note, values, track)


def pairs(wording: Wording, sweep: Sweep, stops: Array) -> Scene:
    """The first few are shown one by one, and the rest ever faster."""
    drawn, sizes = Pairs.of(sweep), np.unique(np.geomspace(1, PAIRS, 110).round().astype(int))
    shares, credit = drawn.share_right[sizes - 1], drawn.credit[sizes - 1]
    so_far = pattern(lambda n: msg("Pairs drawn: {n}", n=n), 1)
    slow = _SLOW_MS * 0.62 ** np.maximum(np.arange(len(sizes)) - _SLOW_PAIRS + 1, 0)
    track = {
        "text": {
            "verdict": [say(words.PAIR_VERDICTS[one]) for one in credit.tolist()],
            "share": written(PERCENT, shares),
            "drawn": list(map(so_far, written(COUNT, sizes))),
        },
        "places": {
            "event": drawing.places(stops, drawn.positives[sizes - 1]).tolist(),
            "other": drawing.places(stops, drawn.negatives[sizes - 1]).tolist(),
            "credit": credit.tolist(),
            "x": (np.log(sizes) / np.log(PAIRS)).round(4).tolist(),
            "y": shares.round(4).tolist(),
        },
        "pauses": np.maximum(slow, _QUICK_MS).round().tolist(),
    }
    auc = sweep.roc_auc
    marks = [drawing.Tick(np.log(n) / np.log(PAIRS), count(n)) for n in (1, 10, 100, 1000)]
    values = {"level": auc, "auc": words.auc_text(auc), "marks": marks}
    title, note = words.pairs_title(auc), words.pairs_note(wording, auc)
    return Scene("pairs", words.CURVE, "pairs", title, note, values, track)
