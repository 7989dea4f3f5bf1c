"""Azimuths in every notation and unit, and the values that only pose as azimuths."""

from __future__ import annotations

import math
import re
from typing import Any

import numpy as np

from ..arrays import Booleans, Floats, Objects
from ..errors import InputError
from ..job import Job
from ..messages import count_of
from .columns import factorize, is_numeric, parse_number, remark, tidy, watched
from .rejections import Rejections

#: A full turn in each unit. The mil is NATO's.
TURN = {"auto": 360.0, "degrees": 360.0, "radians": 2 * math.pi, "gon": 400.0, "mil": 6400.0}
#: Codes for "unknown". Most lie outside the valid range anyway, but 9999 mils does not.
UNKNOWN_CODES = (-999999, -99999, -9999, 9999, 99999, 999999)
#: Decision: fewer azimuths than this may all be small, or all large, by chance.
ENOUGH_TO_JUDGE = 20
#: Prior: a declination or an offset that was added by hand carries a bearing this far past 360.
OVERFLOW = 45.0
#: Decision: adding two directions takes half the sums past 360. A much smaller share is slips of
#: the pen.
SLIP_SHARE = 0.2

_POINTS = "n nne ne ene e ese se sse s ssw sw wsw w wnw nw nnw"
_BY_POINTS = "nbe nebn nebe ebn ebs sebe sebs sbe sbw swbs swbw wbs wbn nwbw nwbn nbw"
#: The 32 points of the compass, in degrees.
COMPASS = {name: 22.5 * step for step, name in enumerate(_POINTS.split())} | {
    name: 11.25 + 22.5 * step for step, name in enumerate(_BY_POINTS.split())
}
_WORDS = re.compile(r"(n)orth|(e)ast|(s)outh|(w)est|(b)y")
_NUMBER = r"(\d+(?:[.,]\d*)?)"
_SEXAGESIMAL = re.compile(
    rf"([+-]?) ?{_NUMBER} ?(?:[°º˚]|d(?:eg(?:rees?|\.)?)?|[-: ](?=\d)) ?"
    rf"(?:{_NUMBER} ?(?:['′’m]|[-: ](?=\d)|$) ?(?:{_NUMBER} ?(?:[\"″”s]|''|′′|’’)?)?)?"
)
_QUADRANT = re.compile(r"([ns]) ?(\d.*?) ?([ew])")


def parse_degrees(text: str) -> float:
    """Tidied text that can only mean degrees, or infinity.

    >>> [parse_degrees(text) for text in ("12°30'", "nne", "south-west", "s 45 w", "12 km")]
    [12.5, 22.5, 225.0, 225.0, inf]
    """
    letters = _WORDS.sub(lambda word: word[0][0], text)
    point = COMPASS.get(re.sub(r"[ .-]", "", letters))
    if point is not None:
        return point
    quadrant = _QUADRANT.fullmatch(letters)
    if not quadrant:
        return parse_sexagesimal(text)
    start, written, toward = quadrant.groups()
    angle = min(parse_number(written), parse_sexagesimal(written))
    if not 0 <= angle <= 90:
        return math.inf
    clockwise = (start == "n") == (toward == "e")
    return (COMPASS[start] + (angle if clockwise else -angle)) % 360


def parse_sexagesimal(text: str) -> float:
    """Tidied degrees, minutes and seconds as degrees, or infinity."""
    match = _SEXAGESIMAL.fullmatch(text)
    if not match:
        return math.inf
    parts = [float(part.replace(",", ".")) for part in match.groups()[1:] if part]
    if len(parts) == 2 and re.fullmatch(r"[\d.,]+ ?[-:] ?[\d.,]+", text):
        return math.inf  # 10-20 may be a range, and 12:30 a time
    if any(part >= 60 for part in parts[1:]) or any(part % 1 for part in parts[:-1]):
        return math.inf
    angle = sum(part / 60**place for place, part in enumerate(parts))
    return -angle if match[1] == "-" else angle


def parse_azimuth(value: Any) -> tuple[float, bool]:
    """A cell's angle (NaN if blank, infinite if unreadable), and whether it spells out degrees."""
    number = parse_number(value)
    return (parse_degrees(tidy(value)), True) if math.isinf(number) else (number, False)


def read_azimuths(
    column: Objects, unit: str, field: str, rejections: Rejections, job: Job, noun: str = "azimuth"
) -> tuple[Floats, Booleans]:
    """Degrees from -360 to 720, NaN where rejected; and which rows hold a bare number."""
    if is_numeric(column):
        values, bare = column.astype(float), np.ones(len(column), bool)
    else:
        codes, distinct = factorize(column)
        parsed = np.array([parse_azimuth(value) for value in watched(distinct, job)], float)
        values, bare = parsed[codes, 0], (parsed[:, 1] == 0)[codes]
    rejections.add(np.isnan(values), f"{noun} missing")
    rejections.add(np.isinf(values), f"{noun} unreadable")
    if (np.abs(values) >= min(map(abs, UNKNOWN_CODES))).any():
        rejections.add(np.isin(values, UNKNOWN_CODES), f"{noun} is a code for unknown")
    turn = TURN[unit]
    degrees = values if turn == 360 else np.where(bare, values * (360 / turn), values)
    in_range = (degrees >= -360) & (degrees <= 720)
    minus_one = bare & (values == -1)
    if minus_one.any() and not _is_signed(degrees[rejections.kept & in_range & ~minus_one]):
        rejections.add(minus_one, f"{noun} is -1, a code for unknown")
    if unit == "auto":
        _question_unit(values[rejections.kept & bare], field, job)
    rejections.add(~in_range, f"{noun} outside -360° to 720°")
    beyond = rejections.kept & (degrees > 360.5)  # a full turn may be rounded up
    if beyond.any():
        slips = _slips(degrees, beyond, rejections.kept)
        rejections.add(slips, f"{noun} far above 360°, unlike the others")
        for rows, fate in (
            (slips, "left out as mistyped"),
            (beyond & ~slips, "kept, less a full turn"),
        ):
            if rows.any():
                job.warn(f"{remark(column, rows, field, 'above 360°')}: {fate}.")
    degrees[~rejections.kept] = np.nan
    return degrees, bare


def _slips(degrees: Floats, beyond: Booleans, kept: Booleans) -> Booleans:
    """The rows `beyond` a full turn that neither the column's habit nor a correction explains."""
    count, total = np.count_nonzero(beyond), np.count_nonzero(kept)
    is_rare = count < total and count <= max(1, SLIP_SHARE * total)
    return beyond & (degrees > 360 + OVERFLOW) & is_rare


def _is_signed(degrees: Floats) -> bool:
    """Whether the column writes west as negative, rather than as more than 180."""
    negative = np.count_nonzero(degrees < 0)
    return bool(negative and 10 * negative >= np.count_nonzero(degrees > 180))


def _question_unit(values: Floats, field: str, job: Job) -> None:
    if len(values) < ENOUGH_TO_JUDGE:
        return
    low, high = values.min(), values.max()
    span = f"The {len(values):,} azimuths in {field} run from {low:g} to {high:g}"
    # A stray code such as 999 must not hide the unit, nor 6.3 for a rounded full turn.
    plausible = values if low >= -360 and high <= 720 else values[np.abs(values - 180) <= 540]
    if len(plausible) >= ENOUGH_TO_JUDGE and np.ptp(plausible) and np.abs(plausible).max() <= 6.3:
        raise InputError(
            f"{span}, so they are probably radians. Set the azimuth unit to radians, or to "
            "degrees if that is what they are."
        )
    large = values[values > 720]
    if high <= TURN["mil"] and 2 * len(large) > len(values) and np.ptp(large):
        raise InputError(
            f"{span}, so they are probably mils. Set the azimuth unit to mil, or to degrees to "
            "leave out those that are out of range."
        )
    if low >= 0 and 360 < high <= TURN["gon"]:
        job.warn(
            f"{span}, with {count_of(np.count_nonzero(values > 360), 'value')} above 360. They "
            "were read as degrees; if they are gon, set the azimuth unit."
        )
