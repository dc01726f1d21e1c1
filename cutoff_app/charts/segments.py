"""One figure for each group, with its interval."""

import numpy as np
import plotly.graph_objects as go

from cutoff_app.charts.base import add_guide, axis, canvas, error_bars, literal, rate_axis
from cutoff_app.charts.plot import Axis, Plot, Series
from cutoff_app.theme.palette import ACCENT, NEUTRAL
from cutoff_app.words.models import short_names
from cutoff_app.words.segments import figure_name
from cutoff_app.words.voice import Wording
from metrics_core.analysis import Segments
from metrics_core.base import msg, say

_MOST_BARS = 12


def _axis(wording: Wording, key: str) -> dict[str, object]:
    if key == "roc_auc":
        return {"title": figure_name(wording, key), "hoverformat": ".3f"}
    if key in ("event_rate", "reviewed_share"):
        return rate_axis(figure_name(wording, key))
    return axis(wording, wording.key(key))


def segment_dots(
    wording: Wording,
    result: Segments,
    key: str,
    *,
    reference: str | None = None,
    private: bool = False,
) -> go.Figure:
    """`key` takes the event as positive. With `private`, a figure on a handful is left out."""
    groups, observed = result.drawn(reference), "event_rate" if key == "predicted" else key
    shown = np.flatnonzero(groups.may_show(observed) | (not private))
    short = short_names(map(say, groups.names), 26)
    names = [literal(short[say(groups.names[place])]) for place in shown]
    every, rows = groups.estimates(observed), list(range(len(shown)))
    found = [every[place] for place in shown]
    y = {"tickvals": rows, "ticktext": names, "range": [len(rows) - 0.4, -0.6], "zeroline": False}
    figure = canvas(_axis(wording, observed), y, height=130 + 28 * len(rows), legend=True)
    if key != "profit":
        (overall,) = result.overall.estimates(observed)
        add_guide(figure, [overall.value] * 2, [-1, len(rows)], msg("All groups"))
    figure.add_scatter(
        x=[one.value for one in found],
        y=rows,
        error_x=error_bars(found, ACCENT),
        mode="markers",
        marker={
            "size": 10,
            "color": ACCENT,
            "symbol": ["circle-open" if small else "circle" for small in groups.is_small[shown]],
        },
        name=literal(msg("Observed, with 95% interval")),
        text=names,
        hovertemplate="%{text}: %{x}<extra></extra>",
    )
    if key == "predicted":
        predicted = groups.estimates(key)
        figure.add_scatter(
            x=[predicted[place].value for place in shown],
            y=rows,
            mode="markers",
            marker={"size": 10, "color": NEUTRAL, "symbol": "diamond"},
            name=literal(msg("Predicted")),
            hoverinfo="x",
        )
    return figure


def segment_chart(wording: Wording, result: Segments, reference: str) -> Plot | go.Figure:
    """The rate of the clearest gap, as bars that a slide can draw where the groups are few."""
    groups, key = result.groups, result.figure(None)
    if len(groups.names) > _MOST_BARS:
        return segment_dots(wording, result, key, reference=reference, private=True)
    shown, every = np.flatnonzero(groups.may_show(key)), groups.estimates(key)
    found, names = [every[at] for at in shown], tuple(groups.names[at] for at in shown)
    name, heights = msg("Observed, with 95% interval"), [one.value for one in found]
    bars = Series(
        "bars",
        name,
        range(len(shown)),
        heights,
        ACCENT,
        intervals=found,
        short_name=msg("Observed"),
    )
    x = Axis(groups.grouped.groups.column, "categories", categories=names)
    return Plot(x, Axis(figure_name(wording, key), "rate"), [bars])
