"""Numbers and names as messages give them."""

from __future__ import annotations

import math
from collections.abc import Iterable, Sequence
from typing import SupportsInt


def count_of(count: SupportsInt, noun: str = "row") -> str:
    """
    >>> count_of(1), count_of(1200, "photo")
    ('1 row', '1,200 photos')
    """
    return f"{count:,} {noun}{'' if count == 1 else 's'}"


def tally(counts: Iterable[tuple[str, int]]) -> str:
    """Reasons with their counts, the commonest first.

    >>> tally([("no position", 2), ("azimuth missing", 1200)])
    'azimuth missing: 1,200; no position: 2'
    """
    ordered = sorted(counts, key=lambda pair: -pair[1])
    return "; ".join(f"{reason}: {count:,}" for reason, count in ordered)


def some_of(names: Sequence[str | None], most: int = 3) -> str:
    """
    >>> some_of(["Dom", None, "Mill"], 2)
    '"Dom", unnamed and 1 more'
    """
    quoted = ", ".join("unnamed" if name is None else f'"{name}"' for name in names[:most])
    return f"{quoted} and {len(names) - most:,} more" if len(names) > most else quoted


def field_phrase(*names: str) -> str:
    """
    >>> field_phrase("x"), field_phrase("x", "y")
    ('field "x"', 'fields "x", "y"')
    """
    return f"field{'s' * (len(names) > 1)} {some_of(names, len(names))}"


def round_up(value: float) -> float:
    """The least of 1, 2, 5, 10, 20... (or 0.5, 0.2...) that is more than `value`.

    >>> round_up(5.5), round_up(0.2)
    (10.0, 0.5)
    """
    power = 10.0 ** math.floor(math.log10(value))
    return next(step * power for step in (2, 5, 10, 20) if step * power > value * (1 + 1e-9))
