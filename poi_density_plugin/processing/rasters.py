"""Density patches as a GeoTIFF, through the GDAL that comes with QGIS."""

from __future__ import annotations

from collections.abc import Sequence
from pathlib import Path

from osgeo import gdal
from qgis.core import QgsCoordinateReferenceSystem

from ..core.errors import OutputError
from ..core.files import file_stems, replacing
from ..core.job import Job
from ..core.locate.result import Located
from ..core.surface.mosaic import mosaic
from ..core.surface.patch import Patch
from ..core.surface.raster import GEOTIFF_OPTIONS, Raster
from ..core.surface.raster_crs import Grids, fitting_crs, holds
from .call import Call
from .resources import tr
from .styles.apply import store_raster_style, style_output
from .styles.subjects import density_style
from .transform import Transform


def write_density(
    call: Call, patches: Sequence[Patch], crs: QgsCoordinateReferenceSystem, job: Job
) -> None:
    """Write DENSITY, if it is wanted."""
    if not call.is_set("DENSITY"):
        return
    path = Path(call.value("OutputLayer", "DENSITY"))
    if not patches:
        layers = call.context.layersToLoadOnCompletion()
        call.context.setLayersToLoadOnCompletion(
            {k: v for k, v in layers.items() if Path(k) != path}
        )
        job.warn(tr("No subject has a density, so no raster is written."))
        if path.exists():
            job.warn(tr("{} is left as it was, from an earlier run.").format(path))
        return
    used = _write_patches(call, patches, crs, path, job)
    if used != crs:
        job.log(tr("The density raster is in {}.").format(used.authid() or used.toProj()))
    call.results["DENSITY"] = str(path)
    style_output(call, "DENSITY", density_style)


def write_density_folder(
    call: Call, located: Located, crs: QgsCoordinateReferenceSystem, job: Job
) -> None:
    """Write one raster per group into DENSITY_FOLDER, if it is wanted."""
    if not call.is_set("DENSITY_FOLDER"):
        return
    folder = Path(call.value("FileOutput", "DENSITY_FOLDER"))
    stems = file_stems(located.observations.group_names)
    for stem, location in job.steps(list(zip(stems, located.locations))):
        if location.density:
            path = folder / f"{stem}.tif"
            _write_patches(call, location.density, crs, path, job.part(0, 0))
            store_raster_style(path, density_style)
    call.results["DENSITY_FOLDER"] = str(folder)


def _write_patches(
    call: Call, patches: Sequence[Patch], crs: QgsCoordinateReferenceSystem, path: Path, job: Job
) -> QgsCoordinateReferenceSystem:
    """Write one raster, in `crs` if that holds it, and return the CRS used."""
    grids = Grids([patch.grid for patch in patches])
    if crs.isGeographic() or not holds(grids, Transform(crs, call.context).from_degrees):
        name = fitting_crs(grids)
        crs = QgsCoordinateReferenceSystem(name if name.startswith("EPSG") else f"PROJ:{name}")
    raster = mosaic(patches, Transform(crs, call.context).from_degrees, job.part(0, 0.6))
    wkt = crs.toWkt(QgsCoordinateReferenceSystem.WktVariant.WKT_PREFERRED_GDAL)
    with replacing(path) as draft:
        gdal.PushErrorHandler("CPLQuietErrorHandler")
        try:
            _write_geotiff(raster, wkt, draft, job.part(0.6, 1))
        except RuntimeError as error:
            raise OutputError(tr("Could not write {}: {}").format(path, error)) from None
        finally:
            gdal.PopErrorHandler()
    for stale in (".aux.xml", ".ovr"):  # statistics and overviews of a file that was here before
        Path(f"{path}{stale}").unlink(missing_ok=True)
    return crs


def _write_geotiff(raster: Raster, wkt: str, path: Path, job: Job) -> None:
    """Raises `RuntimeError` on failure, whether or not GDAL's exceptions are turned on."""

    def check() -> None:
        if gdal.GetLastErrorType() >= gdal.CE_Failure:
            raise RuntimeError(gdal.GetLastErrorMsg())

    gdal.ErrorReset()
    options = [f"{key}={value}" for key, value in GEOTIFF_OPTIONS.items()]
    shape = raster.columns, raster.rows, 1
    file = gdal.GetDriverByName("GTiff").Create(
        str(path), *shape, gdal.GDT_Float32, [*options, f"NUM_THREADS={job.threads}"]
    )
    try:
        check()
        file.SetProjection(wkt)
        file.SetGeoTransform(raster.geotransform)
        file.GetRasterBand(1).SetMetadata(raster.statistics())
        factors = raster.overview_factors()
        file.BuildOverviews("NONE", factors)
        for level in job.steps(range(len(factors) + 1)):
            band = file.GetRasterBand(1)
            band = band.GetOverview(level - 1) if level else band
            for top, left, values in raster.windows():
                job.check()
                band.WriteRaster(left, top, *values.shape[::-1], values.tobytes())
                band.FlushCache()
                check()
            raster = raster.halved()
        file.FlushCache()
        check()
    finally:
        file = band = None  # GDAL closes a file when the last reference to it goes
    check()
