import json

import numpy as np
import pytest

from dragoman import hub
from dragoman.cache.entries import ResultCache
from dragoman.data import Audio
from dragoman.errors import DragomanError, UnsupportedLanguage
from dragoman.extras import require
from dragoman.speech.audio import resampled
from dragoman_plugins.recognizers.ctc import Ctc
from dragoman_plugins.synthesizers.piper import Piper
from tests.needs import skip_if_missing
from tests.voices import loaded_piper

pytestmark = pytest.mark.slow  # they need models

TEXT = "please tell me where the station is"


def oracle(folder, samples, adapter=None):
    transformers, torch = pytest.importorskip("transformers"), pytest.importorskip("torch")
    extract = transformers.AutoFeatureExtractor.from_pretrained(folder)
    model = transformers.AutoModelForCTC.from_pretrained(folder)
    if adapter:
        model.load_adapter(adapter)
    with torch.no_grad():
        inputs = extract(samples, sampling_rate=16_000, return_tensors="pt")
        first = inputs[extract.model_input_names[0]]
        return model(first).logits[0].log_softmax(-1).numpy()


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
    assert ctc.listen(Audio(clicks, 16_000), "en") == []
    assert ctc.listen(Audio(np.zeros(0, np.float32), 8000), "en") == []
    expected = oracle(folder, resampled(audio, 16_000))
    assert np.abs(np.exp(heard) - np.exp(expected)).sum(axis=1).mean() < 0.03


SMALL = {
    "hidden_size": 32,
    "num_hidden_layers": 2,
    "num_attention_heads": 2,
    "intermediate_size": 48,
}
WAVE = {"conv_dim": [16] * 7, "num_conv_pos_embeddings": 9, "num_conv_pos_embedding_groups": 2}
LARGE = WAVE | {"do_stable_layer_norm": True, "conv_bias": True, "feat_extract_norm": "layer"}
LETTERS = ["<pad>", "<unk>", "|", "a", "b", "c"]


def saved(folder, kind, **options):
    """A random model of this architecture, saved with its processor as a fine-tuned one is."""
    transformers, torch = pytest.importorskip("transformers"), pytest.importorskip("torch")
    pytest.importorskip("onnxruntime")
    torch.manual_seed(0)
    config = transformers.AutoConfig.for_model(
        kind, vocab_size=6, pad_token_id=0, **SMALL, **options
    )
    model = transformers.AutoModelForCTC.from_config(config)
    for parameter in model.parameters():
        parameter.data += 0.15 * torch.randn_like(parameter)
    model.save_pretrained(folder)
    (folder / "vocab.json").write_text(json.dumps({name: n for n, name in enumerate(LETTERS)}))
    tokenizer = transformers.Wav2Vec2CTCTokenizer(folder / "vocab.json")
    if kind == "wav2vec2-bert":
        processor = transformers.Wav2Vec2BertProcessor(
            transformers.SeamlessM4TFeatureExtractor(), tokenizer
        )
    else:
        processor = transformers.Wav2Vec2Processor(
            transformers.Wav2Vec2FeatureExtractor(), tokenizer
        )
    processor.save_pretrained(folder)
    return model


@pytest.fixture
def said(tmp_path, monkeypatch):
    audio = Audio(resampled(loaded_piper().speak("Good morning.", "en"), 16_000), 16_000)
    monkeypatch.setenv("DRAGOMAN_CACHE", str(tmp_path / "cache"))
    return audio


@pytest.mark.parametrize(
    ("kind", "options"),
    [("wav2vec2", LARGE), ("hubert", WAVE), ("wav2vec2-bert", {"output_hidden_size": 32})],
    ids=["XLS-R", "HuBERT", "w2v-BERT"],
)
def test_other_architectures_agree_with_transformers(tmp_path, said, kind, options):
    saved(folder := tmp_path / "model", kind, **options)
    heard = Ctc(str(folder)).listen(said, "en")
    assert heard == pytest.approx(oracle(folder, said.samples), abs=0.08)


def test_mms_loads_the_adapter_and_the_letters_of_its_language(tmp_path, said):
    model = saved(folder := tmp_path / "model", "wav2vec2", **LARGE, adapter_attn_dim=4)
    torch, save_file = (
        pytest.importorskip("torch"),
        pytest.importorskip("safetensors.torch").save_file,
    )
    adapter = {name: torch.randn_like(w) / 4 for name, w in model._get_adapters().items()}
    adapter |= {"lm_head.weight": torch.randn(5, 32) / 8, "lm_head.bias": torch.zeros(5)}
    save_file(adapter, folder / "adapter.deu.safetensors")
    letters = {"eng": LETTERS, "deu": [*LETTERS[:3], "ä", "ß"]}
    nested = {code: {name: n for n, name in enumerate(names)} for code, names in letters.items()}
    (folder / "vocab.json").write_text(json.dumps(nested))
    ctc = Ctc(str(folder), "de")
    assert ctc.listen(said, "de") == pytest.approx(oracle(folder, said.samples, "deu"), abs=0.08)
    assert ctc.decode(np.log(np.eye(5)[[3, 4, 2, 3]] + 1e-3), None)[0].text == "äß ä"
    with pytest.raises(DragomanError, match="no adapter for 'fr'"):
        Ctc(str(folder), "fr").listen(said, "fr")


def test_missing_weights_are_not_made_up(tmp_path, said):
    model = saved(folder := tmp_path / "model", "wav2vec2", **LARGE)
    weights = {name: w for name, w in model.state_dict().items() if "lm_head" not in name}
    model.save_pretrained(folder, state_dict=weights)
    with pytest.raises(DragomanError, match="lacks the weights lm_head"):
        Ctc(str(folder)).listen(said, "en")


def test_subwords_are_joined_with_their_case_and_marks(tmp_path):
    names = ["▁Any", "▁p", "ain", "?", "<blank>"]
    (tmp_path / "config.json").write_text(json.dumps({"pad_token_id": 4, "vocab_size": 5}))
    vocabulary = {"model": {"vocab": {name: n for n, name in enumerate(names)}}}
    (tmp_path / "tokenizer.json").write_text(json.dumps(vocabulary))
    heard = np.log(np.eye(5)[[0, 0, 4, 1, 2, 4, 3]] + 1e-3)
    assert Ctc(str(tmp_path)).decode(heard, None)[0].text == "Any pain?"


def test_decoding_needs_only_the_labels(tmp_path):
    heard = np.log(np.eye(4)[[1, 2, 1, 1, 0, 1]] + 1e-3)
    assert Ctc(settings(tmp_path)).decode(heard, None)[0].text == "ää ä"


def test_doubtful_stray_letters_are_noise_and_clear_ones_are_not(tmp_path):
    ctc, clear = Ctc(settings(tmp_path)), np.log(np.eye(4)[[2, 1, 2, 0, 1, 2]] + 1e-3)
    assert ctc.decode(clear, None)[0].text == "ä ä"
    assert ctc.decode(clear - 2, None) == []


def test_the_score_below_which_a_long_transcript_is_babble_is_an_option(tmp_path):
    folder, doubtful = settings(tmp_path), np.log(np.eye(4)[[1, 2] * 30] + 1e-3) - 1
    assert Ctc(folder).decode(doubtful, None) == []
    assert Ctc(folder, min_speech_score=-3).decode(doubtful, None)[0].text == "ä" * 30


def test_another_language_is_refused_before_loading():
    with pytest.raises(UnsupportedLanguage, match="'de'"):
        Ctc("no/such-model").listen(Audio(np.zeros(1600, np.float32), 16_000), "de")


@pytest.mark.parametrize(("own", "asked"), [("en", "en-us"), ("en-GB", "eng"), ("deu", "de_CH")])
def test_steady_noise_gives_no_words_under_any_tag_of_the_language(own, asked):
    pytest.importorskip("faster_whisper")
    hiss = 0.02 * np.random.default_rng(0).standard_normal(60_000).astype(np.float32)
    assert Ctc("no/such-model", own).listen(Audio(hiss, 22_050), asked) == []


def test_a_model_with_no_labels_is_refused(tmp_path):
    (tmp_path / "config.json").write_text(json.dumps({"model_type": "t5"}))
    with pytest.raises(DragomanError, match=r"neither vocab\.json.*AutoModelForCTC"):
        Ctc(str(tmp_path)).decode(np.full((1, 4), -1.0), None)


@pytest.mark.parametrize("options", [{"model": " "}, {"beam": 0}, {"margin": float("nan")}])
def test_bad_options(options):
    with pytest.raises(ValueError, match=next(iter(options))):
        Ctc(**options)


def test_search_options_keep_the_cached_scores(tmp_path, monkeypatch):
    monkeypatch.setenv("DRAGOMAN_CACHE", str(tmp_path))
    ResultCache.of_engine("heard", Ctc())["turn"] = "scores"
    for ctc, kept in (Ctc(beam=3, margin=5), "scores"), (Ctc(lang="de"), None):
        assert ResultCache.of_engine("heard", ctc).get("turn") == kept
