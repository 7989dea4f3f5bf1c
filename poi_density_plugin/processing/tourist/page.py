"""The printed tourist map: a title, the whole area, an inset, an index and the credits."""

from __future__ import annotations

from collections.abc import Sequence
from itertools import compress
from pathlib import Path

import numpy as np
from qgis.core import QgsCoordinateReferenceSystem, QgsMapLayer

from ...core.arrays import Floats
from ...core.errors import InputError
from ...core.files import require_writable
from ...core.geodesy import Frame
from ...core.observations import Observations
from ...core.tourist.backdrop import backdrop
from ...core.tourist.labels import as_title
from ...core.tourist.page_plan import plan_page
from ...core.tourist.sights import Sight, positions
from ..framework.call import Call
from ..framework.resources import tr
from ..styles.landmarks import RED, text_width
from ..styles.symbols import BLUE, INK
from .page_credits import CREDIT_POINTS, credit_lines, wrap, write_credits
from .page_items import ENDINGS, Sheet
from .page_layers import backdrop_layers, outline_layer, sight_layers
from .parameters import PAPERS
from .sight_layer import symbols_of

GREY, GOLD = "#666666", "#c98a12"
#: Millimetres: the page's margin, the title's height, the gap between parts, the index's width,
#: and the height of a line of the index and of the small print.
MARGIN, HEADER, GAP, INDEX = 12.0, 20.0, 4.0, 56.0
INDEX_LINE, CREDIT_LINE = 4.3, 2.5
#: A long title shrinks from the second size to the first before it is cut.
TITLE_POINTS = (12.0, 28.0)
#: The importance that earns one, two and three stars in the index.
STARS = (0.1, 0.2, 0.4)
#: Metres from the first sight. Beyond them one scale bar would be over 2% wrong.
FURTHEST_SIGHT = 2_000_000


def page_path(call: Call) -> Path:
    path = Path(call.value("FileOutput", "MAP"))
    if path.suffix.lower() not in ENDINGS:
        raise InputError(tr("MAP must end in .pdf, .svg or .png, but it is {}.").format(path.name))
    require_writable(path)  # QGIS counts a background task as done even if its page then fails
    return path


def print_page(call: Call, path: Path, sights: Sequence[Sight], photos: Observations) -> None:
    """Write MAP. Layouts and the project's layers may only be touched from the main thread."""
    paper, base = PAPERS[call.text("PAPER")], call.value("LayerList", "BASE_LAYERS")
    wide, tall = paper[0] - 2 * MARGIN, paper[1] - 2 * MARGIN - HEADER - 2 * GAP
    ranks = _near_the_first(sights)[: int(tall / 2 / INDEX_LINE) - 1]
    chosen = {rank: sights[rank - 1] for rank in ranks}
    credits_file = path.with_name(f"{path.stem}-credits.txt")
    credits, needs_file = credit_lines(list(chosen.values()), wide, credits_file)
    small_print = [*wrap(_source_note(base), wide), *credits]
    map_height = (tall - CREDIT_LINE * len(small_print)) / 2
    tops = MARGIN + HEADER + np.arange(3) * (map_height + GAP)

    sheet = Sheet(paper)
    sizes = np.array([(wide, map_height), (wide - INDEX - GAP, map_height)])
    shown = _draw_maps(sheet, chosen, photos, base, sizes, tops)
    _write_header(sheet, call, sights[0], photos, wide)
    _write_index(sheet, shown, MARGIN + wide - INDEX, tops[1], map_height)
    for number, line in enumerate(small_print):
        sheet.line(line, (MARGIN, tops[2] + number * CREDIT_LINE, wide), CREDIT_POINTS, GREY)
    sheet.save(path)
    call.results["MAP"] = str(path)
    if needs_file:
        write_credits(list(chosen.values()), credits_file)
        call.job.warn(tr("The credits do not fit the page. Keep {} with it.").format(credits_file))
    if len(shown) < len(sights):
        message = tr("The page shows {} of the {} landmarks: it has no room for the others.")
        call.job.log(message.format(len(shown), len(sights)))


def _near_the_first(sights: Sequence[Sight]) -> list[int]:
    """The ranks of the sights that can share a page with the first."""
    longitude, latitude = positions(sights)
    away = np.hypot(*Frame(longitude[0], latitude[0]).project(longitude, latitude))
    return (np.flatnonzero(away <= FURTHEST_SIGHT) + 1).tolist()


def _draw_maps(
    sheet: Sheet,
    ranked: dict[int, Sight],
    photos: Observations,
    base: Sequence[QgsMapLayer],
    sizes: Floats,
    tops: Floats,
) -> dict[int, Sight]:
    """Add the main map and the inset, and return the sights that are on either."""
    sights = list(ranked.values())
    frame = Frame.around(*positions(sights))
    origin = f"+lat_0={frame.latitude:.9f} +lon_0={frame.longitude:.9f}"
    crs = QgsCoordinateReferenceSystem.fromProj(f"+proj=stere {origin} +datum=WGS84 +units=m")
    points = np.column_stack(frame.project(*positions(sights)))
    importance = np.array([sight.importance for sight in sights])
    main, inset = plan_page(points, importance, symbols_of(sights), *sizes)
    taken = np.column_stack(frame.project(photos.longitude, photos.latitude))
    for arranged, top, rim, extra in (
        (main, tops[0], INK, [outline_layer(inset.view, crs)]),
        (inset, tops[1], BLUE, []),
    ):
        own = [*sight_layers(ranked, points, arranged, crs), *extra]
        own += [] if base else backdrop_layers(*backdrop(taken, photos.user, arranged.view), crs)
        sheet.project.addMapLayers(own)
        sheet.map(arranged.view, (MARGIN, top), [*own, *base], rim)
    return dict(compress(ranked.items(), main.drawn | inset.drawn))


def _source_note(base: Sequence[QgsMapLayer]) -> str:
    note = tr("The lower map enlarges the blue frame. A red line leads to a sight's true place.")
    if not base:
        return f"{note} {tr('Shading and fine dots show where photos were taken.')}"
    sources = ["; ".join(layer.metadata().rights()) or layer.name() for layer in base]
    return f"{note} {tr('Base map: {}.').format(', '.join(dict.fromkeys(sources)))}"


def _write_header(
    sheet: Sheet, call: Call, first: Sight, photos: Observations, wide: float
) -> None:
    region = first.landmark.region_tags
    title = call.text("TITLE") or (as_title(region[0]) if region else tr("Tourist map"))
    points = np.clip(0.99 * wide / max(text_width(title, 1, bold=True), 1e-9), *TITLE_POINTS)
    sheet.line(title, (MARGIN, MARGIN + 10 - 0.4 * points, wide), points, RED, bold=True)
    summary = tr("The most photographed sights, from {:,} photos").format(len(photos))
    if 1 < (people := len(np.unique(photos.user))) < len(photos):
        summary = tr("{} by {:,} people").format(summary, people)
    sheet.line(summary, (MARGIN, MARGIN + 12.5, wide), 9.5, GREY)


def _write_index(
    sheet: Sheet, ranked: dict[int, Sight], left: float, top: float, height: float
) -> None:
    sheet.line(tr("Top sights"), (left, top - 0.5, INDEX), 10, RED, bold=True)
    step = min(1.3 * INDEX_LINE, (height - 6) / len(ranked))
    for row, (rank, sight) in enumerate(ranked.items()):
        y, stars = top + 6.5 + row * step, sum(sight.importance >= least for least in STARS)
        sheet.line(str(rank), (left, y, 6), 8, RED, bold=True, right=True)
        sheet.line(sight.label, (left + 8, y, INDEX - 17), 8)
        sheet.line("★" * stars, (left, y, INDEX), 8, GOLD, right=True)
