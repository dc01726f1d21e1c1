"""A `Plot` as a native chart, with its data behind it in a workbook."""

import io
import math
from collections.abc import Iterator, Sequence
from dataclasses import astuple, dataclass, replace
from typing import Any

import numpy as np
from pptx.opc.constants import CONTENT_TYPE as CT
from pptx.opc.constants import RELATIONSHIP_TYPE as RT
from pptx.opc.package import Part
from pptx.oxml.ns import qn
from pptx.parts.chart import ChartPart
from xlsxwriter import Workbook
from xlsxwriter.utility import xl_col_to_name

from cutoff_app.render.plot import finite_points, heights_in
from cutoff_app.render.slides.look import Colours, xml
from cutoff_app.render.slides.text import SMALLEST, Box, Paragraph, height_of, plain, width_of
from cutoff_app.theme.palette import MEANT
from cutoff_app.views.charts import short_names
from cutoff_app.views.section import Axis, Plot, Series
from metrics_core.base import spoken
from metrics_core.numeric import multiples, round_step
from metrics_core.wording import compact_unit

_STEPS, _WRAPPED = 5, 12
"""About how many steps an axis has; and the most categories that all get their name."""
_SIDES = {"t": (0, -18), "b": (0, 18), "l": (-1, 0), "r": (1, 0)}
_ASKED = {"top": ("t", 0), "bottom left": ("l", 14), "bottom right": ("r", 14)}
_PLACES = [("r", 14), ("l", 14), ("t", 0), ("l", -14), ("r", -14), ("b", 0), ("r", 0), ("l", 0)]
"""For a name: a side of its point, and how far it is then lowered."""
_SHAPES = {"square": "square", "diamond": "diamond", "star": "diamond", "circle": "circle"}


@dataclass(frozen=True)
class Ticks:
    """An axis of numbers. Its ends are fixed, so that shading can be placed against them."""

    low: float
    high: float
    step: float
    code: str
    """The number format."""

    def share(self, values: Sequence[float]) -> np.ndarray:
        return (np.array(values, dtype=float) - self.low) / (self.high - self.low)


@dataclass(frozen=True)
class Drawn:
    """A series as the chart holds it."""

    series: Series
    name: str
    colour: str
    columns: list[Sequence[Any]]
    """Its x or its categories, its y, and any reach of its intervals up and down."""
    letters: list[str]
    """Of those columns, in the workbook."""
    label: tuple[int, str, float] | None = None
    """The point that bears its name, on which side, and by how many points it is lowered."""

    @property
    def shape(self) -> str:
        return _SHAPES.get(self.series.shape, "triangle")


def add_chart(slide: Any, plot: Plot, box: Box, colours: Colours, language: str) -> str:
    """Add a chart's parts to the package, and return the slide's link to it."""
    names = [*map(plain, plot.x.categories)] or [""] * (plot.x.scale == "categories")
    slot = (box.width - 70) / max(len(names), 1)
    short = short_names(names, max(int(slot / 4), 12))
    names = [short[name] for name in names]
    x, y = _ticks(plot.x, [at for one in plot.series for at in one.x]), _y_ticks(plot)
    # LibreOffice loses a line that comes before a longer one.
    ordered = sorted(plot.series, key=lambda one: (one.mark != "bars", -len(one.x)))
    drawn = [_drawn(one, place, names, y, colours) for place, one in enumerate(ordered)]
    title = Paragraph(plot.y.title, 14, colours.ink, True)
    across = Paragraph(plot.x.title, 13, colours.muted)
    over, under = (height_of([one], box.width * 0.8) for one in (title, across))
    left = width_of(plain(plot.y.symbol), SMALLEST) + 62
    inner = Box(0, 0, box.width, box.height).less(left, over + 22, 22, under + 34)
    drawn = drawn if names else [*_labelled(drawn, x, y, inner)]
    inner = Box(*np.divide(astuple(inner), [box.width, box.height] * 2).tolist())
    widest = max((width_of(name, SMALLEST) for name in names), default=0)
    values = {"colours": colours, "language": language, "box": box, "inner": inner, "x": x, "y": y}
    values |= {"drawn": drawn, "title": title, "across": across, "categories": len(names)}
    values["skip"] = math.ceil((widest + 10) / slot) if len(names) > _WRAPPED else 1
    values["has_legend"] = sum(bool(one.name and not one.label) for one in drawn) > bool(names)
    package = slide.part.package
    name = package.next_partname(ChartPart.partname_template)
    part: Any = ChartPart.load(name, CT.DML_CHART, package, xml("chart", **values))
    link: str = slide.part.relate_to(part, RT.CHART)
    part.chart_workbook.update_from_xlsx_blob(_workbook(drawn))
    if plot.shaded and not names:
        ends = inner.left + inner.width * x.share(plot.shaded).clip(0, 1)
        name = package.next_partname("/ppt/drawings/drawing%d.xml")
        shade = Part(name, CT.DML_CHARTSHAPES, package, xml("shade", ends=ends.tolist(), **values))
        key = {qn("r:id"): part.relate_to(shade, RT.CHART_USER_SHAPES)}
        part._element.append(part._element.makeelement(qn("c:userShapes"), key))
    return link


def _y_ticks(plot: Plot) -> Ticks:
    heights = heights_in(plot)
    if plot.y_range:  # the round step under the lowest point is margin enough
        low, high = plot.y_range
        return _ticks(plot.y, [max(low, min(heights, default=low)), high], is_given=True)
    return _ticks(plot.y, heights + [0] * (plot.x.scale == "categories"))


def _ticks(axis: Axis, values: Sequence[float], *, is_given: bool = False) -> Ticks:
    finite = [*filter(math.isfinite, values), *[0] * (axis.scale != "money" and not is_given)]
    low, high = min(finite, default=0), max(finite, default=0)
    high = high if high > low else low + max(abs(low), 1)
    step = round_step(max((high - low) / _STEPS, axis.scale == "count"))
    low, high = multiples(step, float(f"{low:.9g}"), float(f"{high:.9g}"))[[0, -1]].tolist()
    return Ticks(low, high, float(step), _code(axis, max(abs(low), abs(high)), float(step)))


def _code(axis: Axis, size: float, step: float) -> str:
    """A number format that tells apart values `step` apart."""

    def decimals(unit: float) -> str:
        places = max(-math.floor(math.log10(step / unit) + 1e-9), 0)
        return "." * bool(places) + "0" * places

    if axis.scale in ("rate", "times"):
        return f"0{decimals(0.01)}%" if axis.scale == "rate" else f'0{decimals(1)}"×"'
    if axis.scale != "money":
        return "#,##0"
    symbol = '"' + plain(axis.symbol).replace('"', "") + '"' if axis.symbol else ""
    unit, sign = compact_unit(size, spoken().code) if size >= 1e6 else (1, "")
    commas, places = divmod(round(math.log10(unit)), 3)
    digits = f"#,##0{decimals(unit)}"
    if places:  # a format's commas divide only by thousands, so a point is written in
        digits = f'0"."{"0" * places}'
    code = symbol + digits + "," * commas + (f'"{sign}"' if sign else "")
    return f'{code};"−"{code};0'


def _drawn(series: Series, place: int, names: list[str], y: Ticks, colours: Colours) -> Drawn:
    points = finite_points(series)
    if series.mark == "guide" and len(points) == 2 and not names:
        points.insert(1, _middle(points, y))  # to bear its name
    columns: list[Sequence[Any]] = [[one[i] for one in points] for i in (0, 1)]
    if names:
        heights = {round(where): height for where, height in points}
        if series.mark == "guide" and points:
            covered = range(math.ceil(points[0][0]), math.floor(points[-1][0]) + 1)
            heights = dict.fromkeys(covered, points[0][1])
        columns = [names, [heights.get(i) for i in range(len(names))]]
    if names and series.intervals:
        reach = np.zeros((2, len(names)))
        for where, one in zip(series.x, series.intervals, strict=True):
            reach[:, round(where)] = one.high - one.value, one.value - one.low
        columns += np.nan_to_num(reach).tolist()
    letters = [xl_col_to_name(4 * place + i) for i in range(len(columns))]
    colour = series.colour if series.colour in MEANT else colours.accent
    return Drawn(series, plain(series.name), colour, columns, letters)


def _labelled(drawn: list[Drawn], x: Ticks, y: Ticks, inner: Box) -> Iterator[Drawn]:
    """Each name goes where its series asks, unless less is in its way elsewhere."""
    paths = [
        np.array(
            [x.share(one.columns[0]) * inner.width, (1 - y.share(one.columns[1])) * inner.height]
        )
        for one in drawn
    ]
    inked = np.hstack([np.empty((2, 0)), *(_along(path) for path in paths if path.size)])
    taken: list[Box] = []
    for one, path in zip(drawn, paths, strict=True):
        if not (one.name and path.size and (one.series.label or one.series.mark != "line")):
            yield one
            continue
        at, is_point = path.shape[1] // 2, one.series.mark == "points"
        (left, top), width = path[:, at], width_of(one.name, 14 if is_point else 12, is_point)
        boxes = {
            (side, down): Box(
                left + along * (width / 2 + 9) - width / 2, top + up + down - 8, width, 16
            )
            for side, down in (_ASKED[one.series.label or "bottom right"], *_PLACES)
            for along, up in [_SIDES[side]]
        }
        others = [
            Box(own[0, 0] - 24, own[1, 0] - 24, 48, 48)
            for own in paths
            if own.size == 2 and own is not path
        ]
        met = {
            place: (*_met(box, inked, taken, inner), any(map(box.overlap, others)))
            for place, box in boxes.items()
        }
        best = min(met, key=met.__getitem__)
        taken.append(boxes[best])
        yield replace(one, label=(at, *best))


def _along(path: np.ndarray) -> np.ndarray:
    """Points so close together that no name fits between two."""
    corners = range(path.shape[1])
    return np.array([np.interp(np.linspace(0, corners[-1], 600), corners, own) for own in path])


def _met(box: Box, inked: np.ndarray, taken: list[Box], inner: Box) -> tuple[bool, bool, int]:
    """Whether a name would leave the plot or lie on another, and how much line it would cross."""
    across, down = inked
    is_out = box.left < 0 or box.right > inner.width + 16 or not -16 < box.top < inner.height - 16
    crossed = (box.left < across) & (across < box.right) & (box.top < down) & (down < box.bottom)
    return is_out, any(map(box.overlap, taken)), int(crossed.sum())


def _middle(ends: list[tuple[float, float]], y: Ticks) -> tuple[float, float]:
    """Of as much of a straight line as is in view."""
    (x_low, low), (x_high, high) = sorted(ends, key=lambda one: one[1])
    height = (max(low, y.low) + high) / 2
    share = (height - low) / (high - low) if high > max(low, y.low) else 0.5
    return x_low + (x_high - x_low) * share, low + (high - low) * share


def _workbook(drawn: list[Drawn]) -> bytes:
    with Workbook(stream := io.BytesIO(), {"in_memory": True}) as book:
        sheet = book.add_worksheet("Sheet1")
        # It would otherwise take some names for formulas or links.
        sheet.add_write_handler(str, lambda own, *cell: own.write_string(*cell))
        for one in drawn:
            sheet.write(f"{one.letters[1]}1", one.name)
            for letter, column in zip(one.letters, one.columns, strict=True):
                sheet.write_column(f"{letter}2", column)
    return stream.getvalue()
