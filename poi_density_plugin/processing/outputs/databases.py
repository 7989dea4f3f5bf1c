"""Replacing one table of a GeoPackage or SQLite file, which may hold others and be open in QGIS."""

from __future__ import annotations

import traceback
import uuid
from contextlib import suppress
from functools import partial
from pathlib import Path
from typing import Any, Callable

from osgeo import gdal

from ..framework.resources import tr
from .gdal_errors import gdal_errors, load_definition

DATABASES = ("GPKG", "SQLite")
#: Where QGIS keeps the styles.
STYLES = "layer_styles"


def is_database(path: Path) -> bool:
    with gdal_errors():
        driver = gdal.IdentifyDriver(str(path)) if path.is_file() else None
    return driver is not None and driver.ShortName in DATABASES


def replace_table(path: Path, draft: Path) -> str:
    """Copy the only table of `draft` into `path`, in place of one of its name.

    Returns the table's name, unless it is alone there and the path is enough to open it.
    """
    with gdal_errors() as check:
        (name,) = _tables(draft)
        file = gdal.OpenEx(str(path), gdal.OF_VECTOR | gdal.OF_UPDATE)
        if file is None:
            raise OSError(gdal.GetLastErrorMsg() or tr("it is locked or damaged."))
        # After a rollback, GDAL would give a GeoPackage's old table the lost one's extent and
        # count. So there the copy has another name until it is whole.
        is_geopackage = file.GetDriver().ShortName == "GPKG"
        copy = f"part_{uuid.uuid4().hex}" if is_geopackage else name
        options = ["-overwrite", "-ds_transaction", "-gt", "unlimited", "-lco", "LAUNDER=NO"]
        try:
            gdal.ErrorReset()
            is_done = gdal.VectorTranslate(file, str(draft), options=[*options, "-nln", copy])
            check()
            if not is_done:
                raise OSError(gdal.GetLastErrorMsg())
            if is_geopackage:
                _rename(file, copy, name, check)
        except (OSError, RuntimeError) as error:
            traceback.clear_frames(error.__traceback__)  # they would keep the file open
            if is_geopackage:
                with suppress(RuntimeError):
                    file.RollbackTransaction()
                with suppress(RuntimeError):
                    file.ExecuteSQL(f"DELLAYER:{copy}")
            message = tr("it is locked, or the disk is full. GDAL says: {}")
            raise OSError(message.format(error)) from None
        finally:
            del file  # GDAL closes a file with its last reference
        return "" if _tables(path) == [name] else name


def _rename(file: Any, copy: str, name: str, check: Callable[[], None]) -> None:
    """Give the table `copy` the place of `name`, in one transaction."""
    table = file.GetLayer(copy)
    steps = [table.SyncToDisk, file.StartTransaction]
    for index in range(file.GetLayerCount()):
        if file.GetLayer(index).GetName().lower() == name.lower():
            load_definition(file.GetLayer(index))
            steps.append(partial(file.DeleteLayer, index))
    if hasattr(table, "Rename"):  # from GDAL 3.5
        steps.append(partial(table.Rename, name))
    else:
        quoted = name.replace('"', '""')
        steps.append(partial(file.ExecuteSQL, f'ALTER TABLE "{copy}" RENAME TO "{quoted}"'))
    for step in (*steps, file.CommitTransaction):
        step()
        check()


def _tables(path: Path) -> list[str]:
    file = gdal.OpenEx(str(path), gdal.OF_VECTOR)
    names = [file.GetLayer(index).GetName() for index in range(file.GetLayerCount())]
    return [name for name in names if name != STYLES or len(names) == 1]
