"""The built-in stages of a turn, in the order of the default pipeline."""

from dragoman.hookspecs import Register, hookimpl
from dragoman_plugins.stages.consistency import Consistency
from dragoman_plugins.stages.language import SpokenLanguage, TextLanguage
from dragoman_plugins.stages.listening import Recognize, Rescore, RestoreText
from dragoman_plugins.stages.phrasebook import Phrasebook
from dragoman_plugins.stages.speaking import Speak
from dragoman_plugins.stages.translating import MT, Memory, Rerank


@hookimpl
def register_stage(register: Register) -> None:
    register("recognize", Recognize)
    register("rescore", Rescore)
    register("spoken_language", SpokenLanguage)
    register("restore_text", RestoreText)
    register("phrasebook", Phrasebook)
    register("memory", Memory)
    register("text_language", TextLanguage)
    register("mt", MT)
    register("rerank", Rerank)
    register("consistency", Consistency)
    register("speak", Speak)
