"""The density raster as a GeoTIFF, for Python users without QGIS."""

from __future__ import annotations

from collections.abc import Sequence
from functools import partial
from pathlib import Path
from typing import Any, Protocol

import numpy as np

from ..arrays import Floats
from ..errors import InputError
from ..files import replacing
from ..job import DEFAULT_JOB, Job
from ..packages import require
from .mosaic import mosaic
from .patch import Patch
from .raster import geotiff_options
from .raster_crs import Grids, fitting_crs, holds


class HasDensity(Protocol):
    """What `locate` or `discover` returns."""

    @property
    def density(self) -> Sequence[Patch]: ...


def write_geotiff(
    result: HasDensity, path: str | Path, crs: str | None = None, job: Job = DEFAULT_JOB
) -> None:
    """Write the density of all groups, in `crs` or else in a CRS chosen to fit."""
    write_density([result.density], path, crs, job)


def write_density(
    parts: Sequence[Sequence[Patch]],
    path: str | Path,
    crs: Any,
    job: Job,
    *,
    summed: bool = False,
    preferred: str | None = None,
) -> None:
    """Write their `mosaic`. Without a `crs`, the `preferred` one is used if it holds them."""
    rasterio, warp = (require(name, "Writing a GeoTIFF") for name in ("rasterio", "rasterio.warp"))
    if not any(parts):
        raise InputError("There is no density to write: no group has one.")

    def project(target: Any, longitude: Floats, latitude: Floats) -> tuple[Floats, Floats]:
        x, y = warp.transform("EPSG:4326", target, longitude, latitude)
        return np.array(x), np.array(y)

    if not crs:
        grids = Grids([patch.grid for part in parts for patch in part])
        fits = preferred and holds(grids, partial(project, preferred))
        crs = preferred if fits else fitting_crs(grids)
    raster = mosaic(parts, partial(project, crs), job.part(0, 0.7), summed)
    factors, side = raster.overview_factors(), raster.block_side()
    transform = rasterio.Affine.from_gdal(*raster.geotransform)
    with replacing(Path(path)) as draft:
        shape = raster.columns, raster.rows, 1
        with rasterio.open(
            draft, "w", "GTiff", *shape, crs, transform, "float32", **geotiff_options(side)
        ) as file:
            file.update_tags(1, **raster.statistics())
            file.build_overviews(factors)  # of zeros: each level is filled in below
        for level in range(len(factors) + 1):
            overview = {"OVERVIEW_LEVEL": level - 1} if level else {}
            with rasterio.open(draft, "r+", "GTiff", **overview) as file:
                for top, left, values in raster.windows(side):
                    job.check()
                    file.write(
                        values, 1, window=rasterio.windows.Window(left, top, *values.shape[::-1])
                    )
            raster = raster.halved()
