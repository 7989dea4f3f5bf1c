"""The main map and the inset, with the sights and their viewpoints."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from qgis.core import QgsCoordinateReferenceSystem, QgsMapLayer

from ...core.arrays import Floats, Integers
from ...core.tourist.backdrop import backdrop
from ...core.tourist.page_frames import Frames, PageBox
from ...core.tourist.page_plan import Arrangement, Content, Plan
from ...core.tourist.sights import Sight
from ..framework.resources import tr
from ..styles.landmarks import LABEL_POINTS, RED
from ..styles.symbols import BLUE, WHITE
from . import page_art as art
from .fonts import MILLIMETRES_PER_POINT, text_width
from .page_items import PageLayout
from .pictures import cropped_png

#: Millimetres: the longest label, the plate's rim on each side of it, and the dot on a true place.
LONGEST_LABEL, RIM, DOT = 60.0, 0.5, 1.3


def label_width(sight: Sight) -> float:
    """Millimetres to keep for a label, before the sight's number is known."""
    return _plate_width(_label(sight, 88))


def _label(sight: Sight, number: int) -> str:
    """An icon has no room for its number, so that goes before its name."""
    return f"{number} {sight.label}" if sight.picture else sight.label


def _plate_width(text: str) -> float:
    return min(text_width(text, LABEL_POINTS, bold=True), LONGEST_LABEL) + 2 * RIM


@dataclass(frozen=True)
class Maps:
    sheet: PageLayout
    sights: Sequence[Sight]
    #: Each sight's number in the index.
    numbers: Sequence[int]
    content: Content
    crs: QgsCoordinateReferenceSystem
    base: Sequence[QgsMapLayer]
    #: The photos to shade the maps by, in metres, and their photographers.
    taken: tuple[Floats, Integers] | None
    wording: Mapping[str, str]

    def draw(self, plan: Plan, frames: Frames) -> set[str]:
        """Returns what the key has to explain."""
        boxes = filter(None, (frames.main, frames.inset))
        for on, box, name in zip(plan, boxes, (tr("Main map"), tr("Inset"))):
            if self.taken is not None:
                drawing = art.shading(on.view, *backdrop(*self.taken, on.view))
                self.sheet.picture(drawing, box, tr("Shading")).setLocked(True)
            item = self.sheet.map(name, on.view, box, self.crs, self.base, self.taken is None)
            if on is plan[0] and len(plan) > 1:
                corners = on.view.to_paper(plan[1].view.bounds.reshape(2, 2)).clip(0, on.view.size)
                self.sheet.outline(_on_page(corners.ravel(), box), tr("Enlarged area"))
            self._draw_viewpoints(on, box)
            self._draw_sights(on, box)
            self.sheet.scale_bar(item, on.view, box, self.wording)
            left, top = box[0] + box[2] - 7, box[1] + 2
            self.sheet.picture(art.north_arrow(), (left, top, *art.NORTH_ARROW), tr("North arrow"))
            place = (left - 3, top + 5, art.NORTH_ARROW[0] + 6, 3.5)
            self.sheet.text(self.wording["north"], place, 7, bold=True, align="centre")
        used = {
            "inset": len(plan) > 1,
            "shading": self.taken is not None,
            "leader": any(np.isfinite(on.placed.leaders).any() for on in plan),
            "viewpoint": any(on.viewpoints.any() for on in plan),
        }
        return {name for name, is_used in used.items() if is_used}

    def _draw_viewpoints(self, on: Arrangement, frame: PageBox) -> None:
        content = self.content
        for place, sight in zip(content.viewpoints[on.viewpoints], content.viewed[on.viewpoints]):
            azimuth = np.degrees(np.arctan2(*(content.points[sight] - place)))
            box = _on_page(_square(on.view.to_paper(place), art.VIEWPOINT), frame)
            items = draw_viewpoint(self.sheet, box, azimuth, str(self.numbers[sight]))
            self.sheet.group(items, tr("Viewpoint of {}").format(self.sights[sight].label))

    def _draw_sights(self, on: Arrangement, frame: PageBox) -> None:
        sheet, placed = self.sheet, on.placed
        for sight, leader in zip(self.sights, placed.leaders):
            if np.isfinite(leader[0]):
                ends = leader.reshape(2, 2) * (1, -1) + (frame[0], frame[1] + frame[3])
                sheet.line(ends, RED, tr("Line to {}").format(sight.label))
                dot = _on_page(_square(leader[:2], DOT), frame)
                sheet.disc(dot, RED, 0.15, tr("Place of {}").format(sight.label))
        for row in np.flatnonzero(placed.drawn).tolist():
            sight, number = self.sights[row], self.numbers[row]
            body = _on_page(placed.bodies[row], frame)
            if sight.picture and placed.in_full[row]:
                items = [sheet.picture(cropped_png(sight.picture), body, sight.label)]
            else:
                points = 0.5 * body[2] / MILLIMETRES_PER_POINT
                items = [
                    sheet.disc(body, RED, 0.3, sight.label),
                    sheet.text(str(number), body, points, WHITE, bold=True, align="centre"),
                ]
            if placed.in_full[row]:
                text = _label(sight, number)
                left, top, room, height = _on_page(placed.labels[row], frame)
                width = _plate_width(text)
                # Spare room goes to the side away from the symbol.
                side = np.sign(np.round(left + room / 2 - body[0] - body[2] / 2, 3))
                plate = (left + (room - width) * (1 - side) / 2, top, width, height)
                items.append(sheet.plate(text, plate, LABEL_POINTS, LONGEST_LABEL))
            sheet.group(items, f"{number} {sight.label}")


def draw_viewpoint(sheet: PageLayout, box: PageBox, azimuth: float, number: str) -> list[Any]:
    return [
        sheet.picture(art.viewpoint(azimuth), box, tr("Viewpoint")),
        sheet.text(number, box, 4.8, BLUE, bold=True, align="centre"),
    ]


def _square(centre: Floats, side: float) -> Floats:
    return np.concatenate([centre - side / 2, centre + side / 2])


def _on_page(box: Floats, frame: PageBox) -> PageBox:
    """A box of `placement`, on the map in `frame`."""
    left, bottom, right, top = box.tolist()
    return frame[0] + left, frame[1] + frame[3] - top, right - left, top - bottom
