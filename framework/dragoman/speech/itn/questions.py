"""Gives a spoken question its mark."""

from dragoman.languages import language_of, sentences
from dragoman.meaning.reading import read
from dragoman.speech.itn.alignment import SENTENCE_ENDS

_QUESTION_MARKS = "?？؟"


def with_question_marks(text: str, lang: str) -> str:
    """Turn the full stop after a sentence into a question mark, if its word order asks."""
    for sentence in sentences(text, lang):
        if sentence.endswith(".") and read(sentence[:-1], language_of(lang)).is_question:
            text = text.replace(sentence, f"{sentence[:-1]}?", 1)
    return text


def with_mark_of(heard: str, chosen: str) -> str:
    """End the chosen transcript with the question mark that the recogniser's own best has."""
    if not (heard and chosen and heard[-1] in _QUESTION_MARKS):
        return chosen
    return chosen.rstrip("".join(SENTENCE_ENDS)) + heard[-1]
