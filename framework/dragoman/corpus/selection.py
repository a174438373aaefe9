"""Chooses what a phrasebook is made of: some speakers' turns, whole or sentence by sentence."""

from collections.abc import Mapping, Sequence
from dataclasses import replace

from dragoman.corpus.summary import speakers_of
from dragoman.corpus.validation import name_key
from dragoman.data import Utterance
from dragoman.errors import DragomanError, unknown
from dragoman.languages import sentences


def of_speakers(
    parts: Mapping[str, list[Utterance]], setting: object
) -> dict[str, list[Utterance]]:
    """Keep the utterances of the speakers in `setting`: a name, a list, or None for everyone.

    A held-out part that names no speakers stays whole.
    """
    if setting is None:
        return dict(parts)
    names = [str(name) for name in (setting if isinstance(setting, list) else [setting])]
    if not (present := speakers_of(parts["train"])):
        raise DragomanError(
            "`speaker` is set, and the corpus names no speakers. `dragoman inspect PATH` shows "
            "how it is read."
        )
    keys = set(map(name_key, present))
    for name in names or [""]:
        if name_key(name) not in keys:
            raise unknown("speaker", name, dict(present.most_common(30)))
    wanted = set(map(name_key, names))
    return {
        part: [u for u in each if name_key(u.speaker or "") in wanted]
        if speakers_of(each)
        else each
        for part, each in parts.items()
    }


def in_sentences(utterances: Sequence[Utterance], source: str, target: str) -> list[Utterance]:
    """Split utterances into sentences. One whose translation has another number stays whole."""
    found = []
    for u in utterances:
        texts = sentences(u.text, source)
        translations = sentences(u.translation, target) if u.translation else [""] * len(texts)
        if len(texts) < 2 or len(texts) != len(translations):
            found.append(u)
            continue
        found += [
            replace(u, id=f"{u.id}#{n}", text=text, translation=translation or None)
            for n, (text, translation) in enumerate(zip(texts, translations, strict=True), 1)
        ]
    return found
