"""The buildings from which `locate` takes footprints."""

from __future__ import annotations

from typing import TYPE_CHECKING

from qgis.core import QgsRectangle

from ...core.job import Job
from ..framework import parameters as p
from ..framework.call import Call
from ..framework.resources import tr

if TYPE_CHECKING:
    from ...core.arrays import Objects
    from ...core.observations import Observations

#: Metres around the observations within which buildings are read, unless MAX_DISTANCE is more.
REACH = 3000.0


def parameter() -> p.Parameter:
    help = tr(
        "Where one of these polygons matches the bearings, it is the subject's footprint. Those "
        "within 3 km of the observations are read, or within the length of a line of sight."
    )
    return p.source("BUILDINGS", tr("Buildings"), help, p.POLYGONS, optional=True)


def read_buildings(call: Call, seen: Observations, job: Job) -> Objects | None:
    """The polygons of BUILDINGS that lie near the observations, in degrees."""
    import numpy as np

    from ...core.sites import surroundings
    from ..inputs.layers import Layer

    if not call.is_set("BUILDINGS"):
        return None
    layer, reach = Layer(call, "BUILDINGS"), max(REACH, call.number("MAX_DISTANCE") or 0)
    transform = layer.transform()
    found: dict[int, object] = {}
    for outline in job.steps(surroundings(seen.longitude, seen.latitude, reach)):
        x, y = transform.from_degrees(*outline)
        if (held := np.isfinite(x + y)).any():
            box = QgsRectangle(x[held].min(), y[held].min(), x[held].max(), y[held].max())
            rows, polygons = layer.read_geometries([], job.part(0, 0), box)
            found.update(zip(rows.feature_ids.tolist(), polygons))
    if not found:
        job.warn(tr("No building lies within {:,.0f} m of the observations.").format(reach))
        return None
    return np.fromiter((found[key] for key in sorted(found)), object)
