import json
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

import pytest

from dragoman import hub
from dragoman.errors import DragomanError
from dragoman.extras import require
from dragoman_plugins.translators.neural import Neural
from tests.needs import skip_if_missing


@pytest.fixture(scope="module")
def t5():
    with skip_if_missing():
        require("sentencepiece", "mt")
        require("ctranslate2", "mt")
        hub.converted(Neural.model)
    return Neural()


def test_lists_are_distinct_cased_text_best_first(t5):
    [found] = t5.nbest(["The house is small."], "en", "de", 8)
    texts, scores = [h.text for h in found], [h.score for h in found]
    assert texts[0] == "Das Haus ist klein."
    assert 5 < len(set(texts)) == len(texts) <= 8
    assert scores == sorted(scores, reverse=True)


def test_scores_are_the_original_models_total_log_probabilities(t5):
    transformers = pytest.importorskip("transformers")
    folder = hub.fetch(t5.model, ["*.json", "*.model", "model.safetensors"])
    tokenizer = transformers.AutoTokenizer.from_pretrained(folder)
    model = transformers.AutoModelForSeq2SeqLM.from_pretrained(folder)
    for hypothesis in t5.nbest(["The house is small."], "en", "fr", 3)[0]:
        batch = tokenizer(
            "translate English to French: The house is small.",
            text_target=hypothesis.text,
            return_tensors="pt",
        )
        total = -model(**batch).loss.item() * batch["labels"].numel()
        assert hypothesis.score == pytest.approx(total, rel=0.15, abs=0.1)  # int8 against float


def test_what_cannot_be_translated_whole_gets_an_empty_list(t5):
    texts = [
        "",
        " ",
        "😀",
        "Sit down. 你好吗?",
        "and so on " * 100,
        "Yes. " * 2000,
        "Give 40 µg.",
        "Thanks \ud83d",
    ]
    assert [bool(found) for found in t5.nbest(texts, "en", "de", 1)] == [False] * 7 + [True]
    assert t5.nbest([], "en", "de", 1) == []


def test_no_sentence_is_dropped(t5):
    texts = ["I have pain. Take two tablets. 😀", "I have pain.", "Take two tablets."]
    [both], [first], [second] = t5.nbest(texts, "en", "de", 1)
    assert both.text == f"{first.text} {second.text}"
    assert both.score == pytest.approx(first.score + second.score, abs=0.01)


def test_an_unsupported_pair_names_the_supported_ones(t5):
    with pytest.raises(DragomanError, match=r"does not translate en to fa.*en to de"):
        t5.nbest(["hello"], "en", "fa", 1)


def test_threads_share_one_instance(t5):
    fresh, texts = Neural(), ["Good morning.", "Where is the doctor?"] * 2
    with ThreadPoolExecutor(4) as pool:
        found = list(pool.map(lambda text: fresh.nbest([text], "en", "de", 2), texts))
    assert found == [t5.nbest([text], "en", "de", 2) for text in texts]


def test_translating_imports_neither_torch_nor_transformers(t5):
    script = (
        "import sys; from dragoman_plugins.translators import Neural\n"
        "assert Neural().nbest(['Hello.'], 'en', 'de', 1)[0]\n"
        "assert not {'torch', 'transformers', 'huggingface_hub'} & set(sys.modules)"
    )
    subprocess.run([sys.executable, "-c", script], check=True)


def test_a_marian_folder(tmp_path, monkeypatch):
    """A tiny model that has learnt one sentence, with no prefix."""
    torch, transformers, sentencepiece, _ = map(
        pytest.importorskip, ["torch", "transformers", "sentencepiece", "ctranslate2"]
    )
    monkeypatch.setenv("DRAGOMAN_CACHE", str(tmp_path / "cache"))
    files = [str(tmp_path / name) for name in ("source.spm", "target.spm", "vocab.json")]
    for file, text in (files[0], "good day"), (files[1], "Guten Tag"):
        with open(file, "wb") as stream:
            sentencepiece.SentencePieceTrainer.train(
                sentence_iterator=iter([text]), model_writer=stream, model_type="word", vocab_size=5
            )
    words = ["</s>", "<unk>", "▁good", "▁day", "▁Guten", "▁Tag", *"abcdefghij", "<pad>"]
    (tmp_path / "vocab.json").write_text(json.dumps({w: i for i, w in enumerate(words)}))
    tokenizer = transformers.MarianTokenizer(*files, source_lang="en", target_lang="de")
    sizes = {"layers": 1, "attention_heads": 1, "ffn_dim": 16}
    config = transformers.MarianConfig(
        **{f"{side}_{k}": v for side in ("encoder", "decoder") for k, v in sizes.items()},
        vocab_size=17, d_model=16, pad_token_id=16, decoder_start_token_id=16, dropout=0.0,
    )  # fmt: skip
    torch.manual_seed(0)
    model = transformers.MarianMTModel(config)
    optimizer = torch.optim.Adam(model.parameters(), 0.02)
    for _ in range(60):
        optimizer.zero_grad()
        model(torch.tensor([[2, 3, 0]]), labels=torch.tensor([[4, 5, 0]])).loss.backward()
        optimizer.step()
        model.model.shared.weight.data[16] = 0  # Marian's decoder starts from a zero embedding
    for part in tokenizer, model:
        part.save_pretrained(tmp_path / "marian")
    translator = Neural(str(tmp_path / "marian"))
    assert translator.nbest(["good day"], "en", "de", 1)[0][0].text == "Guten Tag"
    with pytest.raises(DragomanError, match="it translates en to de"):
        translator.nbest(["Guten Tag"], "de", "en", 1)
