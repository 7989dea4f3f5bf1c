"""Discovery by the adaptive model, from end to end."""

from __future__ import annotations

import math
from dataclasses import replace
from functools import partial

import numpy as np

from ..arrays import Floats
from ..geodesy import Frame
from ..job import Job
from ..locate.adaptive.fit import CONFIDENCE
from ..locate.adaptive.regimes import STATED_LEEWAY
from ..locate.adaptive.run import THRESHOLD
from ..locate.adaptive.shapes import Posterior
from ..locate.adaptive.views import group_quantile, looseness
from ..locate.result import Location
from ..locate.settings import Settings, Wanted
from ..observations import Observations
from ..surface.patch import Grid, Patch
from .attention import BLUR, Errors
from .climb import USUAL_SPREAD, Grip, Lore
from .result import Finding
from .scene import Plane, Scene
from .search import FIRST_RATE, Explanation, search
from .support import assign, audiences
from .verdict import doubts

#: A posterior's mesh, in standard deviations.
EDGES = np.linspace(-4.0, 4.0, 33)
#: An estimate is weak if its 95% radius is more than this share of the viewing distance.
LOOSE = 0.75


def discover(
    seen: Observations, settings: Settings, wanted: Wanted, job: Job, limit: int | None
) -> Finding:
    plane, scene = Scene.of(seen, settings)
    job.report(0.05)
    sample = scene.thinned(limit)
    if len(sample) < len(scene):
        job.log(
            f"Searching {len(sample):,} of the {len(scene):,} observations; all are then given to "
            "the subjects found. A higher SEARCH_LIMIT finds fainter subjects, and takes longer."
        )
    found = search(sample, _first_lore(seen, settings), job.part(0.1, 0.8))
    if not len(found.subjects):
        nothing = np.empty(0)
        return Finding([], np.full(len(seen), -1), np.zeros(len(seen)), nothing, nothing, [])
    subject, probability = assign(scene, found.subjects, found.lore.errors, job.part(0.8, 0.9))
    kept = _reported(found, np.bincount(subject + 1, minlength=len(found.subjects) + 1)[1:], job)
    subject = np.where(np.isin(subject, kept), np.searchsorted(kept, subject), -1)
    people = audiences(seen, subject, len(kept))
    score = people / people.max(initial=1e-300)

    locations, density = [], []
    posteriors = _posteriors(plane, found)
    threshold = THRESHOLD if settings.threshold is None else settings.threshold
    for index, height in job.part(0.9, 1).steps(list(zip(kept, np.sqrt(score)))):
        posterior, location = posteriors[index]
        if wanted.uncertainty:
            location = replace(location, uncertainty=posterior.region())
        if wanted.footprint or wanted.density:
            grid = posterior.grid(settings.cell_size)
        if wanted.footprint:
            location = replace(location, footprint=posterior.footprint(grid, threshold))
        if wanted.density:
            density.append(Patch(grid, partial(_scaled, posterior, grid, height)))
        locations.append(location)
    evidence = (found.gain - found.cost)[kept] / math.log(10)
    return Finding(locations, subject, probability * (subject >= 0), score, evidence, density)


def _first_lore(seen: Observations, settings: Settings) -> Lore:
    expected, stated = USUAL_SPREAD, looseness(seen)[1]
    if settings.sigma_azimuth is not None:
        expected = max(math.radians(settings.sigma_azimuth), 1e-3), 0.0
    elif stated is not None:
        expected = stated, STATED_LEEWAY
    errors = Errors(expected[0])
    if settings.max_distance is not None:
        errors = errors._replace(limit=settings.max_distance)
    pull = math.log(3) * (seen.distance is not None)
    return Lore(
        errors,
        FIRST_RATE * (1 + 2 * (seen.distance is not None)),
        np.array([pull, np.nan, np.nan]),
        expected,
    )


def _reported(found: Explanation, supporters: np.ndarray, job: Job) -> np.ndarray:
    """The subjects that pass every test. The log says what was learned, and why others failed."""
    is_kept = supporters > 1
    for reason, is_doubted in doubts(found).items():
        if count := np.count_nonzero(is_doubted & is_kept):
            job.log(f"Places left out because their bearings {reason}: {count}.")
        is_kept &= ~is_doubted
    if is_kept.any():
        errors, distance = found.lore.errors, np.median(found.grip.distance[is_kept])
        job.log(
            f"Learned from the layer: bearings err by about {math.degrees(errors.spread):.2g}°, "
            f"and cameras stand about {distance:,.0f} m from their subject."
        )
        if found.scene.has_ranges:
            job.log(f"Stated distances are about {math.exp(errors.range_bias):.0%} of true ones.")
    return np.flatnonzero(is_kept)


def _posteriors(plane: Plane, found: Explanation) -> list[tuple[Posterior, Location]]:
    """Each subject's position as a normal distribution (Laplace's approximation)."""
    subjects, blur = found.subjects, np.exp(found.subjects.traits[:, BLUR])
    # Not knowing which bearings are aimed loses information: hence the probability twice.
    grip = Grip(found.gaze, found.share * found.gaze.probability(found.rivals))
    longest, shortest, angle = grip.deviations()
    # People aim at the side that they see, which no number of photos averages out.
    deviations = np.hypot(1.2 * np.array([longest, shortest]), 0.2 * blur).T
    site, local = plane.split(subjects.place)
    deviations /= plane.frame(site).scale(local.real, local.imag)[:, None]
    longitude, latitude = plane.degrees(subjects.place)
    angle -= plane.frame(site).project_bearings(longitude, latitude, 0.0)[2]

    centres = (EDGES[1:] + EDGES[:-1]) / 2
    mass = np.exp(-0.5 * (centres**2 + centres[:, None] ** 2))
    mass /= mass.sum()
    results = []
    for i, (along, across) in enumerate(deviations):
        position = float(longitude[i]), float(latitude[i])
        gap = np.hypot(along * centres, across * centres[:, None])
        radius = float(
            group_quantile(gap.ravel(), np.zeros(gap.size, int), CONFIDENCE, mass.ravel())[0]
        )
        location = Location("located", *position, radius=radius)
        if radius > LOOSE * grip.distance[i]:
            location = replace(
                location, status="weak", reason="the bearings leave a wide area open"
            )
        edges = np.outer([along, across], EDGES)
        results.append(
            (Posterior(Frame(*position), float(angle[i]), edges, mass, 1.5 * blur[i]), location)
        )
    return results


def _scaled(posterior: Posterior, grid: Grid, height: float) -> Floats:
    return posterior.density(grid) * np.float32(height)
