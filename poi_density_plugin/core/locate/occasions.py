"""Whether a group's bearings follow a moving source, or mix several occasions.

It asks the bearings alone, so that its answer holds for every method.
"""

from __future__ import annotations

import math
from dataclasses import replace
from functools import partial
from statistics import NormalDist

import numpy as np

from ..arrays import Booleans, Floats, Integers, expand
from ..geodesy import Frame, mean_positions
from ..job import SERIAL_JOB, Job
from ..observations import Observations
from ..stats import cell_codes, group_medians
from ..symmetric import Symmetric
from .groups import parts_of
from .result import Location

MOVING = (
    "the bearings follow a moving source or mix several occasions: "
    "group them by fix, as 'Prepare field bearings' does"
)
#: Prior: radians by which an instrument errs, worth `PRIOR_DEGREES` of freedom. A source whose
#: bearings change by less is not called moving.
USUAL_ERROR, PRIOR_DEGREES = math.radians(3), 2
#: Prior: the seconds that an occasion lasts at most, and a visit to one station.
LONGEST, VISIT = 3 * 3600, 600
#: Numerical: a pause of so many usual gaps ends an occasion, and so do this many bearings.
PAUSE, ROUND = 3, 4
#: Numerical: an occasion's lines must cross as well as two that are this many radians apart.
CROSSING = math.radians(20)
#: Numerical: degrees within which two standpoints are one, about 10 m.
SPOT = 1e-4
#: Decisions: the chance of calling a still source moving. So that a slight drift does not count,
#: it must also reach this ratio of variances, or this correlation of successive bearings.
SIGNIFICANCE, LEAST_RATIO, LEAST_CORRELATION = 1e-3, 4.0, 0.6
#: Numerical: the fewest bearings that make two occasions, or a station's series; and the most of a
#: group that are looked at.
FEWEST, MOST = 6, 1000


def flag_moving(
    observations: Observations, locations: list[Location], axial: bool, job: Job
) -> list[Location]:
    """`locations`, with those of moving sources made weak."""
    moving = is_moving(observations, axial, job)
    return [
        replace(place, status="weak" if place.status == "located" else place.status, reason=MOVING)
        if moves
        else place
        for place, moves in zip(locations, moving.tolist())
    ]


def is_moving(observations: Observations, axial: bool = False, job: Job = SERIAL_JOB) -> Booleans:
    """For each group, whether its source plainly moved.

    It did if its occasions point at different places, or if its fixed stations' bearings wander.
    Without times only the second can be asked, of the order of the rows.
    """
    has_times = observations.time is not None and not np.isnan(observations.time).all()
    seen = replace(observations, tags=None, time=observations.time if has_times else None)
    moving = np.zeros(len(seen.group_names), bool)
    for groups in job.map(partial(_moving_groups, seen, axial), parts_of(seen)):
        moving[groups] = True
    return moving


def _moving_groups(observations: Observations, axial: bool, rows: Integers) -> Integers:
    if not len(seen := _sample(observations, rows)):
        return seen.group
    groups, group = np.unique(seen.group, return_inverse=True)
    spot = cell_codes(
        group, np.floor(seen.longitude / SPOT + 0.37), np.floor(seen.latitude / SPOT + 0.37)
    )
    seen = replace(seen, group=group)
    moves = _stations_swing(seen, spot, 2 if axial else 1)
    if seen.time is not None:
        moves |= _occasions_differ(seen, spot)
    return groups[moves]


def _sample(seen: Observations, rows: Integers) -> Observations:
    """Of these rows, those to look at, by group and time: of a large group, four even stretches."""
    group = seen.group[rows]
    rows = rows[(np.bincount(group)[group] >= FEWEST) & ~np.isnan(seen.azimuth[rows])]
    if seen.time is not None:
        rows = rows[~np.isnan(seen.time[rows])]
        rows = rows[np.lexsort((seen.time[rows], seen.group[rows]))]
    sizes = np.bincount(seen.group[rows])
    owner, place = expand(sizes)
    return seen.take(rows[place % (sizes // 4 + 1)[owner] < MOST // 4 + (sizes <= MOST)[owner]])


@np.errstate(divide="ignore", invalid="ignore")
def _occasions_differ(seen: Observations, spot: Integers) -> Booleans:
    """For each group: whether occasions hold most of it, and point at several places.

    This is an analysis of variance of the angles, between and within occasions, from medians.
    """
    from scipy.special import chdtri, fdtrc

    count, occasion = seen.group[-1] + 1, _occasions(seen)
    rows = np.unique(cell_codes(occasion, spot), return_index=True)[1]  # repeats add no check
    owner = seen.group[np.unique(occasion, return_index=True)[1]]
    kept, index = seen.take(rows), occasion[rows]
    longitude, latitude = mean_positions(seen.longitude, seen.latitude, seen.group)
    frames = Frame(longitude, latitude).at(kept.group)
    east, north, heading = frames.project_bearings(kept.longitude, kept.latitude, kept.azimuth)
    position, normal = east + 1j * north, np.exp(-1j * heading)

    def total(values: np.ndarray) -> np.ndarray:
        return np.bincount(index, values.real) + 1j * np.bincount(index, values.imag)

    def squares(place: np.ndarray) -> Floats:
        offset = place[index] - position
        return np.bincount(
            index, np.arcsin(((offset * normal.conj()).real / abs(offset)).clip(-1, 1)) ** 2
        )

    # The least-squares crossing of each occasion's lines.
    lines, skew = np.bincount(index), total(normal**2)
    pull = total((position * normal.conj()).real * normal)
    crossing = Symmetric(lines.astype(float), skew).inverse().times(pull)
    time, sizes = np.asarray(seen.time), np.bincount(occasion)
    is_brief = time[np.cumsum(sizes) - 1] - time[np.cumsum(sizes) - sizes] <= LONGEST
    counts = (lines >= 3) & (abs(skew) < lines * math.cos(CROSSING)) & is_brief

    def usual(values: Floats) -> Floats:
        return group_medians(np.where(counts, values, np.nan), owner, count)

    occasions = np.bincount(owner, counts)
    own = squares(crossing)
    common = squares((usual(crossing.real) + 1j * usual(crossing.imag))[owner])
    degrees = np.bincount(owner, counts * (lines - 2))
    within = usual(own / chdtri(np.maximum(lines - 2, 1), 0.5))
    within = (degrees * within + PRIOR_DEGREES * USUAL_ERROR**2) / (degrees + PRIOR_DEGREES)
    between = usual(common - own) / chdtri(2, 0.5) * occasions / (occasions - 1)
    # A median of many has about half the precision of their mean.
    effective = [d * (0.5 + 1 / occasions) for d in (2 * occasions - 2, degrees)]
    chance = fdtrc(effective[0], effective[1] + PRIOR_DEGREES, np.maximum(between / within, 0))
    can_tell = (occasions > 1) & (2 * np.bincount(owner, counts * sizes) > np.bincount(seen.group))
    is_plain = between > LEAST_RATIO * np.maximum(within, USUAL_ERROR**2)
    return can_tell & is_plain & (chance < SIGNIFICANCE)


def _occasions(seen: Observations) -> Integers:
    """Codes that rise at each pause and after each round of bearings. Equal times stay together."""
    time, group, row = np.asarray(seen.time), seen.group, np.arange(len(seen))
    gap = np.where(np.diff(group, prepend=-1) > 0, np.nan, np.diff(time, prepend=0))
    starts = ~(gap <= np.minimum(PAUSE * group_medians(gap, group, group[-1] + 1)[group], LONGEST))
    start, tied = (np.maximum.accumulate(row * is_first) for is_first in (starts, gap != 0))
    return np.cumsum(starts | (np.diff((tied - start) // ROUND, prepend=0) > 0)) - 1


@np.errstate(divide="ignore", invalid="ignore")
def _stations_swing(seen: Observations, spot: Integers, fold: int) -> Booleans:
    """For each group: whether it is mostly from fixed stations whose bearings wander.

    Errors jump about, whereas a track makes each bearing like the one before. The measure is von
    Neumann's ratio of the bearings' ranks (Bartels' test), which is 2 for a random order.
    """
    count = seen.group[-1] + 1
    rows = np.arange(len(seen))
    if seen.time is not None:  # the repeats of one visit share an error
        rows = np.sort(np.unique(cell_codes(spot, seen.time // VISIT), return_index=True)[1])
    visits = np.bincount(seen.group[rows])
    rows = rows[np.bincount(spot[rows])[spot[rows]] >= FEWEST]
    is_fixed = 2 * np.bincount(seen.group[rows], minlength=count) > visits
    if not len(rows := rows[is_fixed[seen.group[rows]]]):
        return np.zeros(count, bool)
    rows = rows[np.argsort(spot[rows], kind="stable")]
    station, group = np.unique(spot[rows], return_inverse=True)[1], seen.group[rows]
    unit = np.exp(1j * fold * np.radians(seen.azimuth[rows]))
    mean = np.bincount(station, unit.real) + 1j * np.bincount(station, unit.imag)
    angle, sizes = np.round(np.angle(unit * mean[station].conj()) / fold, 6), np.bincount(station)
    _, tie, tied = np.unique(8 * station + angle, return_inverse=True, return_counts=True)
    rank = (np.cumsum(tied) - tied / 2)[tie]
    rank = (rank - (np.cumsum(sizes) - sizes / 2)[station]) / sizes[station]
    step = np.where(np.diff(station, prepend=-1) > 0, 0, np.diff(rank, prepend=0))
    ratio = np.bincount(group, step**2, count) / np.bincount(group, rank**2, count)
    bearings = np.bincount(group, minlength=count)
    centred = angle - group_medians(angle, station, len(sizes))[station]
    spread = 1.4826 * group_medians(abs(centred), group, count)  # as a standard deviation
    swings = (ratio < 2 * (1 - LEAST_CORRELATION)) & (spread > USUAL_ERROR)
    swings &= (ratio - 2) * np.sqrt(bearings) / 2 < NormalDist().inv_cdf(SIGNIFICANCE)
    if seen.time is None:  # rows that are sorted by their bearing tell nothing
        raw = np.sign(np.diff(seen.azimuth[rows], prepend=0)) * (step != 0)
        swings &= abs(np.bincount(group, raw, count)) < np.bincount(group, abs(raw), count)
    stations = np.bincount(group[np.cumsum(sizes) - 1], minlength=count)
    return swings & (stations > 1)
