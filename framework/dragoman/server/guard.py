"""What every request passes through: who may ask, how much they may send, and what is logged."""

import traceback
from collections.abc import Collection

from starlette.datastructures import Headers, MutableHeaders
from starlette.exceptions import HTTPException
from starlette.requests import ClientDisconnect
from starlette.responses import JSONResponse
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from dragoman.progress import tell
from dragoman.server.limits import MOST_JSON_BYTES
from dragoman.speech.audio import MOST_BYTES

_NEVER = "base-uri 'none'; form-action 'none'; frame-ancestors 'none'"
_STRICT = (
    "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self'; "
    f"connect-src 'self'; media-src blob:; require-trusted-types-for 'script'; {_NEVER}"
)
_SWAGGER = f"default-src 'self' 'unsafe-inline'; img-src 'self' data:; {_NEVER}"


def refusal(status: int, problem: str) -> JSONResponse:
    return JSONResponse({"detail": problem}, status)


class Guard:
    """`hosts` are the names that the server answers to; None allows any."""

    def __init__(self, app: ASGIApp, hosts: Collection[str] | None) -> None:
        self.app, self.hosts = app, hosts

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] != "http":
            await self.app(scope, receive, send)
            return
        send = _with_headers(send, _SWAGGER if scope["path"] == "/docs" else _STRICT)
        if problem := self._stranger(Headers(scope=scope)):
            await refusal(403, problem)(scope, receive, send)
            return
        try:
            await self.app(scope, _limited(scope, receive), send)
        except ClientDisconnect:
            pass
        except Exception as error:
            # An exception's message may quote what was said, so only its place is printed.
            place = "".join(traceback.format_tb(error.__traceback__))
            tell(f"A request failed with {type(error).__name__}:\n{place}")
            await refusal(500, "The server failed. The session goes on.")(scope, receive, send)

    def _stranger(self, headers: Headers) -> str | None:
        """A web page may send requests to localhost, or point its own name there."""
        host = headers.get("host", "").lower()
        name, _, port = host.rpartition(":")
        if self.hosts is not None and (name if port.isdigit() else host) not in self.hosts:
            return "This server answers only to localhost."
        if headers.get("origin") not in (None, f"http://{host}", f"https://{host}"):
            return "Requests from other sites' pages are refused."
        return None


def _limited(scope: Scope, receive: Receive) -> Receive:
    """Refuses a body that is announced as too large, or as soon as it turns out to be."""
    if scope["path"].endswith("/interpret"):
        most, size = MOST_BYTES, f"{MOST_BYTES // 2**20} MiB"
    else:
        most, size = MOST_JSON_BYTES, f"{MOST_JSON_BYTES // 2**10} KiB"
    announced, seen = int(Headers(scope=scope).get("content-length", 0)), 0

    async def limited() -> Message:
        nonlocal seen
        if announced <= most:
            message = await receive()
            seen += len(message.get("body", b""))
            if seen <= most:
                return message
        raise HTTPException(413, f"The request is over {size}. Send one utterance.")

    return limited


def _with_headers(send: Send, policy: str) -> Send:
    async def sending(message: Message) -> None:
        if message["type"] == "http.response.start":
            headers = MutableHeaders(scope=message)
            headers["Content-Security-Policy"] = policy
            headers["Cache-Control"] = "no-store"
            headers["X-Content-Type-Options"] = "nosniff"
        await send(message)

    return sending
