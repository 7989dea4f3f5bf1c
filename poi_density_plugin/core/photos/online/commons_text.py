"""What the date and the author on a Commons page mean. Both are free text, asked for in English."""

from __future__ import annotations

import re
from datetime import datetime, time

from ...reading.dates import MONTHS, parse_datetime
from ..json_values import html_text
from ..times import parse_camera_time

_MONTH = rf"\b(?:{'|'.join(name for name in MONTHS if len(name) == 3)})[a-z]*\.?"
_DAY = r"\b\d\d?(?:st|nd|rd|th)?"
_DATE = re.compile(
    rf"(?:\b\d{{4}}[-:/.]\d\d?[-:/.]\d\d?|\b\d\d?\.\d\d?\.\d{{4}}|{_DAY}\.? {_MONTH},? \d{{4}}"
    rf"|{_MONTH} {_DAY},? \d{{4}})(?:(?:t|,? (?:at )?)\d\d?:\d\d(?::\d\d)?(?: ?[ap]m\b)?)?"
)
_MARKED_DATE = re.compile(r'datetime="(\d{4}-\d\d-\d\d(?:[ T]\d\d:\d\d(?::\d\d)?)?)')
_YEAR = re.compile(r"\b([12]\d{3})(s?)\b")
#: How the date templates mark a date that is not the day of the photo.
_INEXACT = re.compile(r"\b(?:before|after|between|circa|ca?\.|about|around|until|since|or)(?!\w)")
#: Dates that no camera's clock can bear out.
_OUT_OF_REACH = re.compile(r"\b(?:before|until|century|unknown|undated)\b")
_NOBODY = re.compile(
    r"(?:(?:unknown|unidentified|anonymous|anon|unbekannt|inconnu|desconocido|onbekend|not provided"
    r"|not stated|not known|not credited|uncredited|none|n/a|author|photographer|artist|creator|or)"
    r"\b\W*)+|\W+"
)
_UPLOADER = re.compile(r"(?:own work|own|self|self-made|me|myself)\W*")


def date_taken(page: str | None, exif: str | None) -> datetime | None:
    """The page's date, with the camera's time where they agree. None unless the day is known.

    The camera's date stands in for a vaguer one only if it fits: a scan bears the day of scanning.
    """
    words, recorded = (html_text(page) or "").lower(), parse_camera_time(exif or "")
    years = sorted({year for year, _ in _YEAR.findall(words)})
    if "upload" in words and len(years) < 2:
        return recorded
    days = _DATE.findall(words)
    if "upload" in words:  # the photo came first
        words, days = years[0], [day for day in days if years[0] in day]
    elif re.search(_MONTH, words):
        days = _MARKED_DATE.findall(page or "") or days
    if len(set(days)) == 1 and not _INEXACT.search(words) and (stated := parse_datetime(days[0])):
        is_that_day = recorded and stated == datetime.combine(recorded, time.min)
        return recorded if is_that_day else stated
    return recorded if recorded and _fits(recorded, words) else None


def photographer(author: str | None, uploader: str | None) -> str | None:
    """Who took it. Uploaders are often robots that copy many people's work, known and unknown."""
    if author is None or _UPLOADER.fullmatch(author.lower()):
        return uploader
    return None if _NOBODY.fullmatch(author.lower()) else author


def _fits(recorded: datetime, words: str) -> bool:
    """Whether a date lies within the years, and the month, that these words name."""
    spans = [(int(year), int(year) + 9 * bool(decade)) for year, decade in _YEAR.findall(words)]
    if _OUT_OF_REACH.search(words):
        return False
    if not spans:
        return True
    months = [MONTHS[name[:3]] for name in re.findall(_MONTH, words)]
    months += map(int, re.findall(r"\b\d{4}-(\d\d)\b", words))
    in_month = len(months) != 1 or recorded.month in months
    return in_month and min(spans)[0] <= recorded.year <= max(spans)[1]
