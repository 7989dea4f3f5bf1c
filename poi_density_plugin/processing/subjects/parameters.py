"""The settings and outputs of the algorithms that find subjects."""

from __future__ import annotations

from typing import Any

from ...core.locate.settings import FLAGS, KINDS, NUMBERS, Settings, Wanted
from ..framework import parameters as p
from ..framework.call import Call
from ..framework.resources import tr


def settings(*names: str) -> list[p.Parameter]:
    """The named numbers of `Settings`, or all of them, as parameters that may be left unset."""
    declared = [
        p.number(
            "SIGMA_AZIMUTH",
            tr("Spread of bearings, σθ (degrees)"),
            tr("If unset, adaptive and the lenth methods learn it, and sightline-density uses 0."),
            maximum=180,
        ),
        p.number(
            "SIGMA_POSITION",
            tr("Spread of positions, σv (metres)"),
            tr("If unset, adaptive learns it and sightline-density uses 55."),
        ),
        p.number(
            "MAX_DISTANCE",
            tr("Length of a line of sight, χ (metres)"),
            tr("If unset: none for adaptive, 500 for sightline-density, 2500 for geo-relevance."),
        ),
        p.number(
            "CELL_SIZE",
            tr("Cell size (metres)"),
            tr("If unset, adaptive picks its own and the other methods use 5.5."),
        ),
        p.number(
            "THRESHOLD",
            tr("Footprint threshold, ω (0 to 1)"),
            tr(
                "The share of the peak at which the footprint is drawn: lower gives larger. If "
                "unset, adaptive picks its own and sightline-density uses 0.8."
            ),
            maximum=1,
        ),
        p.number(
            "CLUSTER_RADIUS",
            tr("Cluster radius, Eps (metres)"),
            tr("For dbscan, p-dbscan and compass-clustering. If unset, the method's own."),
        ),
        p.number(
            "CLUSTER_MINIMUM",
            tr("Fewest neighbours in a cluster"),
            tr(
                "If unset: 3 points for dbscan, 3 people for p-dbscan, none for compass-clustering."
            ),
            minimum=1,
            integer=True,
        ),
    ]
    return [parameter for parameter in declared if not names or parameter.name() in names]


def kind() -> p.Parameter:
    return p.choice(
        "KIND",
        tr("Kind of observations"),
        tr(
            "photos: a crowd of people, a subject with a size, and many strays. instrument: a "
            "point source, and bearings that were meant. auto lets each group's bearings tell."
        ),
        ["auto", *KINDS],
        "auto",
        optional=True,
    )


def read_settings(call: Call) -> Settings:
    """From whichever of the parameters the algorithm offers."""
    values: dict[str, Any] = {name: call.number(name.upper()) for name in NUMBERS}
    values |= {name: call.flag(name.upper()) for name in FLAGS if call.is_set(name.upper())}
    if values["cluster_minimum"] is not None:
        values["cluster_minimum"] = round(values["cluster_minimum"])
    chosen = call.text("KIND")
    return Settings(**values, kind=chosen if chosen in KINDS else None)


def outputs(*names: str) -> list[p.Parameter]:
    """The named outputs, or all of them."""
    declared = [
        p.raster_output(
            "DENSITY", tr("Density"), tr("How likely the subject is at each place, from 0 to 1.")
        ),
        p.sink(
            "ESTIMATES",
            tr("Estimates"),
            tr("One point per subject, with its status and its 95% radius."),
            p.POINTS,
        ),
        p.sink(
            "FOOTPRINTS", tr("Footprints"), tr("The ground that each subject covers."), p.POLYGONS
        ),
        p.sink(
            "UNCERTAINTY",
            tr("Uncertainty"),
            tr("Where each subject's centre is, with 95% probability."),
            p.POLYGONS,
            usual=False,
        ),
        p.sink(
            "SIGHTLINES",
            tr("Sight lines"),
            tr("Each bearing, with its range, residual and probability of showing the subject."),
            p.LINES,
            usual=False,
        ),
    ]
    return [parameter for parameter in declared if not names or parameter.name() in names]


def read_wanted(call: Call) -> Wanted:
    return Wanted(
        density=call.is_set("DENSITY") or call.is_set("DENSITY_FOLDER"),
        footprint=call.is_set("FOOTPRINTS"),
        uncertainty=call.is_set("UNCERTAINTY"),
        probability=call.is_set("SIGHTLINES"),
    )
