import json
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from num2words import num2words

from dragoman.verification import explain, verify


def pairs():
    source = []
    for line in (Path(__file__).parent / "pairs.txt").read_text(encoding="utf-8").splitlines():
        if line.startswith("  "):
            yield pytest.param(*source, *line.split(maxsplit=1), id=line.strip())
        elif not line.startswith("#"):
            source = line.split(maxsplit=1)


@pytest.mark.parametrize("direction, source, kind, translation", list(pairs()))
def test_pairs(direction, source, kind, translation):
    found = verify(source, translation, *direction.split("-"))
    if kind == "ok":
        assert not found
    else:
        assert kind in {mismatch.kind for mismatch in found}


@pytest.mark.parametrize("lang, unit", [("de", "Milligramm"), ("fr", "milligrammes")])
def test_number_words_agree_with_another_library(lang, unit):
    for n in [*range(2, 130), 175, 246, 999, 1001, 1500, 12345]:
        source = f"{num2words(n, lang='en').replace(',', '')} milligrams"
        assert not verify(source, f"{num2words(n, lang=lang)} {unit}", "en", lang), n
        assert verify(source, f"{num2words(n + 1, lang=lang)} {unit}", "en", lang), n


def test_regions_and_three_letter_codes_have_their_languages_lists():
    assert verify("Do not eat.", "Essen Sie.", "en-US", "deu")


def test_the_explanation_quotes_both_sides():
    found = verify("Give 25 µg.", "Geben Sie 25 g.", "en", "de")
    assert explain(found) == "The translation was refused: it has '25 g' for '25 μg' (unit)."


_PIECES = st.sampled_from(
    [
        "1",
        "0",
        "-,.:/",
        "½",
        "²",
        "٣",
        "one",
        "halb",
        "24:00",
        "9:-5",
        "1/0",
        "Dr.",
        "A",
        "µ",
        "$",
        "x",
        "%",
        "'",
        "?",
        "�",
    ]
)


@settings(derandomize=True, max_examples=300, deadline=None)
@given(
    st.lists(_PIECES | st.text(max_size=4) | st.just(" "), max_size=12).map("".join),
    st.sampled_from(["en", "de", "fr", "zh", "und"]),
)
def test_any_text_agrees_with_itself(text, lang):
    assert not verify(text, text, lang, lang)


def test_few_human_translations_are_refused(shared_data):
    dialogs = json.loads((shared_data / "bcontrast/dev.json").read_bytes())
    for speaker, languages in ("agent", ("en", "de")), ("customer", ("de", "en")):
        turns = [t for dialog in dialogs.values() for t in dialog if t["speaker"] == speaker]
        refused = sum(bool(verify(t["source"], t["target"], *languages)) for t in turns)
        assert refused <= 0.03 * len(turns)


def test_a_power_of_ten_is_compared_by_its_value():
    def kinds(translation):
        return [each.kind for each in verify("Give 10⁶ units.", translation, "en", "de")]

    assert kinds("Geben Sie 10⁶ Einheiten.") == kinds("Geben Sie eine Million Einheiten.") == []
    assert kinds("Geben Sie 10⁵ Einheiten.") == kinds("Geben Sie 10 Einheiten.") == ["number"]
