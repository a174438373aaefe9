"""Tabulates a model's background LM, a sub-domain's LM or an adapted LM, for ARPA export."""

from collections.abc import Sequence

from dragoman.arpa.binary import KenlmBinary
from dragoman.arpa.joint import ExtendedVocabularyLM
from dragoman.arpa.listing import blocks_of
from dragoman.arpa.tabulate import BackoffTable, tabulate
from dragoman.arrays import Ints
from dragoman.data import texts_of
from dragoman.errors import DragomanError, unknown
from dragoman.interfaces import LM, Exportable, Scorer, Speaker
from dragoman.live.added_words import with_words
from dragoman.ngram.bank import Bank
from dragoman.ngram.text import Vocabulary, escape
from dragoman.runtime.components import Components
from dragoman.runtime.session import Session


def background(model: Components, lang: str | None = None) -> BackoffTable:
    lang = _language(model, lang)
    return _member(model.lms.backgrounds[lang], 0, model.lms.lexicon.vocabularies[lang])


def cluster(model: Components, number: int, lang: str | None = None) -> BackoffTable:
    lang = _language(model, lang)
    bank = model.lms.banks[lang]
    if not 0 <= number < bank.size:
        raise DragomanError(f"There is no cluster {number}. They run from 0 to {bank.size - 1}.")
    return _member(bank, number, model.lms.lexicon.vocabularies[lang])


def mixture(session: Session, speaker: str | None = None, lang: str | None = None) -> BackoffTable:
    """Tabulate the adapted LM, on the n-grams of the background, training text and dialog."""
    lms, lang = session.model.lms, _language(session.model, lang)
    encoder, lexicon = session.encoder.copy(), lms.lexicon
    blocks = _blocks(lms.backgrounds[lang]) + _blocks(lms.banks[lang])
    order = _order(blocks)
    for turn in session.turns:
        if (text := texts_of(turn, lms.adapters).get(lang)) is not None:
            blocks.append(encoder.sentence(lexicon.tokenizer_for(lang)(text), lang)[None])
    scorer = outlook(session, speaker, lang)
    scorer = with_words(scorer, encoder, session.glossary_words(lang), lang)
    words = lexicon.vocabularies[lang].words + [escape(w) for w in encoder.new_words[lang]]
    return tabulate(scorer, Vocabulary(words), blocks, order)


def outlook(session: Session, speaker: str | None, lang: str) -> Scorer:
    """Give the LM that `mixture` approximates. With no speaker, roles have their shares."""
    lms = session.model.lms
    adapter = lms.adapters[lang]
    who = session.encoder.speaker(speaker) if speaker else Speaker(None, lms.lexicon.roles.shares)
    ask = adapter.outlook if isinstance(adapter, Exportable) else adapter.scorer
    return ask(session.states[lang], who)


def _language(model: Components, lang: str | None) -> str:
    if (lang := (lang or model.lang).lower()) not in model.lms.adapters:
        raise unknown("language", lang, model.lms.adapters)
    return lang


def _member(lm: LM, member: int, vocabulary: Vocabulary) -> BackoffTable:
    blocks = _blocks(lm, member)
    return tabulate(lambda query: lm.members(query)[:, member], vocabulary, blocks, _order(blocks))


def _order(blocks: Sequence[Ints]) -> int:
    return max(block.shape[1] for block in blocks)


def _blocks(lm: LM, member: int | None = None) -> list[Ints]:
    if isinstance(lm, ExtendedVocabularyLM):
        return lm.renumbered(_blocks(lm.lm, member))
    if isinstance(lm, Bank):
        return blocks_of(lm, member)
    if isinstance(lm, KenlmBinary):
        raise DragomanError(
            "This model's background is a KenLM binary, whose n-grams cannot be listed. Train it "
            "with the ARPA file as background=, or export a --cluster."
        )
    raise DragomanError("This model's LMs cannot list their n-grams. Train it with another lm=.")
