"""Opens the listening socket, and builds the uvicorn server."""

import os
import socket
from collections.abc import Callable, Sequence
from ipaddress import ip_address

import uvicorn

from dragoman.errors import DragomanError
from dragoman.server.app import create_app
from dragoman.server.limits import MAX_FRAME_BYTES, Limits
from dragoman.server.messages import Messages
from dragoman.server.models import Models
from dragoman.server.turn_log import TurnLog
from dragoman.watch import Serving


def listen(host: str, port: int) -> socket.socket:
    """Return a listening socket. Port 0 takes any free port."""
    try:
        family = socket.AF_INET6 if ":" in host else socket.AF_INET
        listener = socket.create_server((host, port), family=family)
    except (OSError, OverflowError) as error:
        code = getattr(error, "errno", None) or 0
        reason = os.strerror(code) if code > 0 else "There is no such address"
        raise DragomanError(
            f"Cannot listen on {host}, port {port}. {reason}. Choose another --port or --host."
        ) from error
    # asyncio sets this only on sockets of its own. Without it, each reply waits 40 ms for an ACK.
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    return listener


def is_local(listener: socket.socket) -> bool:
    return ip_address(listener.getsockname()[0]).is_loopback


def url(listener: socket.socket) -> str:
    return f"http://{_host(listener)}:{listener.getsockname()[1]}"


def _host(listener: socket.socket) -> str:
    address = listener.getsockname()[0]
    return f"[{address}]" if ":" in address else address


def server(
    serving: Callable[[], Sequence[Serving]],
    listener: socket.socket,
    limits: Limits,
    log: TurnLog | None = None,
    proposals: TurnLog | None = None,
    messages: Messages | None = None,
    confirms: bool = True,
) -> uvicorn.Server:
    """Build a server, to be started with `.run([listener])`.

    `serving` returns the models for new sessions, the default first. With `confirms`, the page
    has speakers confirm a weak translator's output.
    """
    hosts = {"localhost", _host(listener)} if is_local(listener) else None
    app = create_app(Models(serving), limits, hosts, log, proposals, messages, confirms)
    # An access log would hold the sessions' ids and the speakers' names.
    config = uvicorn.Config(
        app,
        access_log=False,
        log_level="warning",
        ws="websockets-sansio",
        ws_max_size=MAX_FRAME_BYTES,
        ws_per_message_deflate=False,  # audio hardly shrinks
        ws_ping_timeout=None,  # a pong may wait behind audio that came faster than speech
    )
    return uvicorn.Server(config)
