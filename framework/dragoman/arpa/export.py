"""A model's background, one of its clusters, or its mixture for a dialog, as a table."""

from collections.abc import Sequence

from dragoman.arpa.binary import Binary
from dragoman.arpa.joint import Widened
from dragoman.arpa.listing import blocks_of
from dragoman.arpa.tabulate import Table, tabulate
from dragoman.arrays import Ints
from dragoman.errors import DragomanError, unknown
from dragoman.interfaces import LM, Farsighted, Scorer
from dragoman.live import texts_of
from dragoman.model import Model
from dragoman.ngram.bank import Bank
from dragoman.ngram.text import Vocabulary, escape
from dragoman.roles import Speaker
from dragoman.session import Session


def background(model: Model, lang: str | None = None) -> Table:
    lang = _language(model, lang)
    return _member(model.lms.backgrounds[lang], 0, model.lms.lexicon.vocabularies[lang])


def cluster(model: Model, number: int, lang: str | None = None) -> Table:
    lang = _language(model, lang)
    bank = model.lms.banks[lang]
    if not 0 <= number < bank.size:
        raise DragomanError(f"There is no cluster {number}. They run from 0 to {bank.size - 1}.")
    return _member(bank, number, model.lms.lexicon.vocabularies[lang])


def mixture(session: Session, speaker: str | None = None, lang: str | None = None) -> Table:
    """For the rest of a dialog: the background's n-grams, the training text's and its own."""
    lms, lang = session.model.lms, _language(session.model, lang)
    listener, lexicon = session.listener, lms.lexicon
    blocks = _blocks(lms.backgrounds[lang]) + _blocks(lms.banks[lang])
    order = _order(blocks)
    for turn in session.turns:
        if (text := texts_of(turn, lms.adapters).get(lang)) is not None:
            blocks.append(listener.sentence(lexicon.tokenizer(text), lang)[None])
    words = lexicon.vocabularies[lang].words + [escape(w) for w in listener.new_words[lang]]
    return tabulate(outlook(session, speaker, lang), Vocabulary(words), blocks, order)


def outlook(session: Session, speaker: str | None, lang: str) -> Scorer:
    """What `mixture` approximates. With no speaker, every role has its share of the turns."""
    lms = session.model.lms
    adapter = lms.adapters[lang]
    who = session.listener.speaker(speaker) if speaker else Speaker(None, lms.lexicon.roles.shares)
    ask = adapter.outlook if isinstance(adapter, Farsighted) else adapter.scorer
    return ask(session.states[lang], who)


def _language(model: Model, lang: str | None) -> str:
    if (lang := (lang or model.lang).lower()) not in model.lms.adapters:
        raise unknown("language", lang, model.lms.adapters)
    return lang


def _member(lm: LM, member: int, vocabulary: Vocabulary) -> Table:
    blocks = _blocks(lm, member)
    return tabulate(lambda query: lm.members(query)[:, member], vocabulary, blocks, _order(blocks))


def _order(blocks: Sequence[Ints]) -> int:
    return max(block.shape[1] for block in blocks)


def _blocks(lm: LM, member: int | None = None) -> list[Ints]:
    if isinstance(lm, Widened):
        return lm.renumbered(_blocks(lm.lm, member))
    if isinstance(lm, Bank):
        return blocks_of(lm, member)
    if isinstance(lm, Binary):
        raise DragomanError(
            "This model's background is a KenLM binary, whose n-grams cannot be listed. Train it "
            "with the ARPA file as background=, or export a --cluster."
        )
    raise DragomanError("This model's LMs cannot list their n-grams. Train it with another lm=.")
