from __future__ import annotations

from dataclasses import replace

from ...core.locate.registry import DEFAULT_METHOD, METHODS, method_named
from ..framework import parameters as p
from ..framework.algorithm import Algorithm
from ..framework.call import Call
from ..framework.resources import tr
from ..inputs import observation_parameters as observed
from ..subjects import buildings, calibration, seasons
from ..subjects import parameters as subjects


class Locate(Algorithm):
    NAME = "locate"
    GROUP = "bearings"
    TAGS = "bearing,azimuth,triangulation,telemetry,density,footprint,photos,poi"

    def displayName(self) -> str:
        return tr("Locate subjects")

    def shortHelpString(self) -> str:
        return tr(
            "Finds what a set of photos or bearings was pointing at. With a group field, it "
            "finds one subject for each group.\n"
            "The default method learns the scale and the errors from the layer, copes with stray "
            "bearings and says how sure it is. Check each estimate's status: weak means that the "
            "bearings do not fix a place."
        )

    def declare(self) -> list[p.Parameter]:
        return [
            observed.points(),
            *observed.fields("AZIMUTH", "GROUP", "USER"),
            p.choice(
                "METHOD",
                tr("Method"),
                tr(
                    "adaptive suits most data. sightline-density is the method of Thomee et al. "
                    "(2016), and the lenth methods are the standard in radio telemetry."
                ),
                list(METHODS),
                DEFAULT_METHOD,
            ),
            subjects.kind(),
            buildings.parameter(),
            *p.advanced(
                *calibration.known(),
                p.flag(
                    "AXIAL",
                    tr("Bearings are known only up to 180°"),
                    tr("As from a loop or twin antenna, which cannot tell front from back."),
                ),
                *observed.fields(
                    "WEIGHT", "AZIMUTH_ERROR", "POSITION_ERROR", "FOV", "DISTANCE", "TIME"
                ),
                *observed.fields("SETTING"),
                *seasons.settings(),
                *observed.north(),
                observed.user_cap(),
                *subjects.settings(),
                p.flag(
                    "POOL_ERROR",
                    tr("Pool the error over all groups"),
                    tr(
                        "For the lenth methods: one σθ for the whole season, since a fix of three "
                        "bearings says little about its own."
                    ),
                ),
            ),
            *subjects.outputs(),
            observed.rejected(),
            p.folder_output(
                "DENSITY_FOLDER",
                tr("Density of each group"),
                tr("One full-resolution raster per group, for sites that lie far apart."),
                usual=False,
            ),
            calibration.observers(),
            seasons.ranges(),
        ]

    def execute(self, call: Call) -> None:
        from ...core.locate.run import locate
        from ...core.results.known import with_known_individuals
        from ...core.results.subjects import Subjects, observer_table
        from ..inputs.group_fields import read_group_fields
        from ..inputs.observations import is_prepared, read_observations
        from ..outputs.rasters import write_density, write_density_folder, write_utilisation
        from ..outputs.sinks import write_layer
        from ..subjects.outputs import write_subjects

        job, name = call.job, call.text("METHOD")
        method, wanted, settings = (
            method_named(name),
            subjects.read_wanted(call),
            subjects.read_settings(call),
        )
        settings = replace(settings, known=calibration.read_known(call, job.part(0, 0)))
        asked = {
            output: getattr(wanted, output) for output in ("density", "footprint", "uncertainty")
        }
        is_sum = call.text("COMBINE") == "sum"
        if is_sum and "uncertainty" in method.gives:  # an ellipse will do
            asked["density"] = call.is_set("DENSITY_FOLDER")
        for output, is_asked in {**asked, "observers": call.is_set("OBSERVERS")}.items():
            if is_asked and output not in method.gives.split():
                job.warn(tr("The method {} gives no {}.").format(name, output))

        read = read_observations(
            call,
            job.part(0, 0.25),
            needs_azimuth=method.needs_azimuth,
            likes_azimuth=call.is_set("SIGHTLINES"),
        )
        if "group" not in read.names and is_prepared(read.rows.layer):
            job.warn(
                tr(
                    "These are prepared bearings, but GROUP_FIELD is empty, so all their fixes "
                    "are taken for one subject. For a position per fix, set it to 'group'."
                )
            )
        located = locate(
            read.observations,
            name,
            with_known_individuals(settings, read.observations, seasons.individuals(read.rows)),
            buildings=buildings.read_buildings(call, read.observations, job.part(0.25, 0.25)),
            wanted=wanted,
            user_cap=call.integer("USER_CAP"),
            job=job.part(0.25, 0.68),
        )

        crs, found = read.rows.layer.crs, Subjects.of(located)
        repeated, shared = (
            [name for name in ("group", "time") if read.names.get(name) == name],
            None,
        )
        if any(map(call.is_set, ("ESTIMATES", "FOOTPRINTS", "UNCERTAINTY"))):
            shared = read_group_fields(
                read.rows, located.observations, repeated, job.part(0.68, 0.7)
            )
        style = seasons.fixes_style(read.rows)
        write_subjects(call, found, read.rows, job.part(0.7, 0.8), style, shared)
        seasons.write_ranges(call, located, read.rows, job.part(0.8, 0.81))
        write_layer(call, "OBSERVERS", observer_table(located), job=job.part(0.81, 0.81))
        read.write_rejected(call, job.part(0.81, 0.82))
        write_density_folder(call, located, crs, job.part(0.82, 0.9))
        if is_sum:
            write_utilisation(call, located, crs, job.part(0.9, 1))
        else:
            write_density(call, located.density, crs, job.part(0.9, 1))
