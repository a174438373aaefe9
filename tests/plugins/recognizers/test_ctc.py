import json

import numpy as np
import pytest

from dragoman import hub
from dragoman.cache.disk import DiskCache
from dragoman.data import Audio
from dragoman.errors import DragomanError, UnsupportedLanguage
from dragoman.extras import require
from dragoman.speech.audio import resampled
from dragoman_plugins.recognizers.ctc import Ctc
from dragoman_plugins.synthesizers.piper import Piper
from tests.needs import skip_if_missing

TEXT = "please tell me where the station is"


def oracle(folder, samples):
    transformers, torch = pytest.importorskip("transformers"), pytest.importorskip("torch")
    extract = transformers.Wav2Vec2FeatureExtractor.from_pretrained(folder)
    model = transformers.Wav2Vec2ForCTC.from_pretrained(folder)
    with torch.no_grad():
        inputs = extract(samples, sampling_rate=16_000, return_tensors="pt")
        return model(**inputs).logits[0].log_softmax(-1).numpy()


def settings(folder, **changes):
    config = {"model_type": "wav2vec2", "pad_token_id": 2, "vocab_size": 4} | changes
    (folder / "config.json").write_text(json.dumps(config))
    (folder / "vocab.json").write_text(json.dumps({"|": 0, "Ä": 1, "[PAD]": 2, "[UNK]": 3}))
    return str(folder)


def test_the_real_model_hears_a_voice_as_transformers_does():
    with skip_if_missing():
        require("onnxruntime", "speech")
        folder = hub.fetch(Ctc.model, ["*.json", "model.safetensors"])
        audio = Piper().speak(TEXT, "en")
    ctc = Ctc()
    heard = ctc.listen(audio, "en-us")
    assert heard.dtype == np.float16
    assert ctc.decode(heard, None)[0].text == TEXT
    clicks = np.random.default_rng(0).standard_normal(48_000).astype(np.float32)
    clicks *= np.where(np.arange(48_000) % 16_000 < 80, 0.5, 0.001)
    assert ctc.decode(ctc.listen(Audio(clicks, 16_000), "en"), None) == []
    assert ctc.listen(Audio(np.zeros(0, np.float32), 8000), "en").shape == (1, 32)
    expected = oracle(folder, resampled(audio, 16_000))
    assert np.abs(np.exp(heard) - np.exp(expected)).sum(axis=1).mean() < 0.03


def test_the_large_architecture_agrees_with_transformers(tmp_path, monkeypatch):
    transformers, torch = pytest.importorskip("transformers"), pytest.importorskip("torch")
    pytest.importorskip("onnxruntime")
    monkeypatch.setenv("DRAGOMAN_CACHE", str(tmp_path / "cache"))
    config = transformers.Wav2Vec2Config(
        hidden_size=32, num_hidden_layers=2, num_attention_heads=2, intermediate_size=48,
        conv_dim=[16] * 7, num_conv_pos_embeddings=9, num_conv_pos_embedding_groups=2,
        do_stable_layer_norm=True, conv_bias=True, feat_extract_norm="layer",
    )  # fmt: skip
    torch.manual_seed(0)
    model, folder = transformers.Wav2Vec2ForCTC(config), tmp_path / "model"
    for parameter in model.parameters():
        parameter.data += 0.15 * torch.randn_like(parameter)
    model.save_pretrained(folder)
    transformers.Wav2Vec2FeatureExtractor().save_pretrained(folder)
    samples = np.random.default_rng(0).uniform(-0.2, 0.3, 8000).astype(np.float32)
    samples[4000:] *= 0.1  # steady noise would not reach the model
    heard = Ctc(str(folder)).listen(Audio(samples, 16_000), "en")
    assert heard == pytest.approx(oracle(folder, samples), abs=0.08)

    weights = {name: w for name, w in model.state_dict().items() if "lm_head" not in name}
    model.save_pretrained(folder, state_dict=weights)
    with pytest.raises(DragomanError, match="lacks the weights lm_head"):
        Ctc(str(folder)).listen(Audio(samples, 16_000), "en")


def test_decoding_needs_only_the_labels(tmp_path):
    heard = np.log(np.eye(4)[[1, 2, 1, 1, 0, 1]] + 1e-3)
    assert Ctc(settings(tmp_path)).decode(heard, None)[0].text == "ää ä"


def test_doubtful_stray_letters_are_noise_and_clear_ones_are_not(tmp_path):
    ctc, clear = Ctc(settings(tmp_path)), np.log(np.eye(4)[[2, 1, 2, 0, 1, 2]] + 1e-3)
    assert ctc.decode(clear, None)[0].text == "ä ä"
    assert ctc.decode(clear - 2, None) == []


def test_another_language_is_refused_before_loading():
    with pytest.raises(UnsupportedLanguage, match="'de'"):
        Ctc("no/such-model").listen(Audio(np.zeros(1600, np.float32), 16_000), "de")


@pytest.mark.parametrize(("own", "asked"), [("en", "en-us"), ("en-GB", "eng"), ("deu", "de_CH")])
def test_steady_noise_gives_no_words_under_any_tag_of_the_language(own, asked):
    hiss = 0.02 * np.random.default_rng(0).standard_normal(60_000).astype(np.float32)
    assert Ctc("no/such-model", own).listen(Audio(hiss, 22_050), asked) == []


def test_another_architecture_is_refused(tmp_path):
    with pytest.raises(DragomanError, match="another architecture"):
        Ctc(settings(tmp_path, model_type="t5")).decode(np.zeros((1, 4)), None)


@pytest.mark.parametrize("options", [{"model": " "}, {"beam": 0}, {"margin": float("nan")}])
def test_bad_options(options):
    with pytest.raises(ValueError, match=next(iter(options))):
        Ctc(**options)


def test_search_options_keep_the_cached_scores(tmp_path, monkeypatch):
    monkeypatch.setenv("DRAGOMAN_CACHE", str(tmp_path))
    with DiskCache("heard", [Ctc()], "en") as shelf:
        shelf.put("turn", b"scores")
    for ctc, kept in (Ctc(beam=3, margin=5), b"scores"), (Ctc(lang="de"), None):
        with DiskCache("heard", [ctc], "en") as shelf:
            assert shelf.get("turn") == kept
