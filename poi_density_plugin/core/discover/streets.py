"""What a bearing aimed at nothing looks like, where people face along the street they walk in.

A street shows as cameras in a row, so the directions to a camera's neighbours are its street's.
The share of bearings that follow them is learned, and is about 0 in a layer of sightseers.
"""

from __future__ import annotations

import math

import numpy as np

from ..arrays import Floats
from ..job import Job
from ..locate.adaptive.likelihood import aimed_ratio, miss
from .scene import Scene, coordinates, tree_of

#: Neighbours are taken from all photos, and from 1 in so many, in case the street is crowded.
THINNINGS, NEIGHBOURS = (1, 8), 12
#: How far bearings stray from the street's direction in radians, and cameras from its middle in m.
SPREAD, WIDTH = math.radians(8), 4.0
#: Steps of EM, and the gain in log likelihood for each photo at which streets count as shown.
STEPS, SHOWN = 25, 0.05


def stray_density(scene: Scene, job: Job) -> Floats:
    """The density of each photo's bearing if it is stray, over a uniform one's."""
    kinds = [np.ones(len(scene), "f4")]
    for thinning in job.steps([step for step in THINNINGS if len(scene) > step * NEIGHBOURS]):
        others = scene.position[: len(scene) // thinning]
        near = tree_of(others).query(coordinates(scene.position), NEIGHBOURS)[1]
        offset, direction = (
            (others[near] - scene.position[:, None]).astype("c8"),
            scene.direction[:, None],
        )
        versine, squared = miss(offset.real, offset.imag, direction.real, direction.imag)
        variance = np.minimum(SPREAD**2 + WIDTH**2 / squared, 1e3)
        both_ways = aimed_ratio(versine, variance) + aimed_ratio(2 - versine, variance)
        kinds.append(both_ways.mean(axis=1) / 2)
    densities, shares = np.array(kinds), np.full(len(kinds), 1 / len(kinds), "f4")
    for _ in range(STEPS):
        shares *= densities @ (1 / (shares @ densities)) / len(scene)
    mixed = shares @ densities
    return mixed if np.log(mixed).mean() > SHOWN else kinds[0]
