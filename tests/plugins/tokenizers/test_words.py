import re
import unicodedata

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from dragoman_plugins.tokenizers.words import Words


@settings(derandomize=True)
@given(st.text("abZäÖßé'_-.,<>/ 09€"))
def test_english_and_german_follow_the_documented_pattern(text):
    assert Words()(text) == re.findall(r"\w+(?:'\w+)*", text.lower())


@pytest.mark.parametrize(
    ("text", "tokens"),
    [
        ("I don’t ‘know’", ["i", "don't", "know"]),
        (unicodedata.normalize("NFD", "Über Stra\u00adße"), ["über", "straße"]),
        ("मुझे दर्द है।", ["मुझे", "दर्द", "है"]),
        ("می\u200cخواهم بروم؟", ["می\u200cخواهم", "بروم"]),
        ("أَيْنَ الأَلَمُ", ["أَيْنَ", "الأَلَمُ"]),
        ("我有3个iPad。", ["我", "有", "3", "个", "ipad"]),
        ("コーヒーです", ["コ", "ー", "ヒ", "ー", "で", "す"]),
    ],
)
def test_words_stay_whole(text, tokens):
    assert Words()(text) == tokens
