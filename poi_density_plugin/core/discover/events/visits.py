"""Counting visits instead of photos, also where the photographers are unknown."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np
from scipy.spatial import cKDTree

from ...arrays import Floats, Integers, Points, connected_components, expand
from ...job import Job
from ...observations import Observations
from ...stats import cell_codes
from ..plane import coordinates

HOUR, DAY = 3600.0, 86_400.0
#: Prior: one person's next photo is within these metres and seconds; or, where only the day is
#: known, within the last figure's metres.
STROLL, PAUSE, OUTING = 500.0, HOUR, 5000.0
#: Numerical: the nearest photos with which each is linked.
LINKS = 8
#: Fitted to Flickr photos of Dresden: one person may take as many photos as this share of the
#: layer's clumps have at most.
ONE_PERSON = 0.999
#: Prior: visits that could all be one person's count as at most so many, too few for an event.
RESIDENT = 3.0


@dataclass(frozen=True)
class Visits:
    """One site's photos by step of time, with each person's in a step next to one another."""

    #: Index into the observations.
    row: Integers
    position: Points
    #: The step of time, counted from 0.
    step: Integers
    #: Negative where the photographer is unknown, and was guessed from place and time.
    person: Integers
    #: Up to 1.
    weight: Floats

    def __len__(self) -> int:
        return len(self.row)

    def take(self, photos: np.ndarray) -> Visits:
        return Visits(*(column[photos] for column in vars(self).values()))

    def in_order(self) -> Visits:
        return self.take(np.lexsort((self.person, self.step)))

    def shares(self, *places: Integers) -> Floats:
        """The weights, shared out among neighbouring rows of one person, step and place."""
        codes = self.step, self.person, *places
        run = np.cumsum(np.any([np.diff(code, prepend=code[:1]) != 0 for code in codes], axis=0))
        return self.weight / np.bincount(run)[run]

    def headcount(self) -> float:
        """How many people took them, each counted once.

        Unknown photographers cannot be recognised when they return, so one in each step may be
        the same resident. Those count as `RESIDENT` people at most.
        """
        person, is_guessed = cell_codes(self.person), self.person < 0
        share = self.weight / np.bincount(person)[person]
        step = np.unique(self.step, return_inverse=True)[1]
        resident = np.minimum(np.bincount(step, share * is_guessed), 1).sum()
        return float(share.sum() - max(resident - RESIDENT, 0))


def people(observations: Observations, position: Points, job: Job) -> Integers:
    """A code for each photo's photographer, numbered in the order of the rows.

    Photos by unknown people are linked into clumps in place and time. A clump is one person's,
    unless it is larger than nearly all the others: it is then cut into people of that size.
    """
    _, first, user, photos = np.unique(
        observations.user, return_index=True, return_inverse=True, return_counts=True
    )
    person, is_unknown = first[user], photos[user] == 1
    if observations.user_label is not None:
        is_unknown &= np.equal(observations.user_label, np.array(None))
    elif not is_unknown.all():
        return person
    if not len(rows := np.flatnonzero(is_unknown)):
        return person
    time = np.asarray(observations.time)[rows]
    # Dates alone fall on midnight, in summer or in winter time.
    reach = OUTING if len(np.unique(time % DAY)) <= 2 else STROLL
    clump = _clumps(np.column_stack([coordinates(position[rows]) / reach, time / PAUSE]))
    sizes, order = np.bincount(clump), np.lexsort((time, clump))
    # The largest clump may be an event, however few there are.
    most = np.sort(sizes)[int(ONE_PERSON * (len(sizes) - 1))]
    if np.median(sizes[clump]) > 1:
        job.warn(
            f"The photographers are unknown, so up to {most} photos that are close in place and "
            "time count as one person's. Choose a photographer field if there is one."
        )
    person[rows[order]] = cell_codes(clump[order], expand(sizes)[1] // most) - len(person)
    return person


def _clumps(points: Floats) -> Integers:
    """The connected components of points that are within 1 of one another."""
    # A burst would fill its own lists of nearest points, so one point stands for it.
    _, first, spot = np.unique(
        cell_codes(*np.floor(points.T * LINKS / 2)), return_index=True, return_inverse=True
    )
    points = points[first]
    near = cKDTree(points, balanced_tree=False).query(points, LINKS, distance_upper_bound=1)[1]
    one, rank = np.nonzero(near < len(points))
    return connected_components(one, near[one, rank], len(points))[spot]
