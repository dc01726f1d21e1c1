"""Tables of what a policy does in each group."""

import pandas as pd

from cutoff_app.tables.grid import Cell, Grid, Heading, Row, headings
from cutoff_app.words.figures import COUNT, PERCENT, TIMES, UNDEFINED
from cutoff_app.words.segments import figure_name
from cutoff_app.words.voice import Wording
from metrics_core.analysis import Segments
from metrics_core.base import listed, msg, quoted, say
from metrics_core.money import ZONES, volume
from metrics_core.sweep import CELLS, add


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


def segments(wording: Wording, result: Segments, reference: str, *, private: bool = False) -> Grid:
    """With `private`, a figure that rests on a handful of cases is left out."""
    groups = result.drawn(reference)
    favourable = wording.words.favourable
    top = headings(group=msg("Group"), cases=msg("Size"))
    columns: list[list[Cell]] = [[*groups.names], [*map(COUNT, groups.cases.tolist())]]

    def add_column(heading: Heading, key: str, cells: list[Cell]) -> None:
        shown = zip(cells, groups.may_show(key) | (not private), strict=True)
        top.append(heading)
        columns.append([cell if is_shown else UNDEFINED for cell, is_shown in shown])

    if groups.has_unknown:
        known = [*map(PERCENT, groups.share_known.tolist())]
        add_column(Heading(msg("Outcome known"), key="known"), favourable, [*known])
    for key in _keys(result):
        found = groups.estimates(key)
        cells = [wording.figure(key, one.value if key == "profit" else one) for one in found]
        if key == "false_omission_rate":  # the shares are done, and the ratio belongs beside them
            ratio = Heading(figure_name(wording, favourable), msg("ratio to reference"), "ratio")
            add_column(ratio, favourable, [*map(TIMES, groups.ratios(favourable, reference))])
        add_column(_heading(wording, key), key, [*cells])

    differing, rows = {gap.segment for gap in result.gaps}, []
    for name, is_small, *row in zip(groups.names, groups.is_small, *columns, strict=True):
        remarks = [
            (msg("differs"), name in differing),
            (msg("reference"), name == reference),
            (msg("small group"), is_small),
        ]
        rows.append(Row(row, listed(remark for remark, applies in remarks if applies)))
    for name, size, host in groups.grouped.joined:
        remark = msg("too few to show, so counted in {group}", group=quoted(host))
        rows.append(Row([name, COUNT(size), *[UNDEFINED] * (len(top) - 2)], remark))
    return Grid(msg("Segments"), top, rows)


def every_group(wording: Wording, result: Segments) -> pd.DataFrame:
    """Unrounded and unpooled, to download."""
    groups, words = result.groups, wording.words
    sides = {"flagged": words.acted, "reviewed": words.reviewed, "passed": words.left}
    columns: list[tuple[str, object]] = [(msg("Group"), [*map(say, groups.names)])]
    columns.append((msg("Size"), groups.cases.tolist()))
    for side in ZONES if groups.review else ZONES[::2]:
        name = msg("Number {verb}", verb=sides[wording.key(side)])
        columns.append((name, volume(groups.scored, side).tolist()))
    columns.append((msg("Outcome known"), add(groups.points.cells).tolist()))
    columns += [(wording.name(cell), groups.points.cells[cell].tolist()) for cell in CELLS]
    for key in (key for key in _keys(result) if key != "roc_auc"):
        columns.append((_heading(wording, key).text, [one.value for one in groups.estimates(key)]))
    return pd.DataFrame({say(name): values for name, values in columns})
