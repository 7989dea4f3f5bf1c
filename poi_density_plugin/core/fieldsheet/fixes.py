"""Which rows of a sheet make one fix, and what it is called."""

from __future__ import annotations

from collections import Counter
from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from ..arrays import Booleans, Floats, Integers, Objects, members, pair_keys
from ..errors import InputError
from ..geodesy import GEOD
from ..job import Job
from ..messages import count_of, field_phrase
from ..observations import Observations
from ..reading.columns import is_blank, name_of, parse_each, read_names, warn_of_lookalikes
from ..reading.dates import DAY
from ..reading.rejections import Rejections
from .sheet import Sheet

#: Seconds. No round of bearings takes this long, so such a fix probably joins several occasions.
LONGEST_FIX = DAY / 2
#: A fix whose observers stand this many times further apart than usual has a mistyped position.
WIDEST_FIX = 20


def names_in(column: Objects) -> Objects:
    """Each cell as text without its outer spaces, or None where it is empty."""
    return parse_each(column, name_of, object)


def with_individuals_filled_in(sheet: Sheet) -> Sheet:
    """The sheet with each fix's one individual in all its rows, if it was typed only in some."""
    if not sheet.individual or not sheet.fixes:
        return sheet
    fix = _combinations(sheet.rows, [sheet.columns[key] for key in sheet.fixes])
    column = names_in(sheet.columns[sheet.individual])
    named, only = ~is_blank(column), np.full(sheet.rows, None)
    only[fix[named]] = column[named]
    only[fix[named & (column != only[fix])]] = None
    filled = np.where(named, column, only[fix])
    return replace(sheet, columns={**sheet.columns, sheet.individual: filled})


def name_fixes(
    sheet: Sheet, moments: Floats, window: float | None, rejections: Rejections, job: Job
) -> Objects:
    """The name of each row's fix. Rows that cannot be given one are added to `rejections`.

    A fix is the rows that agree in the fix fields and the individual, cut into spans of `window`
    minutes. With neither, it is a row of several bearings, or an individual at one time.
    """
    has_time = bool(sheet.date or sheet.time)
    if window is not None and not has_time:
        raise InputError("A time window needs the date or time field.")
    by_row = window is None and not sheet.fixes and sheet.slots > 1
    if window is None and not sheet.fixes and not by_row:
        window = 0 if has_time else None
        _say_default(sheet, has_time, job)
    keys = list(dict.fromkeys(filter(None, (sheet.individual, *sheet.fixes))))
    parts = {key: names_in(sheet.columns[key]) for key in keys}
    for key in keys:
        warn_of_lookalikes(dict.fromkeys(parts[key]), field_phrase(key), job)
        if key in sheet.fixes or not (by_row or sheet.fixes):
            rejections.add(is_blank(sheet.columns[key]), f"in no fix: {field_phrase(key)} is empty")
    if window is not None:
        rejections.add(np.isnan(moments), "in no fix: the date or time is missing or unreadable")

    fix = np.arange(sheet.rows) if by_row else _combinations(sheet.rows, list(parts.values()))
    if window is not None:
        fix = _cut_in_time(fix, moments, 60 * window, rejections.kept, job)
    if sheet.fixes and sheet.individual and sheet.individual not in sheet.fixes:
        # The sheet's own name for a fix stands alone unless several individuals share it.
        own = _combinations(sheet.rows, [parts[key] for key in sheet.fixes])
        pairs = np.unique(_combinations(sheet.rows, list(parts.values())), return_index=True)[1]
        is_shared = np.bincount(own[pairs])[own] > 1
        parts[sheet.individual] = np.where(is_shared, parts[sheet.individual], np.full(1, None))
    labels = list(parts.values())
    if has_time and (by_row or window is not None):
        labels.append(_stamps(moments))
    elif by_row or not labels:
        labels.append((fix + 1).astype(str).astype(object))
    return _distinct_names(fix, labels, moments, rejections.kept)


def report_fixes(bearings: Observations, moments: Floats, job: Job) -> None:
    """Say what the fixes are like, and warn of those that cannot be what was meant."""
    fix, names = bearings.group, bearings.group_names
    sizes = np.bincount(fix)
    used = sizes[sizes > 0]
    span = " to ".join(map(str, sorted({used.min(), used.max()})))
    job.log(f"Fixes: {len(used):,}, of {span} bearings each.")
    one, width = np.zeros(len(sizes), np.intp), np.zeros(len(sizes))
    one[fix] = np.arange(len(fix))
    x, y = bearings.longitude, bearings.latitude
    np.maximum.at(width, fix, GEOD.inv(x, y, x[one[fix]], y[one[fix]])[2])
    if width.any() and (wide := width > WIDEST_FIX * np.median(width[width > 0])).any():
        job.warn(
            f"Fixes whose observers stand far apart, so that a position may be mistyped: "
            f'{wide.sum():,}, such as "{names[np.argmax(width)]}" ({width.max() / 1000:,.1f} km).'
        )
    alone = (sizes > 0) & (width == 0)
    if alone.any():
        advice = " Check the fix fields or the time window." * bool(2 * alone.sum() > len(used))
        job.warn(
            f"Fixes with bearings from only one place, which cannot be triangulated: "
            f'{alone.sum():,} of {len(used):,}, such as "{names[np.argmax(alone)]}".{advice}'
        )
    first, last = np.full((2, len(sizes)), np.nan)
    np.fmin.at(first, fix, moments)
    np.fmax.at(last, fix, moments)
    if (long := last - first > LONGEST_FIX).any():
        job.warn(
            f"Fixes that last over {LONGEST_FIX / 3600:g} hours: {long.sum():,}, such as "
            f'"{names[np.argmax(long)]}". If the source moves, add the date to the fix fields or '
            "set a time window."
        )


def _say_default(sheet: Sheet, has_time: bool, job: Job) -> None:
    rows = "each individual's rows" if sheet.individual else "all rows"
    job.warn(
        f"Neither fix fields (FIX_FIELDS) nor a time window (WINDOW) is set, so {rows}"
        f"{' with the same time' * has_time} make one fix."
    )


def _combinations(rows: int, columns: Sequence[Objects]) -> Integers:
    """Equal codes for the rows that agree in every column."""
    codes = np.zeros(rows, np.intp)
    for column in columns:
        more, names = read_names(column)
        codes = np.unique(pair_keys(codes, more, len(names)), return_inverse=True)[1]
    return codes


def _cut_in_time(
    series: Integers, moments: Floats, seconds: float, kept: Booleans, job: Job
) -> Integers:
    """Codes for fixes that each take the rows of a series up to `seconds` after their first."""
    fix, count, hasty = np.zeros_like(series), 0, 0
    ordered = np.flatnonzero(kept)[np.argsort(moments[kept], kind="stable")]
    for member in members(series[ordered], int(series.max(initial=0)) + 1):
        job.check()
        rows = ordered[member]
        times, start = moments[rows], 0
        ends, gaps = np.searchsorted(times, times + seconds, "right"), np.diff(times).tolist()
        while start < len(rows):
            end = ends[start]
            fix[rows[start:end]] = count
            hasty += end < len(rows) and gaps[end - 1] < max(gaps[start:end])
            start, count = end, count + 1
    if hasty:
        job.warn(
            f"The window closed {count_of(hasty, 'time')} at a shorter pause than one within the "
            "fix, so it may be cutting through rounds of bearings. Try another length."
        )
    return fix


def _stamps(moments: Floats) -> Objects:
    """Times as text that sorts, with no more digits than the column needs."""
    is_known = ~np.isnan(moments)
    known = moments[is_known]
    unit = "s" if (known % 60).any() else "m" if (known % DAY).any() else "D"
    stamps = np.full(len(moments), None)
    texts = known.astype(np.int64).astype("M8[s]").astype(f"M8[{unit}]").astype(str)
    stamps[is_known] = [text.replace("T", " ") for text in texts.tolist()]
    return stamps


def _distinct_names(
    fix: Integers, labels: Sequence[Objects], moments: Floats, kept: Booleans
) -> Objects:
    """Each fix named by the labels of its earliest row, and numbered where two would be alike."""
    rows = np.flatnonzero(kept)[np.argsort(moments[kept], kind="stable")]
    _, first, inverse = np.unique(fix[rows], return_index=True, return_inverse=True)
    names: dict[str, None] = {}
    repeats: Counter[str] = Counter()
    for parts in zip(*(label[rows[first]] for label in labels)):
        name = plain = " ".join(filter(None, parts)) or "undated"
        while name in names:
            repeats[plain] += 1
            name = f"{plain} ({repeats[plain] + 1})"
        names[name] = None
    named = np.full(len(fix), None)
    named[rows] = np.array(list(names), object)[inverse]
    return named
