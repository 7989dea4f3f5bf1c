"""The search for a method's best settings (Thomee et al., section 5.1)."""

from __future__ import annotations

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import partial
from itertools import product

import numpy as np

from ..arrays import Floats
from ..errors import InputError
from ..job import DEFAULT_JOB, Job
from ..locate.baselines import dbscan, p_dbscan
from ..locate.groups import each_group
from ..locate.registry import TUNABLE
from ..locate.settings import Settings
from ..locate.weight_maps.peak import map_group
from ..locate.weight_maps.sightline_density import PAPER, model_for
from ..messages import count_of
from ..observations import DEFAULT_USER_CAP, Observations
from ..surface.summit import Summit
from .compare import Comparison, Contender, compare, score
from .dataset import Dataset
from .metrics import Truth
from .ranking import SettingsRanking
from .screening import Marks
from .trials import PAPER_DESIGN, Design, Trials

#: Table I, with radians as degrees and degrees as metres at 5.5 m to the paper's cell.
SIGMA_AZIMUTHS = tuple(round(math.degrees(sigma), 2) for sigma in (0, 0.05, 0.1, 0.2, 0.3))
SIGMA_POSITIONS = (0.0, 5.5, 11.0, 27.5, 55.0)
MAX_DISTANCES = (50.0, 100.0, 200.0, 500.0, 1000.0, 1500.0, 2000.0, 2500.0, 5000.0)
THRESHOLDS = tuple(step / 50 for step in range(1, 51))
#: Footnotes 10 and 11: Eps in metres, and MinPts or MinOwners.
CLUSTER_RADII, CLUSTER_MINIMA = (111.0, 222.0, 555.0), (3, 4, 5, 10)
#: The paper's shares of its 105 landmarks for the second stage and for the test.
FOOTPRINT_SHARE, TEST_SHARE = 30 / 105, 25 / 105
#: The factors on the paper's lengths that keep a line of sight within a flat frame's reach.
SCALES = (0.001, 500.0)


@dataclass(frozen=True)
class Tuning:
    #: Each method with its best settings: those searched out, or its defaults if they did better.
    winners: Sequence[Contender]
    #: Each method with the settings that the search ended on.
    searched: Sequence[Contender]
    rankings: Sequence[SettingsRanking]
    #: Those and the methods' defaults, on landmarks that played no part in the search.
    test: Comparison
    #: How many landmarks served to tune coordinates, to tune footprints, and to test.
    split: tuple[int, int, int]


def tune(
    dataset: Dataset,
    methods: Sequence[str] = TUNABLE,
    design: Design = PAPER_DESIGN,
    *,
    scale: float = 1.0,
    user_cap: float = DEFAULT_USER_CAP,
    job: Job = DEFAULT_JOB,
) -> Tuning:
    """Search the paper's grids, with every length multiplied by `scale`."""
    if not methods or not set(methods) <= set(TUNABLE):
        raise InputError(f"Choose methods to tune from: {', '.join(TUNABLE)}.")
    if not SCALES[0] <= scale <= SCALES[1]:
        raise InputError(f"SCALE must be from {SCALES[0]:g} to {SCALES[1]:g}, not {scale:g}.")
    if "sightline-density" in methods and np.isnan(dataset.observations.azimuth).any():
        raise InputError("Tuning sightline-density needs an azimuth for every observation.")
    first, second, test = split(dataset, "sightline-density" in methods, design.seed)
    trials = Trials.draw(first, design, job.part(0, 0))
    rankings, searched = [], []
    # The density's search is most of the work.
    shares = [20 if method == "sightline-density" else 1 for method in methods]
    for method, part in zip(methods, job.part(0, 0.9).parts(shares)):
        job.log(f"Tuning {method} on {count_of(len(first), 'subject')}.")
        if method != "sightline-density":
            rankings.append(rank_clusterings(trials, method, scale, user_cap, part))
        else:
            rankings.append(rank_maps(trials, map_grid(scale), user_cap, part.part(0, 0.6)))
            if second is not None:
                shapes = Trials.draw(second, design, part.part(0.6, 0.6))
                best = rankings[-1].best()
                rankings.append(rank_thresholds(shapes, best, user_cap, part.part(0.6, 1)))
        searched.append(Contender(method, rankings[-1].best()))
    contenders = [*searched, *map(Contender, methods)]
    tested = compare(test, contenders, design, user_cap=user_cap, job=job.part(0.9, 1))
    winners = [_better(each, tested, job) for each in searched]
    return Tuning(winners, searched, rankings, tested, (len(first), len(second or ()), len(test)))


def _better(tuned: Contender, tested: Comparison, job: Job) -> Contender:
    """The tuned settings if they came closer than the defaults, or as close with more overlap."""
    ours, theirs = (
        (scores.distance.mean(), -np.nansum(scores.overlap))
        for scores in (tested.scores[tuned.name], tested.scores[tuned.method])
    )
    if ours < theirs:
        return tuned
    job.warn(
        f"On the subjects kept back, {tuned.method} did no better tuned ({ours[0]:,.1f} m) than "
        f"with its defaults ({theirs[0]:,.1f} m), so the defaults are given as best."
    )
    return Contender(tuned.method, _defaults(tuned.method))


def _defaults(method: str) -> Settings:
    """In full, so that they can be read in a table and passed on like any others."""
    if method == "sightline-density":
        return PAPER
    usual = {"dbscan": dbscan.DBSCAN, "p-dbscan": p_dbscan.P_DBSCAN}[method]
    return Settings(cluster_radius=usual.radius, cluster_minimum=usual.minimum)


def split(dataset: Dataset, footprints: bool, seed: int) -> tuple[Dataset, Dataset | None, Dataset]:
    """Random sets for coordinates, for footprints (if wanted and there are areas) and to test."""
    if len(dataset) < 3:
        raise InputError(
            f"Tuning needs 3 or more subjects, so that some can be kept back to test the result. "
            f"There are {len(dataset)}."
        )
    order = np.random.default_rng(seed).permutation(len(dataset))
    test, rest = np.split(order, [round(TEST_SHARE * len(order))])
    areas = rest[dataset.truth.has_area()[rest] & footprints]
    second = areas[: round(FOOTPRINT_SHARE * len(order))]
    return (
        dataset.take(np.setdiff1d(rest, second)),
        dataset.take(np.sort(second)) if len(second) else None,
        dataset.take(np.sort(test)),
    )


def map_grid(scale: float = 1.0) -> list[Settings]:
    """The 225 settings of the first stage."""
    cell = PAPER.given()["cell_size"]
    return [
        Settings(sigma_azimuth, sigma_position * scale, reach * scale, cell * scale)
        for sigma_azimuth, sigma_position, reach in product(
            SIGMA_AZIMUTHS, SIGMA_POSITIONS, MAX_DISTANCES
        )
    ]


def rank_maps(
    trials: Trials, grid: Sequence[Settings], user_cap: float, job: Job
) -> SettingsRanking:
    """The first stage: σθ, σv and χ by the distance of the map's peak from the subject."""
    marks = Marks.paint(grid, job.part(0, 0.05))
    distances = []
    for sample, part in trials.rounds(job.part(0.05, 1)):
        peaks = each_group(marks.peaks, sample.observations.with_user_cap(user_cap), part)
        by_setting = np.transpose(peaks)
        distances.append(
            [sample.truth.distance(*peak) for peak in part.part(1, 1).steps(list(by_setting))]
        )
    means = trials.by_bin(np.concatenate(distances, axis=1).T)
    return SettingsRanking("sightline-density", "distance", grid, *trials.bins(), means)


def rank_thresholds(
    trials: Trials, settings: Settings, user_cap: float, job: Job
) -> SettingsRanking:
    """The second stage: ω by the footprint's overlap. Each map is computed once."""
    overlaps = []
    for sample, part in trials.rounds(job):
        observations = sample.observations.with_user_cap(user_cap)
        overlaps += each_group(partial(_overlaps, settings, sample.truth), observations, part)
    grid = [replace(settings, threshold=threshold) for threshold in THRESHOLDS]
    means = trials.by_bin(np.array(overlaps))
    return SettingsRanking("sightline-density", "overlap", grid, *trials.bins(), means)


def _overlaps(settings: Settings, truth: Truth, group: Observations, job: Job) -> Floats:
    model, half_angle = model_for(settings)
    tiles = map_group(group, np.full(len(group), half_angle), model, job.part(0, 0.1))[1]
    summit = Summit.search(tiles, THRESHOLDS[0], False, job.part(0.1, 0.5))
    footprints = [summit.footprint(threshold) for threshold in job.part(0.5, 1).steps(THRESHOLDS)]
    return truth.take(np.full(len(footprints), group.group[0])).overlap(footprints)


def rank_clusterings(
    trials: Trials, method: str, scale: float, user_cap: float, job: Job
) -> SettingsRanking:
    grid = [
        Settings(cluster_radius=radius * scale, cluster_minimum=minimum)
        for radius, minimum in product(CLUSTER_RADII, CLUSTER_MINIMA)
    ]
    distances = [
        score(trials, Contender(method, settings), user_cap, part).distance
        for settings, part in zip(grid, job.parts([1] * len(grid)))
    ]
    return SettingsRanking(
        method, "distance", grid, *trials.bins(), trials.by_bin(np.transpose(distances))
    )
