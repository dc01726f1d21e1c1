"""Give each browser its key, and take the token off the address that `cutoff serve` prints."""

import os
import re
import secrets
from collections.abc import Callable, Mapping
from urllib.parse import quote, urlencode

import streamlit as st
from starlette.concurrency import run_in_threadpool
from starlette.datastructures import MutableHeaders
from starlette.requests import Request
from starlette.responses import RedirectResponse, Response
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from cutoff_app.state.browser import TOKEN_VARIABLE, Browser
from cutoff_app.state.keeper import Workspace
from cutoff_app.state.store import new_id

COOKIE = "cutoff_browser"
OLD_TOKEN = "old_token"
"""Stands in the address in place of a token that is not this run's."""
_SECONDS_KEPT = 400 * 86_400  # the most that browsers allow; each visit renews it


def key_in(cookies: Mapping[str, str]) -> str | None:
    key = cookies.get(COOKIE)
    return key if isinstance(key, str) and re.fullmatch("[0-9a-f]{32}", key) else None


class KeyMiddleware:
    """The key goes out with the page, since Streamlit reads cookies once, as its socket opens."""

    def __init__(self, app: ASGIApp, workspace: Callable[[], Workspace]) -> None:
        self._app, self._workspace = app, workspace

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] != "http" or scope["method"] != "GET":
            return await self._app(scope, receive, send)
        request, app = Request(scope), self._app
        key = key_in(request.cookies) or new_id()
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
