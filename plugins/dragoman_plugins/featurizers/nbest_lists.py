"""What the featurizers of n-best lists share."""

from collections.abc import Sequence

from dragoman.errors import DragomanError
from dragoman.interfaces import Context


def translations(texts: Sequence[str], context: Context) -> list[list[str]]:
    """Return each text's n-best list, without the scores.

    A text with an empty list stands for itself, so that such texts do not all look alike.
    """
    if context.nbest is None:
        raise DragomanError(
            "This featurizer works on n-best lists, and there is no translator to give them. "
            "Set translator=neural or translator=nbest_file, or choose featurizer=tfidf."
        )
    lists = zip(texts, context.nbest(texts), strict=True)
    return [[hypothesis.text for hypothesis in found] or [text] for text, found in lists]
