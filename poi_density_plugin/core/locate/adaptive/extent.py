"""The size and shape of a photographed subject.

People stand back until it fills the frame, which gives its size. Mostly they aim at its middle.
Where their lines of sight land on many parts instead, those give its shape.
"""

from __future__ import annotations

from dataclasses import replace
from typing import NamedTuple

import numpy as np

from ...arrays import Floats, Points
from ...bearings.posterior import Posterior
from ...stats import row_quantiles
from .batch import GroupBatch
from .error_models import ErrorModel
from .fit import Fit
from .likelihood import CellGeometry
from .mesh import Mesh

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
        batch, mesh = _among_cameras(batch, fitted.estimate)
    for i in which.tolist():
        one = batch.take([i]), Mesh(mesh.edges[[i]]), fitted.model.pick(i)
        if aims := AimMap.fit(*one, fitted.residuals.ratio[i]):
            # Aims that scatter over less than the photos frame say nothing of the shape.
            results[i] = max(results[i], aims.subject(posteriors[i]), key=lambda each: each[1])
    return results


def _framed_radius(batch: GroupBatch, distance: Floats, weight: Floats) -> Floats:
    """In each group's units, drawn toward the usual one, but not far past the cameras."""
    framed = row_quantiles(distance * batch.half_view, weight, np.array([FRAMING_QUANTILE]))[:, 0]
    power = FRAMING_POWER / (1 + 3 / weight.sum(axis=1))
    return np.minimum((USUAL_RADIUS / batch.scale) ** (1 - power) * framed**power, 6 * framed)


class AimMap(NamedTuple):
    """Where one group's photos are aimed, on even cells along the axes of its cameras."""

    axis: complex
    edges: Floats
    mass: Floats
    #: Of the part that one photo frames.
    radius: float

    @classmethod
    def fit(cls, batch: GroupBatch, mesh: Mesh, single: ErrorModel, alone: Floats) -> AimMap | None:
        """For a batch of one, if the map beats the likelihood ratios of a single point `alone`.

        It is by smoothed expectation-maximisation. The nearer a part, the likelier its photo.
        """
        cells, weight = mesh.cells, batch.weight[0].astype("f4")
        model = single._replace(spread=PART_SHARE * single.spread, blur=0 * single.blur)
        model = ErrorModel(*map(np.float32, model))
        geometry = CellGeometry(batch, cells, np.ones_like(cells.x), single.has_gps)
        geometry.fixed += geometry.least  # the part that is aimed at is anywhere in its cell
        # Shape (photos, cells).
        distance = abs(cells.centre - batch.position.astype("c8").T)
        appeal = 1 / (distance + 2 * np.sqrt(cells.area))
        fit = appeal * geometry.inlier_ratio(model)[0]

        steps = np.linspace(-1, 1, AIM_CELLS, dtype="f4")
        mass = np.exp(-2 * np.hypot(steps, steps[:, None]))
        apart = (steps - steps[:, None]) / (steps[1] - steps[0])
        smooth, stray = np.exp(-0.5 * np.minimum((apart / SMOOTHING) ** 2, 30)), model.stray
        gain = -np.inf
        for left in reversed(range(STEPS)):
            column = mass.ravel() + np.float32(1e-12)
            offered, aimed = appeal @ column, fit @ column
            ratio = (1 - stray) * aimed / offered + stray
            before, gain = gain, weight @ np.log(ratio / alone)
            # Each step gains less than the one before.
            if gain + left * max(gain - before, 0) <= SHAPE_COST:
                return None
            inlier = weight * (1 - stray / ratio)
            stray = 1 - inlier.sum() / weight.sum()
            growth = ((inlier / aimed) @ fit) / ((inlier / offered) @ appeal)
            mass = smooth @ (column * growth).reshape(mass.shape) @ smooth
            mass /= mass.sum()
        own = (fit * distance) @ column / aimed
        radius = _framed_radius(batch, own[None], inlier[None] + 1e-9)
        return cls(batch.axis[0], mesh.edges[0], mass, radius[0])

    def subject(self, posterior: Posterior) -> tuple[Posterior, float]:
        """The group's subject, and its width in metres."""
        axis, flat = self.axis, self.mass.reshape(1, -1)
        # A favourite part is no more of the subject than any other that is clearly aimed at.
        mass = np.minimum(self.mass, row_quantiles(flat, flat, np.array([0.5])))
        mass, edges = mass / mass.sum(), self.edges * abs(axis)
        radius = float(PART_SHARE * self.radius * abs(axis))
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
