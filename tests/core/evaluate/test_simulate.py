import json

import numpy as np
import pytest
import shapely

from poi_density_plugin.core.errors import InputError, LimitError
from poi_density_plugin.core.evaluate.compare import Contender, compare
from poi_density_plugin.core.evaluate.dataset import Dataset
from poi_density_plugin.core.evaluate.metrics import Truth
from poi_density_plugin.core.evaluate.observers import Instrument, Tourist
from poi_density_plugin.core.evaluate.simulate import simulate
from poi_density_plugin.core.evaluate.trials import Design
from poi_density_plugin.core.geodesy import GEOD, wrap_degrees

HALL = shapely.box(0, 0, 0.001, 0.0005)


def errors_and_ranges(seen, longitude, latitude):
    target = np.full(len(seen), longitude), np.full(len(seen), latitude)
    toward, _, distance = GEOD.inv(seen.longitude, seen.latitude, *target)
    return wrap_degrees(seen.azimuth - toward), distance


def test_tourists_match_section_3_3():
    seen, relevant = simulate([HALL] * 200, 200)
    error, distance = errors_and_ranges(seen, 0.0005, 0.00025)
    assert 1 - relevant.mean() == pytest.approx(0.45, abs=0.03)
    assert np.mean(abs(error[relevant]) < 20) == pytest.approx(0.5, abs=0.05)
    assert np.mean(abs(error[relevant]) > 60) == pytest.approx(0.29, abs=0.03)
    assert np.mean(abs(error[~relevant]) < 60) == pytest.approx(1 / 3, abs=0.05)
    assert np.median(distance[~relevant]) == pytest.approx(np.median(distance[relevant]), rel=0.1)
    assert 0.03 < np.mean(distance > 1000) < 0.15
    assert shapely.contains_xy(HALL, seen.longitude, seen.latitude).mean() < 0.2
    photos = np.bincount(seen.user)
    assert (np.median(photos), photos.max()) == (1, 40)


@pytest.mark.parametrize(("longitude", "latitude"), [(5, 0), (180, 70), (-30, -89)])
def test_a_perfect_instrument_points_along_the_geodesic(longitude, latitude):
    model = Instrument(20_000, azimuth_error=0, position_error=0)
    seen = simulate([shapely.Point(longitude, latitude)], 50, model).observations
    error, distance = errors_and_ranges(seen, longitude, latitude)
    assert abs(error).max() < 1e-3
    assert 10_000 < distance.min() < distance.max() < 30_001
    assert abs(seen.longitude).max() <= 180


def test_an_instrument_has_the_error_asked_for():
    model = Instrument(azimuth_error=5, position_error=0, stray_share=0.2)
    seen, relevant = simulate([shapely.Point(0, 0)], 4000, model)
    assert errors_and_ranges(seen, 0, 0)[0][relevant].std() == pytest.approx(5, rel=0.05)
    assert relevant.mean() == pytest.approx(0.8, abs=0.03)


def test_the_seed_decides():
    subjects = [HALL, shapely.Point(1, 1), shapely.LineString([(2, 2), (2, 2.01)])]
    first, again, other = (simulate(subjects, [1, 5, 9], seed=s).observations for s in (3, 3, 4))
    assert np.bincount(first.group).tolist() == [1, 5, 9]
    assert np.array_equal(first.azimuth, again.azimuth)
    assert not np.isclose(first.azimuth, other.azimuth).any()


def test_bad_requests_are_refused():
    with pytest.raises(LimitError, match="500,000 for each"):
        simulate([HALL] * 20, 10**6)
    with pytest.raises(InputError, match="geometry"):
        simulate([HALL, None], 5)
    with pytest.raises(InputError, match="STRAY_SHARE"):
        Tourist(stray_share=45)


def test_the_papers_methods_land_near_table_v(real_data):
    features = json.loads((real_data / "footprints/footprints.geojson").read_text("utf-8"))
    outlines = [shapely.geometry.shape(feature["geometry"]) for feature in features["features"]]
    seen = simulate(outlines, 100, Tourist(most_photos=10), seed=7).observations
    methods = map(Contender, ("sightline-density", "dbscan", "average"))
    result = compare(Dataset(seen, Truth.of(outlines)), list(methods), Design((5, 15, 40), 1))
    density, dbscan, average = result.scores.values()
    assert 20 < density.distance.mean() < 2 * 33.8  # 38 to 57 from seed to seed
    assert np.mean(density.distance == 0) == pytest.approx(0.46, abs=0.08)
    assert density.overlap.mean() == pytest.approx(0.16, abs=0.05)
    assert density.distance.mean() < dbscan.distance.mean() < average.distance.mean()


def test_at_a_facade_people_stand_in_a_wedge():
    spans = []
    for share in 0, 1:
        seen = simulate([HALL] * 40, 100, Tourist(facade_share=share)).observations
        side = np.exp(1j * np.arctan2(seen.longitude - 0.0005, seen.latitude - 0.00025))
        spans.append(np.median(abs(side.reshape(40, -1).mean(axis=1))))
    assert spans[0] < 0.7 < 0.8 < spans[1]
