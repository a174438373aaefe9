"""Removes transcribers' tags, such as [laughs] and <NOISE/>, which are not words."""

import re
from functools import cache

from dragoman.languages import Language, languages_with_files, words
from dragoman.verification import may_be_drug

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
    rf"[\[<{{] ?(?:no[ _-](?:speech|audio|sound)|(?P<event>{_EVENT}))(?:,? {_TIME})? ?[\]>}}]"
    rf"|\( ?(?:{_UNHEARD})(?:,? {_TIME})? ?\)|\*(?:{_UNHEARD})\*"
    rf"|\[{_TIME}(?: --> {_TIME})?\]|<[a-z_]{{1,30}} ?/>",
    re.IGNORECASE,
)
# <UNSURE>words</UNSURE> and ((words)) mark what the transcriber doubts. The words stay.
_AROUND = re.compile(r"<([A-Za-z_]{1,30})>([^<>]*)</\1>|\(\(([^()]*)\)\)")
# The symbols of the LDC's and Kaldi's corpora, SpeechDat, GigaSpeech and whisper.cpp.
_SYMBOL = re.compile(
    r"spn|nsn|(?:lip ?)?smack|click|dtmf|ring|prompt|hes|u[hm]|mn|sta|int|spk|fil|lg|br|ns|cg|ls"
    r"|other|comma|period|questionmark|exclamationpoint|speaker_turn|_\w+_",
    re.IGNORECASE,
)
_BRACKETED = re.compile(r"\[[^\d\[\]]{1,60}\]|<[^\d\s<>][^\d<>]{0,40}>|\{[^\d{}]{1,40}\}")
_CAPTIONED = re.compile(r"\[[^\d\[\]]+\](?!:)|(?:^|(?<=^-)|(?<=^- ))\([^\d()]+\)$", re.MULTILINE)
_UNFINISHED = re.compile(r"[\w,;][ \0]*(\n?)[ \0]*\Z")
_ANY_MARK = re.compile(r"[\[<{(*]")
_REMOVED = "\0"  # no text holds it
_BEFORE_MARK = re.compile(r"\s*\0[\s\0]*(?=[.,;:!?](?!\w))")


def without_tags(text: str, is_speech_corpus: bool = False) -> str:
    """Remove time stamps, XML tags, and brackets that name a noise or unheard speech.

    A speech corpus's own symbols go too, as does a bracket that stands outside any sentence.
    """
    if not _ANY_MARK.search(text):
        return text
    left = _AROUND.sub(lambda m: m[2] or m[3] or _REMOVED, text)
    left = _CERTAIN.sub(lambda m: m[0] if _is_critical(m["event"] or "") else _REMOVED, left)
    if is_speech_corpus:
        left = _BRACKETED.sub(lambda m: _REMOVED if _SYMBOL.fullmatch(m[0][1:-1]) else m[0], left)
        left = _BRACKETED.sub(lambda m: _REMOVED if _is_description(m) else m[0], left)
    if left == text:
        return text
    left = " ".join(_BEFORE_MARK.sub("", " ".join(left.split())).replace(_REMOVED, " ").split())
    return left if any(map(str.isalnum, left)) else ""


def without_sounds(cue: str) -> str:
    """Remove the descriptions of sounds from a subtitle's lines."""
    return _CAPTIONED.sub(lambda m: "" if _is_description(m) else m[0], cue)


def _is_description(bracket: re.Match[str]) -> bool:
    """Tell whether a bracket describes a sound: it is no part of a sentence, as "[NAME]" is."""
    text, start, end = bracket.string, *bracket.span()
    before = _UNFINISHED.search(text[max(start - 40, 0) : start])
    after = text[end : end + 40].lstrip(f" {_REMOVED}")[:1]
    # A line that starts with a capital does not go on with the sentence above it.
    follows = before and not (before[1] and bracket[0][1].isupper())
    leads = after.islower() or after.isdigit() or after == ","
    return not (follows or leads or _is_critical(bracket[0]))


def _is_critical(text: str) -> bool:
    """Tell whether words hold a negation or a drug, and so are more than a sound's name."""
    found = words(text.lower())
    is_noise = len(found) == 1 and re.fullmatch(_NOISE, found[0])  # "unclear" is a negation too
    return not is_noise and any(word in _negators() or may_be_drug(word) for word in found)


@cache
def _negators() -> frozenset[str]:
    """List every language's words for "not", since a file need not say which it is in."""
    listed = (word for code in languages_with_files() for word in Language.of(code).negators)
    return frozenset(word for word in listed if len(word) > 1)
