import json
import logging
import re
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import numpy as np
import pytest

from dragoman import hub
from dragoman.errors import DragomanError, UnsupportedLanguage
from dragoman.speech.audio import is_silent
from dragoman_plugins.synthesizers.piper import Piper
from tests.needs import skip_if_missing
from tests.voices import loaded_piper

pytestmark = pytest.mark.slow  # they need models


@pytest.fixture
def piper():
    return loaded_piper()


def same(a, b):
    return np.array_equal(a.samples, b.samples)


def test_voices_are_listed_by_language_with_no_download(monkeypatch):
    monkeypatch.delattr(hub, "fetch")
    piper = Piper()
    assert piper.voices("en") == piper.voices("EN-us") == piper.models[:2]
    assert piper.voices("de") == ["de_DE-eva_k-x_low"]
    with pytest.raises(UnsupportedLanguage, match="no voice for 'tr'"):
        piper.speak("Merhaba", "tr")
    with pytest.raises(DragomanError, match="Did you mean 'en_US-john-medium'"):
        piper.speak("Hello", "en", "en_US-jon-medium")


def test_a_region_chooses_among_a_languages_voices():
    names = ["pt_PT-tugão-medium", "pt_BR-faber-medium", "no_NO-talesyntese-medium"]
    piper = Piper([*names, "zh_CN-huayan-medium"])
    assert piper.voices("pt") == piper.voices("por") == piper.voices("pt-pt") == names[:2]
    assert piper.voices("pt-br") == names[1::-1]
    assert piper.voices("nb") == piper.voices("no") == names[2:]
    assert piper.voices("cmn-Hans") == ["zh_CN-huayan-medium"]


@pytest.mark.parametrize("models", [[], ["john"], ["en_US-*-medium"]])
def test_bad_options(models):
    with pytest.raises(ValueError):
        Piper(models)


def test_speech_is_repeatable_even_across_threads(piper):
    texts = ["Good morning.", "Where does it hurt? Show me."] * 2
    alone = [piper.speak(text, "en") for text in texts[:2]]
    assert not is_silent(alone[0]) and np.abs(alone[0].samples).max() <= 1
    assert 0.4 < len(alone[0].samples) / alone[0].rate < len(alone[1].samples) / alone[1].rate < 4
    fresh = Piper()
    with ThreadPoolExecutor(4) as pool:
        assert all(map(same, pool.map(lambda text: fresh.speak(text, "en"), texts), alone * 2))


@pytest.mark.parametrize("text", ["", " \n", "...", "[[ ]]", "\0", "\ud800"], ids=ascii)
def test_nothing_to_say(piper, text):
    assert len(piper.speak(text, "en").samples) == 0


@pytest.mark.parametrize(
    "text", ["say [[cat]]", "say [[[cat]]]", "say\0cat", "say\ud800cat"], ids=ascii
)
def test_text_stays_text(piper, text):
    assert same(piper.speak(text, "en"), piper.speak("say cat", "en"))


def test_nothing_is_logged(piper, caplog, capfd):
    piper.speak("Ready.", "en")
    capfd.readouterr()
    with caplog.at_level(logging.DEBUG):
        piper.speak("My secret is тайна.", "en")
    assert not caplog.records and capfd.readouterr() == ("", "")


def local_voice(tmp_path, changes):
    name = "en/en_US/ljspeech/medium/en_US-ljspeech-medium.onnx"
    folder = hub.fetch("rhasspy/piper-voices", [name, f"{name}.json"])
    (tmp_path / "mine.onnx").symlink_to(folder / name)
    config = json.loads((folder / f"{name}.json").read_bytes()) | changes
    (tmp_path / "mine.onnx.json").write_text(json.dumps(config))
    return Piper([str(tmp_path / "mine.onnx")])


def test_a_local_voice_has_its_configs_language(piper, tmp_path):
    local = local_voice(tmp_path, {"language": {"code": "cy_GB"}})
    assert not local.voices("en")
    assert same(local.speak("Hello.", "cy"), piper.speak("Hello.", "en"))


@pytest.mark.parametrize(
    ("kind", "extra", "module"),
    [("pinyin", "zh", "unicode_rbnf"), ("japanese", "ja", "pyopenjtalk"), ("thai", "th", "tltk")],
)
def test_a_missing_phonemizer_is_explained(piper, tmp_path, monkeypatch, kind, extra, module):
    monkeypatch.setitem(sys.modules, module, None)
    with pytest.raises(DragomanError, match=rf"'mine' needs .*piper-tts\[{extra}\]"):
        local_voice(tmp_path, {"phoneme_type": kind}).speak("Hello.", "en")


def test_a_broken_local_voice_is_named(piper, tmp_path):
    (tmp_path / "x.onnx").write_text("not a model")
    with pytest.raises(DragomanError, match=r"x\.onnx\.json: this is missing"):
        Piper([str(tmp_path / "x.onnx")]).voices("en")
    (tmp_path / "x.onnx.json").write_text('{"espeak": {"voice": "en-us"}}')
    with pytest.raises(DragomanError, match=r"x\.onnx: .* not a Piper voice"):
        Piper([str(tmp_path / "x.onnx")]).speak("Hello", "en")


def test_a_failed_download_is_tried_again_only_after_a_pause(monkeypatch, tmp_path):
    pytest.importorskip("piper")
    asked, piper = [], Piper()
    monkeypatch.setattr(hub, "fetch", lambda *args: asked.append(args) or tmp_path)
    for now, tries in (0, 1), (0.1, 1), (5, 2):
        monkeypatch.setattr("dragoman_plugins.synthesizers.piper.monotonic", lambda now=now: now)
        with pytest.raises(DragomanError, match="'de_DE-eva_k-x_low' cannot be downloaded"):
            piper.speak("Hallo", "de")
        assert len(asked) == tries


def test_the_missing_extra_is_explained(monkeypatch):
    monkeypatch.setitem(sys.modules, "piper", None)
    with pytest.raises(DragomanError, match=r"GPL-3.*\[voice\]"):
        Piper().speak("Hello", "en")


def test_every_default_voice_is_in_pipers_catalogue_and_has_its_licence_in_the_manual():
    with skip_if_missing():
        folder = hub.fetch(Piper.repository, ["voices.json"], "voice")
    catalogue = json.loads((folder / "voices.json").read_bytes())
    manual = (Path(__file__).parents[3] / "docs/languages.md").read_text("utf-8")
    licensed, _, others = manual.partition("| voice | licence |")[2].partition("no default |")
    assert all(name in catalogue and f"`{name}`" in licensed for name in Piper().models)
    named = re.findall(r"`([a-z]{2}_[A-Z]{2}-[\w-]+)`", others)
    assert len(named) == 10 and catalogue.keys() >= set(named)
