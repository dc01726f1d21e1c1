"""Charts of one model over all its cutoffs."""

import math
from dataclasses import replace

import numpy as np
import pandas as pd
import plotly.graph_objects as go

from cutoff_app.charts.base import add_line, canvas, drawn
from cutoff_app.charts.plot import Axis, Plot, Series
from cutoff_app.theme.palette import DASHES, NEUTRAL, model_colour
from cutoff_app.words.decide import option_name
from cutoff_app.words.voice import Wording
from metrics_core.base import msg
from metrics_core.choice import Option
from metrics_core.money import drawing_table, profit
from metrics_core.study.choosing import advice_of
from metrics_core.study.options import options_of
from metrics_core.study.study import Study
from metrics_core.sweep import METRICS

_SHAPES = {
    "best": "star",
    "fewer": "triangle-left",
    "more": "triangle-right",
    "unlimited": "triangle-up",
    "safe": "triangle-down",
    "today": "square",
    "proposed": "circle",
}
_PIN_SHAPES = ("diamond", "cross", "x", "hexagon", "pentagon")


def against_volume(study: Study, key: str) -> go.Figure:
    """The gains curve for "recall", and the lift curve for "lift"."""
    table = study.cached(drawing_table, study.sweep)
    return drawn(replace(_by_volume(study, table, "flagged_share", key), height=300, legend=False))


def gains_plot(study: Study, table: pd.DataFrame) -> Plot:
    """The share of the events that each share of the cases holds, beside picking at random."""
    wording = Wording.of(study)
    return _by_volume(study, table, wording.key("flagged_share"), wording.key("recall"))


def _by_volume(study: Study, table: pd.DataFrame, x: str, y: str) -> Plot:
    wording, colour = Wording.of(study), model_colour(study)
    here = [getattr(study.point, x)], [getattr(study.point, y)]
    series = [
        Series(
            "guide", msg("Picking at random"), [0, 1], [1, 1] if y == "lift" else [0, 1], NEUTRAL
        ),
        Series("line", "", table[x].tolist(), table[y].tolist(), colour),
        Series("points", msg("Proposed"), *here, colour),
    ]
    return Plot(Axis.of(wording, x), Axis.of(wording, y), series)


def against_threshold(study: Study, keys: list[str]) -> go.Figure:
    table = study.cached(drawing_table, study.sweep)
    table = table[np.isfinite(table["threshold"])]
    figure = canvas({"title": msg("Cutoff")}, {"hoverformat": ".3f"}, height=340, legend=True)
    for place, key in enumerate(keys):
        # Metrics differ by dash and weight of one neutral pair, since colours stand for models.
        colour = (model_colour(study), NEUTRAL)[place // len(DASHES) % 2]
        add_line(
            figure,
            table["threshold"],
            table[key],
            colour,
            METRICS[key].name,
            dash=DASHES[place % 3],
        )
    if math.isfinite(study.plan.threshold):
        figure.add_vline(study.plan.threshold, line={"color": NEUTRAL, "width": 1.5})
    return figure


def profit_curve(study: Study) -> go.Figure:
    table = study.cached(drawing_table, study.planned(), study.payoff)
    return drawn(profit_plot(study, table, options_of(study)))


def trade_off(study: Study) -> go.Figure:
    table = study.cached(drawing_table, study.planned(), study.payoff)
    return drawn(trade_off_plot(study, table, options_of(study)))


def profit_plot(study: Study, table: pd.DataFrame, options: list[Option]) -> Plot:
    """Profit against volume, with the options marked and the near-best range shaded."""
    wording = Wording.of(study)
    share = wording.key(f"{wording.words.bold}_share")
    plot = _options_plot(study, share, "profit", table, options)
    if not (near := advice_of(study).near_best):
        return plot
    low, high = sorted(getattr(study.sweep.at(cutoff), share) for cutoff in near.cutoffs)
    return replace(plot, shaded=(low, high))


def trade_off_plot(study: Study, table: pd.DataFrame, options: list[Option]) -> Plot:
    """Approval rate against bad rate for loans, and otherwise flags against catches."""
    wording = Wording.of(study)
    x, y = (
        ("passed_share", "false_omission_rate") if wording.trade == "credit" else ("flagged", "tp")
    )
    return _options_plot(study, wording.key(x), wording.key(y), table, options)


def _options_plot(study: Study, x: str, y: str, table: pd.DataFrame, options: list[Option]) -> Plot:
    wording = Wording.of(study)
    curve = Series("line", "", table[x].tolist(), table[y].tolist(), model_colour(study))
    marks = [
        _option_mark(study, option, index, x, y)
        for index, option in enumerate(options)
        if option.kind not in ("baseline", "random")
    ]
    return Plot(Axis.of(wording, x), Axis.of(wording, y), [curve, *marks])


def _option_mark(study: Study, option: Option, index: int, x: str, y: str) -> Series:
    shape = _SHAPES.get(option.kind, _PIN_SHAPES[index % len(_PIN_SHAPES)])
    if option.kind in ("fewer", "more") and x.startswith("passed"):
        shape = _SHAPES["more" if option.kind == "fewer" else "fewer"]
    colour = model_colour(study, option.pin.model) if option.kind == "best" else NEUTRAL
    point = option.point
    height = (
        profit(point.points, study.payoff).item()
        if y == "profit" and study.payoff
        else getattr(point, y)
    )
    name = (
        msg("Proposed")
        if option.is_proposed and option.kind != "today"
        else option_name(study, option)
    )
    return Series("points", name, [getattr(option.point, x)], [height], colour, shape)
