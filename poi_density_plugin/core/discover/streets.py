"""What a bearing aimed at nothing looks like, where people face along the street they walk in.

A street shows as cameras in a row, so the directions to a camera's neighbours are its street's.
The share of bearings that follow them is learned, and is about 0 in a layer of sightseers.
"""

from __future__ import annotations

import math

import numpy as np

from ..arrays import Floats
from ..bearings.likelihood import inlier_likelihood_ratio, residual_versine
from ..job import Job
from .scene import Scene, coordinates, squares, tree_of

#: So many neighbours are taken from 1 in so many photos: for empty streets and for crowded ones.
NEIGHBOURHOODS = (5, 1), (12, 1), (12, 8)
#: How far bearings stray from the street's direction in radians, and cameras from its middle in m.
SPREAD, WIDTH = math.radians(8), 4.0
#: Steps of EM, and the gain in log likelihood for each photo at which streets count as shown.
STEPS, SHOWN = 20, 0.03
#: Shares are learned in squares of this many metres, where the layer's count as so many photos.
DISTRICT, USUAL_WORTH = 200.0, 15.0


def stray_density(scene: Scene, job: Job) -> Floats:
    """The density of each photo's bearing if it is stray, over a uniform one's."""
    kinds = [np.ones(len(scene), "f4")]
    for count, thinning in job.steps([n for n in NEIGHBOURHOODS if len(scene) > math.prod(n)]):
        others = scene.position[: len(scene) // thinning]
        near = tree_of(others).query(coordinates(scene.position), count)[1]
        offset, direction = (
            (others[near] - scene.position[:, None]).astype("c8"),
            scene.direction[:, None],
        )
        versine, squared = residual_versine(
            offset.real, offset.imag, direction.real, direction.imag
        )
        variance = np.minimum(SPREAD**2 + WIDTH**2 / squared, 1e3)
        both_ways = inlier_likelihood_ratio(versine, variance) + inlier_likelihood_ratio(
            2 - versine, variance
        )
        kinds.append(both_ways.mean(axis=1) / 2)
    densities, district = np.array(kinds), squares(scene.position, DISTRICT)
    mixed, parts = densities.sum(axis=0), densities
    for _ in range(STEPS):
        counts = np.array([np.bincount(district, part / mixed) for part in parts])
        counts += USUAL_WORTH * counts.sum(axis=1, keepdims=True) / len(scene)
        parts = (counts / counts.sum(axis=0))[:, district] * densities
        mixed = parts.sum(axis=0)
    return mixed.astype("f4") if np.log(mixed).mean() > SHOWN else kinds[0]
