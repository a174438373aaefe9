"""Commands that are really killed, or really run out of room, at every point of writing."""

import gc
import io
import os
import resource
import shutil
import signal
import sys
import traceback
from collections.abc import Callable
from dataclasses import dataclass
from functools import cache
from itertools import count
from pathlib import Path

import openpyxl
import pytest

import dragoman
from dragoman.cli import main
from dragoman.config.compose import compose_config, resolve
from dragoman.experiments import experiment, runner
from dragoman.files.ledger import write_output
from tests.samples import phrases, planted, write_jsonl

pytestmark = pytest.mark.slow  # they start many processes

SMALL = ["policy=static", "k=2", "lm.order=2", "out=out"]
CONCEPTS = ["experiment=concepts", "featurizer=tfidf", "k=5", "out=out"]
CHANGES = {"os.mkdir", "os.remove", "os.rename", "os.rmdir", "os.truncate", "fcntl.flock"}


@dataclass
class Case:
    """`command` turns what `state` gives from `old` into `new`."""

    command: Callable[[], int]
    state: Callable[[], object]

    def __post_init__(self):
        self.before = shutil.copytree("out", "before")
        self.old = self.state()
        for path in listing():
            os.utime(path, (0, 0))
        assert self.command() == 0
        self.new, self.files = self.state(), listing()
        written = [s for s in (p.stat() for p in self.files if p.is_file()) if s.st_mtime]
        # No room at all, and one byte too few for each file.
        self.sizes = sorted({0} | {max(status.st_size - 1, 0) for status in written})
        assert self.new != self.old

    def restore(self):
        shutil.rmtree("out")
        shutil.copytree(self.before, "out")

    def recovers(self):
        return self.command() == 0 and self.state() == self.new and listing() == self.files


def listing():
    return sorted(Path("out").rglob("*"))


def model_state():
    if not Path("out/model").exists():
        return None
    model = dragoman.load("out/model")
    if model.concepts:
        return model.session().translate("where does it hurt")
    return model.session().score("the fever is my ticket")


@cache
def trained(seed):
    result = dragoman.run([*SMALL, "out=null"], train=planted(9, seed))
    return result, runner.render(result), resolve(compose_config(SMALL))


def run(monkeypatch, earlier=True):
    """Training is done beforehand, so that each child has only the writing to do."""
    Path("out").mkdir()
    if earlier:
        trained(0)[0].model.save("out/model")
        write_output(Path("out/report.html"), b"earlier")
    result, page, config = trained(1)
    monkeypatch.setattr(experiment, "run", lambda *_: result)
    monkeypatch.setattr(runner, "render", lambda *_: page)
    sources = {"train": planted(9, 1)}
    monkeypatch.setattr("dragoman.cli.run.main", lambda _: runner.execute(config, sources))
    return Case(lambda: main(["run"]), model_state)


def first_run(monkeypatch):
    return run(monkeypatch, earlier=False)


def review(monkeypatch):
    dragoman.run(CONCEPTS, train=phrases())
    book = openpyxl.load_workbook("out/phrasebook.xlsx")
    header, *rows = book["concepts"].rows
    for row in rows:
        row[[cell.value for cell in header].index("canonical")].value = "Geändert."
    book.save("edited.xlsx")
    return Case(lambda: main(["review", "out/model", "edited.xlsx"]), model_state)


def export(monkeypatch):
    trained(0)[0].model.save("model")
    Path("out").mkdir()
    (arpa := Path("out/lm.arpa")).write_text("earlier")
    return Case(lambda: main(["export", "model", "--arpa", str(arpa)]), arpa.read_bytes)


def mix(monkeypatch):
    trained(0)[0].model.save("model")
    for n in "01":
        assert main(["export", "model", "--arpa", f"{n}.arpa", "--cluster", n]) == 0
    Path("dev.txt").write_text("the fever is my ticket\n")
    Path("out").mkdir()
    (arpa := Path("out/lm.arpa.gz")).write_text("earlier")
    command = ["mix", "0.arpa", "1.arpa", "--dev", "dev.txt", "--arpa", str(arpa)]
    return Case(lambda: main(command), arpa.read_bytes)


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    # It matters only to a power cut, and is most of the time. Its own test records the calls.
    monkeypatch.setattr(os, "fsync", lambda descriptor: None)


@pytest.fixture(params=[run, first_run, review, export, mix])
def case(request, monkeypatch):
    return request.param(monkeypatch)


def in_child(prepare, command):
    """Its exit status, or minus the signal that killed it; and its standard error."""
    reading, writing = os.pipe()
    if not (child := os.fork()):
        status = 99
        try:
            gc.freeze()  # so that the collection below sees only this command's garbage
            sys.stdout, sys.stderr = io.StringIO(), os.fdopen(writing, "w", 1)
            sys.unraisablehook = sys.__unraisablehook__
            prepare()
            status = command()
            gc.collect()
        except BaseException:
            traceback.print_exc()
        finally:
            os._exit(status)
    os.close(writing)
    with os.fdopen(reading) as pipe:
        errors = pipe.read()
    return os.waitstatus_to_exitcode(os.waitpid(child, 0)[1]), errors


def killing_at(step):
    steps = count()

    def hook(event, args):
        writes = event == "open" and args[2] & (os.O_WRONLY | os.O_RDWR)
        if (writes or event in CHANGES) and next(steps) == step:
            os.kill(os.getpid(), signal.SIGKILL)

    return lambda: sys.addaudithook(hook)


def limiting_files_to(size, action=signal.SIG_IGN):
    """A longer write fails. With SIG_DFL, it kills the process in the middle of the file."""

    def prepare():
        signal.signal(signal.SIGXFSZ, action)
        resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
        resource.setrlimit(resource.RLIMIT_FSIZE, (size, size))

    return prepare


def test_a_kill_at_any_step_leaves_old_or_new_and_the_next_run_tidies_up(case):
    seen = []
    for step in count():
        case.restore()
        status, errors = in_child(killing_at(step), case.command)
        if status == 0:
            break
        assert status == -signal.SIGKILL, errors
        seen.append([case.old, case.new].index(case.state()))
        assert case.recovers(), step
    assert seen[0] == 0 and seen[-1] == 1 and seen == sorted(seen)


def test_a_kill_within_a_file_does_the_same(case):
    for size in case.sizes[::4]:
        case.restore()
        status, errors = in_child(limiting_files_to(size, signal.SIG_DFL), case.command)
        assert status == -signal.SIGXFSZ, errors
        assert case.state() in (case.old, case.new) and case.recovers(), size


def test_a_full_disk_gets_one_line_and_leaves_the_old_and_no_debris(case):
    for size in case.sizes:
        case.restore()
        status, errors = in_child(limiting_files_to(size), case.command)
        assert status == 1 and errors.count("\n") == 1 and "cannot write here" in errors, errors
        assert case.state() == case.old, size
        assert not list(Path("out").rglob("*draft*")) and len(list(Path().glob("out/*/arr*"))) < 2
    assert case.recovers()


@pytest.mark.parametrize("overrides", [SMALL, CONCEPTS], ids=["dialog_lm", "concepts"])
def test_a_whole_run_on_a_full_disk_gets_one_line(overrides):
    write_jsonl(Path("train.jsonl"), planted(9) if overrides is SMALL else phrases())
    command = ["run", "corpus.train=train.jsonl", *overrides]
    assert main(command) == 0
    old = model_state()
    for size in 0, 2000:
        status, errors = in_child(limiting_files_to(size), lambda: main([*command, "seed=1"]))
        assert status == 1 and errors.count("\n") == 1 and "cannot write here" in errors, errors
        assert model_state() == old


def test_everything_is_on_the_disk_before_it_is_renamed_in(case):
    """What a power cut needs: each file is flushed before its rename, and its folder after."""

    def audited():
        flushed, owed = set(), set()

        def flush(descriptor):
            flushed.add(inode := os.fstat(descriptor).st_ino)
            owed.discard(inode)

        def hook(event, args):
            if event == "os.rename" and ".draft" not in str(args[1]):
                source, target = map(Path, args[:2])
                assert all(p.stat().st_ino in flushed for p in [source, *source.rglob("*")]), source
                assert target.name != "manifest.json" or not owed
                if target.exists():
                    flushed.discard(target.stat().st_ino)  # its number may be used again
                owed.add(target.parent.stat().st_ino)

        os.fsync = flush
        sys.addaudithook(hook)
        return case.command() or len(owed) or int(not flushed)

    case.restore()
    assert in_child(lambda: None, audited) == (0, "")
