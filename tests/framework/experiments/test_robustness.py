import json

import jiwer
import numpy as np
import pytest
import sacrebleu

import dragoman
from dragoman.data import Audio, Hypothesis
from dragoman.errors import DragomanError
from dragoman.speech.noise import with_noise
from dragoman_plugins.recognizers.whisper import Whisper
from dragoman_plugins.synthesizers.piper import Piper
from tests.samples import PHRASES, phrases
from tests.voices import loaded_piper

pytestmark = pytest.mark.slow  # they need models

ROBUSTNESS = [
    "experiment=robustness",
    "featurizer=tfidf",
    "k=5",
    "recognizer=whisper",
    "timed_turns=0",
]
TEST = [{"text": t[0], "label": t[0], "translation": de} for de, t in PHRASES.items()]
TEXTS, GERMAN = [u["text"] for u in TEST], list(PHRASES)


@pytest.fixture
def scripted(monkeypatch, tmp_path):
    """A sound's length says which text it is. Noise loses the second text, and then all."""
    heard = []

    def speak(self, text, lang, voice):
        return Audio(np.resize([0.1, -0.1], 8000 + TEXTS.index(text)), 16_000)

    def listen(self, audio, lang):
        heard.append(number := len(audio.samples) - 8000)
        noise = np.abs(audio.samples).std()
        lost = noise > 0.03 or (noise > 0.001 and number == 1)
        return [] if lost else [Hypothesis(TEXTS[number], 0.0)]

    monkeypatch.setattr(Piper, "speak", speak)
    monkeypatch.setattr(Whisper, "listen", listen)
    monkeypatch.setattr(
        "dragoman_plugins.translators.neural.Neural.nbest",
        lambda self, texts, *_: [[Hypothesis(translated(t), 0.0)] if t else [] for t in texts],
    )
    monkeypatch.setenv("DRAGOMAN_CACHE", str(tmp_path / "cache"))
    return heard


def translated(text):
    [number] = [n for n, known in enumerate(TEXTS) if known.lower() in text.lower()]
    return GERMAN[number].replace(" ", " denn ", 1)


def test_each_level_is_scored_and_reported(scripted, tmp_path):
    overrides = [*ROBUSTNESS, "snrs=[0,20]", f"out={tmp_path}/out"]
    dragoman.run(overrides, train=phrases(), test=TEST)
    metrics = json.loads((tmp_path / "out/metrics.json").read_text())
    text, clean, some, lost = levels = metrics["levels"]
    assert [level["snr"] for level in levels] == [None, None, 20, 0]
    assert clean == text | {"input": "speech"}
    for key in "accuracy", "accuracy_at_4", "passed":
        assert [level[key] for level in levels] == [1, 1, 0.8, 0]
    assert (some["passed_precision"], lost["passed_precision"]) == (1, None)
    said = [text * (n != 1) for n, text in enumerate(TEXTS)]
    assert [level["wer"] for level in levels] == [0, 0, jiwer.wer(TEXTS, said), 1]
    outputs = [text and translated(text) for text in said]
    assert some["bleu"] == pytest.approx(sacrebleu.corpus_bleu(outputs, [GERMAN]).score)
    assert some["chrf"] == pytest.approx(sacrebleu.corpus_chrf(outputs, [GERMAN]).score)
    page = (tmp_path / "out/report.html").read_text()
    assert '<td data-label="precision">4 of 4<' in page and "On 5 test utterances" in page
    assert "synthetic" in page and "against the reference translations" in page
    assert page.count("<polyline") == 2 and "20 dB" in page
    assert "too few utterances for a curve" in page


def test_without_translations_mt_is_compared_with_itself(scripted):
    test = [u | {"translation": None} for u in TEST]
    result = dragoman.run([*ROBUSTNESS, "snrs=[]", "utterances=3"], train=phrases(), test=test)
    assert result.metrics["levels"][0]["bleu"] == pytest.approx(100)
    assert any("MT of the clean text" in note for note in result.notes)
    assert len(scripted) == result.metrics["utterances"]["spoken"] == 3


def test_only_what_is_new_is_heard_again(scripted):
    for change, total in [("snrs=[20]", 10), ("snrs=[20]", 10), ("snrs=[20,0]", 15)]:
        dragoman.run([*ROBUSTNESS, change], train=phrases(), test=TEST)
        assert len(scripted) == total
    dragoman.run([*ROBUSTNESS, "snrs=[]", "recognizer.beam=2"], train=phrases(), test=TEST)
    assert len(scripted) == 20


def test_real_speech_is_recognised_until_noise_drowns_it():
    loaded_piper()
    pytest.importorskip("ctranslate2")
    stages = ["recognizer.model=openai/whisper-tiny", "synthesizer.models=[en_US-ljspeech-medium]"]
    overrides = [*ROBUSTNESS, *stages, "snrs=[-30]", "utterances=2"]
    _, clean, drowned = dragoman.run(overrides, train=phrases(), test=TEST).metrics["levels"]
    assert clean["wer"] < 0.3 and clean["accuracy"] == 1 and clean["chrf"] > 30
    assert (drowned["wer"], drowned["accuracy"], drowned["chrf"]) == (1, 0, 0)


@pytest.mark.parametrize(
    ("override", "problem"),
    [
        ("utterances=0", "whole number"),
        ("snrs=5", "list decibels"),
        ("snrs=[loud]", "list decibels"),
        ("~translator", "needs a translator"),
        ("lang=ro", "no voice for 'ro'"),
    ],
)
def test_bad_settings(override, problem):
    with pytest.raises(DragomanError, match=problem):
        dragoman.run(
            [*ROBUSTNESS, override.replace("~translator", "~translator")],
            train=phrases(),
            test=TEST,
        )


def test_labels_are_needed():
    with pytest.raises(DragomanError, match="with labels"):
        dragoman.run(ROBUSTNESS, train=phrases(), test=[{"text": "hello"}])


@pytest.mark.parametrize("snr", [20, 0, -10])
def test_noise_is_seeded_and_has_the_asked_ratio(snr):
    wave = 0.9 * np.sin(np.arange(80_000) / 7)
    noisy, again, other = (with_noise(Audio(wave, 8000), snr, [s]).samples for s in (1, 1, 2))
    signal = wave * (noisy @ wave) / (wave @ wave)
    assert 10 * np.log10(signal.var() / (noisy - signal).var()) == pytest.approx(snr, abs=0.3)
    assert np.abs(noisy).max() <= 1 and (noisy == again).all() and (noisy != other).any()


def test_every_seed_has_the_same_utterances_spoken(scripted):
    runs = ([*ROBUSTNESS, "snrs=[]", "utterances=2", f"seed={seed}"] for seed in (0, 1))
    first, second = (dragoman.run(each, train=phrases(), test=TEST).signature for each in runs)
    assert first.split("|spoken:")[1] == second.split("|spoken:")[1]
