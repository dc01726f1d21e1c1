"""Lists of rows to hand over: every row decided, or just those to act on."""

import numpy as np
import pandas as pd
import pyarrow as pa

from cutoff_app.exports.rule.program import action_word, free_name
from cutoff_app.exports.spreadsheet_csv import write_csv
from cutoff_app.words import lists
from cutoff_app.words.voice import Wording
from metrics_core.choice import Action
from metrics_core.decision.applied import Applied
from metrics_core.decision.shortlist import Shortlist, shortlist
from metrics_core.decision.storage import header_of
from metrics_core.intake import Table
from metrics_core.numeric import Array
from metrics_core.study.study import Study

_DECIDED = (Action.FLAGGED, Action.REVIEWED, Action.PASSED)


def csv_bytes(frame: pd.DataFrame) -> bytes:
    """Without its index."""
    columns = (
        cells if cells.dtype.kind in "fiub" else cells.astype("string")
        for _, cells in frame.items()
    )
    arrays = [pa.chunked_array(pa.array(cells)) for cells in columns]
    return write_csv([str(name) for name in frame.columns], arrays)


def decided_csv(wording: Wording, table: Table, applied: Applied, *, ranked: bool = False) -> bytes:
    """Every row and column as it was, then `flagged`, `action`, and `tier` if there are tiers."""
    words = [action_word(wording, action) for action in _DECIDED]
    added = {
        "flagged": _named(["1", "", "0"], applied.actions),
        "action": _named(words, applied.actions),
    }
    if applied.rule.tier and applied.tier is not None:
        added["tier"] = _named(list(applied.rule.tier.values), applied.tier)
    header = [*_headers(table), *(free_name(name, table.columns) for name in added)]
    columns = [*(column.data for column in table.columns.values()), *added.values()]
    if ranked:  # best prospects first: the likeliest buyers, or the safest loans
        order = applied.order(flagged_first=_acted_on(wording) == Action.FLAGGED)
        columns = [data.take(order) for data in columns]
    return write_csv(header, columns)


def shortlist_rows(study: Study) -> pd.DataFrame:
    """Whom the policy contacts or approves, best first, within its limits."""
    rows = study.predictions.frame(study.plan.column, _shortlist(study).rows)
    return rows.set_axis(_headers(study.predictions.table), axis="columns")


def shortlist_note(study: Study) -> str:
    """How that list differs from what the page says of the policy, if it does."""
    return lists.shortlist_note(study, _acted_on(Wording.of(study)), _shortlist(study))


def _shortlist(study: Study) -> Shortlist:
    return shortlist(study, _acted_on(Wording.of(study)))


def _acted_on(wording: Wording) -> Action:
    return Action.FLAGGED if wording.key(wording.words.bold) == "flagged" else Action.PASSED


def _headers(table: Table) -> list[str]:
    headers = [header_of(table, column) for column in table.columns.values()]
    return headers if any(headers) else list(table.columns)


def _named(names: list[str], places: Array) -> pa.ChunkedArray:
    """A place beyond the names, at either end, is blank."""
    codes = np.where(places < 0, len(names), places)
    return pa.chunked_array([pa.array([*names, ""]).take(codes)])
