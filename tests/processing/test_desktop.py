"""The real QGIS desktop, with runs from dialogs and in batch mode, cancels, and a long pause."""

import csv
import json
import os
import shutil
import subprocess

from qgis.core import QgsVectorLayer

from scripts.package import ROOT
from simulation.photo_files import gps, jpeg
from tests.processing.driving import point_layer, run, save

SAMPLE = ROOT / "resources/sample"
#: The plugin, and no download of news, updates or fonts.
SETTINGS = r"""
[PythonPlugins]
poi_density_plugin=true
[core]
httpsfeedqgisorg\disabled=true
NewsFeed\httpsfeedqgisorg\disabled=true
[fonts]
downloadMissingFonts=false
[plugin-manager]
automatically-check-for-updates=false
[plugins]
automatically-check-for-updates=false
"""


def check_session(folder, layers, others=(), script="desktop_session.py"):
    plan = {"folder": str(folder), "layers": layers, "others": others}
    command = ["qgis", "--nologo", "--noversioncheck", "--code", ROOT / "tests" / script]
    screen = ["xvfb-run", "--auto-servernum"] if shutil.which("xvfb-run") else []
    # The desktop keeps settings, which must not reach the other tests.
    profile = shutil.copytree(os.environ["QGIS_CUSTOM_CONFIG_PATH"], folder / "profile", True)
    (profile / "profiles/default/QGIS/QGIS3.ini").write_text(SETTINGS)
    environment = {
        **os.environ,
        "POI_DENSITY_SESSION": json.dumps(plan),
        "QGIS_CUSTOM_CONFIG_PATH": str(profile),
        "QT_QPA_PLATFORM": "xcb" if screen else "offscreen",
    }
    done = subprocess.run(
        [*screen, "timeout", "900", *command], env=environment, capture_output=True, text=True
    )
    assert (folder / "verdict.txt").exists(), done.stderr
    assert (folder / "verdict.txt").read_text() == "intact"


def test_every_kind_of_run_leaves_qgis_and_the_files_intact(tmp_path):
    photos = save(QgsVectorLayer(str(SAMPLE / "simulated_photos.geojson")), tmp_path / "in.gpkg")
    (tmp_path / "folder").mkdir()
    (tmp_path / "folder/a.jpg").write_bytes(jpeg(**gps(direction=10)))
    # Each brings a CRS that QGIS has not met.
    subject = save(point_layer([-3.7], [40.4], "EPSG:25830"), tmp_path / "subject.gpkg")
    far = save(point_layer([151.2], [-33.9]), tmp_path / "far.gpkg")
    seen = run("simulate", INPUT=far, MODEL="instrument", OUTPUT=str(tmp_path / "seen.gpkg"))
    others = [
        ("simulate", {"INPUT": subject}, ["OUTPUT"]),
        ("discover", {"INPUT": seen["OUTPUT"]}, ["DENSITY", "ESTIMATES"]),
        ("importphotos", {"FOLDER": str(tmp_path / "folder")}, ["OUTPUT"]),
    ]
    check_session(tmp_path, {"photos": (photos, "subject")}, others)


def test_a_new_user_runs_both_examples_and_opens_a_model(tmp_path):
    check_session(tmp_path, {}, script="desktop_first_run.py")


def test_real_collars_and_phones(real_data, tmp_path):
    layers = {}
    for name in ("collars", "phones"):
        rows = list(
            csv.DictReader((real_data / name / "observations.csv").read_text().splitlines())
        )
        x, y, bearing = ([float(row[key]) for row in rows] for key in ("lon", "lat", "bearing"))
        layer = point_layer(x, y, bearing=bearing, fix=[row["group"] for row in rows])
        layers[name] = save(layer, tmp_path / f"{name}.gpkg"), "fix"
    check_session(tmp_path, layers)
