"""A small map of each subject, with where the methods put it, as inline SVG."""

from __future__ import annotations

import math
from collections.abc import Sequence
from html import escape

import numpy as np
import shapely

from ...geodesy import Frame
from ..compare import Comparison
from .charts import COLOURS

#: A map's side in pixels, and the most cameras drawn on it.
SIDE, MOST_CAMERAS = 250, 300
#: Half a map's side is at least this many metres.
LEAST_REACH = 10.0
#: A mark for each method, about its position. Shapes differ as well as colours.
MARKS = (
    "m-5 0a5 5 0 1 0 10 0a5 5 0 1 0 -10 0",
    "m-5 -5l10 10m0 -10l-10 10",
    "m-5 -5h10v10h-10z",
    "m0 -7l6 11h-12z",
    "m-7 0h14m-7 -7v14",
    "m0 -7l7 7l-7 7l-7 -7z",
)


def key(methods: Sequence[str]) -> str:
    entries = (
        f'<span><svg width="20" height="16">{_mark(index, 10, 9, name)}</svg>{escape(name)}</span>'
        for index, name in enumerate(methods)
    )
    return f'<div class="maps">{"".join(entries)}</div>'


def subject_map(comparison: Comparison, sample: int, methods: Sequence[str]) -> str:
    """The true subject of a sample, its cameras and the estimates. North is up."""
    dataset, group = comparison.trials.dataset, comparison.trials.subject[sample]
    truth, observations = dataset.truth, dataset.observations
    frame, shape = Frame(truth.longitude[group], truth.latitude[group]), truth.shapes[group]
    rows = np.flatnonzero(observations.group == group)
    rows = rows[:: math.ceil(len(rows) / MOST_CAMERAS)]
    cameras = np.column_stack(
        frame.project(observations.longitude[rows], observations.latitude[rows])
    )
    scores = [comparison.scores[name] for name in methods]
    places = np.array([(own.longitude[sample], own.latitude[sample]) for own in scores])
    estimates = np.column_stack(frame.project(*places.T))
    usual = np.median(abs(cameras).max(axis=1))
    reach = 1.3 * float(np.max([LEAST_REACH, usual, *abs(shapely.bounds(shape))]))

    def pixels(metres: np.ndarray) -> np.ndarray:
        return SIDE / 2 * (1 + metres / reach * [1, -1])

    parts = [f'<rect width="{SIDE}" height="{SIDE}" fill="#fafafa" stroke="#bbb"/>']
    for part in shapely.get_parts(shape):
        outline = shapely.get_coordinates(getattr(part, "exterior", part))
        path = "L".join(f"{x:.1f} {y:.1f}" for x, y in pixels(outline))
        width = 9 if len(outline) == 1 else 1.5
        parts.append(
            f'<path d="M{path}z" fill="#f7e9a0" stroke="#c9a800" stroke-width="{width}" '
            'stroke-linecap="round"/>'
        )
    dots = "".join(f"M{x:.0f} {y:.0f}h.1" for x, y in pixels(cameras))
    parts.append(f'<path d="{dots}" stroke="#aaa" stroke-width="3" stroke-linecap="round"/>')
    for index in reversed(np.flatnonzero(np.isfinite(estimates).all(axis=1)).tolist()):
        beyond = max(1, abs(estimates[index]).max() / (0.95 * reach))
        x, y = pixels(estimates[index] / beyond)
        mark = _mark(index, x, y, f"{methods[index]}: {scores[index].distance[sample]:,.1f} m")
        parts.append(f'<g opacity="0.4">{mark}</g>' if beyond > 1 else mark)
    bar = 10.0 ** math.floor(math.log10(reach))
    parts.append(
        f'<path d="M8 {SIDE - 8}h{bar / reach * SIDE / 2:.1f}" stroke="#1a1a1a" stroke-width="2"/>'
        f'<text x="8" y="{SIDE - 14}">{bar:,.0f} m</text>'
    )
    name = escape(observations.group_names[group] or "(unnamed)")
    return (
        f'<figure><svg width="{SIDE}" height="{SIDE}" role="img" aria-label="Map of {name}">'
        f"{''.join(parts)}</svg><figcaption>{name}</figcaption></figure>"
    )


def _mark(index: int, x: float, y: float, title: str) -> str:
    return (
        f'<path d="M{x:.1f} {y:.1f}{MARKS[index]}" fill="none" stroke="{COLOURS[index]}" '
        f'stroke-width="2"><title>{escape(title)}</title></path>'
    )
