import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from dragoman_plugins.tokenizers.spoken import Spoken
from dragoman_plugins.tokenizers.words import Words


@pytest.mark.parametrize(
    ("text", "said"),
    [
        ("150 or 1,250", "one hundred fifty or one thousand two hundred fifty"),
        ("4.35 stars", "four point three five stars"),
        ("the 21st, 4th", "the twenty first fourth"),
        ("1985, 2019, the '50s", "nineteen eighty five two thousand nineteen the fifties"),
        ("7pm, 7:30 p.m., 7 PM", "seven p m seven thirty p m seven p m"),
        ("7:00, 7:05, 7:00 am Monday", "seven o'clock seven oh five seven a m monday"),
        ("$12.50, 1€, £0.01", "twelve dollars and fifty cents one euro one penny"),
        ("$5.00 or $1.5 million", "five dollars or one point five million dollars"),
        ("2% B&L #4", "two percent b and l number four"),
        ("(916) 447-8640", "nine one six four four seven eight six four zero"),
        ("95811, 007, 20000", "nine five eight one one zero zero seven twenty thousand"),
        ("3D 2x A16", "three d two x a sixteen"),
        ("OK, o.k., Mr. and Dr. Lee, I am", "okay okay mister and doctor lee i am"),
        ("٤٢", "forty two"),
        ("für 2 am Freitag", "für two am freitag"),
        pytest.param("9" * 5000, "nine " * 5000, id="long"),
    ],
)
def test_says_what_a_speaker_would(text, said):
    assert Spoken()(text) == said.split()


PIECES = [*"0179٣ ,.:-$€%&#'_()oksß", "00", "am", "pm", "ok", "th", "Dr", "9" * 400]
TEXTS = st.lists(st.sampled_from(PIECES)).map("".join)


@settings(derandomize=True, deadline=None)
@given(TEXTS | st.text(), st.sampled_from(["en", "en-GB", "de", "ja", "xx"]))
def test_tokenising_twice_changes_nothing(text, lang):
    tokens = Spoken(lang)(text)
    assert Spoken(lang)(" ".join(tokens)) == tokens


@settings(derandomize=True, deadline=None)
@given(TEXTS)
def test_only_letters_and_apostrophes_are_left(text):
    assert all(token.replace("'", "").isalpha() for token in Spoken()(text))


def test_german_words_stay_whole():
    text = "Möchten Sie am Freitag eine große Pizza? Gibt's gleich."
    assert Spoken()(text) == Words()(text)


def test_other_languages_get_their_own_numbers_or_keep_digits():
    assert Spoken("de")("21 Tische") == ["einundzwanzig", "tische"]
    assert Spoken("xx")("21 tables") == ["21", "tables"]


@pytest.mark.parametrize(
    ("lang", "said"),
    [("eng", "five percent"), ("deu", "fünf prozent"), ("de-AT", "fünf prozent"), ("wol", "5")],
)
def test_any_tag_names_its_own_language(lang, said):
    assert Spoken(lang)("5%") == said.split()
