"""A real server on a free loopback port, and a client's side of a dialog."""

from contextlib import contextmanager
from threading import Thread

import httpx

from dragoman.server import launch
from dragoman.server.limits import Limits
from dragoman.watch import Serving, Watched


@contextmanager
def hosted(model, log=None, proposals=None, messages=None, port=0, **limits):
    """`model` may be a `Watched`, or a list of either kind."""

    def serving():
        models = model if isinstance(model, list) else [model]
        return [m.serving if isinstance(m, Watched) else Serving(m, "fixed") for m in models]

    with launch.listen("127.0.0.1", port) as listener:
        server = launch.server(serving, listener, Limits(**limits), log, proposals, messages)
        thread = Thread(target=server.run, args=([listener],))
        thread.start()
        try:
            with httpx.Client(base_url=launch.url(listener), timeout=300, trust_env=False) as http:
                yield http
        finally:
            server.should_exit = True
            thread.join()


def new_session(http):
    return "/api/sessions/" + http.post("/api/sessions").raise_for_status().json()["id"]


def converse(http, turns):
    """Every reply to a dialog in a session of its own: four calls for each turn."""
    session, replies = new_session(http), []
    for turn in turns:
        said = {key: turn.get(key) for key in ("text", "speaker", "lang")}
        replies += [
            http.post(f"{session}/score", json=said),
            http.post(f"{session}/translate", json=said),
            http.post(f"{session}/observe", json=said | {"translation": turn.get("translation")}),
            http.get(f"{session}/weights"),
        ]
    http.delete(session).raise_for_status()
    return [untimed(reply.raise_for_status().json()) for reply in replies]


def untimed(reply):
    """A reply without its stages' seconds, which differ from call to call."""
    has_timings = isinstance(reply, dict) and "timings" in reply
    return reply | {"timings": list(reply["timings"])} if has_timings else reply
