"""Reads the text of a TMX or XLIFF segment, by what its inline codes stand for."""

import re
from collections.abc import Iterator, Mapping
from typing import Any

from dragoman.corpus.validation import normalise_text
from dragoman.files.markup import name_of

_SPANS = {"g", "pc", "hi"}  # formatting around text
_STARTS, _ENDS = {"bpt", "bx", "sc"}, {"ept", "ex", "ec"}
_CODES = _STARTS | _ENDS | {"it", "ut", "ph", "x"}  # what these hold is the document's markup
_DESCRIBING = "ctype", "type", "subType", "equiv-text", "equiv", "disp", "dispStart", "equivStart"
_DELETED = "x-sdl-deleted", "x-sdl-feedback-deleted"

# How HTML, Word, RTF, Trados and XLIFF's own types name a format.
_IS_ON = r"\b(?!\W{1,3}(?:false|off|no|0)\b)"
_RAISED = re.compile(rf"\bsup(?:er(?:script)?)?{_IS_ON}", re.IGNORECASE)
_STRUCK = re.compile(rf"\b[sd]?strike(?:through)?{_IS_ON}|line-through|<(?:s|del)>", re.IGNORECASE)
_FORMAT = re.compile(r"</?(?:[abius]|em|strong|span|font|su[bp]|del|cf)\b[^<>]*(?<!/)>", re.I)
_SPACE = re.compile(
    r"^(?:x-|xlf:|<|<w:|&|\\)?(?:[lpc]b|br|tab|line-?break|nbsp)(?:$|[ /;>])|^\s+$", re.I | re.M
)
_UNSEEN = re.compile(r"<(?:w:)?(?:bookmark|(?:soft|optional)-?hyphen)", re.IGNORECASE)

_SIGNS = "0123456789+-−–()n "
_SUPERSCRIPTS = str.maketrans(_SIGNS, "⁰¹²³⁴⁵⁶⁷⁸⁹⁺⁻⁻⁻⁽⁾ⁿ ")
_SEAM = "\0"  # where the format changes; no XML text holds it
_SPLIT_NUMBER = re.compile(r"[0-9]\0+[-−+]?[0-9]")


class Unusable(Exception):
    """A segment is left out of the memory. The message gives the reason."""


def text_of(segment: Any, codes: Mapping[str, str]) -> str:
    """Return a segment's text with its tracked changes accepted, or raise `Unusable`.

    `codes` has the markup, by id, of any codes that the file defines outside the segment.
    """
    formats: dict[Any, str] = {}  # the markup of each code that is open
    runs = []
    for element, is_start in _walk(segment):
        name, markup = name_of(element), _markup(element, codes)
        if element is segment:
            pass
        elif name in _SPANS:
            formats.update({element: markup}) if is_start else formats.pop(element, None)
            runs.append(_SEAM)
        elif name in _CODES and not is_start:
            runs.append(_apply(element, markup, formats))
        elif name == "cp" and is_start:  # a control character
            runs.append(" ")
        if is_start and _holds_text(element):
            runs.append(_formatted(element.text or "", "\n".join(formats.values())))
        elif not is_start and element is not segment:
            runs.append(_formatted(element.tail or "", "\n".join(formats.values())))
    if _SPLIT_NUMBER.search(text := "".join(runs)):  # it may be a power, or a footnote's number
        raise Unusable("with markup inside a number")
    return normalise_text(text.replace(_SEAM, ""))


def _walk(segment: Any) -> Iterator[tuple[Any, bool]]:
    """Yield each element at its start and at its end, but none inside a code or a deletion."""
    from lxml import etree

    for event, element in (walk := etree.iterwalk(segment, events=("start", "end"))):
        if event == "start" and not _holds_text(element):
            walk.skip_subtree()
        yield element, event == "start"


def _holds_text(element: Any) -> bool:
    is_deleted = element.get("mtype") in _DELETED or element.get("{MQXliff}tctype") == "del"
    return not is_deleted and name_of(element) not in _CODES


def _markup(element: Any, codes: Mapping[str, str]) -> str:
    """Join all that the file says of a code, a line for each."""
    reference = element.get("dataRef") or element.get("dataRefStart") or element.get("id")
    own = None if _holds_text(element) else element.text and (element.text.strip() or " ")
    return "\n".join(filter(None, [own, codes.get(reference), *map(element.get, _DESCRIBING)]))


def _apply(code: Any, markup: str, formats: dict[Any, str]) -> str:
    """Open or close a code's format, and return the text that stands for the code."""
    name = name_of(code)
    if _SPACE.search(markup):
        return " "
    if _UNSEEN.search(markup):
        return ""
    if name in ("ph", "x", "ut") and not _FORMAT.match(markup) and not _is_rtf(name, markup):
        raise Unusable("with a placeholder")
    pair = next(filter(None, map(code.get, ("i", "rid", "startRef", "id"))), code)
    if name in _ENDS or code.get("pos") in ("end", "close") or markup.startswith(("</", "}")):
        formats.pop(pair if pair in formats else next(reversed(formats), None), None)
    else:
        formats[pair] = markup
    return _SEAM


def _is_rtf(name: str, markup: str) -> bool:
    """Tell whether a code opens or closes a group of RTF, as in TMX from older tools."""
    return name == "ut" and (markup == "}" or (markup.startswith("{\\") and "}" not in markup))


def _formatted(text: str, markup: str) -> str:
    """Write raised figures as superscripts. Other raised text, as in "1st", needs no mark."""
    if text.strip() and _STRUCK.search(markup):
        raise Unusable("with words crossed out")
    if not _RAISED.search(markup):
        return text
    if set(text) <= set(_SIGNS):
        return text.translate(_SUPERSCRIPTS)
    if any(map(str.isdecimal, text)):
        raise Unusable("with markup inside a number")
    return text
