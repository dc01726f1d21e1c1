"""Segments: whom a policy treats differently, and what it does in each group."""

from dataclasses import replace

import numpy as np
import pandas as pd
import plotly.graph_objects as go

from cutoff_app.theme.palette import ACCENT, NEUTRAL
from cutoff_app.views.charts import add_guide, axis, dot_rows, literal, rate_axis
from cutoff_app.views.data import restated_notes
from cutoff_app.views.policy import volume_note
from cutoff_app.views.section import (
    Axis,
    Cell,
    Chart,
    Grid,
    Heading,
    Plot,
    Row,
    Section,
    Series,
    headings,
)
from metrics_core.analysis import FEWEST_IN_SEGMENT, MOST_DRAWN, Gap, Segments
from metrics_core.base import listed, msg, plural, quoted, say, together
from metrics_core.study import SegmentResult
from metrics_core.sweep import CELLS, add
from metrics_core.wording import (
    COUNT,
    PERCENT,
    TIMES,
    UNDEFINED,
    Wording,
    count,
    delong_range,
    percent,
    why_not_delong,
)

CHART = msg("Each group’s figure, with its interval")
_MOST_BARS = 12
_DASH = msg("A dash is undefined, or withheld because it could give away a few cases’ outcomes.")


def sections(result: SegmentResult) -> list[Section]:
    """The gaps, and then every group."""
    return [gaps_section(result), groups_section(result)]


def figure_name(wording: Wording, key: str) -> str:
    """The name of a figure, by a key that takes the event as positive."""
    if key == "reviewed_share":
        return msg("Share sent to {verb}", verb=wording.words.review)
    if key == "predicted":
        return msg("Predicted against observed")
    return wording.words.names.get(key) or wording.name(key)


# The groups that differ


def gaps_section(result: SegmentResult) -> Section:
    """The clearest gaps between a group and the rest, or that there is none."""
    wording, found, column = result.study.wording, result.segments, result.column
    heading = msg("Segments by {column}", column=column)
    fewest = result.fewest or msg("{n} {cases}", n=FEWEST_IN_SEGMENT, cases=wording.words.cases)
    verdict = _segments_verdict(wording, column, found, fewest)
    notes = _further_notes(wording, found, fewest) + restated_notes(result.study)
    return Section("segments", heading, verdict, notes)


def _segments_verdict(wording: Wording, column: str, result: Segments, fewest: str) -> str:
    name = quoted(column)
    if len(result.groups.names) == 1:
        return msg("Every row has the same {column}, so there is nothing to compare.", column=name)
    if result.gaps:
        return _gap_note(wording, result, result.gaps[0])
    if not result.tested:
        return msg(
            "The groups of {column} are too small to compare: a group and the rest each need "
            "{fewest}.",
            column=name,
            fewest=fewest,
        )
    if result.too_small:
        return plural(
            "The one group of {column} that is large enough to test does not differ from the rest "
            "by more than chance.",
            "None of the {n:,} groups of {column} that are large enough to test differs from the "
            "rest by more than chance.",
            result.tested,
            column=name,
        )
    return msg(
        "None of the {n} groups of {column} differs from the rest by more than chance.",
        n=count(result.tested),
        column=name,
    )


def _set_against(result: Segments) -> str:
    if len(result.gaps) == 1:
        return msg("elsewhere")
    first, *others = result.ordinary
    if others:
        return msg("in the groups that do not stand out")
    return msg("where it is {group}", group=quoted(first))


def _gap_note(wording: Wording, result: Segments, gap: Gap) -> str:
    words = wording.words
    blanks = {
        "column": quoted(result.groups.grouped.groups.column),
        "group": quoted(gap.segment),
        "own": percent(gap.own),
        "rest": percent(gap.rest),
        "elsewhere": _set_against(result),
    }
    if gap.key == "event_rate":
        return msg(
            "Where {column} is {group}, {events} make up {own} of the {cases}, against {rest} "
            "{elsewhere}.",
            events=words.events,
            cases=words.cases,
            **blanks,
        )
    if gap.key in ("precision", "false_omission_rate"):
        return msg(
            "Where {column} is {group}, {events} make up {own} of those you {verb}, against "
            "{rest} {elsewhere}.",
            events=words.events,
            verb=words.act if gap.key == "precision" else words.leave,
            **blanks,
        )
    return msg(
        "Where {column} is {group}, you {verb} {own} of the {whom}, against {rest} {elsewhere}.",
        verb=words.review if gap.key == "reviewed_share" else words.act,
        whom={"recall": words.events, "fpr": words.others}.get(gap.key, words.cases),
        **blanks,
    )


def _further_notes(wording: Wording, result: Segments, fewest: str) -> list[str]:
    """The next clearest gaps, and what was left unsaid or untested."""
    notes = [_gap_note(wording, result, gap) for gap in result.gaps[1:3]]
    if more := len(result.gaps[3:]):
        notes.append(plural("{n:,} more group differs.", "{n:,} more groups differ.", more))
    if result.tested and result.too_small:
        notes.append(
            plural(
                "{n:,} group is too small to test: under {fewest}.",
                "{n:,} groups are too small to test: under {fewest} each.",
                result.too_small,
                fewest=fewest,
            )
        )
    return notes


# Every group


def groups_section(result: SegmentResult) -> Section:
    """A chart of one figure and a table of all. Private groups get bars, if they are few."""
    wording, found = result.study.wording, result.segments
    chart = Chart(CHART, lambda: _bars(result) if result.is_private else dots(result))
    return Section(
        "groups",
        grids=[_groups_grid(result)],
        charts=[] if result.is_private and len(found.groups.names) > _MOST_BARS else [chart],
        method=[_ratio_note(wording, result.reference), _method_note(wording, found)],
    )


def tables_section(result: SegmentResult) -> Section:
    """The table of every figure, in halves that fit a page."""
    section = groups_section(result)
    (whole,) = section.grids
    middle, halves = len(whole.headings) // 2 + 1, []
    for part in (slice(1, middle), slice(middle, None)):
        rows = [replace(row, cells=[row.cells[0], *row.cells[part]]) for row in whole.rows]
        halves.append(Grid(whole.title, [whole.headings[0], *whole.headings[part]], rows))
    return replace(section, grids=halves, charts=[])


def every_group(result: SegmentResult) -> pd.DataFrame:
    """A row for each group, unrounded and unpooled, to download."""
    wording, groups = result.study.wording, result.segments.groups
    words = wording.words
    sides = {"flagged": words.acted, "reviewed": words.reviewed, "passed": words.left}
    columns: list[tuple[str, object]] = [(msg("Group"), [*map(say, groups.names)])]
    columns.append((msg("Size"), groups.cases.tolist()))
    for side, cases in result.volumes.items():
        columns.append((msg("Number {verb}", verb=sides[side]), cases.tolist()))
    columns.append((msg("Outcome known"), add(groups.points.cells).tolist()))
    columns += [(wording.name(cell), groups.points.cells[cell].tolist()) for cell in CELLS]
    for key in (key for key in _keys(result.segments) if key != "roc_auc"):
        columns.append((_heading(wording, key).text, [one.value for one in groups.estimates(key)]))
    return pd.DataFrame({say(name): values for name, values in columns})


def _method_note(wording: Wording, result: Segments) -> str:
    groups = result.groups
    notes = [msg("A gap is named only if it is beyond chance, allowing for the number of groups.")]
    if result.gaps:
        notes.append(msg("A group that stands out is set aside, and the rest are tested again."))
    if len(groups.names) > MOST_DRAWN:
        notes.append(
            msg(
                "There are {n} groups. Each is tested alone, and most are pooled only to be shown.",
                n=count(len(groups.names)),
            )
        )
    if groups.has_unknown:
        notes.append(
            msg(
                "Sizes, and the shares that you {act} or {leave}, count {cases} without an outcome "
                "too. The other figures cannot.",
                act=wording.words.act,
                leave=wording.words.leave,
                cases=wording.words.cases,
            )
        )
    if groups.review:
        notes.append(
            msg("Shares are counted before review. The other figures are as expected after it.")
        )
    return together([*notes, why_not_delong(groups.rankings)])


def _ratio_note(wording: Wording, reference: str) -> str:
    return msg(
        "The ratio is each group’s {rate} over that of {reference}. It describes what the policy "
        "does. It does not say why, and it is not a legal test of fairness.",
        rate=wording.in_sentence(wording.key(wording.words.favourable)),
        reference=quoted(reference),
    )


def _groups_grid(result: SegmentResult) -> Grid:
    """If private, a figure that rests on a handful of cases is left out."""
    wording, reference = result.study.wording, result.reference
    groups = result.segments.drawn(reference)
    favourable = wording.words.favourable
    top = headings(group=msg("Group"), cases=msg("Size"))
    columns: list[list[Cell]] = [[*groups.names], [*map(COUNT, groups.cases.tolist())]]

    def add_column(heading: Heading, key: str, cells: list[Cell]) -> None:
        shown = zip(cells, groups.may_show(key) | (not result.is_private), strict=True)
        top.append(heading)
        columns.append([cell if is_shown else UNDEFINED for cell, is_shown in shown])

    if groups.has_unknown:
        known = [*map(PERCENT, groups.share_known.tolist())]
        add_column(Heading(msg("Outcome known"), key="known"), favourable, [*known])
    for key in _keys(result.segments):
        found = groups.estimates(key)
        cells = [wording.figure(key, one.value if key == "profit" else one) for one in found]
        if key == "false_omission_rate":  # the shares are done, and the ratio belongs beside them
            ratio = Heading(figure_name(wording, favourable), msg("ratio to reference"), "ratio")
            add_column(ratio, favourable, [*map(TIMES, groups.ratios(favourable, reference))])
        add_column(_heading(wording, key), key, [*cells])
        if key == "roc_auc" and why_not_delong(groups.rankings):
            plain = Heading(msg("Plain DeLong"), msg("as in pROC and SAS"), "delong")
            add_column(plain, key, [*map(delong_range, groups.rankings)])

    differing, rows = {gap.segment for gap in result.segments.gaps}, []
    for name, is_small, *row in zip(groups.names, groups.is_small, *columns, strict=True):
        remarks = [
            (msg("reference group"), name == reference),
            (msg("differs from the rest"), name in differing),
            (msg("small group"), is_small),
        ]
        rows.append(Row(row, listed(remark for remark, applies in remarks if applies)))
    for name, size, host in groups.grouped.joined:
        remark = msg("too few to show, so counted in {group}", group=quoted(host))
        rows.append(Row([name, COUNT(size), *[UNDEFINED] * (len(top) - 2)], remark))
    is_withheld = result.is_private and any(UNDEFINED in row.cells for row in rows)
    under = together([volume_note(result.study, planned=False), _DASH]) if is_withheld else ""
    return Grid(msg("Segments"), top, rows, under)


def _keys(result: Segments) -> list[str]:
    """With a review band, the share passed no longer follows from the share flagged."""
    keys = [key for key in result.figures if key != "predicted"]
    if result.groups.review:
        keys.insert(keys.index("reviewed_share") + 1, "passed_share")
    if "predicted" in result.figures:
        keys.insert(keys.index("event_rate") + 1, "predicted")
    return keys


def _heading(wording: Wording, key: str) -> Heading:
    if key in ("predicted", "roc_auc"):
        return Heading(msg("Predicted") if key == "predicted" else msg("AUC"), key=key)
    technical = wording.technical(wording.key(key)) if key in ("precision", "recall", "fpr") else ""
    return Heading(figure_name(wording, key), technical, key)


def dots(result: SegmentResult) -> go.Figure:
    """A dot for each group, which is hollow for a small one."""
    wording, key = result.study.wording, result.figure
    groups = result.segments.drawn(result.reference)
    observed = "event_rate" if key == "predicted" else key
    rows = list(range(len(groups.names)))
    figure = dot_rows(_axis(wording, observed), [*groups.names], groups.estimates(observed))
    figure.data[0].marker.symbol = np.where(groups.is_small, "circle-open", "circle").tolist()
    if key != "profit":
        (overall,) = result.segments.overall.estimates(observed)
        add_guide(figure, [overall.value] * 2, [-1, len(rows)], msg("All groups"))
    if key == "predicted":
        figure.add_scatter(
            x=[one.value for one in groups.estimates(key)],
            y=rows,
            mode="markers",
            marker={"size": 10, "color": NEUTRAL, "symbol": "diamond"},
            name=literal(msg("Predicted")),
            hoverinfo="x",
        )
    return figure


def _axis(wording: Wording, key: str) -> dict[str, object]:
    if key == "roc_auc":
        return {"title": figure_name(wording, key), "hoverformat": ".3f"}
    if key in ("event_rate", "reviewed_share"):
        return rate_axis(figure_name(wording, key))
    return axis(wording, wording.key(key))


def _bars(result: SegmentResult) -> Plot:
    """A bar for each group that is large enough to be shown."""
    wording, groups = result.study.wording, result.segments.groups
    key = "event_rate" if result.figure == "predicted" else result.figure
    shown, every = np.flatnonzero(groups.may_show(key)), groups.estimates(key)
    found, names = [every[at] for at in shown], tuple(groups.names[at] for at in shown)
    name, heights = msg("Observed, with 95% interval"), [one.value for one in found]
    bars = Series("bars", name, range(len(shown)), heights, ACCENT, intervals=found)
    x = Axis(groups.grouped.groups.column, "categories", categories=names)
    y = Axis.of(wording, key) if key == "profit" else Axis(figure_name(wording, key), "rate")
    return Plot(x, y, [bars])
