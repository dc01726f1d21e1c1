"""Drawing with Plotly: the one template, the axes and marks that charts share, and any `Plot`."""

import html
from collections.abc import Iterable, Sequence
from functools import cache
from itertools import takewhile

import numpy as np
import plotly.graph_objects as go

from cutoff_app.theme.palette import ACCENT, NEUTRAL, faded
from cutoff_app.views.section import Axis, Chart, Plot, Series
from metrics_core.base import msg, say, spoken
from metrics_core.numeric import Array, Estimate, multiples, round_step
from metrics_core.wording import Wording, compact_unit

IN_A_PICKER = 21
"""The longest name that a narrow picker shows without cutting off its end."""
_TITLE_ROOM = 30
_MONEY_STEPS = 5
_AXIS = {
    "gridcolor": faded(NEUTRAL, 0.2),
    "zerolinecolor": faded(NEUTRAL, 0.5),
    "linecolor": faded(NEUTRAL, 0.5),
    "automargin": True,
    "fixedrange": True,
    "ticklabelstandoff": 5,
    "title": {"standoff": 8, "font": {"size": 13}},
}


@cache
def _template() -> "go.layout.Template":
    """Text colour is left to the page, so that one template serves light and dark."""
    return go.layout.Template(
        layout={
            "xaxis": _AXIS,
            "yaxis": _AXIS,
            "hoverlabel": {
                "bgcolor": "#2b2e35",
                "bordercolor": "#2b2e35",
                "font": {"color": "#f4f4f2"},
            },
            "legend": {
                "orientation": "h",
                "x": 0,
                "y": 1.02,
                "yanchor": "bottom",
                "bgcolor": "rgba(0,0,0,0)",
            },
        }
    )


def literal(text: str) -> str:
    """A message or users' text, which Plotly would otherwise read as HTML or as a template."""
    return html.escape(say(text), quote=False).replace("%{", "%&#123;").replace("$", "&#36;")


def short_names(names: Iterable[str], longest: int = 32) -> dict[str, str]:
    """Names cut in the middle, or around where they differ, so that no two read the same.

    >>> [*short_names(["gradient_boosting_v1", "gradient_boosting_v2"], 11).values()]
    ['gradi…ng_v1', 'gradi…ng_v2']
    >>> [*short_names([f"boosted_trees_{n}_deep_tuned_in_march" for n in (4, 8)], 20).values()]
    ['boost…es_4_dee…march', 'boost…es_8_dee…march']
    >>> [*short_names(["confidence (forest)", "confidence (net)"], 16).values()]
    ['forest', 'net']
    """
    names, half, end = list(dict.fromkeys(names)), longest // 2, longest // 4
    if any(len(name) > longest for name in names) and (files := _files_alone(names)):
        return dict(zip(names, short_names(files, longest).values(), strict=True))
    short = {n: n if len(n) <= longest else f"{n[:half]}…{n[-half:]}" for n in names}
    for text in set(short.values()):
        if len(alike := [name for name in names if short[name] == text]) > 1:
            same = takewhile(lambda letters: len(set(letters)) == 1, zip(*alike, strict=False))
            start = len([*same]) - 3
            short |= {n: f"{n[:end]}…{n[start : start + half - 2]}…{n[-end:]}" for n in alike}
    return short if len(set(short.values())) == len(short) else short_names(names, longest + 8)


def _files_alone(names: list[str]) -> list[str]:
    """What is in the brackets, if all are named as "score (forest)" is, after one column."""
    parts = [name.partition(" (") for name in names]
    is_so = len({column for column, _, _ in parts}) == 1 and all(n.endswith(")") for n in names)
    return [file[:-1] for _, _, file in parts] if is_so and len(names) > 1 else []


def savable(figure: go.Figure, title: str) -> tuple[go.Figure, dict[str, object]]:
    """The figure and its config, with a button that saves it as a picture, titled and on white.

    On the page, theme/shared.css hides the title and the white.
    """
    top = {"x": 0, "xref": "container", "y": 1, "yref": "container", "yanchor": "top"}
    heading = {"text": literal(title), "font": {"size": 15}, "pad": {"t": 8, "l": 8}, **top}
    room = _TITLE_ROOM * (2 if figure.layout.showlegend else 1)
    titled = in_readers_units(go.Figure(figure)).update_layout(
        title=heading,
        paper_bgcolor="#fff",
        margin_t=max(figure.layout.margin.t or 0, room),
        modebar={"bgcolor": "rgba(0,0,0,0)", "color": NEUTRAL, "activecolor": ACCENT},
    )
    config = {
        "showSendToCloud": False,
        "responsive": True,
        "displayModeBar": True,
        "displaylogo": False,
        "modeBarButtons": [["toImage"]],
        "toImageButtonOptions": {"filename": say(title), "scale": 2},
    }
    return titled, config


def axis(wording: Wording, key: str) -> dict[str, object]:
    """An axis for one of the engine's measures."""
    return _layout(Axis.of(wording, key))


def _layout(axis: Axis) -> dict[str, object]:
    title = axis.title
    match axis.scale:
        case "money":
            return {"title": title, "tickprefix": say(axis.symbol), "hoverformat": ",.0f"}
        case "count":
            return {
                "title": title,
                "tickformat": ",~r",
                "hoverformat": ",.0f",
                "rangemode": "tozero",
            }
        case "times":
            return {"title": title, "ticksuffix": "×", "hoverformat": ".2f", "rangemode": "tozero"}
        case "categories":
            names = list(map(literal, axis.categories))
            ticks = {"tickvals": list(range(len(names))), "ticktext": names}
            return {"title": title, "showgrid": False, "zeroline": False, **ticks}
    return rate_axis(title)


def rate_axis(title: str) -> dict[str, object]:
    """An axis of percentages, from zero."""
    return {"title": title, "tickformat": ".3~p", "hoverformat": ".3p", "rangemode": "tozero"}


def canvas(
    x: dict[str, object], y: dict[str, object], *, height: int = 330, legend: bool = False
) -> go.Figure:
    """Empty axes. Their titles may be messages, and may hold users' words."""
    # Streamlit overrides these where only the template gives them.
    own = {
        "font": {"family": '"Source Sans", "Source Sans 3", system-ui, sans-serif', "size": 13},
        "margin": {"l": 8, "r": 16, "t": 12, "b": 8},
        "paper_bgcolor": "rgba(0,0,0,0)",
        "plot_bgcolor": "rgba(0,0,0,0)",
    }
    x, y = (
        one | {"title": literal(title)} if isinstance(title := one.get("title"), str) else one
        for one in (x, y)
    )
    layout = {
        "template": _template(),
        "xaxis": x,
        "yaxis": y,
        "height": height,
        "showlegend": legend,
    }
    return go.Figure(layout=layout | own)


def add_line(
    figure: go.Figure,
    x: object,
    y: object,
    colour: str,
    name: str = "",
    *,
    dash: str = "solid",
    steps: bool = False,
) -> None:
    """A curve, which the legend calls `name`."""
    line = {"color": colour, "width": 2.2, "dash": dash, "shape": "vh" if steps else "linear"}
    meta = f"{literal(name)}: " if name else ""
    figure.add_scatter(
        x=x,
        y=y,
        mode="lines",
        line=line,
        name=literal(name),
        meta=[meta],
        hovertemplate="%{meta[0]}%{x}, %{y}<extra></extra>",
    )


def add_guide(figure: go.Figure, x: list[float], y: list[float], name: str = "") -> None:
    """A dotted line for chance, or for perfect agreement."""
    line = {"color": NEUTRAL, "width": 1.4, "dash": "dot"}
    figure.add_scatter(
        x=x,
        y=y,
        mode="lines",
        line=line,
        name=literal(name),
        showlegend=bool(name),
        hoverinfo="skip",
    )


def add_point(
    figure: go.Figure,
    x: float,
    y: float,
    colour: str,
    name: str,
    *,
    shape: str = "circle",
    in_legend: bool = False,
) -> None:
    """One marker, with a white edge."""
    marker = {"size": 12, "color": colour, "symbol": shape, "line": {"color": "#fff", "width": 1.5}}
    figure.add_scatter(
        x=[x],
        y=[y],
        mode="markers",
        marker=marker,
        name=literal(name),
        meta=[literal(name)],
        showlegend=in_legend,
        cliponaxis=False,
        hovertemplate="%{meta[0]}: %{x}, %{y}<extra></extra>",
    )


def _error_bars(found: Sequence[Estimate], colour: str) -> dict[str, object]:
    up, down = [e.high - e.value for e in found], [e.value - e.low for e in found]
    return {"array": up, "arrayminus": down, "color": colour, "thickness": 1.6, "width": 0}


def dot_rows(x: dict[str, object], names: list[str], found: list[Estimate]) -> go.Figure:
    """A row for each name, with a dot and its interval."""
    short = short_names(map(say, names), 26)
    ticks, rows = [literal(short[say(one)]) for one in names], list(range(len(names)))
    y = {"tickvals": rows, "ticktext": ticks, "range": [len(rows) - 0.4, -0.6], "zeroline": False}
    return canvas(x, y, height=130 + 28 * len(rows), legend=True).add_scatter(
        x=[one.value for one in found],
        y=rows,
        error_x=_error_bars(found, ACCENT),
        mode="markers",
        marker={"size": 10, "color": ACCENT},
        name=literal(msg("Observed, with 95% interval")),
        text=ticks,
        hovertemplate="%{text}: %{x}<extra></extra>",
    )


def figure_of(chart: Chart) -> go.Figure:
    """A section's chart, as Plotly draws it."""
    plot = chart.draw()
    if not isinstance(plot, Plot):
        return plot
    figure = canvas(_layout(plot.x), _layout(plot.y), height=plot.height, legend=plot.legend)
    for series in plot.series:
        _add_series(figure, series)
        if series.label and np.isfinite([*series.x, *series.y]).all():
            _add_label(figure, series, plot)
    if plot.y_range:
        figure.update_yaxes(range=plot.y_range)
    if plot.shaded:
        figure.add_vrect(*plot.shaded, fillcolor=faded(ACCENT, 0.16), line_width=0, layer="below")
    return figure


def _add_label(figure: go.Figure, series: Series, plot: Plot) -> None:
    """Beside a point, or the middle of as much of a straight line as is in view."""
    (low, x_low), *_, (top, x_top) = sorted([*zip(series.y, series.x, strict=True)] * 2)
    y = (max(low, plot.y_range[0] if plot.y_range else low) + top) / 2
    x = np.interp(y, [low, top], [x_low, x_top]) if low < top else (x_low + x_top) / 2
    whole = [value for one in plot.series for value in one.x if np.isfinite(value)]
    place = (x - min(whole)) / (np.ptp(whole) or 1)
    anchor = {"bottom left": "right", "bottom right": "left"}.get(str(series.label), "center")
    figure.add_annotation(
        x=x,
        y=y,
        text=literal(series.name),
        showarrow=False,
        xanchor="left" if place < 0.12 else "right" if place > 0.88 else anchor,
        yshift=16 if series.label == "top" else -15,
    )


def _add_series(figure: go.Figure, series: Series) -> None:
    x, y, colour, name = list(series.x), list(series.y), series.colour, series.name
    if series.mark == "guide":
        add_guide(figure, x, y, name)
    elif series.mark == "line":
        add_line(figure, x, y, colour, name)
        figure.data[-1].showlegend = bool(name)
    elif series.mark == "bars":
        marker = {"color": faded(colour, 0.75), "line": {"width": 0}}
        bars = _error_bars(series.intervals, NEUTRAL)
        figure.add_bar(x=x, y=y, error_y=bars, marker=marker, name=literal(name), hoverinfo="y")
    else:
        add_point(figure, 0, 0, colour, name, shape=series.shape, in_legend=True)
        # A star is the mark that matters most, so it is larger, and over its neighbours.
        star = {"marker_size": 18, "zorder": 1} if series.shape == "star" else {}
        figure.data[-1].update(x=x, y=y, **star)


def in_readers_units(figure: go.Figure) -> go.Figure:
    """Marks money in the reader's own units, such as 万, with a minus before the currency's sign.

    An axis is one of money if its ticks have a prefix, even an empty one.
    """
    name = next((one for one in "yx" if figure.layout[f"{one}axis"].tickprefix is not None), None)
    if not name:
        return figure
    axis = figure.layout[f"{name}axis"]
    sums = np.concatenate([[], *(reach for one in figure.data for reach in _reaches(one, name))])
    sums = np.append(sums[np.isfinite(sums)], [0] if any(figure.select_traces("bar")) else [])
    low, high = axis.range or ((sums.min(), sums.max()) if len(sums) else (0, 0))
    step = round_step((high - low) / _MONEY_STEPS or max(abs(high) / _MONEY_STEPS, 1))
    ticks = multiples(step, low - float(step), high + float(step)).tolist()
    unit, sign = compact_unit(max(abs(low), abs(high), 1e3), spoken().code)
    names = [
        f"{'−' * (tick < 0)}{axis.tickprefix}{abs(tick) / unit:,.10g}{sign if tick else ''}"
        for tick in ticks
    ]
    axis.update(tickvals=ticks, ticktext=names)
    return figure


def _reaches(trace: go.Scatter | go.Bar, axis: str) -> list[Array]:
    """A trace's values along "x" or "y", and the ends of any intervals."""
    values, bars = np.array(trace[axis], dtype=float), trace[f"error_{axis}"]
    if bars.array is None:
        return [values]
    return [values, values + bars.array, values - bars.arrayminus]
