"""What the front door returns."""

from __future__ import annotations

import math
from collections import Counter
from functools import cached_property
from pathlib import Path
from typing import Any, Callable

import numpy as np
import pandas as pd
import shapely

from ..antimeridian import project_geometries
from ..errors import InputError, MissingPackageError
from ..geodesy import wrap_degrees
from ..job import Job
from ..locate.result import Learned
from ..locate.settings import COMBINATIONS
from ..locate.utilisation import fix_densities
from ..results.subjects import Subjects, observer_table
from ..results.table import OutputTable, input_names, is_constant, sample_rows
from ..surface.geotiff import HasDensity, write_density
from .frames import FrameInput, column


class Result:
    """Subjects, with the tables that the toolbox writes for them.

    Attributes
    ----------
    tables
        The names that `to_dataframe` and `to_geodataframe` take.
    learned
        A row per subject: its `kind`, the `spread` of its bearings in degrees, their
        `stray_share`, and the usual viewing `distance` in metres. Empty cells where the method
        learns none.
    sigma_azimuth, stray_share, viewing_distance
        The medians of those three over all subjects, or NaN.
    observers
        The `bias` and `spread` in degrees of each person or station that is in several groups.
    """

    def __init__(
        self,
        read: FrameInput,
        subjects: Subjects,
        surface: HasDensity,
        job: Job,
        *,
        is_grouped: bool = False,
        **more: Callable[[], OutputTable],
    ) -> None:
        self._read, self._subjects, self._surface, self._job = read, subjects, surface, job
        self._is_grouped = is_grouped
        self._makers = {
            "estimates": lambda: subjects.estimates(read.crs.from_degrees),
            "footprints": lambda: subjects.footprints(job),
            "uncertainty": lambda: subjects.uncertainty(job),
            "sightlines": lambda: subjects.sightlines(job),
            "rejected": self._rejected,
            **more,
        }
        self.tables = tuple(self._makers)
        subjects.report(job)

    def __len__(self) -> int:
        return len(self._subjects.located.locations)

    def __repr__(self) -> str:
        count = Counter(place.status for place in self._subjects.located.locations)
        reading = self._read.reading
        return (
            f"<Result: {count['located']} located, {count['weak']} weak, {count['failed']} failed; "
            f"{len(reading.observations):,} rows used, {len(reading.rejected_rows):,} rejected>"
        )

    def to_dataframe(self, table: str = "estimates") -> pd.DataFrame:
        """One of `tables` without its geometry. Points get `longitude` and `latitude` instead."""
        made = self._made(table)
        if made.kind == "Point" and made.rows is None:
            longitude = shapely.get_x(made.geometries)
            place = {
                "longitude": np.where(abs(longitude) > 180, wrap_degrees(longitude), longitude),
                "latitude": shapely.get_y(made.geometries),
            }
            made = made._replace(columns={**made.columns, **place})
        return self._frame(made)

    def to_geodataframe(self, table: str = "estimates") -> Any:
        """One of `tables` in the input's CRS. It needs GeoPandas."""
        try:
            import geopandas
        except ImportError as error:
            message = "to_geodataframe needs GeoPandas. Run: python -m pip install geopandas"
            raise MissingPackageError(message) from error
        made, crs = self._made(table), self._read.crs
        geometries = project_geometries(np.array(made.geometries, object), crs.from_degrees)
        return geopandas.GeoDataFrame(self._frame(made), geometry=list(geometries), crs=crs.crs)

    def to_geotiff(self, path: str | Path, crs: Any = None, combine: str = "maximum") -> None:
        """Write the density, from 0 to 1.

        `crs` is a projected one. By default it is the input's if that is projected and fits, and
        else one that does. With ``combine="sum"`` every subject has the same mass.
        """
        if combine not in COMBINATIONS:
            raise InputError(f"combine must be {' or '.join(COMBINATIONS)}, not {combine!r}.")
        is_sum, own = combine == "sum", self._read.crs.crs
        places = self._subjects.located.locations
        parts = fix_densities(places, self._job) if is_sum else [self._surface.density]
        preferred = own.to_wkt() if own.is_projected else None
        write_density(parts, path, crs, self._job, summed=is_sum, preferred=preferred)

    @cached_property
    def learned(self) -> pd.DataFrame:
        located, nothing = self._subjects.located, (None, math.nan, math.nan, math.nan)
        rows = [tuple(place.learned or nothing) for place in located.locations]
        names = pd.Index(located.observations.group_names, name="group")
        return pd.DataFrame(rows, names, list(Learned._fields))

    @property
    def sigma_azimuth(self) -> float:
        return float(self.learned["spread"].dropna().median())

    @property
    def stray_share(self) -> float:
        return float(self.learned["stray_share"].dropna().median())

    @property
    def viewing_distance(self) -> float:
        return float(self.learned["distance"].dropna().median())

    @cached_property
    def observers(self) -> pd.DataFrame:
        return pd.DataFrame(observer_table(self._subjects.located))

    def _made(self, table: str) -> OutputTable:
        if table not in self._makers:
            raise InputError(f"There is no table {table!r}. Choose from: {', '.join(self.tables)}.")
        return self._makers[table]()

    def _rejected(self) -> OutputTable:
        rows, reasons = self._read.reading.rejected_rows, self._read.reading.reasons
        return OutputTable({"reason": reasons}, self._read.points[rows], "Point", rows=rows)

    def _frame(self, table: OutputTable) -> pd.DataFrame:
        """Its columns, with the input's. Rows that repeat the input's keep their index."""
        ours = pd.DataFrame({name: _series(values) for name, values in table.columns.items()})
        if table.rows is not None:
            theirs = self._read.frame.iloc[table.rows]
        elif table.groups is not None and self._is_grouped:
            theirs = self._shared.iloc[table.groups].reset_index(drop=True)
        else:
            return ours
        names = input_names(map(str, theirs.columns), [*ours.columns, "geometry"])
        parts = [ours, theirs.set_axis(names, axis=1).reset_index(drop=True)]
        joined = pd.concat(parts if table.rows is None else parts[::-1], axis=1)
        return joined.set_axis(theirs.index, axis=0)

    @cached_property
    def _shared(self) -> pd.DataFrame:
        """For each group, the input's columns that have one value within every group."""
        frame, observations = self._read.frame, self._subjects.located.observations
        names = [
            name
            for name in frame.columns
            if not (name in ("group", "time") and self._read.names.get(name) == name)
            and is_constant(column(frame, name)[observations.row], observations.group)
        ]
        return frame[names].reset_index(drop=True).reindex(sample_rows(observations))


def _series(values: Any) -> Any:
    if np.ma.isMaskedArray(values):
        return pd.arrays.IntegerArray(values.data, np.ma.getmaskarray(values))
    return pd.to_datetime(values, utc=True) if values.dtype.kind == "M" else values
