"""Choose the scenes that have something to say, and put them in the form that stage.js shows."""

from typing import Any

import numpy as np

from cutoff_app.live import frames, scenes
from cutoff_app.live.captions import enlarged_note
from cutoff_app.live.frames import Subject
from cutoff_app.live.panel import Panel, slider_parts
from cutoff_app.live.scenes import Scene
from cutoff_app.theme.markup import render
from cutoff_app.views.policy import group_name
from metrics_core.base import Language, say, spoken
from metrics_core.monitor import History
from metrics_core.study import Dots, Evaluation
from metrics_core.sweep import Sweep, slider_stops

_LONG_TITLE = 125


def _of_the_model(
    subject: Subject, sweep: Sweep, dots: Dots, panel: Panel, _language: Language
) -> list[Scene]:
    """The scenes that a new cutoff leaves as they are. The sweep's positives are the events."""
    wording, stops = subject.wording, scenes.lineup_stops(sweep, dots)
    shown = [scenes.line(subject, panel, slider_stops(subject.sweep), dots)]
    if subject.has_scores and 0 < sweep.event_rate < 1:
        curves = scenes.curve(wording, sweep, dots, stops), scenes.pairs(wording, sweep, stops)
        shown = [scenes.score(wording, sweep), *shown, *curves]
    if subject.has_scores and subject.payoff:
        shown.append(scenes.money(subject, panel, subject.payoff))
    return shown


def scenes_of(result: Evaluation, panel: Panel, history: History | None = None) -> list[Scene]:
    """The scenes that have something to say, in order."""
    study, subject = result.study, Subject.of(result, result.shown_group)
    sweep, dots = study.event_sweep, result.dots
    shown = (
        scenes.cases(subject.wording, sweep, dots),
        scenes.doing_nothing(result) if 0 < sweep.event_rate < 1 else None,
        *study.cached(_of_the_model, subject, sweep, dots, panel, spoken()),
        scenes.choice(result),
        scenes.held_out(result),
        scenes.periods(subject.wording, history),
        scenes.tiers(result),
    )
    return list(filter(None, shown))


def _is_long(scene: Scene) -> bool:
    titles = [say(scene.title)] if scene.title or not scene.track else scene.track["text"]["title"]
    # A character that takes three bytes is about twice as wide as a Latin one.
    return max(len(title) + len(title.encode()) for title in titles) > 2 * _LONG_TITLE


def stage(result: Evaluation, panel: Panel, history: History | None = None) -> dict[str, Any]:
    """All that stage.js needs. The line moves on the stops and frames of the app's `panel`."""
    study, group, policy = result.study, result.shown_group, result.policy
    sweep = study.event_sweep
    shown, dots = scenes_of(result, panel, history), result.dots
    base, lineup = result.stops, scenes.lineup_stops(sweep, dots)
    html = render(
        "live/stage.html",
        **slider_parts(Subject.of(result, group), panel.stops),
        scenes=shown,
        is_long=_is_long,
        ticks=frames.ticks(panel.stops, base) if study.has_scores else [],
        lineup_ticks=frames.ticks(lineup, lineup),
        group=group_name(policy, group) if policy.groups else "",
        enlarged=enlarged_note(study.wording, sweep.event_rate) if dots.is_enlarged else "",
        in_memo=False,
    )
    return {
        "html": str(html),
        "tracks": {scene.key: scene.track for scene in shown if scene.track},
        "dots": {
            "events": frames.places(lineup, dots.positives).tolist(),
            "others": frames.places(lineup, dots.negatives).tolist(),
            "mix": dots.in_proportion,
            "shuffled": np.random.default_rng(0).permutation(dots.total).tolist(),
        },
        "cutoffs": panel.content["cutoffs"],
    }
