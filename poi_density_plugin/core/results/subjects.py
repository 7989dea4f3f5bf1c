"""Located subjects as tables: estimates, footprints, regions, sight lines and observers."""

from __future__ import annotations

import math
from collections import Counter
from dataclasses import dataclass, field
from typing import Any

import numpy as np
import shapely

from ..antimeridian import Projection
from ..arrays import Floats
from ..bearings.ellipses import ELLIPSE_SCALE
from ..geodesy import areas, wrap_degrees
from ..job import Job
from ..locate.result import Located
from ..locate.sightlines import sightlines
from ..observations import Observations
from ..reading.columns import name_of
from ..stats import group_medians
from ..symmetric import Symmetric
from .table import Columns, OutputTable, moments, shapes, texts

#: Polygons measured between looks at the cancel button.
POLYGONS = 500


@dataclass(frozen=True)
class Subjects:
    """What `locate`, `discover` or `find_events` found."""

    located: Located
    #: Columns with a value per subject, for the estimates and the polygons: those that follow
    #: the group's name, and those that come last.
    leading: Columns = field(default_factory=dict)
    trailing: Columns = field(default_factory=dict)
    #: What sight lines are drawn from, if it also holds observations that support no subject.
    evidence: Located | None = None

    @classmethod
    def of(cls, located: Located) -> Subjects:
        """The result of `locate`, in which a group has the median of its rows' times."""
        return cls(located, trailing={"time": moments(group_times(located.observations))})

    def report(self, job: Job) -> None:
        """Count the statuses, and name the commonest reasons."""
        places = self.located.locations
        count = Counter(place.status for place in places)
        say = job.warn if count["weak"] or count["failed"] else job.log
        say(
            f"Subjects located: {count['located']}, weak: {count['weak']}, "
            f"failed: {count['failed']}."
        )
        for reason, times in Counter(p.reason for p in places if p.reason).most_common(5):
            job.log(f"  {times} × {reason}")

    def estimates(self, project: Projection) -> OutputTable:
        """A point per group. `project` gives x and y in the output's CRS."""
        seen, places = self.located.observations, self.located.locations
        longitude, latitude = np.reshape([(p.longitude, p.latitude) for p in places], (-1, 2)).T
        points = shapely.points(longitude, latitude)
        points[[place.status == "failed" for place in places]] = None
        x, y = project(np.where(abs(longitude) > 180, wrap_degrees(longitude), longitude), latitude)
        supporting = np.array([-1 if p.supporting is None else p.supporting for p in places], int)
        covariance = np.reshape([p.covariance or (math.nan,) * 3 for p in places], (-1, 3))
        columns = {
            "group": texts(seen.group_names),
            **self.leading,
            "status": texts(place.status for place in places),
            "reason": texts(place.reason for place in places),
            "n_obs": np.bincount(seen.group, minlength=len(places)),
            "n_users": seen.users_per_group(),
            "radius_m": np.array([place.radius for place in places], float),
            "x": x,
            "y": y,
            "n_supporting": np.ma.masked_less(supporting, 0),
            **ellipse_columns(*covariance.T),
            **self.trailing,
        }
        return OutputTable(columns, points, "Point", np.arange(len(places)))

    def footprints(self, job: Job) -> OutputTable:
        places = self.located.locations
        own = {
            "basis": texts(place.basis for place in places),
            "width_m": np.array([place.width for place in places], float),
        }
        return self._polygons([place.footprint for place in places], own, job)

    def uncertainty(self, job: Job) -> OutputTable:
        return self._polygons([place.uncertainty for place in self.located.locations], {}, job)

    def _polygons(self, polygons: list[shapely.Geometry], own: Columns, job: Job) -> OutputTable:
        drawn = np.flatnonzero([polygon is not None for polygon in polygons])
        outlines = shapes(polygons)
        parts = np.array_split(outlines, len(outlines) // POLYGONS + 1)
        columns = {
            "group": texts(self.located.observations.group_names),
            **self.leading,
            "area_m2": np.concatenate([areas(part) for part in job.steps(parts)]),
            **own,
            **self.trailing,
        }
        columns = {name: values[drawn] for name, values in columns.items()}
        return OutputTable(columns, outlines[drawn], "MultiPolygon", drawn)

    def sightlines(self, job: Job) -> OutputTable:
        evidence = self.evidence or self.located
        lines, seen = sightlines(evidence, job), evidence.observations
        columns = {
            "group": texts(seen.group_names)[seen.group],
            "range_m": lines.range,
            "residual": lines.residual,
            "probability": lines.probability,
        }
        return OutputTable(columns, lines.lines, "LineString", rows=seen.row)


def observer_table(located: Located) -> dict[str, Any]:
    """A row for each user or station that is in several groups. Angles are in degrees.

    A station is named by its longitude and latitude. A row without a name stands for all other
    bearings, which known subjects calibrate together.
    """
    seen, observers = located.observations, located.observers
    users = seen.user if seen.user_label is None else seen.user_label
    names = texts(
        {
            "user": name_of(users[row : row + 1].tolist()[0]),
            "station": f"station at {seen.longitude[row]:.6f} {seen.latitude[row]:.6f}",
        }.get(role)
        for row, role in zip(observers.row.tolist(), observers.role.tolist())
    )
    columns = {"n_obs": observers.bearings, "bias": observers.bias, "spread": observers.spread}
    return {"user": names, **columns}


def group_times(observations: Observations) -> Floats:
    """The median of each group's times, in Unix seconds, or NaN."""
    count = len(observations.group_names)
    if observations.time is None:
        return np.full(count, np.nan)
    return group_medians(observations.time, observations.group, count)


def ellipse_columns(east: Floats, north: Floats, both: Floats) -> Columns:
    """The 95% ellipse of a covariance: semi-axes in metres, and the major's azimuth up to 180°.

    >>> [round(float(value), 1) for value in ellipse_columns(5.0, 5.0, 4.0).values()]
    [7.3, 2.4, 45.0, 5.0, 5.0, 4.0]
    """
    major, minor = np.sqrt(np.maximum(Symmetric.of(east, north, both).eigenvalues(), 0))
    return {
        "major_m": ELLIPSE_SCALE * major,
        "minor_m": ELLIPSE_SCALE * minor,
        "orientation": np.degrees(np.arctan2(2 * both, north - east)) / 2 % 180,
        "var_x": east,
        "var_y": north,
        "cov_xy": both,
    }
