import numpy as np
import pytest

from poi_density_plugin.core.tags.parsing import parse_tags
from poi_density_plugin.core.tags.scores import name_groups, score_tags


def names(rows, count):
    label, user, text = zip(*rows)
    return name_groups(parse_tags(text), np.array(user), np.array(label), count)


def crowd(label, text, people=8):
    return [(label, user, text) for user in range(people)]


def test_the_score_is_tf_times_idf_times_uf():
    tags = parse_tags(["a", "a", "b", "b", "b", "b", "b", "b", "b"])
    user = np.array([0, 1, 1, 2, 3, 4, 5, 6, 7])
    scores = score_tags(tags, user, np.array([0, 0, 0, -1, -1, -1, -1, -1, -1]))
    assert scores.tag.tolist() == [0, 1]
    assert scores.people.tolist() == [2, 1]
    assert scores.score == pytest.approx([0.75 * np.log(0.75 / (2 * 0.375 / 6.5)) * 1, 0])


def test_groups_are_named_by_their_own_tags_and_not_the_citys():
    rows = crowd(0, "Paris;Louvre") + crowd(1, "Paris;Tour Eiffel") + crowd(2, "Paris")
    assert names(rows + crowd(-1, "Paris;metro"), 4) == ["Louvre", "Tour Eiffel", None, None]


def test_one_prolific_person_names_nothing():
    rows = crowd(0, "louvre") + crowd(1, "paris") + crowd(-1, "paris")
    assert names(rows + [(0, 9, "mycat")] * 500 + [(1, 9, "mydog")] * 500, 2) == ["louvre", None]


def test_years_and_machine_tags_are_no_names():
    rows = crowd(0, "2012;geo:lat=48.86;Pier 39") + crowd(1, "2013") + crowd(-1, None)
    assert names(rows, 2) == ["Pier 39", None]


def test_one_persons_own_collection_is_named():
    assert names([(0, 0, "rome;forum")] * 5 + [(1, 0, "rome;trevi")] * 5, 2) == ["forum", "trevi"]


def test_nothing_is_named_without_tags_or_anything_to_compare_with():
    assert names(crowd(0, None) + crowd(1, None), 2) == [None, None]
    assert names(crowd(0, "paris"), 1) == [None]
    assert names(crowd(-1, "paris"), 0) == []
