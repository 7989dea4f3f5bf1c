"""Small drawings as SVG, in millimetres. They need no font, and a layout can hold them itself."""

from __future__ import annotations

from collections.abc import Sequence

import numpy as np
import shapely

from ...core.arrays import Floats
from ...core.tourist.page_plan import MapView
from ..styles.landmarks import RED
from ..styles.symbols import BLUE, INK, WHITE

PAPER, GOLD, DOTS = "#f8f3e7", "#c98a12", "#b39d73"
#: From where few people took photos to where most did.
SHADE_COLOURS = ("#f2e9d2", "#ecddb9", "#e6ce9e", "#e0bc82")
#: The side of a star's square, and of a viewpoint's.
STAR, VIEWPOINT = 2.7, 9.0
NORTH_ARROW = (3.6, 5.0)
KEY_SYMBOL = (5.0, 3.0)


def _svg(size: Sequence[float], body: str) -> bytes:
    width, height = size
    head = f'width="{width:.2f}mm" height="{height:.2f}mm" viewBox="0 0 {width:.2f} {height:.2f}"'
    return f'<svg xmlns="http://www.w3.org/2000/svg" {head}>{body}</svg>'.encode()


def _ring(points: Floats) -> str:
    return "M" + " ".join(f"{x:.2f},{y:.2f}" for x, y in points.tolist()) + "z"


def stars(count: int) -> bytes:
    turns = np.arange(10) * np.pi / 5
    star = np.resize([0.48, 0.2], 10)[:, None] * np.column_stack([np.sin(turns), -np.cos(turns)])
    path = "".join(_ring(STAR * (star + np.array([each + 0.5, 0.52]))) for each in range(count))
    return _svg((count * STAR, STAR), f'<path fill="{GOLD}" d="{path}"/>')


def north_arrow() -> bytes:
    dart = "M1.8,.3 3.4,4.8 1.8,3.7 .2,4.8z"
    path = f'<path fill="{INK}" stroke="{WHITE}" stroke-width=".2" d="{dart}"/>'
    return _svg(NORTH_ARROW, path)


def viewpoint(azimuth: float) -> bytes:
    """A disc for a number, with a fan that opens towards the sight."""
    return _svg(
        (VIEWPOINT, VIEWPOINT),
        f'<g transform="translate(4.5 4.5) rotate({azimuth:.0f})" stroke="{BLUE}">'
        f'<path fill="{BLUE}" fill-opacity=".4" stroke="none" d="M0,0 -2,-3.8 Q0,-4.8 2,-3.8z"/>'
        f'<circle r="1.55" fill="{WHITE}" stroke-width=".3"/></g>',
    )


def key_symbol(name: str) -> bytes:
    bodies = {
        "leader": f'<path stroke="{RED}" stroke-width=".2" d="M1,1.5H5"/>'
        f'<circle cx="1" cy="1.5" r=".6" fill="{RED}"/>',
        "inset": f'<path fill="none" stroke="{INK}" stroke-width=".3" d="M.3,.3H4.7V2.7H.3z"/>',
        "shading": "".join(
            f'<rect x="{1.25 * step}" width="1.25" height="3" fill="{colour}"/>'
            for step, colour in enumerate(SHADE_COLOURS)
        ),
    }
    return _svg(KEY_SYMBOL, bodies[name])


def shading(view: MapView, dots: Floats, areas: Sequence[shapely.Geometry]) -> bytes:
    """The `backdrop` of a view."""

    def on_paper(points: Floats) -> Floats:
        return (view.to_paper(points) * (1, -1) + (0, view.size[1])).clip(0, view.size)

    parts = [f'<rect width="{view.size[0]:.2f}" height="{view.size[1]:.2f}" fill="{PAPER}"/>']
    for area, colour in zip(areas, SHADE_COLOURS):
        rings = shapely.get_rings(shapely.get_parts(area.simplify(0.03 * view.scale)))
        path = "".join(_ring(on_paper(shapely.get_coordinates(ring))) for ring in rings)
        parts.append(f'<path fill="{colour}" fill-rule="evenodd" d="{path}"/>' if path else "")
    for start in range(0, len(dots), 1000):  # Qt cuts a very long path short
        path = "".join(f"M{x:.2f},{y:.2f}h.02" for x, y in on_paper(dots[start : start + 1000]))
        parts.append(f'<path stroke="{DOTS}" stroke-width=".3" stroke-linecap="round" d="{path}"/>')
    return _svg(view.size.tolist(), "".join(parts))
