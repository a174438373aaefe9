import pytest

from dragoman.errors import DragomanError
from dragoman.interfaces import Context
from dragoman_plugins.featurizers import best_installed
from dragoman_plugins.featurizers.best_installed import BestInstalled
from dragoman_plugins.featurizers.tfidf import TfidfEncoder
from dragoman_plugins.tokenizers.words import Words
from tests.needs import skip_if_missing


def fitted(lang):
    return BestInstalled().fit(["one text", "another text"], Context(0, lang, Words()))


@pytest.mark.slow
@pytest.mark.parametrize(
    ("lang", "model"), [("en-GB", "all-mpnet-base-v2"), ("de", "paraphrase-multilingual")]
)
def test_each_language_gets_an_encoder_that_knows_it(lang, model):
    with skip_if_missing():
        best_installed.Embedding().fit([], None)
    assert model in fitted(lang).model


def test_tfidf_stands_in_for_a_missing_language_extra_or_download(monkeypatch, capsys):
    def offline(*args):
        raise DragomanError("There is no network.")

    monkeypatch.setattr(best_installed.Embedding, "fit", offline)
    for lang, has_extra, is_told in ("ps", True, False), ("en", False, False), ("en", True, True):
        monkeypatch.setattr(best_installed, "is_installed", lambda has=has_extra: has)
        assert isinstance(fitted(lang), TfidfEncoder)
        assert ("There is no network" in capsys.readouterr().err) == is_told
