"""Keeps the training data's rare words out of what the server says of its language models."""

from __future__ import annotations

from dragoman.corpus.word_counts import MIN_DIALOGS, unfinished_word, words_in
from dragoman.ngram import MARKERS, UNK
from dragoman.runtime.components import Components
from dragoman.runtime.model import Model
from dragoman.runtime.privacy import HIDDEN, words_said
from dragoman.runtime.session import Session


def common_roles(model: Model) -> list[str]:
    """Return the speakers' names that are roles, and that are in enough dialogs to be shown."""
    lms = model.dialog_lms
    if not (lms and lms.word_counts):
        return []
    names = (key.removeprefix("name ") for key in lms.lexicon.roles.keys if key.startswith("name "))
    return [name for name in names if lms.word_counts.speakers.get(name, 0) >= MIN_DIALOGS]


def common_terms(model: Components) -> list[list[str]]:
    """Return each sub-domain's top terms that are common. Stems and subwords have no count."""
    is_common = model.privacy.counts.is_common
    return [
        [term for term in terms if all(map(is_common, words_in(term)))] for terms in model.lms.terms
    ]


def common_next_words(
    session: Session, prefix: str, speaker: str | None, lang: str | None
) -> dict[str, float]:
    """Return the next-word distribution, with the mass of rare words moved to `<unk>`."""
    probabilities = session.without_rare_words().next_words(prefix, speaker, lang)
    privacy, added = session.model.privacy, session.glossary
    said = words_said(session.turns, *(f"{t.text} {t.translation or ''}" for t in added))
    terms = {token for each in session.model.glossary_words.values() for token in each}
    hidden = [
        word
        for word in probabilities
        if word.startswith(HIDDEN) or (word in terms and privacy.reveals(word, said))
    ]
    # Without spaces, a name could be spelled out in common letters, one call for each.
    if start := unfinished_word("".join(session.tokenizer(lang)(prefix))):
        said.update(words_in(start))
        for word in probabilities:
            joined = set(words_in(start + word)) - set(words_in(word)) - said
            if not all(map(privacy.counts.is_common, joined)):
                hidden.append(word)
    if hidden:
        mass = sum(map(probabilities.pop, dict.fromkeys(hidden)))
        probabilities[MARKERS[UNK]] = probabilities.get(MARKERS[UNK], 0) + mass
    return probabilities
