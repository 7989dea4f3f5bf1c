"""Where cameras probably stood: regression calibration, by Tweedie's formula.

Noise widens a crowd without turning its bearings, which would pass for a more distant subject. So
each position is drawn toward its neighbours' mean, by a share that is learned from the layer.
"""

from __future__ import annotations

from dataclasses import replace

import numpy as np

from ...stats import GOLDEN
from ..plane import squares
from .scene import Scene

#: Prior: metres across a square of neighbours. It holds most of what a phone's GPS scatters.
NEIGHBOURHOOD = 64.0
#: Numerical: shifted grids of such squares, which average to a smooth kernel.
GRIDS = 8


def with_drift(scene: Scene) -> Scene:
    """The scene with each camera's offset to the mean position of its neighbours."""
    position, weight = scene.position, scene.weight
    total, moment = np.zeros(len(scene)), np.zeros(len(scene), complex)
    for grid in range(GRIDS):
        shift = NEIGHBOURHOOD * complex(grid / GRIDS, grid * GOLDEN)
        square = squares(position + shift, NEIGHBOURHOOD)
        count, x, y = (
            np.bincount(square, weight * v)[square] for v in (1, position.real, position.imag)
        )
        total += count
        moment += x + 1j * y
    return replace(scene, drift=(moment / total - position).astype("c8"))
