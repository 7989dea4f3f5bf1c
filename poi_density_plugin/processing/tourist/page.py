"""The printed tourist map: a title, the whole area, an inset, an index, a key and the credits."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache
from pathlib import Path

import numpy as np
import shapely
from qgis.core import QgsCoordinateReferenceSystem, QgsMapLayer

from ...core.arrays import Floats, Integers
from ...core.errors import InputError
from ...core.geodesy import Frame
from ...core.tourist.labels import as_title
from ...core.tourist.page_frames import Frames, PageBox, divide, most_sights
from ...core.tourist.page_plan import (
    Content,
    Plan,
    choose_sights,
    inset_helps,
    plan_one_map,
    plan_two_maps,
)
from ...core.tourist.placement import Symbols
from ...core.tourist.sights import Sight, positions
from ..framework.call import Call
from ..framework.resources import tr
from ..styles.landmarks import RED
from .fonts import text_width, warn_of_missing_letters
from .page_credits import CREDIT_POINTS, credit_lines, wrap, write_credits
from .page_index import KEY_LINE, key_entries, key_rows, write_index, write_key
from .page_items import GREY, PageLayout
from .page_maps import Maps, label_width
from .page_settings import PageSettings

#: Millimetres: the page's margin, the title's height, and a line of small print.
MARGIN, HEADER, CREDIT_LINE = 11.0, 19.0, 2.5
#: A long title shrinks from the second size to the first before it is cut.
TITLE_POINTS = (12.0, 28.0)
#: Metres from the first sight. Beyond them one scale bar would be over 2% wrong.
FURTHEST_SIGHT = 2_000_000
#: A page shows so many viewpoints of a sight at most, and has so many lines for notes.
VIEWPOINTS_SHOWN, NOTE_LINES = 3, 12


@dataclass(frozen=True)
class Photos:
    """Where photos were taken, and by whom."""

    longitude: Floats
    latitude: Floats
    user: Integers


class Page:
    """It can be made in any thread, and published in the main one."""

    def __init__(
        self,
        settings: PageSettings,
        sights: Sequence[Sight],
        photos: Photos | None,
        region: str | None,
        most: int | None = None,
    ) -> None:
        """`sights` come in the index's order. `region` is the tag that names the whole area."""
        self.settings, self.photos, self.region = settings, photos, region
        self.offered = len(sights)
        room = most_sights(settings.paper)
        self.sights = _on_the_page(
            sights[:most] if settings.extent is None else sights,
            settings.extent,
            min(most or room, room),
        )
        shown = positions(self.sights) if settings.extent is None else settings.extent
        self.frame = Frame.around(*shown)
        ranked = [
            (turn, number, place)
            for number, sight in enumerate(self.sights)
            for turn, place in enumerate(sight.viewpoints[:VIEWPOINTS_SHOWN])
        ]
        ranked.sort()
        self.content = Content(
            self._metres(positions(self.sights)),
            np.array([sight.prominence for sight in self.sights]),
            Symbols.of(self.sights, np.array([label_width(sight) for sight in self.sights])),
            self._metres(np.reshape([place for *_, place in ranked], (-1, 2)).T),
            np.array([number for _, number, _ in ranked], int),
            *(
                None if outline is None else self._metres(outline)
                for outline in (settings.extent, settings.inset_extent)
            ),
        )
        inset = self.content.inset_extent
        if inset is not None and not _within(self.content.points, inset).any():
            raise InputError(tr("None of the page's sights lies in INSET_EXTENT."))

    def _metres(self, degrees: Floats) -> Floats:
        return np.column_stack(self.frame.project(*degrees))

    def publish(self, call: Call) -> None:
        """Write MAP and LAYOUT, and open the layout, as far as each is wanted."""
        settings, base = self.settings, call.value("LayerList", "BASE_LAYERS")
        title = call.text("TITLE") or as_title(self.region or "") or tr("Tourist map")
        beside = settings.page or settings.template
        credits_file = beside and beside.with_name(f"{beside.stem}-credits.txt")
        wide = settings.paper[0] - 2 * MARGIN
        credits, is_cut = credit_lines(self.sights, wide, settings.wording, credits_file)
        small_print = [*wrap(self._notes(base), wide), *credits]
        if len(small_print) - len(credits) > NOTE_LINES:
            message = tr("The note and the base map's rights need over {} lines. Shorten them.")
            raise InputError(message.format(NOTE_LINES))

        sheet = PageLayout(settings.paper, title)
        self._write_header(sheet, title, call.text("SUBTITLE") or self._summary())
        top = settings.paper[1] - MARGIN - CREDIT_LINE * len(small_print)
        for number, line in enumerate(small_print):
            box = (MARGIN, top + number * CREDIT_LINE, wide, CREDIT_LINE)
            sheet.text(line, box, CREDIT_POINTS, GREY)
        shown = self._draw_body(sheet, base, top)

        warn_of_missing_letters(sheet.texts, call.job)
        if settings.page:
            sheet.save(settings.page)
            call.results["MAP"] = str(settings.page)
        if settings.template:
            sheet.save_template(settings.template)
            call.results["LAYOUT"] = str(settings.template)
        if settings.opens:
            name = sheet.open_in(call.context.project())
            call.job.log(tr("The layout “{}” is in the project.").format(name))
        self._report(call, shown, is_cut, credits_file)

    def _report(self, call: Call, shown: int, is_cut: bool, credits_file: Path | None) -> None:
        if is_cut and credits_file:
            write_credits(self.sights, credits_file)
            message = tr("The credits do not fit the page. Keep {} with it.")
            call.job.warn(message.format(credits_file))
        elif is_cut:
            call.job.warn(tr("The credits do not fit the page. Set MAP to get them in a file."))
        if shown < self.offered:
            message = tr("The page shows {} of the {} landmarks: it has no room for the others.")
            call.job.log(message.format(shown, self.offered))

    def _draw_body(self, sheet: PageLayout, base: Sequence[QgsMapLayer], bottom: float) -> int:
        """The maps, the index and the key, down to `bottom`. Returns how many sights they show."""
        wording, wide = self.settings.wording, self.settings.paper[0] - 2 * MARGIN
        photos = None if base else self.photos
        possible = {"leader", "inset", "viewpoint"} | ({"shading"} if photos else set())
        key_top = bottom - KEY_LINE * len(key_rows(key_entries(wording, possible), wide)) - 1
        frames, plan = self._plan((MARGIN, MARGIN + HEADER, wide, key_top - MARGIN - HEADER - 2))
        is_shown = np.any([each.placed.drawn for each in plan], axis=0)

        origin = f"+lat_0={self.frame.latitude:.9f} +lon_0={self.frame.longitude:.9f}"
        crs = QgsCoordinateReferenceSystem.fromProj(f"+proj=stere {origin} +datum=WGS84 +units=m")
        taken = None
        if photos:
            taken = self._metres(np.array([photos.longitude, photos.latitude])), photos.user
        numbers = np.cumsum(is_shown).tolist()
        maps = Maps(sheet, self.sights, numbers, self.content, crs, base, taken, wording)
        used = maps.draw(plan, frames)
        listed = [sight for sight, is_on in zip(self.sights, is_shown) if is_on]
        write_index(sheet, listed, frames, wording)
        write_key(sheet, key_rows(key_entries(wording, used), wide), MARGIN, key_top)
        return len(listed)

    def _plan(self, body: PageBox) -> tuple[Frames, Plan]:
        is_upright = self.settings.paper[0] < self.settings.paper[1]
        one, two = (divide(body, is_upright, len(self.sights), inset) for inset in (False, True))
        sizes = [np.array(box[2:]) for box in (two.main, two.inset) if box]
        with_inset = cache(lambda: plan_two_maps(self.content, *sizes))
        if self.settings.inset != "always":
            alone = plan_one_map(self.content, np.array(one.main[2:]))
            if self.settings.inset == "never" or not inset_helps(self.content, alone, with_inset):
                return one, alone
        return two, with_inset()

    def _notes(self, base: Sequence[QgsMapLayer]) -> str:
        wording = self.settings.wording
        sources = ["; ".join(layer.metadata().rights()) or layer.name() for layer in base]
        source = f"{wording['base_map']} {', '.join(dict.fromkeys(sources))}." if base else ""
        return f"{source} {wording['note']}"

    def _summary(self) -> str:
        if self.photos is None:
            return tr("The most photographed sights")
        count, people = len(self.photos.user), len(np.unique(self.photos.user))
        summary = tr("The most photographed sights, from {:,} photos").format(count)
        return tr("{} by {:,} people").format(summary, people) if 1 < people < count else summary

    def _write_header(self, sheet: PageLayout, title: str, subtitle: str) -> None:
        wide = self.settings.paper[0] - 2 * MARGIN
        points = np.clip(0.99 * wide / max(text_width(title, 1, bold=True), 1e-9), *TITLE_POINTS)
        sheet.text(title, (MARGIN, MARGIN - 1, wide, 12), float(points), RED, bold=True)
        sheet.text(subtitle, (MARGIN, MARGIN + 11.5, wide, 5), 9.5, GREY)


def _on_the_page(sights: Sequence[Sight], extent: Floats | None, most: int) -> list[Sight]:
    """The sights in `extent`, or else those that can share a page with the first."""
    degrees = positions(sights)
    frame = Frame(*degrees[:, 0]) if extent is None else Frame.around(*extent)
    points = np.column_stack(frame.project(*degrees))
    if extent is None:
        is_on = np.linalg.norm(points, axis=1) <= FURTHEST_SIGHT
    else:
        outline = np.column_stack(frame.project(*extent))
        if not (np.linalg.norm(outline, axis=1) <= FURTHEST_SIGHT).all():
            raise InputError(tr("EXTENT is too large for one scale bar: 4,000 km is the most."))
        is_on = _within(points, outline)
    if not is_on.any():
        raise InputError(tr("None of the {} landmarks lies in EXTENT.").format(len(sights)))
    rows = np.flatnonzero(is_on)
    rows = rows[choose_sights(points[rows], most)] if extent is None else rows[:most]
    return [sights[row] for row in rows.tolist()]


def _within(points: Floats, outline: Floats) -> np.ndarray:
    """With a metre to spare, since a layer's own extent runs through its outermost points."""
    return shapely.distance(shapely.multipoints(outline).convex_hull, shapely.points(points)) <= 1
