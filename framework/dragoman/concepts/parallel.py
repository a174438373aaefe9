"""Settles which of a corpus's own translations may be said."""

from __future__ import annotations

from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field

import regex

from dragoman.alignment import slips
from dragoman.concepts.inventory import folded
from dragoman.data import Utterance
from dragoman.meaning import differences
from dragoman.progress import track
from dragoman.verification import explain, verify

MIN_LEAD = 2  # a clear majority has more than this many rows for each row that differs
MAX_SHOWN = 5  # translations, of one conflict

_WORD = regex.compile(r"\w+")
_TERM = regex.compile(r"\p{L}{5,}")


@dataclass
class Parallel:
    """By source text: its one translation, or else why none of its translations may be said."""

    translations: dict[str, str] = field(default_factory=dict)
    problems: dict[str, str] = field(default_factory=dict)
    disputed: list[str] = field(default_factory=list)


def settle(utterances: Sequence[Utterance], source: str, target: str) -> Parallel:
    """A source's translation is the one that has a clear majority of its rows, and passes."""
    slipped = {row for slip in slips(utterances) for row in slip.rows}
    votes: dict[str, Counter[str]] = defaultdict(Counter)
    parallel = Parallel()
    for row, u in enumerate(utterances):
        if u.text and u.translation and row in slipped:
            parallel.problems[u.text] = _flag(
                u.text, u.translation, "It seems to be another row's."
            )
        elif u.text and u.translation:
            votes[u.text][u.translation] += 1
    spellings = _spellings([u.text for u in utterances if u.text], source)
    for texts in track([each for each in spellings if any(t in votes for t in each)], "Checking"):
        counts = sum((votes[text] for text in texts), Counter[str]())
        alike = _spellings([translation for translation, _ in counts.most_common()], target)
        rivals = Counter({each[0]: sum(map(counts.__getitem__, each)) for each in alike})
        [(best, most)] = rivals.most_common(1)
        for text in texts:
            mismatches = verify(text, best, source, target)
            parallel.problems.pop(text, None)
            if most > MIN_LEAD * (rivals.total() - most) and not mismatches:
                parallel.translations[text] = best
            elif len(rivals) == 1:
                parallel.problems[text] = _flag(text, best, explain(mismatches))
            else:
                shown = ", ".join(f"{each!r} ({n}×)" for each, n in rivals.most_common(MAX_SHOWN))
                problem = f"Conflict: {text!r} is translated as {shown}. "
                parallel.problems[text] = (
                    problem + (explain(mismatches) if mismatches else "")
                ).strip()
                parallel.disputed.append(text)
    for text, problem in _miscopied(parallel.translations).items():
        parallel.problems[text] = _flag(text, parallel.translations.pop(text), problem)
    return parallel


def _flag(text: str, translation: str, why: str) -> str:
    return f"Flagged: {text!r} is translated as {translation!r}, which fails the check. {why}"


def _spellings(texts: Iterable[str], lang: str) -> list[list[str]]:
    """The texts, grouped where only case or a final stop parts them: but not PET with pet."""
    groups: dict[str, list[list[str]]] = defaultdict(list)
    for text in dict.fromkeys(texts):
        alike = groups[folded(text)]
        if same := next((each for each in alike if not differences(text, each[0], lang)), None):
            same.append(text)
        else:
            alike.append([text])
    return [group for alike in groups.values() for group in alike]


def _miscopied(translations: Mapping[str, str]) -> dict[str, str]:
    """Sources that have another's translation, with a term in it that is that other's alone.

    No word list knows every drug. But where "… to penicillin" gives "… gegen Penicillin", the same
    cannot be right for "… to ibuprofen".
    """
    sources = defaultdict(list)
    for text, translation in translations.items():
        sources[folded(translation)].append((text, _WORD.findall(text.casefold())))
    found = {}
    for translation, group in sources.items():
        terms = set(_TERM.findall(translation))
        frames = {
            (*words[:i], "", *words[i + 1 :]): word
            for _, words in group
            for i, word in enumerate(words)
            if word in terms
        }
        for text, words in group if frames else ():
            for i, word in enumerate(words):
                term = frames.get((*words[:i], "", *words[i + 1 :]))
                if term and not word.startswith(term) and not term.startswith(word):
                    found[text] = f"It has {term!r} where the source has {word!r}."
    return found
