import re
import sys
from importlib.metadata import version
from pathlib import Path
from types import SimpleNamespace

import pytest

from poi_density_plugin.core.errors import MissingPackageError
from poi_density_plugin.core.packages import PACKAGES, require

PROJECT = (Path(__file__).parents[2] / "pyproject.toml").read_text("utf-8")
#: As in the macOS bundle before QGIS 3.44.5.
OLD = {"numpy": "1.20.1", "scipy": "1.5.1", "shapely": "1.7.1", "cv2": "4.3.0"}


def test_the_versions_that_are_checked_are_those_declared():
    for package in PACKAGES.values():
        assert re.search(rf'"{package.pip}>={re.escape(package.oldest)}\b', PROJECT), package


@pytest.mark.skipif(Path(sys.prefix).name != "oldest", reason="for `make test-oldest`")
def test_these_are_the_oldest_versions():
    for package in PACKAGES.values():
        assert version(package.pip).split(".")[:3] == f"{package.oldest}.0".split(".")[:3]
    assert f'requires-python = ">={sys.version_info[0]}.{sys.version_info[1]}"' in PROJECT


@pytest.mark.parametrize("platform", ["win32", "darwin", "linux"])
@pytest.mark.parametrize("name", OLD)
def test_an_old_package_is_named_with_the_version_that_would_do(monkeypatch, name, platform):
    monkeypatch.setitem(sys.modules, name, SimpleNamespace(__version__=OLD[name]))
    monkeypatch.setattr(sys, "platform", platform)
    with pytest.raises(MissingPackageError, match=f"{PACKAGES[name].oldest} or later.*{OLD[name]}"):
        require(name, "This")


@pytest.mark.parametrize("newer", ["1.9.0", "1.10.0rc1", "2.0.0.dev0+git"])
def test_versions_are_compared_as_numbers(monkeypatch, newer):
    monkeypatch.setitem(sys.modules, "scipy", SimpleNamespace(__version__=newer))
    assert require("scipy", "This").__version__ == newer


def test_a_package_that_fails_to_load(monkeypatch, tmp_path):
    (tmp_path / "pandas.py").write_text("raise ValueError('numpy.dtype size changed')")
    monkeypatch.syspath_prepend(tmp_path)
    monkeypatch.delitem(sys.modules, "pandas", raising=False)
    with pytest.raises(MissingPackageError, match=r"pandas.*fails to load.*size changed"):
        require("pandas", "This")
