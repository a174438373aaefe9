"""Tokenizers, which normalise text and split it into tokens."""

from dragoman.hookspecs import Register, hookimpl
from dragoman_plugins.tokenizers.spoken import Spoken
from dragoman_plugins.tokenizers.whitespace import Whitespace
from dragoman_plugins.tokenizers.words import Words


@hookimpl
def register_tokenizer(register: Register) -> None:
    register("words", Words)
    register("whitespace", Whitespace)
    register("spoken", Spoken)
