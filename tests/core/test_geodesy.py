import numpy as np
import pytest
import shapely

from poi_density_plugin.core.antimeridian import project_geometries
from poi_density_plugin.core.geodesy import GEOD, Frame, area, areas
from poi_density_plugin.core.sites import split_sites
from tests.bearings import degrees, ring


@pytest.mark.parametrize("origin", [(13, 51), (179.99, -17), (10, 85), (0, 0), (-60, -89)])
@pytest.mark.parametrize(("radius", "tolerance"), [(1e3, 0.001), (2e5, 0.1)])
def test_a_frame_keeps_geodesics_straight_and_metres_metres(origin, radius, tolerance):
    rng, frame = np.random.default_rng(0), Frame(*origin)
    start, azimuth = degrees(ring(rng, 200, radius), origin), rng.uniform(0, 360, 200)
    x, y, heading = frame.project_bearings(*start, azimuth)
    end = frame.project(*GEOD.fwd(*start, azimuth, np.full(200, 500))[:2])
    length = 500 * frame.scale(x, y)
    miss = np.hypot(x + length * np.sin(heading) - end[0], y + length * np.cos(heading) - end[1])
    assert miss.max() < tolerance
    assert GEOD.inv(*frame.unproject(x, y), *start)[2].max() < 0.001


def test_area_leaves_out_holes():
    shape = shapely.box(0, 0, 100, 100) - shapely.box(10, 10, 30, 30)
    assert area(Frame(180, 60).unproject_geometry(shape)) == pytest.approx(9600)


def test_sites_part_only_at_wide_gaps():
    longitude = np.array([179.99, -179.99, 10, 10.1, 10.2, 10.3, 0, 180])
    latitude = np.array([0, 0, 50, 50, 50, 50, 89.99, 89.99])
    sites = sorted(rows.tolist() for rows in split_sites(longitude, latitude, 1000))
    assert sites == [[0, 1], [2, 3, 4, 5], [6, 7]]


def test_a_shape_is_cut_at_180_only_where_the_crs_is():
    shapes = np.array([shapely.box(179.9, 0, 180.1, 1)])
    cut = project_geometries(shapes, lambda longitude, latitude: (longitude, latitude))[0]
    assert [round(part.area, 6) for part in cut.geoms] == [0.1, 0.1]
    assert project_geometries(shapes, Frame(180, 0).project)[0].geom_type == "Polygon"


@pytest.mark.parametrize("radius", [0.5, 30, 1500, 3000, 200_000])
@pytest.mark.parametrize("latitude", [0, -35, 60, 89.9])
def test_areas_are_those_of_geodesic_polygons(radius, latitude):
    rng = np.random.default_rng(0)
    ring = radius * rng.uniform(0.95, 1, 72) * np.exp(1j * np.linspace(0, 6.2, 72))
    degrees = np.column_stack(Frame(180, latitude).unproject(ring.real, 0.6 * ring.imag))
    expected = abs(GEOD.polygon_area_perimeter(*degrees.T)[0])
    one, turned = shapely.Polygon(degrees), shapely.Polygon(degrees[::-1])
    shapes = np.array([None, one, shapely.MultiPolygon([one, turned]), shapely.Polygon()])
    assert areas(shapes) == pytest.approx([0, expected, 2 * expected, 0], rel=1e-8, abs=1e-3)
    assert areas(shapes[:1]).tolist() == [0]
