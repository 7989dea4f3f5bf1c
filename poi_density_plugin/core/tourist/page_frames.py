"""How a page is divided. A box is left, top, width and height in millimetres."""

from __future__ import annotations

import math
from dataclasses import dataclass

PageBox = tuple[float, float, float, float]

#: Millimetres: between the parts, and the index's column, heading and line.
GAP, COLUMN, HEADING, LINE = 4.0, 60.0, 7.0, 4.2
#: A column of the index for each so many millimetres of the paper's longer side is full.
PAPER_PER_LINE = 11.0


@dataclass(frozen=True)
class Frames:
    main: PageBox
    inset: PageBox | None
    index: PageBox
    columns: int


def most_sights(paper: tuple[float, float]) -> int:
    """
    >>> most_sights((210, 297)), most_sights((420, 297))
    (27, 38)
    """
    return int(max(paper) / PAPER_PER_LINE)


def divide(body: PageBox, is_upright: bool, sights: int, has_inset: bool) -> Frames:
    """The main map gets all of `body` that the inset and an index of `sights` can spare."""
    left, top, width, height = body
    right, bottom = left + width, top + height
    if is_upright and has_inset:
        half = (height - GAP) / 2
        inset = (left, bottom - half, width - COLUMN - GAP, half)
        return Frames((left, top, width, half), inset, (right - COLUMN, inset[1], COLUMN, half), 1)
    if is_upright:
        columns = round(width / (COLUMN + GAP))
        tall = HEADING + LINE * math.ceil(sights / columns)
        index = (left, bottom - tall, width, tall)
        return Frames((left, top, width, height - tall - GAP), None, index, columns)
    if has_inset:
        wide, tall = 0.45 * width, HEADING + LINE * math.ceil(sights / 2)
        inset = (right - wide, top, wide, height - tall - GAP)
        index = (right - wide, bottom - tall, wide, tall)
        return Frames((left, top, width - wide - GAP, height), inset, index, 2)
    index = (right - COLUMN, top, COLUMN, height)
    return Frames((left, top, width - COLUMN - GAP, height), None, index, 1)
