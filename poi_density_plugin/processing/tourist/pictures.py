"""Icon files, read by Qt: a user's own picture is printed without OpenCV."""

from __future__ import annotations

import numpy as np
from qgis.PyQt.QtCore import QBuffer, Qt
from qgis.PyQt.QtGui import QImage, QImageReader

from ...core.tourist.sights import Picture

#: Pixels: more than the largest icon needs at 300 dots to the inch.
LONGEST_SIDE = 640


def read_picture(path: str) -> Picture | None:
    """None if the file is no picture, or an empty one."""
    image = _load(path)
    if image.isNull():
        return None
    image = image.convertToFormat(QImage.Format.Format_RGBA8888)
    data = np.frombuffer(image.constBits().asstring(image.sizeInBytes()), np.uint8)
    is_seen = data[3::4].reshape(image.height(), image.width()) > 0
    if not is_seen.any():
        return None
    wide, tall = (
        float(np.abs(2 * np.flatnonzero(line) + 1 - len(line)).max() + 1) / image.width()
        for line in (is_seen.any(axis=0), is_seen.any(axis=1))
    )
    return Picture(path, (wide, tall))


def cropped_png(picture: Picture) -> bytes:
    """The picture without its transparent margins."""
    image, file = _load(picture.path), QBuffer()
    wide, tall = (round(share * image.width()) for share in picture.shape)
    left, top = (image.width() - wide) // 2, (image.height() - tall) // 2
    image.copy(left, top, wide, tall).save(file, "PNG")
    return bytes(file.data())


def _load(path: str) -> QImage:
    reader = QImageReader(path)
    reader.setAutoTransform(True)
    size = reader.size()
    if max(size.width(), size.height()) > LONGEST_SIDE or reader.format() == b"svg":
        keeping = Qt.AspectRatioMode.KeepAspectRatio
        reader.setScaledSize(size.scaled(LONGEST_SIDE, LONGEST_SIDE, keeping))
    return reader.read()
