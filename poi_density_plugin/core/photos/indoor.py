"""Leaving out indoor photos, whose GPS and compass are poor (Thomee et al., section 5)."""

from __future__ import annotations

from typing import Any

import numpy as np

from ..arrays import Booleans
from ..job import Job
from ..messages import count_of
from ..reading.columns import as_column, parse_each, tidy
from ..reading.table import Reading
from .setting import INDOOR

TAKEN_INDOORS = "taken indoors"
#: Three bearings fix a place and check it, and three photos outvote a passer-by.
FEWEST_LEFT = 3


def is_indoor(settings: Any) -> Booleans:
    """Which cells of a `setting` field say so.

    >>> is_indoor(["indoor", "Indoors ", "outdoor", None]).tolist()
    [True, True, False, False]
    """
    return parse_each(as_column(settings), lambda c: tidy(c).removesuffix("s") == INDOOR, bool)


def without_indoor(reading: Reading, settings: Any, job: Job) -> Reading:
    """`reading` with its indoor photos rejected, in each group that has `FEWEST_LEFT` others.

    `settings` has a cell for each row of the table that was read.
    """
    photos = reading.observations
    indoor = is_indoor(settings)[photos.row]
    others = np.bincount(photos.group, ~indoor & (photos.weight > 0))
    dropped = indoor & (others[photos.group] >= FEWEST_LEFT)
    if spared := np.count_nonzero(indoor & ~dropped):
        job.warn(
            f"Kept {count_of(spared, 'photo')} {TAKEN_INDOORS}, where fewer than {FEWEST_LEFT} "
            "others would remain."
        )
    if not dropped.any():
        return reading
    job.log(f"Left out {count_of(np.count_nonzero(dropped), 'photo')} {TAKEN_INDOORS}.")
    rows = np.concatenate([reading.rejected_rows, photos.row[dropped]])
    reasons = np.concatenate([reading.reasons, np.full(dropped.sum(), TAKEN_INDOORS, object)])
    order = np.argsort(rows)
    return Reading(photos.take(np.flatnonzero(~dropped)), rows[order], reasons[order])
