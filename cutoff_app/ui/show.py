"""Put things on the page. Text goes through escaped HTML, because Streamlit's own is Markdown."""

import re
from collections.abc import Iterable, Mapping, Sequence
from typing import NoReturn

import pandas as pd
import plotly.graph_objects as go
import streamlit as st
from markupsafe import Markup
from streamlit.delta_generator import DeltaGenerator

from cutoff_app.paths import HOME
from cutoff_app.theme.brand import Brand
from cutoff_app.views.charts import figure_of, savable
from cutoff_app.views.section import Grid, Section, Tone
from metrics_core.base import msg, say, spoken
from metrics_core.wording import count

PREVIEW_ROWS, PREVIEW_COLUMNS = 100, 40


class PageEnd(Exception):
    """A page has nothing more to draw. Unlike `st.stop`, this lets the frame finish the run."""


def stop() -> NoReturn:
    """End the page here."""
    raise PageEnd


def literal(label: str) -> str:
    """A label that Streamlit's Markdown leaves as it is, even with users' words in it."""
    return re.sub(r"[\\`*_\[\]<>$~#|&]|:(?=\S)|(?<=www)\.|@", r"\\\g<0>", say(label))


def _html(template: str, *values: object) -> None:
    html = str(Markup(template).format(*map(say, values)))
    # A line may break between a minus and a currency sign, and a loss would then read as a gain.
    st.html(re.sub(r"−[^\s<&\d]{1,4}\d", r'<span class="co-whole">\g<0></span>', html))


def page_head(title: str, about: Sequence[str]) -> None:
    """The page's title, over the data's name and how it was read."""
    _html(
        '<div class="co-head"><h1>{}</h1><p class="co-small" data-testid="readback">{}</p></div>',
        title,
        " · ".join(map(say, about)),
    )


def answer(sentence: str) -> None:
    """The sentence that a page opens with."""
    _html('<p class="co-answer" data-testid="answer">{}</p>', sentence)


def verdict(sentence: str) -> None:
    """The sentence that a part of a page opens with."""
    _html('<p class="co-answer co-part" data-testid="verdict">{}</p>', sentence)


def question(sentence: str) -> None:
    """What a card asks, in place of a page's answer."""
    _html('<p class="co-answer" data-testid="question">{}</p>', sentence)


def card_line(name: str, says: str, doubts: Sequence[str]) -> None:
    """How one part of a file was read. With reasons to doubt that, it is marked."""
    why = Markup().join(Markup("<small>{}</small>").format(say(one)) for one in doubts)
    _html(
        '<p class="co-line {}"><b>{}</b><span>{}{}</span></p>',
        "doubted" * bool(doubts),
        name,
        says,
        why,
    )


def status(tone: Tone, sentence: str) -> None:
    """An answer that is a verdict."""
    _html('<p class="co-answer co-alert {}" data-testid="answer">{}</p>', tone, sentence)


def heading(title: str) -> None:
    """The title of a part of the page."""
    _html('<h2 class="co-heading">{}</h2>', title)


def text(sentence: str) -> None:
    """A paragraph."""
    _html('<p class="co-text">{}</p>', sentence)


def small(sentence: str) -> None:
    """A paragraph of small print."""
    _html('<p class="co-small">{}</p>', sentence)


def bullets(lines: Iterable[str]) -> None:
    """A list, if there are any lines."""
    if items := Markup().join(Markup("<li>{}</li>").format(say(line)) for line in lines):
        _html('<ul class="co-notes">{}</ul>', items)


def alert(tone: Tone, message: str, *, asks: bool = False) -> None:
    """A message that is set off from the text. An error, or one that `asks`, comes into view."""
    role = "alert" if asks or tone == "error" else "status"
    _html('<p class="co-alert {}" role="{}">{}</p>', tone, role, message)


def letterhead(brand: Brand, words: str) -> None:
    """The logo on white, over some words on the colour. Nothing, if neither is set."""
    image = Markup('<img src="{}" alt="{}">')
    logo = image.format(brand.logo.address, say(msg("Your logo"))) if brand.logo else ""
    if logo or brand.colour:
        style = brand.css_variables()
        _html('<div class="co-letterhead" style="{}">{}<p>{}</p></div>', style, logo, words)


def grid(table: Grid) -> None:
    """A table, without its rows' buttons."""
    st.html(str(table.html()))


def chart(figure: go.Figure, description: str) -> None:
    """`description` is its accessible name, and must be unique on the page."""
    titled, config = savable(figure, description)
    key = f"chart {description}"
    st.plotly_chart(titled, theme=None, config=config, alt=say(description), key=key)


def lead(shown: Section) -> None:
    """A section's words alone, as the answer that a page opens with."""
    answer(shown.conclusion)
    for sentence in shown.sentences:
        text(sentence)
    for notice in shown.alerts:
        alert(notice.tone, notice.message)


def charts(shown: Section) -> None:
    """A section's charts alone, with no titles."""
    for one in shown.charts:
        chart(figure_of(one), one.title)


def section(shown: Section, *, leads: bool = False, titled: bool = True) -> None:
    """Draw any section. If it `leads` the page, its conclusion is the answer, with no heading."""
    with st.container():
        if shown.heading and titled and not leads:
            heading(shown.heading)
        if shown.conclusion and shown.tone:
            status(shown.tone, shown.conclusion)
        elif shown.conclusion:
            (answer if leads else text)(shown.conclusion)
        for notice in shown.alerts:
            alert(notice.tone, notice.message)
        if len(sentences := [line for line in shown.sentences if line]) == 1:
            text(sentences[0])
        else:
            bullets(sentences)
        slots = st.columns(len(shown.charts)) if shown.charts else []
        for slot, one in zip(slots, shown.charts, strict=True):
            with slot:
                if len(slots) > 1 or not shown.heading:
                    small(one.title)
                chart(figure_of(one), one.title)
        for table in shown.grids:
            grid(table)
        for line in filter(None, shown.method):
            small(line)


def preview(frame: pd.DataFrame, rows: int) -> None:
    """The first rows of a file that has `rows` in all."""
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
    """To another page, by the name of its file."""
    st.page_link(
        HOME / "pages" / f"{page}.py", label=literal(label), icon=":material/arrow_forward:"
    )
