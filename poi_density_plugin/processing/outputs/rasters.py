"""Density patches as a GeoTIFF, through the GDAL that comes with QGIS."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from contextlib import suppress
from pathlib import Path
from typing import Callable

from osgeo import gdal
from qgis.core import QgsCoordinateReferenceSystem

from ...core.drafts import move_in, require_room
from ...core.errors import OutputError
from ...core.files import file_stems, writing
from ...core.job import Job
from ...core.locate.result import Located
from ...core.locate.utilisation import fix_densities
from ...core.surface.mosaic import mosaic
from ...core.surface.patch import Patch
from ...core.surface.raster import Raster, geotiff_options
from ...core.surface.raster_crs import Grids, fitting_crs, holds
from ...core.surface.site_rasters import Parts, split_parts
from ..framework.call import Call
from ..framework.resources import tr
from ..inputs.transform import Transform
from ..styles.apply import load_raster, store_raster_style, style_output
from ..styles.sidecar import own_style
from ..styles.subjects import density_style, overview_style
from .gdal_errors import gdal_errors

#: A raster in a folder holds its own file's name under this key. Only those are ever removed.
GROUP_FILE = "POI_DENSITY_GROUP_FILE"
#: Cells that GDAL may hold in memory before they are written out.
FLUSHED = 2**21


def write_density(
    call: Call, patches: Sequence[Patch], crs: QgsCoordinateReferenceSystem, job: Job
) -> None:
    """Write DENSITY as the greatest of the patches, if it is wanted."""
    _write_density(call, [patches], crs, job, summed=False)


def write_utilisation(
    call: Call, located: Located, crs: QgsCoordinateReferenceSystem, job: Job
) -> None:
    """Write DENSITY as the sum of the fixes, if it is wanted."""
    if call.is_set("DENSITY"):
        _write_density(call, fix_densities(located.locations, job), crs, job, summed=True)


def _write_density(
    call: Call,
    parts: Sequence[Sequence[Patch]],
    crs: QgsCoordinateReferenceSystem,
    job: Job,
    summed: bool,
) -> None:
    if not call.is_set("DENSITY"):
        return
    path = Path(call.value("OutputLayer", "DENSITY"))
    if not any(parts):
        layers = call.context.layersToLoadOnCompletion()
        call.context.setLayersToLoadOnCompletion(
            {k: v for k, v in layers.items() if Path(k) != path}
        )
        job.warn(tr("No subject has a density, so no raster is written."))
        if path.exists():
            job.warn(tr("{} is left as it was, from an earlier run.").format(path))
        return
    drafts = call.drafts.folder(path.parent)
    sites = split_parts(parts, summed)
    whole = job.part(0, 0.3) if sites else job
    with writing(path):
        used = _write_patches(
            call, parts, crs, drafts / path.name, {}, whole, summed, is_overview=bool(sites)
        )
        require_room(drafts)
    if used != crs:
        job.log(tr("The density raster is in {}.").format(used.authid() or used.toProj()))

    def publish() -> None:
        with writing(path):
            move_in(drafts, _derived(path))
        call.results["DENSITY"] = str(path)
        style_output(call, "DENSITY", density_style)
        if sites and call.context.willLoadLayerOnCompletion(str(path)):
            load_raster(call, path, tr("Density, all sites"), "DENSITY", overview_style)
            for number, file in enumerate(files, 1):
                title = tr("Density, site {}").format(number)
                load_raster(call, file, title, "DENSITY", density_style)

    folder = path.with_name(f"{path.stem}_sites")
    files = {folder / f"site_{number}.tif": own for number, own in enumerate(sites, 1)}
    if sites or folder.is_dir():
        _write_folder(call, folder, files, crs, job.part(0.3 if sites else 1, 1), summed)
    if sites:
        message = tr(
            "The sites lie too far apart for one raster, so DENSITY is coarsened to an overview. "
            "Each of the {} sites has its own raster, in {}."
        )
        job.log(message.format(len(sites), folder))
    call.drafts.when_whole(publish)


def write_density_folder(
    call: Call, located: Located, crs: QgsCoordinateReferenceSystem, job: Job
) -> None:
    """Write one raster per group into DENSITY_FOLDER, if it is wanted, and remove earlier ones."""
    if not call.is_set("DENSITY_FOLDER"):
        return
    folder = Path(call.value("FileOutput", "DENSITY_FOLDER"))
    groups = zip(file_stems(located.observations.group_names), located.locations)
    new = {folder / f"{stem}.tif": [place.density] for stem, place in groups if place.density}
    _write_folder(call, folder, new, crs, job)
    call.drafts.when_whole(lambda: call.results.update(DENSITY_FOLDER=str(folder)))


def _write_folder(
    call: Call,
    folder: Path,
    new: Mapping[Path, Parts],
    crs: QgsCoordinateReferenceSystem,
    job: Job,
    summed: bool = False,
) -> None:
    """Write the `new` rasters, and remove those of an earlier run."""
    earlier = {path for path in job.part(0, 0).steps([*folder.glob("*.tif")]) if _is_ours(path)}
    for path in new:
        if path.exists() and not _is_ours(path):
            message = tr(
                "The run would overwrite {}, which is not marked as a density from this plugin. "
                "Move that file, or choose another folder."
            )
            raise OutputError(message.format(path))
    drafts = call.drafts.folder(folder)
    with writing(folder):
        for path, parts in job.steps(list(new.items())):
            mark = {GROUP_FILE: path.name}
            _write_patches(call, parts, crs, drafts / path.name, mark, job.part(0, 0), summed)
        require_room(drafts)

    def publish() -> None:
        stale = earlier - set(new)
        outdated = [file for path in earlier for file in _derived(path)]
        outdated += [file for path in stale for file in (path, *own_style(path))]
        with writing(folder):
            move_in(drafts, outdated)
        if stale:
            job.log(tr("Rasters of an earlier run's other groups removed: {}.").format(len(stale)))
        if new:
            first, *others = new
            store_raster_style(call, first, density_style, others)

    call.drafts.when_whole(publish)


def _derived(path: Path) -> list[Path]:
    """Where GDAL keeps statistics and overviews that it worked out for a raster."""
    return [Path(f"{path}{ending}") for ending in (".aux.xml", ".ovr")]


def _is_ours(path: Path) -> bool:
    with suppress(OSError), gdal_errors():
        file = gdal.Open(str(path))
        mark = "" if file is None else file.GetMetadataItem(GROUP_FILE) or ""
        return mark.casefold() == path.name.casefold()
    return False


def _write_patches(
    call: Call,
    parts: Sequence[Sequence[Patch]],
    crs: QgsCoordinateReferenceSystem,
    path: Path,
    metadata: dict[str, str],
    job: Job,
    summed: bool = False,
    is_overview: bool = False,
) -> QgsCoordinateReferenceSystem:
    """Write one raster, in `crs` if that holds it, and return the CRS used."""
    grids = Grids([patch.grid for part in parts for patch in part])
    if crs.isGeographic() or not holds(grids, Transform(crs, call.context).from_degrees):
        name = fitting_crs(grids)
        crs = QgsCoordinateReferenceSystem(name if name.startswith("EPSG") else f"PROJ:{name}")
    project = Transform(crs, call.context).from_degrees
    raster = mosaic(parts, project, job.part(0, 0.6), summed, is_overview)
    wkt = crs.toWkt(QgsCoordinateReferenceSystem.WktVariant.WKT_PREFERRED_GDAL)
    with gdal_errors() as check:
        _write_geotiff(raster, wkt, path, metadata, check, job.part(0.6, 1))
    return crs


def _write_geotiff(
    raster: Raster,
    wkt: str,
    path: Path,
    metadata: dict[str, str],
    check: Callable[[], None],
    job: Job,
) -> None:
    side = raster.block_side()
    options = [f"{key}={value}" for key, value in geotiff_options(side).items()]
    options.append(f"NUM_THREADS={job.threads}")
    shape = raster.columns, raster.rows, 1
    file = gdal.GetDriverByName("GTiff").Create(str(path), *shape, gdal.GDT_Float32, options)
    try:
        check()
        file.SetProjection(wkt)
        for key, value in metadata.items():
            file.SetMetadataItem(key, value)
        file.SetGeoTransform(raster.geotransform)
        file.GetRasterBand(1).SetMetadata(raster.statistics())
        file.GetRasterBand(1).SetDescription(tr("relative density"))
        factors = raster.overview_factors()
        file.BuildOverviews("NONE", factors)
        for level in job.steps(range(len(factors) + 1)):
            band = file.GetRasterBand(1)
            band = band.GetOverview(level - 1) if level else band
            for done, (top, left, values) in enumerate(raster.windows(side)):
                band.WriteRaster(left, top, *values.shape[::-1], values.tobytes())
                if not done * side**2 % FLUSHED:
                    job.check()
                    band.FlushCache()
                check()
            band.FlushCache()
            check()
            written, raster = raster, raster.halved()
            written.blocks.clear()  # the caller still holds the first
        file.FlushCache()
        check()
    except BaseException:
        if hasattr(file, "Close"):  # or a second failure, on closing, would print a traceback
            with suppress(RuntimeError):
                file.Close()
        raise
    finally:
        file = band = None  # GDAL closes a file when the last reference to it goes
    check()
