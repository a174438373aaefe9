"""Follows a page from top to bottom. `pages` says what each kind of block asks for."""

import json
import re
import subprocess
import tomllib

import yaml

from tests.manual.desk import Desk
from tests.manual.needs import HYDRA, lacking
from tests.manual.pages import ROOT, RUNNABLE, blocks, inlines

UNRUN = str(ROOT / "tests/manual/unrun.py")


def follow(page, home):
    """Returns why each block that was skipped could not run."""
    skipped, printed = [], ""
    unrun = [(span.content, at) for at, span in inlines(page) if span.type == "code_inline"]
    with Desk(home) as desk:
        for block in blocks(page):
            needs = block.marks.get("needs", "").replace(",", " ").split()
            if "title" in block.marks:
                desk.write(block.marks["title"], block.code)
            elif "output" in block.marks:
                _compare(block, printed)
            elif block.language not in RUNNABLE:
                _parse(block)
            elif "norun" in block.marks or (reason := _unmet(needs)):
                _parse(block)
                printed = None
                unrun += [(block.code, block.where)] if block.language == "sh" else []
                skipped += [] if "norun" in block.marks else [f"{block.where}: {reason}"]
            else:
                _check_addresses(block)
                printed = desk.run(block.language, block.code, block.where)
        # At the desk, since a command may name the page's own files and plugins.
        return skipped + _check_unrun(unrun, desk)


def _check_unrun(commands, desk):
    calls, skipped = "", []
    for code, where in commands:
        if re.search(r"dragoman\s|tests[/.]", code):
            extras = re.findall(rf"hydra/(?:launcher|sweeper)=({'|'.join(HYDRA)})", code)
            if reason := _unmet(extras):
                skipped.append(f"{where}: {reason}")
            else:
                calls += f"check({code!r}, {where!r})\n"
    if calls:
        setup = f"import runpy\ncheck = runpy.run_path({UNRUN!r})['check']\n"
        desk.run("python", setup + calls, "A command that is not run")
    return skipped


def _unmet(needs):
    return next(filter(None, map(lacking, needs)), None)


def _compare(block, printed):
    if printed is None:  # the block before did not run
        return
    lines = (" ".join(line.split()) for line in printed.splitlines())
    for wanted in filter(None, (" ".join(line.split()) for line in block.code.splitlines())):
        pattern = ".*".join(map(re.escape, wanted.split("...")))
        found = wanted == "..." or any(re.fullmatch(pattern, line) for line in lines)
        assert found, f"{block.where}: {wanted!r} is not in its place in:\n{printed}"


def _parse(block):
    try:
        if block.language == "sh":
            subprocess.run(["bash", "-n"], input=block.code, text=True, check=True)
        elif block.language == "python":
            compile(block.code, block.where, "exec")
        elif block.language in ("json", "jsonl"):
            rest = block.code
            while rest := rest.lstrip():
                rest = rest[json.JSONDecoder().raw_decode(rest)[1] :]
        elif block.language == "yaml":
            yaml.safe_load(block.code)
        elif block.language == "toml":
            tomllib.loads(block.code)
    except (subprocess.CalledProcessError, SyntaxError, ValueError, yaml.YAMLError) as error:
        raise AssertionError(f"{block.where} is not valid {block.language}: {error}") from error


def _check_addresses(block):
    """A fixed port may be another program's, so a page uses the $PORT that the desk holds."""
    problem = f"{block.where}: serve on, and call, only http://127.0.0.1:$PORT"
    for line in re.findall(r"dragoman serve.*", block.code.replace("\\\n", " ")):
        assert "--help" in line or ("PORT" in line and "--host" not in line), problem
    assert not re.search(r"(localhost|127\.0\.0\.1):\d", block.code), problem
