"""A one-page layout that is filled by position. All lengths are millimetres from the top left."""

from __future__ import annotations

import base64
import shutil
import tempfile
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

import qgis.utils
from qgis.core import (
    QgsCoordinateReferenceSystem,
    QgsFillSymbol,
    QgsLayoutExporter,
    QgsLayoutItemLabel,
    QgsLayoutItemMap,
    QgsLayoutItemPicture,
    QgsLayoutItemPolyline,
    QgsLayoutItemScaleBar,
    QgsLayoutItemShape,
    QgsLayoutMeasurement,
    QgsLayoutObject,
    QgsLayoutPoint,
    QgsLayoutSize,
    QgsLineSymbol,
    QgsMapLayer,
    QgsPrintLayout,
    QgsProject,
    QgsReadWriteContext,
    QgsRectangle,
    QgsTextFormat,
)
from qgis.PyQt.QtCore import QPointF, QSize, Qt
from qgis.PyQt.QtGui import QColor, QPolygonF
from qgis.PyQt.QtXml import QDomDocument

from ...core.errors import OutputError
from ...core.files import replacing
from ...core.messages import round_up
from ...core.tourist.page_frames import PageBox
from ...core.tourist.page_plan import SCALE_BAR, MapView
from ..compat import keep_text_as_text, set_label_format
from ..framework.resources import tr
from ..styles.symbols import INK, WHITE, define, label_settings
from .fonts import font, shortened
from .page_art import PAPER

GREY = "#5f5f5f"
DOTS_PER_INCH = 300
#: The widest that a scale bar may be, which leaves room for its numbers.
LONGEST_BAR = SCALE_BAR[0] - 10
#: How a whole file of each format ends.
ENDINGS = {".pdf": b"%%EOF", ".svg": b"</svg>", ".png": b"IEND\xaeB`\x82"}
#: A character without width. It stops a label from reading users' text as an expression.
_JOINER = "\u2060"
#: Millimetres added to a label's width, which keep a line that only just fits from wrapping.
_SPARE = 2.0
#: Qt's flag, and the share of the spare width that lies to the left.
_ALIGNMENTS = {
    "left": (Qt.AlignmentFlag.AlignLeft, 0.0),
    "centre": (Qt.AlignmentFlag.AlignHCenter, 0.5),
    "right": (Qt.AlignmentFlag.AlignRight, 1.0),
}


class PageLayout:
    """It belongs to a project of its own, so the user's is left as it was.

    Only base maps are layers. All else is an item, which a user can drag and a template can hold.
    """

    def __init__(self, size: tuple[float, float], name: str) -> None:
        self.size, self.project = size, QgsProject()
        self.layout = QgsPrintLayout(self.project)
        self.layout.undoStack().blockCommands(True)
        self.layout.initializeDefaults()
        self.layout.setName(name)
        self.layout.pageCollection().page(0).setPageSize(QgsLayoutSize(*size))
        #: All that is written on it.
        self.texts: list[str] = []

    def _add(self, item: Any, box: PageBox, name: str = "") -> Any:
        item.attemptResize(QgsLayoutSize(*box[2:]))
        item.attemptMove(QgsLayoutPoint(*box[:2]))
        item.setId(name)
        self.layout.addLayoutItem(item)
        return item

    def group(self, items: Sequence[Any], name: str) -> None:
        if len(items) > 1:
            self.layout.groupItems(items).setId(name)

    def text(
        self,
        text: str,
        box: PageBox,
        points: float,
        colour: str = INK,
        *,
        bold: bool = False,
        align: str = "left",
    ) -> Any:
        """One line at the middle height of `box`, cut short if it is wider. None if it is empty."""
        left, top, width, height = box
        if not (text := shortened(text, width, points, bold)):
            return None
        flag, share = _ALIGNMENTS[align]
        label = self._label(text, points, colour, bold, flag)
        return self._add(label, (left - share * _SPARE, top, width + _SPARE, height))

    def plate(self, text: str, box: PageBox, points: float, longest: float) -> Any:
        """A name on a pale plate, which reads over any base map."""
        text = shortened(text, longest, points, bold=True)
        label = self._label(text, points, INK, True, Qt.AlignmentFlag.AlignHCenter)
        label.setBackgroundEnabled(bool(text))
        label.setBackgroundColor(QColor(255, 255, 255, 205))
        return self._add(label, box)

    def _label(self, text: str, points: float, colour: str, bold: bool, flag: Any) -> Any:
        self.texts.append(text)
        look = QgsTextFormat()
        look.setFont(font(bold))
        look.setSize(points)
        look.setColor(QColor(colour))
        label = QgsLayoutItemLabel(self.layout)
        label.setText(text.replace("[%", f"[{_JOINER}%").replace("$", f"${_JOINER}"))
        set_label_format(label, look)
        label.setHAlign(flag)
        label.setVAlign(Qt.AlignmentFlag.AlignVCenter)
        return label

    def picture(self, file: bytes, box: PageBox, name: str) -> Any:
        """The bytes of an SVG or PNG file."""
        item, formats = QgsLayoutItemPicture(self.layout), QgsLayoutItemPicture.Format
        self._add(item, box, name)
        kind = formats.FormatSVG if file.startswith(b"<svg") else formats.FormatRaster
        item.setPicturePath(f"base64:{base64.b64encode(file).decode()}", kind)
        return item

    def disc(self, box: PageBox, colour: str, rim: float, name: str) -> Any:
        look = {"color": colour, "outline_color": WHITE, "outline_width": str(rim)}
        return self._shape(QgsLayoutItemShape.Shape.Ellipse, look, box, name)

    def outline(self, box: PageBox, name: str) -> Any:
        look = {"style": "no", "outline_color": INK, "outline_width": "0.3", "joinstyle": "miter"}
        return self._shape(QgsLayoutItemShape.Shape.Rectangle, look, box, name)

    def _shape(self, kind: Any, look: dict[str, str], box: PageBox, name: str) -> Any:
        item = QgsLayoutItemShape(self.layout)
        item.setShapeType(kind)
        item.setSymbol(QgsFillSymbol.createSimple(look))
        return self._add(item, box, name)

    def line(self, ends: Any, colour: str, name: str) -> None:
        item = QgsLayoutItemPolyline(QPolygonF([QPointF(*end) for end in ends]), self.layout)
        item.setSymbol(QgsLineSymbol.createSimple({"line_color": colour, "line_width": "0.2"}))
        item.setId(name)
        self.layout.addLayoutItem(item)

    def map(
        self,
        name: str,
        view: MapView,
        box: PageBox,
        crs: QgsCoordinateReferenceSystem,
        layers: Sequence[QgsMapLayer],
        is_opaque: bool,
    ) -> QgsLayoutItemMap:
        """The first layer is on top. It is locked, since the sights would not follow it."""
        item = self._add(QgsLayoutItemMap(self.layout), box, name)
        item.setCrs(crs)
        item.setKeepLayerSet(True)
        item.setLayers(layers)
        if not layers:  # an empty list would stand for all that the project shows
            define(item, {QgsLayoutObject.DataDefinedProperty.MapLayers: "'|'"})
        item.setExtent(QgsRectangle(*view.bounds))
        item.setBackgroundEnabled(is_opaque)
        item.setBackgroundColor(QColor(PAPER))
        item.setFrameEnabled(True)
        item.setFrameStrokeColor(QColor(INK))
        item.setFrameStrokeWidth(QgsLayoutMeasurement(0.3))
        item.setLocked(True)
        return item

    def scale_bar(
        self, item: QgsLayoutItemMap, view: MapView, box: PageBox, wording: Mapping[str, str]
    ) -> None:
        # Rounding up multiplies by 2.5 at most.
        segment = round_up(LONGEST_BAR / 2 / 2.5 * view.scale)
        look = label_settings("", 6).format()
        look.setFont(font())
        bar = QgsLayoutItemScaleBar(self.layout)
        bar.setStyle("Single Box")
        bar.setLinkedMap(item)
        bar.setNumberOfSegments(2)
        bar.setNumberOfSegmentsLeft(0)
        bar.setUnitsPerSegment(segment)
        bar.setMapUnitsPerScaleBarUnit(1000 if segment >= 1000 else 1)
        bar.setUnitLabel(wording["kilometres" if segment >= 1000 else "metres"])
        bar.setTextFormat(look)
        bar.setHeight(1.2)
        bar.setLabelBarSpace(1.2)
        self._add(bar, (box[0] + 2, box[1] + box[3] - SCALE_BAR[1] + 2.5, 1, 1))
        bar.resizeToMinimumWidth()

    def _template(self) -> QDomDocument:
        document = QDomDocument()
        document.appendChild(self.layout.writeXml(document, QgsReadWriteContext()))
        return document

    def save_template(self, path: Path) -> None:
        with replacing(path) as draft:
            draft.write_bytes(bytes(self._template().toByteArray(1)))

    def open_in(self, project: QgsProject) -> str:
        """Add a copy to `project` and show it, if this is the desktop. Returns its name there."""
        manager, layout = project.layoutManager(), QgsPrintLayout(project)
        layout.loadFromTemplate(self._template(), QgsReadWriteContext())
        name, number = self.layout.name(), 1
        while manager.layoutByName(name):  # an earlier one may hold the user's edits
            number += 1
            name = f"{self.layout.name()} {number}"
        layout.setName(name)
        manager.addLayout(layout)
        if qgis.utils.iface is not None and project is QgsProject.instance():
            qgis.utils.iface.openLayoutDesigner(layout)
        return name

    def save(self, path: Path) -> None:
        """As PDF, SVG or PNG, by the extension. A failure leaves an older file in place."""
        with tempfile.TemporaryDirectory() as folder, replacing(path) as draft:
            page = Path(folder, f"page{path.suffix.lower()}")
            if not (self._export(page) and _is_whole(page)):
                message = tr("Could not write {}: the page is incomplete. Is the disk full?")
                raise OutputError(message.format(path))
            shutil.copyfile(page, draft)

    def _export(self, page: Path) -> bool:
        exporter = QgsLayoutExporter(self.layout)
        if page.suffix == ".png":  # `exportToImage` would have GDAL complain of georeferencing it
            return exporter.renderPageToImage(0, QSize(), DOTS_PER_INCH).save(str(page))
        if page.suffix == ".pdf":
            export, settings = exporter.exportToPdf, QgsLayoutExporter.PdfExportSettings()
        else:
            export, settings = exporter.exportToSvg, QgsLayoutExporter.SvgExportSettings()
        settings.dpi, settings.exportMetadata = DOTS_PER_INCH, False
        keep_text_as_text(settings)
        return export(str(page), settings) == QgsLayoutExporter.ExportResult.Success


def _is_whole(page: Path) -> bool:
    """QGIS reports success for a PDF or SVG that a full disk cut short."""
    return page.read_bytes().rstrip().endswith(ENDINGS[page.suffix])
