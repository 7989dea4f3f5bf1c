"""Round numbers for advice in messages."""

from __future__ import annotations

import math


def round_up(value: float) -> float:
    """The least of 1, 2, 5, 10, 20... (or 0.5, 0.2...) that is more than `value`.

    >>> round_up(5.5), round_up(0.2)
    (10.0, 0.5)
    """
    power = 10.0 ** math.floor(math.log10(value))
    return next(step * power for step in (2, 5, 10, 20) if step * power > value * (1 + 1e-9))
