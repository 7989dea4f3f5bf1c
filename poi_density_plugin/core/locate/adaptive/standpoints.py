"""What the cameras' positions alone say about where the subject is: the prior.

People stand near their subject, and at rather similar distances from it. How near and how similar
is learned from the layer. A second, vague component allows for a subject far from everyone.
"""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np

from ...arrays import Floats
from .mesh import Mesh, normalise
from .views import Views

#: Cameras that the prior looks at, and the number at which it has half its full strength.
CAMERAS, HALF_STRENGTH = 48, 3.0
#: In units of the group's scale: no camera counts as nearer than this.
NEAREST = 0.15
#: The coefficients before learning, and how far learning may be expected to move them.
USUAL = np.array([-5.0, -2.5, 0.0, 0.0, -0.5])
LEEWAY = np.array([3.0, 3.0, 1.5, 2.5, 3.0])
#: The vague component falls off with this power of the distance. At 2 a subject would be as
#: likely in every doubling of it, and chance crossings far away would win too often.
FADE = 2.6
#: The vague component's share before learning, and the number of groups that this is worth.
VAGUE, VAGUE_GROUPS = 0.04, 20.0


def _size(values: Floats) -> Floats:
    """A square near 0 that turns linear far out, so that a few distant cameras do not rule."""
    return np.sqrt(0.5 + values * values)


class Standing(NamedTuple):
    """How the cameras stand about each cell of a mesh."""

    #: Shape (groups, y, x): the mean logarithm of their distances, its mean deviation about
    #: that, and its mean deviation about the layer's usual scale.
    mean: Floats
    deviation: Floats
    oddness: Floats
    #: Shape (groups, 1, 1): how much they are worth, 0 to 1, and the logarithm of the layer's
    #: usual scale in the group's units.
    strength: Floats
    usual: Floats
    log_area: Floats

    @classmethod
    def on(cls, mesh: Mesh, views: Views) -> Standing:
        views = views.sample(CAMERAS)
        x, y = (
            (mesh.centres[:, axis, None].astype("f4") - v[..., None]) ** 2
            + (mesh.widths[:, axis, None] ** 2 / 24 + NEAREST**2 / 2).astype("f4")
            for axis, v in enumerate((views.x, views.y))
        )
        logs = 0.5 * np.log(x[:, :, None, :] + y[:, :, :, None])
        total = views.weight.sum(axis=1)[:, None, None]
        share, usual = views.weight / total[:, 0], views.usual[:, None, None].astype("f4")
        mean = np.einsum("gn,gnyx->gyx", share, logs)
        deviation, oddness = (
            np.einsum("gn,gnyx->gyx", share, _size(logs - about[:, None]))
            for about in (mean, usual)
        )
        return cls(mean, deviation, oddness, total / (total + HALF_STRENGTH), usual, mesh.log_area)

    def features(self) -> Floats:
        """The terms of the logarithm of the prior, shape (terms, groups, y, x)."""
        mean, strength = self.mean, self.strength
        return np.array(
            [
                strength * mean,
                strength * self.deviation,
                _size(mean),
                _size(mean - self.usual),
                strength * self.oddness,
            ]
        )

    @classmethod
    def join(cls, parts: Sequence[Standing]) -> Standing:
        return cls(*map(np.concatenate, zip(*parts)))


@dataclass(frozen=True)
class Prior:
    coefficients: tuple[float, ...] = tuple(USUAL)
    vague: float = VAGUE

    def _components(self, standing: Standing) -> Floats:
        """The logarithm of each cell's mass under the two components, not yet normalised."""
        near = np.einsum("f,fgyx->gyx", np.array(self.coefficients, "f4"), standing.features())
        vague = -np.log1p(np.exp(FADE * standing.mean))
        return np.array([near + vague, vague]) + standing.log_area

    def _offsets(self, wide: Standing) -> Floats:
        shares = np.log(np.array([1 - self.vague, self.vague], "f4"))[:, None]
        return (shares - normalise(self._components(wide))[1])[..., None, None]

    def log_mass(self, standing: Standing, wide: Standing) -> Floats:
        """Each cell's prior probability. `wide` is the same groups on the widest mesh."""
        return np.logaddexp(*(self._components(standing) + self._offsets(wide)))

    def learned(self, standing: Standing, wide: Standing, log_likelihood: Floats) -> Prior:
        """The prior under which the groups' bearings are likeliest, by EM with Newton steps."""
        prior = self
        features, wide_features = standing.features(), wide.features()
        for _ in range(8):
            found, evidence = normalise(
                prior._components(standing) + prior._offsets(wide) + log_likelihood
            )
            is_near = np.exp(evidence[0] - np.logaddexp(*evidence))
            expected = normalise(prior._components(wide))[0][0]
            usual = np.einsum("fgyx,gyx->fg", wide_features, expected)
            slope = (np.einsum("fgyx,gyx->fg", features, found[0]) - usual) @ is_near
            slope -= (prior.coefficients - USUAL) / LEEWAY**2
            centred = (wide_features - usual[..., None, None]).reshape(len(USUAL), -1)
            curvature = (centred * (expected * is_near[:, None, None]).ravel()) @ centred.T
            step = np.linalg.solve(curvature + np.diag(LEEWAY**-2), slope)
            step /= max(1, np.abs(step / LEEWAY).max() * 2)
            vague = ((1 - is_near).sum() + VAGUE * VAGUE_GROUPS) / (len(is_near) + VAGUE_GROUPS)
            prior = replace(
                prior, coefficients=tuple(prior.coefficients + step), vague=float(vague)
            )
        return prior
