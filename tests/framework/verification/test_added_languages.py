"""A package adds a language to the checks. Word lists are cached, so each test is a new process."""

import os
import subprocess
import sys

import pytest

pytestmark = pytest.mark.slow  # they install packages

HOOK = """
from pathlib import Path
from dragoman import hookimpl

@hookimpl
def add_language(add):
    for code in "so", "qaa", "de":  # with no dictionary; with no CLDR data either; built in
        add(code, Path(__file__).with_name("lists"))
"""
VERIFY = (
    "from dragoman.verification import verify; print([m.kind for m in verify(%r, %r, 'en', %r)])"
)


@pytest.fixture
def python(tmp_path):
    (tmp_path / "site/lists").mkdir(parents=True)
    (tmp_path / "site/lists/verification.toml").write_text('[negation]\nnot = "ha"\n')
    (tmp_path / "site/lists/meaning.toml").write_text('spellings = ["hello = salaan"]\n')
    (tmp_path / "site/acme_lists.py").write_text(HOOK)
    (info := tmp_path / "site/acme_lists-1.0.dist-info").mkdir()
    (info / "METADATA").write_text("Metadata-Version: 2.1\nName: acme-lists\nVersion: 1.0\n")
    (info / "entry_points.txt").write_text("[dragoman]\nacme = acme_lists\n")

    def run(*lines, installed=True):
        paths = [str(tmp_path / "site")] * installed + [os.environ.get("PYTHONPATH", "")]
        env = os.environ | {"PYTHONPATH": os.pathsep.join(filter(None, paths))}
        command = [sys.executable, "-c", "\n".join(lines)]
        done = subprocess.run(command, env=env, cwd=tmp_path, capture_output=True, text=True)
        return (done.stdout or done.stderr).splitlines()

    return run


def test_its_word_lists_are_used_and_leave_ours_alone(python):
    lines = [
        VERIFY % ("Do not eat.", "Cun hadda.", "so"),
        VERIFY % ("Do not eat.", "Cun hadda.", "qaa"),
        VERIFY % ("Do not eat.", "Ha cunin.", "so"),
        VERIFY % ("Do not eat.", "Essen Sie nicht.", "de"),
        "from dragoman.meaning import differences; print(not differences('salaan', 'hello', 'so'))",
    ]
    assert python(*lines) == ["['negation']", "['negation']", "[]", "[]", "True"]
    assert python(*lines, installed=False) == ["[]", "[]", "[]", "[]", "False"]


def test_a_model_that_had_the_lists_says_nothing_without_them(python):
    python(
        "import dragoman",
        "rows = [{'text': 'do not eat', 'translation': 'Ha cunin.'}] * 3 + ['hello there'] * 3",
        "settings = 'experiment=concepts featurizer=tfidf k=2 lang=en translation_lang=so out=out'",
        "dragoman.run(settings.split(), train=rows)",
    )
    ask = (
        "import dragoman; result = dragoman.load('out/model').session().translate('do not eat')",
        "print(result.text or result.problem)",
    )
    assert python(*ask) == ["Ha cunin."]
    assert python(*ask, installed=False) == [
        "verifier rules: install the package that adds the word lists for 'so'"
    ]


def test_a_broken_file_is_named(python, tmp_path):
    (tmp_path / "site/lists/verification.toml").write_text("[negation\n")
    assert "verification.toml: this is not TOML" in python(VERIFY % ("No.", "Ha.", "so"))[-1]


def test_a_partial_file_refuses_nothing_that_it_has_no_words_for(python):
    right = VERIFY % (
        "Take two tablets before breakfast.",
        "Qaado laba kiniin quraacda ka hor.",
        "so",
    )
    assert python(right) == ["[]"]
