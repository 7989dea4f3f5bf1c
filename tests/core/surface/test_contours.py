import numpy as np
import pytest
import shapely

from poi_density_plugin.core.surface.contours import contour, trace


@pytest.mark.parametrize("seed", range(40))
def test_outlines_are_valid_and_hold_exactly_the_right_cells(seed):
    rng = np.random.default_rng(seed)
    values, level = rng.random((9, 11)), rng.uniform(0.1, 0.8)
    row, column = np.indices(values.shape)
    cells, smooth = trace(values > level), contour(values, level)
    assert cells.is_valid and smooth.is_valid
    assert cells.area == (values > level).sum()
    assert (shapely.contains_xy(cells, column + 0.5, row + 0.5) == (values > level)).all()
    assert (shapely.contains_xy(smooth, column, row) == (values > level)).all()


def test_the_contour_of_a_cone_is_a_circle():
    cone = -np.hypot(*np.mgrid[-20:21, -20:21])
    assert contour(cone, -12.3).area == pytest.approx(np.pi * 12.3**2, rel=0.005)
