"""Repairs of fuzzy matches. The sentences are model-written."""

import pytest

from dragoman.data import Term
from dragoman.memory.repair import repaired

GLOSSARY = [Term("ward", "en", "Station"), Term("pharmacy", "en", "Apotheke")]
DOSE = "Take 2 tablets every 8 hours.", "Nehmen Sie alle 8 Stunden 2 Tabletten."
GREETING = "Good morning, Mr Okafor.", "Guten Morgen, Herr Okafor."


@pytest.mark.parametrize(
    ("pair", "text", "expected"),
    [
        (DOSE, "Take 3 tablets every 8 hours.", "Nehmen Sie alle 8 Stunden 3 Tabletten."),
        (DOSE, "take eight tablets every 2 hours", "Nehmen Sie alle 2 Stunden 8 Tabletten."),
        (("Take two drops.", "Nehmen Sie zwei Tropfen."), "Take 5 drops.", "Nehmen Sie 5 Tropfen."),
        (("Take 2.5 mg.", "Nehmen Sie 2,5 mg."), "Take 7.5 mg.", "Nehmen Sie 7,5 mg."),
        (GREETING, "Good morning, Mr Lindqvist.", "Guten Morgen, Herr Lindqvist."),
        (("Take ibuprofen.", "Nimm Ibuprofen."), "Take codeine.", None),
        (("Go to the ward.", "Geh zur Station."), "Go to the pharmacy.", "Geh zur Apotheke."),
        (DOSE, "Take 1 tablets every 8 hours.", None),  # the noun would change
        (DOSE, "Take 2 drops every 8 hours.", None),
        (DOSE, "Don't take 3 tablets every 8 hours.", None),
        (DOSE, "Take 3 tablets every 8 hours?", None),
        (GREETING, "Good morning, Mrs Lindqvist.", None),
        (("Take 2 every 2 hours.", "Alle 2 Stunden 2."), "Take 3 every 2 hours.", None),
        (("Come at 7 pm.", "Kommen Sie um 19 Uhr."), "Come at 9 pm.", None),
        (("Take 2 mg.", "Nehmen Sie 2,5 mg."), "Take 3 mg.", None),
    ],
)
def test_only_placeables_are_repaired(pair, text, expected):
    assert repaired(text, *pair, "en", "de", GLOSSARY) == expected


def test_a_number_must_take_the_same_plural():
    pair = "Take 2 tablets.", "Примите 2 таблетки."
    assert repaired("Take 3 tablets.", *pair, "en", "ru", ()) == "Примите 3 таблетки."
    assert repaired("Take 5 tablets.", *pair, "en", "ru", ()) is None
