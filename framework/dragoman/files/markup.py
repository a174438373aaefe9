"""Parses users' XML files."""

import re
from collections.abc import Collection
from pathlib import Path
from typing import Any

from dragoman.errors import file_error
from dragoman.files.text import declared_encoding, decode

XML_LANG = "{http://www.w3.org/XML/1998/namespace}lang"
_DECLARATION = re.compile(r"\A\s*<\?xml\s[^<>]*>")
_OPENING = re.compile(rb"[\xef\xbb\xbf\xff\xfe\s\0]*<\0?[?!mtTx]")


def is_xml(data: bytes) -> bool:
    """Tell whether a file opens as TBX, TMX or XLIFF does, in UTF-8 or UTF-16."""
    return bool(_OPENING.match(data))


def parse_xml(path: Path, data: bytes, roots: Collection[str], advice: str) -> Any:
    """Parse a file whose root has one of these names. `advice` says what to give in its place."""
    from lxml import etree

    # An editor that saves in another encoding leaves the declaration, so the bytes come first.
    unmarked = {b"<\0": "utf-16-le", b"\0<": "utf-16-be"}.get(data[:2])
    text = decode(path, data, unmarked or declared_encoding(path, data))
    text = _DECLARATION.sub(lambda found: "\n" * found[0].count("\n"), text)
    parser = etree.XMLParser(
        resolve_entities="internal",
        remove_comments=True,
        remove_pis=True,
        huge_tree="<!ENTITY" not in text,  # Trados embeds the whole document, as one text
    )
    try:
        root = etree.fromstring(text.encode(), parser)
    except etree.XMLSyntaxError as error:
        problem = f"this is not well-formed XML ({error.msg.partition(', line')[0]})."
        raise file_error(path, error.lineno, f"{problem} Correct it, or {advice}.") from None
    if name_of(root).lower() not in roots:
        raise file_error(path, root.sourceline, f"its root is <{name_of(root)}>. Please {advice}.")
    return root


def name_of(element: Any) -> str:
    """Return an element's name, without its namespace."""
    return str(element.tag).rpartition("}")[2]
