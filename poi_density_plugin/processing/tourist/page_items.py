"""A one-page layout that is filled by position. All lengths are millimetres from the top left."""

from __future__ import annotations

import shutil
import tempfile
from pathlib import Path
from typing import Any

from qgis.core import (
    QgsLayout,
    QgsLayoutExporter,
    QgsLayoutItemLabel,
    QgsLayoutItemMap,
    QgsLayoutItemScaleBar,
    QgsLayoutMeasurement,
    QgsLayoutPoint,
    QgsLayoutSize,
    QgsMapLayer,
    QgsProject,
    QgsRectangle,
    QgsTextFormat,
)
from qgis.PyQt.QtCore import QSize, Qt
from qgis.PyQt.QtGui import QColor

from ...core.errors import OutputError
from ...core.files import replacing
from ...core.messages import round_up
from ...core.tourist.page_plan import SCALE_BAR, View
from ..compat import keep_text_as_text, set_label_format
from ..framework.resources import tr
from ..styles.landmarks import font, text_width
from ..styles.symbols import INK, label_settings

PAPER = "#f7f1e3"
DOTS_PER_INCH = 300
#: The widest that a scale bar may be, which leaves room for its numbers.
LONGEST_BAR = SCALE_BAR[0] - 14
#: How a whole file of each format ends.
ENDINGS = {".pdf": b"%%EOF", ".svg": b"</svg>", ".png": b"IEND\xaeB`\x82"}
#: A character without width. It stops a label from reading users' text as an expression.
_JOINER = "\u2060"


class Sheet:
    """It belongs to a project of its own, so the user's is left as it was."""

    def __init__(self, size: tuple[float, float]) -> None:
        self.project = QgsProject()
        self.layout = QgsLayout(self.project)
        self.layout.initializeDefaults()
        self.layout.pageCollection().page(0).setPageSize(QgsLayoutSize(*size))

    def _add(self, item: Any, left: float, top: float, width: float, height: float) -> None:
        self.layout.addLayoutItem(item)
        item.attemptResize(QgsLayoutSize(width, height))
        item.attemptMove(QgsLayoutPoint(left, top))

    def line(
        self,
        text: str,
        place: tuple[float, float, float],
        points: float,
        colour: str = INK,
        *,
        bold: bool = False,
        right: bool = False,
    ) -> None:
        """One line at left, top and width, cut short if it is wider."""
        text = " ".join(text.split())
        while len(text) > 1 and text_width(text, points, bold) > place[2]:
            text = text[: min(-2, -len(text) // 20)] + "…"
        look = QgsTextFormat()
        look.setFont(font(bold))
        look.setSize(points)
        look.setColor(QColor(colour))
        label = QgsLayoutItemLabel(self.layout)
        label.setText(text.replace("[%", f"[{_JOINER}%").replace("$", f"${_JOINER}"))
        set_label_format(label, look)
        label.setHAlign(Qt.AlignmentFlag.AlignRight if right else Qt.AlignmentFlag.AlignLeft)
        # The spare width keeps a line that only just fits from wrapping.
        left, top, width = place
        self._add(label, left - 5 * right, top, width + 5, points * 0.6)

    def map(
        self, view: View, place: tuple[float, float], layers: list[QgsMapLayer], rim: str
    ) -> None:
        """A map with a scale bar and a north arrow. The first layer is on top and gives the CRS."""
        item, (left, top) = QgsLayoutItemMap(self.layout), place
        self._add(item, left, top, *view.size)
        item.setCrs(layers[0].crs())
        item.setLayers(layers)
        item.setExtent(QgsRectangle(*view.bounds))
        item.setBackgroundColor(QColor(PAPER))
        item.setFrameEnabled(True)
        item.setFrameStrokeColor(QColor(rim))
        item.setFrameStrokeWidth(QgsLayoutMeasurement(0.35))
        self._scale_bar(item, view, left + 2, top + view.size[1] - SCALE_BAR[1] + 1.5)
        self.line("▲", (left + view.size[0] - 6.2, top + 2, 6), 10)
        self.line(tr("N"), (left + view.size[0] - 5.9, top + 6, 6), 7.5, bold=True)

    def _scale_bar(self, item: QgsLayoutItemMap, view: View, left: float, top: float) -> None:
        # Rounding up multiplies by 2.5 at most.
        segment = round_up(LONGEST_BAR / 2 / 2.5 * view.scale)
        bar = QgsLayoutItemScaleBar(self.layout)
        bar.setStyle("Single Box")
        bar.setLinkedMap(item)
        bar.setNumberOfSegments(2)
        bar.setNumberOfSegmentsLeft(0)
        bar.setUnitsPerSegment(segment)
        bar.setMapUnitsPerScaleBarUnit(1000 if segment >= 1000 else 1)
        bar.setUnitLabel("km" if segment >= 1000 else "m")
        bar.setTextFormat(label_settings("", 6).format())
        bar.setHeight(1.2)
        bar.setLabelBarSpace(1.2)
        self._add(bar, left, top, 1, 1)
        bar.resizeToMinimumWidth()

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
