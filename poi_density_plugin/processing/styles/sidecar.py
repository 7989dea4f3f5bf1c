"""The ``.qml`` file that QGIS opens a layer with. It serves every file of the same base name.

Ours holds a mark, which QGIS drops when the user saves a style over it. One without is the user's.
"""

from __future__ import annotations

from pathlib import Path

from qgis.core import QgsMapLayer, QgsRasterLayer, QgsVectorFileWriter
from qgis.PyQt.QtXml import QDomDocument

from ...core.errors import OutputError
from ...core.files import replacing
from ..framework.resources import tr

MARK = "poi-density"
#: The element that holds a raster's look. A vector layer ignores it, and a raster most others.
RASTER_PART = "pipe"
RASTERS = ("tif", "tiff", "vrt", "img", "asc", "jp2", "jpg", "png")


def store_style(layer: QgsMapLayer, path: Path) -> None:
    """Save the style of `layer`, whose file is `path`, unless that would restyle another layer."""
    sidecar, is_raster = path.with_suffix(".qml"), isinstance(layer, QgsRasterLayer)
    old = _read_ours(sidecar)
    if old is None and sidecar.exists():
        raise OutputError(tr("{} is not this plugin's, and is left as it is.").format(sidecar))
    if other := _namesake(path, is_raster):
        raise OutputError(tr("{} would restyle {} as well.").format(sidecar, other.name))
    new = QDomDocument()
    layer.exportNamedStyle(new)
    new.documentElement().appendChild(new.createElement(MARK))
    if old is not None:
        vector, raster = (old, new) if is_raster else (new, old)
        if not vector.documentElement().firstChildElement("renderer-v2").isNull():
            new = _joined(vector, raster)
    with replacing(sidecar) as draft:
        draft.write_bytes(bytes(new.toByteArray(2)))


def own_style(path: Path) -> list[Path]:
    """The style beside `path`, if we wrote it and it serves no other file."""
    sidecar = path.with_suffix(".qml")
    is_own = _read_ours(sidecar) is not None and not _namesake(path, False)
    return [sidecar] if is_own else []


def _read_ours(sidecar: Path) -> QDomDocument | None:
    document = QDomDocument()
    try:
        document.setContent(sidecar.read_bytes())
    except OSError:
        return None
    return None if document.documentElement().firstChildElement(MARK).isNull() else document


def _namesake(path: Path, is_raster: bool) -> Path | None:
    """Another raster, or another vector layer, of the same base name."""
    endings = RASTERS if is_raster else QgsVectorFileWriter.supportedFormatExtensions()
    others = [f".{ending}" for ending in endings if ending != path.suffix[1:].lower()]
    # Listing the folder instead would be slow where it holds thousands of rasters.
    files = map(path.with_suffix, others + [ending.upper() for ending in others])
    return next(filter(Path.exists, files), None)


def _joined(vector: QDomDocument, raster: QDomDocument) -> QDomDocument:
    root, part = vector.documentElement(), raster.documentElement().firstChildElement(RASTER_PART)
    if not part.isNull():
        root.removeChild(root.firstChildElement(RASTER_PART))
        root.appendChild(vector.importNode(part, True))
    return vector
