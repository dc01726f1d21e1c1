"""Who is here: each browser's key, and each tab's visit, which lets go of its data once idle."""

import gc
import os
import re
import secrets
import threading
import time
from collections.abc import Callable, Mapping
from urllib.parse import quote, urlencode
from weakref import WeakKeyDictionary

import streamlit as st
from starlette.concurrency import run_in_threadpool
from starlette.datastructures import MutableHeaders
from starlette.requests import Request
from starlette.responses import RedirectResponse, Response
from starlette.types import ASGIApp, Message, Receive, Scope, Send
from streamlit.runtime import Runtime
from streamlit.runtime.scriptrunner import get_script_run_ctx

from cutoff_app.projects.session import Session
from cutoff_app.projects.store import new_id
from cutoff_app.projects.workspace import TOKEN_VARIABLE, Browser, Workspace
from cutoff_app.ui.visit import VISIT_KEY, Visit

ROUND_SECONDS, IDLE_SECONDS, TIDY_SECONDS = 10, 600, 3600
_holding: WeakKeyDictionary[Visit, str] = WeakKeyDictionary()
"""The visits that may hold data, with their sessions' ids."""


@st.cache_resource(show_spinner=False)
def workspace() -> Workspace:
    """The server's one workspace, with a thread that keeps it tidy."""
    shared = Workspace.from_environment()
    threading.Thread(target=_make_rounds, args=[shared], daemon=True).start()
    return shared


def arrive() -> Visit:
    """This tab's visit, which its first run begins."""
    new = Visit(Session(workspace(), _key_in(st.context.cookies)))
    visit: Visit = st.session_state.setdefault(VISIT_KEY, new)
    context = get_script_run_ctx()
    _holding[visit], visit.last_seen = context.session_id if context else "", time.monotonic()
    return visit


def _make_rounds(shared: Workspace) -> None:
    tidied = time.monotonic()
    while True:
        time.sleep(ROUND_SECONDS)
        if _release_absent() | shared.cache.tidy():
            gc.collect()  # what was let go refers to itself, and an idle server collects nothing
        shared.retry()
        if time.monotonic() - tidied > TIDY_SECONDS:
            shared.tidy()
            tidied = time.monotonic()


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


# The browser's key, and the token in the address that `cutoff serve` prints


COOKIE = "cutoff_browser"
OLD_TOKEN = "old_token"
"""Stands in the address in place of a token that is not this run's."""
_SECONDS_KEPT = 400 * 86_400  # the most that browsers allow; each visit renews it


def _key_in(cookies: Mapping[str, str]) -> str | None:
    key = cookies.get(COOKIE)
    return key if isinstance(key, str) and re.fullmatch("[0-9a-f]{32}", key) else None


class KeyMiddleware:
    """Sends the key with the page, since Streamlit reads cookies once, as its socket opens."""

    def __init__(self, app: ASGIApp, workspace: Callable[[], Workspace]) -> None:
        self._app, self._workspace = app, workspace

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] != "http" or scope["method"] != "GET":
            return await self._app(scope, receive, send)
        request, app = Request(scope), self._app
        key = _key_in(request.cookies) or new_id()
        # A page that the browser still has is answered with no content type.
        is_page = "text/html" in request.headers.get("accept", "")
        if "token" in request.query_params:
            app, is_page = await run_in_threadpool(self._take_token, request, key), True

        async def with_key(message: Message) -> None:
            if message["type"] == "http.response.start":
                headers = MutableHeaders(scope=message)
                if is_page or headers.get("content-type", "").startswith("text/html"):
                    headers.append("set-cookie", _cookie(request, key))
                    headers["cache-control"] = "private, no-cache"
            await send(message)

        return await app(scope, receive, with_key)

    def _take_token(self, request: Request, key: str) -> Response:
        rest = [pair for pair in request.query_params.multi_items() if pair[0] != "token"]
        token, brought = os.environ.get(TOKEN_VARIABLE), request.query_params["token"]
        if token and secrets.compare_digest(token.encode(), brought.encode()):
            Browser(self._workspace(), key).take_store()
        elif token:
            rest.append((OLD_TOKEN, "1"))
        # A relative address stays on this server, whatever proxy stands before it.
        page = "./" + quote(request.scope["path"].rpartition("/")[2])
        return RedirectResponse(f"{page}?{urlencode(rest)}" if rest else page, 303)


def _cookie(request: Request, key: str) -> str:
    path, holder = "/" + st.get_option("server.baseUrlPath").strip("/"), Response()
    is_secure = request.url.scheme == "https"
    holder.set_cookie(COOKIE, key, _SECONDS_KEPT, path=path, secure=is_secure, httponly=True)
    return holder.headers["set-cookie"]
