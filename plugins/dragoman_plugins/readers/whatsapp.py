"""WhatsApp's exported chats.

They are parsed here because the libraries for them must parse each date, which we never need,
and bring plotting and data-frame packages.
"""

import tomllib
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import ClassVar

import regex

from dragoman.corpus import normalise_text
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
# "<Media omitted>" is a whole message, and "<This message was edited>" a sentence after one.
_IN_BRACKETS = regex.compile(
    r"^<[^\d<>]{3,60}>$| ?<(?:\p{Lu}\p{Ll}* [^\d<>]{3,60}|\p{Lo}[^\d<>]{4,60})>$"
)
_POLL = regex.compile(r"[^\p{Ll}\d:]{2,20}:")
_OPTION = regex.compile(r"[^\p{Ll}\d:]{2,20}: .* \(\D{0,12}\d+\D{0,12}\)")  # with its votes
_NOT_SAID = regex.compile(
    r"(?i)null|(?:image|video|audio|sticker|gif|document|contact card) omitted|<[^\d<>]{1,40}: .*>"
    r"|\S.{0,150}\.(?:jpe?g|png|webp|gif|mp[34]|opus|m4a|pdf|docx?|xlsx?|vcf|zip)"
    r"(?: \([^()]+\)| •.*)"
    r"|[^:]{1,30}: https://maps\.google\.com/\?q=\S+"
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
    if _POLL.fullmatch(first) and any(map(_OPTION.fullmatch, body)):
        first, body = "", [part for part in body if not _OPTION.fullmatch(part)]
    parts = (_IN_BRACKETS.sub("", part).strip() for part in [first, *body])
    text = " ".join(part for part in parts if part and not _NOT_SAID.fullmatch(part))
    return Message(start, sender["name"], "" if _notice_key(text) in _notices() else text)


@cache
def _notices() -> frozenset[str]:
    listed = tomllib.loads(Path(__file__).with_name("whatsapp_notices.toml").read_text("utf-8"))
    return frozenset(_notice_key(notice) for notices in listed.values() for notice in notices)


def _notice_key(text: str) -> str:
    return normalise_text(text).casefold().rstrip(".。।")
