"""Times of day, in a column apart from their dates."""

from __future__ import annotations

import math
import re
from datetime import datetime, time
from itertools import compress
from typing import Any

import numpy as np

from ..arrays import Floats, Objects
from ..errors import InputError
from ..job import Job
from .columns import example, factorize, parse_number, tidy, watched
from .dates import DAY, EPOCH, parse_datetime, unix_seconds

_HOUR_ALONE = re.compile(r"^(\d\d?) ?(?=[ap]\.?m|h$)")
_HOUR_MARK = re.compile(r"(?<=\d) ?h ?(?=\d)")
_UNIT = re.compile(r" ?(?:h|hrs?|uhr)$")


def parse_clock(value: Any) -> float:
    """A written time of day as seconds from midnight UTC, or infinity.

    >>> [parse_clock(cell) / 3600 for cell in ("13:30", "1:30 PM", "13h30", "1 pm", "24:00")]
    [13.5, 13.5, 13.5, 13.0, 24.0]
    """
    if isinstance(value, time):
        return unix_seconds(datetime.combine(EPOCH, value))
    text = _UNIT.sub("", _HOUR_MARK.sub(":", _HOUR_ALONE.sub(r"\1:00 ", tidy(value))))
    if text in ("24:00", "24:00:00"):
        return DAY
    if moment := parse_datetime(f"1970-01-01 {text}"):
        return unix_seconds(moment)
    # A spreadsheet may put a date of its own, in 1899 or on the day of typing, before the time.
    moment = parse_datetime(value) or parse_datetime(value, True) or parse_datetime(value, False)
    return parse_clock(moment.timetz()) if moment and ":" in text else math.inf


def read_clocks(column: Objects, field: str, job: Job) -> Floats:
    """Seconds from midnight: NaN where a cell is blank, and infinity where it cannot be read.

    Bare numbers are fractions of a day, hours, or digits such as 930 and 93015, as the whole
    column shows.
    """
    codes, cells = factorize(column)
    numbers = np.array([parse_number(cell) for cell in cells], float)
    seconds = np.array(
        [parse_clock(c) if math.isinf(n) else n for c, n in zip(watched(cells, job), numbers)],
        float,
    )
    bare = np.isfinite(numbers)
    if bare.any():
        is_decimal = bare & (np.where(bare, numbers, 0) % 1 > 0) & (numbers > 1) & (numbers < 24)
        if is_decimal.any():
            raise InputError(
                f"In {field}, {example(column, is_decimal[codes])} could be hours and minutes, or "
                "decimal hours. Write the times with a colon, as in 13:30."
            )
        texts = [cell.strip() for cell in compress(cells, bare) if isinstance(cell, str)]
        digits = max(map(len, texts), default=0)
        seconds[bare] = _from_numbers(numbers[bare], digits)
    return seconds[codes]


def _from_numbers(numbers: Floats, digits: int) -> Floats:
    """`digits` is the longest cell's length where they are text, which keeps leading zeros."""
    if (numbers % 1).any():  # a spreadsheet's fraction of a day, perhaps after a day number
        is_time = ((numbers >= 0) & (numbers <= 1)) | (numbers % 1 > 0)
        return np.where(is_time, np.round(numbers % 1 * DAY), np.inf)
    if np.median(numbers) > 2400 or (digits == 6 and numbers.max() < 240_000):
        packed = numbers
    else:
        packed = numbers * (10_000 if numbers.max() <= 24 and digits <= 2 else 100)
    minutes, seconds = packed // 100 % 100, packed % 100
    is_time = (packed >= 0) & (packed <= 240_000) & (minutes < 60) & (seconds < 60)
    return np.where(is_time, packed // 10_000 * 3600 + minutes * 60 + seconds, np.inf)
