"""import-linter compares siblings, and so misses a circle through a package's `__init__.py`."""

from graphlib import CycleError, TopologicalSorter

import grimp


def circle_in(*packages):
    """Find files that import one another, in functions and under TYPE_CHECKING too."""
    graph = grimp.build_graph(*packages, cache_dir=None)
    imports = {name: graph.find_modules_directly_imported_by(name) for name in graph.modules}
    try:
        TopologicalSorter(imports).prepare()
    except CycleError as error:
        return set(error.args[1])
    return None


def test_no_files_import_one_another():
    assert circle_in("dragoman", "dragoman_plugins") is None


def test_a_circle_through_a_package_is_found(tmp_path, monkeypatch):
    (package := tmp_path / "circular").mkdir()
    (package / "__init__.py").write_text("from circular.part import f\nVALUE = 1")
    (package / "part.py").write_text("def f():\n    from circular import VALUE")
    monkeypatch.syspath_prepend(tmp_path)
    assert circle_in("circular") == {"circular", "circular.part"}
