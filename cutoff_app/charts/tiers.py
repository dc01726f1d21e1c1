"""Charts of calibration, tiers and drift."""

import math
from collections.abc import Sequence
from itertools import pairwise

import plotly.graph_objects as go

from cutoff_app.charts.base import add_guide, add_line, canvas, drawn, literal, rate_axis
from cutoff_app.charts.plot import Axis, Plot, Series
from cutoff_app.theme.palette import ACCENT, EVENT, NEUTRAL, faded
from cutoff_app.words.figures import score
from cutoff_app.words.tiers import span
from cutoff_app.words.voice import Wording
from metrics_core.analysis import Calibration, Tier, TierPlan
from metrics_core.base import msg, say
from metrics_core.decision.drift import Drift, DriftBins


def reliability(calibration: Calibration, colour: str) -> go.Figure:
    """The isotonic fit over the spread of scores. The axes end where the scores do."""
    curve, band, spread = calibration.curve, calibration.band, calibration.spread
    right = min(max(curve["predicted"].max(), 1e-6) * 1.03, 1)
    # The fit's last step may rest on one case, and must not flatten all the rest.
    top = min(
        max(
            right, min(curve["observed"].max(), 3 * right), 1.5 * calibration.overall.observed.value
        ),
        1,
    )
    x = rate_axis(msg("Predicted")) | {"range": [0, right], "anchor": "y2"}
    y = rate_axis(msg("Observed")) | {"range": [0, top * 1.02], "domain": [0.2, 1]}
    figure = canvas(x, y, height=400, legend=True)
    figure.update_layout(
        yaxis2={
            "domain": [0, 0.15],
            "showticklabels": False,
            "showgrid": False,
            "title": literal(msg("Cases")),
        }
    )
    figure.add_scatter(
        x=[*band["predicted"], *band["predicted"][::-1]],
        y=[*band["high"], *band["low"][::-1]],
        fill="toself",
        fillcolor=faded(NEUTRAL, 0.25),
        mode="none",
        name=literal(msg("Where a calibrated model would lie")),
        hoverinfo="skip",
    )
    add_guide(figure, [0, right], [0, right])
    add_line(figure, curve["predicted"], curve["observed"], colour, msg("This model"))
    if len(curve) == 1:
        figure.data[-1].mode = "markers"
    bars = {"color": faded(NEUTRAL, 0.6), "line": {"width": 0}}
    figure.add_bar(
        x=spread["predicted"],
        y=spread["share"],
        yaxis="y2",
        marker=bars,
        showlegend=False,
        hoverinfo="skip",
    )
    return figure


def tier_rates(wording: Wording, plan: TierPlan, tiers: Sequence[Tier]) -> go.Figure:
    return drawn(tier_plot(wording, plan, tiers))


def tier_plot(
    wording: Wording, plan: TierPlan, tiers: Sequence[Tier], *, smallest: float = 0
) -> Plot:
    """Each tier's event rate, best first. One with fewer than `smallest` cases is left out."""
    shown = [i for i in wording.tier_order(len(tiers)) if tiers[i].raw_cases >= smallest]
    places, observed = range(len(shown)), [tiers[i].observed for i in shown]
    name, heights = msg("Observed, with 95% interval"), [one.value for one in observed]
    series = [
        Series("bars", name, places, heights, EVENT, intervals=observed, short_name=msg("Observed"))
    ]
    if not all(map(math.isnan, predicted := [tiers[i].predicted for i in shown])):
        series.append(Series("points", msg("Predicted"), places, predicted, ACCENT, "diamond"))
    x = Axis(msg("Tier"), "categories", categories=tuple(plan.offers[i].name for i in shown))
    return Plot(x, Axis(wording.words.names["event_rate"], "rate"), series, height=400)


def score_mix(bins: DriftBins, drift: Drift) -> go.Figure:
    names = [
        say(span(low, high)) if math.isinf(high - low) else f"{score(low)}–{score(high)}"
        for low, high in pairwise([-math.inf, *bins.edges, math.inf])
    ]
    figure = canvas(
        {"title": msg("Score"), "type": "category"}, rate_axis(msg("Share of cases")), legend=True
    )
    for name, shares, colour in (
        (msg("At the decision"), bins.shares, NEUTRAL),
        (msg("Now"), drift.shares, ACCENT),
    ):
        marker = {"color": colour, "line": {"width": 0}}
        figure.add_bar(x=names, y=shares, name=literal(name), marker=marker, hoverinfo="y")
    return figure
