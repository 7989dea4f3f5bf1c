"""A sparse north-up raster in memory, ready for any GeoTIFF writer."""

from __future__ import annotations

import math
from collections.abc import Iterator
from dataclasses import dataclass, field

import numpy as np

from ..arrays import Floats

#: The side of a block in memory, where small sites must take little room, and in the file.
TILE, BLOCKS = 32, (64, 128, 256)
#: Numerical: in cells to compress, the cost of a block's entry in the index, and of writing one.
INDEX_COST, WRITE_COST = 20, 3000
#: The side of the smallest overview, at most.
THUMBNAIL = 256


@dataclass(frozen=True)
class Raster:
    """Row 0 is the northernmost. Lengths are in the CRS's units."""

    west: float
    north: float
    cell: float
    columns: int
    rows: int
    #: The blocks that are not all zeros, by their row and column.
    blocks: dict[tuple[int, int], Floats] = field(default_factory=dict)

    @property
    def geotransform(self) -> tuple[float, ...]:
        """GDAL's six numbers."""
        return self.west, self.cell, 0.0, self.north, 0.0, -self.cell

    def raise_to(self, top: int, left: int, values: Floats, by: np.ufunc = np.maximum) -> None:
        """Keep the greater of `values` and the cells there, or join them `by` another rule."""
        bottom = min(top + values.shape[0], self.rows)
        right = min(left + values.shape[1], self.columns)
        if bottom <= top or right <= left:
            return
        for row in range(max(top, 0) // TILE * TILE, bottom, TILE):
            for column in range(max(left, 0) // TILE * TILE, right, TILE):
                r0, r1 = max(row, top), min(row + TILE, bottom)
                c0, c1 = max(column, left), min(column + TILE, right)
                part = values[r0 - top : r1 - top, c0 - left : c1 - left]
                if part.any():
                    key = row // TILE, column // TILE
                    if key not in self.blocks:
                        self.blocks[key] = np.zeros((TILE, TILE), np.float32)
                    under = self.blocks[key][r0 - row : r1 - row, c0 - column : c1 - column]
                    by(under, part, out=under)

    def block_side(self) -> int:
        """For the file: small if there are many scattered sites, whose blocks are mostly zeros."""

        def cost(side: int) -> float:
            filled = {(row * TILE // side, column * TILE // side) for row, column in self.blocks}
            index = INDEX_COST * self.rows * self.columns / side**2
            return index + len(filled) * (side**2 + WRITE_COST)

        return min(BLOCKS, key=cost)

    def windows(self, side: int = BLOCKS[-1]) -> Iterator[tuple[int, int, Floats]]:
        """The top row, left column and values of each block, cut to the raster's edges."""
        span = side // TILE
        tiles: dict[tuple[int, int], list[tuple[int, int]]] = {}
        for row, column in self.blocks:
            tiles.setdefault((row // span, column // span), []).append((row, column))
        for (row, column), keys in sorted(tiles.items()):
            top, left = row * side, column * side
            values = np.zeros((side, side), np.float32)
            for key in keys:
                r, c = key[0] * TILE - top, key[1] * TILE - left
                values[r : r + TILE, c : c + TILE] = self.blocks[key]
            yield top, left, values[: self.rows - top, : self.columns - left]

    def overview_factors(self) -> list[int]:
        """2, 4, 8... until the raster is a thumbnail; at least one, unless it is a single cell."""
        side = max(self.columns, self.rows)
        return [
            2**level
            for level in range(1, side.bit_length())
            if level == 1 or side > THUMBNAIL * 2 ** (level - 1)
        ]

    def halved(self) -> Raster:
        """The next overview. Each cell is the greatest of four, so a lone peak stays in sight."""
        half = Raster(
            self.west, self.north, 2 * self.cell, -(-self.columns // 2), -(-self.rows // 2)
        )
        for keys, tiles in self._stacks():
            pairs = np.maximum(tiles[:, ::2], tiles[:, 1::2])
            for (row, column), values in zip(keys, np.maximum(pairs[..., ::2], pairs[..., 1::2])):
                if (key := (row // 2, column // 2)) not in half.blocks:
                    half.blocks[key] = np.zeros((TILE, TILE), np.float32)
                half.blocks[key].reshape(2, TILE // 2, 2, -1)[row % 2, :, column % 2] = values
        return half

    def _stacks(self) -> Iterator[tuple[list[tuple[int, int]], Floats]]:
        """The blocks' keys and values, many at a time."""
        keys = list(self.blocks)
        for part in (keys[first : first + 256] for first in range(0, len(keys), 256)):
            yield part, np.array([self.blocks[key] for key in part])

    def statistics(self) -> dict[str, str]:
        """Exact statistics, as the band metadata in which GDAL keeps them."""
        count = self.columns * self.rows
        filled, total, squares, least, most = 0, 0.0, 0.0, math.inf, 0.0
        for _, tiles in self._stacks():
            values = tiles[tiles > 0].astype(float)  # cells beyond the edges are 0
            filled, total = filled + len(values), total + values.sum()
            least, most = values.min(initial=least), values.max(initial=most)
            squares += np.square(values).sum()
        statistics = {
            "MINIMUM": least if filled == count else 0,
            "MAXIMUM": most,
            "MEAN": total / count,
            "STDDEV": math.sqrt(max(squares / count - (total / count) ** 2, 0)),
            "VALID_PERCENT": 100,
        }
        return {f"STATISTICS_{name}": f"{value:.10g}" for name, value in statistics.items()}


def geotiff_options(side: int) -> dict[str, str]:
    """GDAL's creation options. Blocks that are never written take no room and read as 0."""
    blocks = {"TILED": "YES", "BLOCKXSIZE": str(side), "BLOCKYSIZE": str(side), "SPARSE_OK": "TRUE"}
    return blocks | {"COMPRESS": "DEFLATE", "ZLEVEL": "1", "PREDICTOR": "3"}
