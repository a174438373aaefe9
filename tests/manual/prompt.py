"""A page's Python. It takes the path of one block after another, and marks each as done."""

import doctest
import os
import sys
from pathlib import Path
from types import ModuleType


def run(block, names):
    for number, suffix in (1, ".out"), (2, ".err"):
        with block.with_suffix(suffix).open("ab") as file:
            os.dup2(file.fileno(), number)
    code = block.read_text(encoding="utf-8")
    if code.startswith(">>>"):
        test = doctest.DocTestParser().get_doctest(code, names, block.name, None, 0)
        if doctest.DocTestRunner(optionflags=doctest.ELLIPSIS).run(test, clear_globs=False).failed:
            sys.exit(1)
        names |= test.globs
    else:
        exec(compile(code, block, "exec"), names)
    sys.stdout.flush()
    block.with_suffix(".done").touch()


if __name__ == "__main__":
    sys.path.insert(0, "")  # as at Python's own prompt
    ours, sys.modules["__main__"] = sys.modules["__main__"], ModuleType("__main__")
    for line in sys.stdin:
        run(Path(line.strip()), vars(sys.modules["__main__"]))
