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

#: Millimetres: the height of a label, the air round everything, and the radius of a bare number.
LABEL_HEIGHT = 3.4
AIR = 0.4
BRIEF_RADIUS = 2.1
#: A project's grid may be turned against true north, which brings the boxes' corners closer.
ZOOM_MARGIN = 1.1
#: The scales at which sights appear. Two on the very same spot show at the first, not never.
SCALES = np.outer(10.0 ** np.arange(2, 9), (1, 1.25, 1.5, 2, 2.5, 3, 4, 5, 6, 8)).ravel()
#: Millimetres that an icon may move from its place, in steps of this many, in this many directions.
FURTHEST, STEP, DIRECTIONS = 39.0, 1.5, 24
#: Millimetres of extra move worth making to keep a sight's place, or a leader line, in the clear.
COVER_COST = 12.0
#: To do without a leader line, and to keep a viewpoint in the clear.
LEADER_COST, VIEWPOINT_COST = 3.0, 1.2
#: And to keep a marker's label, or the icon of the least and of the most important sight.
LABEL_WORTH = 16.0
ICON_WORTH = (24.0, 120.0)
#: The forms of a sight: with its label below, right, left or above, or as a bare number.
SIDES = np.array([(0, -1), (1, 0), (-1, 0), (0, 1)])
SIDE_COSTS = (0.0, 0.3, 0.6, 0.9)
BRIEF = len(SIDES)
_TURNS = np.arange(DIRECTIONS) * 2 * np.pi / DIRECTIONS
_RINGS = np.arange(STEP, FURTHEST + STEP, STEP)[:, None, None] * np.column_stack(
    [np.sin(_TURNS), np.cos(_TURNS)]
)
#: The moves, in batches that go ever further, so that a search can stop early.
_MOVES = [np.zeros((1, 2)), *(rings.reshape(-1, 2) for rings in np.array_split(_RINGS, 5))]
_OUTWARDS = np.array([-1, -1, 1, 1])


@dataclass(frozen=True)
class Symbols:
    """The room that sights take, in millimetres."""

    #: The width and height of each icon or marker, and the width of its label.
    size: Floats
    label: Floats
    #: How far a sight is worth moving, to avoid being a bare number.
    worth: Floats

    @classmethod
    def of(cls, sights: Sequence[Sight], label_widths: Floats) -> Symbols:
        worth = [
            np.interp(sight.prominence, (0, 1), ICON_WORTH) if sight.picture else LABEL_WORTH
            for sight in sights
        ]
        size = np.array([(sight.width, sight.height) for sight in sights])
        return cls(size, label_widths, np.array(worth))

    def __getitem__(self, rows: Integers) -> Symbols:
        return Symbols(self.size[rows], self.label[rows], self.worth[rows])

    @property
    def full(self) -> Floats:
        """The box about each centre that holds the symbol, and the label below it."""
        wide, top = np.maximum(self.size[:, 0], self.label) / 2, self.size[:, 1] / 2
        return np.column_stack([-wide, -top - LABEL_HEIGHT, wide, top]) + 2 * AIR * _OUTWARDS

    def forms(self, sight: int) -> tuple[Floats, Floats]:
        """The symbol's box and the label's in each form. A label that is not there is NaN."""
        half, text = self.size[sight] / 2, np.array([self.label[sight], LABEL_HEIGHT]) / 2
        bodies = np.vstack([np.tile(half, (BRIEF, 2)), np.full(4, BRIEF_RADIUS)]) * _OUTWARDS
        labels = np.tile(SIDES * (half + text + AIR / 2), 2) + np.tile(text, 2) * _OUTWARDS
        return bodies, np.vstack([labels, np.full(4, np.nan)])


@dataclass(frozen=True)
class Placed:
    """A row for each sight on one map. What is not drawn is NaN."""

    bodies: Floats
    labels: Floats
    #: x and y of the true place, and of the symbol's centre.
    leaders: Floats

    @classmethod
    def nowhere(cls, count: int) -> Placed:
        return cls(*np.full((3, count, 4), np.nan))

    @property
    def drawn(self) -> Booleans:
        return np.isfinite(self.bodies[:, 0])

    @property
    def in_full(self) -> Booleans:
        return np.isfinite(self.labels[:, 0])

    @property
    def centres(self) -> Floats:
        return (self.bodies[:, :2] + self.bodies[:, 2:]) / 2

    @property
    def boxes(self) -> Floats:
        return _present(np.vstack([self.bodies, self.labels]))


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
    spots: Floats,
    symbols: Symbols,
    size: Floats,
    reserved: Floats,
    order: Integers,
    may_move: Booleans,
    viewpoints: Floats,
) -> Placed:
    """Where to draw the sights in `order` on a map of `size`, each as near its spot as it can be.

    Nothing touches anything else, a `reserved` box or the edge, and no leader crosses a label. A
    sight for which there is no room is left out.
    """
    placed = Placed.nowhere(len(spots))
    for turn, sight in enumerate(order):
        later = order[turn + 1 :]
        room = _Room(size, reserved, placed, spots[later[may_move[later]]], viewpoints)
        bodies, labels = symbols.forms(sight)
        form_costs, least = np.array([*SIDE_COSTS, symbols.worth[sight]]), np.inf
        for moves in _MOVES if may_move[sight] else _MOVES[:1]:
            distance = np.linalg.norm(moves, axis=1)
            if distance[0] + form_costs.min() >= least:
                break
            move, form = np.indices((len(moves), len(bodies))).reshape(2, -1)
            centres = spots[sight] + moves[move]
            body, label = (np.tile(centres, 2) + boxes[form] for boxes in (bodies, labels))
            leader = np.column_stack([np.broadcast_to(spots[sight], centres.shape), centres])
            # A symbol that stands well over its spot needs no line to it.
            leader[np.linalg.norm(moves[move] / bodies[form, 2:], axis=1) < 0.7] = np.nan
            cost = distance[move] + form_costs[form] + room.costs(body, label, leader)
            best = int(np.argmin(cost))
            if cost[best] < least:
                least, chosen = cost[best], (body[best], label[best], leader[best])
        if np.isfinite(least):
            placed.bodies[sight], placed.labels[sight], placed.leaders[sight] = chosen
    return placed


@dataclass(frozen=True)
class _Room:
    """What is on a map so far, and the spots of the sights that are still to come."""

    size: Floats
    reserved: Floats
    placed: Placed
    waiting: Floats
    viewpoints: Floats

    def costs(self, body: Floats, label: Floats, leader: Floats) -> Floats:
        """The move that each candidate's faults are worth: infinite if it will not do."""
        costs = np.full(len(body), np.inf)
        taken, lines = np.vstack([self.reserved, self.placed.boxes]), _present(self.placed.leaders)
        body, label = body + AIR * _OUTWARDS, label + AIR * _OUTWARDS
        free = np.ones(len(body), bool)
        for box in body, label:
            free &= ~((box[:, :2] < AIR) | (box[:, 2:] > self.size - AIR)).any(axis=1)
            free &= ~overlaps(box + AIR * _OUTWARDS, taken).any(axis=1)
        body, label, leader = body[free], label[free], leader[free]

        waiting, dots = _around(self.waiting, 2 * AIR), _around(lines[:, :2], 2 * AIR)
        barred = crosses(leader, label) | overlaps(label, waiting).any(axis=1)
        barred |= crosses(leader[:, None], _present(self.placed.labels)).any(axis=1)
        barred |= crosses(lines, label[:, None]).any(axis=1)
        covered = (
            overlaps(body, np.vstack([waiting, dots])).sum(axis=1)
            + crosses(lines, body[:, None]).sum(axis=1)
            + crosses(leader[:, None], _present(self.placed.bodies)).sum(axis=1)
            + crosses(leader[:, None], waiting).sum(axis=1) / 4
            + _meet(leader[:, None], lines).sum(axis=1) / 2
            + crosses(np.tile(leader[:, :2], 2), body)
        )
        views = _around(self.viewpoints, BRIEF_RADIUS)
        hidden = (overlaps(body, views) | overlaps(label, views)).sum(axis=1)
        cost = COVER_COST * covered + VIEWPOINT_COST * hidden
        costs[free] = np.where(barred, np.inf, cost + LEADER_COST * np.isfinite(leader[:, 0]))
        return costs


def clear_spots(spots: Floats, size: Floats, reserved: Floats, placed: Placed) -> Booleans:
    """Which `spots`, in turn, have room for a bare number just where they are."""
    boxes, lines = _around(spots, BRIEF_RADIUS), _present(placed.leaders)
    clear = ((boxes[:, :2] > 0) & (boxes[:, 2:] < size)).all(axis=1)
    clear &= ~overlaps(boxes, np.vstack([reserved, placed.boxes])).any(axis=1)
    clear &= ~crosses(lines, boxes[:, None]).any(axis=1)
    for spot, touches in enumerate(overlaps(boxes, boxes)):
        clear[spot] &= not (touches & clear)[:spot].any()
    return clear


def overlaps(first: Floats, second: Floats) -> Booleans:
    """Whether each of the first boxes overlaps each of the second."""
    left, bottom, right, top = first.T[:, :, None]
    return (
        (left < second[:, 2])
        & (right > second[:, 0])
        & (bottom < second[:, 3])
        & (top > second[:, 1])
    )


def crosses(lines: Floats, boxes: Floats) -> Booleans:
    """Whether line segments run through boxes. The arrays broadcast, and NaN crosses nothing.

    >>> crosses(np.array([(0, 0, 4, 4), (0, 3, 1, 4)]), np.array([1, 1, 2, 2])).tolist()
    [True, False]
    """
    along = (lines[..., 2:] - lines[..., :2]) / 2
    half = (boxes[..., 2:] - boxes[..., :2]) / 2
    apart = lines[..., :2] + along - boxes[..., :2] - half
    is_astride = np.abs(_cross(along, apart)) <= (half * np.abs(along[..., ::-1])).sum(axis=-1)
    return is_astride & (np.abs(apart) < half + np.abs(along)).all(axis=-1)


def _meet(first: Floats, second: Floats) -> Booleans:
    def parts(line: Floats, other: Floats) -> Booleans:
        start, along = line[..., :2], line[..., 2:] - line[..., :2]
        return _cross(along, other[..., :2] - start) * _cross(along, other[..., 2:] - start) < 0

    return parts(first, second) & parts(second, first)


def _cross(first: Floats, second: Floats) -> Floats:
    return first[..., 0] * second[..., 1] - first[..., 1] * second[..., 0]


def _around(points: Floats, radius: float) -> Floats:
    return np.tile(points, 2) + radius * _OUTWARDS


def _present(rows: Floats) -> Floats:
    return rows[np.isfinite(rows[:, 0])]
