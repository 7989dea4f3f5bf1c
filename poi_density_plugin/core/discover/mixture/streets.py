"""What a bearing aimed at nothing looks like, where people face along the street they walk in.

A street shows as cameras in a row, so the directions to a camera's neighbours are its street's.
The share of bearings that follow them is learned, and is about 0 in a layer of sightseers.
"""

from __future__ import annotations

import math
from dataclasses import replace

import numpy as np

from ...arrays import Floats
from ...bearings.likelihood import inlier_likelihood_ratio, residual_versine
from ...job import Job
from ..plane import coordinates, squares, tree_of
from .scene import Scene

#: Numerical: so many neighbours are taken from 1 in so many photos, for empty and crowded streets.
NEIGHBOURHOODS = (5, 1), (12, 1), (12, 8)
#: Prior: radians by which bearings stray from the street, and metres of cameras from its middle.
SPREAD, WIDTH = math.radians(8), 4.0
#: Numerical: steps of EM, and the photos that show whether there are streets.
STEPS, TRIED = 20, 10_000
#: Fitted to simulated cities: the gain in log likelihood for each photo that shows streets.
SHOWN = 0.03
#: Prior: shares are learned in squares of so many metres, where the layer's are so many photos.
DISTRICT, PRIOR_PHOTOS = 200.0, 15.0


def with_streets(scene: Scene, job: Job) -> Scene:
    """The scene with its strays' density. Bearings along a street err alike, and weigh less."""
    if np.log(_stray_density(scene, TRIED, job.part(0, 0.2))).mean() <= SHOWN:
        return scene
    density = _stray_density(scene, len(scene), job.part(0.2, 1))
    weight = scene.weight / np.maximum(density, 1)
    return replace(scene, stray_bearing=density, weight=weight)


def _stray_density(scene: Scene, photos: int, job: Job) -> Floats:
    """The density of the first photos' bearings if they are stray, over a uniform one's."""
    position, direction = scene.position[:photos], scene.direction[:photos, None]
    kinds = [np.ones(len(position), "f4")]
    for count, thinning in job.steps([n for n in NEIGHBOURHOODS if len(scene) > math.prod(n)]):
        others = scene.position[: len(scene) // thinning]
        near = tree_of(others).query(coordinates(position), count)[1]
        offset = (others[near] - position[:, None]).astype("c8")
        versine, squared = residual_versine(
            offset.real, offset.imag, direction.real, direction.imag
        )
        variance = np.minimum(SPREAD**2 + WIDTH**2 / squared, 1e3)
        both_ways = inlier_likelihood_ratio(versine, variance) + inlier_likelihood_ratio(
            2 - versine, variance
        )
        kinds.append(both_ways.mean(axis=1) / 2)
    densities, district = np.array(kinds), squares(position, DISTRICT)
    mixed, parts = densities.sum(axis=0), densities
    for _ in range(STEPS):
        counts = np.array([np.bincount(district, part / mixed) for part in parts])
        counts += PRIOR_PHOTOS * counts.sum(axis=1, keepdims=True) / len(position)
        parts = (counts / counts.sum(axis=0))[:, district] * densities
        mixed = parts.sum(axis=0)
    return mixed.astype("f4")
