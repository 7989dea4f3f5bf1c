"""Line charts as inline SVG."""

from __future__ import annotations

import math
from collections.abc import Mapping, Sequence
from html import escape

import numpy as np

from ...arrays import Floats

#: The picture, and the plot within it, in pixels. The lines' names go to its right.
WIDTH, HEIGHT = 860, 380
LEFT, RIGHT, TOP, BOTTOM = 64, 640, 14, 330
#: Pixels between two lines' names.
LEADING = 16
#: Okabe and Ito's colours without the yellow, which colour-blind readers can tell apart.
COLOURS = ("#1a1a1a", "#d55e00", "#0072b2", "#009e73", "#cc79a7", "#e69f00", "#56b4e9")
DASHES = ("none", "7 3", "2 3")
#: A logarithmic axis shows smaller values, such as an error of 0, at this.
FLOOR = 0.1
MOST_TICKS = 12


def line_chart(
    labels: Sequence[str],
    lines: Mapping[str, Floats],
    x_title: str,
    y_title: str,
    logarithmic: bool = False,
) -> str:
    """One line per name over evenly spaced `labels`. Lines without any value are left out."""
    drawn = {name: values for name, values in lines.items() if not np.isnan(values).all()}
    values = np.array(list(drawn.values()))
    if logarithmic:
        ticks = _logarithmic_ticks(max(np.nanmin(values), FLOOR), max(np.nanmax(values), FLOOR))
        scaled, scaled_ticks = np.log(np.maximum(values, FLOOR)), np.log(ticks)
    else:
        ticks = _even_ticks(np.nanmax(values))
        scaled, scaled_ticks = values, ticks
    span = scaled_ticks[[0, -1]], (BOTTOM, TOP)
    xs, ys = np.linspace(LEFT + 16, RIGHT - 16, len(labels)), np.interp(scaled, *span)

    parts = [_text((LEFT + RIGHT) / 2, HEIGHT - 10, x_title, "middle")]
    parts.append(
        f'<g transform="rotate(-90)">{_text(-(TOP + BOTTOM) / 2, 10, y_title, "middle")}</g>'
    )
    for tick, y in zip(ticks, np.interp(scaled_ticks, *span)):
        parts.append(f'<path d="M{LEFT} {y:.1f}H{RIGHT}" stroke="#e2e2e2"/>')
        parts.append(_text(LEFT - 6, y, f"{tick:,.10g}", "end"))
    step = math.ceil(len(labels) / MOST_TICKS)
    for x, label in list(zip(xs, labels))[step - 1 :: step]:
        parts.append(_text(x, BOTTOM + 16, label, "middle"))

    ends = np.array([row[~np.isnan(row)][-1] for row in ys])
    for name, row, exact, end, place in zip(drawn, ys, values, ends, _spread(ends)):
        dashes, colour = divmod(list(lines).index(name), len(COLOURS))
        known = np.flatnonzero(~np.isnan(row)).tolist()
        points = " ".join(f"{xs[i]:.1f},{row[i]:.1f}" for i in known)
        dots = "".join(
            f'<circle cx="{xs[i]:.1f}" cy="{row[i]:.1f}" r="2.5">'
            f"<title>{escape(name)}, {escape(labels[i])}: {exact[i]:,.4g}</title></circle>"
            for i in known
        )
        parts.append(
            f'<g fill="{COLOURS[colour]}" stroke="{COLOURS[colour]}">{dots}'
            f'<path d="M{RIGHT - 8} {end:.1f}L{RIGHT + 14} {place:.1f}" stroke-width="0.6"/>'
            f'<polyline points="{points}" fill="none" stroke-width="2" '
            f'stroke-dasharray="{DASHES[dashes % len(DASHES)]}"/>'
            f'<path d="M{RIGHT + 16} {place:.1f}h24" stroke-width="2" '
            f'stroke-dasharray="{DASHES[dashes % len(DASHES)]}"/></g>'
            f"{_text(RIGHT + 46, place, name, 'start')}"
        )
    return (
        f'<svg viewBox="0 0 {WIDTH} {HEIGHT}" width="{WIDTH}" height="{HEIGHT}" role="img" '
        f'aria-label="{escape(y_title)} by {escape(x_title)}">{"".join(parts)}</svg>'
    )


def _text(x: float, y: float, text: str, anchor: str) -> str:
    return f'<text x="{x:.1f}" y="{y + 4:.1f}" text-anchor="{anchor}">{escape(text)}</text>'


def _even_ticks(highest: float) -> Floats:
    """
    >>> _even_ticks(17).tolist()
    [0.0, 5.0, 10.0, 15.0, 20.0]
    """
    highest = highest or 1.0
    steps = 10.0 ** math.floor(math.log10(highest)) * np.array([0.2, 0.5, 1, 2])
    step = steps[highest / steps <= 6][0]
    return np.arange(math.ceil(highest / step) + 1) * step


def _logarithmic_ticks(lowest: float, highest: float) -> Floats:
    """
    >>> _logarithmic_ticks(3, 40).tolist()
    [2.0, 5.0, 10.0, 20.0, 50.0]
    """
    decades = 10.0 ** np.arange(-2, 10)
    ticks = decades if highest / lowest > 1000 else (decades[:, None] * np.array([1, 2, 5])).ravel()
    return ticks[
        np.searchsorted(ticks, lowest, "right") - 1 : np.searchsorted(ticks, highest, "right") + 1
    ]


def _spread(heights: Floats) -> Floats:
    """Places for names, near these heights and in their order, that do not overlap."""
    order = np.argsort(heights, kind="stable")
    room = LEADING * np.arange(len(order))
    stacked = np.maximum.accumulate(heights[order] - room)
    places = np.empty(len(order))
    places[order] = np.minimum(stacked, BOTTOM - room[-1]) + room
    return places
