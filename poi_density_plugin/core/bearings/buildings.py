"""Which building a subject is: its posterior, weighed against a map."""

from __future__ import annotations

import math
from dataclasses import replace
from typing import NamedTuple

import numpy as np
import shapely

from ..arrays import Floats, Integers, Objects, Points
from ..errors import InputError
from ..geodesy import wrap_degrees
from ..job import Job
from .posterior import Posterior

#: Numerical: places drawn from each posterior, and the buildings whose sight lines are tested.
PLACES, TESTED = 512, 12
#: Prior: the odds that a subject is on a building rather than on an equal patch of open ground.
#: Nine subjects in ten are buildings, which cover a third of a town.
BUILDING_ODDS = 27.0
#: Prior: metres by which the point aimed at may seem to lie outside the walls.
SLACK = 3.0
#: Prior: square metres. A building four times as large is twice as likely to be a subject.
USUAL_AREA = 600.0
#: Prior: the chance that a subject is tall enough to be seen over its neighbours, and the chance
#: of a photo of any other although the map says that it is hidden.
TALL, SEEN_ANYWAY = 0.1, 0.3
#: Fitted to simulated streets: the power of the buildings' odds at which their probabilities are
#: right (temperature scaling).
SHARPNESS = 2.5
#: Prior: metres from a camera within which nothing hides anything, since its GPS errs by as much.
CLEAR_AROUND_CAMERA = 8.0
#: Prior: buildings within these metres of each other touch. One that touches the subject is part
#: of it if this share of it lies within the size that the photos' framing gives.
TOUCHING, WITHIN = 0.5, 0.75
#: Prior: of an extended subject, a building is part if it has this share of the best one's odds.
PART = 0.1


def building_index(buildings: Objects, job: Job) -> shapely.STRtree:
    """Of longitude/latitude polygons. Those without an area are never found."""
    is_solid = shapely.area(buildings) > 0
    if not is_solid.any():
        raise InputError("The building layer holds no polygon.")
    if not is_solid.all():
        job.warn(f"Buildings left out because they have no area: {np.count_nonzero(~is_solid)}.")
    return shapely.STRtree(np.where(is_solid, buildings, np.array(None)))


class Ranking(NamedTuple):
    """The buildings about one subject. Lengths are metres along its posterior's axes."""

    #: Indices into the layer, the shapes, and the probability that each is the subject.
    building: Integers
    shapes: Objects
    probability: Floats
    #: Equally likely places, and how much each building, or none in the last row, owes to each.
    places: Points
    shares: Floats

    @classmethod
    def of(cls, posterior: Posterior, index: shapely.STRtree, occlusion: bool) -> Ranking:
        """With `occlusion`, a line of sight mostly ends at the first wall."""
        places = posterior.points(PLACES)
        middle = np.median(places.real) + 1j * np.median(places.imag)
        gap = abs(posterior.cameras - middle)
        is_near = gap <= 3 * np.median(gap)  # from further off, a subject is seen over the roofs
        reach = 2 * posterior.radius + 3 * SLACK
        core = places[abs(places - middle) <= np.quantile(abs(places - middle), 0.99)]
        scene = np.r_[core, posterior.cameras[is_near], middle + reach * 1j ** np.arange(4)]
        building, shapes = _within(posterior, index, scene)
        tree = shapely.STRtree(_filled(shapes))

        odds = _odds(places, tree, posterior.is_extended)
        gain = odds.sum(axis=1) / odds.sum(axis=1).max(initial=1e-300)
        gain **= 0 if posterior.is_extended else SHARPNESS - 1
        if occlusion and len(building):
            best = np.argsort(-odds.sum(axis=1), kind="stable")[:TESTED]
            hidden = _is_hidden(posterior.cameras[is_near], best, tree)
            loss = np.log1p(-(1 - SEEN_ANYWAY) * hidden * posterior.aimed[is_near]).sum(axis=1)
            seen = np.full(len(building), TALL)
            seen[best] += (1 - TALL) * np.exp(loss - loss.max())
            gain *= seen
        # Neither changes the odds of a building against none.
        odds *= gain[:, None] * odds.sum() / (gain @ odds.sum(axis=1) + 1e-300)
        shares = np.vstack([odds, np.full(PLACES, 1 / PLACES)]) / (1 + odds.sum())
        return cls(building, shapes, shares[:-1].sum(axis=1), places, shares)

    @property
    def probability_none(self) -> float:
        return float(self.shares[-1].sum())

    def subject(self, posterior: Posterior) -> tuple[Posterior, complex] | None:
        """The posterior with the subject's outline, and the estimate on it.

        It is None unless the outline is more probably the subject than not.
        """
        if not len(self.building):
            return None
        best = int(self.probability.argmax())
        aim = np.average(self.places, weights=self.shares[best] + 1e-300)
        chosen = _whole_subject(self.shapes, self.probability, complex(aim), posterior)
        if (probability := float(self.probability[chosen].sum())) < 0.5:
            return None
        outline = shapely.union_all(self.shapes[chosen])
        aim = np.average(self.places, weights=self.shares[chosen].sum(axis=0))
        line = shapely.shortest_line(_filled(np.array([outline]))[0], _points(np.array(aim)))
        estimate = complex(*shapely.get_coordinates(line)[0])
        return replace(posterior, outline=outline, doubt=1 - probability), estimate


def _points(places: Points) -> Objects:
    return shapely.points(places.real, places.imag)


def _within(
    posterior: Posterior, index: shapely.STRtree, scene: Points
) -> tuple[Integers, Objects]:
    """The buildings that reach into the hull of these places, and their shapes."""
    longitude, latitude = posterior.position(scene.real, scene.imag)
    longitude = longitude + (wrap_degrees(longitude[0]) - longitude[0])
    copies = np.stack([np.column_stack([longitude + turn, latitude]) for turn in (-360, 0, 360)])
    found = np.unique(index.query(shapely.convex_hull(shapely.multipoints(copies)))[1])
    shapes = shapely.transform(
        index.geometries[found], lambda at: np.column_stack(posterior.local(*at.T))
    )
    return found, shapely.make_valid(shapes)


def _filled(shapes: Objects) -> Objects:
    """A courtyard is part of its building, and is often where the bearings meet."""
    parts, owner = shapely.get_parts(shapes, return_index=True)
    parts, whole = shapely.get_parts(parts, return_index=True)
    is_polygon = shapely.get_dimensions(parts) == 2
    solid = shapely.polygons(shapely.get_exterior_ring(parts[is_polygon]))
    result = np.array(shapes)
    return (
        shapely.multipolygons(solid, indices=owner[whole][is_polygon], out=result)
        if len(solid)
        else result
    )


def _odds(places: Points, tree: shapely.STRtree, is_extended: bool) -> Floats:
    """Each place's part in each building's odds against none: shape (buildings, places)."""
    shapes, points, reach = tree.geometries, _points(places), 3 * SLACK
    corners = places - reach * (1 + 1j), places + reach * (1 + 1j)
    place, near = tree.query(shapely.box(*(v for c in corners for v in (c.real, c.imag))))
    area = shapely.area(shapes) + SLACK * shapely.length(shapes) + 2 * math.pi * SLACK**2
    outside = shapely.distance(points[place], shapes[near]) / SLACK
    off_centre = shapely.distance(points[place], shapely.centroid(shapes)[near]) ** 2 / area[near]
    # Of the aim at a compact subject, a third falls evenly on it and the rest about its middle.
    spread = 1 if is_extended else 1 / 3 + 2 * np.exp(-3 * math.pi * off_centre)
    fit = np.exp(-(outside**2) / 2) * spread
    odds = np.zeros((len(shapes), len(places)))
    odds[near, place] = BUILDING_ODDS * fit * np.sqrt(USUAL_AREA / area[near]) / len(places)
    return odds


def _is_hidden(cameras: Points, tested: Integers, tree: shapely.STRtree) -> np.ndarray:
    """Whether others hide each of these buildings entirely from each camera."""
    outlines = shapely.boundary(shapely.convex_hull(tree.geometries[tested]))[:, None]
    # Lines run to the point nearest the camera, and to six places round the outline.
    around = shapely.line_interpolate_point(outlines, np.arange(6) / 6, normalized=True)
    nearest = shapely.get_point(shapely.shortest_line(outlines, _points(cameras)), 0)
    ends = np.concatenate([nearest[..., None], np.repeat(around[:, None], len(cameras), 1)], axis=2)
    end = (shapely.get_coordinates(ends) @ np.array([1, 1j])).reshape(ends.shape)
    toward = end - cameras[:, None]
    length = abs(toward) + 1e-9
    start = cameras[:, None] + toward * np.minimum(CLEAR_AROUND_CAMERA / length, 0.9)
    lines = np.stack([start, end - toward * np.minimum(1 / length, 0.05)], axis=-1).reshape(-1, 2)
    line, blocker = tree.query(shapely.linestrings(lines.real, lines.imag), "intersects")
    is_clear = np.ones(ends.size, bool)
    is_clear[line[blocker != tested[line // ends[0].size]]] = False
    return ~is_clear.reshape(ends.shape).any(axis=2)


def _whole_subject(
    shapes: Objects, probability: Floats, aim: complex, posterior: Posterior
) -> Integers:
    """The best building, others that are plainly aimed at, and the wings that adjoin them."""
    framed = shapely.buffer(_points(np.array(aim)), posterior.radius)
    with np.errstate(invalid="ignore"):  # GEOS 3.11 sets this flag for shapes that lie apart
        inside = shapely.area(shapely.intersection(shapes, framed))
    is_framed = inside >= WITHIN * shapely.area(shapes)
    is_chosen = probability >= probability.max() * (PART if posterior.is_extended else 1)
    while True:
        gap = shapely.distance(shapes[:, None], shapes[is_chosen]).min(axis=1)
        if not (is_new := is_framed & ~is_chosen & (gap <= TOUCHING)).any():
            return np.flatnonzero(is_chosen)
        is_chosen |= is_new
