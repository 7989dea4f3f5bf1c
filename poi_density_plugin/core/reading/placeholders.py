"""Devices that write the same direction into every photo."""

from __future__ import annotations

import numpy as np

from ..arrays import Booleans, Floats, Integers
from ..job import Job
from ..messages import count_of
from .rejections import Rejections

#: Decision: one direction from this many places is no coincidence, even in steps of 10°.
MANY_PLACES = 5
#: Numerical: positions are one place when they round to the same multiple of this: about 2 m.
PLACE_DEGREES = 2e-5
#: Decision: even a compass read in eighths gives exactly 0 for only one bearing in eight.
SUSPICIOUS_ZEROS, SUSPICIOUS_SHARE = 20, 0.25


def reject_placeholders(
    azimuth: Floats,
    bare: Booleans,
    device: Integers,
    longitude: Floats,
    latitude: Floats,
    rejections: Rejections,
    job: Job,
) -> None:
    """Reject the devices that only ever write the number 0, and mention lesser doubts."""
    constant, zero = constant_rows(azimuth, device, longitude, latitude), bare & (azimuth == 0)
    rejections.add(constant & zero, "azimuth is a placeholder: this device always writes 0")
    if (others := constant & ~zero).any():
        job.warn(
            f"Kept {count_of(np.count_nonzero(others))} from observers whose azimuth is "
            f"constant (such as {azimuth[others][0]:g}°) wherever they stand. That suits a "
            "transect or a straight road, but it may be a stuck compass."
        )
    zeros = np.count_nonzero(zero & rejections.kept)
    if zeros >= max(SUSPICIOUS_ZEROS, SUSPICIOUS_SHARE * np.count_nonzero(rejections.kept)):
        job.warn(
            f"Kept {zeros:,} azimuths of exactly 0. If that means unknown, filter them out, or "
            "choose a photographer field so that devices without a compass can be recognised."
        )


def constant_rows(
    azimuth: Floats, device: Integers, longitude: Floats, latitude: Floats
) -> Booleans:
    """The rows of each device that gives one azimuth from many places. NaN rows take no part."""
    known = ~np.isnan(azimuth)
    constant = np.zeros(len(azimuth), bool)
    rows = slice(None) if known.all() else known
    owner, values = device[rows], azimuth[rows]
    suspect = np.bincount(owner) >= MANY_PLACES
    if not suspect.any():
        return constant
    sample = np.empty(len(suspect))
    sample[owner] = values
    suspect[owner[values != sample[owner]]] = False
    if not suspect.any():
        return constant
    constant[rows] = suspect[owner]
    owner = device[constant]
    east, north = (np.round(axis[constant] / PLACE_DEGREES) for axis in (longitude, latitude))
    place = east * (360 / PLACE_DEGREES) + north
    order = np.lexsort((place, owner))
    fresh = np.r_[True, (np.diff(owner[order]) != 0) | (np.diff(place[order]) != 0)]
    constant[constant.copy()] = (np.bincount(owner[order][fresh]) >= MANY_PLACES)[owner]
    return constant
