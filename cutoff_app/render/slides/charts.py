"""A `Plot` as a native PowerPoint chart, with its data behind it."""

import math
from dataclasses import replace
from typing import Any

from pptx.chart.data import CategoryChartData, XyChartData
from pptx.dml.color import RGBColor
from pptx.enum.chart import (
    XL_CHART_TYPE,
    XL_LEGEND_POSITION,
    XL_MARKER_STYLE,
    XL_TICK_LABEL_POSITION,
)
from pptx.enum.dml import MSO_LINE
from pptx.shapes.placeholder import ChartPlaceholder
from pptx.util import Pt

from cutoff_app.render.formats import on_one_line
from cutoff_app.views.section import Axis, Plot, Series
from metrics_core.base import say, spoken
from metrics_core.wording import compact_unit, counts_in_thousands

_GRID = RGBColor(0xE0, 0xE0, 0xE0)
_MARKERS = {
    "star": XL_MARKER_STYLE.DIAMOND,
    "circle": XL_MARKER_STYLE.CIRCLE,
    "square": XL_MARKER_STYLE.SQUARE,
    "triangle-left": XL_MARKER_STYLE.TRIANGLE,
    "triangle-right": XL_MARKER_STYLE.X,
    "triangle-up": XL_MARKER_STYLE.PLUS,
    "triangle-down": XL_MARKER_STYLE.DASH,
}


def put_chart(holder: Any, plot: Plot) -> None:
    """Draw a plot in a slide's placeholder."""
    # LibreOffice loses a line that comes before a longer one.
    plot = replace(plot, series=sorted(plot.series, key=lambda one: -len(one.x)))
    is_bars = plot.x.scale == "categories"
    kind = XL_CHART_TYPE.COLUMN_CLUSTERED if is_bars else XL_CHART_TYPE.XY_SCATTER_LINES
    data = _by_category(plot) if is_bars else _by_place(plot)
    chart = ChartPlaceholder(holder.element, holder._parent).insert_chart(kind, data).chart
    chart.font.size, chart.has_title, chart.has_legend = Pt(14), False, True
    chart.legend.position, chart.legend.include_in_layout = XL_LEGEND_POSITION.TOP, False
    _label(chart.category_axis, plot.x, [x for one in plot.series for x in one.x])
    _label(chart.value_axis, plot.y, [y for one in plot.series for y in one.y])
    if plot.x.scale == "rate":
        chart.category_axis.maximum_scale = 1
    if plot.y.scale == "rate" and any(max(one.y, default=0) == 1 for one in plot.series):
        chart.value_axis.maximum_scale = 1
    for drawn, series in zip(chart.series, plot.series, strict=True):
        (_fill if is_bars else _stroke)(drawn, series)


def _text(name: str) -> str:
    """The chart's own workbook would take some names for formulas or links."""
    text = on_one_line(say(name))
    return f"\u200b{text}" if text.startswith(("=", "{")) or ":" in text else text


def _by_category(plot: Plot) -> CategoryChartData:
    data = CategoryChartData()
    data.categories = [_text(name) for name in plot.x.categories] or [""]
    for series in plot.series:
        name = series.short_name or series.name
        data.add_series(_text(name), [y if math.isfinite(y) else None for y in series.y])
    return data


def _by_place(plot: Plot) -> XyChartData:
    data = XyChartData()
    for series in plot.series:
        points = data.add_series(_text(series.name or plot.y.title))
        for x, y in zip(series.x, series.y, strict=True):
            if math.isfinite(x) and math.isfinite(y):
                points.add_data_point(x, y)
    return data


def _label(drawn: Any, axis: Axis, values: list[float]) -> None:
    drawn.axis_title.text_frame.text = on_one_line(say(axis.title))
    for run in drawn.axis_title.text_frame.paragraphs[0].runs:
        run.font.size, run.font.bold = Pt(14), False
    drawn.tick_label_position = XL_TICK_LABEL_POSITION.LOW
    if axis.scale == "categories":
        return
    top = max(filter(math.isfinite, values), default=1)
    rate = "0%" if top >= 0.1 else "0.0%" if top >= 0.01 else "0.000%"
    codes = {"rate": rate, "money": _money_code(axis, values), "times": '0.0"×"'}
    labels = drawn.tick_labels
    labels.number_format, labels.number_format_is_linked = codes.get(axis.scale, "#,##0"), False
    drawn.has_major_gridlines = True
    drawn.major_gridlines.format.line.color.rgb = _GRID
    if axis.scale != "money":
        drawn.minimum_scale = 0


def _money_code(axis: Axis, values: list[float]) -> str:
    size, code = max(map(abs, filter(math.isfinite, values)), default=0), spoken().code
    symbol = on_one_line(say(axis.symbol))
    if size < 1e6 or counts_in_thousands(code):
        return f'"{symbol}"#,##0'
    unit, sign = compact_unit(size, code)
    # A format's commas divide only by thousands, so a point is written in among the digits.
    commas, places = divmod(round(math.log10(unit)) - 1, 3)
    return f'"{symbol}"0"."{"0" * (places + 1)}{"," * commas}"{sign}"'


def _fill(drawn: Any, series: Series) -> None:
    drawn.format.fill.solid()
    drawn.format.fill.fore_color.rgb = RGBColor.from_string(series.colour[1:])


def _stroke(drawn: Any, series: Series) -> None:
    line, marker, colour = drawn.format.line, drawn.marker, RGBColor.from_string(series.colour[1:])
    drawn.smooth = False
    if series.mark == "points":
        line.fill.background()
        marker.style = _MARKERS.get(series.shape, XL_MARKER_STYLE.STAR)
        marker.size, marker.format.line.color.rgb = 15 if series.shape == "star" else 11, colour
        _fill(marker, series)
        return
    marker.style, line.color.rgb = XL_MARKER_STYLE.NONE, colour
    line.width = Pt(1.5 if series.mark == "guide" else 2.5)
    if series.mark == "guide":
        line.dash_style = MSO_LINE.SQUARE_DOT
