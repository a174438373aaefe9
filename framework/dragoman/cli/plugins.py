"""`dragoman plugins`: what is installed."""

import argparse
import inspect
import re
import textwrap
from contextlib import suppress
from typing import Any

from omegaconf import OmegaConf

from dragoman.config.compose import register_configs, schema
from dragoman.registry import KINDS, LISTED_KINDS, Plugin, registry

# An option in a class's source: the comments above it, its name, and the comment after it.
_OPTION = re.compile(r"^((?: {4}# .*\n)*) {4}(\w+): (?:.*  # (.*))?", re.MULTILINE)


def main(argv: list[str]) -> None:
    parser = argparse.ArgumentParser("dragoman plugins", description="List the installed plugins.")
    parser.add_argument("kind", nargs="?", choices=KINDS, help="only plugins of this kind")
    kind = parser.parse_args(argv).kind
    register_configs()  # which finds the plugins whose options are unusable
    for plugins in (registry().plugins[name] for name in ([kind] if kind else KINDS)):
        for plugin in plugins.values():
            _describe(plugin)
    for problem in registry().problems:
        print(problem)


def _describe(plugin: Plugin) -> None:
    print(f"{plugin.kind}={plugin.name}  ({plugin.origin})")
    print(textwrap.indent(inspect.getdoc(plugin.cls) or "", "    "))
    comments = _option_comments(plugin.cls)
    for line in defaults(plugin):
        comment = comments.get(line.removeprefix(option_prefix(plugin)).partition("=")[0])
        print(f"    {line}  # {comment}" if comment else f"    {line}")
    print()


def _option_comments(cls: type) -> dict[str, str]:
    """Read the comment that explains each option, where the class's source is at hand."""
    comments = {}
    for base in reversed(cls.__mro__):
        with suppress(OSError, TypeError):
            for above, name, after in _OPTION.findall(inspect.getsource(base)):
                comments[name] = after or " ".join(above.replace("# ", "").split())
    return comments


def option_prefix(plugin: Plugin) -> str:
    """Give what stands before an option's name in an override."""
    if plugin.kind in LISTED_KINDS:
        return f"{plugin.kind}.{plugin.name}."
    return "" if plugin.kind == "experiment" else f"{plugin.kind}."


def defaults(plugin: Plugin) -> list[str]:
    """List each option with its default, written as an override."""
    options: Any = OmegaConf.to_container(OmegaConf.structured(schema(plugin)), enum_to_str=True)
    del options["name"]
    prefix = option_prefix(plugin)
    return [line for name, value in options.items() for line in _overrides(value, prefix + name)]


def _overrides(value: Any, key: str) -> list[str]:
    if isinstance(value, dict) and value:
        return [line for name, item in value.items() for line in _overrides(item, f"{key}.{name}")]
    return [f"{key}={_spelt(value)}"]


def _spelt(value: Any) -> str:
    if isinstance(value, list):
        return f"[{','.join(map(_spelt, value))}]"
    return "null" if value is None else str(value).lower() if type(value) is bool else str(value)
