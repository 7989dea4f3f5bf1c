"""Tooning: flat bright colours, inked edges, and an outline that reads on any base map."""

from __future__ import annotations

import numpy as np

from ...arrays import Booleans, Floats
from .imaging import Image, blur, blur_within, fit, opencv, shrink, to_bytes

#: The icon is painted with this many pixels on a side, so that it looks the same at every size.
SIDE = 512
#: Widths in those pixels: the dark outline, for light maps, and the white one, for dark maps.
OUTLINE = 5.0
HALO = 7.0
#: Blue, green and red of the ink.
INK = np.array([48, 40, 42], np.float32)
#: Lightness, 0 to 100: the range that the landmark is stretched to, and the median aimed at.
DARKEST, LIGHTEST, MIDDLE = 12.0, 98.0, 73.0
#: Limits that keep a dark or a plain landmark from being repainted as something else.
MAX_STRETCH = 2.0
GAMMA_RANGE = (0.6, 1.1)
#: Weak colours gain this factor; the gain fades for those with more chroma than the second figure.
SATURATION = 1.5
STRONG_CHROMA = 25.0
#: The step between the flat tones, in lightness.
TONE_STEP = 14.0
#: Lines start where a spot is this much darker than its surroundings, and are full at the second.
LINE_CONTRAST = (1.5, 7.0)


def toon(image: Image, shape: Booleans, size: int) -> Image:
    """The part of `image` in `shape` as a square icon of `size` pixels, with an alpha channel."""
    cv2 = opencv()
    picture, inside = _centre(image, shape)
    lab = cv2.cvtColor(picture.astype(np.float32) / 255, cv2.COLOR_BGR2LAB)
    lab[..., 0] = _brighten(lab[..., 0], inside)
    for _ in range(3):
        lab = cv2.bilateralFilter(lab, 9, 9, 3)
    lightness = lab[..., 0].copy()
    lines = np.interp(blur(lightness, 2.6) - blur(lightness, 1.3), LINE_CONTRAST, (0, 0.75))
    nearest = np.rint(lightness / TONE_STEP) * TONE_STEP
    lab[..., 0] = nearest + TONE_STEP / 2 * (2 * (lightness - nearest) / TONE_STEP) ** 3
    chroma = blur(lab[..., 1:], 2)
    weak = np.exp(-(chroma**2).sum(axis=2, keepdims=True) / STRONG_CHROMA**2)
    lab[..., 1:] = chroma * (1 + (SATURATION - 1) * weak)
    colour = 255 * cv2.cvtColor(lab, cv2.COLOR_LAB2BGR)

    away = cv2.distanceTransform((~inside).view(np.uint8), cv2.DIST_L2, cv2.DIST_MASK_PRECISE)
    away = blur(away, 1)
    colour += np.maximum(lines, np.clip(away, 0, 1))[..., None] * (INK - colour)
    colour += np.clip(away - OUTLINE, 0, 1)[..., None] * (255 - colour)
    alpha = 255 * np.clip(OUTLINE + HALO - away, 0, 1)
    return fit(to_bytes(np.dstack([colour, alpha])), size)


def _centre(image: Image, shape: Booleans) -> tuple[Image, Booleans]:
    """`image` and `shape` scaled to fill the square, leaving room for the outlines."""
    cv2 = opencv()
    # The outermost pixels are part sky, so the colours from further in are spread over them.
    inner = shrink(shape, 1) | (shape & (blur(shrink(shape, 1), 2) < 0.05))
    image = np.where(inner[..., None], image, to_bytes(blur_within(image, inner, 4)))
    left, top, width, height = cv2.boundingRect(shape.view(np.uint8))
    both = np.dstack([image, to_bytes(255.0 * shape)])[top : top + height, left : left + width]
    both = fit(both, SIDE - 2 * int(OUTLINE + HALO + 4))
    spare = [SIDE - length for length in both.shape[:2]]
    margins = [(length // 2, length - length // 2) for length in spare]
    picture = np.pad(both[..., :3], [*margins, (0, 0)], mode="edge")
    return picture, blur(np.pad(both[..., 3], margins), 1.5) > 127


def _brighten(lightness: Floats, inside: Booleans) -> Floats:
    """Lightness stretched and lifted as if the day had been fine."""
    low, middle, high = np.percentile(lightness[inside], [1, 50, 99])
    span = max(high - low, (LIGHTEST - DARKEST) / MAX_STRETCH)
    low = max(0, min(low, high - span))
    wanted = (MIDDLE - DARKEST) / (LIGHTEST - DARKEST)
    gamma = np.log(wanted) / np.log(np.clip((middle - low) / span, 0.01, 0.99))
    share = np.clip((lightness - low) / span, 0, 1) ** np.clip(gamma, *GAMMA_RANGE)
    return DARKEST + (LIGHTEST - DARKEST) * share
