"""How well one bearing fits a subject at one place: the model that everything else builds on.

Arguments broadcast against one another. Lengths may be in any one unit; angles are radians.
"""

from __future__ import annotations

import math
from typing import Any

import numpy as np

from ..arrays import Floats


def residual_versine(east: Floats, north: Floats, sine: Any, cosine: Any) -> tuple[Floats, Floats]:
    """1 - cos(residual), and the squared distance, for a subject at this offset from the camera.

    `sine` and `cosine` are the bearing's. The chord form keeps small angles in single precision.
    """
    squared = east * east + north * north
    squared += 1e-12
    inverse = 1 / np.sqrt(squared)
    across, along = east * inverse - sine, north * inverse - cosine
    across *= across
    along *= along
    across += along
    across *= 0.5
    return across, squared


def inlier_likelihood_ratio(versine: Floats, variance: Floats, light: Any = False) -> Floats:
    """The density of a bearing that is aimed at the subject, over that of a stray one.

    It is Jones and Pewsey's distribution, (1 + a (1 - cos δ))^-n with n = 2, or 4 if `light`.
    `versine` is 1 - cos δ, and `variance` is σθ² + (blur / distance)², the squared scale.
    """
    light = np.asarray(light, bool)
    a = np.where(light, 2 / 7, 2 / 3).astype(np.result_type(variance, np.float32)) / variance
    base = a * versine
    base += 1
    base *= base
    # The rest is the normalising constant, worked out in place.
    two = a + a
    two += 1
    ratio = np.sqrt(two)
    ratio *= two
    if light.any():
        lighter = a * a
        lighter *= 2.5
        lighter += two
        two *= two
        lighter /= two
        np.multiply(base, base * lighter, out=base, where=True if light.all() else light)
    a += 1
    base *= a
    return np.divide(ratio, base, out=base)


def range_density(log_ratio: Floats, spread: Any) -> Floats:
    """The density of ln(stated range / distance): Student's t with 3 degrees of freedom."""
    base = 1 + log_ratio * log_ratio / (3 * spread * spread)
    return 2 / (math.pi * math.sqrt(3)) / (spread * base * base)
