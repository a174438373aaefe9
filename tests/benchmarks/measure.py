"""What the benchmarks share."""

import argparse
import os
import subprocess
import sys
import time
from pathlib import Path


def data_root(description):
    parser = argparse.ArgumentParser(description=description)
    parser.add_argument("root", type=Path, help="the folder that holds the public corpora")
    return parser.parse_args().root


def best_time(function, repeats=3):
    """The least wall-clock seconds over a few calls."""
    times = []
    for _ in range(repeats):
        start = time.perf_counter()
        function()
        times.append(time.perf_counter() - start)
    return min(times)


def process(*arguments):
    """Wall-clock seconds and peak gigabytes of a Python process of its own."""
    start = time.perf_counter()
    child = subprocess.Popen([sys.executable, *map(str, arguments)], stdout=subprocess.DEVNULL)
    _, status, usage = os.wait4(child.pid, 0)
    if status:
        raise SystemExit(f"{arguments} failed")
    return time.perf_counter() - start, usage.ru_maxrss / 2**20


def row(name, ours, peer=None, theirs=None, unit="s"):
    versus = f"  {peer}: {theirs:.4g} {unit}  ratio {ours / theirs:.2f}" if peer else ""
    print(f"{name:58}{ours:10.4g} {unit}{versus}", flush=True)
