"""The memo: one offline HTML file with the live panel in it. It holds aggregates only."""

import json
from typing import Any

from markupsafe import Markup
from plotly.offline import get_plotlyjs

from cutoff_app.live.panel import memo_panel
from cutoff_app.render.formats import printable
from cutoff_app.render.rules import RuleText
from cutoff_app.theme.markup import asset, render, stylesheet
from cutoff_app.views.charts import CONFIG, figure_of, in_readers_units
from cutoff_app.views.hand_over import Handover, report_of
from cutoff_app.views.threshold import scale_note
from metrics_core.base import spoken
from metrics_core.sweep import PRIVATE_GAP

_PLOTLY = Markup("<!--plotly-->")
"""Stands for Plotly's code, which needs its own control characters. Escaped text cannot hold it."""


def memo(handed: Handover) -> bytes:
    """The memo, as the bytes of an HTML file."""
    study, decision = handed.study, handed.decision
    report, panel = report_of(handed), memo_panel(handed.result)
    sections = [section for section in report.sections if not section.in_panel]
    charts = [chart for section in (report.answer, *sections) for chart in section.charts]
    figures = [in_readers_units(figure_of(chart)) for chart in charts]
    data = {
        "panel": panel.content,
        "decided": panel.index(study.plan.threshold),
        "figures": [json.loads(figure.to_json()) for figure in figures],
        "config": CONFIG,
    }
    page = render(
        "render/memo.html",
        language=spoken().code,
        report=report,
        sections=sections,
        charts=charts,
        rule=RuleText(decision).summary(),
        scale_note=scale_note(handed.result),
        has_scores=study.has_scores,
        gap=PRIVATE_GAP,
        data=_all_printable(data),
        style=Markup(stylesheet("render/memo.css")),
        panel_script=Markup(asset("live/panel.js")),
        plotly_script=_PLOTLY,
    )
    return printable(str(page)).replace(_PLOTLY, get_plotlyjs() if figures else "").encode()


def _all_printable(data: Any) -> Any:
    if isinstance(data, dict):
        return {key: _all_printable(value) for key, value in data.items()}
    if isinstance(data, list | tuple):
        return list(map(_all_printable, data))
    return printable(data) if isinstance(data, str) else data
