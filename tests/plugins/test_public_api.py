"""docs/plugin-api.md lists the public names, and the built-ins import no others."""

import ast
import re
from importlib import import_module
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[2]
PAGE = (ROOT / "docs/plugin-api.md").read_text(encoding="utf-8")
# Each item of the page's lists is a module, and then its names.
PUBLIC = {
    module: set(re.findall(r"`(\w+)`", names))
    for module, names in re.findall(r"^- `([\w.]+)`:(.*(?:\n  .*)*)", PAGE, re.MULTILINE)
}


def private_names(source):
    """What a plugin's source takes from the framework that is not public."""
    tree, used, modules = ast.parse(source), [], {}
    for node in ast.walk(tree):
        if isinstance(node, ast.Import):
            used += [(alias.name, "*") for alias in node.names]  # its uses could be of anything
        elif isinstance(node, ast.ImportFrom):
            for alias in node.names:
                if (module := f"{node.module}.{alias.name}") in PUBLIC:
                    modules[alias.asname or alias.name] = module
                else:
                    used.append((node.module, alias.name))
    for node in ast.walk(tree):
        if isinstance(node, ast.Attribute) and getattr(node.value, "id", None) in modules:
            used.append((modules[node.value.id], node.attr))
    ours = [(module, name) for module, name in used if module.partition(".")[0] == "dragoman"]
    return [f"{module}.{name}" for module, name in ours if name not in PUBLIC.get(module, ())]


@pytest.mark.parametrize("module", PUBLIC)
def test_the_page_lists_what_a_public_module_exports(module):
    exports = import_module(module)
    assert PUBLIC[module] == set(exports.__all__)
    assert all(hasattr(exports, name) for name in exports.__all__)


def test_the_built_ins_and_the_example_import_only_public_names():
    files = sorted((ROOT / "plugins").rglob("*.py"))
    found = {str(path): private_names(path.read_text(encoding="utf-8")) for path in files}
    assert len(found) > 50 and not {name: names for name, names in found.items() if names}


@pytest.mark.parametrize(
    "source",
    [
        "from dragoman.runtime.model import Model",
        "def f():\n    from dragoman.registry import registry",
        "from dragoman import hub\nhub._entry()",
        "import dragoman.cache.entries",
    ],
)
def test_a_private_import_is_found(source):
    assert private_names(source)


def test_every_optional_member_that_the_framework_asks_for_is_documented():
    pages = [ROOT / "docs/contracts.md", *ROOT.glob("docs/pipeline.md")]
    contracts = "".join(page.read_text(encoding="utf-8") for page in pages)
    protocols = [
        getattr(import_module("dragoman.interfaces"), n) for n in PUBLIC["dragoman.interfaces"]
    ]
    optional = [each for each in protocols if getattr(each, "_is_runtime_protocol", False)]
    asked = {name for each in optional for name in vars(each) if not name.startswith("_")}
    plugin = r"(?:plugin|reader|translator|encoder|ranker|featurizer|cls|named)"
    for path in (ROOT / "framework").rglob("*.py"):
        if "testing" not in path.parts:
            source = path.read_text(encoding="utf-8")
            asked.update(re.findall(rf'(?:has|get)attr\([\w.]*{plugin}, "([a-z]\w+)"', source))
            asked.update(re.findall(r'has_method\(.*, "(\w+)"\)', source))
    assert {"fit", "align", "known_share"} <= asked
    assert not {name for name in asked if not re.search(rf"`{name}\b", contracts)}
