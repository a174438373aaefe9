"""From a file, through the stored model, to its terms and its language model."""

import unicodedata

import pytest

import dragoman
from dragoman.interfaces import Context
from dragoman_plugins.featurizers.tfidf import Tfidf
from dragoman_plugins.tokenizers import Spoken, Whitespace, Words
from tests.samples import phrases

SENTENCES = {
    "أَيْنَ الأَلَمُ؟": ["أَيْنَ", "الأَلَمُ"],
    "نمی\u200cتوانم بخوابم، دکتر": ["نمی\u200cتوانم", "بخوابم", "دکتر"],
    "दर्द कहाँ है, डॉक्टर? क्\u200dषमा।": ["दर्द", "कहाँ", "है", "डॉक्टर", "क्\u200dषमा"],
    "„Wie geht’s, Herr Müller?“ Größe": ["wie", "geht's", "herr", "müller", "größe"],
    "头疼吗？": ["头", "疼", "吗"],
    "熱があります。": list("熱があります"),
}


def test_words_stay_whole(tmp_path):
    rows = [f"{n};A;{text}" for n, text in enumerate(SENTENCES) for _ in range(2)]
    text = unicodedata.normalize("NFD", "\r\n".join(["dialog;speaker;text", *rows]))
    (path := tmp_path / "calls.csv").write_text(text, "utf-8-sig")
    parts = [f"corpus.{part}={path}" for part in ("train", "dev", "test")]
    dragoman.run([*parts, "k=2", "policy=prior", "lang=und", f"out={tmp_path}/out"])
    model = dragoman.load(tmp_path / "out" / "model")
    for sentence, words in SENTENCES.items():
        scores = model.session().score(unicodedata.normalize("NFD", sentence))
        assert [(token, oov) for token, _, oov in scores[:-1]] == [(w, False) for w in words]
    whole = {word for words in SENTENCES.values() for word in words}
    assert set() < {term for terms in model.lms.terms for term in terms} <= whole
    context = Context(0, "und", model.lms.lexicon.tokenizer)
    assert set(Tfidf().fit(list(SENTENCES), context).terms) == whole


@pytest.mark.parametrize("tokenizer", [Words(), Spoken(), Spoken("de"), Whitespace()])
def test_accents_in_either_form(tokenizer):
    text = "Für 2 am Übergang im Café"
    assert tokenizer(unicodedata.normalize("NFD", text)) == tokenizer(text)


@pytest.mark.parametrize("tokenizer", [Words(), Spoken(), Spoken("de")])
def test_a_word_processors_quotation_marks(tokenizer):
    curly = "“It’s ‘late’”, 7:00 o’clock, in the ’90’s"
    assert tokenizer(curly) == tokenizer(curly.translate(str.maketrans("“”‘’", "\"\"''")))


def test_a_word_processors_spelling_matches_the_same_concept(tmp_path):
    straight = 'I can\'t say "café" today'
    train = [*phrases(), *3 * [{"text": straight, "translation": "Heute nicht"}]]
    overrides = ["experiment=concepts", "featurizer=tfidf", "k=6", f"out={tmp_path}"]
    session = dragoman.run(overrides, train=train).model.session()
    curly = session.translate(unicodedata.normalize("NFD", "I can’t say “café” today"))
    assert curly.text == "Heute nicht"
    assert curly == session.translate(straight)
