"""Finding the sky, from all the aligned photos at once.

A white dome may vanish against one photo's clouds, but not against every photo's weather.
"""

from __future__ import annotations

import numpy as np
from scipy import ndimage

from ...arrays import Booleans, Floats
from .alignment import average
from .colours import Colours
from .imaging import Image, blur, blur_within, connected, grow, hull, shrink
from .subject import Subject

#: Fine contrast, in levels of 255 at mid brightness, below which a surface is as smooth as sky.
SMOOTH = 0.6
#: The sky starts within this many pixels of the top of the photos.
TOP = 12
#: Any sky may hold a cloud: the share supposed for each shade of white.
CLOUDS = 0.002
#: This share of the subject's size inside its outermost features, there is no more sky.
CORE_MARGIN = 0.04
#: The roughness of an edge, and the log odds at which a patch is sky even beyond one.
EDGE = 0.3
CLEAR_ODDS = 2.5
#: Shares of the subject's area: the least for an opening, and an arch's, which needs lower odds.
OPENING_SHARES = (0.004, 0.06)
ARCH_ODDS = 1.5
#: The widest rim of sky, in pixels, that misalignment leaves, and how far its colour may stray.
HALO = 12
HALO_COLOUR = 45


def find_sky(colours: Colours, covered: Booleans, subject: Subject) -> Booleans:
    """The sky around `subject`. There may be none.

    Smooth patches that reach the top teach each photo's sky colours, and those find the rest.
    """
    layers = colours.layers
    maps = [_roughness(layer.image) for layer in layers]
    roughness = average(layers, maps)
    smooth = (roughness < 0) & covered
    # An edge that most of the photos show is the building's. A cloud's is in one photo only.
    shown = np.sum([(each > EDGE) & layer.covered for layer, each in zip(layers, maps)], axis=0)
    lasting = shown > np.maximum(2, np.sum([layer.covered for layer in layers], axis=0) / 2)
    # Where the canonical photo ends, a seam can wall the sky above it off from the sky within it.
    top = np.any(
        [each & (np.cumsum(each, axis=0) < TOP) for each in (covered, layers[0].covered)], 0
    )
    inner = shrink(subject.core, CORE_MARGIN * subject.size)
    sky = connected(shrink(smooth & ~lasting & ~inner, 3), top)
    if not sky.any():
        return sky
    # A smooth patch beside the building may be a cloud, and must not learn that it is stone.
    doubtful = grow(shrink(smooth & ~inner, 2), 7)
    solid = stone = subject.core & ~smooth & ~doubtful
    for _ in range(3):
        odds = blur(colours.odds(sky, solid, CLOUDS) + np.clip(0.4 - 1.5 * roughness, -1.5, 1), 0.8)
        likely = (odds > 0) & covered
        # Shrinking first stops the sky from leaking into a pale wall through a thin gap.
        passable = shrink(likely, 1.5) & (~lasting | (odds > CLEAR_ODDS))
        sky = likely & grow(connected(passable, sky), 4)
        # Nor must a noisy patch of sky, or its colour would be lost to the sky everywhere.
        solid = covered & ~likely & ~doubtful & (colours.odds(sky, stone) < CLEAR_ODDS)
    sky = connected(sky | _behind_people(colours, sky, stone, subject), sky)
    return sky | _openings(likely & ~sky, odds, hull(subject.points, covered.shape))


def _behind_people(colours: Colours, sky: Booleans, stone: Booleans, subject: Subject) -> Booleans:
    """Sky that passers-by hide in some photos. A wall would hide it in all of them."""
    maps = colours.layer_odds(sky, stone)
    clear = [(each > CLEAR_ODDS) & layer.covered for layer, each in zip(colours.layers, maps)]
    is_low = np.arange(len(sky))[:, None] > np.median(subject.points[:, 1])
    return (
        (np.sum(clear, axis=0) >= max(2, len(maps) / 2)) & is_low & ~hull(subject.points, sky.shape)
    )


def _openings(patches: Booleans, odds: Floats, within: Booleans) -> Booleans:
    """The `patches` that are sky seen through the landmark. A small one may be a white banner."""
    labels, count = ndimage.label(patches)
    each = np.arange(count + 1)
    shares = ndimage.sum_labels(within, labels, each) / within.sum()
    needed = np.interp(shares, OPENING_SHARES, (CLEAR_ODDS, ARCH_ODDS))
    clear = ndimage.sum_labels(odds - needed[labels], labels, each) > 0
    return patches & (clear & (shares > OPENING_SHARES[0]))[labels]


def trim_halo(image: Image, sky: Booleans, covered: Booleans) -> Booleans:
    """`sky` grown up to the outline in `image`, which the other photos place only roughly."""
    rim = grow(sky, HALO) & covered
    to_sky, to_subject = (
        np.linalg.norm(image - blur_within(image, sample, HALO / 2), axis=2)
        for sample in (shrink(sky, 1), covered & ~grow(sky, 0.7 * HALO))
    )
    return connected(sky | (rim & (to_sky < np.minimum(0.5 * to_subject, HALO_COLOUR))), sky)


def _roughness(image: Image) -> Floats:
    """The log of the fine contrast over `SMOOTH`. Dark areas have less contrast to show."""
    # Blue and red, because cream stone and blue sky can be the same grey.
    blue, red = (
        np.abs(blur(channel, 0.7) - blur(channel, 1.6)) * 200 / (blur(channel, 3) + 50)
        for channel in (image[..., 0], image[..., 2])
    )
    return np.log((blur(np.maximum(blue, red), 1.5) + SMOOTH / 4) / SMOOTH)
