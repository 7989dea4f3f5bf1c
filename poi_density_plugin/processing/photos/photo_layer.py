"""Photo records as a styled point layer, and the little that reading them needs of Qt."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from datetime import datetime
from operator import attrgetter
from typing import Any

import numpy as np
import shapely
from qgis.PyQt.QtCore import QBuffer, QByteArray
from qgis.PyQt.QtGui import QImage, QImageReader

from ...core.job import Job
from ...core.photos.record import FIELDS, Photo
from ...core.results.table import texts
from ..framework.call import Call
from ..inputs.transform import wgs84
from ..outputs.sinks import DateTimes, write_layer
from ..styles.apply import Style
from ..styles.photos import photos_style


def write_photos(
    call: Call,
    photos: Sequence[Photo],
    job: Job,
    fields: Mapping[str, type] = FIELDS,
    style: Style = photos_style,
) -> None:
    """Write OUTPUT, with a field for each of these attributes of the records."""
    columns = {
        name: _column(list(map(attrgetter(name), photos)), kind) for name, kind in fields.items()
    }
    positions = np.array([(photo.longitude, photo.latitude) for photo in photos]).reshape(-1, 2)
    points = shapely.points(np.nan_to_num(positions))
    points[np.isnan(positions[:, 0])] = None
    write_layer(call, "OUTPUT", columns, points, "Point", wgs84(), style=style, job=job)


def decode_jpeg(content: bytes) -> QImage:
    """The picture at an eighth of its size, which is far quicker to decode than the whole."""
    buffer = QBuffer()
    buffer.setData(QByteArray(content))
    reader = QImageReader(buffer, b"jpeg")
    reader.setScaledSize(reader.size() / 8)
    return reader.read()


def _column(values: list[Any], kind: type) -> Any:
    if kind is datetime:
        return DateTimes(values)
    if kind is str:
        return texts(values)
    numbers = np.array(values, float)
    return (
        numbers
        if kind is float
        else np.ma.array(np.nan_to_num(numbers), dtype=int, mask=np.isnan(numbers))
    )
