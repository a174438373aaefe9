"""Parses language tags (BCP 47, and ISO 639's three-letter codes) for the whole framework."""

from collections.abc import Collection, Iterable
from functools import cache, lru_cache

from langcodes import Language, LanguageTagError
from langcodes.registry_parser import parse_registry

from dragoman.errors import unknown

UNDETERMINED = "und"


@lru_cache(maxsize=1024)
def _parse(tag: str) -> Language | None:
    try:
        return Language.get(tag.strip()).prefer_macrolanguage()
    except LanguageTagError:
        return None


def language_of(tag: str) -> str:
    """Return a tag's language by its shortest code: "en" for "en_US" and "eng", "zh" for "cmn".

    A corpus may name its languages freely, so a name that is no tag stands for itself.
    """
    parsed = _parse(tag)
    language = (parsed.language or UNDETERMINED) if parsed else tag.lower()
    return "no" if language == "nb" else language  # as in CLDR, Norwegian is Bokmål


def is_one_language(tag: str) -> bool:
    """Whether the tag names a language, and not a family such as "roa", nor "mul" or "und"."""
    parsed = _parse(tag)
    return bool(parsed and parsed.is_valid()) and language_of(tag) not in _collective()


@cache
def _collective() -> frozenset[str]:
    scopes = "collection", "special"
    return frozenset(entry["Subtag"] for entry in parse_registry() if entry.get("Scope") in scopes)


def same_language(a: str, b: str) -> bool:
    """Whether two tags name one language, whatever their regions and scripts."""
    return language_of(a) == language_of(b)


def closest(tag: str, offered: Iterable[str]) -> str | None:
    """Choose the offered tag that best matches `tag`; None if none is of its language.

    One that is spelled alike comes first, and then one that agrees in script and in region,
    stated or likely: "cmn_Hant" for "zh-TW".
    """
    alike = [other for other in offered if same_language(tag, other)]

    def agreement(other: str) -> tuple[bool, ...]:
        spelled = other.lower().replace("_", "-") == tag.lower().replace("_", "-")
        ours, theirs = _parse(tag), _parse(other)
        if not (ours and theirs):
            return (spelled,)
        a, b = ours.maximize(), theirs.maximize()
        return spelled, a.script == b.script, a.territory == b.territory

    return max(alike, key=agreement, default=None)


def require_closest(tag: str, offered: Collection[str]) -> str:
    """Choose as `closest` does, or raise an error that lists the offered tags."""
    if not (found := closest(tag, offered)):
        raise unknown("language", tag, offered)
    return found


def same_writing(a: str, b: str) -> bool:
    """Whether two tags name one language in one script, stated or likely."""
    return same_language(a, b) and script_of(a) == script_of(b)


def script_of(tag: str) -> str | None:
    """Return the ISO 15924 code of a tag's script, stated or likely."""
    parsed = _parse(tag)
    return parsed.maximize().script if parsed else None


def locale_of(tag: str) -> str | None:
    """Name the CLDR locale that is nearest to a tag; None if CLDR lacks its language."""
    from babel import localedata

    if not ((parsed := _parse(tag)) and is_one_language(tag)):
        return None
    language, full = language_of(tag), parsed.maximize()
    script = full.script if parsed.script or parsed.territory else None
    region = parsed.territory
    names = (language, script, region), (language, region), (language, script), (language,)
    candidates = ("_".join(map(str, parts)) for parts in names if all(parts))
    return next(filter(localedata.exists, candidates), None)


def name_of(tag: str) -> str:
    """Name a tag's language in English, or give the tag if CLDR lacks it."""
    from babel import Locale

    return Locale("en").languages.get(language_of(tag), tag)


def own_name_of(tag: str) -> str:
    """Name a tag's language, with any script or region, in itself; or give the tag, as above."""
    from babel import Locale

    locale = locale_of(tag)
    return (locale and Locale.parse(locale).display_name) or tag
