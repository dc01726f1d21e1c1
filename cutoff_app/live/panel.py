"""Assemble the live panel: its HTML once, and its frames."""

import hashlib
import json
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import pandas as pd

from cutoff_app.live import frames
from cutoff_app.live.frames import CARDS, Subject, cell_name, position_frames, text_frames
from cutoff_app.theme.markup import render
from cutoff_app.theme.palette import model_colour
from cutoff_app.views.policy import group_name
from cutoff_app.views.threshold import auc_meaning, baseline_name
from metrics_core.base import Language, cached_property, msg, spoken
from metrics_core.choice import Policy
from metrics_core.money import DRAWN, threshold_table
from metrics_core.numeric import Array
from metrics_core.study import Evaluation
from metrics_core.sweep import METRICS, histogram, slider_stops, spread_cutoffs
from metrics_core.wording import DECIMAL, Wording, count, delong_note, lowered, percent, sentence

_MOST_ADDED = 20
_CURVE = ("fpr", "recall", "precision")


@dataclass(frozen=True, eq=False)
class Panel:
    """A live panel, ready for the browser."""

    stops: Array
    content: dict[str, Any]
    """What panel.js needs: `html`, `text`, `places` and `cutoffs`."""

    @cached_property
    def packed(self) -> dict[str, str]:
        return packed(self.content)

    def index(self, threshold: float) -> int:
        """The place of a cutoff among the stops."""
        return int(np.searchsorted(self.stops, threshold))


def added_stops(result: Evaluation, earlier: tuple[float, ...]) -> tuple[float, ...]:
    """A cutoff that is not a round stop becomes one, and stays one after the slider leaves it."""
    threshold = result.policy.of(result.shown_group).threshold
    is_stop = threshold in earlier or threshold in result.stops
    return earlier if is_stop else (*earlier[-_MOST_ADDED:], threshold)


def app_panel(result: Evaluation, added: tuple[float, ...]) -> Panel:
    """The panel at the round stops and those `added`. It is cached, so a move does not redo it."""
    study, subject = result.study, Subject.of(result, result.shown_group)
    groups = tuple(result.movable_groups)
    added = added if study.has_scores else (result.threshold,)
    return study.cached(_app_panel, subject, model_colour(study), groups, added, spoken())


def _app_panel(
    subject: Subject,
    colour: str,
    groups: tuple[str | None, ...],
    added: tuple[float, ...],
    _language: Language,
) -> Panel:
    """The language spoken is an argument, so that the cache tells languages apart."""
    if not subject.has_scores:
        return _panel(subject, colour, groups, np.array(added), None)
    base, held = slider_stops(subject.sweep), subject.slider.review_threshold
    stops = np.union1d(base, added if held is None else (*added, held))
    drawn = np.union1d(stops, spread_cutoffs(subject.sweep, DRAWN))
    curve = threshold_table(subject.sweep, drawn, _CURVE)
    return _panel(subject, colour, groups, stops, _pictures(subject, base, stops, curve))


def memo_panel(result: Evaluation) -> Panel:
    """The panel to hand over, from which no case's outcome or amount can be read off.

    With cutoffs by group, the other groups' panels are in the content's `groups`.
    """
    study, policy, disclosure = result.study, result.policy, result.disclosure
    colour = model_colour(study)
    groups = tuple(group for group, stops in disclosure.stops.items() if len(stops) > 2)
    if not groups:
        group = result.shown_group
        decided = np.array([policy.of(group).threshold])
        return _panel(Subject.of(result, group), colour, (), decided, None, in_memo=True)
    curve = result.disclosed_curve(_CURVE)

    def of_group(group: str | None) -> Panel:
        subject = replace(Subject.of(result, group), slider=disclosure.slider(study, group))
        own = disclosure.stops[group]
        panel = _panel(
            subject, colour, groups, own, _pictures(subject, own, own, curve), in_memo=True
        )
        start = panel.index(policy.of(group).threshold)
        return Panel(own, panel.content | {"group": group or "", "start": start})

    first, *others = map(of_group, groups)
    if not policy.groups:
        return first
    return Panel(first.stops, first.content | {"groups": [one.content for one in others]})


def matrix_layout(wording: Wording, policy: Policy) -> tuple[list[str], list[list[str]]]:
    """The headings, acted on first, and under them the cells of each class, the event first."""
    said, key = wording.words, wording.key
    reviewed = wording.event.first("reviewed_positives", "reviewed_negatives")
    step = 1 if policy.has_band else 2
    rows = [[key("tp"), reviewed[0], key("fn")], [key("fp"), reviewed[1], key("tn")]]
    headings: list[str] = [sentence(verb) for verb in (said.acted, said.reviewed, said.left)]
    return headings[::step], [row[::step] for row in rows]


def slider_parts(subject: Subject, stops: Array) -> dict[str, object]:
    """What the macros in parts.html need."""
    return {
        "wording": subject.wording,
        "words": subject.wording.words,
        "policy": subject.slider.policy,
        "has_band": subject.slider.review_threshold is not None,
        "last": len(stops) - 1,
        "cell_name": cell_name,
        "sentence": sentence,
    }


def _panel(
    subject: Subject,
    colour: str,
    groups: tuple[str | None, ...],
    stops: Array,
    pictures: dict[str, Any] | None,
    *,
    in_memo: bool = False,
) -> Panel:
    wording, sweep, slider = subject.wording, subject.sweep, subject.slider
    columns, rows = matrix_layout(wording, slider.policy)
    is_scaled = subject.volume != sweep.total
    profit = {
        "name": msg("Profit on these rows, scaled") if is_scaled else msg("Profit on these rows"),
        "meaning": _profit_meaning(wording, subject.volume),
    }
    html = render(
        "live/panel.html",
        **slider_parts(subject, stops),
        metrics=METRICS,
        cards=CARDS,
        columns=columns,
        rows=rows,
        pictures=pictures,
        colour=colour,
        in_memo=in_memo,
        groups=groups if slider.policy.groups else (),
        group=slider.group,
        baseline=msg(
            "Accuracy · {rule}: {value}",
            rule=baseline_name(wording, wording.event.rate(sweep.event_rate)),
            value=percent(sweep.baseline_accuracy),
        ),
        profit=subject.payoff and profit,
        group_name=group_name,
        lowered=lowered,
    )
    content = {
        "html": str(html),
        "text": text_frames(subject, stops),
        "places": position_frames(slider, stops),
        "cutoffs": [repr(stop) for stop in stops.tolist()],
    }
    return Panel(stops, content)


def _profit_meaning(wording: Wording, volume: float) -> str:
    return msg(
        "What this rule earned on the rows that chose it, for {size} {cases}.",
        size=count(volume),
        cases=wording.words.cases,
    )


def packed(content: dict[str, Any]) -> dict[str, str]:
    """As one text, which Streamlit passes on quickly, with an id that changes when it does."""
    text = json.dumps(content, separators=(",", ":"))
    return {"id": hashlib.sha256(text.encode()).hexdigest(), "json": text}


def bars(subject: Subject, base: Array, stops: Array) -> dict[str, Any]:
    """The histogram over the slider, which is of the cases that it applies to."""
    found = histogram(subject.slider.sweep, base)
    events, others = subject.wording.event.first(found.positives, found.negatives)
    return {
        "events": frames.bars_path(found, events, stops, upward=True),
        "others": frames.bars_path(found, others, stops, upward=False),
        "ticks": frames.ticks(stops, base),
    }


def _pictures(subject: Subject, base: Array, stops: Array, curve: pd.DataFrame) -> dict[str, Any]:
    sweep, ranking = subject.sweep, subject.sweep.ranking
    return bars(subject, base, stops) | {
        "roc": frames.roc_path(curve),
        "pr": frames.pr_path(curve),
        "auc": DECIMAL(ranking.auc),
        "delong_note": delong_note(ranking),
        "average_precision": DECIMAL(ranking.average_precision),
        "auc_meaning": auc_meaning(subject.wording, ranking.roc_auc),
        "event_rate": sweep.event_rate,
        "chance": percent(sweep.event_rate),
    }
