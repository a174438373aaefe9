"""Model-written development pairs, and seeded mutations of sentences."""

import random
import re
import string
from pathlib import Path

import pytest

from dragoman.meaning import Difference, differences

LINES = Path(__file__).with_name("development_pairs.txt").read_text(encoding="utf-8").splitlines()
NEAR = re.findall(
    r"^(\w+): (.*) ([=≠]) (.*)$",
    Path(__file__).with_name("near_pairs.txt").read_text(encoding="utf-8"),
    re.MULTILINE,
)
SENTENCES = [
    "I am allergic to the tablets",
    "can you tell me where it hurts",
    "please take 2 tablets before you eat",
    "I'd like to send $50 to my brother",
    "have you got any pain in your left arm",
]


def kinds(a, b, lang="en"):
    return {difference.kind for difference in differences(a, b, lang)}


@pytest.mark.parametrize("line", LINES)
def test_development_pair(line):
    lang, kind, a, b = line.split("|")
    for found in (kinds(a, b, lang), kinds(b, a, lang)):
        assert not found if kind == "same" else kind in found


@pytest.mark.parametrize(("lang", "a", "sign", "b"), NEAR)
def test_near_pair(lang, a, sign, b):
    assert bool(kinds(a, b, lang)) == bool(kinds(b, a, lang)) == (sign == "≠")


@pytest.mark.parametrize("lang", ["en", "de", "fi"])
def test_a_mark_or_a_capital_is_noticed_anywhere(lang):
    words = ["the", "nurse", "says", "his", "wound", "heals", "well"]
    for at in range(1, len(words)):
        before, word, after = " ".join(words[:at]), words[at], " ".join(words[at + 1 :])
        changed = [f"{mark} {word}" for mark in ",.!?:;-"] + [f" {word.upper()}", f" the {word}"]
        for change in changed:
            assert kinds(" ".join(words), f"{before}{change} {after}", lang)


def test_a_difference_names_its_words():
    assert differences("two tablets", "three tablets", "en-GB") == [
        Difference("number", ("2", "3"))
    ]


@pytest.mark.parametrize("sentence", SENTENCES)
def test_a_negation_or_an_unknown_word_is_noticed_anywhere(sentence):
    rng = random.Random(0)
    words = sentence.split()
    for at in range(len(words) + 1):
        for negation in ("not", "never", "no", "without", "hardly"):
            assert "negation" in kinds(sentence, " ".join([*words[:at], negation, *words[at:]]))
        unknown = "".join(rng.choices(string.ascii_lowercase, k=7))
        assert kinds(sentence, " ".join([*words[:at], unknown, *words[at:]]))


def test_swapped_names_are_refused():
    rng = random.Random(1)
    for _ in range(100):
        a, b, c = ("".join(rng.choices(string.ascii_lowercase, k=6)).title() for _ in range(3))
        assert kinds(f"send {a} to {b}", f"send {b} to {a}") == {"roles"}
        assert kinds(f"send {a} to {b}", f"send {a} to {c}") == {"name"}


def spelled(n):
    ones = "one two three four five six seven eight nine ten eleven twelve thirteen fourteen"
    small = ["", *f"{ones} fifteen sixteen seventeen eighteen nineteen".split()]
    tens = ["twenty", "thirty", "forty", "fifty", "sixty", "seventy", "eighty", "ninety"]
    for scale, name in ((1000, "thousand"), (100, "hundred")):
        if n >= scale:
            return f"{spelled(n // scale)} {name} {spelled(n % scale)}"
    return small[n] if n < 20 else f"{tens[n // 10 - 2]} {small[n % 10]}"


def test_a_number_in_words_matches_its_own_digits_only():
    rng = random.Random(2)
    for _ in range(500):
        n = rng.randrange(1, 10 ** rng.randint(1, 6))
        said = f"take {spelled(n)} milligrams"
        assert not kinds(said, f"Take {n:,} mg.")
        for other in (n + 1, n * 10, -n, n / 10):
            assert "number" in kinds(said, f"Take {other} mg.")


@pytest.mark.parametrize("lang", ["en", "de", "ja", ""])
def test_any_text_matches_itself_and_order_of_arguments_is_immaterial(lang):
    rng = random.Random(3)
    pieces = [*" ".join(SENTENCES).split(), *"?,.-'~^\\½\0\ud800の", "not", "hundred", "bitte"]
    for _ in range(500):
        a, b = (" ".join(rng.choices(pieces, k=rng.randrange(5))) for _ in range(2))
        assert not kinds(a, a, lang)
        assert bool(kinds(a, b, lang)) == bool(kinds(b, a, lang))
