"""WhatsApp's exported chats.

They are parsed here because the libraries for them must parse each date, which we never need,
and bring plotting and data-frame packages.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import ClassVar

import regex

from dragoman_plugins.readers.common.exports import Export, Message, under_headings

_DATE = (
    r"(?:\d{1,4}(?:[./-] ?\d{1,4}){1,2}\.?|\d{4}[年년] ?\d\d?[月월] ?\d\d?[日일]"
    r"|\d\d?\.?[ -]\p{L}{3,9}\.?,?[ -]\d{2,4}|\p{L}{3,9}\.? \d\d?,? \d{4})"
)
_TIME = r"\d\d?(?:[:.]| h )\d\d(?:[:.]\d\d)?"
_WORDS = r"(?:[^\d\[\]:–—-]|(?<=\p{L})-\b)"  # such as ", ", " klo " and " in the morning"
_STAMP = rf"(?:{_DATE}{_WORDS}{{1,16}}?{_TIME}|{_TIME}{_WORDS}{{1,16}}?{_DATE})"
_END = rf"(?:{_WORDS}{{0,20}}? [-–—]|(?: [APap][Mm])?:)"  # on Android, and on early iPhones
_HEADING = regex.compile(rf"(?P<stamp>\[{_STAMP}{_WORDS}{{0,20}}\]|{_STAMP}{_END}) ?(?P<rest>.*)")
_SENDER = regex.compile(r"(?:~ ?)?(?P<name>.{1,100}?) ?[:：](?: |$)(?P<text>.*)")
_QUOTES = regex.compile(r'["“”„«»]')
_DIRECTION = regex.compile(r"[\u200e\u200f\u202a-\u202e\u2066-\u2069]")
# An iPhone puts this mark before the app's own words. Android has none, and brackets most.
_IPHONES_MARK = "\u200e"
_EDITED = regex.compile(r" ?<[^\d<>]{5,60}>$")
_NOT_SAID = regex.compile(
    r"(?i)null|(?:image|video|audio|sticker|gif|document|contact card) omitted|<[^\d<>]{1,40}: .*>"
    r"|\S.{0,150}\.(?:jpe?g|png|webp|gif|mp[34]|opus|m4a|pdf|docx?|xlsx?|vcf|zip)"
    r"(?: \([^()]+\)| •.*)"
    r"|\w+ ?: https://maps\.google\.com/\S+|Missed (?:voice|video) call"
    r"|(?:This message was deleted|You deleted this message|Diese Nachricht wurde gelöscht"
    r"|Du hast diese Nachricht gelöscht|Ce message a été supprimé|Vous avez supprimé ce message"
    r"|Se eliminó este mensaje|Eliminaste este mensaje)\.?"
)


@dataclass
class WhatsApp(Export):
    """A WhatsApp chat, from Android or an iPhone, with its dates in any order and language."""

    layout: ClassVar[str] = "each message starts like '3/9/24, 9:10 AM - Ann Lee:'"

    @staticmethod
    def messages(lines: Sequence[str]) -> list[Message]:
        plain = [_plain(line) for line in lines]
        found = {n: match for n, line in enumerate(plain) if (match := _HEADING.fullmatch(line))}
        # A line inside a message may start with a date too, but seldom in the app's own form.
        forms = [_form(match["stamp"]) for match in found.values()]
        starts = [n for n, form in zip(found, forms, strict=True) if form == forms[0]]
        return [
            _message(n, lines[n], found[n], [_plain(line) for line in body])
            for n, body in under_headings(lines, starts)
        ]

    @classmethod
    def fits(cls, lines: Sequence[str], messages: Sequence[Message]) -> bool:
        named = sum(bool(message.speaker) for message in messages)
        return super().fits(lines, messages) and 4 * named >= len(messages)


def _plain(line: str) -> str:
    return " ".join(_DIRECTION.sub("", line).split())


def _form(stamp: str) -> str:
    """Reduce a time stamp to its numbers' places and the marks between them."""
    return regex.sub(r"[\p{L}\p{M}]+\.?|[\s–—-]", "", regex.sub(r"\d+", "0", stamp))


def _message(start: int, line: str, heading: regex.Match[str], body: list[str]) -> Message:
    sender = _SENDER.fullmatch(heading["rest"])
    # A notice has no sender, though a group's new subject may have a colon inside its quotes.
    if not sender or len(_QUOTES.findall(sender["name"])) % 2:
        return Message(start, None, "")
    first = sender["text"]
    if heading["stamp"].startswith("[") and _IPHONES_MARK in line:
        own = _plain(line.rpartition(_IPHONES_MARK)[2])
        if own == first or (line.startswith(_IPHONES_MARK) and first.endswith(own)):
            first = first.removesuffix(own)
    parts = (_EDITED.sub("", part).strip() for part in [first, *body])
    return Message(start, sender["name"], " ".join(p for p in parts if not _NOT_SAID.fullmatch(p)))
