"""Keeping icons and their labels apart: by zoom level on a screen, and by moving them on paper.

A box is left, bottom, right and top in millimetres, with y upwards.
"""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from ..arrays import Booleans, Floats, Integers
from ..geodesy import Frame
from .sights import Sight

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
COVER_COST = 12.0
#: And to keep a marker's label, or the icon of the least and of the most important sight.
LABEL_WORTH = 10.0
ICON_WORTH = (12.0, 120.0)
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

    #: The icon or marker with its label.
    full: Floats
    #: The numbered marker that stands in where a page is crowded.
    brief: Floats
    #: Millimetres that the full symbol is worth moving, to avoid the brief one.
    worth: Floats

    @classmethod
    def of(cls, sights: Sequence[Sight], label_widths: Floats) -> Symbols:
        wide = np.maximum([sight.size for sight in sights], label_widths) / 2 + AIR
        top = np.array([sight.height for sight in sights]) / 2 + AIR
        radius = np.array([sight.marker_size for sight in sights]) / 2 + AIR
        worth = [
            np.interp(sight.importance, (0, 1), ICON_WORTH) if sight.picture else LABEL_WORTH
            for sight in sights
        ]
        full = np.column_stack([-wide, -top - LABEL_HEIGHT, wide, top])
        return cls(full, np.outer(radius, (-1, -1, 1, 1)), np.array(worth))

    def __getitem__(self, rows: Integers) -> Symbols:
        return Symbols(self.full[rows], self.brief[rows], self.worth[rows])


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
    """Where to draw each sight on a map of `size`, in turn, and whether in full.

    Each goes as near to its spot as it can without touching another, a `reserved` box or the edge.
    One for which there is no room gets NaN.
    """
    placed, drawn_in_full = np.full_like(spots, np.nan), np.zeros(len(spots), bool)
    taken, leaders = reserved, np.zeros((0, 2))
    for index, spot in enumerate(spots):
        moves = _MOVES if may_move[index] else _MOVES[:1]
        moves, in_full = np.tile(moves, (2, 1)), np.repeat([True, False], len(moves))
        own = np.where(in_full[:, None], symbols.full[index], symbols.brief[index])
        boxes = np.tile(spot + moves, 2) + own
        free = (boxes[:, :2] >= 0).all(axis=1) & (boxes[:, 2:] <= size).all(axis=1)
        free &= ~overlaps(boxes, taken).any(axis=1)
        if not free.any():
            continue
        moves, in_full, boxes = moves[free], in_full[free], boxes[free]
        distance = np.linalg.norm(moves, axis=1)
        lines = spot + _ALONG * moves[:, None]
        crossed = _holds(taken[len(reserved) :], lines.reshape(-1, 2))
        is_off_spot = distance > own[free, 3] - AIR
        cost = distance + symbols.worth[index] * ~in_full
        cost += COVER_COST * (
            _holds(boxes, spots[index + 1 :][may_move[index + 1 :]]).sum(axis=1)
            + _holds(boxes, leaders).any(axis=1)
            + (_holds(boxes, spot[None])[:, 0] & is_off_spot) / 2
            + crossed.reshape(-1, len(moves), len(_ALONG)).any(axis=2).sum(axis=0)
        )
        best = int(np.argmin(cost))
        placed[index], drawn_in_full[index] = spot + moves[best], in_full[best]
        taken, leaders = np.vstack([taken, boxes[best]]), np.vstack([leaders, lines[best]])
    return placed, drawn_in_full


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
