import pytest

from dragoman_plugins.translators.marian_languages import MarianLanguages

CHINESE = [">>yue_Hant<<", ">>cmn_Hant<<", ">>cmn_Hans<<"]


@pytest.mark.parametrize(
    "model, tags, asked, prefix",
    [
        ("eng deu", [], "en-US de", []),
        ("eng deu", [], "de en", None),
        ("opus-mt-eng deu", [], "fr de", None),
        ("zho eng", [], "zh-CN en", []),
        ("ara eng", [], "ar en", []),
        ("eng zho", CHINESE, "en zh", [">>cmn_Hans<<"]),
        ("eng zho", CHINESE, "en zh-TW", [">>cmn_Hant<<"]),
        ("eng zho", CHINESE, "zh en", None),
        ("eng ara", [">>arz<<", ">>ara<<"], "en ar", [">>ara<<"]),
        ("en ROMANCE", [">>fr<<", ">>es<<"], "en fra", [">>fr<<"]),
        ("en ROMANCE", [">>fr<<", ">>es<<"], "en de", None),
        ("en pt", [">>pob<<", ">>por<<"], "en pt-BR", [">>pob<<"]),
        ("en pt", [">>pob<<", ">>por<<"], "en pt-PT", [">>por<<"]),
        ("en tl", [], "en fil", []),
        ("fr+es en", [], "es en", []),
        ("fr+es en", [], "de en", None),
        ("mul eng", [], "de en", []),
        ("mul eng", [], "en de", None),
    ],
)
def test_directions(model, tags, asked, prefix):
    settings = dict(zip(("source_lang", "target_lang"), model.split(), strict=True))
    assert MarianLanguages.read(settings, {}, ["the", *tags]).prefix(*asked.split()) == prefix


def test_a_family_has_the_members_that_its_metadata_lists():
    settings = {"source_lang": "roa", "target_lang": "eng"}
    languages = MarianLanguages.read(settings, {"src_constituents": ["fra", "lad_Latn"]}, [])
    assert languages.prefix("fr", "en") == []
    assert languages.prefix("de", "en") is None
