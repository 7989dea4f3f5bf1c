"""The consensus image: what the aligned photos agree on.

A per-channel median invents colours and a mean leaves ghosts. Here each pixel is a weighted mean
of whole colours, and a photo's weight falls away smoothly wherever it disagrees with the rest.
"""

from __future__ import annotations

import itertools
from collections.abc import Sequence

import numpy as np

from ...arrays import Booleans, Floats
from .alignment import CanvasLayer
from .colours import Colours
from .imaging import Image, blur, blur_within, opencv, shrink, to_bytes

#: Pixels over which a photo fades out towards its edge.
FEATHER = 24
#: The canonical photo counts this many times as much as all the others together where they
#: agree, because it alone is free of alignment errors.
CANONICAL_WEIGHT = 1.5
#: Colour differences, in levels of 255: this much is noise, and beyond the cap all are alike.
NOISE = 1.5
DIFFERENCE_CAP = 60.0
#: Where even the best photo differs from the rest, this share of that difference is noise too.
TOLERANCE = 0.1
#: Over this range of likeness a photo earns the right to overrule the canonical one.
LIKENESS_RANGE = (0.3, 0.6)
#: It needs this much more in the subject's outer pixels and beyond, where a difference is more
#: often parallax than a passer-by.
SKYLINE_LIKENESS = 0.18
SKYLINE_WIDTH = 15
#: The handicap of a colour that the landmark has nowhere else. It settles a tie against the red
#: coat, and cannot outvote a red door that all the photos show.
RARITY_COST = 35.0
#: Pixels over which the sky is averaged.
SKY_BLUR = 40
#: Weights are worked out at a fraction of the canvas's resolution.
REDUCTION = 3


def blend(layers: Sequence[CanvasLayer], subject: Booleans) -> Image:
    """The consensus of `layers`, canonical first, with their exposures matched on `subject`."""
    cv2 = opencv()
    images = _match_exposures(layers, subject)
    # Where no photo reaches, the canonical one's edge is continued, so that no false edge appears.
    total = np.full(subject.shape, 1e-15, np.float32)
    blended = total[..., None] * images[0]
    for layer, image, weight in zip(layers, images, _weights(layers, images, subject)):
        inset = cv2.distanceTransform(layer.covered.astype(np.uint8), cv2.DIST_L2, 3)
        feather = np.minimum(inset / FEATHER, 1) ** 3
        weight = (cv2.resize(weight, subject.shape[::-1]) + 1e-6) * feather
        total += weight
        blended += weight[..., None] * image
    return to_bytes(blended / total[..., None])


def calm_sky(image: Image, sky: Booleans) -> Image:
    """`image` with one smooth sky in place of a patchwork of different days' clouds."""
    share = blur(sky, 0.7)[..., None]
    return to_bytes((1 - share) * image + share * blur_within(image, sky, SKY_BLUR))


def _match_exposures(layers: Sequence[CanvasLayer], subject: Booleans) -> list[Image]:
    """Give every photo the canonical one's tones, in the cluster's median colour cast."""
    cv2 = opencv()
    reference = layers[0]
    levels = np.linspace(5, 95, 10)
    pairs = []
    for layer in layers:
        shared = layer.covered & reference.covered
        if (shared & subject).any():
            shared &= subject
        pairs.append(
            [np.percentile(each.image[shared][::3], levels, axis=0) for each in (layer, reference)]
        )
    gains = np.array([(own.mean(axis=0) + 1) / (wanted.mean(axis=0) + 1) for own, wanted in pairs])
    cast = np.median(gains / gains.mean(axis=1, keepdims=True), axis=0)
    cast *= np.median(gains.mean(axis=1)) / cast.mean()
    images = []
    for layer, (own, wanted) in zip(layers, pairs):
        wanted = np.minimum(wanted * cast, 250)
        # One curve for all channels and a gain for each: separate curves would tint the sky.
        balance = (own.mean() + 1) / (own.mean(axis=0) + 1)
        tint = (wanted.mean(axis=0) + 1) / (wanted.mean() + 1)
        old, new = (np.concatenate([[0], tones.mean(axis=1), [255]]) for tones in (own, wanted))
        table = tint * np.interp(np.arange(256)[:, None] * balance, old, new)
        # A burnt-out sky has lost its cast, and stays white.
        level = np.arange(256.0)[:, None]
        table += (level / 255) ** 8 * (level - table)
        images.append(cv2.LUT(layer.image, to_bytes(table)[None]))
    return images


def _weights(layers: Sequence[CanvasLayer], images: Sequence[Image], subject: Booleans) -> Floats:
    """Each layer's weight: start from the medoid colour, then climb to the mode nearest it."""
    colours = [_reduced(image) for image in images]
    present = np.array([_reduced(layer.covered) for layer in layers]) > 0
    prior = np.array([layer.likeness**2 for layer in layers], np.float32)
    prior[0] = CANONICAL_WEIGHT * max(float(prior[1:].sum()), 1)

    def weigh(costs: Floats) -> Floats:
        costs = np.where(present, costs, np.float32(3 * DIFFERENCE_CAP))
        least = costs.min(axis=0)
        excess = (costs - least) / (NOISE + TOLERANCE * blur(least, 3)) * present
        # Growing each disagreement a little takes a passer-by's outline away with them.
        excess = np.array([blur(opencv().dilate(each, np.ones((3, 3))), 1.2) for each in excess])
        return prior[:, None, None] * np.exp(excess.min(axis=0) - excess)

    costs = np.zeros(present.shape, np.float32)
    for one, other in itertools.combinations(range(len(layers)), 2):
        difference = _difference(colours[one], colours[other])
        costs[one] += difference * present[other]
        costs[other] += difference * present[one]
    costs /= np.maximum(present.sum(axis=0) - 1, 1)
    costs += RARITY_COST * _rarity(layers, subject, costs * present) + _doubt(layers, subject)
    weights = weigh(costs) * present + 1e-20
    mean = np.einsum("lyx,lyxc->yxc", weights / weights.sum(axis=0), colours).astype(np.float32)
    return weigh(np.array([_difference(colour, mean) for colour in colours]) / 2)


def _doubt(layers: Sequence[CanvasLayer], subject: Booleans) -> Floats:
    """The handicap of photos that line up poorly. It is greater around the skyline."""
    low = np.arange(len(subject))[:, None] > np.percentile(np.nonzero(subject)[0], 80)
    skyline = blur(_reduced(~(low | shrink(subject, SKYLINE_WIDTH))), 2)
    likeness = np.array([layer.likeness for layer in layers])[:, None, None]
    return np.interp(likeness - SKYLINE_LIKENESS * skyline, LIKENESS_RANGE, (DIFFERENCE_CAP, 0))


def _rarity(layers: Sequence[CanvasLayer], subject: Booleans, costs: Floats) -> Floats:
    """How foreign each colour is to the undisputed half of the subject and to the sky above."""
    dispute = opencv().resize(costs.max(axis=0), subject.shape[::-1])
    upper = np.arange(len(subject))[:, None] < np.percentile(np.nonzero(subject)[0], 15)
    usual = upper | (subject & (dispute <= np.median(dispute[subject])))
    return np.array([_reduced(each) for each in Colours(layers).rarity(usual)])


def _reduced(image: Image | Floats | Booleans) -> Floats:
    cv2 = opencv()
    values, factor = image.astype(np.float32), 1 / REDUCTION
    return cv2.resize(values, None, fx=factor, fy=factor, interpolation=cv2.INTER_AREA)


def _difference(one: Floats, other: Floats) -> Floats:
    squares = opencv().transform((one - other) ** 2, np.full((1, 3), 1 / 3))
    return np.minimum(np.sqrt(squares), DIFFERENCE_CAP)
