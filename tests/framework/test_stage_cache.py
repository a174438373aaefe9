import multiprocessing
import os
import signal
import subprocess
import sys
import time
from dataclasses import dataclass

import numpy as np
import pytest

from dragoman.cache.keys import Unhashable, digest
from dragoman.data import Utterance
from dragoman.registry import build
from dragoman.stage_cache import caching_in, stage

FORK = multiprocessing.get_context("fork")


@stage
def squares(log, values, pause=0.0):
    with open(log, "a") as file:
        file.write("x")
    if os.environ.get("DIE"):
        os.kill(os.getpid(), signal.SIGKILL)
    time.sleep(pause)
    return values**2


def ask(folder, pause=0.0):
    with caching_in(folder / "cache"):
        assert squares(str(folder / "log"), np.arange(4), pause).tolist() == [0, 1, 4, 9]
    return len((folder / "log").read_text())


def test_concurrent_runs_compute_a_stage_once(tmp_path):
    runs = [FORK.Process(target=ask, args=(tmp_path, 0.3)) for _ in range(4)]
    for run in runs:
        run.start()
    for run in runs:
        run.join()
    assert [run.exitcode for run in runs] == [0] * 4
    assert ask(tmp_path, 0.3) == 1


def test_a_run_killed_inside_a_stage_blocks_nobody(tmp_path, monkeypatch):
    with monkeypatch.context() as doomed:
        doomed.setenv("DIE", "1")
        (run := FORK.Process(target=ask, args=(tmp_path,))).start()
        run.join()
    assert run.exitcode == -signal.SIGKILL
    assert [ask(tmp_path), ask(tmp_path)] == [2, 2]


@pytest.mark.parametrize("damage", ["cut short", "a changed number"])
def test_a_damaged_entry_is_made_again(tmp_path, damage):
    ask(tmp_path)
    [path] = tmp_path.rglob("*.zip")
    content, nine = path.read_bytes(), np.array([4, 9]).tobytes()
    changed = content.replace(nine, np.array([4, 8]).tobytes())
    path.write_bytes(content[:-9] if damage == "cut short" else changed)
    assert [ask(tmp_path), ask(tmp_path)] == [2, 2]


@stage
def unstorable(value):
    return {value}


def test_what_cannot_be_hashed_or_stored_is_just_computed(tmp_path):
    with caching_in(tmp_path):
        assert unstorable(1) == unstorable(1) == {1}
        assert unstorable(value := object()) == {value}


def test_different_content_has_different_hashes():
    square = np.arange(4).reshape(2, 2)
    values = [1, 1.0, "1", [1], [[1], 2], [[1, 2]], ["a", "b"], ["a;b"], {"a": 1}, [("a", 1)]]
    values += [square, square.T, square.ravel(), square.astype("f8"), square[:0], None]
    values += [Utterance("1", "a"), Utterance("1", "b")]
    values += [build("clusterer", {"name": "vmf", "restarts": n}) for n in (1, 2)]
    assert len({digest(value) for value in values}) == len(values)
    assert digest(square.T) == digest(square.T.copy())


def test_a_closure_has_no_hash():
    @dataclass
    class Local:
        pass

    for value in (lambda: 1), Local():
        with pytest.raises(Unhashable):
            digest(value)


def test_a_plugin_stands_for_the_files_that_it_names(tmp_path):
    plugin = build("featurizer", {"name": "embedding", "model": str(tmp_path)})
    before = digest(plugin)
    (tmp_path / "weights").write_text("new")
    assert digest(plugin) != before


def test_an_option_that_happens_to_name_the_root_folder_is_not_read():
    plugin = build("featurizer", {"name": "embedding", "model": "/"})
    assert digest(plugin) != digest(plugin)


def test_a_hash_is_the_same_in_another_process_until_the_code_is_edited(tmp_path):
    (tmp_path / "mine").mkdir()
    (tmp_path / "mine/__init__.py").write_text("def f(): pass")
    code = "import mine, dragoman.cache.keys as c; print(c.digest(mine.f, {'a': 1.5}))"
    hashes = []
    for helper in "a = 1", "a = 1", "a = 2":
        (tmp_path / "mine/helper.py").write_text(helper)
        hashes.append(subprocess.check_output([sys.executable, "-c", code], cwd=tmp_path))
    assert hashes[0] == hashes[1] != hashes[2]
