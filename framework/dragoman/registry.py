"""Finds the installed plugins, and builds one from its config."""

from collections.abc import Mapping
from dataclasses import MISSING, dataclass, fields, is_dataclass
from functools import cache, partial
from importlib.metadata import entry_points
from pathlib import Path
from typing import Any, get_type_hints

import pluggy

from dragoman import hookspecs
from dragoman.errors import DragomanError, secrets_removed, unknown, with_type
from dragoman.progress import tell
from dragoman.secrets.fields import with_values
from dragoman.secrets.names import KeyPath

__all__ = ["build", "has_method"]

KINDS = [name.removeprefix("register_") for name in vars(hookspecs) if name.startswith("register_")]
# The kinds of which a config lists many, by name, and the place of each list.
LISTED_KINDS = {"stage": ("pipeline", "stages"), "feature": ("reranker", "features")}

# What each kind's protocol cannot do without. A reader needs either of its methods.
_METHODS = {
    "featurizer": ["fit"],
    "distance": ["table"],
    "clusterer": ["cluster"],
    "lm": ["build"],
    "policy": ["tune", "fit"],
    "tokenizer": ["__call__"],
    "reader": ["dialogs or utterances"],
    "classifier": ["fit"],
    "translator": ["nbest"],
    "recognizer": ["listen"],
    "rescorer": ["fit"],
    "synthesizer": ["speak"],
    "external_lm": ["log_probs"],
    "verifier": ["verify", "differences"],
    "stage": ["__call__"],
    "feature": ["__call__"],
    "experiment": ["run"],
}
# Class variables that are read from every plugin of a kind, to find those that fit together.
_TRAITS = {
    "featurizer": ("gives", ("vectors", "lms")),
    "distance": ("takes", ("vectors", "lms")),
    "clusterer": ("takes", ("vectors", "table", "either")),
    "experiment": ("items", ("dialogs", "utterances")),
}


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
        self.languages: dict[str, list[Path]] = {}  # folders of word lists, by language tag
        self.problems: list[str] = []
        self._contested: dict[tuple[str, str], str] = {}  # problems not yet told, by kind and name

    def add(self, module: object, origin: str) -> None:
        """Register whatever the hook implementations in `module` offer."""
        manager = pluggy.PluginManager("dragoman")
        manager.add_hookspecs(hookspecs)
        manager.register(module)
        manager.check_pending()
        if not manager.get_hookcallers(module):
            raise TypeError("it has no register_* function marked @dragoman.hookimpl")
        for kind in KINDS:
            hook = getattr(manager.hook, f"register_{kind}")
            hook(register=partial(self._register, kind, origin))
        manager.hook.add_language(add=self._add_language)

    def _add_language(self, code: str, folder: Path) -> None:
        if not any(Path(folder).glob("*.toml")):
            raise FileNotFoundError(f"there are no word lists in {folder}")
        self.languages.setdefault(code, []).append(Path(folder))

    def _register(self, kind: str, origin: str, name: str, cls: type) -> None:
        ignored = f"{kind} '{name}' from {origin} is ignored"
        if problem := flaw(kind, cls) if isinstance(name, str) else "its name is not a string":
            self.problems.append(f"{ignored}: {problem}.")
        elif holder := self.plugins[kind].get(name):
            self.problems.append(f"{ignored}: {holder.origin} has taken that name.")
            self._contested[kind, name] = self.problems[-1]
        else:
            self.plugins[kind][name] = Plugin(kind, name, cls, origin)

    def has(self, cls: type) -> bool:
        return any(p.cls is cls for kind in self.plugins.values() for p in kind.values())

    def get(self, kind: str, name: str) -> Plugin:
        if name not in self.plugins[kind]:
            raise DragomanError(
                " ".join([str(unknown(kind, name, self.plugins[kind])), *self.problems])
            )
        if problem := self._contested.pop((kind, name), None):
            tell(problem)  # the user may have meant the other one
        return self.plugins[kind][name]


def has_method(plugin: object, name: str) -> bool:
    """Whether a plugin has an optional method. An option of that name does not count."""
    return callable(getattr(plugin, name, None))


def flaw(kind: str, cls: Any) -> str | None:
    """Say why a class cannot be a plugin of this kind. If registered, it could stop other runs."""
    if not (isinstance(cls, type) and is_dataclass(cls)):
        return "it must be a class, marked @dataclass"
    for method in _METHODS[kind]:
        if set(method.split(" or ")).isdisjoint(dir(cls)):
            return f"it needs the method {method}"
    if kind in _TRAITS:
        trait, values = _TRAITS[kind]
        if getattr(cls, trait, None) not in values:
            return f"it needs the class variable `{trait}`, one of {', '.join(map(repr, values))}"
    if kind == "experiment" and not isinstance(getattr(cls, "maximised", None), bool):
        return "it needs the class variable `maximised`, True or False"
    if kind == "reader" and not isinstance(getattr(cls, "suffixes", ()), tuple | list | set):
        return 'its `suffixes` must be a tuple, such as (".txt",)'
    try:
        get_type_hints(cls)
        for field in fields(cls):
            if field.default_factory is not MISSING:
                field.default_factory()
    except Exception as error:  # third-party code may raise anything
        return f"the type or the default of an option cannot be evaluated ({with_type(error)})"
    return None


@cache
def registry() -> Registry:
    found = Registry()
    points = [(point, point.dist) for point in entry_points(group="dragoman") if point.dist]
    # Our own first, so that installing a package never changes what a built-in name means.
    for point, dist in sorted(points, key=lambda p: (p[1].name != "dragoman", p[1].name)):
        origin = f"{dist.name} {dist.version}"
        try:
            found.add(point.load(), origin)
        except KeyboardInterrupt:
            raise
        except BaseException as error:  # third-party code may raise anything, or call sys.exit
            problem = f"Plugin '{point.name}' from {origin} failed to load: {with_type(error)}."
            found.problems.append(problem)
    return found


def build(kind: str, config: Mapping[str, Any]) -> Any:
    """Build the plugin `config["name"]` of a kind, with the other entries as its options."""
    options = dict(config)
    return configured(registry().get(kind, str(options.pop("name", ""))), options)


@secrets_removed()
def configured(plugin: Plugin, options: Mapping[str, Any]) -> Any:
    """Make an instance with these options, converted to their fields' types and checked.

    Only here does a secret take the place of its reference.
    """
    # Here, because opening a model has no use for it.
    from omegaconf import OmegaConf
    from omegaconf.errors import OmegaConfBaseException

    kind = plugin.kind
    valid = [field.name for field in fields(plugin.cls)]
    for option in options:
        if option not in valid:
            raise unknown(f"option of {kind} {plugin.name}:", option, valid)
    try:
        node = OmegaConf.structured(plugin.cls)
        defaults: Any = OmegaConf.to_container(node, enum_to_str=True)
        for option, value in with_values(options, defaults, plugin.cls, kind).items():
            node[option] = value  # not merged, or an entry that the user deleted would come back
        return OmegaConf.to_object(node)
    except (OmegaConfBaseException, ValueError) as error:
        key = getattr(error, "full_key", None)
        where = f"{kind}.{key}" if key else f"{kind} {plugin.name}"
        raise DragomanError(f"{where}: {str(error).splitlines()[0]}") from error


def kind_under(key: object, outer: str | None) -> str | None:
    """Give the kind of the plugins under a config's key. In `feature.lm`, "lm" is only a name."""
    return str(key) if key in KINDS and outer not in LISTED_KINDS else outer


def plugins_in(config: Mapping[str, Any], kind: str | None = None) -> list[Plugin]:
    """List the plugins that a config names, at any depth, such as the parts of a policy."""
    plugin = registry().plugins[kind].get(str(config.get("name"))) if kind else None
    found = [plugin] if plugin else []
    for key, value in config.items():
        if isinstance(value, Mapping):
            found += plugins_in(value, kind_under(key, kind))
    return list(dict.fromkeys(found))


def plugin_at(config: Mapping[str, Any], path: KeyPath) -> tuple[type | None, KeyPath]:
    """Return the innermost plugin on a path, if there is one, and the rest of the path."""
    innermost: tuple[type | None, KeyPath] = None, path
    node: Any = config
    kind = None
    for depth, key in enumerate(path[:-1], 1):
        node, kind = node[key], kind_under(key, kind)
        name = node.get("name") if isinstance(node, Mapping) else None
        if kind and (plugin := registry().plugins[kind].get(str(name))):
            innermost = plugin.cls, path[depth:]
    return innermost
