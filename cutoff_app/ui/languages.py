"""The language of this tab: the one chosen in it, or else its link's, or else the browser's."""

from functools import partial

import streamlit as st

from cutoff_app.ui import fields
from cutoff_app.ui.relabel import relabel
from cutoff_app.ui.visit import VISIT_KEY, Visit
from cutoff_app.words.languages import available, language
from metrics_core.base import ENGLISH, Language, msg, say, spoken


def chosen() -> Language:
    visit: Visit | None = st.session_state.get(VISIT_KEY)
    own = visit.language if visit else ""
    return language(own or st.query_params.get("language") or st.context.locale or "en")


def picker(visit: Visit) -> None:
    if len(names := available()) > 1:
        # Someone who cannot read the screen must still be able to find this.
        label = msg("Language") if spoken().code == "en" else f"{say(msg('Language'))} (Language)"
        fields.choice("language", label, names, spoken().code, partial(setattr, visit, "language"))
    # Someone who has turned back to English needs Streamlit's own words back too.
    if visit.language or spoken() is not ENGLISH:
        relabel()
