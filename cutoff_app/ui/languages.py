"""The language of this tab: the one chosen in it, or else its link's, or else the browser's."""

from functools import partial

import streamlit as st
from streamlit.components.v2 import component

from cutoff_app.text.languages import available, language
from cutoff_app.theme.markup import asset
from cutoff_app.ui import fields
from cutoff_app.ui.visit import VISIT_KEY, Visit
from metrics_core.base import ENGLISH, Language, msg, msg_in, say, spoken


def chosen() -> Language:
    """The language to speak in this run."""
    visit: Visit | None = st.session_state.get(VISIT_KEY)
    own = visit.language if visit else ""
    return language(own or st.query_params.get("language") or st.context.locale or "en")


def picker(visit: Visit) -> None:
    """The box that chooses it, and the script that translates Streamlit's own words."""
    if len(names := available()) > 1:
        # Someone who cannot read the screen must still be able to find this.
        label = msg("Language") if spoken().code == "en" else f"{say(msg('Language'))} (Language)"
        fields.choice("language", label, names, spoken().code, partial(setattr, visit, "language"))
    # Someone who has turned back to English needs Streamlit's own words back too.
    if visit.language or spoken() is not ENGLISH:
        _relabel()


_ANY = "{}"
_WORDS = (
    msg_in("Streamlit", "Upload"),
    msg_in("Streamlit", "{size} per file", size=_ANY),
    msg_in("Streamlit", "file upload"),
    msg_in("Streamlit", "Add files"),
    msg_in("Streamlit", "Drag and drop files here"),
    msg_in("Streamlit", "File must be {size} or smaller.", size=_ANY),
    msg_in("Streamlit", "Press Enter to apply"),
    msg_in("Streamlit", "Press {key}+Enter to apply", key=_ANY),
    msg_in("Streamlit", "Help for {label}", label=_ANY),
    msg_in("Streamlit", "Open"),
    msg_in("Streamlit", "Choose an option"),
    msg_in("Streamlit", "Choose options"),
    msg_in("Streamlit", "{n} options available.", n=_ANY),
    msg_in("Streamlit", "1 option available."),
    msg_in("Streamlit", "No results"),
    msg_in("Streamlit", "You can only select up to {n} options. Remove an option first.", n=_ANY),
    msg_in("Streamlit", "Selected values"),
    msg_in("Streamlit", "Remove {name}", name=_ANY),
    msg_in("Streamlit", "Clear all"),
    msg_in("Streamlit", "Clear value"),
    msg_in("Streamlit", "Scroll tabs left"),
    msg_in("Streamlit", "Scroll tabs right"),
    msg_in("Streamlit", "Skip to main content"),
    msg_in("Streamlit", "Sidebar"),
    msg_in("Streamlit", "Collapse sidebar"),
    msg_in("Streamlit", "Expand sidebar"),
    msg_in("Streamlit", "App pages"),
    msg_in("Streamlit", "Logo"),
    msg_in("Streamlit", "Navigate to home page"),
    msg_in("Streamlit", "Main menu"),
    msg_in("Streamlit", "System"),
    msg_in("Streamlit", "Light"),
    msg_in("Streamlit", "Dark"),
    msg_in("Streamlit", "Print"),
    msg_in("Streamlit", "Record screen"),
    msg_in("Streamlit", "Running..."),
    msg_in("Streamlit", "Stop"),
    msg_in("Streamlit", "Connecting"),
    msg_in("Streamlit", "Search"),
    msg_in("Streamlit", "Show/hide columns"),
    msg_in("Streamlit", "Fullscreen"),
    msg_in("Streamlit", "Close fullscreen"),
    msg_in("Streamlit", "Download plot as a PNG"),
)
"""What Streamlit and Plotly print themselves. They have no setting for it, so a script swaps it."""


def _relabel() -> None:
    pairs = [[str(words), say(words)] for words in _WORDS if say(words) != words]
    mount = component("cutoff_relabel", js=asset("ui/relabel.js"), isolate_styles=False)
    mount(key="relabel", data={"pairs": pairs, "any": _ANY})
