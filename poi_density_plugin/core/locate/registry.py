"""Every locating method. A new one is a module and a line here.

This module imports no numerical library, so that the plugin can list the methods while it loads.
"""

from __future__ import annotations

import importlib
from dataclasses import dataclass
from typing import TYPE_CHECKING, Callable

from ..errors import InputError

if TYPE_CHECKING:
    from ..job import Job
    from ..observations import Observations
    from .result import Located, Location
    from .settings import Settings, Wanted

    #: Gives one `Location` per group name. Every group has a row, and every weight is positive.
    #: A method that also learns about observers wraps them in a `Located`.
    Locator = Callable[[Observations, Settings, Wanted, Job], list[Location] | Located]

_GRID = "max_distance cell_size"
_PAPER = f"sigma_azimuth sigma_position {_GRID} threshold"
_LENTH = "sigma_azimuth pool_error"
_CLUSTER = "cluster_radius cluster_minimum"


@dataclass(frozen=True)
class Method:
    #: ``module:function`` within this package.
    entry: str
    #: The results that it can give, and the fields of `Settings` that it reads, space-separated.
    gives: str = ""
    reads: str = ""
    needs_azimuth: bool = True

    def load(self) -> Locator:
        module, function = self.entry.split(":")
        return getattr(importlib.import_module(f"{__package__}.{module}"), function)


METHODS = {
    "adaptive": Method(
        "adaptive.run:locate",
        "density footprint uncertainty probability observers",
        f"{_PAPER} kind axial known buildings",
    ),
    "sightline-density": Method(
        "weight_maps.sightline_density:locate", "density footprint", _PAPER
    ),
    "geo-relevance": Method("weight_maps.geo_relevance:locate", "density footprint", _GRID),
    "average": Method("baselines.average:locate", needs_azimuth=False),
    "dbscan": Method("baselines.dbscan:locate", "footprint", _CLUSTER, needs_azimuth=False),
    "p-dbscan": Method("baselines.p_dbscan:locate", "footprint", _CLUSTER, needs_azimuth=False),
    "x-means": Method("baselines.x_means:locate", "footprint", needs_azimuth=False),
    "em": Method("baselines.em:locate", "footprint", needs_azimuth=False),
    "compass-clustering": Method(
        "baselines.compass_clustering:locate", "footprint", f"max_distance {_CLUSTER}"
    ),
    "lenth-mle": Method("lenth:locate_mle", "uncertainty", _LENTH),
    "lenth-huber": Method("lenth:locate_huber", "uncertainty", _LENTH),
    "lenth-andrews": Method("lenth:locate_andrews", "uncertainty", _LENTH),
}
DEFAULT_METHOD = "adaptive"
#: The methods whose settings `evaluate.tune` searches.
TUNABLE = ("sightline-density", "dbscan", "p-dbscan")


def method_named(name: str) -> Method:
    if name not in METHODS:
        raise InputError(f"There is no method {name!r}. Choose from: {', '.join(METHODS)}.")
    return METHODS[name]
