import json
import subprocess
import sys
import zlib
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import numpy as np
import pytest
import scipy

from dragoman import hub
from dragoman.data import Audio, Hints
from dragoman.errors import DragomanError, UnrecognisedSpeech, UnsupportedLanguage
from dragoman.extras import require
from dragoman.speech.audio import RATE, as_wav, resampled
from dragoman.speech.noise import with_noise
from dragoman.speech.segmentation import has_speech
from dragoman_plugins.recognizers import whisper_model
from dragoman_plugins.recognizers.whisper import Whisper
from dragoman_plugins.recognizers.whisper_model import WhisperModel, is_loop, repeats
from tests.needs import skip_if_missing
from tests.voices import loaded_piper

pytestmark = pytest.mark.slow  # they need models

TINY = "openai/whisper-tiny"
TEXT = "I would like a table for two in London."
WHITE = np.random.default_rng(0).standard_normal(3 * RATE)
TIME = np.arange(3 * RATE) / RATE
NOISES = {
    "silence": 0 * WHITE,
    "hiss": 0.01 * WHITE,
    "roar": 0.2 * WHITE,
    "rumble": 0.01 * scipy.signal.lfilter([1], [1, -0.99], WHITE),
    "hum": 0.1 * np.sign(np.sin(2 * np.pi * 50 * TIME)),
    "long buzz": 0.3 * scipy.signal.sawtooth(2 * np.pi * 120 * np.arange(29 * RATE) / RATE),
    "tone": 0.3 * np.sin(2 * np.pi * 440 * TIME),
    "hiss that starts late": 0.05 * WHITE * (TIME > 1.5),
    "clicks": 0.001 * WHITE + 0.5 * WHITE * (TIME % 1 < 0.005),
}


@pytest.fixture(scope="module")
def tiny():
    with skip_if_missing():
        require("tokenizers", "speech")
        require("faster_whisper", "speech")
        hub.converted(TINY, "speech")
    return Whisper(TINY)


@pytest.fixture(scope="module")
def speech():
    return loaded_piper().speak(TEXT, "en")


def test_lists_are_distinct_and_cased_with_the_original_models_scores(tiny, speech):
    found = Whisper(TINY, window=30).listen(speech, "en-GB")  # transformers takes no other
    texts, scores = [h.text for h in found], [h.score for h in found]
    assert texts[0] == TEXT
    assert 1 < len(set(texts)) == len(texts) <= 5 and scores == sorted(scores, reverse=True)

    transformers, torch = map(pytest.importorskip, ("transformers", "torch"))
    folder = hub.fetch(TINY, ["*.json", "*.txt", "model.safetensors"])
    model = transformers.WhisperForConditionalGeneration.from_pretrained(folder)
    tokenizer = transformers.AutoTokenizer.from_pretrained(folder, language="en", task="transcribe")
    extractor, samples = transformers.WhisperFeatureExtractor(), resampled(speech, RATE)
    features = extractor(samples, sampling_rate=RATE, return_tensors="pt").input_features
    for hypothesis in found[:2]:
        ids = torch.tensor(tokenizer(f" {hypothesis.text}").input_ids)
        with torch.no_grad():
            logits = model(features, decoder_input_ids=ids[None, :-1]).logits[0, 3:]
        logits[:, model.generation_config.suppress_tokens] = -np.inf
        total = -torch.nn.functional.cross_entropy(logits, ids[4:], reduction="sum").item()
        assert hypothesis.score == pytest.approx(total, rel=0.2, abs=0.2)  # int8 against float


@pytest.mark.parametrize("lang", ["en", "de"])
@pytest.mark.parametrize("noise", NOISES)
def test_noise_gives_no_words(tiny, noise, lang):
    assert tiny.listen(Audio(NOISES[noise].astype("f4"), RATE), lang) == []


def test_speech_in_noise_is_not_taken_for_noise(tiny, speech):
    assert "table" in tiny.listen(with_noise(speech, 5, [0]), "en")[0].text
    for audio in speech, loaded_piper().speak("No.", "en"):
        assert has_speech(with_noise(audio, 0, [0]))


def test_speech_beyond_the_token_limit_is_transcribed_in_parts(tiny, monkeypatch):
    sentences = TEXT, "Please do not take more than that."
    first, second = (resampled(loaded_piper().speak(text, "en"), RATE) for text in sentences)
    audio = Audio(np.concatenate([first, np.zeros(RATE // 2, "f4"), second]), RATE)
    monkeypatch.setattr(whisper_model, "_MAX_TOKENS", 14)  # each sentence fits, but not both
    found = Whisper(TINY).listen(audio, "en")
    assert found[0].text == " ".join(sentences)
    assert all(len(hypothesis.text.split()) == len(found[0].text.split()) for hypothesis in found)


def test_a_prompt_gives_a_spelling_and_leaves_the_shared_recogniser_alone(tiny):
    audio = loaded_piper().speak("Please ask Katherine about it.", "en")
    plain = tiny.listen(audio, "en")
    for name in "Kathryn", "Catherine":
        assert name in tiny.with_hints(Hints([name], f"{name}.")).listen(audio, "en")[0].text
    assert tiny.listen(audio, "en") == plain


def test_nothing_of_a_turn_outlives_its_audio(tiny, speech):
    audio = Audio(speech.samples[1:].copy(), speech.rate)
    assert tiny.listen(audio, "en") and vars(tiny._models[TINY]._latest)
    del audio
    assert not vars(tiny._models[TINY]._latest)


@pytest.fixture
def windows(monkeypatch):
    """The length of each window that is encoded, in seconds."""
    found, encode = [], WhisperModel._encode

    def recording(self, samples, window):
        found.append(window)
        return encode(self, samples, window)

    monkeypatch.setattr(WhisperModel, "_encode", recording)
    return found


def test_a_turn_is_encoded_once_whatever_other_threads_hear(tiny, speech, windows):
    ours, theirs = (Audio(speech.samples[start:].copy(), speech.rate) for start in (2, 3))
    assert tiny.identify(ours, ["en", "de"])["en"] > 0.5
    with ThreadPoolExecutor(1) as other:
        other.submit(tiny.listen, theirs, "en").result()
    assert tiny.listen(ours, "en")[0].text == TEXT
    assert windows == [15, 15]


def test_a_short_window_that_is_unsure_gives_way_to_the_full_one(
    tiny, speech, windows, monkeypatch
):
    monkeypatch.setattr(whisper_model, "_SURE", 0)
    assert Whisper(TINY).listen(speech, "en") == Whisper(TINY, window=30).listen(speech, "en")
    assert windows == [15, 30, 30]


def test_a_transcript_that_starts_over_is_noticed():
    assert all(map(repeats, ["Thank you. Thank you.", "No. No.", "Take a seat now. Take a seat"]))
    assert not any(map(repeats, ["No.", "", "You said that it was you.", "The one or the other."]))


def test_a_prompt_that_would_cut_the_transcript_short_is_left_out():
    whisper, junk = Whisper(), Hints([], " ".join("abcdefghijklmnop"))
    audio = loaded_piper().speak(
        "Come back in three weeks, and bring the letter from your doctor.", "en"
    )
    with skip_if_missing():
        found = whisper.with_hints(junk).listen(audio, "en")
    assert found and all("doctor" in hypothesis.text for hypothesis in found)


@pytest.mark.parametrize("noise", ["hiss", "hum", "clicks"])
def test_noise_does_not_read_the_prompt_out(tiny, noise):
    prompted = tiny.with_hints(Hints([], "Take the ramipril."))
    assert prompted.listen(Audio(NOISES[noise].astype("f4"), RATE), "en") == []


@pytest.mark.parametrize("tokenizer", ["in the folder", "from the hub"])
def test_a_plain_ctranslate2_folder_is_heard_alike(tiny, speech, tokenizer, tmp_path):
    converted = hub.converted(TINY, "speech")
    files = ["model.bin", "config.json", "vocabulary.json"]
    for name in files + ["original/tokenizer.json"] * (tokenizer == "in the folder"):
        (tmp_path / Path(name).name).symlink_to(converted / name)
    assert Whisper(str(tmp_path)).listen(speech, "en-GB") == tiny.listen(speech, "en")
    with pytest.raises(UnsupportedLanguage, match="It knows af, am"):
        Whisper(str(tmp_path)).listen(speech, "qaa")


def test_the_tests_of_a_transcript_are_options(tiny, speech):
    assert Whisper(TINY, log_prob_threshold=0, no_speech_threshold=0).listen(speech, "en") == []
    with pytest.raises(UnrecognisedSpeech):
        Whisper(TINY, compression_ratio_threshold=0.1).listen(speech, "en")


def test_a_transcript_that_was_cut_is_never_given(tiny, speech, monkeypatch):
    monkeypatch.setattr(whisper_model, "_MAX_TOKENS", 4)
    with pytest.raises(UnrecognisedSpeech, match="ran out of tokens"):
        Whisper(TINY).listen(speech, "en")


@pytest.mark.parametrize(
    "text",
    [
        "डॉक्टर ने कहा कि मुझे यह दवा दिन में दो बार खाना खाने के बाद लेनी है, लेकिन मुझे तीन दिन से "
        "सिर में और पेट में दर्द हो रहा है और मैं रात को ठीक से सो नहीं पा रही हूँ। मेरी बेटी कल सुबह "
        "सारे कागज़ लेकर अस्पताल आएगी। कृपया मुझे बताइए कि सबसे पास की दवा की दुकान कहाँ है और वह कब "
        "खुलती है।",
        "மருத்துவர் இந்த மருந்தை ஒரு நாளைக்கு இரண்டு முறை சாப்பிட்ட பிறகு எடுத்துக்கொள்ள வேண்டும் "
        "என்று சொன்னார். எனக்கு மூன்று நாட்களாக தலைவலியும் வயிற்று வலியும் இருக்கிறது.",
    ],
    ids=["Hindi", "Tamil"],
)
def test_loops_are_told_from_ordinary_text_in_any_script(text):
    assert len(text.encode()) > 2.4 * len(zlib.compress(text.encode()))  # Whisper's own test
    assert not loops(text)
    assert loops(text[:40] + text[40:55] * 15)


def loops(text):
    return is_loop(text, Whisper().compression_ratio_threshold)


def test_repeating_a_word_is_no_loop():
    assert not loops("No, no, no, no, no!") and not loops("It is 0 0 0 0 0 0 7.")
    assert loops("I'm sorry. " * 12)


@pytest.mark.parametrize(
    ("lang", "code"),
    [
        *[("jv", "jw"), ("jav", "jw"), ("nb-NO", "no"), ("no", "no"), ("nn", "nn"), ("fil", "tl")],
        *[("tl", "tl"), ("iw", "he"), ("cmn_Hant", "zh"), ("deu", "de"), ("PT_br", "pt")],
    ],
)
def test_a_tag_finds_whispers_own_code(tiny, speech, lang, code, monkeypatch):
    monkeypatch.setattr(WhisperModel, "transcribe", lambda self, audio, code, *_: [code])
    assert tiny.listen(speech, lang) == [code]


def test_inference_imports_neither_torch_nor_transformers(tiny, speech, tmp_path):
    (tmp_path / "a.wav").write_bytes(as_wav(speech))
    code = f"""
import sys
from dragoman.speech.audio import read_audio
from dragoman_plugins.recognizers.whisper import Whisper
print(Whisper({TINY!r}, 1).listen(read_audio(sys.argv[1]), "en")[0].text)
assert not {{"torch", "transformers"}} & set(sys.modules)
"""
    assert "table" in subprocess.check_output(
        [sys.executable, "-c", code, tmp_path / "a.wav"], text=True
    )


@pytest.mark.parametrize(
    ("settings", "known"),
    [
        ({"is_multilingual": False}, "en"),
        ({"is_multilingual": True, "lang_to_id": {"<|de|>": 1}}, "de"),
    ],
)
def test_a_language_is_refused_before_any_weights_are_read(settings, known, tmp_path):
    (tmp_path / "generation_config.json").write_text(json.dumps(settings))
    with pytest.raises(UnsupportedLanguage, match=f"not recognise 'fr'. It knows {known}"):
        Whisper(str(tmp_path)).listen(Audio(NOISES["hiss"], RATE), "fr")


def test_bad_input(tmp_path):
    with pytest.raises(DragomanError, match="over 180 seconds"):
        Whisper(TINY).listen(Audio(np.zeros(181 * RATE), RATE), "en")
    with pytest.raises(DragomanError, match="to a Whisper model"):
        Whisper(str(tmp_path)).listen(Audio(NOISES["hiss"], RATE), "en")
    for options in {"model": " "}, {"beam": 0}:
        with pytest.raises(ValueError):
            Whisper(**options)
