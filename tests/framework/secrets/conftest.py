import os
import shutil
import zipfile
from pathlib import Path

import pytest

from dragoman import redaction
from dragoman.config.compose import register_configs
from dragoman.registry import registry
from dragoman.secrets import references
from tests.samples import phrases, planted, write_jsonl


@pytest.fixture(scope="session")
def site(tmp_path_factory):
    """A folder in which the service's plugins are installed."""
    site = tmp_path_factory.mktemp("site")
    shutil.copy(Path(__file__).with_name("acme_service.py"), site)
    (info := site / "acme_service-1.0.dist-info").mkdir()
    (info / "METADATA").write_text("Metadata-Version: 2.1\nName: acme-service\nVersion: 1.0\n")
    (info / "entry_points.txt").write_text("[dragoman]\nacme = acme_service\n")
    return site


@pytest.fixture(autouse=True)
def folder(site, tmp_path, monkeypatch):
    """An empty folder with two corpora, in a process that has seen no secret."""
    monkeypatch.chdir(tmp_path)
    monkeypatch.syspath_prepend(site)
    monkeypatch.setenv("PYTHONPATH", str(site), prepend=os.pathsep)
    monkeypatch.setenv("DRAGOMAN_CACHE", str(tmp_path / "user_cache"))
    write_jsonl(tmp_path / "dialogs.jsonl", planted(9))
    write_jsonl(tmp_path / "phrases.jsonl", phrases())
    _forget()
    yield tmp_path
    _forget()


def _forget():
    registry.cache_clear()
    register_configs.cache_clear()
    redaction._spellings.clear()
    references.references.clear()


@pytest.fixture
def leaks(folder, capfd):
    """Where a value has been written or printed: the names of files, and "output"."""

    def find(value, output=""):
        places = {"output": "".join([*capfd.readouterr(), output]).encode()}
        for path in (path for path in folder.rglob("*") if path.is_file()):
            name = str(path.relative_to(folder))
            places[name] = name.encode() + path.read_bytes()
            if path.suffix == ".xlsx":
                with zipfile.ZipFile(path) as book:
                    places[name] += b"".join(map(book.read, book.namelist()))
        return sorted(name for name, content in places.items() if value.encode() in content)

    return find
