"""Cutoff's entry point: the list of pages, each of which is drawn inside the frame."""

from importlib import import_module

import streamlit as st
from starlette.middleware import Middleware
from streamlit import net_util
from streamlit.navigation.page import StreamlitPage

from cutoff_app.paths import HOME, PACKAGE
from cutoff_app.ui import frame, languages, presence
from metrics_core.base import msg, say, speaking

PAGES = {
    "data": msg("Data"),
    "threshold": msg("Threshold"),
    "decide": msg("Decide"),
    "risk_tiers": msg("Risk tiers"),
    "compare_models": msg("Compare models"),
    "segments": msg("Segments"),
    "recheck": msg("Over time"),
    "hand_over": msg("Hand over"),
}
MODES = {"present": msg("Present")}
"""These have an address, and no link in the list of pages."""


def _page(name: str, title: str) -> StreamlitPage:
    return st.Page(
        HOME / "pages" / f"{name}.py",
        title=say(title),
        default=name == "threshold",
        visibility="visible" if name in PAGES else "hidden",
    )


def main() -> None:
    """One run, in the tab's language."""
    st.set_page_config(page_icon=str(PACKAGE / "theme" / "icon.svg"), layout="wide")
    with speaking(languages.chosen()):
        frame.run(st.navigation([_page(name, title) for name, title in (PAGES | MODES).items()]))


# With a folder named pages/, a plain script would be skipped when the first visit is a deep link.
app = st.App(main, middleware=[Middleware(presence.KeyMiddleware, presence.workspace)])

# To judge a socket that another site opens, Streamlit would ask an outside service for our address.
net_util.get_external_ip = lambda: None  # type: ignore[assignment]

# The engine loads these when it first needs them, which would keep some visitor waiting.
for module in ("scipy.optimize", "sklearn.linear_model"):
    import_module(module)
