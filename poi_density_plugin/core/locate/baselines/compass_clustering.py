"""Compass clustering (Lacerda et al. 2012): the densest cluster of crossings of sight lines."""

from __future__ import annotations

import math
from dataclasses import replace
from functools import partial

import numpy as np

from ...arrays import Floats, Integers, expand
from ...job import Job
from ...observations import Observations
from ..clusters import NOISE, ROUNDING, Cloud, highest, in_batches, largest_clusters
from ..result import Location
from ..settings import Settings, Wanted
from .neighbours import DENSITY_CELL, grow, merge, weight_within

#: Prior: the reach of a line in metres, as in Thomee et al.'s own method, and the clusters' Eps.
REACH, RADIUS = 500.0, 25.0
#: Decision: a crossing is a core point if the density around it is this share of the group's
#: highest.
CORE_SHARE = 0.5
#: Decision: lines that meet at a smaller angle say little about where.
LEAST_ANGLE = math.radians(10)
#: Decision: the least range in metres. Two photos from one spot cross there whatever they show.
LEAST_RANGE = 1.0
#: Numerical: a line starts at most this many pairs, and fewer where its group would pass
#: `GROUP_PAIRS`.
PARTNERS, GROUP_PAIRS = 32, 200_000


def locate(
    observations: Observations, settings: Settings, wanted: Wanted, job: Job
) -> list[Location]:
    return in_batches(partial(_cluster, settings, wanted.footprint), observations, job)


def _cluster(settings: Settings, footprint: bool, lines: Cloud, job: Job) -> list[Location]:
    reach, radius = settings.max_distance or REACH, settings.cluster_radius or RADIUS
    cloud = crossings(lines, reach)
    label = np.full(len(cloud), NOISE)
    if len(cloud):
        cells, cell = merge(cloud, radius * DENSITY_CELL)
        density = weight_within(cells, cells, [radius], job.part(0, 0.6))[0, cell]
        least = np.maximum(
            CORE_SHARE * highest(density, cloud.group), settings.cluster_minimum or 0
        )
        label = grow(cloud, density >= least * (1 - ROUNDING), radius, job.part(0.6, 1))
    failure = f"too few lines of sight cross within {reach:g} m"
    return largest_clusters(cloud, label, footprint, failure)


def crossings(lines: Cloud, reach: float) -> Cloud:
    """Where pairs of lines cross within `reach` metres ahead of both observers."""
    first, second, stands_for = _pairs(lines.group)
    east, north = np.sin(lines.heading), np.cos(lines.heading)
    sine = east[first] * north[second] - north[first] * east[second]
    sine[abs(sine) < math.sin(LEAST_ANGLE)] = np.nan
    gap_east, gap_north = (lines.position[second] - lines.position[first]).T
    ranges = np.array([gap_east * north[k] - gap_north * east[k] for k in (second, first)]) / sine
    met = ((ranges >= LEAST_RANGE) & (ranges <= reach)).all(axis=0)
    start = lines.take(first[met])
    step = ranges[0, met, None] * np.column_stack([east, north])[first[met]]
    weight = start.weight * lines.weight[second[met]] * stands_for[met]
    return replace(start, position=start.position + step, weight=weight)


def _pairs(group: Integers) -> tuple[Integers, Integers, Floats]:
    """Pairs of rows within groups, and how many of all possible pairs each stands for.

    A group's rows form a ring. Each is paired with the next half of the ring, or with an even
    sample of that half.
    """
    sizes = np.bincount(group)
    half = sizes // 2
    partners = np.minimum(half, np.clip(GROUP_PAIRS // sizes, 1, PARTNERS))
    first, turn = expand(partners[group])
    size, half, partners, start = (
        column[group[first]] for column in (sizes, half, partners, np.cumsum(sizes) - sizes)
    )
    stride = half / partners
    offset = 1 + ((turn + 0.5) * stride).astype(int)
    # Rows that face each other across the ring each pair with the other.
    return first, start + (first - start + offset) % size, stride / (1 + (2 * offset == size))
