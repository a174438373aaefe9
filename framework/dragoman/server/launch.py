"""From an address and a model to a running server."""

import os
import socket
from ipaddress import ip_address

import uvicorn

from dragoman.errors import DragomanError
from dragoman.model import Model
from dragoman.server.app import create_app
from dragoman.server.limits import Limits
from dragoman.server.turn_log import TurnLog


def listen(host: str, port: int) -> socket.socket:
    """Port 0 takes any that is free."""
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


def warm(model: Model) -> None:
    """Load the kernels and the translator, so that the first speaker does not wait for them."""
    session = model.session()
    for lang in model.languages:
        session.observe("zyzzyva", lang=lang)  # a new word takes paths that known ones do not
    for lang in session.states:
        session.score("zyzzyva", lang=lang)
    for lang in model.languages:
        session.translate("zyzzyva", lang=lang)


def server(
    model: Model, listener: socket.socket, limits: Limits, log: TurnLog | None = None
) -> uvicorn.Server:
    """Start it with `.run([listener])`."""
    hosts = {"localhost", _host(listener)} if is_local(listener) else None
    app = create_app(model, limits, hosts, log)
    # An access log would hold the sessions' ids and the speakers' names.
    return uvicorn.Server(uvicorn.Config(app, access_log=False, log_level="warning", ws="none"))
