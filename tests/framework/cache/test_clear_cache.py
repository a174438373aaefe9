"""The caches that hold users' text: who can read them, and the command that deletes them."""

import shutil

import pytest

import dragoman
from dragoman.cache.entries import ResultCache
from dragoman.cache.folder import cache_dir
from dragoman.cli import main
from dragoman.registry import build
from tests.samples import planted

HASH = "0123456789abcdef" * 2


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("DRAGOMAN_CACHE", str(tmp_path / "cache"))
    return tmp_path


def fill():
    ResultCache.of_engine("nbest", build("translator", {"name": "neural"}))["key"] = "tablet"
    dragoman.run(["k=3", "policy=posterior", "cache=stages"], train=planted(30))


def holding_text(folder):
    files = (path for path in folder.rglob("*") if path.is_file())
    return {path.relative_to(folder).parts[0] for path in files if b"tablet" in path.read_bytes()}


def open_to_others(folder):
    return [path for path in folder.rglob("*") if path.stat().st_mode & 0o077]


def test_caches_are_private_even_if_they_were_not(folder):
    fill()
    assert holding_text(folder) == {"cache", "stages"} and not open_to_others(folder)
    for path in folder.glob("stages/*/**/*"):
        path.chmod(0o755)
    (folder / "stages/threads-1").chmod(0o755)
    dragoman.run(["k=2", "policy=static", "cache=stages"], train=planted(30))
    assert not open_to_others(folder)


def test_one_command_deletes_all_text_and_nothing_else(folder, monkeypatch, capsys):
    fill()
    [stage, *_] = (folder / "stages/threads-1").iterdir()
    others = [cache_dir() / "models/t5/model.bin", cache_dir() / "patients.sqlite"]
    others += [folder / "stages/notes.txt", stage / "notes.txt", stage / HASH / "manifest.json"]
    for path in others:
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text("keep")
    # As 0.9.0 left them.
    (arrays := stage / HASH[::-1] / "arrays-0").mkdir(parents=True)
    for path in (
        cache_dir() / "heard.sqlite",
        cache_dir() / "nbest.sqlite-journal",
        arrays / "0.npy",
    ):
        path.write_text("tablet")
    monkeypatch.chdir(folder / "cache")  # `cache=stages` was relative to another folder

    assert main(["clear-cache"]) == 0
    assert not holding_text(folder) and all(path.read_text() == "keep" for path in others)
    assert str(folder / "stages") in capsys.readouterr().out
    assert main(["clear-cache"]) == 0
    assert capsys.readouterr().out == "No cache holds any text.\n"


def test_a_stage_cache_that_was_moved_is_found_in_a_given_folder(folder, capsys):
    fill()
    shutil.move(folder / "stages", folder / "old/sweep/.cache")
    assert main(["clear-cache", "older"]) == 1
    assert "older: there is no such folder" in capsys.readouterr().err
    assert holding_text(folder) == {"cache", "old"}
    assert main(["clear-cache", "old"]) == 0
    assert not holding_text(folder)
