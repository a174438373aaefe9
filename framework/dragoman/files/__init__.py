"""Reads users' files, and writes a run's."""

from dragoman.files.documents import read_document
from dragoman.files.outputs import drafting, make_private, open_private
from dragoman.files.tables import Header, open_table
from dragoman.files.text import decode, read_bytes, read_json, read_lines, stem_of, suffix_of

__all__ = [
    "Header",
    "decode",
    "drafting",
    "make_private",
    "open_private",
    "open_table",
    "read_bytes",
    "read_document",
    "read_json",
    "read_lines",
    "stem_of",
    "suffix_of",
]
