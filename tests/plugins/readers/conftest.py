from http.server import SimpleHTTPRequestHandler

import pytest

from dragoman.corpus.formats import read_items
from dragoman_plugins.readers.common import public
from tests.local_server import serving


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

    class Files(SimpleHTTPRequestHandler):
        def __init__(self, *args):
            super().__init__(*args, directory=served)

    def folder(source):
        path = served / source.repository / source.commit
        path.mkdir(parents=True, exist_ok=True)
        return path

    with serving(Files) as url:
        monkeypatch.setattr(public, "HOST", url)
        monkeypatch.setenv("DRAGOMAN_CACHE", str(tmp_path / "cache"))
        monkeypatch.setenv("no_proxy", "127.0.0.1")
        yield folder


@pytest.fixture
def said():
    """Reads a path as a run would, and gives each dialog's (speaker, text) pairs."""

    def said(path, reader=None):
        dialogs = read_items(path, "dialogs", reader)
        return [[(turn.speaker, turn.text) for turn in dialog.turns] for dialog in dialogs]

    return said
