"""Reads the text of a Word document."""

from io import BytesIO
from pathlib import Path

from dragoman.errors import DragomanError, file_error
from dragoman.files.text import read_bytes
from dragoman.files.workbooks import check_archive


def read_document(path: Path) -> list[tuple[int, str]]:
    """Read a .docx file's lines, outside its tables, as (number from 1, text)."""
    import docx

    data = read_bytes(path)
    try:
        check_archive(path, data)
        paragraphs = [paragraph.text for paragraph in docx.Document(BytesIO(data)).paragraphs]
    except (DragomanError, MemoryError):
        raise
    except Exception as error:  # python-docx lets through whatever the damage happens to raise
        problem = "this is not a readable .docx file. Open it, and save it as plain text."
        raise file_error(path, None, problem) from error
    return list(enumerate("\n".join(paragraphs).split("\n"), 1))
