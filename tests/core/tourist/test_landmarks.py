from dataclasses import replace

import numpy as np
import pytest
from scipy import sparse

from poi_density_plugin.core.errors import Cancelled, InputError
from poi_density_plugin.core.geodesy import Frame
from poi_density_plugin.core.job import SERIAL_JOB, Job, LoggedProgress
from poi_density_plugin.core.tourist.kmeans import grow_centres
from poi_density_plugin.core.tourist.labels import label_for
from poi_density_plugin.core.tourist.landmarks import find_landmarks
from poi_density_plugin.core.tourist.tag_homes import extent
from simulation.cities import DRESDEN, Photos, city, distances, dresden, is_found


def crowd(east, tags, people=range(12), spread=15, seed=0):
    """A photo by each of `people`, `east` metres from a fixed origin."""
    offsets = np.random.default_rng([seed, east]).normal(0, spread, (2, len(people)))
    position = Frame(2.35, 48.86).unproject(east + offsets[0], offsets[1])
    tags = np.full(len(people), tags, object)
    return Photos(*position, np.array(people), tags, np.full(len(people), np.nan))


def names(photos):
    return sorted(landmark.name for landmark in find_landmarks(photos.observations()))


def test_centres_are_added_only_where_tags_vary():
    points = np.array([(0, 0, 0), (100, 0, 0), (5000, 0, 0), (5100, 0, 0)], float)
    vectors = sparse.csr_matrix(np.eye(3)[[0, 0, 1, 2]])
    centres = grow_centres(points, np.ones(4), vectors, spread=10, least=0, job=SERIAL_JOB)
    assert sorted(centres[:, 0]) == pytest.approx([50, 5000, 5100])


@pytest.mark.parametrize(
    "options",
    [{}, {"origin": (180, -17)}, {"origin": (20, 85)}, {"size": 250}, {"size": 20_000}],
    ids=["plain", "across 180°", "polar", "village", "county"],
)
def test_a_simulated_citys_sights_are_found_and_nothing_else(options):
    photos, truth = city(1, sights=5, **options)
    landmarks = find_landmarks(photos.observations())
    assert len(landmarks) == 5
    assert all(is_found(landmarks, sight) for sight in truth)
    assert is_found(landmarks[:1], truth[0])
    assert landmarks[0].region_tags[:2] == ("rome", "Italia")


def test_dresdens_top_twenty_hold_its_famous_sights(real_data):
    photos = dresden(real_data)
    person = np.unique(photos.user, return_inverse=True)[1]
    gear = np.array([";canon;2012", ";nikon;2013", ";iphone"], object)[person % 3]
    for tags in photos.tags, photos.tags + gear:
        landmarks = find_landmarks(replace(photos, tags=tags).observations())
        assert [sight for sight in DRESDEN if not is_found(landmarks[:20], sight)] == []
        assert landmarks[0].name == "frauenkirche"
        unwanted = {"dresden", "germany", "sachsen", "elbe", "canon", "nikon", "iphone", "2012"}
        assert not unwanted & {landmark.name for landmark in landmarks}


def test_the_order_of_rows_does_not_matter():
    photos, _ = city(2, sights=4, people=60)
    order = np.random.default_rng(0).permutation(len(photos.user))
    first, second = (find_landmarks(each.observations()) for each in (photos, photos[order]))
    assert [(each.name, each.longitude) for each in first] == [
        (each.name, each.longitude) for each in second
    ]
    assert first[0].photos.tolist() == sorted(order[second[0].photos])


def test_each_town_has_its_own_region_tags_and_may_repeat_a_name():
    rome, paris = (
        city(1, sights=4, origin=origin, name=name)[0]
        for origin, name in (((12.5, 41.9), "rome"), ((2.35, 48.86), "paris"))
    )
    landmarks = find_landmarks((rome + paris).observations())
    assert len({each.group for each in landmarks}) == 8
    assert len({each.name for each in landmarks}) == 4
    assert all(each.region_tags[0] == ("rome", "paris")[each.latitude > 45] for each in landmarks)


def test_neighbours_stay_apart_and_other_names_join_them():
    photos = (
        crowd(0, "paris;opera")
        + crowd(1, "paris;oper", range(20, 28))
        + crowd(90, "paris;museum")
        + crowd(2000, "paris;tower")
    )
    found = {each.tags for each in find_landmarks(photos.observations())}
    assert found == {("opera", "oper"), ("museum",), ("tower",)}


def test_a_tag_over_several_sights_is_region_wide_even_if_the_outskirts_lack_it():
    photos = crowd(0, "ghent;belfry") + crowd(150, "ghent;castle") + crowd(300, "ghent;quay")
    assert names(photos + crowd(0, None, range(60), spread=3000)) == ["belfry", "castle", "quay"]


def test_members_are_those_tagged_anywhere_and_the_untagged_nearby():
    photos = crowd(0, "tower") + crowd(1500, "arch") + crowd(700, "tower", [1])
    photos += crowd(2, None, [2], spread=1) + crowd(600, None, [3])
    tower = next(each for each in find_landmarks(photos.observations()) if each.name == "tower")
    assert tower.photos.tolist() == [*range(12), 24, 25]
    assert tower.tagged_photos.tolist() == [*range(12), 24]


def test_bearings_move_a_landmark_from_the_crowd_to_its_subject():
    photos, truth = city(4, sights=3, people=80, aimed=True)
    blind = find_landmarks(replace(photos, azimuth=photos.azimuth * np.nan).observations())
    aimed = find_landmarks(photos.observations())
    assert {each.placed_on for each in blind} == {"crowd"}
    assert {each.placed_on for each in aimed} == {"subject"}
    for sight in truth:
        assert distances(aimed, sight)[0] < 25
        assert distances(blind, sight)[0] > 80


def test_one_persons_own_photos_make_landmarks_with_or_without_tags():
    own = crowd(0, "paris;louvre", [0] * 6) + crowd(900, "paris;orsay", [0] * 5)
    assert names(own) == ["louvre", "orsay"]
    assert names(replace(own, tags=np.full(11, "paris", object))) == ["Place A", "Place B"]
    assert names(crowd(0, None, [0])) == ["Place A"]


def test_too_few_people_anywhere_is_an_error():
    scattered = crowd(0, "paris", spread=50_000)
    with pytest.raises(InputError, match="MIN_USERS"):
        names(scattered)


def test_it_can_be_cancelled():
    class Cancelling(LoggedProgress):
        def is_cancelled(self):
            return True

    with pytest.raises(Cancelled):
        find_landmarks(crowd(0, "a").observations(), job=Job(Cancelling()))


def test_a_label_gets_back_the_spaces_that_some_people_typed():
    photos = crowd(0, "goldengate") + crowd(1, "golden;gate", range(20, 24))
    observations = (photos + crowd(900, "fairground") + crowd(2000, "MoMA")).observations()
    labels = {label_for(each, observations) for each in find_landmarks(observations)}
    assert labels == {"Golden Gate", "Fairground", "MoMA"}


def test_any_small_collection_gives_consistent_landmarks():
    random = np.random.default_rng(0)
    for seed in range(40):
        photos = crowd(0, None, [0])
        for _ in range(random.integers(1, 6)):
            tags = ";".join(random.choice(["a", "b", "ab", "2012", "東京", ""], 2))
            people = random.integers(random.choice([1, 4, 30]), size=random.integers(8, 20))
            east, spread = random.choice([0, 50, 900, 9_000_000]), random.choice([0, 10, 40])
            photos += crowd(east, tags, people, spread, seed)
        landmarks = find_landmarks(photos.observations())
        held = np.concatenate([each.photos for each in landmarks])
        importance = [each.importance for each in landmarks]
        assert len(held) == len(set(held))
        assert len({each.group for each in landmarks}) == len(landmarks)
        assert importance == sorted(importance, reverse=True)
        assert importance[0] == 1 >= importance[-1] > 0
        assert np.isfinite(
            [(each.longitude, each.latitude, each.radius) for each in landmarks]
        ).all()
        assert not any(each.name in each.region_tags for each in landmarks)


def test_rounding_does_not_settle_a_tied_vote():
    offsets = np.arange(1.0, 31)[:, None] * (100, 0, 0)
    assert {extent(offsets, np.full(30, 1 / photos)) for photos in range(1, 30)} == {(1500, 2700)}
