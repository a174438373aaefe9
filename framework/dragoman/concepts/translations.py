"""Selects one translation for each source text of a parallel corpus, and checks it."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field

import regex

from dragoman.concepts.inventory import sentence_key
from dragoman.corpus.alignment import misalignments
from dragoman.data import Utterance
from dragoman.interfaces import Verifier
from dragoman.progress import track
from dragoman.verification import explain
from dragoman.verification.mismatch import as_for_a_person

MIN_LEAD = 2  # a clear majority has more than this many rows for each row that differs
MAX_SHOWN = 5  # translations, of one conflict

_WORD = regex.compile(r"\w+")
_TERM = regex.compile(r"\p{L}{5,}")


@dataclass
class CorpusTranslations:
    """Each source text's translation, or else the reason why it has no usable one."""

    translations: dict[str, str] = field(default_factory=dict)
    problems: dict[str, str] = field(default_factory=dict)
    disputed: list[str] = field(default_factory=list)


def select_translations(
    utterances: Sequence[Utterance], source: str, target: str, verifier: Verifier
) -> CorpusTranslations:
    """Choose for each source the translation that has a clear majority and passes the check."""
    if for_people := getattr(verifier, "for_people", None):
        verifier = for_people()
    misaligned = {row for slip in misalignments(utterances) for row in slip.rows}
    votes: dict[str, Counter[str]] = defaultdict(Counter)
    result = CorpusTranslations()
    for row, u in enumerate(utterances):
        if u.text and u.translation and row in misaligned:
            result.problems[u.text] = _flag(u.text, u.translation, "It seems to be another row's.")
        elif u.text and u.translation:
            votes[u.text][u.translation] += 1
    variants = _variants([u.text for u in utterances if u.text], source, verifier)
    for texts in track([each for each in variants if any(t in votes for t in each)], "Checking"):
        counts = sum((votes[text] for text in texts), Counter[str]())
        groups = _variants(dict(counts.most_common()), target, verifier)
        tally = Counter({each[0]: sum(map(counts.__getitem__, each)) for each in groups})
        [(best, top)] = tally.most_common(1)
        for text in texts:
            mismatches = as_for_a_person(verifier.verify(text, best, source, target))
            result.problems.pop(text, None)
            if top > MIN_LEAD * (tally.total() - top) and not mismatches:
                result.translations[text] = best
            elif len(tally) == 1:
                result.problems[text] = _flag(text, best, explain(mismatches))
            else:
                shown = ", ".join(f"{each!r} ({n}×)" for each, n in tally.most_common(MAX_SHOWN))
                problem = f"Conflict: {text!r} is translated as {shown}. "
                problem += explain(mismatches) if mismatches else ""
                result.problems[text] = problem.strip()
                result.disputed.append(text)
    for text, problem in _copy_errors(result.translations).items():
        result.problems[text] = _flag(text, result.translations.pop(text), problem)
    return result


def _flag(text: str, translation: str, why: str) -> str:
    return f"Flagged: {text!r} is translated as {translation!r}, which fails the check. {why}"


def _variants(texts: Iterable[str], lang: str, verifier: Verifier) -> list[list[str]]:
    """Group the texts that differ only in case or a final stop, but not PET with pet."""
    groups: dict[str, list[list[str]]] = defaultdict(list)
    for text in dict.fromkeys(texts):
        alike = groups[sentence_key(text)]
        for group in alike:
            if not verifier.differences(text, group[0], lang):
                group.append(text)
                break
        else:
            alike.append([text])
    return [group for alike in groups.values() for group in alike]


def _copy_errors(translations: Mapping[str, str]) -> dict[str, str]:
    """Find translations copied from a similar source, by a term that only that source has.

    No word list knows every drug. But where "… to penicillin" gives "… gegen Penicillin", the same
    cannot be right for "… to ibuprofen".
    """
    sources = defaultdict(list)
    for text, translation in translations.items():
        sources[sentence_key(translation)].append((text, _WORD.findall(text.casefold())))
    errors = {}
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
                    errors[text] = f"It has {term!r} where the source has {word!r}."
    return errors
