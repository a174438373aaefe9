import pytest

from dragoman.verification.preediting import preedit, simplified


@pytest.mark.parametrize(
    "lang, text, edited",
    [
        ("en", "Use 40µg.", "Use 40 micrograms."),
        ("en", "Use ≤ 6 drops.", "Use at most 6 drops."),
        ("en", "Use 2½ spoons.", "Use 2.5 spoons."),
        ("en", "Use two drops.", "Use two drops."),
        ("en", "He is ninety-six.", "He is 96."),
        ("en", "Which one is it?", "Which one is it?"),
        ("en", "Come at quarter to one.", "Come at 12:45."),
        ("en", "Come at nine oh five.", "Come at 9:05."),
        ("en", "That is forty-two euros ninety.", "That is 42.90 euros."),
        ("en", "where can i pay", "Where can I pay?"),
        ("en", "sit down. wait here", "Sit down. Wait here."),
        ("en", "YOU NEED AN MRI", "You need an MRI."),
        ("en", "iPhones are not allowed.", "iPhones are not allowed."),
        ("de", "Kommen Sie um halb sieben.", "Kommen Sie um 6:30 Uhr."),
        ("de", "Nehmen Sie 1¼ Tabletten.", "Nehmen Sie 1,25 Tabletten."),
        ("fr", "Elle a quatre-vingt-dix-sept ans.", "Elle a 97 ans."),
        ("ja", "こんにちは ≤ 3", "こんにちは ≤ 3"),
    ],
)
def test_preediting(lang, text, edited):
    assert preedit(text, lang, "und").text == edited


@pytest.mark.parametrize(
    "lang, text, kept",
    [
        ("de", "Er hat seit halb sieben 39,4 Grad.", "6:30 Uhr 39,4 Grad"),
        ("de", "Nehmen Sie um 8 Uhr 20 mg.", "8 Uhr 20 mg"),
        ("de", "Nehmen Sie um acht Uhr zwanzig Milligramm.", "Uhr 20 Milligramm"),
        ("de", "Geben Sie um 8 Uhr 12,5 ml.", "8 Uhr 12,5 ml"),
        ("en", "Give at 8 10 mg.", "at 8 10 mg"),
        ("en", "Give at 8 12.5 mg.", "at 8 12.5 mg"),
        ("en", "A box of 20 15 mg tablets.", "20 15 mg"),
        ("en", "She is at 9 40% better.", "9 40%"),
        ("fr", "Prenez toutes les 8 heures 2 comprimés.", "8 heures 2 comprimés"),
        ("fr", "Prenez à 8 heures 2,5 mg.", "8 heures 2,5 mg"),
        ("en", "Give two point five mg at eight thirty.", "2.5 mg at 8:30"),
    ],
)
def test_a_time_takes_nothing_from_the_quantity_beside_it(lang, text, kept):
    assert kept in preedit(text, lang, "und").text


def test_a_name_with_foreign_letters_is_masked_and_restored():
    edited = preedit("Mr. Jansen is with Antonín Dvořák.", "en", "de")
    assert edited.text == "Mr. Jansen is with Novak."
    assert edited.restore("Herr Jansen ist bei Novak.") == "Herr Jansen ist bei Antonín Dvořák."


def test_a_masked_price_comes_back_in_the_targets_format():
    edited = preedit("It is ₩1,500.50.", "en", "de", aggressive=True)
    assert edited.restore(edited.text) == "It is ₩1.500,50."


@pytest.mark.parametrize(
    "lang, text, edited",
    [
        ("fr", "Lundi je peux, mais pas avant.", "lundi je peux. Mais pas avant."),
        ("en", "If it hurts, take two.", "if it hurts, take two."),
        ("de", "Fieber habe ich, aber keinen Husten.", "Fieber habe ich. Aber keinen Husten."),
    ],
)
def test_the_last_edit_cuts_only_between_main_clauses(lang, text, edited):
    assert simplified(text, lang, "und").text == edited
