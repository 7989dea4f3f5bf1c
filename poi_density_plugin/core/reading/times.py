"""A column of dates and times, whose rows together settle what each one means."""

from __future__ import annotations

from datetime import datetime
from typing import Any

import numpy as np

from ..arrays import Booleans, Floats
from ..errors import InputError
from ..job import DEFAULT_JOB, Job
from .columns import BATCH, as_column, factorize, is_numeric, parse_number, tidy, watched
from .dates import DAY, EARLIEST, EITHER_ORDER, LATEST, match_ordered, parse_datetime, unix_seconds
from .timestamps import usual_times

#: The years 1970 to 2064 as spreadsheets count days.
DAY_NUMBERS = (25_569, 60_000)
#: Whether the day comes first, by the name of the order. With None, the column must show it.
DAY_FIRST = {"auto": None, "dmy": True, "mdy": False}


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
        if day_first is not None and match_ordered(tidy(value)):
            undecided.append(index)
        elif moment := parse_datetime(value):
            seconds[index] = unix_seconds(moment)
            zones.add(moment.tzinfo is None)
        elif EITHER_ORDER.fullmatch(tidy(value)):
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
