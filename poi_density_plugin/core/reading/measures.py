"""The optional measurements of a row: its errors, field of view and range."""

from __future__ import annotations

import math
import re
from functools import partial
from typing import Any, Callable

import numpy as np

from ..arrays import Booleans, Floats, Objects
from ..errors import InputError
from ..job import Job
from .columns import (
    factorize,
    is_numeric,
    parse_number,
    read_numbers,
    remark,
    tidy,
    watched,
)

_DEGREES = {"°": 1.0, "º": 1.0, "deg": 1.0, "degrees": 1.0}
_METRES = {"m": 1.0, "km": 1000.0, "ft": 0.3048, "yd": 0.9144, "mi": 1609.344}
#: Half the equator in metres: no range on Earth is longer.
FARTHEST = 20_037_509.0
#: Each column's largest possible value, and the units that its text may name.
MEASURES = {
    "azimuth_error": (180.0, _DEGREES),
    "position_error": (FARTHEST, _METRES),
    "fov": (360.0, _DEGREES),
    "distance": (FARTHEST, _METRES),
}
_COMMA_OR_THOUSANDS = re.compile(r"[^\d,.]*[1-9]\d{0,2},\d{3}[^\d,.]*")
_DECIMAL_COMMA = re.compile(r"^[^,]*\d,\d+[^\d,.]*$")
_QUANTITY = re.compile(r"(?:[±~≈]|\+/-)? ?(.*?\d) ?([a-z°º]*)")


def parse_measure(value: Any, units: dict[str, float]) -> float:
    """
    >>> [parse_measure(cell, _METRES) for cell in ("±5 m", "1,5 km", "far")]
    [5.0, 1500.0, inf]
    """
    number = parse_number(value)
    if math.isinf(number) and (match := _QUANTITY.fullmatch(tidy(value))):
        scale = units.get(match[2]) if match[2] else 1.0
        return parse_number(match[1]) * scale if scale else math.inf
    return number


def read_amounts(
    column: Objects, field: str, job: Job, parse: Callable[[Any], float] = parse_number
) -> Floats:
    """Numbers that may run into thousands, where ``1,200`` is read as the other rows show."""
    if is_numeric(column):
        return read_numbers(column)
    codes, cells = factorize(column)
    texts = [cell for cell in cells if isinstance(cell, str)]
    doubtful = {text for text in texts if _COMMA_OR_THOUSANDS.fullmatch(text)}
    if doubtful and not any(_DECIMAL_COMMA.search(text) for text in set(texts) - doubtful):
        if not any("." in text for text in texts):
            raise InputError(
                f'In {field}, the comma in "{min(doubtful)}" could mark decimals or thousands. '
                "Write the numbers without thousands separators, or with a decimal point."
            )
        cells = [cell.replace(",", "") if cell in doubtful else cell for cell in cells]
    return np.fromiter(map(parse, watched(cells, job)), float, len(cells))[codes]


def read_measure(name: str, column: Objects, field: str, kept: Booleans, job: Job) -> Floats:
    """Degrees or metres, NaN where unknown. Devices write 0 or -1 for that."""
    largest, units = MEASURES[name]
    parse = partial(parse_measure, units=units)
    if units is _METRES:
        values = read_amounts(column, field, job, parse)
    else:
        values = read_numbers(column, parse, job)
    unusable = (values <= 0) | (values > largest)
    if not unusable.any():
        return values
    if (unusable & kept).any():
        fault = "counted as unknown for being unreadable, impossible or not above 0"
        job.warn(remark(column, unusable & kept, field, fault) + ".")
    return np.where(unusable, np.nan, values)
