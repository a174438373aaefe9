"""`dragoman plugins`: what is installed."""

import argparse
import inspect

from omegaconf import DictConfig, OmegaConf

from dragoman.config import register_configs
from dragoman.registry import KINDS, registry


def main(argv: list[str]) -> None:
    parser = argparse.ArgumentParser("dragoman plugins", description="List the installed plugins.")
    parser.add_argument("kind", nargs="?", choices=KINDS, help="only plugins of this kind")
    kind = parser.parse_args(argv).kind
    register_configs()  # which finds the plugins whose options are unusable
    for plugins in (registry().plugins[name] for name in ([kind] if kind else KINDS)):
        for plugin in plugins.values():
            print(f"{plugin.kind}={plugin.name}  ({plugin.origin})")
            print(f"    {(inspect.getdoc(plugin.cls) or '').partition(chr(10))[0]}")
            for line in _options(OmegaConf.structured(plugin.cls), plugin.kind):
                print(f"    {line}")
            print()
    for problem in registry().problems:
        print(problem)


def _options(config: DictConfig, prefix: str) -> list[str]:
    """Each option with its default, written as an override."""
    lines = []
    for key, value in config.items_ex(resolve=False):
        if isinstance(value, DictConfig) and value:
            lines += _options(value, f"{prefix}.{key!s}")
        else:
            shown = str(value).lower() if isinstance(value, bool) else value
            lines.append(f"{prefix}.{key!s}={'null' if value is None else shown}")
    return lines
