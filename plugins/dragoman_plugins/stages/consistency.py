"""The stage that keeps a dialog's form of address and its terms as they began."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING

from dragoman.data import Turn
from dragoman.errors import DragomanError
from dragoman.languages import Language, sentences, words
from dragoman.pipeline import LiveTurn, SearchOptions

if TYPE_CHECKING:
    from dragoman.pipeline import StageContext

FORMS = "formal", "informal"
MIN_LETTERS = 4  # of a term


@dataclass
class Consistency:
    """Prefers the translation that has the dialog's form of address, and its earlier terms."""

    phase = "translating"
    fork_safe = True
    address: str = "formal"  # or informal; it holds until a translation has had either
    wide_beam: int = 12  # of a second search, for a sentence whose list has only the other form

    def __post_init__(self) -> None:
        if self.address not in FORMS:
            raise ValueError("address must be formal or informal")

    def __call__(self, turn: LiveTurn, context: StageContext) -> LiveTurn:
        candidates = [each.text for each in turn.candidates]
        if not turn.translation or turn.translation not in candidates:  # it is not MT's
            return turn
        chosen, form = turn.translation, self._form(turn, context.turns)
        if address_forms(chosen, turn.target) - {form}:
            chosen = (
                _first_in_form(turn.text, candidates, form, turn.target, context)
                or self._by_sentence(turn, form, context)
                or chosen
            )
        forms = address_forms(chosen, turn.target)
        for other in _with_earlier_term(chosen, candidates, turn, context.turns):
            if address_forms(other, turn.target) == forms and not context.check(turn.text, other):
                return replace(turn, translation=other)
        return replace(turn, translation=chosen)

    def _form(self, turn: LiveTurn, earlier: Sequence[Turn]) -> str:
        """Give the speaker's own form of address, or else the first that the listener heard."""
        heard = (each.translation or "" for each in earlier if each.lang == turn.lang)
        texts = [(turn.text, turn.lang), *((text, turn.target) for text in heard)]
        found = (address_forms(text, lang) for text, lang in texts)
        return next((forms.pop() for forms in found if len(forms) == 1), self.address)

    def _by_sentence(self, turn: LiveTurn, form: str, context: StageContext) -> str | None:
        """Search again for each of MT's sentences that has the other form."""
        sources, stored = sentences(turn.text, turn.lang), dict(turn.stored_sentences)
        parts = sentences(turn.translation or "", turn.target)
        if len(sources) != len(parts):
            return None
        translations = dict(zip(sources, parts, strict=True))
        for source, part in translations.items():
            if source in stored or not address_forms(part, turn.target) - {form}:
                continue
            try:
                found = context.translate(source, SearchOptions(beam=self.wide_beam), turn.declined)
            except DragomanError:
                return None
            texts = (each.text for each in found.candidates)
            translations[source] = _first_in_form(source, texts, form, turn.target, context) or part
        return context.join(turn.text, translations)


def address_forms(text: str, lang: str) -> set[str]:
    """Give the forms of address that a text's pronouns show."""
    language = Language.of(lang)
    patterns = {form: language.file.get(f"{form}_address") for form in FORMS}
    return {form for form, p in patterns.items() if p and language.compile(p).search(text)}


def _first_in_form(
    text: str, translations: Iterable[str], form: str, target: str, context: StageContext
) -> str | None:
    in_form = (each for each in translations if address_forms(each, target) == {form})
    return next((each for each in in_form if not context.check(text, each)), None)


def _with_earlier_term(
    chosen: str, candidates: Iterable[str], turn: LiveTurn, earlier: Sequence[Turn]
) -> Iterator[str]:
    """Yield the candidates that differ from `chosen` in one term, and have the earlier one.

    A term is earlier if it stands in the listener's side of a turn that shares a term with this.
    """
    said, used = _terms(turn.text, turn.lang), set[str]()
    for each in earlier:
        sides = each.text, each.translation or ""
        ours, theirs = sides if each.lang == turn.lang else sides[::-1]
        if said & _terms(ours, turn.lang):
            used |= _terms(theirs, turn.target)
    terms = _terms(chosen, turn.target)
    for candidate in candidates if used else ():
        others = _terms(candidate, turn.target)
        dropped, added = terms - others, others - terms
        if len(dropped) == len(added) == 1 and added <= used and not dropped <= used:
            yield candidate


def _terms(text: str, lang: str) -> set[str]:
    """Give the lemmas of a text's content words."""
    language = Language.of(lang)
    long = (word for word in words(text) if len(word) >= MIN_LETTERS)
    return {language.lemma(w).lower() for w in long if w.lower() not in language.stop_words}
