"""Where a page is followed: an empty folder, a shell, a Python, and a throwaway environment."""

import os
import signal
import site
import socket
import subprocess
import sys
import sysconfig
import time
import venv
from contextlib import ExitStack, suppress
from itertools import count
from pathlib import Path

HERE = Path(__file__).parent
PATIENCE = 900  # seconds for a block, which may have to compile kernels or download a model
# Like prompt.py, this takes the path of one block after another, and marks each as done.
SHELL = """
set -e -o pipefail
while read -r _block; do
    source "$_block" </dev/null >>"$_block.out" 2>>"$_block.err"
    : >"$_block.done"
done
"""


class Desk(ExitStack):
    """On exit, it stops whatever the page started."""

    def __init__(self, home):
        super().__init__()
        self.home, self.folder = home, home / "page"
        self.folder.mkdir()
        self.python = _environment(home / "venv")
        self.env = os.environ | {
            "PATH": f"{self.python.parent}{os.pathsep}{os.environ['PATH']}",
            "VIRTUAL_ENV": str(home / "venv"),
            "PIP_NO_INDEX": "1",
            "PIP_NO_BUILD_ISOLATION": "0",  # pip reads 0 as "do not isolate"
            "PORT": str(self._port()),
            "OPENBLAS_NUM_THREADS": "1",  # pages are followed side by side
            "no_proxy": "127.0.0.1,localhost",
        }
        self._prompts, self._numbers = {}, count()

    def write(self, name, text):
        path = (self.folder / name).resolve()
        assert path.is_relative_to(self.folder.resolve()), f"{name} is outside the page's folder"
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(text, encoding="utf-8")

    def run(self, language, code, where):
        """Returns what the code printed."""
        block = self.home / f"block{next(self._numbers)}"
        out, err, done = (block.with_suffix(suffix) for suffix in (".out", ".err", ".done"))
        block.write_text(code, encoding="utf-8")
        prompt, deadline = self._prompt(language), time.monotonic() + PATIENCE
        print(block, file=prompt.stdin, flush=True)
        while not done.exists() and prompt.poll() is None and time.monotonic() < deadline:
            time.sleep(0.02)
        printed, errors = (path.read_text(encoding="utf-8") for path in (out, err))
        assert done.exists(), f"{where} failed:\n{code}\n{printed[-2000:]}\n{errors[-4000:]}"
        if language == "sh" and "pip " in code:
            self._prompts.pop("python", None)  # only a new Python sees a new plugin
        return printed

    def _prompt(self, language):
        if language not in self._prompts:
            python = [self.python, "-P", HERE / "prompt.py"]
            self._prompts[language] = prompt = subprocess.Popen(
                ["bash", "-c", SHELL] if language == "sh" else python,
                cwd=self.folder,
                env=self.env,
                stdin=subprocess.PIPE,
                text=True,
                start_new_session=True,
            )
            self.enter_context(prompt)
            self.callback(_stop, prompt)
        return self._prompts[language]

    def _port(self):
        """Linux lets a server listen on a port that we hold, and gives it to no one else."""
        holder = self.enter_context(socket.socket())
        holder.setsockopt(socket.SOL_SOCKET, socket.SO_REUSEADDR, 1)
        holder.bind(("127.0.0.1", 0))
        port = holder.getsockname()[1]
        if sys.platform != "linux":
            holder.close()
        return port


def _stop(prompt):
    with suppress(ProcessLookupError):
        os.killpg(prompt.pid, signal.SIGKILL)


def _environment(folder):
    """It sees our packages, but pip installs into it alone, and uninstalls nothing of ours."""
    venv.create(folder, symlinks=True)
    packages = Path(sysconfig.get_path("purelib", "venv", {"base": folder}))
    lines = (f"import site; site.addsitedir({ours!r})\n" for ours in site.getsitepackages())
    (packages / "outer.pth").write_text("".join(lines))
    python = folder / "bin/python"
    for name in "dragoman", "pip", "pytest":
        script = python.with_name(name)
        script.write_text(f'#!/bin/sh\nexec "{python}" -P -m {name} "$@"\n')
        script.chmod(0o755)
    return python
