"""docs/plugins.md has a row for every built-in, with every option and its default."""

import re
from dataclasses import fields
from pathlib import Path

import pytest

from dragoman.cli.plugins import defaults
from dragoman.registry import KINDS, registry

PAGE = (Path(__file__).parents[2] / "docs/plugins.md").read_text(encoding="utf-8")
# The code spans of each row's last cell, by the plugins in its first.
ROWS = {
    plugin: re.findall("`(.+?)`", options)
    for first, options in re.findall(r"^\| (`.+?) \|.*\|([^|]*)\|$", PAGE, re.MULTILINE)
    for plugin in re.findall(r"`(\w+=\w+)`", first)
}
BUILT_INS = {
    f"{kind}={name}": plugin
    for kind in KINDS
    for name, plugin in registry().plugins[kind].items()
    if plugin.origin.startswith("dragoman ")
}


def test_the_page_lists_exactly_the_built_ins():
    assert sorted(ROWS) == sorted(BUILT_INS)


@pytest.mark.parametrize("name", BUILT_INS)
def test_a_row_gives_every_option_with_its_default(name):
    plugin, spans = BUILT_INS[name], ROWS[name]
    overrides = [line.removeprefix(f"{plugin.kind}.") for line in defaults(plugin)]
    flat = [override for override in overrides if re.match(r"\w+=", override)]
    assert sorted(span for span in spans if "=" in span) == sorted(flat)
    # An option that holds other plugins, which have their own rows, need only be named.
    assert {option.name for option in fields(plugin.cls)} <= {s.partition("=")[0] for s in spans}
