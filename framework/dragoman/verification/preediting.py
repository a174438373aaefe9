"""Pre-edits a source text for MT, and restores its masked names afterwards."""

from __future__ import annotations

from dataclasses import dataclass

import regex

from dragoman.languages import Language, sentences
from dragoman.languages.numerals import has_compound_number, with_digits
from dragoman.languages.scripts import ADDRESS, normalised
from dragoman.verification.analysis import analyse
from dragoman.verification.names import names
from dragoman.verification.source_text import as_meant

MIN_IN_DIGITS = 13  # MT does well with the words for smaller numbers
# Surnames that MT copies, whatever the sentence.
PLACEHOLDERS = "Jansen", "Novak", "Larsen", "Kovac", "Olsen", "Berger", "Nielsen", "Horvat"
_FRACTION = regex.compile(r"(?<![\d/.,])(?:(\d+) )?([1357])/([248])(?![\d/])")
_OPENING_WORD = regex.compile(r"(?<=^|[.!?] )(\p{L}{4,}), ")
_CODE = regex.compile(rf"(?a:{ADDRESS})|\b\d(?:,? \d){{2,}}\b")  # which MT tends to miscopy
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
    every name, address and run of digits, and for a price in a currency that MT tends to replace;
    quotation marks are dropped, and an opening word such as "Great," becomes a sentence.
    """
    language = Language.of(source)
    if not language.file:
        return Preedited(text)
    other = Language.of(target)
    edited = _spelled_out(_in_digits(normalised(as_meant(text, source)), language), language)
    kept = {name: name for name in _names(edited, language, aggressive)}
    if aggressive:
        swap = str.maketrans(".,", ",.") if other.decimal_mark not in language.decimal_mark else {}
        kept |= {price: price.translate(swap) for price in _RARE_CURRENCY.findall(edited)}
        kept |= {code: code for code in _CODE.findall(edited)}
        edited = regex.sub(r'["“”„«»]', "", edited)  # or MT takes speech for a title
        edited = _OPENING_WORD.sub(r"\1. ", edited)
    free = (word for word in PLACEHOLDERS if word.lower() not in text.lower())
    masked = []
    for placeholder, original in zip(free, sorted(kept, key=len, reverse=True), strict=False):
        edited = regex.sub(rf"(?<!\w){regex.escape(original)}(?!\w)", placeholder, edited)
        masked.append((placeholder, kept[original]))
    written = (_as_sentence(sentence, language) for sentence in sentences(edited, source))
    return Preedited(" ".join(written), tuple(masked))


def simplified(text: str, source: str, target: str) -> Preedited:
    """Pre-edit with each main clause as a sentence, and no capital on a first word that is no name.

    A small model leaves out parts of a long sentence, and copies a rare word that has a capital.
    """
    language = Language.of(source)
    edited = preedit(language.rewrite("clauses", text), source, target, aggressive=True)
    first = regex.match(r"\p{Lu}\p{Ll}+\b", edited.text)
    if first and language.knows(first[0]) and language.lemma(first[0]).islower():
        return Preedited(first[0].lower() + edited.text[first.end() :], edited.masked)
    return edited


def _in_digits(text: str, language: Language) -> str:
    """Write numbers in digits; small ones only if the text has a spoken time or the like."""
    return with_digits(text, language, 0 if has_compound_number(text, language) else MIN_IN_DIGITS)


def _spelled_out(text: str, language: Language) -> str:
    def decimal(found: regex.Match[str]) -> str:
        whole, above, below = (int(part or 0) for part in found.groups())
        value = str(whole + above / below).replace(".", language.decimal_mark)
        return value if above < below else found[0]

    text = _FRACTION.sub(decimal, text)
    for symbol, words in language.file.get("spoken", {}).items():
        if symbol[-1].isalpha():
            text = regex.sub(rf" ?(?<!\p{{L}}){symbol}\b", f" {words}", text)
        else:
            text = regex.sub(rf" ?{regex.escape(symbol)} ?(?=[-\p{{Sc}}]?\d)", f" {words} ", text)
    return text.strip()


def _names(text: str, language: Language, every: bool) -> list[str]:
    """Return the names to mask, each as a whole phrase: all, or those with a foreign letter."""
    analysis = analyse(text, language.code)
    words = {analysis.tokens[at].text for at, is_sure in names(analysis).items() if is_sure}
    if not words:
        return []
    word = "|".join(map(regex.escape, sorted(words, key=len, reverse=True)))
    found = regex.findall(rf"(?<!\w)(?:{word})(?:[ -](?:{word}))*(?!\w)", text)
    return [name for name in found if every or language.has_foreign_letter(name)]


def _as_sentence(sentence: str, language: Language) -> str:
    """Add a capital and a final stop, without which small MT models hallucinate."""
    sentence = language.rewrite("sentence", sentence)
    if regex.match(r"\p{Ll}+\b(?!\p{Lu})", sentence):
        sentence = sentence[0].upper() + sentence[1:]
    return f"{sentence}." if sentence[-1].isalnum() and language.has_capitals else sentence
