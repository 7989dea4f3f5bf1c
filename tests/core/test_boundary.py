"""Each layer imports only those below it, and the examples in its docstrings are true."""

import ast
import doctest
import importlib
from pathlib import Path

import poi_density_plugin

PACKAGE = Path(poi_density_plugin.__file__).parent
ROOT = PACKAGE.parent
SOURCES = sorted((PACKAGE / "core").rglob("*.py"))
#: What each package of the core may import, beside the shared modules that lie directly in `core`.
#: Those may import `tags` alone. The shell may import any layer but `api`.
MAY_IMPORT = {
    "tags": "",
    "surface": "",
    "reading": "tags",
    "bearings": "surface",
    "fieldsheet": "reading",
    "photos": "reading tags",
    "locate": "bearings surface",
    "discover": "bearings locate surface tags",
    "tourist": "locate photos surface tags",
    "results": "bearings discover locate reading",
    "evaluate": "locate reading results surface tags",
    "api": "discover locate photos reading results surface",
}


def imports(path):
    """The dotted names that a file imports, each as a list."""
    package = path.relative_to(ROOT).parts[:-1]
    for node in ast.walk(ast.parse(path.read_text("utf-8"))):
        if isinstance(node, ast.Import):
            yield from (alias.name.split(".") for alias in node.names)
        elif isinstance(node, ast.ImportFrom):
            base = package[: len(package) + 1 - node.level] if node.level else ()
            module = node.module.split(".") if node.module else []
            yield from ([*base, *module, alias.name] for alias in node.names)


def module_name(path):
    return ".".join(path.relative_to(PACKAGE.parent).with_suffix("").parts)


def test_the_core_never_imports_its_host():
    for path in SOURCES:
        for name in imports(path):
            assert name[0] != PACKAGE.name or name[1] == "core", path
            assert not name[0].startswith(("qgis", "PyQt", "osgeo", "processing")), path


def test_each_layer_imports_only_what_the_table_allows():
    assert MAY_IMPORT.keys() == {path.parent.name for path in PACKAGE.glob("core/*/__init__.py")}
    for path in SOURCES:
        own = path.relative_to(PACKAGE / "core").parts[0]
        used = {name[2] for name in imports(path) if name[0] == PACKAGE.name} & MAY_IMPORT.keys()
        assert used <= {own, *MAY_IMPORT.get(own, "tags").split()}, path
    for path in PACKAGE.glob("processing/**/*.py"):
        assert not any(name[1:3] == ["core", "api"] for name in imports(path)), path


def test_the_table_of_layers_has_no_circle():
    order = list(MAY_IMPORT)
    for place, layer in enumerate(order):
        assert set(MAY_IMPORT[layer].split()) <= set(order[:place])


def test_nothing_shipped_or_timed_leans_on_the_tests():
    for folder, barred in ((PACKAGE, {"tests", "simulation"}), (ROOT / "benchmarks", {"tests"})):
        for path in folder.rglob("*.py"):
            assert not barred & {name[0] for name in imports(path)}, path


def test_docstring_examples():
    with_examples = [path for path in SOURCES if ">>>" in path.read_text("utf-8")]
    results = [doctest.testmod(importlib.import_module(module_name(p))) for p in with_examples]
    assert sum(result.attempted for result in results) > 5
    assert not any(result.failed for result in results)
