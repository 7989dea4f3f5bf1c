import tracemalloc
from dataclasses import replace
from itertools import combinations

import numpy as np
import pytest
import shapely

from poi_density_plugin.core.evaluate.metrics import Truth
from poi_density_plugin.core.evaluate.observers import Instrument
from poi_density_plugin.core.evaluate.simulate import simulate
from poi_density_plugin.core.geodesy import Frame, area, wrap_degrees
from poi_density_plugin.core.job import SERIAL_JOB, Job
from poi_density_plugin.core.locate.baselines.compass_clustering import crossings
from poi_density_plugin.core.locate.baselines.neighbours import core_points, grow
from poi_density_plugin.core.locate.clusters import NOISE, Cloud
from poi_density_plugin.core.locate.run import locate
from poi_density_plugin.core.locate.settings import Settings
from poi_density_plugin.core.observations import Observations

CLUSTERING = ["dbscan", "p-dbscan", "x-means", "em"]
RIVALS = [*CLUSTERING, "average", "compass-clustering", "lenth-mle", "lenth-andrews"]
FRAME = Frame(11.0, 60.0)


def cameras(points, azimuth=np.nan, frame=FRAME, **columns):
    longitude, latitude = frame.unproject(*np.array(points, float).T)
    seen = Observations.of(wrap_degrees(longitude), latitude, np.full(len(points), azimuth))
    return replace(seen, **{name: np.array(values) for name, values in columns.items()})


def metres(seen, method, frame=FRAME, **settings):
    found = locate(seen, method, Settings(**settings)).locations[0]
    return np.array(frame.project(found.longitude, found.latitude))


def crowds(*sizes, apart=2000):
    rng = np.random.default_rng(1)
    return np.vstack([rng.normal((apart * i, 0), 20, (size, 2)) for i, size in enumerate(sizes)])


def tourists(groups, count):
    subjects = shapely.buffer(shapely.points(np.arange(groups) / 10, 45), 3e-4)
    return simulate(subjects, count).observations


def positions(located):
    return np.array([(place.longitude, place.latitude) for place in located.locations])


@pytest.mark.parametrize("method", CLUSTERING)
@pytest.mark.parametrize("frame", [FRAME, Frame(180.0, -17.0), Frame(40.0, 89.0)])
def test_the_largest_crowd_wins(method, frame):
    seen = cameras(crowds(60, 25, 10), frame=frame)
    assert np.hypot(*metres(seen, method, frame)) < 15
    footprint = locate(seen, method).locations[0].footprint
    assert footprint.is_valid
    assert 1_000 < area(footprint) < 15_000


@pytest.mark.parametrize("method", CLUSTERING)
def test_weights_can_make_a_small_crowd_the_largest(method):
    seen = cameras(crowds(40, 30), weight=[0.3] * 40 + [1.0] * 30)
    assert metres(seen, method) == pytest.approx([2000, 0], abs=25)


def test_the_average_is_weighted_and_has_no_seam():
    frame = Frame(180.0, 10.0)
    seen = cameras([(-100, 0), (300, 40)], frame=frame, weight=[3.0, 1.0])
    assert metres(seen, "average", frame) == pytest.approx([0, 10], abs=0.01)


def test_tied_clusters_are_averaged_and_united():
    triangle = np.array([(0, 0), (30, 0), (0, 30)])
    seen = cameras([*triangle, *triangle + np.array([1000, 0])])
    found = locate(seen, "dbscan").locations[0]
    assert metres(seen, "dbscan") == pytest.approx([510, 10], abs=0.01)
    assert (found.status, len(found.footprint.geoms)) == ("weak", 2)
    assert area(found.footprint) == pytest.approx(900, rel=1e-3)


def test_no_cluster_is_a_failure_that_names_the_settings():
    found = locate(cameras([(0, 0), (500, 0), (1000, 0)]), "dbscan").locations[0]
    assert (found.status, found.reason) == ("failed", "no place has 3 observations within 222 m")


@pytest.mark.parametrize("seed", range(12))
def test_dbscan_agrees_with_scikit_learn(seed):
    reference = pytest.importorskip("sklearn.cluster").DBSCAN
    rng = np.random.default_rng(seed)
    points = rng.normal(0, 300, (900, 2)) * rng.choice([0.2, 1, 3], (900, 1))
    cloud = Cloud.of(cameras(points, weight=rng.choice([0.05, 1, 2], 900)))
    radius, minimum = rng.uniform(15, 120), int(rng.integers(2, 30))
    expected = reference(eps=radius, min_samples=minimum)
    expected.fit(cloud.position, sample_weight=cloud.weight)
    core = core_points(cloud, radius, minimum, SERIAL_JOB)
    label = grow(cloud, core, radius, SERIAL_JOB)
    assert np.flatnonzero(core).tolist() == expected.core_sample_indices_.tolist()
    assert np.array_equal(label == NOISE, expected.labels_ == -1)
    pairs = set(zip(label[core], expected.labels_[core]))
    assert len(pairs) == len(set(label[core])) == len(set(expected.labels_[core]))


def test_p_dbscan_counts_people_where_dbscan_counts_photos():
    seen = cameras(crowds(9, 4), user=[0] * 9 + [1, 2, 3, 4])
    assert metres(seen, "dbscan")[0] < 50
    assert metres(seen, "p-dbscan")[0] > 1950


def test_p_dbscan_stops_where_the_crowd_thins():
    trail = [(x, 0) for x in range(100, 3000, 40)]
    seen = cameras([*crowds(60), *trail])
    assert metres(seen, "dbscan", cluster_radius=100)[0] > 500
    assert metres(seen, "p-dbscan", cluster_radius=100)[0] < 20


@pytest.mark.parametrize("method", ["x-means", "em"])
def test_one_round_crowd_is_not_split(method):
    points = crowds(300)
    assert metres(cameras(points), method) == pytest.approx(points.mean(axis=0), abs=0.01)


@pytest.mark.parametrize("count", [2, 7, 8, 40])
def test_every_pair_of_a_small_group_crosses_once(count):
    rng = np.random.default_rng(count)
    lines = Cloud.of(cameras(rng.normal(0, 80, (count, 2)), rng.uniform(0, 360, count)))
    direction = np.column_stack([np.sin(lines.heading), np.cos(lines.heading)])
    rays = shapely.linestrings(np.stack([lines.position + direction * d for d in (1, 500)], 1))
    expected = [
        rays[i].intersection(rays[j]).coords[0]
        for i, j in combinations(range(count), 2)
        if rays[i].intersects(rays[j])
        and abs(np.sin(lines.heading[i] - lines.heading[j])) > np.sin(np.radians(10))
    ]
    found = crossings(lines, 500)
    assert found.weight.sum() == len(expected)
    assert found.weight @ found.position == pytest.approx(np.reshape(expected, (-1, 2)).sum(0))


@pytest.mark.parametrize("count", [12, 3000])
def test_compass_clustering_sees_past_stray_bearings(count):
    subject = [shapely.Point(180, 40)]
    seen = simulate(subject, count, Instrument(150, stray_share=0.3)).observations
    assert Truth.of(subject).score(locate(seen, "compass-clustering").locations)[0] < 12


@pytest.mark.parametrize("method", RIVALS)
def test_row_order_other_groups_and_threads_change_nothing(method, monkeypatch):
    seen = tourists(12, np.arange(1, 13) * 6)
    expected = positions(locate(seen, method, job=SERIAL_JOB))
    monkeypatch.setattr("poi_density_plugin.core.locate.groups.BATCH_ROWS", 50)
    shuffled = seen.take(np.random.default_rng(0).permutation(len(seen)))
    found = positions(locate(shuffled, method, job=Job(threads=3)))
    np.testing.assert_allclose(found, expected, atol=1e-7)


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("method", RIVALS)
@pytest.mark.parametrize(
    "points",
    [[(0, 0)], [(0, 0)] * 7, [(x, x) for x in range(6)], crowds(3, 3, 3, apart=9e6)],
    ids=["one", "same place", "in a line", "far apart"],
)
def test_degenerate_groups_give_a_position_or_a_reason(method, points):
    found = locate(cameras(points, 30), method).locations[0]
    assert found.reason if found.status == "failed" else np.isfinite(found.longitude)
    assert found.footprint is None or found.footprint.is_valid


@pytest.mark.parametrize("method", [*CLUSTERING, "compass-clustering"])
def test_a_dense_crowd_does_not_need_all_its_pairs(method):
    seen = tourists(1, 21_000)  # all its pairs would take 3.5 GB
    tracemalloc.start()
    try:
        assert locate(seen, method).locations[0].status == "located"
        assert tracemalloc.get_traced_memory()[1] < 150e6
    finally:
        tracemalloc.stop()


@pytest.mark.parametrize("method", CLUSTERING)
@pytest.mark.parametrize("latitude", [50.0, 51.0, -33.5])
def test_cameras_on_one_parallel_are_located(method, latitude):
    seen = Observations.of(np.array([5, 5.001, 5.002]), np.full(3, latitude), np.zeros(3))
    (found,) = locate(seen, method).locations
    assert found.longitude == pytest.approx(5.001)
    assert found.footprint is None or area(found.footprint) < 1
