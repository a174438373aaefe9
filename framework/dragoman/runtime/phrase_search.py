"""Lists approved phrases for a speaker to tap: those like what they type, or the answers."""

from __future__ import annotations

from collections.abc import Iterator
from itertools import chain

import regex

from dragoman.concepts.inventory import sentence_key
from dragoman.concepts.matcher import Matcher, Suggestion
from dragoman.concepts.mirrored import first_mirrored
from dragoman.errors import engine_errors
from dragoman.languages import words
from dragoman.languages.scripts import folded
from dragoman.runtime.dialog import DialogState
from dragoman.runtime.turn.stored_translations import PhrasebookLookup, dialog_odds

MAX_FOUND, MAX_ANSWERS = 6, 24
MAX_QUERY = 200  # characters; a longer text is no search


def phrases(dialog: DialogState, text: str, speaker: str | None, lang: str) -> list[Suggestion]:
    """Search the approved phrases in `lang` for a text. With no text, list the answers."""
    if len(text) > MAX_QUERY:
        return []
    found: Iterator[tuple[Matcher, int]]
    if text.strip():
        found = chain(_with_words(dialog, text, speaker, lang), _near(dialog, text, speaker, lang))
    else:
        found = _answers(dialog, lang)
    context, distinct = dialog.context(speaker), dict[tuple[str, str], Suggestion]()
    for matcher, number in found:
        lookup = PhrasebookLookup(dialog.model, matcher, context, text, lang)
        phrase = matcher.phrase(number)
        if phrase.approved and (offered := lookup.offered(phrase, None)):
            distinct.setdefault((offered.source, offered.text), offered)
        if len(distinct) == (MAX_FOUND if text.strip() else MAX_ANSWERS):
            break
    return list(distinct.values())


def _with_words(
    dialog: DialogState, text: str, speaker: str | None, lang: str
) -> Iterator[tuple[Matcher, int]]:
    """Yield the phrases with a word that begins as each typed one does, the likeliest first."""

    def has_all(phrase: str) -> bool:
        own = words(folded(phrase), numbers=True)
        return all(any(word.startswith(start) for word in own) for start in typed)

    typed = words(folded(text), numbers=True)
    found = [
        (matcher, number)
        for matcher in (dialog.model.matchers_in(lang) if typed else ())
        for number, concept in matcher.approved.items()
        if any(map(has_all, (concept.wording, *concept.paraphrases)))
    ]
    wordings = [matcher.inventory.concepts[number].wording for matcher, number in found]
    odds = dialog_odds(dialog, speaker, lang, wordings)
    yield from (found[n] for n in (-odds).argsort(kind="stable"))


def _near(
    dialog: DialogState, text: str, speaker: str | None, lang: str
) -> Iterator[tuple[Matcher, int]]:
    for matcher in dialog.model.matchers_in(lang):
        with engine_errors("classifier"):
            [match] = matcher.match([text], dialog.model.engines.verifier)
        yield from ((matcher, each.concept) for each in match.suggestions)


def _answers(dialog: DialogState, lang: str) -> Iterator[tuple[Matcher, int]]:
    """Yield the answers to the approved question with which the other side's turn has ended."""
    model, last = dialog.model, dialog.turns[-1] if dialog.turns else None
    if not (last and last.translation and last.lang != lang):
        return
    book, mirror = model.concepts_in(str(last.lang)), model.mirrored.get(lang)
    if not (book and mirror):
        return
    heard, approved = sentence_key(last.translation), book.matcher.approved
    first = first_mirrored(model.concepts_in(lang))
    number_of = {concept.wording: first + number for number, concept in approved.items()}
    for question in (concept for concept in approved.values() if concept.answers):
        ending = rf"(?:^|\p{{P}}\s*){regex.escape(sentence_key(str(question.canonical)))}$"
        if regex.search(ending, heard):
            yield from ((mirror, number_of[a]) for a in question.answers if a in number_of)
