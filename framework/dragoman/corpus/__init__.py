"""Reads and validates corpora. The names here are for readers."""

from dragoman.corpus.moses import read_nbest
from dragoman.corpus.nbest import checked_nbest
from dragoman.corpus.records import dialogs_from_records, not_dialogs, utterances_from_records
from dragoman.corpus.validation import checked_clip, name_key, normalise_text

__all__ = [
    "checked_clip",
    "checked_nbest",
    "dialogs_from_records",
    "name_key",
    "normalise_text",
    "not_dialogs",
    "read_nbest",
    "utterances_from_records",
]
