"""Warping a view's photos onto one canvas, in the perspective of the canonical photo."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from functools import partial

import numpy as np

from ...arrays import Booleans, Floats
from ...job import Job
from .features import MATCH_SIDE, SiftFeatures
from .imaging import Image, blur, grow, hull, local_linear, opencv, project, to_bytes
from .loading import load
from .matching import refit
from .views import ViewCluster

#: The canvas's longer side in pixels. Lengths in the later steps are chosen for it.
CANVAS_SIDE = 640
#: The canvas reaches this many subject sizes beyond the matched features...
SURROUNDINGS = 0.8
#: ...but only this share of the canonical photo past its edges, for a spire that it cuts off.
OVERHANG = 0.15
#: The best-linked photos that are warped. More only soften the result.
MAX_LAYERS = 16
#: A photo from another angle shares features but not outlines. It is not blended if its likeness
#: is under the first figure, or under that share of the best photo's.
MIN_LIKENESS = 0.25
RELATIVE_LIKENESS = 0.6
#: Pixels around the matched features in which a skyline is compared.
SKYLINE_REACH = 70


@dataclass(frozen=True)
class CanvasLayer:
    """A photo on the canvas."""

    photo: int
    image: Image
    #: Where the photo reaches.
    covered: Booleans
    #: The x and y of the features that it shares with the canonical photo. For that photo
    #: itself, each feature once for every photo that shares it.
    points: Floats
    #: How closely it resembles the canonical photo on the subject, up to 1.
    likeness: float = 1.0

    @property
    def weight(self) -> Floats:
        return np.float32(self.likeness**2) * self.covered


def align(
    paths: Sequence[str], photos: Sequence[SiftFeatures], view: ViewCluster, job: Job
) -> list[CanvasLayer]:
    """The photos of `view` that line up well with the canonical one, which comes first."""
    canonical = photos[view.canonical]
    matches = [(photo, view.matches[photo]) for photo in view.witnesses[: MAX_LAYERS - 1]]
    shared = np.concatenate([match.first for _, match in matches])
    to_canvas, shape = _canvas(_upright(view, canonical), canonical, canonical.points[shared])
    points = project(to_canvas, canonical.points)
    reference = _warp(shape, (view.canonical, paths[view.canonical], to_canvas, points[shared]))
    warps = []
    for photo, match in job.part(0, 0.2).steps(matches):
        to_canonical = np.linalg.inv(refit(canonical, photos[photo], match))
        warps.append((photo, paths[photo], to_canvas @ to_canonical, points[match.first]))
    others = list(job.part(0.2, 1).map(partial(_register, reference), warps))
    least = max(MIN_LIKENESS, RELATIVE_LIKENESS * max(layer.likeness for layer in others))
    return [reference, *(layer for layer in others if layer.likeness >= least)]


def average(layers: Sequence[CanvasLayer], maps: Iterable[Floats]) -> Floats:
    """The weighted mean of one map per layer, over the layers that reach each pixel."""
    total = np.sum([layer.weight for layer in layers], axis=0)
    return sum(layer.weight * each for layer, each in zip(layers, maps)) / np.maximum(total, 1e-6)


def agreement(layers: Sequence[CanvasLayer]) -> Floats:
    """The local correlation of detail between pairs of layers: 0 on sky and crowds, up to 1."""
    weights = np.array([layer.weight for layer in layers])
    details = weights * np.array([_detail(layer.image) for layer in layers])
    products = details.sum(axis=0) ** 2 - (details**2).sum(axis=0)
    pairs = weights.sum(axis=0) ** 2 - (weights**2).sum(axis=0)
    return blur(products / np.maximum(pairs, 1e-3), 4)


def _upright(view: ViewCluster, canonical: SiftFeatures) -> Floats:
    """The quarter turns that stand the canonical photo the way most of its cluster stands."""
    quarters = [0]
    for match in view.matches.values():
        (a, b), (c, d) = local_linear(match.homography, canonical.points[match.first].mean(axis=0))
        quarters.append(round(np.arctan2(c - b, a + d) / (np.pi / 2)) % 4)
    quarter = np.array([[0.0, -1, 0], [1, 0, 0], [0, 0, 1]])
    return np.linalg.matrix_power(quarter, int(np.bincount(quarters).argmax()))


def _canvas(
    turn: Floats, canonical: SiftFeatures, points: Floats
) -> tuple[Floats, tuple[int, int]]:
    """The transform from the canonical photo to the canvas, and the canvas's rows and columns."""
    low, high = np.sort(project(turn, np.array([(0, 0), canonical.shape[::-1]])), axis=0)
    first, last = np.percentile(project(turn, points), [1, 99], axis=0)
    reach, overhang = SURROUNDINGS * max(last - first), OVERHANG * (high - low)
    low = np.maximum(first - reach, low - overhang)
    high = np.minimum(last + reach, high + overhang * (1, 0))
    zoom = CANVAS_SIDE / max(high - low)
    columns, rows = np.rint(zoom * (high - low)).astype(int).tolist()
    shift = np.array([[zoom, 0, -zoom * low[0]], [0, zoom, -zoom * low[1]], [0, 0, 1]])
    return shift @ turn, (rows, columns)


#: A photo's number and path, its homography to the canvas, and its matched features there.
Warp = tuple[int, str, Floats, Floats]


def _warp(shape: tuple[int, int], warp: Warp) -> CanvasLayer:
    cv2 = opencv()
    photo, path, homography, points = warp
    back = np.linalg.inv(homography)
    # Read the photo at the size it has on the canvas, so that warping neither blurs nor aliases.
    zoom = np.clip(abs(np.linalg.det(local_linear(back, points.mean(axis=0)))) ** -0.5, 0.2, 4)
    image = load(path, round(MATCH_SIDE * zoom))
    zoom = max(image.shape[:2]) / MATCH_SIDE
    back = np.array([[zoom, 0, (zoom - 1) / 2], [0, zoom, (zoom - 1) / 2], [0, 0, 1]]) @ back
    flags = cv2.INTER_LINEAR | cv2.WARP_INVERSE_MAP
    warped = cv2.warpPerspective(
        image, back, shape[::-1], flags=flags, borderMode=cv2.BORDER_REPLICATE
    )
    inside = np.full(image.shape[:2], 255, np.uint8)
    covered = cv2.warpPerspective(inside, back, shape[::-1], flags=flags) > 127
    return CanvasLayer(photo, warped, covered, points)


def _detail(image: Image) -> Floats:
    """Local contrast with the lighting taken out: about ±1 on structure, and 0 on a flat sky."""
    cv2 = opencv()
    grey = cv2.cvtColor(image, cv2.COLOR_BGR2GRAY)
    band = blur(grey, 0.8) - blur(grey, 4)
    return band / np.sqrt(blur(band**2, 6) + 3**2)


def _register(reference: CanvasLayer, warp: Warp) -> CanvasLayer:
    """Warp a photo, then take out the parallax that a homography leaves by optical flow."""
    cv2 = opencv()
    shape = reference.covered.shape
    layer = _warp((shape[0], shape[1]), warp)
    fixed, moving = _detail(reference.image), _detail(layer.image)
    both = reference.covered & layer.covered
    solver = cv2.DISOpticalFlow_create(cv2.DISOPTICAL_FLOW_PRESET_MEDIUM)
    flow = solver.calc(
        *(to_bytes(np.where(both, 128 + 50 * image, 128)) for image in (fixed, moving)), None
    )
    grid = np.dstack(np.meshgrid(np.arange(shape[1]), np.arange(shape[0]))).astype(np.float32)
    moved = cv2.remap(moving, grid + flow, None, cv2.INTER_LINEAR)
    # Flow is trusted where it brings structure into line, and spread smoothly from there.
    trust = np.clip(blur(fixed * moved * both, 6) - 0.3, 0, None)[..., None] ** 2
    near, far = (blur(trust[..., 0], sigma)[..., None] for sigma in (8, 30))
    wide = blur(flow * trust, 30) / (far + 1e-4)
    flow = (blur(flow * trust, 8) + 3e-3 * wide) / (near + 3e-3)
    remap = partial(cv2.remap, map1=grid + flow, map2=None, borderMode=cv2.BORDER_REPLICATE)
    image = remap(layer.image, interpolation=cv2.INTER_CUBIC)
    covered = remap(layer.covered.view(np.uint8), interpolation=cv2.INTER_NEAREST) > 0
    # The skyline counts too: it is the first thing that another viewpoint changes.
    subject = hull(reference.points, shape)
    upper = grid[..., 1] < np.median(reference.points[:, 1])
    subject = (subject | (upper & grow(subject, SKYLINE_REACH))) & covered & reference.covered
    one, other = fixed[subject], _detail(image)[subject]
    likeness = float(np.sum(one * other) / np.sqrt(np.sum(one**2) * np.sum(other**2) + 1))
    return replace(layer, image=image, covered=covered, likeness=likeness)
