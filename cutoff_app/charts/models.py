"""Every model's curves, one over another."""

from typing import Literal

import plotly.graph_objects as go

from cutoff_app.charts.base import add_guide, add_line, add_point, axis, canvas
from cutoff_app.theme.palette import model_style
from cutoff_app.words.models import short_names
from cutoff_app.words.voice import Wording
from metrics_core.base import msg
from metrics_core.money import drawing_table, measure
from metrics_core.study.models import contender, operating_point
from metrics_core.study.study import Study

Overlay = Literal["gains", "profit", "roc", "precision_recall"]
OVERLAYS: dict[Overlay, str] = {
    "gains": msg("Gains"),
    "profit": msg("Profit"),
    "roc": msg("ROC"),
    "precision_recall": msg("Precision–recall"),
}
_AXES: dict[Overlay, tuple[str, str]] = {
    "gains": ("flagged_share", "recall"),
    "profit": ("flagged_share", "profit"),
    "roc": ("fpr", "recall"),
    "precision_recall": ("recall", "precision"),
}
_CURVES_HEIGHT, _LEGEND_LINE = 380, 21


def overlays(study: Study) -> list[Overlay]:
    return [kind for kind in OVERLAYS if study.payoff or kind != "profit"]


def overlay(study: Study, kind: Overlay) -> go.Figure:
    """Every model's curve and operating point. The legend adds to the height, and takes none."""
    wording, (x, y), names = Wording.of(study), _AXES[kind], short_names(study.data.models)
    legend = _LEGEND_LINE * len(names) + 12
    figure = canvas(axis(wording, x), axis(wording, y), height=_CURVES_HEIGHT + legend, legend=True)
    figure.update_layout(
        margin_t=legend,
        legend={"orientation": "v", "yref": "container", "y": 1, "yanchor": "top"},
    )
    if kind != "profit":
        chance = contender(study, study.plan.model).event_rate
        add_guide(figure, [0, 1], [chance, chance] if y == "precision" else [0, 1])
    for place, (model, name) in enumerate(names.items()):
        colour, dash = model_style(place)
        table = study.cached(drawing_table, contender(study, model), study.payoff)
        add_line(figure, table[x], table[y], colour, name, dash=dash, steps=y == "precision")
        if model == study.plan.model:  # broad, so that it shows under a near-identical curve
            figure.data[-1].line.width = 4.5
        at = operating_point(study, model)
        add_point(figure, measure(at, x).item(), measure(at, y, study.payoff).item(), colour, name)
    return figure
