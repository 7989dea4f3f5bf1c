from dataclasses import replace

import numpy as np
import pytest
import shapely

from poi_density_plugin.core.evaluate.observers import Instrument, Tourist
from poi_density_plugin.core.evaluate.simulate import simulate
from poi_density_plugin.core.locate.run import locate
from poi_density_plugin.core.locate.several import SEVERAL, has_several_subjects


def scene(subjects, count, model, seed):
    random = np.random.default_rng(seed)
    width, corners = random.uniform(1e-4, 1e-3), random.uniform(0, 0.012, (subjects, 2))
    boxes = [shapely.box(x, y, x + width, y + width / 2) for x, y in corners + np.array([13, 51])]
    return simulate(boxes, count, model, seed).observations


@pytest.mark.parametrize(
    ("model", "count", "least"), [(Instrument(), 30, 18), (Tourist(), 500, 12)]
)
def test_several_subjects_are_told_from_one(model, count, least):
    one, three = (
        sum(has_several_subjects(scene(subjects, count, model, seed)) for seed in range(20))
        for subjects in (1, 3)
    )
    assert one <= 1 and three >= least


def test_only_rows_without_a_group_are_asked():
    seen = scene(3, 30, Instrument(), 0)
    mixed = replace(seen, group=np.zeros_like(seen.group), group_names=(None,))
    (place,) = locate(mixed).locations
    assert place.status == "weak" and place.reason.startswith(SEVERAL)
    assert {place.status for place in locate(seen).locations} == {"located"}
