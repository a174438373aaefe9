"""A review, recorded as edits to the exported phrasebook."""

from dataclasses import dataclass, field
from typing import Any, Literal

from dragoman.stored import Stored

Kind = Literal["translation", "drop", "merge", "paraphrase", "move", "answers"]
Key = tuple[Kind, str, str]


@dataclass
class Edit(Stored, tag="sheet_edit"):
    """One change to a phrasebook. A concept is named by its wording, as exported.

    | kind        | concept | text           | value                                              |
    | translation | name    |                | [wording, canonical, approved], or None if removed |
    | drop        | name    |                | whether it is dropped                              |
    | merge       | name    |                | the concept it is merged into, or None             |
    | paraphrase  | name    | the paraphrase | whether it is one                                  |
    | answers     | name    |                | the concepts that answer it                        |
    | move        |         | the utterance  | its concept, or None if it is set aside            |

    An approval is of one wording and one canonical, so the three change together.
    """

    kind: Kind
    concept: str
    text: str
    value: Any
    added: int | None = field(default=None, compare=False)  # the number of a reviewer's own row
    conflict: bool = field(default=False, compare=False)  # lost to another review's decision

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
            case "paraphrase", added:
                verb = "adds" if added else "removes"
                return f"{verb} the paraphrase {self.text!r} under {self.concept!r}"
            case "answers", names:
                return f"gives {self.concept!r} the answers {names}"
            case "merge", None:
                return f"leaves {self.concept!r} unmerged"
            case "merge", target:
                return f"merges {self.concept!r} into {target!r}"
            case _, None:
                return f"sets {self.text!r} aside"
        return f"puts {self.text!r} under {self.value!r}"


@dataclass
class Review(Stored, tag="taken_review"):
    """The edits that have been merged from one copy of one phrasebook."""

    origin: str  # the hash that identifies the exported phrasebook
    file: str | None  # which copy: a hash of its path. Format 1 did not record it.
    edits: list[Edit] = field(default_factory=list)  # those of its latest version
    past: list[Edit] = field(default_factory=list)  # those that a later version changed or undid
    absent: list[Edit] = field(default_factory=list)  # of a file that another copy overwrote
    digests: list[str] = field(default_factory=list)  # of the versions that format 1 merged

    def merged_edits(self) -> set[str]:
        """Return the identity of each edit that was ever merged without a conflict."""
        return {e.identity for e in [*self.edits, *self.past, *self.absent] if not e.conflict}
