"""What the user asked of the page, checked before any work is done."""

from __future__ import annotations

from dataclasses import dataclass
from pathlib import Path

import numpy as np
from qgis.core import QgsCoordinateReferenceSystem

from ...core.arrays import Floats
from ...core.errors import InputError
from ...core.files import require_writable
from ..framework.call import Call
from ..framework.resources import tr
from ..inputs.layers import Layer
from ..inputs.transform import Transform
from .page_items import ENDINGS
from .page_parameters import PAPERS
from .wording import read_wording


@dataclass(frozen=True)
class PageSettings:
    page: Path | None
    template: Path | None
    opens: bool
    #: Width and height in millimetres.
    paper: tuple[float, float]
    #: auto, always or never.
    inset: str
    #: Longitudes and latitudes round each, shape (2, points).
    extent: Floats | None
    inset_extent: Floats | None
    wording: dict[str, str]


def read_page_settings(call: Call) -> PageSettings | None:
    """None if no page is wanted in any form."""
    page = _path(call, "MAP", tuple(ENDINGS), tr(".pdf, .svg or .png"))
    template = _path(call, "LAYOUT", (".qpt",), ".qpt")
    opens = call.flag("OPEN_LAYOUT") and call.context.project() is not None
    if not (page or template or opens):
        return None
    short, long = PAPERS[call.text("PAPER") or "A4"]
    paper = (long, short) if call.text("ORIENTATION") == "landscape" else (short, long)
    extent, inset_extent = _outline(call, "EXTENT"), _outline(call, "INSET_EXTENT")
    inset = call.text("INSET") or "auto"
    if inset == "auto" and inset_extent is not None:
        inset = "always"
    return PageSettings(
        page, template, opens, paper, inset, extent, inset_extent, read_wording(call)
    )


def _path(call: Call, name: str, endings: tuple[str, ...], listed: str) -> Path | None:
    if not call.is_set(name):
        return None
    path = Path(call.value("FileOutput", name))
    if path.suffix.lower() not in endings:
        raise InputError(tr("{} must end in {}, but it is {}.").format(name, listed, path.name))
    require_writable(path)  # QGIS counts a background task as done even if its page then fails
    return path


def _outline(call: Call, name: str) -> Floats | None:
    if not call.is_set(name):
        return None
    box = call.value("Extent", name)
    if box.isEmpty():
        raise InputError(tr("{} must have an area: xmin,xmax,ymin,ymax [CRS].").format(name))
    crs: QgsCoordinateReferenceSystem = call.value("ExtentCrs", name)
    crs = crs if crs.isValid() else Layer(call).crs
    x, y = np.meshgrid(
        np.linspace(box.xMinimum(), box.xMaximum(), 3),
        np.linspace(box.yMinimum(), box.yMaximum(), 3),
    )
    outline = np.array(Transform(crs, call.context).to_degrees(x.ravel(), y.ravel()))
    if not (np.isfinite(outline).all() and np.abs(outline[1]).max() <= 90):
        raise InputError(tr("{} is not on the Earth. Is its CRS right?").format(name))
    return outline
