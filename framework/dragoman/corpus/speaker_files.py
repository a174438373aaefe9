"""Merges the files that each hold one speaker's side of a conversation."""

import re
from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import replace
from itertools import combinations, pairwise
from pathlib import Path

from dragoman.data import Dialog
from dragoman.errors import file_error

MAX_SPEAKERS = 12
# Of the overlap that unrelated recordings would have. People who talk together take turns.
MAX_OVERLAP = 0.5

_PART = re.compile(r"([-_./ ]*)([^-_./ ]+)")
_SERIAL = re.compile(r"(?!sp|ch)\D*\d+", re.IGNORECASE)  # "02" or "visit2", but not "speaker2"
_PLACES = -1, 0, -2  # of the speaker among a name's parts: visit_ann, ann_visit, visit_ann.en

Sides = dict[str, Dialog]  # by the part of the file's name that differs


def merge_speaker_files(
    folder: Path, dialogs: Sequence[Dialog], forced: bool | None
) -> list[Dialog] | None:
    """Return a folder's dialogs with each conversation's sides merged; None if it has no sides.

    Sides are timed files of one speaker, whose names differ in one part, and which take turns.
    `forced` overrules that last test.
    """
    if forced is False:
        return None
    monologues = [d for d in dialogs if d.times and len({t.speaker for t in d.turns} - {None}) < 2]
    groupings = [found for place in _PLACES if (found := _grouped(monologues, place))]
    if forced and not groupings:
        problem = "no two timed files of one speaker have names that differ in one part."
        raise file_error(folder, None, f"{problem} Name them like visit1_guest and visit1_clerk.")
    likely = [g for g in groupings if forced or _alternate(g) or _are_roles(g)]
    if not (best := min(likely, key=_overlap, default=None)):
        return None
    if not forced and _overlap(best) > MAX_OVERLAP:
        if not (roles := next(filter(_are_roles, likely), None)):
            return None
        one, other, *_ = (side.id for side in next(iter(roles.values())).values())
        raise file_error(
            folder,
            None,
            f"{one!r} and {other!r} are named like two sides of a conversation, but their times "
            "overlap. Add corpus.speaker_files=true to merge such files, or "
            "corpus.speaker_files=false to keep them apart.",
        )
    whole = {name: _merged(name, sides) for name, sides in best.items()}
    name_of = {side.id: name for name, sides in best.items() for side in sides.values()}
    kept = (whole.pop(name_of[d.id], None) if d.id in name_of else d for d in dialogs)
    return list(filter(None, kept))


def _grouped(monologues: Sequence[Dialog], place: int) -> dict[str, Sides]:
    """Group files by their names without the part at `place`, and keep the groups of several."""
    groups: dict[str, Sides] = defaultdict(dict)
    for dialog in monologues:
        if len(parts := _PART.findall(dialog.id)) >= max(-place, 1):
            _, speaker = parts.pop(place)
            groups["".join(map("".join, parts)).lstrip("-_./ ")][speaker] = dialog
    return {name: sides for name, sides in groups.items() if 1 < len(sides) <= MAX_SPEAKERS}


def _are_roles(groups: dict[str, Sides]) -> bool:
    """Whether the parts that differ are words, and recur from one group to the next."""
    counts = Counter(speaker for sides in groups.values() for speaker in sides)
    return all(count > 1 and not _SERIAL.fullmatch(name) for name, count in counts.items())


def _alternate(groups: dict[str, Sides]) -> bool:
    """Whether in most groups somebody speaks again after another, unlike in a recording's parts."""

    def returns(sides: Sides) -> bool:
        order = sorted((time, name) for name, side in sides.items() for time in side.times)
        return sum(a != b for (_, a), (_, b) in pairwise(order)) >= len(sides)

    return 2 * sum(map(returns, groups.values())) > len(groups)


def _overlap(groups: dict[str, Sides]) -> float:
    """Divide the time in which two sides both speak by what chance would give, a·b/length."""
    both = chance = 0.0
    for sides in groups.values():
        for one, other in combinations(sides.values(), 2):
            edges = sorted(
                (time, step, side)
                for side, dialog in enumerate((one, other))
                for span in dialog.times
                for time, step in zip(span, (1, -1), strict=True)
            )
            speaking, spoken = [0, 0], [0.0, 0.0]
            for (time, step, side), (until, _, _) in pairwise(edges):
                speaking[side] += step
                spoken = [
                    s + (until - time) * (n > 0) for s, n in zip(spoken, speaking, strict=True)
                ]
                both += (until - time) * (min(speaking) > 0)
            chance += spoken[0] * spoken[1] / ((edges[-1][0] - edges[0][0]) or 1)
    return both / chance if chance else 1.0


def _merged(name: str, sides: Sides) -> Dialog:
    """Interleave the turns by time. The files' names name the speakers, unless the files do."""
    own = [next((t.speaker for t in side.turns if t.speaker), None) for side in sides.values()]
    speakers = own if len(set(own) - {None}) == len(own) else list(sides)
    timed = [
        (time, replace(turn, speaker=speaker))
        for speaker, side in zip(speakers, sides.values(), strict=True)
        for time, turn in zip(side.times, side.turns, strict=True)
    ]
    times, turns = zip(*sorted(timed, key=lambda pair: pair[0]), strict=True)
    return Dialog(name or "+".join(sides), turns, times=times)
