"""Subjects fitted together to a scene, and what each of them gains and costs."""

from __future__ import annotations

from dataclasses import dataclass
from functools import cached_property

import numpy as np
from scipy import sparse

from ..arrays import Floats
from ..job import Job
from .attention import Gaze, Links, Rivals, Subjects, gain
from .climb import Grip, Lore, climb, log_chance
from .scene import Scene

#: No model is exact, and a great many photos make any flaw in it significant. So a subject must
#: gain this much for each photo that it claims beyond so many.
TOLL, FREE = 0.1, 100
#: In a survey, a subject with less support than this is one detection, and costs this much more.
LEAST_SUPPORT, LONE = 1.5, 5.0
#: The gain that cameras turned round reach by luck.
LUCK = 1.5


@dataclass(frozen=True)
class Explanation:
    """Some subjects, fitted together to a scene."""

    scene: Scene
    gaze: Gaze
    lore: Lore

    @classmethod
    def fitted(
        cls, scene: Scene, subjects: Subjects, lore: Lore, steps: int, job: Job
    ) -> Explanation:
        links = Links.around(scene, subjects, lore.errors.limit)
        return cls(scene, climb(links, subjects, lore, len(scene), steps, job), lore)

    @property
    def subjects(self) -> Subjects:
        return self.gaze.subjects

    @cached_property
    def totals(self) -> Rivals:
        return self.gaze.totals(len(self.scene))

    @cached_property
    def rivals(self) -> Rivals:
        return self.gaze.rivals(len(self.scene))

    @cached_property
    def share(self) -> Floats:
        """What each pair is worth to its subject."""
        return self.gaze.links.seen.weight * self.gaze.probability(self.rivals)

    @cached_property
    def grip(self) -> Grip:
        return Grip(self.gaze, self.share, self.lore)

    @cached_property
    def gain(self) -> Floats:
        """The log likelihood that would be lost with each subject."""
        return self.gaze.links.total(self.gaze.gains(self.rivals))

    @cached_property
    def cost(self) -> Floats:
        """The gain at which each subject is as likely as not."""
        return cost(self.gaze, self.rivals, self.grip, self.lore)

    @cached_property
    def chance(self) -> Floats:
        return log_chance(self.gaze, self.rivals, self.grip, self.lore)

    @cached_property
    def evidence(self) -> float:
        """The log odds of all against pure noise. In a Poisson process each costs 1 more."""
        apart = np.maximum(self.gain - self.cost - 1, 0).sum()
        # Each gain takes the other subjects for granted, so the sum may overstate the whole.
        together = np.dot(self.scene.weight, np.log(self.totals.aimed / self.totals.pull))
        return float(min(apart, together - self.cost.min()))

    def by_subject(self, values: np.ndarray) -> sparse.csr_matrix:
        """The pairs' values as a matrix of shape (subjects, photos)."""
        links = self.gaze.links
        rows = np.append(links.starts, len(values))
        return sparse.csr_matrix(
            (values, links.photo, rows), (len(links.sizes), len(self.scene)), copy=True
        )


def cost(gaze: Gaze, rivals: Rivals, grip: Grip, lore: Lore) -> Floats:
    """The gain that chance, the model's flaws and the run of the streets could account for.

    Along a street as many cameras face away from a place as toward it. So what the subject would
    gain if all turned round is taken off, on the scale of standard deviations.
    """
    away = best_gain(gaze.turned(), rivals)
    chance = TOLL * np.maximum(grip.support - FREE, 0) - log_chance(gaze, rivals, grip, lore)
    chance += LONE * (grip.support < LEAST_SUPPORT) * lore.errors.is_survey
    return (np.sqrt(np.maximum(chance, 1)) + np.sqrt(np.maximum(away - LUCK, 0))) ** 2


def best_gain(gaze: Gaze, rivals: Rivals) -> Floats:
    """Each subject's gain at its own pull or at a third of it, whichever is more."""
    weight = gaze.links.seen.weight
    gains = (weight * gain(part * gaze.aimed, part * gaze.pull, rivals) for part in (1, 1 / 3))
    return np.maximum(*map(gaze.links.total, gains))
