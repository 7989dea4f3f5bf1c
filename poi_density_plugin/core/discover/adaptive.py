"""Discovery by the adaptive model, from end to end."""

from __future__ import annotations

import math
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from ..arrays import Integers, group_quantile
from ..bearings.posterior import CONFIDENCE, THRESHOLD, Posterior
from ..bearings.stated import STATED_LEEWAY, relative_variance
from ..geodesy import Frame
from ..job import Job
from ..locate.result import Location
from ..locate.settings import Settings, Wanted
from ..observations import Observations
from ..sites import SMALLEST_GAP
from .attention import BLUR, Errors
from .climb import LEAST_SPREAD, USUAL_SPREAD, Grip, Lore
from .explanation import Explanation
from .result import Finding
from .sampling import SEARCHED, parts, thinned
from .scene import SITE_GAP, Plane, Scene
from .search import search
from .support import assign, audiences
from .verdict import doubts

#: A posterior's mesh, in standard deviations.
EDGES = np.linspace(-4.0, 4.0, 33)
#: An estimate is weak if its 95% radius is more than this share of the viewing distance.
LOOSE = 0.75
#: Least squares is overconfident by this factor. And people aim at the side that they see, which
#: no number of photos averages out: it leaves an error of this share of the blur.
CAUTION, SIDEDNESS = 1.2, 0.2
#: A subject's radius over its blur.
SIZE = 1.5
#: Subjects for each photo's worth, and A, before any has been found. Ranges hint at a survey.
FIRST_GUESS, FIRST_GUESS_WITH_RANGES = (0.1, 1.0), (0.3, 3.0)


class _Subject(NamedTuple):
    location: Location
    posterior: Posterior
    #: The natural logarithm of its odds.
    margin: float


def discover(
    seen: Observations, settings: Settings, wanted: Wanted, job: Job, limit: int | None
) -> Finding:
    # Towns of a large layer are searched apart, so that each has its own share of the effort.
    plane, scene = Scene.of(seen, settings, SITE_GAP if len(seen) <= SEARCHED else SMALLEST_GAP)
    subjects: list[_Subject] = []
    subject, probability = np.full(len(seen), -1), np.zeros(len(seen))
    done, lore = 0, _first_lore(seen, settings)
    for photos in parts(scene):
        part = job.part(0.05, 0.9).part(done / len(seen), (done + len(photos)) / len(seen))
        site = scene.take(photos)
        found = search(thinned(site, limit), lore, part.part(0, 0.9))
        if len(found.scene) < len(site):
            job.log(
                f"Searched {len(found.scene):,} of {len(site):,} observations, and gave all to the "
                "subjects found. A higher SEARCH_LIMIT finds fainter subjects, and takes longer."
            )
        if len(found.subjects):
            owner, chance = assign(site, found.subjects, found.lore.errors, part.part(0.9, 1))
            kept = _reported(found, owner, job)
            has = np.isin(owner, kept)
            subject[site.row[has]] = len(subjects) + np.searchsorted(kept, owner[has])
            probability[site.row[has]] = chance[has]
            subjects += _described(plane, found, kept)
        done += len(photos)

    people = audiences(seen, subject, len(subjects))
    score = people / people.max(initial=1e-300)
    locations, density = [], []
    threshold = THRESHOLD if settings.threshold is None else settings.threshold
    for (location, posterior, _), height in zip(job.part(0.9, 1).steps(subjects), np.sqrt(score)):
        if wanted.uncertainty:
            location = replace(location, uncertainty=posterior.region())
        if wanted.footprint or wanted.density:
            grid = posterior.grid(settings.cell_size)
        if wanted.footprint:
            location = replace(location, footprint=posterior.footprint(grid, threshold))
        if wanted.density:
            density.append(posterior.patch(grid, height))
        locations.append(location)
    evidence = np.array([each.margin for each in subjects]) / math.log(10)
    return Finding(locations, subject, probability, score, evidence, density)


def _first_lore(seen: Observations, settings: Settings) -> Lore:
    expected, stated = USUAL_SPREAD, relative_variance(seen)[1]
    if settings.sigma_azimuth is not None:
        expected = max(math.radians(settings.sigma_azimuth), LEAST_SPREAD), 0.0
    elif stated is not None:
        expected = stated, STATED_LEEWAY
    errors = Errors(expected[0])
    if settings.max_distance is not None:
        errors = errors._replace(limit=settings.max_distance)
    rate, pull = FIRST_GUESS if seen.distance is None else FIRST_GUESS_WITH_RANGES
    return Lore(errors, rate, np.array([math.log(pull), np.nan, np.nan]), expected)


def _reported(found: Explanation, owner: Integers, job: Job) -> Integers:
    """The subjects that pass every test. The log says what was learned, and why others failed."""
    is_kept = np.bincount(owner[owner >= 0], minlength=len(found.subjects)) > 1
    for reason, is_doubted in doubts(found).items():
        if count := np.count_nonzero(is_doubted & is_kept):
            job.log(f"Places left out because their bearings {reason}: {count}.")
        is_kept &= ~is_doubted
    if is_kept.any():
        errors, distance = found.lore.errors, np.median(found.grip.distance[is_kept])
        job.log(
            f"Learned from {len(found.scene):,} observations: bearings err by about "
            f"{math.degrees(errors.spread):.2g}°, and cameras stand about {distance:,.0f} m from "
            "their subject."
        )
        if found.scene.has_ranges:
            job.log(f"Stated distances are about {math.exp(errors.range_bias):.0%} of true ones.")
    return np.flatnonzero(is_kept)


def _described(plane: Plane, found: Explanation, kept: Integers) -> list[_Subject]:
    """These subjects, each position as a normal distribution (Laplace's approximation)."""
    subjects, blur = found.subjects, np.exp(found.subjects.traits[:, BLUR])
    # Not knowing which bearings are aimed loses information: hence the probability twice.
    grip = Grip(found.gaze, found.share * found.gaze.probability(found.rivals), found.lore)
    longest, shortest, angle = grip.deviations()
    deviations = np.hypot(CAUTION * np.array([longest, shortest]), SIDEDNESS * blur).T
    site, local = plane.split(subjects.place)
    deviations /= plane.frame(site).scale(local.real, local.imag)[:, None]
    longitude, latitude = plane.degrees(subjects.place)
    angle -= plane.frame(site).project_bearings(longitude, latitude, 0.0)[2]
    margin = found.gain - found.cost

    centres = (EDGES[1:] + EDGES[:-1]) / 2
    mass = np.exp(-0.5 * (centres**2 + centres[:, None] ** 2))
    mass /= mass.sum()
    results = []
    for i in kept:
        position = float(longitude[i]), float(latitude[i])
        gap = np.hypot(deviations[i, 0] * centres, deviations[i, 1] * centres[:, None]).ravel()
        radius = group_quantile(gap, np.zeros(len(gap), int), CONFIDENCE, mass.ravel()).item()
        location = Location("located", *position, radius=radius)
        if radius > LOOSE * grip.distance[i]:
            location = replace(
                location, status="weak", reason="the bearings leave a wide area open"
            )
        edges = np.outer(deviations[i], EDGES)
        posterior = Posterior(Frame(*position), float(angle[i]), edges, mass, SIZE * blur[i])
        results.append(_Subject(location, posterior, float(margin[i])))
    return results
