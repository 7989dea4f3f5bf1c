"""The zip, as a user installs it."""

import configparser
import os
import re
import subprocess
import sys
import zipfile
from urllib.parse import unquote

import pytest
from qgis.core import QgsApplication, QgsProcessingModelAlgorithm

from scripts.package import PLUGIN, ROOT, build_zip
from simulation.photo_files import gps, jpeg
from tests.processing.driving import qgis_process, records, save
from tests.processing.test_locate import metres_off, survey

#: What a stock QGIS lacks. A module of that name which fails to import stands for its absence.
NOT_IN_STOCK = ("rasterio", "cv2", "sklearn")


@pytest.fixture(scope="module")
def archive(tmp_path_factory):
    return zipfile.ZipFile(build_zip(tmp_path_factory.mktemp("dist")))


def installed(archive, folder, absent=NOT_IN_STOCK):
    """The environment of a clean profile that holds the zip alone."""
    profile = folder / "profiles/default"
    archive.extractall(profile / "python/plugins")
    (profile / "QGIS").mkdir()
    (profile / "QGIS/QGIS3.ini").write_text(f"[PythonPlugins]\n{PLUGIN}=true\n")
    for name in absent:
        (profile / f"python/{name}.py").write_text(f"raise ModuleNotFoundError(name={name!r})")
    paths = [p for p in os.environ["PYTHONPATH"].split(os.pathsep) if p and p != str(ROOT)]
    return {
        **os.environ,
        "QGIS_CUSTOM_CONFIG_PATH": str(folder),
        "PYTHONPATH": os.pathsep.join(paths),
    }


def test_the_zip_meets_the_repositorys_rules(archive):
    names = archive.namelist()
    assert {name.split("/")[0] for name in names} == {PLUGIN}
    for needed in ("__init__.py", "metadata.txt", "LICENSE", "vendor/ppigrf/IGRF14.shc"):
        assert f"{PLUGIN}/{needed}" in names
    assert any("ppigrf" in name and "LICENSE" in name for name in names)
    assert not [
        n for n in names if n.endswith((".pyc", ".so", ".dll")) or "/test" in n or "/." in n
    ]
    assert sum(file.compress_size for file in archive.infolist()) < 25e6
    metadata = configparser.ConfigParser()
    metadata.read_string(archive.read(f"{PLUGIN}/metadata.txt").decode())
    general = metadata["general"]
    assert {"name", "description", "about", "author", "email", "tracker", "repository"} <= set(
        general
    )
    assert f"{PLUGIN}/{general['icon']}" in names
    assert f'version = "{general["version"]}"' in (ROOT / "pyproject.toml").read_text()


def test_every_help_button_and_link_leads_to_a_page_in_the_zip(archive, tmp_path):
    archive.extractall(tmp_path)
    manual = tmp_path / PLUGIN / "help"
    for algorithm in QgsApplication.processingRegistry().providerById("poidensity").algorithms():
        page = algorithm.helpUrl().rsplit("/", 1)[1].replace(".md", ".html")
        assert (manual / "docs" / page).is_file()
        assert page != "reference.html" or algorithm.name() == "matchbuildings"
    assert "<table>" in (manual / "docs/outputs.html").read_text()
    assert 'id="the-density-raster"' in (manual / "docs/outputs.html").read_text()
    for page in manual.rglob("*.html"):
        for link in re.findall(r'(?:href|src)="([^":#]+\.(?:html|png|md))[#"]', page.read_text()):
            assert (page.parent / unquote(link)).is_file(), (page.name, link)
    script = f"from {PLUGIN}.processing.framework.manual import help_url; print(help_url('tune'))"
    done = subprocess.run([sys.executable, "-c", script], cwd=tmp_path, capture_output=True)
    assert done.stdout.decode().strip() == (manual / "docs/evaluation.html").as_uri()


def test_bandit_finds_nothing_in_the_zip(archive, tmp_path):
    archive.extractall(tmp_path)
    command = [sys.executable, "-m", "bandit", "--quiet", "--ignore-nosec", "--recursive", tmp_path]
    done = subprocess.run(command, capture_output=True, text=True)
    assert done.returncode == 0, done.stdout + done.stderr
    compile((tmp_path / PLUGIN / "vendor/ppigrf/ppigrf.py").read_bytes(), "ppigrf", "exec")


def test_the_zip_runs_on_a_stock_install(archive, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    environment, source = installed(archive, tmp_path), save(survey(count=60), tmp_path / "in.gpkg")
    for algorithm in ("locate", "discover"):
        outputs = {"DENSITY": tmp_path / "d.tif", "ESTIMATES": tmp_path / "e.gpkg"}
        results = qgis_process(algorithm, environment, INPUT=source, **outputs)
        assert metres_off(records(results["ESTIMATES"])[0]) < 10
    (tmp_path / "photos").mkdir()
    (tmp_path / "photos/a.jpg").write_bytes(
        jpeg(DateTimeOriginal="2020:01:01 12:00:00", **gps(direction=10, reference="M"))
    )
    results = qgis_process("importphotos", environment, FOLDER="photos", OUTPUT="photos.gpkg")
    assert records(results["OUTPUT"])[0]["declination"] > 2
    with pytest.raises(AssertionError, match=r"needs the Python package opencv.*install"):
        qgis_process("icons", environment, INPUT="photos.gpkg", PATH_FIELD="path", FOLDER="icons")


def test_without_scipy_it_loads_and_says_what_to_install(archive, tmp_path):
    environment, source = (
        installed(archive, tmp_path, ["scipy"]),
        save(survey(), tmp_path / "in.gpkg"),
    )
    with pytest.raises(AssertionError, match=r"needs the Python package scipy.*install"):
        qgis_process("locate", environment, INPUT=source, ESTIMATES=tmp_path / "e.gpkg")


def test_with_an_old_shapely_it_loads_and_says_what_to_install(archive, tmp_path):
    environment, source = installed(archive, tmp_path), save(survey(), tmp_path / "in.gpkg")
    (tmp_path / "profiles/default/python/shapely.py").write_text("__version__ = '1.7.1'")
    with pytest.raises(AssertionError, match=r"shapely 2\.0 or later, but version 1\.7") as caught:
        qgis_process("locate", environment, INPUT=source, ESTIMATES=tmp_path / "e.gpkg")
    assert "Traceback" not in str(caught.value)


def test_raster_formats_are_listed_for_qgis_4():
    provider = QgsApplication.processingRegistry().providerById("poidensity")
    formats = provider.supportedOutputRasterLayerFormatAndExtensions()
    assert formats == [("GTiff", "tif"), ("GTiff", "tiff")]


def test_loading_the_plugin_imports_no_numerical_library():
    script = (
        "import sys, qgis.core; before = set(sys.modules); import poi_density_plugin.plugin;"
        "print({name.split('.')[0] for name in set(sys.modules) - before})"
    )
    added = subprocess.run(
        [sys.executable, "-c", script], capture_output=True, text=True, check=True
    )
    assert not any(name in added.stdout for name in ("numpy", "scipy", "shapely", "pyproj", "cv2"))


def test_unloading_and_loading_again(plugin):
    registry = QgsApplication.processingRegistry()
    plugin.unload()
    assert registry.providerById("poidensity") is None
    plugin.initGui()
    assert registry.algorithmById("poidensity:locate")


def test_every_parameter_has_help_and_every_model_can_run():
    for algorithm in QgsApplication.processingRegistry().providerById("poidensity").algorithms():
        assert algorithm.shortHelpString(), algorithm.id()
        if isinstance(algorithm, QgsProcessingModelAlgorithm):
            assert algorithm.validate()[0], algorithm.validate()[1]
        else:
            assert all(parameter.help() for parameter in algorithm.parameterDefinitions())
