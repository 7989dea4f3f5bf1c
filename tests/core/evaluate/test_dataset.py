from dataclasses import replace

import numpy as np
import pytest
import shapely

from poi_density_plugin.core.errors import InputError
from poi_density_plugin.core.evaluate.dataset import match_groups, select_by_tags
from poi_density_plugin.core.observations import Observations
from poi_density_plugin.core.tags.parsing import parse_tags

SUBJECTS = np.array([shapely.box(0, 0, 0.001, 0.001), shapely.Point(0.01, 0), None])


def photos(longitude, **columns):
    zeros = np.zeros(len(longitude))
    return replace(Observations.of(longitude, zeros, zeros), **columns)


def test_groups_pair_by_name_and_the_rest_is_reported(caplog):
    seen = photos([1, 2, 3, 4], group=np.array([2, 0, 1, 2]), group_names=("a", "b", "c"))
    landmarks = match_groups(seen, SUBJECTS, ["c", "a", "b"])
    assert landmarks.observations.group_names == ("a", "c")
    assert landmarks.observations.longitude.tolist() == [2, 1, 4]
    assert landmarks.truth.has_area().tolist() == [False, True]
    assert 'no geometry: 1 ("b")' in caplog.text
    assert 'no true subject: 1 ("b")' in caplog.text


def test_features_with_one_name_are_one_subject():
    truth = match_groups(photos([0], group_names=("a",)), SUBJECTS[:2], ["a", "a"]).truth
    assert truth.distance(np.array([0.01]), np.array([0.0])) == pytest.approx(0, abs=0.01)


def test_no_match_shows_both_sides_names():
    with pytest.raises(InputError, match=r'"x".*"a", "b"'):
        match_groups(photos([0], group_names=("x",)), SUBJECTS[:2], ["a", "b"])


def test_selection_follows_the_paper(caplog):
    tags = ["sacrecoeur", "SACRÉ CŒUR;tower", "paris;Sacred Heart", "Sacré-Cœur", "paris"]
    seen = photos(
        [0, 0, 0, 0.023, 0, 0.024, 0, 0, 0],  # 0.023° is within 2.5 km of the outline
        tags=parse_tags([*tags, "sacrecoeur", "tower", "tower", "tower"]),
        user=np.array([0, 1, 2, 3, 4, 5, 6, 6, 7]),
    )
    names = ["Sacré-Cœur; Sacred Heart", "Tower"]
    landmarks = select_by_tags(seen, SUBJECTS[:2], names)
    assert landmarks.observations.row.tolist() == [0, 1, 2, 3]
    assert 'fewer than 4 photographers: 1 ("Tower")' in caplog.text
    both = select_by_tags(seen, SUBJECTS[:2], names, fewest_users=3)
    assert both.observations.row.tolist() == [0, 1, 2, 3, 1, 6, 7, 8]
    with pytest.raises(InputError, match="The most is 0"):
        select_by_tags(seen, SUBJECTS[:2], ["Louvre", None])
