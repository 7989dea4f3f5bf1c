"""Text in whatever font this computer has."""

from __future__ import annotations

from collections.abc import Iterable

from qgis.PyQt.QtGui import QFont, QFontInfo, QFontMetricsF, QTextLayout

from ...core.job import Job
from ..framework.resources import tr

MILLIMETRES_PER_POINT = 25.4 / 72


def font(bold: bool = False) -> QFont:
    """The installed font that stands for the system's default."""
    face = QFont(QFontInfo(QFont()).family())
    face.setBold(bold)
    return face


def text_width(text: str, points: float, bold: bool = False) -> float:
    """Millimetres that a line takes."""
    face, pixels = font(bold), 200  # so large that hinting makes no difference
    face.setPixelSize(pixels)
    return QFontMetricsF(face).horizontalAdvance(text) / pixels * points * MILLIMETRES_PER_POINT


def shortened(text: str, width: float, points: float, bold: bool = False) -> str:
    """`text` as one line of at most `width` millimetres."""
    text = " ".join(text.split())
    while len(text) > 1 and text_width(text, points, bold) > width:
        text = text[: min(-2, -len(text) // 20)] + "…"
    return text


def warn_of_missing_letters(texts: Iterable[str], job: Job) -> None:
    if lost := [text for text in dict.fromkeys(texts) if not _can_draw(text)]:
        message = tr(
            "No installed font has all the letters of {}, so boxes will stand in. Install a font "
            "for that script, or change the text."
        )
        job.warn(message.format(", ".join(f"“{text}”" for text in lost[:5])))


def _can_draw(text: str) -> bool:
    """Qt borrows letters from any installed font, and gives glyph 0 where none has one."""
    layout = QTextLayout(" ".join(text.split()), font())
    layout.beginLayout()
    layout.createLine()
    layout.endLayout()
    return all(0 not in run.glyphIndexes() for run in layout.glyphRuns())
