"""The maxima of a tiled weight map, and the areas around them (Thomee et al., equations 5 to 8)."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import partial, reduce
from itertools import islice

import numpy as np
import shapely

from ..arrays import Floats, connected_components
from ..geodesy import mean_position
from ..job import Job
from .contours import to_degrees, trace
from .patch import Grid, Patch
from .tiles import Tile

#: Weights within this share of the highest are tied with it: single precision tells no more.
TIED = 1 - 2e-6
#: A tile is kept for the raster, not computed twice, if it has at most this many cells per ray.
#: That keeps memory in proportion to the input.
CELLS_PER_RAY = 400


@dataclass(frozen=True)
class Summit:
    """The tiles of a map that may hold its maximum or its footprint, with their weights."""

    tiles: Sequence[Tile]
    known: dict[int, Floats]
    peak: float

    @classmethod
    def search(cls, tiles: Sequence[Tile], threshold: float, for_raster: bool, job: Job) -> Summit:
        """Compute the most promising tiles first, and skip those that cannot reach ω."""
        ceilings = np.array([tile.ceiling() for tile in tiles])
        waiting = np.argsort(-ceilings, kind="stable").tolist()
        known: dict[int, Floats] = {}
        keep = [for_raster and _is_costly(tile) for tile in tiles]
        peak, done = 0.0, 0
        while waiting:
            wave, waiting = waiting[: done + 1], waiting[done + 1 :]
            part = job.part(done / len(tiles), (done + len(wave)) / len(tiles))
            for index, values in zip(wave, compute([tiles[i] for i in wave], part)):
                peak = max(peak, float(values[1:-1, 1:-1].max(initial=0)))
                if values.max() >= threshold * TIED * peak or keep[index]:
                    known[index] = values
            done += len(wave)
            waiting = [i for i in waiting if keep[i] or ceilings[i] >= threshold * TIED * peak]
        return cls(tiles, known, peak)

    def _cells_above(self, threshold: float) -> list[tuple[Grid, np.ndarray]]:
        """Equation 7, for each tile that has such cells."""
        masks = []
        for index, values in sorted(self.known.items()):
            mask = values >= max(min(threshold, TIED) * self.peak, 1e-30)
            mask[[0, -1]] = mask[:, [0, -1]] = False  # those cells belong to the neighbours
            if mask.any():
                masks.append((self.tiles[index].grid, mask))
        return masks

    def estimate(self) -> tuple[float, float]:
        """Equation 6: the average longitude and latitude of the maxima."""
        parts = []
        for grid, mask in self._cells_above(1):
            row, column = np.nonzero(mask)
            parts.append((*grid.position(column.mean(), row.mean()), len(row)))
        return mean_position(*np.array(parts).T)

    def footprint(self, threshold: float) -> shapely.MultiPolygon:
        """Equation 8: the areas at or above ω that hold a maximum, with their holes."""
        areas, maxima = self._outlines(threshold), self._outlines(1)
        polygons = []
        for origin, highest in maxima.items():
            parts = shapely.get_parts(areas[origin])
            if len(parts) > 1:
                # Cells that meet only at a corner are one area, as in the paper's contour tracing.
                tree = shapely.STRtree(parts)
                first, second = tree.query(parts, "intersects")
                label = connected_components(first, second, len(parts))
                parts = parts[np.isin(label, label[tree.query(highest, "intersects")])]
            polygons.extend(to_degrees(shapely.multipolygons(parts), origin).geoms)
        return shapely.multipolygons(polygons)

    def _outlines(self, threshold: float) -> dict[Grid, shapely.Geometry]:
        """The cells at or above a threshold in each site, in cells from the site's origin."""
        pieces = defaultdict(list)
        for grid, mask in self._cells_above(threshold):
            origin = replace(grid, west=-grid.cell / 2, south=-grid.cell / 2, columns=0, rows=0)
            shift = np.round(np.array([grid.west, grid.south]) / grid.cell + 0.5)
            pieces[origin].append(shapely.transform(trace(mask), partial(np.add, shift)))
        return {
            origin: shapely.union_all(parts) if len(parts) > 1 else parts[0]
            for origin, parts in pieces.items()
        }

    def patches(self) -> list[Patch]:
        """The whole map, scaled to a peak of 1. Cheap tiles are computed when they are read."""
        patches = []
        for index, tile in enumerate(self.tiles):
            values = self.known.get(index)
            if values is not None and _is_costly(tile):
                patches.append(Patch(tile.grid, partial(np.divide, values, np.float32(self.peak))))
            else:
                patches.append(Patch(tile.grid, partial(_scaled, tile, self.peak)))
        return patches


def compute(tiles: Sequence[Tile], job: Job) -> Iterator[Floats]:
    """The values of each tile in turn, worked out on all cores."""
    parts = [tile.parts() for tile in tiles]
    results = job.map(Tile.values, [part for tile in parts for part in tile])
    for tile in parts:
        yield reduce(np.add, islice(results, len(tile)))


def _is_costly(tile: Tile) -> bool:
    return tile.grid.rows * tile.grid.columns <= CELLS_PER_RAY * len(tile.rays.x)


def _scaled(tile: Tile, peak: float) -> Floats:
    return tile.values() / np.float32(peak)
