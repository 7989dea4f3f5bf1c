"""What the maps of a page show: the whole area, and perhaps an inset of its densest part."""

from __future__ import annotations

from dataclasses import dataclass, replace
from typing import Callable

import numpy as np

from ..arrays import Booleans, Floats, Integers
from .placement import FURTHEST, STEP, Placed, Symbols, clear_spots, spread_out

#: Millimetres from the main map's edge to the largest symbol, and from the inset's to any.
MARGIN, INSET_MARGIN = 11.0, 4.0
#: Metres per millimetre at 1:4,000 and 1:1,000. Geotags are too rough for a closer look.
CLOSEST, CLOSEST_INSET = 4.0, 1.0
#: The enlargements tried for the inset go up from this one, by this factor.
LEAST_ZOOM, ZOOM_STEP = 2.5, 1.3
#: Millimetres kept free in two corners: for the scale bar, and for the north arrow.
SCALE_BAR, CORNER = (46.0, 11.0), (10.0, 12.0)
#: Icons keep off the inset's outline on the main map if it is narrower than this, in millimetres.
SMALL_OUTLINE = 35.0
#: So many sights are on the main map even if the inset shows them.
TOP_SIGHTS = 10
#: An inset takes room and a second look. It must save the average sight this many millimetres.
INSET_COST = 2.0
#: Lesser sights may widen the area of the better ones by this factor.
OUTLYING = 1.3
#: The worth of a label that is not wanted.
BARE = -1_000.0


@dataclass(frozen=True)
class MapView:
    """One map. Positions on it are millimetres from its lower left corner."""

    #: Metres.
    centre: Floats
    #: Metres per millimetre.
    scale: float
    #: Width and height in millimetres.
    size: Floats

    @classmethod
    def holding(
        cls, points: Floats, size: Floats, margin: float = 0, closest: float = 0.01
    ) -> MapView:
        """The closest view with all `points` at least `margin` millimetres from its edge."""
        low, high = points.min(axis=0), points.max(axis=0)
        return cls((low + high) / 2, max(closest, *((high - low) / (size - 2 * margin))), size)

    @property
    def bounds(self) -> Floats:
        """West, south, east and north in metres."""
        return self.to_ground(np.array([(0, 0), self.size])).ravel()

    def to_paper(self, points: Floats) -> Floats:
        return (points - self.centre) / self.scale + self.size / 2

    def to_ground(self, points: Floats) -> Floats:
        return (points - self.size / 2) * self.scale + self.centre

    def within(self, other: MapView) -> MapView:
        """This view, slid as little as will put it wholly on a wider one."""
        room = (other.size * other.scale - self.size * self.scale) / 2
        return replace(self, centre=self.centre.clip(other.centre - room, other.centre + room))

    def holds(self, points: Floats, margin: float = 0) -> Booleans:
        return np.asarray(
            (np.abs(points - self.centre) / self.scale <= self.size / 2 - margin).all(axis=-1)
        )


@dataclass(frozen=True)
class Content:
    """What a page is to show, in metres, the first sight first."""

    points: Floats
    prominence: Floats
    symbols: Symbols
    #: Viewpoints in the order in which they get room, and the sight of each.
    viewpoints: Floats
    viewed: Integers
    #: The outlines of what the user wants on the main map and on the inset.
    extent: Floats | None = None
    inset_extent: Floats | None = None


@dataclass(frozen=True)
class Arrangement:
    """The sights on one map, and which viewpoints it has room for."""

    view: MapView
    placed: Placed
    viewpoints: Booleans

    def harm(self, content: Content) -> Floats:
        """Each sight's move in millimetres, with a bare number or none as a longer one."""
        moved = np.linalg.norm(self.placed.centres - self.view.to_paper(content.points), axis=1)
        lost = content.symbols.worth * ~self.placed.in_full
        return np.where(self.placed.drawn, moved, 2 * FURTHEST) + lost


#: The main map, and the inset if there is one.
Plan = list[Arrangement]


def choose_sights(points: Floats, most: int) -> Integers:
    """The rows to print, if there are more than fit. `points` come in the order of their ranks.

    The better half are taken as they come. A lesser sight that lies so far out that it would
    shrink the whole map gives way to the next.
    """
    chosen = list(
        range(len(points) if len(points) <= most else max(most // 2, min(most, TOP_SIGHTS)))
    )
    widest = OUTLYING * np.ptp(points[chosen], axis=0).max()
    for row in range(len(chosen), len(points)):
        if len(chosen) < most and np.ptp(points[[*chosen, row]], axis=0).max() <= widest:
            chosen.append(row)
    # If too few are near, the far ones are what there is to show.
    return np.array(chosen) if len(chosen) == most else np.arange(min(most, len(points)))


def plan_one_map(content: Content, size: Floats) -> Plan:
    everything = np.ones(len(content.points), bool)
    return [_place(_main_view(content, size), content, everything, everything)]


def plan_two_maps(content: Content, main_size: Floats, inset_size: Floats) -> Plan:
    """The main map with the inset that moves the sights least."""
    main = _main_view(content, main_size)
    if content.inset_extent is not None:
        return _arrange(content, main, MapView.holding(content.inset_extent, inset_size))
    steps = int(np.log(main.scale / LEAST_ZOOM / CLOSEST_INSET) / np.log(ZOOM_STEP)) + 1
    plans = [
        _arrange(content, main, _densest(content, scale, inset_size).within(main))
        for scale in main.scale / LEAST_ZOOM / ZOOM_STEP ** np.arange(max(steps, 1))
    ]
    return min(plans, key=lambda plan: _harm(content, plan))


def inset_helps(content: Content, one_map: Plan, two_maps: Callable[[], Plan]) -> bool:
    alone = _harm(content, one_map)
    return alone > INSET_COST and alone > _harm(content, two_maps()) + INSET_COST


def _harm(content: Content, plan: Plan) -> float:
    """The average over the sights, each on the map that shows it best."""
    least = np.min([each.harm(content) for each in plan], axis=0)
    return round(float(np.average(least, weights=0.1 + np.sqrt(content.prominence))), 3)


def _main_view(content: Content, size: Floats) -> MapView:
    if content.extent is not None:
        return MapView.holding(content.extent, size)
    margin = MARGIN + content.symbols.size.max() / 2
    return MapView.holding(content.points, size, float(min(margin, size.min() / 4)), CLOSEST)


def _densest(content: Content, scale: float, size: Floats) -> MapView:
    """The view at this scale that holds the most importance, centred on what it holds."""
    points, boxes = content.points, content.symbols.full
    low = points + (boxes[:, :2] - INSET_MARGIN) * scale
    high = np.minimum(points + (boxes[:, 2:] + INSET_MARGIN) * scale, low + size * scale)
    # The best window can be slid until sights touch its west and south sides.
    between = (low[None] >= low[:, None]) & (high[None] <= low[:, None] + size * scale)
    held = (between[:, None, :, 0] & between[None, :, :, 1]).reshape(-1, len(points))
    inside = held[np.argmax(held @ (content.prominence + 1e-6))]
    return MapView((low[inside].min(axis=0) + high[inside].max(axis=0)) / 2, scale, size)


def _arrange(content: Content, main: MapView, inset: MapView) -> Plan:
    """The inset's sights are on the main map too where there is room, and the top ones always."""
    inside = inset.holds(content.points, INSET_MARGIN * (content.inset_extent is None) - 1e-6)
    detail = _place(inset, content, inside, inside)
    needed = ~detail.placed.drawn
    needed[:TOP_SIGHTS] = True
    outline = main.to_paper(inset.bounds.reshape(2, 2)).ravel()
    keep_off = [outline] if outline[2] - outline[0] < SMALL_OUTLINE else []
    # Where the inset has a sight in full, its number is enough here. The best one names the spot.
    again = detail.placed.in_full
    again[np.argmax(again)] = False
    symbols = replace(
        content.symbols, worth=np.where(again, BARE if keep_off else STEP, content.symbols.worth)
    )
    content = replace(content, symbols=symbols)
    return [_place(main, content, np.ones_like(needed), needed, *keep_off), detail]


def _place(
    view: MapView, content: Content, wanted: Booleans, needed: Booleans, *more: Floats
) -> Arrangement:
    """The `needed` sights go first, and may move. Labels give way if they shut out a top sight."""
    reserved = np.array([(0, 0, *SCALE_BAR), (*(view.size - CORNER), *view.size), *more])
    order = np.argsort(~needed, kind="stable")
    order, symbols = order[wanted[order]], content.symbols
    spots, views = view.to_paper(content.points), view.to_paper(content.viewpoints)
    is_top = np.arange(len(spots)) < TOP_SIGHTS
    for worth in symbols.worth, np.where(is_top, BARE, symbols.worth):
        forms = replace(symbols, worth=worth)
        placed = spread_out(spots, forms, view.size, reserved, order, needed, views)
        if placed.drawn[is_top & needed].all():
            break
    shown = placed.drawn[content.viewed]
    shown[shown] = clear_spots(views[shown], view.size, reserved, placed)
    return Arrangement(view, placed, shown)
