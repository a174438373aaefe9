"""What a job leaves in its folder, for the comparison and for a sweep that resumes."""

from __future__ import annotations

import json
import math
from dataclasses import asdict, dataclass, field
from pathlib import Path

from dragoman.evaluation.estimate import Estimate
from dragoman.files.outputs import write_whole

FILE = ".job.json"
COMPARISON = "comparison.html"  # in the sweep's folder


@dataclass
class JobRecord:
    sweep: str  # differs for each `dragoman run`, since a folder may hold earlier sweeps' jobs
    number: int
    folder: str
    overrides: dict[str, str]
    error: str | None = None
    inputs: str | None = None  # a hash of the settings, the data and the code
    outputs: str | None = None  # a hash of the folder, as the job left it
    title: str = ""
    corpus: str = ""  # how it was read and divided
    items: str = "items"  # what it was tested on: dialogs or utterances
    maximised: bool = False
    dev: float = math.nan
    estimates: list[Estimate] = field(default_factory=list)  # the headline figure first

    def write(self, folder: Path) -> None:
        write_whole(folder / FILE, json.dumps(asdict(self)).encode())

    @classmethod
    def read(cls, folder: Path) -> JobRecord | None:
        """Read a folder's record; None if it is missing or damaged, and the job then runs again."""
        try:
            fields = json.loads((folder / FILE).read_bytes())
            return cls(**fields | {"estimates": [Estimate(**e) for e in fields["estimates"]]})
        except (OSError, ValueError, TypeError, KeyError):
            return None


def records_of(sweep: str, folder: Path) -> list[JobRecord]:
    found = (JobRecord.read(path.parent) for path in folder.rglob(FILE))
    return sorted((r for r in found if r and r.sweep == sweep), key=lambda r: r.number)
