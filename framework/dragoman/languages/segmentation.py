"""Splits text into sentences, which a line break or an emoji may end too."""

import regex
from sentencex import segment

from dragoman.languages.language import Language
from dragoman.languages.scripts import EMOJI, words
from dragoman.languages.tags import language_of

# They end a sentence in any language, also where the text's own is not known.
_AFTER_FINAL_MARK = regex.compile(r"(?<=[।॥؟۔።։][^\w\s]*+\s*+)(?=\w)")
_EMOJI = regex.compile(rf"\s*(?:{EMOJI}\s*?)+[^\S\n]*", regex.VERSION1)
_BULLET = regex.compile(r"(?:[-–*]\s|[•▪◦‣·]|\d\d?\)\s)\s*")
_NUMBERED = regex.compile(r"(\d\d?)\.\s+")
_CLOSED = regex.compile(r"[\p{Terminal_Punctuation}][\p{Pf}\p{Pe}\"']*$")


def sentences(text: str, lang: str) -> list[str]:
    """Split a text into sentences by sentencex's rules for the language, and trim them."""
    text = text.encode(errors="replace").decode()  # JSON input can hold lone surrogates
    parts = (part for s in segment(language_of(lang), text) for part in _AFTER_FINAL_MARK.split(s))
    return [sentence for part in parts if (sentence := part.strip())]


def sentence_pairs(text: str, translation: str, lang: str, target: str) -> list[tuple[str, str]]:
    """Pair a text with its translation: sentence by sentence if they have as many, or whole."""
    ours, theirs = sentences(text, lang), sentences(translation, target)
    if len(ours) != len(theirs):
        return [(text, translation)]
    return list(zip(ours, theirs, strict=True))


def in_one_line(text: str, language: Language) -> str:
    """Put punctuation where a line break or an emoji ends a sentence, or an item of a list."""
    if any(map(str.isalnum, text)):
        text = _EMOJI.sub(lambda found: _for_emoji(found, language), text)
    lines = [line for line in map(str.strip, text.splitlines()) if line]
    if len(lines) < 2:
        return text
    numbers = [int(found[1]) for line in lines if (found := _NUMBERED.match(line))]
    marker = _NUMBERED if numbers[:2] == [1, 2] else _BULLET
    items = [line[found.end() :] if (found := marker.match(line)) else line for line in lines]
    joined = items[:1]
    for before, item, line in zip(items, items[1:], lines[1:], strict=False):
        joined += _line_break(before, item, item != line, language), item
    return "".join(joined)


def _for_emoji(found: regex.Match[str], language: Language) -> str:
    """Give a line break for an emoji between sentences. One inside a sentence stands for a word."""
    before = found.string[max(found.start() - 200, 0) : found.start()].rpartition("\n")[2]
    after = found.string[found.end() : found.end() + 40]
    if not (before and after[:1].isalnum()):
        return ""
    is_inside = before[-1].isalnum() and _line_break(before, after, False, language) == " "
    return found[0] if is_inside else "\n"


def _line_break(before: str, after: str, is_item: bool, language: Language) -> str:
    """Choose what stands for the break between two lines: a space if a sentence runs across it."""
    if _CLOSED.search(before) or not (before and after):
        return " "
    if is_item or (before[-1].isdigit() and after[0].isdigit()):
        return "; "
    last = [word.lower() for word in words(before, numbers=True)][-1:]
    if language.function_words.intersection(last):
        return " "
    if after[0].islower():
        first = next(iter(words(after)), "")
        # A writer who starts no line with a capital shows only by the words that a line goes on.
        goes_on = before[0].isupper() or before[-1].isdigit() or first in language.function_words
        return " " if goes_on else ". "
    return "; " if after[0].isdigit() else ". "
