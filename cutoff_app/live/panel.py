"""Assemble the live panel: its HTML once, and its frames."""

import hashlib
import json
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import pandas as pd

from cutoff_app.live import drawing
from cutoff_app.live.frames import CARDS, Subject, cell_name, position_frames, text_frames
from cutoff_app.theme.markup import render
from cutoff_app.theme.palette import model_colour
from cutoff_app.words import threshold as words
from cutoff_app.words.figures import DECIMAL, percent
from cutoff_app.words.grammar import lowered, sentence
from cutoff_app.words.policy import group_name
from cutoff_app.words.voice import Wording
from metrics_core.base import Language, cached_property, msg, spoken
from metrics_core.choice import Policy
from metrics_core.money import DRAWN, threshold_table
from metrics_core.numeric import Array
from metrics_core.study.disclosure import disclosed_curve, disclosure_of
from metrics_core.study.sliding import Slider, movable_groups, shown_group
from metrics_core.study.study import Study
from metrics_core.sweep import METRICS, histogram, slider_stops, spread_cutoffs

_MOST_ADDED = 20
_CURVE = ("fpr", "recall", "precision")


@dataclass(frozen=True, eq=False)
class Panel:
    stops: Array
    content: dict[str, Any]
    """What panel.js needs: `html`, `text`, `places` and `cutoffs`."""

    @cached_property
    def packed(self) -> dict[str, str]:
        return packed(self.content)

    def index(self, threshold: float) -> int:
        return int(np.searchsorted(self.stops, threshold))


def added_stops(study: Study, earlier: tuple[float, ...]) -> tuple[float, ...]:
    """A cutoff that is not a round stop becomes one, and stays one after the slider leaves it."""
    threshold = study.plan.policy.of(shown_group(study)).threshold
    is_stop = threshold in earlier or threshold in study.cached(slider_stops, study.sweep)
    return earlier if is_stop else (*earlier[-_MOST_ADDED:], threshold)


def subject_of(study: Study, group: str | None) -> Subject:
    slider, volume = Slider.of(study, group), study.planned().total
    return Subject(Wording.of(study), study.sweep, slider, volume, study.payoff, study.has_scores)


def app_panel(study: Study, added: tuple[float, ...]) -> Panel:
    subject, groups = subject_of(study, shown_group(study)), tuple(movable_groups(study))
    added = added if study.has_scores else (study.plan.threshold,)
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


def memo_panel(study: Study) -> Panel:
    """Of the study's disclosure, so that no case's outcome or amount can be read off.

    With cutoffs by group, the other groups' panels are in the content's `groups`.
    """
    policy, colour, disclosure = study.plan.policy, model_colour(study), disclosure_of(study)
    groups = tuple(group for group, stops in disclosure.stops.items() if len(stops) > 2)
    if not groups:
        group = shown_group(study)
        decided = np.array([policy.of(group).threshold])
        return _panel(subject_of(study, group), colour, (), decided, None, in_memo=True)
    curve = disclosed_curve(study, _CURVE)

    def of_group(group: str | None) -> Panel:
        subject = replace(subject_of(study, group), slider=disclosure.slider(study, group))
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
        "meaning": words.profit_meaning(wording, subject.volume),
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
            rule=words.baseline_name(wording, wording.event.rate(sweep.event_rate)),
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


def packed(content: dict[str, Any]) -> dict[str, str]:
    """As one text, which Streamlit passes on quickly, with an id that changes when it does."""
    text = json.dumps(content, separators=(",", ":"))
    return {"id": hashlib.sha256(text.encode()).hexdigest(), "json": text}


def bars(subject: Subject, base: Array, stops: Array) -> dict[str, Any]:
    """The histogram over the slider, which is of the cases that it applies to."""
    found = histogram(subject.slider.sweep, base)
    events, others = subject.wording.event.first(found.positives, found.negatives)
    return {
        "events": drawing.bars_path(found, events, stops, upward=True),
        "others": drawing.bars_path(found, others, stops, upward=False),
        "ticks": drawing.ticks(stops, base),
    }


def _pictures(subject: Subject, base: Array, stops: Array, curve: pd.DataFrame) -> dict[str, Any]:
    sweep, ranking = subject.sweep, subject.sweep.ranking
    return bars(subject, base, stops) | {
        "roc": drawing.roc_path(curve),
        "pr": drawing.pr_path(curve),
        "auc": DECIMAL(ranking.auc),
        "average_precision": DECIMAL(ranking.average_precision),
        "auc_meaning": words.auc_meaning(subject.wording, ranking.roc_auc),
        "event_rate": sweep.event_rate,
        "chance": percent(sweep.event_rate),
    }
