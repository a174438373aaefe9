"""A review as a set of edits against the sheet that was handed out."""

from __future__ import annotations

from dataclasses import dataclass, field
from typing import Any, Literal

from dragoman.stored import Stored

Kind = Literal["translation", "drop", "merge", "paraphrase", "move"]
Key = tuple[Kind, str, str]


@dataclass
class Edit(Stored, tag="sheet_edit"):
    """What a sheet says of one thing. A concept is named by its representative, as handed out.

    | kind        | concept | text           | value                                              |
    | translation | its     |                | [wording, canonical, approved], or None if removed |
    | drop        | its     |                | whether it is dropped                              |
    | merge       | its     |                | the concept that takes it in, or None              |
    | paraphrase  | its     | the paraphrase | whether it is one                                  |
    | move        |         | the utterance  | its concept, or None if it is set aside            |

    An approval is of one wording and one canonical, so the three change together.
    """

    kind: Kind
    concept: str
    text: str
    value: Any
    added: int | None = field(default=None, compare=False)  # the number of a reviewer's own row
    conflict: bool = field(default=False, compare=False)  # another review's decision holds instead

    @property
    def key(self) -> Key:
        return self.kind, self.concept, self.text

    @property
    def identity(self) -> str:
        return repr((self.key, self.value))

    def texts(self) -> list[str]:
        values = self.value if isinstance(self.value, list) else [self.value]
        return [text for text in [self.concept, self.text, *values] if isinstance(text, str)]

    def __str__(self) -> str:
        match self.kind, self.value:
            case "translation", [wording, canonical, approved]:
                verb = "approves" if approved else "has, unapproved,"
                return f"{verb} {canonical or 'no canonical'!r} for {wording!r}"
            case "translation", _:
                return f"removes {self.concept!r}"
            case "drop", dropped:
                return f"{'drops' if dropped else 'keeps'} {self.concept!r}"
            case "paraphrase", vouched:
                verb = "vouches for" if vouched else "strikes out"
                return f"{verb} {self.text!r} under {self.concept!r}"
            case "merge", None:
                return f"leaves {self.concept!r} unmerged"
            case "merge", target:
                return f"merges {self.concept!r} into {target!r}"
            case _, None:
                return f"sets {self.text!r} aside"
        return f"puts {self.text!r} under {self.value!r}"


@dataclass
class Review(Stored, tag="taken_review"):
    """What has been taken from one copy of one phrasebook."""

    origin: str  # which phrasebook
    file: str | None  # which copy: a hash of its path. Format 1 did not record it.
    edits: list[Edit] = field(default_factory=list)  # those of its latest version
    past: list[Edit] = field(default_factory=list)  # those that a later version changed or undid
    absent: list[Edit] = field(default_factory=list)  # of a file that another took the place of
    digests: list[str] = field(default_factory=list)  # of the versions that format 1 took

    def ever_taken(self) -> set[str]:
        return {e.identity for e in [*self.edits, *self.past, *self.absent] if not e.conflict}
