from __future__ import annotations

from ...core.discover.methods import DEFAULT_CUTOFF, METHODS
from ..framework import parameters as p
from ..framework.algorithm import Algorithm
from ..framework.call import Call
from ..framework.resources import tr
from ..inputs import observation_parameters as observed
from ..subjects import buildings
from ..subjects import parameters as subjects


class Discover(Algorithm):
    NAME = "discover"
    GROUP = "bearings"
    TAGS = "bearing,azimuth,landmarks,sights,hotspots,viewpoints,density,photos,poi"

    def displayName(self) -> str:
        return tr("Discover subjects")

    def shortHelpString(self) -> str:
        return tr(
            "Finds everything that a layer of photos or bearings was pointing at, and ranks it by "
            "the number of people who looked. It needs no groups, count, radius or threshold.\n"
            "Each photo supports one subject at most, and a subject is kept only if it explains "
            "its photos better than chance. With a tags field, subjects get names."
        )

    def declare(self) -> list[p.Parameter]:
        return [
            observed.points(),
            *observed.fields("AZIMUTH", "USER", "TAGS"),
            p.choice(
                "METHOD",
                tr("Method"),
                tr(
                    "adaptive learns the scale and the errors from the layer. sightline-density "
                    "takes the local maxima of the map of Thomee et al. (2016)."
                ),
                METHODS,
                METHODS[0],
            ),
            subjects.kind(),
            buildings.parameter(),
            *p.advanced(
                *observed.fields(
                    "WEIGHT", "AZIMUTH_ERROR", "POSITION_ERROR", "FOV", "DISTANCE", "TIME"
                ),
                *observed.fields("SETTING"),
                *observed.north(),
                *subjects.settings(
                    "SIGMA_AZIMUTH", "SIGMA_POSITION", "MAX_DISTANCE", "CELL_SIZE", "THRESHOLD"
                ),
                p.number(
                    "CUTOFF",
                    tr("Lowest maximum (0 to 1)"),
                    tr("For sightline-density: the share of the highest that a subject needs."),
                    DEFAULT_CUTOFF,
                    maximum=1,
                ),
                p.number(
                    "SEARCH_LIMIT",
                    tr("Most observations searched in one city"),
                    tr(
                        "For adaptive. More finds fainter subjects and takes longer. If unset: "
                        "40,000, or 1 in 16 if that is more."
                    ),
                    minimum=1,
                    integer=True,
                ),
            ),
            *subjects.outputs(),
            p.sink(
                "VIEWPOINTS",
                tr("Viewpoints"),
                tr("Where each subject is most photographed from, with direction and count."),
                p.POINTS,
            ),
            observed.rejected(),
        ]

    def execute(self, call: Call) -> None:
        from ...core.discover.run import discover
        from ..inputs.observations import read_observations
        from ..outputs.rasters import write_density
        from ..subjects.discovery_outputs import write_discovery

        job, method = call.job, call.text("METHOD")
        wanted, settings = subjects.read_wanted(call), subjects.read_settings(call)
        if wanted.uncertainty and method != "adaptive":
            job.warn(tr("The method {} gives no {}.").format(method, "uncertainty"))
        read = read_observations(call, job.part(0, 0.2))
        found = discover(
            read.observations,
            method,
            settings,
            buildings=buildings.read_buildings(call, read.observations, job.part(0.2, 0.2)),
            cutoff=call.real("CUTOFF"),
            search_limit=call.integer("SEARCH_LIMIT") or None,
            wanted=wanted,
            job=job.part(0.2, 0.8),
        )
        write_discovery(call, found, read.rows, job.part(0.8, 0.9))
        read.write_rejected(call, job.part(0.9, 0.92))
        write_density(call, found.density, read.rows.layer.crs, job.part(0.92, 1))
