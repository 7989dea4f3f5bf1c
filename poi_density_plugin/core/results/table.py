"""An output before it has a format."""

from __future__ import annotations

from collections.abc import Iterable, Mapping
from typing import Any, NamedTuple

import numpy as np

from ..arrays import Floats, Integers, Objects
from ..observations import Observations
from ..reading.columns import factorize, is_numeric

#: By field name. The array's type gives the field's: float (NaN is NULL), integer (masked is NULL),
#: bool, datetime64 in UTC (NaT is NULL), and text for the rest (None is NULL).
Columns = Mapping[str, Any]


class OutputTable(NamedTuple):
    columns: Columns
    #: Shapely's or None, in degrees; and Point, LineString or MultiPolygon.
    geometries: Objects | None = None
    kind: str = "NoGeometry"
    #: For each row: the group that it describes, or else the input row that it repeats.
    groups: Integers | None = None
    rows: Any = None


def texts(values: Iterable[str | None]) -> Objects:
    """A text column, even if it is empty or all NULL."""
    return np.array(list(values), object)


def shapes(geometries: Iterable[Any]) -> Objects:
    return np.fromiter(geometries, object)


def moments(seconds: Floats) -> Objects:
    """A date and time column from Unix seconds."""
    return np.round(1000 * seconds).astype("M8[ms]")


def input_names(names: Iterable[str], ours: Iterable[str]) -> list[str]:
    """The names of an input's fields beside ours, in any case.

    >>> input_names(["X", "input_x", "animal"], ["x"])
    ['input_input_X', 'input_x', 'animal']
    """
    names, taken = list(names), {name.lower() for name in ours}
    others, renamed = {name.lower() for name in names}, []
    for own in names:
        name = own
        while name.lower() in taken or (name != own and name.lower() in others):
            name = f"input_{name}"
        taken.add(name.lower())
        renamed.append(name)
    return renamed


def sample_rows(observations: Observations) -> Integers:
    """For each group, one of its rows in the table that was read, or -1 if it has none."""
    rows = np.full(len(observations.group_names), -1)
    rows[observations.group] = observations.row
    return rows


def is_constant(column: Objects, group: Integers) -> bool:
    """Whether a column has one value within every group. NULL counts as a value.

    >>> is_constant(np.array([1.5, np.nan, np.nan]), np.array([0, 1, 1]))
    True
    """
    values = column if is_numeric(column) else factorize(column)[0]
    sample = np.zeros(group.max(initial=0) + 1, values.dtype)
    sample[group] = values
    return np.array_equal(sample[group], values, equal_nan=True)
