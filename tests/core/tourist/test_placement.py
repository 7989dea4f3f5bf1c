from pathlib import Path
from types import SimpleNamespace

import numpy as np
import pytest

from poi_density_plugin.core.geodesy import Frame
from poi_density_plugin.core.tourist.icons.run import Icon
from poi_density_plugin.core.tourist.page_plan import plan_page
from poi_density_plugin.core.tourist.placement import SCALES, Symbols, overlaps, reveal_scales
from poi_density_plugin.core.tourist.sights import Sight, rank_sights

MAIN, INSET = np.array([186.0, 120.0]), np.array([126.0, 120.0])


def sights(seed, count):
    """Half of them in an old town at the origin, and the others round it."""
    random = np.random.default_rng(seed)
    points = random.normal(0, 1, (count, 2)) * np.resize([300, 4000], count)[:, None]
    importance = 1 / np.arange(1, count + 1)
    drawn = Icon(None, "consensus", "", icon=Path("icon.png"))
    made = [
        Sight(None, "", weight, random.choice([drawn, None]), random.uniform(0.5, 1))
        for weight in importance
    ]
    return points, importance, Symbols.of(made, random.uniform(5, 35, count))


def apart(centres, boxes):
    placed = np.tile(centres, 2) + boxes
    return overlaps(placed, placed).sum() == len(placed)


@pytest.mark.parametrize("seed", range(5))
def test_nothing_overlaps_at_any_zoom_and_all_appear_in_the_end(seed):
    points, _, symbols = sights(seed, 60)
    reveal = reveal_scales(*Frame(179.99, 60).unproject(*points.T), symbols.full)
    assert np.isinf(reveal).tolist() == [True] + [False] * 59
    assert np.sum(reveal >= 500_000) < np.sum(reveal >= 50_000) < np.sum(reveal >= 100) == 60
    for scale in SCALES[1:]:
        shown = reveal >= scale
        assert apart(points[shown] * 1000 / scale, symbols.full[shown])


@pytest.mark.parametrize(("seed", "count"), [(0, 1), (1, 2), (2, 9), (3, 25)])
def test_nothing_on_a_page_overlaps_or_leaves_its_map(seed, count):
    points, importance, symbols = sights(seed, count)
    main, inset = plan_page(points, importance, symbols, MAIN, INSET)
    assert (main.drawn | inset.drawn).all()
    assert inset.view.scale < main.view.scale / 2
    assert inset.drawn[0]
    assert ((inset.view.bounds - main.view.bounds) * (1, 1, -1, -1) > -1e-6).all()
    for on in main, inset:
        centres = on.view.to_paper(on.drawn_at[on.drawn])
        boxes = np.where(on.in_full[:, None], symbols.full, symbols.brief)[on.drawn]
        assert apart(centres, boxes)
        assert (centres + boxes[:, :2] > -1e-6).all()
        assert (centres + boxes[:, 2:] < on.view.size + 1e-6).all()
        assert on.in_full[0]


def test_sights_with_room_are_not_moved():
    points, importance, symbols = np.array([(0.0, 0), (3000, 500), (1500, 900)]), *sights(0, 3)[1:]
    main, _ = plan_page(points, importance, symbols, MAIN, INSET)
    assert main.drawn_at == pytest.approx(points, abs=1e-6)


def test_matching_photos_promote_a_sight_and_missing_ones_do_not_remove_it():
    landmarks = [SimpleNamespace(group=g, importance=w) for g, w in zip("abc", (1, 0.8, 0.5))]
    icons = {g: Icon(g, "consensus", "", importance=w) for g, w in (("a", 2), ("b", 5))}
    ranked = rank_sights(landmarks, "ABC", icons)
    assert [(each.label, each.importance) for each in ranked] == [("B", 1), ("A", 0.5), ("C", 0.25)]
    assert ranked[0].size > ranked[1].size > ranked[2].size


def test_a_sight_of_the_inset_is_marked_on_the_main_map_if_its_number_fits():
    points, importance = np.array([(0.0, 0), (880, -890), (440, 2780)]), np.array([1, 0.9, 0.5])
    drawn = Icon(None, "consensus", "", icon=Path("icon.png"))
    symbols = Symbols.of([Sight(None, "", each, drawn) for each in importance], np.full(3, 20))
    main, inset = plan_page(points, importance, symbols, MAIN, INSET)
    assert inset.drawn.tolist() == [True, True, False]
    assert main.drawn.all()
