"""Translators, which turn text into n-best lists."""

from dragoman.hookspecs import Register, hookimpl
from dragoman_plugins.translators.chat import Chat
from dragoman_plugins.translators.finetuned import Finetuned
from dragoman_plugins.translators.nbest_file import NbestFile
from dragoman_plugins.translators.neural import Neural


@hookimpl
def register_translator(register: Register) -> None:
    register("neural", Neural)
    register("finetuned", Finetuned)
    register("openai", Chat)
    register("nbest_file", NbestFile)
