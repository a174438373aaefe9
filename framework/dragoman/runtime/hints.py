"""Hot words and a prompt for a recogniser, from the dialog, its sub-domains and the glossary."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterable, Iterator, Mapping
from itertools import islice

import regex

from dragoman.corpus.word_counts import words_in
from dragoman.data import Hints, Term, term_in, texts_of
from dragoman.languages import Language, sentences
from dragoman.languages.numerals import is_number
from dragoman.languages.scripts import UNSPACED, plain
from dragoman.runtime.dialog import DialogState
from dragoman.runtime.privacy import words_said
from dragoman.speech.itn.questions import with_question_marks

MAX_WORDS = 50
MAX_SAID, MAX_GLOSSARY = 15, 25  # of those
PROMPT_WORDS = 20
# Characters of a prompt. Whisper reads about the last 900.
MAX_PHRASES, MAX_LIST, MAX_HISTORY = 450, 250, 200
TURNS = 20  # the latest, that hints are drawn from
_WORD = regex.compile(r"\p{L}[\p{L}\p{M}\p{N}]*(?:['’-][\p{L}\p{M}\p{N}]+)*")
_UNSPACED_GAP = regex.compile(rf"(?<={UNSPACED}) (?={UNSPACED})", regex.VERSION1)


def hints(dialog: DialogState, lang: str) -> Hints:
    """Make the hints for a turn in `lang`.

    No number is taken from the dialog or the corpus, since it could tip "fifteen" into "fifty".
    """
    keywords = _keywords(dialog, lang)
    restorer = dialog.model.speech.writing.get(lang) if dialog.model.speech else None
    forms = restorer.forms.usual if restorer else {}
    ranked = [
        *_terms(reversed(dialog.glossary), lang),
        *islice(_distinct(_said(dialog, lang)), MAX_SAID),
        *islice(_glossary(dialog, lang), MAX_GLOSSARY),
        *(forms.get(word, word) for word in keywords),
    ]
    words = list(islice(_distinct(ranked), MAX_WORDS))
    phrases = _within(_phrases(dialog, lang, keywords, forms), MAX_PHRASES)
    shown = set(keywords).intersection(words_in(" ".join(phrases)))
    others = [word for word in words if word.lower() not in shown][:PROMPT_WORDS]
    listed = ", ".join(_within(others, MAX_LIST))
    history = reversed(_within(_sentences(dialog, lang), MAX_HISTORY))
    return Hints(words, " ".join(filter(None, [*phrases, listed and f"{listed}.", *history])))


def _terms(terms: Iterable[Term], lang: str) -> Iterator[str]:
    return (term_in(term, lang) for term in terms)


def _said(dialog: DialogState, lang: str) -> Iterator[str]:
    """Yield the dialog's content words, the latest first. Of another language, only its names."""
    lms = dialog.model.dialog_lms
    for turn in reversed(dialog.turns[-TURNS:]):
        text = texts_of(turn, dialog.model.pair).get(lang)
        gloss = lms.lexicon.glosses.get(str(turn.lang), {}) if lms else {}
        for word in _WORD.findall(text or turn.text):
            is_name = word[0].isupper() and word.lower() not in gloss
            if (text or is_name) and _is_content(word, lang if text else str(turn.lang)):
                yield word


def _glossary(dialog: DialogState, lang: str) -> Iterator[str]:
    """Yield the model's terms. One with a rare word of the corpus waits until that is said."""
    model = dialog.model
    if not (terms := model.glossary.terms if model.glossary else []):
        return
    said = words_said(dialog.turns)
    mentioned = (term for term in terms if not said.isdisjoint(words_in(term.text)))
    for text in _distinct(_terms([*mentioned, *terms], lang)):
        if not model.privacy.reveals(text, said):
            yield text


def _keywords(dialog: DialogState, lang: str) -> list[str]:
    """List the sub-domains' keywords, by the sub-domains' weights now."""
    model, weights = dialog.model, Counter[str]()
    if not (model.dialog_lms and (keywords := model.dialog_lms.keywords.get(lang))):
        return []
    for share, words in zip(dialog.weights, keywords, strict=False):
        weights.update({word: share * weight for word, weight in words.items()})
    return [word for word, _ in weights.most_common(2 * MAX_WORDS) if _is_content(word, lang)]


def _phrases(
    dialog: DialogState, lang: str, keywords: list[str], forms: Mapping[str, str]
) -> Iterator[str]:
    """Yield, as a sentence, the phrase of each keyword that no earlier phrase has."""
    lms, shown = dialog.model.dialog_lms, set[str]()
    phrases = lms.phrases.get(lang, {}) if lms else {}
    for keyword in keywords:
        if keyword not in shown and len(tokens := phrases.get(keyword, "").split()) > 1:
            shown.update(tokens)
            text = _UNSPACED_GAP.sub("", " ".join(forms.get(token, token) for token in tokens))
            # Whisper copies a prompt's style, and would learn to leave out question marks.
            yield with_question_marks(f"{text[0].upper()}{text[1:]}.", lang)


def _sentences(dialog: DialogState, lang: str) -> Iterator[str]:
    """Yield the dialog's sentences in `lang` that have no number, the latest first."""
    for turn in reversed(dialog.turns[-TURNS:]):
        text = texts_of(turn, dialog.model.pair).get(lang)
        for sentence in reversed(sentences(text, lang) if text else []):
            if not any(is_number(word, Language.of(lang)) for word in words_in(sentence)):
                yield sentence.strip()


def _is_content(word: str, lang: str) -> bool:
    word, language = plain(word.lower()), Language.of(lang)
    return len(word.encode()) > 2 and not (word in language.stop_words or is_number(word, language))


def _distinct(words: Iterable[str]) -> Iterator[str]:
    seen = set()
    for word in words:
        if (key := word.casefold()) not in seen:
            seen.add(key)
            yield word


def _within(texts: Iterable[str], characters: int) -> list[str]:
    """Take texts for as long as they fit."""
    taken = []
    for text in texts:
        if (characters := characters - len(text) - 1) < 0:
            break
        taken.append(text)
    return taken
