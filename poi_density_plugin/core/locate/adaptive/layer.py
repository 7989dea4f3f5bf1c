"""What is learned from a whole layer before its groups are fitted one by one."""

from __future__ import annotations

import math
from dataclasses import dataclass, replace
from functools import partial

import numpy as np

from ...arrays import Floats, Points
from ...errors import InputError
from ...job import Job
from ...observations import Observations
from ..result import Observers
from ..settings import Settings
from .batch import GroupBatch
from .batching import batches
from .biases import estimate_effects
from .error_models import ErrorModelGrid
from .fit import Fit, fit_in_parts
from .observers import NOBODY, identify
from .pooling import BEARINGS, Hyperparameters, sample_groups
from .rows import GroupRows
from .shared_error import Calibration, total_variance


@dataclass(frozen=True)
class LayerModel:
    """All that a worker needs to fit a batch."""

    learned: Hyperparameters
    calibration: Calibration


def learn(
    observations: Observations, settings: Settings, job: Job
) -> tuple[LayerModel, list[tuple[GroupBatch, GroupRows]], Observers]:
    """The layer's model, and its groups with their observers' biases taken out."""
    places = _known_places(observations, settings, job)
    observer, observers = identify(observations, pools_rest=settings.known is not None)
    groups, rows = map(list, zip(*batches(observations, observer, settings, job.part(0, 0.2))))
    grid = ErrorModelGrid.of(observations, settings)
    count = len(observers.bearings)
    learned = Hyperparameters.learn(groups, grid, job.part(0.2, 0.4 if count else 1))
    is_known = ~np.isnan(places[:, 0])

    def truth(batch: GroupBatch) -> Points:
        return batch.point(*places[batch.group].T)

    shown = [(b.observer != NOBODY).any(axis=1) & ~is_known[b.group] for b in groups]
    known = [is_known[batch.group] for batch in groups]
    sample = sample_groups(_only(groups, shown), 4 * BEARINGS) + _only(groups, known)
    if count and sample:  # in large groups, all of an observer's rows may lie outside the samples
        fits = _fits(learned, sample, job.part(0.4, 0.7))
        effects = estimate_effects(fits, [truth(f.batch) for f in fits], count, job.part(0.7, 0.75))
        groups = [effects.corrected(batch) for batch in groups]
        rows = [effects.corrected_rows(each) for each in rows]
        spread = np.degrees(effects.spread[:-1])
        bias = np.where(np.isnan(spread), np.nan, -np.degrees(effects.bias[:-1]))
        observers = observers._replace(bias=bias, spread=spread)
        learned = Hyperparameters.learn(groups, grid, job.part(0.75, 0.95))

    model = LayerModel(learned, Calibration())
    if is_known.any():
        parts = [
            (f.estimate - truth(f.batch), total_variance(f), f.residuals.distance)
            for f in _fits(learned, _only(groups, known), job.part(0.95, 1))
        ]
        model = replace(model, calibration=Calibration.of(*map(np.concatenate, zip(*parts))))
        job.log(f"Known subjects: {is_known.sum()}. {_told(model.calibration)}")
    return model, list(zip(groups, rows)), observers


def _fits(learned: Hyperparameters, groups: list[GroupBatch], job: Job) -> list[Fit]:
    return [fit for parts in job.map(partial(fit_in_parts, learned), groups) for _, fit in parts]


def _told(calibration: Calibration) -> str:
    if calibration.shift:
        return f"Regions allow for a further error of {calibration.shift:.0%} of the range."
    return f"Regions are narrowed to {math.sqrt(calibration.factor):.0%}."


def _only(groups: list[GroupBatch], chosen: list[np.ndarray]) -> list[GroupBatch]:
    return [batch.take(which) for batch, which in zip(groups, chosen) if which.any()]


def _known_places(observations: Observations, settings: Settings, job: Job) -> Floats:
    """Each group's true longitude and latitude, or NaN."""
    names, known = observations.group_names, settings.known
    places = np.array([(known or {}).get(name, (np.nan, np.nan)) for name in names], float)
    if known is not None:
        matched = np.count_nonzero(~np.isnan(places[:, 0]))
        if not matched:
            theirs = f"such as {next(iter(known))!r}" if known else "and there are none"
            raise InputError(
                f"No group is among the known subjects. Groups have names such as {names[0]!r}, "
                f"and must match the names in KNOWN, {theirs}."
            )
        if matched < len(known):
            job.warn(f"Known subjects that match no group: {len(known) - matched}.")
    return places
