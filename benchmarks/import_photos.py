"""Importing a folder of photos beside QGIS's own importer, and reading a million table rows."""

from __future__ import annotations

import os
import shutil
from collections.abc import Iterator
from itertools import cycle
from pathlib import Path

import numpy as np

from poi_density_plugin.core.reading.table import ReadOptions, Table, read_table
from scripts.headless import start
from simulation.photo_files import SUNNY, gps, grey_picture, jpeg

from .harness import qgis_process, real_data, scratch, table, timed

FILES = 5_000
ROWS = 1_000_000
IMPORTERS = ("native:importphotos", "poidensity:importphotos")


def simulated_folder(reference: str) -> Path:
    """Simulated phone photos, with directions from true (T) or magnetic (M) north."""
    folder = scratch() / f"simulated-{reference}"
    folder.mkdir()
    random, picture = np.random.default_rng(0), grey_picture(1600, 1200)
    for number, place in enumerate(random.uniform([13, 51, 0], [14, 52, 360], (FILES, 3))):
        data = jpeg(
            picture=picture,
            Make="Maker",
            Model="Phone",
            Orientation=1,
            DateTimeOriginal=f"2024:05:01 10:{number // 60 % 60:02}:{number % 60:02}",
            FocalLengthIn35mmFilm=26,
            GPSHPositioningError=5,
            **SUNNY,
            **gps(*place, reference),
        )
        (folder / f"{number}.jpg").write_bytes(data)
    return folder


def real_folder(data: Path) -> Path:
    """Links to the real JPEGs in turn. The native importer reads no other format."""
    folder, originals = scratch() / "real", []
    folder.mkdir()
    for number, path in enumerate(sorted(data.glob("exif_photos/*/*.[jJ][pP][gG]"))):
        originals.append(shutil.copyfile(path, scratch() / f"{number}.jpg"))
    for number, original in zip(range(FILES), cycle(originals)):
        os.link(original, folder / f"{number}.jpg")
    return folder


def import_times(name: str, folder: Path) -> Iterator[list[object]]:
    import processing

    inputs = {"FOLDER": str(folder), "OUTPUT": str(scratch() / "photos.gpkg")}
    native, ours = (timed(lambda i=i: processing.run(i, dict(inputs)), 3)[0] for i in IMPORTERS)
    yield [name, "in a running QGIS", native, ours, native / ours]
    native, ours = (min(qgis_process(i, **inputs).seconds for _ in range(2)) for i in IMPORTERS)
    yield [name, "whole `qgis_process` call", native, ours, native / ours]


def table_times() -> Iterator[list[object]]:
    random = np.random.default_rng(0)
    longitude, latitude, azimuth = random.uniform([13, 51, 0], [14, 52, 360], (ROWS, 3)).T.copy()
    seconds = random.integers(1_400_000_000, 1_700_000_000, ROWS)
    text = np.array([f"{angle:.1f}".replace(".", ",") for angle in azimuth.tolist()], object)
    codes = random.integers(10_000, size=ROWS)
    cases = {
        "numbers": ({}, "true"),
        "numbers, with groups and users": ({"group": codes // 10, "user": codes}, "true"),
        "azimuths as text": ({"azimuth": text}, "true"),
        "magnetic, with Unix times": ({"time": seconds}, "magnetic"),
        "distinct times as text": (
            {"time": seconds.astype("M8[s]").astype(str).astype(object)},
            "true",
        ),
    }
    for name, (columns, north) in cases.items():
        given = Table(longitude, latitude, **{"azimuth": azimuth, **columns})
        yield [name, timed(lambda t=given, n=north: read_table(t, ReadOptions(n)), 2)[0]]


def main() -> None:
    start()
    folders = {
        "simulated, true north": simulated_folder("T"),
        "simulated, magnetic": simulated_folder("M"),
    }
    if data := real_data():
        folders["real JPEGs, repeated"] = real_folder(data)
    table(
        f"Importing {FILES:,} photos to a GeoPackage (files in the disk cache)",
        ["Photos", "Run", "native:importphotos (s)", "Ours (s)", "Speed-up"],
        (row for name, folder in folders.items() for row in import_times(name, folder)),
    )
    table(f"Checking {ROWS:,} rows with `read_table`", ["Columns", "Seconds"], table_times())


if __name__ == "__main__":
    main()
