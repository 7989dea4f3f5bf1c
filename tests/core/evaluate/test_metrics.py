import numpy as np
import pytest
import shapely

from poi_density_plugin.core.evaluate.metrics import Truth
from poi_density_plugin.core.geodesy import GEOD, Frame


@pytest.mark.parametrize("frame", [Frame(13.0, 52.0), Frame(180.0, -80.0)])
def test_distance_and_overlap_of_a_courtyard(frame):
    palace = shapely.box(-50, -50, 50, 50) - shapely.box(-10, -10, 10, 10)
    truth = Truth.of([frame.unproject_geometry(palace)] * 4)
    places = frame.unproject(np.array([30, 0, 80, np.nan]), np.array([0, 0, 90, 0]))
    assert truth.distance(*places) == pytest.approx([0, 10, 50, np.nan], abs=0.01, nan_ok=True)
    guesses = [palace, shapely.box(0, -50, 100, 50), shapely.box(60, 0, 70, 10), None]
    overlap = truth.overlap(frame.unproject_geometry(np.array(guesses)))
    assert overlap == pytest.approx([1, 4800 / 14800, 0, 0], abs=1e-4)


def test_a_point_has_a_geodesic_distance_and_no_overlap():
    truth = Truth.of([shapely.Point(10, 50)])
    assert truth.distance(np.array([40.0]), np.array([20.0])) == pytest.approx(
        GEOD.inv(10, 50, 40, 20)[2]
    )
    assert np.isnan(truth.overlap([shapely.box(9, 49, 11, 51)]))


def test_outlines_that_cross_themselves_or_are_cut_at_180_work():
    bow = shapely.Polygon([(0, 0), (1e-3, 1e-3), (1e-3, 0), (0, 1e-3)])
    cut = shapely.box(179.999, 0, 180, 1e-3) | shapely.box(-180, 0, -179.999, 1e-3)
    guesses = [shapely.box(0, 0, 1e-3, 1e-3), shapely.box(179.999, 0, 180.001, 1e-3)]
    assert Truth.of([bow, cut]).overlap(guesses) == pytest.approx([0.5, 1], abs=1e-3)
