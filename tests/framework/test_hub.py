import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from types import SimpleNamespace

import pytest

from dragoman import hub
from dragoman.errors import DragomanError
from dragoman_plugins.recognizers.ctc import Ctc
from dragoman_plugins.recognizers.whisper import Whisper
from dragoman_plugins.synthesizers.piper import Piper
from dragoman_plugins.translators.neural import Neural

OLD, NEW = "a" * 40, "b" * 40


@pytest.fixture
def remote(tmp_path, monkeypatch):
    """Stands in for huggingface.co and for the converter, and counts their calls.

    The model has two commits, and each file holds its commit. A mirror serves only `main`.
    """
    state = SimpleNamespace(downloads=0, conversions=0, online=True, sound=True, mirror=False)
    state.main, snapshots = OLD, tmp_path / "snapshots"

    def resolve(model, revision):
        if not state.online:
            raise ConnectionError("no route\nand a long story")
        known = {"main": state.main} | ({} if state.mirror else {"v2": NEW, OLD: OLD, NEW: NEW})
        if "@" in model or revision not in known:
            raise OSError("404")
        return known[revision]

    def listing(model, revision):
        added = ["voices/new.onnx"] if resolve(model, revision) == NEW else []
        return ["config.json", "model.safetensors", *added]

    def download(model, name, revision):
        path = snapshots / (commit := resolve(model, revision)) / name
        state.downloads += 1
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(commit)
        return str(path)

    def folder_of(model, revision, allow_patterns, local_files_only):
        if not (folder := snapshots / (state.main if revision == "main" else revision)).is_dir():
            raise FileNotFoundError("it is not in the cache")
        return folder

    def convert(folder, quantization):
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


def commit_of(model):
    return (hub.converted(model) / "original/config.json").read_text()


def test_each_revision_has_its_own_files_and_conversion(remote):
    names = ["a/model", f"a/model@{NEW}", f"a/model@{OLD}", "a/model@v2"]
    assert [commit_of(name) for name in names] == [OLD, NEW, OLD, NEW]
    assert remote.conversions == 2
    assert [hub.pinned(name) for name in names] == [f"a/model@{c}" for c in (OLD, NEW, OLD, NEW)]


def test_a_folder_or_a_model_never_downloaded_is_not_pinned(remote, tmp_path):
    (folder := tmp_path / "mine@v2").mkdir()
    assert hub.fetch(str(folder), ["*.json"]) == folder
    assert hub.pinned(str(folder)) == str(folder)
    assert hub.pinned("a/model") == "a/model"


def test_a_pinned_name_reuses_the_bare_names_files_offline(remote, monkeypatch):
    files, conversion = hub.fetch("a/model", ["*.json"]), hub.converted("a/model")
    monkeypatch.setitem(sys.modules, "huggingface_hub", None)
    name = hub.pinned("a/model")
    assert name == f"a/model@{OLD}"
    assert (hub.fetch(name, ["*.json"]), hub.converted(name)) == (files, conversion)


def test_a_bare_name_stays_at_its_commit_until_that_lacks_the_files(remote):
    hub.fetch("a/model", ["*.json"])
    remote.main = NEW
    assert commit_of("a/model") == OLD
    assert not (hub.fetch(f"a/model@{OLD}", ["voices/*"]) / "voices/new.onnx").exists()
    assert (hub.fetch("a/model", ["voices/*"]) / "voices/new.onnx").exists()
    assert hub.pinned("a/model") == f"a/model@{NEW}"


def test_a_mirror_serves_a_commit_only_while_main_is_at_it(remote):
    remote.mirror = True
    assert hub.fetch(f"a/model@{OLD}", ["*.json"]).name == OLD
    remote.main = NEW
    with pytest.raises(DragomanError, match=f"at commit {OLD}: the hub serves {NEW}"):
        hub.converted(f"a/model@{OLD}")
    with pytest.raises(DragomanError, match=r"'a/model@v2' .* cannot be downloaded"):
        hub.fetch("a/model@v2", ["*.json"])


@pytest.mark.parametrize(
    ("plugin", "option"),
    [(Neural, "model"), (Ctc, "model"), (Piper, "repository")],
)
def test_the_built_in_engines_pin_what_has_been_downloaded(remote, plugin, option):
    assert plugin().pin(["en"]) == {}
    hub.fetch(name := getattr(plugin, option), ["*.json"])
    assert (options := plugin().pin(["en"])) == {option: f"{name}@{OLD}"}
    assert plugin(**options).pin(["en"]) == {}


def test_whisper_has_a_size_for_each_language_and_pins_each(remote):
    whisper = Whisper()
    sizes = [whisper.model_for(lang).partition("-")[2] for lang in ("en-GB", "de", "fa", "sw")]
    assert sizes == ["base", "small", "large-v3-turbo", "large-v3-turbo"]
    hub.fetch("openai/whisper-small", ["*.json"])
    assert (options := whisper.pin(["en", "de"])) == {
        "models": {"de": f"openai/whisper-small@{OLD}"}
    }
    assert Whisper(**options).pin(["en", "de"]) == {}
    assert Whisper("openai/whisper-small").pin(["en"]) == {"model": f"openai/whisper-small@{OLD}"}


def test_another_version_of_the_converter_converts_again(remote, monkeypatch):
    first = hub.converted("a/model")
    monkeypatch.setattr(hub, "version", lambda package: "99.0")
    assert hub.converted("a/model") != first and remote.conversions == 2
