"""From the kept regions to a shape that stands on a straight base, without bites or holes."""

from __future__ import annotations

import numpy as np
from scipy import ndimage

from ...arrays import Booleans, Floats
from .imaging import blur, grow, opencv, shrink

#: Notches up to twice this share of the subject's size are filled.
NOTCH = 0.04
#: A separate piece is kept if it has this share of the largest one's area.
MIN_PIECE = 0.25
#: A row or column at the edge stays if this share of it, under the roofline, was kept.
MIN_ROW_FILL = 0.4
MIN_COLUMN_FILL = 0.45
#: The share of the subject's size spared beyond the last such column, for eaves.
EAVES = 0.03
#: No cut is made this close, as a share of that size, to where the landmark ends anyway.
NATURAL_END = 0.1
#: Flagpoles and wires of up to this half-width in pixels go: they would only shrink the icon.
WIRE = 3
#: Heights over widths: what counts as a strip, and what a strip is extended to.
STRIP = 0.3
STOREY = 0.42
#: The ends are trimmed where they are lower than this share of the landmark's height.
MIN_HEIGHT = 0.15
#: The slopes that the base may have, gentlest first, and the score that a unit of slope forfeits.
SLOPES = np.array(sorted(np.linspace(-0.12, 0.12, 13), key=abs))
SLOPE_COST = 0.5


def silhouette(kept: Booleans, solid: Booleans, size: float) -> Booleans:
    """Everything `solid` between the top of `kept` and its base. `size` is in pixels."""
    reach = int(NOTCH * size) + 1
    padded = np.pad(kept, reach + 1)
    closed = shrink(grow(padded, reach), reach)[reach + 1 : -reach - 1, reach + 1 : -reach - 1]
    body = _main_pieces(kept | (closed & solid))
    under = np.maximum.accumulate(body, axis=0) & (solid | body)
    standing = under & _above_base((body - MIN_ROW_FILL) * under)
    if (standing & body).any():
        under = standing

    shape = _main_pieces(under & _between_ends(under, body, size))
    shape |= ndimage.binary_fill_holes(shape) & solid
    if (stout := shrink(shape, WIRE)).any():
        shape &= grow(stout, 2 * WIRE)
    smooth = blur(shape, 1.2) > 0.5
    return _main_pieces(smooth) if smooth.any() else shape


def with_storey_below(shape: Booleans, solid: Booleans) -> Booleans:
    """`shape`, carried on downwards if it is only a strip, such as a pediment without columns."""
    _, top, width, height = opencv().boundingRect(shape.view(np.uint8))
    if height >= STRIP * width:
        return shape
    below = np.maximum.accumulate(shape, axis=0) & solid
    below[top + round(STOREY * width) :] = False
    return _main_pieces(shape | below)


def _between_ends(under: Booleans, body: Booleans, size: float) -> Booleans:
    """The columns to keep: not a low wall that runs on, nor a cornice with nothing kept below."""
    heights, filled = under.sum(axis=0), (body & under).sum(axis=0)
    tall = filled >= MIN_HEIGHT * filled.max()
    sound = tall & (filled >= min(MIN_COLUMN_FILL, (filled / (heights + 1))[tall].max()) * heights)
    columns = np.arange(len(heights))
    inner, outer = columns[sound][[0, -1]], columns[tall][[0, -1]]
    left, right = np.where(np.abs(outer - inner) < NATURAL_END * size, outer, inner)
    beyond = np.maximum(left - columns, columns - right)
    # Eaves are off the ground. What juts out at the foot is a sliver of the ground itself.
    rise = np.flatnonzero(under.any(axis=1))[-1] - under.argmax(axis=0)
    return (beyond <= 0) | ((beyond <= EAVES * size) & (rise >= MIN_HEIGHT * heights.max()))


def _main_pieces(mask: Booleans) -> Booleans:
    labels, _ = ndimage.label(mask)
    areas = np.bincount(labels[mask], minlength=1)
    return mask & (areas >= MIN_PIECE * areas.max())[labels]


def _above_base(gain: Floats) -> Booleans:
    """The pixels above the straight line that has the most `gain` above it."""
    totals = np.cumsum(gain, axis=0)
    rows, columns = np.arange(len(gain))[:, None], np.arange(gain.shape[1])
    middle = columns[gain.any(axis=0)].mean()
    best, base = -np.inf, rows[-1]
    for slope in SLOPES:
        lines = np.rint(rows + slope * (columns - middle)).astype(int).clip(0, len(gain) - 1)
        scores = totals[lines, columns].sum(axis=1) * (1 - SLOPE_COST * abs(slope))
        if scores.max() > best:
            best, base = scores.max(), lines[scores.argmax()]
    return rows <= base
