"""The times that programs write, such as 2019-08-21T10:57:23Z, a whole column at once."""

from __future__ import annotations

from typing import Any

import numpy as np

from ..arrays import Booleans, Floats, Integers

#: Each digit as 0, and the marks that may stand for each other as one.
_SHAPE = np.frombuffer(bytes.maketrans(b"123456789:/T+", b"000000000-- -"), np.uint8)
_START, _FRACTION, _OFFSET = b"0000-00-00 00-00-00", b".000", b"-00-00"
_WIDTH = len(_START + _FRACTION + _OFFSET)


def usual_times(values: list[Any]) -> tuple[Floats, Booleans]:
    """Unix seconds, and whether a zone is named. Any other form is NaN: `times` reads those.

    >>> usual_times(["1970:01:02 00:00:01.500+01:00", "1970-02-30 00:00:00", 5])[0].tolist()
    [82801.5, nan, nan]
    """
    seconds, is_zoned = np.full(len(values), np.nan), np.zeros(len(values), bool)
    texts = [v if type(v) is str and len(v) <= _WIDTH and v.isascii() else "" for v in values]
    cells = np.array(texts, f"S{_WIDTH}").view(np.uint8).reshape(-1, _WIDTH)
    shapes = _SHAPE[cells].view(f"S{_WIDTH}")[:, 0]
    for fraction in (b"", _FRACTION):
        for zone in (b"", b"Z", _OFFSET):
            rows = np.flatnonzero(shapes == _START + fraction + zone)
            if len(rows):
                seconds[rows] = _seconds(cells[rows], bool(fraction), zone == _OFFSET)
                is_zoned[rows] = bool(zone)
    return seconds, is_zoned


def _seconds(cells: Integers, has_fraction: bool, has_offset: bool) -> Floats:
    def number(first: int, digits: int = 2) -> Integers:
        return (cells[:, first : first + digits] - ord("0")) @ 10 ** np.arange(digits)[::-1]

    year, month, day, hour, minute, second = number(0, 4), *map(number, (5, 8, 11, 14, 17))
    months = (12 * (year - 1970) + month - 1).astype("M8[M]")
    start, end = (
        (months + np.timedelta64(n, "M")).astype("M8[D]").astype(np.int64) for n in (0, 1)
    )
    is_valid = (year >= 1000) & (year < 3000) & (month >= 1) & (month <= 12) & (day >= 1)
    is_valid &= (day <= end - start) & (hour < 24) & (minute < 60) & (second < 60)
    is_valid &= (cells[:, [13, 16]] == ord(":")).all(axis=1)
    is_valid &= (cells[:, [4, 7]] != ord("+")).all(axis=1)
    minutes = ((start + day - 1) * 24 + hour) * 60 + minute
    if has_offset:
        at = len(_START) + has_fraction * len(_FRACTION)
        hours, rest, is_west = number(at + 1), number(at + 4), cells[:, at] == ord("-")
        is_valid &= (is_west | (cells[:, at] == ord("+"))) & (cells[:, at + 3] == ord(":"))
        is_valid &= (hours < 24) & (rest < 60)
        minutes += np.where(is_west, 1, -1) * (60 * hours + rest)
    milliseconds = (60 * minutes + second) * 1000 + (number(20, 3) if has_fraction else 0)
    return np.where(is_valid, milliseconds / 1000, np.nan)
