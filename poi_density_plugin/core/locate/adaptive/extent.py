"""The size and shape of a photographed subject.

People stand back until it fills the frame, which gives its size. Mostly they aim at its middle.
Where their lines of sight land on many parts instead, those give its shape.
"""

from __future__ import annotations

from dataclasses import replace
from typing import NamedTuple

import numpy as np

from ...arrays import Booleans, Floats, Points
from ...bearings.posterior import Posterior
from ...stats import row_quantiles
from .batch import GroupBatch
from .error_models import ErrorModel
from .fit import Fit
from .likelihood import CellGeometry
from .mesh import Mesh
from .newton import Residuals

#: Fitted to simulated photos of 104 real outlines: the radius in metres of a usual landmark, and
#: the power to which the framing moves a subject's away from it, reached by half at three photos.
USUAL_RADIUS, FRAMING_POWER = 60.0, 0.65
#: Fitted likewise: the quantile of the photos' half widths that is taken. Many show more than it.
FRAMING_QUANTILE = 0.2
#: Prior: seen from one side, a subject's middle is this many radii behind the aim, which already
#: passes its front.
BEHIND = 0.1
#: Numerical: cells along the side of the map of aim points, and the steps that fit it.
AIM_CELLS, STEPS = 22, 20
#: Prior: the logarithm of the likelihood ratio by which that map must beat a single point.
SHAPE_COST = 8.0
#: Fitted to simulated photos from all round: cells by which each step smooths the map, and the
#: share of a single point's σθ, and of the framed radius, that is left for one part.
SMOOTHING, PART_SHARE = 0.5, 0.55


def with_extent(
    fitted: Fit, posteriors: list[Posterior], finds_shapes: bool
) -> list[tuple[Posterior, float]]:
    """For each group, what its subject is drawn from, and the subject's width in metres."""
    batch = fitted.batch
    toward = fitted.estimate[:, None] - batch.position + 1e-12
    # A photo with a useless compass reading was still taken from a fitting distance.
    weight = batch.crowd_weight * (fitted.residuals.probability + 1 / 3)
    radius = _framed_radius(batch, abs(toward), weight)
    side = (weight * toward / abs(toward)).sum(axis=1) / weight.sum(axis=1)
    behind = BEHIND * radius * side * abs(side) ** 2
    # The shift that a group shares mostly moves the aim about on the subject, so it is left out.
    mesh = fitted.moved(behind).mesh
    results = [(posterior, 0.0) for posterior in posteriors]
    for i in np.flatnonzero(fitted.is_photos).tolist():
        metres = float(radius[i] * batch.scale[i])
        edges = mesh.edges[i] * batch.scale[i]
        results[i] = (
            replace(posteriors[i], edges=edges, mass=fitted.mass[i], radius=metres),
            2 * metres,
        )

    supporting = fitted.residuals.inlier_weight.sum(axis=1)
    which = np.flatnonzero(finds_shapes & fitted.is_photos & (supporting > AIM_CELLS))
    if len(which):
        aims = AimMap.fit(batch.take(which), fitted.estimate[which], fitted.model.pick(which))
        for place in np.flatnonzero(aims.is_better).tolist():
            # Aims that scatter over less than the photos frame say nothing of the shape.
            shaped = aims.subject(place, posteriors[which[place]])
            results[which[place]] = max(results[which[place]], shaped, key=lambda each: each[1])
    return results


def _framed_radius(batch: GroupBatch, distance: Floats, weight: Floats) -> Floats:
    """In each group's units, drawn toward the usual one, but not far past the cameras."""
    framed = row_quantiles(distance * batch.half_view, weight, np.array([FRAMING_QUANTILE]))[:, 0]
    power = FRAMING_POWER / (1 + 3 / weight.sum(axis=1))
    return np.minimum((USUAL_RADIUS / batch.scale) ** (1 - power) * framed**power, 6 * framed)


class AimMap(NamedTuple):
    """Where each group's photos are aimed, on even cells along the axes of its cameras."""

    batch: GroupBatch
    mesh: Mesh
    mass: Floats
    #: Of the part that one photo frames.
    radius: Floats
    is_better: Booleans

    @classmethod
    def fit(cls, batch: GroupBatch, estimate: Points, single: ErrorModel) -> AimMap:
        """By smoothed expectation-maximisation. The nearer a part, the likelier its photo."""
        alone = Residuals(batch, estimate, single).ratio
        batch, mesh = _among_cameras(batch, estimate)
        cells, weight = mesh.cells, batch.weight.astype("f4")[..., None]
        model = single._replace(spread=PART_SHARE * single.spread, blur=0 * single.blur)
        model = ErrorModel(*(np.asarray(column, "f4")[:, None, None] for column in model))
        geometry = CellGeometry(batch, cells, np.ones_like(cells.x), single.has_gps)
        # Shape (groups, photos, cells).
        distance = abs(cells.centre[:, None] - batch.position.astype("c8")[..., None])
        appeal = 1 / (distance + 2 * np.sqrt(cells.area)[:, None])
        fit = appeal * geometry.inlier_ratio(model)

        steps = np.linspace(-1, 1, AIM_CELLS, dtype="f4")
        mass = np.tile(np.exp(-2 * np.hypot(steps, steps[:, None])), (len(batch), 1, 1))
        apart = (steps - steps[:, None]) / (steps[1] - steps[0])
        smooth, stray = np.exp(-0.5 * np.minimum((apart / SMOOTHING) ** 2, 30)), model.stray
        for _ in range(STEPS):
            column = mass.reshape(len(batch), -1, 1) + np.float32(1e-12)
            offered, aimed = appeal @ column, fit @ column
            ratio = (1 - stray) * aimed / offered + stray
            inlier = weight * (1 - stray / ratio)
            gain = (batch.weight * np.log(ratio[..., 0] / alone)).sum(axis=1)
            stray = 1 - inlier.sum(axis=1, keepdims=True) / weight.sum(axis=1, keepdims=True)
            chosen = (inlier / aimed).swapaxes(1, 2) @ fit
            expected = (inlier / offered).swapaxes(1, 2) @ appeal
            mass = (column[..., 0] * (chosen / expected)[:, 0]).reshape(mass.shape)
            mass = smooth @ mass @ smooth
            mass /= mass.sum(axis=(1, 2), keepdims=True)
        own = ((fit * distance) @ column / aimed)[..., 0]
        radius = _framed_radius(batch, own, inlier[..., 0] + 1e-9)
        return cls(batch, mesh, mass, radius, gain > SHAPE_COST)

    def subject(self, i: int, posterior: Posterior) -> tuple[Posterior, float]:
        """One group's subject, and its width in metres."""
        axis, mass = self.batch.axis[i], self.mass[i]
        # A favourite part is no more of the subject than any other that is clearly aimed at.
        mass = np.minimum(
            mass, row_quantiles(mass.reshape(1, -1), mass.reshape(1, -1), np.array([0.5]))
        )
        mass, edges = mass / mass.sum(), self.mesh.edges[i] * abs(axis)
        radius = float(PART_SHARE * self.radius[i] * abs(axis))
        # An even bar is as long as this, and faint outliers count for little.
        width = Mesh(edges[None]).deviations(mass[None])[1].max() / 0.34
        cameras = posterior.cameras * np.exp(1j * (posterior.turn - np.angle(axis)))
        changed = {"turn": float(np.angle(axis)), "edges": edges, "mass": mass, "cameras": cameras}
        return replace(posterior, radius=radius, is_extended=True, **changed), float(width)


def _among_cameras(batch: GroupBatch, estimate: Points) -> tuple[GroupBatch, Mesh]:
    """The batch along its cameras' main axis, and an even mesh that reaches most of them."""
    offset, weight = batch.position - estimate[:, None] + 1e-12, batch.crowd_weight
    turn = np.exp(0.5j * np.angle((weight * offset**2 / abs(offset)).sum(axis=1)))
    offset /= turn[:, None]
    half = np.hstack(
        [row_quantiles(abs(v), weight, np.array([0.85])) for v in (offset.real, offset.imag)]
    )
    half = np.maximum(half, half.max(axis=1, keepdims=True) / 4)
    lines = np.tile(np.linspace(-1, 1, AIM_CELLS + 1), (len(batch), 2, 1))
    return batch.turned(turn), Mesh(lines).moved(0 * estimate, estimate / turn, half)
