"""Sessions under default settings, whose translator gives what a test tells it to."""

from contextlib import contextmanager
from dataclasses import dataclass
from functools import cache

from dragoman import hookimpl
from dragoman.data import Hypothesis
from dragoman.runtime.model import Model
from tests.third_party import installed

REPLIES = {}  # by target language


@dataclass
class Scripted:
    """Gives the same hypotheses for any text."""

    def nbest(self, texts, source, target, n):
        replies = REPLIES.get(target, [])
        return [[Hypothesis(text, -at) for at, text in enumerate(replies)] for _ in texts]


class Hooks:
    @hookimpl
    def register_translator(self, register):
        register("scripted", Scripted)


@contextmanager
def scripted():
    """Give a function that translates a text in a new session, with these hypotheses from MT."""

    @cache
    def model(source, target):
        return Model([source, target], {"dialog_lm": {"translator": {"name": "scripted"}}})

    def translate(text, translations, source, target, back=()):
        hypotheses = [translations] if isinstance(translations, str) else translations
        REPLIES.update({source: back, target: hypotheses})
        return model(source, target).session().translate(text, lang=source)

    with installed(Hooks()):
        yield translate
