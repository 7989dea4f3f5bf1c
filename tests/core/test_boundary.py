"""The core knows nothing of its host, and the examples in its docstrings are true."""

import ast
import doctest
import importlib
from pathlib import Path

import poi_density_plugin

PACKAGE = Path(poi_density_plugin.__file__).parent
SOURCES = sorted((PACKAGE / "core").rglob("*.py"))


def module_name(path):
    return ".".join(path.relative_to(PACKAGE.parent).with_suffix("").parts)


def test_the_core_never_imports_its_host():
    for path in SOURCES:
        for node in ast.walk(ast.parse(path.read_text("utf-8"))):
            if isinstance(node, ast.ImportFrom) and node.level:
                assert node.level <= len(path.relative_to(PACKAGE).parts) - 1, path
            elif isinstance(node, (ast.Import, ast.ImportFrom)):
                names = [getattr(node, "module", None) or alias.name for alias in node.names]
                hosts = ("qgis", "PyQt", "osgeo", "processing")
                assert not any(name.startswith(hosts) for name in names), path


def test_docstring_examples():
    with_examples = [path for path in SOURCES if ">>>" in path.read_text("utf-8")]
    results = [doctest.testmod(importlib.import_module(module_name(p))) for p in with_examples]
    assert sum(result.attempted for result in results) > 5
    assert not any(result.failed for result in results)
