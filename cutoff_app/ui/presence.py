"""Memory follows who is present: a visit that has left or gone idle lets go of its data."""

import gc
import threading
import time
from weakref import WeakKeyDictionary

import streamlit as st
from streamlit.runtime import Runtime
from streamlit.runtime.scriptrunner import get_script_run_ctx

from cutoff_app import memory
from cutoff_app.state.desk import Session
from cutoff_app.state.keeper import Workspace
from cutoff_app.ui.cookie import key_in
from cutoff_app.ui.visit import VISIT_KEY, Visit

ROUND_SECONDS, IDLE_SECONDS, TIDY_SECONDS = 10, 600, 3600
_holding: WeakKeyDictionary[Visit, str] = WeakKeyDictionary()
"""The visits that may hold data, with their sessions' ids."""


@st.cache_resource(show_spinner=False)
def workspace() -> Workspace:
    shared = Workspace.from_environment()
    threading.Thread(target=_make_rounds, args=[shared], daemon=True).start()
    return shared


def arrive() -> Visit:
    new = Visit(Session(workspace(), key_in(st.context.cookies)))
    visit: Visit = st.session_state.setdefault(VISIT_KEY, new)
    context = get_script_run_ctx()
    _holding[visit], visit.last_seen = context.session_id if context else "", time.monotonic()
    return visit


def _make_rounds(shared: Workspace) -> None:
    tidied = time.monotonic()
    while True:
        time.sleep(ROUND_SECONDS)
        if _release_absent() | shared.library.tidy():
            memory.hand_back()
        elif _were_seen_within(ROUND_SECONDS):
            gc.collect()
        shared.retry()
        if time.monotonic() - tidied > TIDY_SECONDS:
            shared.tidy()
            tidied = time.monotonic()


def _were_seen_within(seconds: float) -> bool:
    visits = filter(None, (reference() for reference in _holding.keyrefs()))
    return any(time.monotonic() - visit.last_seen < seconds for visit in visits)


def _release_absent() -> bool:
    released = False
    for reference in _holding.keyrefs():
        if (visit := reference()) is None:
            continue
        is_gone = Runtime.exists() and not Runtime.instance().is_active_session(_holding[visit])
        is_idle = time.monotonic() - visit.last_seen > IDLE_SECONDS
        if (is_gone or is_idle) and visit.lock.acquire(blocking=False):
            visit.release()
            visit.lock.release()
            del _holding[visit]
            released = True
    return released
