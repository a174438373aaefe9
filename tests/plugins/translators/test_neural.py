import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

import pytest

from dragoman import hub
from dragoman.errors import DragomanError
from dragoman.extras import require
from dragoman_plugins.translators.neural import Neural
from dragoman_plugins.translators.pretrained import T5
from tests.needs import skip_if_missing

pytestmark = pytest.mark.slow  # they need models


@pytest.fixture(scope="module")
def t5():
    with skip_if_missing():
        require("sentencepiece", "mt")
        require("ctranslate2", "mt")
        hub.converted(T5)
    return Neural(T5)


def test_lists_are_distinct_cased_text_best_first(t5):
    [found] = t5.nbest(["The house is small."], "en", "de", 8)
    texts, scores = [h.text for h in found], [h.score for h in found]
    assert texts[0] == "Das Haus ist klein."
    assert 5 < len(set(texts)) == len(texts) <= 8
    assert scores == sorted(scores, reverse=True)


def original_losses(source, hypotheses):
    """Each hypothesis's mean loss under transformers' own model, and its number of tokens."""
    transformers = pytest.importorskip("transformers")
    folder = hub.fetch_weights(T5)
    tokenizer = transformers.AutoTokenizer.from_pretrained(folder)
    model = transformers.AutoModelForSeq2SeqLM.from_pretrained(folder)
    batches = [tokenizer(source, text_target=h.text, return_tensors="pt") for h in hypotheses]
    return [model(**b).loss.item() for b in batches], [b["labels"].numel() for b in batches]


def test_scores_are_the_original_models_total_log_probabilities(t5):
    [found] = Neural(T5, length_penalty=0).nbest(["The house is small."], "en", "fr", 3)
    losses, lengths = original_losses("translate English to French: The house is small.", found)
    for hypothesis, loss, length in zip(found, losses, lengths, strict=True):
        total = -loss * length
        assert hypothesis.score == pytest.approx(total, rel=0.15, abs=0.1)  # int8 against float


@pytest.mark.parametrize("penalty", [0, 1])
def test_scores_of_unequal_lengths_follow_the_penalty(t5, penalty):
    [found] = Neural(T5, length_penalty=penalty).nbest(["Thanks for the help."], "en", "de", 6)
    losses, lengths = original_losses("translate English to German: Thanks for the help.", found)
    for hypothesis, loss, length in zip(found, losses, lengths, strict=True):
        expected = -loss * (lengths[0] if penalty else length)
        assert hypothesis.score == pytest.approx(expected, rel=0.2, abs=0.1)  # int8 against float
    assert max(lengths) > min(lengths) + 1


def test_a_letter_that_the_vocabulary_lacks_loses_its_accent(t5):
    with_marks, without = t5.nbest(["He is naïve 😀.", "He is naive."], "en", "de", 1)
    assert with_marks[0].text == without[0].text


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
    fresh, texts = Neural(T5), ["Good morning.", "Where is the doctor?"] * 2
    with ThreadPoolExecutor(4) as pool:
        found = list(pool.map(lambda text: fresh.nbest([text], "en", "de", 2), texts))
    assert found == [t5.nbest([text], "en", "de", 2) for text in texts]


def test_translating_imports_neither_torch_nor_transformers(t5):
    script = (
        "import sys; from dragoman_plugins.translators import Neural\n"
        f"assert Neural({T5!r}).nbest(['Hello.'], 'en', 'de', 1)[0]\n"
        "assert not {'torch', 'transformers', 'huggingface_hub'} & set(sys.modules)"
    )
    subprocess.run([sys.executable, "-c", script], check=True)
