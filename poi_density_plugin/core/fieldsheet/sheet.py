"""A field sheet's raw columns, and what the user has said about them."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np

from ..arrays import Floats, Objects
from ..errors import InputError
from ..reading.columns import is_numeric


@dataclass(frozen=True)
class Places:
    """Degrees on WGS 84: NaN where none is given, and infinite where it is unusable."""

    longitude: Floats
    latitude: Floats
    #: The true azimuth of grid north there, in degrees. Only grid bearings need it.
    grid_north: Floats | None = None

    def as_rows(self) -> Floats:
        """Longitude, latitude and grid north, shape (n, 3)."""
        unknown = np.full(len(self.longitude), np.nan)
        grid_north = unknown if self.grid_north is None else self.grid_north
        return np.column_stack([self.longitude, self.latitude, grid_north])


@dataclass(frozen=True)
class StationList:
    """The places that a sheet refers to by name."""

    names: Objects
    places: Places


@dataclass(frozen=True)
class Sheet:
    """Raw columns by name, and the part that each plays.

    Each of `azimuths` is a slot, and a row holds one bearing in each slot. Bearings are numbered
    row by row.
    """

    columns: Mapping[str, Objects]
    azimuths: Sequence[str]
    #: The sheet's own positions: none, one for the whole row, or one for each slot.
    places: Sequence[Places] = ()
    #: Fields of station names, and of headings: none, one for the row, or one for each slot.
    stations: Sequence[str] = ()
    headings: Sequence[str] = ()
    date: str | None = None
    time: str | None = None
    individual: str | None = None
    user: str | None = None
    north: str | None = None
    fixes: Sequence[str] = ()

    def __post_init__(self) -> None:
        if not self.azimuths:
            raise InputError("Choose the fields that hold the bearings.")
        if len(set(self.azimuths)) < self.slots:
            raise InputError("A bearing field is listed twice.")
        for kind, given in (
            ("station fields", self.stations),
            ("pairs of X and Y fields", self.places),
            ("heading fields", self.headings),
        ):
            if len(given) not in (0, 1, self.slots):
                raise InputError(
                    f"The bearing fields number {self.slots} and the {kind} {len(given)}. Give "
                    "one for each bearing field, in the same order."
                )

    @property
    def slots(self) -> int:
        return len(self.azimuths)

    @property
    def rows(self) -> int:
        return len(self.columns[self.azimuths[0]])

    def per_bearing(self, names: Sequence[str]) -> Objects:
        """A value for every bearing, from one field or from one for each slot."""
        columns = [self.columns[name] for name in names]
        if not all(map(is_numeric, columns)):
            columns = [column.astype(object) for column in columns]
        return np.column_stack(columns * (self.slots // len(columns))).ravel()
