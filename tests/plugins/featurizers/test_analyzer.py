import pytest

from dragoman.stored.migrations import upgrade
from dragoman.stored.packing import Record, built
from dragoman_plugins.featurizers.analyzer import _SNOWBALL, Analyzer


@pytest.mark.parametrize(
    ("lang", "word", "terms"),
    [
        ("en", "Ponies", ["poni"]),
        ("en-US", "doctor'll", ["doctor"]),
        ("en_GB", "the", []),
        ("de", "katzen", ["katz"]),
        ("de-at", "und", []),
        ("no", "ikke", []),
        ("eng", "ponies", ["poni"]),
        ("deu_Latn", "katzen", ["katz"]),
        ("tlh", "ponies", ["ponies"]),
        ("", "don't", ["don't"]),
    ],
)
def test_by_language(lang, word, terms):
    assert Analyzer(lang, stem=True, stop_words=True)(word) == terms


@pytest.mark.parametrize(
    ("stored", "terms"),
    [
        ({"lang": "eng"}, ["ponies"]),
        ({"lang": "en-US"}, ["poni"]),
        ({"lang": "eng", "long_codes": True}, ["poni"]),
    ],
)
def test_terms_that_were_stored_unstemmed_stay_so(stored, terms):
    upgrade(7, [record := Record("tfidf.analyzer", stored | {"stem": True, "stop_words": True})])
    assert built(record)("ponies") == terms


def test_each_step_can_be_turned_off():
    assert Analyzer("en", stem=False, stop_words=True)("ponies'll") == ["ponies"]
    assert Analyzer("en", stem=True, stop_words=False)("ponies'll") == ["poni", "will"]


@pytest.mark.parametrize("lang", _SNOWBALL)
def test_every_stemmer_loads_without_data(lang):
    assert Analyzer(lang, stem=True, stop_words=True)("1234") == ["1234"]
