"""A batch of groups solved: each one's posterior in metres, its status and its learned errors."""

from __future__ import annotations

from dataclasses import replace
from typing import NamedTuple

import numpy as np

from ...arrays import Booleans, Floats, Points
from ...bearings.ellipses import ELLIPSE_SCALE, ellipses
from ...bearings.posterior import CONFIDENCE, Posterior
from ...geodesy import GEOD, Frame
from ...stats import row_quantiles
from ...symmetric import Symmetric
from ..result import Covariance, Learned, Location
from ..settings import ESTIMATE_ONLY, Wanted
from .batch import GroupBatch
from .bimodality import find_pair
from .diagnostics import weak_reasons
from .error_models import HEAVY_SCALE, LIGHT_SCALE
from .extent import with_extent
from .fit import Fit, fit, fit_in_parts
from .layer import LayerModel
from .mesh import Mesh
from .rows import GroupRows
from .shared_error import total_variance, widened
from .standpoints import CAMERAS

#: Numerical: a region is drawn as its ellipse, which is far quicker, up to this ratio of areas.
ELLIPTICAL = 1.12


class Solution(NamedTuple):
    group: int
    #: Without probabilities or shapes, except a region that is wanted and is all but an ellipse.
    location: Location
    #: Of the centre, with all its doubt; and the one that the subject itself is drawn from.
    posterior: Posterior
    subject: Posterior
    #: A second subject that is nearly as likely, and its probability.
    rival: tuple[Solution, float] | None

    def beside(self, other: Solution, share: float) -> Solution:
        """With a rival of this probability, which the radius and the ellipse must then reach."""
        one, two = self.location, other.location
        azimuth, _, gap = GEOD.inv(one.longitude, one.latitude, two.longitude, two.latitude)
        radius = max(one.radius, gap + two.radius)
        reach = radius / ELLIPSE_SCALE * np.exp(1j * np.radians(azimuth))
        east, north = reach.imag, reach.real
        covariance = np.add(one.covariance or 0, [east**2, north**2, east * north]).tolist()
        location = replace(one, radius=radius, uncertainty=None, covariance=Covariance(*covariance))
        return self._replace(location=location, rival=(other, share))


def solve(
    model: LayerModel, batch: GroupBatch, rows: GroupRows, wanted: Wanted
) -> tuple[list[Solution], Floats]:
    """The groups' solutions in any order, and each row's probability of showing its subject.

    Unless a density or a footprint is wanted, subjects are taken to be compact, to save time.
    """
    solutions, aimed = [], np.empty(len(rows.row), "f4")
    for groups, fitted in fit_in_parts(model.learned, batch):
        chosen, own = rows.of_groups(groups)
        found, aimed[chosen] = _solve(model, fitted, own, wanted)
        solutions += found
    return solutions, aimed


def _solve(
    model: LayerModel, fitted: Fit, rows: GroupRows, wanted: Wanted
) -> tuple[list[Solution], Floats]:
    moved, aimed = rows.consult(fitted)
    solutions = _solutions(model, moved, np.zeros(len(moved.batch), bool), wanted)
    if pair := find_pair(fitted, fits_spread=not model.learned.grid.is_stated):
        stronger, weaker = (fit(model.learned, each) for each in (pair.stronger, pair.weaker))
        chosen, own = rows.of_groups(pair.group)
        aimed[chosen] = own.consult(stronger)[1]
        firsts, seconds = (
            _solutions(model, each, pair.share > 0, ESTIMATE_ONLY) for each in (stronger, weaker)
        )
        for i, first, second, share in zip(
            pair.group.tolist(), firsts, seconds, pair.share.tolist()
        ):
            if (whole := solutions[i]).subject.is_extended:  # the two are its parts
                location = replace(first.location, width=whole.location.width)
                first = first._replace(location=location, subject=whole.subject)
            solutions[i] = first.beside(second, share) if share else first
    return solutions, aimed


def _solutions(
    model: LayerModel, fitted: Fit, has_rival: np.ndarray, wanted: Wanted
) -> list[Solution]:
    batch, errors = fitted.batch, fitted.model
    variance = model.calibration.apply(total_variance(fitted), fitted.residuals.distance)
    mesh, mass = widened(fitted, variance)
    offset = mesh.cells.centre - fitted.estimate.astype("c8")[:, None]
    radius = _holding(abs(offset), mass)
    distance = fitted.residuals.distance * batch.scale
    spread = np.hypot(errors.spread, errors.blur) / np.where(
        errors.is_light, LIGHT_SCALE, HEAVY_SCALE
    )
    kind = np.where(fitted.is_photos, "photos", "instrument")
    posteriors = _posteriors(fitted, mesh, mass)
    subjects = with_extent(fitted, posteriors, wanted.density or wanted.footprint)
    degrees, (shape, is_inside) = batch.degrees(fitted.estimate), _ellipses(mesh, offset, mass)
    north = Frame(batch.longitude, batch.latitude).project_bearings(*degrees, 0.0)[2]
    covariances = shape.turned(batch.axis * np.exp(1j * north)).entries()
    regions = np.full(len(batch), None)
    if wanted.uncertainty:
        which = _is_elliptical(mesh, mass, is_inside)
        regions[which] = ellipses(degrees[0][which], degrees[1][which], covariances[which])
    columns = zip(
        weak_reasons(fitted, radius, has_rival),
        *(each.tolist() for each in (*degrees, radius * batch.scale)),
        covariances.tolist(),
        map(
            Learned, *(each.tolist() for each in (kind, np.degrees(spread), errors.stray, distance))
        ),
    )
    solutions = []
    for i, (reason, longitude, latitude, metres, covariance, learned) in enumerate(columns):
        location = Location(
            "weak" if reason else "located",
            longitude,
            latitude,
            reason,
            metres,
            uncertainty=regions[i],
            covariance=Covariance(*covariance),
            learned=learned,
            width=subjects[i][1],
        )
        solutions.append(
            Solution(int(batch.group[i]), location, posteriors[i], subjects[i][0], None)
        )
    return solutions


def _posteriors(fitted: Fit, mesh: Mesh, mass: Floats) -> list[Posterior]:
    batch = fitted.batch
    origins = zip(batch.longitude.tolist(), batch.latitude.tolist())
    edges, counts = mesh.edges * batch.scale[:, None, None], np.count_nonzero(batch.weight, axis=1)
    cameras = batch.position[:, :CAMERAS] * batch.scale[:, None]
    aimed = fitted.residuals.inlier_weight[:, :CAMERAS].clip(0, 1)
    return [
        Posterior(
            Frame(*origin),
            turn,
            edges[i],
            mass[i],
            0.0,
            False,
            cameras[i, :count],
            aimed[i, :count],
        )
        for i, (origin, turn, count) in enumerate(
            zip(origins, np.angle(batch.axis).tolist(), counts)
        )
    ]


def _holding(distance: Floats, mass: Floats) -> Floats:
    """The distance within which each group's cells hold 95%."""
    return row_quantiles(distance, mass.reshape(distance.shape), np.array([CONFIDENCE]))[:, 0]


def _is_elliptical(mesh: Mesh, mass: Floats, is_inside: Booleans) -> Booleans:
    """Whether each ellipse's cells are hardly more ground than the least that holds as much."""
    area = mesh.cells.area
    sparseness = area / mass.reshape(area.shape)
    least = (area * (sparseness <= _holding(sparseness, mass)[:, None])).sum(axis=1)
    return (area * is_inside).sum(axis=1) < ELLIPTICAL * least


def _ellipses(mesh: Mesh, offset: Points, mass: Floats) -> tuple[Symmetric, Booleans]:
    """The covariances whose ellipses have the posterior's shape and hold 95%, and their cells."""
    x, y = mesh.deviations(mass)[1].T.astype("f4")[..., None]
    core = mass.reshape(offset.shape) / (4 + (offset.real / x) ** 2 + (offset.imag / y) ** 2)
    shape = Symmetric.moment(offset, core.astype(float))
    squared = shape.inverse().norm(offset)
    size = _holding(squared, mass)
    return shape.scaled(size / ELLIPSE_SCALE**2), squared <= size[:, None]
