"""What the benchmarks share."""

import argparse
import resource
import subprocess
import sys
import time
from contextlib import suppress
from pathlib import Path

import psutil


def data_root(description):
    parser = argparse.ArgumentParser(description=description)
    parser.add_argument("root", type=Path, help="the folder that holds the public corpora")
    return parser.parse_args().root


def cpu_time():
    """CPU seconds of this process and its finished children, which other jobs disturb less."""
    children = resource.getrusage(resource.RUSAGE_CHILDREN)
    return time.process_time() + children.ru_utime + children.ru_stime


def best_time(function, repeats=3, clock=time.perf_counter):
    """The least seconds over a few calls."""
    times = []
    for _ in range(repeats):
        start = clock()
        function()
        times.append(clock() - start)
    return min(times)


def best_times(functions, repeats=3, clock=time.perf_counter):
    """The same for several functions, which take turns, so that they meet the same disturbances."""
    rounds = [[best_time(function, 1, clock) for function in functions] for _ in range(repeats)]
    return [min(times) for times in zip(*rounds, strict=True)]


def process(*arguments):
    """Wall-clock seconds and peak gigabytes of a Python process and its workers, on Linux.

    Their memory is sampled each second, with shared pages counted once.
    """
    start, peak = time.perf_counter(), 0
    child = psutil.Popen([sys.executable, *map(str, arguments)], stdout=subprocess.DEVNULL)
    while child.poll() is None:
        with suppress(psutil.Error):
            family = [child, *child.children(recursive=True)]
            peak = max(peak, sum(each.memory_full_info().pss for each in family))
            child.wait(1)
    if child.returncode:
        raise SystemExit(f"{arguments} failed")
    return time.perf_counter() - start, peak / 2**30


def target(name, value, most):
    print(f"  {name:56}{value:10.4g}    at most {most:.4g}: {'met' if value <= most else 'MISSED'}")


def row(name, ours, peer=None, theirs=None, unit="s"):
    versus = f"  {peer}: {theirs:.4g} {unit}  ratio {ours / theirs:.2f}" if peer else ""
    print(f"{name:58}{ours:10.4g} {unit}{versus}", flush=True)
