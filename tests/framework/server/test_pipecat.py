"""The manual's Pipecat recipe, from audio to audio, with the real recogniser and voice."""

import subprocess
import sys
from pathlib import Path

import pytest

from dragoman.runtime.turn.pipeline import say
from dragoman.speech.pcm import as_pcm
from tests.framework.server.hosting import hosted
from tests.manual.pages import ROOT, blocks

pytestmark = pytest.mark.slow

PIPECAT = "pipecat-ai[openai]>=1.15,<2"


@pytest.fixture
def python(tmp_path):
    """That of an environment with Pipecat, which needs an older protobuf than ours."""
    subprocess.run([sys.executable, "-m", "venv", "--without-pip", tmp_path / "venv"], check=True)
    python = tmp_path / "venv/bin/python"
    pip = [sys.executable, "-m", "pip", "--python", python, "install", "--quiet", "--no-compile"]
    if (done := subprocess.run([*pip, PIPECAT], capture_output=True, text=True)).returncode:
        pytest.skip(f"Pipecat cannot be installed: {done.stderr[-300:]}")
    return python


def test_the_listener_hears_the_translation_and_nothing_of_a_withheld_turn(
    speaking, python, tmp_path
):
    [recipe] = (b for b in blocks(ROOT / "docs/recipes.md") if "import Pipeline" in b.code)
    (tmp_path / "interpreter.py").write_text(recipe.code)
    [voice], session = speaking.engines.of("synthesizer"), speaking.session()
    recordings, expected = [], []
    for number, text in enumerate(["I would like to buy a red bicycle.", "Do you have a fever?"]):
        said = voice.speak(text, "de")  # an English voice, under that label
        recordings.append(tmp_path / f"said-{number}.pcm")
        recordings[-1].write_bytes(bytes(16_000) + as_pcm(said, 16_000))
        expected.append(session.interpret(said).translation.text)
    assert expected[0] is None and expected[1]

    with hosted(speaking) as http:
        script, url = Path(__file__).with_name("pipecat_call.py"), str(http.base_url.join("/v1"))
        subprocess.run(
            [python, "-I", script, url, *recordings], cwd=tmp_path, check=True, timeout=300
        )
    assert not (tmp_path / "0.pcm").read_bytes()
    speech = as_pcm(say(session, expected[1], "de")[0], 24_000)
    assert (tmp_path / "1.pcm").read_bytes().strip(b"\0") == speech.strip(b"\0")
