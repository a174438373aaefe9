"""`dragoman plugins`: what is installed."""

import argparse
import inspect
from typing import Any

from omegaconf import OmegaConf

from dragoman.config.compose import register_configs, schema
from dragoman.registry import KINDS, Plugin, registry


def main(argv: list[str]) -> None:
    parser = argparse.ArgumentParser("dragoman plugins", description="List the installed plugins.")
    parser.add_argument("kind", nargs="?", choices=KINDS, help="only plugins of this kind")
    kind = parser.parse_args(argv).kind
    register_configs()  # which finds the plugins whose options are unusable
    for plugins in (registry().plugins[name] for name in ([kind] if kind else KINDS)):
        for plugin in plugins.values():
            print(f"{plugin.kind}={plugin.name}  ({plugin.origin})")
            print(f"    {(inspect.getdoc(plugin.cls) or '').partition(chr(10))[0]}")
            for line in defaults(plugin):
                print(f"    {line}")
            print()
    for problem in registry().problems:
        print(problem)


def defaults(plugin: Plugin) -> list[str]:
    """List each option with its default, written as an override."""
    options: Any = OmegaConf.to_container(OmegaConf.structured(schema(plugin)), enum_to_str=True)
    del options["name"]
    prefix = "" if plugin.kind == "experiment" else f"{plugin.kind}."
    return [line for name, value in options.items() for line in _overrides(value, prefix + name)]


def _overrides(value: Any, key: str) -> list[str]:
    if isinstance(value, dict) and value:
        return [line for name, item in value.items() for line in _overrides(item, f"{key}.{name}")]
    return [f"{key}={_spelt(value)}"]


def _spelt(value: Any) -> str:
    if isinstance(value, list):
        return f"[{','.join(map(_spelt, value))}]"
    return "null" if value is None else str(value).lower() if type(value) is bool else str(value)
