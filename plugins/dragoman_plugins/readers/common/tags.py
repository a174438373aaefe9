"""Removes transcribers' tags, such as [laughs] and <NOISE/>, which are not words."""

import re

_UNHEARD = (
    "inaudible|unintelligible|indiscernible|indistinct|cross-? ?talk|laughs|laughter|chuckles|sighs"
    "|coughs|applause|unverständlich|lacht|hustet|seufzt|rires?|incompréhensible"
)
_NOISE = (
    "laugh(?:ing)?|cough(?:ing)?|sigh|sneezes?|sniffs?|breath(?:es|ing)?|(?:clears|clearing) throat"
    "|cries|crying|unclear|unk|unin|noises?|pause|silence|sil|music|static|beeps?|rings|ringing"
    "|phonetic|sic|blank_audio|lachen|husten|geräusche?|musik|stille|toux|tousse|bruits?|musique"
)
_WORD = r"[^\W\d_]{1,20}"
_TIME = r"\d{1,2}:\d\d(?:[:.,]\d{1,3}){0,2}"
# A noise is a tag's last word: "[background noise]" is one, and "[cough syrup]" is not.
_EVENT = (
    rf"(?:{_WORD}[ _-]){{0,3}}(?:{_NOISE}"
    rf"|(?:{_UNHEARD}|overlap(?:ping)?|foreign|(?:door|music|phone)(?= \w+(?:s|ing)\b))"
    rf"(?:[ _-]{_WORD}){{0,3}})"
)
_CERTAIN = re.compile(
    rf"[\[<{{] ?{_EVENT}(?:,? {_TIME})? ?[\]>}}]"
    rf"|\( ?(?:{_UNHEARD})(?:,? {_TIME})? ?\)|\*(?:{_UNHEARD})\*"
    rf"|\[{_TIME}(?: --> {_TIME})?\]|<[a-z_]{{1,30}} ?/>",
    re.IGNORECASE,
)
# <UNSURE>words</UNSURE> and ((words)) mark what the transcriber doubts. The words stay.
_AROUND = re.compile(r"<([A-Za-z_]{1,30})>([^<>]*)</\1>|\(\(([^()]*)\)\)")
_BRACKETED = re.compile(r"\[[^\d\[\]]{1,60}\]|<[^\d\s<>][^\d<>]{0,40}>|\{[^\d{}]{1,40}\}")
_ANY_MARK = re.compile(r"[\[<{(*]")
_REMOVED = "\0"  # no text holds it
_BEFORE_MARK = re.compile(r"\s*\0[\s\0]*(?=[.,;:!?](?!\w))")


def without_tags(text: str, every_bracket: bool = False) -> str:
    """Remove time stamps, XML tags, and brackets that name a noise or unheard speech.

    In a speech corpus's formats, any bracket without a digit is a tag: that is `every_bracket`.
    Elsewhere "[NAME]" or "[not]" may be meant.
    """
    if not _ANY_MARK.search(text):
        return text
    left = _CERTAIN.sub(_REMOVED, _AROUND.sub(lambda m: m[2] or m[3] or _REMOVED, text))
    if every_bracket:
        left = _BRACKETED.sub(_REMOVED, left)
    if left == text:
        return text
    left = " ".join(_BEFORE_MARK.sub("", " ".join(left.split())).replace(_REMOVED, " ").split())
    return left if any(map(str.isalnum, left)) else ""
