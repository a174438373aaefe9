"""The middleware that checks hosts, origins and body sizes, and sets the security headers."""

import re
import traceback
from collections.abc import Collection

from starlette.datastructures import Headers, MutableHeaders
from starlette.exceptions import HTTPException
from starlette.requests import ClientDisconnect
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from dragoman.progress import tell
from dragoman.server.errors import error_response
from dragoman.server.limits import MAX_DIALOG_BYTES, MAX_JSON_BYTES
from dragoman.speech.audio import MAX_BYTES

_BASE_CSP = "base-uri 'none'; form-action 'none'; frame-ancestors 'none'"
_PAGE_CSP = (
    "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self'; "
    f"media-src blob:; require-trusted-types-for 'script'; {_BASE_CSP}"
)
_SWAGGER_CSP = f"default-src 'self' 'unsafe-inline'; img-src 'self' data:; {_BASE_CSP}"


def tell_failure(error: BaseException) -> None:
    """Print an exception's frames alone, since its message may quote what was said."""
    frames = "".join(traceback.format_tb(error.__traceback__))
    tell(f"A request failed with {type(error).__name__}:\n{frames}")


class Guard:
    """ASGI middleware for every request. `hosts` are the allowed host names; None allows any."""

    def __init__(self, app: ASGIApp, hosts: Collection[str] | None) -> None:
        self.app, self.hosts = app, hosts

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] == "websocket" and (problem := self._origin_problem(Headers(scope=scope))):
            await error_response(scope["path"], 403, problem)(scope, receive, send)
            return
        if scope["type"] != "http":
            await self.app(scope, receive, send)
            return
        send = _with_headers(send, _SWAGGER_CSP if scope["path"] == "/docs" else _page_csp(scope))
        if problem := self._origin_problem(Headers(scope=scope)):
            await error_response(scope["path"], 403, problem)(scope, receive, send)
            return
        try:
            await self.app(scope, _with_size_limit(scope, receive), send)
        except ClientDisconnect:
            pass
        except Exception as error:
            tell_failure(error)
            await error_response(scope["path"], 500, "The server failed. The session goes on.")(
                scope, receive, send
            )

    def _origin_problem(self, headers: Headers) -> str | None:
        """Return why a request looks like DNS rebinding or cross-site forgery, or else None."""
        host = headers.get("host", "").lower()
        name, _, port = host.rpartition(":")
        if self.hosts is not None and (name if port.isdigit() else host) not in self.hosts:
            return "This server answers only to localhost."
        if headers.get("origin") not in (None, f"http://{host}", f"https://{host}"):
            return "Requests from other sites' pages are refused."
        return None


def _page_csp(scope: Scope) -> str:
    """Give the page's policy. Before 15.4, Safari's 'self' does not cover a WebSocket."""
    host = Headers(scope=scope).get("host", "")
    can_be_named = re.fullmatch(r"[a-zA-Z0-9.-]+(:[0-9]+)?", host)  # an IPv6 address cannot
    sockets = f" ws://{host} wss://{host}" if can_be_named else ""
    return f"{_PAGE_CSP}; connect-src 'self'{sockets}"


def _with_size_limit(scope: Scope, receive: Receive) -> Receive:
    """Wrap `receive` to reject a body whose declared or received size is over the limit."""
    if scope["path"].endswith("/interpret"):
        limit, size = MAX_BYTES, f"{MAX_BYTES // 2**20} MiB"
    elif scope["path"] == "/v1/audio/transcriptions":  # a form, with a few fields beside the audio
        limit, size = MAX_BYTES + MAX_JSON_BYTES, f"{MAX_BYTES // 2**20} MiB"
    elif scope["path"] == "/v1/chat/completions":
        limit, size = MAX_DIALOG_BYTES, f"{MAX_DIALOG_BYTES // 2**20} MiB"
    else:
        limit, size = MAX_JSON_BYTES, f"{MAX_JSON_BYTES // 2**10} KiB"
    declared, received = int(Headers(scope=scope).get("content-length", 0)), 0

    async def limited() -> Message:
        nonlocal received
        if declared <= limit:
            message = await receive()
            received += len(message.get("body", b""))
            if received <= limit:
                return message
        raise HTTPException(413, f"The request is over {size}. Send one utterance.")

    return limited


def _with_headers(send: Send, policy: str) -> Send:
    async def sending(message: Message) -> None:
        if message["type"] == "http.response.start":
            headers = MutableHeaders(scope=message)
            headers["Content-Security-Policy"] = policy
            headers.setdefault("Cache-Control", "no-store")
            headers["X-Content-Type-Options"] = "nosniff"
        await send(message)

    return sending
