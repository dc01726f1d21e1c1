"""The memo: one offline HTML file that is a calculator and plays Present. It holds no rows."""

from functools import partial
from typing import Any

from jinja2.utils import htmlsafe_json_dumps
from markupsafe import Markup

from cutoff_app.live.calculator import boxes, calculator_content
from cutoff_app.live.panel import disclosed_panels, offline_content
from cutoff_app.live.present import stage
from cutoff_app.render.formats import printable
from cutoff_app.render.plot import plot_html
from cutoff_app.render.rules import RuleText
from cutoff_app.theme.markup import asset, render, stylesheet
from cutoff_app.views.hand_over import Handover, report_of
from cutoff_app.views.threshold import effect_section, scale_note
from metrics_core.base import spoken
from metrics_core.sweep import PRIVATE_GAP

_SCRIPTS = (
    "live/panel.js",
    "live/calculator.js",
    "live/dots.js",
    "live/stage.js",
    "render/memo.js",
)


def memo(handed: Handover) -> bytes:
    """The memo, as the bytes of an HTML file."""
    result, brand, report = handed.result, handed.brand, report_of(handed)
    panels = disclosed_panels(result, "memo")
    panel = offline_content(panels)
    body = Markup(panel.pop("html"))
    data = {
        "panel": panel,
        "calculator": calculator_content(result, panels),
        "stage": stage(result, panels[0], handed.history),
    }
    page = render(
        "render/memo.html",
        language=spoken().code,
        report=report,
        brand=brand,
        boxes=boxes(result),
        has_money=bool(handed.study.payoff),
        has_slider=panels[0].slides,
        panel=body,
        effect=effect_section(result),
        draw=partial(plot_html, brand=brand),
        rule=RuleText(handed.decision).summary(),
        scale_note=scale_note(result),
        is_apart=result.versus.is_apart,
        gap=PRIVATE_GAP,
        data=htmlsafe_json_dumps(_all_printable(data), ensure_ascii=False, separators=(",", ":")),
        style=Markup(stylesheet("live/stage.css", "render/plot.css", "render/memo.css")),
        script=Markup("\n".join(map(asset, _SCRIPTS))),
    )
    return printable(str(page)).encode()


def _all_printable(data: Any) -> Any:
    if isinstance(data, dict):
        return {key: _all_printable(value) for key, value in data.items()}
    if isinstance(data, list | tuple):
        return list(map(_all_printable, data))
    return printable(data) if isinstance(data, str) else data
