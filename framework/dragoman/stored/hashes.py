"""The hashes that a model records, so that a later run can tell whether something has changed."""

import hashlib
import os
from collections.abc import Iterable
from pathlib import Path

from dragoman.data import Dialog

DEMO_FILE = "demo"  # stands for the hash of the demo's path, which differs among installations


def digest(value: object, length: int = 12) -> str:
    """Hash a value by its repr. Models and workbooks hold the result, so it must never change."""
    return hashlib.sha256(ascii(value).encode()).hexdigest()[:length]


def path_hash(source: object) -> str:
    """Hash a file's path, which may hold a person's name. Empty for any other source."""
    if not (source and isinstance(source, str | Path)):
        return ""
    return hashlib.sha256(os.fsencode(Path(source).expanduser().resolve())).hexdigest()[:12]


def text_hash(dialogs: Iterable[Dialog]) -> str:
    """Hash what dialogs say, which is what a rescorer or a restorer may hold of them."""
    texts = [(turn.text, turn.translation) for dialog in dialogs for turn in dialog.turns]
    return digest(texts, 16)
