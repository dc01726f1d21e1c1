"""The memo: one offline HTML file with the live panel in it. It holds aggregates only."""

import json
from typing import Any

from markupsafe import Markup
from plotly.offline import get_plotlyjs

from cutoff_app.charts.base import CONFIG, drawn
from cutoff_app.charts.money import in_readers_units
from cutoff_app.charts.plot import Plot
from cutoff_app.exports.printable import printable
from cutoff_app.exports.rule import RuleText
from cutoff_app.live.panel import memo_panel
from cutoff_app.report.report import report_of
from cutoff_app.theme.markup import asset, render, stylesheet
from cutoff_app.words.threshold import scale_note
from metrics_core.base import spoken
from metrics_core.decision.decision import Decision
from metrics_core.decision.history import History
from metrics_core.study.study import Study
from metrics_core.sweep import PRIVATE_GAP

_PLOTLY = Markup("<!--plotly-->")
"""Stands for Plotly's code, which needs its own control characters. Escaped text cannot hold it."""


def memo(
    study: Study, decision: Decision, credit: str = "", history: History | None = None
) -> bytes:
    report, panel = report_of(study, credit, history), memo_panel(study)
    sections = [section for section in report.sections if not section.in_panel]
    figures = {
        section.key: in_readers_units(drawn(chart) if isinstance(chart, Plot) else chart)
        for section in sections
        if (chart := section.chart) is not None
    }
    data = {
        "panel": panel.content,
        "decided": panel.index(study.plan.threshold),
        "figures": [json.loads(figure.to_json()) for figure in figures.values()],
        "config": CONFIG,
    }
    page = render(
        "exports/memo.html",
        language=spoken().code,
        report=report,
        sections=sections,
        charted=list(figures),
        rule=RuleText(decision).summary(),
        scale_note=scale_note(study),
        has_scores=study.has_scores,
        gap=PRIVATE_GAP,
        data=_all_printable(data),
        style=Markup(stylesheet("exports/memo.css")),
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
