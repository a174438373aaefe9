"""Tries a translation model on a few sentences, since some that are published give nonsense."""

import tomllib
from importlib.resources import files

from babel.units import format_unit

from dragoman.languages import Language, language_of
from dragoman.verification import verify
from dragoman_plugins.translators.seq2seq import Seq2Seq

BEAM = 4
_QUANTITIES = (12, "length-kilometer"), (15, "duration-minute"), (40, "mass-kilogram")


def probes(lang: str) -> list[str]:
    """Give a language's probe sentences; if it has none, some quantities as CLDR writes them."""
    written = tomllib.loads(files(__package__).joinpath("probes.toml").read_text("utf-8"))
    if (code := language_of(lang)) in written or not (locale := Language.of(lang).locale):
        return written.get(code, [])
    return [format_unit(number, unit, "long", locale=locale) for number, unit in _QUANTITIES]


def failure(model: Seq2Seq, source: str, target: str) -> str | None:
    """Describe one wrong translation, if the check passes none for most of the probes."""
    texts = probes(source)
    lists = model.nbest(texts, source, target, BEAM, length_penalty=1.0) if texts else []
    wrong = [
        f"it translates {text!r} as {found[0].text[:80] if found else ''!r}"
        for text, found in zip(texts, lists, strict=True)
        if all(verify(text, hypothesis.text, source, target) for hypothesis in found)
    ]
    return wrong[0] if 2 * len(wrong) > len(texts) else None
