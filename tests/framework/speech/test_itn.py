import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from dragoman.speech.itn.restorer import TextRestorer
from dragoman.stored import store
from dragoman_plugins.tokenizers.spoken import Spoken
from dragoman_plugins.tokenizers.whitespace import Whitespace
from dragoman_plugins.tokenizers.words import Words

TEXTS = 3 * [
    "Okay, your table for two is booked for 7:30 pm at Olive Garden.",
    "Do you want olive oil?",
    "We have olive oil.",
    "Great. Do you want 5 tickets?",
    "We have 20 tickets for 8:00 am.",
    "We open at 9 am on Monday.",
    "That is $12.50, thanks.",
]
WRITING = TextRestorer.fit(TEXTS, Spoken())


def bare(text):
    return " ".join(Spoken()(text))


@pytest.mark.parametrize("text", [*TEXTS[:7], "Do you want 20 tickets?", "We have 5 lamps."])
def test_restores_case_marks_and_digits(text):
    assert WRITING.restore(bare(text)) == text
    assert WRITING.restore(bare(text).upper()) == text


def test_an_unseen_number_stays_in_words():
    assert WRITING.restore("we have twenty five tickets") == "We have twenty five tickets."


@pytest.mark.parametrize("tokenizer", [Spoken(), Words(), Words(lowercase=False), Whitespace()])
@pytest.mark.parametrize("texts", [TEXTS, [], ["", "?", "Hi"]])
def test_tokens_never_change(tokenizer, texts):
    writing = TextRestorer.fit(texts, tokenizer)
    words = [*bare(" ".join(TEXTS[:7])).split(), "ß", "ŉ", "7", "我有", "?", "OK", "am", "'"]

    @settings(derandomize=True, deadline=None, max_examples=20)
    @given(st.lists(st.sampled_from(words)).map(" ".join))
    def check(text):
        assert tokenizer(writing.restore(text)) == tokenizer(text)

    check()


def test_learns_another_language():
    texts = ["Möchten Sie eine Pizza?", "Ja, eine Pizza.", "Ich sehe, dass Sie warten."]
    writing = TextRestorer.fit(3 * texts, Words())
    assert [writing.restore(bare(text)) for text in texts] == texts


def test_silence_stays_empty():
    assert WRITING.restore("") == ""


def test_survives_storing(tmp_path):
    store.save(WRITING, {}, tmp_path / "model")
    assert store.load(tmp_path / "model").restore(bare(TEXTS[0])) == TEXTS[0]
