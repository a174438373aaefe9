"""Files to a corpus."""

from dragoman.hookspecs import Register, hookimpl
from dragoman_plugins.readers.banking77 import Banking77
from dragoman_plugins.readers.bcontrast import BConTrasT
from dragoman_plugins.readers.clinc150 import Clinc150
from dragoman_plugins.readers.jsonl import JsonLines
from dragoman_plugins.readers.sgd import SGD
from dragoman_plugins.readers.table import Table
from dragoman_plugins.readers.text import Transcript


@hookimpl
def register_reader(register: Register) -> None:
    register("jsonl", JsonLines)
    register("table", Table)
    register("text", Transcript)
    register("sgd", SGD)
    register("bcontrast", BConTrasT)
    register("clinc150", Clinc150)
    register("banking77", Banking77)
