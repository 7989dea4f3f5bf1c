"""A seeded city of simulated photos, and how well a list of places matches its subjects."""

from __future__ import annotations

import math
from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np
import shapely
from numpy.random import Generator
from scipy import sparse
from scipy.optimize import linear_sum_assignment

from poi_density_plugin.core.arrays import Floats
from poi_density_plugin.core.evaluate.observers import Instrument, Tourist
from poi_density_plugin.core.evaluate.simulate import simulate
from poi_density_plugin.core.geodesy import GEOD, Frame, wrap_degrees
from poi_density_plugin.core.observations import Observations
from poi_density_plugin.core.tags.matrix import Tags

DAY = 86_400.0
#: The simulated year begins on 1 January 2023, in Unix seconds.
NEW_YEAR = 1_672_531_200.0
#: A city's other sights are its other subjects, so nobody aims at one that the truth omits.
CITY_TOURIST = Tourist(neighbour_share=0.0, facade_share=0.0)
#: Square metres of city for each subject, and the least distance between two.
ROOM, SPACING = 300_000.0, 150.0
#: The smallest and largest radius of a subject in metres.
RADII = 5.0, 40.0
#: The share of a subject's photos that carry its name, and the seconds that a visit lasts.
TAGGED_SHARE, VISIT = 0.5, 1800.0
#: The most photos that one person takes of a happening.
MOST_AT_HAPPENING = 4


class Happening(NamedTuple):
    """A subject that is photographed only between two days of the year, counted from 0."""

    #: Metres from the middle of the city.
    easting: float
    northing: float
    first_day: int
    last_day: int
    photos: int


@dataclass(frozen=True)
class City:
    observations: Observations
    #: The centres of the permanent subjects, the most famous first, and then of the happenings.
    longitude: Floats
    latitude: Floats


def simulate_city(
    subjects: int = 60,
    photos: int = 20_000,
    seed: int = 0,
    *,
    aimless_share: float = 0.2,
    model: Tourist | Instrument = CITY_TOURIST,
    happenings: tuple[Happening, ...] = (),
    busy_days: tuple[int, ...] = (),
    middle: tuple[float, float] = (13.74, 51.05),
) -> City:
    """A year of `photos` of subjects whose fame follows Zipf's law, and more aimed at nothing.

    Subject k is tagged "sight k", counted from 1. On `busy_days` five times as many people come.
    """
    rng, frame = np.random.default_rng(seed), Frame(*middle)
    side = math.sqrt(ROOM * subjects)
    centres = np.vstack([_spaced(subjects, side, rng), *(event[:2] for event in happenings)])
    radii = np.exp(rng.uniform(math.log(RADII[0]), math.log(RADII[1]), len(centres)))
    shapes = frame.unproject_geometry(shapely.buffer(shapely.points(centres), radii))
    fame = 1 / np.arange(1, subjects + 1)
    counts = np.ceil(photos * fame / fame.sum()).astype(int)
    aimed = simulate(shapes, [*counts, *(e.photos for e in happenings)], model, seed).observations

    aimless = round(aimless_share * photos)
    longitude, latitude = frame.unproject(*rng.uniform(-side / 2, side / 2, (2, aimless)))
    seen = Observations.of(
        np.append(aimed.longitude, wrap_degrees(longitude)),
        np.append(aimed.latitude, latitude),
        np.append(aimed.azimuth, rng.uniform(0, 360, aimless)),
    )
    user = np.append(aimed.user, aimed.user.max() + 1 + np.arange(aimless))
    subject = np.append(aimed.group, np.full(aimless, -1))
    # A happening draws a crowd: a prolific photographer alone would not be one.
    late = np.flatnonzero(subject >= subjects)
    user = user.astype(np.int64)
    user[late] = user[late] * len(late) + np.arange(len(late)) // MOST_AT_HAPPENING + len(user)
    user = np.unique(user, return_inverse=True)[1]

    crowd = np.where(np.isin(np.arange(365), busy_days), 5.0, 1.0)
    day = rng.choice(365, user.max() + 1, p=crowd / crowd.sum())
    for index, event in enumerate(happenings, subjects):
        people = rng.permutation(np.unique(user[subject == index]))
        days = np.arange(event.first_day, event.last_day + 1)
        day[people] = np.resize(days, len(people))
    arrival = NEW_YEAR + DAY * (day + rng.uniform(0.35, 0.85, len(day)))

    tagged = np.flatnonzero((subject >= 0) & (rng.random(len(user)) < TAGGED_SHARE))
    names = sparse.csr_matrix(
        (np.ones(len(tagged)), (tagged, subject[tagged])), (len(user), len(centres))
    )
    labels = (*(f"sight {k + 1}" for k in range(len(centres))), "city")
    matrix = sparse.hstack([names, np.ones((len(user), 1))], "csr")
    tags = Tags(matrix, tuple(label.replace(" ", "") for label in labels), labels)
    time = arrival[user] + rng.uniform(0, VISIT, len(user))
    return City(replace(seen, user=user, time=time, tags=tags), *frame.unproject(*centres.T))


def _spaced(count: int, side: float, rng: Generator) -> Floats:
    places = np.empty((0, 2))
    while len(places) < count:
        place = rng.uniform(-side / 2, side / 2, 2)
        if (np.hypot(*(places - place).T) >= SPACING).all():
            places = np.vstack([places, place])
    return places


def f1_score(found: Floats, truth: Floats, tolerance: float) -> tuple[float, float, float]:
    """F1, precision and recall, pairing rows of longitude and latitude within `tolerance` metres.

    >>> f1_score(np.array([[0, 0], [0, 1e-5]]), np.array([[0, 0], [1, 1]]), 40)
    (0.5, 0.5, 0.5)
    """
    if not len(found):
        return 0.0, 0.0, 0.0
    ends = np.repeat(found, len(truth), axis=0), np.tile(truth, (len(found), 1))
    is_near = GEOD.inv(*ends[0].T, *ends[1].T)[2].reshape(len(found), -1) <= tolerance
    hits = int(is_near[linear_sum_assignment(is_near, maximize=True)].sum())
    return 2 * hits / (len(found) + len(truth)), hits / len(found), hits / len(truth)
