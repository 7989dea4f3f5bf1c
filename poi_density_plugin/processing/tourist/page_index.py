"""The index of the sights, and the key to the page's symbols."""

from __future__ import annotations

import math
from collections.abc import Collection, Mapping, Sequence

from ...core.tourist.page_frames import GAP, HEADING, LINE, Frames
from ...core.tourist.sights import Sight
from ..framework.resources import tr
from ..styles.landmarks import RED
from . import page_art as art
from .fonts import text_width
from .page_items import GREY, PageLayout
from .page_maps import draw_viewpoint

#: A long name shrinks from the second size to the first before it is cut.
NAME_POINTS = (5.5, 8.0)
KEY_POINTS = 6.5
#: Millimetres: a line of the key, the space between its entries, and a number in the index.
KEY_LINE, KEY_GAP, NUMBER = 4.5, 3.5, 5.0
STARS = {"three_stars": 3, "two_stars": 2, "one_star": 1}

#: The name of a phrase, and its text.
Entry = tuple[str, str]


def write_index(
    sheet: PageLayout, sights: Sequence[Sight], frames: Frames, wording: Mapping[str, str]
) -> None:
    left, top, width, height = frames.index
    rows = max(1, math.ceil(len(sights) / frames.columns))
    step = min(1.3 * LINE, (height - HEADING) / rows)
    wide = (width + GAP) / frames.columns - GAP
    counts = [f"{sight.photographers:,}" if sight.photographers else "" for sight in sights]
    count_width = max((text_width(count, 7) for count in counts), default=0) + 1.5
    heading = wording["photographers"] if any(counts) else ""
    heading_width = min(text_width(heading, 6) + 0.1, wide / 2)
    sheet.text(wording["index"], (left, top, wide - heading_width - 1, 5), 10, RED, bold=True)
    for row, (sight, count) in enumerate(zip(sights, counts)):
        x, y = left + row // rows * (wide + GAP), top + HEADING + row % rows * step
        if not row % rows:
            place = (x + wide - heading_width, top + 1.4, heading_width, 3.4)
            sheet.text(heading, place, 6, GREY, align="right")
            sheet.line([(x, top + 5.6), (x + wide, top + 5.6)], RED, tr("Rule"))
        sheet.text(str(row + 1), (x, y, NUMBER, step), 8, RED, bold=True, align="right")
        stars_left = x + wide - count_width - sight.stars * art.STAR
        room = stars_left - x - NUMBER - 2
        points = 0.99 * room / max(text_width(sight.label, 1), 1e-9)
        points = min(max(points, NAME_POINTS[0]), NAME_POINTS[1])
        sheet.text(sight.label, (x + NUMBER + 1.5, y, room, step), points)
        if sight.stars:
            _draw_stars(sheet, sight.stars, stars_left, y + step / 2)
        sheet.text(count, (x + wide - count_width, y, count_width, step), 7, GREY, align="right")


def key_entries(wording: Mapping[str, str], used: Collection[str]) -> list[Entry]:
    symbols = [name for name in ("viewpoint", "leader", "inset", "shading") if name in used]
    return [(name, wording[name]) for name in (*symbols, "stars", *STARS) if wording[name]]


def key_rows(entries: Sequence[Entry], width: float) -> list[list[Entry]]:
    """One line if that will do, and else the stars start another."""
    fits = sum(map(_width, entries)) <= width + KEY_GAP
    rows: list[list[Entry]] = [[]]
    for entry in entries:
        is_full = sum(map(_width, [*rows[-1], entry])) > width + KEY_GAP
        if rows[-1] and (is_full or (entry[0] == "stars" and not fits)):
            rows.append([])
        rows[-1].append(entry)
    return rows


def write_key(sheet: PageLayout, rows: Sequence[Sequence[Entry]], left: float, top: float) -> None:
    for number, row in enumerate(rows):
        x, y = left, top + (number + 0.5) * KEY_LINE
        for name, text in row:
            if name in STARS:
                _draw_stars(sheet, STARS[name], x, y)
            elif name == "viewpoint":
                side = art.VIEWPOINT
                draw_viewpoint(sheet, (x + 1.7 - side / 2, y - side / 2, side, side), 90, "1")
            elif name != "stars":
                sheet.picture(art.key_symbol(name), (x, y - 1.5, *art.KEY_SYMBOL), text)
            indent = _indent(name)
            room = min(text_width(text, KEY_POINTS) + 0.1, sheet.size[0] - left - x - indent)
            sheet.text(text, (x + indent, y - KEY_LINE / 2, room, KEY_LINE), KEY_POINTS)
            x += _width((name, text))


def _draw_stars(sheet: PageLayout, count: int, left: float, middle: float) -> None:
    box = (left, middle - art.STAR / 2, count * art.STAR, art.STAR)
    sheet.picture(art.stars(count), box, tr("Stars"))


def _indent(name: str) -> float:
    if name in STARS:
        return STARS[name] * art.STAR + 0.8
    return {"stars": 0, "viewpoint": 7.0}.get(name, art.KEY_SYMBOL[0] + 1)


def _width(entry: Entry) -> float:
    return _indent(entry[0]) + text_width(entry[1], KEY_POINTS) + KEY_GAP
