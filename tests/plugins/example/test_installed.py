"""The example and some broken packages, installed by pip and used from the command line."""

import json
import os
import re
import shutil
import subprocess
import sys
from functools import cache
from pathlib import Path

import pytest

from tests.samples import planted, write_jsonl

pytestmark = pytest.mark.slow  # they install packages

ROOT = Path(__file__).parents[3]
EXAMPLE = ROOT / "plugins/example"
FILES = ["pyproject.toml", "dragoman_chargrams.py", "test_chargrams.py"]

CLUSTERER = """
from __future__ import annotations
from dataclasses import dataclass, field
import dragoman

@dataclass
class Mine:
    takes = "vectors"
    {}
    def cluster(self, data, k, context):
        raise RuntimeError("this one ran")

@dragoman.hookimpl
def register_clusterer(register):
    register({})
"""
# By entry point: its source, and what is said of it.
BROKEN = {
    "needy": ("import no_such_library", "failed to load: .*No module named 'no_such_library'"),
    "quitter": ("raise SystemExit('no licence')", "failed to load: SystemExit: no licence"),
    "garbled": ("def (", r"failed to load: SyntaxError: .*\(garbled.py, line 1\)"),
    "cancelled": ("raise BaseException('stop')", "failed to load: BaseException: stop"),
    "unmarked": ("def register_clusterer(register): ...", "failed to load: .*@dragoman.hookimpl"),
    "misspelt": (
        "import dragoman\n@dragoman.hookimpl\ndef register_cluster(register): ...",
        "failed to load: .*unknown hook 'register_cluster'",
    ),
    "spkmeans": (CLUSTERER.format("", "'spkmeans', Mine"), "is ignored: dragoman .* has taken"),
    "instance": (CLUSTERER.format("", "'instance', Mine()"), "is ignored: it must be a class"),
    "vague": (CLUSTERER.format("takes = None", "'vague', Mine"), "is ignored: .*variable `takes`"),
    "untyped": (CLUSTERER.format("x: Gone = 1", "'untyped', Mine"), "is ignored: .*NameError"),
    "failing": (
        CLUSTERER.format("x: int = field(default_factory=lambda: 1 // 0)", "'failing', Mine"),
        "is ignored: .*ZeroDivisionError",
    ),
    "exotic": (CLUSTERER.format("x: complex = 1j", "'exotic', Mine"), "has options that Hydra"),
}
# It claims the tags of two classes that the run below stores.
SQUATTER = """
from dragoman.stored import Stored
class Bank(Stored, tag="bank"): ...
class Words(Stored, tag="words"): ...
"""


def run(*arguments, cwd, path):
    env = os.environ | {"PYTHONPATH": os.pathsep.join(map(str, path))}
    command = [sys.executable, "-P", "-m", *map(str, arguments)]
    return subprocess.run(command, cwd=cwd, env=env, capture_output=True, text=True)


@pytest.fixture(scope="module")
def home(tmp_path_factory):
    """Both packages are installed in its folder `site`, with no index to look anything up in."""
    home = tmp_path_factory.mktemp("installed")
    shutil.copytree(EXAMPLE, home / "example", ignore=shutil.ignore_patterns("__pycache__", ".*"))
    (package := home / "acme/acme").mkdir(parents=True)
    (package / "__init__.py").write_text(SQUATTER)
    for name, (source, _) in BROKEN.items():
        (package / f"{name}.py").write_text(source)
    (home / "acme/pyproject.toml").write_text(
        '[build-system]\nrequires = ["hatchling"]\nbuild-backend = "hatchling.build"\n'
        '[project]\nname = "acme"\nversion = "1.0"\n[project.entry-points.dragoman]\n'
        + "".join(f'{name} = "acme.{name}"\n' for name in BROKEN)
    )
    flags = "--no-deps", "--no-index", "--no-build-isolation", "--no-compile", "--target=site"
    done = run("pip", "install", *flags, "./example", "./acme", cwd=home, path=[])
    assert done.returncode == 0, done.stderr
    write_jsonl(home / "train.jsonl", planted(24))
    return home


@cache
def dragoman(home, command):
    return run("dragoman", *command.split(), cwd=home, path=[home / "site"])


@pytest.fixture(scope="module")
def trained(home):
    chosen = "featurizer=chargrams featurizer.length=3 policy=posterior k=3"
    return dragoman(home, f"run corpus.train=train.jsonl {chosen}")


def test_the_tutorial_builds_this_package_in_under_40_lines():
    page = (ROOT / "docs/writing-plugins.md").read_text(encoding="utf-8")
    blocks = dict(re.findall(r'```\w+ title="chargrams/(.+?)"\n(.*?)```', page, re.DOTALL))
    assert blocks == {name: (EXAMPLE / name).read_text(encoding="utf-8") for name in FILES}
    assert {path.name for path in EXAMPLE.glob("*.*") if path.is_file()} == set(FILES)
    assert sum(bool(line) for code in blocks.values() for line in code.splitlines()) < 40


def test_the_example_is_listed_with_its_option(home):
    listed = dragoman(home, "plugins")
    assert listed.returncode == 0
    entry = (
        r"featurizer=chargrams  \(dragoman-chargrams 0.1.0\)\n.*character.*\n +featurizer.length=4"
    )
    assert re.search(entry, listed.stdout)


def test_the_example_passes_its_own_suite(home):
    done = run("pytest", "-q", "example", cwd=home, path=[home / "site"])
    assert done.returncode == 0 and "8 passed, 1 skipped" in done.stdout, done.stdout


def test_the_example_runs_beside_broken_plugins(home, trained):
    assert trained.returncode == 0, trained.stderr
    metrics = json.loads((home / "out/metrics.json").read_text())
    assert "featurizer:chargrams(length=3)" in metrics["signature"]
    assert metrics["conditions"]["adapted"]["change"] < -0.03
    assert "clusterer 'spkmeans' from acme 1.0 is ignored" in trained.stderr
    assert "needy" not in trained.stderr


def test_a_bad_option_is_one_clear_error(home):
    done = dragoman(home, "run featurizer=chargrams featurizer.length=0 out=demo")
    assert done.returncode == 1
    assert done.stderr == "dragoman: featurizer chargrams: length must be at least 1, not 0\n"


@pytest.mark.parametrize("name", BROKEN)
def test_a_broken_plugin_is_reported_by_name(home, name):
    said = f"'{name}' from acme 1.0 {BROKEN[name][1]}"
    assert re.search(said, dragoman(home, "plugins").stdout)


def test_a_run_that_asks_for_one_says_why_it_is_missing(home):
    name = "needy"
    done = dragoman(home, f"run clusterer={name}")
    assert done.returncode == 1 and "Traceback" not in done.stderr
    assert re.search(
        f"Unknown clusterer '{name}'.*'{name}' from acme 1.0 {BROKEN[name][1]}", done.stderr
    )


def test_a_stored_model_says_which_plugin_it_needs(home, trained, tmp_path):
    export = "dragoman", "export", "out/model", "--arpa", tmp_path / "lm.arpa"
    assert run(*export, cwd=home, path=[home / "site"]).returncode == 0
    needs = "needs featurizer 'chargrams' from dragoman-chargrams 0.1.0. Install it."
    uninstalled = run(*export, cwd=home, path=[])
    assert uninstalled.returncode == 1 and uninstalled.stderr.endswith(f"{needs}\n")
    (tmp_path / "dragoman_chargrams.py").write_text("import no_such_library")
    broken = run(*export, cwd=home, path=[tmp_path, home / "site"])
    assert needs in broken.stderr
    assert "'chargrams' from dragoman-chargrams 0.1.0 failed to load" in broken.stderr
