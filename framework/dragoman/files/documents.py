"""Reads the text of a Word document."""

from io import BytesIO
from pathlib import Path

from dragoman.errors import DragomanError, file_error
from dragoman.files.text import read_bytes
from dragoman.files.workbooks import check_archive

# python-docx's own lists pass over tracked insertions, and over text in a content control.
_PARAGRAPHS = ".//w:p[not(ancestor::w:tbl or ancestor::w:txbxContent)]"
_RUNS = ".//w:r[not(ancestor::w:del or ancestor::w:moveFrom or ancestor::w:txbxContent)]"


def read_document(path: Path) -> list[tuple[int, str]]:
    """Read a .docx file's lines as (number from 1, text), with changes accepted and no tables."""
    import docx

    data = read_bytes(path)
    try:
        check_archive(path, data)
        body = docx.Document(BytesIO(data)).element.body
        paragraphs = ["".join(r.text for r in p.xpath(_RUNS)) for p in body.xpath(_PARAGRAPHS)]
    except (DragomanError, MemoryError):
        raise
    except Exception as error:  # python-docx lets through whatever the damage happens to raise
        problem = "this is not a readable .docx file. Open it, and save it as plain text."
        raise file_error(path, None, problem) from error
    return list(enumerate("\n".join(paragraphs).split("\n"), 1))
