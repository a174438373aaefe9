"""A voice is given words."""

import random

import pytest
from num2words import num2words

from dragoman.languages import Language, spoken
from dragoman.languages.files import languages_with_files
from dragoman.languages.numerals import with_digits
from dragoman.verification import verify

EIGHTEEN = ["en", "de", "fr", "ar", "fa", "es", "pt", "it", "nl"]
EIGHTEEN += ["pl", "cs", "ru", "uk", "tr", "zh", "ja", "ko", "hi"]


def test_eighteen_languages_have_a_file():
    assert set(EIGHTEEN) <= set(languages_with_files())


@pytest.mark.parametrize(
    ("lang", "written", "said"),
    [
        ("de", "1/2 Tablette", "eine halbe Tablette"),
        ("de", "1–2 Tabletten", "ein bis zwei Tabletten"),
        ("de", "2 500 mg Tabletten", "zwei, fünfhundert Milligramm Tabletten"),
        ("de", "0,25 mg/kg", "null Komma zwei fünf Milligramm pro Kilogramm"),
        ("de", "um 8:30 Uhr", "um acht Uhr dreißig"),
        ("de", "10³ Keime", "eintausend Keime"),
        ("en", "10⁶ units", "one million units"),
        ("de", "am 3. April", "am dritten April"),
        ("en", "Keep it < 8 °C.", "Keep it less than eight degrees Celsius."),
        ("en", "75 mg/m²", "seventy-five milligrams per square meter"),
        ("de", "2 cm³", "zwei Kubikzentimeter"),
        ("en", "at 8:30 5 mg", "at eight thirty, five milligrams"),
        ("en", "on day 20 5 mg", "on day twenty, five milligrams"),
        ("de", "um 8:30 Uhr 500 mg", "um acht Uhr dreißig, fünfhundert Milligramm"),
        ("en", "twenty 5 mg tablets", "twenty, five milligrams tablets"),
        ("en", "-18 °C", "minus eighteen degrees Celsius"),
        ("en", "1 mg or 2 mg", "one milligram or two milligrams"),
        ("en", "the 2nd dose", "the second dose"),
        ("en", "Call 030 1204.", "Call zero three zero, one two zero four."),
        ("en", "140/90", "one hundred forty over ninety"),
        ("es", "1/2 pastilla", "media pastilla"),
        ("ru", "2 мг", "два миллиграмма"),
        ("wo", "5 mg", "5 mg"),  # CLDR cannot spell its numbers
    ],
)
def test_what_is_said(lang, written, said):
    assert spoken(written, lang) == said


@pytest.mark.parametrize("lang", EIGHTEEN)
def test_no_digit_or_sign_is_left_and_no_two_doses_sound_alike(lang):
    mark = Language.of(lang).decimal_mark
    doses = ["1/2", "1–2", "12", "2", f"0{mark}125", "125", f"1{mark}25", "< 2", "> 2", "≤ 2"]
    said = [spoken(f"{dose} mg", lang) for dose in doses]
    assert len(set(said)) == len(doses)
    assert not {sign for text in said for sign in text if sign.isdigit() or sign in "/<>≤–"}


@pytest.mark.parametrize("lang", ["en", "de", "fr", "es", "nl", "pl", "ru", "uk", "tr", "fa"])
def test_numbers_are_read_as_another_library_spells_them(lang):
    for number in random.Random(0).sample(range(21, 1000), 60):
        text = num2words(number, lang=lang)
        assert with_digits(text, Language.of(lang)) == str(number), text


@pytest.mark.parametrize("apostrophe", "'’ʼ")
def test_an_apostrophe_is_part_of_a_ukrainian_number_word(apostrophe):
    text = f"Дайте дев{apostrophe}яносто п{apostrophe}ять мг."
    assert with_digits(text, Language.of("uk")) == "Дайте 95 мг."
    assert verify(text, "Give 95 mg.", "uk", "en") == []
    assert [each.kind for each in verify(text, "Give 90 mg.", "uk", "en")] == ["number"]


@pytest.mark.parametrize("lang", EIGHTEEN)
def test_the_check_reads_what_the_voice_is_given(lang):
    def kinds(english, other):
        found = verify(f"{english} mg", spoken(f"{other} mg", lang), "en", lang)
        return {each.kind for each in found} & {"number", "unit"}

    for dose in random.Random(0).sample(range(3, 1000), 15):
        assert not kinds(dose, dose) and kinds(dose, dose + 10) == {"number"}, dose
