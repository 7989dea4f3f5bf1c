import cv2
import numpy as np
import pytest

from poi_density_plugin.core.job import DEFAULT_JOB, SERIAL_JOB
from poi_density_plugin.core.tourist.icons.features import detect
from poi_density_plugin.core.tourist.icons.imaging import project
from poi_density_plugin.core.tourist.icons.matching import match, refit
from poi_density_plugin.core.tourist.icons.views import ImageGraph, attenuation
from simulation import scenes

#: Nine photos of one landmark, five of another, and six of one each.
LANDMARKS = [0] * 9 + [1] * 5 + [2, 3, 4, 5, 6, 7]


@pytest.fixture(scope="module")
def photos():
    subjects = {seed: scenes.landmark(seed) for seed in set(LANDMARKS)}
    return [scenes.photograph(subjects[seed], n, 400) for n, seed in enumerate(LANDMARKS)]


@pytest.fixture(scope="module")
def features(photos):
    return [detect(photo.image) for photo in photos]


def views(features, users=None, exhaustive=False, job=SERIAL_JOB):
    graph = ImageGraph(features, attenuation(users, len(features)), job, exhaustive)
    return graph, list(graph.views(job))


@pytest.mark.parametrize("other", range(1, 9))
def test_the_known_homography_is_recovered(photos, features, other):
    found = match((features[0], features[other]))
    truth = photos[other].homography @ np.linalg.inv(photos[0].homography)
    building = np.argwhere(photos[0].building)[::50, ::-1].astype(float)
    for homography in (found.homography, refit(features[0], features[other], found)):
        errors = np.linalg.norm(project(homography, building) - project(truth, building), axis=1)
        assert errors.mean() < 1
    counts = len(features[0]) * len(features[other])
    assert found.similarity == pytest.approx(len(found.first) / counts**0.5)


def test_mirrored_and_featureless_photos_match_nothing(photos, features):
    assert match((features[0], detect(photos[0].image[:, ::-1].copy()))) is None
    assert match((features[0], detect(np.zeros((99, 99, 3), np.uint8)))) is None


def test_a_shared_date_stamp_is_no_match(photos):
    stamped = [
        cv2.putText(photos[n].image.copy(), "2019/08/21 Ann", (200, 290), 0, 0.7, (0, 255, 255), 2)
        for n in (0, 9)
    ]
    assert match(tuple(map(detect, stamped))) is None


def test_equation_1():
    factors = attenuation(["ann", "ann", "bob", None, None], 5)
    assert [factors[0, 1], factors[0, 2], factors[3, 4]] == [0.2, 5, 5]
    assert (attenuation(None, 3) == 1).all()


def test_the_shortlist_finds_the_views_that_all_pairs_do(features):
    (short, ours), (full, theirs) = views(features), views(features, exhaustive=True)
    assert [{view.canonical, *view.matches} for view in ours] == [{*range(9)}, {*range(9, 14)}]
    assert [(view.canonical, view.score) for view in ours] == [
        (view.canonical, pytest.approx(view.score)) for view in theirs
    ]
    assert theirs[0].canonical == full.weights.sum(axis=1).argmax()
    assert short.clusterability == full.clusterability == 14 / 20
    assert short.tried.sum() < 0.6 * full.tried.sum()
    assert np.array_equal(views(features, job=DEFAULT_JOB)[0].weights, short.weights)


def test_one_busy_photographer_does_not_choose_the_view(features):
    users = ["busy"] * 9 + list("abcdefghijk")
    assert LANDMARKS[views(features, users)[1][0].canonical] == 1


def test_each_photographer_is_blended_once_if_there_are_enough(features):
    users = list("aaaabbccd")
    (view,) = views(features[:9], users)[1]
    assert sorted(users[photo] for photo in (view.canonical, *view.witnesses)) == list("abcd")
    assert len(views(features[:5], users[:5])[1][0].witnesses) == 4
