"""What a release stored must open, whole, in every later one. Never regenerate these files."""

import json
import shutil
from dataclasses import asdict
from pathlib import Path

import pytest

import dragoman
from dragoman import store


@pytest.mark.parametrize("name", ["format-1"])
def test_a_stored_model_and_session_give_what_they_gave(name, tmp_path):
    shutil.unpack_archive(Path(__file__).parents[1] / f"stored/{name}.zip", tmp_path)
    store.read(tmp_path / "model", verify=True)  # as `dragoman serve` opens it
    expected = json.loads((tmp_path / "expected.json").read_text())
    session = dragoman.load(tmp_path / "model").session(expected["session"])
    for lang, (text, scores) in expected["scores"].items():
        found = [score.log10_prob for score in session.score(text, "clerk", lang)]
        assert found == pytest.approx(scores, abs=1e-4)
    found = asdict(session.translate("where does it hurt"))
    assert {key: found[key] for key in expected["translation"]} == expected["translation"]
