"""Choose the scenes that have something to say, and put them in the form that stage.js shows."""

from typing import Any

import numpy as np

from cutoff_app.live import frames, scenes
from cutoff_app.live.captions import enlarged_note
from cutoff_app.live.panel import Panel, slider_parts
from cutoff_app.live.scenes import Scene
from cutoff_app.theme.brand import Brand
from cutoff_app.theme.markup import render
from cutoff_app.views.policy import group_name
from metrics_core.base import Language, say, spoken
from metrics_core.monitor import History
from metrics_core.study import Dots, Evaluation
from metrics_core.sweep import Sweep

_LONG_TITLE = 125
_PLAIN = Brand()


def _lineup(result: Evaluation, panel: Panel) -> tuple[Sweep, Dots]:
    """The cases behind the dots, with the event as positive. Outside the app they are bins."""
    if panel.medium == "app":
        return result.study.event_sweep, result.dots
    return result.study.facing(result.disclosure.whole), result.disclosed_dots


def _of_the_model(
    panel: Panel,
    sweep: Sweep,
    lineup: Sweep,
    dots: Dots,
    rows: tuple[str, str],
    _language: Language,
) -> list[Scene]:
    """The scenes that a new cutoff leaves as they are. The sweeps' positives are the events."""
    wording, payoff = panel.subject.wording, panel.subject.payoff
    stops = scenes.lineup_stops(lineup, dots)
    shown = [scenes.line(panel, dots, rows[0])]
    if panel.slides and 0 < sweep.event_rate < 1:
        curve = scenes.curve(wording, lineup, sweep.roc_auc, dots, stops)
        pairs = scenes.pairs(wording, lineup, sweep.roc_auc, stops)
        shown = [scenes.score(wording, sweep), *shown, curve, pairs]
    if panel.slides and payoff:
        shown.append(scenes.money(panel, payoff, rows[1]))
    return shown


def scenes_of(result: Evaluation, panel: Panel, history: History | None = None) -> list[Scene]:
    """The scenes that have something to say: the answer, and then those that explain it.

    Unless the panel is the app's, they give no case away, and show only tiers that are handed over.
    """
    study, sweep, (lineup, dots) = result.study, result.study.event_sweep, _lineup(result, panel)
    disclosed, tiers = panel.medium != "app", result.tiers
    if disclosed:
        is_handed_over = study.plan.tiers and "tiers" in study.plan.sections
        tiers = tiers.private if tiers and is_handed_over else None
    rows = scenes.whose(result, planned=False), scenes.whose(result, planned=True)
    shown = (
        scenes.answer(result),
        scenes.cases(study.wording, sweep, dots),
        scenes.doing_nothing(result) if 0 < sweep.event_rate < 1 else None,
        *study.cached(_of_the_model, panel, sweep, lineup, dots, rows, spoken()),
        scenes.choice(result, result.disclosed_options if disclosed else result.options),
        scenes.held_out(result),
        scenes.periods(study.wording, history, disclosed=disclosed),
        scenes.tiers(tiers),
    )
    return list(filter(None, shown))


def _is_long(scene: Scene) -> bool:
    titles = [say(scene.title)] if scene.title or not scene.track else scene.track["text"]["title"]
    return max(map(scenes.letters, titles)) > _LONG_TITLE


def stage(
    result: Evaluation,
    panel: Panel,
    history: History | None = None,
    brand: Brand = _PLAIN,
    footnote: str = "",
) -> dict[str, Any]:
    """All that stage.js needs. The line moves on the stops and frames of the `panel`."""
    study, group, policy = result.study, panel.subject.slider.group, result.policy
    shown, (sweep, dots) = scenes_of(result, panel, history), _lineup(result, panel)
    lineup = scenes.lineup_stops(sweep, dots)
    html = render(
        "live/stage.html",
        **slider_parts(panel.subject, panel.medium, panel.stops),
        scenes=shown,
        is_long=_is_long,
        ticks=frames.ticks(panel.stops, panel.base) if panel.slides else [],
        lineup_ticks=frames.ticks(lineup, lineup),
        group=group_name(policy, group) if policy.groups else "",
        enlarged=enlarged_note(study.wording, sweep.event_rate) if dots.is_enlarged else "",
        brand=brand,
        footnote=footnote,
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
