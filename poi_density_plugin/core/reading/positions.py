"""Which positions can be on Earth, and what went wrong when most cannot."""

from __future__ import annotations

import numpy as np

from ..arrays import Floats
from ..errors import InputError
from .rejections import Rejections

#: Decision: a swapped layer that straddles 90° of longitude is only partly impossible. This many
#: rows, and this share of the layer, are no longer slips of the pen.
SWAPPED_ROWS, SWAPPED_SHARE = 10, 0.1


def check_positions(longitude: Floats, latitude: Floats, rejections: Rejections) -> None:
    """Reject rows without a usable position; raise where the layer as a whole is at fault."""
    absent = np.isnan(longitude) | np.isnan(latitude)
    # Longitudes from 0 to 360 are a convention of their own.
    impossible = ~absent & ((np.abs(latitude) > 90) | (np.abs(longitude) > 360))
    if impossible.any():
        _blame_layer(longitude[impossible], latitude[impossible], int((~absent).sum()))
    rejections.add(absent, "no position")
    rejections.add(impossible, "coordinates impossible in the layer's CRS")
    rejections.add((longitude == 0) & (latitude == 0), "position is exactly 0, 0")


def _blame_layer(x: Floats, y: Floats, total: int) -> None:
    most = 2 * len(x) > total
    many = len(x) >= max(SWAPPED_ROWS, SWAPPED_SHARE * total)
    counted = f"{len(x):,} of {total:,} positions are impossible in the layer's CRS"
    if (most or many) and np.mean((np.abs(x) <= 90) & (np.abs(y) <= 360)) > 0.5:
        raise InputError(
            f"{counted}, such as latitude {y[0]:g}. Latitude and longitude look swapped: load the "
            'table with longitude as X and latitude as Y, or run "Swap X and Y coordinates".'
        )
    if most:
        raise InputError(
            f"{counted}. Either the CRS is wrong (metres labelled as degrees, for example: use "
            '"Assign projection"), X and Y (longitude and latitude) are swapped, or the '
            "coordinates have lost their decimal mark."
        )
