"""Choose the scenes that have something to say, and put them in the form that stage.js shows."""

from typing import Any

import numpy as np

from cutoff_app.live import drawing
from cutoff_app.live.frames import Subject
from cutoff_app.live.panel import Panel, slider_parts, subject_of
from cutoff_app.present import deciding, model, sliding
from cutoff_app.present.scene import Scene
from cutoff_app.theme.markup import render
from cutoff_app.words.policy import group_name
from cutoff_app.words.present import enlarged_note
from cutoff_app.words.voice import Wording
from metrics_core.base import Language, say, spoken
from metrics_core.decision.history import History
from metrics_core.study.dots import Dots
from metrics_core.study.sliding import shown_group
from metrics_core.study.study import Study
from metrics_core.sweep import Sweep, slider_stops

_LONG_TITLE = 125


def _of_the_model(
    subject: Subject, sweep: Sweep, dots: Dots, panel: Panel, _language: Language
) -> list[Scene]:
    """The scenes that adopting a cutoff leaves as they are. The sweep faces the event."""
    wording, stops = subject.wording, model.lineup_stops(sweep, dots)
    scenes = [sliding.line(subject, panel, slider_stops(subject.sweep), dots)]
    if subject.has_scores and 0 < sweep.event_rate < 1:
        curves = model.curve(wording, sweep, dots, stops), model.pairs(wording, sweep, stops)
        scenes = [model.score(wording, sweep), *scenes, *curves]
    if subject.has_scores and subject.payoff:
        scenes.append(sliding.money(subject, panel, subject.payoff))
    return scenes


def scenes_of(study: Study, panel: Panel, history: History | None = None) -> list[Scene]:
    subject, sweep = subject_of(study, shown_group(study)), study.event_sweep
    dots = study.cached(Dots.of, sweep)
    scenes = (
        model.cases(subject.wording, sweep, dots),
        model.doing_nothing(study) if 0 < sweep.event_rate < 1 else None,
        *study.cached(_of_the_model, subject, sweep, dots, panel, spoken()),
        deciding.choice(study),
        deciding.held_out(study),
        deciding.periods(subject.wording, history),
        deciding.tiers(study) if study.has_scores else None,
    )
    return list(filter(None, scenes))


def _is_long(scene: Scene) -> bool:
    titles = [say(scene.title)] if scene.title or not scene.track else scene.track["text"]["title"]
    # A character that takes three bytes is about twice as wide as a Latin one.
    return max(len(title) + len(title.encode()) for title in titles) > 2 * _LONG_TITLE


def stage(study: Study, panel: Panel, history: History | None = None) -> dict[str, Any]:
    """`panel` is the app's own, whose stops and frames the line moves on."""
    group, policy, sweep = shown_group(study), study.plan.policy, study.event_sweep
    scenes, dots = scenes_of(study, panel, history), study.cached(Dots.of, sweep)
    base, lineup = study.cached(slider_stops, study.sweep), model.lineup_stops(sweep, dots)
    html = render(
        "present/stage.html",
        **slider_parts(subject_of(study, group), panel.stops),
        scenes=scenes,
        is_long=_is_long,
        ticks=drawing.ticks(panel.stops, base) if study.has_scores else [],
        lineup_ticks=drawing.ticks(lineup, lineup),
        group=group_name(policy, group) if policy.groups else "",
        enlarged=enlarged_note(Wording.of(study), sweep.event_rate) if dots.is_enlarged else "",
        in_memo=False,
    )
    return {
        "html": str(html),
        "tracks": {scene.key: scene.track for scene in scenes if scene.track},
        "dots": {
            "events": drawing.places(lineup, dots.positives).tolist(),
            "others": drawing.places(lineup, dots.negatives).tolist(),
            "mix": dots.in_proportion,
            "shuffled": np.random.default_rng(0).permutation(dots.total).tolist(),
        },
        "cutoffs": panel.content["cutoffs"],
    }
