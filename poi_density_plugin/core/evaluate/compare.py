"""Running methods on the same samples of known subjects (Thomee et al., section 5.3)."""

from __future__ import annotations

import math
import time
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any, NamedTuple

import numpy as np

from ..arrays import Booleans, Floats
from ..errors import InputError
from ..geodesy import mean_positions
from ..job import DEFAULT_JOB, Job, Progress
from ..locate.registry import method_named
from ..locate.result import Located
from ..locate.run import locate
from ..locate.settings import DEFAULT_SETTINGS, ESTIMATE_ONLY, NUMBERS, Settings
from ..messages import count_of
from ..observations import DEFAULT_USER_CAP
from ..reading.columns import name_of, parse_number
from ..results.subjects import observer_table
from .dataset import Dataset
from .metrics import Truth
from .trials import PAPER_DESIGN, Design, Trials


@dataclass(frozen=True)
class Contender:
    method: str
    settings: Settings = DEFAULT_SETTINGS

    @property
    def name(self) -> str:
        return f"{self.method} (tuned)" if self.settings.given() else self.method


class Scores(NamedTuple):
    """One contender's results, with an entry for each sample."""

    #: Metres from the true subject. A failure is scored as the mean of the cameras' positions.
    distance: Floats
    #: The Jaccard index. NaN where the truth has no area, or the method draws no footprints.
    overlap: Floats
    #: 1 where the subject's centre is within the 95% radius, 0 where not, NaN without a radius.
    covered: Floats
    failed: Booleans
    seconds: float
    #: The estimates, in degrees. NaN where there is none.
    longitude: Floats
    latitude: Floats


@dataclass(frozen=True)
class Comparison:
    trials: Trials
    #: By contender's name. The first is the reference, against which the others are tested.
    scores: Mapping[str, Scores]
    #: The columns of `observer_table`, if they were asked for.
    observers: Mapping[str, Any] | None = None


def compare(
    dataset: Dataset,
    contenders: Sequence[Contender],
    design: Design = PAPER_DESIGN,
    *,
    observers: bool = False,
    user_cap: float = DEFAULT_USER_CAP,
    job: Job = DEFAULT_JOB,
) -> Comparison:
    """Score each contender on every sample that `design` draws.

    With `observers`, also measure each observer's bias and spread against the true subjects.
    """
    if not contenders:
        raise InputError("Choose at least one method.")
    trials = Trials.draw(dataset, design, job.part(0, 0))
    samples, subjects = count_of(len(trials), "sample"), count_of(len(dataset), "subject")
    job.log(f"Each method gets {samples} of {subjects}.")
    scores, contenders = {}, list(dict.fromkeys(contenders))
    for contender, part in zip(contenders, job.parts([1] * len(contenders))):
        scores[contender.name] = result = score(trials, contender, user_cap, part)
        job.log(f"{contender.name}: mean error {result.distance.mean():,.1f} m.")
    return Comparison(trials, scores, _observers(dataset, job.part(1, 1)) if observers else None)


def _observers(dataset: Dataset, job: Job) -> dict[str, Any]:
    observations, truth = dataset.observations, dataset.truth
    places = zip(truth.longitude.tolist(), truth.latitude.tolist())
    # Subjects may share a name, so their numbers stand in for the names.
    observations = replace(observations, group_names=tuple(map(str, range(len(truth)))))
    settings = Settings(known=dict(zip(observations.group_names, places)))
    observations = observations.take(np.flatnonzero(~np.isnan(observations.azimuth)))
    if not len(observations):
        return observer_table(Located(observations, []))
    quiet = replace(job, progress=_Quiet(job.progress))
    return observer_table(locate(observations, settings=settings, wanted=ESTIMATE_ONLY, job=quiet))


def score(trials: Trials, contender: Contender, user_cap: float, job: Job) -> Scores:
    draws = "footprint" in method_named(contender.method).gives
    wanted = replace(ESTIMATE_ONLY, footprint=draws and bool(trials.dataset.truth.has_area().any()))
    rounds, seconds = [], 0.0
    for sample, part in trials.rounds(replace(job, progress=_Quiet(job.progress))):
        start = time.perf_counter()
        try:
            located = locate(
                sample.observations,
                contender.method,
                contender.settings,
                wanted=wanted,
                user_cap=user_cap,
                job=part,
            )
        except InputError as error:
            raise type(error)(f"{contender.name}: {error}") from error
        seconds += time.perf_counter() - start
        rounds.append(_judge(sample.truth, located))
    distance, overlap, covered, failed, longitude, latitude = map(np.concatenate, zip(*rounds))
    overlap = overlap if draws else overlap * np.nan
    return Scores(distance, overlap, covered, failed, seconds, longitude, latitude)


def _judge(truth: Truth, located: Located) -> tuple[np.ndarray, ...]:
    """One round's part of `Scores`.

    Leaving failures out would reward a method for giving up on the hard cases.
    """
    observations, found = located.observations, located.locations
    longitude, latitude, radius = np.array([(p.longitude, p.latitude, p.radius) for p in found]).T
    failed = np.isnan(longitude)
    mean = mean_positions(
        observations.longitude, observations.latitude, observations.group, observations.weight
    )
    off_centre = truth.centres().distance(longitude, latitude)
    return (
        truth.distance(*np.where(failed, mean, [longitude, latitude])),
        truth.overlap([place.footprint for place in found]),
        np.where(np.isnan(radius), np.nan, off_centre <= radius),
        failed,
        longitude,
        latitude,
    )


def read_contenders(columns: Mapping[str, Sequence[Any]]) -> list[Contender]:
    """From a table with a `method` column and any of the fields of `Settings`, as `tune` gives."""
    if "method" not in columns:
        raise InputError("The table of settings needs a field named method.")
    contenders: list[Contender] = []
    for row, cell in enumerate(columns["method"]):
        method = name_of(cell) or ""
        reads = [name for name in method_named(method).reads.split() if name in NUMBERS]
        values: dict[str, Any] = {n: parse_number(columns[n][row]) for n in reads if n in columns}
        given = {name: value for name, value in values.items() if not math.isnan(value)}
        if not given:
            raise InputError(f"The table of settings has no setting that {method} uses.")
        if method in [contender.method for contender in contenders]:
            raise InputError(f"The table of settings has more than one row for {method}.")
        contenders.append(Contender(method, Settings(**given)))
    return contenders


class _Quiet:
    """Progress without the remarks that a method would repeat for each round."""

    def __init__(self, progress: Progress) -> None:
        self.report, self.is_cancelled = progress.report, progress.is_cancelled

    def log(self, message: str) -> None:
        pass

    warn = log
