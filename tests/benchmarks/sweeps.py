"""Sweeps with their shared stages, and resumed, beside the same sweeps with no cache."""

import tempfile
from pathlib import Path

from tests.benchmarks.measure import data_root, process, row

SWEEPS = {
    "dialogs": "corpus=bcontrast k=10,30",
    "concepts": "experiment=concepts corpus=clinc150 sample=paper clusterer=graph,vmf k=50,97",
}

if __name__ == "__main__":
    root = data_root(__doc__)
    for name, sweep in SWEEPS.items():
        with tempfile.TemporaryDirectory() as folder:
            run = ["-m", "dragoman", "run", "-m", *sweep.split(), f"corpus.root={root}"]
            process("-m", "dragoman", "run", f"out={folder}/demo")  # numba compiles, and caches
            plain, _ = process(*run, f"out={folder}/plain", "cache=false")
            for state in "shared", "resumed":
                row(f"{name}, {state}", process(*run, f"out={folder}/out")[0], "no cache", plain)
            kept = (path.stat().st_size for path in Path(folder, "out/.cache").rglob("*"))
            row("  the cache", sum(kept) / 2**20, unit="MB")
