"""The package as users get it: built and installed by pip, and run far from the checkout."""

import json
import shutil
import subprocess
import sys
import zipfile
from pathlib import Path
from shlex import quote

import pytest

from dragoman.cli import COMMANDS
from tests.manual.desk import Desk
from tests.needs import DOES_NOT_APPLY

pytestmark = pytest.mark.slow  # they install packages

ROOT = Path(__file__).parents[2]
# Each folder of the checkout that is installed, and where it goes.
PLACES = {
    "framework/dragoman": "dragoman",
    "plugins/dragoman_plugins": "dragoman_plugins",
    "conf": "dragoman/conf",
}
# As sitecustomize, this lists every file that a command opens, modules included.
SPY = """
import sys
log = open("../opened", "a", buffering=1)
sys.addaudithook(lambda event, args: event == "open" and print(args[0], file=log))
"""


@pytest.fixture(scope="module")
def sources():
    """What a commit of the working tree would hold."""
    if not (ROOT / ".git").exists():
        pytest.skip(f"{DOES_NOT_APPLY}: this is not a git checkout")
    if not shutil.which("git"):
        pytest.skip("git is not on PATH")
    command = ["git", "ls-files", "-z", "--cached", "--others", "--exclude-standard"]
    names = subprocess.check_output(command, cwd=ROOT, text=True).split("\0")
    return [Path(name) for name in names if (ROOT / name).is_file()]


@pytest.fixture(scope="module")
def wheel(tmp_path_factory):
    with Desk(home := tmp_path_factory.mktemp("wheel")) as desk:
        desk.run("sh", f"pip wheel --no-deps -w .. {quote(str(ROOT))}", "Building")
    [built] = home.glob("*.whl")
    return built


@pytest.fixture
def git_url(sources, tmp_path):
    for name in sources:
        (copy := tmp_path / "clone" / name).parent.mkdir(parents=True, exist_ok=True)
        shutil.copy(ROOT / name, copy)
    git = ["git", "-c", "user.name=tests", "-c", "user.email=tests@example.org"]
    for command in ["init"], ["add", "."], ["commit", "--no-gpg-sign", "-m", "All"]:
        subprocess.run([*git, *command], cwd=tmp_path / "clone", check=True, capture_output=True)
    return f"git+{(tmp_path / 'clone').as_uri()}"


def test_the_wheel_holds_both_packages_whole_and_nothing_else(wheel, sources):
    with zipfile.ZipFile(wheel) as archive:
        held = {name for name in archive.namelist() if ".dist-info/" not in name}
    assert held == {
        f"{place}/{name.relative_to(folder).as_posix()}"
        for folder, place in PLACES.items()
        for name in sources
        if name.is_relative_to(folder)
    }
    data = ["conf/config.yaml", "demo/dialogs.jsonl", "report/templates/report.html", "py.typed"]
    assert held >= {f"dragoman/{name}" for name in [*data, "server/static/index.html"]}


@pytest.mark.parametrize("source", ["wheel", "git_url"])
def test_an_install_runs_the_demo_from_an_empty_folder(source, request, tmp_path):
    named = quote(str(request.getfixturevalue(source)))
    with Desk(tmp_path) as desk:
        desk.run("sh", f"pip install --no-deps --ignore-installed {named}", "Installing")
        [packages] = (tmp_path / "venv").glob("lib/*/site-packages")
        lend_kernels(packages)
        (tmp_path / "sitecustomize.py").write_text(SPY)
        desk.run("sh", f"PYTHONPATH={quote(str(tmp_path))} dragoman run", "The demo")
    opened = [Path(line) for line in (tmp_path / "opened").read_text().splitlines()]
    assert packages / "dragoman/conf/config.yaml" in opened
    assert any(path.is_relative_to(packages / "dragoman_plugins") for path in opened)
    assert not [path for path in opened if any(path.is_relative_to(ROOT / f) for f in PLACES)]
    conditions = json.loads((desk.folder / "out/metrics.json").read_text())["conditions"]
    assert conditions["adapted"]["perplexity"] < conditions["baseline"]["perplexity"]
    assert (desk.folder / "out/report.html").is_file()


def lend_kernels(packages):
    """Saves numba from compiling again whatever it has compiled from the same source."""
    for folder, place in PLACES.items():
        for compiled in (ROOT / folder).rglob("__pycache__/*.nb[ic]"):
            cache = packages / place / compiled.parent.relative_to(ROOT / folder)
            source = f"{compiled.name.partition('.')[0]}.py"
            if (cache.parent / source).exists():
                shutil.copystat(compiled.parents[1] / source, cache.parent / source)
                shutil.copy(compiled, cache / compiled.name)


def imported_by(arguments):
    """The packages outside the standard library that a command imports."""
    code = (
        "import atexit, sys; before = set(sys.modules)\n"
        "atexit.register(lambda: print(*set(sys.modules) - before))\n"
        "from dragoman.cli import main; main(sys.argv[1:])"
    )
    output = subprocess.check_output([sys.executable, "-c", code, *arguments], text=True)
    *shown, modules = output.splitlines()
    assert shown[0].startswith("usage: dragoman")
    return {name.partition(".")[0] for name in modules.split()} - sys.stdlib_module_names


def test_help_imports_nothing_heavy():
    assert imported_by(["--help"]) == {"dragoman", "pluggy"}


@pytest.mark.parametrize("command", sorted(set(COMMANDS) - {"run", "plugins"}))
def test_nor_does_the_help_of_a_command_that_lists_no_plugins(command):
    assert imported_by([command, "--help"]) <= {"dragoman", "pluggy", "filelock"}
