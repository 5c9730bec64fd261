"""Lets through only what comes from the user's own browser, at the address that was printed.

Any page on the web can make that browser send requests to this machine, and any other user of it can connect.
"""

import secrets

from starlette.datastructures import Headers, MutableHeaders
from starlette.responses import PlainTextResponse, RedirectResponse
from starlette.types import ASGIApp, Message, Receive, Scope, Send
from starlette.websockets import WebSocketClose

from farina.tables.limits import MAX_FILE_BYTES

MOST_BODY_BYTES = MAX_FILE_BYTES + 2**20
_REFUSAL = "Open the whole address that Farina printed when it started. It changes at each start.\n"


class Guard:
    """The key is the first part of every path, so pages, files, uploads and the socket all need it."""

    def __init__(self, app: ASGIApp, key: str, port: int) -> None:
        self.app = app
        self._key = key.encode()
        self._hosts = {f"127.0.0.1:{port}", f"localhost:{port}"}
        sockets = " ".join(f"ws://{host}" for host in sorted(self._hosts))
        self._headers = {
            # Vue compiles its templates in the page, and a report is one file with its scripts inside.
            "content-security-policy": "default-src 'self' data: blob: 'unsafe-inline' 'unsafe-eval';"
            f" connect-src 'self' {sockets}; frame-ancestors 'self'; form-action 'none'",
            "referrer-policy": "same-origin",
            "x-content-type-options": "nosniff",
        }

    def _is_own(self, scope: Scope, headers: Headers) -> bool:
        host = headers.get("host")
        key = scope["path"].removeprefix("/").partition("/")[0].encode(errors="replace")
        is_own_origin = headers.get("origin") in (None, f"http://{host}")
        return host in self._hosts and is_own_origin and secrets.compare_digest(key, self._key)

    def _refusal(self, scope: Scope) -> ASGIApp | None:
        headers = Headers(scope=scope)
        if not self._is_own(scope, headers):
            return WebSocketClose() if scope["type"] == "websocket" else PlainTextResponse(_REFUSAL, 403)
        if "transfer-encoding" in headers:
            return PlainTextResponse("An upload must state its size.\n", 411)
        if int(headers.get("content-length", 0)) > MOST_BODY_BYTES:
            return PlainTextResponse(f"A table can have at most {MAX_FILE_BYTES:,} bytes.\n", 413)
        if scope["type"] == "http" and "/" not in scope["path"][1:]:
            return RedirectResponse(scope["path"] + "/")
        return None

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        async def send_with_headers(message: Message) -> None:
            if message["type"] == "http.response.start":
                MutableHeaders(scope=message).update(self._headers)
            await send(message)

        refusal = None if scope["type"] == "lifespan" else self._refusal(scope)
        await (refusal or self.app)(scope, receive, send_with_headers)
