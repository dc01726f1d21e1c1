"""Take what the browser has sent, apply each thing once and in order, and say that it was done.

Text boxes and buttons report through outbox.js. Pickers and uploaders report by themselves, and are
read here too: after the outbox, but before a download. No Streamlit callback changes anything.
"""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

import streamlit as st
from streamlit.components.v2 import component
from streamlit.runtime import Runtime
from streamlit.runtime.scriptrunner import RerunException, StopException, get_script_run_ctx
from streamlit.runtime.uploaded_file_manager import UploadedFile

from cutoff_app.projects.store import new_id
from cutoff_app.theme.markup import asset
from cutoff_app.ui import address
from cutoff_app.ui.visit import Download, Visit, Widget
from cutoff_app.views.section import Notice
from metrics_core.base import msg, say, spoken
from metrics_core.intake import Source

_KEY = "outbox"
_CHANGED_ELSEWHERE = Notice(
    "warning",
    msg("This project was changed in another tab. You now see those changes too."),
)
_NOT_APPLIED = Notice(
    "warning", msg("Your last change could not be applied, since its page has gone. Make it again.")
)


@dataclass(frozen=True)
class _Sent:
    id: str
    at: str
    """The project that was on the screen."""
    control: str
    value: object


def _state() -> dict[str, Any]:
    return (st.session_state.get(_KEY) or {}).get("sent") or {}


def _sent(visit: Visit) -> list[_Sent]:
    state = _state()
    visit.has_outbox |= bool(state)
    edits = state.get("edits", [])
    return [_Sent(str(e["id"]), str(e["at"]), str(e["control"]), e["value"]) for e in edits]


def _reported(visit: Visit) -> Iterator[tuple[str, Widget, Any]]:
    for token, widget in list(visit.widgets.items()):
        # Once there is an outbox, what Streamlit says of a text box can only be old news.
        if token in visit.controls and not (visit.has_outbox and token.startswith("co_t")):
            yield token, widget, st.session_state.get(widget.key, widget.held)


def deliver(visit: Visit) -> None:
    """Apply what was sent. An edit waits, with all after it, until its control is known."""
    sent, reported, saved = _sent(visit), list(_reported(visit)), _state().get("saved", [])
    with st.spinner(say(msg("Working…")), show_time=True), visit.lock:
        visit.downloads = [one for one in visit.downloads if one.id not in saved]
        is_stale, turn = address.catch_up(visit), visit.turn
        if is_stale:
            visit.notices = [_CHANGED_ELSEWHERE]
        old_notices = [] if is_stale else list(visit.notices)

        def take_reports() -> None:
            visit.session.edit_id = ""
            for token, widget, value in reported:
                _take_report(visit, token, widget, value, is_stale)

        for one in (one for one in sent if one.id not in visit.done):
            if one.at and one.at not in visit.ids:
                visit.done.append(one.id)
                continue
            if (control := visit.controls.get(one.control)) and control.hands_over:
                take_reports()
            if one.control not in visit.controls:
                break
            _take_sent(visit, one, is_stale)
        take_reports()
        if visit.turn != turn:
            visit.notices = [n for n in visit.notices if not any(n is old for old in old_notices)]


def _take_sent(visit: Visit, one: _Sent, is_stale: bool) -> None:
    # It is marked first, so that one which fails unexpectedly cannot block all the rest.
    visit.done.append(one.id)
    if one.id in visit.session.head.edits:
        return
    visit.session.edit_id = one.id
    try:
        visit.perform(one.control, one.value, is_stale=is_stale)
    except (StopException, RerunException):
        # An overtaken run ends at any call to Streamlit, even a read. The next run does it instead.
        visit.done.remove(one.id)
        raise


def _take_report(visit: Visit, token: str, widget: Widget, value: Any, is_stale: bool) -> None:
    if value == widget.held or visit.widgets[token] is not widget or token not in visit.controls:
        return
    widget.held = value
    if token.startswith("co_u") and value:
        # A new key leaves the uploader empty for the next file.
        visit.widgets[token] = Widget(f"pick_{new_id()}", [])
        visit.perform(token, tuple(Source(file.name, file.getvalue()) for file in value))
        _forget_uploads(value)
    elif not token.startswith(("co_u", "co_b")):
        visit.perform(token, value)
    elif value:
        visit.perform(token, None, is_stale=is_stale)


def _forget_uploads(files: list[UploadedFile]) -> None:
    """Streamlit would keep the files of a replaced uploader until the visit ends."""
    if context := get_script_run_ctx():
        for file in files:
            context.uploaded_file_mgr.remove_file(context.session_id, file.file_id)  # type: ignore[attr-defined]


def _offer(download: Download) -> dict[str, str]:
    """The address fails from the start of each run until here, so the outbox asks until it works.

    `st.download_button` has the same gap, and asks only once.
    """
    files = Runtime.instance().media_file_mgr
    url = files.add(download.data, "application/octet-stream", download.id, download.name, True)
    return {"id": download.id, "name": download.name, "url": url}


def acknowledge(visit: Visit) -> None:
    """Mount the outbox, and offer it the files that were asked for until it has saved them."""
    mount = component(
        "cutoff_outbox", js=asset("ui/window.js") + asset("ui/outbox.js"), isolate_styles=False
    )
    data = {
        "done": [one.id for one in _sent(visit) if one.id in visit.done],
        "heard": visit.has_outbox,
        "turn": visit.turn,
        "files": [_offer(download) for download in visit.downloads],
        "project": visit.shown_id,
        "isStored": bool(visit.session.head.id),
        "forget": visit.forgotten,
        "language": spoken().code,
    }
    mount(key=_KEY, data=data, on_sent_change=lambda: None)


def deliver_late(visit: Visit) -> None:
    """Run again for edits that waited: after a reload, controls are known only once drawn."""
    waiting = [one for one in _sent(visit) if one.id not in visit.done]
    if waiting and waiting[0].control not in visit.controls:
        visit.done.append(waiting[0].id)
        visit.notices.append(_NOT_APPLIED)
    if waiting or any(v != w.held for token, w, v in _reported(visit) if "co_b" not in token):
        st.rerun()
