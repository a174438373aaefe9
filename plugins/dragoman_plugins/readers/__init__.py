"""Readers: plugins that turn files into dialogs or utterances."""

from dragoman.hookspecs import Register, hookimpl
from dragoman_plugins.readers.banking77 import Banking77
from dragoman_plugins.readers.bcontrast import BConTrasT
from dragoman_plugins.readers.chat import Chat
from dragoman_plugins.readers.clinc150 import Clinc150
from dragoman_plugins.readers.jsonl import JsonLines
from dragoman_plugins.readers.kaldi import Kaldi
from dragoman_plugins.readers.lhotse import Lhotse
from dragoman_plugins.readers.moses import Moses
from dragoman_plugins.readers.sgd import SGD
from dragoman_plugins.readers.srt import SubRip
from dragoman_plugins.readers.table import Table
from dragoman_plugins.readers.text import Transcript
from dragoman_plugins.readers.textgrid import TextGrid
from dragoman_plugins.readers.webvtt import WebVTT


@hookimpl
def register_reader(register: Register) -> None:
    register("jsonl", JsonLines)
    register("table", Table)
    register("text", Transcript)
    register("chat", Chat)
    register("kaldi", Kaldi)
    register("lhotse", Lhotse)
    register("moses", Moses)
    register("srt", SubRip)
    register("textgrid", TextGrid)
    register("webvtt", WebVTT)
    register("sgd", SGD)
    register("bcontrast", BConTrasT)
    register("clinc150", Clinc150)
    register("banking77", Banking77)
