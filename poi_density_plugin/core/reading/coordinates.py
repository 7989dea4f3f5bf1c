"""Coordinates as they are typed into a table."""

from __future__ import annotations

import math
import re
from typing import Any

import numpy as np

from ..arrays import Floats, Objects
from ..job import Job
from .azimuths import parse_sexagesimal
from .columns import as_column, factorize, is_numeric, parse_number, read_numbers, tidy
from .measures import read_amounts

_HEMISPHERE = re.compile(r"([nsew]) ?(\d.*)|(\d.*?) ?([nsew])")
#: A mark that comes twice in one number, or before the other mark, separates thousands.
_THOUSANDS = re.compile(r"\s*[+-]?\d{1,3}([.,])\d{3}[.,]\d")


def parse_coordinate(value: Any) -> float:
    """A longitude or latitude in degrees: NaN where it is blank, infinity where unreadable.

    >>> [parse_coordinate(cell) for cell in ("-53,5", "53.5 W", "S 48°30'", "48 30 00 N")]
    [-53.5, -53.5, -48.5, 48.5]
    """
    number = parse_number(value)
    if not math.isinf(number):
        return number
    text = tidy(value)
    match = _HEMISPHERE.fullmatch(text)
    if not match or re.search(r"\dm.*\ds$", text):  # in 48d30m15s, the s is seconds
        return parse_sexagesimal(text)
    angle = match[2] or match[3]
    degrees = min(parse_number(angle), parse_sexagesimal(angle))
    return -degrees if (match[1] or match[4]) in "sw" else degrees


def read_coordinates(
    x: Objects, y: Objects, in_degrees: bool, fields: str, job: Job
) -> tuple[Floats, Floats]:
    """Both columns as numbers: NaN where blank, and infinity where unreadable.

    They are read together, since a northing of 4,391,247 shows what the comma in 746,917 is.
    """
    if is_numeric(x) and is_numeric(y):
        return x.astype(float), y.astype(float)
    both = np.concatenate([x.astype(object), y.astype(object)])
    if in_degrees:
        numbers = read_numbers(both, parse_coordinate, job)
    else:
        codes, cells = factorize(both)
        marks = {m[1] for cell in cells if isinstance(cell, str) and (m := _THOUSANDS.match(cell))}
        if len(marks) == 1:
            mark = re.escape(marks.pop())
            grouped = re.compile(rf"\s*[+-]?\d{{1,3}}({mark}\d{{3}})+(?!\d)")
            cells = [
                re.sub(mark, "", cell) if isinstance(cell, str) and grouped.match(cell) else cell
                for cell in cells
            ]
        numbers = read_amounts(as_column(cells), fields, job)[codes]
    return numbers[: len(x)], numbers[len(x) :]
