"""Small encoders with random weights, made by transformers, which is also the oracle."""

import json
import shutil
import sys
from types import SimpleNamespace

import numpy as np
import pytest

from dragoman.arrays import unit_rows
from dragoman.errors import DragomanError
from dragoman.stored import store
from dragoman_plugins.featurizers.embedding import Embedding

pytestmark = pytest.mark.slow  # they need models

WORDS = ["[CLS]", "[PAD]", "[SEP]", "[UNK]", "my", "head", "knee", "hurts", "a", "lot"]
TEXTS = ["my head hurts", "my knee hurts", "hurts my head", "a lot", "my knee hurts a lot " * 20]


@pytest.fixture(autouse=True)
def cache(tmp_path, monkeypatch):
    monkeypatch.setenv("DRAGOMAN_CACHE", str(tmp_path / "cache"))
    return tmp_path / "cache"


@pytest.fixture(params=["bert", "mpnet"])
def model(request, tmp_path):
    """The model's folder, and a function from a text to its tokens' true states."""
    names = "torch", "transformers", "tokenizers", "onnx", "onnxruntime"
    torch, transformers, tokenizers, *_ = map(pytest.importorskip, names)
    torch.manual_seed(0)
    sizes = {"hidden_size": 64, "intermediate_size": 96, "num_attention_heads": 4}
    config = transformers.AutoConfig.for_model(
        request.param, vocab_size=len(WORDS), num_hidden_layers=2, **sizes
    )
    network = transformers.AutoModel.from_config(config).eval()
    for name, weights in network.named_parameters():  # large enough for every part to matter
        weights.data += (2 if "relative" in name else 0.1) * torch.randn_like(weights)
    network.save_pretrained(folder := tmp_path / "encoder")
    vocabulary = {word: number for number, word in enumerate(WORDS)}
    tokenizer = tokenizers.Tokenizer(tokenizers.models.WordPiece(vocabulary, unk_token="[UNK]"))
    tokenizer.pre_tokenizer = tokenizers.pre_tokenizers.Whitespace()
    tokenizer.post_processor = tokenizers.processors.BertProcessing(("[SEP]", 2), ("[CLS]", 0))
    tokenizer.enable_padding(pad_id=1, length=128)  # as published tokenizers do
    tokenizer.save(str(folder / "tokenizer.json"))

    def states(text):
        ids = torch.tensor([[0, *map(WORDS.index, text.split()), 2]])
        return network(ids).last_hidden_state[0].detach().numpy()

    return folder, states


def encoder(folder, **options):
    return Embedding(str(folder), **options).fit([], None)


def test_vectors_match_transformers(model):
    folder, states = model
    expected = unit_rows(np.array([states(text).mean(axis=0) for text in TEXTS]))
    found = encoder(folder).encode(TEXTS)
    assert found.dtype == np.float32
    assert np.linalg.norm(found - expected, axis=1).max() < 0.03


def test_a_model_may_pool_by_its_first_token(model):
    folder, states = model
    (folder / "1_Pooling").mkdir()
    (folder / "1_Pooling/config.json").write_text(json.dumps({"pooling_mode_cls_token": True}))
    expected = unit_rows(np.array([states(text)[0] for text in TEXTS]))
    assert np.linalg.norm(encoder(folder).encode(TEXTS) - expected, axis=1).max() < 0.04


def test_a_vector_does_not_depend_on_its_batch(model):
    encode = encoder(model[0]).encode
    alone = np.vstack([encode([text]) for text in TEXTS])
    np.testing.assert_allclose(encode(TEXTS * 2), np.tile(alone, (2, 1)), atol=1e-6)


def test_odd_texts(model):
    encode = encoder(model[0], max_tokens=5).encode
    vectors = encode(["", " \n", "🤕", "\udcff", "my head hurts" + " a lot" * 10**6, TEXTS[0]])
    assert np.linalg.norm(vectors, axis=1) == pytest.approx([0, 0, 1, 1, 1, 1], abs=1e-6)
    assert np.array_equal(vectors[4], vectors[5])
    assert encode([]).shape == (0, 64)


def test_a_ready_graph_is_used_and_a_stored_encoder_finds_it(model, cache, tmp_path, monkeypatch):
    expected = encoder(model[0]).encode(TEXTS)
    (ready := tmp_path / "ready").mkdir()
    shutil.copy(model[0] / "tokenizer.json", ready)
    shutil.copy(next(cache.rglob("*.onnx")), ready / "model.onnx")
    monkeypatch.chdir(tmp_path)
    store.save(encoder("ready"), {}, tmp_path / "model")
    monkeypatch.chdir(cache)
    assert np.array_equal(store.load(tmp_path / "model").encode(TEXTS), expected)


def test_an_encoder_holds_the_commit_that_was_downloaded(model, tmp_path, monkeypatch):
    folder = model[0].rename(tmp_path / ("c" * 40))
    files = ["config.json", "model.safetensors", "tokenizer.json"]
    client = SimpleNamespace(
        list_repo_files=lambda name, revision: files,
        hf_hub_download=lambda name, file, revision: folder / file,
    )
    monkeypatch.setitem(sys.modules, "huggingface_hub", client)
    assert encoder(name := f"a/{tmp_path.name}").model == f"{name}@{folder.name}"


def test_damaged_weights_give_one_clear_error(model):
    (model[0] / "model.safetensors").write_bytes(b"cut short")
    with pytest.raises(DragomanError, match=r"(?s)cannot be loaded.*featurizer=tfidf"):
        encoder(model[0])


def test_without_the_extra_fit_says_what_to_do(monkeypatch, tmp_path):
    monkeypatch.setitem(sys.modules, "onnxruntime", None)
    with pytest.raises(DragomanError, match=r"(?s)pip install.*embed.*featurizer=tfidf"):
        encoder(tmp_path)


@pytest.mark.parametrize("options", [{"model": " "}, {"max_tokens": 2}, {"max_tokens": 513}])
def test_bad_options_are_refused(options):
    with pytest.raises(ValueError, match=next(iter(options))):
        Embedding(**options)
