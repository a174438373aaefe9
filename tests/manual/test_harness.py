"""A page that is wrong must fail."""

from contextlib import suppress
from importlib.metadata import distributions

import psutil
import pytest

from tests.manual.follow import follow
from tests.manual.test_pages import broken_links

pytestmark = pytest.mark.slow  # they follow the manual

PROJECT = """
project = { name = "from-a-page", version = "1" }
build-system = { requires = ["hatchling"], build-backend = "hatchling.build" }
"""
SERVER = """
import os, socket, time
listener = socket.create_server(("127.0.0.1", int(os.environ["PORT"])))
print(os.getpid(), flush=True)
time.sleep(600)
"""


def fence(info, *lines):
    return "\n".join([f"```{info}", *lines, "```\n"])


def followed(tmp_path, *parts):
    (tmp_path / "page.md").write_text("\n".join(parts))
    return follow(tmp_path / "page.md", tmp_path)


@pytest.mark.parametrize(
    ("text", "problem"),
    [
        (fence("sh", "false | cat", "true"), "page.md:1 failed"),
        (fence("python", "1 / 0"), "ZeroDivisionError"),
        (fence("python", ">>> 1 + 1", "3"), "Expected"),
        (fence("sh", "echo a; echo b") + fence("text output", "b", "a"), "'a' is not in its place"),
        (fence("bash", "true"), "would not run 'bash'"),
        (fence("sh nrun", "true"), "marks are"),
        ("    dragoman run\n", "in a fence"),
        (fence("json", "{oops}"), "not valid json"),
        (fence("sh norun", "if true"), "not valid sh"),
        (fence("sh norun", "pytest tests/gone.py"), "no tests/gone.py"),
        (fence("sh norun", "true && dragoman run -m \\", "lm.order=3,7"), "from 1 to 6"),
        ("Try `dragoman run clusterer=spkmean`.", "Did you mean 'spkmeans'"),
        (fence("sh", "dragoman serve out/model &"), r"\$PORT"),
    ],
)
def test_a_wrong_page_fails(tmp_path, text, problem):
    with pytest.raises(AssertionError, match=problem):
        followed(tmp_path, text)


def test_a_block_whose_needs_are_not_met_is_reported_and_the_rest_run(tmp_path):
    skipped = followed(tmp_path, fence('sh needs="no_such"', "false"), fence("sh", "touch ran"))
    assert skipped == ["page.md:1: no_such is not installed"] and (tmp_path / "page/ran").exists()


def test_a_page_leaves_no_package_and_no_server(tmp_path):
    followed(
        tmp_path,
        fence('toml title="p/pyproject.toml"', PROJECT),
        fence('python title="p/from_a_page.py"', SERVER),
        fence("sh", "pip install ./p", "mkfifo f", "python -m from_a_page >f &", "head -1 f >pid"),
    )
    assert "from-a-page" not in {package.name for package in distributions()}
    with suppress(psutil.NoSuchProcess):
        server = psutil.Process(int((tmp_path / "page/pid").read_text()))
        psutil.wait_procs([server], timeout=1)
        assert server.status() == psutil.STATUS_ZOMBIE


def test_broken_links_are_found(tmp_path):
    links = '[a](#the-k-key) [b](page.md#gone) [c](gone.md) [d](https://hydra.cc) <img src="e.png">'
    (tmp_path / "page.md").write_text(f"# The `k` key\n\n{links}\n")
    assert broken_links(tmp_path / "page.md") == ["page.md#gone", "gone.md", "e.png"]
