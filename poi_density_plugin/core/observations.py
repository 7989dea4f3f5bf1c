"""The one form in which every method receives its data."""

from __future__ import annotations

from dataclasses import dataclass, fields, replace

import numpy as np

from .arrays import Floats, Integers, Objects, members, pair_keys
from .tags.matrix import Tags

#: Horizontal field of view in degrees where a photo's own is unknown (Thomee et al., 5.2.3).
DEFAULT_FOV = 58.72
#: The most photos that one photographer counts for in a group (Thomee et al., section 5).
DEFAULT_USER_CAP = 10


@dataclass(frozen=True)
class Observations:
    """Clean columns of equal length. `reading.table.read_table` builds them from raw ones.

    An optional column is None when the layer lacks it, and NaN in rows where it is unknown.
    """

    #: Degrees on WGS 84.
    longitude: Floats
    latitude: Floats
    #: Degrees clockwise from true north, from 0 up to 360. NaN only where no direction is needed.
    azimuth: Floats
    #: Index into `group_names`.
    group: Integers
    #: Equal codes are one person. Each row without a known photographer has a code of its own.
    user: Integers
    #: Not negative; 1 is one observation's worth.
    weight: Floats
    #: Position in the table that was read, counted from 0.
    row: Integers
    #: None names the rows that have no group.
    group_names: tuple[str | None, ...] = (None,)
    #: Unix seconds.
    time: Floats | None = None
    tags: Tags | None = None
    #: Standard deviation of the bearing in degrees, and of the position in metres.
    azimuth_error: Floats | None = None
    position_error: Floats | None = None
    #: Horizontal field of view in degrees.
    fov: Floats | None = None
    #: Rough range to the subject in metres.
    distance: Floats | None = None
    #: Each row's user as the table had it.
    user_label: Objects | None = None
    #: The factor by which `with_user_cap` has scaled each weight.
    capped: Floats | None = None

    @classmethod
    def of(cls, longitude: Floats, latitude: Floats, azimuth: Floats) -> Observations:
        """One group of trusted arrays, a person to a row. Add more with `dataclasses.replace`."""
        rows = np.arange(len(longitude))
        return cls(
            np.asarray(longitude, float),
            np.asarray(latitude, float),
            np.asarray(azimuth, float) % 360,
            group=np.zeros_like(rows),
            user=rows,
            weight=np.ones(len(rows)),
            row=rows,
        )

    def __len__(self) -> int:
        return len(self.longitude)

    def take(self, rows: Integers) -> Observations:
        """These rows alone. Group and user codes keep their meaning."""
        columns = {field.name: getattr(self, field.name) for field in fields(self)}
        del columns["group_names"]
        return replace(
            self, **{name: values[rows] for name, values in columns.items() if values is not None}
        )

    def group_rows(self) -> list[Integers]:
        """The rows of each group, in the order of `group_names`."""
        return members(self.group, len(self.group_names))

    def users_per_group(self) -> Integers:
        """How many distinct people each group has."""
        people = int(self.user.max(initial=0)) + 1
        pairs = np.sort(pair_keys(self.group, self.user, people))
        distinct = pairs[np.diff(pairs, prepend=-1) > 0]
        return np.bincount(distinct // people, minlength=len(self.group_names))

    def with_user_cap(self, cap: float) -> Observations:
        """Weights scaled so that nobody counts for more than `cap` photos in a group.

        The cap limits one person's say against the others', so it spares a group's only observer.
        """
        if np.bincount(self.user).max(initial=0) <= cap:
            return self
        pairs = pair_keys(self.group, self.user, int(self.user.max()) + 1)
        _, pair, photos = np.unique(pairs, return_inverse=True, return_counts=True)
        alone = photos[pair] == np.bincount(self.group)[self.group]
        share = np.where(alone, 1.0, np.minimum(1.0, cap / photos[pair]))
        return replace(self, weight=self.weight * share, capped=share)
