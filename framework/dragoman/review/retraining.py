"""Carries an earlier model's reviews over to a new corpus."""

from collections.abc import Mapping, Sequence

from dragoman.concepts.decisions import Decisions
from dragoman.concepts.edits import Review
from dragoman.concepts.inventory import Inventory, is_same_corpus
from dragoman.concepts.trained import Concepts
from dragoman.corpus.languages import agree, in_another_language, pair_name
from dragoman.data import Utterance
from dragoman.errors import DragomanError
from dragoman.review.erasure import Erasure

_REMEDY = "Nothing was changed. Give this run another `out`, or delete that folder to start afresh."


def kept_reviews(
    earlier: Concepts | None,
    before: Sequence[str],
    corpus: Sequence[Utterance],
    languages: Sequence[str],
) -> tuple[Decisions, list[Review], list[str]]:
    """Return the decisions and reviews that survive the new corpus's erasures, and notes.

    `before` and `languages` are the (source, target) of the earlier model and of the corpus.
    """
    if earlier is None:
        return Decisions(), [], []
    decisions, discovered = earlier.decisions, earlier.found.inventory
    texts = [utterance.text for utterance in corpus]
    translations = {u.text: u.translation for u in corpus if u.translation}
    if change := _change_of_language(discovered, before, translations, languages):
        if decisions.concepts or decisions.placed:
            raise DragomanError(f"The model in `out` has been reviewed, and {change}. {_REMEDY}")
        return Decisions(), [], []  # so its phrasebooks are another model's from now on
    earlier_texts = [*discovered.texts, *decisions.corpus_texts()]
    erasure = Erasure(earlier_texts, texts, translations.values(), languages)
    kept = erasure.filter_decisions(decisions)
    lost = len(decisions.concepts) - len(kept.concepts)
    if lost and not is_same_corpus(discovered.texts, texts):
        raise DragomanError(
            "The model in `out` has been reviewed on another corpus, and this one lacks the "
            f"sentences of {lost:,} reviewed concepts. Train on both together. {_REMEDY}"
        )
    note = f"Reviewed concepts that left the model, as their sentences left the corpus: {lost:,}."
    return kept, [*map(erasure.filter_review, earlier.reviews)], [note] * bool(lost)


def _change_of_language(
    discovered: Inventory,
    before: Sequence[str],
    translations: Mapping[str, str],
    languages: Sequence[str],
) -> str | None:
    if not all(map(agree, before, languages)):
        return f"translates {pair_name(before)}. This corpus translates {pair_name(languages)}"
    if in_another_language(discovered.canonicals(), translations, [before[1], languages[1]]):
        return "this corpus's translations are in another language than its canonicals"
    return None
