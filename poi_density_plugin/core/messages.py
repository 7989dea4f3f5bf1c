"""Numbers as messages give them."""

from __future__ import annotations

import math
from typing import SupportsInt


def count_of(count: SupportsInt, noun: str = "row") -> str:
    """
    >>> count_of(1), count_of(1200, "photo")
    ('1 row', '1,200 photos')
    """
    return f"{count:,} {noun}{'' if count == 1 else 's'}"


def round_up(value: float) -> float:
    """The least of 1, 2, 5, 10, 20... (or 0.5, 0.2...) that is more than `value`.

    >>> round_up(5.5), round_up(0.2)
    (10.0, 0.5)
    """
    power = 10.0 ** math.floor(math.log10(value))
    return next(step * power for step in (2, 5, 10, 20) if step * power > value * (1 + 1e-9))
