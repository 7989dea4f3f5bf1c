"""When each row was taken, from one column or two."""

from __future__ import annotations

import numpy as np

from ..arrays import Floats, Objects
from ..errors import InputError
from ..job import Job
from ..messages import field_phrase
from ..reading.clocks import read_clocks
from ..reading.columns import remark
from ..reading.dates import DAY
from ..reading.times import read_times
from .sheet import Sheet


def read_moments(sheet: Sheet, order: str, job: Job) -> tuple[Floats, Floats]:
    """Each row's date and its full time, in Unix seconds and NaN where unknown.

    A row that lacks only its time of day still has a date, which is enough for the declination.
    """
    dated = sheet.date or sheet.time
    if dated is None:
        return np.full(sheet.rows, np.nan), np.full(sheet.rows, np.nan)
    column, field = sheet.columns[dated], field_phrase(dated)
    advice = "" if sheet.date else " If it holds times of day, choose the date field as well."
    dates = read_times(column, field, job, order=order, day_numbers=True)
    dates = _readable(dates, column, field, "date", advice, job)
    if sheet.time is None or sheet.time == dated:
        return dates, dates
    column, field = sheet.columns[sheet.time], field_phrase(sheet.time)
    clocks = _readable(read_clocks(column, field, job), column, field, "time of day", "", job)
    moments = dates // DAY * DAY + clocks
    return np.where(np.isnan(moments), dates, moments), moments


def _readable(
    seconds: Floats, column: Objects, field: str, kind: str, advice: str, job: Job
) -> Floats:
    unreadable = np.isinf(seconds)
    if unreadable.any():
        message = remark(column, unreadable, field, f"could not be read as a {kind}") + f".{advice}"
        if not np.isfinite(seconds).any():
            raise InputError(message)
        job.warn(message)
    return np.where(unreadable, np.nan, seconds)
