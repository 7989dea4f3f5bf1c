import numpy as np
import pytest
from scipy import ndimage

from poi_density_plugin.core.surface.mosaic import _interpolated
from poi_density_plugin.core.surface.raster import BLOCKS, Raster


def dense(raster, side=BLOCKS[-1]):
    values = np.zeros((raster.rows, raster.columns), "f4")
    for top, left, block in raster.windows(side):
        values[top : top + len(block), left : left + block.shape[1]] = block
    return values


@pytest.mark.parametrize("seed", range(10))
def test_interpolation_is_scipys(seed):
    rng = np.random.default_rng(seed)
    values, shape = rng.random((30, 41), "f4"), rng.integers(1, 400, 2)
    matrix, offset = rng.normal(0, 0.2, (2, 2)), rng.uniform(-3, 30, 2)
    expected = ndimage.affine_transform(values, matrix, offset, tuple(shape), order=1)
    assert abs(_interpolated(values, matrix, offset, shape) - expected).max() < 1e-4


@pytest.mark.parametrize("seed", range(6))
def test_blocks_overviews_and_statistics_are_those_of_the_whole_array(seed):
    rng = np.random.default_rng(seed)
    values = (0.1 + rng.random(2 * rng.integers(1, 300, 2))).astype("f4")
    values[: seed % 2 * 70] = 0
    raster = Raster(0, 0, 1, *values.shape[::-1])
    raster.raise_to(0, 0, values)
    assert all((dense(raster, side) == values).all() for side in BLOCKS)
    halved = values.reshape(len(values) // 2, 2, -1, 2).max(axis=(1, 3))
    assert (dense(raster.halved()) == halved).all()
    assert [float(value) for value in raster.statistics().values()] == pytest.approx(
        [values.min(), values.max(), values.mean(dtype=float), values.std(dtype=float), 100]
    )


def test_only_many_scattered_sites_get_small_blocks():
    full, dotted = Raster(0, 0, 1, 1024, 1024), Raster(0, 0, 1, 10_000, 10_000)
    full.raise_to(0, 0, np.ones((1024, 1024), "f4"))
    for top, left in np.random.default_rng(0).integers(0, 10_000, (500, 2)):
        dotted.raise_to(top, left, np.ones((3, 3), "f4"))
    assert (full.block_side(), dotted.block_side()) == (256, 64)
