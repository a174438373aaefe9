"""Language codes."""

import locale
import re
from functools import cache


def language_code(name: str) -> str:
    """Return the code for a name such as "German". Anything else stays as it is."""
    return _codes().get(name.lower(), name)


def is_language_code(text: str) -> bool:
    """Whether it is a two-letter language code, perhaps with a region or script: "de", "zh_CN"."""
    match = re.fullmatch(r"([a-z]{2})([-_][a-z]{2,4})?", text.lower())
    return bool(match and any(name.startswith(f"{match[1]}_") for name in locale.locale_alias))


@cache
def _codes() -> dict[str, str]:
    from stop_words import LANGUAGE_MAPPING

    return {name: code for code, name in LANGUAGE_MAPPING.items()}
