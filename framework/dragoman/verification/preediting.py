"""Pre-edits a source text for MT, and restores its masked names afterwards."""

from __future__ import annotations

from dataclasses import dataclass

import regex

from dragoman.languages import language_of, sentences
from dragoman.verification.analysis import analyse
from dragoman.verification.names import has_foreign_letter, names
from dragoman.verification.numerals import has_compound_number, normalised, with_digits
from dragoman.verification.wordlists import WordLists, wordlists

MIN_IN_DIGITS = 13  # MT does well with the words for smaller numbers
# Surnames that MT copies, whatever the sentence.
PLACEHOLDERS = "Jansen", "Novak", "Larsen", "Kovac", "Olsen", "Berger", "Nielsen", "Horvat"
_FRACTION = regex.compile(r"(?<![\d/.,])(?:(\d+) )?([1357])/([248])(?![\d/])")
_OPENING_WORD = regex.compile(r"(?<=^|[.!?] )(\p{L}{4,}), ")
_RARE_CURRENCY = regex.compile(r"[\p{Sc}--[$€]] ?\d(?:[\d.,]*\d)?", regex.VERSION1)


@dataclass(frozen=True)
class Preedited:
    text: str
    masked: tuple[tuple[str, str], ...] = ()  # each placeholder, with what it stands for

    def restore(self, translation: str) -> str:
        for placeholder, original in self.masked:
            translation = translation.replace(placeholder, original)
        return translation


def preedit(text: str, source: str, target: str, aggressive: bool = False) -> Preedited:
    """Spell out symbols, write spoken numbers as digits, and write sentences as sentences.

    A placeholder stands for each name that has a foreign letter. If `aggressive`, one stands for
    every name and for a price in a currency that MT tends to replace, quotation marks are dropped,
    and an opening word such as "Great," becomes a sentence.
    """
    lists = wordlists(language_of(source))
    if not lists.has_lists:
        return Preedited(text)
    other = wordlists(language_of(target))
    edited = _spelled_out(_in_digits(_lower_all_caps(normalised(text), lists), lists), lists)
    kept = {name: name for name in _names(edited, lists, other, aggressive)}
    if aggressive:
        swap = str.maketrans(".,", ",.") if other.decimal_mark not in lists.decimal_mark else {}
        kept |= {price: price.translate(swap) for price in _RARE_CURRENCY.findall(edited)}
        edited = regex.sub(r'["“”„«»]', "", edited)  # or MT takes speech for a title
        edited = _OPENING_WORD.sub(r"\1. ", edited)
    free = (word for word in PLACEHOLDERS if word.lower() not in text.lower())
    masked = []
    for placeholder, original in zip(free, sorted(kept, key=len, reverse=True), strict=False):
        edited = regex.sub(rf"(?<!\w){regex.escape(original)}(?!\w)", placeholder, edited)
        masked.append((placeholder, kept[original]))
    written = (_as_sentence(sentence, lists) for sentence in sentences(edited, source))
    return Preedited(" ".join(written), tuple(masked))


def simplified(text: str, source: str, target: str) -> Preedited:
    """Pre-edit with each main clause as a sentence, and no capital on a first word that is no name.

    A small model leaves out parts of a long sentence, and copies a rare word that has a capital.
    """
    lists = wordlists(language_of(source))
    edited = preedit(lists.rewrite("clauses", text), source, target, aggressive=True)
    first = regex.match(r"\p{Lu}\p{Ll}+\b", edited.text)
    if first and lists.knows(first[0]) and lists.lemma(first[0]).islower():
        return Preedited(first[0].lower() + edited.text[first.end() :], edited.masked)
    return edited


def _lower_all_caps(text: str, lists: WordLists) -> str:
    """Lower-case a text that is all capitals, except for what may be abbreviations."""

    def lower(word: regex.Match[str]) -> str:
        common = word[0].lower() in lists.stop_words or len(word[0]) > 3
        return word[0].lower() if common else word[0]

    return regex.sub(r"\b\p{L}+\b", lower, text) if text.isupper() and " " in text else text


def _in_digits(text: str, lists: WordLists) -> str:
    """Write numbers in digits; small ones only if the text has a spoken time or the like."""
    return with_digits(text, lists, 0 if has_compound_number(text, lists) else MIN_IN_DIGITS)


def _spelled_out(text: str, lists: WordLists) -> str:
    def decimal(found: regex.Match[str]) -> str:
        whole, above, below = (int(part or 0) for part in found.groups())
        value = str(whole + above / below).replace(".", lists.decimal_mark)
        return value if above < below else found[0]

    text = _FRACTION.sub(decimal, text)
    for symbol, words in lists.spoken.items():
        if symbol[-1].isalpha():
            text = regex.sub(rf" ?(?<!\p{{L}}){symbol}\b", f" {words}", text)
        else:
            text = regex.sub(rf" ?{regex.escape(symbol)} ?(?=[-\p{{Sc}}]?\d)", f" {words} ", text)
    return text.strip()


def _names(text: str, lists: WordLists, other: WordLists, every: bool) -> list[str]:
    """Return the names to mask, each as a whole phrase: all, or those with a foreign letter."""
    analysis = analyse(text, lists.lang)
    words = {analysis.tokens[at].text for at in names(analysis, other)}
    if not words:
        return []
    word = "|".join(map(regex.escape, sorted(words, key=len, reverse=True)))
    found = regex.findall(rf"(?<!\w)(?:{word})(?:[ -](?:{word}))*(?!\w)", text)
    return [name for name in found if every or has_foreign_letter(name, lists)]


def _as_sentence(sentence: str, lists: WordLists) -> str:
    """Add a capital and a final stop, without which small MT models hallucinate."""
    sentence = lists.rewrite("sentence", sentence)
    if regex.match(r"\p{Ll}+\b(?!\p{Lu})", sentence):
        sentence = sentence[0].upper() + sentence[1:]
    return f"{sentence}." if sentence[-1].isalnum() else sentence
