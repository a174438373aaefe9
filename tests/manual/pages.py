"""The manual's pages, and what each of their code blocks asks for.

| fence                  | what the tests do                                                     |
|------------------------|-----------------------------------------------------------------------|
| sh, python             | Run it. A page has one shell and one Python; `>>>` makes a doctest    |
| ANY title="path"       | Write it to that file                                                 |
| sh needs="mt curl"     | Run it if these extras (with their models), modules or programs exist |
| sh norun, norun="why"  | Check its syntax, the tests it names, and each `dragoman run` in it   |
| text output            | Find its lines in what the block before it printed; `...` is any text |
| text, json, yaml, …    | An illustration. JSON, YAML and TOML must parse                       |

Anything else is an error, and so is an indented block.
"""

import shlex
from dataclasses import dataclass
from pathlib import Path

from markdown_it import MarkdownIt

ROOT = Path(__file__).parents[2]
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").rglob("*.md"))]
RUNNABLE = {"sh", "python"}
ILLUSTRATIONS = {
    "text",
    "json",
    "jsonl",
    "yaml",
    "toml",
    "csv",
    "tsv",
    "xml",
    "mermaid",
    "powershell",
}
MARKS = {"title", "needs", "norun", "output"}


@dataclass(frozen=True)
class Block:
    where: str
    language: str
    marks: dict[str, str]
    code: str


def tokens(page):
    return MarkdownIt("commonmark").enable("table").parse(page.read_text(encoding="utf-8"))


def blocks(page):
    found = []
    for token in tokens(page):
        if token.type not in ("fence", "code_block"):
            continue
        where = f"{page.name}:{token.map[0] + 1}"
        assert token.info.strip(), f"{where}: put this block in a fence that names its language"
        language, *rest = shlex.split(token.info)
        marks = {key: value for key, _, value in (mark.partition("=") for mark in rest)}
        assert marks.keys() <= MARKS, f"{where}: a fence's marks are {sorted(MARKS)}"
        known = "title" in marks or language in RUNNABLE | ILLUSTRATIONS
        assert known, f"{where}: the tests would not run '{language}'. Use sh or python"
        found.append(Block(where, language, marks, token.content))
    return found


def inlines(page):
    """Each piece of running text, such as a code span or a link, with its place."""
    for token in tokens(page):
        for child in token.children or []:
            yield f"{page.name}:{token.map[0] + 1}", child
