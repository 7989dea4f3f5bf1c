"""A table that someone typed, as QGIS has opened it."""

from __future__ import annotations

import re
from collections.abc import Iterable, Sequence

import numpy as np
from qgis.core import QgsFeatureRequest
from qgis.PyQt.QtCore import QTime

from ...core.arrays import Floats, Objects
from ...core.errors import InputError
from ...core.job import SERIAL_JOB, Job
from ...core.reading.columns import as_column, folded
from ..call import Call
from ..layers import Layer, Rows
from ..resources import tr

#: Rows that are searched for the real header.
TITLE_ROWS = 30
#: What GDAL and QGIS call a column that has no name.
_UNNAMED = re.compile(r"field_?\d+", re.IGNORECASE)


class TypedTable(Layer):
    """A layer with or without geometry, whose missing fields are explained."""

    def __init__(self, call: Call, parameter: str) -> None:
        super().__init__(call, parameter)
        self.parameter = parameter
        self._spelled = {folded(name): name for name in reversed(self.fields.names())}

    def find(self, name: str) -> str | None:
        """A field's name as the table spells it, whatever its case and outer spaces."""
        return name if name in self.fields.names() else self._spelled.get(folded(name))

    def obvious(self, names: Iterable[str]) -> str | None:
        """The first of these fields that the table has."""
        return next(filter(None, map(self.find, names)), None)

    def require(self, parameter: str, names: Sequence[str]) -> list[str]:
        """The fields that a parameter names."""
        for name in names:
            if self.find(name) is None:
                problem = tr("{}: {} has no field {!r}.").format(parameter, self.parameter, name)
                if "," in name:
                    problem += " " + tr("Put semicolons between the names of several fields.")
                raise self.lacking(problem, names)
        return list(filter(None, map(self.find, names)))

    def lacking(self, problem: str, wanted: Sequence[str]) -> InputError:
        """The error for fields that are not there, with the cause if the table shows one."""
        names, sought = self.fields.names(), set(map(folded, wanted))
        found = tr("Its fields are: {}.").format(", ".join(names))
        first = list(self.features(QgsFeatureRequest().setLimit(TITLE_ROWS), SERIAL_JOB))
        cells = [str(value) for feature in first for value in feature.attributes()]

        def mentions(texts: Iterable[str]) -> bool:
            words = (word.strip('"') for text in texts for word in re.split(r"[,;\t|]", text))
            return not sought.isdisjoint(map(folded, words))

        if mentions(names):
            cause = tr(
                "QGIS did not split the header into columns. Choose the delimiter in 'Add "
                "Delimited Text Layer', or save the file with commas."
            )
        elif mentions(cells) or 2 * sum(map(bool, map(_UNNAMED.fullmatch, names))) > len(names):
            cause = tr(
                "QGIS has not found the header row, probably because a title row or an empty row "
                "stands above it. Delete those rows, or skip them with 'Number of header lines to "
                "discard' in 'Add Delimited Text Layer'."
            )
        else:
            cause = ""
        return InputError(f"{problem} {found} {cause}".strip())

    def read(self, names: Sequence[str], job: Job) -> tuple[Rows, tuple[Floats, Floats] | None]:
        """The named fields, and x and y if the table has points."""
        if self.has_geometry:
            rows, x, y = self.read_points(names, job)
        else:
            rows = self.read_geometries(names, job)[0]
        rows.columns.update({name: _plain(column) for name, column in rows.columns.items()})
        return rows, (x, y) if self.has_geometry else None


def _plain(column: Objects) -> Objects:
    """A column whose times of day are Python's."""
    if column.dtype != np.dtype(object) or QTime not in set(map(type, column)):
        return column
    return as_column(
        [(v.toPyTime() if v.isValid() else None) if isinstance(v, QTime) else v for v in column]
    )
