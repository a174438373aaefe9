import json
import os
import signal
import subprocess
import sys
import threading
import time
from unittest.mock import Mock

import psutil
import pytest

from dragoman import parallel
from dragoman.config.compose import compose_config, resolve
from dragoman.errors import DragomanError
from dragoman.experiments import runner
from dragoman.parallel import parallel_map, using_workers
from dragoman.progress import tell
from dragoman.registry import registry
from dragoman_plugins.policies.cache import Cache
from tests.samples import planted, write_jsonl

pytestmark = [
    pytest.mark.usefixtures("nothing_downloaded"),
    pytest.mark.skipif(sys.platform != "linux", reason="only Linux has workers"),
]

# Counts the forks, to show that the run with workers had any.
RUN = """
import os, sys, dragoman
os.register_at_fork(after_in_parent=lambda: print("fork"))
dragoman.run(sys.argv[1:])
"""


@pytest.fixture
def three_workers(monkeypatch):
    """Other tests may have left an engine or a thread in this process."""
    monkeypatch.setattr(parallel, "_THREADED_LIBRARIES", set())
    earlier, threads = set(threading.enumerate()), threading.enumerate
    monkeypatch.setattr(threading, "enumerate", lambda: [t for t in threads() if t not in earlier])
    with using_workers(3):
        yield


def processes():
    return set(parallel_map(lambda _: os.getpid(), range(7), ""))


def test_one_worker_and_three_write_the_same_files(tmp_path):
    train = write_jsonl(tmp_path / "train.jsonl", planted(24, bilingual=True))
    written = []
    for workers in 1, 3:
        out = tmp_path / str(workers)
        overrides = [f"corpus.train={train}", f"workers={workers}", f"out={out}"]
        printed = subprocess.check_output([sys.executable, "-c", RUN, *overrides], text=True)
        assert ("fork" in printed) == (workers > 1)
        # The manifest names the arrays' folder by the hash of its content.
        names = "metrics.json", "model/manifest.json", "clusters.jsonl", "report.html"
        written.append([(out / name).read_text() for name in names])
    assert written[0] == written[1]
    assert json.loads(written[0][0])["languages"]["en"]["ablation"]


def test_results_keep_their_order_and_notices_arrive(three_workers, capsys):
    assert parallel_map(lambda n: tell(f"item {n}") or n * n, range(7), "") == [
        n * n for n in range(7)
    ]
    assert sorted(capsys.readouterr().err.splitlines()) == [f"item {n}" for n in range(7)]
    assert parallel_map(str, [], "") == []
    assert len(processes()) == 3


def test_nested_calls_share_the_workers(three_workers):
    assert len(set().union(*parallel_map(lambda _: processes(), range(3), ""))) == 3
    assert len(parallel_map(lambda _: processes(), range(1), "")[0]) == 3


def test_a_workers_error_is_raised_as_it_is(three_workers):
    with pytest.raises(ZeroDivisionError):
        parallel_map(lambda n: 1 / n, [2, 1, 0], "")


def test_what_a_worker_cannot_deliver_is_computed_here(three_workers, monkeypatch):
    assert [f() for f in parallel_map(lambda n: lambda: n, range(3), "")] == [0, 1, 2]
    parent = os.getpid()

    def killed(n):
        return n if os.getpid() == parent else os.kill(os.getpid(), signal.SIGKILL)

    assert parallel_map(killed, range(3), "") == [0, 1, 2]
    monkeypatch.setattr(os, "fork", Mock(side_effect=OSError("Cannot allocate memory")))
    assert processes() == {parent}


def test_an_interrupt_leaves_no_worker_behind(three_workers):
    def work(n):
        if n == 0:
            raise KeyboardInterrupt
        time.sleep(600)

    before = psutil.Process().children()
    with pytest.raises(KeyboardInterrupt):
        parallel_map(work, range(3), "")
    assert set(psutil.Process().children()) <= set(before)


def test_nothing_is_forked_where_that_is_unsafe(three_workers, monkeypatch):
    with monkeypatch.context() as patch:
        patch.setattr(sys, "platform", "darwin")
        assert processes() == {os.getpid()}
    with monkeypatch.context() as patch:
        patch.setattr(parallel, "_THREADED_LIBRARIES", {"pytest"})
        assert processes() == {os.getpid()}
    done = threading.Event()
    threading.Thread(target=done.wait).start()
    found = processes()
    done.set()
    assert found == {os.getpid()}


def workers(*overrides):
    config = resolve(compose_config(overrides))
    return runner._workers(config["workers"], config)


def test_a_plugin_is_forked_only_if_it_says_so(monkeypatch):
    assert workers("workers=4") == 4
    monkeypatch.delattr(Cache, "fork_safe")
    assert workers("workers=4") == 1
    monkeypatch.setattr(Cache, "fork_safe", True, raising=False)
    assert workers("workers=4") == 4
    assert workers("workers=4", "clusterer=sklearn") == workers("workers=4", "threads=2") == 1


def test_every_built_in_plugin_that_training_uses_says_whether_it_can_be_forked():
    plugins = [p for kind in runner.FORKED_KINDS for p in registry().plugins[kind].values()]
    ours = [p for p in plugins if p.cls.__module__.startswith("dragoman_plugins.")]
    assert [p.name for p in ours if not p.cls.fork_safe] == ["sklearn"]


def test_a_job_keeps_to_the_cores_that_its_launcher_gave_it(monkeypatch):
    monkeypatch.setattr(runner, "cpu_count", lambda: 6)
    monkeypatch.delenv("OMP_NUM_THREADS", raising=False)
    assert workers() == 6
    monkeypatch.setenv("OMP_NUM_THREADS", "2")
    assert workers() == 2
    with pytest.raises(DragomanError, match="workers must be"):
        workers("workers=0")
