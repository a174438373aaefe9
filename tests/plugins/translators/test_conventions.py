"""Each family of models, as transformers saves it and as CTranslate2's converter does."""

import shutil
from functools import cache

import pytest

from dragoman.errors import DragomanError, UnsupportedLanguage
from dragoman_plugins.translators.finetuned import Finetuned
from dragoman_plugins.translators.finetuning import Schedule
from dragoman_plugins.translators.neural import Neural
from dragoman_plugins.translators.training_pairs import Origin, Pair
from tests.plugins.translators import tiny
from tests.plugins.translators.tiny import TEXTS

MULTILINGUAL = ["m2m", "nllb", "madlad"]
TOKENIZERS = {
    "marian": ["source.spm", "target.spm"],
    "m2m": ["sentencepiece.bpe.model"],
    "nllb": ["tokenizer.json"],
    "madlad": ["spiece.model"],
}
pytestmark = [pytest.mark.slow, pytest.mark.usefixtures("nothing_downloaded")]


@pytest.fixture(scope="module")
def saved(tmp_path_factory):
    return cache(lambda family: getattr(tiny, family)(tmp_path_factory.mktemp(family) / "model"))


def best(translator, source, target):
    return [found[0].text for found in translator.nbest(TEXTS[source], source, target, 1)]


def converted(folder, into, copied):
    from ctranslate2.converters import TransformersConverter

    TransformersConverter(str(folder), copy_files=copied).convert(str(into))
    return Neural(str(into))


def test_a_marian_model_has_one_direction(saved):
    translator = Neural(str(saved("marian")))
    assert best(translator, "en", "de") == TEXTS["de"]
    with pytest.raises(UnsupportedLanguage, match="it translates en to de"):
        best(translator, "de", "en")


@pytest.mark.parametrize("family", MULTILINGUAL)
def test_a_multilingual_model_is_told_its_languages(saved, family):
    translator = Neural(str(saved(family)))
    for source, target in ("en", "de"), ("en", "fr"), ("de", "en"):
        assert best(translator, source, target) == TEXTS[target]
    assert translator.nbest(["good day"], "en-GB", "de-AT", 1)[0][0].text == "guten tag"
    with pytest.raises(UnsupportedLanguage, match="does not translate en to tlh"):
        best(translator, "en", "tlh")


@pytest.mark.parametrize("family", TOKENIZERS)
def test_a_plain_ctranslate2_folder(saved, family, tmp_path):
    translator = converted(saved(family), tmp_path / "ct2", TOKENIZERS[family])
    assert best(translator, "en", "de") == TEXTS["de"]


def test_a_folder_without_a_tokenizer_says_what_to_copy(saved, tmp_path):
    with pytest.raises(DragomanError, match=r"no tokenizer; copy its source\.spm"):
        best(converted(saved("marian"), tmp_path / "ct2", None), "en", "de")


def test_tokenizer_json_alone_will_do(saved, tmp_path):
    shutil.copytree(saved("madlad"), tmp_path / "model", ignore=shutil.ignore_patterns("*.model"))
    assert best(Neural(str(tmp_path / "model")), "en", "fr") == TEXTS["fr"]


def test_a_text_cannot_choose_the_target_language(saved):
    assert Neural(str(saved("madlad"))).nbest(["<2fr> good day"], "en", "de", 1) == [[]]


def test_each_direction_may_have_its_own_model(saved):
    translator = Neural(str(saved("marian")), {"de-en": str(saved("nllb"))})
    assert (best(translator, "en", "de"), best(translator, "de", "en")) == (
        TEXTS["de"],
        TEXTS["en"],
    )


@pytest.mark.parametrize("family", TOKENIZERS)
def test_each_family_can_be_fine_tuned(saved, family, tmp_path):
    swapped = TEXTS["de"][::-1]
    pairs = {
        ("en", "de"): [
            Pair(*pair, Origin.SPOKEN) for pair in zip(TEXTS["en"], swapped, strict=True)
        ]
    }
    trainer = Finetuned(learning_rate=0.1)
    model = trainer.train(
        str(saved(family)), pairs, Schedule(1, None, None, 150, 0), tmp_path
    ).load()
    assert [found[0].text for found in model.nbest(TEXTS["en"], "en", "de", 1, 1.0)] == swapped
