"""What sets photos and instruments apart. The model is the same for both."""

from __future__ import annotations

from dataclasses import replace
from typing import NamedTuple

import numpy as np

from ...arrays import Floats, Integers
from ...stats import cell_codes
from ..plane import squares
from .scene import Scene


class Kind(NamedTuple):
    name: str
    #: Before any is found: subjects for each bearing, their pull A, and σθ in degrees.
    rate: float
    pull: float
    spread: float
    #: The most that the blur may be, as a share of the viewing distance.
    blur: float
    #: A subject's prior density falls with this power of the distance from its cameras.
    decay: float
    #: So many repeats of a bearing count as their number to this power.
    repeat_power: float
    #: What each subject's log odds gain if a stray is no noise, but a subject that was seen once.
    log_odds: float
    #: What a subject within a stronger one's reach must gain for each photo that they share. A
    #: crowd's bearings err together, and a second subject would soak that up.
    satellite: float


#: Prior, except the cost of satellites, which is fitted to simulated cities.
PHOTOS = Kind("photos", 0.1, 1.0, 10.0, 0.7, 6.0, 0.0, 0.0, 0.5)
#: Prior, except the blur and the log odds, which are fitted to real traffic lights.
INSTRUMENT = Kind("instrument", 0.3, 3.0, 2.0, 0.1, 2.0, 0.5, 3.5, 0.0)
#: Prior: a network of fixed stations has at most so many, usually with at least so many bearings.
MOST_STATIONS, STATION_BEARINGS = 20, 4
#: Prior: metres over which one station's positions may scatter, and at most this share of all.
STATION_SIDE, STATION_SHARE = 16.0, 0.01
#: Prior: bearings are taken together within this share of the time between a station's own.
TOGETHER = 0.25


def kind_of(scene: Scene, stated: str | None) -> Kind:
    """An instrument's bearings come from a few fixed stations, or have ranges and come several to
    a position, like detections in panoramas."""
    if stated is not None:
        return {kind.name: kind for kind in (PHOTOS, INSTRUMENT)}[stated]
    _, spot, rows = np.unique(scene.position, return_inverse=True, return_counts=True)
    is_survey = np.mean((rows[spot] > 1) & ~np.isnan(scene.log_range)) > 0.5
    return INSTRUMENT if is_survey or _is_network(scene) else PHOTOS


def with_associations(scene: Scene, time: Floats | None) -> Scene:
    """An instrument's scene, with what is known of which bearings belong together."""
    if time is not None:
        scene = replace(scene, occasion=_occasions(scene, time[scene.row]))
    if scene.has_ranges and not _is_network(scene):
        scene = replace(scene, panorama=np.unique(scene.position, return_inverse=True)[1])
    return scene


def _is_network(scene: Scene) -> bool:
    sizes = np.bincount(stations(scene))
    return bool(len(sizes) <= MOST_STATIONS and np.median(sizes) >= STATION_BEARINGS)


def stations(scene: Scene) -> Integers:
    """Codes that the rows from one spot share."""
    side = np.clip(STATION_SHARE * scene.position.std(), 0.01, STATION_SIDE)
    return squares(scene.position, side)


def _occasions(scene: Scene, time: Floats) -> Integers | None:
    """Codes that bearings taken together share, or None if no station has two times."""
    station = stations(scene)
    order = np.lexsort((time, station))
    waits = np.diff(time[order])[np.diff(station[order]) == 0]
    if not (waits > 0).any():
        return None
    order = np.argsort(time)
    is_same = np.diff(time[order], prepend=-np.inf) <= TOGETHER * np.median(waits[waits > 0])
    return cell_codes(np.cumsum(~is_same)[np.argsort(order)])
