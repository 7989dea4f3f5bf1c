from dataclasses import replace

import cv2
import numpy as np
import pytest
from scipy import ndimage

from poi_density_plugin.core.job import SERIAL_JOB
from poi_density_plugin.core.tourist.icons.alignment import CanvasLayer
from poi_density_plugin.core.tourist.icons.consensus import blend
from poi_density_plugin.core.tourist.icons.drawing import draw_view
from poi_density_plugin.core.tourist.icons.features import features_or_reason
from poi_density_plugin.core.tourist.icons.matching import match
from poi_density_plugin.core.tourist.icons.regions import segment
from poi_density_plugin.core.tourist.icons.silhouette import silhouette, with_storey_below
from poi_density_plugin.core.tourist.icons.views import ImageGraph, ViewCluster, attenuation
from simulation import scenes


def drawn(folder, images, turn_canonical=False):
    """The drawing of the best view, and which image is its canonical one."""
    paths = [str(folder / f"{number}.jpg") for number in range(len(images))]
    for path, image in zip(paths, images):
        cv2.imwrite(path, image)
    if turn_canonical:
        cv2.imwrite(paths[0], np.rot90(images[0]).copy())
    photos = list(map(features_or_reason, paths))
    factors = attenuation(None, len(paths))
    if turn_canonical:
        factors[0] = factors[:, 0] = 5
    view = next(ImageGraph(photos, factors, SERIAL_JOB).views(SERIAL_JOB))
    return draw_view(paths, photos, view, 256, SERIAL_JOB), view.canonical


def plain_towers():
    subject = scenes.landmark(2)
    subject.image[:400] = (150, 170, 175)
    return subject


def arch():
    subject = scenes.landmark(1)
    subject.mask[:] = 0
    subject.mask[200 : scenes.GROUND, 150:650] = 255
    subject.mask[400:, 300:500] = 0
    return subject


@pytest.mark.parametrize("make", [lambda: scenes.landmark(1), plain_towers, arch])
def test_the_cut_is_mostly_the_whole_building_without_sky_or_people(tmp_path, make):
    """A cut turns on single pixels, which differ between processors. Nine in ten are good."""
    subject, overlaps, people = make(), [], []
    for first in range(0, 25, 5):
        photos = [scenes.photograph(subject, seed) for seed in range(first, first + 5)]
        drawing, canonical = drawn(tmp_path, [photo.image for photo in photos])
        truth, cut = photos[canonical], drawing.steps()["6-cutout"]
        inside = cut[..., 3] > 0
        overlaps.append(scenes.overlap(inside, truth.building))
        people.append((scenes.is_magenta(cut)[inside].mean(), truth.people[truth.building].mean()))
        alpha = drawing.icon[..., 3]
        assert drawing.icon.shape == (256, 256, 4)
        assert ndimage.label(alpha)[1] == 1
        assert not alpha[[0, -1]].any() and not alpha[:, [0, -1]].any()
    assert np.median(overlaps) > 0.9
    assert sum(left <= before / 5 for left, before in people) >= 3


@pytest.mark.parametrize(("first", "noise"), [(0, 3), (0, 8), (85, None)])
def test_sky_is_not_taken_for_wall_where_it_is_noisy_or_behind_people(tmp_path, first, noise):
    photos = [scenes.photograph(plain_towers(), seed) for seed in range(first, first + 5)]
    grain = np.random.default_rng(noise).integers(-1, 2, photos[0].image.shape) if noise else 0
    images = [(photo.image + grain).clip(0, 255).astype(np.uint8) for photo in photos]
    drawing, canonical = drawn(tmp_path, images)
    assert scenes.overlap(drawing.steps()["6-cutout"][..., 3], photos[canonical].building) > 0.92


def test_a_framed_photo_is_cropped_to_the_matched_features(tmp_path):
    paths = scenes.write_photos(tmp_path, 0, 2)
    photos = list(map(features_or_reason, paths))
    found, image = match(tuple(photos)), np.zeros((*photos[0].shape, 3), np.uint8)
    points = photos[0].points[found.first]
    near = np.argsort(np.linalg.norm(points - np.median(points, axis=0), axis=1))[:15]
    weak = replace(found, first=found.first[near], second=found.second[near])
    image[:] = scenes.MAGENTA
    cv2.circle(image, points[near].mean(axis=0).astype(int).tolist(), 130, (90, 160, 90), -1)
    cv2.imwrite(paths[0], image)
    icon = draw_view(paths, photos, ViewCluster(0, {1: weak}, 1, (1,)), 64, SERIAL_JOB).icon
    assert scenes.is_magenta(icon).mean() < 0.05


def test_eaves_are_kept_and_a_sliver_of_ground_is_not():
    shape = np.zeros((300, 400), bool)
    shape[50:250, 100:300] = shape[50:70, 95:100] = shape[240:250, 300:340] = True
    left, _, width, _ = cv2.boundingRect(silhouette(shape, shape, 200).view(np.uint8))
    assert (left, left + width) == (95, 300)


def test_a_sideways_canonical_photo_is_stood_up_by_the_others(tmp_path):
    photos = [scenes.photograph(scenes.landmark(0), seed) for seed in range(3)]
    drawing, canonical = drawn(tmp_path, [photo.image for photo in photos], turn_canonical=True)
    assert canonical == 0
    assert scenes.overlap(drawing.steps()["6-cutout"][..., 3], photos[0].building) > 0.9


def test_a_weak_match_gives_a_framed_photo_rather_than_a_fragment(tmp_path):
    paths = scenes.write_photos(tmp_path, 0, 2)
    photos = list(map(features_or_reason, paths))
    found = match(tuple(photos))
    weak = replace(found, first=found.first[:15], second=found.second[:15])
    drawing = draw_view(paths, photos, ViewCluster(0, {1: weak}, 1, (1,)), 64, SERIAL_JOB)
    assert drawing.used == [0]
    assert (drawing.icon[12:-12, 4:-4, 3] == 255).all()


def test_a_strip_gets_the_storey_below_it():
    shape, solid = np.zeros((100, 120), bool), np.ones((100, 120), bool)
    shape[10:25, 10:110] = True
    whole = with_storey_below(shape, solid)
    assert cv2.boundingRect(whole.view(np.uint8)) == (10, 10, 100, 42)
    assert np.array_equal(with_storey_below(whole, solid), whole)


def test_the_consensus_has_no_seam_ghost_or_false_colour():
    wall = scenes.landmark(0).image[400:640, 200:560]
    everywhere = np.ones(wall.shape[:2], bool)
    layers = []
    for number, gain in enumerate([1, 0.6, 1.1, 1, (0.8, 1, 1.1)]):
        image, covered = (wall * np.array(gain)).clip(0, 255).astype(np.uint8), everywhere.copy()
        image[150:, 20 + 60 * number : 45 + 60 * number] = scenes.MAGENTA
        covered[:, 360 - 40 * number :] = False
        layers.append(CanvasLayer(number, image * covered[..., None], covered, np.empty((0, 2))))
    ratio = blend(layers, everywhere) / wall.astype(float)
    assert np.abs(ndimage.uniform_filter(ratio, (9, 9, 1)) - np.median(ratio)).max() < 0.08


def test_segments_merge_into_regions_that_respect_edges():
    image = np.full((60, 80, 3), 90, np.uint8)
    image[:, 40:] = 200
    image[10:14, 10:14] = 130
    segments, regions = segment(image, np.ones((60, 80), bool))
    assert segments[12, 12] != segments[12, 20]
    assert regions[12, 12] == regions[12, 20]
    assert not set(regions[:, :39].ravel()) & set(regions[:, 41:].ravel())
