import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from types import SimpleNamespace

import pytest

from dragoman import hub
from dragoman.errors import DragomanError


@pytest.fixture
def remote(tmp_path, monkeypatch):
    """Stands in for huggingface.co and for the converter, and counts their calls."""
    state = SimpleNamespace(downloads=0, conversions=0, online=True, sound=True)
    snapshot = tmp_path / "snapshot"

    def listing(model):
        if not state.online:
            raise ConnectionError("no route")
        return ["config.json", "model.safetensors"]

    def download(model, name):
        state.downloads += 1
        snapshot.mkdir(exist_ok=True)
        (snapshot / name).write_text("{}")

    def folder_of(model, allow_patterns, local_files_only):
        if not snapshot.is_dir():
            raise ConnectionError("no route\nand a long story")
        return snapshot

    def convert(folder, quantization, force):
        state.conversions += 1
        Path(folder).mkdir()
        if not state.sound:
            raise ValueError("no such architecture")
        Path(folder, "model.bin").touch()

    converter = SimpleNamespace(convert=convert)
    libraries = SimpleNamespace(
        list_repo_files=listing,
        hf_hub_download=download,
        snapshot_download=folder_of,
        TransformersConverter=lambda source: converter,
    )
    for name in "huggingface_hub", "torch", "transformers", "ctranslate2.converters":
        monkeypatch.setitem(sys.modules, name, libraries)
    monkeypatch.setenv("DRAGOMAN_CACHE", str(tmp_path / "cache"))
    return state


def test_a_folder_is_used_as_it_is(remote, tmp_path):
    assert hub.fetch(str(tmp_path), ["*.json"]) == tmp_path
    assert remote.downloads == 0


def test_a_model_is_downloaded_again_only_if_a_file_has_gone(remote):
    folder = hub.fetch("a/model", ["*.json"])
    assert (hub.fetch("a/model", ["*.json"]), remote.downloads) == (folder, 1)
    (folder / "config.json").unlink()
    assert (hub.fetch("a/model", ["*.json"]) / "config.json").exists()


def test_part_of_a_model_that_was_found_offline_is_completed_later(remote):
    folder = hub.fetch("a/model", ["*.json"])
    remote.online = False
    assert hub.fetch("a/model", ["*.json", "*.safetensors"]) == folder
    assert not (folder / "model.safetensors").exists()
    remote.online = True
    assert (hub.fetch("a/model", ["*.json", "*.safetensors"]) / "model.safetensors").exists()


def test_a_failed_download_is_one_line(remote):
    remote.online = False
    with pytest.raises(DragomanError, match=r"'a/model' .* cannot be downloaded \(no route\)"):
        hub.converted("a/model")


def test_concurrent_runs_convert_once(remote):
    with ThreadPoolExecutor(4) as pool:
        [folder] = set(pool.map(hub.converted, ["a/model"] * 4))
    assert remote.conversions == 1
    assert (folder / "original" / "config.json").exists()
    assert hub.converted(str(folder)) == folder


def test_a_failed_conversion_leaves_nothing_to_be_taken_for_a_model(remote):
    remote.sound = False
    with pytest.raises(DragomanError, match="no such architecture"):
        hub.converted("a/model")
    remote.sound = True
    assert (hub.converted("a/model") / "model.bin").exists()
