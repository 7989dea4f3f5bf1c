"""What the two maps of a page show: the whole area, and an inset of its densest part."""

from __future__ import annotations

from dataclasses import dataclass, replace

import numpy as np

from ..arrays import Booleans, Floats, Integers
from .placement import FURTHEST, Symbols, spread_out

#: Millimetres from the main map's edge to the nearest sight, and from the inset's to a symbol.
MARGIN, INSET_MARGIN = 19.0, 3.0
#: Metres per millimetre at 1:4,000 and 1:1,000. Geotags are too rough for a closer look.
CLOSEST, CLOSEST_INSET = 4.0, 1.0
#: The enlargements tried for the inset go up from this one, by this factor.
LEAST_ZOOM, ZOOM_STEP = 2.5, 1.3
#: Millimetres kept free in two corners: for the scale bar, and for the north arrow.
SCALE_BAR, CORNER = (46.0, 11.0), (10.0, 12.0)
#: Icons keep off the inset's outline on the main map if it is narrower than this, in millimetres.
SMALL_OUTLINE = 35.0


@dataclass(frozen=True)
class View:
    """One map. Positions on it are millimetres from its lower left corner."""

    #: Metres.
    centre: Floats
    #: Metres per millimetre.
    scale: float
    #: Width and height in millimetres.
    size: Floats

    @property
    def bounds(self) -> Floats:
        """West, south, east and north in metres."""
        return self.to_ground(np.array([(0, 0), self.size])).ravel()

    def to_paper(self, points: Floats) -> Floats:
        return (points - self.centre) / self.scale + self.size / 2

    def to_ground(self, points: Floats) -> Floats:
        return (points - self.size / 2) * self.scale + self.centre

    def within(self, other: View) -> View:
        """This view, slid as little as will put it wholly on a wider one."""
        room = (other.size * other.scale - self.size * self.scale) / 2
        return replace(self, centre=self.centre.clip(other.centre - room, other.centre + room))

    def holds(self, points: Floats) -> Booleans:
        return np.asarray((np.abs(points - self.centre) / self.scale <= self.size / 2).all(axis=-1))


@dataclass(frozen=True)
class Arrangement:
    """The sights on one map."""

    view: View
    #: Where each is drawn, in metres, or NaN where it is not.
    drawn_at: Floats
    in_full: Booleans

    @property
    def drawn(self) -> Booleans:
        return np.isfinite(self.drawn_at[:, 0])

    def harm(self, points: Floats, symbols: Symbols) -> Floats:
        """Each sight's move in millimetres, with a brief symbol or none as a longer one."""
        moved = np.linalg.norm(self.drawn_at - points, axis=1) / self.view.scale
        return np.where(self.drawn, moved, 2 * FURTHEST) + symbols.worth * ~self.in_full


def plan_page(
    points: Floats, importance: Floats, symbols: Symbols, main_size: Floats, inset_size: Floats
) -> tuple[Arrangement, Arrangement]:
    """The main map and the inset that move the sights least from their `points`, in metres."""
    low, high = points.min(axis=0), points.max(axis=0)
    scale = max(CLOSEST, *((high - low) / (main_size - 2 * MARGIN)))
    main = View((low + high) / 2, scale, main_size)
    steps = int(np.log(scale / LEAST_ZOOM / CLOSEST_INSET) / np.log(ZOOM_STEP)) + 1
    insets = [
        _densest(points, importance, symbols, each, inset_size).within(main)
        for each in scale / LEAST_ZOOM / ZOOM_STEP ** np.arange(steps)
    ]
    plans = [_arrange(points, symbols, main, inset) for inset in insets]
    harms = [
        np.minimum(whole.harm(points, symbols), part.harm(points, symbols)) for whole, part in plans
    ]
    return plans[int(np.argmin(np.round(harms @ np.sqrt(importance), 3)))]


def _densest(
    points: Floats, importance: Floats, symbols: Symbols, scale: float, size: Floats
) -> View:
    """The view at this scale that holds the most importance, centred on what it holds."""
    low = points + (symbols.full[:, :2] - INSET_MARGIN) * scale
    high = points + (symbols.full[:, 2:] + INSET_MARGIN) * scale
    # The best window can be slid until sights touch its west and south sides.
    between = (low[None] >= low[:, None]) & (high[None] <= low[:, None] + size * scale)
    held = (between[:, None, :, 0] & between[None, :, :, 1]).reshape(-1, len(points))
    inside = held[np.argmax(held @ importance)]
    return View((low[inside].min(axis=0) + high[inside].max(axis=0)) / 2, scale, size)


def _arrange(
    points: Floats, symbols: Symbols, main: View, inset: View
) -> tuple[Arrangement, Arrangement]:
    """The inset's sights are on the main map too where there is room, and its best one always."""
    inside = inset.holds(points)
    detail = _place(inset, points, symbols, np.flatnonzero(inside), inside)
    needed = ~detail.drawn
    needed[np.argmax(inside)] = True
    outline = main.to_paper(inset.bounds.reshape(2, 2)).ravel()
    keep_off = [outline] if outline[2] - outline[0] < SMALL_OUTLINE else []
    order = np.argsort(~needed, kind="stable")
    return _place(main, points, symbols, order, needed, *keep_off), detail


def _place(
    view: View, points: Floats, symbols: Symbols, order: Integers, may_move: Booleans, *more: Floats
) -> Arrangement:
    reserved = np.array([(0, 0, *SCALE_BAR), (*(view.size - CORNER), *view.size), *more])
    placed, in_full = np.full_like(points, np.nan), np.zeros(len(points), bool)
    placed[order], in_full[order] = spread_out(
        view.to_paper(points[order]), symbols[order], view.size, reserved, may_move[order]
    )
    return Arrangement(view, view.to_ground(placed), in_full)
