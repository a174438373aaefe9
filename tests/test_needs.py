"""With CI set, every way to skip for something missing is a failure."""

import os
import re
import subprocess
import sys
from pathlib import Path

import pytest

from dragoman.errors import DragomanError
from dragoman.extras import require
from tests.needs import skip_if_missing

FILES = {
    "test_module.py": "import pytest\npytest.importorskip('no_such_extra')",
    "folder/conftest.py": "import pytest\npytest.importorskip('no_such_extra')",
    "folder/test_inside.py": "def test_never_collected(): pass",
    "test_functions.py": """
import pytest, unittest
from tests.needs import shared

@pytest.fixture
def corpus(): return shared("no_such_corpus")

def test_fixture(corpus): pass

@pytest.mark.skipif(True, reason="no program")
def test_mark(): pass

def test_call(): pytest.skip("no model")

def test_allowed(): raise unittest.SkipTest("Does not apply: it gives no vectors.")
""",
}


@pytest.mark.parametrize(
    ("ci", "outcome"), [("", "6 skipped"), ("true", "1 failed, 1 skipped, 4 errors")]
)
def test_ci_allows_only_the_skips_of_checks_that_do_not_apply(tmp_path, pytestconfig, ci, outcome):
    assert pytestconfig.pluginmanager.has_plugin("tests.needs")
    (tmp_path / "folder").mkdir()
    for name, text in FILES.items():
        (tmp_path / name).write_text(text)
    env = os.environ | {"CI": ci, "PYTEST_DISABLE_PLUGIN_AUTOLOAD": "1"}
    env["PYTHONPATH"] = os.pathsep.join([str(Path(__file__).parents[1]), *sys.path])
    options = ["-q", "-p", "tests.needs", "--continue-on-collection-errors"]
    command = [sys.executable, "-m", "pytest", *options]
    done = subprocess.run(command, cwd=tmp_path, env=env, capture_output=True, text=True)
    assert re.search(rf"^{outcome} in ", done.stdout, re.MULTILINE), done.stdout


def test_only_what_is_missing_is_skipped():
    with pytest.raises(pytest.skip.Exception, match="no_such_extra"), skip_if_missing():
        require("no_such_extra", "mt")
    with pytest.raises(BaseException) as raised, skip_if_missing():
        raise DragomanError("The model cannot be converted.")
    assert raised.type is DragomanError
