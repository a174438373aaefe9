"""Composes configs with Hydra, with a config for every plugin and errors that name the key."""

from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from copy import deepcopy
from dataclasses import dataclass, field, make_dataclass
from functools import cache, partial
from pathlib import Path
from typing import Any

from hydra import compose, initialize_config_dir
from hydra.core.config_store import ConfigStore
from hydra.core.global_hydra import GlobalHydra
from hydra.errors import HydraException, MissingConfigException
from omegaconf import DictConfig, OmegaConf, open_dict
from omegaconf.errors import OmegaConfBaseException
from yaml import YAMLError

from dragoman.config.secrets import refuse_literal_overrides, with_secrets_unresolved
from dragoman.errors import DragomanError, secrets_removed, unknown
from dragoman.extras import how_to_install
from dragoman.interfaces import NamedCorpus
from dragoman.registry import KINDS, LISTED_KINDS, Plugin, registry
from dragoman.secrets.names import KeyPath, is_secret, map_leaves
from dragoman.secrets.references import DEFAULT, is_reference

_HERE = Path(__file__).parents[1]
# Inside the package when installed from a wheel, and at the top of a checkout.
CONF = _HERE / "conf" if (_HERE / "conf").is_dir() else _HERE.parents[1] / "conf"
SWEEP_EXTRAS = ("joblib", "optuna", "ray", "submitit")  # each brings Hydra's plugin of that name


@dataclass
class CorpusConfig:
    name: str | None = None
    root: str | None = None
    train: str | None = None
    dev: str | None = None
    test: str | None = None
    out_of_scope: str | None = None  # utterances that a concept translator should reject
    encoding: str | None = None  # of text files with no byte-order mark; null is UTF-8
    speaker_files: bool | None = None  # whether each speaker has a file; null decides by the times


@cache
def register_configs() -> None:
    """Make each plugin an option of its kind's group, and each named corpus one of `corpus`.

    The group of a listed kind has one option, `installed`, which holds all its plugins by name.
    """
    store, listed = ConfigStore.instance(), {kind: dict[str, Any]() for kind in LISTED_KINDS}
    store.store(group="corpus", name="files", node=CorpusConfig)
    for kind, plugins in registry().plugins.items():
        for name, plugin in list(plugins.items()):
            try:
                if kind in listed:
                    listed[kind][name] = OmegaConf.structured(schema(plugin))
                elif kind != "experiment":
                    store.store(name, schema(plugin), kind, provider=plugin.origin)
                elif not (CONF / kind / f"{name}.yaml").is_file():
                    store.store(name, _preset(plugin), kind, "_global_", plugin.origin)
            except (OmegaConfBaseException, TypeError) as error:
                del plugins[name]
                problem = f"{kind} '{name}' from {plugin.origin} has options that Hydra cannot hold"
                registry().problems.append(f"{problem}: {str(error).splitlines()[0]}.")
            if kind == "reader" and issubclass(plugin.cls, NamedCorpus):
                store.store(group="corpus", name=name, node=CorpusConfig(name))
    for kind, schemas in listed.items():
        store.store("installed", schemas, kind)


def _preset(experiment: Plugin) -> dict[str, Any]:
    """Make an experiment's config: the preset that it extends, its name, and its options."""
    options: Any = OmegaConf.to_container(
        OmegaConf.structured(schema(experiment)), enum_to_str=True
    )
    usual = "dialog_lm" if getattr(experiment.cls, "items", None) == "dialogs" else "concepts"
    base = getattr(experiment.cls, "extends", usual)
    return {"defaults": [base, "_self_"], "task": options.pop("name"), **options}


def schema(plugin: Plugin) -> type:
    """Make a plugin's config: its name and its options, with no secret among their defaults."""
    cls = plugin.cls
    declared: list[Any] = [("name", str, field(default=plugin.name, kw_only=True))]
    defaults: Any = OmegaConf.to_container(OmegaConf.structured(cls), enum_to_str=True)

    def hide(path: KeyPath, value: Any) -> Any:
        return DEFAULT if is_secret(path, value, cls) and not is_reference(value) else value

    hidden = map_leaves(defaults, hide)
    for name in (n for n in hidden if hidden[n] != defaults[n] or is_secret((n,), "any", cls)):
        # Untyped, so that a reference fits. `configured` checks the value's type.
        default = field(default_factory=partial(deepcopy, hidden[name]), kw_only=True)
        declared.append((name, Any, default))
    return make_dataclass(cls.__name__, declared, bases=(cls,))


def compose_config(
    overrides: Sequence[str],
    config_dir: str | Path | None = None,
    primary: Path | None = None,
    with_hydra: bool = False,
) -> DictConfig:
    """Compose the `primary` config with the overrides, and with the user's own in `config_dir`.

    `with_hydra` keeps Hydra's own settings in the result.
    """
    register_configs()
    refuse_literal_overrides(overrides)
    primary = primary or CONF / "config"
    folders = [f"file://{Path(folder).absolute()}" for folder in (CONF, config_dir) if folder]
    outer = GlobalHydra.instance().hydra  # the caller may be a Hydra application itself
    GlobalHydra.instance().clear()
    try:
        with clear_errors(), initialize_config_dir(str(primary.parent), version_base="1.3"):
            return compose(primary.name, [f"hydra.searchpath={folders}", *overrides], with_hydra)
    finally:
        GlobalHydra.instance().hydra = outer


def resolve(config: DictConfig) -> dict[str, Any]:
    """Turn a config into plain values, with the framework's own keys checked.

    Secrets stay references to environment variables, so the result may be written anywhere.
    """
    with clear_errors():
        config = _only_listed(config)
        values: Any = OmegaConf.to_container(
            with_secrets_unresolved(config), resolve=True, throw_on_missing=True, enum_to_str=True
        )
    if values["k"] != "auto" and not (type(values["k"]) is int and values["k"] >= 1):
        raise DragomanError(f"k must be 'auto' or a whole number from 1, not '{values['k']}'.")
    if not (type(values["seed"]) is int and 0 <= values["seed"] < 2**32):
        raise DragomanError(f"seed must be a whole number from 0, not '{values['seed']}'.")
    for key in ("lang", "cluster_lang", "translation_lang"):
        values[key] = values[key] and str(values[key]).lower()
    unset = dict.fromkeys(kind for kind in KINDS if kind not in ("experiment", *LISTED_KINDS))
    return unset | {"compare": {}} | values


def _only_listed(config: DictConfig) -> DictConfig:
    """Check each list of plugins, and drop the options of those that it leaves out."""
    config = deepcopy(config)
    for kind, (section, key) in LISTED_KINDS.items():
        if section not in config:
            continue
        names = config[section][key]
        if not OmegaConf.is_list(names) or len(set(map(str, names))) < len(names):
            raise DragomanError(f"{section}.{key} must list names, each once, as in [a,b].")
        plugins = [registry().get(kind, str(name)) for name in names]
        with open_dict(config):
            options = config.pop(kind, {})
            config[kind] = {p.name: options.get(p.name, {"name": p.name}) for p in plugins}
    return config


def as_yaml(config: Mapping[str, Any]) -> str:
    """Write a resolved config as YAML."""
    return OmegaConf.to_yaml(dict(config))


@contextmanager
def clear_errors() -> Iterator[None]:
    """Put Hydra's and OmegaConf's errors in our words."""
    with secrets_removed(), _reworded():
        yield


@contextmanager
def _reworded() -> Iterator[None]:
    try:
        yield
    except MissingConfigException as error:
        group, _, name = str(error.missing_cfg_file).rpartition("/")
        problem = str(unknown(group, name, error.options)) if error.options else str(error)
        if (extra := name.partition("_")[0]) in SWEEP_EXTRAS and group.startswith("hydra/"):
            problem = f"{group}={name} is not installed. {how_to_install(extra)}"
        raise DragomanError(" ".join([problem, *registry().problems])) from error
    except (HydraException, OmegaConfBaseException, YAMLError) as error:
        raise _explain(error) from error


def _explain(error: Exception) -> DragomanError:
    cause = error.__cause__ if isinstance(error.__cause__, OmegaConfBaseException) else error
    if not isinstance(cause, OmegaConfBaseException):
        return DragomanError(
            ". ".join(line.rstrip(".") for line in str(error).splitlines() if line)
        )
    parent, key = cause.parent_node, str(cause.key)
    if isinstance(parent, DictConfig) and key not in parent.keys():  # noqa: SIM118
        if cause.full_key in KINDS:
            choices = ", ".join(f"{key}={name}" for name in registry().plugins[key])
            return DragomanError(f"Choose a {key} to set its options. Add one of: {choices}.")
        prefix = str(cause.full_key).removesuffix(key)
        return unknown("option", prefix + key, [f"{prefix}{name!s}" for name in parent])
    return DragomanError(f"{cause.full_key}: {str(cause).splitlines()[0]}")
