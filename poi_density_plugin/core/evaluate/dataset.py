"""Pairing observations with the known subjects that they should find."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import compress

import numpy as np
import shapely

from ..arrays import Integers, Objects, expand, members
from ..errors import InputError
from ..job import DEFAULT_JOB, Job
from ..messages import count_of, some_of
from ..observations import Observations
from ..reading.columns import name_of
from ..tags.matrix import Tags
from ..tags.parsing import tag_key
from .metrics import Truth

#: The selection of Thomee et al., section 5: metres from the landmark, and photographers.
SEARCH_RADIUS, FEWEST_USERS = 2500.0, 4


@dataclass(frozen=True)
class Dataset:
    """Observations in groups, none empty, and each group's true footprint or point."""

    observations: Observations
    truth: Truth

    def __len__(self) -> int:
        return len(self.truth)

    def take(self, groups: Integers) -> Dataset:
        rows = self.observations.group_rows()
        return self.sample(groups, [rows[group] for group in groups])

    def sample(self, groups: Integers, rows: Sequence[Integers]) -> Dataset:
        """These landmarks, each with the given rows of the observations."""
        names = [self.observations.group_names[group] for group in groups]
        return Dataset(_regroup(self.observations, rows, names), self.truth.take(groups))


def match_groups(
    observations: Observations,
    geometries: Objects,
    names: Sequence[str | None],
    job: Job = DEFAULT_JOB,
) -> Dataset:
    """Pair each group with the longitude/latitude geometries that bear its name."""
    known, subjects = merge_namesakes(geometries, names, job)
    subject = dict(zip(known, subjects))
    pairs = zip(observations.group_names, observations.group_rows())
    weighted = {name: rows[observations.weight[rows] > 0] for name, rows in pairs}
    rows_of = {name: rows for name, rows in weighted.items() if len(rows)}
    matched = [name for name in rows_of if name in subject]
    if not matched:
        raise InputError(
            f"No group of observations ({some_of(list(rows_of))}) is named like a true subject "
            f"({some_of(known)}). Check GROUP_FIELD and TRUTH_FIELD."
        )
    _mention(job, "groups that have no true subject", [n for n in rows_of if n not in subject])
    _mention(job, "true subjects that have no observation", [n for n in known if n not in rows_of])
    return Dataset(
        _regroup(observations, [rows_of[name] for name in matched], matched),
        Truth.of([subject[name] for name in matched]),
    )


def subject_names(cells: Objects, feature_ids: Integers) -> list[str | None]:
    """Features without a name are separate subjects, not namesakes, so each is called by its id."""
    pairs = zip(cells.tolist(), feature_ids.tolist())
    return [name_of(cell) or f"feature {number}" for cell, number in pairs]


def merge_namesakes(
    geometries: Objects, names: Sequence[str | None], job: Job
) -> tuple[list[str | None], list[shapely.Geometry]]:
    """The distinct names in order, each with all the geometries that bear it."""
    present = _with_geometry(geometries, names, job)
    code = {name: index for index, name in enumerate(dict.fromkeys(names[i] for i in present))}
    parts = members(np.array([code[names[i]] for i in present]), len(code))
    shapes = [geometries[present[rows]] for rows in parts]
    return list(code), [
        part[0] if len(part) == 1 else shapely.union_all(shapely.make_valid(part))
        for part in job.steps(shapes)
    ]


def select_by_tags(
    observations: Observations,
    geometries: Objects,
    names: Sequence[str | None],
    radius: float = SEARCH_RADIUS,
    fewest_users: int = FEWEST_USERS,
    job: Job = DEFAULT_JOB,
) -> Dataset:
    """The paper's selection: the photos within `radius` metres that are tagged with a name.

    Each geometry is a landmark, with its names separated by semicolons. A photo may serve several.
    """
    if observations.tags is None:
        raise InputError("Selecting photos by name needs their tags.")
    present = _with_geometry(geometries, names, job)
    truth, names = Truth.of(geometries[present]), [names[i] for i in present]
    rows = []
    for index, tagged in enumerate(job.steps(_tagged(observations.tags, names))):
        away = truth.take(np.full(len(tagged), index)).distance(
            observations.longitude[tagged], observations.latitude[tagged]
        )
        rows.append(tagged[(away <= radius) & (observations.weight[tagged] > 0)])
    users = np.array([len(np.unique(observations.user[chosen])) for chosen in rows])
    kept = np.flatnonzero(users >= fewest_users)
    if not len(kept):
        raise InputError(
            f"No landmark ({some_of(names)}) has photos by {fewest_users} photographers that are "
            f"within {radius:g} m and tagged with its name. The most is {users.max()}."
        )
    few = list(compress(names, users < fewest_users))
    _mention(job, f"landmarks with fewer than {fewest_users} photographers", few)
    chosen = _regroup(observations, [rows[i] for i in kept], [names[i] for i in kept])
    job.log(f"Selected {count_of(len(chosen), 'photo')} of {count_of(len(kept), 'landmark')}.")
    return Dataset(chosen, truth.take(kept))


def _tagged(tags: Tags, names: Sequence[str | None]) -> list[Integers]:
    """For each landmark, the photos that carry one of its names."""
    column = {key: index for index, key in enumerate(tags.keys)}
    by_tag = tags.matrix.tocsc()
    keys = [map(tag_key, (name or "").split(";")) for name in names]
    return [np.unique(by_tag[:, [column[k] for k in own if k in column]].indices) for own in keys]


def _regroup(
    observations: Observations, rows: Sequence[Integers], names: Sequence[str | None]
) -> Observations:
    group = expand(np.array([len(own) for own in rows]))[0]
    return replace(observations.take(np.concatenate(rows)), group=group, group_names=tuple(names))


def _with_geometry(geometries: Objects, names: Sequence[str | None], job: Job) -> Integers:
    placed = np.isfinite(shapely.bounds(geometries)).all(axis=1)
    if not placed.any():
        raise InputError("The layer of subjects has no feature with a geometry.")
    _mention(job, "subjects that have no geometry", list(compress(names, ~placed)))
    return np.flatnonzero(placed)


def _mention(job: Job, what: str, names: Sequence[str | None]) -> None:
    if names:
        job.warn(f"Left out {what}: {len(names):,} ({some_of(names)}).")
