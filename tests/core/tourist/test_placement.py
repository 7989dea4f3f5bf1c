import numpy as np
import pytest
import shapely

from poi_density_plugin.core.geodesy import Frame
from poi_density_plugin.core.tourist.icons.run import Icon
from poi_density_plugin.core.tourist.landmarks import Landmark
from poi_density_plugin.core.tourist.page_frames import divide
from poi_density_plugin.core.tourist.page_plan import (
    TOP_SIGHTS,
    Content,
    choose_sights,
    inset_helps,
    plan_one_map,
    plan_two_maps,
)
from poi_density_plugin.core.tourist.placement import SCALES, Symbols, overlaps, reveal_scales
from poi_density_plugin.core.tourist.sights import Picture, Sight, rank_by_icons

MAIN, INSET = np.array([186.0, 120.0]), np.array([126.0, 120.0])


def sights(seed, count, points=None):
    """Half of them in an old town at the origin, and the others round it."""
    random = np.random.default_rng(seed)
    if points is None:
        points = random.normal(0, 1, (count, 2)) * np.resize([300, 4000], count)[:, None]
    importance = 1 / np.arange(1, count + 1)
    made = [
        Sight("", 0, 0, each, each, random.choice([Picture("", (1, random.uniform(0.3, 1))), None]))
        for each in importance
    ]
    symbols = Symbols.of(made, random.uniform(5, 35, count))
    viewpoints = random.normal(points, 200)
    return Content(points, importance, symbols, viewpoints, np.arange(count))


def apart(centres, boxes):
    placed = np.tile(centres, 2) + boxes
    return overlaps(placed, placed).sum() == len(placed)


@pytest.mark.parametrize("seed", range(5))
def test_nothing_overlaps_at_any_zoom_and_all_appear_in_the_end(seed):
    content = sights(seed, 60)
    points, symbols = content.points, content.symbols
    reveal = reveal_scales(*Frame(179.99, 60).unproject(*points.T), symbols.full)
    assert np.isinf(reveal).tolist() == [True] + [False] * 59
    assert np.sum(reveal >= 500_000) < np.sum(reveal >= 50_000) < np.sum(reveal >= 100) == 60
    for scale in SCALES[1:]:
        shown = reveal >= scale
        assert apart(points[shown] * 1000 / scale, symbols.full[shown])


@pytest.mark.parametrize(("seed", "count"), [(0, 1), (1, 2), (2, 9), (3, 27), (4, 27), (5, 27)])
def test_nothing_on_a_page_overlaps_or_leaves_its_map_and_no_leader_crosses_a_label(seed, count):
    content = sights(seed, count)
    main, inset = plan_two_maps(content, MAIN, INSET)
    assert (main.placed.drawn | inset.placed.drawn).all()
    assert inset.view.scale < main.view.scale / 2
    assert inset.placed.drawn[0] or count > 2
    assert ((inset.view.bounds - main.view.bounds) * (1, 1, -1, -1) > -1e-6).all()
    assert main.placed.in_full[0] and main.placed.drawn[:TOP_SIGHTS].all()
    for on in main, inset, *plan_one_map(content, MAIN):
        boxes, leaders = on.placed.boxes, on.placed.leaders
        assert apart(np.zeros((len(boxes), 2)), boxes)
        assert (boxes[:, :2] > 0).all() and (boxes[:, 2:] < on.view.size).all()
        lines = shapely.linestrings(leaders[np.isfinite(leaders[:, 0])].reshape(-1, 2, 2))
        labels = shapely.box(*on.placed.labels[on.placed.in_full].T)
        assert not shapely.intersects(lines[:, None], labels).any()
        views = on.view.to_paper(content.viewpoints[on.viewpoints])
        assert not overlaps(np.tile(views, 2), boxes).any()


def test_top_sights_on_one_spot_are_all_on_the_main_map():
    content = sights(0, 14, np.vstack([np.zeros((13, 2)), (9000, 0)]))
    for plan in plan_one_map(content, MAIN), plan_two_maps(content, MAIN, INSET):
        assert plan[0].placed.drawn[:TOP_SIGHTS].all()


def test_sights_with_room_are_not_moved_and_only_crowded_ones_get_an_inset():
    roomy, crowded = sights(0, 3, np.array([(0.0, 0), (3000, 500), (1500, 900)])), sights(3, 27)
    (main,) = plan = plan_one_map(roomy, MAIN)
    assert main.view.to_ground(main.placed.centres) == pytest.approx(roomy.points, abs=1e-6)
    assert not inset_helps(roomy, plan, lambda: plan_two_maps(roomy, MAIN, INSET))
    plan = plan_one_map(crowded, MAIN * (1, 1.6))
    assert inset_helps(crowded, plan, lambda: plan_two_maps(crowded, MAIN, INSET))


@pytest.mark.parametrize("has_inset", [False, True])
@pytest.mark.parametrize("size", [(188, 230), (275, 150)])
def test_the_parts_of_a_page_are_apart_and_within_it(size, has_inset):
    frames = divide((0, 0, *size), size[0] < size[1], 27, has_inset)
    boxes = np.array([box for box in (frames.main, frames.inset, frames.index) if box])
    boxes[:, 2:] += boxes[:, :2]
    assert len(boxes) == 2 + has_inset and apart(np.zeros((len(boxes), 2)), boxes)
    assert boxes.min() >= 0 and (boxes[:, 2:] <= np.add(size, 1e-9)).all()


def test_a_lesser_outlier_gives_way_only_if_there_is_another_to_take_its_place():
    points = np.random.default_rng(0).uniform(0, 1000, (30, 2))
    points[[1, 20]] = (3000, 0), (0, 9000)
    assert choose_sights(points, 27).tolist() == [*range(20), *range(21, 28)]
    assert choose_sights(points[:27], 27).tolist() == list(range(27))


def test_a_wide_icon_gets_the_area_of_a_square_one():
    square, wide, strip = (Sight("", 0, 0, 1, 1, Picture("", (1, h))) for h in (1, 0.4, 0.05))
    assert wide.width * wide.height == pytest.approx(square.width * square.height, rel=0.01)
    assert strip.width == 1.7 * square.width


def test_matching_photos_promote_a_sight_and_missing_ones_do_not_remove_it():
    landmarks = [
        Landmark(g, g, w, 0, 0, 0, (), (), [], [], 1) for g, w in zip("abc", (1, 0.8, 0.5))
    ]
    icons = {g: Icon(g, "consensus", "", importance=w) for g, w in (("a", 2), ("b", 5))}
    ranked = [(each.name, each.importance) for each in rank_by_icons(landmarks, icons)]
    assert ranked == [("b", 1), ("a", 0.5), ("c", 0.25)]
