"""Tells the user what a reader left out of a file."""

from collections import defaultdict
from pathlib import Path

from dragoman.progress import tell


class Omissions:
    """Counts the items of a file that are left out, by reason."""

    def __init__(self, path: Path, items: str) -> None:
        self.path, self.items = path, items
        self.lines: dict[str, list[int]] = defaultdict(list)

    def add(self, reason: str, line: int) -> None:
        """Count an item. `reason` follows a number, as "unfinished" or "with a placeholder" do."""
        self.lines[reason].append(line)

    def tell(self) -> None:
        """Print the counts, if anything was left out."""
        counts = [f"{len(at):,} {why} (first in line {min(at)})" for why, at in self.lines.items()]
        if total := sum(map(len, self.lines.values())):
            tell(f"{self.path}: left out {total:,} of its {self.items}: {'; '.join(counts)}.")
