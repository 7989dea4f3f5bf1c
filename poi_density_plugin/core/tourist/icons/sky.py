"""Finding the sky, from all the aligned photos at once.

A white dome may vanish against one photo's clouds, but not against every photo's weather.
"""

from __future__ import annotations

import numpy as np
from scipy import ndimage

from ...arrays import Booleans, Floats
from .alignment import average
from .colours import Colours
from .imaging import Image, blur, blur_within, connected, grow, hull, opencv, shrink
from .subject import Subject

#: Fine contrast, in grey levels at mid brightness, below which a surface is as smooth as sky.
SMOOTH = 0.6
#: The sky starts within this many pixels of the top of the photos.
TOP = 12
#: Any sky may hold a cloud: the share supposed for each shade of white.
CLOUDS = 0.002
#: This share of the subject's size inside its outermost features, there is no more sky.
CORE_MARGIN = 0.04
#: Sky seen through an arch: its least mean log odds, and its least share of the subject's area.
OPENING_ODDS = 3.5
OPENING_AREA = 0.004
#: The widest rim of sky, in pixels, that misalignment leaves, and how far its colour may stray.
HALO = 7
HALO_COLOUR = 35


def find_sky(colours: Colours, covered: Booleans, subject: Subject) -> Booleans:
    """The sky around `subject`. There may be none.

    Smooth patches that reach the top teach each photo's sky colours, and those find the rest.
    """
    roughness = average(colours.layers, (_roughness(layer.image) for layer in colours.layers))
    smooth = (roughness < 0) & covered
    within = hull(subject.points, covered.shape)
    high = np.arange(len(covered))[:, None] < np.median(subject.points[:, 1])
    top = covered & (np.cumsum(covered, axis=0) < TOP)
    sky = connected(shrink(smooth & high & ~within, 3), top)
    if not sky.any():
        return sky
    inner = shrink(subject.core, CORE_MARGIN * subject.size)
    # A smooth patch beside the building may be a cloud, and must not learn that it is stone.
    doubtful = grow(shrink(smooth & ~inner, 2), 7) & ~inner
    solid = subject.core & ~smooth & ~doubtful
    for _ in range(3):
        odds = blur(colours.odds(sky, solid, CLOUDS) + np.clip(0.4 - 1.5 * roughness, -1.5, 1), 0.8)
        likely = (odds > 0) & covered
        # Shrinking first stops the sky from leaking into a pale wall through a thin gap.
        sky = likely & grow(connected(shrink(likely, 1.5), sky), 4)
        solid = covered & ~likely & ~doubtful
    labels, count = ndimage.label(likely & ~sky)
    areas = np.bincount(labels.ravel(), minlength=count + 1)
    clear = np.bincount(labels.ravel(), odds.ravel()) > OPENING_ODDS * areas
    return sky | (likely & (clear & (areas > OPENING_AREA * within.sum()))[labels])


def trim_halo(image: Image, sky: Booleans, covered: Booleans) -> Booleans:
    """`sky` grown up to the outline in `image`, which the other photos place only roughly."""
    rim = grow(sky, HALO) & covered
    to_sky, to_subject = (
        np.linalg.norm(image - blur_within(image, sample, HALO), axis=2)
        for sample in (shrink(sky, 1), covered & ~grow(sky, HALO / 2))
    )
    return connected(sky | (rim & (to_sky < np.minimum(0.5 * to_subject, HALO_COLOUR))), sky)


def _roughness(image: Image) -> Floats:
    """The log of the fine contrast over `SMOOTH`. Dark areas have less contrast to show."""
    cv2 = opencv()
    grey = cv2.cvtColor(image, cv2.COLOR_BGR2GRAY)
    fine = np.abs(blur(grey, 0.7) - blur(grey, 1.6)) * 200 / (blur(grey, 3) + 50)
    return np.log((blur(fine, 1.5) + SMOOTH / 4) / SMOOTH)
