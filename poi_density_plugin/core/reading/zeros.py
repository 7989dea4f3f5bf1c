"""Telling a typed 0 that means "no bearing" from one that means north."""

from __future__ import annotations

import numpy as np

from ..arrays import Booleans, Floats, Integers
from ..geodesy import Frame, mean_positions
from ..job import Job
from ..messages import count_of
from .rejections import Rejections

#: Decision: fewer zeros than this are no habit of the sheet.
PILE = 3
#: Decision: a bearing is contradicted when it misses by this many times the sheet's median miss,
#: which is two standard deviations of normal errors, and by more than a hand-held antenna's usual
#: error.
MEDIANS, LEAST_MISS = 3.0, 10.0
#: Prior: honest bearings are contradicted at least this often. Zeros are a code if so many of them
#: are contradicted that honest ones would do it with less than the second probability.
HONEST_SHARE, SIGNIFICANCE = 0.05, 0.01
#: Decision: two lines that meet at fewer degrees than this do not say where the source is.
LEAST_CROSSING = 15.0
#: Prior: even a compass read to 10° gives exactly 0 for only one bearing in 36.
CHANCE_SHARE = 1 / 36


def reject_contradicted_zeros(
    zero: Booleans,
    longitude: Floats,
    latitude: Floats,
    azimuth: Floats,
    fix: Integers,
    rejections: Rejections,
    job: Job,
) -> None:
    """Reject every `zero` if too many of them miss their fix to be bearings; else name doubts."""
    rows = np.flatnonzero(rejections.kept)
    is_zero = zero[rows]
    if not is_zero.any():
        return
    from scipy.special import bdtrc  # most runs never get here

    miss = misses(longitude[rows], latitude[rows], azimuth[rows], fix[rows], ~is_zero)
    checked = ~np.isnan(miss)
    usual = miss[checked & ~is_zero]
    limit = max(LEAST_MISS, MEDIANS * float(np.median(usual)) if len(usual) else 0)
    zeros, judged = int(is_zero.sum()), int((is_zero & checked).sum())
    wrong = int((is_zero & (miss > limit)).sum())
    honest = max(HONEST_SHARE, np.count_nonzero(usual > limit) / max(len(usual), 1))
    evidence = (
        f"{wrong:,} of the {judged:,} that could be checked point more than {limit:.0f}° away from "
        "where the fix's other bearings cross"
    )
    counted = f"{count_of(zeros, 'bearing')} of exactly 0"
    advice = 'If 0 means "no bearing", list it among the codes (NO_DATA).'
    if wrong >= PILE and bdtrc(wrong - 1, judged, honest) < SIGNIFICANCE:
        rejections.add(zero, "azimuth is 0, which this sheet uses for no bearing")
        job.warn(f"Left out {counted}: {evidence}. Write 360 for any that does mean north.")
    elif wrong:
        job.warn(f"Read {counted} as north, although {evidence}. {advice}")
    elif zeros - judged >= max(PILE, CHANCE_SHARE * len(rows), judged):
        job.warn(f"Read {counted} as north, with too few other bearings to check them. {advice}")


def misses(
    longitude: Floats, latitude: Floats, azimuth: Floats, fix: Integers, trusted: Booleans
) -> Floats:
    """Degrees by which each bearing misses the crossing of its fix's other `trusted` bearings.

    The crossing is the point of least squared distance to their lines. NaN where there is none.
    """
    frame = Frame(*(axis[fix] for axis in mean_positions(longitude, latitude, fix)))
    east, north, heading = frame.project_bearings(longitude, latitude, azimuth)
    across_east, across_north = np.cos(heading), -np.sin(heading)
    offset = across_east * east + across_north * north

    def others(values: Floats) -> Floats:
        return np.bincount(fix, values * trusted)[fix] - values * trusted

    ee, en, nn = others(across_east**2), others(across_east * across_north), others(across_north**2)
    to_east, to_north = others(across_east * offset), others(across_north * offset)
    determinant = ee * nn - en**2  # of two lines, the squared sine of their angle
    determinant[determinant < np.sin(np.radians(LEAST_CROSSING)) ** 2] = np.nan
    toward = np.arctan2(
        (nn * to_east - en * to_north) / determinant - east,
        (ee * to_north - en * to_east) / determinant - north,
    )
    return np.degrees(np.arccos(np.cos(toward - heading)))
