import json

import pytest

from dragoman import hub
from dragoman.extras import require
from tests.needs import shared, skip_if_missing

VOICE = "en/en_US/ljspeech/medium/en_US-ljspeech-medium.onnx"


@pytest.fixture(scope="session")
def shared_data():
    return shared("data")


@pytest.fixture(scope="session")
def german_voice(tmp_path_factory):
    """The file of an English voice that is labelled German, which saves a second download."""
    with skip_if_missing():
        require("piper", "voice")
        file = hub.fetch("rhasspy/piper-voices", [VOICE, f"{VOICE}.json"], "voice") / VOICE
    german = tmp_path_factory.mktemp("voice") / "german.onnx"
    german.symlink_to(file)
    config = json.loads(file.with_suffix(".onnx.json").read_bytes())
    german.with_suffix(".onnx.json").write_text(json.dumps(config | {"language": {"code": "de"}}))
    return german


@pytest.fixture(scope="module")
def nothing_downloaded(tmp_path_factory):
    """For tests that compare manifests, which pin whichever engines have been downloaded."""
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("DRAGOMAN_CACHE", str(tmp_path_factory.mktemp("user_cache")))
        yield
