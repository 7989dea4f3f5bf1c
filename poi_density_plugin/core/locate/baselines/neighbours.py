"""The steps of density-based clustering, in memory that grows only with the number of points."""

from __future__ import annotations

import math
from collections.abc import Iterator
from dataclasses import replace

import numpy as np
from scipy import sparse
from scipy.spatial import cKDTree

from ...arrays import Booleans, Floats, Integers, connected_components
from ...job import Job
from ..clusters import APART, NOISE, ROUNDING, Cloud

#: Numerical: pairs of neighbours held at a time.
PAIRS = 1_000_000
#: Numerical: points looked up between looks at the cancel button.
QUERIES = 20_000
#: Numerical: ever finer cells, as shares of the radius, on which to bound the weight around a
#: point.
BOUNDING_CELLS = (1 / 4, 1 / 16, 1 / 64)
#: Numerical: where the density itself is needed, it is measured once in each cell of this share of
#: the radius.
DENSITY_CELL = 1 / 16
#: Half of the cells within reach of one whose diagonal is the radius, the nearest first.
ADJACENT = ((1, 0), (0, 1), (1, 1), (1, -1), (2, 0), (0, 2), (2, 1), (2, -1), (1, 2), (1, -2))


def merge(cloud: Cloud, side: float) -> tuple[Cloud, Integers]:
    """One point for each occupied cell, at its centre of weight; and the cell of each point."""
    keys = np.vstack([np.floor(cloud.position.T / side), cloud.group])
    order = np.lexsort(keys)
    starts = np.append(True, np.diff(keys[:, order]).any(axis=0))
    cell = np.empty(len(cloud), int)
    cell[order] = np.cumsum(starts) - 1
    position, weight = cloud.centres(cell)
    return replace(cloud.take(order[starts]), position=position, weight=weight), cell


def distances(points: Cloud, others: Cloud, radius: float, job: Job) -> Iterator[sparse.coo_matrix]:
    """The distances up to `radius` within groups: matrices for successive runs of `points`."""
    tree, queries = cKDTree(others.spaced()), points.spaced()
    radius = min(radius, APART / 2)
    start, step = 0, 1 + PAIRS // int(np.bincount(others.group).max())
    while start < len(points):
        job.report(start / len(points))
        run = cKDTree(queries[start : start + step])
        if run.n > 1 and run.count_neighbors(tree, radius) > 2 * PAIRS:
            step = run.n // 4 + 1
            continue
        pairs = run.sparse_distance_matrix(tree, radius, output_type="coo_matrix")
        yield pairs
        start += run.n
        step = min(QUERIES, 1 + run.n * PAIRS // (pairs.nnz + 1))


def weight_within(points: Cloud, others: Cloud, radii: list[float], job: Job) -> Floats:
    """The weight of `others` within each radius of each point, shape (radii, points)."""
    runs = [
        [
            np.bincount(
                pairs.row, others.weight[pairs.col] * (pairs.data <= radius), pairs.shape[0]
            )
            for radius in radii
        ]
        for pairs in distances(points, others, max(radii), job)
    ]
    return np.concatenate(runs, axis=1)


def core_points(cloud: Cloud, radius: float, minimum: float, job: Job) -> Booleans:
    """Exactly the points that have a weight of `minimum` within `radius`, their own included.

    Sums over cells settle most points, so that few need their neighbours listed one by one.
    """
    minimum *= 1 - ROUNDING
    core = np.zeros(len(cloud), bool)
    undecided = np.arange(len(cloud))
    parts = job.parts([1] * (len(BOUNDING_CELLS) + 1))
    for share, part in zip(BOUNDING_CELLS, parts):
        cells, cell = merge(cloud, radius * share)
        asked, answer = np.unique(cell[undecided], return_inverse=True)
        # Two points are each within this of their cells' centres.
        slack = np.hypot(*(cloud.position - cells.position[cell]).T).max()
        reach = [radius - 2 * slack, radius + 2 * slack]
        least, most = weight_within(cells.take(asked), cells, reach, part)[:, answer]
        core[undecided] = least >= minimum
        undecided = undecided[(least < minimum) & (most >= minimum)]
        if not len(undecided):
            return core
    exact = weight_within(cloud.take(undecided), cloud, [radius], parts[-1])[0]
    core[undecided] = exact >= minimum
    return core


def connect(cloud: Cloud, radius: float, job: Job) -> Integers:
    """One label for each set of points that steps of up to `radius` join (Gunawan 2013).

    The points in a cell whose diagonal is the radius are all joined, so only cells need linking.
    """
    side = radius / math.sqrt(2)
    cells, cell = merge(cloud, side)
    first = np.unique(cell, return_index=True)[1]
    corners = np.column_stack([np.floor(cloud.position[first] / side), cells.group * APART])
    lattice = cKDTree(corners)
    by_cell = cKDTree(np.column_stack([cloud.position, cell * APART]), balanced_tree=False)
    neighbours = [
        lattice.query(corners + np.array([*offset, 0]), distance_upper_bound=0.5)[1]
        for offset in ADJACENT
    ]
    label: Integers = np.arange(len(cells))
    # One point to a cell links most of them; the rest are then asked only about what is left.
    rounds = [(rows, cells) for rows in (first, np.arange(len(cloud))) for cells in neighbours]
    for rows, neighbour in job.steps(rounds):
        apart = (neighbour < len(label)) & (label != label.take(neighbour, mode="clip"))
        rows = rows[apart[cell[rows]]]
        if len(rows):
            queries = np.column_stack([cloud.position[rows], neighbour[cell[rows]] * APART])
            linked = cell[rows[_nearest(by_cell, queries, radius, job) < len(cloud)]]
            label = connected_components(label[linked], label[neighbour[linked]], len(label))[label]
    return label[cell]


def grow(cloud: Cloud, core: Booleans, radius: float, job: Job) -> Integers:
    """DBSCAN's labels: core points within `radius` join, and others join their nearest core."""
    label = np.full(len(cloud), NOISE)
    if core.any():
        cores = cloud.take(core)
        label[core] = connect(cores, radius, job)
        nearest = _nearest(cKDTree(cores.spaced()), cloud.spaced()[~core], radius, job)
        label[~core] = np.append(label[core], NOISE)[nearest]
    return label


def _nearest(tree: cKDTree, queries: Floats, radius: float, job: Job) -> Integers:
    """Each query's nearest point within `radius`, or the number of points if there is none."""
    nearest = np.empty(len(queries), int)
    for start in range(0, len(queries), QUERIES):
        job.check()
        run = slice(start, start + QUERIES)
        nearest[run] = tree.query(queries[run], distance_upper_bound=min(radius, APART / 2))[1]
    return nearest
