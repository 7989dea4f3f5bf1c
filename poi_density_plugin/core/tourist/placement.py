"""Keeping icons and their labels apart: by zoom level on a screen, and by moving them on paper.

A box is left, bottom, right and top in millimetres, with y upwards.
"""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np

from ..arrays import Booleans, Floats, Integers
from ..geodesy import Frame

#: Millimetres: the height of a label below its icon, and the air round both.
LABEL_HEIGHT = 4.0
AIR = 0.7
#: A project's grid may be turned against true north, which brings the boxes' corners closer.
ZOOM_MARGIN = 1.1
#: The scales at which sights appear. Two on the very same spot show at the first, not never.
SCALES = np.outer(10.0 ** np.arange(2, 9), (1, 1.25, 1.5, 2, 2.5, 3, 4, 5, 6, 8)).ravel()
#: Millimetres that an icon may move from its place, in steps of this many, in this many directions.
FURTHEST, STEP, DIRECTIONS = 39.0, 1.5, 24
#: Millimetres of extra move worth making to keep a sight's place, or a leader line, in the clear.
COVER_COST = 7.0
#: And to keep a numbered marker's label.
NO_LABEL_COST = 10.0
_MOVES = np.array(
    [(0.0, 0.0)]
    + [
        (radius * np.sin(angle), radius * np.cos(angle))
        for radius in np.arange(STEP, FURTHEST + STEP, STEP)
        for angle in np.arange(DIRECTIONS) * 2 * np.pi / DIRECTIONS
    ]
)
#: Points at which a leader line is tested against the boxes.
_ALONG = np.linspace(0, 1, 12)[:, None]


@dataclass(frozen=True)
class Symbols:
    """The room that sights take, as boxes about their centres."""

    #: The icon or marker alone, and with its label.
    bare: Floats
    labelled: Floats
    #: Which carry a number, and so can be looked up if there is no room for the label.
    numbered: Booleans

    @classmethod
    def of(cls, widths: Floats, heights: Floats, labels: Floats, numbered: Booleans) -> Symbols:
        right, top, wide = widths / 2 + AIR, heights / 2 + AIR, np.maximum(widths, labels) / 2 + AIR
        bare = np.column_stack([-right, -top, right, top])
        return cls(bare, np.column_stack([-wide, -top - LABEL_HEIGHT, wide, top]), numbered)

    def __getitem__(self, rows: Integers) -> Symbols:
        return Symbols(self.bare[rows], self.labelled[rows], self.numbered[rows])


def reveal_scales(longitude: Floats, latitude: Floats, boxes: Floats) -> Floats:
    """The largest scale denominator at which each sight shows; infinite for the first.

    Each waits until it is clear of all more important ones that show, so zooming in only ever adds
    sights (Chen et al., figure 4). They come most important first.
    """
    reveal = np.full(len(boxes), np.inf)
    for sight in range(1, len(boxes)):
        frame = Frame(longitude[sight], latitude[sight])
        offset = np.column_stack(frame.project(longitude[:sight], latitude[:sight]))
        own, others = boxes[sight], boxes[:sight]
        needed = np.where(offset > 0, own[2:] - others[:, :2], others[:, 2:] - own[:2])
        clear = (1000 * np.abs(offset) / needed).max(axis=1) / ZOOM_MARGIN
        limit = clear[clear < reveal[:sight]].min()
        reveal[sight] = SCALES[limit >= SCALES].max(initial=SCALES[0])
    return reveal


def spread_out(
    spots: Floats, symbols: Symbols, size: Floats, reserved: Floats, may_move: Booleans
) -> tuple[Floats, Booleans]:
    """Where to draw each sight on a map of `size`, in turn, and whether with its label.

    Each goes as near to its spot as it can without touching another, a `reserved` box or the edge.
    One for which there is no room gets NaN.
    """
    placed, has_label = np.full_like(spots, np.nan), np.zeros(len(spots), bool)
    taken, leaders = reserved, np.zeros((0, 2))
    for index, spot in enumerate(spots):
        moves = _MOVES if may_move[index] else _MOVES[:1]
        labelled = np.ones(len(moves), bool)
        if symbols.numbered[index] and may_move[index]:
            moves, labelled = np.tile(moves, (2, 1)), np.append(labelled, ~labelled)
        own = np.where(labelled[:, None], symbols.labelled[index], symbols.bare[index])
        boxes = np.tile(spot + moves, 2) + own
        free = (boxes[:, :2] >= 0).all(axis=1) & (boxes[:, 2:] <= size).all(axis=1)
        free &= ~overlaps(boxes, taken).any(axis=1)
        if not free.any():
            continue
        moves, labelled, boxes = moves[free], labelled[free], boxes[free]
        distance = np.linalg.norm(moves, axis=1)
        lines = spot + _ALONG * moves[:, None]
        crossed = _holds(taken[len(reserved) :], lines.reshape(-1, 2)).any(axis=0)
        is_off_spot = distance > symbols.bare[index, 3] - AIR
        cost = distance + NO_LABEL_COST * ~labelled
        cost += COVER_COST * (
            _holds(boxes, spots[index + 1 :][may_move[index + 1 :]]).sum(axis=1)
            + _holds(boxes, leaders).any(axis=1)
            + (_holds(boxes, spot[None])[:, 0] & is_off_spot)
            + crossed.reshape(len(moves), -1).mean(axis=1) * 3
        )
        best = int(np.argmin(cost))
        placed[index], has_label[index] = spot + moves[best], labelled[best]
        taken, leaders = np.vstack([taken, boxes[best]]), np.vstack([leaders, lines[best]])
    return placed, has_label


def overlaps(first: Floats, second: Floats) -> Booleans:
    """Whether each of the first boxes overlaps each of the second."""
    left, bottom, right, top = first.T[:, :, None]
    return (
        (left < second[:, 2])
        & (right > second[:, 0])
        & (bottom < second[:, 3])
        & (top > second[:, 1])
    )


def _holds(boxes: Floats, points: Floats) -> Booleans:
    return overlaps(boxes, np.tile(points, 2))
