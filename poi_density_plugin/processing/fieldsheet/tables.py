"""A table that someone typed, as QGIS has opened it."""

from __future__ import annotations

import re
import zipfile
from collections.abc import Iterable, Sequence
from pathlib import Path

import numpy as np
from qgis.core import QgsFeatureRequest
from qgis.PyQt.QtCore import QTime

from ...core.arrays import Floats, Objects
from ...core.errors import InputError
from ...core.job import SERIAL_JOB, Job
from ...core.reading.columns import as_column, folded
from ..framework.call import Call
from ..framework.resources import tr
from ..inputs.layers import Layer, Rows
from ..outputs.destinations import file_of, input_layer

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
        rows = [list(map(str, feature.attributes())) for feature in first] or [[]]
        is_unnamed = 2 * sum(map(bool, map(_UNNAMED.fullmatch, names))) > len(names)

        def mentions(texts: Iterable[str]) -> bool:
            words = (word.strip('"') for text in texts for word in re.split(r"[,;\t|]", text))
            return not sought.isdisjoint(map(folded, words))

        if mentions(names):
            cause = tr(
                "QGIS did not split the header into columns. Choose the delimiter in 'Add "
                "Delimited Text Layer', or save the file with commas."
            )
        elif is_unnamed and self._workbook() and mentions(rows[0]):
            cause = tr(
                "QGIS has taken the header row for data, as it does when a workbook's second row "
                "holds only text. Delete any row of units, or save the sheet as CSV."
            )
        elif is_unnamed and self._workbook() and not any(map(mentions, rows)):
            cause = tr(
                "QGIS has not found the header row. If a title row stands above it, delete that. "
                "If the table is on a later sheet, name it: book.xlsx|layername=Sheet2."
            )
        elif is_unnamed or len(names) == 1 or any(map(mentions, rows)):
            cause = tr(
                "QGIS has not found the header row, probably because a title row or an empty row "
                "stands above it. Delete those rows, or skip them with 'Number of header lines to "
                "discard' in 'Add Delimited Text Layer'."
            )
        else:
            cause = ""
        return InputError(f"{problem} {found} {cause}".strip())

    def check_date_system(self, name: str) -> None:
        """Refuse dates that GDAL counts from 1900 in a workbook that counts them from 1904."""
        path = self._workbook()
        if path is None:
            return
        with zipfile.ZipFile(path) as book:
            is_listed = "xl/workbook.xml" in book.namelist()
            settings = book.read("xl/workbook.xml") if is_listed else b""
        if re.search(rb"date1904=.(1|true)", settings):
            message = tr(
                "This workbook uses the 1904 date system, so QGIS reads the dates in {!r} four "
                "years early. Save the sheet as CSV, and use that."
            )
            raise InputError(message.format(name))

    def _workbook(self) -> Path | None:
        layer = input_layer(self._call, self.parameter)
        place = file_of(layer) if layer is not None and layer.storageType() == "XLSX" else None
        return place[0] if place and place[0].is_file() else None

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
