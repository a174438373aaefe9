"""Readers: plugins that turn files into dialogs or utterances."""

from dragoman.hookspecs import Register, hookimpl
from dragoman_plugins.readers.banking77 import Banking77
from dragoman_plugins.readers.bcontrast import BConTrasT
from dragoman_plugins.readers.chat import ChatMessages
from dragoman_plugins.readers.clinc150 import Clinc150
from dragoman_plugins.readers.jsonl import JsonLines
from dragoman_plugins.readers.kaldi import Kaldi
from dragoman_plugins.readers.lhotse import Lhotse
from dragoman_plugins.readers.moses import Moses
from dragoman_plugins.readers.otter import Otter
from dragoman_plugins.readers.sgd import SGD
from dragoman_plugins.readers.srt import SubRip
from dragoman_plugins.readers.stm import Stm
from dragoman_plugins.readers.table import Table
from dragoman_plugins.readers.teams import Teams
from dragoman_plugins.readers.text import PlainText
from dragoman_plugins.readers.textgrid import TextGrid
from dragoman_plugins.readers.timestamped import Timestamped
from dragoman_plugins.readers.webvtt import WebVTT
from dragoman_plugins.readers.whatsapp import WhatsApp
from dragoman_plugins.readers.whisper import WhisperJson
from dragoman_plugins.readers.zoom import Zoom


@hookimpl
def register_reader(register: Register) -> None:
    # A file goes to the first that recognises it, or else to the first that has its suffix.
    register("jsonl", JsonLines)
    register("table", Table)
    register("text", PlainText)
    register("teams", Teams)
    register("zoom", Zoom)
    register("whatsapp", WhatsApp)
    register("otter", Otter)
    register("timestamped", Timestamped)
    register("chat", ChatMessages)
    register("whisper", WhisperJson)
    register("stm", Stm)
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
