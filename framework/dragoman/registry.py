"""Finds the installed plugins, and builds one from its config."""

from collections.abc import Mapping
from dataclasses import dataclass, fields, is_dataclass
from functools import cache, partial
from importlib.metadata import entry_points
from typing import Any

import pluggy

from dragoman import hookspecs
from dragoman.errors import DragomanError, unknown

KINDS = [name.removeprefix("register_") for name in vars(hookspecs) if name.startswith("register_")]


@dataclass(frozen=True)
class Plugin:
    kind: str
    name: str
    cls: type
    origin: str  # the distribution that provides it, and its version


class Registry:
    """Every plugin by kind and name. A broken one fails only the runs that use it."""

    def __init__(self) -> None:
        self.plugins: dict[str, dict[str, Plugin]] = {kind: {} for kind in KINDS}
        self.problems: list[str] = []

    def add(self, module: object, origin: str) -> None:
        """Register whatever the hook implementations in `module` offer."""
        manager = pluggy.PluginManager("dragoman")
        manager.add_hookspecs(hookspecs)
        manager.register(module)
        manager.check_pending()
        for kind in KINDS:
            hook = getattr(manager.hook, f"register_{kind}")
            hook(register=partial(self._register, kind, origin))

    def _register(self, kind: str, origin: str, name: str, cls: type) -> None:
        if not is_dataclass(cls):
            raise TypeError(f"{kind} '{name}' must be a dataclass")
        if holder := self.plugins[kind].get(name):
            self.problems.append(
                f"{kind} '{name}' from {origin} is ignored: {holder.origin} has taken that name."
            )
        else:
            self.plugins[kind][name] = Plugin(kind, name, cls, origin)

    def get(self, kind: str, name: str) -> Plugin:
        if name not in self.plugins[kind]:
            raise DragomanError(
                " ".join([str(unknown(kind, name, self.plugins[kind])), *self.problems])
            )
        return self.plugins[kind][name]


@cache
def registry() -> Registry:
    found = Registry()
    points = [(point, point.dist) for point in entry_points(group="dragoman") if point.dist]
    # Our own first, so that installing a package never changes what a built-in name means.
    for point, dist in sorted(points, key=lambda p: (p[1].name != "dragoman", p[1].name)):
        origin = f"{dist.name} {dist.version}"
        try:
            found.add(point.load(), origin)
        except Exception as error:  # third-party code may raise anything
            found.problems.append(f"Plugin '{point.name}' from {origin} failed to load: {error!r}.")
    return found


def build(kind: str, config: Mapping[str, Any]) -> Any:
    """The plugin `config["name"]`, with the other entries as its options."""
    # Here, because opening a model has no use for it.
    from omegaconf import OmegaConf
    from omegaconf.errors import OmegaConfBaseException

    options = dict(config)
    plugin = registry().get(kind, str(options.pop("name", "")))
    valid = [field.name for field in fields(plugin.cls)]
    for option in options:
        if option not in valid:
            raise unknown(f"option of {kind} {plugin.name}:", option, valid)
    try:
        node = OmegaConf.structured(plugin.cls)
        for option, value in options.items():
            node[option] = value  # not merged, or an entry that the user deleted would come back
        return OmegaConf.to_object(node)
    except (OmegaConfBaseException, ValueError) as error:
        key = getattr(error, "full_key", None)
        where = f"{kind}.{key}" if key else f"{kind} {plugin.name}"
        raise DragomanError(f"{where}: {str(error).splitlines()[0]}") from error


def plugins_in(config: Mapping[str, Any], kind: str | None = None) -> list[Plugin]:
    """The plugins that a config names, at any depth, such as the parts of a policy."""
    plugin = registry().plugins[kind].get(str(config.get("name"))) if kind else None
    found = [plugin] if plugin else []
    for key, value in config.items():
        if isinstance(value, Mapping):
            found += plugins_in(value, key if key in KINDS else kind)
    return list(dict.fromkeys(found))
