"""Dates and times in the forms that cameras, spreadsheets and databases write.

A time without a zone is read as UTC, so that results do not depend on the computer's zone.
"""

from __future__ import annotations

import math
import re
from contextlib import suppress
from datetime import date, datetime, timedelta, timezone
from typing import Any

import numpy as np

from ..arrays import Booleans, Floats
from ..errors import InputError
from ..job import DEFAULT_JOB, Job
from .columns import BATCH, as_column, factorize, is_numeric, parse_number, tidy, watched
from .timestamps import usual_times

EPOCH, UTC_EPOCH = datetime(1970, 1, 1), datetime(1970, 1, 1, tzinfo=timezone.utc)
#: The years 1000 to 3000 in Unix seconds. Anything outside is a slip or a code.
EARLIEST, LATEST = -30_610_224_000, 32_503_680_000
#: Two-digit years from here on belong to the 1900s, as in POSIX.
PIVOT_YEAR = 69
#: The years 1970 to 2064 as spreadsheets count days.
DAY_NUMBERS = (25_569, 60_000)
DAY = 86_400
#: Smaller positive "Unix seconds" (before 1971) are day numbers, years or a stopwatch's seconds.
SMALLEST_TIMESTAMP = 365 * DAY
#: Whether the day comes first, by the name of the order. With None, the column must show it.
DAY_FIRST = {"auto": None, "dmy": True, "mdy": False}

_MONTH_NAMES = (
    "january february march april may june july august september october november december"
)
_MONTHS = {
    name[:length]: number
    for number, name in enumerate(_MONTH_NAMES.split(), 1)
    for length in (3, 4, None)
}
_CLOCK = (
    r"(?:(?:t|_|,? (?:at )?)(?P<hour>\d\d?)[:.]?(?P<minute>\d\d)"
    r"(?:[:.]?(?P<second>\d\d(?:[.,]\d+)?))? ?(?:(?P<half>[ap])\.?m\.?)?"
    r" ?\(?(?:z|utc|gmt)?(?:(?P<sign>[+-])(?P<hours>\d\d?)(?::?(?P<minutes>[0-5]\d))?)?\)?|z)?"
)
_WEEKDAY = r"(?:(?:mon|tue|wed|thu|fri|sat|sun)[a-z]*,? )?"
_DAY, _YEAR = r"(?P<day>\d\d?)(?:st|nd|rd|th)?", r"(?P<year>\d{4}|\d\d)"
_DOTTED = rf"{_DAY}\. ?(?P<month>\d\d?)\. ?{_YEAR}"
_FORMS = [
    re.compile(form + _CLOCK)
    for form in (
        r"(?P<year>\d{4})[-:/.](?P<month>\d\d?)[-:/.](?P<day>\d\d?)",
        r"(?P<year>(?:19|20)\d\d)(?P<month>\d\d)(?P<day>\d\d)",
        _DOTTED,  # with dots, the day comes first unless the user says otherwise
        rf"{_WEEKDAY}{_DAY}\.?[-/ ]?(?P<month>[a-z]+)\.?,?[-/ ]?{_YEAR}",
        rf"{_WEEKDAY}(?P<month>[a-z]+)\.? {_DAY},? {_YEAR}",
    )
]
_USUAL = re.compile(r"[12]\d{3}[-:/]\d\d[-:/]\d\d[ T]\d\d:\d\d:\d\d(\.\d{3})?(Z|[+-]\d\d:[0-5]\d)?")
_EITHER_ORDER = re.compile(rf"{_DAY}[-/](?P<month>\d\d?)[-/]{_YEAR}{_CLOCK}")
_WITH_DOTS = re.compile(_DOTTED + _CLOCK)


def parse_datetime(value: Any, day_first: bool | None = None) -> datetime | None:
    """A date or its text as a datetime, with a zone if it names one; None if it is no date.

    ``03/04/2019`` is read only when `day_first` says how.

    >>> parse_datetime("2019:08:21 10:57:23+02:00").isoformat()
    '2019-08-21T10:57:23+02:00'
    """
    if isinstance(value, datetime):
        return value
    if isinstance(value, date):
        return datetime(value.year, value.month, value.day)
    if isinstance(value, str) and _USUAL.fullmatch(value):  # five times faster than the rest
        with suppress(ValueError):
            rest = value[8:].replace("Z", "+00:00")
            return datetime.fromisoformat(f"{value[:4]}-{value[5:7]}-{rest}")
    text = tidy(value)
    if day_first is not None and (match := _has_order(text)):
        return _build(match, *(match.group("month", "day")[:: 1 if day_first else -1]))
    for form in _FORMS:
        if match := form.fullmatch(text):
            return _build(match, match["month"], match["day"])
    return None


def _has_order(text: str) -> re.Match[str] | None:
    return _EITHER_ORDER.fullmatch(text) or _WITH_DOTS.fullmatch(text)


def _build(match: re.Match[str], month: str, day: str) -> datetime | None:
    year, hour = int(match["year"]), int(match["hour"] or 0)
    if len(match["year"]) == 2:
        year += 1900 if year >= PIVOT_YEAR else 2000
    if match["half"] and hour <= 12:
        hour = hour % 12 + 12 * (match["half"] == "p")
    second = float(match["second"].replace(",", ".")) if match["second"] else 0
    if second >= 61 or not 1000 <= year < 3000:  # 60 is a leap second
        return None
    try:
        zone = None
        if match["sign"]:
            offset = timedelta(hours=int(match["hours"]), minutes=int(match["minutes"] or 0))
            zone = timezone(-offset if match["sign"] == "-" else offset)
        elif match.string.endswith(("z", "utc", "gmt", "(utc)")):
            zone = timezone.utc
        number, minute = _MONTHS.get(month) or int(month), int(match["minute"] or 0)
        return datetime(year, number, int(day), hour, minute, 0, 0, zone) + timedelta(0, second)
    except ValueError:
        return None


def unix_seconds(moment: datetime | None) -> float:
    """Seconds since 1970 began in UTC, or NaN for None."""
    if moment is None:
        return math.nan
    return (moment - (UTC_EPOCH if moment.tzinfo else EPOCH)).total_seconds()


def read_times(
    values: Any,
    field: str = "the time field",
    job: Job = DEFAULT_JOB,
    *,
    order: str = "auto",
    day_numbers: bool = False,
) -> Floats:
    """A column as Unix seconds: NaN where it is blank, and infinity where it cannot be read.

    The column as a whole settles what bare numbers count and, unless `order` is dmy or mdy,
    whether the day or the month comes first. Raises `InputError` where that stays ambiguous.
    With `day_numbers`, small numbers are a spreadsheet's days and never seconds.
    """
    if order not in DAY_FIRST:
        raise InputError(f'The date order must be one of {", ".join(DAY_FIRST)}, not "{order}".')
    column, day_first = as_column(values), DAY_FIRST[order]
    from_numbers = _from_day_numbers if day_numbers else _from_numbers
    if is_numeric(column):
        return from_numbers(column.astype(float))
    times, zones = np.empty(len(column)), set()
    for first in job.part(0, 0.2).steps(range(0, len(column), BATCH)):
        part = slice(first, first + BATCH)
        times[part], is_zoned = _plain_times(column[part].tolist())
        zones.update(np.unique(~is_zoned[~np.isnan(times[part])]).tolist())
    others = np.isnan(times)
    codes, distinct = factorize(column[others])
    seconds, numbers = np.full((2, len(distinct)), np.nan)
    undecided = []
    for index, value in enumerate(watched(distinct, job.part(0.2, 1))):
        if day_first is not None and _has_order(tidy(value)):
            undecided.append(index)
        elif moment := parse_datetime(value):
            seconds[index] = unix_seconds(moment)
            zones.add(moment.tzinfo is None)
        elif _EITHER_ORDER.fullmatch(tidy(value)):
            undecided.append(index)
        else:
            numbers[index] = parse_number(value)
    if len(zones) > 1:
        job.log(f"Only some times in {field} name a time zone. The others were read as UTC.")
    seconds = np.where(np.isnan(seconds), from_numbers(numbers), seconds)
    texts = [distinct[index] for index in undecided]
    seconds[undecided] = _settle_order(texts, order, field, job)
    times[others] = seconds[codes]
    return times


def _plain_times(values: list[Any]) -> tuple[Floats, Booleans]:
    """`usual_times`, of datetimes too."""
    seconds, is_zoned = usual_times(values)
    rows = [row for row, value in enumerate(values) if type(value) is datetime]
    seconds[rows] = [unix_seconds(values[row]) for row in rows]
    is_zoned[rows] = [values[row].tzinfo is not None for row in rows]
    return seconds, is_zoned


def report_period(seconds: Floats, field: str, job: Job) -> None:
    """Show how the times were understood, so that a wrong century or unit is seen."""
    known = seconds[~np.isnan(seconds)]
    if not len(known):
        return
    first, last = (np.datetime64(int(end), "s") for end in (known.min(), known.max()))
    job.log(f"The times in {field} run from {first} to {last} UTC.")
    if DAY_NUMBERS[0] <= known.min() and known.max() <= DAY_NUMBERS[1]:
        job.warn(
            f"The numbers in {field} were read as seconds. If they are a spreadsheet's day "
            'numbers, format the column as dates, or run "Prepare field bearings" first.'
        )


def _from_numbers(numbers: Floats) -> Floats:
    """Unix seconds, milliseconds (ArcGIS, JavaScript) or finer, or digits such as 20190821."""
    finite = np.isfinite(numbers)
    if not finite.any():
        return numbers
    sample = numbers[finite][:: max(1, int(finite.sum()) // 1000)]
    typical = float(np.median(np.abs(sample)))
    if 19e6 < typical < 21e6 or 19e12 < typical < 21e12:
        distinct, codes = np.unique(numbers, return_inverse=True)
        digits = [f"{number:.0f}" for number in distinct]
        moments = [parse_datetime(f"{text[:8]} {text[8:]}") for text in digits]
        seconds = np.array([unix_seconds(moment) for moment in moments])[codes]
        if np.mean(np.isfinite(seconds[finite])) > 0.9:
            return np.where(np.isnan(seconds) & ~np.isnan(numbers), np.inf, seconds)
    while typical > LATEST:
        numbers, typical = numbers / 1000, typical / 1000
    return np.where((numbers < EARLIEST) | (numbers > LATEST), np.inf, numbers)


def _from_day_numbers(numbers: Floats) -> Floats:
    """Days since 30 December 1899, to the second. Large numbers are as in `_from_numbers`."""
    is_day = (numbers >= DAY_NUMBERS[0]) & (numbers <= DAY_NUMBERS[1])
    seconds = _from_numbers(np.where(is_day, np.nan, numbers))
    seconds[np.abs(numbers) < 19e6] = np.inf  # below even 19000101
    if 2 * np.count_nonzero(is_day) <= np.count_nonzero(np.abs(numbers) < 19e6):
        return seconds  # digits such as 100624, a few of which fall in the range
    return np.where(is_day, np.round((numbers - DAY_NUMBERS[0]) * DAY), seconds)


def _settle_order(texts: list[str], order: str, field: str, job: Job) -> Floats:
    day_first, month_first = np.empty((2, len(texts)))
    for index, text in enumerate(watched(texts, job.part(1, 1))):
        day_first[index] = unix_seconds(parse_datetime(text, day_first=True))
        month_first[index] = unix_seconds(parse_datetime(text, day_first=False))
    days, months = np.isfinite(day_first), np.isfinite(month_first)
    only_days, only_months = (days & ~months).any(), (months & ~days).any()
    if order != "auto":
        chosen, other = (day_first, months) if DAY_FIRST[order] else (month_first, days)
        if only_days != only_months and only_days != DAY_FIRST[order]:
            contrary = texts[np.argmax(other & np.isnan(chosen))]
            raise InputError(
                f'The date order is set to {order}, but "{contrary}" in {field} can only be read '
                "the other way. Change the order, or that date."
            )
        return np.where(np.isnan(chosen), np.inf, chosen)
    doubtful = days & months & (day_first != month_first)
    if only_days == only_months and doubtful.any():
        raise InputError(
            f'The dates in {field} are ambiguous: "{texts[np.argmax(doubtful)]}" could have the '
            "day or the month first, and the other rows do not settle it. Say which with the "
            'date order (DATE_ORDER) of "Prepare field bearings", or write them year first '
            "(2019-04-03)."
        )
    first, second = (month_first, day_first) if only_months else (day_first, month_first)
    return np.where(np.isfinite(first), first, np.where(np.isfinite(second), second, np.inf))
