"""N-best lists, kept on disk so that no text is translated twice and an interrupted run resumes."""

import hashlib
import json
import os
import sqlite3
from collections.abc import Sequence
from contextlib import closing
from dataclasses import fields
from pathlib import Path
from typing import Any

from dragoman.data import Hypothesis
from dragoman.errors import file_error
from dragoman.hub import cache_dir, fingerprint
from dragoman.interfaces import Translator
from dragoman.progress import track

_BATCH = 512  # hypotheses between writes: the most work that an interruption loses
_PATIENCE = 60  # seconds to wait for another run's write


def cached_nbest(
    translator: Translator, texts: Sequence[str], source: str, target: str, n: int
) -> list[list[Hypothesis]]:
    """The translator's lists for these texts, in order.

    A translator whose answers depend on more than its options sets `cacheable = False`.
    """
    if not getattr(translator, "cacheable", True):
        return translator.nbest(texts, source, target, n)
    setting = [_identity(translator), source, target, n]
    keys = {text: hashlib.sha256(json.dumps([setting, text]).encode()).digest() for text in texts}
    path = cache_dir() / "nbest.sqlite"
    try:
        with closing(sqlite3.connect(path, timeout=_PATIENCE)) as db:
            db.execute("CREATE TABLE IF NOT EXISTS lists (key BLOB PRIMARY KEY, list TEXT)")
            lists = {text: _stored(db, key) for text, key in keys.items()}
            # Texts of like length make a batch with little padding.
            missing = sorted((text for text in keys if lists[text] is None), key=len)
            size = max(_BATCH // n, 1)
            for start in track(range(0, len(missing), size), f"Translating, {n}-best"):
                batch = missing[start : start + size]
                found = dict(zip(batch, translator.nbest(batch, source, target, n), strict=True))
                lists |= found
                with db:
                    rows = [(keys[text], _as_json(found[text])) for text in batch]
                    db.executemany("INSERT OR REPLACE INTO lists VALUES (?, ?)", rows)
    except sqlite3.Error as error:
        problem = f"the cache of n-best lists cannot be used ({error}). Delete it, and run again."
        raise file_error(path, None, problem) from error
    return [list(lists[text] or []) for text in texts]


def _identity(translator: Any) -> list[str]:
    """Its class and its options, with the content of any file or folder that an option names."""
    options = {field.name: getattr(translator, field.name) for field in fields(translator)}
    names = [value for value in options.values() if value and isinstance(value, str | Path)]
    paths = filter(os.path.exists, map(os.path.expanduser, names))
    kind = type(translator)
    return [kind.__module__, kind.__name__, repr(options), *(fingerprint(Path(p)) for p in paths)]


def _stored(db: sqlite3.Connection, key: bytes) -> list[Hypothesis] | None:
    rows = db.execute("SELECT list FROM lists WHERE key = ?", [key]).fetchall()
    return [Hypothesis(*entry) for entry in json.loads(rows[0][0])] if rows else None


def _as_json(hypotheses: list[Hypothesis]) -> str:
    return json.dumps([(hypothesis.text, float(hypothesis.score)) for hypothesis in hypotheses])
