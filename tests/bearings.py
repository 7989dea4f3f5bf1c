"""Small scenes of bearings. Places are complex numbers: metres east + i north of an origin."""

import csv
from dataclasses import replace

import numpy as np
import shapely

from poi_density_plugin.core.geodesy import GEOD
from poi_density_plugin.core.observations import Observations
from poi_density_plugin.core.reading.table import Table, read_table
from simulation.bearing_layers import HOME, joined

ORIGIN = HOME.longitude, HOME.latitude


def degrees(places, origin=ORIGIN):
    places = np.atleast_1d(np.asarray(places, complex))
    start = (np.full(len(places), value, float) for value in origin)
    return GEOD.fwd(*start, 90 - np.angle(places, deg=True), abs(places))[:2]


def point(place, origin=ORIGIN):
    return shapely.points(*degrees(place, origin))[0]


def place_of(location, origin=ORIGIN):
    azimuth, _, distance = GEOD.inv(*origin, location.longitude, location.latitude)
    return distance * np.exp(1j * np.radians(90 - azimuth))


def aimed(cameras, targets, errors=0.0, origin=ORIGIN):
    """Geodesic bearings from the cameras to the targets, plus errors in degrees."""
    cameras, targets = np.broadcast_arrays(cameras, targets)
    longitude, latitude = degrees(cameras, origin)
    azimuth = GEOD.inv(longitude, latitude, *degrees(targets, origin))[0]
    return Observations.of(longitude, latitude, azimuth + errors)


def ring(rng, count, radius=200.0):
    return radius * rng.uniform(0.6, 1.4, count) * np.exp(2j * np.pi * rng.random(count))


def real_set(folder):
    """A real set's observations, and the true longitude and latitude of each group."""
    seen, truth = (
        list(csv.DictReader((folder / name).read_text("utf-8").splitlines()))
        for name in ("observations.csv", "truth.csv")
    )
    numbers = ([float(row[key]) for row in seen] for key in ("lon", "lat", "bearing"))
    observations = read_table(Table(*numbers, [row["group"] for row in seen])).observations
    places = {row["group"]: (float(row["lon"]), float(row["lat"])) for row in truth}
    return observations, np.array([places[name] for name in observations.group_names])


def errors(locations, truth):
    """Metres from each estimate to its true longitude and latitude; NaN where it failed."""
    found = np.array([(location.longitude, location.latitude) for location in locations])
    return GEOD.inv(*found.T, *truth.T)[2]


def layer(groups):
    """One layer from a list of single groups, named by their place in it."""
    codes = np.repeat(np.arange(len(groups)), [len(group) for group in groups])
    names = tuple(map(str, range(len(groups))))
    bare = (Observations.of(each.longitude, each.latitude, each.azimuth) for each in groups)
    return replace(joined(*bare), user=np.arange(len(codes)), group=codes, group_names=names)
