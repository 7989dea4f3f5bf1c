"""Where the matched features put the landmark on the canvas."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np
from scipy.spatial import KDTree

from ...arrays import Booleans, Floats
from .imaging import grow, shrink

#: A feature is stray if its fifth neighbour is further than this share of the subject's size.
STRAY = 0.1
#: Gaps between features up to twice this share of the subject's size are part of it.
GAP = 0.09
#: Few features lie further apart: the share is at least this over the root of their number.
SPARSE_GAP = 1.4
#: The share of that size by which the subject reaches beyond its outermost features.
MARGIN = 0.015


@dataclass(frozen=True)
class Subject:
    """The matched features that mark the landmark on the canvas."""

    points: Floats
    #: The longer side of their box in pixels, and the area that they are spread over.
    size: float
    core: Booleans


def find_subject(points: Floats, shape: tuple[int, ...]) -> Subject:
    """The subject that the x and y of matched features mark, without the strays among them."""
    size = float(np.ptp(np.percentile(points, [2, 98], axis=0), axis=0).max())
    gaps = KDTree(points).query(points, [6])[0][:, 0]
    points = points[gaps <= max(STRAY * size, np.percentile(gaps, 80))]
    columns, rows = np.clip(points, 0, np.array(shape[::-1]) - 1).astype(int).T
    marks = np.zeros(shape, bool)
    marks[rows, columns] = True
    reach = size * max(GAP, SPARSE_GAP / np.sqrt(marks.sum()))
    return Subject(points, size, shrink(grow(marks, reach), reach - MARGIN * size))
