"""Charts with time along the bottom."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np
import plotly.graph_objects as go

from cutoff_app.theme.palette import ACCENT, NEUTRAL, WRONG, faded
from cutoff_app.views.charts import add_guide, canvas, literal
from cutoff_app.views.recheck import reference
from cutoff_app.views.section import Axis, Plot, Series
from metrics_core.base import msg, say
from metrics_core.money import MONEY, ZONES
from metrics_core.monitor import NEED_NO_OUTCOME, History, PeriodLoads, Span
from metrics_core.numeric import Array, Period
from metrics_core.sweep import METRICS
from metrics_core.wording import Wording, symbol

_CROWDED = 60
_LONGEST_TICK = 14
_HOVER = "%{customdata}<br>%{meta[0]}: %{y}<extra></extra>"


def against_promise(history: History, key: str, *, small: bool = False) -> go.Figure:
    """One figure against the promise and its noise, with its estimate from the scores alone."""
    if len(history.timeline.spans) == 1:
        return _beside_promise(history, key)
    wording = history.cases.decision.wording
    actual, shown = history.actual(key), history.timeline
    line = _Timeline(shown.spans, shown.period, _axis(wording, key), 190 if small else 300)
    noise, edges = history.expected(key), np.add.outer(line.places, [-0.5, 0.5]).ravel().tolist()
    line.figure.add_scatter(
        x=edges + edges[::-1],
        y=[*noise.high.repeat(2).tolist(), *noise.low.repeat(2)[::-1].tolist()],
        mode="none",
        fill="toself",
        fillcolor=faded(NEUTRAL, 0.18),
        name=literal(msg("Noise")),
        hoverinfo="skip",
    )
    for periods, against in history.references:
        line.level(reference(against), noise.value[periods][0], line.places[periods])
    if key not in NEED_NO_OUTCOME:
        estimated = history.estimated(key)
        ahead = estimated.known & ~actual.known
        where = ahead if small or len(line.places) > _CROWDED else estimated.known
        line.dots(msg("From scores alone"), estimated.value, where, NEUTRAL, "circle-open")
        up, down = (
            np.where(ahead, abs(end - estimated.value), 0)[where]
            for end in (estimated.high, estimated.low)
        )
        bars = {"array": up.tolist(), "arrayminus": down.tolist(), "thickness": 1.4, "width": 0}
        line.figure.data[-1].error_y = bars | {"color": NEUTRAL}
    short = history.fell_short(key) & actual.known
    line.dots(msg("Actual"), actual.value, actual.known & ~short, ACCENT, "circle")
    line.dots(msg("Changed"), actual.value, short, WRONG, "diamond")
    return line.figure


def _beside_promise(history: History, key: str) -> go.Figure:
    """For a single period: a bar for the promise, and one for the fact or else for its estimate."""
    name, found = msg("Actual"), history.actual(key)
    if not found.known[0] and key not in NEED_NO_OUTCOME:
        name, found = msg("From scores alone"), history.estimated(key)
    names = [literal(reference(history.references[-1][1])), literal(name)]
    values = [history.expected(key).value[0], found.value[0]]
    figure = canvas({"type": "category"}, _axis(history.cases.decision.wording, key), height=220)
    marker = {"color": [faded(NEUTRAL, 0.6), faded(ACCENT, 0.8)], "line": {"width": 0}}
    return figure.add_bar(x=names, y=values, marker=marker, hoverinfo="y")


def disclosed_bars(history: History, key: str, title: str) -> Plot:
    """The latest periods against the promise, less any that would give single cases away."""
    wording, line = history.cases.decision.wording, history.timeline
    actual, short = history.disclosed(key), history.fell_short(key)
    first, promised = max(len(line.spans) - _CROWDED, 0), history.expected(key).value
    series = []
    for name, kept, colour in ((msg("Actual"), ~short, NEUTRAL), (msg("Changed"), short, WRONG)):
        if places := np.flatnonzero((actual.known & kept)[first:]).tolist():
            found = [actual[first + at] for at in places]
            heights = [one.value for one in found]
            series.append(Series("bars", name, places, heights, colour, intervals=found))
    for periods, against in history.references:
        if places := np.flatnonzero(periods[first:]).tolist():
            ends, level = [places[0] - 0.5, places[-1] + 0.5], float(promised[periods][0])
            series.append(Series("guide", reference(against), ends, [level] * 2, NEUTRAL))
    names = tuple(span.name(line.period) for span in line.spans[first:])
    y = Axis(title, "rate") if key == "event_rate" else replace(Axis.of(wording, key), title=title)
    return Plot(Axis("", "categories", categories=names), y, series, height=300)


def volume(history: History) -> go.Figure:
    """The cases in each period, with and without an outcome."""
    shown, tally = history.timeline, history.timeline.tally
    line = _Timeline(shown.spans, shown.period, {"tickformat": ",~r", "hoverformat": ",.0f"}, 190)
    pending = tally.cases - tally.outcomes_known
    line.bars(
        msg("Outcome known"), tally.outcomes_known, tally.outcomes_known > 0, faded(ACCENT, 0.8)
    )
    line.bars(msg("Outcome not yet known"), pending, pending > 0, faded(NEUTRAL, 0.45))
    return line.figure


def loads(wording: Wording, usage: PeriodLoads) -> go.Figure:
    """What a policy asks for in each period, against a limit."""
    limit = usage.limit
    line = _Timeline(usage.spans, limit.per, _axis(wording, limit.key), 250)
    line.bars(msg("Within the limit"), usage.loads, ~usage.broken, faded(ACCENT, 0.6))
    line.bars(msg("Breaks it"), usage.loads, usage.broken, WRONG)
    line.level(msg("Limit"), limit.bound, line.places)
    return line.figure


def _axis(wording: Wording, key: str) -> dict[str, object]:
    if key in MONEY:
        return {"tickprefix": say(symbol(wording.currency)), "hoverformat": ",.0f"}
    if key in ZONES:
        return {"tickformat": ",~r", "hoverformat": ",.0f"}
    if key in METRICS and METRICS[key].scale != "rate":
        return {"hoverformat": ".3f"}
    return {"tickformat": ".3~p", "hoverformat": ".3p"}


class _Timeline:
    """A figure with one place for each period."""

    def __init__(
        self, spans: Sequence[Span], period: Period | None, y: dict[str, object], height: int
    ) -> None:
        names = [say(span.name(period)) for span in spans]
        self.places = np.arange(len(spans))
        self.partial = np.array([span.is_partial for span in spans])
        self.names = np.array(
            [
                literal(msg("{period} (incomplete)", period=name) if span.is_partial else name)
                for name, span in zip(names, spans, strict=True)
            ]
        )
        # Four names fit side by side on a phone, and two in a small chart.
        ticks = self.places[:: -(-len(spans) // (2 if height < 250 else 4))]
        short = [n if len(n) <= _LONGEST_TICK else f"…{n[1 - _LONGEST_TICK :]}" for n in names]
        x = {
            "tickvals": ticks.tolist(),
            "ticktext": [literal(short[at]) for at in ticks],
            "range": [-0.6, len(spans) - 0.4],
            "showgrid": False,
            "zeroline": False,
            "ticks": "outside",
            "tickcolor": faded(NEUTRAL, 0.5),
        }
        self.figure = canvas(x, y, height=height, legend=height >= 250)

    def trace(self, name: str, values: Array, where: Array) -> dict[str, object]:
        return {
            "x": self.places[where].tolist(),
            "y": values[where].tolist(),
            "customdata": self.names[where].tolist(),
            "name": literal(name),
            "meta": [literal(name)],
            "hovertemplate": _HOVER,
            "showlegend": bool(where.any()),
        }

    def dots(self, name: str, values: Array, where: Array, colour: str, shape: str) -> None:
        size = 4 if len(self.places) > _CROWDED else 9
        marker = {"color": colour, "symbol": shape, "size": size, "line": {"width": 0}}
        if shape.endswith("open"):
            marker["line"] = {"width": 1.6}
        self.figure.add_scatter(**self.trace(name, values, where), mode="markers", marker=marker)

    def bars(self, name: str, values: Array, where: Array, colour: str) -> None:
        hatched = {"shape": np.where(self.partial[where], "/", "").tolist(), "solidity": 0.5}
        marker = {"color": colour, "line": {"width": 0}, "pattern": hatched}
        self.figure.add_bar(**self.trace(name, values, where), marker=marker)
        self.figure.update_layout(barmode="stack", legend_traceorder="normal")

    def level(self, name: str, value: float, places: Array) -> None:
        add_guide(self.figure, [places[0] - 0.5, places[-1] + 0.5], [float(value)] * 2, name)
