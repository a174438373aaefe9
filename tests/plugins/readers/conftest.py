import threading
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer

import pytest

from dragoman.corpus.formats import read_items
from dragoman_plugins.readers.common import public


@pytest.fixture
def write(tmp_path):
    def write(text, name="corpus"):
        path = tmp_path / name
        path.write_text(text, encoding="utf-8")
        return path

    return write


@pytest.fixture
def upstream(tmp_path, monkeypatch):
    """Gives the folder from which a local server serves a source's files. The cache is empty."""
    served = tmp_path / "served"
    handler = partial(SimpleHTTPRequestHandler, directory=served)

    def folder(source):
        path = served / source.repository / source.commit
        path.mkdir(parents=True, exist_ok=True)
        return path

    with ThreadingHTTPServer(("127.0.0.1", 0), handler) as server:
        threading.Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
        monkeypatch.setattr(public, "HOST", f"http://127.0.0.1:{server.server_port}")
        monkeypatch.setenv("DRAGOMAN_CACHE", str(tmp_path / "cache"))
        monkeypatch.setenv("no_proxy", "127.0.0.1")
        yield folder
        server.shutdown()


@pytest.fixture
def said():
    """Reads a path as a run would, and gives each dialog's (speaker, text) pairs."""

    def said(path, reader=None):
        dialogs = read_items(path, "dialogs", reader)
        return [[(turn.speaker, turn.text) for turn in dialog.turns] for dialog in dialogs]

    return said
