"""GDAL's failures as `OSError`, whether or not its exceptions are turned on."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import contextmanager, suppress
from typing import Any, Callable

from osgeo import gdal


@contextmanager
def gdal_errors() -> Iterator[Callable[[], None]]:
    """Keeps GDAL quiet, and gives a check that raises if its last call failed."""

    def check() -> None:
        if gdal.GetLastErrorType() >= gdal.CE_Failure:
            raise OSError(gdal.GetLastErrorMsg())

    gdal.ErrorReset()
    gdal.PushErrorHandler("CPLQuietErrorHandler")
    try:
        yield check
    except RuntimeError as error:
        raise OSError(str(error)) from None
    finally:
        gdal.PopErrorHandler()


def load_definition(table: Any) -> None:
    """Have GDAL read a table's fields now.

    Where SQLite knows Unicode's capitals, that works but reports a failure for a name like Zürich.
    """
    with gdal_errors(), suppress(RuntimeError):
        table.GetLayerDefn()
    gdal.ErrorReset()
