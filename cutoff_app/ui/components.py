"""What JavaScript draws: the live panel, Present, tables with buttons, and a button that copies."""

from collections.abc import Mapping
from dataclasses import replace

import streamlit as st
from streamlit.components.v2 import component

from cutoff_app.live.panel import Panel, added_stops, app_panel, packed
from cutoff_app.live.present import stage
from cutoff_app.projects.edits import set_field
from cutoff_app.projects.later import handed_history
from cutoff_app.projects.plan_edits import set_cutoff
from cutoff_app.theme.markup import asset
from cutoff_app.ui import fields, show
from cutoff_app.ui.visit import Control, Visit
from cutoff_app.views.section import Grid
from cutoff_app.views.threshold import typed_cutoff
from metrics_core.base import msg, say
from metrics_core.study import Evaluation


def _mount(name: str, key: str, data: object, *scripts: str) -> None:
    html, js = f'<div class="co-{name}">\n</div>', "".join(map(asset, scripts))
    component(f"cutoff_{name}", html=html, js=js, isolate_styles=False)(key=key, data=data)


def _panel(visit: Visit, result: Evaluation) -> Panel:
    """With the stops that this visit has added by typing."""
    model, stops = visit.study.plan.model, visit.added_stops
    stops[model] = added_stops(result, stops.get(model, ()))
    return app_panel(result, stops[model])


def _slider(model: str, group: str | None) -> str:
    slide = Control(lambda stop: set_cutoff(model, float(stop), group))
    return fields.register("p", f"slider {model} {group!r}", slide)


def _hidden_link(page: str) -> None:
    """A component changes the page by clicking this, which keeps the visit."""
    with st.container(key="way"):
        show.link(page, page)


def live_panel(visit: Visit, on_cell: str) -> None:
    """Draw the slider with its matrix and curves. `on_cell` is the control that a cell clicks."""
    result, wording = visit.study.evaluate(), visit.study.wording
    model, group = result.study.plan.model, result.shown_group
    threshold = result.policy.of(group).threshold
    panel, written = _panel(visit, result), say(wording.cutoff(threshold))
    exact = Control(
        lambda text: set_cutoff(model, typed_cutoff(wording, str(text)), group), written
    )
    box = fields.register("t", f"exact cutoff {model} {group!r}", exact)
    picker = fields.register(
        "p", "shown group", Control(lambda name: set_field("plan.view.group")(name or None))
    )
    typed, complaint = fields.refused(box, written)
    data = {
        "content": panel.packed,
        "index": panel.index(threshold),
        "controls": {
            "slider": _slider(model, group),
            "exact": box,
            "group": picker,
            "cell": on_cell,
        },
        "complaint": complaint and [say(complaint), typed],
        "turn": visit.turn,
    }
    _mount("live", "panel", data, "live/picture.js", "live/panel.js", "live/in_app.js")
    _hidden_link("present")


def presentation(visit: Visit) -> None:
    """Draw Present, over the whole window."""
    result = visit.study.evaluate()
    group, panel = result.shown_group, _panel(visit, result)
    history, brand = handed_history(visit.session), visit.session.brand()
    data = {
        "stage": packed(stage(result, panel, history, brand, visit.loaded_elsewhere)),
        "index": panel.index(result.policy.of(group).threshold),
        "control": _slider(result.study.plan.model, group),
    }
    st.html(f"<style>{asset('live/stage.css')}</style>")
    _hidden_link("threshold")
    scripts = (
        "live/picture.js",
        "live/panel.js",
        "live/dots.js",
        "live/stage.js",
        "live/stage_in_app.js",
    )
    _mount("present", "stage", data, *scripts)


def grid_with_buttons(key: str, grid: Grid, actions: Mapping[str, fields.Action]) -> None:
    """`actions` says what each button does, by the value that its row gives it."""
    tokens = {v: fields.register("b", f"{key} {v}", fields.clicked(a)) for v, a in actions.items()}
    rows = [
        replace(row, buttons={tokens[value]: label for value, label in row.buttons.items()})
        for row in grid.rows
    ]
    html = str(replace(grid, rows=rows).html(buttons=True))
    _mount("buttons", key, {"html": html}, "ui/buttons.js")


_COPY_HTML = """<div>
<button type="button" class="co-button"></button> <span class="co-small" role="status"></span>
</div>"""


def copy_button(key: str, label: str, text: str) -> None:
    """A button that puts `text` on the clipboard."""
    words = {
        "label": label,
        "done": msg("Copied."),
        "failed": msg("The browser would not copy it. Select the text instead."),
    }
    mount = component("cutoff_copy", html=_COPY_HTML, js=asset("ui/copy.js"), isolate_styles=False)
    mount(key=f"copy {key}", data={name: say(one) for name, one in words.items()} | {"text": text})
