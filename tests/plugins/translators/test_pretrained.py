"""Choosing a model, against a local server that answers as the Hugging Face hub does."""

import hashlib
import json
import os
import subprocess
import sys
from http.server import BaseHTTPRequestHandler

import pytest

from tests.local_server import serving
from tests.plugins.translators import tiny

COMMIT = "c" * 40
GATED = "Access to model acme/gated is restricted. You must accept its licence."


@pytest.fixture(scope="module")
def repositories(tmp_path_factory):
    root = tmp_path_factory.mktemp("hub")
    tiny.marian(root / "Helsinki-NLP/opus-mt-en-de")
    tiny.m2m(root / "facebook/m2m100_418M")
    (root / "acme/chat").mkdir(parents=True)
    (root / "acme/chat/config.json").write_text('{"model_type": "llama"}')
    (root / "acme/chat/model.safetensors").write_text("gigabytes")
    return root


@pytest.fixture
def run(repositories, tmp_path):
    """Run a script with `Neural`, and give its output and the files that it downloaded."""
    downloaded = []

    class Hub(BaseHTTPRequestHandler):
        def do_GET(self):
            path = self.path.partition("?")[0].removeprefix("/api/models").strip("/").split("/")
            folder, action = repositories.joinpath(*path[:2]), path[2:3]
            status, headers, body = 200, {"X-Repo-Commit": COMMIT}, b""
            if path[1] == "gated":
                status, headers = 403, {"X-Error-Code": "GatedRepo", "X-Error-Message": GATED}
            elif not folder.is_dir():
                status, headers = 404, {"X-Error-Code": "RepoNotFound"}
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

    def run(script):
        start = "from dragoman_plugins.translators import Neural\n"
        with serving(Hub) as url:
            ours = {"HF_ENDPOINT": url, "HF_HOME": tmp_path, "DRAGOMAN_CACHE": tmp_path / "cache"}
            env = {name: value for name, value in os.environ.items() if not name.startswith("HF_")}
            command = [sys.executable, "-c", start + script]
            done = subprocess.run(command, env=env | ours, capture_output=True, text=True)
        return done.stdout + done.stderr, set(downloaded)

    return run


def test_opus_mt_comes_first_and_the_next_choice_is_told_and_recorded(run):
    output, downloaded = run(
        "t = Neural()\n"
        "print(t.nbest(['good day'], 'en', 'de', 1)[0][0].text)\n"
        "t.nbest([], 'de', 'en', 1)\n"
        "print(t.pin(['en', 'de']))"
    )
    assert "guten tag" in output and "Translating en to de" not in output
    assert "Translating de to en with facebook/m2m100_418M, the next choice" in output
    assert f"'en-de': 'Helsinki-NLP/opus-mt-en-de@{COMMIT}'" in output
    assert f"'de-en': 'facebook/m2m100_418M@{COMMIT}'" in output
    assert "m2m100_418M/model.safetensors" not in downloaded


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
