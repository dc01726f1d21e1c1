"""Assemble the live panel: its HTML once, and its frames."""

import hashlib
import json
from dataclasses import dataclass, replace
from typing import Any, Literal

import numpy as np
import pandas as pd

from cutoff_app.live import frames
from cutoff_app.live.frames import Subject, cell_name, position_frames, text_frames
from cutoff_app.theme.markup import render
from cutoff_app.theme.palette import model_colour
from cutoff_app.views.policy import group_name
from cutoff_app.views.section import Axis, written
from cutoff_app.views.threshold import auc_meaning, baseline_name, stop_name
from metrics_core.base import Language, cached_property, msg, spoken
from metrics_core.choice import Policy
from metrics_core.money import DRAWN, threshold_table
from metrics_core.numeric import Array
from metrics_core.study import Evaluation
from metrics_core.sweep import METRICS, histogram, slider_stops, spread_cutoffs
from metrics_core.wording import DECIMAL, Wording, count, delong_note, percent, sentence

_MOST_ADDED = 20
_MOST_STOPS = 1200
"""Of all the sliders in one file, to keep it small."""
Medium = Literal["app", "notebook", "memo"]
_CURVE = ("fpr", "recall", "precision")


@dataclass(frozen=True, eq=False)
class Panel:
    """A live panel, ready for the browser."""

    subject: Subject
    medium: Medium
    base: Array
    """The stops, less any that were added by typing."""
    stops: Array
    content: dict[str, Any]
    """What panel.js needs: `html`, the `strip` with the slider, `text`, `places` and `cutoffs`."""

    @cached_property
    def packed(self) -> dict[str, str]:
        return packed(self.content)

    @property
    def slides(self) -> bool:
        """Whether it has a slider."""
        return len(self.stops) > 1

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
        return _panel(subject, "app", colour, groups, np.array(added))
    base, held = slider_stops(subject.sweep), subject.slider.review_threshold
    stops = np.union1d(base, added if held is None else (*added, held))
    drawn = np.union1d(stops, spread_cutoffs(subject.sweep, DRAWN))
    curve = threshold_table(subject.sweep, drawn, _CURVE)
    return _panel(subject, "app", colour, groups, stops, _pictures(subject, curve), base)


def disclosed_panels(result: Evaluation, medium: Medium) -> list[Panel]:
    """A panel for each group that has room to slide. No case can be read off them.

    The largest group comes first. With no room, there is one panel, and no slider.
    """
    study, policy, disclosure = result.study, result.policy, result.disclosure
    stops, pictures = disclosure.few_stops(study, _MOST_STOPS), None
    if medium == "memo":
        stops = {group: own for group, own in stops.items() if result.calculator.may_move(group)}
    if groups := tuple(stops):
        curve = result.disclosed_curve(_CURVE)
        pictures = _pictures(Subject.of(result, groups[0]), curve)
    else:
        stops = {result.shown_group: np.array([policy.of(result.shown_group).threshold])}
    panels = []
    for group in sorted(stops, key=lambda one: -result.slider(one).sweep.total):
        subject = replace(Subject.of(result, group), slider=disclosure.slider(study, group))
        panel = _panel(subject, medium, model_colour(study), groups, stops[group], pictures)
        names = (stop_name(result, group, at) for at in panel.stops.tolist())
        panel.content["text"]["cutoff"] = list(map(written, names))
        panel.content.update(group=group or "", start=panel.index(policy.of(group).threshold))
        panels.append(panel)
    return panels


def offline_content(panels: list[Panel]) -> dict[str, Any]:
    """The first panel's content, with the sliders and frames of the others as its `groups`."""
    first, *others = (panel.content for panel in panels)
    return first | {"groups": [{key: one[key] for key in one if key != "html"} for one in others]}


def matrix_layout(wording: Wording, policy: Policy) -> tuple[list[str], list[list[str]]]:
    """The headings, acted on first, and under them the cells of each class, the event first."""
    said, key = wording.words, wording.key
    reviewed = wording.event.first("reviewed_positives", "reviewed_negatives")
    step = 1 if policy.has_band else 2
    rows = [[key("tp"), reviewed[0], key("fn")], [key("fp"), reviewed[1], key("tn")]]
    headings: list[str] = [sentence(verb) for verb in (said.acted, said.reviewed, said.left)]
    return headings[::step], [row[::step] for row in rows]


def slider_parts(subject: Subject, medium: Medium, stops: Array) -> dict[str, object]:
    """What the macros in parts.html need."""
    return {
        "medium": medium,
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
    medium: Medium,
    colour: str,
    groups: tuple[str | None, ...],
    stops: Array,
    pictures: dict[str, Any] | None = None,
    base: Array | None = None,
) -> Panel:
    """Without `pictures` there is no slider. A memo has the profit in its calculator instead."""
    wording, sweep, slider = subject.wording, subject.sweep, subject.slider
    base, parts = stops if base is None else base, slider_parts(subject, medium, stops)
    is_priced = medium == "memo" and bool(subject.payoff)
    strip = pictures and render(
        "live/strip.html",
        **parts,
        bars=bars(subject, base, stops),
        is_priced=is_priced,
        groups=groups if slider.policy.groups else (),
        group=slider.group,
        group_name=group_name,
    )
    columns, rows = matrix_layout(wording, slider.policy)
    is_scaled, name = subject.volume != sweep.total, wording.name("profit")
    profit = {
        "name": msg("{profit} on these rows, scaled", profit=name)
        if is_scaled
        else msg("{profit} on these rows", profit=name),
        "meaning": _profit_meaning(wording, subject.volume),
    }
    html = render(
        "live/panel.html",
        **parts,
        strip=strip,
        metrics=METRICS,
        cards=wording.record.cards,
        columns=columns,
        rows=rows,
        pictures=pictures,
        colour=colour,
        baseline=msg(
            "Accuracy · {rule}: {value}",
            rule=baseline_name(wording, wording.event.rate(sweep.event_rate)),
            value=percent(sweep.baseline_accuracy),
        ),
        profit=subject.payoff and not is_priced and profit,
        axis=Axis.of,
    )
    content = {
        "html": str(html),
        "strip": str(strip) if strip and medium != "app" else "",
        "text": text_frames(replace(subject, payoff=None) if is_priced else subject, stops),
        "places": position_frames(slider, stops),
        "cutoffs": [repr(stop) for stop in stops.tolist()],
    }
    return Panel(subject, medium, base, stops, content)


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


def _pictures(subject: Subject, curve: pd.DataFrame) -> dict[str, Any]:
    sweep, ranking = subject.sweep, subject.sweep.ranking
    return {
        "roc": frames.roc_path(curve),
        "pr": frames.pr_path(curve),
        "auc": DECIMAL(ranking.auc),
        "delong_note": delong_note(ranking),
        "average_precision": DECIMAL(ranking.average_precision),
        "auc_meaning": auc_meaning(subject.wording, ranking.roc_auc),
        "event_rate": sweep.event_rate,
        "chance": percent(sweep.event_rate),
    }
