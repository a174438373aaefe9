"""Small models with random weights, saved by sentence-transformers, which is also the oracle."""

import json
import shutil

import numpy as np
import pytest

from dragoman.errors import DragomanError
from dragoman.stored import store
from dragoman_plugins.featurizers.embedding import Embedding, EmbeddingEncoder

pytestmark = pytest.mark.slow  # they need models

for name in "onnx", "onnxruntime":
    pytest.importorskip(name)
library, torch, transformers = map(
    pytest.importorskip, ["sentence_transformers", "torch", "transformers"]
)
modules = pytest.importorskip("sentence_transformers.sentence_transformer.modules")

WORDS = ["[PAD]", "[UNK]", "[CLS]", "[SEP]", "[MASK]", "query", ":", "my", "My", "knee", "hurts"]
TEXTS = ["My knee hurts", "knee", "hurts my knee hurts", "my knee hurts " * 50 + "knee " * 90]
MODES = ["cls", "max", "mean", "mean_sqrt_len_tokens", "weightedmean", "lasttoken"]
WIDTH = 32


@pytest.fixture(scope="module")
def bert(tmp_path_factory):
    torch.manual_seed(0)
    folder = tmp_path_factory.mktemp("bert")
    sizes = {"hidden_size": WIDTH, "intermediate_size": 48, "num_attention_heads": 2}
    network = transformers.BertModel(
        transformers.BertConfig(vocab_size=len(WORDS), num_hidden_layers=1, **sizes)
    )
    for weights in network.parameters():
        weights.data += 0.1 * torch.randn_like(weights)
    network.save_pretrained(folder)
    vocabulary = {word: number for number, word in enumerate(WORDS)}
    transformers.BertTokenizer(vocabulary, do_lower_case=False).save_pretrained(folder)
    return folder


@pytest.fixture
def save(bert, tmp_path, monkeypatch):
    monkeypatch.setenv("DRAGOMAN_CACHE", str(tmp_path / "cache"))

    def save(mode="mean", *later, include_prompt=True, max_seq_length=None, **options):
        encoder = modules.Transformer(str(bert), max_seq_length=max_seq_length)
        parts = [encoder, modules.Pooling(WIDTH, mode, include_prompt), *later]
        library.SentenceTransformer(modules=parts, **options).save(
            str(folder := tmp_path / "saved"), create_model_card=False
        )
        return folder

    return save


def change(path, **settings):
    path.write_text(json.dumps(json.loads(path.read_text()) | settings))


def assert_as_the_library(folder, prompt=None):
    expected = library.SentenceTransformer(str(folder), device="cpu").encode(
        TEXTS, prompt=prompt, normalize_embeddings=True
    )
    encoder = Embedding(str(folder), prefix=prompt).fit([], None)
    store.save(encoder, {}, folder.parent / "stored")
    found = store.load(folder.parent / "stored").encode(TEXTS)
    assert found.shape == expected.shape
    assert np.linalg.norm(found - expected, axis=1).max() < 0.03


@pytest.mark.parametrize("mode", [*MODES, ("mean_sqrt_len_tokens", "cls", "max")])
def test_pooling(save, mode):
    assert_as_the_library(save(mode))


@pytest.mark.parametrize("activation", ["Identity", "Tanh", "ReLU", "GELU", "Sigmoid"])
def test_dense(save, activation):
    function = getattr(torch.nn, activation)()
    assert_as_the_library(save("cls", modules.Dense(WIDTH, 16, activation_function=function)))


def test_a_chain_of_modules(save):
    norm = modules.LayerNorm(24)
    for weights in norm.parameters():
        weights.data += 0.3 * torch.randn_like(weights)
    later = [
        modules.Normalize(),
        modules.Dense(WIDTH, WIDTH, bias=False, use_residual=True),
        modules.Dropout(),
        modules.Dense(WIDTH, 24, use_residual=True),
        norm,
    ]
    assert_as_the_library(save("mean", *later, truncate_dim=20))


@pytest.mark.parametrize("include_prompt", [True, False])
@pytest.mark.parametrize("mode", ["mean", "weightedmean", "cls"])
def test_the_default_prompt(save, mode, include_prompt):
    prompts = {"prompts": {"query": "query: "}, "default_prompt_name": "query"}
    assert_as_the_library(save(mode, include_prompt=include_prompt, **prompts))


@pytest.mark.parametrize("prefix", ["query: ", ""])
def test_a_prefix_takes_the_default_prompts_place(save, prefix):
    assert_as_the_library(save(prompts={"a": "my my "}, default_prompt_name="a"), prefix)


def test_the_models_own_length(save):
    assert_as_the_library(save(max_seq_length=5))


def test_the_files_of_early_versions(save):
    """The encoder in a folder of its own, flags for the pooling, and the length beside the case."""
    folder = save("mean", modules.Dense(2 * WIDTH, 16))
    (inner := folder / "0_Transformer").mkdir()
    for file in [*folder.glob("tokenizer*"), folder / "config.json", folder / "model.safetensors"]:
        shutil.move(file, inner)
    for name in "sentence_bert_config.json", "config_sentence_transformers.json":
        (folder / name).unlink()
    flags = {"pooling_mode_mean_tokens": True, "pooling_mode_max_tokens": True}
    files = {
        "modules.json": [
            {"idx": n, "name": str(n), "path": f"{n}_{kind}"}
            | {"type": f"sentence_transformers.models.{kind}"}
            for n, kind in enumerate(["Transformer", "Pooling", "Dense"])
        ],
        "0_Transformer/sentence_bert_config.json": {"max_seq_length": 6, "do_lower_case": True},
        "1_Pooling/config.json": {"word_embedding_dimension": WIDTH} | flags,
    }
    for name, content in files.items():
        (folder / name).write_text(json.dumps(content))
    assert_as_the_library(folder)


@pytest.mark.parametrize(
    ("file", "settings", "named"),
    [
        ("1_Pooling/config.json", {"pooling_mode": "median"}, "median"),
        ("2_Dense/config.json", {"activation_function": "torch.nn.Mish"}, "Mish"),
        ("2_Dense/config.json", {"module_input_name": "token_embeddings"}, "token_embeddings"),
        ("config_sentence_transformers.json", {"model_type": "SparseEncoder"}, "SparseEncoder"),
        ("sentence_bert_config.json", {"transformer_task": "fill-mask"}, "fill-mask"),
        ("tokenizer_config.json", {"truncation_side": "left"}, "truncation_side"),
    ],
)
def test_a_setting_that_cannot_be_followed_is_refused(save, file, settings, named):
    change((folder := save("mean", modules.Dense(WIDTH, 8))) / file, **settings)
    with pytest.raises(DragomanError, match=f"cannot be run as it is defined.*{named}"):
        Embedding(str(folder)).fit([], None)


def test_an_unknown_module_is_refused(save):
    folder = save("mean", modules.CNN(WIDTH, 4))
    with pytest.raises(DragomanError, match="its modules are Transformer, Pooling, CNN"):
        Embedding(str(folder)).fit([], None)


def test_a_prefix_that_leaves_no_room_is_refused(save):
    with pytest.raises(DragomanError, match="leaves none for the text"):
        Embedding(str(save()), max_tokens=4, prefix="query: ").fit([], None)


def test_an_encoder_of_format_1_still_gives_the_vectors_that_it_stored(save, bert):
    folder = save("max", modules.Dense(WIDTH, 8), prompts={"a": "my "}, default_prompt_name="a")
    mean_pooled = Embedding(str(bert), max_tokens=128).fit([], None).encode(TEXTS)
    assert np.array_equal(EmbeddingEncoder(str(folder), 128).encode(TEXTS), mean_pooled)
