import pytest

from dragoman.languages.tags import closest, is_one_language, language_of, same_writing


@pytest.mark.parametrize(
    "tag, language",
    [
        ("en_US", "en"),
        ("ENG", "en"),
        ("ger", "de"),
        ("cmn_Hans", "zh"),
        ("arb", "ar"),
        ("nb", "no"),
    ],
)
def test_a_tag_has_its_languages_shortest_code(tag, language):
    assert language_of(tag) == language


def test_a_name_that_is_no_tag_stands_for_itself():
    assert closest("My Dialect", ["en", "my dialect"]) == "my dialect"


def test_the_closest_tag_agrees_in_script_and_region():
    assert closest("zh-TW", ["yue", "cmn_Hans", "cmn_Hant"]) == "cmn_Hant"
    assert closest("en-GB", ["en-us", "en-gb"]) == "en-gb"
    assert closest("fr", ["en", "de"]) is None


def test_scripts_and_families():
    assert same_writing("de", "de-AT") and not same_writing("zh", "zh-TW")
    assert is_one_language("deu") and not any(map(is_one_language, ["roa", "mul", "ROMANCE"]))
