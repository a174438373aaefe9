"""Writes docs/plugins.md from the built-in plugins: `python -m tests.manual.reference`."""

import inspect
import re
import textwrap

from dragoman.cli.plugins import defaults, option_prefix
from dragoman.registry import KINDS, LISTED_KINDS, registry
from tests.manual.pages import ROOT

PAGE = ROOT / "docs/plugins.md"
OPENING = """\
# Plugin reference

These are the built-in plugins, each with its options' defaults. Choose one as `KIND=NAME`, and set
an option as `KIND.OPTION=VALUE`. `dragoman plugins KIND` also explains the options, and lists the
plugins of other packages. `python -m tests.manual.reference` writes this page from the code.
"""


def page():
    sections = [_section(kind, plugins) for kind in KINDS if (plugins := built_ins(kind))]
    return "\n".join([OPENING, *sections])


def built_ins(kind):
    plugins = registry().plugins[kind].values()
    return [plugin for plugin in plugins if plugin.origin.startswith("dragoman ")]


def _section(kind, plugins):
    lines = [f"## `{kind}`", ""]
    if kind in LISTED_KINDS:
        how = (
            f"[The pipeline](pipeline.md) lists these. Set an option as `{kind}.NAME.OPTION=VALUE`."
        )
        lines += [how, ""]
    return "\n".join([*lines, *map(entry, plugins), ""])


def entry(plugin):
    summary = inspect.getdoc(plugin.cls).partition("\n\n")[0]
    text = " ".join([f"- **`{plugin.name}`**:", *summary.split(), ", ".join(_options(plugin))])
    return textwrap.fill(
        text, 100, subsequent_indent="  ", break_long_words=False, break_on_hyphens=False
    )


def _options(plugin):
    """An option that holds other plugins, which have entries of their own, only names them."""
    overrides = [line.removeprefix(option_prefix(plugin)) for line in defaults(plugin)]
    holders = tuple(found[1] for line in overrides if (found := re.match(r"(.+\.)name=", line)))
    return [f"`{line}`" for line in overrides if ".name=" in line or not line.startswith(holders)]


if __name__ == "__main__":
    PAGE.write_text(page(), encoding="utf-8")
