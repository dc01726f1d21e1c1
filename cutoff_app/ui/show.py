"""Put things on the page. Text goes through escaped HTML, because Streamlit's own is Markdown."""

import re
from collections.abc import Iterable, Mapping
from typing import NoReturn

import pandas as pd
import plotly.graph_objects as go
import streamlit as st
from markupsafe import Markup
from streamlit.delta_generator import DeltaGenerator

from cutoff_app.charts.base import savable
from cutoff_app.paths import HOME
from cutoff_app.tables.grid import Grid
from cutoff_app.words.figures import count
from cutoff_app.words.notices import Tone
from metrics_core.base import msg, say, spoken

PREVIEW_ROWS, PREVIEW_COLUMNS = 100, 40


class PageEnd(Exception):
    """A page has nothing more to draw. Unlike `st.stop`, this lets the frame finish the run."""


def stop() -> NoReturn:
    raise PageEnd


def literal(label: str) -> str:
    """A label that Streamlit's Markdown leaves as it is, even with users' words in it."""
    return re.sub(r"[\\`*_\[\]<>$~#|&]|:(?=\S)|(?<=www)\.|@", r"\\\g<0>", say(label))


def _html(template: str, *values: object) -> None:
    html = str(Markup(template).format(*map(say, values)))
    # A line may break between a minus and a currency sign, and a loss would then read as a gain.
    st.html(re.sub(r"−[^\s<&\d]{1,4}\d", r'<span class="co-whole">\g<0></span>', html))


def page_head(title: str, data: str, about: str) -> None:
    _html(
        '<div class="co-head"><h1>{}</h1>'
        '<p class="co-small" data-testid="readback">{} · {}</p></div>',
        title,
        data,
        about,
    )


def answer(sentence: str) -> None:
    _html('<p class="co-answer" data-testid="answer">{}</p>', sentence)


def status(tone: Tone, sentence: str) -> None:
    _html('<p class="co-answer co-alert {}" data-testid="answer">{}</p>', tone, sentence)


def heading(title: str) -> None:
    _html('<h2 class="co-heading">{}</h2>', title)


def text(sentence: str) -> None:
    _html('<p class="co-text">{}</p>', sentence)


def small(sentence: str) -> None:
    _html('<p class="co-small">{}</p>', sentence)


def bullets(lines: Iterable[str]) -> None:
    if items := Markup().join(Markup("<li>{}</li>").format(say(line)) for line in lines):
        _html('<ul class="co-notes">{}</ul>', items)


def alert(tone: Tone, message: str) -> None:
    role = "alert" if tone == "error" else "status"
    _html('<p class="co-alert {}" role="{}">{}</p>', tone, role, message)


def grid(table: Grid) -> None:
    st.html(str(table.html()))


def chart(figure: go.Figure, description: str) -> None:
    titled, config = savable(figure, description)
    key = f"chart {description}"
    st.plotly_chart(titled, theme=None, config=config, alt=say(description), key=key)


def preview(frame: pd.DataFrame, rows: int) -> None:
    st.dataframe(
        frame.iloc[:PREVIEW_ROWS, :PREVIEW_COLUMNS].rename_axis(say(msg("line"))),
        height=min(36 * len(frame) + 40, 290),
        alt=say(msg("Rows of the file")),
    )
    if rows > PREVIEW_ROWS:
        small(msg("The first {shown} of {rows} rows.", shown=PREVIEW_ROWS, rows=count(rows)))


def expander(key: str, label: str) -> DeltaGenerator | None:
    """An expander's inside while it is open, so that nothing is worked out for a closed one."""
    box = st.expander(literal(label), key=key, on_change="rerun")
    return box if box.open else None


def tabs(key: str, names: Mapping[str, str]) -> tuple[str, DeltaGenerator]:
    """The key of the tab that is open, and its inside."""
    labels = list(map(literal, names.values()))
    own = f"{key} {spoken().code} {' '.join(names)}"
    drawn = list(zip(names, st.tabs(labels, key=own, on_change="rerun"), strict=True))
    return next((pair for pair in drawn if pair[1].open), drawn[0])


def link(page: str, label: str) -> None:
    st.page_link(
        HOME / "pages" / f"{page}.py", label=literal(label), icon=":material/arrow_forward:"
    )
