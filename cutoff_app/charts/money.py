"""An axis of money in the reader's own units, such as 万 and 億. Plotly knows only k, M and B."""

import numpy as np
import plotly.graph_objects as go

from cutoff_app.words.locales import compact_unit, counts_in_thousands
from metrics_core.base import spoken
from metrics_core.numeric import multiples, round_step

_STEPS = 5


def in_readers_units(figure: go.Figure) -> go.Figure:
    """The y axis is one of money if its ticks have a prefix, even an empty one."""
    symbol, code = figure.layout.yaxis.tickprefix, spoken().code
    if symbol is None or counts_in_thousands(code):
        return figure
    sums = np.array([y for trace in figure.data for y in trace.y], dtype=float)
    sums = np.append(sums[np.isfinite(sums)], [0] if any(figure.select_traces("bar")) else [])
    low, high = (sums.min(), sums.max()) if len(sums) else (0, 0)
    step = round_step((high - low) / _STEPS or max(abs(high) / _STEPS, 1))
    ticks = multiples(step, low - float(step), high + float(step)).tolist()
    unit, sign = compact_unit(max(abs(low), abs(high), 1e3), code)
    names = [
        f"{'−' if tick < 0 else ''}{symbol}{abs(tick) / unit:,.10g}{sign if tick else ''}"
        for tick in ticks
    ]
    return go.Figure(figure).update_yaxes(tickvals=ticks, ticktext=names)
