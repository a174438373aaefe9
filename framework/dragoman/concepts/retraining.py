"""Carries an earlier model's reviews over to a new corpus."""

from __future__ import annotations

from collections.abc import Sequence

from dragoman.concepts.decisions import Decisions
from dragoman.concepts.edits import Review
from dragoman.concepts.erasure import Erasure
from dragoman.concepts.inventory import is_related
from dragoman.concepts.trained import Concepts
from dragoman.data import Utterance
from dragoman.errors import DragomanError
from dragoman.language_tags import UNDETERMINED
from dragoman.languages import agree, in_another_language, pair_name

_REMEDY = "Nothing was changed. Give this run another `out`, or delete that folder to start afresh."


def kept_reviews(
    earlier: Concepts | None,
    before: Sequence[str],
    corpus: Sequence[Utterance],
    languages: Sequence[str],
) -> tuple[Decisions, list[Review], list[str]]:
    """The decisions and reviews, less what came from erased sentences, and notes on that.

    `before` and `languages` are the earlier model's and the corpus's source and target.
    """
    if earlier is None:
        return Decisions(), [], []
    decisions, found = earlier.decisions, earlier.found.inventory
    texts = [utterance.text for utterance in corpus]
    translations = {u.text: u.translation for u in corpus if u.translation}
    erasure = Erasure([*found.texts, *decisions.corpus_texts()], texts, translations.values())
    kept = erasure.of_decisions(decisions)
    lost = len(decisions.concepts) - len(kept.concepts)
    if decisions.concepts or decisions.placed:
        if not all(map(agree, before, languages)):
            raise DragomanError(
                f"The model in `out` has been reviewed, and translates {pair_name(before)}. This "
                f"corpus translates {pair_name(languages)}. {_REMEDY}"
            )
        canonicals = {c.wording: c.canonical for c in found.concepts if c.canonical}
        unsure = UNDETERMINED in (before[1], languages[1])
        if unsure and in_another_language(canonicals, translations):
            raise DragomanError(
                "The model in `out` has been reviewed, and this corpus's translations are in "
                f"another language than its canonicals. {_REMEDY}"
            )
        if lost and not is_related(found.texts, texts):
            raise DragomanError(
                "The model in `out` has been reviewed on another corpus, and this one lacks the "
                f"sentences of {lost:,} reviewed concepts. Train on both together. {_REMEDY}"
            )
    note = f"Reviewed concepts that left the model, as their sentences left the corpus: {lost:,}."
    return kept, [*map(erasure.of_review, earlier.reviews)], [note] * bool(lost)
