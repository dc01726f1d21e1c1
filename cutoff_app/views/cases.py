"""The rows behind a number. Only the app shows these, and no file that is handed over."""

import pandas as pd

from cutoff_app.views.section import Grid, Row, headings
from metrics_core.base import msg
from metrics_core.choice import Action
from metrics_core.study import Cases, Move
from metrics_core.wording import count

SHOWN_ROWS, _SHOWN_COLUMNS, _LONGEST = 50, 40, 1000
_PROSE = 40
"""Text that is longer than this wraps, by grid.html."""


def cases_grid(cases: Cases, *, nearest: bool) -> Grid:
    """The first rows, with the score, the outcome and any long text before the other columns."""
    study, frame = cases.study, cases.frame(nearest=nearest, most=SHOWN_ROWS)
    first = [
        *study.predictions.roles.score(study.plan.column).columns,
        study.predictions.roles.label,
    ]
    texts = {name: list(map(_cell, frame[name])) for name in frame.columns}
    first += [name for name, cells in texts.items() if max(map(len, cells), default=0) > _PROSE]
    columns = sorted(texts, key=lambda name: (*first, name).index(name))[:_SHOWN_COLUMNS]
    lines = zip(frame.index, *(texts[name] for name in columns), strict=True)
    rows = [Row([str(line), *cells]) for line, *cells in lines]
    return Grid(msg("Rows of the file"), headings(msg("line"), *columns), rows)


def _cell(value: object) -> str:
    text = "" if value is None or value is pd.NA else str(value)
    return text if len(text) <= _LONGEST else f"{text[:_LONGEST]}…"


def shown_note(cases: Cases) -> str:
    """Says so, if there are more rows than are shown."""
    rows = len(cases.places)
    said = msg("The first {shown} of {rows} rows.", shown=SHOWN_ROWS, rows=count(rows))
    return said if rows > SHOWN_ROWS else ""


def move_sentence(move: Move) -> str:
    """How many cases would be treated otherwise than today, and how they turned out."""
    wording = move.study.wording
    old, new = (wording.verb_of(Action[zone.upper()]) for zone in (move.old_zone, move.zone))
    words = wording.words
    return msg(
        "In this data you would {new} {n} {cases} that you {old} today: {n_events} {events} and "
        "{n_others} {others}.",
        new=new,
        old=old,
        n=count(move.events + move.others),
        cases=words.cases,
        n_events=count(move.events),
        events=words.events,
        n_others=count(move.others),
        others=words.others,
    )
