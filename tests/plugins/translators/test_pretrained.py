"""Choosing a model, against a local server that answers as the Hugging Face hub does."""

import hashlib
import json
import os
import subprocess
import sys
import tomllib
from http.server import BaseHTTPRequestHandler
from pathlib import Path
from types import SimpleNamespace

import pytest

from dragoman.data import Hypothesis
from dragoman_plugins.translators import pretrained, probes
from dragoman_plugins.translators.conventions import read_settings
from dragoman_plugins.translators.subwords import SOURCE_FILES, Subwords
from tests.local_server import serving
from tests.plugins.translators import tiny

pytestmark = pytest.mark.slow  # they need models

COMMIT = "c" * 40
CHOOSE = "print(Neural().model_for({!r}, {!r}))"
PROBES = tomllib.loads(Path(probes.__file__).with_suffix(".toml").read_text("utf-8"))
GATED = "Access to model acme/gated is restricted. You must accept its licence."


@pytest.fixture(scope="module")
def repositories(tmp_path_factory):
    root = tmp_path_factory.mktemp("hub")
    tiny.marian(root / "Helsinki-NLP/opus-mt-en-de")
    tiny.m2m(root / "facebook/m2m100_418M")
    tiny.marian(root / "Helsinki-NLP/opus-mt-en-fr", "en", "fr", tiny.TEXTS)  # gives nonsense
    (root / "acme/chat").mkdir(parents=True)
    (root / "acme/chat/config.json").write_text('{"model_type": "llama"}')
    (root / "acme/chat/model.safetensors").write_text("gigabytes")
    return root


@pytest.fixture
def run(repositories, tmp_path):
    """Run a script with `Neural`, and give its output and the files that it downloaded."""
    downloaded, failing = [], []

    class Hub(BaseHTTPRequestHandler):
        def do_GET(self):
            path = self.path.partition("?")[0].removeprefix("/api/models").strip("/").split("/")
            folder, action = repositories.joinpath(*path[:2]), path[2:3]
            status, headers, body = 200, {"X-Repo-Commit": COMMIT}, b""
            if path[1] == "gated":
                status, headers = 403, {"X-Error-Code": "GatedRepo", "X-Error-Message": GATED}
            elif any(part in self.path for part in failing):
                status, headers = 503, {"Retry-After": 0}
            elif not folder.is_dir():  # as the hub answers a user who is not logged in
                status, headers = 401, {"X-Error-Message": "Invalid username or password."}
            elif action == ["tree"]:
                files = [
                    {"type": "file", "path": f.name, "size": 1, "oid": "0"}
                    for f in folder.iterdir()
                ]
                body = json.dumps(files).encode()
            else:
                body = (folder / path[-1]).read_bytes()
                headers["ETag"] = f'"{hashlib.sha1(body).hexdigest()}"'
                downloaded.append(f"{path[1]}/{path[-1]}")
            self.send_response(status)
            for name, value in (headers | {"Content-Length": len(body)}).items():
                self.send_header(name, value)
            self.end_headers()
            self.wfile.write(body if self.command == "GET" else b"")

        do_HEAD = do_GET

    def run(script, unavailable=(), offline=False):
        failing[:] = unavailable
        # The tiny models know only these sentences, and the hub's client would retry for a minute.
        start = (
            "import time; time.sleep = lambda seconds: None\n"
            "from dragoman_plugins.translators import Neural, probes\n"
            f"probes.probes = {tiny.TEXTS!r}.get\n"
        )
        with serving(Hub) as url:
            ours = {"HF_ENDPOINT": url, "HF_HOME": tmp_path, "DRAGOMAN_CACHE": tmp_path / "cache"}
            ours |= {"HF_HUB_OFFLINE": "1"} if offline else {}
            env = {name: value for name, value in os.environ.items() if not name.startswith("HF_")}
            command = [sys.executable, "-c", start + script]
            done = subprocess.run(command, env=env | ours, capture_output=True, text=True)
        return done.stdout + done.stderr, set(downloaded)

    return run


def test_opus_mt_comes_first_and_the_next_choice_is_told_and_recorded(run):
    output, _ = run(
        "t = Neural()\n"
        "print(t.nbest(['good day'], 'en', 'de', 1)[0][0].text)\n"
        "t.nbest([], 'de', 'en', 1)\n"
        "print(t.pin(['en', 'de']))"
    )
    assert "guten tag" in output and "Translating en to de" not in output
    assert "Translating de to en with facebook/m2m100_418M, the next choice" in output
    assert f"'en-de': 'Helsinki-NLP/opus-mt-en-de@{COMMIT}'" in output
    assert f"'de-en': 'facebook/m2m100_418M@{COMMIT}'" in output
    assert "the hub has no such model" in output and "password" not in output
    assert "Translating de to en with facebook" in run(CHOOSE.format("de", "en"), offline=True)[0]


def test_a_model_that_gives_nonsense_is_passed_over(run):
    output, _ = run(CHOOSE.format("en", "fr"))
    assert "opus-mt-en-fr@" in output and "does not work here: it translates 'good day'" in output
    assert output.splitlines()[0] == f"facebook/m2m100_418M@{COMMIT}"


@pytest.mark.parametrize("failing", ["opus-mt-en-de", "source.spm", "model.safetensors"])
def test_a_fault_of_the_hub_chooses_no_other_model(run, failing):
    output, downloaded = run(CHOOSE.format("en", "de"), [failing])
    assert "DragomanError" in output and not any("m2m100" in name for name in downloaded)
    assert run(CHOOSE.format("en", "de"))[0].startswith("Helsinki-NLP/opus-mt-en-de@")


def test_tagalog_has_opus_mts_own_code():
    assert pretrained.candidates("en", "fil")[0] == "Helsinki-NLP/opus-mt-en-tl"
    assert pretrained.candidates("tl", "en")[0] == "Helsinki-NLP/opus-mt-tl-en"


@pytest.mark.parametrize(
    "lang",
    [
        "ar",
        "cs",
        "de",
        "es",
        "fa",
        "fr",
        "he",
        "hi",
        "it",
        "ja",
        "ko",
        "nl",
        "pl",
        "pt",
        "ru",
        "tr",
        "uk",
        "zh",
    ],
)
def test_right_translations_of_the_probes_pass_and_others_fail(lang):
    def model(source, target, order=1):
        table = dict(zip(probes.probes(source), probes.probes(target)[::order], strict=True))
        return SimpleNamespace(
            nbest=lambda texts, *_, **__: [[Hypothesis(table[t], 0)] for t in texts]
        )

    for pair in ("en", lang), (lang, "en"):
        assert probes.failure(model(*pair), *pair) is None
        assert probes.failure(model(*pair, order=-1), *pair)


def test_a_language_without_probes_is_tried_on_quantities():
    assert probes.probes("sw") == ["kilomita 12", "dakika 15", "kilogramu 40"]


def test_a_piece_that_the_model_has_no_id_for_is_spelled_out(repositories, tmp_path):
    files = read_settings(repositories / "Helsinki-NLP/opus-mt-en-de")
    tiny.pieces(spm := tmp_path / "source.spm", ["good day"], user_defined_symbols=["day"])
    files, piece = files | {"source.spm": spm.read_bytes()}, "day"
    assert piece not in json.loads(files["vocab.json"])
    vocabulary = {k: v for k, v in json.loads(files["vocab.json"]).items() if k != "Q"}
    subwords = Subwords(files | {"vocab.json": json.dumps(vocabulary).encode()}, SOURCE_FILES)
    assert piece not in (found := subwords.encode("good day"))
    assert "".join(found) == "▁good▁day" and vocabulary.keys() >= set(found)
    assert subwords.encode("good Q") is None


def test_a_pair_that_no_model_covers_is_named_before_any_weights_are_downloaded(run):
    output, downloaded = run("Neural().nbest(['good day'], 'en', 'tlh', 1)")
    assert "No model that can be had here translates en to tlh" in output
    assert downloaded and not any(name.endswith("safetensors") for name in downloaded)


def test_an_unsupported_model_is_refused_by_its_config(run):
    output, downloaded = run("Neural('acme/chat').nbest(['good day'], 'en', 'de', 1)")
    assert "its architecture, llama, is not supported" in output
    assert downloaded == {"chat/config.json"}


def test_a_gated_model_gives_the_hubs_reason(run):
    output, _ = run("Neural('acme/gated').nbest(['good day'], 'en', 'de', 1)")
    assert GATED.rstrip(".") in output.splitlines()[-1]
