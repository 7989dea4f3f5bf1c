"""From a layer to its subjects, and the photos that belong to each."""

from __future__ import annotations

import math
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from ...arrays import Floats, Integers
from ...job import Job
from ...locate.settings import Settings
from ...observations import Observations
from ...sites import SMALLEST_GAP
from ..plane import SITE_GAP
from .assignment import Assignment, assign
from .denoising import with_drift
from .diagnostics import rejection_reasons
from .kinds import INSTRUMENT, kind_of, with_associations
from .layer_prior import LayerPrior
from .model import BLUR
from .odds import MixtureFit
from .repeats import repeats
from .sampling import SEARCHED, parts, thinned
from .scene import Scene
from .search import search
from .streets import with_streets


class Mixture(NamedTuple):
    #: In the order of the observations.
    assignment: Assignment
    #: For each subject: the natural logarithm of its odds, and the mode of its place in degrees.
    log_odds: Floats
    longitude: Floats
    latitude: Floats
    #: The same rows with what was learned: ranges without their bias, and panoramas' errors.
    observations: Observations
    #: ``instrument`` if every site was searched as one.
    kind: str | None


def find_subjects(
    observations: Observations, settings: Settings, limit: int | None, job: Job
) -> Mixture:
    """`limit` is the most observations of one site that are searched."""
    # Towns of a large layer are searched apart, so that each has its own share of the effort.
    gap = SITE_GAP if len(observations) <= SEARCHED else SMALLEST_GAP
    plane, scene = Scene.of(observations, settings, gap)
    result, sites = Assignment.empty(len(scene)), parts(scene)
    log_odds, place, kinds = np.empty(0), np.empty(0, complex), set()
    range_bias, position_error = np.zeros(len(scene)), np.full(len(scene), np.nan)
    for photos, part in zip(sites, job.parts([len(photos) for photos in sites])):
        site = scene.take(photos)
        sample = thinned(site, limit)
        kind = kind_of(sample, settings.kind)
        if kind == INSTRUMENT:
            site = with_associations(site, observations.time)
            sample = thinned(site, limit)
        if len(sample) < len(site):
            job.log(
                f"Searched {len(sample):,} of {len(site):,} observations, and gave all to the "
                "subjects found. A higher SEARCH_LIMIT finds fainter subjects, and takes longer."
            )
        weight = sample.weight * repeats(sample, part.part(0, 0.05)) ** (kind.repeat_power - 1)
        sample = with_streets(replace(sample, weight=weight), part.part(0.05, 0.1))
        sample = sample if kind == INSTRUMENT else with_drift(sample)
        prior = LayerPrior.initial(observations, settings, kind)
        found = search(sample, prior, part.part(0.1, 0.9))
        if not len(found.subjects):
            continue
        given = assign(site, found.subjects, found.prior.errors, part.part(0.9, 1))
        kept = _reported(found, given.subject, job)
        # People who stand about a landmark say something of it, and an instrument's strays do not.
        has = np.isin(given.subject if kind == INSTRUMENT else given.crowd, kept)
        result.crowd[site.row[has]] = len(place) + np.searchsorted(kept, given.crowd[has])
        result.probability[site.row[has]] = given.probability[has]
        log_odds = np.append(log_odds, found.log_odds[kept])
        place = np.append(place, found.subjects.place[kept])
        range_bias[site.row] = found.prior.errors.range_bias
        if site.panorama is not None:
            position_error[site.row] = np.exp(np.median(found.subjects.log_parameters[:, BLUR]))
        kinds.add(kind)
    if observations.distance is not None:
        observations = replace(observations, distance=observations.distance * np.exp(-range_bias))
        if observations.position_error is None:
            observations = replace(observations, position_error=position_error)
    name = INSTRUMENT.name if kinds == {INSTRUMENT} else settings.kind
    return Mixture(result, log_odds, *plane.degrees(place), observations, name)


def _reported(found: MixtureFit, subject: Integers, job: Job) -> Integers:
    """The subjects that pass every test. The log says what was learned, and why others failed."""
    is_kept = np.bincount(subject[subject >= 0], minlength=len(found.subjects)) > 1
    for reason, applies in rejection_reasons(found).items():
        if count := np.count_nonzero(applies & is_kept):
            job.log(f"Places left out because their bearings {reason}: {count}.")
        is_kept &= ~applies
    if is_kept.any():
        job.log(f"Searched as the kind {found.prior.kind.name}, and found {is_kept.sum():,}.")
        if found.scene.has_ranges:
            share = math.exp(found.prior.errors.range_bias)
            job.log(f"Stated distances are about {share:.0%} of true ones.")
    return np.flatnonzero(is_kept)
