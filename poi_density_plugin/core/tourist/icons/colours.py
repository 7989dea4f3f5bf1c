"""Telling two kinds of surface apart by their colours in every aligned photo."""

from __future__ import annotations

from collections.abc import Sequence

import numpy as np
from scipy import ndimage

from ...arrays import Booleans, Floats, Integers
from .alignment import CanvasLayer, average
from .imaging import Image, opencv

#: Histogram bins on each axis of Lab. One bin of a or b is `CHROMA_STEP` units.
BINS = 32
CHROMA_STEP = 3
#: The bins that are very light, and neutral or a little blue.
WHITES = np.s_[26:, 13:18, 10:18]
#: The share of a sample that is supposed to have any colour not seen in it.
UNSEEN = 2e-5
#: The most that one photo can say, as a natural log of the odds.
MAX_LOG_ODDS = 4.0


class Colours:
    """Each layer's colours, binned. A photo is only ever compared with itself."""

    def __init__(self, layers: Sequence[CanvasLayer]) -> None:
        self.layers = layers
        self._bins = [_bin(layer.image) for layer in layers]

    def odds(self, one: Booleans, other: Booleans, white: float = 0.0) -> Floats:
        """The mean log odds that a pixel is coloured like the sample `one` and not like `other`.

        Each shade of white is supposed to make up a further share `white` of `one`.
        """
        return average(self.layers, self.layer_odds(one, other, white))

    def layer_odds(self, one: Booleans, other: Booleans, white: float = 0.0) -> list[Floats]:
        """Those log odds in each layer."""
        prior = np.zeros((BINS, BINS, BINS), np.float32)
        prior[WHITES] = white
        maps = []
        for layer, bins in zip(self.layers, self._bins):
            first, second = (_shares(bins[sample & layer.covered]) for sample in (one, other))
            odds = np.log((first + prior.ravel()) / second).clip(-MAX_LOG_ODDS, MAX_LOG_ODDS)
            maps.append(odds.take(bins))
        return maps

    def rarity(self, sample: Booleans) -> Floats:
        """For each layer and pixel: 1 for a colour that `sample` lacks, 0 for a usual one."""
        rarities = [
            np.clip(1 - np.log(_shares(bins[sample & layer.covered]) / UNSEEN) / 2, 0, 1).take(bins)
            for layer, bins in zip(self.layers, self._bins)
        ]
        return np.array(rarities)


def _bin(image: Image) -> Integers:
    cv2 = opencv()
    lab = cv2.cvtColor(cv2.GaussianBlur(image, (3, 3), 0), cv2.COLOR_BGR2LAB).astype(np.int32)
    chroma = np.clip((lab[..., 1:] - 128) // CHROMA_STEP + BINS // 2, 0, BINS - 1)
    return (lab[..., 0] * BINS // 256 * BINS + chroma[..., 0]) * BINS + chroma[..., 1]


def _shares(sample: Integers) -> Floats:
    counts = np.bincount(sample, minlength=BINS**3).astype(np.float32).reshape(BINS, BINS, BINS)
    return ndimage.gaussian_filter(counts, 0.7).ravel() / max(len(sample), 1) + UNSEEN
