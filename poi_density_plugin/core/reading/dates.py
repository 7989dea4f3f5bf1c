"""Dates and times in the forms that cameras, spreadsheets and databases write.

A time without a zone is read as UTC, so that results do not depend on the computer's zone.
"""

from __future__ import annotations

import math
import re
from contextlib import suppress
from datetime import date, datetime, timedelta, timezone
from typing import Any

from .columns import tidy

EPOCH, UTC_EPOCH = datetime(1970, 1, 1), datetime(1970, 1, 1, tzinfo=timezone.utc)
#: The years 1000 to 3000 in Unix seconds. Anything outside is a slip or a code.
EARLIEST, LATEST = -30_610_224_000, 32_503_680_000
#: Two-digit years from here on belong to the 1900s, as in POSIX.
PIVOT_YEAR = 69
DAY = 86_400

_MONTH_NAMES = (
    "january february march april may june july august september october november december"
)
#: By each name in English, whole or cut to three or four letters.
MONTHS = {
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
EITHER_ORDER = re.compile(rf"{_DAY}[-/](?P<month>\d\d?)[-/]{_YEAR}{_CLOCK}")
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
    if day_first is not None and (match := match_ordered(text)):
        return _build(match, *(match.group("month", "day")[:: 1 if day_first else -1]))
    for form in _FORMS:
        if match := form.fullmatch(text):
            return _build(match, match["month"], match["day"])
    return None


def match_ordered(text: str) -> re.Match[str] | None:
    """Tidied text whose day and month are numbers, which a stated order may exchange."""
    return EITHER_ORDER.fullmatch(text) or _WITH_DOTS.fullmatch(text)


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
        number, minute = MONTHS.get(month) or int(month), int(match["minute"] or 0)
        return datetime(year, number, int(day), hour, minute, 0, 0, zone) + timedelta(0, second)
    except ValueError:
        return None


def unix_seconds(moment: datetime | None) -> float:
    """Seconds since 1970 began in UTC, or NaN for None."""
    if moment is None:
        return math.nan
    return (moment - (UTC_EPOCH if moment.tzinfo else EPOCH)).total_seconds()
