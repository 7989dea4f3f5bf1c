"""What the benchmarks share. Each is a module that prints Markdown when it is run."""

from __future__ import annotations

import atexit
import json
import os
import shutil
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterable, Sequence
from functools import cache
from pathlib import Path
from typing import Any, Callable, NamedTuple

import numpy as np


class Run(NamedTuple):
    seconds: float
    megabytes: float
    results: dict[str, Any]


def real_data() -> Path | None:
    """The folder of real data sets, or None after saying that it is not set."""
    if folder := os.environ.get("POI_DENSITY_DATA"):
        return Path(folder)
    print("Skipping real data: POI_DENSITY_DATA is not set.\n")
    return None


@cache
def scratch() -> Path:
    """A folder that lasts until the benchmark ends."""
    folder = tempfile.mkdtemp(prefix="poi-density-")
    atexit.register(shutil.rmtree, folder)
    return Path(folder)


def timed(function: Callable[[], Any], repeats: int = 1) -> tuple[float, Any]:
    """The least wall-clock seconds of some calls, and the last result."""
    times = []
    for _ in range(repeats):
        start = time.perf_counter()
        result = function()
        times.append(time.perf_counter() - start)
    return min(times), result


def measured(command: Sequence[str]) -> tuple[float, float, str]:
    """A whole process's seconds, peak megabytes and standard output."""
    # A fresh go-between starts it, because a child's peak starts out as its parent's size.
    report = (
        "import resource, subprocess, sys, time; start = time.perf_counter();"
        "code = subprocess.call(sys.argv[1:]);"
        "peak = resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss;"
        "print(); print(time.perf_counter() - start, peak / 1024); sys.exit(code)"
    )
    os.sync()  # or the first to flush a file waits for the layers that were just made
    done = subprocess.run([sys.executable, "-c", report, *command], capture_output=True, text=True)
    if done.returncode:
        raise RuntimeError(f"{command} failed:\n{done.stdout}\n{done.stderr}")
    output, _, last = done.stdout.rstrip().rpartition("\n")
    seconds, megabytes = map(float, last.split())
    return seconds, megabytes, output


def qgis_process(algorithm: str, **parameters: Any) -> Run:
    """One whole `qgis_process` call."""
    arguments = [f"{name}={value}" for name, value in parameters.items()]
    seconds, megabytes, output = measured(
        ["qgis_process", "--json", "run", algorithm, "--", *arguments]
    )
    return Run(seconds, megabytes, json.loads(output)["results"])


def run_heatmap(layer: Path) -> Run:
    """QGIS's Heatmap at the scale of the paper's map: radius 3σv, and the same cells."""
    settings = {"RADIUS": 165, "PIXEL_SIZE": 5.5, "OUTPUT": scratch() / "heatmap.tif"}
    return qgis_process("qgis:heatmapkerneldensityestimation", INPUT=layer, **settings)


def write_points(path: Path, /, x: Any, y: Any, epsg: int = 4326, **columns: Any) -> Path:
    """A GeoPackage of points with columns of numbers or text."""
    from osgeo import ogr, osr

    ogr.UseExceptions()
    crs = osr.SpatialReference()
    crs.ImportFromEPSG(epsg)
    file = ogr.GetDriverByName("GPKG").CreateDataSource(str(path))
    layer = file.CreateLayer(path.stem, crs, ogr.wkbPoint)
    arrays = [np.asarray(values) for values in columns.values()]
    for name, values in zip(columns, arrays):
        kind = {"f": ogr.OFTReal, "i": ogr.OFTInteger64}.get(values.dtype.kind, ogr.OFTString)
        layer.CreateField(ogr.FieldDefn(name, kind))
    feature, point = ogr.Feature(layer.GetLayerDefn()), ogr.Geometry(ogr.wkbPoint)
    layer.StartTransaction()
    for east, north, *values in zip(*(np.asarray(a).tolist() for a in (x, y, *arrays))):
        point.SetPoint_2D(0, east, north)
        feature.SetGeometry(point)
        feature.SetFID(-1)
        for index, value in enumerate(values):
            feature.SetField(index, value)
        layer.CreateFeature(feature)
    layer.CommitTransaction()
    return path


def table(title: str, header: Sequence[str], rows: Iterable[Sequence[Any]]) -> None:
    """Print a Markdown table, a row at a time as they are measured."""
    print(f"### {title}\n\n| {' | '.join(header)} |\n|{'---|' * len(header)}")
    for row in rows:
        cells = [
            f"{v:,.0f}"
            if isinstance(v, float) and abs(v) >= 100
            else f"{v:.3g}"
            if isinstance(v, float)
            else str(v)
            for v in row
        ]
        print(f"| {' | '.join(cells)} |", flush=True)
    print()
